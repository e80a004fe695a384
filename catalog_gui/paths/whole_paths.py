"""A whole path as tokens, separators included, for those who write expressions."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from catalog_gui.paths.dates import period_in
from catalog_gui.paths.random_ids import is_scrambled
from catalog_gui.paths.tokens import LONG_ID, Kind, pieces


class Token(NamedTuple):
    kind: Kind
    text: str


Tokens = tuple[Token, ...]
_SHORTEST_WORDS = 3.5  # Letters, on average, in a name such as `SalesByDayAndStore`.
_SLASH = Token(Kind.SIGN, "/")


def tokens_of(path: str) -> Tokens:
    """Their texts, run together, are the path."""
    *folders, name = path.split("/")
    tokens: list[Token] = []
    for folder in folders:
        tokens += *name_tokens(folder, is_folder=True), _SLASH
    return *tokens, *name_tokens(name, is_folder=False)


@lru_cache(maxsize=4096)
def name_tokens(name: str, is_folder: bool) -> Tokens:
    if is_folder and name.find("=") > 0:
        return (Token(Kind.PARTITION, name),)
    tokens: list[Token] = []
    run: list[Token] = []  # Pieces with no sign between them.
    end = 0
    for piece in pieces(name, is_folder):
        if piece.start > end or piece.kind is Kind.SUFFIX:
            tokens += *_joined(run), *_signs(name[end : piece.start])
            run = []
        run.append(Token(piece.kind, name[piece.start : piece.end]))
        end = piece.end
    return *tokens, *_joined(run), *_signs(name[end:])


def _signs(text: str) -> Iterator[Token]:
    return (Token(Kind.SIGN, sign) for sign in text)


def _joined(run: list[Token]) -> list[Token]:
    """Grouping knows an id such as `x7Kq2mZp0aB3cD4e` by its neighbours. Here its looks must do."""
    text = text_of(run)
    is_id = LONG_ID <= len(text) < _SHORTEST_WORDS * len(run) and text.isascii() and is_scrambled(text)
    return [Token(Kind.ID, text)] if is_id and not period_in(text) else run


def text_of(tokens: Iterable[Token]) -> str:
    return "".join([token.text for token in tokens])
