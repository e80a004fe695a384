"""Works out the notes in force on one subject, from its own edits and those that came with its files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gui.detection.schemas.compare import loose_name, loose_path
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.notes import (
    FOUND,
    REVIEW_PREFIXES,
    TAG_PREFIX,
    VERDICT_PREFIXES,
    LoggedEdit,
    Note,
    is_mask,
)
from catalog_gui.model.schema import Field, FieldPath, FieldType, walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.store.lineage import NEVER_ASKED, FieldRename, Stay
from catalog_gui.store.notes.log import NoteLog, standing
from catalog_gui.store.state import State

NoteSlot = tuple[FieldPath, str]  # A field and a key.


class Ancestry:
    """A state's lineage, arranged for looking up."""

    def __init__(self, state: State) -> None:
        self.datasets = {dataset.id: dataset for dataset in state.datasets}
        self.parts = grouped(state.parts, lambda part: part.dataset)
        self.renames = grouped(state.renames, lambda rename: rename.subject)
        self.answers: Mapping[str, bool] = {each.question: each.yes for each in state.settings.answers}

    def sources(self, subject: str) -> list[str]:
        """The subjects whose notes may show on this one, itself first."""
        if subject not in self.parts:
            return [subject]
        stays = (stay for part in self.parts[subject] for stay in part.trail)
        return list(dict.fromkeys((subject, *(stay.subject for stay in stays))))

    def was_merged(self, subject: str, epoch: int) -> bool:
        """Whether it then held the files of another dataset, which has since taken them back."""
        return any(stay.covers(epoch) for stay in self._visits.get(subject, ()))

    @cached_property
    def _visits(self) -> dict[str, list[Stay]]:
        stays = (
            stay
            for id, parts in self.parts.items()
            for part in parts
            if not part.trail[-1].since and not part.tables
            for stay in part.trail
            if stay.since and stay.subject != id and not self._is_stray(id, stay.subject)
        )
        return grouped(stays, lambda stay: stay.subject)

    def _is_stray(self, guest: str, host: str) -> bool:
        """One file that was in a series for a while does not change what was written about that."""
        visited = self.datasets.get(host)
        return visited is None or len(self.datasets[guest].members) == 1 < len(visited.members)


class _Reach(NamedTuple):
    """How a borrowed edit bears on a dataset. Of two that disagree, the greater wins."""

    is_sure: bool
    is_native: bool
    files: int
    left: int  # The epoch in which its files left the subject.
    is_whole: bool  # It is about all the files.
    question: str | None


