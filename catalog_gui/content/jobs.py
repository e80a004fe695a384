"""The jobs that workers do. Each imports Arrow only when it runs, so whoever orders one need not."""

import gc
import importlib
import os
from collections.abc import Generator, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalog_gui.content.account import Account
from catalog_gui.content.engine.statement import Statement
from catalog_gui.content.engine.table import HeldTable, LoadedTable
from catalog_gui.content.preview.grid import Found, GridColumn, GridQuery, Served
from catalog_gui.content.request import RowRequest
from catalog_gui.content.workers.outside import LentFile, Workers
from catalog_gui.formats.without_pandas import keep_arrow_from_importing_pandas
from catalog_gui.model.progress import Progress

if TYPE_CHECKING:
    from catalog_gui.content.profile.figures import FilesRead, Profile

_LARGEST_BLOCK_REUSED = 8 * 2**20
_NEEDED_FOR_FIRST_ROWS = (
    "content.preview.pages",
    "formats.csv.rows",
    "formats.parquet.reader",
    "formats.parquet.batches",
)


def _prepare() -> None:
    # Each batch would otherwise get fresh pages from the system, which takes a tenth of the time.
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "1000")  # Arrow's allocator; in milliseconds.
    bytes(_LARGEST_BLOCK_REUSED)  # Once glibc has freed a block, it keeps blocks of up to that size.
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")  # Clearing huge pages delays the first rows.
    keep_arrow_from_importing_pandas()
    for module in _NEEDED_FOR_FIRST_ROWS:
        importlib.import_module(f"catalog_gui.{module}")
    gc.freeze()


WORKERS = Workers(_prepare)


def pages(request: RowRequest) -> Generator[Progress | Served, None, Served]:
    from catalog_gui.content.preview.pages import serve_pages

    return serve_pages(request)


def load(
    request: RowRequest, file: LentFile, most_rows: int | None, *, blank_masked: bool
) -> Generator[Progress, None, LoadedTable]:
    from catalog_gui.content.engine import storage

    return storage.load(request, file, most_rows, blank_masked=blank_masked)


def arrange(held: HeldTable, query: GridQuery) -> Generator[Progress, None, Found]:
    from catalog_gui.content.preview.arranging import arranged

    return arranged(held, query)


def query(
    statement: Statement, tables: Mapping[str, HeldTable], out: LentFile, spill: Path | None
) -> Generator[Progress, None, LoadedTable]:
    from catalog_gui.content.engine.query import run_query

    return run_query(statement, tables, out, spill)


def result_rows(held: HeldTable, *, as_json: bool) -> Generator[Any, None, None]:
    from catalog_gui.content.engine.query import json_rows, text_rows

    return json_rows(held) if as_json else text_rows(held)


def save(held: HeldTable, path: Path, *, as_csv: bool, verbatim: bool) -> Generator[Progress, None, int]:
    from catalog_gui.content.extract import write_table

    return write_table(held, path, as_csv=as_csv, verbatim=verbatim)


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


def profile(held: HeldTable, files_read: "FilesRead") -> Generator[Progress, None, "Profile"]:
    from catalog_gui.content.profile.dataset import profile_held

    return profile_held(held, files_read)


def extract(
    request: RowRequest, path: Path, *, as_csv: bool, verbatim: bool
) -> Generator[Progress, None, tuple[int, Account]]:
    from catalog_gui.content.extract import write_rows

    return write_rows(request, path, as_csv=as_csv, verbatim=verbatim)
