"""Reads an expression as java.util.regex does, and writes one that means the same to the `regex` engine.

The result leans on none of the engine's flags: letter case, line ends and \\w are all spelt out.
"""

import re
from functools import lru_cache

from msgspec.structs import replace

from catalog_gui.model.value import Value
from catalog_gui.patterns.java import anchors
from catalog_gui.patterns.java.characters import (
    MOST_NESTING,
    literal,
    read_character,
    read_class,
    read_escaped_set,
)
from catalog_gui.patterns.java.cursor import DIGITS, LETTERS, BadExpression, Cursor
from catalog_gui.patterns.java.pieces import (
    ENDLESS,
    NEVER,
    Length,
    Translated,
    any_of,
    in_sequence,
    looking_behind,
    one_character,
    repeated,
)
from catalog_gui.patterns.java.qualifiers import Qualifier, Role, read_opening

MOST_PIECES = 200_000
ASCII_REFERENCE = "(?ai-f:"

_COUNTS = {"?": (0, 1), "*": (0, ENDLESS), "+": (1, ENDLESS)}
_FLAGS = frozenset("idmsuxUc")
_REFERENCE = re.compile(r"\(\?P=g(\d+)\)")


class OuterPart(Value, frozen=True):
    """One outermost part of an expression."""

    source: str
    start: int
    end: int
    character: str | None = None  # If it is just that, as it is written.


class Translation(Value, frozen=True):
    branches: tuple[tuple[OuterPart, ...], ...]  # What the outermost bars separate.
    qualifiers: tuple[Qualifier, ...]  # From left to right.

    @property
    def source(self) -> str:
        return "|".join("".join(step.source for step in steps) for steps in self.branches)


def translate(expression: str, *, qualifiers: bool) -> Translation:
    return _Translator(expression, qualifiers).translate()


@lru_cache(maxsize=64)
def outline(expression: str) -> tuple[tuple[Qualifier, ...], BadExpression | None]:
    """The first error, and the qualifiers before it: enough to colour an expression that is being typed."""
    translator = _Translator(expression, True)
    try:
        return translator.translate().qualifiers, None
    except BadExpression as error:
        return tuple(translator.qualifiers), error


