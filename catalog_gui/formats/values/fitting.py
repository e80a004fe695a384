"""The type and spelling that all of some values fit. One expression runs over them, joined, which is fast."""

import re
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.hints import Hint
from catalog_gui.formats.values.spellings import (
    MOMENTS,
    NUMBERS,
    UNSETTLED,
    YES,
    ZONED,
    Spelling,
    spelling_of,
)
from catalog_gui.model.schema import FieldType
from catalog_gui.model.types import wider_type
from catalog_gui.model.word_lists.months import ALL_MONTHS

INT64 = range(-(2**63), 2**63)
FLOAT_DIGITS = 15  # A float holds any number of this many.


class Clue(Enum):
    """What a column has seen that its type and spelling don't say."""

    # Where three digits follow every mark:
    SHORT_WHOLES = auto()  # `1.257` beside `980`.
    GROUPED = auto()  # `1.250` beside `980`. No program writes decimals both ways.
    # Where it stays text:
    EXPONENTS_OR_CODES = auto()  # `12E3`
    SIGNS_OR_CODES = auto()  # `65-`
    DATES_OR_CODES = auto()  # `10-11-12`
    MOSTLY_NUMBERS = auto()
    MOSTLY_DATES = auto()
    MOSTLY_TIMES = auto()
    MOSTLY_TRUTH_VALUES = auto()


class ColumnType(NamedTuple):
    type: FieldType
    spelling: str = ""  # The text of a `Spelling`.
    null_words: frozenset[str] = frozenset()  # Those that stand for "no value" in it, but the empty text.
    scale: int | None = None  # Of a decimal.
    clue: Clue | None = None

    def spelt(self, **parts: str) -> "ColumnType":
        return self._replace(spelling=str(spelling_of(self.spelling)._replace(**parts)))


TEXT = ColumnType(FieldType.STRING)
BOOLEAN = ColumnType(FieldType.BOOLEAN)
PLAIN_INTEGER = ColumnType(FieldType.INTEGER)
PLAIN_FLOAT = ColumnType(FieldType.FLOAT)
ISO_DATES = (
    ColumnType(FieldType.DATE),
    ColumnType(FieldType.TIMESTAMP),
    ColumnType(FieldType.TIMESTAMP, ZONED),
)
_NUMBER_KINDS = tuple(
    ColumnType(type, form)
    for form in spellings.NUMBER_MARKS
    for type in (FieldType.INTEGER, FieldType.FLOAT)
    if form not in (spellings.ZERO_PADDED, spellings.PRESUMED_POINT, spellings.PRESUMED_THOUSANDS)
)
_COMPACT_DATES = tuple(ColumnType(FieldType.DATE, form) for form in spellings.COMPACT_DATES)

STARTS_A_VALUE = re.compile(
    rf"[-+(\u2212\u2013.,]{{0,2}}(?:(?:{spellings.UNIT})[{spellings.SPACES}]*[-(.]?)?[0-9]"
    rf"|(?i:[-+]?inf(?:inity)?$|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? .*[0-9]"
    rf"|(?:{'|'.join(sorted(spellings.BOOLEAN_WORDS))})$)|(?P<month>[^\W\d]{{3,10}})\.?[- ][0-9]"
).match
_DATE_MARKS = "-/., :T年月日de"
_NUMBER_CHARACTERS = re.compile(r"[-+0-9.,'’ \u00a0\u202f()\u2212\u2013eE]+|[-+]?(?i:inf(inity)?)").fullmatch
ANY_UNIT = re.compile(spellings.UNIT)
_MINUS_SIGNS = re.compile(spellings.MINUS_SIGNS)
_ACCOUNTING_NEGATIVE = re.compile(spellings.ACCOUNTING_NEGATIVE)
_IP_ADDRESS = re.compile(r"([12]?[0-9]{1,2}\.){3}[12]?[0-9]{1,2}").fullmatch
_HAS_ISO_DAY = re.compile("\n[0-9]{4}-[0-9]{2}-").search
_LOCAL_ISO = re.compile(spellings.LOCAL_ISO).fullmatch
_NOT_STRICT_ISO = re.compile(rf"\n(?!{spellings.STRICT_ISO}\n|\Z)").search
_ZONE_AT_THE_END = re.compile(
    f"(?:(?<=:[0-9]{{2}})|(?<=[AaPp][Mm])|(?<=m[.]))(?:{spellings.ZONE}|{spellings.NAMED_ZONE})(?=\n)"
).sub
EITHER_MARK = re.compile(r"\n*+(?:[-+]?+(?:[1-9][0-9]{0,2}+(?:[.,][0-9]{3})?+|0)\n++)++\Z").match
_LONGEST_UNBROKEN_DATE = 30  # A longer word is a hash, for which no expression of a date need be compiled.
_DIGIT_RUNS = re.compile("[0-9]+").findall

