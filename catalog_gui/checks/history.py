"""What the recorded scans say of the time before a check."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache, cached_property

from catalog_gui.model.history import Change, Scan
from catalog_gui.model.sequences import grouped
from catalog_gui.store.catalog_file import CatalogFile
from catalog_gui.store.history.changes import Outline


class ScanHistory:
    """It reads each part of the catalog's history once, and only when it is asked for."""

    def __init__(self, file: CatalogFile, complete_scans: Sequence[Scan]) -> None:
        self._file, self._scans = file, complete_scans
        self.first, self.last = complete_scans[0], complete_scans[-1]
        self.outlines = cache(self._outlines)
        self._changes = cache(self._changes_by_id)

    @cached_property
    def at_first(self) -> dict[str, Outline]:
        return self.outlines(self.first.number)

    def changes_of(self, id: str, after: int) -> Iterator[tuple[Scan, Change]]:
        for scan in self._scans:
            if scan.number > after and scan.changes:
                yield from ((scan, change) for change in self._changes(scan.number).get(id, ()))

    def _outlines(self, scan: int) -> dict[str, Outline]:
        return {outline.id: outline for outline in self._file.outlines(scan)}

    def _changes_by_id(self, scan: int) -> dict[str, list[Change]]:
        return grouped(self._file.changes([scan])[0], lambda change: change.id)


def stamp_of(iso: str) -> int:
    return int(datetime.fromisoformat(iso).timestamp() * 10**9)
