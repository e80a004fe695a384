"""The bottom of a table. A row is left out only if it is surely no data: a total that adds up, or a note."""

import re
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    COMMENT_MARKS,
    FIGURES,
    Body,
    CellKind,
    Row,
    count_filled,
    count_from_one,
    filled_places,
    first_filled,
    is_blank,
    is_comment,
    kind_of,
    spread,
    trimmed,
)
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.sums import ROUNDING
from catalog_gui.formats.layout.totals import (
    BOTTOM_ROWS,
    EXACT,
    FEWEST_PARTS,
    FEWEST_SUMMED,
    JUDGING_ROWS,
    PROVEN_SHARE,
    TOTAL_RULES,
    SumsRow,
    Unseen,
    count_partial_totals,
    count_sums,
    is_summary,
    label_of,
    may_be_a_total,
)
from catalog_gui.formats.layout.vocabulary import (
    follows_a_mean,
    heads_notes,
    is_bare_total_label,
    is_code,
    is_share_label,
    is_statistic_label,
    may_stand_for_a_value,
    opens_note,
)
from catalog_gui.model.settings import Placement

_FULL_ROW = 4  # Cells. No note has as many.
_MOST_SUMMARY_ROWS = 12
_SENTENCE_WORDS = 7
_PHRASE_WORDS = 3
_MANY_KEYS = 8
_LONGER = 1.5  # Than any value of its column.
_USUAL_SHARE = 0.25
# The share of records that a last row must resemble: if it follows them, and if it stands apart.
_SHARES_OF_A_SHAPE = (0, 0.1)
_SHARES_OF_A_LONE_CELL = (0.25, 0.5)  # The headings of sections look like notes.
_FEWEST_NUMBERED = 5  # Columns. Fewer may hold 1, 2 and 3 by chance.

_PROMPT = re.compile(r"[^\W\d][\w .]{1,30}(: |:$|：)").match
_LINK = re.compile(r"://|^www\.").search
_LETTERED = re.compile(r"[a-z] [A-Z][a-z]|[A-Za-z./]{1,4} = [^\W\d]{3}").match


class Footer(NamedTuple):
    rows: int = 0  # Empty ones included.
    reasons: tuple[str, ...] = ()
    if_total: int = 0  # The footer's rows, should a row that stays be a total after all.
    is_plain: bool = True  # The last row was like the one before it at a glance.

    def above(self, more: int) -> "Footer":
        """With `more` rows below it."""
        return self._replace(rows=self.rows + more, if_total=self.if_total and self.if_total + more)


def find_footer(rows: Sequence[Row], stated: Placement, unseen: Unseen = Unseen()) -> Footer:  # noqa: B008
    """`rows` hold no header, and end where the table's part of the grid does."""
    end = len(rows)
    while end and is_blank(rows[end - 1]):  # A spreadsheet may leave thousands.
        end -= 1
    if stated.footer_rows is not None:
        return Footer(len(rows) - _end_without(rows, end, stated.footer_rows))
    if end < 2 or _ends_plainly(rows, end):
        return Footer(len(rows) - end)
    bottom = _Bottom(rows[:end], unseen)
    return bottom.footer(len(rows))


def _end_without(rows: Sequence[Row], end: int, filled: int) -> int:
    while end and (filled or is_blank(rows[end - 1])):
        end -= 1
        filled -= not is_blank(rows[end])
    return end