_ENOUGH_SIGNS = 6  # So many different numbers that end in a dash are no ranges.
_ENOUGH_DATES = 10  # So many different codes would not all be valid dates.
_MONTHS_OF_A_SERIES = 4  # Quarters have the fewest.


def fitting_type(values: set[str], hint: Hint, year_first: bool | None) -> ColumnType:
    kind, joined = written_type(values, hint, year_first)
    if kind is None:
        return _beside_iso(values, hint, year_first) if _HAS_ISO_DAY(joined) else TEXT
    if kind.type in NUMBERS:
        if hint.code and not all(value.lstrip("-").replace(".", "", 1).isdigit() for value in values):
            return TEXT
        if kind == PLAIN_INTEGER:
            kind = _checked_signs(values)
        elif "\n-" in joined and any(text.endswith("00-") for text in values) and _is_a_lower_bound(values):
            return TEXT
        return checked_number(kind, values, joined, hint) if kind.type in NUMBERS else kind
    if kind.type is FieldType.TIME and hint.span and joined.count(":") == len(values):
        return TEXT
    if kind.type in (FieldType.TIME, FieldType.TIMESTAMP) and re.search(spellings.NANOSECONDS, joined):
        kind = kind.spelt(nanoseconds=YES)
    return _checked_date(kind, values, joined, hint, year_first) if kind.type in MOMENTS else kind


def _beside_iso(values: set[str], hint: Hint, year_first: bool | None) -> ColumnType:
    """Where rows came from two programs, or a spreadsheet rewrote the dates that it understood."""
    iso = set(filter(_LOCAL_ISO, values))
    if not iso or iso == values:
        return TEXT
    plain, other = fitting_type(iso, hint, year_first), fitting_type(values - iso, hint, year_first)
    spelling = spelling_of(other.spelling)
    if not {plain.type, other.type} <= MOMENTS or spelling.is_zoned or spelling.zone:
        return TEXT
    return other._replace(type=wider_type(plain.type, other.type)).spelt(iso_too=YES)


def compact_date_type(numbers: Collection[float], hint: Hint) -> ColumnType | None:
    """For whole numbers that are stored as such."""
    if not hint.date or not numbers or len(str(int(next(iter(numbers))))) != len("20240131"):
        return None
    return _first_fit(_COMPACT_DATES[:1], _joined(str(int(number)) for number in set(numbers)))


def spellings_of(text: str, hint: Hint, year_first: bool | None) -> list[ColumnType]:
    """All the ways to write a column in which this value could stand, the commonest first."""
    if not may_be_typed(text):
        return []
    if text.lower() in spellings.BOOLEAN_WORDS:
        return [BOOLEAN]
    unit = sign[0] if (sign := ANY_UNIT.search(text)) else ""
    if unit or _NUMBER_CHARACTERS(text):
        numbers = [kind.spelt(unit=unit) for kind in _NUMBER_KINDS if kind.type is FieldType.FLOAT]
        if numbers := [kind for kind in numbers if written_as(kind)(text)]:
            return [*(kind for kind in _COMPACT_DATES if hint.date and written_as(kind)(text)), *numbers]
    return [kind for kind in _date_kinds(_date_marks(text), bool(year_first)) if written_as(kind)(text)]


