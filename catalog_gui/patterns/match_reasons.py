"""Why one path does or does not match: what each qualifier took, or where matching stops."""

from bisect import bisect_left
from collections.abc import Sequence

import regex

from catalog_gui.model.value import Value
from catalog_gui.patterns.java.engine import compile_source
from catalog_gui.patterns.java.qualifiers import Role
from catalog_gui.patterns.java.translator import OuterPart
from catalog_gui.patterns.matching import Matcher

_SECONDS_ALLOWED = 0.01  # A view asks while it paints.
_MOST_OVERRUNS = 3
_LONGEST_QUOTE = 32


class Capture(Value, frozen=True):
    role: Role
    start: int
    end: int


class Stop(Value, frozen=True):
    position: int  # In the path.
    reason: str


class Explainer:
    """Paths are given as the expression sees them. It explains nothing where that would take long."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._beginnings: dict[tuple[int, int], regex.Pattern[str] | None] = {}
        self._overruns = 0

    def captures(self, path: str) -> list[Capture]:
        if self._overruns >= _MOST_OVERRUNS:
            return []
        try:
            found = self._matcher.compiled.fullmatch(path, timeout=_SECONDS_ALLOWED, concurrent=False)
        except TimeoutError:
            self._overruns += 1
            return []
        return [
            Capture(qualifier.role, *span)
            for qualifier in self._matcher.translation.qualifiers
            for span in (found.spans(qualifier.group) if found else ())
        ]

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
        return max(stops, key=lambda stop: stop.position)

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
            return Stop(position, "the expression ends here")
        rest = self._matcher.expression[steps[passed].start : steps[-1].end]
        return Stop(
            position, f"expected {rest if len(rest) <= _LONGEST_QUOTE else rest[:_LONGEST_QUOTE] + '…'}"
        )


def _compiled(steps: Sequence[OuterPart]) -> regex.Pattern[str] | None:
    try:
        return compile_source("".join(step.source for step in steps))
    except regex.error:  # It refers to a group that comes later.
        return None