def _ends_plainly(rows: Sequence[Row], end: int) -> bool:
    last, before = rows[end - 1], rows[end - 2]
    filled = count_filled(last)
    return (
        (filled >= _FULL_ROW or filled == len(last) >= max(len(rows[0]), 2))
        and len(last) == len(before)
        and bool(last[0].strip() and before[0])
        and last[0][0].isdigit() == before[0][0].isdigit()
        and last[0][-1].isdigit() >= before[0].isdigit()
        and (last[-1][:1].isdigit() == before[-1][:1].isdigit() or not (last[-1] and before[-1]))
        and (last[0][0].isdigit() or not (is_summary(last) or opens_note(last[0])))
        and not (follows_a_mean(last[0]) and (is_summary(before) or follows_a_mean(before[0])))
        and not is_share_label(last[0])
        and not (is_bare_total_label(last[1]) or is_bare_total_label(last[-1]))
        and (before[0][-1].isdigit() or not is_bare_total_label(before[0]))
        and not count_from_one(last)
        and not count_sums(rows[:end], ROUNDING)
    )


class _Last(NamedTuple):
    """A row below the last that is surely a record."""

    row: Row
    body: Body
    above: list[Row]  # The last records.
    is_apart: bool  # An empty row or a note lies above it.
    following: Row = ()

    @property
    def text(self) -> str:
        return first_filled(self.row)

    @property
    def place(self) -> int:
        return self.row.index(self.text)

    @property
    def has_usual_shape(self) -> bool:
        alike = list(map(filled_places, self.above)).count(filled_places(self.row))
        shares = _SHARES_OF_A_LONE_CELL if count_filled(self.row) == 1 else _SHARES_OF_A_SHAPE
        return alike >= max(1, shares[self.is_apart] * len(self.above))


def _is_marked_note(last: _Last) -> bool:
    body, text = last.body, last.text
    if body.usual < 2:
        return text.startswith("```") or (last.place in body.typed and bool(opens_note(text)))
    if (keys := body.values(last.place)) and opens_note(text) and all(map(opens_note, keys)):
        return False  # A table of notes.
    is_a_link = count_filled(last.row) == 1 and _LINK(text) and not any(map(_LINK, body.values(last.place)))
    if not (
        is_a_link
        or opens_note(text)
        or (text.startswith(COMMENT_MARKS) and is_comment([*filter(None, last.row)], body.width))
    ):
        return False
    is_full = body.count_fitting(last.row) and count_filled(last.row) >= min(body.usual, _FULL_ROW)
    if is_full and not (heads_notes(text) and _PROMPT(text)):
        return False
    is_worded = " " in text or (_PROMPT(text) and not any(map(_PROMPT, body.values(last.place))))
    return bool(is_a_link or is_worded) or not any(value[0] == text[0] for value in body.values(last.place))


def _is_prompt(last: _Last) -> bool:
    if not _PROMPT(last.text) or any(map(_PROMPT, last.body.values(last.place))):
        return False
    return last.body.usual > 1 and (count_filled(last.row) == 1 or not last.body.count_fitting(last.row))


def _has_words_for_its_key(last: _Last) -> bool:
    """`TRAILER,2` under ids, or a remark under a column of dates."""
    row, body = last.row, last.body
    if last.place not in body.strangers(row) or may_stand_for_a_value(last.text, last.place):
        return False
    is_short = len(row) < body.usual or (count_filled(row) < body.usual and not body.count_fitting(row))
    return is_short and not last.has_usual_shape and not (is_summary(row) and body.count_fitting(row))


def _is_lone_sentence(last: _Last) -> bool:
    if count_filled(last.row) > 1 or last.body.usual < 2 or (last.place and last.has_usual_shape):
        return False
    least = _PHRASE_WORDS if len(last.row) < last.body.usual else _SENTENCE_WORDS
    above = (row[last.place] for row in last.above if last.place < len(row))
    longest = max(map(len, (*last.body.values(last.place), *above)), default=0)
    words = len(last.text.split(maxsplit=_SENTENCE_WORDS))
    # The headings of sections may be as long, but none ends a table, or starts with a footnote's mark.
    is_marked = not last.text[0].isalpha() and all(key[0].isalpha() for key in last.body.values(last.place))
    if len(last.body.typed) > 1 and (
        words >= _PHRASE_WORDS if is_marked else words > least and last.text[-1] == "."
    ):
        return True
    keys = last.body.values(last.place)
    if words > _PHRASE_WORDS and len(keys) >= _MANY_KEYS and not any(" " in key for key in keys):
        return all(count_filled(row) > 1 for row in last.above)  # Under names that are one word each.
    return words > least and len(last.text) > _LONGER * longest


