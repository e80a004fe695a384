"""Arithmetic alone: the rows whose figures are the sums of a run of rows beside them, or of all others."""

import re
from bisect import bisect_left, insort
from collections.abc import Container, Iterable, Iterator, Sequence
from math import gcd, log10, sqrt
from operator import add
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    FIGURES,
    PROBE_COLUMNS,
    CellKind,
    Row,
    cell_at,
    count_filled,
    kind_of,
)

ROUNDING = 0.005  # Reports round each figure, so their sum may be off by this share.
_PRECISION = 1e-4  # A sum may have been taken before its parts were rounded.
_MOST_COLUMNS = 8
_SEARCHED_COLUMNS = 3  # A run is looked for in these, and then tried in all.
_TELLING_COLUMNS = 2
_SAMPLE_ROWS = 12
_MOST_DECIMALS = 6
LARGEST = 1e30
_FEWEST_PARTS = 2
MOST_DIGITS = 4.0  # That one column can prove. Thirds agree in any number of them.
_LONGEST_ROUNDING = 20  # The most by which a sum may be off, in its last digit.
_NO_CHANCE = 2.5  # Digits that agree, beyond those that a search of so many rows would find.
_NAMED = 0.5  # The same, of one row that is named like a total.

_NOT_OF_A_FIGURE = re.compile(r"[^-0-9.,eE]")
_HAS_DECIMAL_COMMA = re.compile(r",([0-9]{1,2}|[0-9]{4,})(?![0-9])|\.[0-9]{3}[.,]").search

Figures = tuple[int, ...]  # Of one row, in its columns' last digits. A missing one is 0.


class SumOfRows(NamedTuple):
    at: int
    nearest: int  # Of its parts.
    furthest: int
    digits: float  # That agree.
    is_of_all: bool = False


def figure_of(cell: str, point: str) -> float | None:
    if cell.isascii() and (cell.replace(".", "", 1) if point == "." else cell).isdigit():
        return float(cell)
    digits = _NOT_OF_A_FIGURE.sub("", cell.replace("−", "-")).replace("," if point == "." else ".", "")
    try:
        return float(digits.replace(point, ".")) * (-1 if cell.startswith("(") else 1)
    except ValueError:
        return None


