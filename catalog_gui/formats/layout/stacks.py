"""Tables one below another. A new one starts with a header of its own, after an empty row or a caption."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    ANSWERS,
    FIGURES,
    Body,
    CellKind,
    Row,
    count_filled,
    filled_places,
    first_filled,
    is_blank,
    is_datum,
    kind_of,
    trimmed,
)
from catalog_gui.formats.layout.first_row import Heading, RowRole
from catalog_gui.formats.layout.header import Header, find_header
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.vocabulary import is_grand_total_label, is_usual_name
from catalog_gui.model.settings import Placement

_MOST_TABLES = 100  # More are the pages of one report.
_MOST_SMALL_GROUPS = 10  # Of two or three rows under the same header. More are those of one report.
_MOST_VAIN_TRIALS = 20  # Prose has a row to try after each paragraph.
_TRIALS_FOR_A_TABLE = 3
_TRIAL_ROWS = 30
_FEWEST_RECORDS = 2
_FEWEST_PAIRS = 4  # Rows of two cells. A block of details (`Exported on`, a date) must not pass for a table.
_CAPTION_ROWS = 6
_CELLS_FOR_A_FIGURE = 8  # A wide header may have a figure or two among its names.
_GOES_ON = re.compile(r"(?i)\bcont(inued|'d|\.)|\b(page|seite) [0-9]|fortsetzung|\bsuite\b|续|續").search
_NOT_IN_A_HEADER = (CellKind.NUMBER, CellKind.TOKEN)
_VALUES = (*_NOT_IN_A_HEADER, CellKind.DATE)


class _Block(NamedTuple):
    """Rows that may be a table."""

    header: Header
    first: Row  # The first row of its header, or of its data.
    records: list[Row]  # The first few.
    titles: set[str]

    @property
    def names(self) -> set[str]:
        return {name.strip() for name in self.header.names} - {""}

    @property
    def has_data(self) -> bool:
        return any(is_datum(cell) for row in self.records for cell in row)

    @property
    def is_table(self) -> bool:
        body, count = Body(self.records), len(self.records)
        key = filled_places(self.first)[:1]
        if not self.has_data and 2 * sum(filled_places(row)[:1] == key for row in self.records) <= count:
            return False  # The rows of a header, with an empty one among them.
        if not body.typed and all(name.endswith(":") for name in self.names or [""]):
            return False  # Signatures.
        if body.usual > 2:
            return count >= _FEWEST_RECORDS if self.names else count >= _FEWEST_PAIRS and bool(body.typed)
        if any(first_filled(row).endswith(":") for row in (self.first, *self.records)):
            return False
        if len(self.names) < 2:
            return count >= _FEWEST_PAIRS and len(body.typed) > 1
        if any(len({kind_of(cell) in FIGURES for cell in body.values(place)}) == 1 for place in body.typed):
            return count >= _FEWEST_RECORDS
        # Values of all kinds are settings or details.
        return count >= _FEWEST_PAIRS and all(map(is_usual_name, self.names))


class _Pair(NamedTuple):
    upper: _Block
    lower: _Block
    is_captioned: bool  # A title stands above the lower one that the upper has not.
    is_closed: bool = False  # The upper one ends with its grand total.


def _is_a_subheading(pair: _Pair) -> bool:
    """`Per cent` over some columns, or one word over all of them."""
    body, places = Body(pair.lower.records), filled_places(pair.lower.header.names)
    over_values = len(set(places).intersection(body.used))
    is_one_word = len(pair.lower.names) < 2 or (len(pair.lower.names) == 2 and len(places) > _FEWEST_PAIRS)
    return is_one_word or over_values < 2 or 2 * over_values < body.usual


def _holds_answers(pair: _Pair) -> bool:
    """`Heated,Yes,Yes,No` opens a section of a table whose other rows have figures."""
    answers = sum(cell.lower() in ANSWERS for cell in pair.lower.first)
    return answers > len(ANSWERS) and 2 * answers > count_filled(pair.lower.first)


def _starts_over(pair: _Pair) -> bool:
    """A page would go on with other rows."""
    upper, lower = ([first_filled(row) for row in block.records[:_FEWEST_PAIRS]] for block in pair[:2])
    is_again = pair.lower.names == pair.upper.names and upper == lower and len(set(upper)) == _FEWEST_PAIRS
    return is_again and len(Body(pair.lower.records).typed) > 1


def _repeats_the_header(pair: _Pair) -> bool:
    """A page has the names again, and at least one of them over the same column."""
    places = zip(pair.upper.header.names, pair.lower.header.names, strict=False)
    is_in_line = any(upper.strip() == lower.strip() != "" for upper, lower in places)
    return is_in_line and pair.lower.names <= pair.upper.names


def _has_words_over_values(pair: _Pair) -> bool:
    heading = Heading(trimmed(pair.lower.header.names), Body(pair.lower.records))
    is_over_values = bool(heading.labels or heading.periods) and not heading.signs[RowRole.RECORD]
    return is_over_values or pair.lower.header.header_rows > 1


def _fills_other_columns(pair: _Pair) -> bool:
    """All is text, but it can't go on with the table above."""
    above, row = Body(pair.upper.records), pair.lower.first
    is_other = (
        filled_places(row) != filled_places(pair.upper.first) and Body(pair.lower.records).used != above.used
    )
    return (
        is_other
        or bool(above.strangers(row))
        or (pair.is_captioned and all(map(is_usual_name, pair.lower.names)))
    )


