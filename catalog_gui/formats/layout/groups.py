"""Whether a row above a table's names is a part of them, or else a title, a detail or a remark."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    COMMENT_MARKS,
    PERIODS,
    CellKind,
    Row,
    count_filled,
    filled_places,
    is_label,
    kind_of,
)
from catalog_gui.formats.layout.names import breaks_off, is_complete, joined_names
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.vocabulary import (
    is_made_up_name,
    is_pivot_caption,
    is_unit,
    names_a_period,
    opens_caption,
)

_LONGEST_LINE_WORDS = 4  # Of a name that is wrapped over several rows.
_PROMPT = re.compile(r"[^\W\d][\w .]{0,20}(:$|：)|Unit: ").match
_ANSWERED_PROMPT = re.compile(r"[^\W\d][\w .]{0,20}: ").match
_DATED = re.compile("[0-9]{3}").search


class _Upper(NamedTuple):
    row: Row
    places: tuple[int, ...]  # Those that it fills.
    merged: Sequence[range]
    names: Row  # As the rows below give them,
    named: tuple[int, ...]  # in these places,
    height: int  # and in so many rows.

    @property
    def is_needed(self) -> bool:
        return not is_complete(self.names, [self.row])


def repeats_a_title(row: Row) -> bool:
    """One phrase, from the first column on: it was merged over some of them, or printed on each page."""
    return count_filled(row) > 1 and {*row, ""} == {row[0], ""} and " " in row[0] and is_label(row[0])


def _is_marked_as_no_name(upper: _Upper) -> bool:
    row = upper.row
    if row[0].startswith(COMMENT_MARKS) or any(map(_PROMPT, row)) or any(map(is_pivot_caption, row)):
        return True
    if all(map(opens_caption, filter(None, row))):
        return True
    if not upper.is_needed and any(_ANSWERED_PROMPT(cell) or is_made_up_name(cell) for cell in row):
        return True
    return repeats_a_title(row) or any(kind_of(cell) in (CellKind.NUMBER, CellKind.TOKEN) for cell in row)


def _is_a_title_with_a_link(upper: _Upper) -> bool:
    """Beside it stands `Back to contents`, say."""
    row, places, named = upper.row, upper.places, upper.named
    if len(places) < 2 or places[0] > named[0]:
        return False
    is_titled = len(places) == 2 and opens_caption(row[places[0]]) and not opens_caption(row[places[1]])
    return is_titled or places[1] > named[-1] + 1


def _is_a_note_across_the_table(upper: _Upper) -> bool:
    """It starts in the first column and goes straight on, though all the columns have names."""
    return upper.places[:2] == (0, 1) and upper.named[0] == 0 and upper.height == 1 and not upper.is_needed


def _is_merged_over_some(upper: _Upper) -> bool:
    """What is said of all the figures is a title, and often changes from one file to the next."""
    named = upper.named
    if len(upper.places) == 1 and all(kind_of(upper.names[place]) in PERIODS for place in named[1:]):
        return False  # Over the last few of many years stands their unit.
    return any(
        span[0] > named[0] and 1 < sum(map(span.count, named)) < len(named) - 1 for span in upper.merged
    )


def _tops_wrapped_names(upper: _Upper) -> bool:
    """A title starts over the labels or the first figures, and a date or a unit is said of them all."""
    cells = list(filter(None, upper.row))
    if upper.places[0] > 0 and (
        upper.named == upper.places[:1] == upper.places or any(map(breaks_off, cells))
    ):
        return True
    is_remark = any(
        is_unit(cell) or _DATED(cell) or len(cell.split()) > _LONGEST_LINE_WORDS for cell in cells
    )
    return upper.height > 1 and set(upper.places) <= set(upper.named[2:]) and not is_remark


def _names_the_periods(upper: _Upper) -> bool:
    return upper.places == (0,) and not upper.names[0] and bool(names_a_period(upper.row[0]))


def _stands_among_repeated_names(upper: _Upper) -> bool:
    repeats = [place for place in upper.named if upper.names.count(upper.names[place]) > 1]
    return len(upper.places) == 1 and bool(repeats) and repeats[0] < upper.places[0] <= repeats[-1]


def _is_a_detail(upper: _Upper) -> bool:
    return upper.places == (0, 1) and len(upper.named) > len(upper.places) + 1 and upper.named[0] == 0


def _tells_groups_apart(upper: _Upper) -> bool:
    """Two cells side by side are a detail, and a cell for nearly each name explains it."""
    beyond = [place for place in upper.places if place > 0]
    if 2 * len(upper.places) <= len(upper.named) + 1:
        return beyond[-1] - beyond[0] > 1
    return upper.height > 1 and len(upper.places) >= len(upper.named)


UPPER_ROW_RULES: tuple[LayoutRule[_Upper, bool], ...] = (
    LayoutRule("a comment, a caption, a prompt or figures", _is_marked_as_no_name, False),
    LayoutRule("a title with a link", _is_a_title_with_a_link, False),
    LayoutRule("a note across the table", _is_a_note_across_the_table, False),
    LayoutRule("merged over some of the names", _is_merged_over_some, True),
    LayoutRule("the tops of wrapped names", _tops_wrapped_names, True),
    LayoutRule("the name of the periods, over an empty corner", _names_the_periods, True),
    LayoutRule("a group among names that repeat", _stands_among_repeated_names, True),
    LayoutRule("a title", lambda upper: len(upper.places) == 1, False),
    LayoutRule("a detail", _is_a_detail, False),
    LayoutRule("words without which names are missing or repeat", lambda upper: upper.is_needed, True),
    LayoutRule("words that tell groups of names apart", _tells_groups_apart, True),
)


def names_groups(row: Row, below: Sequence[Row], merged: Sequence[range] = ()) -> bool:
    """`merged` are the places under each of the row's merged cells."""
    names = joined_names(below)
    places, named = filled_places(row), filled_places(names)
    if not places or not named or places[-1] >= len(names):
        return False
    rule = first_rule(UPPER_ROW_RULES, _Upper(row, places, merged, names, named, len(below)))
    return bool(rule and rule.verdict)


def may_stand_alone(row: Row, below: Sequence[Row], merged: Sequence[range]) -> bool:
    """Of a row that an empty one parts from the names: it is as short as a detail, or they don't need it."""
    is_short = count_filled(row) < 2 + any(row[:1])
    return is_short or (not merged and is_complete(joined_names(below), [row]))
