"""Random ids in names. One name can't show them, but several of one length and place do."""

import re
from collections.abc import Collection, Iterator

from catalog_gui.detection.drafts import grouped
from catalog_gui.detection.names import file_name, stem

_SHORTEST, _LONG = 5, 16
_TOKEN = re.compile(rf"(?<![^\W_])(?=\d*[A-Za-z])[A-Za-z\d]{{{_SHORTEST},}}(?![^\W_])")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORDLIKE = re.compile(r"[A-Z]?[a-z]{3,}|\d{4,}")
# Any scrambled token has a letter after a digit or a capital after a small letter.
_SWITCH = re.compile(r"\d[A-Za-z]|[a-z][A-Z]")

_Place = tuple[str, int]  # The words around a token, and its length.


def words_without_ids(names: Collection[str], hashed: Collection[str] = ()) -> dict[str, str]:
    """For each of these neighbouring names that holds a random id, the words left without it.

    The `hashed` are neighbours whose ids are already known, since they are hexadecimal.
    """
    scrambled = [
        (place, token)
        for name in (*names, *hashed)
        if _SWITCH.search(name)
        for place, token in _places(name, scrambled_only=True)
    ]
    proven = {
        place
        for place, found in grouped(scrambled, lambda pair: pair[0]).items()
        if len({token for _, token in found}) >= (2 if place[1] >= _LONG else 3)
    }
    lengths = {length for _, length in proven}
    result = {}
    for name in names if proven else ():
        for place, _ in _places(name, lengths=lengths):
            if place in proven:
                result[name] = place[0]
    return result


def is_scrambled(token: str) -> bool:
    """Whether letters, cases and digits alternate more than they do in words and dates."""
    runs = _RUN.findall(token)
    wordlike = sum(len(run) for run in runs if _WORDLIKE.fullmatch(run))
    if len(token) >= _LONG:
        return (len(runs) >= 6 and len(runs) * 4 >= len(token)) or (
            len(runs) >= 5 and wordlike * 2 < len(token)
        )
    return len(runs) >= 4 or (len(runs) == 3 and not wordlike)


def _places(
    name: str, scrambled_only: bool = False, lengths: Collection[int] = ()
) -> Iterator[tuple[_Place, str]]:
    name = stem(name)
    for found in _TOKEN.finditer(name):
        token = found[0]
        if is_scrambled(token) and not _is_dated(token) if scrambled_only else len(token) in lengths:
            yield (file_name(f"{name[: found.start()]}0{name[found.end() :]}").words, len(token)), token


def _is_dated(token: str) -> bool:
    return re.search(r"(?<!\d)20[0-3]\d(?:[01]\d){0,1}(?:[0-3]\d)?(?!\d)", token) is not None
