"""Translated parts of an expression, with what Java works out about their length.

Java refuses a look-behind whose length it can't bound. It adds lengths in 32 bits, and notices only some
overflows, so which look-behinds it takes can be told only by adding the same way.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from catalog_gui.model.value import Value
from catalog_gui.patterns.properties import ANY

ENDLESS = 2**31 - 1
NEVER = "(?!)"


class Piece(Value, frozen=True):
    source: str  # For the `regex` engine.
    longest: int | None = 0  # None when Java sees no bound.
    fixed: bool = True  # It can match in only one way.
    kind: str = "other"  # character, group, repeat, choice or other
    size: int = 1  # With counts unrolled, as the engine stores it.
    directed: bool = False  # Matching it backwards could give another answer.


def one_character(members: str) -> Piece:
    return Piece(members, 1, kind="character")


def _in_32_bits(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def _joined(pieces: Sequence[Piece], separator: str, longest: int | None) -> Piece:
    return Piece(
        separator.join(piece.source for piece in pieces),
        longest,
        fixed=all(piece.fixed for piece in pieces),
        size=sum(piece.size for piece in pieces),
        directed=any(piece.directed for piece in pieces),
    )


def in_sequence(pieces: Sequence[Piece]) -> Piece:
    settled = running = 0
    for piece in pieces:
        total = _in_32_bits(running + (piece.longest or 0))
        if piece.longest is None or (piece.kind == "repeat" and total < running):
            return _joined(pieces, "", None)
        settled, running = (settled + total, 0) if piece.kind == "choice" else (settled, total)
    return _joined(pieces, "", _in_32_bits(settled + running))


def any_of(branches: Sequence[Piece]) -> Piece:
    if len(branches) == 1:
        return branches[0]
    lengths = [branch.longest for branch in branches if branch.longest is not None]
    longest = max(-1, *lengths) if len(lengths) == len(branches) else None
    return replace(_joined(branches, "|", longest), fixed=False, kind="choice")


def repeated(piece: Piece, least: int, most: int, manner: str) -> Piece:
    """`manner` is "" for greedy, "?" for lazy and "+" for possessive."""
    is_group = piece.kind in ("group", "choice") and manner != "+"
    longest, kind = piece.longest, "repeat"
    if (least, most) == (0, 1):
        kind = "choice" if is_group else "other"
    elif longest is None or (is_group and not piece.fixed):
        longest = None
    else:
        longest = _in_32_bits(longest * most)
        if piece.kind == "character" and most == ENDLESS and not manner:
            kind = "other"
    source = piece.source if piece.kind == "character" else f"(?:{piece.source})"
    count = f"{{{least},{'' if most == ENDLESS else most}}}"
    if manner != "+":
        source += count + manner
    elif piece.kind == "character":
        source = f"(?>{source}{count})"
    else:  # Java does not go back into a round either.
        source = f"(?>(?>{piece.source}){count})"
    fixed = piece.fixed and least == most
    return Piece(source, longest, fixed, kind, piece.size * (least + 1), piece.directed or manner == "+")


def looking_behind(inner: Piece, longest: int, spare_name: str, *, negated: bool) -> Piece:
    opening = "(?<!" if negated else "(?<="
    if longest >= 0 and not inner.directed and (longest == ENDLESS or "}" not in inner.source):
        return Piece(f"{opening}{inner.source})", size=inner.size)
    # The engine matches a look-behind backwards. Java steps back, nearest first, and matches forwards.
    if longest >= 0:
        steps = f"{ANY}{{0,{longest}}}?"
    else:  # After an overflow, Java looks back only from far enough into the text.
        steps = f"{ANY}*?(?<={ANY}{{{longest + 2**31}}})" if longest + 2**31 < 4096 else NEVER
    rest = f"(?=(?P<{spare_name}>{ANY}*+))"
    source = rf"{rest}{opening}(?=(?:{inner.source})(?P={spare_name})\Z){steps})"
    return Piece(source, size=inner.size, directed=True)
