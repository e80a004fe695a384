"""The period that a piece of a path spells.

A period is `2024`, `2024-Q1`, `2024-03`, `2024-03-01` or `2024-03-01T13`. Two other forms wait for
their context: `-03` and `-Q1` lack a year, and `2024-02-01|2024-01-02` has the day first or the month
first (a reading that is no date is left empty).
"""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from functools import lru_cache

from catalog_gui.model.months import ALL_MONTHS, MONTHS
from catalog_gui.paths.vocabulary import QUARTER_WORDS

EITHER = "|"
YEAR, MONTH, DAY, HOUR = 4, 7, 10, 13  # The length of a period of each grain.

_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
_GAP = r"[-_., ]{0,2}"
_HOUR = r"(?:[01]\d|2[0-3])"
_CLOCK = rf"{_HOUR}[-_:.h]?[0-5]\d(?:[0-5]\d(?:\d{{3}}){{0,2}})?(?!\d)"
_TIME = rf"(?:(?:T|--|[-_ .]?(?={_CLOCK})|(?P=gap)(?=\d\d(?!\d)))(?P<hour>{_HOUR})|(?!\d))"
# Month names are first rewritten as their number in angle brackets.
_NAMED = r"<(?P<month>\d+)>"
_ORDINAL = r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er)?"
_FIGURES_OF_A_DATE = re.compile(r"19|20|\d{4}20\d\d$|1[3-8]\d{8}")
_LETTERS = re.compile(r"[A-ZÀ-Þ]?[a-zß-ÿ]{2,}|[A-ZÀ-Þ]{3,}(?![a-zß-ÿ])")