def _opens_lines_of_notes(last: _Last) -> bool:
    """Two long phrases with no figures end the table. No heading or bare record above has as many words."""
    rows = (last.row, last.following)
    if len(last.body.typed) < 2 or any(
        count_filled(row) != 1 or not row[last.place : last.place + 1] for row in rows
    ):
        return False
    longest = max((len(first_filled(row).split()) for row in last.above if count_filled(row) == 1), default=0)
    return all(len(row[last.place].split()) > max(longest, _PHRASE_WORDS + 1) for row in rows)


def _is_headed_as_a_note(last: _Last) -> bool:
    """`Notes`, `Source,Census` or `a Provisional`, where records have figures."""
    filled = count_filled(last.row)
    is_headed = (heads_notes(last.text) and filled <= 2) or (filled == 1 and _LETTERED(last.text))
    lacks_figures = len(last.body.typed) > 1 or (filled == 2 and last.body.strangers(last.row))
    if not (is_headed and lacks_figures) or last.body.count_fitting(last.row):
        return False
    return not any(_LETTERED(key) or heads_notes(key) for key in last.body.values(last.place))


def _is_a_working(last: _Last) -> bool:
    """`p value,0.03` under columns of figures, with none of the cells that tell records apart."""
    row, body, place = last.row, last.body, last.place
    if filled_places(row) != (place, place + 1) or body.usual < _FULL_ROW or last.has_usual_shape:
        return False
    is_keyless = place > body.used[0] and len(body.values(body.used[0])) == len(body.rows)
    is_worded = body.strangers(row) == [place] and not may_stand_for_a_value(last.text, place)
    return is_keyless and is_worded and kind_of(row[place + 1]) in FIGURES and not is_summary(row)


def _is_a_formula_with_no_record(last: _Last) -> bool:
    """A stray figure, or the 0s and errors of formulas that wait. Records have a name or a date."""
    row, body = last.row, last.body
    key = body.used[0]
    is_keyless = last.place > key and len(body.values(key)) == len(body.rows) >= FEWEST_PARTS
    if not is_keyless or body.kind(key) in FIGURES or last.has_usual_shape:
        return False
    # The last value of a single series may only lack its date.
    is_sparse = body.usual > 2 and count_filled(row) <= max(_USUAL_SHARE * body.usual, 1)
    are_figures = all(
        kind_of(cell) is CellKind.NUMBER is body.kind(at) for at, cell in enumerate(row) if cell
    )
    return is_idle(row) or (is_sparse and are_figures)


def _is_copied_across(last: _Last) -> bool:
    """pandas copies a web table's footnote into each column, after the row's number."""
    copies = {*last.row[1:]}
    is_a_sentence = len(copies) == 1 and len(copies.pop().split()) >= _SENTENCE_WORDS
    return is_a_sentence and last.row[0].isdigit() and len(last.body.strangers(last.row)) > 1


def _is_invisible(last: _Last) -> bool:
    """A space with no width, as comes with text from a web page."""
    return not any(map(str.isprintable, "".join(last.row).replace(" ", "")))


def is_idle(row: Row) -> bool:
    return all(cell == "0" or (cell[0] == "#" and kind_of(cell) is CellKind.MISSING) for cell in row if cell)


def _is_a_bare_line(last: _Last) -> bool:
    """It has no delimiter, and few records fill the first column, which is kept for such notes."""
    body = last.body
    return (
        len(last.row) == 1 and body.usual >= _FULL_ROW and len(body.values(0)) < _USUAL_SHARE * len(body.rows)
    )


