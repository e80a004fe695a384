"""Finds in this catalog the subjects of the edits that another one holds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from catalog_gui.model.dataset import Dataset, TableKey
from catalog_gui.model.notes import TAG_PREFIX, LoggedEdit
from catalog_gui.model.schema import FieldPath
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.store.identity.datasets import former_of, remembering, unused_id
from catalog_gui.store.identity.fields import ColumnLikeness, dataset_heading, likeness, misread_fields
from catalog_gui.store.identity.files import Digests, SeenTable, Tracing, remembered_tables, tables_of
from catalog_gui.store.lineage import (
    NEVER_ASKED,
    Stay,
    Trail,
    trails_of,
    with_earlier_stays,
)
from catalog_gui.store.state import FormerDataset, State, id_in

_SAMPLED_FILES = 64


def as_remembered(dataset: Dataset, epoch: int) -> FormerDataset:
    """Enough to know a dataset by in a catalog that does not have it."""
    sample = replace(dataset, members=tuple(spread(dataset.members, _SAMPLED_FILES)))
    tables = tables_of(sample, {}, [(Stay(dataset.id),)] * len(sample.members))
    return remembering(former_of(dataset, epoch), list(tables), epoch + 1)


def with_vouched(state: State, datasets: Sequence[Dataset], epoch: int) -> State:
    """With these datasets, of a grouping that is not saved, as former ones."""
    stays = {
        member.table_key: (Stay(dataset.id, 0, epoch + 1),)
        for dataset in datasets
        for member in dataset.members
    }
    held = {member.table_key for dataset in state.datasets for member in dataset.members}
    formers = (
        as_remembered(replace(each, members=tuple(m for m in each.members if m.table_key not in held)), epoch)
        for each in datasets
    )
    parts = with_earlier_stays(state.datasets, state.parts, stays)
    return replace(state, former=(*state.former, *formers), parts=parts)


class SubjectMapping:
    """`state` is this catalog's, with the other's subjects that it lacks as former datasets."""

    def __init__(self, mine: State, theirs: State, digests: Digests, their_digests: Digests) -> None:
        self._mine, self._theirs = mine, theirs
        self._known = _subjects(mine)
        self._their_subjects = _subjects(theirs)
        self._tables = list(_tables(mine, digests))
        their_tables = list(_tables(theirs, their_digests))
        their_tables += (table for former in theirs.former for table in remembered_tables(former))
        self._their_stays: dict[str, list[tuple[int, Stay]]] = {}  # With the places of my tables.
        self._my_stays: dict[str, list[tuple[int, Stay]]] = {}
        self._absent: dict[str, list[SeenTable]] = {}
        self._corrected: dict[tuple[str, FieldPath], FieldPath] = {}
        refused = {answer.question for answer in theirs.settings.answers if not answer.yes}
        # Each of their former datasets may remember a file that another has too.
        for layer in _without_repeats(their_tables):
            tracing = Tracing(layer, self._tables)
            pairs = [(layer[origin], self._tables[place]) for place, origin in tracing.origins.items()]
            for pair in {(a.owner, b.owner): (a, b) for a, b in pairs if a.heading != b.heading}.values():
                self._note_corrections(*pair)
            for place, origin in tracing.origins.items():
                for stay in layer[origin].trail:
                    if stay.question not in refused:
                        self._their_stays.setdefault(stay.subject, []).append((place, stay))
            for table in tracing.gone:
                for subject in {stay.subject for stay in table.trail if not stay.since}:
                    self._absent.setdefault(subject, []).append(table)
        self._shared = {place for stays in self._their_stays.values() for place, _ in stays}
        for place in self._shared:
            for stay in self._tables[place].trail:
                self._my_stays.setdefault(stay.subject, []).append((place, stay))
        self._targets: dict[str, str] = {}
        self._added_stays: dict[TableKey, Trail] = {}
        self._added_formers: list[FormerDataset] = []

    @property
    def state(self) -> State:
        mine = self._mine
        if not self._added_formers and not self._added_stays:
            return mine
        parts = with_earlier_stays(mine.datasets, mine.parts, self._added_stays)
        return replace(mine, former=(*mine.former, *self._added_formers), parts=parts)

    @property
    def is_related(self) -> bool:
        return bool(self._shared or self._known.keys() & self._their_subjects.keys())

    def edits(self, edits: Sequence[LoggedEdit], held: Mapping[str, LoggedEdit]) -> list[LoggedEdit]:
        """Each on my subject, in the epoch in which that had the files that its author saw."""
        places = {}
        for (subject, epoch), alike in grouped(edits, lambda edit: (edit.subject, edit.epoch)).items():
            if subject not in self._their_subjects:
                places[subject, epoch] = subject, _last_epoch(self._mine, self._known.get(subject))
                continue
            target = self.target(subject)
            stays = self._their_stays.get(subject, ())
            files = _covered(stays, min(epoch, _last_epoch(self._theirs, self._their_subjects[subject])))
            places[subject, epoch] = target, (mine := self._epoch_with(target, files))
            if any(edit.key.startswith(TAG_PREFIX) for edit in alike):
                reached = {place for place, stay in stays if stay.covers(epoch)} | files
                for place in reached - _covered(self._my_stays.get(target, ()), mine):
                    self._add_stay(place, Stay(target, mine, mine + 1, NEVER_ASKED))
        translated: dict[str, LoggedEdit] = {}
        for edit in edits:
            subject, epoch = places[edit.subject, edit.epoch]
            field = self._corrected.get((edit.subject, edit.field), edit.field)
            if undone := held.get(edit.undoes or "") or translated.get(edit.undoes or ""):
                subject, field = undone.subject, undone.field
            translated[edit.id] = replace(edit, subject=subject, field=field, epoch=epoch)
        return list(translated.values())

    def _note_corrections(self, theirs: SeenTable, mine: SeenTable) -> None:
        """The same file has other names here, as one of us has corrected its header."""
        owner = self._their_subjects[theirs.owner]
        if isinstance(owner, Dataset) and theirs.entry.size == mine.entry.size:
            here = self._known[mine.owner]
            assert isinstance(here, Dataset)
            for name, heirs in misread_fields(owner.fields, here.fields):
                for stay in theirs.trail if heirs else ():
                    self._corrected[stay.subject, name] = heirs[0]

    def target(self, subject: str) -> str:
        if subject not in self._targets:
            self._targets[subject] = self._counterpart(subject) or self._adopted(subject)
        return self._targets[subject]

    def _counterpart(self, subject: str) -> str | None:
        theirs = self._their_subjects[subject]
        stays = self._their_stays.get(subject, ())
        files = _covered(stays, _last_epoch(self._theirs, theirs))
        natives = _covered(stays, 0)
        if not files:
            by_key = (each for each in self._known.values() if each.key == theirs.key)
            for mine in (*filter(None, [self._known.get(subject)]), *by_key):
                if likeness(dataset_heading(mine), dataset_heading(theirs)) is ColumnLikeness.LIKE:
                    return mine.id
            return None
        # By a dataset's own files: those that were merged in may be grouped otherwise here.
        own = natives or files
        votes = Counter(
            stay.subject
            for place in own
            for stay in self._tables[place].trail
            if not stay.since and not stay.question and stay.subject in self._known
        )
        if subject in votes:
            return subject

        def overlap(id: str) -> float:
            mine = _covered(self._my_stays.get(id, ()), _last_epoch(self._mine, self._known[id]))
            return len(mine & files) / len(mine | files)

        best = max(votes, key=overlap, default=None)
        return best if best and 2 * overlap(best) > 1 else None

    def _adopted(self, subject: str) -> str:
        theirs = self._their_subjects[subject]
        is_same_root = self._mine.key == self._theirs.key
        id = unused_id(subject if is_same_root else id_in(f"{self._mine.key}/", subject), self._known)
        files = _covered(self._their_stays.get(subject, ()), _last_epoch(self._theirs, theirs))
        stay = Stay(id, 0, 1)
        for place in files:
            self._add_stay(place, stay)
            self._my_stays.setdefault(id, []).append((place, stay))
        hosts = Counter(self._tables[place].owner for place in files)
        former = FormerDataset(
            id=id,
            key=theirs.key,
            name=theirs.name,
            heading=dataset_heading(theirs),
            merged_into=hosts.most_common(1)[0][0] if hosts else None,
            root=self._mine.key,
        )
        absent = [replace(table, owner=id, trail=(stay,)) for table in self._absent.get(subject, ())]
        self._added_formers.append(remembering(former, absent, 1))
        self._known[id] = former
        return id

    def _epoch_with(self, target: str, files: set[int]) -> int:
        stays = self._my_stays.get(target, ())
        last = _last_epoch(self._mine, self._known[target])
        turns = {0, last, *(stay.since for _, stay in stays), *(s.until - 1 for _, s in stays if s.until)}
        return max(turns, key=lambda epoch: (-len(_covered(stays, epoch) ^ files), epoch)) if files else last

    def _add_stay(self, place: int, stay: Stay) -> None:
        key = self._tables[place].entry.path, self._tables[place].sheet
        self._added_stays[key] = tuple(dict.fromkeys((*self._added_stays.get(key, ()), stay)))


def _subjects(state: State) -> dict[str, Dataset | FormerDataset]:
    both: tuple[Dataset | FormerDataset, ...] = (*state.datasets, *state.former)
    return {each.id: each for each in both}


def _tables(state: State, digests: Digests) -> Iterator[SeenTable]:
    parts = grouped(state.parts, lambda part: part.dataset)
    for dataset in state.datasets:
        yield from tables_of(dataset, digests, trails_of(dataset, parts.get(dataset.id, ())))


def _without_repeats(tables: Sequence[SeenTable]) -> list[list[SeenTable]]:
    """As few lists as will hold no table twice."""
    repeats: Counter[object] = Counter()

    def earlier(table: SeenTable) -> int:
        repeats[table.entry, table.sheet] += 1
        return repeats[table.entry, table.sheet]

    return list(grouped(tables, earlier).values())


def _covered(stays: Sequence[tuple[int, Stay]], epoch: int) -> set[int]:
    return {place for place, stay in stays if stay.covers(epoch) and not stay.question}


def _last_epoch(state: State, subject: Dataset | FormerDataset | None) -> int:
    return subject.epoch if isinstance(subject, FormerDataset) else state.epoch
