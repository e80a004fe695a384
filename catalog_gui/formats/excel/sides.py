"""Tables side by side on a sheet, and remarks beside a table."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from itertools import count, groupby, pairwise, takewhile
from typing import NamedTuple

from catalog_gui.formats.excel.sheet import Cell, NamedTable, NumberedRow, Sheet
from catalog_gui.formats.layout.cells import CellKind, count_filled, is_label, kind_of
from catalog_gui.formats.layout.look import is_a_sentence
from catalog_gui.formats.layout.vocabulary import is_grand_total_label, is_usual_name, opens_caption
from catalog_gui.formats.values.cells import cell_text

_MOST_STRIPS = 20
_FEWEST_COLUMNS = 5  # Two tables of two columns, and the empty one between them.
_ROWS_OF_PROOF = 2
_MOST_HEADER_ROWS = 8
_TIMES_LONGER = 5  # Than a summary beside it. A series that was given up is seldom so short.
_ROWS_FOR_A_TOTAL = 20  # A longer table may have more sums and statistics below some columns.
_CELLS_SEARCHED = 400_000


class _Side(NamedTuple):
    names: Sequence[Cell]
    header_row: int
    last_row: int
    has_keys: bool  # Its first column names its rows.
    label_names: frozenset[Cell]  # Of its columns of text.
    is_closed: bool  # By a grand total of its own.


class _Strip:
    """A run of columns, whose header may have any number of rows."""

    def __init__(self, filled: list[NumberedRow]) -> None:
        self.filled = filled
        rows = [row for row in filled if count_filled(row[1]) > 1]
        top = len(list(takewhile(lambda row: _has_no_values(row[1]), rows)))
        self.has_values = top < len(rows)
        if not self.has_values and _is_a_lookup([cells for _, cells in rows]):
            top = 1
        self.header, self.records = rows[:top], rows[top:]
        self.last_row = filled[-1][0] if filled else 0

    @property
    def is_a_table(self) -> bool:
        """Names over a block of values. Remarks and workings are scattered."""
        if not 0 < len(self.header) <= _MOST_HEADER_ROWS or len(self.records) <= _ROWS_OF_PROOF:
            return False
        is_solid = self.records[_ROWS_OF_PROOF][0] - self.header[-1][0] <= 2 * (_ROWS_OF_PROOF + 1)
        named = sum(map(any, zip(*(cells for _, cells in self.header), strict=True)))
        return is_solid and named + 1 >= len(self.header[0][1])

    @property
    def title(self) -> tuple[int, str] | None:
        """With its row. It starts in the first column, which the name of a group leaves to the keys."""
        number, cells = self.filled[0]
        text = cell_text(cells[0])
        is_title = isinstance(cells[0], str) and text and 2 * count_filled(cells) <= len(cells)
        return (number, text) if is_title else None

    @cached_property
    def labels(self) -> set[Cell]:
        """The words or dates that name its rows: in the first column, or after a column of ranks."""
        for column in zip(*(cells[:2] for _, cells in self.records), strict=True):
            labels = [
                cell
                for cell in column
                if isinstance(cell, date) or (isinstance(cell, str) and is_label(cell.strip()))
            ]
            if 2 * len(labels) > len(column):
                return set(labels)
        return set()

    def may_rely_on(self, table: "_Strip") -> bool:
        """As a group of columns does, on the labels, years or depths to its left."""
        firsts = [cells[0] for _, cells in table.records if isinstance(cells[0], int | float)]
        is_in_order = firsts in (sorted(firsts), sorted(firsts, reverse=True))
        is_alike = table.header[-1][1] == self.header[-1][1]
        return bool(table.labels or is_in_order) and not (self.labels or is_alike)


def _has_no_values(cells: Sequence[Cell]) -> bool:
    """Words, and at most a run of years."""
    values = [cell for cell in cells if not isinstance(cell, str)]
    years = [
        cell for cell in values if isinstance(cell, int | float) and kind_of(cell_text(cell)) is CellKind.YEAR
    ]
    is_a_run = len(years) == len(values) > _ROWS_OF_PROOF and all(b - a == 1 for a, b in pairwise(years))
    return not values or is_a_run


def _is_a_lookup(rows: Sequence[Sequence[Cell]]) -> bool:
    """All is words, under usual names, and each row has a key. Remarks would repeat, or leave gaps."""
    keys = {cells[0] for cells in rows} - {""}
    return len(keys) == len(rows) > 0 and all(is_usual_name(cell_text(cell).strip()) for cell in rows[0])


def _names_the_rows_again(table: _Strip, strip: _Strip) -> bool:
    words = {label for label in strip.labels if isinstance(label, str)}  # Two dates of a record may agree.
    return table.is_a_table and 2 * len(words & table.labels) > len(words) > _ROWS_OF_PROOF


def _has_a_title_of_its_own(table: _Strip, strip: _Strip) -> bool:
    if not (table.title and strip.title and table.title[0] == strip.title[0]):
        return False
    return bool(opens_caption(strip.title[1])) or (table.is_a_table and not strip.may_rely_on(table))


def _goes_on_below(table: _Strip, strip: _Strip) -> bool:
    below = sum(number > table.last_row for number, _ in strip.records)
    return bool(table.records) and below > max(_ROWS_OF_PROOF, len(strip.records) // _ROWS_FOR_A_TOTAL)


def _ends_far_above(table: _Strip, strip: _Strip) -> bool:
    below = sum(number > strip.last_row for number, _ in table.records)
    if not table.is_a_table or 2 * below <= len(table.records):
        return False
    return below > _TIMES_LONGER * len(strip.records) or not strip.may_rely_on(table)


def _is_another_table(table: _Strip, strip: _Strip) -> bool:
    """Where all is words, as on a page of notes, lengths and titles prove little."""
    signs = (_names_the_rows_again, _has_a_title_of_its_own, _goes_on_below, _ends_far_above)
    has_values = table.has_values or strip.has_values
    return has_values and strip.is_a_table and any(shows(table, strip) for shows in signs)


def side_by_side(sheet: Sheet, stated: bool | None) -> list[Sheet]:
    """An empty column is only a spacer, unless what follows it has a header and rows of its own."""
    strips = [] if stated is False else _strips(sheet)
    if not 1 < len(strips) <= _MOST_STRIPS:
        return [sheet]
    starts, left, table = [], None, None
    for columns in strips:
        strip = _Strip(list(sheet.filled_rows(columns)))
        if not strip.filled:
            continue
        side = _side_of(strip.filled)
        if table and (
            stated or (side and left and _are_apart(left, side)) or _is_another_table(table, strip)
        ):
            starts.append(sheet.columns.index(columns[0]))
            left, table = side, strip
        left, table = left or side, table or strip
        table.last_row = max(table.last_row, strip.last_row)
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
    return (right.has_keys or right.names[0] in left.label_names) and (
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
