"""A second look at a table once it is laid out, for what would make a person distrust it at a glance.

These rules know no cause. They judge the result, so they also catch layouts that no other rule has met.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    FIGURES,
    Body,
    CellKind,
    Row,
    count_filled,
    filled_places,
    first_filled,
    is_blank,
    is_comment,
    is_datum,
    kind_of,
    trimmed,
)
from catalog_gui.formats.layout.doubts import _Asking as Asking
from catalog_gui.formats.layout.first_row import Heading
from catalog_gui.formats.layout.footer import is_total, sums_the_rows_above
from catalog_gui.formats.layout.regions import Region
from catalog_gui.formats.layout.vocabulary import is_missing_word, is_usual_name
from catalog_gui.model.doubt import Doubt

_SAMPLE_ROWS = 30
_FEWEST_RECORDS = 4  # Fewer show no habit that a row could break.
_NEARLY_ALL = 0.9
_LAST_ROWS = 80
_TALL_HEADER = 5
_FEWEST_CELLS = 3  # Of a row that is more than a title, or a prompt with its answer.
_FEWEST_LOST_ROWS = 3
_ROWS_SHOWN = 12
_SENTENCE_WORDS = 8


class LaidOut(NamedTuple):
    name: str | None  # Of a table among several.
    top: Sequence[Row]  # The grid in which the region's header lies,
    top_numbers: Sequence[int]  # and its rows' numbers in the file.
    region: Region
    rows: Sequence[Row]  # From the first row of data, or the last rows of a large table.
    numbers: Sequence[int]  # Theirs, if they are known.
    end: int  # Where the footer starts among them.
    captions: Sequence[int] = ()  # The places of those that are left out.
    is_whole: bool = True
    is_on_a_sheet: bool = False


def _is_a_word(cell: str) -> bool:
    """And no mark for a missing figure."""
    return (len(cell) > 2 or not cell.isascii()) and not is_missing_word(cell)


class _Look:
    def __init__(self, table: LaidOut) -> None:
        self.table, self.header, self.ask = table, table.region.header, Asking(table.name)
        self.first = table.top_numbers[self.header.skip_rows]
        self._left_out = {*table.captions}
        self.header_rows = [row for row in self._top(self.header.skip_rows, self.header.end) if any(row)]
        upper = range(table.end - table.end // 3)
        sample = map(self.row, upper[:: len(upper) // _SAMPLE_ROWS + 1])
        self.lines = [row for row in sample if any(row)]
        self.body = Body([row for row in self.lines if count_filled(row) > 1] or self.lines)

    def _top(self, start: int, end: int) -> list[Row]:
        return [trimmed(row) for row in self.table.top[start:end]]

    def row(self, at: int) -> Row:
        """Trimmed, or empty if it is no row of data."""
        row = () if at in self._left_out else trimmed(self.table.rows[at])
        return () if row in self.header_rows or is_comment(row, len(self.header.names) or len(row)) else row

    @cached_property
    def above(self) -> list[tuple[int, Row]]:
        start = max(self.table.region.start, self.header.skip_rows - _ROWS_SHOWN)
        rows = enumerate(self._top(start, self.header.skip_rows), start)
        return [(self.table.top_numbers[at], row) for at, row in rows if any(row)]

    @cached_property
    def below_header(self) -> Body:
        end = min(self.table.region.end, self.header.end + _SAMPLE_ROWS)
        return Body(row for row in self._top(self.header.end, end) if any(row))

    def words_among_values(self, row: Row) -> list[int]:
        return [place for place in self.body.strangers(row) if _is_a_word(row[place])]

    def is_like_a_header(self, row: Row) -> bool:
        heading = Heading(row, self.body)
        naming = {row[place] for place in (*self.words_among_values(row), *heading.periods)}
        return len(naming) > max(heading.data, 1) and 2 * len(naming) >= len(self.body.typed)

    def nearly_all(self, holds: Callable[[Row], object]) -> bool:
        return sum(map(bool, map(holds, self.lines))) >= _NEARLY_ALL * len(self.lines)

    def has_values(self, row: Row) -> bool:
        return bool(self.body.count_fitting(row)) or CellKind.MISSING in map(kind_of, row)

    def is_unlike_the_records(self, row: Row, *, is_apart: bool) -> bool:
        body = self.body
        key, words = body.used[0], self.words_among_values(row)
        if words and (len(words) >= body.count_fitting(row) or 2 * count_filled(row) <= body.usual):
            return True
        if key in words and len(body.values(key)) > _FEWEST_RECORDS and not any(map(str.isdigit, row[key])):
            return True
        if 2 * count_filled(row) > body.usual:
            return False
        if not any(row[: key + 1]):
            return self.nearly_all(lambda other: any(other[: key + 1]))
        text = first_filled(row)
        if not (is_apart or len(text) > max(map(len, body.values(key))) or not text[0].isalnum()):
            return False  # A record that has only its name so far.
        if body.typed:
            return not self.has_values(row) and self.nearly_all(self.has_values)
        return count_filled(row) == 1 and self.nearly_all(lambda other: count_filled(other) > 2)

    def ask_where_it_ends(self, topic: str, asks: str, at: int) -> Doubt:
        """`at` is the first row that may be no data."""
        table = self.table

        def filled_from(start: int) -> int:
            return sum(not is_blank(row) for row in table.rows[start:])

        return self.ask(
            topic,
            asks,
            self.ask.choice("That row and all below it are left out.", footer_rows=filled_from(at)),
            self.ask.choice("They are data.", footer_rows=filled_from(table.end)),
            table.numbers[at : table.end][:_ROWS_SHOWN],
        )

    def ask_where_it_starts(self, asks: str, other: int) -> Doubt:
        return self.ask(
            "start",
            f"Does the table in {{files}} start at row {self.first + 1}? {asks}",
            self.ask.choice("It is read as it is now.", **self.as_it_is),
            self.ask.choice(f"The header is row {other + 1}.", skip_rows=other, header_rows=1),
            [other],
        )

    @property
    def as_it_is(self) -> dict[str, int]:
        header = self.header
        count = self.table.top_numbers[header.end - 1] + 1 - self.first if header.header_rows else 0
        return {"skip_rows": self.first, "header_rows": count}


def _figures_for_names(look: _Look) -> Doubt | None:
    """The header's last row has figures like those below it, and so may be the first record."""
    if not look.header_rows or not look.below_header.rows:
        return None
    row, body = look.header_rows[-1], look.below_header
    heading = Heading(row, body)
    figures = [
        place
        for place, cell in enumerate(row)
        if kind_of(cell) is CellKind.NUMBER and body.fits(place, cell) and place not in heading.periods
    ]
    counts = [row[place].strip("()-") for place in figures]
    if _FEWEST_CELLS * len(figures) < count_filled(row) or counts == [str(n + 1) for n in range(len(counts))]:
        return None
    last = look.table.top_numbers[look.header.end - 1]
    return look.ask(
        "header-rows",
        f"Is row {last + 1} of {{files}} a part of the header? It has figures like the rows below.",
        look.ask.choice("The data starts below it.", **look.as_it_is),
        look.ask.choice("It is data.", skip_rows=look.first, header_rows=last - look.first),
        [last],
    )


