"""Knows a slow rename: a folder was copied, a scan saw both, and then the original was deleted."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import Reading, folders_from, lies_in
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import place_of
from catalog_gui.model.sequences import grouped
from catalog_gui.store.history.changes import Outline
from catalog_gui.store.identity.folders import Moves, alike_above, folder_of
from catalog_gui.store.notes.sheet import Ancestry
from catalog_gui.store.state import State

_MOST_TWINS = 8  # A file that is in more folders than this, such as `_SUCCESS`, points to none.
_SCANS_OF_A_RENAME = 30  # A copy that has stood beside its original for longer is a backup.


class _Tree:
    def __init__(self, inventory: Inventory) -> None:
        self.files = {file.entry.path: file for file in inventory.files()}
        self._paths = sorted(self.files)

    def below(self, folder: str) -> dict[str, Reading]:
        """By their paths from there."""
        start, end = (bisect_left(self._paths, folder + mark) for mark in "/0")  # "0" sorts next after "/".
        return {path[len(folder) + 1 :]: self.files[path] for path in self._paths[start:end]}


def copies_left_alone(
    older: Inventory,
    newer: Inventory,
    state: State,
    annotated: Collection[str],
    history: Sequence[Callable[[], Iterable[Outline]]],
) -> frozenset[str]:
    """The folders that take their originals' places. `history` gives each scan's datasets, oldest first."""
    datasets_at = cache(lambda scan: {outline.id: outline.folder for outline in history[scan]()})

    def came_later(original: str, copy: str) -> bool:
        """Otherwise it is the copy that was deleted."""
        # A merge with other folders' files shows by its id, as its own folder lies above.
        ids, its_ids = holders[original], holders[copy]
        sides = ((original, ids - its_ids), (copy, its_ids - ids))
        for scan in range(len(history))[::-1][:_SCANS_OF_A_RENAME]:
            had_original, had_copy = (
                any(id in own or lies_in(folder, (place,)) for id, folder in datasets_at(scan).items())
                for place, own in sides
            )
            if had_original != had_copy:
                return had_original
        return False

    pairs = list(_deleted_and_copy(older, newer))
    holders = _holders(state.datasets if pairs else ())
    claims = [pair for pair in pairs if came_later(*pair)]
    claimed = Counter(folder for pair in claims for folder in pair)
    return frozenset(
        copy
        for original, copy in claims
        if claimed[original] == claimed[copy] == 1 and not _has_notes(copy, original, state, annotated)
    )


def without_files_in(inventory: Inventory, folders: Container[str]) -> Inventory:
    readings = (each for each in inventory.readings if not lies_in(each.entry.path, folders))
    return replace(inventory, readings=tuple(readings))


def _holders(datasets: Iterable[Dataset]) -> defaultdict[str, set[str]]:
    """For each folder, the ids of the datasets with files in it or below it."""
    holders = defaultdict(set)
    for dataset in datasets:
        for folder in set(map(folder_of, dataset.files)):
            for above in folders_from(folder):
                holders[above].add(dataset.id)
    return holders


def _deleted_and_copy(older: Inventory, newer: Inventory) -> Iterator[tuple[str, str]]:
    before, after = _Tree(older), _Tree(newer)
    left = [file for path, file in before.files.items() if path not in after.files]
    stayed = (file for path, file in before.files.items() if path in after.files) if left else ()
    twins = grouped(stayed, lambda file: (file.entry.name, file.entry.size))
    leads = dict.fromkeys(
        (folder_of(file.entry.path), folder_of(twin.entry.path))
        for file in left
        if len(found := twins.get((file.entry.name, file.entry.size), ())) <= _MOST_TWINS
        for twin in found
    )

    @cache
    def is_replaced(original: str, copy: str) -> bool:
        """The last scan may have seen only a part of the copy."""
        if not original or not copy or after.below(original):
            return False
        files, seen, now = before.below(original), before.below(copy), after.below(copy)
        return seen.keys() <= files.keys() and all(
            path in now and _are_equal(file, now[path]) for path, file in files.items()
        )

    outermost = ([pair for pair in alike_above(*lead) if is_replaced(*pair)][-1:] for lead in leads)
    yield from dict.fromkeys(pair for found in outermost for pair in found)


def _are_equal(one: Reading, other: Reading) -> bool:
    digests = {one.digest, other.digest} - {None}
    return one.entry.size == other.entry.size and len(digests) <= 1


def _has_notes(copy: str, original: str, state: State, annotated: Collection[str]) -> bool:
    """Or a rule, or an answer: anything that the steward has said of the copy itself."""
    datasets = [each for each in state.datasets if lies_in(each.folder, (copy,))]
    ancestry = Ancestry(state)
    keys = {dataset.key for dataset in datasets}
    asked = {each.id for each in state.questions if each.datasets and keys.issuperset(each.datasets)}
    places = (place[1] for place in map(place_of, annotated) if place and place[0] == state.key)
    return (
        any(subject in annotated for dataset in datasets for subject in ancestry.sources(dataset.id))
        or any(lies_in(place, (copy,)) for place in places)
        or not asked.isdisjoint(ancestry.answers)
        or Moves({copy: original}).settings(state.settings) != state.settings
    )
