"""Hands ids, names and trails on from one grouping to the next, so that notes stay with their data."""

import hashlib
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import product
from os.path import commonprefix

from msgspec.structs import replace

from catalog_gui.detection.memory import free_gently
from catalog_gui.detection.questions.kind import question_id
from catalog_gui.model.dataset import Dataset, Grouping
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value
from catalog_gui.store.history.changes import arrival_order
from catalog_gui.store.history.recorded_schema import found_fields
from catalog_gui.store.identity.fields import (
    ColumnLikeness,
    changes_by_id,
    dataset_heading,
    likeness,
    seemingly_renamed,
)
from catalog_gui.store.identity.files import Digests, SeenTable, Tracing, remembered_tables, tables_of
from catalog_gui.store.lineage import (
    NEVER_ASKED,
    FieldRename,
    Stay,
    Trail,
    TrailPart,
    parts_of,
    trails_of,
)
from catalog_gui.store.notes.questions import SameColumn, SameDataset
from catalog_gui.store.state import FormerDataset, FormerFile, State, id_in

_REMEMBERED_FILES = 64
_MOST_SUCCESSORS = 3  # Past this many newcomers with a lost dataset's columns, those are no evidence.


class IdentityClues(Value, frozen=True):
    """What is known beside the two groupings."""

    annotated: Container[str]  # The subjects with notes. Nothing is asked about the others.
    same_files: bool  # Only the settings or the program differ.
    old_digests: Digests
    new_digests: Digests


def reconcile(old: State, grouping: Grouping, settings: Settings, evidence: IdentityClues) -> State:
    """The new state, whose datasets have the ids of the old ones that they continue."""
    succession = _Succession(old, grouping.datasets, evidence)
    earlier = {dataset.id: dataset for dataset in old.datasets}
    datasets = []
    for dataset in grouping.datasets:
        id = succession.ids[dataset.key]
        before = earlier.get(id)
        name = dataset.name
        in_place = dataset.key in succession.in_place and not evidence.same_files
        if before and (before.key == dataset.key or in_place):
            name = _kept_name(before, dataset, old.settings, settings)
        datasets.append(replace(dataset, id=id, name=name, root=old.key))
    _tell_apart(datasets, grouping.datasets)
    new = replace(
        old,
        epoch=old.epoch + 1,
        settings=settings,
        datasets=tuple(datasets),
        unassigned=grouping.unassigned,
        findings=grouping.findings,
        questions=grouping.questions,
        parts=tuple(part for dataset in datasets for part in succession.parts(dataset)),
        former=tuple(succession.formers()),
        renames=tuple(dict.fromkeys((*old.renames, *succession.renames()))),
    )
    free_gently(succession.tables)
    return new


def without_copies(state: State, copies: Sequence[Dataset]) -> State:
    """As if these had never been seen, so that their files arrive now. Their ids are not given again."""
    ids, keys = {each.id for each in copies}, {each.key for each in copies}
    return replace(
        state,
        datasets=tuple(each for each in state.datasets if each.id not in ids),
        parts=tuple(part for part in state.parts if part.dataset not in ids),
        questions=tuple(each for each in state.questions if keys.isdisjoint(each.datasets)),
        former=(*state.former, *(former_of(each, state.epoch) for each in copies)),
    )


def with_copies_merged(state: State, copies: Sequence[Dataset]) -> State:
    """Each is now a part of the dataset that has its files."""
    wanted = {member.table_key: each.id for each in copies for member in each.members[:1]}
    hosts = {wanted.get(member.table_key): each.id for each in state.datasets for member in each.members}
    former = (replace(each, merged_into=hosts.get(each.id, each.merged_into)) for each in state.former)
    return replace(state, former=tuple(former))