NEW_TABLE_RULES: tuple[LayoutRule[_Pair, bool], ...] = (
    LayoutRule("no header of its own", lambda pair: not pair.lower.names or not pair.lower.is_table, False),
    LayoutRule("a record of answers", _holds_answers, False),
    LayoutRule(
        "the same names, under a new caption",
        lambda pair: pair.is_captioned and len(pair.lower.names) > 1 and pair.lower.names <= pair.upper.names,
        True,
    ),
    LayoutRule("a heading within the table", _is_a_subheading, False),
    LayoutRule("the same header, over the same rows' names", _starts_over, True),
    LayoutRule("a header after a grand total", lambda pair: pair.is_closed, True),
    LayoutRule("the same header again", _repeats_the_header, False),
    LayoutRule("a new header over figures or dates", _has_words_over_values, True),
    LayoutRule("a new header over other columns", _fills_other_columns, True),
)


def table_starts(rows: Sequence[Row], breaks: Sequence[int]) -> list[int]:
    """Where each table's part of the grid starts, with its titles. Rows before the first are details.

    `breaks` are the rows with one filled cell at most.
    """
    starts, upper, is_break, groups = [0], None, set(breaks), 0
    openings = (at + 1 for at in breaks if at + 1 not in is_break and at + 1 < len(rows))
    trials = (at for at in openings if _may_name_columns(rows[at]))
    for tried, opening in enumerate(trials):
        if tried > _MOST_VAIN_TRIALS + _TRIALS_FOR_A_TABLE * len(starts):
            break
        top = opening - 1
        while top - 1 in is_break and top > starts[-1]:
            top -= 1
        if top == starts[-1]:
            continue
        # Notes that follow the upper table at once stay with it.
        gap = next((at for at in range(top, opening) if is_blank(rows[at])), None)
        start = top if gap is None else gap
        lower = _block(rows, opening, _end_of_trial(rows, opening, is_break))
        upper = upper or _block(rows, starts[-1], top)
        if not upper.is_table or (gap is None and not upper.has_data):  # It may be a header of many rows.
            # A list of properties goes on below one that has no value.
            goes_on = gap is None and count_filled(lower.first) == 2
            if len(starts) == 1 and not goes_on and _are_details(upper, lower):
                starts[0] = start
            upper = None
            continue
        captions = _titles(rows[max(start, opening - _CAPTION_ROWS) : opening])
        is_captioned = bool(upper.titles and captions - upper.titles) and not any(map(_GOES_ON, captions))
        is_closed = bool(is_grand_total_label(first_filled(rows[top - 1]).strip()))
        rule = first_rule(NEW_TABLE_RULES, _Pair(upper, lower, is_captioned, is_closed))
        if rule and rule.verdict:
            starts.append(start)
            groups += lower.names == upper.names and len(lower.records) < _FEWEST_PAIRS
            upper = lower._replace(titles=captions)
        if len(starts) > _MOST_TABLES or groups > _MOST_SMALL_GROUPS:
            return starts[:1]
    return starts


def _may_name_columns(row: Row) -> bool:
    kinds = [kind_of(cell) for cell in trimmed(row) if cell]
    return _CELLS_FOR_A_FIGURE * sum(kind in _NOT_IN_A_HEADER for kind in kinds) <= len(kinds)


def _end_of_trial(rows: Sequence[Row], opening: int, breaks: set[int]) -> int:
    """Before the next header, which would spoil the kinds of the columns."""
    has_data = False
    for at in range(opening + 1, min(opening + _TRIAL_ROWS, len(rows))):
        if has_data and at - 1 in breaks and at not in breaks and _may_name_columns(rows[at]):
            return at
        has_data = has_data or not _may_name_columns(rows[at])
    return opening + _TRIAL_ROWS


def _block(rows: Sequence[Row], start: int, end: int) -> _Block:
    part = rows[start : min(end, start + 3 * _TRIAL_ROWS)]
    header = find_header(part, Placement())
    records = [row for row in map(trimmed, part[header.end :]) if count_filled(row) > 1]
    first = trimmed(part[header.skip_rows]) if header.skip_rows < len(part) else ()
    return _Block(header, first, records[:_TRIAL_ROWS], _titles(part[: header.skip_rows]))


def _titles(rows: Iterable[Row]) -> set[str]:
    return {first_filled(trimmed(row)) for row in rows} - {""}


def _are_details(upper: _Block, lower: _Block) -> bool:
    """A summary of one record, or prompts with their answers, above the table itself."""
    if not lower.names or not lower.is_table or lower.names <= upper.names:
        return False
    pair = _Pair(upper, lower, is_captioned=False)
    has_values = any(kind_of(cell) in _VALUES for row in upper.records for cell in row)
    is_new = _has_words_over_values(pair) or _fills_other_columns(pair)
    return has_values and is_new and not _is_a_subheading(pair)
