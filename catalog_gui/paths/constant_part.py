"""What stays the same in several names."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from catalog_gui.paths import vocabulary
from catalog_gui.paths.naming_parts import naming_parts
from catalog_gui.paths.tokens import (
    LONG_ID,
    Kind,
    Piece,
    file_name,
    folded,
    folder_name,
    pieces,
    stem,
    with_ids_elided,
)

_LASTING_GENERIC_WORDS = ("data", "export")
_YEAR_DIGITS, _LONGEST_UNIT = 4, 3
_BEFORE_NUMBERS = vocabulary.THINGS | vocabulary.COUNTER_WORDS | vocabulary.NUMBER_WORDS
_SHORTEST_STEM = 5  # A shorter word is in others by chance.
_SPAN_CODE = re.compile(r"[A-Z]\d+[A-Z]$")  # The `5Y` of `ACSDT5Y2018` is part of a code.
_SMALL_WORD = re.compile("(?<= )(?:at|d[aeo]|e[mn]|i[mn]|o[fn]) ")  # Run together, they may be countries.
# Left by a conversion, as in `sales.xlsx_Sheet1.csv`, or by saving a web page.
_INNER_SUFFIX = re.compile(r"(?<=.)\.(?:[ct]sv|xls[xmb]?|html?|pdf)(?=[-_ ]|$)", re.IGNORECASE)


def constant_part(names: Sequence[str], is_folder: bool = False) -> str:
    """The words that all the names have, and all that stays between them, as the first one spells them."""
    return _constant_part(tuple(dict.fromkeys(names)), is_folder)


@lru_cache(maxsize=4096)
def readable(name: str) -> str:
    """`Sheet1` for `045613e2-….xlsx_Sheet1.csv`: without suffixes and long ids, if anything else is left."""
    if "." not in name and len(name) < LONG_ID:
        return stem(name)
    short = stem(_INNER_SUFFIX.sub("", with_ids_elided(name)))
    return re.sub("[-_. ]*…", "", short).strip("-_. ") or stem(name)


@lru_cache(maxsize=16384)  # A dataset with a namesake is asked for it several times.
def _constant_part(names: tuple[str, ...], is_folder: bool) -> str:
    first = names[0]
    found = pieces(first, is_folder)
    others = [_Other(name, is_folder) for name in names[1:]]
    own_words = _Other(first, is_folder).words
    texts = [folded(first[piece.start : piece.end]) for piece in found]
    numbers = {part.start for part in naming_parts(first, is_folder) if part.kind == "number"}
    suffixes = {suffix.start() + 1 for suffix in _INNER_SUFFIX.finditer(first)}

    def stays(at: int) -> bool:
        if found[at].start in suffixes:
            return False
        if found[at].kind is Kind.WORD:
            return all(other.words == own_words or other.has(texts[at]) for other in others)
        if found[at].kind is Kind.NUMBER:
            is_decimal = first[: found[at].start].endswith(".")
            if at + 1 < len(found) and _is_unit(found[at], found[at + 1]) and not is_decimal:
                return all(texts[at] + texts[at + 1] in other.terms for other in others)
            term = "".join(texts[max(0, at - 1) : at + 1])
            is_name = found[at].start in numbers or _ends_a_code(at, found, first)
            return is_name and all(term in other.terms for other in others)
        return found[at].kind in (Kind.GENERIC, Kind.MARK) and all(
            texts[at] in other.terms for other in others
        )

    words = [at for at, piece in enumerate(found) if piece.kind is Kind.WORD and stays(at)]
    if "=" in first:  # What stands before it is a key.
        words = [at for at in words if not re.match(r"\w*=", first[found[at].start :])]
    labels: set[int] = set()
    for at in reversed(words):
        goes_on = at + 1 < len(found) and found[at + 1].kind is not Kind.SUFFIX
        if goes_on and (at + 1 in labels or not stays(at + 1)):
            is_last = labels.issuperset(later for later in words if later > at)
            if _labels(first, found[at], found[at + 1], numbers) or (
                is_last
                and (texts[at] in vocabulary.LEADING_WORDS or _SMALL_WORD.match(first, found[at].start))
            ):
                labels.add(at)
        if at and _is_unit(found[at - 1], found[at]) and (at in labels or not stays(at - 1)):
            labels.update((at - 1, at))  # `5min` and `0x20` stay or go whole.
    words = [at for at in words if at not in labels] or words
    if not words:
        return ""
    kept = [
        at
        for at in range(len(found))
        if at in words
        or (
            at not in labels
            and stays(at)
            and (words[0] < at < words[-1] or _extends(at, words, found, texts, bool(others)))
        )
    ]
    return _spelt(first, found, kept)


class _Other:
    def __init__(self, name: str, is_folder: bool) -> None:
        self._name, self._is_folder = name, is_folder

    @cached_property
    def words(self) -> str:
        return (folder_name if self._is_folder else file_name)(self._name).words

    @cached_property
    def terms(self) -> set[str]:
        """Each piece, alone and with the next."""
        texts = [folded(self._name[piece.start : piece.end]) for piece in pieces(self._name, self._is_folder)]
        return {*texts, *map("".join, pairwise(texts))}

    def has(self, word: str) -> bool:
        """Also in `Ownership` for `owner`, or in `ordersnorth` for `orders`."""
        return word in self.terms or (len(word) >= _SHORTEST_STEM and word in self.words)


def _ends_a_code(at: int, found: Sequence[Piece], name: str) -> bool:
    """The 1901 of `S1901` only looks like a year. That of `Y1901` is one."""
    if not at or found[at - 1].kind is not Kind.WORD or found[at - 1].end != found[at].start:
        return False
    letters = name[found[at - 1].start : found[at - 1].end]
    return len(letters) == 1 and letters.isupper() and letters != "Y"


def _labels(name: str, piece: Piece, following: Piece, numbers: set[int]) -> bool:
    """Whether the word only says what the varying number after it is: `store_7`, `page 2`, `Y2013`."""
    word = folded(name[piece.start : piece.end])
    is_prefix = len(word) == 1 and piece.end == following.start and not name[: piece.start][-1:].isalpha()
    is_prefix = is_prefix and not _SPAN_CODE.search(name, 0, piece.end)
    return following.kind is Kind.NUMBER and (
        is_prefix or (following.start in numbers and word in _BEFORE_NUMBERS)
    )


def _is_unit(number: Piece, word: Piece) -> bool:
    """The `min` of `5min`."""
    is_glued = number.kind is Kind.NUMBER and word.kind is Kind.WORD and number.end == word.start
    return is_glued and _is_short(number) and word.end - word.start <= _LONGEST_UNIT


def _is_short(number: Piece) -> bool:
    return number.end - number.start < _YEAR_DIGITS


def _extends(at: int, words: list[int], found: Sequence[Piece], texts: list[str], of_several: bool) -> bool:
    """Outside the words: the 19 of `covid19`, and `data` in `sales_data_2024` but not `sales_data_1`."""
    if found[at].kind is Kind.NUMBER:
        is_before_unit = at + 1 in words and _is_unit(found[at], found[at + 1])
        # The 2 that stays in `east_dose_2` and `west_dose_2` counts nothing. A 0 or a 1 may.
        is_alone = all(each.kind is not Kind.NUMBER for each in found[at + 1 : at + 2])
        is_setting = of_several and is_alone and _is_short(found[at]) and int(texts[at]) > 1
        return is_before_unit or (at - 1 in words and (is_setting or found[at - 1].end == found[at].start))
    counts = any(each.kind is Kind.NUMBER and _is_short(each) for each in found[at + 1 : at + 2])
    return texts[at] in _LASTING_GENERIC_WORDS and not counts


def _spelt(name: str, found: Sequence[Piece], kept: list[int]) -> str:
    result = name[found[kept[0]].start : found[kept[0]].end]
    for earlier, at in pairwise(kept):
        gap = name[found[earlier].end : found[earlier + 1].start]
        if not gap or (gap == "." and _INNER_SUFFIX.match(name, found[earlier].end)):
            gap = name[found[at - 1].end : found[at].start]
        result += gap + name[found[at].start : found[at].end]
    return result
