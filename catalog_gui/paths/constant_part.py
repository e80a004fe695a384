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

_LASTING_GENERIC_WORDS = ("data", "export", "load")
_FIRST_WORDS = ("batch", "final", "part")  # `Part D spending`, `Final energy use`
_YEAR_DIGITS, _LONGEST_UNIT = 4, 3
_BEFORE_NUMBERS = vocabulary.THINGS.union(
    vocabulary.COUNTER_WORDS, vocabulary.NUMBER_WORDS, vocabulary.COUNTED_WORDS, vocabulary.CAPTION_WORDS
)
_PARAMETER = re.compile(r"(?<=[-_ ])[a-z]{2}\d")  # `lr0.01`
_AFTER_A_NUMBER = re.compile(r"\d[a-z]{0,2}[-_. ]*$")
_KINDS_OF_PERIOD = ("by", "calendar", "end", "financial", "half", "mid", "of", "per", "por", "school")
_CODE = re.compile(r"(?<![^\W_])(?![^\W_]*\d{4})[^\W_]*\d[^\W_]*")  # `H1N1` and `24h`, but no year.
_FEWEST_SETTINGS = 3
_SHORTEST_STEM = 5  # A shorter word is in others by chance.
_COUNTER = re.compile(r"\d{1,3}|00\d+")
_NO_NAME = re.compile(r"\d+\.\d|(?<![A-Za-z])\d{6}")  # The 0 of `rate0.05`, and an id.
_PREFIXED_UNIT = re.compile("[a-z][A-Z](?![A-Za-z])")
_SPAN_CODE = re.compile(r"[A-Z]\d+[A-Z]$")  # The `5Y` of `ACSDT5Y2018` is part of a code.
# No year, padded counter or lone 1, and no part of a longer row of numbers.
_TERM = re.compile(r"(?<!\d)(?<!\d[-.:])(?:[1-9](?:\d*,000|\d?[-.]\d\d?|\d\d?|\d{4})|[2-9])(?![-.:]?\d)")
_NO_DATE = re.compile(r"\d{3}|\d+-(?i:year|month|week|day|hour|minute|point)")
_SMALL_WORD = re.compile("(?<= )(?:a[ltu]|d[aeo]|e[mn]|i[mn]|Stand) ")  # Run together, they may be countries.
_OPENING_WORD = re.compile("^(?:[Aa][tu]|[Ii][mn]|Stand|[Uu]p to) ")  # `At 31 March roster`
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
    first = _First(names, is_folder)
    found = first.pieces
    words = [at for at, piece in enumerate(found) if piece.kind is Kind.WORD and first.stays(at)]
    if "=" in first.name:  # What stands before it is a key.
        words = [at for at in words if not re.match(r"[^\W_]*=", first.name[found[at].start :])]
    labels = first.labels(words)
    words = [at for at in words if at not in labels] or [at for at in words if not first.leads_up(at)]
    if not words:
        return ""
    *earlier, last = (first.texts[at] for at in words)
    if last in earlier and len(last) > _LONGEST_UNIT:
        words.pop()  # `weather_results_weather`
    start, end = words[0], words[-1]
    while start - 1 in first.terms and _NO_DATE.match(first.name, found[start - 1].start):
        start -= 1
    while end + 1 in first.terms and end not in labels:
        end += 1
    between = (
        at for at in range(len(found)) if start <= at <= end or _extends(at, words, found, first.texts)
    )
    kept = {at for at in between if at not in labels and first.stays(at)}
    kept.update(words)
    for code in _CODE.finditer(first.name):  # The H of `H1N1` is no half of a year, if all have that code.
        own = {at: piece.kind for at, piece in enumerate(found) if code.start() <= piece.start < code.end()}
        if Kind.UNIT in own.values() and kept & own.keys() and all(code[0] in name for name in names):
            kept.update(own)
    return _spelt(first.name, found, sorted(kept))


