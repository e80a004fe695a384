"""Tables side by side on a sheet, and remarks beside a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count, groupby, pairwise, takewhile
from typing import NamedTuple

from catalog_gui.formats.excel.sheet import Cell, NamedTable, NumberedRow, Sheet
from catalog_gui.formats.layout.cells import CellKind, count_filled, kind_of
from catalog_gui.formats.layout.look import is_a_sentence
from catalog_gui.formats.layout.vocabulary import is_grand_total_label
from catalog_gui.formats.values.cells import cell_text

_MOST_STRIPS = 20
_FEWEST_COLUMNS = 5  # Two tables of two columns, and the empty one between them.
_ROWS_OF_PROOF = 2
_CELLS_SEARCHED = 400_000


class _Side(NamedTuple):
    names: Sequence[Cell]
    header_row: int
    last_row: int
    has_keys: bool  # Its first column names its rows.
    label_names: frozenset[Cell]  # Of its columns of text.
    is_closed: bool  # By a grand total of its own.


def side_by_side(sheet: Sheet, stated: bool | None) -> list[Sheet]:
    """An empty column is only a spacer, unless what follows it has a header and rows of its own."""
    strips = [] if stated is False else _strips(sheet)
    if not 1 < len(strips) <= _MOST_STRIPS:
        return [sheet]
    starts, left = [], None
    for strip in strips:
        side = _side_of(list(sheet.filled_rows(strip)))
        if (stated and strip is not strips[0]) or (
            side and left and (side.has_keys or side.names[0] in left.label_names) and _are_apart(left, side)
        ):
            starts.append(sheet.columns.index(strip[0]))
            left = side
        left = left or side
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


def _strips(sheet: Sheet) -> list[list[int]]:
    """The runs of columns between those that are empty but for titles and notes."""
    width = len(sheet.columns)
    if width < _FEWEST_COLUMNS or width * sheet.last_row > _CELLS_SEARCHED:
        return []
    used: set[int] = set()
    for _, cells in sheet.rows():
        if count_filled(cells) > 1:
            used.update(column for column, cell in zip(sheet.columns, cells, strict=True) if cell != "")
        if len(used) == width:
            return []
    runs = groupby(enumerate(sorted(used)), lambda pair: pair[1] - pair[0])
    return [[column for _, column in run] for _, run in runs]


def _side_of(rows: list[NumberedRow]) -> _Side | None:
    filled, rows = len(rows), [row for row in rows if count_filled(row[1]) > 1]
    filled_at_top = [count_filled(cells) for _, cells in rows[:2]]
    if filled_at_top[:1] == [2] < filled_at_top[1:] and all(isinstance(cell, str) for cell in rows[1][1]):
        del rows[0]  # A title with a remark.
    if len(rows) <= _ROWS_OF_PROOF or not _names_over_values(rows[0][1], [row for _, row in rows[1:3]]):
        return None
    keys = [cells[0] for _, cells in rows[1:]]
    numbers = [key for key in keys if isinstance(key, int | float)]
    is_count = all(later - earlier == 1 for earlier, later in pairwise(numbers))
    is_solid = rows[-1][0] - rows[0][0] <= filled  # Remarks are scattered.
    has_keys = is_solid and is_count and "" not in keys[:-1] and 2 * len(set(keys)) > len(keys)
    labels = (
        name
        for name, cell in zip(rows[0][1], rows[1][1], strict=True)
        if name and cell and isinstance(cell, str)
    )
    return _Side(
        rows[0][1],
        rows[0][0],
        rows[-1][0],
        has_keys,
        frozenset(labels),
        bool(is_grand_total_label(cell_text(keys[-1]))),
    )


def _are_apart(left: _Side, right: _Side) -> bool:
    return (
        (right.has_keys and left.names[0] == right.names[0])
        or left.names == right.names
        or right.is_closed
        or left.header_row != right.header_row
        or abs(left.last_row - right.last_row) > 1  # One may have a total.
    )


def _names_over_values(header: Sequence[Cell], proof: list[Sequence[Cell]]) -> bool:
    places = [place for place, cell in enumerate(header) if cell != ""]
    first, *others = (kind_of(cell_text(header[place]).strip()) for place in places)
    return (
        first is CellKind.TEXT
        and set(others) <= {CellKind.TEXT, CellKind.YEAR}
        and any(not any(isinstance(cells[place], str) for cells in proof) for place in places)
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

    def belongs(block: list[int]) -> bool:
        most = max(filled[place] for place in block)
        is_named = header is not None and all(_may_be_a_name(header[place]) for place in block)
        return 2 * most > height or (is_named and (most > 1 or len(block) > 2))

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
