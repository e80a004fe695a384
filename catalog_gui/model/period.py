"""A year, quarter, month, day or hour, and the run of them that a dataset covers."""

import re
from calendar import monthrange
from datetime import date
from enum import IntEnum
from functools import lru_cache

from catalog_gui.model.value import Value

_SPELLING = re.compile(r"(\d{4})(?:-Q(\d)|-(\d\d)(?:-(\d\d)(?:T(\d\d))?)?)?")
MONTHS_IN_A_QUARTER = 3


class Grain(IntEnum):
    """From coarse to fine."""

    YEAR = 0
    QUARTER = 1
    MONTH = 2
    DAY = 3
    HOUR = 4


class DayOrder(IntEnum):
    """What a date such as `01-02-2024` leaves for its series to settle."""

    SETTLED = 0
    DAY_FIRST = 1  # Only that reading is a date.
    MONTH_FIRST = 2
    EITHER = 3  # The period holds the reading with the day first.


class Period(Value, frozen=True, order=True, cache_hash=True):
    """Periods sort by their start, and the coarser first. Parts finer than the grain are 0."""

    year: int  # 0 for a bare month or quarter, which waits for the year of its folder.
    month: int = 0  # A quarter's first.
    day: int = 0
    hour: int = 0
    grain: Grain = Grain.YEAR
    day_order: DayOrder = DayOrder.SETTLED

    @classmethod
    def of_quarter(cls, year: int, quarter: int) -> "Period":
        return cls(year, (quarter - 1) * MONTHS_IN_A_QUARTER + 1, grain=Grain.QUARTER)

    @classmethod
    def of_month(cls, year: int, month: int) -> "Period":
        return cls(year, month, grain=Grain.MONTH)

    @classmethod
    def of_day(cls, day: date) -> "Period":
        return cls(day.year, day.month, day.day, grain=Grain.DAY)

    @classmethod
    def of_hour(cls, day: date, hour: int) -> "Period":
        return cls(day.year, day.month, day.day, hour, Grain.HOUR)

    @property
    def quarter(self) -> int:
        return (self.month - 1) // MONTHS_IN_A_QUARTER + 1

    @property
    def first_day(self) -> date:
        return date(self.year, self.month or 1, self.day or 1)

    @property
    def last_day(self) -> date:
        month = self.month + MONTHS_IN_A_QUARTER - 1 if self.grain is Grain.QUARTER else self.month or 12
        return date(self.year, month, self.day or monthrange(self.year, month)[1])

    def at(self, grain: Grain) -> "Period":
        """The period of that grain in which it lies, or itself if it is no finer."""
        if self.grain <= grain:
            return self
        if grain is Grain.QUARTER:
            return Period.of_quarter(self.year, self.quarter)
        month, day = (self.month if grain else 0), (self.day if grain is Grain.DAY else 0)
        return Period(self.year, month, day, 0, grain)

    def holds(self, other: "Period") -> bool:
        return other.at(self.grain) == self

    def readings(self) -> tuple["Period | None", "Period | None"]:
        """With the day first, and with the month first. A reading that is no date is None."""
        if not self.day_order:
            return self, self
        own = Period(self.year, self.month, self.day, grain=Grain.DAY)
        if self.day_order is DayOrder.EITHER:
            return own, Period(self.year, self.day, self.month, grain=Grain.DAY)
        return (own, None) if self.day_order is DayOrder.DAY_FIRST else (None, own)

    def __str__(self) -> str:
        """`2024`, `2024-Q1`, `2024-03`, `2024-03-01` or `2024-03-01T13`."""
        if self.grain is Grain.QUARTER:
            return f"{self.year}-Q{self.quarter}"
        finer = (f"-{self.month:02}", f"-{self.day:02}", f"T{self.hour:02}")
        return "".join((f"{self.year:04}", *finer[: max(0, self.grain - Grain.QUARTER)]))


# To sort by, for what has no period.
BEFORE_ALL, AFTER_ALL = Period(0), Period(9999)


@lru_cache(maxsize=65536)
def parse_period(text: str) -> Period:
    """The reverse of `str`."""
    if not (found := _SPELLING.fullmatch(text)):
        raise ValueError(f"{text} is no period")
    year, quarter, *finer = found.groups()
    if quarter:
        return Period.of_quarter(int(year), int(quarter))
    month, day, hour = (int(part or 0) for part in finer)
    grain = Grain.HOUR if finer[-1] else Grain.DAY if day else Grain.MONTH if month else Grain.YEAR
    return Period(int(year), month, day, hour, grain)


class Coverage(Value, frozen=True):
    first: Period
    last: Period
    cadence: str | None = None  # hourly, daily, weekdays, weekly, monthly, quarterly or yearly
    missing: tuple[Period, ...] = ()  # Those that the cadence promises and no file holds.

    def span(self, grain: Grain = Grain.HOUR) -> str:
        return " to ".join(dict.fromkeys(str(end.at(grain)) for end in (self.first, self.last)))
