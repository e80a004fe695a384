"""The schema and the row count of each table on a sheet. Every row is looked at."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import reduce
from itertools import islice

from msgspec.structs import replace

from catalog_gui.formats.excel.sheet import Cell, NumberedRow, Sheet
from catalog_gui.formats.layout.sheet import Layout, layouts_of
from catalog_gui.formats.limits import BATCH_CELLS, check_columns
from catalog_gui.formats.stored_schema import shared_schema
from catalog_gui.formats.values.infer import column_type, column_types, text_schema
from catalog_gui.formats.values.spellings import NULL_WORDS
from catalog_gui.model.dialect import SheetDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType, Schema, wider_type
from catalog_gui.model.settings import Classifier

_CELL_TYPES: dict[type, FieldType] = {
    bool: FieldType.BOOLEAN,
    int: FieldType.INTEGER,
    float: FieldType.INTEGER,  # A workbook keeps every number as a float.
    date: FieldType.DATE,
    datetime: FieldType.TIMESTAMP,
    time: FieldType.TIME,
    timedelta: FieldType.DURATION,
}
_LARGEST_EXACT_FLOAT = 2**53


def tables_of(sheet: Sheet, classifier: Classifier | None) -> Iterator[Table]:
    layouts = layouts_of(sheet, classifier)
    for index, layout in enumerate(layouts):
        table = _table(sheet, layout, classifier.columns if classifier else ())
        # The first keeps the sheet's name, so a second table added later doesn't part it from its series.
        if index and isinstance(table.dialect, SheetDialect):
            name = f"{sheet.name} [{layout.name}]"  # No sheet's own name may hold a bracket.
            table = replace(table, sheet=name, dialect=replace(table.dialect, worksheet=sheet.name))
        yield table


def data_rows(sheet: Sheet, columns: Sequence[int], dialect: SheetDialect) -> Iterator[NumberedRow]:
    """Without empty rows, and without the header where a printed report repeats it."""
    start = dialect.first_row + dialect.header_rows
    headers = []
    for number, cells in sheet.filled_rows(columns, dialect.first_row, dialect.last_row):
        if number < start:
            if len(cells) > 1 and all(isinstance(cell, str) for cell in cells):
                headers.append(cells)
        elif cells not in headers:
            yield number, cells


def type_of_cells(cells: Collection[object]) -> FieldType:
    """Of those that are not text."""
    kinds = set(map(type, cells))
    types = {_CELL_TYPES[kind] for kind in kinds if kind in _CELL_TYPES}
    if float in kinds:
        numbers = {cell for cell in cells if isinstance(cell, float)}
        if not all(map(float.is_integer, numbers)) or max(map(abs, numbers)) > 1000 * _LARGEST_EXACT_FLOAT:
            types.add(FieldType.FLOAT)
    return reduce(wider_cell_type, types, FieldType.NULL)


def wider_cell_type(one: FieldType, other: FieldType) -> FieldType:
    if {one, other} == {FieldType.TIME, FieldType.DURATION}:
        return FieldType.DURATION
    return wider_type(one, other)


class _Column:
    def __init__(self) -> None:
        self.type = FieldType.NULL  # Of the cells that are not text.
        self.texts: set[str] = set()
        self._holds_words = False

    def add(self, cells: Sequence[Cell]) -> None:
        if self._holds_words:
            return
        self.type = wider_cell_type(self.type, type_of_cells(cells))
        texts = {cell for cell in cells if isinstance(cell, str)}
        self.texts |= texts
        self._holds_words = column_type(list(texts - NULL_WORDS)).type is FieldType.STRING and _has_words(
            texts
        )

    def text_to_type(self) -> list[str]:
        """Beside numbers or dates, a dash or "n/a" is no value, though alone it would be text."""
        if self.type is FieldType.NULL:
            return list(self.texts)
        return [text for text in self.texts if text.strip() not in NULL_WORDS]


def _has_words(texts: set[str]) -> bool:
    """Not only "Y" or a padded dash, which the rest of the column may yet make a value of."""
    return any(len(text) > 2 and text.strip() not in NULL_WORDS for text in texts)


def _table(sheet: Sheet, layout: Layout, given_names: tuple[str, ...]) -> Table:
    width = len(layout.columns)
    check_columns(width)
    is_contiguous = layout.columns[-1] - layout.columns[0] + 1 == width
    dialect = SheetDialect(
        first_row=layout.first_row,
        first_column=layout.columns[0],
        header_rows=layout.header_rows,
        footer_rows=max(sheet.last_row - layout.last_row, 0),
        last_row=layout.last_row,
        columns=() if is_contiguous else layout.columns,
        hidden=sheet.hidden,
    )
    columns = [_Column() for _ in range(width)]
    rows, count = data_rows(sheet, layout.columns, dialect), 0
    while chunk := [cells for _, cells in islice(rows, BATCH_CELLS // width + 1)]:
        count += len(chunk)
        for column, cells in zip(columns, zip(*chunk, strict=True), strict=True):
            column.add(cells)
    written = column_types([column.text_to_type() for column in columns])
    types = tuple(
        wider_cell_type(column.type, text.type) for column, text in zip(columns, written, strict=True)
    )
    if any(text.spelling for text in written):
        dialect = replace(dialect, spellings=tuple(text.spelling for text in written))
    names = (*given_names[:width], *(layout.names or ("",) * width)[len(given_names) :])
    schema = text_schema(names, types, has_names=layout.names is not None or bool(given_names))
    return Table("excel", _described(schema, sheet, layout), count, dialect=dialect, sheet=sheet.name)


def _described(schema: Schema, sheet: Sheet, layout: Layout) -> Schema:
    header = range(layout.first_row + layout.header_rows - 1, layout.first_row - 1, -1)
    fields = tuple(
        replace(
            field,
            native_type="date" if field.type is FieldType.DURATION else field.native_type,
            description=next(filter(None, (sheet.notes.get((row, column)) for row in header)), None),
        )
        for field, column in zip(schema.fields, layout.columns, strict=True)
    )
    return shared_schema(fields, schema.has_names)