def _is_stray(last: _Last) -> bool:
    """Apart from the table, and unlike its rows."""
    row, body = last.row, last.body
    if not last.is_apart or body.usual < 2 or is_code(last.text):
        return False
    if body.strangers(row) and not body.count_fitting(row):
        return True
    if last.has_usual_shape or body.strangers(row) or not (fitting := body.count_fitting(row)):
        return not last.has_usual_shape
    if count_filled(row) == 1:
        return last.place > body.used[0] or kind_of(last.text) is not body.kind(last.place)
    # England, below its regions, has no code.
    is_labelled = bool(label_of(row)) and fitting >= max(_FULL_ROW, PROVEN_SHARE * len(body.typed))
    return last.place > body.used[0] and not is_labelled


def _is_numbering(last: _Last) -> bool:
    """`1,2,3,4,5` under columns that mostly hold no whole numbers."""
    places = filled_places(last.row)
    if len(places) < _FEWEST_NUMBERED or not count_from_one([last.row[place] for place in places]):
        return False
    values = [value for place in places for value in last.body.values(place)]
    return sum(map(str.isdigit, values)) < _USUAL_SHARE * len(values)


NOTE_RULES: tuple[LayoutRule[_Last, None], ...] = (
    LayoutRule("a source or a footnote", _is_marked_note, None),
    LayoutRule("the columns' numbers", _is_numbering, None),
    LayoutRule("a detail after a colon", _is_prompt, None),
    LayoutRule("words under figures or dates", _has_words_for_its_key, None),
    LayoutRule("a sentence alone in its row", _is_lone_sentence, None),
    LayoutRule("lines of notes", _opens_lines_of_notes, None),
    LayoutRule("a source or a footnote", _is_headed_as_a_note, None),
    LayoutRule("a figure with a label of its own", _is_a_working, None),
    LayoutRule("formulas with no record", _is_a_formula_with_no_record, None),
    LayoutRule("a source or a footnote", _is_copied_across, None),
    LayoutRule("a row with nothing to see", _is_invisible, None),
    LayoutRule("a line of notes", _is_a_bare_line, None),
    LayoutRule("stray cells below an empty row", _is_stray, None),
)


