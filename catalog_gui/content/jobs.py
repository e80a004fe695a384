"""The jobs that workers do. Each imports Arrow only when it runs, so whoever orders one need not."""

import importlib
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from catalog_gui.content.account import Account
from catalog_gui.content.preview.grid import Found, GridColumn, GridQuery, Served
from catalog_gui.content.request import RowRequest
from catalog_gui.content.workers.outside import Workers
from catalog_gui.formats.without_pandas import keep_arrow_from_importing_pandas
from catalog_gui.model.progress import Progress

if TYPE_CHECKING:
    from catalog_gui.content.profile.figures import Profile

_NEEDED_FOR_FIRST_ROWS = (
    "content.preview.pages",
    "formats.csv.rows",
    "formats.parquet.reader",
    "formats.parquet.batches",
)


def _prepare() -> None:
    keep_arrow_from_importing_pandas()
    for module in _NEEDED_FOR_FIRST_ROWS:
        importlib.import_module(f"catalog_gui.{module}")


WORKERS = Workers(_prepare)


def pages(request: RowRequest) -> Generator[Progress | Served, None, Served]:
    from catalog_gui.content.preview.pages import serve_pages

    return serve_pages(request)


def search(request: RowRequest, query: GridQuery) -> Generator[Progress, None, Found]:
    from catalog_gui.content.preview.queries import among_all

    return among_all(request, query)


def find_column(request: RowRequest, name: str) -> Generator[Progress, None, GridColumn | None]:
    """Reads until it meets a column of that name, in any letter case."""
    from catalog_gui.content.preview.pages import headings_of
    from catalog_gui.content.rows.stream import DatasetRows

    rows = DatasetRows(request)
    with closing(rows.chunks()) as chunks:
        for chunk in chunks:
            yield rows.progress("Searching")
            for heading in headings_of(rows) if chunk else ():
                if heading.name.casefold() == name.casefold():
                    return heading
    return None


def profile(request: RowRequest, all_files: int, *, sampled: bool) -> Generator[Progress, None, "Profile"]:
    from catalog_gui.content.profile.dataset import profile_rows

    return profile_rows(request, all_files, sampled=sampled)


def extract(
    request: RowRequest, path: Path, *, as_csv: bool, verbatim: bool
) -> Generator[Progress, None, tuple[int, Account]]:
    from catalog_gui.content.extract import write_rows

    return write_rows(request, path, as_csv=as_csv, verbatim=verbatim)