def _day(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None


def _year(found: re.Match[str]) -> int:
    year = int(found["year"])
    return year if year > 99 else year + (2000 if year < 70 else 1900)


def _whole_date(found: re.Match[str]) -> str | None:
    day = _day(_year(found), int(found["month"]), int(found["day"]))
    hour = found.groupdict().get("hour")
    return f"{day}T{hour}" if day and hour else day


def _year_last(found: re.Match[str]) -> str | None:
    year, one, other = _year(found), int(found["one"]), int(found["other"])
    day_first, month_first = _day(year, other, one), _day(year, one, other)
    if day_first and found["gap"] == ".":
        return day_first
    return f"{day_first or ''}{EITHER}{month_first or ''}" if day_first or month_first else None


def _month(found: re.Match[str]) -> str | None:
    month = int(found["month"])
    return f"{_year(found)}-{month:02}" if 1 <= month <= 12 else None


def _quarter(found: re.Match[str]) -> str:
    return f"{_year(found)}-Q{found['quarter']}"


def _week(found: re.Match[str]) -> str | None:
    try:
        return date.fromisocalendar(_year(found), int(found["week"]), 1).isoformat()
    except ValueError:
        return None


def _epoch(found: re.Match[str]) -> str:
    return datetime.fromtimestamp(int(found["seconds"]), UTC).strftime("%Y-%m-%dT%H")


_WEEK = r"(?<![a-z])(?:week|wk|kw|w)[-_ ]?(?P<week>\d\d?)(?!\d)"
_SHORT_YEAR = r"(?P<year>(?:19|20)?\d\d)(?!\d)"
_SPELLINGS: tuple[tuple[str, Callable[[re.Match[str]], str | None]], ...] = (
    (rf"{_YEAR}(?P<gap>)(?P<month>\d\d)(?P<day>\d\d){_TIME}", _whole_date),
    (rf"{_YEAR}(?P<gap>[-_. ])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)(?!\d){_TIME}", _whole_date),
    (rf"{_YEAR}年(?P<month>\d\d?)月(?P<day>\d\d?)", _whole_date),
    (rf"(?<![\d<])(?P<one>\d\d?)(?P<gap>[-_. ])(?P<other>\d\d?)(?P=gap){_YEAR}(?!\d)", _year_last),
    (r"(?<!\d)(?P<one>\d\d)(?P<gap>)(?P<other>\d\d)(?P<year>20\d\d)(?!\d)", _year_last),
    (r"(?<![\d.])(?P<one>\d\d)(?P<gap>\.)(?P<other>\d\d)\.(?P<year>\d\d)(?![\d.])", _year_last),
    (rf"{_YEAR}{_GAP}{_NAMED}{_GAP}{_ORDINAL}", _whole_date),
    (rf"{_NAMED}{_GAP}{_ORDINAL}{_GAP}{_YEAR}(?!\d)", _whole_date),
    (rf"{_YEAR}[-_. ]?(?P<month>\d\d){_GAP}<", _month),
    (rf"{_ORDINAL}(?: de)?{_GAP}{_NAMED}(?: de)?{_GAP}{_SHORT_YEAR}", _whole_date),
    (rf"{_NAMED}\D*{_YEAR}(?!\d)", _month),
    (rf"{_YEAR}\D*{_NAMED}", _month),
    (rf"{_NAMED}['-]?(?P<year>[12]\d)(?!\d)", _month),
    (rf"{_YEAR}\D*?{_WEEK}", _week),
    (rf"{_WEEK}\D+{_YEAR}(?!\d)", _week),
    (rf"(?<!\d){_SHORT_YEAR}{_GAP}Q[-_ ]?(?P<quarter>[1-4])(?!\d)", _quarter),
    (rf"Q[-_ ]?(?P<quarter>[1-4]){_GAP}(?:FY)?{_SHORT_YEAR}", _quarter),
    (rf"(?<!\d)(?P<quarter>[1-4])Q{_GAP}{_SHORT_YEAR}", _quarter),
    (rf"{_YEAR}[-_. M年]?(?P<month>\d\d)(?!\d)", _month),
    (rf"{_YEAR}[-.年](?P<month>\d)(?!\d)", _month),
    (rf"(?<!\d)(?P<month>\d\d)[-_.]{_YEAR}(?!\d)", _month),
    (r"(?<!\d)(?P<seconds>1[3-8]\d{8})(?:\d{3}){0,3}(?!\d)", _epoch),
    (rf"{_YEAR}(?!\d)", lambda found: found["year"]),
    (rf"FY[-_ ]?{_SHORT_YEAR}", lambda found: str(_year(found))),
    (_NAMED, lambda found: f"-{int(found['month']):02}"),
    (r"(?<![a-z])Q(?P<quarter>[1-4])(?!\d)", lambda found: f"-Q{found['quarter']}"),
)


@lru_cache(maxsize=1)
def _compiled() -> list[tuple[re.Pattern[str], Callable[[re.Match[str]], str | None]]]:
    return [(re.compile(spelling, re.IGNORECASE), read) for spelling, read in _SPELLINGS]


@lru_cache(maxsize=65536)
def period_in(text: str, doubtful_months: bool = False) -> str | None:
    if text.isdecimal() and not _FIGURES_OF_A_DATE.match(text):
        return None  # Most runs of digits are counters.
    months = ALL_MONTHS if doubtful_months else MONTHS

    def numbered(word: re.Match[str]) -> str:
        if month := months.get(word[0].lower()):
            return f"<{month}>"
        return "Q" if word[0].lower() in QUARTER_WORDS else word[0]

    text = _LETTERS.sub(numbered, text.replace("<", " "))
    for spelling, read in _compiled():
        found = spelling.search(text)
        while found:
            if period := read(found):
                return period
            found = spelling.search(text, found.start() + 1)
    return None


def with_number(period: str, number: int) -> str | None:
    """A year with its month, a month with its day, or a day with its hour."""
    if len(period) == YEAR:
        return f"{period}-{number:02}" if 1 <= number <= 12 else None
    if len(period) == MONTH and "Q" not in period:
        return _day(int(period[:4]), int(period[5:]), number)
    return f"{period}T{number:02}" if len(period) == DAY and number < 24 else None


def within(outer: str | None, inner: str | None, outer_is_firm: bool = False) -> str | None:
    """The period of something dated `inner` that lies in something dated `outer`."""
    if inner is None:
        return outer
    if inner[0] == "-":
        takes_it = outer is not None and (len(outer) == YEAR or "Q" in outer)
        return f"{outer[:YEAR]}{inner}" if outer and takes_it else outer
    if outer is None or inner.startswith(outer):
        return inner
    if EITHER in inner:
        fitting = [reading for reading in inner.split(EITHER) if reading.startswith(outer)]
        if len(fitting) == 1:
            return fitting[0]
    return outer if outer_is_firm or outer.startswith(inner) else inner


def settle_day_order(periods: Iterable[str]) -> dict[str, str]:
    """One reading for each two-way date of a series: the order that fits them all, else the tighter run."""
    readings = {period: period.split(EITHER) for period in periods if EITHER in period}

    def misfit(order: int) -> tuple[int, int]:
        days = [date.fromisoformat(both[order]).toordinal() for both in readings.values() if both[order]]
        return len(readings) - len(days), max(days, default=0) - min(days, default=0)

    order = min((0, 1), key=misfit)
    return {period: both[order] or both[1 - order] for period, both in readings.items()}
