"""How often a series gets a file, and which periods it lacks."""

from collections import Counter
from collections.abc import Callable, Collection
from datetime import date
from itertools import pairwise

from catalog_gui.model.dataset import Period
from catalog_gui.paths.dates import DAY, HOUR, MONTH, YEAR

_FEWEST = 3
# A feed of working days has no file on these, nearly everywhere.
_HOLIDAYS = ("01-01", "12-25", "12-26")
_SATURDAY = 5


def period_of_series(periods: Collection[str], damaged: Collection[str] = ()) -> Period:
    """The `damaged` periods have a file that can't be read, so they are not missing."""
    if any(len(period) == HOUR for period in periods):
        days = {period[:DAY] for period in periods}
        if len(days) == len(periods) > 1:  # One a day: the hour is only when it was written.
            periods, damaged = days, {period[:DAY] for period in damaged}
    cadence, missing = _cadence({*periods, *damaged})
    return Period(min(periods), max(periods), cadence, tuple(missing))


def first_day(period: str) -> str:
    if "Q" in period:
        return f"{period[:YEAR]}-{int(period[-1]) * 3 - 2:02}-01"
    return f"{period}-01-01"[:DAY]


def _cadence(periods: set[str]) -> tuple[str | None, list[str]]:
    grains = {(min(len(period), DAY), "Q" in period) for period in periods}
    if len(periods) < _FEWEST or len(grains) > 1:
        return None, []
    ((grain, in_quarters),) = grains
    if grain == DAY:
        return _hourly(periods) or _of_days({period[:DAY] for period in periods})
    if grain == YEAR:
        return _stepping("yearly", sorted(map(int, periods)), 1, str)
    return _of_months(sorted(_month_number(first_day(period)) for period in periods), in_quarters)


def _stepping(
    cadence: str, numbers: list[int], step: int, spell: Callable[[int], str]
) -> tuple[str | None, list[str]]:
    """The cadence holds when at least half of the gaps are one step, and more is there than missing."""
    gaps = [later - earlier for earlier, later in pairwise(numbers)]
    steps = (numbers[-1] - numbers[0]) // step + 1
    if len(numbers) < _FEWEST or any(gap % step or not gap for gap in gaps):
        return None, []
    if 2 * gaps.count(step) < len(gaps) or steps >= 2 * len(numbers):
        return None, []
    present = set(numbers)
    return cadence, [
        spell(number) for number in range(numbers[0], numbers[-1], step) if number not in present
    ]


def _month_number(day: str) -> int:
    return int(day[:YEAR]) * 12 + int(day[YEAR + 1 : MONTH]) - 1


def _of_months(numbers: list[int], in_quarters: bool = False) -> tuple[str | None, list[str]]:
    def month(number: int) -> str:
        return f"{number // 12}-{number % 12 + 1:02}"

    def quarter(number: int) -> str:
        return f"{number // 12}-Q{number % 12 // 3 + 1}"

    for cadence, step in (("monthly", 1), ("quarterly", 3), ("yearly", 12)):
        found = _stepping(cadence, numbers, step, quarter if in_quarters else month)
        if found[0]:
            return found
    return None, []


def _spell_day(number: int) -> str:
    return date.fromordinal(number).isoformat()


def _weekday(number: int) -> int:
    return (number - 1) % 7


def _of_days(days: set[str]) -> tuple[str | None, list[str]]:
    numbers = sorted(date.fromisoformat(day).toordinal() for day in days)
    if len(numbers) < _FEWEST:
        return None, []
    worked = set(map(_weekday, numbers))
    span = numbers[-1] - numbers[0]
    if max(worked) < _SATURDAY and _weekday(numbers[0]) + span >= 7:
        # Counted in working days, such a feed has no gaps.
        working = [(number - 1) // 7 * 5 + _weekday(number) for number in numbers]
        cadence, missing = _stepping("weekdays", working, 1, lambda at: _spell_day(at // 5 * 7 + at % 5 + 1))
        if cadence:
            return cadence, [day for day in missing if not day.endswith(_HOLIDAYS)]
    cadence, missing = _stepping("daily", numbers, 1, _spell_day)
    if cadence:
        # A shop that is closed on Sundays shows that by the second one.
        closed = Counter(date.fromisoformat(day).weekday() for day in missing)
        regular = {weekday for weekday, count in closed.items() if count > 1 and weekday not in worked}
        return cadence, [day for day in missing if date.fromisoformat(day).weekday() not in regular]
    usual = Counter(map(_weekday, numbers)).most_common(1)[0][0]
    weeks = [round((number - 1 - usual) / 7) for number in numbers]
    weekly = _stepping("weekly", weeks, 1, lambda week: _spell_day(week * 7 + usual + 1))
    if weekly[0]:
        return weekly
    if any(later - earlier < 20 for earlier, later in pairwise(numbers)):
        return None, []
    return _of_months(sorted(map(_month_number, days)))


def _hourly(periods: set[str]) -> tuple[str | None, list[str]] | None:
    if any(len(period) != HOUR for period in periods):
        return None
    numbers = sorted(date.fromisoformat(at[:DAY]).toordinal() * 24 + int(at[DAY + 1 :]) for at in periods)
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
        f"{_spell_day(number // 24)}T{number % 24:02}"
        for number in range(numbers[0], numbers[-1])
        if number not in present and number % 24 in hours and _weekday(number // 24) in weekdays
    ]
