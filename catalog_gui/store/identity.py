"""Hands ids and names on from one grouping to the next, so that notes stay with their datasets."""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from msgspec.structs import replace

from catalog_gui.detection.schemas.compare import similar
from catalog_gui.model.dataset import Dataset, Grouping
from catalog_gui.model.files import FileEntry
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value
from catalog_gui.store.state import EarlierKey, FormerDataset, State

_REMEMBERED_FILES = 64
# Past this many datasets with a look-alike file, the likeness is no evidence.
_MOST_LOOK_ALIKES = 8

_File = tuple[FileEntry, str | None]  # With its sheet.
_Mark = Callable[[FileEntry, str | None], Hashable]
_MARKS_OF_A_MOVED_FILE: tuple[_Mark, ...] = (
    lambda entry, sheet: (entry.name, entry.size, entry.stamp, sheet),
    lambda entry, sheet: (entry.size, entry.stamp, sheet),
)


class Split(Value, frozen=True):
    """A new dataset that came out of an older one, and starts with a copy of its notes."""

    origin: str
    dataset: Dataset


def reconcile(old: State, grouping: Grouping, settings: Settings, time: str) -> tuple[State, list[Split]]:
    """The new state, whose datasets have the ids of the old ones that they continue."""
    new = grouping.datasets
    match = _Match(old, new)
    known, heirs = match.known, match.heirs
    regrouped = old.settings != settings
    ids = {dataset.id for dataset in known}
    earlier_keys = {earlier.key: earlier for earlier in old.earlier_keys}
    datasets = []
    for after, dataset in enumerate(new):
        earlier_keys.pop(dataset.key, None)
        if after not in heirs:
            datasets.append(replace(dataset, id=_unused_id(dataset.key, ids)))
            continue
        earlier = known[heirs[after]]
        if regrouped and earlier.key != dataset.key:
            earlier_keys[earlier.key] = EarlierKey(earlier.key, earlier.id)
        stayed = earlier.key == dataset.key or (match.in_place[heirs[after], after] and not regrouped)
        name = _kept_name(earlier, dataset, old.settings, settings) if stayed else dataset.name
        datasets.append(replace(dataset, id=earlier.id, name=name))
    _tell_apart(datasets, new)

    origins: dict[int, str] = {}
    merged_into: dict[str, str] = {}
    for before, after in match.pairs:
        if before < len(old.datasets) and match.in_place[before, after]:
            if after not in heirs:
                origins.setdefault(after, known[before].id)
            if before not in match.continued:
                merged_into.setdefault(known[before].id, datasets[after].id)
    gone = (dataset for index, dataset in enumerate(known) if index not in match.continued)
    state = State(
        place=old.place,
        settings=settings,
        datasets=tuple(datasets),
        unassigned=grouping.unassigned,
        findings=grouping.findings,
        questions=grouping.questions,
        former=tuple(_former(dataset, merged_into, time) for dataset in gone),
        earlier_keys=tuple(earlier_keys.values()),
    )
    return state, [Split(origin, datasets[after]) for after, origin in origins.items()]


class _Match:
    """Which known dataset each new one continues: by equal key, by most files in common, then by name."""

    def __init__(self, old: State, new: Sequence[Dataset]) -> None:
        self.known: list[Dataset | FormerDataset] = [*old.datasets, *old.former]
        self.heirs: dict[int, int] = {}  # From the index of a new dataset to that of a known one.
        self.continued: set[int] = set()
        self.in_place: Counter[tuple[int, int]] = Counter()
        self.pairs: list[tuple[int, int]] = []  # Known and new ones with files in common, most first.
        by_key = {dataset.key: after for after, dataset in enumerate(new)}
        by_id = {dataset.id: before for before, dataset in enumerate(self.known)}
        claims: tuple[Dataset | EarlierKey | FormerDataset, ...] = (
            *old.datasets,
            *old.earlier_keys,
            *old.former,
        )
        for claim in claims:
            if claim.key in by_key:
                self._hand_on(by_id[claim.id], by_key[claim.key])
        if len(self.heirs) == len(new) and self.continued.issuperset(range(len(old.datasets))):
            return
        self.in_place, moved = _files_in_common(self.known, new)
        self.pairs = _best_first(self.in_place + moved, self.known, new)
        for before, after in self.pairs:
            if _may_continue(self.known[before], new[after], self.in_place[before, after]):
                self._hand_on(before, after)
        # Rewritten in another format: no file is left, but the name, the folder and the columns are.
        by_name = {(dataset.folder, dataset.name): after for after, dataset in enumerate(new)}
        for before, earlier in enumerate(old.datasets):
            heir = by_name.get((earlier.folder, earlier.name))
            if heir is None or heir in self.heirs:
                continue
            if similar(Schema(earlier.fields), Schema(new[heir].fields)):
                self._hand_on(before, heir)

    def _hand_on(self, before: int, after: int) -> None:
        if after not in self.heirs and before not in self.continued:
            self.heirs[after] = before
            self.continued.add(before)


