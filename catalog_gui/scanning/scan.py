"""Lists a root and reads its files. Reading starts while the listing still runs."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

from catalog_gui.formats.known import COMPANION_ENDS, FORMATS
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import Failure, FailureKind, FileEntry, Reading, lies_in
from catalog_gui.model.inventory import Inventory, OutsideLink
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Settings
from catalog_gui.paths.housekeeping import housekeeping_reason
from catalog_gui.scanning.copies import add_digests
from catalog_gui.scanning.dispatch import Dispatcher
from catalog_gui.scanning.fellow_headers import FellowHeaders
from catalog_gui.scanning.filters import EXCLUDED, EXCLUDED_FOLDER, NOT_FOLLOWED, Screen
from catalog_gui.scanning.table_logs import read_logs
from catalog_gui.sources.source import Source, UnlistedFolder

_SECONDS_BETWEEN_UPDATES = 0.05
_SECONDS_BEFORE_FIRST_PARTIAL = 0.3
_LISTED_BETWEEN_CLOCK_READS = 64


def reads_differently(old: Settings, new: Settings) -> bool:
    """Whether what was read under the old settings no longer holds."""
    return any(
        getattr(old, name) != getattr(new, name)
        for name in ("classifiers", "archive_pattern", "member_pattern")
    )


def outdated_by(old: Settings, new: Settings) -> Callable[[Reading], bool]:
    """Tells the files that may be read differently, so that one new classifier does not cost a whole scan."""
    from catalog_gui.formats.classifiers import speaks_of

    changed = (*old.classifiers, *new.classifiers)
    kept = [each for each in old.classifiers if each in new.classifiers]
    if kept == [each for each in new.classifiers if each in kept]:  # Else another may be the first to speak.
        changed = tuple(each for each in changed if each not in kept)
    same_picks = (old.archive_pattern, old.member_pattern) == (new.archive_pattern, new.member_pattern)

    def differs(reading: Reading) -> bool:
        if not (same_picks or reading.tables):
            return True
        return any(speaks_of(each, file.entry) for each in changed for file in reading.members or [reading])

    return differs


def needs_reading(old: Settings, new: Settings) -> bool:
    """Whether the new settings need a rescan, where others need only a regroup."""
    return reads_differently(old, new) or any(
        getattr(old, name) != getattr(new, name)
        for name in ("include", "exclude", "follow_links", "link_targets", "files_per_folder")
    )


def read_root(
    source: Source,
    settings: Settings,
    previous: Inventory | None = None,
    *,
    full: bool = False,
    on_partial: Callable[[Inventory], None] | None = None,
) -> Generator[Progress, None, Inventory]:
    """Reads what `previous` does not already hold, or with `full`, every file.

    `on_partial` gets the files read so far whenever they have doubled, when only large workbooks are left,
    and once more on cancelling, or when the root goes out of reach.
    """
    scan = _RootReader(source, settings, previous or Inventory(), full)
    next_partial, earliest = 1, time.monotonic() + _SECONDS_BEFORE_FIRST_PARTIAL
    shown, waits_for_large = 0, False
    with closing(scan.dispatcher):
        try:
            for progress in scan.read_files():
                is_due = scan.opened >= next_partial or (
                    shown < scan.opened and scan.dispatcher.only_large_files_left and not waits_for_large
                )
                if on_partial and is_due and time.monotonic() > earliest:
                    next_partial, shown = 2 * scan.opened, scan.opened
                    waits_for_large = scan.dispatcher.only_large_files_left
                    on_partial(scan.inventory())
                yield progress
            yield from add_digests(source, scan.readings, scan.dispatcher)
            earlier = Inventory() if full else scan.previous
            logs = yield from read_logs(source, scan.readings, earlier, scan.dispatcher)
        except (GeneratorExit, KeyboardInterrupt):
            scan.dispatcher.close()
            if on_partial:
                on_partial(scan.inventory())
            raise
        except UserError:
            if on_partial and scan.listed:
                scan.take(scan.dispatcher.last_readings())
                on_partial(scan.inventory())
            raise
    return scan.inventory(logs)


class _RootReader:
    def __init__(self, source: Source, settings: Settings, previous: Inventory, full: bool) -> None:
        self.dispatcher = Dispatcher(source, settings)
        self.previous = previous
        self.readings: dict[str, Reading] = {}
        self.opened = 0
        self._source = source
        self._settings = settings
        self._full = full
        self._screen = Screen(settings)
        self._known = {reading.entry.path: reading for reading in previous.readings}
        self._unlisted: list[str] = []
        self._links: list[OutsideLink] = []
        self._companions: set[FileEntry] = set()
        self._headers = FellowHeaders()
        self.listed = 0
        self._candidates: list[FileEntry] = []  # For sampling, which needs the whole listing.

    def inventory(self, logs: tuple[TableLog, ...] = ()) -> Inventory:
        return Inventory(
            self._source.name,
            self._source.bucket_path,
            tuple(map(self.readings.__getitem__, sorted(self.readings))),
            logs,
            tuple(sorted(self._unlisted)),
            tuple(self._links),
        )

    def read_files(self) -> Iterator[Progress]:
        yield from self._list()
        self._outdate_by_companions()
        self.dispatcher.expects_more = False
        if self._settings.files_per_folder:
            yield from self._read_sample(self._settings.files_per_folder)
        yield from self._finish_reading()
        yield from self._settle_headers()
        self._keep_what_was_not_covered()

    def _list(self) -> Iterator[Progress]:
        due = time.monotonic() + _SECONDS_BETWEEN_UPDATES / 2
        for found in self._source.list(self._screen.may_follow):
            if isinstance(found, FileEntry):
                self.listed += 1
                self._admit(found)
                if self.listed % _LISTED_BETWEEN_CLOCK_READS:
                    continue
            elif found is not None:
                self.listed += 1
                self._record_unopened(found)
            if time.monotonic() >= due:
                self._collect()
                yield Progress("Listing", self.listed)
                due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        yield Progress("Listing", self.listed)

    def _admit(self, entry: FileEntry) -> None:
        if self._known and entry.path.endswith(COMPANION_ENDS):
            self._companions.add(entry)
        if refusal := self._screen.refusal(entry):
            unopened = self._screen.unopened(entry, refusal)
            self.readings[unopened.entry.path] = unopened
            return
        known = self._known.get(entry.path)
        if known and self._still_holds(known, entry):
            self.readings[entry.path] = known
        elif not self._settings.files_per_folder:
            self.dispatcher.add(entry)
        if self._settings.files_per_folder:
            self._candidates.append(entry)

    def _still_holds(self, known: Reading, entry: FileEntry) -> bool:
        if self._full or known.retry or known.entry != entry:
            return False
        return not any(member.tables and self._screen.refusal(member.entry) for member in known.members)

    def _outdate_by_companions(self) -> None:
        """A database is unchanged while its log grows, so a changed companion has its folder read again."""
        before = {known.entry for path, known in self._known.items() if path.endswith(COMPANION_ENDS)}
        folders = {entry.path.rpartition("/")[0] for entry in before ^ self._companions}
        for path, known in self._known.items() if folders else ():
            may_have_companions = (
                FORMATS[known.tables[0].format].companions if known.tables else known.failure
            )
            was_kept = self.readings.get(path) is known
            if was_kept and may_have_companions and path.rpartition("/")[0] in folders:
                del self.readings[path]
                if not self._settings.files_per_folder:
                    self.dispatcher.add(known.entry)

    def _record_unopened(self, found: Reading | UnlistedFolder | OutsideLink) -> None:
        if isinstance(found, OutsideLink):
            path = found.path + "/" * found.is_folder
            if self._screen.could_read_behind(found):
                self._links.append(found)
            found = Reading(FileEntry(found.path), failure=NOT_FOLLOWED, retry=True)
        elif isinstance(found, UnlistedFolder):
            if reason := housekeeping_reason(f"{found.path}/file"):
                failure = Failure(FailureKind.HOUSEKEEPING, reason)
            else:
                failure = Failure(FailureKind.UNREADABLE, f"the folder can't be listed: {found.cause}")
            path, found = f"{found.path}/", Reading(FileEntry(found.path), failure=failure, retry=True)
            if not reason and not self._screen.excludes(path):
                self._unlisted.append(found.entry.path)
        else:
            path = found.entry.path
            known = self._known.get(path)
            if known and known.entry == found.entry and not known.retry:
                found = known  # A cloud drive has freed its space, and the file is unchanged.
        if self._screen.excludes(path):
            found = self._screen.unopened(found.entry, EXCLUDED)
        self.readings[found.entry.path] = found

    def _collect(self, wait: float = 0) -> None:
        self.take(self.dispatcher.collect(wait))

    def take(self, readings: Iterable[Reading]) -> None:
        for reading in readings:
            self.readings[reading.entry.path] = self._headers.without_rivals(reading)
            self.opened += 1

    def _finish_reading(self) -> Iterator[Progress]:
        while self.dispatcher.busy:
            self._collect(_SECONDS_BETWEEN_UPDATES)
            yield Progress("Reading", len(self.readings), self.listed)

    def _settle_headers(self) -> Iterator[Progress]:
        kept = (reading for path, reading in self.readings.items() if reading is self._known.get(path))
        for reading in list(self._headers.earlier_fellows(kept)):
            self.dispatcher.add(reading.entry)
        yield from self._finish_reading()
        self._headers.settle(self.readings)

    def _read_sample(self, limit: int) -> Iterator[Progress]:
        from catalog_gui.scanning.sampling import sample_series

        samples = sample_series(self._candidates, limit)
        self._read_unknown([entry for sample in samples for entry in (*sample.oldest, *sample.newest)])
        yield from self._finish_reading()
        for sample in samples:
            assumed = sample.assumed(self.readings)
            if assumed is None:
                self._read_unknown(sample.between)
            for reading in assumed or ():
                self.readings.setdefault(reading.entry.path, reading)

    def _read_unknown(self, entries: list[FileEntry]) -> None:
        for entry in entries:
            if entry.path not in self.readings:
                self.dispatcher.add(entry)

    def _keep_what_was_not_covered(self) -> None:
        """Other days, and folders that can't be listed now, are unknown rather than removed."""
        if not (self._settings.date or self._unlisted):
            return
        unlisted = tuple(f"{folder}/" for folder in self._unlisted)
        closed = {
            path for path, now in self.readings.items() if now.failure in (EXCLUDED_FOLDER, NOT_FOLLOWED)
        }
        for path, known in self._known.items():
            now = self.readings.get(path)
            if closed and lies_in(path, closed):
                continue
            if now is None:
                uncovered = path.startswith(unlisted) or self._screen.is_of_other_date(path)
            else:
                uncovered = now.failure is self._screen.other_date and not known.is_filtered
            if uncovered:
                self.readings[path] = known
