"""A dataset that the steward confirmed or annotated keeps its files. A regrouping of it is a question."""

from collections.abc import Collection, Iterator, Sequence
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File, Origin, joined, paths_of
from catalog_gui.detection.questions.kind import QuestionKind, question_id
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import FileEntry
from catalog_gui.model.question import Question
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, names_of, quoted, some_of
from catalog_gui.paths.shapes import shape_in

_CLAIMED = (Origin.TABLE, Origin.RULE, Origin.PATTERN, Origin.MEMBERS)  # The steward's word, or a log's.


class SettledDataset(Value, frozen=True):
    key: str
    name: str  # Without the prefix.
    tables: tuple[tuple[FileEntry, str | None], ...]  # Each file with its sheet.


class Settlement(NamedTuple):
    datasets: Sequence[SettledDataset] = ()
    placed: Collection[FileEntry] = ()  # The files that were in any dataset, as they were then.


NOTHING_SETTLED = Settlement()


class Regroup(QuestionKind, frozen=True):
    kind: ClassVar[str] = "regroup"

    settled: tuple[SettledDataset, ...]  # As they are held, so that a yes can be taken back.
    parts: int  # How many datasets their files would be in.
    joining: tuple[str, ...]  # The other files that they would take in.

    def message(self) -> str:
        names = some_of([quoted(each.name) for each in self.settled])
        changes = [f"be split into {self.parts:,} datasets"] if self.parts > 1 else []
        if len(self.settled) > 1 and not changes:
            changes.append("become one dataset")
        if self.joining:
            changes.append(f"take in {names_of(self.joining)}")
        return f"Should {names}, which you reviewed, {' and '.join(changes)}?"

    def does(self, yes: bool) -> str:
        if yes:
            return f"The files make {counted(self.parts, 'dataset')}, and the notes go with them."
        return "The files stay grouped as they are."


class Hold(NamedTuple):
    asked: Regroup
    topic: tuple[str, ...]
    if_yes: list[tuple[str, ...]]


def hold_settled(
    drafts: list[Draft], settlement: Settlement, settings: Settings
) -> tuple[list[Draft], list[Hold]]:
    """Takes the files of each settled dataset that would be regrouped out of the drafts, into one of its own.

    What is left of a draft loses its name.
    """
    accepted = {answer.question for answer in settings.answers if answer.yes}
    holds: list[Hold] = []
    held: list[Draft] = []
    # Where a rule now gives other files a dataset's key, holding the old ones would make two of it.
    claimed = {each.identity.key for each in drafts if each.identity.origin in _CLAIMED and each.files}
    disturbed = [each for each in _disturbed(drafts, settlement) if each.dataset.key not in claimed]
    for touched, alike in grouped(disturbed, lambda each: each.drafts).items():
        topic = (
            *sorted(each.dataset.key for each in alike),
            *sorted(draft.identity.key for draft in touched),
        )
        if question_id(Regroup.kind, topic) in accepted:
            continue
        own = {file.path for each in alike for file in each.files}
        if_yes = [paths_of(draft.files) for draft in touched]
        joining = tuple(path for paths in if_yes for path in paths if path not in own)
        holds.append(
            Hold(Regroup(tuple(each.dataset for each in alike), len(touched), joining), topic, if_yes)
        )
        held += (
            replace(
                touched[0],
                basis=Basis.SETTLED,
                identity=replace(touched[0].identity, kept_key=each.dataset.key),
                files=each.files,
                name=each.dataset.name,
                findings=(),
            )
            for each in alike
        )
    _take_out(held, {draft: None for each in disturbed for draft in each.drafts})
    return [draft for draft in drafts if draft.files or draft.log] + held, holds


def regroup_questions(holds: Sequence[Hold], datasets: Sequence[Dataset]) -> Iterator[Question]:
    by_key = {dataset.key: dataset for dataset in datasets} if holds else {}
    for asked, topic, if_yes in holds:
        files = [*asked.joining, *(path for paths in if_yes for path in paths)]
        about = [by_key[each.key] for each in asked.settled]
        yield asked.ask(
            topic,
            datasets=about,
            files=dict.fromkeys(files),
            consequence=sum(map(len, if_yes)),
            if_yes=if_yes,
        )


class _Disturbed(NamedTuple):
    dataset: SettledDataset
    drafts: tuple[Draft, ...]
    files: list[File]  # Its own, and the later files of their series.


def _disturbed(drafts: list[Draft], settlement: Settlement) -> Iterator[_Disturbed]:
    owners = {
        (entry.path, sheet): (number, entry)
        for number, dataset in enumerate(settlement.datasets)
        for entry, sheet in dataset.tables
    }
    places: dict[int, dict[Draft, list[File]]] = {}
    rewritten = set()
    for draft in drafts:
        for file in () if draft.identity.origin in _CLAIMED else draft.files:
            if owner := owners.get((file.path, file.table.sheet)):
                places.setdefault(owner[0], {}).setdefault(draft, []).append(file)
                if owner[1] != file.member.entry:
                    rewritten.add(file)
    later_taken: set[File] = set()
    for number, shares in places.items():
        dataset, main = settlement.datasets[number], max(shares, key=lambda draft: len(shares[draft]))
        # A file that was rewritten with other columns leaves for a reason of its own.
        shares = {
            draft: files
            for draft, files in shares.items()
            if draft is main or not rewritten.issuperset(files)
        }
        own = {file for files in shares.values() for file in files}
        shapes = {shape_in(file.folder, file.name) for file in own}
        others = [(draft, file) for draft in shares for file in draft.files if file not in own]
        later = [
            file
            for draft, file in others
            if file.member.entry not in settlement.placed
            and (file.path, file.table.sheet) not in owners
            and file not in later_taken
            and (draft.identity.key == dataset.key or shape_in(file.folder, file.name) in shapes)
        ]
        if len(shares) > 1 or len(later) < len(others):
            later_taken.update(later)
            yield _Disturbed(dataset, tuple(shares), joined([*shares.values(), later]))


def _take_out(held: list[Draft], touched: Collection[Draft]) -> None:
    taken = {file for draft in held for file in draft.files}
    keys = {draft.identity.key for draft in held}
    homes = {shape_in(file.folder, file.name): draft for draft in held for file in draft.files}
    for draft in held:
        draft.empty = draft.damaged = ()
    for draft in touched:
        left = [file for file in draft.files if file not in taken]
        if len(left) == len(draft.files):
            continue
        draft.files, draft.name = left, ""
        if draft.identity.key in keys:
            draft.identity = draft.identity.narrowed("the rest")
        # Empty and damaged files go with their series.
        empty, damaged, draft.empty, draft.damaged = draft.empty, draft.damaged, (), ()
        fallback = draft if left else held[0]
        for file in empty:
            homes.get(shape_in(file.folder, file.name), fallback).empty += (file,)
        for file in damaged:
            homes.get(shape_in(file.folder, file.name), fallback).damaged += (file,)