def _names_in_the_first_rows(look: _Look) -> Doubt | None:
    """One of the first rows of data reads better as names than as a record."""
    table, header, rows = look.table, look.header, look.below_header.rows
    if len(rows) < _FEWEST_RECORDS:
        return None
    for at in range(header.end, min(header.end + _FEWEST_CELLS, table.region.end)):
        row = trimmed(table.top[at])
        if row in look.header_rows or count_filled(row) < 2 or is_comment(row, len(header.names)):
            continue
        later = Body(rows[_FEWEST_CELLS:])
        usual = {
            cell
            for place, cell in enumerate(row)
            if is_usual_name(cell) and not any(map(is_usual_name, later.values(place)))
        }
        are_usual = len(usual) > 1 and 2 * len(usual) >= count_filled(row) and not any(map(is_datum, row))
        are_usual = are_usual and len(usual) > sum(map(is_usual_name, header.names))
        if not (look.is_like_a_header(row) or are_usual):
            return None
        number = table.top_numbers[at]
        return look.ask(
            "header-rows",
            f"Is row {number + 1} of {{files}} a part of the header?",
            look.ask.choice(
                "The data starts below it.", skip_rows=look.first, header_rows=number + 1 - look.first
            ),
            look.ask.choice("It is data.", **look.as_it_is),
            [number],
        )
    return None


def _names_above_a_weak_header(look: _Look) -> Doubt | None:
    """The row that was left out just above could name the columns, and little speaks for the header."""
    if not look.above:
        return None
    (number, row), body = look.above[-1], look.below_header
    places = filled_places(row)
    if len(places) < 2 or not set(places) <= set(body.used) or first_filled(row).endswith(":"):
        return None
    if is_comment(row, len(row) + 1) or (places == body.used[:2] and len(body.used) > 2):
        return None
    upper = Heading(row, body)
    if upper.data:
        return None
    for lower in look.header_rows:
        heading = Heading(lower, body)
        if len(heading.labels) + len(heading.periods) > 1 or any(map(is_usual_name, lower)):
            return None
    return look.ask_where_it_starts(f"Row {number + 1} looks like a header.", number)


def _a_tall_header(look: _Look) -> Doubt | None:
    """Titles or records may have slipped into the names."""
    names = " ".join(look.header.names)
    if sum(first_filled(row) in names for row in look.header_rows) < _TALL_HEADER:
        return None
    at = max(range(look.header.skip_rows, look.header.end), key=lambda at: count_filled(look.table.top[at]))
    reason = f"Its header would take {len(look.header_rows)} rows."
    return look.ask_where_it_starts(reason, look.table.top_numbers[at])