def figure_places(rows: Sequence[Row]) -> list[int]:
    """A few columns of figures from all over the table, those with the most digits first."""
    digits: dict[int, int] = {}
    wide = [row for row in rows if count_filled(row) > 1]  # An even step might meet only the headings.
    for row in wide[:: len(wide) // _SAMPLE_ROWS + 1]:
        for place, cell in enumerate(map(str.strip, row[:PROBE_COLUMNS])):
            if kind_of(cell) is CellKind.NUMBER and cell != "0":
                digits[place] = digits.get(place, 0) + 1 + len(cell.partition(".")[0].strip("0"))
    return sorted(digits, key=digits.__getitem__, reverse=True)[:_MOST_COLUMNS]


def _column(rows: Sequence[Row], place: int) -> list[int]:
    cells = [cell_at(row, place).strip() for row in rows]
    cells = [cell if kind_of(cell) in FIGURES else "" for cell in cells]
    point = "," if _HAS_DECIMAL_COMMA(" ".join(cells)) else "."
    figures = (figure_of(cell, point) or 0 if cell else 0 for cell in cells)
    whole = [round(figure * 10**_MOST_DECIMALS) if abs(figure) < LARGEST else 0 for figure in figures]
    unit = gcd(*whole) or 1
    return [figure // unit for figure in whole]


def find_sums(rows: Sequence[Row], places: Sequence[int], named: Container[int]) -> list[SumOfRows]:
    """A sum is no part of another, so each level of an outline is found. `named` rows need less proof."""
    columns = dict.fromkeys(tuple(_column(rows, place)) for place in places)
    figures = {at: each for at, each in enumerate(zip(*columns, strict=True)) if any(each)}
    if len(figures) <= _FEWEST_PARTS:
        return []
    search = _Search(figures, named)
    downwards, upwards = list(figures), list(figures)[::-1]
    found, order = max(
        ((list(search.sums(one)), other) for one, other in ((downwards, upwards), (upwards, downwards))),
        key=lambda each: sum(one.digits for one in each[0]),
    )
    rest = set(figures).difference(each.at for each in found)
    if found:  # A total may open a table whose subtotals close their groups.
        found += search.sums([at for at in order if at in rest])
        rest.difference_update(each.at for each in found)
    if sum(each.digits for each in found) <= search.enough:
        found, rest = [], set(figures)
    return sorted(search.with_grand_total(found, rest))


def sums_the_next_rows(rows: Sequence[Row], order: range) -> bool:
    """Whether the first in that order may be a sum of those that follow. Most tables fail in a few steps."""
    first, reached, missed = rows[order[0]], 0, 0
    for place in range(len(first) - 1, 0, -1):
        if first[place][-1:].isdigit():
            # Or else the second is, as the last subtotal above the total of them all.
            is_reached = any(
                _count_parts(map(rows.__getitem__, order[start:]), place, tolerance) >= _FEWEST_PARTS
                for start, tolerance in enumerate((ROUNDING, _PRECISION))
            )
            reached, missed = reached + is_reached, missed + (not is_reached)
            if _TELLING_COLUMNS in (reached, missed):
                break
    return reached == _TELLING_COLUMNS or (reached > 0 and not missed)


def ends_with_its_sum(rows: Sequence[Row], place: int, tolerance: float) -> bool:
    parts = _count_parts(reversed(rows), place, tolerance, of_all=True)
    return parts > _FEWEST_PARTS and kind_of(rows[-1][place].strip()) in FIGURES  # Dates may add up too.


def _count_parts(rows: Iterable[Row], place: int, tolerance: float, *, of_all: bool = False) -> int:
    """How many figures below the first add up to it, or 0."""
    figures = (figure_of(cell_at(row, place), ".") or 0 for row in rows)
    total = left = next(figures, 0)
    parts = 0
    for part in filter(None, figures) if total > 0 else ():
        left, parts = left - part, parts + 1
        if left <= (-tolerance if of_all else tolerance) * total:
            break
    return parts if abs(left) <= tolerance * total else 0


def _slack(figure: int, parts: int, is_named: bool) -> float:
    """Each part may have been rounded, and a total may take in a few that are not listed."""
    return max(
        min(sqrt(parts) + 0.5, _LONGEST_ROUNDING), (ROUNDING if is_named else _PRECISION) * abs(figure)
    )


def _agreeing_digits(total: Figures, parts: Sequence[Figures], is_named: bool) -> float:
    """How unlikely it is by chance. Round figures, noughts and a copy of one part prove nothing."""
    agreeing: dict[int, float] = {}
    against = 0
    for figure, column in zip(total, zip(*parts, strict=True), strict=True):
        error, sizes = abs(figure - sum(column)), list(map(abs, column))
        if not figure or not any(sizes):
            continue
        if error <= _slack(figure, len(parts), is_named):
            rest = (sum(sizes) - max(sizes)) / (gcd(figure, *column) + 2 * error)
            agreeing[figure] = min(log10(max(rest, 1)), MOST_DIGITS)
        elif not min(column) <= figure <= max(column):  # Else it may be a rate or a mean.
            against += 1
    return sum(agreeing.values()) - against / 2


class _Search:
    def __init__(self, figures: dict[int, Figures], named: Container[int]) -> None:
        self._figures, self._named = figures, named
        self.enough = _NO_CHANCE + log10(len(figures))

    def sums(self, order: Sequence[int]) -> Iterator[SumOfRows]:
        """Each follows its parts in that order."""
        run, has_sums = _Run(), False
        for at in order:
            total, is_named = self._figures[at], at in self._named
            # Small figures can't prove enough, and the tables that are full of them would try many runs.
            can_prove = is_named or sum(map(int.bit_length, total)) * log10(2) > self.enough
            digits, count = max(run.trials(total, is_named) if can_prove else (), default=(0, 0))
            if digits > (_NAMED if is_named else self.enough):
                has_sums = True
                yield SumOfRows(at, run.places[-1], run.places[-count], digits)
            elif (has_sums or is_named) and run.parts[-1:] == [total] and self._may_stand_for(at, run):
                yield SumOfRows(at, run.places[-1], run.places[-1], 0)
            else:
                run.add(at, total)

    def _may_stand_for(self, at: int, run: "_Run") -> bool:
        """A group may have one row, whose figures its sum then repeats."""
        digits = sum(len(str(figure).strip("-0")) for figure in set(self._figures[at]))
        return run.places[-1] not in self._named and (at in self._named or digits > 2 * self.enough)

    def with_grand_total(self, found: list[SumOfRows], rest: set[int]) -> list[SumOfRows]:
        """The row that sums all that are no sums may stand anywhere, as when it was sorted in among them."""
        ends = {min(self._figures), max(self._figures)}
        for at in {*ends, max(rest, key=self._figures.__getitem__)}:
            others = sorted(rest - {at})
            parts = [self._figures[other] for other in others]
            is_named = at in self._named
            if len(parts) >= _FEWEST_PARTS and (
                digits := _agreeing_digits(self._figures[at], parts, is_named)
            ) > (_NO_CHANCE if is_named else self.enough):
                nearest, furthest = sorted((others[0], others[-1]), key=lambda other: abs(other - at))
                total = SumOfRows(at, nearest, furthest, digits, is_of_all=True)
                return [total, *(each for each in found if each.at != at)]
        return found


class _Run:
    """The rows so far that are no sums."""

    def __init__(self) -> None:
        self.places: list[int] = []
        self.parts: list[Figures] = []
        self._totals = [0] * _SEARCHED_COLUMNS
        # For each column, the sum of the parts before each part, in sorted order.
        self._starts: list[list[tuple[int, int]]] = [[] for _ in self._totals]

    def add(self, at: int, figures: Figures) -> None:
        for total, starts in zip(self._totals, self._starts, strict=False):
            insort(starts, (total, len(self.parts)))
        self._totals = list(map(add, self._totals, figures))
        self.places.append(at)
        self.parts.append(figures)

    def trials(self, row: Figures, is_named: bool) -> list[tuple[float, int]]:
        """For each count of last parts that add up to the row in some column: the proof, and the count."""
        counts = set()
        for figure, total, starts in zip(row, self._totals, self._starts, strict=False):
            if not figure:
                continue
            near = bisect_left(starts, (total - figure + 1,))
            most = _LONGEST_ROUNDING + ROUNDING * abs(figure)
            for before, start in starts[max(near - 2, 0) : near + 1]:
                error, count = abs(total - before - figure), len(self.parts) - start
                if error <= most and count >= _FEWEST_PARTS and error <= _slack(figure, count, is_named):
                    counts.add(count)
        return [(_agreeing_digits(row, self.parts[-n:], is_named) - log10(n), n) for n in counts]
