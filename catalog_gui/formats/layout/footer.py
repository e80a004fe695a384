"""The bottom of a table. A row is left out only if it is surely no data: a total that adds up, or a note."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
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
    trimmed,
)
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.vocabulary import (
    is_bare_total_label,
    is_code,
    is_grand_total_label,
    is_statistic_label,
    is_total_label,
    may_stand_for_a_value,
    names_a_subtotal,
    names_a_total,
    opens_note,
)
from catalog_gui.model.settings import Placement

BOTTOM_ROWS = 400  # How far up a footer is looked for.
_BODY_ROWS = 24
_FULL_ROW = 4  # Cells. No note has as many.
_ROUNDING = 0.005  # Reports round each figure, so their sum may be off by this share.
_EXACT = 1e-6
_SAMPLING_ERROR = 3  # The sum of a sample, scaled up, may be off by this factor.
_FEWEST_SUMMED = 2
_FEWEST_TO_PROVE_A_SUM = 3  # Where no label says that it is one.
_FEWEST_PARTS = 5  # Of a single or a rounded sum that is no accident.
_PROVEN_SHARE = 0.75
_COLUMNS_TRIED = 4
_FEWEST_WITH_SUBTOTALS = 6
_MOST_SUMMARY_ROWS = 12
_SENTENCE_WORDS = 7
_PHRASE_WORDS = 3
_LONGER = 1.5  # Than any value of its column.
_USUAL_SHARE = 0.25
# The share of records that a last row must resemble: if it follows them, and if it stands apart.
_SHARES_OF_A_SHAPE = (0, 0.1)
_SHARES_OF_A_LONE_CELL = (0.25, 0.5)  # The headings of sections look like notes.
_LABEL_COLUMNS = 3
_FEWEST_NUMBERED = 5  # Columns. Fewer may hold 1, 2 and 3 by chance.

_PROMPT = re.compile(r"[^\W\d][\w .]{1,30}(: |:$|：)").match
_NOT_OF_A_FIGURE = re.compile(r"[^-0-9.,eE]")


class Sum(NamedTuple):
    total: float = 0
    figures: int = 0


class Unseen(NamedTuple):
    """The rows of data that came before those in hand."""

    sum_of: Callable[[int], Sum] = lambda place: Sum()
    scale: float = 1  # For a sample: the table's rows for each one in hand.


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


def find_subtotals(rows: Sequence[Row], data: range, sparse: Container[int]) -> list[int]:
    """Rows that sum their group. Unlike a category named Total, they leave out a cell that records have."""
    texts = ((at, " ".join(rows[at][: None if at in sparse else _LABEL_COLUMNS])) for at in data)
    labelled = dict.fromkeys(at for at, text in texts if names_a_total(text) or names_a_subtotal(text))
    is_by_shape = not labelled  # A report's group may end with its own name and its sums.
    labelled = labelled or dict.fromkeys(at for at in data if at in sparse and not is_blank(rows[at]))
    if not labelled or 2 * len(labelled) > len(data):
        return []
    others = (trimmed(rows[at]) for at in data[:: len(data) // _BODY_ROWS + 1] if at not in labelled)
    body = Body(row for row in others if count_filled(row) > 1)
    found, marked = [], []
    for start, at in pairwise([data.start - 1, *labelled]):
        sums = _Sums(trimmed(rows[at]), rows[start + 1 : at], body, Unseen())
        is_marked = names_a_subtotal(sums.label) or (names_a_total(sums.label) and sums.has_gaps)
        if is_marked or (is_by_shape and sums.has_gaps and sums.places):
            marked.append(at)
            if _names_its_group(sums.label, rows[start + 1]) or any(
                sums.adds_up(place, _EXACT) for place in sums.places
            ):
                found.append(at)
    # Where nearly all add up, so would the others, but for a group that has no subtotal of its own.
    if len(found) >= max(_FEWEST_TO_PROVE_A_SUM, _PROVEN_SHARE * len(marked)):
        return found if is_by_shape else marked
    return [] if is_by_shape else found


def _names_its_group(label: str, first: Row) -> bool:
    """A pivot table's `North Total`, which may as well be a count or a mean."""
    keys = (key for key in trimmed(first[:_LABEL_COLUMNS]) if key and key in label)
    return any(is_bare_total_label(label.replace(key, "", 1)) for key in keys)


