"""Rows that add up the rows above them: totals, subtotals and means."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise, takewhile
from statistics import fmean, median, pstdev, stdev
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    FIGURES,
    Body,
    CellKind,
    Row,
    cell_at,
    count_filled,
    filled_places,
    is_blank,
    kind_of,
    spread,
    trimmed,
)
from catalog_gui.formats.layout.rules import LayoutRule
from catalog_gui.formats.layout.sums import LARGEST, ROUNDING, ends_with_its_sum, figure_of
from catalog_gui.formats.layout.vocabulary import (
    is_bare_total_label,
    is_grand_total_label,
    is_statistic_label,
    is_total_label,
    names_a_subtotal,
    names_a_total,
)

BOTTOM_ROWS = 400  # How far up a footer is looked for.
JUDGING_ROWS = 24
EXACT = 1e-6
_SAMPLING_ERROR = 3  # The sum of a sample, scaled up, may be off by this factor.
FEWEST_SUMMED = 2
_FEWEST_TO_PROVE_A_SUM = 3  # Where no label says that it is one.
FEWEST_PARTS = 5  # Of a single or a rounded sum that is no accident.
PROVEN_SHARE = 0.75
_COLUMNS_TRIED = 4
_FEWEST_WITH_SUBTOTALS = 6
_LABEL_COLUMNS = 3
_MOST_IN_A_BLOCK = 8
_SHARE_OF_A_DEVIATION = 0.005
_UNLISTED = 0.1  # The share of a total that its table may not list, or list twice.


class Sum(NamedTuple):
    total: float = 0
    figures: int = 0


class Unseen(NamedTuple):
    """The rows of data that came before those in hand."""

    sum_of: Callable[[int], Sum] = lambda place: Sum()
    scale: float = 1  # For a sample: the table's rows for each one in hand.


def find_subtotals(rows: Sequence[Row], data: range, sparse: Container[int]) -> list[int]:
    """Rows that sum their group. Unlike a category named Total, they leave out a cell that records have."""
    texts = ((at, " ".join(rows[at][: None if at in sparse else _LABEL_COLUMNS])) for at in data)
    labelled = dict.fromkeys(at for at, text in texts if names_a_total(text) or names_a_subtotal(text))
    is_by_shape = not labelled  # A report's group may end with its own name and its sums.
    labelled = labelled or dict.fromkeys(_shaped_like_sums(rows, data, sparse))
    if not labelled or 2 * len(labelled) > len(data):
        return []
    others = (trimmed(rows[at]) for at in spread(data, JUDGING_ROWS) if at not in labelled)
    body = Body(row for row in others if count_filled(row) > 1)
    found, marked = [], []
    for start, at in pairwise([data.start - 1, *labelled]):
        sums = SumsRow(trimmed(rows[at]), rows[start + 1 : at], body, Unseen())
        is_marked = names_a_subtotal(sums.label) or (names_a_total(sums.label) and sums.has_gaps)
        if is_marked or (is_by_shape and sums.has_gaps and sums.places):
            marked.append(at)
            # In a column that is kept for the mark, left of all that records fill.
            is_set_off = is_marked and bool(is_bare_total_label(sums.row[0])) and 0 not in body.used
            if (
                is_set_off
                or _names_its_group(sums.label, rows[start + 1])
                or any(sums.adds_up(place, EXACT) for place in sums.places)
            ):
                found.append(at)
    # Where nearly all add up, so would the others, but for a group that has no subtotal of its own.
    if len(found) >= max(_FEWEST_TO_PROVE_A_SUM, PROVEN_SHARE * len(marked)):
        return found if is_by_shape else marked
    return [] if is_by_shape else found


def _shaped_like_sums(rows: Sequence[Row], data: range, sparse: Container[int]) -> list[int]:
    """The sparse rows. Records may be so too, so only those like the table's last, if there are several."""
    shapes = {at: filled_places(trimmed(rows[at])) for at in data if at in sparse and not is_blank(rows[at])}
    last = filled_places(trimmed(rows[min(data.stop, len(rows) - 1)]))
    alike = [at for at, shape in shapes.items() if shape == last]
    return alike if len(alike) >= _FEWEST_TO_PROVE_A_SUM else list(shapes)


def _names_its_group(label: str, first: Row) -> bool:
    """A pivot table's `North Total`, which may as well be a count or a mean."""
    keys = (key for key in trimmed(first[:_LABEL_COLUMNS]) if key and key in label)
    return any(is_bare_total_label(label.replace(key, "", 1)) for key in keys)


