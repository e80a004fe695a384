"""The period that a piece of a path spells. It may lack its year, or the order of day and month."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime
from functools import lru_cache

from msgspec.structs import replace

from catalog_gui.model.period import DayOrder, Grain, Period
from catalog_gui.model.word_lists.months import ALL_MONTHS, MONTHS
from catalog_gui.paths.vocabulary import QUARTER_WORDS

_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
_CENTURY, _MONTHS_IN_A_YEAR, _HOURS_IN_A_DAY = 100, 12, 24
_EARLIEST_SHORT_YEAR = 1970  # `69` is 2069.
_GAP = r"[-_., ]{0,2}"
_HOUR = r"(?:[01]\d|2[0-3])"
_CLOCK = rf"{_HOUR}[-_:.h]?[0-5]\d(?:[0-5]\d(?:\d{{3}}){{0,2}})?(?!\d)"
_TIME = rf"(?:(?:T|--|[-_ .]?(?={_CLOCK})|(?P=gap)(?=\d\d(?!\d)))(?P<hour>{_HOUR})|(?!\d))"
# Month names are first rewritten as their number in angle brackets.
_NAMED = r"<(?P<month>\d+)>"
_ORDINAL = r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er)?"
_CENTURIES = ("19", "20")
_OTHER_FIGURES = re.compile(
    r"\d{4}20\d\d$|1[3-8]\d{8}"
)  # Of eight digits or more: the year last, or seconds.
# Every spelling below has one of these.
_SIGN_OF_A_DATE = re.compile(r"(?<!\d)(?:19|20|\d{4}20|1[3-8]\d{8}|\d\d\.\d\d\.)|[<Qq]|[Ff][Yy]")
_LETTERS = re.compile(r"[A-ZÀ-Þ]?[a-zß-ÿ]{2,}|[A-ZÀ-Þ]{3,}(?![a-zß-ÿ])")


def _day(year: int, month: int, day: int) -> Period | None:
    try:
        return Period.of_day(date(year, month, day))
    except ValueError:
        return None


def _year(found: re.Match[str]) -> int:
    year = int(found["year"])
    return year if year >= _CENTURY else _EARLIEST_SHORT_YEAR + (year - _EARLIEST_SHORT_YEAR) % _CENTURY


def _whole_date(found: re.Match[str]) -> Period | None:
    day = _day(_year(found), int(found["month"]), int(found["day"]))
    hour = found.groupdict().get("hour")
    return Period.of_hour(day.first_day, int(hour)) if day and hour else day


def _year_last(found: re.Match[str]) -> Period | None:
    year, one, other = _year(found), int(found["one"]), int(found["other"])
    day_first, month_first = _day(year, other, one), _day(year, one, other)
    if day_first and found["gap"] == ".":
        return day_first
    if day_first:
        return replace(day_first, day_order=DayOrder.EITHER if month_first else DayOrder.DAY_FIRST)
    return month_first and replace(month_first, day_order=DayOrder.MONTH_FIRST)


def _month(found: re.Match[str]) -> Period | None:
    month = int(found["month"])
    return Period.of_month(_year(found), month) if 1 <= month <= _MONTHS_IN_A_YEAR else None


def _quarter(found: re.Match[str]) -> Period:
    return Period.of_quarter(_year(found), int(found["quarter"]))


def _week(found: re.Match[str]) -> Period | None:
    try:
        return Period.of_day(date.fromisocalendar(_year(found), int(found["week"]), 1))
    except ValueError:
        return None


def _epoch(found: re.Match[str]) -> Period:
    moment = datetime.fromtimestamp(int(found["seconds"]), UTC)
    return Period.of_hour(moment, moment.hour)


_WEEK = r"(?<![a-z])(?:week|wk|kw|w)[-_ ]?(?P<week>\d\d?)(?!\d)"
_SHORT_YEAR = r"(?P<year>(?:19|20)?\d\d)(?!\d)"
_SPELLINGS: tuple[tuple[str, Callable[[re.Match[str]], Period | None]], ...] = (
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
    (rf"{_YEAR}(?!\d)", lambda found: Period(_year(found))),
    (rf"FY[-_ ]?{_SHORT_YEAR}", lambda found: Period(_year(found))),
    (_NAMED, lambda found: Period.of_month(0, int(found["month"]))),
    (r"(?<![a-z])Q(?P<quarter>[1-4])(?!\d)", lambda found: Period.of_quarter(0, int(found["quarter"]))),
)


@lru_cache(maxsize=1)
def _compiled() -> list[tuple[re.Pattern[str], Callable[[re.Match[str]], Period | None]]]:
    return [(re.compile(spelling, re.IGNORECASE), read) for spelling, read in _SPELLINGS]


def period_in(text: str, doubtful_months: bool = False) -> Period | None:
    if text.isdecimal() and text[:2] not in _CENTURIES and not (text[7:] and _OTHER_FIGURES.match(text)):
        return None  # Most runs of digits are counters.
    return _period_spelt(text, doubtful_months)


@lru_cache(maxsize=65536)
def _period_spelt(text: str, doubtful_months: bool) -> Period | None:
    months = ALL_MONTHS if doubtful_months else MONTHS

    def numbered(word: re.Match[str]) -> str:
        if month := months.get(word[0].lower()):
            return f"<{month}>"
        return "Q" if word[0].lower() in QUARTER_WORDS else word[0]

    text = _LETTERS.sub(numbered, text.replace("<", " "))
    for spelling, read in _compiled() if _SIGN_OF_A_DATE.search(text) else ():
        found = spelling.search(text)
        while found:
            if period := read(found):
                return period
            found = spelling.search(text, found.start() + 1)
    return None


@lru_cache(maxsize=65536)
def with_number(period: Period, number: int) -> Period | None:
    """A year with its month, a month with its day, or a day with its hour."""
    if period.grain is Grain.YEAR:
        return Period.of_month(period.year, number) if 1 <= number <= _MONTHS_IN_A_YEAR else None
    if period.grain is Grain.MONTH:
        return _day(period.year, period.month, number)
    takes_hour = period.grain is Grain.DAY and not period.day_order and number < _HOURS_IN_A_DAY
    return Period.of_hour(period.first_day, number) if takes_hour else None


def within(outer: Period | None, inner: Period | None, outer_is_firm: bool = False) -> Period | None:
    """The period of something dated `inner` that lies in something dated `outer`."""
    if inner is None:
        return outer
    if not inner.year:
        return replace(inner, year=outer.year) if outer and outer.grain <= Grain.QUARTER else outer
    return inner if outer is None else _more_telling(outer, inner, outer_is_firm)


@lru_cache(maxsize=65536)
def _more_telling(outer: Period, inner: Period, outer_is_firm: bool) -> Period | None:
    if inner.day_order and outer.grain is not Grain.YEAR:
        fitting = {reading for reading in inner.readings() if reading and outer.holds(reading)}
        if len(fitting) == 1:
            return fitting.pop()
    if outer.holds(inner):
        return inner
    return outer if outer_is_firm or inner.holds(outer) else inner


def settle_day_order(periods: Iterable[Period]) -> dict[Period, Period | None]:
    """One reading for each two-way date of a series: the order that fits them all, else the tighter run."""
    readings = {period: period.readings() for period in periods if period.day_order}

    def misfit(order: int) -> tuple[int, int]:
        days = [day.first_day.toordinal() for both in readings.values() if (day := both[order])]
        return len(readings) - len(days), max(days, default=0) - min(days, default=0)

    order = min((0, 1), key=misfit)
    return {period: both[order] or both[1 - order] for period, both in readings.items()}