def count_opening_totals(rows: Iterable[Row], total: Row) -> int:
    """A report's outline opens each level with the sums that close it, and leaves the same cells empty."""
    sums = trimmed(total)[1:]
    places = [place for place, cell in enumerate(sums) if kind_of(cell) in FIGURES and _figure(cell, ".")]
    for count, row in enumerate(trimmed(row)[1:] for row in rows) if len(places) >= _FEWEST_SUMMED else ():
        if row != sums:
            has_its_own = any(_figure("".join(row[place : place + 1]), ".") for place in places)
            return (
                count
                if has_its_own and any(cell and not other for cell, other in zip(row, sums, strict=False))
                else 0
            )
    return 0


def is_total(row: Row) -> bool:
    """Tells the totals from the notes, among the rows of a footer."""
    cells = trimmed(row)
    figures = sum(kind_of(cell) in FIGURES for cell in cells)
    return figures > 0 and (is_summary(cells) or not _label(cells) or 2 * figures > count_filled(cells))


def _count_sums(rows: Sequence[Row], tolerance: float) -> int:
    """Of its first few columns, those in which the last row sums the others. Most fail in a few steps."""
    last = rows[-1]
    if last[0][:1].isdigit():
        return 0
    places = [place for place in range(1, len(last)) if last[place][-1:].isdigit()]
    return sum(_ends_with_its_sum(rows, place, tolerance) for place in places[:_COLUMNS_TRIED])


def _ends_with_its_sum(rows: Sequence[Row], place: int, tolerance: float) -> bool:
    upwards = (_figure(row[place], ".") for row in reversed(rows) if place < len(row))
    total = left = next(upwards) or 0
    parts = 0
    for part in filter(None, upwards) if total > 0 else ():
        left, parts = left - part, parts + 1
        if left < -tolerance * total:
            return False
    return parts >= _FEWEST_TO_PROVE_A_SUM and left <= tolerance * total


def sum_of_cells(cells: Iterable[object]) -> Sum:
    numbers = [cell for cell in cells if isinstance(cell, int | float) and not isinstance(cell, bool)]
    return Sum(sum(numbers), len(numbers))


def _end_without(rows: Sequence[Row], end: int, filled: int) -> int:
    while end and (filled or is_blank(rows[end - 1])):
        end -= 1
        filled -= not is_blank(rows[end])
    return end


def _ends_plainly(rows: Sequence[Row], end: int) -> bool:
    last, before = rows[end - 1], rows[end - 2]
    filled = count_filled(last)
    return (
        (filled >= _FULL_ROW or filled == len(last) > 1)
        and len(last) == len(before)
        and bool(last[0].strip() and before[0])
        and last[0][0].isdigit() == before[0][0].isdigit()
        and (last[-1][:1].isdigit() == before[-1][:1].isdigit() or not (last[-1] and before[-1]))
        and (last[0][0].isdigit() or not (is_summary(last) or opens_note(last[0])))
        and not (is_bare_total_label(last[1]) or is_bare_total_label(last[-1]))
        and not count_from_one(last)
        and not _count_sums(rows[:end], _ROUNDING)
    )


def _label(row: Row) -> str:
    return next((cell for cell in row if kind_of(cell) is CellKind.TEXT), "")


def is_summary(row: Row) -> bool:
    label = _label(row)
    return bool(is_total_label(label) or is_statistic_label(label))


def _figure(cell: str, point: str) -> float | None:
    if cell.isascii() and cell.isdigit():
        return float(cell)
    digits = _NOT_OF_A_FIGURE.sub("", cell.replace("−", "-")).replace("," if point == "." else ".", "")
    try:
        return float(digits.replace(point, ".")) * (-1 if cell.startswith("(") else 1)
    except ValueError:
        return None


