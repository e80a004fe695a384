"""When a feed's next delivery is due. All times are naive and local, as the dates in paths are."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from itertools import pairwise

from msgspec.structs import replace

from catalog_gui.checks.deliveries import (
    COMPARED_WITH,
    FEWEST_COMPARED,
    Breach,
    Delivery,
    deliveries_of,
    grain_of,
)
from catalog_gui.model.checks import Comparison, DeliveryFigure
from catalog_gui.model.dataset import Dataset, Member, Unassigned
from catalog_gui.model.period import Grain, Period
from catalog_gui.model.settings import Check
from catalog_gui.model.wording import counted

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_STEPS = {
    "hourly": _HOUR,
    "daily": _DAY,
    "weekdays": _DAY,
    "weekly": 7 * _DAY,
    "monthly": 31 * _DAY,
    "quarterly": 92 * _DAY,
    "yearly": 366 * _DAY,
}
_STEPS_OF_GRAINS = (366 * _DAY, 92 * _DAY, 31 * _DAY, _DAY, _HOUR)
# A feed that was silent for longer than both of these when we first saw it is an archive.
_SILENCE_OF_AN_ARCHIVE, _STEPS_OF_AN_ARCHIVE = 31 * _DAY, 2.5
_HABITS_FROM = 28 * _DAY  # In which each weekday and hour that a feed works has shown.
_LAST_DAYS = 3 * _DAY  # Of a period, which may end on a weekend.
_GAPS_OF_SILENCE = 2  # Times the longest, where there is no calendar to go by.


def local(stamp: int) -> datetime:
    return datetime.fromtimestamp(max(stamp, 0) / 10**9)


def is_archive(last: Period, cadence: str | None, first_seen: datetime) -> bool:
    step = _STEPS.get(cadence or "", _STEPS_OF_GRAINS[last.grain])
    return first_seen - _end(last) > max(_SILENCE_OF_AN_ARCHIVE, _STEPS_OF_AN_ARCHIVE * step)


def arrivals_of(
    dataset: Dataset, unreadable: Sequence[Unassigned], apart: Sequence[Member]
) -> list[tuple[Period, int]]:
    """Each period with the stamp of its newest file, oldest first. A bad delivery has come, too."""
    strays = deliveries_of(replace(dataset, members=()), unreadable, apart)
    grain, stamps = grain_of(dataset), {each.period: each.stamp for each in strays if each.period}
    for member in dataset.members:
        if member.period:
            period = member.period.at(grain)
            stamps[period] = max(stamps.get(period, 0), member.entry.stamp)
    return sorted(stamps.items())


def is_under_way(series: Sequence[Delivery], now: datetime) -> bool:
    """Whether the newest delivery is not yet complete, as its period has not ended."""
    *before, last = series[-COMPARED_WITH - 1 :]
    if not last.period or now > _end(last.period) or len(before) < FEWEST_COMPARED:
        return False
    if any(member.period != last.period for member in last.members):  # Each file has its hour.
        return len(last.files) < min(len(each.files) for each in before)
    # A month's or a year's file that is written to until the period ends.
    step = _STEPS_OF_GRAINS[last.period.grain]
    lags = _lags([(each.period, each.stamp) for each in before if each.period], step)
    return step > _DAY and bool(lags) and lags[len(lags) // 2] > -_LAST_DAYS


def late_by_habit(
    arrivals: Sequence[tuple[Period, int]], cadence: str | None, now: datetime
) -> Breach | None:
    if len(arrivals) < FEWEST_COMPARED or now < _end(arrivals[-1][0]):
        return None
    recent, last = arrivals[-COMPARED_WITH - 1 :], arrivals[-1][0]
    starts = [_start(period) for period, _ in recent]
    if cadence in _STEPS:
        step, wanted = _STEPS[cadence], _following([period for period, _ in arrivals], cadence)
        lags = _lags(recent, step)  # The longest may be a correction's.
        due = _end(wanted) + (max(lags[-2], timedelta()) + step / 2 if lags else step)
    else:
        due = _end(last) + _GAPS_OF_SILENCE * max(later - earlier for earlier, later in pairwise(starts))
    return _late("late", f"The last delivery is that of {last}", due, starts, now) if now > due else None


def late_in_place(stamps: Sequence[int], now: datetime) -> Breach | None:
    """Only for files that were replaced at a steady pace, and not edited now and then."""
    times = [local(stamp) for stamp in stamps[-COMPARED_WITH - 1 :]]
    gaps = sorted(later - earlier for earlier, later in pairwise(times))
    if len(gaps) < FEWEST_COMPARED or not _HOUR / 2 <= gaps[len(gaps) // 2] <= 1.5 * gaps[len(gaps) // 4]:
        return None
    due = times[-1] + _GAPS_OF_SILENCE * gaps[-1]
    return (
        _late("late", f"The last delivery came on {_text(times[-1])}", due, times, now) if now > due else None
    )


def overdue(
    check: Check, dataset: Dataset, arrivals: Sequence[tuple[Period, int]], now: datetime
) -> Breach | None:
    """By the steward's own deadline. Files without a date must be renewed each day."""
    at, days = time.fromisoformat(check.time or ""), check.days * _DAY
    if dataset.period and arrivals:
        periods = [period for period, _ in arrivals]
        if _start(periods[-1]) > now:
            return None
        due = datetime.combine(_following(periods, dataset.period.cadence).last_day + days, at)
        last, times = f"is that of {periods[-1]}", [_start(each) for each in periods[-COMPARED_WITH - 1 :]]
    else:
        times = [local(dataset.stamp)]
        due = datetime.combine(times[0].date() + _DAY + days, at)
        last = f"came on {_text(times[0])}"
    return _late("due-by", f"The last delivery {last}", due, times, now) if now > due else None


