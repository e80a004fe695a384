"""Loads what a preview needs while the steward still reads the schema."""

import importlib
import sys

from catalog_gui.gui.document import Document

_MODULES = (
    "catalog_gui.workspace.rows",
    "catalog_gui.formats.csv.rows",
    "catalog_gui.content.preview.queries",
)


def warm_up(document: Document) -> None:
    """The imports take longer than reading the first rows of any file."""
    is_under_way = any(job.queue == __name__ for job in document.jobs.running)
    if _MODULES[-1] not in sys.modules and not is_under_way and not document.scanning:
        document.run(_load, queue=__name__)


def _load() -> None:
    import pyarrow

    pyarrow.array([0])  # The first array makes Arrow import pandas, where that is installed.
    for module in _MODULES:
        importlib.import_module(module)