@cache
def written_as(kind: ColumnType) -> Callable[[str], object]:
    """Tells whether a value could stand in such a column."""
    fits = re.compile(spellings.written_expression(kind.type, spelling_of(kind.spelling))).fullmatch
    if not (dropped := spellings.dropped_expression(kind.type, spelling_of(kind.spelling))):
        return fits
    is_impossible = re.compile(dropped).fullmatch
    return lambda text: fits(text) and not is_impossible(text)


def survives_as_float(plain: str) -> bool:
    """True also of a float that its writer printed to more digits than it needs: 0.10000000000000001."""
    number = float(plain)
    if repr(number) == plain:
        return True
    exact = Decimal(plain)
    digits = len("".join(map(str, exact.as_tuple().digits)).rstrip("0"))
    return not exact.is_finite() or exact in (
        Decimal(f"{number:.{max(digits - 1, 0)}e}"),
        Decimal(repr(number)),
    )


def scale_of(numbers: Iterable[str | Decimal]) -> int:
    exponents = (Decimal(number).as_tuple().exponent for number in numbers)
    return max([0, *(-exponent for exponent in exponents if isinstance(exponent, int))])


def may_be_typed(text: str) -> bool:
    if len(text) > _LONGEST_UNBROKEN_DATE and text.isalnum() and not _NUMBER_CHARACTERS(text):
        return False
    start = STARTS_A_VALUE(text)
    return start is not None and (start.lastindex is None or start["month"].lower() in ALL_MONTHS)


def written_type(values: set[str], hint: Hint, year_first: bool | None) -> tuple[ColumnType | None, str]:
    """The first that all values fit, and the values joined: numbers with a plain minus and no unit."""
    # Any value will do for these quick exits: none changes the answer.
    one = next(iter(values))
    if not may_be_typed(one):
        return None, ""
    if one.lower() in spellings.BOOLEAN_WORDS:
        return BOOLEAN if _are_booleans(values) else None, ""
    joined = _joined(values)
    if joined.count("\n") != len(values) + 1:
        return None, ""
    commonest = (*(_COMPACT_DATES if hint.date else ()), PLAIN_INTEGER, PLAIN_FLOAT, *ISO_DATES)
    kind = _first_fit(commonest, joined)
    if kind or not all(map(may_be_typed, values)):
        return kind, joined
    if sign := ANY_UNIT.search(one):
        return _type_with_unit(values, sign[0])
    if all(map(_NUMBER_CHARACTERS, values)) and (number := _number_type(values, joined))[0]:
        return number
    marks = _date_marks(joined)
    kinds = _date_kinds(marks, bool(year_first))
    kind = _first_fit(kinds, joined)
    if kind is None and ":" in marks and (local := _ZONE_AT_THE_END("", joined)) != joined:
        kind = _first_fit((one for one in kinds if one.type is FieldType.TIMESTAMP), local)
        return kind and kind.spelt(zone=UNSETTLED), local
    return kind, joined


def _plain_minus(text: str) -> str:
    return _ACCOUNTING_NEGATIVE.sub(r"-\1\2", _MINUS_SIGNS.sub("-", text))


def _are_booleans(values: set[str]) -> bool:
    words = {value.lower() for value in values}
    if values == {"NO"}:  # Norway.
        return False
    return any(words.issubset(pair) for pair in spellings.WORD_PAIRS) or any(
        words == set(pair) for pair in spellings.SHORT_PAIRS
    )


def _type_with_unit(values: set[str], unit: str) -> tuple[ColumnType | None, str]:
    sign = re.compile(spellings.unit_expression(unit))
    if any(
        len(sign.findall(value)) != 1 or re.search(f"[0-9]{sign.pattern}[0-9]", value) for value in values
    ):
        return None, ""
    bare = {sign.sub("", value) for value in values}
    kind, joined = _number_type(bare, _joined(bare))
    return kind and kind.spelt(unit=unit), joined


