"""How often a series gets a file, and which periods it lacks."""

from collections import Counter
from collections.abc import Callable, Collection
from datetime import date
from functools import lru_cache
from itertools import pairwise

from catalog_gui.model.period import Coverage, Grain, Period

_FEWEST = 3
# A feed of working days has no file on these, nearly everywhere.
_HOLIDAYS = ((1, 1), (12, 25), (12, 26))
_SATURDAY = 5

_Cadence = tuple[str | None, list[Period]]  # Its name, and the periods that it lacks.


def period_of_series(periods: Collection[Period], damaged: Collection[Period] = ()) -> Coverage:
    """The `damaged` periods have a file that can't be read, so they are not missing."""
    return _coverage(frozenset(periods), frozenset(damaged))


@lru_cache(maxsize=64)  # The feeds of one lake, and the senders of one feed, mostly cover the same days.
def _coverage(periods: frozenset[Period], damaged: frozenset[Period]) -> Coverage:
    if Grain.HOUR in {period.grain for period in periods}:
        days = frozenset(period.at(Grain.DAY) for period in periods)
        if len(days) == len(periods) > 1:  # One a day: the hour is only when it was written.
            periods, damaged = days, frozenset(period.at(Grain.DAY) for period in damaged)
    cadence, missing = _cadence({*periods, *damaged})
    return Coverage(min(periods), max(periods), cadence, tuple(missing))


def _cadence(periods: set[Period]) -> _Cadence:
    grains = {period.grain for period in periods}
    grain = min(grains)
    if len(periods) < _FEWEST or (len(grains) > 1 and grain < Grain.DAY):
        return None, []
    if grain is Grain.HOUR and (hourly := _hourly(periods)):
        return hourly
    if grain >= Grain.DAY:
        return _of_days({period.at(Grain.DAY) for period in periods} if Grain.HOUR in grains else periods)
    if grain is Grain.YEAR:
        return _stepping("yearly", sorted(period.year for period in periods), 1, Period)
    return _of_months(periods, grain)


def _stepping(cadence: str, numbers: list[int], step: int, numbered: Callable[[int], Period]) -> _Cadence:
    """The cadence holds when at least half of the gaps are one step, and more is there than missing."""
    gaps = [later - earlier for earlier, later in pairwise(numbers)]
    steps = (numbers[-1] - numbers[0]) // step + 1
    if len(numbers) < _FEWEST or any(gap % step or not gap for gap in gaps):
        return None, []
    if 2 * gaps.count(step) < len(gaps) or steps >= 2 * len(numbers):
        return None, []
    present = set(numbers)
    return cadence, [
        numbered(number) for number in range(numbers[0], numbers[-1], step) if number not in present
    ]


def _of_months(periods: set[Period], grain: Grain) -> _Cadence:
    def numbered(number: int) -> Period:
        return Period.of_month(number // 12, number % 12 + 1).at(grain)

    numbers = sorted(period.year * 12 + period.month - 1 for period in periods)
    for cadence, step in (("monthly", 1), ("quarterly", 3), ("yearly", 12)):
        found = _stepping(cadence, numbers, step, numbered)
        if found[0]:
            return found
    return None, []


def _day(number: int) -> Period:
    return Period.of_day(date.fromordinal(number))


def _weekday(number: int) -> int:
    return (number - 1) % 7


def _of_days(days: set[Period]) -> _Cadence:
    numbers = sorted([date(day.year, day.month, day.day).toordinal() for day in days])
    if len(numbers) < _FEWEST:
        return None, []
    worked = set(map(_weekday, numbers))
    span = numbers[-1] - numbers[0]
    if max(worked) < _SATURDAY and _weekday(numbers[0]) + span >= 7:
        # Counted in working days, such a feed has no gaps.
        working = [(number - 1) // 7 * 5 + _weekday(number) for number in numbers]
        cadence, missing = _stepping("weekdays", working, 1, lambda at: _day(at // 5 * 7 + at % 5 + 1))
        if cadence:
            return cadence, [day for day in missing if (day.month, day.day) not in _HOLIDAYS]
    cadence, missing = _stepping("daily", numbers, 1, _day)
    if cadence:
        # A shop that is closed on Sundays shows that by the second one.
        closed = Counter(day.first_day.weekday() for day in missing)
        regular = {weekday for weekday, count in closed.items() if count > 1 and weekday not in worked}
        return cadence, [day for day in missing if day.first_day.weekday() not in regular]
    usual = Counter(map(_weekday, numbers)).most_common(1)[0][0]
    weeks = [round((number - 1 - usual) / 7) for number in numbers]
    weekly = _stepping("weekly", weeks, 1, lambda week: _day(week * 7 + usual + 1))
    if weekly[0]:
        return weekly
    if any(later - earlier < 20 for earlier, later in pairwise(numbers)):
        return None, []
    return _of_months(days, Grain.MONTH)


def _hourly(periods: set[Period]) -> _Cadence | None:
    numbers = sorted(at.first_day.toordinal() * 24 + at.hour for at in periods)
    if sum(later - earlier == 1 for earlier, later in pairwise(numbers)) < 0.7 * (len(numbers) - 1):
        return None
    # A feed that rests at night or at the weekend has never had a file then.
    span = numbers[-1] - numbers[0]
    hours = {number % 24 for number in numbers} if span > 24 else set(range(24))
    weekdays = {_weekday(number // 24) for number in numbers} | set(range(_SATURDAY))
    if span * len(hours) > 24 * 3 * len(numbers):
        return None
    present = set(numbers)
    return "hourly", [
        Period.of_hour(date.fromordinal(number // 24), number % 24)
        for number in range(numbers[0], numbers[-1])
        if number not in present and number % 24 in hours and _weekday(number // 24) in weekdays
    ]
