"""Rows for the screen, read a page at a time."""

from collections.abc import Generator, Sequence
from contextlib import closing

import pyarrow as pa

from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.preview.grid import GridColumn, Page, Served
from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.stream import DatasetRows
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType
from catalog_gui.model.types import NESTED

MOST_BYTES = 256 * 2**20  # Held for one preview.
MOST_ROWS = 200_000
_PAGE_ROWS = 500
_PAGE_CELLS = 500_000
_FEWEST_PAGE_ROWS = 50
_PATIENCE = 0.2  # Seconds until a page is shown though it is not full.


def serve_pages(request: RowRequest) -> Generator[Progress | Served, None, Served]:
    """Returns the last page, and yields those before it."""
    rows = DatasetRows(request)
    page_rows = max(_FEWEST_PAGE_ROWS, min(_PAGE_ROWS, _PAGE_CELLS // max(1, len(request.fields))))
    count = size = 0
    with closing(rows.chunks(page_rows, _PATIENCE)) as chunks:
        for chunk in chunks:
            if chunk is None:
                yield rows.progress("Reading")
                continue
            names = [column.field.name for column in chunk.columns]
            page = page_of(names, chunk.arrays, range(count, count + chunk.rows))
            count, size = count + chunk.rows, size + chunk.size
            full = not chunk.last and (count >= MOST_ROWS or size >= MOST_BYTES)
            served = Served(headings_of(rows), page, rows.account(), full)
            if chunk.last or full:
                return served
            yield served
    return Served(headings_of(rows), None, rows.account())


def headings_of(rows: DatasetRows) -> tuple[GridColumn, ...]:
    return tuple(
        GridColumn(
            column.field.name,
            column.found_type,
            column.is_from_path,
            column.masked and column.field.name not in rows.request.masked,
            column.field.title,
        )
        for column in rows.columns.in_order()
    )


def page_of(names: Sequence[str], arrays: Sequence[pa.Array], numbers: Sequence[int]) -> Page:
    """Values that are slow to spell are spelt here, and not while the window paints."""
    slow = NESTED | {FieldType.BINARY}
    arrays = [as_text(array) if field_type(array.type) in slow else array for array in arrays]
    return Page(numbers, pa.RecordBatch.from_arrays(arrays, names))
