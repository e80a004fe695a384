"""Tables side by side on a sheet, and remarks beside a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count, pairwise, takewhile

from catalog_gui.formats.excel.sheet import Cell, NamedTable, NumberedRow, Sheet
from catalog_gui.formats.layout.cells import count_filled
from catalog_gui.formats.layout.look import is_a_sentence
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


def main_places(columns: Sequence[int], top: Sequence[NumberedRow]) -> list[int]:
    """The places in a row, but for remarks and stray cells that an empty column parts from the table."""
    by_place = zip(*(cells for _, cells in top), strict=True)
    filled = {place: size for place, cells in enumerate(by_place) if (size := count_filled(cells))}
    blocks: list[list[int]] = []
    for place in filled:
        if not blocks or columns[place] > columns[blocks[-1][-1]] + 1:
            blocks.append([])
        blocks[-1].append(place)
    main = max(blocks, key=lambda block: sum(filled[place] for place in block))
    height = max(filled[place] for place in main)
    header = next((cells for _, cells in top if 2 * count_filled([cells[n] for n in main]) > len(main)), None)

    def names_groups_of_rows(block: list[int]) -> bool:
        """Left of the table, a label stands beside the first row of each."""
        if len(block) > 1 or block[0] >= main[0]:
            return False
        labelled = (cells for _, cells in top if isinstance(label := cells[block[0]], str) and label)
        beside = sum(2 * count_filled([cells[place] for place in main]) > len(main) for cells in labelled)
        return beside > 1

    def belongs(block: list[int]) -> bool:
        most = max(filled[place] for place in block)
        is_named = header is not None and all(_may_be_a_name(header[place]) for place in block)
        return 2 * most > height or names_groups_of_rows(block) or (is_named and (most > 1 or len(block) > 2))

    places = [place for block in blocks if block is main or belongs(block) for place in block]
    # A column with no name may be empty so far, and filled further down.
    following = places[-1] + 1
    if following < len(columns) and columns[following] == columns[following - 1] + 1:
        places.append(following)
    aside = filled.keys() - places
    return [place for place in range(places[0], places[-1] + 1) if place not in aside]


def _may_be_a_name(cell: Cell) -> bool:
    """A sentence over a few cells opens a remark."""
    return cell != "" and not is_a_sentence(cell_text(cell))


def has_cells_between(places: Sequence[int], rows: Sequence[NumberedRow]) -> bool:
    left_out = set(range(places[0], places[-1])).difference(places)
    return any(cells[place] != "" for place in left_out for _, cells in rows)


def count_values_beside(places: Sequence[int], top: Sequence[NumberedRow]) -> int:
    """Figures, and words that stand in rows. A word or two alone are a remark."""
    beside = set(range(len(top[0][1]))).difference(places)
    rows = ([cells[place] for place in beside if cells[place] != ""] for _, cells in top)
    return sum(len(row) > 2 or isinstance(cell, int | float) for row in rows for cell in row)
