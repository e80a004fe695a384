"""The words and numbers of a name that may name something, as opposed to its date, counter and version."""

from collections.abc import Sequence
from itertools import groupby

from catalog_gui.model.value import Value
from catalog_gui.paths import vocabulary
from catalog_gui.paths.dates import period_in
from catalog_gui.paths.tokens import Kind, Piece, folded, kind_of_place, pieces, words_of

_LONGEST_NUMBER = 9  # Longer ones are times and offsets.


class NamingPart(Value, frozen=True):
    text: str  # In lower case.
    start: int
    end: int
    kind: str  # word, number, region or locale


def naming_parts(name: str, is_folder: bool = False) -> list[NamingPart]:
    """`store`, `7` and `sales` for `store_7_sales_2024-01-05_part_3_v2.csv`."""
    found = []
    for is_word, pieces_in_a_row in groupby(pieces(name, is_folder), lambda piece: piece.kind is Kind.WORD):
        run = list(pieces_in_a_row)
        for piece in run:
            text = name[piece.start : piece.end]
            is_number = piece is run[0] and _is_naming_number(name, run)
            place = kind_of_place(text) if piece.kind is Kind.ID else None
            if kind := "word" if is_word else "number" if is_number else place:
                found.append(NamingPart(folded(text), piece.start, piece.end, kind))
    return found


def _is_naming_number(name: str, run: Sequence[Piece]) -> bool:
    """Whether these pieces begin with a number that no date needs."""
    first, end = run[0], run[-1].end
    is_short = first.kind is Kind.NUMBER and first.end - first.start <= _LONGEST_NUMBER
    return is_short and period_in(name[first.start : end]) == period_in(name[first.end : end])


def thing_in(name: str) -> str:
    """`county` for `counties` and for `by_county`."""
    word = (words_of(name, is_folder=True) or [""])[-1]
    singulars = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    return next((each for each in singulars if each in vocabulary.THINGS), "")
