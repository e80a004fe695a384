"""The tables that are loaded: a dataset is read once for its sorts, filters, queries and profile."""

import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from catalog_gui.content import jobs
from catalog_gui.content.engine.table import HeldTable, scratch_folder
from catalog_gui.content.request import RowRequest, spread_with_rows
from catalog_gui.content.sensitive.tags import masked_names, public_names
from catalog_gui.content.workers.outside import LentFile
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.progress import Progress

MOST_BYTES_KEPT = 4 * 10**9  # Besides the table that was used last.
_MOST_KEPT = 50  # Each holds a file open.
_FILES_LOOKED_AT, _OBJECTS_LOOKED_AT = 2000, 5  # For a change since they were loaded.


class _Kept(NamedTuple):
    reading: object  # All that decides the rows, but the masks.
    masks: object
    unmasked: bool
    held: HeldTable


class LoadedTables:
    """None is kept with a masked column's values, unless the steward has lifted the masks."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[str, _Kept] = {}  # By dataset, the last used last.

    def has(self, dataset: Dataset, *, unmask: bool) -> bool:
        """A guess that touches no file."""
        kept = self._kept.get(dataset.id)
        return kept is not None and _serves(kept, dataset, unmask)

    def whole(
        self, catalog: Catalog, dataset: Dataset, request: RowRequest, *, with_masked: bool = False
    ) -> Generator[Progress, None, HeldTable]:
        """`with_masked` is for counting the values of masked columns."""
        yield Progress("Reading")
        members, unmask = dataset.current_members, request.unmask
        types = [(field.name, field.title, field.type) for field in dataset.fields]
        reading = members, types, request.classifiers, request.account, _today(request, members)
        with self._lock:
            kept = self._kept.get(dataset.id)
            if kept and kept.reading == reading and _serves(kept, dataset, unmask):
                self._kept[dataset.id] = self._kept.pop(dataset.id)
                if not (with_masked and kept.held.table.blanked and kept.held.table.masked):
                    return kept.held
            else:
                self._kept.pop(dataset.id, None)
        held = yield from load(catalog, request, with_masked=with_masked)
        if not held.table.account.unread and (unmask or not (with_masked and held.table.masked)):
            self._keep(dataset.id, _Kept(reading, _masks_of(dataset), unmask, held))
        return held

    def follow(self, catalog: Catalog) -> None:
        """Lets go of those that a new tag, or a scan, has outdated."""
        with self._lock:
            now = {each.id: _masks_of(each) for each in catalog.datasets if each.id in self._kept}
            self._kept = {id: kept for id, kept in self._kept.items() if now.get(id) == kept.masks}

    def clear(self) -> None:
        with self._lock:
            self._kept = {}

    def _keep(self, dataset_id: str, kept: _Kept) -> None:
        with self._lock:
            self._kept.pop(dataset_id, None)
            while len(self._kept) >= _MOST_KEPT or self._size() > MOST_BYTES_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[dataset_id] = kept

    def _size(self) -> int:
        return sum(kept.held.table.size for kept in self._kept.values())


def root_addresses(catalog: Catalog) -> list[str]:
    return [root.address for root in catalog.roots]


def new_file(catalog: Catalog) -> LentFile:
    return LentFile(scratch_folder(root_addresses(catalog)))


def load(
    catalog: Catalog, request: RowRequest, *, with_masked: bool = False, most_rows: int | None = None
) -> Generator[Progress, None, HeldTable]:
    """For one use."""
    file = new_file(catalog)
    job = partial(jobs.load, request, file, most_rows, blank_masked=not (with_masked or request.unmask))
    return HeldTable(file, (yield from jobs.WORKERS.run(job)))


def _masks_of(dataset: Dataset) -> object:
    return masked_names(dataset.fields), public_names(dataset.fields)


def _serves(kept: _Kept, dataset: Dataset, unmask: bool) -> bool:
    return kept.masks == _masks_of(dataset) and (kept.unmasked == unmask or not kept.held.table.masked)


def _today(request: RowRequest, members: Sequence[Member]) -> list[object]:
    """Rows are those of the files as they are now, so a table is outdated once one of them is written."""
    source = request.source
    entries: list[object] = []
    with suppress(OSError, Unreadable):
        for member in spread_with_rows(
            members, _OBJECTS_LOOKED_AT if source.bucket_path else _FILES_LOOKED_AT
        ):
            entries.append(source.stat(member.entry))
    return entries
