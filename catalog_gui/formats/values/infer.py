"""What one column of text says of its own type, with its marks for no value."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.fitting import (
    BOOLEAN,
    EITHER_MARK,
    ISO_DATES,
    PLAIN_FLOAT,
    PLAIN_INTEGER,
    STARTS_A_VALUE,
    TEXT,
    Clue,
    ColumnType,
    checked_number,
    fitting_type,
    may_be_typed,
    written_type,
)
from catalog_gui.formats.values.hints import NO_HINT, Hint
from catalog_gui.formats.values.majority import mixed_type
from catalog_gui.formats.values.spellings import (
    MOMENTS,
    NULL_WORDS,
    NUMBERS,
    SURE_NULLS,
    YES,
)
from catalog_gui.model.schema import FieldType

_MAY_BE_DATE = re.compile(
    r"[0-9]{1,4}[-/. 年]\w{1,10}[-/. 月][0-9]|[0-9]{1,2}\w{0,2}\.? \w.{2,16} [0-9]{4}"
    r"|[A-Za-z]{3,9}[-., ].{,26}[0-9]{4}"
).match
_FORMULA = re.compile(spellings.TEXT_FORMULA, re.MULTILINE).search
_LONGEST_VALUE = 60
# Alone in a column, a statistics program's dot and a formula's error say no more of its type than `NA` does.
_NO_TEXT = SURE_NULLS | {".", ".."} | {word for word in NULL_WORDS if word[:1] == "#" and word.endswith("!")}
_FIGURES_BESIDE_A_LETTER = 3  # An `x` among fewer different numbers is a tick or a result.

# What programs write, told in one pass. Each is a part of what `written_type` would give the same type.
# A leap day takes a closer look.
_ISO_DAY = "[0-9]{4}-(?:0[1-9]|1[0-2])-(?:1[0-9]|2[0-8]|0[1-9]|(?<!02-)(?:29|30)|(?<!0[2469]-|11-)31)"
_ISO_MOMENT = _ISO_DAY + r"[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6}+)?+"
_TIDY_VALUES = {
    PLAIN_INTEGER: "-?+(?:[1-9][0-9]{0,17}+|0)",
    PLAIN_FLOAT: r"-?+(?:[1-9][0-9]{0,7}+|0)(?:\.[0-9]{0,7}+|)",  # No more digits than a float holds.
    **dict(zip(ISO_DATES, (_ISO_DAY, _ISO_MOMENT, f"{_ISO_MOMENT}Z"), strict=True)),
    BOOLEAN: "true|false|True|False",
}
_TIDY_KINDS = dict[int | None, ColumnType](enumerate(_TIDY_VALUES, 1))
_TIDY_COLUMN = re.compile("|".join(rf"\n*+(?:(?:{one})\n++)++()\Z" for one in _TIDY_VALUES.values())).match


def column_type(
    values: Sequence[str], hint: Hint = NO_HINT, year_first: bool | None = None, figures: int = 0
) -> ColumnType:
    """The narrowest type that loses nothing of any value. It is `null` when there is no value.

    `figures` counts the cells of a sheet's column that are stored as numbers, and so are not among these.
    """
    joined = "\n".join(values) + "\n"
    # A look at three values will do for most text, and sees past a remark at the top of a column of figures.
    if joined[0] >= "A" and values[-1] >= "A" <= (middle := values[len(values) // 2]) and not figures:
        first = values[0].rstrip()
        has_values = (
            first in NULL_WORDS or STARTS_A_VALUE(first) or (middle[-4:].isdigit() and may_be_typed(middle))
        )
        if not has_values and "\\" not in joined and "=" not in joined:
            return TEXT
    if (tidy := _TIDY_COLUMN(joined)) and joined.count("\n") == len(values):
        kind = _TIDY_KINDS[tidy.lastindex]
        if kind is PLAIN_FLOAT and (hint.code or EITHER_MARK(joined)):
            return checked_number(kind, values, joined, hint)
        if kind is not PLAIN_INTEGER or not hint.date:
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
    return kind if kind.type in MOMENTS or kind.clue in (Clue.DATES_OR_CODES, Clue.MOSTLY_DATES) else None


def is_value(text: str) -> bool:
    """Whether a trimmed cell is a number, a date, a time or a truth value, and so hardly a name."""
    return text.isdigit() or (len(text) < _LONGEST_VALUE and may_be_typed(text) and _is_typed(text))


@lru_cache(maxsize=4096)
def _is_typed(text: str) -> bool:
    return written_type({text}, NO_HINT, None)[0] is not None


def _untidy_type(values: Sequence[str], hint: Hint, year_first: bool | None, figures: int) -> ColumnType:
    distinct = set(map(str.strip, values))
    nulls = NULL_WORDS.intersection(distinct)
    if hint.date and spellings.NO_DATE in distinct:
        nulls |= {spellings.NO_DATE}
    distinct -= nulls
    if distinct:
        kind = fitting_type(distinct, hint, year_first)
    else:
        kind = ColumnType(FieldType.NULL) if figures or nulls <= _NO_TEXT else TEXT
    if not _are_missing(nulls, kind, distinct, figures):
        kind = TEXT
    if kind.type is FieldType.STRING and _FORMULA("\n".join(values)):
        kind = TEXT.spelt(formulas=YES)
    elif kind is TEXT and not figures:
        kind = mixed_type(values, hint, year_first)
    if kind.type is FieldType.STRING:
        nulls &= spellings.TEXT_NULLS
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