class _Sums:
    """A row, as a candidate for the total of those above it."""

    def __init__(self, row: Row, above: Sequence[Row], body: Body, unseen: Unseen) -> None:
        self.row, self.body, self.label = row, body, _label(row)
        self.places = [place for place, cell in enumerate(row) if kind_of(cell) in FIGURES]
        self._above, self.unseen = above, unseen

    @cached_property
    def _parts(self) -> list[Row]:
        """The rows above, without subtotals."""
        place = self.row.index(self.label) if self.label else 0
        return [row for row in self._above if place < len(row) and not is_total_label(row[place])]

    @property
    def has_subtotals(self) -> bool:
        return any(
            names_a_total(cell)
            for row in self._above[-BOTTOM_ROWS:]
            for cell in row[: self.row.index(self.label) + 1]
        )

    @property
    def repeats_the_first(self) -> bool:
        return count_opening_totals(self._above, self.row) > 0

    @cached_property
    def is_category(self) -> bool:
        """Where `Total` is one value among others, it is data."""
        return any(self.label in row for row in self._above)

    def _columns(self, place: int) -> Iterable[tuple[float, list[float]]]:
        """The row's figure and those above it, read with a decimal point and then with a decimal comma."""
        cells = [row[place].strip() for row in self._parts if place < len(row)]
        cells = [cell for cell in cells if kind_of(cell) in FIGURES]
        for point in ".,":
            if figure := _figure(self.row[place], point):
                yield figure, [number for cell in cells if (number := _figure(cell, point)) is not None]

    def adds_up(self, place: int, tolerance: float = _ROUNDING) -> bool:
        earlier = self.unseen.sum_of(place)
        for figure, numbers in self._columns(place):
            if numbers[-2:] == [figure - 2, figure - 1]:  # The rows' own numbers: 1, 2 and 3.
                continue
            total, count = earlier.total + sum(numbers), earlier.figures + len(numbers)
            if self.unseen.scale > 1:
                if 1 / _SAMPLING_ERROR < total * self.unseen.scale / figure < _SAMPLING_ERROR:
                    return True
            elif count >= (1 if self.label else _FEWEST_SUMMED) and _is_close(figure, total, tolerance):
                return True
            elif self.label and count >= _FEWEST_WITH_SUBTOTALS and _is_close(2 * figure, total, _EXACT):
                return True  # Each row is there twice: alone, and in its region's.
        return False

    def sums_the_last_rows(self, place: int) -> bool:
        return any(
            _is_close(figure, total, _EXACT)
            for figure, numbers in self._columns(place)
            for total in list(accumulate(reversed(numbers)))[_FEWEST_SUMMED - 1 :]
        )

    def is_within_range(self, place: int) -> bool:
        return any(
            numbers and min(numbers) <= figure <= max(numbers) for figure, numbers in self._columns(place)
        )

    def is_mean(self, place: int) -> bool:
        earlier = self.unseen.sum_of(place)
        return any(
            _is_close(figure * (earlier.figures + len(numbers)), earlier.total + sum(numbers), _ROUNDING)
            for figure, numbers in self._columns(place)
        )

    @property
    def has_gaps(self) -> bool:
        """It leaves empty a column that every record fills."""
        rows = self.body.rows
        return any(
            not "".join(self.row[place : place + 1]) and len(self.body.values(place)) == len(rows)
            for place in self.body.used
        )


def _is_close(figure: float, total: float, tolerance: float) -> bool:
    return abs(figure - total) <= tolerance * abs(figure)


def _is_labelled_total(row: _Sums) -> bool:
    """`Total,1020` under 380, 240 and 400; not an oil firm of that name. Its other figures may be means."""
    if not is_total_label(row.label) or row.is_category:
        return False
    is_no_accident = len(row.places) > 1 or len(row.body.rows) >= _FEWEST_PARTS
    tolerance = _ROUNDING if is_no_accident or is_bare_total_label(row.label) else _EXACT
    return any(row.adds_up(place, tolerance) for place in row.places)


