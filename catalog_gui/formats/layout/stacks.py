"""Tables one below another. A new one starts with a header of its own, after an empty row or a caption."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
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
from catalog_gui.formats.layout.first_row import Heading, Role
from catalog_gui.formats.layout.header import Header, find_header
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.model.settings import Placement

MOST_TABLES = 100  # More are the pages of one report.
_MOST_TRIALS = 300
_TRIAL_ROWS = 30
_FEWEST_RECORDS = 2
_FEWEST_PAIRS = 4  # Rows of two cells. A block of details (`Exported on`, a date) must not pass for a table.
_CAPTION_ROWS = 6
_GOES_ON = re.compile(r"(?i)\bcont(inued|'d|\.)|\b(page|seite) [0-9]|fortsetzung|\bsuite\b|续|續").search
_NOT_IN_A_HEADER = (CellKind.NUMBER, CellKind.TOKEN)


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
    def is_table(self) -> bool:
        body = Body(self.records)
        if body.usual > 2:
            return len(self.records) >= (_FEWEST_RECORDS if self.names else _FEWEST_PAIRS)
        is_even = bool(body.typed) or sum(map(bool, self.header.reasons)) and len(self.records) > 2 * _FEWEST_PAIRS
        prompts = any(first_filled(row).endswith(":") for row in (self.first, *self.records))
        is_all_figures = any(len(body.values(n)) == sum(map(is_datum, body.values(n))) for n in body.typed)
        least = _FEWEST_RECORDS if is_all_figures and len(self.names) > 1 else _FEWEST_PAIRS
        return bool(is_even) and not prompts and len(self.records) >= least and (bool(self.names) or len(body.typed) > 1)


class _Pair(NamedTuple):
    upper: _Block
    lower: _Block
    is_captioned: bool  # A title stands above the lower one that the upper has not.


def _is_a_subheading(pair: _Pair) -> bool:
    """`Per cent` over some columns, or one word over all of them."""
    names = pair.lower.names
    return len(names) < 2 or 2 * count_filled(pair.lower.header.names) < Body(pair.lower.records).usual


def _has_words_over_values(pair: _Pair) -> bool:
    heading = Heading(trimmed(pair.lower.header.names), Body(pair.lower.records))
    return len(heading.labels) + len(heading.periods) > 0 and not heading.signs[Role.RECORD] or pair.lower.header.header_rows > 1


def _fills_other_columns(pair: _Pair) -> bool:
    """All is text, but it can't go on with the table above."""
    above, row = Body(pair.upper.records), pair.lower.first
    return filled_places(row) != filled_places(pair.upper.first) and Body(pair.lower.records).used != above.used or bool(above.strangers(row))


NEW_TABLE_RULES: tuple[LayoutRule[_Pair, bool], ...] = (
    LayoutRule("no header of its own", lambda pair: not pair.lower.names or not pair.lower.is_table, False),
    LayoutRule("a heading within the table", _is_a_subheading, False),
    LayoutRule("the same header, under a new caption", lambda pair: pair.lower.names == pair.upper.names and pair.is_captioned, True),
    LayoutRule("the same header again", lambda pair: pair.lower.names <= pair.upper.names, False),
    LayoutRule("a new header over figures or dates", _has_words_over_values, True),
    LayoutRule("a new header over other columns", _fills_other_columns, True),
)


def breaks_in(rows: Iterable[Sequence[object]]) -> list[int]:
    """The rows with one filled cell at most. Any table but the first starts after one."""
    return [at for at, row in enumerate(rows) if len(row) - row.count("") < 2]


def table_starts(rows: Sequence[Row], breaks: Sequence[int]) -> list[int]:
    """Where each table's part of the grid starts, with its titles. Rows before the first are details."""
    starts, upper, is_break = [0], None, set(breaks)
    openings = (at + 1 for at in breaks if at + 1 not in is_break and at + 1 < len(rows))
    trials = (at for at in openings if _may_name_columns(rows[at]))
    for _, opening in zip(range(_MOST_TRIALS), trials, strict=False):
        top = opening - 1
        while top - 1 in is_break and top > starts[-1]:
            top -= 1
        if top == starts[-1]:
            continue
        # Notes that follow the upper table at once stay with it.
        start = next((at for at in range(top, opening) if is_blank(rows[at])), top)
        lower = _block(rows, opening, _end_of_trial(rows, opening, is_break))
        if upper is None:
            upper = _block(rows, starts[-1], top)
        captions = _titles(rows[max(start, opening - _CAPTION_ROWS) : opening])
        if not upper.is_table:
            if len(starts) == 1 and _are_details(upper, lower):
                starts[0] = start
            upper = None
            continue
        is_captioned = bool(captions - upper.titles) and not any(map(_GOES_ON, captions))
        rule = first_rule(NEW_TABLE_RULES, _Pair(upper, lower, is_captioned and bool(upper.titles)))
        if rule and rule.verdict:
            starts.append(start)
            upper = lower._replace(titles=captions)
    return starts if len(starts) <= MOST_TABLES else starts[:1]


def _may_name_columns(row: Row) -> bool:
    kinds = [kind_of(cell) for cell in trimmed(row) if cell]
    return sum(kind in _NOT_IN_A_HEADER for kind in kinds) <= len(kinds) // len(_NOT_IN_A_HEADER) // 4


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
    if not lower.names or not lower.is_table or lower.names <= upper.names or not upper.records:
        return False
    pair = _Pair(upper, lower, is_captioned=False)
    has_data = any(kind_of(cell) in (*_NOT_IN_A_HEADER, CellKind.DATE) for row in upper.records for cell in row)
    return has_data and not _is_a_subheading(pair) and (_has_words_over_values(pair) or _fills_other_columns(pair))
