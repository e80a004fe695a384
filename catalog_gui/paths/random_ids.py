"""Random ids in names. One name can't show them, but several of one length and place do."""

import re
import string
from collections import Counter
from collections.abc import Collection, Iterator

from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.paths.tokens import LONG_ID, Name, file_name, is_plain_id, skeleton, stem

_SHORTEST = 5
_PROOF = 3  # So many ids in one place are no chance. Two long ones are enough.
_FEWEST_RUNS = 3  # Of letters of one case, or of digits, in a scrambled token.
_MOST_IN_WORDS, _MOST_IN_WORDS_OF_FEW_RUNS = 0.6, 0.2  # Shares of its length.
_TOKEN = re.compile(rf"(?<![^\W_])(?=\d*[A-Za-z])[A-Za-z\d]{{{_SHORTEST},}}(?![^\W_])")
# A quick test that every scrambled token passes.
_MAY_BE_SCRAMBLED = re.compile(rf"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]|[A-Za-z]{{{LONG_ID}}}")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORDLIKE = re.compile(r"[A-Z]?[a-z]{3,}|\d{4,}")
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{5}|\d[b-df-hj-np-tv-xz]{3}|^\d{1,3}[a-z]+\d", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)20[0-3]\d(?:[01]\d(?:[0-3]\d)?)?(?!\d)")
_HEX = re.compile(r"[\da-fA-F]+")
_SHORT_HEX = re.compile(r"(?<![^\W_])(?=\d*[a-fA-F])(?:[\da-f]{2,6}|[\dA-F]{2,6})(?![^\W_])")
_DIGIT_THEN_LETTER, _LETTER_THEN_DIGIT = re.compile(r"\d[a-fA-F]"), re.compile(r"[a-fA-F]\d")
_PADDED_HEX = re.compile(r"00.*|0.")
_ID_WITH_DASHES = re.compile(r"[\w-]+", re.ASCII)

_Place = tuple[str, int]  # The words around a token, and its length.


class IdPlace(Value, frozen=True):
    """Where the names of a feed have a long random id. The later ones then need no cutting up."""

    name: Name
    start: int
    end: int
    example: str

    @classmethod
    def shown_by(cls, one: str, other: str) -> "IdPlace | None":
        for found in _TOKEN.finditer(one):
            token = found[0]
            is_long_id = len(token) >= LONG_ID and not _HEX.fullmatch(token) and is_plain_id(token)
            if is_long_id and token not in other:
                return cls(file_name(one), *found.span(), token)
        return None

    def name_of(self, text: str) -> Name:
        token = text[self.start : self.end]
        if len(token) == len(self.example) and token.isascii() and token.isalnum() and not token.isdecimal():
            name = file_name(f"{text[: self.start]}{self.example}{text[self.end :]}")
            if name == self.name:
                return name
        return file_name(text)


def words_without_ids(names: Collection[str], hashed: Collection[str] = ()) -> dict[str, str]:
    """For each of these neighbouring names that holds a random id, the words left without it.

    The `hashed` are neighbours whose ids were plain from the name alone.
    """
    if not hashed and _are_plain_words(names):
        return {}
    proven = _proven_places(names, hashed)
    lengths = {length for _, length in proven}
    long_ids = {
        len(tokens[0].string): (tokens[0], words)
        for (words, length), tokens in proven.items()
        if length >= LONG_ID
    }
    # `orders_rejected` is none of `orders_3fa85f64`, though it has that length.
    hashes = {place for place, tokens in proven.items() if all(_HEX.fullmatch(each[0]) for each in tokens)}
    result = _words_without_short_hex(names)
    for name in names if proven else ():
        text = stem(name)
        for found in _tokens(text, lengths):
            if len(proven) > 1 and is_plain_id(found[0]):
                continue  # It is dropped anyway, and another may follow.
            if (place := _place(found)) in proven and (place not in hashes or _HEX.fullmatch(found[0])):
                result[name] = place[0]
                break
        else:
            if len(text) in long_ids and _differs_only_in(text, long_ids[len(text)][0]):
                result[name] = long_ids[len(text)][1]
    return result


