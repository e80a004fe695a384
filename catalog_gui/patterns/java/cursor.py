"""Reading an expression one character at a time, as Java does, and saying where it is wrong."""

import string

from catalog_gui.model.errors import WrongCall

_BLANKS = frozenset(" \t\n\x0b\f\r")
_LINE_ENDS = "\n\r\x85\u2028\u2029"
DIGITS = frozenset(string.digits)
LETTERS = frozenset(string.ascii_letters)


class BadExpression(WrongCall):
    """`position` (from 0) and `end` enclose the characters at fault."""

    def __init__(self, expression: str, problem: str, position: int, end: int) -> None:
        super().__init__(expression, problem, position, end)
        self.expression = expression
        self.problem = problem
        self.position = position
        self.end = end

    def __str__(self) -> str:
        shown = self.expression if len(self.expression) <= 200 else f"{self.expression[:200]}…"
        return f"The expression “{shown}” is wrong at character {self.position + 1}: {self.problem}."


class Cursor:
    """Gives "" at the end. Under the flag `x` it passes over blanks and comments, unless told `raw`."""

    def __init__(self, expression: str) -> None:
        self.expression = expression
        self.text, self._origins = _without_quotations(expression)
        self.index = 0
        self.flags: frozenset[str] = frozenset()

    def peek(self, *, raw: bool = False) -> str:
        if "x" in self.flags and not raw:
            self._pass_comments()
        return self.text[self.index : self.index + 1]

    def take(self, *, raw: bool = False) -> str:
        character = self.peek(raw=raw)
        self.index += len(character)
        return character

    def accept(self, wanted: str) -> bool:
        return self.peek() == wanted and bool(self.take())

    def take_while(self, allowed: frozenset[str], most: int = -1) -> str:
        taken = ""
        while len(taken) != most and self.peek() in allowed:
            taken += self.take()
        return taken

    def take_until_brace(self, start: int) -> str:
        self.peek()
        end = self.text.find("}", self.index)
        if end < 0:
            raise self.error("this { is never closed with }", start)
        taken, self.index = self.text[self.index : end], end + 1
        return taken

    def sees(self, text: str) -> bool:
        return self.text.startswith(text, self.index)

    def origin(self, index: int) -> int:
        """Where in the expression, as it was typed, the character at an index came from."""
        return self._origins[index] if index < len(self._origins) else len(self.expression)

    def error(self, problem: str, start: int, end: int | None = None) -> BadExpression:
        position = min(self.origin(start), max(len(self.expression) - 1, 0))
        last = self.origin(self.index if end is None else end)
        return BadExpression(self.expression, problem, position, max(last, position + 1))

    def _pass_comments(self) -> None:
        line_ends = "\n" if "d" in self.flags else _LINE_ENDS
        while (character := self.peek(raw=True)) in _BLANKS or character == "#":
            self.index += 1
            while character == "#" and self.peek(raw=True) not in line_ends:  # "" is in every string.
                self.index += 1


def _without_quotations(expression: str) -> tuple[str, list[int]]:
    r"""Replaces each \Q…\E by escapes. Java does this before it parses, so a quotation is no group."""
    text: list[str] = []
    origins: list[int] = []
    opened_at: int | None = None
    index = 0
    while index < len(expression):
        pair, step = expression[index : index + 2], 1
        if pair == (r"\Q" if opened_at is None else r"\E"):
            opened_at, written, step = index + 2 if opened_at is None else None, "", 2
        elif opened_at is None:
            written = pair if pair[0] == "\\" else pair[0]
            step = len(written)
        elif pair[0] in DIGITS and index == opened_at:
            written = rf"\x3{pair[0]}"  # So that it can't lengthen an escape before the quotation.
        else:
            written = pair[0] if pair[0].isalnum() or not pair[0].isascii() else f"\\{pair[0]}"
        text.append(written)
        origins += [index] * len(written)
        index += step
    return "".join(text), origins