class _Bottom:
    def __init__(self, rows: Sequence[Row], unseen: Unseen) -> None:
        self._rows, self._unseen = rows, unseen
        self._floor = max(len(rows) - BOTTOM_ROWS, 0)
        upper = range(max((len(rows) + 1) // 2, self._floor))
        sample = [row for at in spread(upper, 3 * JUDGING_ROWS) if any(row := trimmed(rows[at]))]
        wide = [row for row in sample if count_filled(row) > 1]
        self._body = Body(wide if len(wide) >= _USUAL_SHARE * len(sample) else sample)
        self._reasons: list[str] = []

    def footer(self, length: int) -> Footer:
        if not self._body.used:
            return Footer(length - len(self._rows))
        end, doubted = self._end_above_totals(self._end_of_records())
        while end > 1 and is_blank(self._rows[end - 1]):
            end -= 1
        reasons = tuple(dict.fromkeys(self._reasons))
        return Footer(length - end, reasons, length - doubted if doubted else 0, is_plain=False)

    def _is_solid(self, row: Row) -> bool:
        body, filled = self._body, count_filled(row)
        if not filled or 2 * filled <= body.usual or (filled < 2 <= body.usual):
            return False
        if body.strangers(row) and not body.count_fitting(row):
            return False
        key = body.used[0]
        if not any(row[: key + 1]) and len(body.values(key)) == len(body.rows):
            return False
        return not first_rule(NOTE_RULES, _Last(row, body, [], is_apart=False))

    def _end_of_solid_rows(self, stop: int) -> int:
        upwards = range(stop, self._floor, -1)
        return next((at for at in upwards if self._is_solid(trimmed(self._rows[at - 1]))), self._floor or 1)

    def _opens_the_notes(self, index: int) -> bool:
        """`Notes` or `Sources: …` below an empty row. Few rows after it are full, and none has a figure."""
        row = trimmed(self._rows[index])
        is_heading = count_filled(row) == 1 and heads_notes(first_filled(row).partition(":")[0])
        if not (is_heading and is_blank(self._rows[index - 1]) and self._body.usual > 1):
            return False
        below = list(filter(any, map(trimmed, self._rows[index:])))
        solid = list(filter(self._is_solid, below))
        return 2 * len(solid) < len(below) and not any(map(self._body.count_fitting, solid))

    def _end_of_records(self) -> int:
        rows = self._rows
        end = self._end_of_solid_rows(len(rows))
        near = range(max(end - _MOST_SUMMARY_ROWS, end // 2, 1), len(rows))
        if notes := next(filter(self._opens_the_notes, near), 0):
            rows, end = rows[:notes], self._end_of_solid_rows(notes)
        if end == len(self._rows):
            return end
        above = (trimmed(row) for row in rows[max(end - 2 * JUDGING_ROWS, 0) : end])
        records = [row for row in above if any(row) and not is_comment(row, self._body.width)]
        is_apart = False
        for index in range(end, len(rows)):
            row = trimmed(rows[index])
            following = trimmed(rows[index + 1]) if index + 1 < len(rows) else ()
            if not any(row):
                is_apart = True
            elif rule := first_rule(NOTE_RULES, _Last(row, self._body, records, is_apart, following)):
                self._reasons.append(rule.reason)
                is_apart = True
            else:
                end, is_apart, self._reasons = index + 1, False, []
        self._reasons += ["a source or a footnote"] * bool(notes)
        return end

    def _goes_with_a_summary(self, index: int) -> bool:
        """`SE` and `N` below a mean, or `%` below a total. Anywhere else they may be codes."""
        label = label_of(trimmed(self._rows[index]))
        if not (is_share_label(label) or follows_a_mean(label)):
            return False
        labels = [label_of(trimmed(row)) for row in self._rows[max(index - _MOST_SUMMARY_ROWS, 0) : index]]
        if is_share_label(label):
            return not any(map(is_share_label, labels))
        above = next(filterfalse(follows_a_mean, reversed(labels)), "")
        return bool(is_statistic_label(above)) and labels.count(above) == 1

    def _end_above_totals(self, end: int) -> tuple[int, int]:
        """Where the data ends, and where it would if a total that doesn't add up were one, or else 0."""
        candidates: list[tuple[int, Row]] = []
        for index in reversed(range(max(end - _MOST_SUMMARY_ROWS, 1), end)):
            row = trimmed(self._rows[index])
            is_keyless = not label_of(row) and not any(row[: self._body.used[0] + 1])
            is_keyless = is_keyless or self._body.used[0] in self._body.strangers(row)
            is_named_so = is_summary(row) or self._goes_with_a_summary(index)
            if not (is_named_so or is_keyless or 2 * count_filled(row) <= self._body.usual):
                break
            candidates.insert(0, (index, row))
        doubted = 0
        for index, row in candidates:
            sums = SumsRow(row, self._rows[:index], self._body, self._unseen)
            if rule := first_rule(TOTAL_RULES, sums):
                self._reasons.insert(0, rule.reason)
                return index - count_partial_totals(self._rows[:index], row), 0
            if not doubted and self._unseen.scale == 1 and may_be_a_total(sums):
                doubted = index
        rows = self._rows[:end]
        if self._unseen != Unseen() or not any(rows[-1]):
            return end, doubted
        # A country below its regions, or a total in a language that we don't know.
        if (exact := count_sums(rows, EXACT)) >= FEWEST_SUMMED:
            self._reasons.insert(0, "exact sums of the rows above")
            return end - 1, 0
        # One sum may be the credit that balances the debits above it.
        is_likely = end > FEWEST_PARTS and (exact or count_sums(rows, ROUNDING) >= FEWEST_SUMMED)
        return end, doubted or (end - 1 if is_likely else 0)