class NoteSheet:
    """`heads` has, for each slot, the edits that no other replaces, the one in force first."""

    def __init__(self, subject: str, ancestry: Ancestry, log: NoteLog) -> None:
        self.subject = subject
        self.dataset = ancestry.datasets.get(subject)
        self.pools: dict[
            NoteSlot, list[LoggedEdit]
        ] = {}  # All the edits that bear on each slot, oldest first.
        self.heads: dict[NoteSlot, list[LoggedEdit]] = {}
        self.settled: set[str] = set()  # The ids of the borrowed edits that show here, or were replaced here.
        self.doubts: dict[str, Stay | FieldRename] = {}  # The open questions on which notes hang.
        self._ancestry = ancestry
        self._lost_fields: set[FieldPath] = set()
        self._reaches: dict[str, _Reach] = {}  # Of the borrowed edits, by id.
        sources = {each: standing(log.by_subject[each]) for each in ancestry.sources(subject) if each in log}
        if self.dataset:
            self.dataset = self._with_found_columns(self.dataset, sources)
        self._names = {field.name for field in self.dataset.fields} if self.dataset and sources else set()
        for source, edits in sources.items():
            self._gather(source, edits)
        for slot, pool in self.pools.items():
            self.heads[slot] = pool if len(pool) == 1 and not self._reaches else self._heads(pool)
        self.notes = notes_from(subject, [(slot, self._in_force(slot)) for slot in self.heads])
        self.without_field = [slot for slot in self.heads if slot[0] in self._lost_fields]
        # Each note that has rivals, with them.
        self.conflicts = [
            (_note(subject, slot, heads[0]), tuple(_note(subject, slot, each) for each in rivals))
            for slot, heads in self.heads.items()
            if len(heads) > 1 and slot[0] not in self._lost_fields and (rivals := self.rivals(slot))
        ]

    @cached_property
    def paths(self) -> set[FieldPath]:
        return {(), *(path for path, _ in walk_fields(self.dataset.fields if self.dataset else ()))}

    def has_field(self, path: FieldPath) -> bool:
        if len(path) == 1 and self.dataset:  # Spares the walk.
            return path[0] in self._names
        return not path or path in self.paths

    def value(self, slot: NoteSlot) -> str | None:
        return heads[0].value if (heads := self.heads.get(slot)) else None

    def tags(self, field: FieldPath) -> tuple[str, ...]:
        return next((tuple(n.value) for n in self.notes if n.key == "tags" and n.field == field), ())

    def _in_force(self, slot: NoteSlot) -> LoggedEdit:
        heads, pool = self.heads[slot], self.pools[slot]
        if heads is pool or len(pool) <= len(heads) + 1:
            return heads[0]
        return replace(heads[0], replaces=tuple(edit.id for edit in pool if edit not in heads))

    def rivals(self, slot: NoteSlot) -> list[LoggedEdit]:
        """The other texts that were written for this slot, unaware of the one in force."""
        if slot not in self.heads:
            return []
        shown, *others = self.heads[slot]
        same_place = (each for each in others if each.subject == shown.subject)
        return list(
            {each.value: each for each in same_place if each.value not in (None, shown.value)}.values()
        )

    def history(self, field: FieldPath) -> list[LoggedEdit]:
        """The edits of the notes on one field, or on the subject itself, newest first."""
        pools = (pool for (path, key), pool in self.pools.items() if path == field)
        edits = [edit for pool in pools for edit in pool if not edit.key.startswith(VERDICT_PREFIXES)]
        return sorted(edits, key=lambda edit: edit.time)[::-1]

    def overwritten_by(self, slot: NoteSlot) -> tuple[str, ...]:
        """The ids that a new edit replaces. A note of a merged part that does not show stays that part's."""
        heads = self.heads.get(slot, [])
        seen = (self.subject, heads[0].subject) if heads else ()
        return tuple(each.id for each in heads if each.subject in seen or slot[1].startswith(TAG_PREFIX))

    def _with_found_columns(self, dataset: Dataset, sources: Mapping[str, Sequence[LoggedEdit]]) -> Dataset:
        types = {
            edit.field[0]: edit.value
            for source in reversed(list(sources))
            for edit in sources[source]
            if edit.key == FOUND and len(edit.field) == 1
            if source == self.subject or ((reach := self._reach(source, edit.epoch)) and reach.is_sure)
        }
        held = {loose_name(field.name) for field in dataset.fields} if types else ()
        found = [
            Field(name, name, FieldType(type), "")
            for name, type in types.items()
            if type and loose_name(name) not in held
        ]
        return replace(dataset, fields=(*dataset.fields, *found)) if found else dataset

    def _gather(self, source: str, edits: Sequence[LoggedEdit]) -> None:
        is_own = source == self.subject
        renames = self._ancestry.renames.get(source, ()) if self.dataset else ()
        reaches: dict[int, _Reach | None] = {}
        for edit in edits:
            if not is_own:
                if edit.epoch not in reaches:
                    reaches[edit.epoch] = self._reach(source, edit.epoch)
                if (reach := reaches[edit.epoch]) is None or not self._passes(edit, reach):
                    continue
                self._reaches[edit.id] = reach
            if not edit.field or not self.dataset or (not renames and self.has_field(edit.field)):
                places = [edit.field]
            else:
                places, last = self._places(edit, renames)
                if is_own and not places:
                    places = [last]
                    self._lost_fields.add(last)
            for place in places:
                self.pools.setdefault((place, edit.key), []).append(edit)

    @cached_property
    def _stays(self) -> dict[str, list[tuple[int, int, Stay]]]:
        """By subject, each with the number of its part and how many files that has."""
        assert self.dataset
        parts = self._ancestry.parts[self.subject]
        others = len(self.dataset.members) - sum(len(part.tables) for part in parts)
        stays = (
            (at, len(part.tables) or others, stay) for at, part in enumerate(parts) for stay in part.trail
        )
        return grouped(stays, lambda found: found[2].subject)

    def _reach(self, source: str, epoch: int) -> _Reach | None:
        answers = self._ancestry.answers
        found = [
            (part, files, stay)
            for part, files, stay in self._stays[source]
            if stay.covers(epoch) and answers.get(stay.question or "", True)
        ]
        if not found:
            return None
        sure = [each for each in found if not each[2].question or each[2].question in answers]
        reached = {part: files for part, files, _ in sure or found}
        stays = [stay for _, _, stay in sure or found]
        return _Reach(
            bool(sure),
            any(not stay.since for stay in stays),
            sum(reached.values()),
            max(stay.until or 0 for stay in stays),
            len(reached) == len(self._ancestry.parts[self.subject]),
            stays[0].question,
        )

    def _passes(self, edit: LoggedEdit, reach: _Reach) -> bool:
        if not reach.is_sure:
            if reach.question and reach.question != NEVER_ASKED:
                self.doubts[reach.question] = Stay(edit.subject)
            return _is_mask(edit)
        if is_review(edit):
            return reach.is_whole and reach.is_native
        # A few files that join from a dataset that goes on do not bring what was said of it as a whole.
        is_of_the_files = bool(edit.field) or edit.key.startswith(TAG_PREFIX)
        return is_of_the_files or reach.is_whole or edit.subject not in self._ancestry.datasets

    def _places(self, edit: LoggedEdit, renames: Sequence[FieldRename]) -> tuple[list[FieldPath], FieldPath]:
        """The fields of today that an edit is about, and the last name that its own field had."""
        later = [rename for rename in renames if rename.epoch > edit.epoch]
        paths = self._renamed(edit, later)
        found = [place for path in paths if (place := self._respelled(path))]
        if not found and paths == [edit.field]:  # A colleague's copy may still have had an old name.
            found = [place for path in self._renamed(edit, renames) if (place := self._respelled(path))]
        return list(dict.fromkeys(found)), paths[-1]

    def _renamed(self, edit: LoggedEdit, renames: Sequence[FieldRename]) -> list[FieldPath]:
        paths = [edit.field]
        for at_once in grouped(renames, lambda rename: rename.epoch).values():
            paths = [new for path in paths for new in self._renamed_once(edit, path, at_once)]
        return paths

    def _renamed_once(
        self, edit: LoggedEdit, path: FieldPath, renames: Sequence[FieldRename]
    ) -> Iterator[FieldPath]:
        fitting = [each for each in renames if loose_path(path[: len(each.old)]) == loose_path(each.old)]
        deepest = max((len(each.old) for each in fitting), default=0)
        stays = True
        for rename in (each for each in fitting if len(each.old) == deepest):
            answer = self._ancestry.answers.get(rename.question) if rename.question else True
            is_open = answer is None and rename.question not in (None, NEVER_ASKED)
            if is_open and self.has_field(today := self._confirmed_name(rename)):
                self.doubts[rename.question or ""] = replace(rename, new=today)
            if answer or (answer is None and _is_mask(edit)):
                stays = stays and rename.shared
                yield (*rename.new, *path[deepest:])
        if stays:
            yield path

    def _confirmed_name(self, rename: FieldRename) -> FieldPath:
        """What the new column is called after the later renames that the steward has confirmed."""
        path = rename.new
        for later in self._ancestry.renames[rename.subject]:
            follows = later.epoch > rename.epoch and later.old == path and not self.has_field(path)
            if follows and self._ancestry.answers.get(later.question or ""):
                path = later.new
        return path

    def _respelled(self, path: FieldPath) -> FieldPath | None:
        """The field, though the files may now write `Customer ID` for `customer_id`."""
        return path if path in self.paths else self._by_loose_path.get(loose_path(path))

    @cached_property
    def _by_loose_path(self) -> dict[FieldPath, FieldPath]:
        alike = grouped(self.paths, loose_path)
        return {loose: paths[0] for loose, paths in alike.items() if len(paths) == 1}

    def _descriptions_before_a_merge(self, pool: list[LoggedEdit]) -> set[str]:
        """The part that gave a merge its id gets its own description back, beside that of the whole."""
        if pool[0].field or pool[0].key != "description":
            return set()
        own = [edit for edit in pool if edit.id not in self._reaches]
        of_whole = {edit.id for edit in own if self._ancestry.was_merged(self.subject, edit.epoch)}
        if not of_whole:
            return set()
        earlier = [edit for edit in own if edit.id not in of_whole]
        return {edit.id for edit in earlier} - {id for edit in earlier for id in edit.replaces}

    def _heads(self, pool: list[LoggedEdit]) -> list[LoggedEdit]:
        if self.subject not in self._ancestry.parts:  # As for most: none is borrowed.
            replaced = {id for edit in pool for id in edit.replaces} - self._descriptions_before_a_merge(pool)
            return _texts_first([edit for edit in pool if edit.id not in replaced] or pool[-1:])
        reaches = self._reaches
        subjects = {edit.id: edit.subject for edit in pool}
        replaced = {
            id
            for edit in pool
            for id in edit.replaces
            # What was said of some of the files does not overwrite what was said of the others.
            if edit.id not in reaches or reaches[edit.id].is_whole or subjects.get(id) == edit.subject
        }
        replaced -= self._descriptions_before_a_merge(pool)
        heads = [edit for edit in pool if edit.id not in replaced] or pool[-1:]
        own = [edit for edit in heads if edit.id not in reaches]
        borrowed = [edit for edit in heads if edit.id in reaches]
        borrowed.sort(key=lambda edit: reaches[edit.id][:-1], reverse=True)
        # A removal loses to a text that its author did not see, but hides those of parts that had joined.
        emptied = max((edit.epoch for edit in own if edit.value is None), default=-1)
        if not pool[0].key.startswith(TAG_PREFIX):
            borrowed = [edit for edit in borrowed if reaches[edit.id].left > emptied]
        heads = _texts_first([*own, *borrowed])
        shown = heads[0]
        self.settled.update(
            edit.id
            for edit in pool
            if edit.id in replaced or edit.value == shown.value or edit.subject == shown.subject
        )
        return heads


