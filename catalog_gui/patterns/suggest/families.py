"""Series that are laid out alike make a family, and one row of parts describes all of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import regex

from catalog_gui.patterns.suggest.series import Series
from catalog_gui.patterns.writing import describe, describe_suffixes, run_of, spelt

_SEPARATOR = regex.compile(r"([^\p{L}\p{M}0-9]+)")
_LONGEST_CODE = 3
_SAYING_NOTHING = frozenset({"c", "data", "part", "snappy", "tid", "zstd"})

_Spellings = list[set[str]]  # For each series, how it spells one stretch of its paths.


@dataclass(eq=False)
class Part:
    expression: str
    spellings: Sequence[set[str]] = ()  # Only if it is made of words.
    is_folder: bool = False
    names_entity: bool = False

    @property
    def words(self) -> list[str]:
        return [min(spellings).lower() for spellings in self.spellings]

    def __str__(self) -> str:
        return f"{{logicalEntity:{self.expression}}}" if self.names_entity else self.expression


def parts_of(family: Sequence[Series], *, exact: bool = False) -> list[Part]:
    """`exact` lists the words that were seen, where otherwise any word would do."""
    gaps = [set().union(*gaps) for gaps in zip(*(series.gaps for series in family), strict=True)]
    parts = list(map(Part, describe(gaps[0])))
    for place, gap in enumerate(gaps[1:]):
        folder_follows = any("/" in min(text) for text in family[0].texts[place + 1 :]) or any(
            token.text == "/" for later in gaps[place + 1 :] for tokens in later for token in tokens
        )
        rows = [[text.split("/") for text in series.texts[place]] for series in family]
        *folders, last = _columns(rows)
        for folder in folders:
            parts += [*_parts(folder, exact, is_folder=True), Part("/")]
        parts += _parts(last, exact, is_folder=folder_follows)
        parts += map(Part, describe(gap))
    return [*parts, Part(describe_suffixes(set().union(*(series.suffixes for series in family))))]


def _columns(rows: Sequence[Sequence[Sequence[str]]]) -> list[_Spellings]:
    return [[{row[place] for row in group} for group in rows] for place in range(len(rows[0][0]))]


def _parts(name: _Spellings, exact: bool, *, is_folder: bool) -> list[Part]:
    stays_whole = is_folder or len({min(spellings).lower() for spellings in name}) == 1
    columns = [name] if stays_whole else _split_into_words(name)
    return [_part(column, exact, is_folder=is_folder) for column in columns]


def _part(column: _Spellings, exact: bool, *, is_folder: bool) -> Part:
    seen: set[str] = set().union(*column)
    if not any(character.isalpha() for text in seen for character in text):
        return Part(spelt(seen))
    is_constant = len({text.lower() for text in seen}) == 1
    return Part(spelt(seen) if exact or is_constant else run_of(seen), column, is_folder)


def _split_into_words(column: _Spellings) -> list[_Spellings]:
    """Sets apart the words that all series begin or end with, and short codes such as `zrh`."""
    rows = [[_SEPARATOR.split(text) for text in spellings] for spellings in column]
    flat = [row for group in rows for row in group]
    shortest = min(map(len, flat))
    lines_up = all(len(row) == shortest for row in flat)
    if lines_up and any(map(_are_codes, zip(*flat, strict=True))):
        return _columns(rows)
    head = _agreeing(flat, shortest - 1)
    tail = _agreeing([row[::-1] for row in flat], shortest - 1 - head)
    return _columns(
        [
            [[*row[:head], "".join(row[head : len(row) - tail]), *row[len(row) - tail :]] for row in group]
            for group in rows
        ]
    )


def _are_codes(words: Sequence[str]) -> bool:
    return len(set(words)) > 1 and all(len(word) == len(words[0]) <= _LONGEST_CODE for word in words)


def _agreeing(rows: Sequence[Sequence[str]], most: int) -> int:
    """How many leading pieces all rows share, in pairs of a word and its separator."""
    count = 0
    while count < most and len({(row[count].lower(), row[count + 1]) for row in rows}) == 1:
        count += 2
    return count


def are_siblings(family: Iterable[Series]) -> bool:
    """north.csv and south.csv were picked to be together, not to be an entity each."""
    return all(len(series.paths) == 1 and not series.has_numbers for series in family)


def name_entities(families: Sequence[Sequence[Series]], rows: Sequence[Sequence[Part]]) -> None:
    """Picks as few parts as give each series a name of its own."""
    taken: set[tuple[str, ...]] = set()
    for family, parts in zip(families, rows, strict=True):
        worded = [part for part in parts if part.spellings]
        chosen = _telling_apart(sorted(worded, key=_worth), family)
        elsewhere = {word for row in rows if row is not parts for part in row for word in part.words}
        spare = [part for part in worded if part not in chosen]
        if are_siblings(family):
            spare = [part for part in spare if len(set(part.words)) == 1] or spare
        spare.sort(
            key=lambda part: (
                part.words[0] not in _SAYING_NOTHING,
                elsewhere.isdisjoint(part.words),
                part.is_folder,
            )
        )
        while spare and len(rows) > 1 and (not chosen or taken & _names(chosen)):
            chosen = sorted([*chosen, spare.pop()], key=worded.index)
        taken |= _names(sorted(chosen, key=worded.index))
        for part in chosen:
            part.names_entity = True


def _names(parts: Iterable[Part]) -> set[tuple[str, ...]]:
    return set(zip(*(part.words for part in parts), strict=True))


def _telling_apart(worst_first: Sequence[Part], family: Sequence[Series]) -> list[Part]:
    chosen = [part for part in worst_first if len(set(part.words)) > 1]
    if are_siblings(family):
        recurring = [part for part in chosen if len(set(part.words)) < len(family)]
        return sorted(recurring, key=lambda part: not part.is_folder)[-1:]
    for part in chosen.copy():
        others = [other for other in chosen if other is not part]
        if len(_names(others)) == len(_names(chosen)):
            chosen = others
    return chosen


def _worth(part: Part) -> tuple[bool, int, bool, int]:
    """A good name has one spelling, tells many series apart, is a folder's, and is long."""
    steady = all(len(spellings) == 1 for spellings in part.spellings)
    return steady, len(set(part.words)), part.is_folder, sum(map(len, part.words))