def _is_repeated_total(row: _Sums) -> bool:
    return bool(is_bare_total_label(row.label)) and not row.is_category and row.repeats_the_first


def _is_grand_total(row: _Sums) -> bool:
    """A pivot table's, which may as well be a mean or a count. No record is called so."""
    return bool(is_grand_total_label(row.label)) and not row.is_category


def _is_total_of_subtotals(row: _Sums) -> bool:
    if not is_bare_total_label(row.label) or row.is_category or len(row.places) < _FEWEST_SUMMED:
        return False
    return 2 * sum(map(row.sums_the_last_rows, row.places)) > len(row.places)


def _is_unlabelled_total(row: _Sums) -> bool:
    """It has nothing but sums. A lone 3 under the ids 1 and 2 only counts on."""
    places = [place for place in row.places if _figure(row.row[place], ".")]
    if not row.has_gaps or not places or places == [row.body.used[0]]:
        return False
    if any(kind_of(cell) not in (*FIGURES, CellKind.EMPTY, CellKind.MISSING) for cell in row.row):
        return False
    return all(row.adds_up(place, _ROUNDING if len(places) > 1 else _EXACT) for place in places)


def _is_total_by_its_figures(row: _Sums) -> bool:
    """Whatever it is called, it is no full record, and several of its figures are exact sums."""
    lacks_words = not row.label and len(row.body.typed) < len(row.body.used)
    if not (lacks_words or row.has_gaps or row.body.strangers(row.row)):
        return False
    summed = (place for place in row.places if len({*row.body.values(place)}) >= _FEWEST_TO_PROVE_A_SUM)
    return sum(row.adds_up(place, _EXACT) for place in summed) >= max(_FEWEST_SUMMED, len(row.places) / 2)


def _is_statistic(row: _Sums) -> bool:
    if not is_statistic_label(row.label) or row.is_category:
        return False
    return any(map(row.is_mean, row.places))


def _is_empty_total(row: _Sums) -> bool:
    """Its formulas were saved with no value, or with 0."""
    is_bare = is_bare_total_label(row.label) and not row.is_category and bool(row.body.typed)
    others = (cell for cell in row.row if cell != row.label)
    return (
        bool(is_bare)
        and row.has_gaps
        and all(kind_of(cell) is CellKind.MISSING or not cell.strip("0") for cell in others)
    )


def _is_total_in_place_of_a_key(row: _Sums) -> bool:
    """It stands under years or numbers, and leaves out what records have."""
    is_named_so = names_a_total(row.label) and not row.is_category
    return (
        bool(is_named_so) and row.row.index(row.label) in row.body.typed and row.has_gaps and bool(row.places)
    )


def _may_be_a_total(row: _Sums) -> bool:
    """It is named like one, and unlike the records, though it doesn't add up."""
    label = row.label
    is_named_so = is_bare_total_label(label) or (is_statistic_label(label) and len(row.body.rows) > 1)
    if (
        not row.places
        or row.is_category
        or not (is_named_so or (names_a_total(label) and not row.has_subtotals))
    ):
        return False
    figures = [place for place in row.places if place] or row.places  # A first one numbers the rows.
    return bool(row.body.strangers(row.row)) or row.has_gaps or not all(map(row.is_within_range, figures))


TOTAL_RULES: tuple[LayoutRule[_Sums, None], ...] = (
    LayoutRule("a total of the rows above", _is_labelled_total, None),
    LayoutRule("a total that also opens the table", _is_repeated_total, None),
    LayoutRule("a grand total", _is_grand_total, None),
    LayoutRule("a total of the last rows above", _is_total_of_subtotals, None),
    LayoutRule("sums of the rows above, with no label", _is_unlabelled_total, None),
    LayoutRule("sums of the rows above, in a row unlike them", _is_total_by_its_figures, None),
    LayoutRule("a total in place of a number or a date", _is_total_in_place_of_a_key, None),
    LayoutRule("a mean of the rows above", _is_statistic, None),
    LayoutRule("a total with no figures", _is_empty_total, None),
)