class _Succession:
    """Which id each new dataset gets, and where its files have been. New datasets go by their keys."""

    def __init__(self, old: State, new: Sequence[Dataset], evidence: IdentityClues) -> None:
        self._old, self._evidence = old, evidence
        self._epoch = old.epoch + 1
        self._parts = grouped(old.parts, lambda part: part.dataset)
        self._known: dict[str, Dataset | FormerDataset] = {each.id: each for each in old.former}
        self._known |= {dataset.id: dataset for dataset in old.datasets}
        self._new = {dataset.key: dataset for dataset in new}
        self.ids: dict[str, str] = {}
        self._given: set[str] = set()
        self.in_place: set[str] = set()  # Those with a file that kept its path.
        self._trails: dict[str, dict[int, Trail]] = {}  # Of each one's traced files, by their places.
        self._added: dict[str, dict[Stay, None]] = defaultdict(dict)  # For all its files.
        self._doubted: list[tuple[str, str]] = []  # An old id, and a new dataset that may continue it.
        # For each id, how many files of each new dataset were in it just now, and were ever its natives.
        self._held: dict[str, Counter[str]] = defaultdict(Counter)
        self._held_natives: dict[str, Counter[str]] = defaultdict(Counter)
        self._natives: dict[str, Counter[str]] = defaultdict(Counter)

        for before in old.datasets:
            if (same := self._new.get(before.key)) and _same_files(before, same):
                self._give(before.id, same.key)
        self._untouched = set(self.ids)
        self._tracing = self._trace()
        self._give_to_the_undisturbed()
        self._give_by_natives()
        self._give_by_definition()
        self._settle_doubts()
        self._find_successors(self._find_surviving_copies(self._lost()))
        for key in self._new:
            if key not in self.ids:
                self._give(unused_id(id_in(old.key, key), self._known, self._given), key)

    def _give(self, id: str, key: str) -> None:
        if key not in self.ids and id not in self._given:
            self.ids[key] = id
            self._given.add(id)

    def _old_tables(self, dataset: Dataset) -> Iterator[SeenTable]:
        trails = trails_of(dataset, self._parts.get(dataset.id, ()))
        return tables_of(dataset, self._evidence.old_digests, trails)

    def _trace(self) -> Tracing:
        old = [t for each in self._old.datasets if each.id not in self._given for t in self._old_tables(each)]
        old += (table for former in self._old.former for table in remembered_tables(former))
        changed = [dataset for key, dataset in self._new.items() if key not in self.ids]
        new = [table for dataset in changed for table in tables_of(dataset, self._evidence.new_digests)]
        tracing = Tracing(old, new)
        self.tables = old, new
        start = 0
        for dataset in changed:
            key, trails = dataset.key, {}
            for place in range(len(dataset.members)):
                if (origin := tracing.origins.get(start + place)) is not None:
                    trails[place] = old[origin].trail
                    if old[origin].entry.path == new[start + place].entry.path:
                        self.in_place.add(key)
            start += len(dataset.members)
            self._trails[key] = trails
            for trail, count in Counter(trails.values()).items():
                homes = {stay.subject for stay in trail if not stay.since and not stay.question}
                for home in homes:
                    self._natives[home][key] += count
                self._held[trail[-1].subject][key] += count
                if trail[-1].subject in homes:
                    self._held_natives[trail[-1].subject][key] += count
        return tracing

    def _give_to_the_undisturbed(self) -> None:
        """No file came from another dataset or went to one."""
        for id, takers in self._held.items():
            key, *others = takers
            if others or takers[key] != len(self._trails[key]):
                continue
            # What is left of a merge, once the part that gave the id is gone, takes its own id back.
            subjects = {stay.subject for trail in set(self._trails[key].values()) for stay in trail}
            if self._held_natives.get(id) or not (self._natives.get(id) or self._any_annotated(subjects)):
                self._give(id, key)

    def _give_by_natives(self) -> None:
        """Each id goes where most of its own files went. Of several, a dataset takes the largest's."""
        suitors: dict[str, list[str]] = defaultdict(list)
        for id, natives in self._natives.items():
            homes = self._held_natives.get(id) or natives
            if id in self._known and id not in self._given:
                key = max(homes, key=lambda key: (homes[key], *self._kinship(id, key)))
                suitors[key].append(id)
        for key, ids in suitors.items():

            def claim(id: str, key: str = key) -> tuple[object, ...]:
                before = self._known[id]
                is_live = id in self._held or bool(isinstance(before, FormerDataset) and before.merged_into)
                size = before.size if isinstance(before, Dataset) else -1
                return is_live, self._natives[id][key], *self._kinship(id, key), size

            self._give(max(ids, key=claim), key)
        for id, takers in self._held.items():
            if id in self._known and id not in self._natives:
                self._give(id, takers.most_common(1)[0][0])

    def _kinship(self, id: str, key: str) -> tuple[bool, bool]:
        return self._known[id].key == key, self._known[id].name == self._new[key].name

    def _give_by_definition(self) -> None:
        """No file is left, but the columns are, and the definition or else the name and the folder."""
        strangers = {key: self._new[key] for key, trails in self._trails.items() if not trails}
        by_name = {(dataset.folder, dataset.name): dataset for dataset in strangers.values()}
        earlier: tuple[Dataset | FormerDataset, ...] = (*self._old.datasets, *self._old.former)
        for before in earlier:
            after = strangers.get(before.key)
            if after is None and isinstance(before, Dataset):
                after = by_name.get((before.folder, before.name))
            if after is None or after.key in self.ids:
                continue
            verdict = likeness(dataset_heading(before), dataset_heading(after))
            if (
                verdict is ColumnLikeness.LIKE
                and before.id not in self._given
                and before.id not in self._held
            ):
                self._give(before.id, after.key)
                self._added[after.key].update(dict.fromkeys(self._past_of(before.id)))
            elif verdict is not ColumnLikeness.UNLIKE and (
                before.key == after.key or verdict is ColumnLikeness.LIKE
            ):
                self._doubted.append((before.id, after.key))

    def _settle_doubts(self) -> None:
        """Where notes are at stake, the steward is asked. Elsewhere the first claim will do."""
        old, new = self._tracing.old, self._tracing.new
        pairs = [(old[before].owner, new[after].owner) for after, before in self._tracing.rivals]
        at_path = {(table.entry.path, table.sheet): table for table in old}
        for table in new:
            before = None if self._trails[table.owner] else at_path.get((table.entry.path, table.sheet))
            if before and likeness(before.heading, table.heading) is not ColumnLikeness.UNLIKE:
                pairs.append((before.owner, table.owner))
        self._doubted = [
            (id, key) for id, key in dict.fromkeys((*self._doubted, *pairs)) if self.ids.get(key) != id
        ]
        for id, key in self._doubted:
            if not self._trails[key] and not self._inherit(id, key, surely=False) and id not in self._held:
                self._give(id, key)

    def _lost(self) -> list[Dataset]:
        """The datasets with notes whose files have all gone since the last scan."""
        return [
            each
            for each in (() if self._evidence.same_files else self._old.datasets)
            if each.id not in self._given and each.id not in self._held
            if self._any_annotated(stay.subject for stay in self._past_of(each.id))
        ]

    def _find_surviving_copies(self, gone: list[Dataset]) -> list[Dataset]:
        """A dataset was copied before the last scan, and deleted after it. Returns those with no copy."""
        if not gone:
            return []

        def contents(dataset: Dataset, digests: Digests) -> frozenset[object]:
            tables = tables_of(dataset, digests)
            return frozenset(
                (t.entry.name, t.entry.size, t.sheet, t.heading, t.rows, t.digest)
                for t in tables
                if t.rows != 0
            )

        names = {(member.entry.name, member.entry.size) for each in gone for member in each.members}
        survivors = {
            key: contents(each, self._evidence.new_digests)
            for key, each in self._new.items()
            if key in self.ids and any((m.entry.name, m.entry.size) in names for m in each.members)
        }
        holders = grouped(((file, key) for key in survivors for file in survivors[key]), lambda pair: pair[0])
        uncopied = []
        for before in gone:
            wanted = contents(before, self._evidence.old_digests)
            shares = Counter(key for file in wanted for _, key in holders.get(file, ()))
            is_one_copy = all(len(holders.get(file, ())) == 1 for file in wanted)
            # The copy may be grouped otherwise, as no rule names it, and may have grown.
            for key in sorted(shares):
                if 2 * shares[key] >= min(len(wanted), len(survivors[key])):
                    self._inherit(before.id, key, surely=is_one_copy and survivors[key] <= wanted)
            if not shares:
                uncopied.append(before)
        return uncopied

    def _find_successors(self, gone: list[Dataset]) -> None:
        """A dataset that was both moved and rewritten has only its columns, and perhaps its name, to show."""
        claimed = {self._tracing.old[before].owner for _, before in self._tracing.rivals}
        gone = [each for each in gone if each.id not in claimed]
        if not gone:
            return
        newcomers = [
            self._new[key] for key, trails in self._trails.items() if not trails and key not in self.ids
        ]
        by_name = grouped(newcomers, lambda dataset: dataset.name)
        by_columns = grouped(newcomers, _column_names)
        for before in gone:
            heading, names = dataset_heading(before), _column_names(before)
            namesakes = by_name.get(before.name, ())
            heirs = [
                each for each in namesakes if likeness(heading, dataset_heading(each)) is ColumnLikeness.LIKE
            ]
            heirs = heirs or (by_columns.get(names, []) if names else [])
            for heir in heirs if len(heirs) <= _MOST_SUCCESSORS else ():
                self._inherit(before.id, heir.key, surely=False)
                self._doubted.append((before.id, heir.key))

    def _inherit(self, id: str, key: str, *, surely: bool) -> bool:
        """Puts an old dataset's past before that of a new one's files. False if that holds no notes."""
        question = None if surely else question_id(SameDataset.kind, (id, key, str(self._epoch)))
        stays = [stay for stay in self._past_of(id) if stay.subject in self._evidence.annotated]
        for stay in stays:
            closed = replace(stay, until=stay.until or self._epoch, question=stay.question or question)
            self._added[key][closed] = None
        return bool(stays)

    def _past_of(self, id: str) -> list[Stay]:
        before = self._known[id]
        parts = self._parts.get(id, ())
        trails = before.trails if isinstance(before, FormerDataset) else [part.trail for part in parts]
        return list(dict.fromkeys(stay for trail in trails or [(Stay(id),)] for stay in trail))

    def _any_annotated(self, subjects: Iterable[str]) -> bool:
        return any(subject in self._evidence.annotated for subject in subjects)

    def parts(self, dataset: Dataset) -> Iterable[TrailPart]:
        added = tuple(self._added.get(dataset.key, ()))
        if dataset.key in self._untouched:
            own = self._parts.get(dataset.id, [])
            if not added:
                return own
            traced = dict(enumerate(trails_of(dataset, own)))
        else:
            traced = self._trails[dataset.key]
        is_new = dataset.id not in self._known or not traced
        onward = {
            trail: self._continued((*added, *trail), dataset.id, is_new)
            for trail in {*traced.values()} or [()]
        }
        if len(onward) == 1:
            return parts_of(dataset, list(onward.values()))
        trail_at = _with_neighbours(dataset, traced)
        return parts_of(dataset, [onward[trail_at(place)] for place in range(len(dataset.members))])

    def _continued(self, trail: Trail, id: str, is_new: bool) -> Trail:
        own = [stay for stay in trail if stay.subject == id and not stay.question]
        since = 0 if is_new else self._epoch
        since = min([since, *(stay.since for stay in own if not stay.since or stay.until is None)])
        past = (
            replace(stay, until=stay.until or self._epoch)
            for stay in trail
            if not (stay in own and stay.since >= since)
            # A visit to a dataset without notes can be forgotten.
            and (not stay.since or stay.until is None or stay.subject in self._evidence.annotated)
        )
        return (*dict.fromkeys(past), Stay(id, since))

    def formers(self) -> Iterator[FormerDataset]:
        """Each remembers the files that are gone and were its own."""
        lost: dict[str, list[SeenTable]] = defaultdict(list)
        for table in self._tracing.gone:
            homes = (stay.subject for stay in reversed(table.trail) if not stay.since and not stay.question)
            was_remembered = isinstance(self._known[table.owner], FormerDataset)
            lost[table.owner if was_remembered else next(homes, table.owner)].append(table)
        hosts = {
            stay.subject: part.dataset
            for part in self._old.parts
            if part.dataset in self._given
            for stay in part.trail
        }
        for id, before in self._known.items():
            if id in self._given:
                continue
            was_merged = isinstance(before, FormerDataset) and before.merged_into
            takers = (self._natives.get(id) if was_merged else None) or self._held.get(id)
            host = self.ids[takers.most_common(1)[0][0]] if takers else None
            if isinstance(before, Dataset):
                before = former_of(before, self._old.epoch)
            elif was_merged and not host and not lost[id]:
                host = hosts.get(id)
            yield remembering(replace(before, merged_into=host), lost[id], self._epoch)

    def renames(self) -> Iterator[FieldRename]:
        if self._evidence.same_files:
            return
        earlier = grouped(self._old.renames, lambda rename: rename.subject)
        continued = [(id, key) for key, id in self.ids.items() if key not in self._untouched]
        logs = [(id, key) for key, id in self.ids.items() if key in self._untouched and self._new[key].log]
        for id, key in (*continued, *logs, *self._doubted):
            before, after = self._known.get(id), self._new[key]
            if not isinstance(before, Dataset):
                continue
            subjects = dict.fromkeys(stay.subject for stay in self._past_of(id))
            sure = None
            if after.log:
                goes_on = bool(key in self._untouched or self._trails[key] or not before.members)
                names = {rename.new for rename in earlier.get(id, ())}
                sure = changes_by_id(found_fields(before), after.fields, names, goes_on=goes_on)
            if sure:
                for pairs, question in ((sure.renamed, None), (sure.vacated, NEVER_ASKED)):
                    for subject, (old, new) in product(subjects, pairs):
                        yield FieldRename(subject, old, new, self._epoch, question=question)
            elif self._any_annotated(subjects):
                for old, new in seemingly_renamed(_newest(before).fields, _newest(after).fields):
                    question = question_id(SameColumn.kind, (id, *old, "", *new))
                    for subject in subjects:
                        yield FieldRename(subject, old, new, self._epoch, True, question)


