"""Whether a cell is written as the values below it are."""

import re
from collections import Counter

from catalog_gui.formats.layout.vocabulary import is_usual_name
from catalog_gui.model.word_lists.given_names import GIVEN_NAMES

FEWEST_FOR_A_HABIT = 2  # Values that a column needs before it can be said to write them one way.
FEWEST_FOR_CATEGORIES = 8
_RARE_VALUE_SHARE = 0.15  # Where so few values occur only once, a new one is unlikely to be a value.
HABIT_SHARE = 0.9
_SENTENCE_WORDS = 5
PROGRAMMERS_NAME = re.compile(r"[^\W\d]\w*_\w+|[a-z]+([A-Z][a-z]+)+").fullmatch
PROPER_NAME = re.compile(r"[^\W\d_a-z][^\W\d_A-Z]+\.?(,? [^\W\d_a-z][^\W\d_]*\.?){1,2}").fullmatch
_FEWEST_INITIALS = 3
_DIGITS = re.compile("[0-9]+")


def is_person(cell: str) -> bool:
    return bool(PROPER_NAME(cell)) and cell.split()[0].casefold() in GIVEN_NAMES and not is_usual_name(cell)


def is_one_more_abbreviation(cell: str, values: list[str]) -> bool:
    """`AD` is a word for a name too, but here it opens a sorted list of codes as long as itself."""
    codes = [cell, *values]
    are_alike = all(code.isupper() and len(code) == len(cell) <= len("USA") for code in codes)
    return are_alike and len(values) >= FEWEST_FOR_CATEGORIES and codes == sorted(set(codes))


def has_their_pattern(cell: str, values: list[str]) -> bool:
    """`AB-1041` over `AB-1042`, or `Ann Meier` over `Bob Keller`."""
    if not values:
        return False
    if PROPER_NAME(cell):
        return 2 * sum(map(bool, map(PROPER_NAME, values))) > len(values)
    pattern = _pattern(cell)
    return "0" in pattern and 2 * sum(_pattern(value) == pattern for value in values) > len(values)


def differs_only_in_digits(cell: str, values: list[str]) -> bool:
    """`POST_007` over `POST_008`, though its word could name a column."""
    stem = _DIGITS.sub("0", cell)
    return "0" in stem and len(values) > 1 and all(_DIGITS.sub("0", value) == stem for value in values)


def _pattern(cell: str) -> str:
    return _DIGITS.sub("0", re.sub("[A-Z]", "A", cell))


def is_no_category(cell: str, values: list[str]) -> bool:
    """The column repeats a few values, and this is none of them."""
    rare = sum(count == 1 for count in Counter(values).values())
    return len(values) >= FEWEST_FOR_CATEGORIES and rare <= _RARE_VALUE_SHARE * len(values)


def is_out_of_order(cell: str, values: list[str]) -> bool:
    """They follow the alphabet, and it would not be the first of them."""
    initials = [value[0].casefold() for value in values]
    is_sorted = len(set(initials)) >= _FEWEST_INITIALS and initials == sorted(initials)
    return is_sorted and len(values) >= FEWEST_FOR_CATEGORIES and cell[0].casefold() > initials[0]


def breaks_their_habit(cell: str, values: list[str]) -> bool:
    """A plain word over values that are all written otherwise: capitalised, with digits, or as sentences."""
    if len(values) < FEWEST_FOR_A_HABIT or len(cell.split()) >= _SENTENCE_WORDS:
        return False
    habits = (
        (cell.islower(), lambda value: not value.islower()),
        (cell.isupper() and len(cell) > len("USA"), lambda value: not value.isupper()),
        (cell.istitle(), lambda value: value.isupper() or value.islower()),
        (cell.isascii(), lambda value: not value[0].isascii()),
        (not any(map(str.isdigit, cell)), lambda value: any(map(str.isdigit, value))),
        (" " not in cell, lambda value: " " in value and len(values) >= FEWEST_FOR_CATEGORIES),
        (True, lambda value: bool(PROGRAMMERS_NAME(value)) != bool(PROGRAMMERS_NAME(cell))),
        (True, lambda value: len(value.split()) >= _SENTENCE_WORDS),
    )
    least = HABIT_SHARE * len(values)
    return any(applies and sum(map(habit, values)) >= least for applies, habit in habits)
