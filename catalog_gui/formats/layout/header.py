"""The top of a table: titles and details, then the header, however many rows it has, then the data."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from statistics import median_high
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    COMMENT_MARKS,
    FIGURES,
    PERIODS,
    Body,
    CellKind,
    Row,
    count_filled,
    filled_places,
    first_filled,
    is_datum,
    is_label,
    kind_of,
    trimmed,
)
from catalog_gui.formats.layout.first_row import Heading, Role, role_of
from catalog_gui.formats.layout.names import are_groups, is_complete, joined_names, stacked_texts
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.vocabulary import LINKING_WORDS, is_unit, is_usual_name
from catalog_gui.model.settings import Placement

TOP_ROWS = 400  # How far down a header is looked for.
_DETAIL_ROWS = 60  # How long a block of details above the header may be.
_DEEPEST_HEADER = 16
_BODY_ROWS = 16
_FURTHER_ROWS = 100
_PLAIN_ROWS = 6
_FEWEST_PLAIN_COLUMNS = 3  # Two may be a block of details.
_SURE_LABELS = 3  # So many different words over figures are no record's bad values.
_ONE_COLUMN_SHARE = 0.1  # With fewer rows of several cells, those are values with a delimiter in them.
_TITLE_ROWS_OF_A_LIST = 3

_DRAWN_LINE = re.compile("(?=.*?(---|===|___))[-=_+:| ]*").fullmatch
_COMMENTED_NAMES = re.compile(r"(?i)(?:#+|%|//) ?(?P<directive>(?:fields|columns):? )?\s*(?P<names>.*)").match


class Header(NamedTuple):
    skip_rows: int  # Rows above it, empty ones included.
    header_rows: int  # 0 when the table has none.
    names: tuple[str, ...] = ()  # As written; joined where several rows name a column.
    descriptions: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()  # Of the rules that fired. Empty for a plain first row of names.
    is_open: bool = False  # The first row of data may instead be the header, or a part of it.

    @property
    def end(self) -> int:
        return self.skip_rows + self.header_rows


def find_header(rows: Sequence[Row], stated: Placement) -> Header:
    """Looks at the first `TOP_ROWS` rows, which may differ in length. What is stated is not guessed."""
    if stated.skip_rows is None and stated.header is None is stated.header_rows and _starts_plainly(rows):
        return Header(0, 1, tuple(rows[0]))
    top = _Top(rows[: (stated.skip_rows or 0) + TOP_ROWS])
    start = top.opening() if stated.skip_rows is None else top.next_filled(stated.skip_rows)
    if start >= len(top.grid) or stated.header is False or stated.header_rows == 0:
        return Header(start, 0)
    if stated.header_rows:
        return top.header(start, min(start + stated.header_rows, len(top.grid)), [])
    may_rise = stated.skip_rows is None
    rule = role_of(top.heading(start))
    if rule.verdict is Role.NAMES or stated.header:
        return top.header_around(start, [] if stated.header else [rule.reason], may_rise=may_rise)
    if may_rise and (above := top.header_above_record(start)):
        return above
    if top.lower_rows(start) and rule.verdict is Role.OPEN:  # Only its lower rows stand over figures.
        return top.header_around(start, [], may_rise=may_rise)
    return Header(start, 0, reasons=(rule.reason,), is_open=rule.verdict is Role.OPEN)


def _starts_plainly(rows: Sequence[Row]) -> bool:
    """The usual file, told cheaply: a full row of names, then full rows with figures or dates."""
    if len(rows) < 2 or len(first := rows[0]) < _FEWEST_PLAIN_COLUMNS or not _are_plain_names(tuple(first)):
        return False
    second, middle = rows[1], rows[len(rows) // 2]
    return (
        all(len(row) == len(first) and row[0] for row in rows[1:_PLAIN_ROWS])
        and len(middle) == len(first)
        and second[0][0].isdigit() == middle[0][:1].isdigit()
        and any(kind_of(cell) in (CellKind.NUMBER, CellKind.DATE) for cell in second)
    )


@lru_cache(maxsize=256)
def _are_plain_names(cells: tuple[str, ...]) -> bool:
    names = trimmed(cells)
    return (
        all(kind_of(name) is CellKind.TEXT for name in names)
        and len(set(names)) == len(names)
        and not names[0].startswith(COMMENT_MARKS)
        and not names[0].endswith(":")
        and (sum(map(is_usual_name, names)) > 1 or not any(" " in name for name in names))
        and any(map(is_usual_name, names))
    )


class _Line(NamedTuple):
    """A row near the top, before it is known where the table starts."""

    row: Row
    following: Row
    usual: int  # How many cells the table's rows fill,
    width: int  # and how many they have.


def _is_commented(line: _Line) -> bool:
    """`#id,name` is a header, and `#fff,white` a record, unless a line with no such mark follows as names."""
    row, following = line.row, line.following
    if not row[0].startswith(COMMENT_MARKS):
        return False
    if len(row) != line.width or count_filled(row) < line.usual or count_filled(following) < 2:
        return True
    return row[0] in COMMENT_MARKS and not LINKING_WORDS.isdisjoint(row) or not any(map(is_datum, following)) and (
        " " in row[0] or following[0].startswith(COMMENT_MARKS)
    )


def _is_title(line: _Line) -> bool:
    """pandas leaves its index unnamed, and people leave other columns so."""
    row = line.row
    is_name = (line.width == 2 and not row[0]) or (is_usual_name(row[0]) and " " not in row[0])
    is_header = is_name and len(row) == line.width and any(map(is_datum, line.following))
    return count_filled(row) == 1 and not is_header


def _is_narrow(line: _Line) -> bool:
    row = line.row
    if 2 * count_filled(row) > line.usual or all(map(is_datum, filter(None, row))):
        return False
    is_over_data = len(row) == line.width and any(map(is_datum, line.following))
    return not is_over_data or first_filled(row).endswith(":") or count_filled(line.following) < line.usual // 2


PREAMBLE_RULES: tuple[LayoutRule[_Line, None], ...] = (
    LayoutRule("an empty row", lambda line: not any(line.row), None),
    LayoutRule("a drawn line", lambda line: _DRAWN_LINE("".join(line.row)), None),
    LayoutRule("a comment", _is_commented, None),
    LayoutRule("a title", _is_title, None),
    LayoutRule("details, in fewer cells than the table has", _is_narrow, None),
)


class _Part(Enum):
    """What a lower row of the header gives."""

    NAMES = auto()
    DESCRIPTIONS = auto()
    NOTHING = auto()
    OPEN = auto()  # It may be the first record, and so stays one.


class _Lower(NamedTuple):
    """A row between the first row of the header and the data."""

    heading: Heading
    above: Sequence[Row]
    has_more: bool  # A row below it belongs to the header.

    @property
    def row(self) -> Row:
        return self.heading.row

    @property
    def cells(self) -> list[str]:
        return list(filter(None, self.row))

    @property
    def heads(self) -> bool:
        heading = self.heading
        naming = len(heading.labels) + len(heading.periods)
        return naming > heading.data and 2 * naming > heading.data + heading.signs[Role.RECORD]

    @property
    def lacks_its_key(self) -> bool:
        """Its first cell is empty, where records have one."""
        body = self.heading.body
        return bool(body.used) and not any(self.row[: body.used[0] + 1])


def _holds_ids(lower: _Lower) -> bool:
    return len(lower.cells) > 1 and all(
        cell.startswith("{") and cell.endswith("}") and not any(v.startswith("{") for v in lower.heading.body.values(n))
        for n, cell in enumerate(lower.row)
        if cell
    )


def _numbers_the_columns(lower: _Lower) -> bool:
    """`1,2,3` also over a column of text, or `(1),(2),(3)`."""
    numbers = [cell.strip("()-") for cell in lower.cells if not (len(cell) == 1 and cell.isalpha())]
    if len(numbers) < _SURE_LABELS or numbers != [str(number + 1) for number in range(len(numbers))]:
        return False
    kinds = [lower.heading.body.kind(place) for place in filled_places(lower.row)]
    return not lower.cells[-1].isdigit() or (CellKind.TEXT in kinds and lower.cells[0] == "1")


def _holds_units(lower: _Lower) -> bool:
    heading = lower.heading
    if heading.data or not heading.body.typed.intersection(filled_places(lower.row)):
        return False
    units = sum(map(bool, map(is_unit, lower.cells)))
    if not heading.labels:  # `(g)` and `(m)`, which could also be a publisher's marks.
        return units == len(set(lower.cells)) == len(lower.cells) > 1
    is_keyless = lower.lacks_its_key or heading.labels[0] == heading.body.used[0]
    return units == len(lower.cells) or (2 * units >= len(lower.cells) and (is_keyless or units > 1))


def _is_detail_of_series(lower: _Lower) -> bool:
    """`Unit,Index` or `Revised,2024-02-12` over a column of periods. `Total,120` there is a record."""
    heading = lower.heading
    if not lower.row[0] or heading.body.kind(0) not in PERIODS or kind_of(lower.row[0]) is not CellKind.TEXT:
        return False
    if not any(lower.row[1:]):
        return len(lower.above) > 1 or is_usual_name(lower.row[0])
    is_detail = lower.has_more or not heading.body.count_fitting(lower.row)
    return is_detail and is_complete(lower.above[0], [lower.row[1:] and ["", *lower.row[1:]]])and (
        len(lower.above) > 1 and any(map(is_datum, lower.row)) or heading.data or len(heading.labels) < len(lower.cells)
    )


def _completes_the_names(lower: _Lower) -> bool:
    names = joined_names(lower.above)
    is_needed = not is_complete(names, [lower.row]) or any(
        place >= len(names) or not names[place] for place in lower.heading.labels
    )
    if lower.heads:
        return is_needed or lower.lacks_its_key
    # Over columns of text, only the gaps in both rows tell.
    has_gaps = lower.lacks_its_key and not lower.heading.data and not lower.heading.signs[Role.RECORD]
    return is_needed and has_gaps and len(lower.above) == 1 and len(lower.cells) > 1


def _is_second_row_of_names(lower: _Lower) -> bool:
    heading = lower.heading
    labels = {lower.row[place] for place in heading.labels}
    if not lower.heads or 2 * (len(heading.labels) + len(heading.periods)) <= len(heading.body.typed):
        return False
    is_all_words = len(labels) == len(lower.cells) > 1
    is_sure = len(labels) >= _SURE_LABELS or is_all_words or is_usual_name(lower.cells[0])
    return (is_sure and len(heading.body.rows) > 1) or lower.has_more or len(heading.periods) > 1


def _may_be_a_record(lower: _Lower) -> bool:
    return lower.heads and len({lower.row[place] for place in lower.heading.labels}) > 1


LOWER_ROW_RULES: tuple[LayoutRule[_Lower, _Part], ...] = (
    LayoutRule("a drawn line", lambda lower: _DRAWN_LINE("".join(lower.row)), _Part.NOTHING),
    LayoutRule("a survey tool's ids", _holds_ids, _Part.NOTHING),
    LayoutRule("the columns' numbers", _numbers_the_columns, _Part.NOTHING),
    LayoutRule("units", _holds_units, _Part.DESCRIPTIONS),
    LayoutRule("details of each series", _is_detail_of_series, _Part.NOTHING),
    LayoutRule("names under their groups", _completes_the_names, _Part.NAMES),
    LayoutRule("more words over the figures", _is_second_row_of_names, _Part.NAMES),
    LayoutRule("a row within the header", lambda lower: lower.has_more, _Part.NAMES),
    LayoutRule("words where the rows below have figures", _may_be_a_record, _Part.OPEN),
)


class _Top:
    """The first rows of a grid."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._written = rows
        self.grid = list(map(trimmed, rows))
        self.heading = cache(self._heading)
        self._reasons: list[str] = []

    def next_filled(self, index: int) -> int:
        return next((at for at in range(index, len(self.grid)) if any(self.grid[at])), max(index, len(self.grid)))

    def opening(self) -> int:
        """The first row of the table that is as wide as a header or a record."""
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
            rule = first_rule(PREAMBLE_RULES, _Line(row, following, usual, width))
            if row is wide[-1] or not rule:
                break
            if any(row):
                self._reasons.append(rule.reason)
        later = self._header_below_details(start, usual, width)
        if later != start:
            self._reasons.append("details above a fuller header")
        return later

    def _opening_of_list(self, rows: Sequence[Row]) -> int:
        grid = self.grid
        start = next((at for at, row in enumerate(grid) if rows and row is rows[0]), 0)
        for index in range(start + 1, min(start + 1 + _TITLE_ROWS_OF_A_LIST, len(grid) - 2)):
            is_title = " " in "".join(grid[start])
            if is_title and not any(grid[index]) and is_label("".join(grid[index + 1])):
                return index + 1
        return start

    def _header_below_details(self, start: int, usual: int, width: int) -> int:
        """Details, such as `Exported by,Ada`, are narrower than the header, or of another length, or apart."""
        grid = self.grid
        widest, is_ragged = _reach(grid[start]), len(grid[start]) != width
        for index in range(start + 1, min(start + _DETAIL_ROWS, len(grid) - 1)):
            row = grid[index]
            is_apart = not any(grid[index - 1]) and widest <= 2
            stands_out = _reach(row) > widest or is_apart or (is_ragged and len(row) == width)
            if stands_out and count_filled(row) >= min(usual, width - 1) and row != grid[start]:
                heading = self.heading(index)
                is_sure = heading.labels or heading.periods or is_apart or _reach(row) > 2 * widest
                if is_sure and not heading.data and role_of(heading).verdict is Role.NAMES:
                    is_grouped = all(self._is_group_row(at, [row]) for at in range(start, index) if any(grid[at]))
                    return start if is_grouped else index
            widest = max(widest, _reach(row))
            is_ragged = is_ragged and len(row) != width
        return start

    def _heading(self, index: int) -> Heading:
        row = self.grid[index]
        least = min(2, count_filled(row))  # Lone cells further down may be notes.
        below = self.grid[index + 1 : index + 1 + _FURTHER_ROWS]
        further = [other for other in below if count_filled(other) >= least and any(other) and other != row]
        further = further or [other for other in below if any(other)]
        # Rows of mere words before the first figure may be more of the header.
        first = next((at for at, other in enumerate(further[:_DEEPEST_HEADER]) if any(map(is_datum, other))), 0)
        if len(further) - first < first:
            first = min(first, 1)
        return Heading(row, Body(further[first : first + _BODY_ROWS]), further)

    def lower_rows(self, start: int) -> list[tuple[int, LayoutRule[_Lower, _Part]]]:
        """The filled rows below `start` that are no data, each with its rule."""
        indexes = [at for at in range(start + 1, len(self.grid)) if any(self.grid[at])]
        body, count = self._first_records(indexes)
        further = [self.grid[at] for at in indexes[count : count + _FURTHER_ROWS]]
        found: list[tuple[int, LayoutRule[_Lower, _Part]]] = []
        for place in reversed(range(min(count + 1, len(indexes)))):
            above = [self.grid[at] for at in (start, *indexes[:place])]
            rest = body if place < count else Body(body.rows[1:])
            heading = Heading(self.grid[indexes[place]], rest, further[place == count :])
            has_more = bool(found) and found[0][1].verdict is not _Part.OPEN
            if has_more and _is_record(heading):
                found, has_more = [], False
            if rule := first_rule(LOWER_ROW_RULES, _Lower(heading, above, has_more)):
                found = [(indexes[place], rule), *(found if has_more or rule.verdict is not _Part.OPEN else ())]
            else:
                found = []
        return found

    def _first_records(self, indexes: list[int]) -> tuple[Body, int]:
        """The data, and how many of the rows come before a sure record."""
        rows = [self.grid[at] for at in indexes[: _DEEPEST_HEADER + _BODY_ROWS]]
        wide = [row for row in rows if count_filled(row) > 1] or rows
        deep = Body(wide[min(len(wide) // 2, _DEEPEST_HEADER) :])
        for count, row in enumerate(rows[:_DEEPEST_HEADER]):
            heading = Heading(row, deep)
            is_keyed = deep.kind(0) not in PERIODS or kind_of(row[0]) is not CellKind.TEXT
            has_figures = deep.count_fitting(row) > len(heading.periods) + len(heading.labels)
            if has_figures and is_keyed and not _numbers_the_columns(_Lower(heading, (), False)):
                records = [other for other in rows[count:] if count_filled(other) > 1] or rows[count:]
                return Body(records[:_BODY_ROWS]), count
        return Body(wide[:_BODY_ROWS]), 0

    def header_around(self, start: int, reasons: list[str], *, may_rise: bool) -> Header:
        lower = self.lower_rows(start)
        is_open = bool(lower) and lower[-1][1].verdict is _Part.OPEN
        reasons += [rule.reason for _, rule in lower]
        if is_open:
            lower.pop()
        end = lower[-1][0] + 1 if lower else start + 1
        while may_rise and (above := self._group_row_above(start, end)) is not None:
            start = above
            reasons.append("names of groups")
        return self.header(start, end, reasons, {at: rule.verdict for at, rule in lower})._replace(is_open=is_open)

    def header_above_record(self, start: int) -> Header | None:
        """Names that looked like a title, as they are few or stand in a comment."""
        above = next((at for at in reversed(range(start)) if any(self.grid[at])), None)
        if above is None:
            return None
        row, body = self.grid[above], Body([self.grid[start], *self.heading(start).body.rows])
        if row[0].startswith(COMMENT_MARKS):
            return self._header_in_comment(above, start)
        places = filled_places(row)
        labels = Heading(row, body).labels
        if not labels or labels[-1] <= body.used[0] or start - above > 2 or not set(places) <= set(body.used):
            return None
        if 2 * len(labels) < len(body.typed) or first_filled(row).endswith(":"):
            return None
        return self.header_around(above, ["words over figures or dates"], may_rise=True)

    def _header_in_comment(self, last: int, start: int) -> Header | None:
        """W3C's `#Fields: date time`, or NumPy's `# x y`. Words of a sentence are not dealt out as names."""
        width = len(self.grid[start])
        for index in reversed(range(last + 1)):
            found = _COMMENTED_NAMES(" ".join(self._written[index]).strip())
            if found and (index == last or found["directive"]):
                names = found["names"].split()
                is_list = found["directive"] or (LINKING_WORDS.isdisjoint(names) and is_label(names[0] if names else ""))
                is_list = is_list and (found["directive"] or not any(map(is_datum, names)) and any(
                    len(name) == 1 or is_usual_name(name) or "_" in name or "(" in name for name in names
                ) and not names[0].endswith(":"))
                if is_list and len(names) == width > 1:
                    return Header(index, last + 1 - index, tuple(names), reasons=("names in a comment",))
        return None

    def _group_row_above(self, start: int, end: int) -> int | None:
        rows = [row for row in self.grid[start:end] if any(row)]
        index = start - 1 if start < 2 or any(self.grid[start - 1]) else start - 2
        if index < 0 or end - index > _DEEPEST_HEADER or not self._is_group_row(index, rows):
            return None
        is_apart = index < start - 1
        return None if is_apart and count_filled(self.grid[index]) < 2 else index

    def _is_group_row(self, index: int, below: list[Row]) -> bool:
        """Words over some of the columns, without which the names below are not enough."""
        row, names = self.grid[index], joined_names(below)
        places, named = filled_places(row), filled_places(names)
        if not places or not named or row[0].startswith(COMMENT_MARKS) or first_filled(row).endswith(":"):
            return False
        if any(kind_of(cell) in (CellKind.NUMBER, CellKind.TOKEN) for cell in row):
            return False
        if len(places) == 1:
            if named == places:  # One name, wrapped.
                return places[0] > 0
            repeats = [place for place in named if names.count(names[place]) > 1]
            return places[0] > 0 and bool(repeats) and repeats[0] < places[0] <= repeats[-1]
        is_detail = places == (0, 1) and len(named) > len(places) + 1 and named[0] == 0
        return not is_detail and not is_complete(names, [row])

    def header(self, start: int, end: int, reasons: list[str], parts: dict[int, _Part] | None = None) -> Header:
        indexes = [at for at in range(start, end) if any(self.grid[at])]
        if parts is None:
            parts = {at: rule.verdict for at, rule in self.lower_rows(start)}
        naming, describing = (
            [self._written[at] for at in indexes if parts.get(at, _Part.NAMES) in wanted]
            for wanted in ((_Part.NAMES, _Part.OPEN), (_Part.DESCRIPTIONS,))
        )
        has_details = any(part is _Part.NOTHING and not _DRAWN_LINE("".join(self.grid[at])) for at, part in parts.items())
        if len(naming) > 1 and are_groups(naming[:-1], naming[-1]):
            start, naming = start + next(n for n, at in enumerate(range(start, end)) if self._written[at] == naming[-1]), naming[-1:]
        elif len(naming) > 1 and _are_explained(naming, has_details):
            naming, describing = naming[:1], naming[1:] + describing
        elif not is_complete(joined_names(naming), describing) and describing:
            naming, describing = naming + describing, []
        all_reasons = tuple(dict.fromkeys(self._reasons + reasons))
        is_plain = not start and end == 1
        return Header(start, end - start, joined_names(naming), stacked_texts(describing), () if is_plain else all_reasons)


def _reach(row: Row) -> int:
    """How many columns a row could belong to. Prompts with their answers, as in `From:,May`, are one."""
    prompt, answer, *_ = *filter(None, row), "", ""
    return 1 if prompt.endswith(":") and not answer.endswith(":") else count_filled(row)


def _is_record(heading: Heading) -> bool:
    """One with no figures yet, above a row that merely has odd words."""
    body = heading.body
    if heading.labels or heading.periods or count_filled(heading.row) < 2:
        return False
    return bool(heading.row[0]) and body.kind(0) not in FIGURES and not any(map(is_datum, heading.row[1:])) and bool(
        heading.signs[Role.RECORD] or not heading.signs[Role.NAMES]
    )


def _are_explained(rows: Sequence[Row], has_details: bool) -> bool:
    """Whether the first row has the names, and those below say what they mean, as a survey's questions do."""
    names = [cell.strip() for cell in rows[0] if cell.strip()]
    if not is_complete(rows[0], [["", *row[1:]] for row in rows[1:]]):
        return False
    texts = [cell for row in rows[1:] for cell in row if cell.strip()]
    are_codes = not any(" " in name for name in names) and 2 * sum(" " in text for text in texts) >= len(texts)
    return has_details or are_codes
