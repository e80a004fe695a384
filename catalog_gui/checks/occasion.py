"""What all the feeds of one root share in one check, and what the scans before it recorded."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache, cached_property

from catalog_gui.checks.deliveries import Delivery, Strays
from catalog_gui.checks.lateness import local
from catalog_gui.checks.sketch import KeptSketches
from catalog_gui.content.lake import Lake
from catalog_gui.content.request import RowRequest, request_for
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.history import Change, Scan
from catalog_gui.model.sequences import grouped
from catalog_gui.store.catalog_file import CatalogFile
from catalog_gui.store.checks import FeedExtent, FeedRecord
from catalog_gui.store.history.changes import Outline


class ScanHistory:
    """It reads each part of the catalog's history once, and only when it is asked for."""

    def __init__(self, file: CatalogFile, complete_scans: Sequence[Scan]) -> None:
        self._file, self.scans = file, complete_scans
        self.outlines = cache(self._outlines)
        self._changes = cache(self._changes_by_id)

    def changes_of(self, id: str, after: int) -> Iterator[tuple[Scan, Change]]:
        for scan in self.scans:
            if scan.number > after and scan.changes:
                yield from ((scan, change) for change in self._changes(scan.number).get(id, ()))

    def first_of(self, root: Root) -> Scan:
        """The catalog's first scan, or the first since that root was added."""

        def knows_it(scan: Scan) -> bool:
            return any(outline.root == root.key for outline in self.outlines(scan.number).values())

        return self.scans[bisect_left(self.scans[:-1], True, key=knows_it) if root.key else 0]

    def _outlines(self, scan: int) -> dict[str, Outline]:
        return {outline.id: outline for outline in self._file.outlines(scan)}

    def _changes_by_id(self, scan: int) -> dict[str, list[Change]]:
        return grouped(self._file.changes([scan])[0], lambda change: change.id)


class Occasion:
    def __init__(
        self, lake: Lake, catalog: Catalog, root: Root, history: ScanHistory, kept: KeptSketches
    ) -> None:
        self.lake, self.catalog, self.root, self.history, self.kept = lake, catalog, root, history, kept
        self.first_scan, self.last_scan = history.first_of(root), history.scans[-1]
        outlines = history.outlines(self.first_scan.number)
        self.at_first = {id: outline for id, outline in outlines.items() if outline.root == root.key}
        own = catalog.within(root.key)
        self.datasets = own.datasets
        self.strays = Strays(own.unassigned, [each for each in own.datasets if each.id not in self.at_first])
        self.accepted = catalog.accepted
        # What has come since the root was last scanned is not known, and so not late.
        looks = [scan for scan in history.scans if scan.root in (None, root.name)] or [self.first_scan]
        self.now = local(stamp_of(looks[-1].started))

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of the files that the scan hashed, by their paths."""
        return self.lake.at(self.root.key).inventory.digests()

    def first_record(self, id: str, name: str) -> FeedRecord:
        """As if the first scan had been checked, and found in order."""
        first, number = self.at_first.get(id), self.first_scan.number
        extent = FeedExtent(number, first.files, first.span) if first else FeedExtent(number, 0)
        since = (self.first_scan if first else self.last_scan).started
        return FeedRecord(
            dataset=id, name=name, root=self.root.key, since=since, extent=extent, latest=extent
        )

    def request(self, dataset: Dataset, delivery: Delivery, rows_per_member: int | None = None) -> RowRequest:
        """Unmasked, so that hashes don't depend on tags. Only figures come back."""
        return request_for(self.lake, dataset, delivery.members, rows_per_member=rows_per_member, unmask=True)


def stamp_of(iso: str) -> int:
    return int(datetime.fromisoformat(iso).timestamp() * 10**9)
