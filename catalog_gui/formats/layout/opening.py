"""Where a table opens below its titles, comments and details, and which rows above name its columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from statistics import median_high
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    COMMENT_MARKS,
    Body,
    CellKind,
    Row,
    cell_at,
    column_numbers,
    count_filled,
    count_from_one,
    filled_places,
    first_filled,
    is_datum,
    is_label,
    kind_of,
    number_the_columns,
    trimmed,
)
from catalog_gui.formats.layout.first_row import Heading, RowRole, is_the_header_again, role_of
from catalog_gui.formats.layout.groups import may_stand_alone, names_groups, repeats_a_title
from catalog_gui.formats.layout.merges import Merge, Merges
from catalog_gui.formats.layout.names import are_made_up
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.vocabulary import (
    LINKING_WORDS,
    is_a_time_name,
    is_pivot_caption,
    is_pivot_corner,
    is_usual_name,
)

DEEPEST_HEADER = 16
BODY_ROWS = 16  # They show what kind of values a column holds,
FURTHER_ROWS = 100  # and these which values it repeats.
_DETAIL_ROWS = 60  # How long a block of details above the header may be.
_FEW_DETAILS = 8  # A longer block is itself the table, unless what follows is longer still.
_ONE_COLUMN_SHARE = 0.1  # With fewer rows of several cells, those are values with a delimiter in them.
_TITLE_ROWS_OF_A_LIST = 3

_DETAILS = "details above a fuller header"


class _Line(NamedTuple):
    """A row near the top, before it is known where the table starts."""

    row: Row
    following: Row
    usual: int  # How many cells the table's rows fill,
    width: int  # and how many they have.
    is_on_a_sheet: bool
    is_merged_over_all: bool

    @property
    def is_over_data(self) -> bool:
        return len(self.row) == self.width and any(map(is_datum, self.following))


def _is_commented(line: _Line) -> bool:
    """`#id,name` is a header, and `#fff,white` a record. A sentence with as many parts is neither."""
    row, following = line.row, line.following
    if not row[0].startswith(COMMENT_MARKS):
        return False
    if line.is_on_a_sheet:  # No delimiter cut it there, so `# of cases` with a cell beside it is none.
        return count_filled(row) < line.usual
    if len(row) != line.width or count_filled(row) < line.usual or count_filled(following) < 2:
        return True
    if row[0] in COMMENT_MARKS and not LINKING_WORDS.isdisjoint(row):
        return True
    return not line.is_over_data and (" " in row[0] or following[0].startswith(COMMENT_MARKS))


def _is_title(line: _Line) -> bool:
    """pandas leaves its index unnamed, and people leave other columns so."""
    row = line.row
    is_name = (line.width == 2 and not row[0]) or (is_usual_name(row[0]) and " " not in row[0])
    return line.is_merged_over_all or (count_filled(row) == 1 and not (is_name and line.is_over_data))


def _is_a_repeated_title(line: _Line) -> bool:
    """In a table of two columns, a record may have one value twice."""
    return repeats_a_title(line.row) and max(count_filled(line.row), line.usual) > 2


def _is_narrow(line: _Line) -> bool:
    row = line.row
    if 2 * count_filled(row) > line.usual or all(map(is_datum, filter(None, row))):
        return False
    is_over_records = line.is_over_data and count_filled(line.following) >= line.usual // 2
    return not is_over_records or first_filled(row).endswith(":")


def _is_above_a_pivot_table(line: _Line) -> bool:
    return (
        count_filled(line.row) == 2
        and any(map(is_pivot_caption, line.row))
        and bool(is_pivot_corner(first_filled(line.following)))
    )


def _is_made_up_above_names(line: _Line) -> bool:
    names = list(filter(None, line.following))
    if len(names) < 2 or any(map(is_datum, names)):
        return False
    if count_from_one(line.row):
        return len(set(names)) == len(line.row) and all(map(is_label, names))
    return are_made_up(line.row) and 2 * sum(map(is_usual_name, names)) >= len(names)


PREAMBLE_RULES: tuple[LayoutRule[_Line, None], ...] = (
    LayoutRule("an empty row", lambda line: not any(line.row), None),
    LayoutRule("a comment", _is_commented, None),
    LayoutRule("a title", _is_title, None),
    LayoutRule("a repeated title", _is_a_repeated_title, None),
    LayoutRule("a pivot table's caption", _is_above_a_pivot_table, None),
    LayoutRule("made-up names above the true ones", _is_made_up_above_names, None),
    LayoutRule("details, in fewer cells than the table has", _is_narrow, None),
)


class Top:
    """The first rows of a grid, trimmed."""

    def __init__(self, rows: Sequence[Row], merged: Iterable[Merge] | None = None) -> None:
        self.written = rows
        self.grid = list(map(trimmed, rows))
        self.merges = Merges(self.grid, merged or ())
        self._is_on_a_sheet = merged is not None
        self.heading = cache(self._heading)
        self.skipped: dict[int, str] = {}  # Why filled rows above the opening are no part of the table.

    def filled_from(self, index: int) -> list[int]:
        return [at for at in range(index, len(self.grid)) if any(self.grid[at])]

    def opening(self) -> int:
        """The first row that is as wide as a header or a record."""
        grid = self.grid
        rows = [row for row in grid if any(row) and not row[0].startswith(COMMENT_MARKS)]
        rows = rows or [row for row in grid if any(row)]
        wide = [row for row in rows if count_filled(row) > 1]
        if not wide or (len(wide) < _ONE_COLUMN_SHARE * len(rows) and len(rows[0]) < 2):
            return self._opening_of_list(rows)
        usual = median_high(map(count_filled, wide))
        width = Counter(map(len, reversed(wide))).most_common(1)[0][0]
        for start, row in enumerate(grid):
            following = grid[start + 1] if start + 1 < len(grid) else ()
            rule = first_rule(
                PREAMBLE_RULES,
                _Line(row, following, usual, width, self._is_on_a_sheet, self.merges.is_title(start)),
            )
            if self.merges.opens_a_header(start):
                return start
            if row is wide[-1] or not rule:
                break
            if any(row):
                self.skipped[start] = rule.reason
        later = self._header_below_details(start, usual, width)
        if later != start:
            self.skipped[start] = _DETAILS
        return later

    def group_row_above(self, start: int, end: int) -> int | None:
        """The row that names groups of the columns which the rows from `start` to `end` name."""
        is_apart = start > 1 and not any(self.grid[start - 1])
        index = start - 1 - is_apart
        if index < 0 or self.skipped.get(index) == _DETAILS or end - index > DEEPEST_HEADER:
            return None
        if any(self.merges.reaches_down(at, start) for at in range(max(end - DEEPEST_HEADER, 0), index + 1)):
            return index
        row, spans = self.grid[index], self.merges.across(index)
        below = [other for other in self.grid[start:end] if any(other)]
        if self.merges.is_title(index) or (is_apart and may_stand_alone(row, below, spans)):
            return None
        return index if names_groups(row, below, spans) else None

    def _opening_of_list(self, rows: Sequence[Row]) -> int:
        grid = self.grid
        start = next((at for at, row in enumerate(grid) if rows and row is rows[0]), 0)
        for index in range(start + 1, min(start + 1 + _TITLE_ROWS_OF_A_LIST, len(grid) - 2)):
            is_title = " " in "".join(grid[start])
            if is_title and not any(grid[index]) and is_label("".join(grid[index + 1])):
                return index + 1
        return start

    def _header_below_details(self, start: int, usual: int, width: int) -> int:
        """Details, such as `Exported by,Ada`, are narrower than the header, of another length, or apart."""
        grid = self.grid
        ends = (filled_places(row)[-1] for row in grid[start + 1 : start + FURTHER_ROWS] if any(row))
        overhangs = " ".join(grid[start][max(ends, default=0) + 1 :]).strip().count(" ") > 0
        widest, is_ragged, has_gap = _reach(grid[start]), len(grid[start]) != width, False
        for index in range(start + 1, min(start + _DETAIL_ROWS, len(grid) - 1)):
            row = grid[index]
            stands_out = (
                _reach(row) > widest or (has_gap and widest <= 2) or (is_ragged and len(row) == width)
            )
            stands_out = stands_out or (overhangs and index == start + 1 and all(row[:usual]))
            stands_out = stands_out or _opens_a_series(grid[start:index], row, grid[index + 1])
            is_full = count_filled(row) >= max(min(usual, width - 1), 2) and row != grid[start]
            if stands_out and is_full and self._is_sure_header(index, widest):
                details = [other for other in grid[start:index] if any(other)]
                records = sum(count_filled(other) > 1 for other in grid[index + 1 :])
                is_longer = len(details) <= _FEW_DETAILS or records > len(details) or _reach(row) > 2 * widest
                is_apart = overhangs or (len(details) > 2 and not any(grid[index - 1]))
                is_grouped = not is_apart and all(names_groups(each, [row]) for each in details)
                return index if is_longer and not is_grouped else start
            widest = max(widest, _reach(row))
            is_ragged = is_ragged and len(row) != width
            has_gap = not any(row) or len(row) == 1 or (has_gap and count_filled(row) == 1)
        return start

    def _is_sure_header(self, index: int, widest: int) -> bool:
        row, heading = self.grid[index], self.heading(index)
        if is_pivot_corner(first_filled(row)) and any(map(is_pivot_caption, self.grid[index - 1])):
            return True
        if heading.data or first_filled(row).endswith(":") or role_of(heading).verdict is not RowRole.NAMES:
            return False
        if (numbers := column_numbers(row)) and number_the_columns(numbers):
            return False  # The columns' numbers, under their names.
        is_all_names = all(map(is_usual_name, filter(None, row)))
        is_named = len(heading.labels) > 1 or (
            heading.labels and not heading.signs[RowRole.RECORD] and any(map(is_usual_name, row))
        )
        is_wider = _reach(row) > 2 * widest - (not any(self.grid[index - 1]))
        return bool(is_named or heading.periods) or is_all_names or is_wider

    def _heading(self, index: int) -> Heading:
        row = self.grid[index]
        least = min(2, count_filled(row))  # Lone cells further down may be notes.
        below = [other for other in self.grid[index + 1 : index + 1 + FURTHER_ROWS] if any(other)]
        further = [
            other for other in below if count_filled(other) >= least and not is_the_header_again(other, row)
        ] or below
        # Rows of mere words before the first figure may be more of the header.
        has_data = (any(map(is_datum, other)) for other in further[:DEEPEST_HEADER])
        first = next((at for at, found in enumerate(has_data) if found), 0)
        if len(further) < 2 * first:
            first = 1
        return Heading(row, Body(further[first : first + BODY_ROWS]), further)


def _opens_a_series(details: Sequence[Row], row: Row, following: Row) -> bool:
    """`date,value` right over a date, as FRED writes it below a few rows with no figure."""
    if not is_a_time_name(cell_at(row, 0)) or kind_of(cell_at(following, 0)) is not CellKind.DATE:
        return False
    has_titles = len(details) > 2 and any(count_filled(other) == 1 for other in details)
    return has_titles and not any(is_datum(cell) for other in details for cell in other[1:])


def _reach(row: Row) -> int:
    """How many columns a row could belong to. Prompts with their answers, as in `From:,May`, are one."""
    prompt, answer, *_ = *filter(None, row), "", ""
    return 1 if prompt.endswith(":") and not answer.endswith(":") else count_filled(row)