def _same_files(before: Dataset, after: Dataset) -> bool:
    if before.sheet != after.sheet or len(before.members) != len(after.members) or not after.members:
        return False
    return all(
        old.entry == new.entry and (old.table and old.table.sheet) == (new.table and new.table.sheet)
        for old, new in zip(before.members, after.members, strict=True)
    )


def _column_names(dataset: Dataset) -> frozenset[str]:
    return frozenset(name for name, _ in dataset_heading(dataset) if name)


def _newest(dataset: Dataset) -> Schema:
    """The columns of its latest delivery."""
    members = [] if dataset.log else [each for each in dataset.members if each.table]
    newest = max(members, key=arrival_order, default=None)
    return newest.table.schema if newest and newest.table else Schema(found_fields(dataset))


def _with_neighbours(dataset: Dataset, traced: dict[int, Trail]) -> Callable[[int], Trail]:
    """A new file is taken to have come the way of the file whose path is most like its own."""
    places = sorted(traced)

    def trail_at(place: int) -> Trail:
        if place in traced:
            return traced[place]
        path, at = dataset.members[place].entry.path, bisect(places, place)
        return traced[
            max(
                places[max(at - 1, 0) : at + 1],
                key=lambda other: len(commonprefix([path, dataset.members[other].entry.path])),
            )
        ]

    return trail_at


