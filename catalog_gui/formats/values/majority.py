"""A column that is mostly of one type, and whether its other cells look like slips or remarks."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import chain
from typing import NamedTuple

from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.fitting import (
    ANY_UNIT,
    BOOLEAN,
    TEXT,
    Clue,
    ColumnType,
    fitting_type,
    spellings_of,
    written_as,
)
from catalog_gui.formats.values.hints import Hint
from catalog_gui.formats.values.spellings import MOMENTS, NULL_WORDS, NULLS_AMONG_DATES, NUMBERS, spelling_of
from catalog_gui.model.schema import FieldType
from catalog_gui.model.types import wider_type

# The clue for each type. Types with the same one may share a column.
MOSTLY = {
    **dict.fromkeys(NUMBERS, Clue.MOSTLY_NUMBERS),
    **dict.fromkeys(MOMENTS, Clue.MOSTLY_DATES),
    **dict.fromkeys((FieldType.TIME, FieldType.DURATION), Clue.MOSTLY_TIMES),
    FieldType.BOOLEAN: Clue.MOSTLY_TRUTH_VALUES,
}
Stored = Mapping[FieldType, int]  # Counts the cells of a sheet that are no text.

_NOTHING = ColumnType(FieldType.NULL)
_NONE_STORED: Stored = {}
_PROBES = 8  # The spellings of so many values are tried on the rest.
# The shares of odd cells up to which they are rare, few, or may still be remarks such as "withheld".
_RARE, _FEW, _REMARKS = 0.04, 0.1, 0.2
_LONE = 0.01  # Cells that say something themselves, such as `>10`, are the column's way unless this rare.
_ENOUGH_VALUES = 6
_AMOUNT = 1000  # Smaller whole numbers may be rooms, routes or answers.
_MANY, _FEW_VALUES, _FEW_REMARKS = 0.6, 3, 2  # Fewer will do, all different, beside the same word or two.

_HAS_DIGIT = re.compile("[0-9]").search
_ZERO_PADDED = re.compile("-?0[0-9]+").fullmatch
_OVER_A_DAY = re.compile("(2[4-9]|[3-9][0-9]|[0-9]{3,}):[0-5][0-9]").match
# House 12a, grade KG, ages 76-84 and their total: among numbers, these are values too.
_CODE = re.compile(
    r"(?=.*[0-9])(?=.*[A-Za-z])[\w/-]+|[A-Z]{1,3}|\(?[0-9]+ ?[-–/] ?[0-9]+\)?|[0-9]+\+"
    r"|[0-9]+((, |[|;] ?)[0-9]+)+"
).fullmatch
_TOTAL = re.compile("(?i)total|all|tod[ao]s|tous|alle|gesamt|insgesamt").fullmatch
# `2014 (p)`, `>10`, `0.55**`, `1 - never` and `2, 5` have their figure. `12..5` is a slip.
_QUALIFIED_FIGURE = re.compile(
    r"(?=.*[^-0-9.,/])[^\w]*(\([0-9]\))?[0-9][0-9.,]*+([^0-9]*|.?[(\[][0-9]{1,2}%?[)\]])"
    r"|[0-9]+((, | ?[-–/|;] ?)[0-9]+)+|[0-9]+(,[0-9]+){2,}"
).fullmatch
_LETTER_FOR_A_DIGIT = re.compile("(?=.*[0-9])[0-9.,]*[OolI][0-9.,]*").fullmatch
_PERIOD = re.compile(r"[0-9]{4}|.*( to | [-–] |[0-9][-–][0-9]{1,2},? [^0-9:]{,20}[0-9]{4}).*").fullmatch
_MISTYPED_ANSWER = re.compile(r"(?i)([yes]{2,4}|n[o0]{1,2}|on)\W?").fullmatch
_ABBREVIATED_REMARKS = frozenset({"NR", "NS", "NP", "NC", "NE", "TBD", "TBC", "DNF", "DNS", "BDL", "LOD"})


class Majority(NamedTuple):
    type: FieldType
    of_text: ColumnType  # Of those of its values that are text; `null` if there are none.
    size: int
    texts: set[str]
    stored: int
    odd: Counter[str]  # The other texts, but for marks of no value.
    odd_stored: int

    @property
    def different(self) -> int:
        """As far as is known: stored values all count."""
        return len(self.texts) + self.stored

    def odd_where(self, test: Callable[[str], object]) -> int:
        return sum(count for text, count in self.odd.items() if test(text))

    def odd_are_at_most(self, share: float) -> bool:
        odd = self.odd.total() + self.odd_stored
        return odd <= share * (odd + self.size)

    def are_few(self, odd: int) -> bool:
        return odd <= _FEW * (odd + self.size) or (odd == 1 and self.size >= _ENOUGH_VALUES)


def wider_cell_type(one: FieldType, other: FieldType) -> FieldType:
    if {one, other} == {FieldType.TIME, FieldType.DURATION}:
        return FieldType.DURATION
    return wider_type(one, other)


def majority_of(
    values: Sequence[str], hint: Hint, year_first: bool | None = None, stored: Stored = _NONE_STORED
) -> Majority | None:
    """The most values that are of one type and spelling. None if they would not make a typed column."""
    texts = list(map(str.strip, values))
    present = [text for text in texts if text not in NULL_WORDS]
    probes = dict.fromkeys(present[:: len(present) // _PROBES + 1])
    kinds = dict.fromkeys(chain.from_iterable(spellings_of(text, hint, year_first) for text in probes))
    if not NUMBERS.isdisjoint(stored):  # Those have no unit.
        kinds = dict.fromkeys(kind for kind in kinds if not spelling_of(kind.spelling).unit)
    if not kinds and not stored:
        return None
    counts = Counter(texts)

    def stored_like(type: FieldType) -> int:
        return sum(count for other, count in stored.items() if MOSTLY[other] is MOSTLY[type])

    def size_of(rival: tuple[FieldType, set[str]]) -> int:
        return stored_like(rival[0]) + sum(map(counts.__getitem__, rival[1]))

    rivals = [(kind.type, set(filter(written_as(kind), counts))) for kind in kinds]
    type, fitting = best = max([*rivals, *((type, set[str]()) for type in stored)], key=size_of)
    if type is FieldType.BOOLEAN and fitting:
        kind = BOOLEAN
    else:
        kind = fitting_type(fitting, hint._replace(date=type in MOMENTS), year_first) if fitting else _NOTHING
    if kind.type is FieldType.STRING:
        return None
    size, alike = size_of(best), stored_like(type)
    nulls = NULL_WORDS if type in NUMBERS else NULLS_AMONG_DATES
    odd = Counter(
        {text: count for text, count in counts.items() if text not in fitting and text not in nulls}
    )
    type = reduce(wider_cell_type, [kind.type, *(other for other in stored if MOSTLY[other] is MOSTLY[type])])
    return Majority(type, kind, size, fitting, alike, odd, sum(stored.values()) - alike)


def mixed_type(
    values: Sequence[str],
    hint: Hint,
    year_first: bool | None = None,
    stored: Stored = _NONE_STORED,
    largest_stored: float = 0,
) -> ColumnType:
    """Of values that no one type fits: text, with a clue if a person would see a type despite some cells."""
    is_code = hint.code and not hint.date
    if is_code and spellings.STATISTICAL_LETTERS.isdisjoint(values):
        return TEXT
    most = majority_of(values, hint, year_first, stored)
    if most is None or not (most.odd or most.odd_stored):
        return TEXT
    if most.type in NUMBERS:
        are_amounts = _are_amounts(most, largest_stored)
        are_marks = not most.odd_stored and most.odd.keys() <= spellings.STATISTICAL_LETTERS
        are_names = (is_code or hint.label) and most.type is FieldType.INTEGER
        if are_amounts and are_marks and not are_names:
            return most.of_text.spelt(words_as_missing=spellings.LETTERS)
        is_typed = not (is_code or are_names) and _is_numbers(most, are_amounts)
    elif most.type is FieldType.BOOLEAN:
        is_typed = _is_truth_values(most)
    else:
        is_typed = _is_dates_or_times(most)
    return TEXT._replace(clue=MOSTLY[most.type]) if is_typed else TEXT


def without_odd_values(
    kind: ColumnType,
    values: Sequence[str],
    hint: Hint,
    year_first: bool | None = None,
    stored: Stored = _NONE_STORED,
) -> ColumnType:
    """The type of a column in which the steward says that what doesn't fit is missing.

    It stays `kind` where many figures or dates would be lost, as they may in another file of a series.
    """
    most = majority_of(values, hint, year_first, stored)
    if most is None:
        has_figures = any(map(_HAS_DIGIT, set(values)))
        return kind if has_figures else _NOTHING.spelt(words_as_missing=spellings.YES)
    respelt, lost = _respelt(most), most.odd_where(_HAS_DIGIT) + most.odd_stored
    if not most.are_few(respelt) or lost > _REMARKS * (lost + most.size):
        return kind
    return most.of_text.spelt(words_as_missing=spellings.ALL if respelt else spellings.YES)


def _are_amounts(most: Majority, largest_stored: float) -> bool:
    is_large = largest_stored >= _AMOUNT or any(len(text) >= len(str(_AMOUNT)) for text in most.texts)
    return most.different >= _ENOUGH_VALUES and (is_large or most.type is not FieldType.INTEGER)


def _is_numbers(most: Majority, are_amounts: bool) -> bool:
    odd = most.odd
    if any(_ZERO_PADDED(_without_unit(text)) or _TOTAL(text) for text in odd):
        return False
    if most.different < _FEW_VALUES and odd.total() + most.odd_stored > 1:  # Signs such as 0, 1 and +.
        return False
    qualified = most.odd_where(_is_a_qualified_figure)
    if qualified > _LONE * most.size and (qualified > 1 or len(odd) == 1):
        return False
    codes = [text for text in odd if _CODE(text) and text not in _ABBREVIATED_REMARKS]
    if most.odd_are_at_most(_RARE):
        # `9a` and `9b` are a system, and so is a recurring `AD` among small numbers.
        named = [
            code for code in codes if not (_LETTER_FOR_A_DIGIT(code) or (are_amounts and code.isalpha()))
        ]
        return (len(named) if are_amounts else sum(map(odd.__getitem__, named))) <= 1
    are_measures = most.type is not FieldType.INTEGER  # Letters among fractions name nothing.
    if not all(_LETTER_FOR_A_DIGIT(code) or (are_measures and code.isalpha()) for code in codes):
        return False
    return most.are_few(_respelt(most)) and _are_remarks(most)


def _without_unit(text: str) -> str:
    return ANY_UNIT.sub("", text).strip()


def _is_a_qualified_figure(text: str) -> bool:
    return bool(_QUALIFIED_FIGURE(_without_unit(text))) and not _LETTER_FOR_A_DIGIT(text)


def _is_dates_or_times(most: Majority) -> bool:
    if most.type is FieldType.TIME and sum(1 for text in most.odd if _OVER_A_DAY(text)) > 1:  # Durations.
        return False
    if most.odd_where(_PERIOD) > max(1, _LONE * most.size):
        return False
    return most.are_few(most.odd_where(_HAS_DIGIT) + most.odd_stored) and _are_remarks(most)


def _is_truth_values(most: Majority) -> bool:
    """Beside `Yes` and `No`, any word but a slip such as `Yse` is a third answer."""
    are_answers = not most.stored and {"true", "false"}.isdisjoint(map(str.lower, most.texts))
    if are_answers and not all(map(_MISTYPED_ANSWER, most.odd)):
        return False
    return most.different > 1 and most.are_few(most.odd.total() + most.odd_stored)


def _respelt(most: Majority) -> int:
    """How many odd cells are of the column's type too."""
    others = spellings.other_spellings_expression(most.type)
    return most.odd_where(re.compile(others).fullmatch) if others else 0


def _are_remarks(most: Majority) -> bool:
    """Whether so many values make the words among them look like remarks."""
    if most.odd_are_at_most(_REMARKS) and most.size >= _ENOUGH_VALUES:
        return True
    are_few_words = (
        len(most.odd) <= _FEW_REMARKS and not most.odd_stored and not any(map(_HAS_DIGIT, most.odd))
    )
    return are_few_words and most.odd_are_at_most(_MANY) and most.different >= _FEW_VALUES