def _files(dataset: Dataset | FormerDataset) -> Iterator[_File]:
    if isinstance(dataset, FormerDataset):
        return ((entry, dataset.sheet) for entry in dataset.files)
    return ((member.entry, member.table.sheet if member.table else None) for member in dataset.members)


def _files_in_common(
    known: Sequence[Dataset | FormerDataset], new: Sequence[Dataset]
) -> tuple[Counter[tuple[int, int]], Counter[tuple[int, int]]]:
    """For each pair of a known and a new dataset, the files at the same path and those that moved."""
    owners = {
        (entry.path, sheet): after for after, dataset in enumerate(new) for entry, sheet in _files(dataset)
    }
    in_place: Counter[tuple[int, int]] = Counter()
    left: list[tuple[int, _File]] = []
    settled = set()
    for before, dataset in enumerate(known):
        for entry, sheet in _files(dataset):
            after = owners.get((entry.path, sheet))
            if after is None:
                left.append((before, (entry, sheet)))
                continue
            in_place[before, after] += 1
            if isinstance(dataset, Dataset):
                settled.add((entry.path, sheet))
    arrived = [
        (after, file)
        for after, dataset in enumerate(new if left else ())
        for file in _files(dataset)
        if (file[0].path, file[1]) not in settled
    ]
    moved: Counter[tuple[int, int]] = Counter()
    for mark in _MARKS_OF_A_MOVED_FILE:
        senders: dict[Hashable, set[int]] = {}
        for before, file in left:
            senders.setdefault(mark(*file), set()).add(before)
        for after, file in arrived:
            candidates = senders.get(mark(*file), ())
            if len(candidates) <= _MOST_LOOK_ALIKES:
                moved.update((before, after) for before in candidates)
    return in_place, moved


def _best_first(
    counts: Counter[tuple[int, int]], known: Sequence[Dataset | FormerDataset], new: Sequence[Dataset]
) -> list[tuple[int, int]]:
    def rank(pair: tuple[int, int]) -> tuple[int, bool, int, tuple[int, int]]:
        before, after = known[pair[0]], new[pair[1]]
        size = min(before.size, after.size) if isinstance(before, Dataset) else -1
        return -counts[pair], before.name != after.name, -size, pair

    return sorted(counts, key=rank)


def _may_continue(before: Dataset | FormerDataset, after: Dataset, files_in_place: int) -> bool:
    """Files that only look alike, with no column in common, are a coincidence of size and time."""
    if files_in_place or isinstance(before, FormerDataset) or not before.fields:
        return True
    return not {field.name for field in before.fields}.isdisjoint(field.name for field in after.fields)


def _unused_id(key: str, ids: set[str]) -> str:
    """A key can already be the id of a dataset that has since moved elsewhere."""
    candidate = key
    while candidate in ids:
        candidate = hashlib.sha256(candidate.encode()).hexdigest()[: len(key)]
    ids.add(candidate)
    return candidate


def _kept_name(earlier: Dataset | FormerDataset, dataset: Dataset, before: Settings, after: Settings) -> str:
    if (
        isinstance(earlier, FormerDataset)
        or earlier.name == dataset.name
        or before.strategy != after.strategy
    ):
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


def _former(gone: Dataset | FormerDataset, merged_into: dict[str, str], time: str) -> FormerDataset:
    if isinstance(gone, FormerDataset):
        return replace(gone, merged_into=merged_into.get(gone.merged_into or "", gone.merged_into))
    return replace(remembered(gone, time), merged_into=merged_into.get(gone.id))


def remembered(dataset: Dataset, time: str) -> FormerDataset:
    step = -(-len(dataset.members) // _REMEMBERED_FILES) or 1
    return FormerDataset(
        id=dataset.id,
        key=dataset.key,
        name=dataset.name,
        sheet=dataset.sheet,
        files=tuple(member.entry for member in dataset.members[::step]),
        since=time,
    )
