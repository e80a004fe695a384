"""Translated parts of an expression, with what Java works out about their length.

Java refuses a look-behind whose length it can't bound. It adds lengths in 32 bits, and notices only some
overflows, so which look-behinds it takes can be told only by adding the same way.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from catalog_gui.model.value import Value
from catalog_gui.patterns.java.properties import ANY

ENDLESS = 2**31 - 1
NEVER = "(?!)"


class Length(Value, frozen=True):
    """One term in the sum that bounds a match."""

    longest: int | None  # None when Java sees no bound.
    checked: bool = False  # Java notices if adding it overflows.
    restarts: bool = False  # Java adds up what follows it from zero.


class Translated(Value, frozen=True):
    source: str  # For the `regex` engine.
    lengths: tuple[Length, ...] = ()
    fixed: bool = True  # It can match in only one way.
    kind: Literal["character", "group", "other"] = "other"
    size: int = 1  # With counts unrolled, as the engine stores it.
    directed: bool = False  # Matching it backwards could give another answer.

    @property
    def longest(self) -> int | None:
        settled = running = 0
        for length in self.lengths:
            total = _in_32_bits(running + (length.longest or 0))
            if length.longest is None or (length.checked and total < running):
                return None
            settled, running = (settled + total, 0) if length.restarts else (settled, total)
        return _in_32_bits(settled + running)


def one_character(members: str) -> Translated:
    return Translated(members, (Length(1),), kind="character")


def _in_32_bits(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def in_sequence(pieces: Sequence[Translated]) -> Translated:
    return Translated(
        "".join(piece.source for piece in pieces),
        tuple(length for piece in pieces for length in piece.lengths),
        fixed=all(piece.fixed for piece in pieces),
        size=sum(piece.size for piece in pieces) or 1,
        directed=any(piece.directed for piece in pieces),
    )


def any_of(branches: Sequence[Translated]) -> Translated:
    if len(branches) == 1:
        return branches[0]
    source = "|".join(branch.source for branch in branches)
    return replace(in_sequence(branches), source=source, lengths=_choice(branches), fixed=False)


def _choice(branches: Sequence[Translated]) -> tuple[Length, ...]:
    bounds = [bound for branch in branches if (bound := branch.longest) is not None]
    return (Length(max(-1, *bounds) if len(bounds) == len(branches) else None, restarts=True),)


def repeated(piece: Translated, least: int, most: int, manner: str) -> Translated:
    """`manner` is "" for greedy, "?" for lazy and "+" for possessive."""
    is_group = piece.kind == "group" and manner != "+"
    if (least, most) == (0, 1):
        lengths = _choice((piece, Translated(""))) if is_group else piece.lengths
    elif piece.longest is None or (is_group and not piece.fixed):
        lengths = (Length(None),)
    else:
        is_plain_run = piece.kind == "character" and most == ENDLESS and not manner
        lengths = (Length(_in_32_bits(piece.longest * most), checked=not is_plain_run),)
    # Java goes back into a round of a repeat only if that is a group.
    source = piece.source if piece.kind == "character" else f"(?{':' if is_group else '>'}{piece.source})"
    source += f"{{{least},{'' if most == ENDLESS else most}}}"
    source = f"(?>{source})" if manner == "+" else source + manner
    fixed = piece.fixed and least == most
    return Translated(
        source, lengths, fixed, "other", piece.size * (least + 1), piece.directed or manner == "+"
    )


def looking_behind(inner: Translated, longest: int, spare_name: str, *, negated: bool) -> Translated:
    opening = "(?<!" if negated else "(?<="
    if longest >= 0 and not inner.directed and (longest == ENDLESS or "}" not in inner.source):
        return Translated(f"{opening}{inner.source})", size=inner.size)
    # The engine matches a look-behind backwards. Java steps back, nearest first, and matches forwards.
    if longest >= 0:
        steps = f"{ANY}{{0,{longest}}}?"
    else:  # After an overflow, Java looks back only from far enough into the text.
        steps = f"{ANY}*?(?<={ANY}{{{longest + 2**31}}})" if longest + 2**31 < 4096 else NEVER
    rest = f"(?=(?P<{spare_name}>{ANY}*+))"
    source = rf"{rest}{opening}(?=(?:{inner.source})(?P={spare_name})\Z){steps})"
    return Translated(source, size=inner.size, directed=True)