class _Last(NamedTuple):
    """A row below the last that is surely a record."""

    row: Row
    body: Body
    above: list[Row]  # The last records.
    is_apart: bool  # An empty row or a note lies above it.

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
    if not (
        opens_note(text)
        or (text.startswith(COMMENT_MARKS) and is_comment([*filter(None, last.row)], body.width))
    ):
        return False
    if body.count_fitting(last.row) and count_filled(last.row) >= min(body.usual, _FULL_ROW):
        return False
    return " " in text or not any(value[0] == text[0] for value in body.values(last.place))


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
    return words > least and len(last.text) > _LONGER * longest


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
    is_labelled = bool(_label(row)) and fitting >= max(_FULL_ROW, _PROVEN_SHARE * len(body.typed))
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
    LayoutRule("a line of notes", _is_a_bare_line, None),
    LayoutRule("stray cells below an empty row", _is_stray, None),
)


class _Bottom:
    def __init__(self, rows: Sequence[Row], unseen: Unseen) -> None:
        self._rows, self._unseen = rows, unseen
        self._floor = max(len(rows) - BOTTOM_ROWS, 0)
        upper = rows[: max((len(rows) + 1) // 2, self._floor)]
        step = max(len(upper) // (2 * _BODY_ROWS), 1)
        sample = [row for row in map(trimmed, upper[::step]) if any(row)]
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

    def _end_of_records(self) -> int:
        rows = self._rows
        upwards = range(len(rows), self._floor, -1)
        end = next((at for at in upwards if self._is_solid(trimmed(rows[at - 1]))), self._floor or 1)
        if end == len(rows):
            return end
        above = (trimmed(row) for row in rows[max(end - 2 * _BODY_ROWS, 0) : end])
        records = [row for row in above if any(row)]
        is_apart = False
        for index in range(end, len(rows)):
            row = trimmed(rows[index])
            if not any(row):
                is_apart = True
            elif rule := first_rule(NOTE_RULES, _Last(row, self._body, records, is_apart)):
                self._reasons.append(rule.reason)
                is_apart = True
            else:
                end, is_apart, self._reasons = index + 1, False, []
        return end

    def _end_above_totals(self, end: int) -> tuple[int, int]:
        """Where the data ends, and where it would if a total that doesn't add up were one, or else 0."""
        candidates: list[tuple[int, Row]] = []
        for index in reversed(range(max(end - _MOST_SUMMARY_ROWS, 1), end)):
            row = trimmed(self._rows[index])
            is_keyless = not _label(row) and not any(row[: self._body.used[0] + 1])
            if not (is_summary(row) or is_keyless or 2 * count_filled(row) <= self._body.usual):
                break
            candidates.insert(0, (index, row))
        doubted = 0
        for index, row in candidates:
            sums = _Sums(row, self._rows[:index], self._body, self._unseen)
            if rule := first_rule(TOTAL_RULES, sums):
                self._reasons.insert(0, rule.reason)
                return index, 0
            if not doubted and self._unseen.scale == 1 and _may_be_a_total(sums):
                doubted = index
        rows = self._rows[:end]
        if self._unseen != Unseen() or not any(rows[-1]):
            return end, doubted
        # A country below its regions, or a total in a language that we don't know.
        if (exact := _count_sums(rows, _EXACT)) >= _FEWEST_SUMMED:
            self._reasons.insert(0, "exact sums of the rows above")
            return end - 1, 0
        # One sum may be the credit that balances the debits above it.
        is_likely = end > _FEWEST_PARTS and (exact or _count_sums(rows, _ROUNDING) >= _FEWEST_SUMMED)
        return end, doubted or (end - 1 if is_likely else 0)