def unused_id(key: str, *taken: Container[str]) -> str:
    """A key can already be the id of a dataset that has since moved elsewhere."""
    candidate = key
    while any(candidate in ids for ids in taken):
        candidate = hashlib.sha256(candidate.encode()).hexdigest()[: len(key)]
    return candidate


def former_of(dataset: Dataset, epoch: int) -> FormerDataset:
    heading = dataset_heading(dataset)
    return FormerDataset(
        id=dataset.id, key=dataset.key, name=dataset.name, epoch=epoch, heading=heading, root=dataset.root
    )


def remembering(former: FormerDataset, tables: Sequence[SeenTable], epoch: int) -> FormerDataset:
    """With a sample of these files, which left in `epoch` unless they had left before."""
    ways = grouped(tables, lambda table: table.trail)
    each = max(2, _REMEMBERED_FILES // max(1, len(ways)))
    return replace(
        former,
        heading=tables[0].heading if tables and tables[0].owner != former.id else former.heading,
        trails=tuple(tuple(replace(stay, until=stay.until or epoch) for stay in trail) for trail in ways),
        files=tuple(
            FormerFile(table.entry, table.sheet, table.rows, table.digest, number)
            for number, alike in enumerate(ways.values())
            for table in spread(alike, each)
        ),
    )


def _kept_name(earlier: Dataset, dataset: Dataset, before: Settings, after: Settings) -> str:
    if earlier.name == dataset.name or before.strategy != after.strategy:
        return dataset.name
    old_name, new_name = earlier.name.removeprefix(before.prefix), dataset.name.removeprefix(after.prefix)
    if old_name in _given_names(before) or new_name in _given_names(after):
        return dataset.name
    return after.prefix + old_name


def _given_names(settings: Settings) -> set[str]:
    return {rule.name for rule in settings.rules} | {pattern.name for pattern in settings.patterns}


def _tell_apart(datasets: list[Dataset], detected: Sequence[Dataset]) -> None:
    """A name that one dataset kept can be the one that detection gave to another."""
    kept = {
        dataset.name for dataset, found in zip(datasets, detected, strict=True) if dataset.name != found.name
    }
    for index, found in enumerate(detected):
        if datasets[index].name == found.name and found.name in kept:
            place = found.folder or found.format
            datasets[index] = replace(datasets[index], name=f"{found.name} ({place})")
