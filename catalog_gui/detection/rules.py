"""The steward's rules: what one matches is one dataset."""

from collections.abc import Callable, Iterable

from catalog_gui.detection.drafts import Basis, Draft, File, by_path, grouped
from catalog_gui.detection.merging import loose_name
from catalog_gui.detection.sorting import Sorted
from catalog_gui.detection.wording import quoted
from catalog_gui.model.dataset import Finding, FindingKind
from catalog_gui.model.settings import Rule
from catalog_gui.patterns.java import TimedPattern, compile_java


def rule_matcher(rule: Rule) -> Callable[[str], object]:
    title = f"The rule {quoted(rule.name)}"
    expressions = [TimedPattern(compile_java(expression), title).full_match for expression in rule.match]
    if len(expressions) == 1:
        return expressions[0]
    return lambda path: any(matches(path) for matches in expressions)


class _Rules:
    """Gives each file to the newest rule that matches it. Rules of one name fill one dataset."""

    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self._rules = [(rule, rule_matcher(rule)) for rule in reversed(rules)]
        self.drafts = {
            rule.name: Draft(Basis.RULE, ("rule", rule.name), [], rule.name, snapshots=rule.snapshots)
            for rule in rules
        }
        self.used: set[str] = set()

    def rule_for(self, path: str, sheet: str | None = None, any_sheet: bool = False) -> Rule | None:
        for rule, matches in self._rules:
            if (rule.sheet is None or any_sheet or _same_sheet(rule.sheet, sheet)) and matches(path):
                return rule
        return None

    def claim(self, files: Iterable[File]) -> list[File]:
        """Takes what the rules match, and returns the rest."""
        left = []
        for file in files:
            if rule := self.rule_for(file.member.entry.path, file.table.sheet):
                self.drafts[rule.name].files.append(file)
            else:
                left.append(file)
        return left

    def tableless(self, files: Iterable[File]) -> dict[Draft | None, list[File]]:
        """Empty or damaged files, by the dataset that takes them."""

        def taker(file: File) -> Draft | None:
            rule = self.rule_for(file.path, any_sheet=True)
            return self.drafts[rule.name] if rule and self.drafts[rule.name].files else None

        return grouped(files, taker)


def _same_sheet(one: str, other: str | None) -> bool:
    return other is not None and loose_name(one) == loose_name(other)


def apply_rules(
    rules: tuple[Rule, ...], drafts: list[Draft], found: Sorted
) -> tuple[list[Draft], list[Finding]]:
    """Takes the rules' files out of the finished drafts.

    The rules outrank patterns and strategies, yet come last. That way the files that no rule
    matches stay grouped and named as they were, whatever the steward does to their neighbours.
    """
    book = _Rules(rules)
    before = {draft: draft.files for draft in drafts}
    for draft in drafts:
        if draft.log is None:
            draft.files = book.claim(draft.files)
        elif rule := book.rule_for(f"{draft.log.log_folder}/"):
            draft.name, draft.snapshots = rule.name, rule.snapshots
            book.used.add(rule.name)
    found.set_aside = [(file, failure) for file, failure in found.set_aside if book.claim([file])]

    made = [draft for draft in book.drafts.values() if draft.files]
    emptied = {
        (files[0].path, files[0].table.sheet): draft
        for draft, files in before.items()
        if files and not draft.files
    }
    for draft in made:
        draft.files.sort(key=by_path)
        origin = emptied.get((draft.files[0].path, draft.files[0].table.sheet))
        if origin and len(before[origin]) == len(draft.files):  # Only renamed, so it reads as before.
            draft.silent, draft.newest_schema_only = origin.silent, origin.newest_schema_only
            draft.basis, draft.title, draft.sheet_key = origin.basis, origin.title, origin.sheet_key
    _hand_over_tableless(book, [draft for draft in drafts if draft.log is None], found)

    unused = [
        Finding(FindingKind.UNUSED_RULE, f"The rule {quoted(name)} matches no file.", topic=name)
        for name, draft in book.drafts.items()
        if not draft.files and name not in book.used
    ]
    return [draft for draft in drafts if draft.files or draft.log] + made, unused


def _hand_over_tableless(book: _Rules, drafts: list[Draft], found: Sorted) -> None:
    damaged = {file.path: file for file in found.damaged}
    damaged |= {file.path: file for draft in drafts for file in draft.damaged}
    by_taker = book.tableless(found.empty)
    found.empty = by_taker.pop(None, [])
    takings = [by_taker]
    for draft in drafts:
        by_taker = book.tableless(draft.empty)
        draft.empty = tuple(by_taker.pop(None, []))
        takings.append(by_taker)
        if not draft.files:
            found.empty += draft.empty
        draft.damaged = tuple(book.tableless(draft.damaged).get(None, ()))
    for by_taker in takings:
        for taker, files in by_taker.items():
            if taker:
                taker.empty += tuple(files)
    for taker, files in book.tableless(damaged.values()).items():
        if taker:
            taker.damaged = tuple(files)
