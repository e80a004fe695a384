"""The rows of a sheet's table, as Arrow batches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice

import pyarrow as pa

from catalog_gui.formats.excel.sheet import Cell, Sheet
from catalog_gui.formats.excel.tables import data_rows, type_of_cells, wider_cell_type
from catalog_gui.formats.layout.grid import cell_text
from catalog_gui.formats.limits import BATCH_CELLS, FIRST_BATCH_ROWS
from catalog_gui.formats.values.to_arrow import convert
from catalog_gui.model.dialect import SheetDialect
from catalog_gui.model.schema import FieldType, Schema

_ARROW_TYPES = {
    FieldType.BOOLEAN: pa.bool_(),
    FieldType.INTEGER: pa.int64(),
    FieldType.FLOAT: pa.float64(),
    FieldType.DATE: pa.date32(),
    FieldType.TIMESTAMP: pa.timestamp("us"),
    FieldType.TIME: pa.time64("us"),
    FieldType.DURATION: pa.duration("us"),
}


def sheet_rows(sheet: Sheet, schema: Schema, dialect: SheetDialect) -> Iterator[pa.RecordBatch]:
    width = len(schema.fields)
    columns = dialect.columns or range(dialect.first_column, dialect.first_column + width)
    spellings = dialect.spellings or ("",) * width
    rows = _unmerged_rows(sheet, columns, dialect)
    most = BATCH_CELLS // width + 1
    count = min(FIRST_BATCH_ROWS, most)
    while chunk := list(islice(rows, count)):
        by_column = zip(zip(*chunk, strict=True), schema.fields, spellings, strict=True)
        arrays = [_array(cells, field.type, spelling) for cells, field, spelling in by_column]
        yield pa.RecordBatch.from_arrays(arrays, [field.name for field in schema.fields])
        count = most


def _unmerged_rows(sheet: Sheet, columns: Sequence[int], dialect: SheetDialect) -> Iterator[Sequence[Cell]]:
    """A cell that is merged down over several rows is a value of each of them."""
    place_of = {column: place for place, column in enumerate(columns)}
    starts: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for area in sheet.merged:
        if area.bottom > area.top and area.left in place_of:
            starts[area.top].append((place_of[area.left], area.bottom))
    spans: dict[int, tuple[Cell, int]] = {}
    for number, cells in data_rows(sheet, columns, dialect):
        spans = {place: span for place, span in spans.items() if number <= span[1]}
        yield (
            [spans[place][0] if place in spans else cell for place, cell in enumerate(cells)]
            if spans
            else cells
        )
        spans |= {place: (cells[place], bottom) for place, bottom in starts.get(number, ())}


def _array(cells: Sequence[Cell], wanted: FieldType, spelling: str) -> pa.Array:
    stored = type_of_cells(cells)
    kind = wider_cell_type(wanted, stored)
    if stored is not FieldType.NULL and kind in _ARROW_TYPES:
        values: list[object] = [None if cell == "" else cell for cell in cells]
        if str in set(map(type, values)):  # Numbers or dates typed in as text, among real ones.
            parsed = convert([cell if isinstance(cell, str) else None for cell in cells], kind, spelling)
            values = [
                new if isinstance(old, str) else old
                for old, new in zip(cells, parsed.to_pylist(), strict=True)
            ]
            kind = wider_cell_type(kind, type_of_cells(values))
        if kind in _ARROW_TYPES and str not in set(map(type, values)):
            return pa.array(_as(kind, values), _ARROW_TYPES[kind])
        wanted = FieldType.STRING
    return convert(list(map(cell_text, cells)), wanted, spelling if stored is FieldType.NULL else "")


def _as(kind: FieldType, values: list[object]) -> list[object]:
    if kind is FieldType.INTEGER:
        return [int(value) if isinstance(value, float) else value for value in values]
    if kind is FieldType.FLOAT:
        return [float(value) if isinstance(value, int) else value for value in values]
    if kind is FieldType.TIMESTAMP:
        return [datetime.combine(value, time()) if type(value) is date else value for value in values]
    if kind is FieldType.DURATION:
        return [_since_midnight(value) if isinstance(value, time) else value for value in values]
    return values


def _since_midnight(moment: time) -> timedelta:
    return datetime.combine(date.min, moment) - datetime.min
