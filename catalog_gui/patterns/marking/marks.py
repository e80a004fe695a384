"""Reads off an expression what it makes of each stretch of a sample path."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache

import regex
from msgspec.structs import replace

from catalog_gui.model.value import Value
from catalog_gui.patterns.java.cursor import BadExpression, Cursor
from catalog_gui.patterns.java.engine import compile_source
from catalog_gui.patterns.java.qualifiers import Qualifier, Role, opening_of
from catalog_gui.patterns.java.translator import OuterPart, translate
from catalog_gui.patterns.marking.sample import Span, pieces_of, wholes_of, without_signs

_SECONDS_ALLOWED = 0.05  # A click waits for it.


class Meaning(StrEnum):
    NAME = "name"
    PARTITION = "partition"
    VARIES = "varies"
    WRITTEN = "as written"
    BUCKET = "starts the name"  # Only an expression can say so.


ROLES = {Meaning.NAME: Role.ENTITY, Meaning.PARTITION: Role.PARTITION, Meaning.BUCKET: Role.BUCKET}
_MEANINGS = {role: meaning for meaning, role in ROLES.items()}


class Mark(Value, frozen=True):
    """A stretch of the path, and the stretch of the expression that takes it. Either may be empty."""

    start: int
    end: int
    meaning: Meaning
    body: str = ""  # Without the qualifier around it.
    key: str = ""  # Of a partition, where the expression names it.
    inner: tuple["Mark", ...] = ()  # What to show for a choice or a repeat that holds qualifiers.

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def expression(self) -> str:
        role = ROLES.get(self.meaning)
        return f"{opening_of(role, self.key)}{self.body}}}" if role else self.body


class Alignment(Value, frozen=True):
    """How an expression takes a path."""

    parts: tuple[tuple[OuterPart, Span], ...]
    captures: tuple[tuple[Qualifier, Span], ...]


@lru_cache(maxsize=16)
def aligned(expression: str, path: str) -> Alignment | None:
    """None if the expression is wrong, does not match, or takes too long."""
    try:
        translation = translate(expression, qualifiers=True)
        source = "|".join(
            "".join(f"(?P<at{part.start}>{part.source})" for part in parts) for parts in translation.branches
        )
        found = compile_source(source).fullmatch(path, timeout=_SECONDS_ALLOWED)
    except (BadExpression, TimeoutError, regex.error):
        return None
    if found is None:
        return None
    parts = (part for parts in translation.branches for part in parts)
    return Alignment(
        tuple((part, span) for part in parts for span in found.spans(f"at{part.start}")),
        tuple((each, span) for each in translation.qualifiers for span in found.spans(each.group)),
    )


def read_marks(expression: str, path: str) -> list[Mark] | None:
    """Run together, they are both the path and the expression. None where `aligned` has no answer."""
    expression = Cursor(expression).text  # A quotation could not be cut in two.
    if (alignment := aligned(expression, path)) is None:
        return None
    marks, done = [], 0
    for part, (start, end) in alignment.parts:
        if done < part.start:  # Flags, or the branches before this one.
            marks.append(Mark(start, start, Meaning.WRITTEN, expression[done : part.start]))
        typed, done = expression[part.start : part.end], part.end
        captures = [(each, span) for each, span in alignment.captures if part.start <= each.start < part.end]
        if captures and (whole := captures[0][0]).start == part.start and whole.end == part.end:
            body = typed[len(opening_of(whole.role, whole.key)) : -1]
            marks.append(Mark(start, end, _MEANINGS[whole.role], body, whole.key))
        elif part.character is not None or typed == "." == path[start:end]:
            marks.append(Mark(start, end, Meaning.WRITTEN, typed))
        else:
            inner = tuple(_around(captures, path, start, end)) if captures else ()
            marks.append(Mark(start, end, Meaning.VARIES, typed, inner=inner))
    marks.append(Mark(len(path), len(path), Meaning.WRITTEN, expression[done:]))
    return _with_whole_dates(marks, path)


def shown_marks(marks: Sequence[Mark]) -> list[Mark]:
    """Those that say more than "as written" of some text."""
    flat = (each for mark in marks for each in mark.inner or (mark,))
    return [mark for mark in flat if mark.start < mark.end and mark.meaning is not Meaning.WRITTEN]


def parts_of_sample(path: str, shown: Sequence[Mark]) -> list[Span]:
    """What a click selects: each mark, and the words and dates between them."""
    edges = [0, *(edge for mark in shown for edge in mark.span), len(path)]
    unmarked = (
        without_signs(path, clipped)
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        for a, b in wholes_of(path)
        if pieces_of(path, *(clipped := (max(a, start), min(b, end))))
    )
    return sorted([*unmarked, *(mark.span for mark in shown)])


def leftover(mark: Mark, path: str, start: int, end: int) -> list[Mark]:
    """What a mark still says of this stretch of it, with no expression yet. Signs stay as written."""
    if mark.meaning in (Meaning.WRITTEN, Meaning.BUCKET) or not pieces_of(path, start, end):
        return [Mark(start, end, Meaning.WRITTEN)] if start < end else []
    first, last = without_signs(path, (start, end))
    middle = Mark(first, last, mark.meaning, key=mark.key)
    return [*leftover(mark, path, start, first), middle, *leftover(mark, path, last, end)]


def _around(captures: Sequence[tuple[Qualifier, Span]], path: str, start: int, end: int) -> Iterator[Mark]:
    rest = Mark(start, end, Meaning.VARIES)
    for qualifier, (first, last) in sorted(captures, key=lambda capture: capture[1][0]):
        if start <= first < last <= end:  # Not inside another, nor in a look-around.
            yield from leftover(rest, path, start, first)
            yield Mark(first, last, _MEANINGS[qualifier.role], key=qualifier.key)
            start = last
    yield from leftover(rest, path, start, end)


def _with_whole_dates(marks: list[Mark], path: str) -> list[Mark]:
    r"""`\d{4}-\d{2}` is three parts of an expression, but one mark."""
    joined: list[Mark] = []
    first = None  # The place of a varying mark that only signs have followed.
    for mark in marks:
        if mark.meaning is not Meaning.VARIES or mark.inner or mark.start == mark.end:
            if mark.meaning is not Meaning.WRITTEN or mark.start == mark.end or pieces_of(path, *mark.span):
                first = None
        elif first is not None and any(
            a <= joined[first].start and mark.end <= b for a, b in wholes_of(path)
        ):
            body = "".join(each.body for each in (*joined[first:], mark))
            mark = replace(joined[first], end=mark.end, body=body)
            del joined[first:]
        else:
            first = len(joined)
        joined.append(mark)
    return joined
