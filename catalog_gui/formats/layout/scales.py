"""Figures and dates that name the columns below them: years, days or a scale. Each gives their places."""

import re
from collections.abc import Container
from itertools import pairwise

from catalog_gui.formats.layout.cells import FIGURES, PERIODS, Body, CellKind, Row, count_filled, kind_of
from catalog_gui.formats.layout.habits import FEWEST_FOR_CATEGORIES, HABIT_SHARE
from catalog_gui.formats.layout.vocabulary import is_usual_name

_LONGEST_STEP_IN_YEARS = 25
_LATEST_FIRST_YEAR = 2100  # A projection may run further, but starts by then.
_NEAR_A_YEAR = range(1000, 3000)
FEWEST_STEPS = 3  # Of a scale. Two numbers rise by chance.
MANY_COLUMNS = 6
_FEWEST_ON_A_ROLL = 10
_QUARTERS, _MONTHS = 4, 12
MOSTLY_NOT = 3  # One value in so many.
_ROUND = 50  # 2000 and 1950 are as often amounts as years.
_COMPACT_DATE = re.compile(r"(19|20)[0-9]{2}(\.?(0[1-9]|1[0-2])([0-2][0-9]|3[01]|)|\.1)").fullmatch


def years_in(row: Row, body: Body) -> list[int]:
    places = [place for place, cell in enumerate(row) if kind_of(cell) is CellKind.YEAR]
    under = [cell for place in places for cell in body.values(place)]
    years = [int(row[place][:4]) for place in places]
    if 2 * sum(kind_of(cell) is CellKind.YEAR for cell in under) >= max(len(under), 1):
        return []
    if min(years, default=0) > _LATEST_FIRST_YEAR:
        return []
    if not under and len(set(years)) < FEWEST_STEPS:  # The first rows of a sparse table may be empty.
        return []
    if len(set(years)) > 1:
        is_close = all(b - a <= _LONGEST_STEP_IN_YEARS for a, b in pairwise(sorted(years)))
        is_unlike = len(under) >= FEWEST_FOR_CATEGORIES and any(year % _ROUND for year in years)
        is_unlike = is_unlike and not any(map(_is_near_a_year, under))
        others = sum(kind_of(cell) is CellKind.NUMBER for cell in row)
        return places if (is_close or is_unlike) and others < len(years) else []
    if places == [0] or any(kind_of(cell) is CellKind.NUMBER for cell in row):
        return []
    if (is_usual_name(row[0]) or len(places) >= FEWEST_STEPS) and years[0] % _ROUND:
        return places
    if any(map(_is_near_a_year, under)):
        return []
    is_named = len(places) > 1 or not row[0] or is_usual_name(row[0])
    is_named = is_named or (years[0] % _ROUND > 0 and len(under) >= FEWEST_FOR_CATEGORIES)
    return places if is_named or 2 * sum(map(str.isdigit, under)) < len(under) else []


def dates_in(row: Row, body: Body, labels: Container[int]) -> list[int]:
    """Over columns of text or of nothing yet. Over figures, they are labels."""
    places = [place for place, cell in enumerate(row) if kind_of(cell) in (CellKind.DATE, CellKind.SPAN)]
    free = [place for place in places if not any(kind_of(cell) in PERIODS for cell in body.values(place))]
    is_run = len({row[place] for place in free}) > FEWEST_STEPS and len(free) == len(places)
    return [place for place in free if place not in labels] if is_run and body.rows else []


def scale_in(row: Row, body: Body) -> list[int]:
    places = [place for place, cell in enumerate(row) if kind_of(cell) in FIGURES]
    cells = [row[place] for place in places]
    under = [cell for place in places for cell in body.values(place)]
    if len(cells) >= FEWEST_STEPS and all(map(_COMPACT_DATE, cells)):
        return [] if MOSTLY_NOT * sum(map(bool, map(_COMPACT_DATE, under))) > len(under) else places
    if not under or not all(cell.isdecimal() and len(cell) < len("100000") for cell in cells):
        return []
    numbers = list(map(int, cells))
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    has_corner = not row[0] and all(each[0] for each in body.rows)
    is_count = steps == {1} or numbers == [0] or count_filled(row) == 1
    if is_count and numbers[0] <= 1 and has_corner:  # As pandas numbers its columns.
        return places
    if _count_quarters_or_months(numbers) and not rises_evenly(body.rows[0], places[:_QUARTERS]):
        return places
    if _counts_on(cells) and not any(map(_counts_on, body.rows)):
        return places
    if len(cells) < FEWEST_STEPS or min(steps) <= 0:
        return []
    is_unlike = not any(map(str.isdigit, under)) and (steps == {1} or len(body.rows) >= FEWEST_STEPS)
    gaps = sum(later - earlier != min(steps) for earlier, later in pairwise(numbers))
    # Years of earlier centuries may skip a few.
    is_even = gaps <= ((1 - HABIT_SHARE) * len(cells) if all(map(_is_near_a_year, cells)) else 0)
    is_ruler = is_even and len(cells) >= MANY_COLUMNS and not rises_evenly(body.rows[0], places)
    return places if is_unlike or is_ruler else []


def _count_quarters_or_months(numbers: list[int]) -> bool:
    """Year after year."""
    return any(
        len(numbers) >= 2 * length and numbers == [at % length + 1 for at in range(len(numbers))]
        for length in (_QUARTERS, _MONTHS)
    )


def _is_near_a_year(cell: str) -> bool:
    return cell.isdecimal() and len(cell) == len("1999") and int(cell) in _NEAR_A_YEAR


def rises_evenly(row: Row, places: list[int]) -> bool:
    cells = [row[place] for place in places if place < len(row)]
    if not all(cell.isdecimal() and len(cell) < len("100000") for cell in cells):
        return False
    return len({int(later) - int(earlier) for earlier, later in pairwise(cells)}) == 1


def _counts_on(cells: Row) -> bool:
    """Most are one more than the last. Of samples or people, some dropped out or came twice."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < len("100000")]
    slips = sum(later != earlier + 1 for earlier, later in pairwise(numbers))
    return len(numbers) >= _FEWEST_ON_A_ROLL and MOSTLY_NOT * slips < len(numbers)