def _number_type(values: set[str], joined: str) -> tuple[ColumnType | None, str]:
    if all(value[:1] == "(" for value in values) or all(map(_IP_ADDRESS, values)):
        return None, ""
    joined = _plain_minus(joined)
    kind = _first_fit(_NUMBER_KINDS, joined)
    if kind and kind.type is FieldType.INTEGER and " " in kind.spelling:
        return None if set(map(len, values)) == {len("612 345 678")} else kind, joined  # Phone numbers.
    return kind, joined


def checked_number(kind: ColumnType, values: Collection[str], joined: str, hint: Hint) -> ColumnType:
    """The values fit the kind. It stands unless it would lose something, or they fit another as well."""
    if hint.code and kind.type is FieldType.FLOAT and re.search(r"\.[0-9]+0\n", joined):
        return TEXT
    if EITHER_MARK(joined) and ("." in joined or "," in joined):
        return _with_either_mark(kind, joined.split())
    thousands, point = spellings.NUMBER_MARKS[spelling_of(kind.spelling).form]
    if kind.type is FieldType.FLOAT and point not in joined and not re.search("[eE][-+]|[iI]", joined):
        # Digits alone are a float only when they are too many for an integer.
        is_short = "e" in joined.lower() and max(map(len, values)) <= FLOAT_DIGITS
        return TEXT._replace(clue=Clue.EXPONENTS_OR_CODES) if is_short else TEXT
    if max(map(len, values)) <= FLOAT_DIGITS:
        return kind
    plain = joined.translate(str.maketrans(point, ".", thousands)).split()
    if kind.type is FieldType.INTEGER:
        return kind if all(int(number) in INT64 for number in plain) else TEXT
    if all(len(number) <= FLOAT_DIGITS or survives_as_float(number) for number in plain):
        return kind
    return kind._replace(type=FieldType.DECIMAL, scale=scale_of(plain))


def _checked_signs(wholes: set[str]) -> ColumnType:
    """Accounting programs write 1250- for -1250, but 65- may be the ages from 65 up."""
    trailing = [text for text in wholes if text.endswith("-")]
    if not trailing:
        return PLAIN_INTEGER
    if len(trailing) < _ENOUGH_SIGNS and max(map(len, trailing)) <= len("100-"):
        return TEXT._replace(clue=Clue.SIGNS_OR_CODES)
    return PLAIN_INTEGER.spelt(trailing_minus=YES)


def _is_a_lower_bound(numbers: set[str]) -> bool:
    """A census writes `2,500-` for all that is less than that, and no figure of its column is."""
    first, *others = sorted(numbers, key=lambda text: (len(text.rstrip("-")), text))
    return (
        first.endswith("-") and bool(others) and all(text[0].isdigit() and "-" not in text for text in others)
    )


def _with_either_mark(kind: ColumnType, numbers: list[str]) -> ColumnType:
    wholes = [abs(int(number)) for number in numbers if number.lstrip("-+").isdigit()]
    ends_in_zero = any(number[-1] == "0" and not number.lstrip("-+").isdigit() for number in numbers)
    clue = Clue.SHORT_WHOLES if any(wholes) else None
    if ends_in_zero and any(whole >= 10 for whole in wholes):
        clue = Clue.GROUPED
    form = spellings.PRESUMED_POINT if kind.type is FieldType.FLOAT else spellings.PRESUMED_THOUSANDS
    return kind.spelt(form=form)._replace(clue=clue)


def _checked_date(
    kind: ColumnType, values: set[str], joined: str, hint: Hint, year_first: bool | None
) -> ColumnType:
    spelling = spelling_of(kind.spelling)
    form = spelling.date_form
    if _impossible_day_finder(form)(joined):
        return TEXT
    if not form and kind.type is FieldType.TIMESTAMP and _NOT_STRICT_ISO(joined):
        return kind.spelt(form="%Y-%m-%d" + spelling.form)
    is_bare = kind.type is FieldType.DATE and not hint.date
    if "%y" in form:
        parts = list(zip(*(_DIGIT_RUNS(value) for value in values), strict=False))
        written = parts[0 if form[1] == "y" else 1 if "%b" in form else 2]
        years = {int(year) for year in written if len(year) == len("99")}
        may_start_with_year = year_first is None and _may_start_with_year(kind, spelling, parts, joined)
        if (
            is_bare
            and form in spellings.CODE_LIKE_DATES
            and (may_start_with_year or len(values) < _ENOUGH_DATES)
        ):
            return TEXT._replace(clue=Clue.DATES_OR_CODES)
        kind = kind.spelt(first_year=_first_year(years, hint), year_first=UNSETTLED * may_start_with_year)
    if form in spellings.DAY_FIRST and "." not in form:
        either = spellings.with_open_order(spelling.form)
        if _first_fit([ColumnType(kind.type, spellings.with_order(either, day_first=False))], joined):
            return kind.spelt(form=_order_of_a_series(either, values))
    return kind