def count_opening_totals(rows: Iterable[Row], total: Row) -> int:
    """A report's outline opens each level with the sums that close it, and leaves the same cells empty."""
    sums = trimmed(total)[1:]
    places = [place for place, cell in enumerate(sums) if kind_of(cell) in FIGURES and figure_of(cell, ".")]
    for count, row in enumerate(trimmed(row)[1:] for row in rows) if len(places) >= FEWEST_SUMMED else ():
        if row != sums:
            has_its_own = any(figure_of(cell_at(row, place), ".") for place in places)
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
    is_mostly_figures = figures >= FEWEST_SUMMED and 2 * figures >= count_filled(cells)
    return figures > 0 and (is_summary(cells) or not label_of(cells) or is_mostly_figures)


def count_sums(rows: Sequence[Row], tolerance: float) -> int:
    """Of its first few columns, those in which the last row sums the others. Most fail in a few steps."""
    last = rows[-1]
    if last[0][:1].isdigit() and last[0][-1].isdigit():
        return 0
    places = [place for place in range(1, len(last)) if last[place][-1:].isdigit()]
    return sum(ends_with_its_sum(rows, place, tolerance) for place in places[:_COLUMNS_TRIED])


def sum_of_cells(cells: Iterable[object]) -> Sum:
    numbers = [cell for cell in cells if isinstance(cell, int | float) and not isinstance(cell, bool)]
    return Sum(sum(numbers), len(numbers))


def label_of(row: Row) -> str:
    return next((cell for cell in row if kind_of(cell) is CellKind.TEXT), "")


def is_summary(row: Row) -> bool:
    label = label_of(row)
    return bool(is_total_label(label) or is_statistic_label(label))


class SumsRow:
    """A row, as a candidate for the total of those above it."""

    def __init__(self, row: Row, above: Sequence[Row], body: Body, unseen: Unseen) -> None:
        self.row, self.body, self.label = row, body, label_of(row)
        self.places = [place for place, cell in enumerate(row) if kind_of(cell) in FIGURES]
        self._above, self.unseen = above, unseen

    @cached_property
    def _parts(self) -> list[Row]:
        """The rows above, without subtotals."""
        if not self.label:
            labels = slice(min(self.places, default=0) or 1)
            return [
                row
                for row in self._above
                if row and not (is_total_label(row[0]) or any(map(is_bare_total_label, row[labels])))
            ]
        place = self.row.index(self.label)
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

    @property
    def sums_nothing(self) -> bool:
        """It has figures, and above them stand only 0s and empty cells."""
        cells = (cell_at(row, place).strip() for row in self._above for place in self.places)
        return bool(self.places) and self.unseen == Unseen() and all(map(_is_nil, cells))

    @cached_property
    def is_category(self) -> bool:
        """Where `Total` is one value among others, it is data."""
        return any(self.label in row for row in self._above)

    def _columns(self, place: int) -> Iterable[tuple[float, list[float]]]:
        """The row's figure and those above it, read with a decimal point and then with a decimal comma."""
        cells = [row[place].strip() for row in self._parts if place < len(row)]
        cells = [cell for cell in cells if kind_of(cell) in FIGURES]
        for point in ".,":
            if figure := figure_of(self.row[place], point):
                yield figure, [number for cell in cells if (number := figure_of(cell, point)) is not None]

    def adds_up(self, place: int, tolerance: float = ROUNDING) -> bool:
        earlier = self.unseen.sum_of(place)
        for figure, numbers in self._columns(place):
            if numbers[-2:] == [figure - 2, figure - 1]:  # The rows' own numbers: 1, 2 and 3.
                continue
            total, count = earlier.total + sum(numbers), earlier.figures + len(numbers)
            if self.unseen.scale > 1:
                if 1 / _SAMPLING_ERROR < total * self.unseen.scale / figure < _SAMPLING_ERROR:
                    return True
            elif count >= (1 if self.label else FEWEST_SUMMED) and _is_close(figure, total, tolerance):
                return True
            elif self.label and count >= _FEWEST_WITH_SUBTOTALS and _is_close(2 * figure, total, EXACT):
                return True  # Each row is there twice: alone, and in its region's.
        return False

    def sums_the_last_rows(self, place: int) -> bool:
        return any(
            _is_close(figure, total, EXACT)
            for figure, numbers in self._columns(place)
            for total in list(accumulate(reversed(numbers)))[FEWEST_SUMMED - 1 :]
        )

    def is_within_range(self, place: int) -> bool:
        return any(
            numbers and min(numbers) <= figure <= max(numbers) for figure, numbers in self._columns(place)
        )

    def is_largest(self, place: int) -> bool:
        """In a column that doesn't simply rise."""
        figure, numbers = next(iter(self._columns(place)), (0, []))
        return len(numbers) >= FEWEST_SUMMED and figure > max(numbers) > 0 and numbers != sorted(numbers)

    def is_extreme(self, place: int) -> bool:
        return any(
            numbers and figure in (min(numbers), max(numbers)) for figure, numbers in self._columns(place)
        )

    def is_mean(self, place: int) -> bool:
        earlier = self.unseen.sum_of(place)
        return any(
            _is_close(figure * (earlier.figures + len(numbers)), earlier.total + sum(numbers), ROUNDING)
            for figure, numbers in self._columns(place)
        )

    def is_exactly(self, statistic: Callable[[list[float]], float], place: int) -> bool:
        """Far closer than the figures above are to each other, which a record seldom is by chance."""
        return self.unseen == Unseen() and any(
            len(numbers) >= _FEWEST_TO_PROVE_A_SUM
            and max(map(abs, numbers)) < LARGEST
            and abs(figure - statistic(numbers)) < _SHARE_OF_A_DEVIATION * pstdev(numbers)
            for figure, numbers in self._columns(place)
        )

    @property
    def has_gaps(self) -> bool:
        """It leaves empty a column that every record fills."""
        rows = self.body.rows
        return any(
            not cell_at(self.row, place) and len(self.body.values(place)) == len(rows)
            for place in self.body.used
        )


