"""Finds the rule for a path, without trying every rule on every one of a million paths."""

import re
from collections.abc import Callable, Sequence

from catalog_gui.detection.merging import loose_name
from catalog_gui.detection.wording import quoted
from catalog_gui.model.settings import Rule
from catalog_gui.patterns.java import TimedPattern, compile_java

_LITERAL = re.compile(r"(?:[^\\.*+?()\[\]{}|^$]|\\[^\w])*")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_OR_CLASS = re.compile(r"\\[^Qc]|\[\^?[^\[\]\\]+\]", re.DOTALL)
_INNERMOST_GROUP = re.compile(r"\([^()]*\)")

_Matches = Callable[[str], object]


def literal_start(expression: str) -> str:
    """Text that every match starts with, once case is folded. Empty in doubt."""
    expression = expression.removeprefix("(?iu)")
    outside, groups = _ESCAPE_OR_CLASS.sub("x", expression), 1
    if any(mark in outside for mark in "[\\#"):
        return ""
    while groups:
        outside, groups = _INNERMOST_GROUP.subn("", outside)
    start = _LITERAL.match(expression)
    # A quantifier may follow the last character.
    return "" if "|" in outside or not start else _ESCAPE.sub(r"\1", start[0])[:-1].casefold()


class RuleFinder:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._newest_first = [(rule, _tests(rule)) for rule in reversed(rules)]
        self._folder: str | None = None
        self._in_folder: list[tuple[Rule, _Matches]] = []

    def rule_for(self, path: str, sheet: str | None = None) -> Rule | None:
        """The newest rule that matches. A file that has no sheet to tell matches by its path alone."""
        folder = path[: path.rfind("/") + 1]
        if folder != self._folder:
            self._folder, folded = folder, folder.casefold()
            self._in_folder = [
                (rule, matches)
                for rule, tests in self._newest_first
                for start, matches in tests
                if folded.startswith(start) or start.startswith(folded)
            ]
        for rule, matches in self._in_folder:
            in_sheet = rule.sheet is None or sheet is None or loose_name(rule.sheet) == loose_name(sheet)
            if in_sheet and matches(path):
                return rule
        return None


def _tests(rule: Rule) -> list[tuple[str, _Matches]]:
    """A test for each expression, with its literal start. Plain paths share one test."""
    plain = {_ESCAPE.sub(r"\1", each) for each in rule.match if _LITERAL.fullmatch(each)}
    tests: list[tuple[str, _Matches]] = [("", plain.__contains__)] if plain else []
    title = f"The rule {quoted(rule.name)}"
    for expression in rule.match:
        if not _LITERAL.fullmatch(expression):
            tests.append(
                (literal_start(expression), TimedPattern(compile_java(expression), title).full_match)
            )
    return tests
