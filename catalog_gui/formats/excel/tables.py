"""The schema and the row count of each table on a sheet. Every row is looked at."""

from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from catalog_gui.formats.excel.regions import SheetRegion, in_memory, regions_of
from catalog_gui.formats.excel.sheet import Cell, NumberedRow, Sheet
from catalog_gui.formats.layout.regions import MOST_REPEATED_ROWS
from catalog_gui.formats.layout.rivals import with_rival
from catalog_gui.formats.layout.totals import is_total
from catalog_gui.formats.limits import BATCH_CELLS, check_columns
from catalog_gui.formats.origin import NO_CLASSIFIER
from catalog_gui.formats.stored_schema import shared_schema
from catalog_gui.formats.treatment import Treatment, report
from catalog_gui.formats.values.cells import CellColumn, cell_text, type_cells
from catalog_gui.model.dialect import SheetDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType, Schema
from catalog_gui.model.settings import Classifier

_ROWS_TYPED_AT_ONCE = 4000  # More outgrow the processor's cache, and keep the garbage collector busy.


def tables_of(sheet: Sheet, classifier: Classifier | None) -> Iterator[Table]:
    sheet, stated = in_memory(sheet), classifier or NO_CLASSIFIER

    def read(stated: Classifier) -> Iterator[Table]:
        return (_table(sheet, region, stated) for region in regions_of(sheet, stated))

    regions = regions_of(sheet, stated)
    for region in regions[:1]:
        rows = (cells for _, cells in sheet.filled_rows(region.columns, region.first_row, region.last_row))
        yield with_rival(_table(sheet, region, stated), rows, stated, read)
    yield from (_table(sheet, region, stated) for region in regions[1:])


def data_rows(sheet: Sheet, columns: Sequence[int], dialect: SheetDialect) -> Iterator[NumberedRow]:
    """Without empty rows, and without the titles and the header where a printed report repeats them."""
    start, last = dialect.first_row + dialect.header_rows, dialect.last_row
    bottom = None if dialect.end_row is None else dialect.end_row - 1
    above: list[Sequence[Cell]] = []
    captions = frozenset(dialect.captions)
    for number, cells in sheet.filled_rows(columns, dialect.start_row, bottom):
        if number < start:
            report(Treatment.TITLE, number < dialect.first_row)
            if dialect.header_rows and len(cells) > 1:
                above = [*above[1 - MOST_REPEATED_ROWS :], cells]
        elif number > last or (number in captions and cells not in above):
            report(Treatment.TOTAL if is_total(list(map(cell_text, cells))) else Treatment.FOOTNOTE)
        elif cells in above:
            report(Treatment.REPEATED_HEADER)
        else:
            yield number, cells


def _table(sheet: Sheet, region: SheetRegion, stated: Classifier) -> Table:
    width = len(region.columns)
    check_columns(width)
    is_contiguous = region.columns[-1] - region.columns[0] + 1 == width
    dialect = SheetDialect(
        first_row=region.first_row,
        first_column=region.columns[0],
        header_rows=region.header_rows,
        footer_rows=max(sheet.last_row - region.last_row, 0),
        last_row=region.last_row,
        columns=() if is_contiguous else region.columns,
        worksheet=None if region.name == sheet.name else sheet.name,
        hidden=sheet.hidden,
        start_row=region.start_row,
        end_row=region.end_row,
        captions=region.captions,
    )
    columns = [CellColumn() for _ in range(width)]
    rows, count = data_rows(sheet, region.columns, dialect), 0
    while chunk := [cells for _, cells in islice(rows, min(_ROWS_TYPED_AT_ONCE, BATCH_CELLS // width + 1))]:
        count += len(chunk)
        for place, column in enumerate(columns):
            if not column.holds_words:
                column.add([cells[place] for cells in chunk])
    names = (*stated.columns[:width], *(region.names or ("",) * width)[len(stated.columns) :])
    typed = type_cells(names, columns, stated, has_names=region.names is not None or bool(stated.columns))
    if any(typed.spellings):
        dialect = replace(dialect, spellings=typed.spellings)
    schema = _described(typed.schema, sheet, region)
    doubts = (*(sheet.encoding.doubts if sheet.encoding else ()), *region.doubts, *typed.doubts)
    return Table(
        "excel",
        schema,
        count,
        dialect=dialect,
        sheet=region.name,
        doubts=doubts,
        reasons=region.reasons,
        encoding=sheet.encoding.name if sheet.encoding else None,
    )


def _described(schema: Schema, sheet: Sheet, region: SheetRegion) -> Schema:
    """By a note on the header's cell, or else by the header's lower rows."""
    header = range(region.first_row + region.header_rows - 1, region.first_row - 1, -1)
    texts = region.descriptions or ("",) * len(region.columns)
    fields = tuple(
        replace(
            field,
            native_type="date" if field.type is FieldType.DURATION else field.native_type,
            description=next(filter(None, (sheet.notes.get((row, column)) for row in header)), text or None),
        )
        for field, column, text in zip(schema.fields, region.columns, texts, strict=True)
    )
    return shared_schema(fields, schema.has_names)