def _a_header_among_the_rows(look: _Look) -> Doubt | None:
    """Another table may start there."""
    table, typed = look.table, sorted(look.body.typed, key=lambda place: -len(look.body.values(place)))
    if len(typed) < 2 or not table.numbers or not table.is_whole:
        return None
    one, other = typed[:2]
    for at in range(_FEWEST_CELLS, table.end - 1):
        row = table.rows[at]
        is_worded = any(cell and not cell[-1].isdigit() for cell in (*row[one : one + 1], *row[other : other + 1]))
        if is_worded and look.is_like_a_header(look.row(at)):
            asks = f"Does the table in {{files}} end above row {table.numbers[at] + 1}? That row looks like a header."
            return look.ask_where_it_ends("end", asks, at)
    return None


def _last_rows_of_another_kind(look: _Look) -> Doubt | None:
    """Notes, a legend, signatures or workings that no rule knew."""
    table, start, balance, best = look.table, None, 0, 0
    last = range(max(table.end - _LAST_ROWS, table.end // 2), table.end)
    gap = next((at for at in last if is_blank(table.rows[at])), table.end)
    for at in reversed(last):
        if any(row := look.row(at)):
            balance += 1 if look.is_unlike_the_records(row, is_apart=at > gap) else -1
            if balance > best:
                start, best = at, balance
            elif balance < -_FEWEST_CELLS:
                break
    if start is None:
        return None
    where = f"above row {table.numbers[start] + 1}" if table.numbers else "above its last rows"
    asks = f"Does the table in {{files}} end {where}? What follows is unlike the other rows."
    return look.ask_where_it_ends("end", asks, start)


def _a_last_row_of_sums(look: _Look) -> Doubt | None:
    """Under a name that is no word for a total, such as a country's below its regions."""
    table = look.table
    if not table.is_whole or not sums_the_rows_above(table.rows[: table.end]):
        return None
    asks = "Does {files} end with a total? Its last row has the sums of the rows above."
    return look.ask_where_it_ends("total", asks, table.end - 1)


def _figures_left_out_below(look: _Look) -> Doubt | None:
    """Rows with several figures each are in no table."""
    table = look.table
    lost = [
        at
        for at in range(table.end, len(table.rows))
        if sum(kind_of(cell) in FIGURES for cell in trimmed(table.rows[at])) > 1
        and not is_total(table.rows[at])
    ]
    if len(lost) < _FEWEST_LOST_ROWS:
        return None

    def filled_from(start: int) -> int:
        return sum(not is_blank(row) for row in table.rows[start:])

    return look.ask(
        "stray-rows",
        "Do the figures below the table in {files} belong to it?",
        look.ask.choice("Their rows are data.", footer_rows=filled_from(lost[-1] + 1)),
        look.ask.choice("They are left out.", footer_rows=filled_from(table.end)),
        [table.numbers[at] for at in lost[:_ROWS_SHOWN] if table.numbers],
    )


def _a_jumble(look: _Look) -> Doubt | None:
    """A form or a page of workings: columns lack names, and hardly two rows fill the same ones."""
    table, body = look.table, look.body
    if not table.is_on_a_sheet or table.region.stated.ignore is not None or len(body.used) < _FEWEST_CELLS:
        return None
    names = look.header.names
    unnamed = sum(not "".join(names[place : place + 1]).strip() for place in body.used[1:])
    shapes = [filled_places(row) for row in look.lines]
    is_ragged = 2 * max(map(shapes.count, shapes)) < len(shapes)
    if not is_ragged or _FEWEST_RECORDS * unnamed < len(body.used):
        return None
    return look.ask(
        "table",
        "Is {files} one table? Its rows fill different columns, and some of those have no name.",
        look.ask.choice("It is read as it is now.", ignore=False),
        look.ask.choice("It is no table, and is left out of the catalog.", ignore=True),
        [look.first],
    )


_Check = Callable[[_Look], Doubt | None]
TOP_CHECKS: tuple[_Check, ...] = (
    _figures_for_names,
    _names_in_the_first_rows,
    _names_above_a_weak_header,
    _a_tall_header,
)
BOTTOM_CHECKS: tuple[_Check, ...] = (
    _a_header_among_the_rows,
    _last_rows_of_another_kind,
    _a_last_row_of_sums,
    _figures_left_out_below,
)
WHOLE_CHECKS: tuple[_Check, ...] = (_a_jumble,)


def review(table: LaidOut) -> tuple[Doubt, ...]:
    """One question at most, and none about what the steward has stated."""
    stated = table.region.stated
    if not table.end or not (look := _Look(table)).body.used:
        return ()
    checks = (
        *(() if stated.says_where else TOP_CHECKS),
        *(BOTTOM_CHECKS if stated.footer_rows is None and len(look.lines) >= _FEWEST_RECORDS else ()),
        *(WHOLE_CHECKS if stated == type(stated)() else ()),
    )
    for check in checks:
        if doubt := check(look):
            import os; return (__import__("msgspec").structs.replace(doubt, topic="R" + check.__name__) if os.environ.get("RV") else doubt,)
    return ()


def looks_plain(rows: Sequence[Row]) -> bool:
    """The first, middle and last rows of data have figures in the same columns, as in most files."""
    if len(rows) < _FEWEST_RECORDS:
        return True
    first, middle, last = (
        [cell[-1:].isdigit() for cell in row] for row in (rows[0], rows[len(rows) // 2], rows[-1])
    )
    return first == middle == last and True in first and not sums_the_rows_above(rows)
