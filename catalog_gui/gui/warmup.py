"""Gets the next pages ready while the steward still reads this one."""

import importlib
from collections.abc import Callable, Generator, Iterable

from catalog_gui.formats.without_pandas import keep_arrow_from_importing_pandas
from catalog_gui.gui.document import Document
from catalog_gui.model.progress import Progress

_BELOW_THE_PAGES = (
    "catalog_gui.workspace.answers",
    "catalog_gui.workspace.contents.rows",
)


def load_pages(document: Document, names: Iterable[str], then: Callable[[], object]) -> None:
    """Imports pages, named as for `made_widget`, so that a first click on one has only to build it."""

    def load() -> Generator[Progress, None, None]:
        for module in _BELOW_THE_PAGES:
            importlib.import_module(module)
        yield from (Progress(name.partition(":")[0]) for name in names)

    def load_page(progress: Progress) -> None:
        """One in a turn of the UI thread, since PySide's classes are not safe to make in another."""
        importlib.import_module(f"catalog_gui.gui.{progress.stage}")

    document.run(load(), lambda _: then(), gives_way=True, on_progress=load_page)


def warm_up(document: Document, then: Callable[[], object] = lambda: None) -> None:
    """Starting a worker and importing Arrow take longer than reading the first rows of any file."""
    is_under_way = any(job.queue == __name__ for job in document.jobs.running)
    if not is_under_way and not document.scanning:
        document.run(get_ready, lambda _: then(), queue=__name__)


def get_ready() -> None:
    """Not on the UI thread."""
    from catalog_gui.content.jobs import WORKERS

    WORKERS.warm_up()
    keep_arrow_from_importing_pandas()
    for module in ("workspace.contents.rows", "content.pager", "content.arrays.as_text"):
        importlib.import_module(f"catalog_gui.{module}")
