"""A sample path, as the parts that a steward would point at."""

from collections.abc import Iterator
from functools import lru_cache

from catalog_gui.paths.dates import period_in
from catalog_gui.paths.tokens import Kind
from catalog_gui.paths.whole_paths import Token, name_tokens, tokens_of

Span = tuple[int, int]

_IN_A_DATE = (Kind.NUMBER, Kind.MONTH, Kind.UNIT)
_LETTERS = (Kind.WORD, Kind.GENERIC, Kind.MONTH, Kind.MARK)


def pieces_of(path: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The smallest things to point at, cut off at `start` and `end`. Only signs lie between them."""
    end = len(path) if end is None else end
    return [(max(a, start), min(b, end)) for _, a, b in _kinds(path) if max(a, start) < min(b, end)]


def without_signs(path: str, span: Span) -> Span:
    """From its first piece to its last. Signs alone stay as they are."""
    pieces = pieces_of(path, *span)
    return (pieces[0][0], pieces[-1][1]) if pieces else span


def name_around(path: str, span: Span) -> Span:
    """The whole name of that folder, or that of the file without its suffix."""
    start, end = path.rfind("/", 0, span[0]) + 1, path.find("/", span[1] - 1)
    if end < 0:
        suffixes = [first - 1 for kind, first, _ in _kinds(path) if kind is Kind.SUFFIX and first > span[1]]
        end = min(suffixes, default=len(path))
    return start, max(end, span[1])


@lru_cache(maxsize=16)
def wholes_of(path: str) -> tuple[Span, ...]:
    """As the pieces, but a date or a word such as `SalesByDay` is one."""
    runs: list[list[tuple[Kind, int, int]]] = []
    for kind, start, end in _kinds(path):
        before, _, reached = runs[-1][-1] if runs else (Kind.SIGN, 0, 0)
        gap = path[reached:start]
        in_a_word = not gap and before in _LETTERS and kind in _LETTERS
        in_a_date = len(gap) <= 1 and gap != "/" and before in _IN_A_DATE and kind in _IN_A_DATE
        if not (in_a_word or in_a_date):
            runs.append([])
        runs[-1].append((kind, start, end))
    wholes: list[Span] = []
    for run in runs:
        text = path[run[0][1] : run[-1][2]]
        is_one = text.replace("-", "").isalnum() or period_in(text)  # With hyphens: a season, or a range.
        wholes += [(run[0][1], run[-1][2])] if is_one else [(start, end) for _, start, end in run]
    return tuple(wholes)


@lru_cache(maxsize=16)
def _kinds(path: str) -> tuple[tuple[Kind, int, int], ...]:
    found, end = [], 0
    for kind, text in _tokens(path):
        start, end = end + text.startswith("."), end + len(text)
        if any(map(str.isalnum, text)):
            found.append((kind, start, end))
    return tuple(found)


def _tokens(path: str) -> Iterator[Token]:
    """The key and the value of `year=2024` can be pointed at apart."""
    for token in tokens_of(path):
        if token.kind is Kind.PARTITION:
            for text in token.text.partition("="):
                yield from name_tokens(text, is_folder=False)
        else:
            yield token
