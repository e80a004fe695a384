"""The steward's rules: what one matches is one dataset, and so is what several of one name match."""

import re
from collections.abc import Callable, Iterable, Sequence

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin, by_path
from catalog_gui.detection.findings.facts import OverruledName, UnusedRule
from catalog_gui.detection.schemas.compare import loose_name
from catalog_gui.detection.triage import Sorted
from catalog_gui.model.finding import Finding
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Rule, overruled
from catalog_gui.model.wording import quoted
from catalog_gui.patterns.java.engine import TimedPattern, compile_java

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


def apply_rules(
    rules: tuple[Rule, ...], drafts: list[Draft], found: Sorted
) -> tuple[list[Draft], list[Finding]]:
    """Takes the rules' files out of the finished drafts.

    Rules outrank patterns and strategies, yet come last. That way the files that no rule matches
    stay grouped and named as they were, whatever the steward does to their neighbours.
    """
    finder = RuleFinder(rules)
    made = {
        rule.name: Draft(
            Basis.RULE, Identity(Origin.RULE, details=(rule.name,)), [], rule.name, snapshots=rule.snapshots
        )
        for rule in rules
    }
    used = set()

    def taker(file: File) -> Draft | None:
        table = file.member.table
        rule = finder.rule_for(file.member.entry.path, (table.sheet or "") if table else None)
        return made[rule.name] if rule else None

    emptied: list[tuple[Draft, Draft, int]] = []
    for draft in drafts:
        if draft.log is None:
            by_taker = grouped(draft.files, taker)
            draft.files = by_taker.pop(None, [])
            for new, files in by_taker.items():
                assert new is not None
                new.files += files
                if not draft.files and len(by_taker) == 1:
                    emptied.append((draft, new, len(files)))
        elif rule := finder.rule_for(f"{draft.log.log_folder}/", ""):  # A table can only be renamed.
            draft.name = rule.name
            used.add(rule.name)
    set_aside, found.set_aside = found.set_aside, []
    for file, failure in set_aside:
        if new := taker(file):
            new.files.append(file)
        else:
            found.set_aside.append((file, failure))
    for old, new, count in emptied:
        if len(new.files) == count:  # Only renamed, so it has the same fields for the same reason.
            new.silent, new.newest_schema_only = old.silent, old.newest_schema_only
            new.basis, new.title, new.sheet_key = old.basis, old.title, old.sheet_key
    _hand_over_tableless(taker, [draft for draft in drafts if draft.log is None], found)

    filled = [draft for draft in made.values() if draft.files]
    for draft in filled:
        draft.files.sort(key=by_path)
    later = {a.name: b.name for a, b in overruled(rules) if made[b.name].files or b.name in used}
    unused = [
        (OverruledName(name, later[name]) if name in later else UnusedRule(name)).finding(topic=name)
        for name, draft in made.items()
        if not draft.files and name not in used
    ]
    return [draft for draft in drafts if draft.files or draft.log] + filled, unused


def _hand_over_tableless(taker: Callable[[File], Draft | None], drafts: list[Draft], found: Sorted) -> None:
    """Empty and damaged files go with a rule only if it has a table."""

    def left_of(files: Iterable[File], takings: dict[Draft, dict[str, File]]) -> list[File]:
        left = []
        for file in files:
            if (new := taker(file)) and new.files:
                takings.setdefault(new, {})[file.path] = file
            else:
                left.append(file)
        return left

    empty: dict[Draft, dict[str, File]] = {}
    damaged: dict[Draft, dict[str, File]] = {}
    found.empty, found.damaged = left_of(found.empty, empty), left_of(found.damaged, damaged)
    for draft in drafts:
        draft.empty, draft.damaged = (
            tuple(left_of(draft.empty, empty)),
            tuple(left_of(draft.damaged, damaged)),
        )
        if not draft.files:
            found.empty += draft.empty
    for new, files in empty.items():
        new.empty = tuple(files.values())
    for new, files in damaged.items():
        new.damaged = tuple(files.values())
