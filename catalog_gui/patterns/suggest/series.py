"""Finds what stays the same, and what varies, in the paths of one series."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import regex

from catalog_gui.paths.tokens import Kind
from catalog_gui.paths.whole_paths import Token, Tokens, text_of, tokens_of
from catalog_gui.patterns.writing import layout_of

_SUFFIX = regex.compile(r"(?<=[^/])(?:\.[A-Za-z][A-Za-z0-9]{0,7})(?:\.(?i:gz|bz2|xz|zstd?|zip))?\Z")
_LETTERS = (Kind.WORD, Kind.GENERIC, Kind.MONTH, Kind.MARK, Kind.SUFFIX)
_DIGITS_IN_A_WORD = 2


@dataclass(frozen=True)
class Series:
    """Each path is gap, text, gap, …, text, gap, suffix. A text is a run of words that all of them have."""

    paths: Sequence[str]
    gaps: list[set[Tokens]]
    texts: list[set[str]]  # More than one spelling only where letter case or a separator differs.
    suffixes: set[str]

    @property
    def outline(self) -> Hashable:
        """Equal for series that one expression can describe, if loosely."""
        return self._depths, tuple(
            frozenset(
                (bool(gap), *(token.text.partition("=")[0] for token in gap if _divides_folders(token)))
                for gap in gaps
            )
            for gaps in self.gaps
        )

    @property
    def layout(self) -> Hashable:
        """Equal for series that differ only in their words and numbers."""
        return (
            self._depths,
            frozenset(self.suffixes),
            tuple(frozenset(map(layout_of, gaps)) for gaps in self.gaps),
        )

    @property
    def _depths(self) -> tuple[int, ...]:
        return tuple(min(spellings).count("/") for spellings in self.texts)

    @property
    def has_numbers(self) -> bool:
        return any(token.kind is not Kind.SIGN for gaps in self.gaps for gap in gaps for token in gap)


def _divides_folders(token: Token) -> bool:
    return token.kind is Kind.PARTITION or token.text == "/"


def series_of(paths: Sequence[str], examples: Sequence[str]) -> Series:
    """Only the examples are looked at."""
    stems, suffixes = zip(*map(_split_suffix, examples), strict=True)
    rows = [_with_whole_words(tokens_of(stem)) for stem in stems]
    words = [token.text.lower() for token in min(rows, key=len) if token.kind is Kind.WORD]
    for others in {
        tuple(token.text.lower() for token in row if token.kind is Kind.WORD): None for row in rows
    }:
        words = _in_both(words, others)
    # Gaps and words by turns, each with its value in every path.
    columns = [list(column) for column in zip(*(_cut(row, words) for row in rows), strict=True)]
    gaps, texts = [set(columns[0])], []
    pending = [""] * len(rows)
    for place in range(1, len(columns), 2):
        word, gap = _with_its_digit(columns[place], columns[place + 1])
        pending = [before + text_of(tokens) for before, tokens in zip(pending, word, strict=True)]
        if place + 2 < len(columns) and _only_separates(set(gap)):
            pending = [before + text_of(tokens) for before, tokens in zip(pending, gap, strict=True)]
        else:
            texts.append(set(pending))
            gaps.append(set(gap))
            pending = [""] * len(rows)
    return Series(paths, gaps, texts, set(suffixes))


def _split_suffix(path: str) -> tuple[str, str]:
    found = _SUFFIX.search(path)
    return (path[: found.start()], found[0]) if found else (path, "")


def _with_whole_words(tokens: Tokens) -> Tokens:
    """People write `SalesByDay` and `my2ndPump` as one word, whatever grouping makes of their parts."""
    result: list[Token] = []
    for token, following in zip_longest(tokens, tokens[1:]):
        kind, text = token
        is_before_number = following is not None and following.kind is Kind.NUMBER
        if kind not in _LETTERS or (kind is Kind.MARK and is_before_number and len(text) == 1):
            result.append(token)
            continue
        if not text[0].isalpha() and kind is Kind.SUFFIX:
            result.append(Token(Kind.SIGN, text[0]))
            text = text[1:]
        kinds = [each.kind for each in result[-2:]]
        is_in_word = kinds == [Kind.WORD, Kind.NUMBER] and len(result[-1].text) <= _DIGITS_IN_A_WORD
        if is_in_word and kind is Kind.WORD and not is_before_number:
            text = result.pop().text + text
        if result and result[-1].kind is Kind.WORD:
            text = result.pop().text + text
        result += [Token(Kind.WORD, text)] if text else []
    return tuple(result)


def _in_both(words: list[str], others: Sequence[str]) -> list[str]:
    kept, start = [], 0
    for word in words:
        if word in others[start:]:
            kept.append(word)
            start = others.index(word, start) + 1
    return kept


def _cut(row: Tokens, words: Sequence[str]) -> list[Tokens]:
    pieces: list[Tokens] = []
    start = 0
    for word in words:
        end = next(
            n for n in range(start, len(row)) if row[n].kind is Kind.WORD and row[n].text.lower() == word
        )
        pieces += [row[start:end], row[end : end + 1]]
        start = end + 1
    return [*pieces, row[start:]]


def _with_its_digit(words: list[Tokens], gaps: list[Tokens]) -> tuple[list[Tokens], list[Tokens]]:
    """A digit that never changes is part of a name, as in s3 and ec2."""
    first = gaps[0][:1]
    is_short_number = bool(first) and first[0].kind is Kind.NUMBER and len(first[0].text) <= _DIGITS_IN_A_WORD
    if len(gaps) < 2 or not is_short_number or any(gap[:1] != first for gap in gaps):
        return words, gaps
    return [word + first for word in words], [gap[1:] for gap in gaps]


def _only_separates(gaps: set[Tokens]) -> bool:
    return all(token.kind is Kind.SIGN for gap in gaps for token in gap) and (
        len({text_of(gap).count("/") for gap in gaps}) == 1
    )
