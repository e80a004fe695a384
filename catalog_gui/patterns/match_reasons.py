"""Why one path does or does not match: what each qualifier took, or where matching stops."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import takewhile

import regex

from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.patterns.java.engine import compile_source
from catalog_gui.patterns.java.qualifiers import Role
from catalog_gui.patterns.java.translator import OuterPart
from catalog_gui.patterns.matching import Matcher

_SECONDS_ALLOWED = 0.01  # A view asks while it paints.
_MOST_OVERRUNS = 3
_LONGEST_QUOTE = 32
_QUALIFIER = regex.compile(r"\A\{[^:]+:(.+)\}\Z")
_DIGITS = regex.compile(r"\\d\{(\d\d?)\}")
_IN_WORDS = {r"\d+": "a number", "[^/]+": "a name", r"\p{L}+": "a word"}


class Capture(Value, frozen=True):
    role: Role
    start: int
    end: int


class Stop(Value, frozen=True):
    position: int  # In the path.
    reason: str
    letters: int  # How many that the expression spells out match before it.
    wants_text: bool = False  # What comes next is spelt out too.


class Explainer:
    """Paths are given as the expression sees them. It explains nothing where that would take long."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._beginnings: dict[tuple[int, int], regex.Pattern[str] | None] = {}
        self._overruns = 0

    def captures(self, path: str) -> list[Capture]:
        found = self._found(path)
        return [
            Capture(qualifier.role, *span)
            for qualifier in self._matcher.translation.qualifiers
            for span in (found.spans(qualifier.group) if found else ())
        ]

    def miss(self, path: str) -> Stop | None:
        """For a path that may match."""
        return None if self._found(path) else self.stop(path)

    def stop(self, path: str) -> Stop | None:
        """How far the longest beginning of the expression gets in an unmatched path."""
        if self._overruns >= _MOST_OVERRUNS:
            return None
        branches = enumerate(self._matcher.translation.branches)
        try:
            stops = [self._stop_in(branch, steps, path) for branch, steps in branches]
        except TimeoutError:
            self._overruns += 1
            return None
        return max(stops, key=lambda stop: (stop.position, stop.letters))

    def _found(self, path: str) -> regex.Match[str] | None:
        if self._overruns >= _MOST_OVERRUNS:
            return None
        try:
            return self._matcher.compiled.fullmatch(path, timeout=_SECONDS_ALLOWED, concurrent=False)
        except TimeoutError:
            self._overruns += 1
            return None

    def _stop_in(self, branch: int, steps: Sequence[OuterPart], path: str) -> Stop:
        def reach(count: int) -> int | None:
            if (branch, count) not in self._beginnings:
                self._beginnings[branch, count] = _compiled(steps[:count])
            compiled = self._beginnings[branch, count]
            found = compiled and compiled.match(path, timeout=_SECONDS_ALLOWED, concurrent=False)
            return found.end() if found else None

        passed = bisect_left(range(1, len(steps) + 1), True, key=lambda count: reach(count) is None)
        position = reach(passed) or 0
        if passed == len(steps):
            return Stop(position, "the expression ends here", sum(map(_is_letter, steps)))
        first = passed
        if path[position : position + 1].isalnum() or _is_letter(steps[passed]):  # Back to the word's start.
            while first and _is_letter(steps[first - 1]):
                first -= 1
        position -= passed - first
        if first and self._typed(steps[first - 1]).rstrip("}").endswith("+?"):  # It would take more.
            position += len(list(takewhile(str.isalnum, path[position:]))) if first == passed else 0
        letters = sum(map(_is_letter, steps[:first]))
        return Stop(
            position, f"expected {self._in_words(steps[first:])}", letters, bool(steps[first].character)
        )

    def _typed(self, step: OuterPart) -> str:
        return self._matcher.expression[step.start : step.end]

    def _in_words(self, steps: Sequence[OuterPart]) -> str:
        if text := "".join(takewhile(bool, (step.character or "" for step in steps))):
            name = text[: text.find("/", 1) + 1] or text
            return f"“{_shortened(name)}”"
        typed = _QUALIFIER.sub(r"\1", self._typed(steps[0])).replace("[0-9]", r"\d")
        if digits := _DIGITS.fullmatch(typed):
            return counted(int(digits[1]), "digit")
        layout = _DIGITS.sub(lambda digits: "0" * int(digits[1]), typed).replace(r"\.", ".")
        if "0" in layout and not layout.strip("0-_./ "):
            return f"digits laid out as {layout}"
        return _IN_WORDS.get(typed.removesuffix("?")) or _shortened(typed)


def _is_letter(step: OuterPart) -> bool:
    return (step.character or "").isalnum()


def _shortened(text: str) -> str:
    """Never in the middle of a word."""
    rest = text[_LONGEST_QUOTE:]
    word = "".join(takewhile(str.isalnum, rest))
    return text if rest == word else f"{text[:_LONGEST_QUOTE]}{word}…"


def _compiled(steps: Sequence[OuterPart]) -> regex.Pattern[str] | None:
    try:
        return compile_source("".join(step.source for step in steps))
    except regex.error:  # It refers to a group that comes later.
        return None