def _may_start_with_year(
    kind: ColumnType, spelling: Spelling, parts: list[tuple[str, ...]], joined: str
) -> bool:
    """24/01/05 to 24/01/31: the days of a column vary more than its years. With hyphens, both are common."""
    form = spelling.date_form
    if "%b" in form or form in spellings.SHORT_YEAR_FIRST:
        return False
    mark = form[2]
    other = ColumnType(kind.type, spelling.form.replace(form, mark.join(("%y", "%m", "%d"))))
    firsts, lasts = len(set(parts[0])), len(set(parts[2]))
    return (firsts < lasts or (firsts == lasts and mark == "-")) and bool(_first_fit([other], joined))


def _first_year(years: set[int], hint: Hint) -> str:
    usual = spellings.USUAL_YEARS
    if hint.birth:
        return str(usual.stop - 100) if min(years, default=0) >= usual.stop % 100 else UNSETTLED
    return "" if all(1900 + year in usual or 2000 + year in usual for year in years) else UNSETTLED


def _order_of_a_series(either: str, values: set[str]) -> str:
    """The firsts of the months of several years are not the first days of each January."""
    if either.startswith(UNSETTLED * 2):
        return either
    parts = zip(*(_DIGIT_RUNS(value) for value in values), strict=False)
    firsts, seconds, years = (set(map(int, next(parts))) for _ in range(3))
    if len(years) > 1 and firsts == seconds == {1}:
        return either.replace(UNSETTLED, spellings.FIRST)
    if len(years) > 1 and {1} in (firsts, seconds) and len(firsts | seconds) >= _MONTHS_OF_A_SERIES:
        return spellings.with_order(either, day_first=firsts == {1})
    return either


def _date_marks(text: str) -> frozenset[str]:
    return frozenset(mark for mark in _DATE_MARKS if mark in text)


@cache
def _date_kinds(marks: frozenset[str], year_first: bool) -> list[ColumnType]:
    """Those that text with these marks could be. Each expression is compiled on first use, which is slow."""
    forms = (*(spellings.SHORT_YEAR_FIRST if year_first else ()), *spellings.DATE_FORMS)
    possible = [one for one in forms if marks.issuperset(re.sub("%.", "", one))]
    dates = [ColumnType(FieldType.DATE, one) for one in possible]
    timed = possible if ":" in marks or marks >= {" ", "."} else []
    timed += spellings.COMPACT_DATES[:1] * ("T" in marks or marks >= {" ", ":"})
    timestamps = (ColumnType(FieldType.TIMESTAMP, one + zone) for one in timed for zone in ("", ZONED))
    return [*([ColumnType(FieldType.TIME)] if ":" in marks else dates), *timestamps]


def _joined(values: Iterable[str]) -> str:
    return "\n" + "\n".join(values) + "\n"


def _first_fit(kinds: Iterable[ColumnType], joined: str) -> ColumnType | None:
    for kind in kinds:
        if not _misfit_finder(kind)(joined):
            return kind
    return None


@cache
def _misfit_finder(kind: ColumnType) -> Callable[[str], re.Match[str] | None]:
    expression = spellings.unnamed(spellings.expression_of(kind.type, kind.spelling))
    return re.compile(rf"\n(?!(?:{expression})\n|\Z)").search


@cache
def _impossible_day_finder(form: str) -> Callable[[str], re.Match[str] | None]:
    return re.compile("\n" + spellings.impossible_day_expression(form)).search
