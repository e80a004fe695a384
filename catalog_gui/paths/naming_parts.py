"""The words and numbers of a name that may name something, as opposed to its date, counter and version."""

from functools import lru_cache
from itertools import groupby

from catalog_gui.model.value import Value
from catalog_gui.paths import vocabulary
from catalog_gui.paths.dates import period_in
from catalog_gui.paths.tokens import Kind, folded, kind_of_place, pieces, skeleton, words_of

_LONGEST_NUMBER = 9  # Longer ones are times and offsets.


class NamingPart(Value, frozen=True):
    text: str  # In lower case.
    start: int
    end: int
    kind: str  # word, number, region or locale


def naming_parts(name: str, is_folder: bool = False) -> list[NamingPart]:
    """`store`, `7` and `sales` for `store_7_sales_2024-01-05_part_3_v2.csv`."""
    return [
        NamingPart(folded(name[start:end]), start, end, kind)
        for start, end, kind, run_end in _candidates(skeleton(name), is_folder)
        # A number that a date needs names nothing.
        if kind != "number" or period_in(name[start:run_end]) == period_in(name[end:run_end])
    ]


@lru_cache(maxsize=1024)
def _candidates(zeroed: str, is_folder: bool) -> list[tuple[int, int, str, int]]:
    """The start, end and kind of each, and the end of what follows it up to the next word."""
    found = []
    for is_word, pieces_in_a_row in groupby(pieces(zeroed, is_folder), lambda piece: piece.kind is Kind.WORD):
        run = list(pieces_in_a_row)
        is_last = all(piece.kind is Kind.SUFFIX for piece in run[1:])
        run_end = run[0].end if is_last else run[-1].end
        for piece in run:
            is_number = (
                piece is run[0] and piece.kind is Kind.NUMBER and piece.end - piece.start <= _LONGEST_NUMBER
            )
            place = kind_of_place(zeroed[piece.start : piece.end]) if piece.kind is Kind.ID else None
            if kind := "word" if is_word else "number" if is_number else place:
                found.append((piece.start, piece.end, kind, run_end))
    return found


def thing_in(name: str) -> str:
    """`county` for `counties`, and `glacier` for `by_glacier`."""
    *before, word = words_of(name, is_folder=True) or [""]
    if before and before[-1] in vocabulary.SLOT_MARKS and word not in vocabulary.VAGUE_WORDS:
        return word
    singulars = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    return next((each for each in singulars if each in vocabulary.THINGS), "")
