"""The type of a column of text. One expression runs over the joined column, as one for each cell is slow."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.spellings import NULL_WORDS, SURE_NULLS, UNSETTLED, ZONED
from catalog_gui.model.schema import Field, FieldType, Schema

INT64 = range(-(2**63), 2**63)
NATIVE_TYPES = {
    FieldType.BOOLEAN: "boolean",
    **dict.fromkeys((FieldType.INTEGER, FieldType.FLOAT, FieldType.DECIMAL), "number"),
    **dict.fromkeys((FieldType.DATE, FieldType.TIME, FieldType.TIMESTAMP), "date"),
}


class ColumnType(NamedTuple):
    type: FieldType
    spelling: str = ""  # See `spellings`.
    null_words: frozenset[str] = frozenset()  # Those that stand for "no value" in it, but the empty text.


_TEXT = ColumnType(FieldType.STRING)
_BOOLEAN = ColumnType(FieldType.BOOLEAN)
_PLAIN_INTEGER = ColumnType(FieldType.INTEGER)
_PLAIN_FLOAT = ColumnType(FieldType.FLOAT)
_GROUPED_INTEGER = ColumnType(FieldType.INTEGER, "1,234.5")
_ISO_DATES = (
    ColumnType(FieldType.DATE),
    ColumnType(FieldType.TIMESTAMP),
    ColumnType(FieldType.TIMESTAMP, ZONED),
)
_NUMBERS = tuple(
    ColumnType(type, spelling)
    for spelling in spellings.NUMBER_MARKS
    for type in (FieldType.INTEGER, FieldType.FLOAT)
    if spelling != spellings.ZERO_PADDED
)
_COMMA_NUMBERS = tuple(kind for kind in _NUMBERS if kind.spelling.endswith(",5"))
_COMMONEST = (_PLAIN_INTEGER, _PLAIN_FLOAT, *_ISO_DATES)

_BOOLEAN_WORDS = frozenset(word for pair in spellings.WORD_PAIRS + spellings.SHORT_PAIRS for word in pair)
_MAY_BE_TYPED = re.compile(
    rf"[-+(\u2212\u2013.,]{{0,2}}[0-9]|(?i:[-+]?inf(inity)?$|(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? .*[0-9]"
    rf"|({'|'.join(spellings.MONTHS)})[a-z.]*[- ][0-9]|({'|'.join(sorted(_BOOLEAN_WORDS))})$)"
).match
_MAY_BE_DATE = re.compile(r"[0-9]{1,4}[-/. 年]\w{1,9}[-/. 月][0-9]|[A-Za-z]{3,9}[-., ].{,12}[0-9]{4}").match
_DATE_MARKS = "-/., :T年月日"
_LONGEST_VALUE = 60
_NUMBER_CHARACTERS = re.compile(r"[-+0-9.,'’ \u00a0\u202f()\u2212\u2013eE]+|[-+]?(?i:inf(inity)?)").fullmatch
_IP_ADDRESS = re.compile(r"([12]?[0-9]{1,2}\.){3}[12]?[0-9]{1,2}").fullmatch


# What programs write, told in one pass. Each is a part of what `_type_of` would give the same type.
_ISO_DAY = "[0-9]{4}-(?:0[1-9]|1[0-2])-(?:[12][0-9]|0[1-9]|3[01])"
_ISO_MOMENT = _ISO_DAY + r"[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,9}+)?+"
_TIDY_VALUES = {
    _PLAIN_INTEGER: "-?+(?:[1-9][0-9]{0,17}+|0)",
    _PLAIN_FLOAT: r"-?+(?:[1-9][0-9]{0,14}+|0)(?:\.[0-9]*+|)",
    **dict(zip(_ISO_DATES, (_ISO_DAY, _ISO_MOMENT, f"{_ISO_MOMENT}Z"), strict=True)),
    _BOOLEAN: "true|false|True|False",
}
_TIDY_KINDS = dict[int | None, ColumnType](enumerate(_TIDY_VALUES, 1))
_TIDY_COLUMN = re.compile("|".join(rf"\n*+(?:(?:{one})\n++)++()\Z" for one in _TIDY_VALUES.values())).match


def column_type(values: Sequence[str]) -> ColumnType:
    """The narrowest type that loses nothing of any value. It is `null` when there is no value."""
    joined = "\n".join(values) + "\n"
    if joined[0] >= "A" and "\\" not in joined and _is_a_word(values[0]):
        return _TEXT
    if (tidy := _TIDY_COLUMN(joined)) and joined.count("\n") == len(values):
        return _TIDY_KINDS[tidy.lastindex]
    distinct = set(map(str.strip, values))
    nulls = NULL_WORDS.intersection(distinct)
    if nulls:
        distinct -= nulls
        if not distinct:
            return ColumnType(FieldType.NULL, "", nulls - {""}) if nulls <= SURE_NULLS else _TEXT
    kind = _type_of(distinct) if distinct else ColumnType(FieldType.NULL)
    if not any(nulls):
        return kind
    return kind._replace(null_words=(nulls & spellings.TEXT_NULLS if kind is _TEXT else nulls) - {""})


def column_types(
    columns: Sequence[Sequence[str]], *, continental: bool = False, day_first: bool | None = None
) -> list[ColumnType]:
    """The types of a table's columns. What one column leaves open (1,234 or 01/02/2024), the others settle.

    A table is `continental` when semicolons separate it, which spreadsheets do where the comma is the
    decimal mark and the day comes before the month.
    """
    kinds = list(map(column_type, columns))
    written = [kind.spelling for kind in kinds if kind.spelling]
    if not written:
        return kinds
    commas = any(spelling.endswith(",5") for spelling in written)
    points = any(kind.type is FieldType.FLOAT and not kind.spelling.endswith(",5") for kind in kinds)
    if day_first is None:
        day_first = spellings.day_comes_first(written)
    if day_first is None and (continental or commas):
        day_first = True
    doubtful = [_GROUPED_INTEGER[:2]] if commas or (continental and not points) else []
    doubtful += [_PLAIN_FLOAT[:2]] if commas else []
    for position, kind in enumerate(kinds):
        if UNSETTLED in kind.spelling and day_first is not None:
            kinds[position] = kind._replace(spelling=spellings.settled(kind.spelling, day_first))
        elif kind[:2] in doubtful and (other := _first_fit(_COMMA_NUMBERS, _present(columns[position]))):
            kinds[position] = other._replace(null_words=kind.null_words)
    return kinds


def declared_type(type: FieldType, found: ColumnType, values: Iterable[str]) -> ColumnType:
    """How a column spells the type that the steward says it has."""
    if NATIVE_TYPES.get(type) == NATIVE_TYPES.get(found.type):
        return found._replace(type=type)
    if NATIVE_TYPES.get(type) == "number":
        return ColumnType(type, spellings.ZERO_PADDED)
    compact = ColumnType(FieldType.DATE, spellings.COMPACT_DATE)
    if NATIVE_TYPES.get(type) == "date" and _first_fit([compact], _present(values)):
        return compact._replace(type=type)
    return ColumnType(type)


def date_type(values: Sequence[str]) -> ColumnType | None:
    """For formats that have numbers of their own, and use text only for dates."""
    if not _MAY_BE_DATE(values[0] or max(values)):
        return None
    joined = "\n".join(values) + "\n"
    tidy = joined.count("\n") == len(values) and _TIDY_COLUMN(joined)
    kind = _TIDY_KINDS[tidy.lastindex] if tidy else _type_of(set(values) - {""})
    return kind if kind.type in (FieldType.DATE, FieldType.TIMESTAMP) else None


def is_value(text: str) -> bool:
    """Whether a trimmed cell is a number, a date, a time or a truth value, and so hardly a name."""
    return text.isdigit() or (len(text) < _LONGEST_VALUE and bool(_MAY_BE_TYPED(text)) and _is_typed(text))


@lru_cache(maxsize=4096)
def _is_typed(text: str) -> bool:
    return _type_of({text}) is not _TEXT


@lru_cache(maxsize=1024)
def text_schema(
    physical_names: tuple[str, ...], types: tuple[FieldType, ...], has_names: bool = True
) -> Schema:
    """The schema of delimited text or of a sheet. Equal ones are one object."""
    fields = (
        Field(name, physical_name, type, NATIVE_TYPES.get(type, "string"))
        for name, physical_name, type in zip(field_names(physical_names), physical_names, types, strict=True)
    )
    return Schema(tuple(fields), has_names)


def expression_of(type: FieldType, spelling: str) -> str:
    if type is FieldType.TIME:
        return spellings.TIME
    if type in (FieldType.DATE, FieldType.TIMESTAMP):
        return spellings.date_expression(spelling, timed=type is FieldType.TIMESTAMP)
    return spellings.number_expression(spelling, whole=type is FieldType.INTEGER)


def _type_of(values: set[str]) -> ColumnType:
    # Any value will do for these quick exits: none changes the answer.
    one = next(iter(values))
    if not _MAY_BE_TYPED(one):
        return _TEXT
    if one.lower() in _BOOLEAN_WORDS:
        return _BOOLEAN if _are_booleans(values) else _TEXT
    joined = _joined(values)
    if joined.count("\n") != len(values) + 1:
        return _TEXT
    kind = _first_fit(_COMMONEST, joined)
    if kind is None and all(map(_MAY_BE_TYPED, values)):
        kind = _number_type(values, joined) if all(map(_NUMBER_CHARACTERS, values)) else None
        kind = kind or _date_type(joined)
    if kind and kind.type is FieldType.INTEGER and max(map(len, values)) >= 19:
        return kind if all(int(re.sub("[^0-9]", "", value)) in INT64 for value in values) else _TEXT
    return kind or _TEXT


def _is_a_word(value: str) -> bool:
    text = value.strip()
    return text not in NULL_WORDS and not _MAY_BE_TYPED(text)


def _are_booleans(values: set[str]) -> bool:
    words = {value.lower() for value in values}
    if values == {"NO"}:  # Norway.
        return False
    return any(words.issubset(pair) for pair in spellings.WORD_PAIRS) or any(
        words == set(pair) for pair in spellings.SHORT_PAIRS
    )


def _number_type(values: set[str], joined: str) -> ColumnType | None:
    if all(value[0] == "(" for value in values) or all(map(_IP_ADDRESS, values)):
        return None
    joined = re.sub(spellings.ACCOUNTING_NEGATIVE, r"-\1\2", re.sub(spellings.MINUS_SIGNS, "-", joined))
    kind = _first_fit(_NUMBERS, joined)
    if kind and kind.type is FieldType.INTEGER and " " in kind.spelling:
        return None if set(map(len, values)) == {len("612 345 678")} else kind  # Phone numbers.
    return kind


def _date_type(joined: str) -> ColumnType | None:
    kind = _first_fit(_date_kinds(frozenset(mark for mark in _DATE_MARKS if mark in joined)), joined)
    if kind and kind.spelling.removesuffix(ZONED) in spellings.DAY_FIRST and "." not in kind.spelling:
        open_spelling = spellings.unsettled(kind.spelling)
        if _first_fit([kind._replace(spelling=spellings.settled(open_spelling, day_first=False))], joined):
            return kind._replace(spelling=open_spelling)
    return kind


@cache
def _date_kinds(marks: frozenset[str]) -> list[ColumnType]:
    """Those that text with these marks could be. Each expression is compiled on first use, which is slow."""
    possible = [one for one in spellings.DATE_SPELLINGS if marks.issuperset(re.sub("%.", "", one))]
    dates = [ColumnType(FieldType.DATE, one) for one in possible]
    timed = possible if ":" in marks or marks >= {" ", "."} else []
    timed += [spellings.COMPACT_DATE] * ("T" in marks)
    timestamps = (ColumnType(FieldType.TIMESTAMP, one + zone) for one in timed for zone in ("", ZONED))
    return [*([ColumnType(FieldType.TIME)] if ":" in marks else dates), *timestamps]


def _present(values: Iterable[str]) -> str:
    return _joined(set(map(str.strip, values)) - NULL_WORDS)


def _joined(values: Iterable[str]) -> str:
    return "\n" + "\n".join(values) + "\n"


def _first_fit(kinds: Iterable[ColumnType], joined: str) -> ColumnType | None:
    for kind in kinds:
        if not _misfit_finder(kind)(joined):
            return kind
    return None


@cache
def _misfit_finder(kind: ColumnType) -> Callable[[str], re.Match[str] | None]:
    return re.compile(rf"\n(?!(?:{spellings.unnamed(expression_of(kind.type, kind.spelling))})\n|\Z)").search
