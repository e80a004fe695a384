"""The close calls on families as questions: to merge what was left apart, and to split what was merged."""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import ClassVar

from msgspec.structs import replace

from catalog_gui.detection.drafts import Draft, paths_of
from catalog_gui.detection.families.decisions import CloseCall
from catalog_gui.detection.families.family import ANY, Slot
from catalog_gui.detection.families.rules import rule_for
from catalog_gui.detection.questions.kind import QuestionKind
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.question import Question
from catalog_gui.model.settings import FamilyRule, Settings
from catalog_gui.model.wording import counted, quoted, some_of

_NAMED = 4
_FILES_SHOWN = 20


class _AboutFamilies(QuestionKind, frozen=True):
    rule: FamilyRule
    names: tuple[str, ...]  # Of the first few datasets of the largest family, or of its variants.
    members: int  # Of that family.
    like: int  # How many other families the answer settles.

    def _listed(self) -> str:
        return some_of([*map(quoted, self.names), *[""] * (self.members - len(self.names))])

    def _also(self) -> str:
        return (
            f" The answer also settles {counted(self.like, 'set')} of files like these." if self.like else ""
        )

    def _ruled(self, catalog: Catalog, rule: FamilyRule) -> Settings:
        return replace(catalog.settings, families=(*catalog.settings.families, rule))


class Merge(_AboutFamilies, frozen=True):
    kind: ClassVar[str] = "merge"

    renamed: bool = False  # The paths are alike, and the columns differ.

    def message(self) -> str:
        alike = "are named alike, but their columns differ" if self.renamed else "have similar columns"
        return f"{self._listed()} {alike}. Are they one dataset?{self._also()}"

    def does(self, yes: bool) -> str:
        if not yes:
            return "They stay apart."
        kept = "every column is kept" if self.renamed else "a new column says where each row is from"
        return f"They become one dataset, with later files like them, and {kept}."

    def answered(self, yes: bool, question: Question, catalog: Catalog) -> Settings:
        return self._ruled(catalog, replace(self.rule, datasets="one" if yes else "several"))


class Separate(_AboutFamilies, frozen=True):
    kind: ClassVar[str] = "split"

    dataset: str = ""

    def message(self) -> str:
        return (
            f"{quoted(self.dataset)} combines {self._listed()}. Are these different datasets?{self._also()}"
        )

    def does(self, yes: bool) -> str:
        return (
            "Each becomes a dataset of its own."
            if yes
            else "They stay one dataset, with later files like them."
        )

    def answered(self, yes: bool, question: Question, catalog: Catalog) -> Settings:
        return self._ruled(catalog, replace(self.rule, datasets="each" if yes else "one"))


def family_questions(calls: Iterable[CloseCall], datasets: Mapping[Draft, Dataset]) -> Iterator[Question]:
    """No two are about one dataset, so that each answer does what its question says."""
    asked: set[str] = set()
    ids: set[str] = set()
    questions = (
        _about_merged(call, datasets) if call.merged else _about_apart(call, datasets) for call in calls
    )
    for question in sorted(filter(None, questions), key=lambda question: -question.consequence):
        if asked.isdisjoint(question.datasets) and question.id not in ids:
            asked.update(question.datasets)
            ids.add(question.id)
            yield question


def _about_apart(call: CloseCall, datasets: Mapping[Draft, Dataset]) -> Question | None:
    standing = {
        family: found
        for family in call.families
        if len(found := [datasets[unit.draft] for unit in family.members if unit.draft in datasets]) > 1
        and not any(unit.absorbed for unit in family.members)
    }
    if not standing:
        return None
    family, largest = next(iter(standing.items()))
    names = tuple(dataset.name for dataset in largest[:_NAMED])
    details = Merge(
        rule_for(list(standing)), names, len(largest), len(standing) - 1, family.slot is Slot.NONE
    )
    if_yes = [_paths_in(found) for found in standing.values()]
    asked = [dataset for found in standing.values() for dataset in found]
    return _ask(details, call, asked, [dataset.members[0].entry.path for dataset in largest], if_yes)


def _paths_in(datasets: Iterable[Dataset]) -> list[str]:
    """Each dataset's are in order already, and a sort would hold up the window's thread."""
    in_order = heapq.merge(*((member.entry.path for member in each.members) for each in datasets))
    return [path for path, _ in groupby(in_order)]


def _about_merged(call: CloseCall, datasets: Mapping[Draft, Dataset]) -> Question | None:
    pairs = zip(call.families, call.merged, strict=True)
    standing = {family: datasets[draft] for family, draft in pairs if draft in datasets}
    if not standing:
        return None
    family, dataset = next(iter(standing.items()))
    named = family.members[:_NAMED]
    names = tuple(unit.first.member.entry.name for unit in named)
    if len(set(names)) < sum(len(unit.draft.files) for unit in named):  # A file's name would not tell.
        variants = (" ".join(family.variant(unit)).replace(ANY, "…") for unit in named)
        names = tuple(variant or name for variant, name in zip(variants, names, strict=True))
    details = Separate(rule_for(list(standing)), names, len(family.members), len(standing) - 1, dataset.name)
    if_yes = [paths_of((*unit.draft.files, *unit.draft.empty)) for each in standing for unit in each.members]
    return _ask(details, call, list(standing.values()), [unit.first.path for unit in family.members], if_yes)


def _ask(
    details: _AboutFamilies,
    call: CloseCall,
    datasets: Sequence[Dataset],
    files: Sequence[str],
    if_yes: Sequence[Sequence[str]],
) -> Question:
    rule, first = details.rule, datasets[0]
    topic = (rule.match[0], first.format, *rule.columns, *(("same columns",) if rule.same_columns else ()))
    at_stake = math.ceil(call.doubt * sum(map(len, if_yes)))
    return details.ask(
        topic,
        datasets=datasets,
        files=dict.fromkeys(files[:_FILES_SHOWN]),
        consequence=at_stake,
        if_yes=if_yes,
    )
