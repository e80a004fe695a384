"""Tables side by side on a sheet, and the columns beside a named table that belong to it."""

from dataclasses import replace
from functools import partial
from itertools import count, pairwise, takewhile

from catalog_gui.formats.excel.sheet import NamedTable, Sheet
from catalog_gui.formats.layout.sides import side_starts
from catalog_gui.formats.values.cells import cell_text


def side_by_side(sheet: Sheet, stated: bool | None) -> list[Sheet]:
    starts = side_starts(sheet.rows, sheet.columns, sheet.last_row, stated)
    if not starts:
        return [sheet]
    parts = (sheet.columns[start:end] for start, end in pairwise([0, *starts, len(sheet.columns)]))
    return [replace(sheet, columns=part, rows=partial(sheet.filled_rows, part)) for part in parts]


def whole_tables(sheet: Sheet) -> list[NamedTable]:
    """People name only some columns of a table, or give names to several runs of them."""
    tables: list[NamedTable] = []
    for table in sheet.named_tables:
        top, left = table.area[:2]
        if not any(other.area.top == top and other.area.left <= left <= other.area.right for other in tables):
            tables.append(_widened(sheet, table) if table.has_header else table)
    return tables


def _widened(sheet: Sheet, table: NamedTable) -> NamedTable:
    """By the columns that touch it and have a name in its header's row, but for tables of other rows."""
    top, left, bottom, right = table.area
    taken = {
        column
        for other in (each.area for each in sheet.named_tables)
        if other.top <= bottom and top <= other.bottom and (other.top, other.bottom) != (top, bottom)
        for column in range(other.left, other.right + 1)
    }
    _, header = next(sheet.filled_rows(sheet.columns, top, top), (top, ()))
    cells = zip(sheet.columns, map(cell_text, header), strict=False)
    names = {column: text for column, text in cells if text.strip() and column not in taken}
    before = list(takewhile(names.__contains__, count(left - 1, -1)))[::-1]
    after = list(takewhile(names.__contains__, count(right + 1)))
    # Words with nothing below them are a remark.
    before, after = (
        run if run and any(sheet.filled_rows(run, top + 1, bottom)) else [] for run in (before, after)
    )
    return table._replace(
        area=table.area._replace(left=left - len(before), right=right + len(after)),
        columns=(*(names[column] for column in before), *table.columns, *(names[column] for column in after)),
    )
