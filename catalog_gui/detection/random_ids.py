"""Random ids in names. One name can't show them, but several of one length and place do."""

import re
from collections.abc import Collection, Iterator

from catalog_gui.detection.blanking import LONG_ID
from catalog_gui.detection.drafts import grouped
from catalog_gui.detection.names import file_name, skeleton, stem

_SHORTEST = 5
_TOKEN = re.compile(rf"(?<![^\W_])(?=\d*[A-Za-z])[A-Za-z\d]{{{_SHORTEST},}}(?![^\W_])")
# A quick test that every scrambled token passes.
_MAY_BE_SCRAMBLED = re.compile(rf"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]|[A-Za-z]{{{LONG_ID}}}")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORDLIKE = re.compile(r"[A-Z]?[a-z]{3,}|\d{4,}")
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{5}|\d[b-df-hj-np-tv-xz]{3}|^\d{1,3}[a-z]+\d", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)20[0-3]\d(?:[01]\d(?:[0-3]\d)?)?(?!\d)")
_ID_WITH_DASHES = re.compile(r"[\w-]+", re.ASCII)

_Place = tuple[str, int]  # The words around a token, and its length.


def words_without_ids(names: Collection[str], hashed: Collection[str] = ()) -> dict[str, str]:
    """For each of these neighbouring names that holds a random id, the words left without it.

    The `hashed` are neighbours whose ids were plain from the name alone.
    """
    scrambled = [
        found
        for name in (*names, *hashed)
        if _MAY_BE_SCRAMBLED.search(name)
        for found in _TOKEN.finditer(stem(name))
        if is_scrambled(found[0]) and not _DATE.search(found[0])
    ]
    proven = {
        place: tokens[0]
        for place, tokens in grouped(scrambled, _place).items()
        if len({found[0] for found in tokens}) >= (2 if place[1] >= LONG_ID else 3)
    }
    lengths = {length for _, length in proven}
    long_ids = {
        len(found.string): (found, place[0]) for place, found in proven.items() if place[1] >= LONG_ID
    }
    result = {}
    for name in names if proven else ():
        text = stem(name)
        words = next((place[0] for place in _places(text, lengths) if place in proven), None)
        if words is None and len(text) in long_ids and _differs_only_in(text, long_ids[len(text)][0]):
            words = long_ids[len(text)][1]
        if words is not None:
            result[name] = words
    return result


def is_scrambled(token: str) -> bool:
    """Whether letters, cases and digits alternate more than they do in words and dates."""
    runs = _RUN.findall(token)
    if (len(runs) > 1 or len(token) >= LONG_ID) and not token.istitle() and _UNSPEAKABLE.search(token):
        return True
    wordlike = sum(len(run) for run in runs if _WORDLIKE.fullmatch(run))
    return len(runs) >= 3 and 5 * wordlike < (3 if len(runs) > 3 else 1) * len(token)


def _place(found: re.Match[str]) -> _Place:
    return file_name(f"{found.string[: found.start()]}0{found.string[found.end() :]}").words, len(found[0])


def _places(text: str, lengths: set[int]) -> Iterator[_Place]:
    return (_place(found) for found in _TOKEN.finditer(text) if len(found[0]) in lengths)


def _differs_only_in(text: str, known: re.Match[str]) -> bool:
    """Whether the text has another id where a known one is. Some alphabets include `-` and `_`."""
    start, end = known.span()
    token = text[start:end]
    return (
        skeleton(text[:start] + text[end:]) == skeleton(known.string[:start] + known.string[end:])
        and _ID_WITH_DASHES.fullmatch(token) is not None
        and is_scrambled(token.replace("-", "").replace("_", ""))
    )