class _First:
    """The first name's pieces, by their places, set against the other names."""

    def __init__(self, names: tuple[str, ...], is_folder: bool) -> None:
        self.name = name = names[0]
        self.pieces = pieces(name, is_folder)
        self.texts = [folded(name[piece.start : piece.end]) for piece in self.pieces]
        self._words = _Other(name, is_folder).words
        self._others = [_Other(other, is_folder) for other in names[1:]]
        self._numbers = {part.start for part in naming_parts(name, is_folder) if part.kind == "number"}
        self._suffixes = {suffix.start() + 1 for suffix in _INNER_SUFFIX.finditer(name)}
        # The numbers that all share and that count nothing: `311`, `2.5`, `18-24`.
        self.terms = {
            at
            for term in _TERM.finditer(name)
            if (term.start() in self._numbers or _NO_DATE.match(name, term.start()))
            and all(term[0] in _TERM.findall(other) for other in names[1:])
            for at, piece in enumerate(self.pieces)
            if piece.kind is Kind.NUMBER and term.start() <= piece.start < term.end()
            if self._all_have(at - 1, at) or self._all_have(at, at + 1)
        }

    def stays(self, at: int) -> bool:
        piece, text = self.pieces[at], self.texts[at]
        if piece.start in self._suffixes:
            return False
        if piece.kind is Kind.WORD:
            return all(other.words == self._words or other.has(text) for other in self._others)
        if piece.kind is Kind.NUMBER:
            return at in self.terms or self._number_stays(at)
        return piece.kind in (Kind.GENERIC, Kind.MARK) and self._all_have(at, at)

    def _number_stays(self, at: int) -> bool:
        piece, following = self.pieces[at], self.pieces[at + 1 : at + 2]
        if following and _is_unit(piece, following[0]) and not self.name[: piece.start].endswith("."):
            return self._all_have(at, at + 1)
        if _NO_NAME.match(self.name, piece.start):
            return False
        is_name = piece.start in self._numbers or _ends_a_code(at, self.pieces, self.name)
        return is_name and self._all_have(at - 1, at)

    def _all_have(self, first: int, last: int) -> bool:
        term = "".join(self.texts[max(0, first) : last + 1])
        return all(term in other.terms for other in self._others)

    def leads_up(self, at: int) -> bool:
        """The `for` of `Sales for March`, and the `v` of `v3`."""
        is_version = self.pieces[at].kind is Kind.MARK and self.texts[at] == "v"
        is_apart = not self.name[: self.pieces[at].start][-1:].isupper()  # Not the `Vs` of `SNVs`.
        ends_a_pair = tuple(self.texts[at - 1 : at + 1]) in vocabulary.LEADING_PAIRS
        return is_version or ends_a_pair or (self.texts[at] in vocabulary.LEADING_WORDS and is_apart)

    def is_left_open(self, at: int, labels: set[int]) -> bool:
        """Whether something follows it that goes."""
        goes_on = at + 1 < len(self.pieces) and self.pieces[at + 1].kind is not Kind.SUFFIX
        return goes_on and (at + 1 in labels or not self.stays(at + 1))

    def labels(self, words: list[int]) -> set[int]:
        """The pieces that go with a number that varies."""
        found = self.pieces
        # Several words with a number each are the settings of a run. The first may be its subject.
        labels = {at for at in words if self.is_left_open(at, set()) and found[at + 1].start in self._numbers}
        subject = {at for at in words[:1] if self.texts[at] not in vocabulary.TECHNICAL_WORDS}
        labels = labels - subject if len(labels) >= _FEWEST_SETTINGS else set()
        for at in reversed(range(len(found))):
            if self.leads_up(at) and self.is_left_open(at, labels):
                labels.add(at)
            if at not in words:
                continue
            is_last = labels.issuperset(later for later in words if later > at)
            if self.texts[at] in vocabulary.DATE_WORDS and self._is_of_a_date(at, labels, is_last):
                labels.add(at)
            elif self.is_left_open(at, labels):
                is_small = (_SMALL_WORD if is_last else _OPENING_WORD).match(self.name, found[at].start)
                if is_small or _labels(self.name, found[at], found[at + 1], self._numbers):
                    labels.add(at)
            if at and _is_unit(found[at - 1], found[at]) and (at in labels or not self.stays(at - 1)):
                labels.update((at - 1, at))  # `5min`, `0x20` and `10mW` stay or go whole.
                if _PREFIXED_UNIT.match(self.name, found[at].start):
                    labels.add(at + 1)
        return labels

    def _is_of_a_date(self, at: int, labels: set[int], is_last: bool) -> bool:
        if at and (self.texts[at - 1] in _KINDS_OF_PERIOD or at - 1 in self.terms):
            return False  # `mid-year`, `5-year`
        ends_it = is_last or not self.texts[at].isascii()
        if ends_it and _AFTER_A_NUMBER.search(self.name, 0, self.pieces[at].start):
            return True
        return self.is_left_open(at, labels) and (at + 1 in labels or self.pieces[at + 1].kind != Kind.WORD)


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
        is_prefix
        or (
            following.start in numbers
            and (word in _BEFORE_NUMBERS or bool(_PARAMETER.match(name, piece.start)))
        )
    )


def _is_unit(number: Piece, word: Piece) -> bool:
    """The `min` of `5min`."""
    is_glued = number.kind is Kind.NUMBER and word.kind is Kind.WORD and number.end == word.start
    return is_glued and _is_short(number) and word.end - word.start <= _LONGEST_UNIT


def _is_short(number: Piece) -> bool:
    return number.end - number.start < _YEAR_DIGITS


def _extends(at: int, words: list[int], found: Sequence[Piece], texts: list[str]) -> bool:
    """Outside the words: the 19 of `covid19`, and `data` in `sales_data_2024` but not `sales_data_1`."""
    if found[at].kind is Kind.NUMBER:
        is_before_unit = at + 1 in words and _is_unit(found[at], found[at + 1])
        is_joined = found[at - 1].end == found[at].start or texts[at - 1] in vocabulary.CAPTION_WORDS
        return is_before_unit or (at - 1 in words and is_joined)
    counts = any(_COUNTER.fullmatch(text) for text in texts[at + 1 : at + 2])
    is_in_a_title = texts[at] in _FIRST_WORDS and at + 1 == words[0]
    return is_in_a_title or (texts[at] in _LASTING_GENERIC_WORDS and not counts)


def _spelt(name: str, found: Sequence[Piece], kept: list[int]) -> str:
    result = name[found[kept[0]].start : found[kept[0]].end]
    for earlier, at in pairwise(kept):
        gap = name[found[earlier].end : found[earlier + 1].start]
        last_gap = name[found[at - 1].end : found[at].start]
        if not gap or (gap == "." and _INNER_SUFFIX.match(name, found[earlier].end)):
            gap = last_gap
        elif last_gap.endswith(("(", "[")) and not gap.startswith((")", "]")):
            gap = last_gap.lstrip(")]")
        result += gap + name[found[at].start : found[at].end]
    for opening, closing in "()", "[]":
        unclosed = result.count(opening) - result.count(closing)
        result = opening * -unclosed + result + closing * unclosed
    return result