class _Translator:
    def __init__(self, expression: str, allows_qualifiers: bool) -> None:
        self.qualifiers: list[Qualifier] = []
        self._cursor = Cursor(expression)
        self._allows_qualifiers = allows_qualifiers
        self._branches: list[list[OuterPart]] = [[]]
        self._group_count = 0
        self._group_numbers: dict[str, int] = {}
        self._depth = 0
        self._literal = Translated(""), ""  # The last that was read, and its character.
        self._at_start = True  # Nothing but anchors and flags so far.

    def translate(self) -> Translation:
        cursor = self._cursor
        self._alternatives(closer="")
        if cursor.peek():
            raise cursor.error(r"this ) closes nothing; write \) for a bracket itself", cursor.index)
        branches = tuple(
            tuple(replace(step, source=self._resolved(step.source)) for step in steps)
            for steps in self._branches
        )
        return Translation(branches, tuple(sorted(self.qualifiers, key=lambda qualifier: qualifier.start)))

    def _resolved(self, source: str) -> str:
        """Java takes a reference to a group that does not exist, and never matches it."""
        return _REFERENCE.sub(lambda ref: ref[0] if int(ref[1]) <= self._group_count else NEVER, source)

    def _alternatives(self, closer: str) -> Translated:
        branches = [self._sequence(closer)]
        while self._cursor.accept("|"):
            self._at_start = False
            if not self._depth:
                self._branches.append([])
            branches.append(self._sequence(closer))
        return any_of(branches)

    def _sequence(self, closer: str) -> Translated:
        cursor = self._cursor
        pieces = []
        size = 0
        while cursor.peek() not in ("", "|", ")", closer):
            start = cursor.index
            if (atom := self._atom()) is None:
                continue
            pieces.append(piece := self._quantified(atom))
            if (size := size + piece.size) > MOST_PIECES:
                raise cursor.error(f"written out, it would have more than {MOST_PIECES:,} parts", start)
            if not self._depth:
                span = cursor.origin(start), cursor.origin(cursor.index)
                character = self._literal[1] if piece is self._literal[0] else None
                self._branches[-1].append(OuterPart(piece.source, *span, character))
        return in_sequence(pieces)

    def _atom(self) -> Translated | None:
        cursor = self._cursor
        character = cursor.peek()
        if character == "(":
            return self._group()
        if character == "{":
            # Java lets a count stand alone, or after another one, and repeats nothing with it.
            return Translated("") if self._sees_count() else self._qualifier()
        if character in _COUNTS:
            advice = (
                "write .* for any text" if character == "*" else f"write \\{character} for the sign itself"
            )
            raise cursor.error(f"this {character} has nothing before it to repeat; {advice}", cursor.index)
        self._at_start &= character == "^" or cursor.sees(r"\A")
        if character == "[":
            return one_character(read_class(cursor))
        if piece := anchors.read_special(cursor) or self._reference():
            return piece
        members = read_escaped_set(cursor) if character == "\\" else None
        if members:
            return one_character(members)
        character = read_character(cursor)
        self._literal = one_character(literal(character, cursor.flags)), character
        return self._literal[0]

    def _sees_count(self) -> bool:
        cursor = self._cursor
        return cursor.peek() == "{" and cursor.text[cursor.index + 1 : cursor.index + 2] in DIGITS

    def _quantified(self, piece: Translated) -> Translated:
        cursor = self._cursor
        if cursor.peek() in _COUNTS:
            least, most = _COUNTS[cursor.take()]
        elif self._sees_count():
            least, most = self._count()
        else:
            return piece
        manner = cursor.take() if cursor.peek() in ("?", "+") else ""
        return repeated(piece, least, most, manner) if piece.source else piece

    def _count(self) -> tuple[int, int]:
        cursor = self._cursor
        start = cursor.index
        cursor.take()
        least = most = float(cursor.take_while(DIGITS))
        if cursor.accept(","):
            most = float(cursor.take_while(DIGITS) or ENDLESS)
        if not cursor.accept("}"):
            raise cursor.error("this count is not closed; write it as {3}, {2,} or {2,4}", start)
        if max(least, most) > ENDLESS:
            raise cursor.error("this count is too large", start)
        if most < least:
            raise cursor.error("this count runs backwards; put the smaller number first", start)
        return int(least), int(most)

    def _reference(self) -> Translated | None:
        cursor = self._cursor
        start = cursor.index
        letter = cursor.text[start + 1 : start + 2] if cursor.sees("\\") else ""
        if letter == "k":
            cursor.index += 2
            if not cursor.accept("<"):
                raise cursor.error(r"\k needs a group's name after it, as in \k<year>", start)
            if (name := self._group_name(start)) not in self._group_numbers:
                raise cursor.error(f"no group before this is named “{name}”", start)
            number = self._group_numbers[name]
        elif letter in DIGITS and letter != "0":
            cursor.index += 2
            number = int(letter)
            while cursor.peek() in DIGITS and number * 10 + int(cursor.peek()) <= self._group_count:
                number = number * 10 + int(cursor.take())
        else:
            return None
        opening = "(?:" if "i" not in cursor.flags else "(?i-f:" if "u" in cursor.flags else ASCII_REFERENCE
        return Translated(f"{opening}(?P=g{number}))", (Length(None),))

    def _group_name(self, start: int) -> str:
        name = self._cursor.take_while(LETTERS | DIGITS)
        if name[:1] not in LETTERS or not self._cursor.accept(">"):
            problem = "a group's name is a letter, then only letters and digits, between < and >"
            raise self._cursor.error(problem, start, self._cursor.index + 1)
        return name

    def _inside(self, start: int, closer: str, flags_outside: frozenset[str]) -> Translated:
        cursor = self._cursor
        opening = cursor.text[start : cursor.index]
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise cursor.error(f"groups are nested more than {MOST_NESTING} deep", start)
        inner = self._alternatives(closer)
        if not cursor.accept(closer):
            raise cursor.error(f"this {opening} is never closed with {closer}", start, start + len(opening))
        self._depth -= 1
        cursor.flags = flags_outside
        return replace(inner, kind="group")

    def _capture(self, start: int, closer: str) -> Translated:
        self._group_count += 1
        name = f"g{self._group_count}"
        inner = self._inside(start, closer, self._cursor.flags)
        return replace(inner, source=f"(?P<{name}>{inner.source})", directed=True)

    def _group(self) -> Translated | None:
        cursor = self._cursor
        start, flags = cursor.index, cursor.flags
        cursor.take()
        if not cursor.accept("?"):
            self._at_start = False
            return self._capture(start, ")")
        kind = cursor.peek(raw=True)
        if kind not in ("=", "!", ">", "<"):
            self._at_start &= kind != ":"
            if not self._read_flags(start):
                return None
            inner = self._inside(start, ")", flags)
            return replace(inner, source=f"(?:{inner.source})")
        self._at_start = False
        cursor.take()
        if kind == "<":
            return self._look_behind(start) if cursor.peek() in ("=", "!") else self._named_group(start)
        inner = self._inside(start, ")", flags)
        source = f"(?{kind}{inner.source})"
        if kind == ">":
            return replace(inner, source=source, kind="other", directed=True)
        return Translated(source, size=inner.size, directed=inner.directed)

    def _named_group(self, start: int) -> Translated:
        if (name := self._group_name(start)) in self._group_numbers:
            raise self._cursor.error(f"an earlier group is already named “{name}”", start)
        self._group_numbers[name] = self._group_count + 1
        return self._capture(start, ")")

    def _look_behind(self, start: int) -> Translated:
        negated = self._cursor.take() == "!"
        inner = self._inside(start, ")", self._cursor.flags)
        if inner.longest is None:
            problem = "a look-behind needs a plain upper limit to its length, such as \\d{1,8}"
            raise self._cursor.error(problem, start)
        return looking_behind(inner, inner.longest, f"rest{start}", negated=negated)

    def _read_flags(self, start: int) -> bool:
        """Whether they open a group of their own, as in (?i:…)."""
        cursor = self._cursor
        for switching_on in (True, False):
            while cursor.peek() in _FLAGS:
                named = set(cursor.take().replace("U", "Uu"))
                cursor.flags = cursor.flags | named if switching_on else cursor.flags - named
            if not (switching_on and cursor.accept("-")):
                break
        if "c" in cursor.flags:
            raise cursor.error("the flag c (canonical equivalence) is not supported", start)
        ending = cursor.take()
        if ending not in (":", ")"):
            problem = {
                "P": "Java writes a named group as (?<name>…), and refers to it with \\k<name>",
                "#": "Java has no (?#…) comments",
                "": "this ( is never closed with )",
            }.get(ending, "after (? come flags such as i, or one of : = ! > <= <! <name>")
            raise cursor.error(problem, start)
        return ending == ":"

    def _qualifier(self) -> Translated:
        cursor = self._cursor
        start = cursor.index
        role, key = read_opening(cursor, allowed=self._allows_qualifiers)
        if role is Role.BUCKET and not self._at_start:
            again = any(qualifier.role is role for qualifier in self.qualifiers)
            raise cursor.error(
                f"{{bucketName:…}} {'may come only once' if again else 'must come first'}", start
            )
        self._at_start = False
        group = f"g{self._group_count + 1}"
        piece = self._capture(start, "}")
        span = cursor.origin(start), cursor.origin(cursor.index - 1) + 1
        self.qualifiers.append(Qualifier(role, group, self._resolved(piece.source), *span, key))
        if role is Role.BUCKET:
            return replace(piece, source=piece.source + anchors.END_OF_FIRST_NAME)
        return piece