def _texts_first(edits: list[LoggedEdit]) -> list[LoggedEdit]:
    return sorted(edits, key=lambda edit: edit.value is None) if len(edits) > 1 else edits


def notes_from(subject: str, edits: Iterable[tuple[NoteSlot, LoggedEdit]]) -> list[Note]:
    """The tags of a field make one note, signed by whoever added the last."""
    notes = []
    tags: dict[FieldPath, list[LoggedEdit]] = {}
    for (field, key), edit in edits:
        if edit.value is None:
            continue
        if key.startswith(TAG_PREFIX):
            tags.setdefault(field, []).append(edit)
        else:
            notes.append(_note(subject, (field, key), edit))
    for field, added in tags.items():
        last = max(added, key=lambda edit: edit.time)
        names = tuple(dict.fromkeys(edit.key.removeprefix(TAG_PREFIX) for edit in added))
        notes.append(Note(subject, field, "tags", names, last.author, last.time, tuple(added)))
    return notes


def _note(subject: str, slot: NoteSlot, edit: LoggedEdit) -> Note:
    return Note(subject, *slot, edit.value or "", edit.author, edit.time, (edit,))


def is_review(edit: LoggedEdit) -> bool:
    """It judges those very files, and says nothing that is worth keeping without them."""
    return edit.key == "status" or edit.key.startswith(REVIEW_PREFIXES)


def _is_mask(edit: LoggedEdit) -> bool:
    return edit.key.startswith(TAG_PREFIX) and bool(is_mask(edit.key.removeprefix(TAG_PREFIX)))