def _late(kind: str, last: str, due: datetime, times: Sequence[datetime], now: datetime) -> Breach:
    gaps = [DeliveryFigure(_text(later), round((later - one) / _DAY, 2)) for one, later in pairwise(times)]
    silence = DeliveryFigure("Until now", round((now - times[-1]) / _DAY, 2))
    overdue = now - due
    since = counted(overdue.days, "day") if overdue >= 2 * _DAY else counted(overdue // _HOUR, "hour")
    ago = f", {since} ago" if overdue >= _HOUR else ""
    comparison = Comparison("Days between deliveries", (*gaps, silence))
    return Breach(kind, f"{last}, and the next was due by {due:%Y-%m-%d %H:%M}{ago}.", comparison=comparison)


def _text(moment: datetime) -> str:
    return moment.isoformat(" ", "minutes").removesuffix(" 00:00")


def _start(period: Period) -> datetime:
    return datetime.combine(period.first_day, time(period.hour))


def _end(period: Period) -> datetime:
    if period.grain is Grain.HOUR:
        return _start(period) + _HOUR
    return datetime.combine(period.last_day, time.max)


def _following(periods: Sequence[Period], cadence: str | None) -> Period:
    """The next that the feed owes: not a weekday or an hour at which it has lately never delivered."""
    last = periods[-1]
    step = _STEPS.get(cadence or "", _STEPS_OF_GRAINS[last.grain])
    moment = _start(last) + step
    if step <= _DAY:
        recent = [
            start
            for start in map(_start, periods[-(_HABITS_FROM // step) :])
            if moment - start <= _HABITS_FROM
        ]
        seen = moment - recent[0]
        days = {start.weekday() for start in recent} if seen > 7 * _DAY else range(7)
        hours = {start.hour for start in recent} if seen > _DAY else range(24)
        while moment.weekday() not in days or moment.hour not in hours:
            moment += step
    return Period.of_hour(moment.date(), moment.hour).at(last.grain)


def _lags(arrivals: Sequence[tuple[Period, int]], step: timedelta) -> list[timedelta]:
    """How long after their periods' ends the files came, sorted; unknown if they were copied at once."""
    times = [local(stamp) for _, stamp in arrivals]
    if 2 * sum(later - earlier >= step / 2 for earlier, later in pairwise(times)) < len(times):
        return []
    return sorted(came - _end(period) for (period, _), came in zip(arrivals, times, strict=True))
