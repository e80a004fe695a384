"""The rows of a sheet's table, as Arrow batches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO

import pyarrow as pa

from catalog_gui.formats.excel.cells import sheet_in_two_steps
from catalog_gui.formats.excel.sheet import Cell, Sheet
from catalog_gui.formats.excel.tables import data_rows
from catalog_gui.formats.limits import BATCH_CELLS, FIRST_BATCH_ROWS
from catalog_gui.formats.treatment import in_column
from catalog_gui.formats.values.to_arrow import convert_cells
from catalog_gui.model.dialect import SheetDialect
from catalog_gui.model.schema import Schema

_FIRST_BATCH_CELLS = 50_000
_SPARE = 2  # Some of a sheet's first rows may be empty, or repeat the header.


def sheet_rows(
    file: BinaryIO, name: str, schema: Schema, dialect: SheetDialect, encoding: str | None
) -> Iterator[pa.RecordBatch]:
    width = len(schema.fields)
    columns = dialect.columns or range(dialect.first_column, dialect.first_column + width)
    spellings = dialect.spellings or ("",) * width
    most = BATCH_CELLS // width + 1
    count = min(FIRST_BATCH_ROWS, _FIRST_BATCH_CELLS // width + 1)
    first_rows = dialect.first_row + dialect.header_rows + _SPARE * count
    sheet = sheet_in_two_steps(file, name, columns, first_rows, unmerged=dialect.unmerged, encoding=encoding)
    rows = _unmerged_rows(sheet, columns, dialect)
    while chunk := list(islice(rows, count)):
        by_column = zip(zip(*chunk, strict=True), schema.fields, spellings, strict=True)
        arrays = []
        for cells, field, spelling in by_column:
            with in_column(field.name):
                arrays.append(convert_cells(cells, field.type, spelling))
        yield pa.RecordBatch.from_arrays(arrays, [field.name for field in schema.fields])
        count = most


def _unmerged_rows(sheet: Sheet, columns: Sequence[int], dialect: SheetDialect) -> Iterator[Sequence[Cell]]:
    """A cell that is merged down over several rows is a value of each of them."""
    place_of = {column: place for place, column in enumerate(columns)}
    starts: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for area in sheet.merged:
        if area.bottom > area.top and area.left in place_of:
            starts[area.top].append((place_of[area.left], area.bottom))
    if not starts:
        yield from (cells for _, cells in data_rows(sheet, columns, dialect))
        return
    spans: dict[int, tuple[Cell, int]] = {}
    for number, cells in data_rows(sheet, columns, dialect):
        spans = {place: span for place, span in spans.items() if number <= span[1]}
        yield (
            [spans[place][0] if place in spans else cell for place, cell in enumerate(cells)]
            if spans
            else cells
        )
        spans |= {place: (cells[place], bottom) for place, bottom in starts.get(number, ())}
