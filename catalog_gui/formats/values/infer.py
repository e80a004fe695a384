"""What one column of text says of its own type. One expression runs over the joined column, which is fast."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.hints import NO_HINT, Hint
from catalog_gui.formats.values.spellings import (
    MOMENTS,
    NULL_WORDS,
    NUMBERS,
    SURE_NULLS,
    UNSETTLED,
    YES,
    ZONED,
    Spelling,
    spelling_of,
)
from catalog_gui.model.schema import FieldType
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


class ColumnType(NamedTuple):
    type: FieldType
    spelling: str = ""  # The text of a `Spelling`.
    null_words: frozenset[str] = frozenset()  # Those that stand for "no value" in it, but the empty text.
    scale: int | None = None  # Of a decimal.
    clue: Clue | None = None

    def spelt(self, **parts: str) -> "ColumnType":
        return self._replace(spelling=str(spelling_of(self.spelling)._replace(**parts)))


TEXT = ColumnType(FieldType.STRING)
_BOOLEAN = ColumnType(FieldType.BOOLEAN)
_PLAIN_INTEGER = ColumnType(FieldType.INTEGER)
_PLAIN_FLOAT = ColumnType(FieldType.FLOAT)
_ISO_DATES = (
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

_BOOLEAN_WORDS = frozenset(word for pair in spellings.WORD_PAIRS + spellings.SHORT_PAIRS for word in pair)
_STARTS_A_VALUE = re.compile(
    rf"[-+(\u2212\u2013.,]{{0,2}}(?:(?:{spellings.UNIT})[{spellings.SPACES}]*[-(.]?)?[0-9]"
    rf"|(?i:[-+]?inf(?:inity)?$|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? .*[0-9]"
    rf"|(?:{'|'.join(sorted(_BOOLEAN_WORDS))})$)|(?P<month>[^\W\d]{{3,10}})\.?[- ][0-9]"
).match
_MAY_BE_DATE = re.compile(
    r"[0-9]{1,4}[-/. 年]\w{1,10}[-/. 月][0-9]|[0-9]{1,2}\w{0,2}\.? \w.{2,16} [0-9]{4}"
    r"|[A-Za-z]{3,9}[-., ].{,14}[0-9]{4}"
).match
_DATE_MARKS = "-/., :T年月日de"
_LONGEST_VALUE = 60
_NUMBER_CHARACTERS = re.compile(r"[-+0-9.,'’ \u00a0\u202f()\u2212\u2013eE]+|[-+]?(?i:inf(inity)?)").fullmatch
_UNIT = re.compile(spellings.UNIT)
_FIGURE = re.compile(spellings.ANY_FIGURE).fullmatch
_MINUS_SIGNS = re.compile(spellings.MINUS_SIGNS)
_ACCOUNTING_NEGATIVE = re.compile(spellings.ACCOUNTING_NEGATIVE)
_IP_ADDRESS = re.compile(r"([12]?[0-9]{1,2}\.){3}[12]?[0-9]{1,2}").fullmatch
_FORMULA = re.compile(spellings.TEXT_FORMULA, re.MULTILINE).search
_NOT_STRICT_ISO = re.compile(rf"\n(?!{spellings.STRICT_ISO}\n|\Z)").search
_ZONE_AT_THE_END = re.compile(f"(?<=:[0-9]{{2}}){spellings.ZONE}(?=\n)").sub
# House 12a, grade KG, ages 76-84 and their total: among numbers, these are values too.
_CODE = re.compile(
    r"(?=.*[0-9])(?=.*[A-Za-z])[\w/-]+|[A-Z]{1,3}|\(?[0-9]+ ?[-–/] ?[0-9]+\)?|[0-9]+\+"
    r"|[0-9]+(, [0-9]+)+"
    r"|(?i:total|all|tod[ao]s|tous|alle|gesamt|insgesamt)"
).fullmatch
# `2014 (p)`, `>10`, `0.55**` and `1 - never` have their figure. `12..5` may be a slip.
_QUALIFIED_FIGURE = re.compile(r"(?s)(?=.*[0-9])(?=.*[^-0-9.,/ ])").match
_ABBREVIATED_REMARKS = frozenset({"NR", "NS", "NP", "NC", "NE", "TBD", "TBC", "DNF", "DNS", "BDL", "LOD"})
_DIGIT_RUNS = re.compile("[0-9]+").findall

_MOSTLY = 0.8  # The share of numbers at which the other values may be remarks, such as "withheld".
_NEARLY_ALL = 0.96
_ENOUGH_NUMBERS = 6
_SOME, _FEW_NUMBERS, _FEW_REMARKS = 0.4, 3, 2  # Fewer will do, all different, beside the same word or two.
_ENOUGH_DATES = 10  # So many different codes would not all be valid dates.
_MONTHS_OF_A_SERIES = 4  # Quarters have the fewest.
_FIGURES_BESIDE_A_LETTER = 3  # An `x` among fewer different numbers is a tick or a result.

# What programs write, told in one pass. Each is a part of what `_written_type` would give the same type.
_ISO_DAY = "[0-9]{4}-(?:0[1-9]|1[0-2])-(?:[12][0-9]|0[1-9]|3[01])"
_ISO_MOMENT = _ISO_DAY + r"[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6}+)?+"
_TIDY_VALUES = {
    _PLAIN_INTEGER: "-?+(?:[1-9][0-9]{0,17}+|0)",
    _PLAIN_FLOAT: r"-?+(?:[1-9][0-9]{0,7}+|0)(?:\.[0-9]{0,7}+|)",  # No more digits than a float holds.
    **dict(zip(_ISO_DATES, (_ISO_DAY, _ISO_MOMENT, f"{_ISO_MOMENT}Z"), strict=True)),
    _BOOLEAN: "true|false|True|False",
}
_TIDY_KINDS = dict[int | None, ColumnType](enumerate(_TIDY_VALUES, 1))
_TIDY_COLUMN = re.compile("|".join(rf"\n*+(?:(?:{one})\n++)++()\Z" for one in _TIDY_VALUES.values())).match
_EITHER_MARK = re.compile(r"\n*+(?:[-+]?+(?:[1-9][0-9]{0,2}+(?:[.,][0-9]{3})?+|0)\n++)++\Z").match


def column_type(
    values: Sequence[str], hint: Hint = NO_HINT, year_first: bool | None = None, figures: int = 0
) -> ColumnType:
    """The narrowest type that loses nothing of any value. It is `null` when there is no value.

    `figures` counts the cells of a sheet's column that are stored as numbers, and so are not among these.
    """
    joined = "\n".join(values) + "\n"
    # A look at three values will do for most text, and sees past a remark at the top of a column of figures.
    if joined[0] >= "A" and values[-1] >= "A" <= values[len(values) // 2] and not figures:
        first = values[0].rstrip()
        if (
            first not in NULL_WORDS
            and not _STARTS_A_VALUE(first)
            and "\\" not in joined
            and "=" not in joined
        ):
            return TEXT
    if (tidy := _TIDY_COLUMN(joined)) and joined.count("\n") == len(values):
        kind = _TIDY_KINDS[tidy.lastindex]
        if kind is _PLAIN_FLOAT and (hint.code or _EITHER_MARK(joined)):
            return _checked_number(kind, values, joined, hint)
        if kind is not _PLAIN_INTEGER or not hint.date:
            return kind
    return _untidy_type(values, hint, year_first, figures)


def is_tidy(values: Sequence[str], type: FieldType) -> bool:
    """Whether each value is empty, or is of this type and written as programs write it."""
    joined = "\n".join(values) + "\n"
    return bool(_tidy_column(type).fullmatch(joined)) and joined.count("\n") == len(values)


@cache
def _tidy_column(type: FieldType) -> re.Pattern[str]:
    return re.compile(rf"\n*+(?:(?:{_TIDY_VALUES[ColumnType(type)]})\n++)*+")


def date_type(values: Sequence[str], hint: Hint) -> ColumnType | None:
    """For formats that have numbers of their own, and use text only for dates."""
    one = values[0] or max(values)
    if not _MAY_BE_DATE(one) and not (hint.date and one[:1].isdigit()):
        return None
    kind = column_type(values, hint)
    return kind if kind.type in MOMENTS or kind.clue is Clue.DATES_OR_CODES else None


def compact_date_type(numbers: Collection[float], hint: Hint) -> ColumnType | None:
    """For whole numbers that are stored as such."""
    if not hint.date or not numbers or len(str(int(next(iter(numbers))))) != len("20240131"):
        return None
    return _first_fit(_COMPACT_DATES[:1], _joined(str(int(number)) for number in set(numbers)))


def type_of_figures(values: Iterable[str], hint: Hint = NO_HINT) -> ColumnType:
    """Of those values that look like numbers."""
    figures = set(filter(_looks_like_a_figure, map(str.strip, values)))
    return _type_of(figures, hint._replace(date=False), None) if figures else ColumnType(FieldType.NULL)


def type_of_dates(values: Iterable[str], hint: Hint, year_first: bool | None = None) -> ColumnType | None:
    """Of the values that are more than words, if they are all dates."""
    dates = {text for text in map(str.strip, values) if text not in NULL_WORDS and _DIGIT_RUNS(text)}
    kind = _type_of(dates, hint, year_first) if dates else TEXT
    return kind if kind.type in MOMENTS else None


def are_remarks_among_dates(texts: Sequence[str], hint: Hint, stored: int = 0) -> bool:
    """`ongoing` or `TBD`. `stored` counts a sheet's cells that are stored as dates."""
    if not stored and not any(_MAY_BE_DATE(text.strip()) for text in (texts[0], texts[len(texts) // 2])):
        return False
    present = [text for text in map(str.strip, texts) if text not in spellings.NULLS_AMONG_DATES]
    words = [text for text in present if not _DIGIT_RUNS(text)]
    different = stored + len(set(present).difference(words))
    if not words or not _outweigh(stored + len(present) - len(words), different, words):
        return False
    return len(words) == len(present) or type_of_dates(present, hint) is not None


def is_value(text: str) -> bool:
    """Whether a trimmed cell is a number, a date, a time or a truth value, and so hardly a name."""
    return text.isdigit() or (len(text) < _LONGEST_VALUE and _may_be_typed(text) and _is_typed(text))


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


@lru_cache(maxsize=4096)
def _is_typed(text: str) -> bool:
    return _written_type({text}, NO_HINT, None)[0] is not None


def _may_be_typed(text: str) -> bool:
    start = _STARTS_A_VALUE(text)
    return start is not None and (start.lastindex is None or start["month"].lower() in ALL_MONTHS)


def _untidy_type(values: Sequence[str], hint: Hint, year_first: bool | None, figures: int) -> ColumnType:
    distinct = set(map(str.strip, values))
    nulls = NULL_WORDS.intersection(distinct)
    if hint.date and spellings.NO_DATE in distinct:
        nulls |= {spellings.NO_DATE}
    distinct -= nulls
    if distinct:
        kind = _type_of(distinct, hint, year_first)
    else:
        kind = ColumnType(FieldType.NULL) if figures or nulls <= SURE_NULLS else TEXT
    if not _are_missing(nulls, kind, distinct, figures):
        kind = TEXT
    if kind.type is FieldType.STRING:
        nulls &= spellings.TEXT_NULLS
        if _FORMULA("\n".join(values)):
            kind = TEXT.spelt(formulas=YES)
        elif kind is TEXT and not hint.code and _is_mostly_numbers(values, figures):
            kind = TEXT._replace(clue=Clue.MOSTLY_NUMBERS)
        elif kind is TEXT and are_remarks_among_dates(values, hint):
            kind = TEXT._replace(clue=Clue.MOSTLY_DATES)
    return kind._replace(null_words=nulls - {""}) if any(nulls) else kind


def _are_missing(words: frozenset[str], kind: ColumnType, others: set[str], figures: int) -> bool:
    if spellings.NO_DATE in words and kind.type is not FieldType.DATE:
        return False
    if words.isdisjoint(spellings.FIGURE_MARKS):
        return True
    if not figures and kind.type not in NUMBERS:
        return False
    if figures or words.isdisjoint(spellings.LETTER_MARKS):
        return True
    is_like_chromosomes = "X" in words and max(map(len, others)) <= len("22")
    return len(others) >= _FIGURES_BESIDE_A_LETTER and not is_like_chromosomes


def _looks_like_a_figure(text: str) -> bool:
    return bool(_FIGURE(_plain_minus(_UNIT.sub("", text).strip())))


def _plain_minus(text: str) -> str:
    return _ACCOUNTING_NEGATIVE.sub(r"-\1\2", _MINUS_SIGNS.sub("-", text))


def _outweigh(count: int, different: int, words: Sequence[str]) -> bool:
    """Whether so many figures or dates make the words among them look like remarks."""
    share = count / (count + len(words))
    is_some = share >= _SOME and different >= _FEW_NUMBERS and len(set(words)) <= _FEW_REMARKS
    return is_some or (share >= _MOSTLY and count >= _ENOUGH_NUMBERS)


def _is_mostly_numbers(values: Sequence[str], figures: int) -> bool:
    present = [text for text in map(str.strip, values) if text not in NULL_WORDS]
    may_be = sum(text[0] < "A" or text[0] in spellings.CURRENCY_SIGNS for text in present)
    if may_be + figures < _SOME * (len(present) + figures):
        return False
    numbers, has_capitals = set[str](), False
    for text in set(present):
        if _looks_like_a_figure(text):
            numbers.add(text)
        elif _CODE(text) and text not in _ABBREVIATED_REMARKS:
            if not (text.isalpha() and text.isupper()):
                return False
            has_capitals = True
    others = [text for text in present if text not in numbers]
    are_rare = len(others) <= (1 - _NEARLY_ALL) * (figures + len(present))  # Then `Z` or `NSS` is a mark.
    if (has_capitals and not are_rare) or all(map(_QUALIFIED_FIGURE, others)):
        return False
    different = 0 if any(map(_DIGIT_RUNS, set(others))) else figures + len(numbers)
    return _outweigh(figures + len(present) - len(others), different, others) and (
        not numbers or type_of_figures(numbers).type in NUMBERS
    )


def _type_of(values: set[str], hint: Hint, year_first: bool | None) -> ColumnType:
    kind, joined = _written_type(values, hint, year_first)
    if kind is None:
        return TEXT
    if kind.type in NUMBERS:
        if hint.code and not all(value.lstrip("-").replace(".", "", 1).isdigit() for value in values):
            return TEXT
        if kind == _PLAIN_INTEGER:
            kind = _checked_signs(values)
        return _checked_number(kind, values, joined, hint) if kind.type in NUMBERS else kind
    if kind.type is FieldType.TIME and hint.span and joined.count(":") == len(values):
        return TEXT
    if kind.type in (FieldType.TIME, FieldType.TIMESTAMP) and re.search(spellings.NANOSECONDS, joined):
        kind = kind.spelt(nanoseconds=YES)
    return _checked_date(kind, values, joined, hint, year_first) if kind.type in MOMENTS else kind


def _written_type(values: set[str], hint: Hint, year_first: bool | None) -> tuple[ColumnType | None, str]:
    """The first that all values fit, and the values joined: numbers with a plain minus and no unit."""
    # Any value will do for these quick exits: none changes the answer.
    one = next(iter(values))
    if not _may_be_typed(one):
        return None, ""
    if one.lower() in _BOOLEAN_WORDS:
        return _BOOLEAN if _are_booleans(values) else None, ""
    joined = _joined(values)
    if joined.count("\n") != len(values) + 1:
        return None, ""
    commonest = (*(_COMPACT_DATES if hint.date else ()), _PLAIN_INTEGER, _PLAIN_FLOAT, *_ISO_DATES)
    kind = _first_fit(commonest, joined)
    if kind or not all(map(_may_be_typed, values)):
        return kind, joined
    if sign := _UNIT.search(one):
        return _type_with_unit(values, sign[0])
    if all(map(_NUMBER_CHARACTERS, values)) and (number := _number_type(values, joined))[0]:
        return number
    marks = frozenset(mark for mark in _DATE_MARKS if mark in joined)
    kinds = _date_kinds(marks, bool(year_first))
    kind = _first_fit(kinds, joined)
    if kind is None and ":" in marks and (local := _ZONE_AT_THE_END("", joined)) != joined:
        kind = _first_fit((one for one in kinds if one.type is FieldType.TIMESTAMP), local)
        return kind and kind.spelt(zone=UNSETTLED), local
    return kind, joined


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


def _checked_number(kind: ColumnType, values: Collection[str], joined: str, hint: Hint) -> ColumnType:
    """The values fit the kind. It stands unless it would lose something, or they fit another as well."""
    if hint.code and kind.type is FieldType.FLOAT and re.search(r"\.[0-9]+0\n", joined):
        return TEXT
    if _EITHER_MARK(joined) and ("." in joined or "," in joined):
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
        return _PLAIN_INTEGER
    if len(trailing) < _ENOUGH_NUMBERS and max(map(len, trailing)) <= len("100-"):
        return TEXT._replace(clue=Clue.SIGNS_OR_CODES)
    return _PLAIN_INTEGER.spelt(trailing_minus=YES)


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
