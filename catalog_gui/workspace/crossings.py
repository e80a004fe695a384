"""Notes follow files that went from one root to another, though an id never leaves its root."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import FileEntry
from catalog_gui.model.history import ChangeKind
from catalog_gui.model.notes import LoggedEdit, is_mask
from catalog_gui.model.schema import walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.store.state import FormerDataset


def notes_that_cross(
    catalog: Catalog, former: Sequence[FormerDataset], digests_of: Callable[[str], Mapping[str, str]]
) -> Iterator[LoggedEdit]:
    """A mask goes wherever its files are. Other notes go only if one scan saw them leave and arrive.

    An edit's id is the same each time, so what the steward has removed since does not come back.
    """
    orphans = grouped((each.note for each in catalog.orphans), lambda note: note.subject)
    gone = [each for each in former if each.id in orphans]
    holders = _holders(catalog, {file.entry.size for each in gone for file in each.files}, digests_of)
    left, arrived = (
        {change.id for change in catalog.changes if change.kind is kind}
        for kind in (ChangeKind.DATASET_REMOVED, ChangeKind.DATASET_ADDED)
    )
    for old in gone:
        marks = (_mark(file.entry, file.sheet, file.rows, file.digest) for file in old.files)
        found = [new for mark in marks for new in holders.get(mark, {}).values() if new.root != old.root]
        counts = Counter(new.id for new in found)
        heirs = [id for id, count in counts.items() if id in arrived and 2 * count > len(old.files)]
        for new in {each.id: each for each in found}.values():
            has_moved = old.id in left and heirs == [new.id]
            fields = {(), *(path for path, _ in walk_fields(new.fields))}
            for note in orphans[old.id]:
                for edit in note.edits if note.field in fields else ():
                    if has_moved or (note.key == "tags" and is_mask(edit.value or "")):
                        id = hashlib.sha256(f"{edit.id}/{new.id}".encode()).hexdigest()[: len(edit.id)]
                        yield replace(edit, id=id, subject=new.id, field=note.field, replaces=())


def _holders(
    catalog: Catalog, sizes: set[int], digests_of: Callable[[str], Mapping[str, str]]
) -> dict[object, dict[str, Dataset]]:
    """By the marks of their files of these sizes, and then by id. One with no rows proves nothing."""
    holders: dict[object, dict[str, Dataset]] = {}
    for dataset in catalog.datasets if sizes else ():
        for member in dataset.members:
            if member.entry.size in sizes and (table := member.table) and table.row_count != 0:
                digest = digests_of(dataset.root).get(member.entry.path)
                mark = _mark(member.entry, table.sheet, table.row_count, digest)
                holders.setdefault(mark, {})[dataset.id] = dataset
    return holders


def _mark(entry: FileEntry, sheet: str | None, rows: int | None, digest: str | None) -> object:
    """Only a small file has a digest."""
    return digest or entry.path.rpartition("/")[2], entry.size, sheet, rows