def _are_plain_words(names: Collection[str]) -> bool:
    """A quick test of a whole folder: no digit, no capital and no long word."""
    text = " ".join(names)
    if not text.islower() or any(digit in text for digit in string.digits):
        return False
    return max(map(len, text.replace(".", " ").split())) < LONG_ID


def _proven_places(names: Collection[str], hashed: Collection[str]) -> dict[_Place, list[re.Match[str]]]:
    """Where enough names have a scrambled token, with those tokens."""
    everything = dict.fromkeys((*names, *hashed))
    scrambled = [
        found
        for name in everything
        if _MAY_BE_SCRAMBLED.search(name)
        for found in _TOKEN.finditer(stem(name))
        if is_scrambled(found[0]) and not _DATE.search(found[0])
    ]
    plain = [found for name in hashed for found in _TOKEN.finditer(stem(name)) if is_plain_id(found[0])]
    certain = set(map(_place, plain))
    places = grouped(scrambled + plain, _place)
    # Chance can make a long id easy to pronounce, so one scrambled token speaks for two others.
    doubted = {length for (_, length), tokens in places.items() if length >= LONG_ID and len(tokens) < _PROOF}
    uses = Counter(_place(found) for name in everything if doubted for found in _tokens(stem(name), doubted))
    return {
        place: tokens
        for place, tokens in places.items()
        if len({found[0] for found in tokens}) >= (2 if place[1] >= LONG_ID else _PROOF)
        or uses[place] >= _PROOF
        or (place in certain and all(_HEX.fullmatch(each[0]) for each in tokens))
    }


def _words_without_short_hex(names: Collection[str]) -> dict[str, str]:
    """Counters (`00ab`, `00ff`) and hash prefixes (`1f`, `c3`, `e0`), but not classes (`7a`, `7b`, `8a`)."""
    if not _DIGIT_THEN_LETTER.search("/".join(names)):
        return {}
    result: dict[str, str] = {}
    short = (found for name in names for found in _SHORT_HEX.finditer(name))
    for (words, _), alike in grouped(short, _place).items():
        tokens = {found[0] for found in alike}
        padded = len(tokens) >= 2 and any(map(_PADDED_HEX.fullmatch, tokens))
        mixed = len(tokens) >= _PROOF and all(
            any(map(order.search, tokens)) for order in (_DIGIT_THEN_LETTER, _LETTER_THEN_DIGIT)
        )
        if padded or mixed:
            result |= {found.string: words for found in alike}
    return result


def is_scrambled(token: str) -> bool:
    """Whether letters, cases and digits alternate more than they do in words and dates."""
    runs = _RUN.findall(token)
    if (len(runs) > 1 or len(token) >= LONG_ID) and not token.istitle() and _UNSPEAKABLE.search(token):
        return True
    wordlike = sum(len(run) for run in runs if _WORDLIKE.fullmatch(run))
    most = _MOST_IN_WORDS if len(runs) > _FEWEST_RUNS else _MOST_IN_WORDS_OF_FEW_RUNS
    return len(runs) >= _FEWEST_RUNS and wordlike / len(token) < most


def _place(found: re.Match[str]) -> _Place:
    return file_name(f"{found.string[: found.start()]}0{found.string[found.end() :]}").words, len(found[0])


def _tokens(text: str, lengths: set[int]) -> Iterator[re.Match[str]]:
    return (found for found in _TOKEN.finditer(text) if len(found[0]) in lengths)


def _differs_only_in(text: str, known: re.Match[str]) -> bool:
    """Whether the text has another id where a known one is. Some alphabets include `-` and `_`."""
    start, end = known.span()
    token = text[start:end]
    return (
        skeleton(text[:start] + text[end:]) == skeleton(known.string[:start] + known.string[end:])
        and _ID_WITH_DASHES.fullmatch(token) is not None
        and is_scrambled(token.replace("-", "").replace("_", ""))
    )