def _is_close(figure: float, total: float, tolerance: float) -> bool:
    return abs(figure - total) <= tolerance * abs(figure)


def is_labelled_total(row: SumsRow) -> bool:
    """`Total,1020` under 380, 240 and 400; not an oil firm of that name. Its other figures may be means."""
    if not is_total_label(row.label) or row.is_category:
        return False
    is_no_accident = len(row.places) > 1 or len(row.body.rows) >= FEWEST_PARTS
    tolerance = ROUNDING if is_no_accident or is_bare_total_label(row.label) else EXACT
    return any(row.adds_up(place, tolerance) for place in row.places)


def _is_repeated_total(row: SumsRow) -> bool:
    return bool(is_bare_total_label(row.label)) and not row.is_category and row.repeats_the_first


def _is_grand_total(row: SumsRow) -> bool:
    """A pivot table's, which may as well be a mean or a count. No record is called so."""
    return bool(is_grand_total_label(row.label)) and not row.is_category


def _is_total_of_subtotals(row: SumsRow) -> bool:
    if not is_bare_total_label(row.label) or row.is_category or len(row.places) < FEWEST_SUMMED:
        return False
    return 2 * sum(map(row.sums_the_last_rows, row.places)) > len(row.places)


def _is_unlabelled_total(row: SumsRow) -> bool:
    """It has nothing but sums. A lone 3 under the ids 1 and 2 only counts on."""
    places = [place for place in row.places if figure_of(row.row[place], ".")]
    if not row.has_gaps or not places or places == [row.body.used[0]]:
        return False
    if any(kind_of(cell) not in (*FIGURES, CellKind.EMPTY, CellKind.MISSING) for cell in row.row):
        return False
    return all(row.adds_up(place, ROUNDING if len(places) > 1 else EXACT) for place in places)


def _is_total_by_its_figures(row: SumsRow) -> bool:
    """Whatever it is called, it is no full record, and several of its figures are sums."""
    lacks_words = not row.label and len(row.body.typed) < len(row.body.used)
    if not (lacks_words or row.has_gaps or row.body.strangers(row.row)):
        return False
    summed = (place for place in row.places if len({*row.body.values(place)}) >= _FEWEST_TO_PROVE_A_SUM)
    tolerance = ROUNDING if row.body.used[0] in row.body.strangers(row.row) else EXACT
    return sum(row.adds_up(place, tolerance) for place in summed) >= max(FEWEST_SUMMED, len(row.places) / 2)


def _is_total_in_other_words(row: SumsRow) -> bool:
    """A word where records have figures or dates, sums, and most cells empty."""
    is_sparse = row.has_gaps and 2 * count_filled(row.row) <= row.body.usual
    if not (is_sparse and row.places and row.body.strangers(row.row)):
        return False
    return all(row.adds_up(place) and not row.is_within_range(place) for place in row.places)


