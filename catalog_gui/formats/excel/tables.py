"""The schema and the row count of each table on a sheet. Every row is looked at."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from catalog_gui.formats.excel.sheet import NumberedRow, Sheet
from catalog_gui.formats.layout.sheet import Layout, layouts_of
from catalog_gui.formats.limits import BATCH_CELLS, check_columns
from catalog_gui.formats.origin import NO_CLASSIFIER
from catalog_gui.formats.stored_schema import shared_schema
from catalog_gui.formats.values.cells import CellColumn, type_cells
from catalog_gui.model.dialect import SheetDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType, Schema
from catalog_gui.model.settings import Classifier


def tables_of(sheet: Sheet, classifier: Classifier | None) -> Iterator[Table]:
    layouts = layouts_of(sheet, classifier)
    for index, layout in enumerate(layouts):
        table = _table(sheet, layout, classifier or NO_CLASSIFIER)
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


def _table(sheet: Sheet, layout: Layout, stated: Classifier) -> Table:
    given_names = stated.columns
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
    columns = [CellColumn() for _ in range(width)]
    rows, count = data_rows(sheet, layout.columns, dialect), 0
    while chunk := [cells for _, cells in islice(rows, BATCH_CELLS // width + 1)]:
        count += len(chunk)
        for column, cells in zip(columns, zip(*chunk, strict=True), strict=True):
            column.add(cells)
    names = (*given_names[:width], *(layout.names or ("",) * width)[len(given_names) :])
    typed = type_cells(names, columns, stated, has_names=layout.names is not None or bool(given_names))
    if any(typed.spellings):
        dialect = replace(dialect, spellings=typed.spellings)
    schema = _described(typed.schema, sheet, layout)
    return Table("excel", schema, count, dialect=dialect, sheet=sheet.name, doubts=typed.doubts)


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