def count_partial_totals(rows: Sequence[Row], total: Row) -> int:
    """How many of the last rows, such as `Total pay` and `Total rent`, divide the total that follows."""
    upwards = map(trimmed, reversed(rows))
    run = list(takewhile(lambda row: names_a_total(label_of(row)), upwards))
    if len(run) < FEWEST_SUMMED or 2 * len(run) >= len(rows):
        return 0
    for place, cell in enumerate(total):
        parts = (figure_of(cell_at(row, place), ".") or 0 for row in run)
        figure = figure_of(cell, ".") if kind_of(cell) in FIGURES else None
        if figure and _is_close(figure, sum(parts), ROUNDING):
            return len(run)
    return 0


def is_block_of_totals(rows: Sequence[Row]) -> bool:
    """A few labels with a figure each, and most of them say total."""
    are_pairs = len(rows) <= _MOST_IN_A_BLOCK and all(count_filled(row) <= 2 for row in rows)
    return are_pairs and 2 * sum(is_summary(row) for row in rows) > len(rows)


def _is_statistic(row: SumsRow) -> bool:
    if not is_statistic_label(row.label) or row.is_category:
        return False
    is_extreme = 2 * sum(map(row.is_extreme, row.places)) > max(len(row.places), 1)
    if is_extreme or any(map(row.is_mean, row.places)):
        return True
    return any(
        2 * sum(row.is_exactly(statistic, place) for place in row.places) > max(len(row.places), 1)
        for statistic in (median, stdev, pstdev)
    )


def _is_unlabelled_mean(row: SumsRow) -> bool:
    places = [place for place in row.places if figure_of(row.row[place], ".")]
    if row.label or not row.has_gaps or len(places) < FEWEST_SUMMED or len(row.body.rows) < FEWEST_PARTS:
        return False
    return all(row.is_exactly(fmean, place) for place in places)


def _is_rough_total(row: SumsRow) -> bool:
    """It is called nothing else, lacks what records have, and is near the sum of many."""
    if not is_bare_total_label(row.label) or row.is_category or not row.has_gaps or row.has_subtotals:
        return False
    is_long = len(row.body.rows) >= FEWEST_PARTS
    return is_long and any(row.adds_up(place, _UNLISTED) and row.is_largest(place) for place in row.places)


def _is_empty_total(row: SumsRow) -> bool:
    """Its formulas were saved with no value, or with 0, or they sum a form that is not filled in yet."""
    if not is_bare_total_label(row.label) or row.is_category:
        return False
    is_unlike = bool(row.body.typed) and row.has_gaps
    return all(_is_nil(cell) for cell in row.row if cell != row.label) and (is_unlike or row.sums_nothing)


def _is_nil(cell: str) -> bool:
    return kind_of(cell) is CellKind.MISSING or not cell.strip("0")


def _is_total_in_place_of_a_key(row: SumsRow) -> bool:
    """It stands under years or numbers, and leaves out what records have."""
    is_named_so = names_a_total(row.label) and not row.is_category
    return (
        bool(is_named_so) and row.row.index(row.label) in row.body.typed and row.has_gaps and bool(row.places)
    )


def may_be_a_total(row: SumsRow) -> bool:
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


TOTAL_RULES: tuple[LayoutRule[SumsRow, None], ...] = (
    LayoutRule("a total of the rows above", is_labelled_total, None),
    LayoutRule("a total that also opens the table", _is_repeated_total, None),
    LayoutRule("a grand total", _is_grand_total, None),
    LayoutRule("a total of the last rows above", _is_total_of_subtotals, None),
    LayoutRule("sums of the rows above, with no label", _is_unlabelled_total, None),
    LayoutRule("sums of the rows above, in a row unlike them", _is_total_by_its_figures, None),
    LayoutRule("sums beside a word, in a row that is mostly empty", _is_total_in_other_words, None),
    LayoutRule("a total in place of a number or a date", _is_total_in_place_of_a_key, None),
    LayoutRule("a mean, least or greatest of the rows above", _is_statistic, None),
    LayoutRule("means of the rows above, with no label", _is_unlabelled_mean, None),
    LayoutRule("a total of about the rows above", _is_rough_total, None),
    LayoutRule("a total with no figures", _is_empty_total, None),
)
