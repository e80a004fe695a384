"""A scan of one of a catalog's roots: reads with no transaction open, then commits at once."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

import catalog_gui
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, TableKey, total_size
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.files import FailureKind, Reading, folders_from, lies_in
from catalog_gui.model.history import Change, Outcome, Scan, by_event
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.location import Location
from catalog_gui.model.notes import place_of
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.scan import needs_reading, outdated_by, read_root, reads_differently
from catalog_gui.sources.filters import glob_matcher
from catalog_gui.sources.local import is_link
from catalog_gui.store.series_maps import schemas_without_keys, with_schemas
from catalog_gui.store.signature import CATALOG_SUFFIX
from catalog_gui.store.state import Place, ReadingCache, Saved, SavedRoot, State, now
from catalog_gui.workspace.connections import connected_source
from catalog_gui.workspace.keeper import Keeper
from catalog_gui.workspace.regrouping import next_state
from catalog_gui.workspace.settings import lasting

if TYPE_CHECKING:
    from catalog_gui.store.catalog_file import FinishedScan
    from catalog_gui.store.history.changes import Outline
    from catalog_gui.store.identity.folders import Moves

_ADDED_UP = ("datasets", "files", "unreadable", "size")


def drives_of(base: str, datasets: Iterable[Dataset]) -> tuple[str, ...]:
    """The folders, at or above these datasets, that lie on another device than their parents."""
    return tuple(sorted(folder for folder in _folders_of(datasets) if _is_drive(os.path.join(base, folder))))


def require_same_lake(known: State, root: str, settings: Settings, inventory: Inventory) -> None:
    if not known.datasets:
        return
    if all(CATALOG_SUFFIX in reading.entry.name for reading in inventory.readings) and not any(
        os.path.isdir(os.path.join(root, folder)) for folder in _folders_of(known.datasets)
    ):  # Deleting files leaves their folders; unmounting leaves nothing.
        raise UserError(
            f"{root} is empty, though the catalog has datasets, so it is left as it was; "
            "mount the drive, or point the catalog at the folder's new place."
        )
    if root != known.place.root:
        names = {member.entry.name for dataset in known.datasets for member in dataset.members}
        folders = tuple(f"{dataset.folder}/" for dataset in known.datasets)
        if not any(
            file.entry.name in names or file.entry.path.startswith(folders) for file in inventory.files()
        ):
            raise UserError(
                f"The catalog is that of {known.place.root}, and {root} holds none of its files; "
                "add it as another root, or give it a catalog of its own."
            )
    for drive in known.place.drives:
        if _is_unmounted(os.path.join(root, drive)) and not glob_matcher(settings.exclude)(f"{drive}/"):
            raise UserError(
                f"The drive at {os.path.join(root, drive)} is not mounted, so the catalog is left as it was; "
                "mount it or, if it is gone for good, exclude or delete that folder."
            )


def links_followed_unasked(saved: SavedRoot, place: Place) -> tuple[str, ...]:
    """Where the links lead through which release 1.0.0, which never asked, read this catalog's files."""
    base = place.base
    if not saved.cache or saved.cache.version != "1.0.0" or Location.of(base).is_remote:
        return ()
    paths = {
        each
        for reading in saved.cache.inventory.readings
        for each in folders_from(reading.entry.path)
        if each
    }
    on_disk = (os.path.join(base, path) for path in paths)
    targets = {os.path.realpath(path) for path in on_disk if os.path.lexists(path) and is_link(Path(path))}
    root = os.path.realpath(base)
    return tuple(sorted(target for target in targets if not Path(target).is_relative_to(root)))


def _folders_of(datasets: Iterable[Dataset]) -> set[str]:
    return {folder for dataset in datasets for folder in folders_from(dataset.folder) if folder}


def _is_drive(path: str) -> bool:
    try:
        return os.stat(path).st_dev != os.stat(os.path.dirname(path)).st_dev
    except (OSError, ValueError):  # A folder in an archive may have any name.
        return False


def _is_unmounted(path: str) -> bool:
    """An empty mount point, or a link that leads nowhere."""
    try:
        return not _is_drive(path) and not os.listdir(path)
    except OSError:
        return os.path.islink(path) and not os.path.exists(path)


def is_current(cache: ReadingCache, settings: Settings) -> bool:
    return cache.version == catalog_gui.__version__ and not reads_differently(cache.settings, settings)


def reusable(
    complete: ReadingCache | None, later: ReadingCache | None, settings: Settings
) -> Inventory | None:
    """The last complete scan's readings, with those of a scan that stopped laid over them."""
    known = complete.inventory if complete else None
    if complete and known and not is_current(complete, settings):
        # Not dropped: a dated run, or a folder that can't be listed, must still find its files here.
        upgraded = complete.version != catalog_gui.__version__
        outdated = outdated_by(complete.settings, settings)
        marked = (
            replace(each, retry=True) if upgraded or outdated(each) else each for each in known.readings
        )
        known = replace(known, readings=tuple(marked))
    if later is None or not is_current(later, settings):
        return known
    return overlaid(known or Inventory(), later.inventory)


def overlaid(older: Inventory, newer: Inventory) -> Inventory:
    readings = {reading.entry.path: reading for reading in older.readings}
    readings |= {reading.entry.path: reading for reading in newer.readings if _was_read(reading)}
    return replace(older, readings=tuple(readings[path] for path in sorted(readings)))


def beyond(readings: Inventory, complete: ReadingCache | None, settings: Settings) -> Inventory:
    """The readings that the last complete scan does not already hold."""
    held = set(complete.inventory.readings) if complete and is_current(complete, settings) else set()
    return Inventory(readings=tuple(new for new in readings.readings if _was_read(new) and new not in held))


def _was_read(reading: Reading) -> bool:
    return not reading.retry and not reading.is_filtered


# Given the state that is saved, the root to scan and the settings to scan it with.
Plan = Callable[[State], tuple[str, Settings]]


class ScanEntry:
    """One line of the history. Each root adds to it as its scan ends, so a later failure loses nothing."""

    def __init__(self, keeper: Keeper, alone: str | None) -> None:
        """`alone` is the name of the one root of several that is to be scanned."""
        self._keeper, self._alone = keeper, alone
        self._started, self._clock = now(), time.monotonic()
        self.has_begun = False

    def stopped(self, outcome: Outcome, date: str | None) -> Scan:
        seconds = round(time.monotonic() - self._clock, 2)
        return Scan(started=self._started, seconds=seconds, outcome=outcome, date=date, root=self._alone)

    def summary(self, state: State, inventory: Inventory, date: str | None) -> Scan:
        return replace(
            self.stopped(Outcome.COMPLETE, date),
            datasets=len(state.datasets),
            files=sum(1 for _ in inventory.files()),
            unreadable=sum(file.kind is FailureKind.UNREADABLE for file in state.unassigned),
            size=total_size(state.datasets),
        )

    def with_root(
        self, state: State, scan: Scan, compared: "Callable[[list[Outline], list[Outline]], list[Change]]"
    ) -> "FinishedScan":
        """`compared` gives the changes, from the root's outlines in the last scan and in this one."""
        from catalog_gui.store.catalog_file import FinishedScan
        from catalog_gui.store.history.changes import left_with_its_root, ordered, outlines

        ledger, changes, found = self._keeper.ledger, [], outlines(state)
        earlier = ledger.complete_scans
        last = self._keeper.file.outlines(earlier[-1].number) if earlier else []
        if self.has_begun and earlier[-1].started == self._started:  # No other program's has come between.
            so_far, changes = earlier.pop(), list(ledger.changes)
            totals = {name: getattr(so_far, name) + getattr(scan, name) for name in _ADDED_UP}
            scan = replace(scan, number=so_far.number, **totals)
        present = {each.key for each in self._keeper.saved.present}
        if earlier:
            changes += compared([each for each in last if each.root == state.key], found)
            changes += (left_with_its_root(each) for each in last if each.root not in present)
        found += (each for each in last if each.root != state.key and each.root in present)
        scan = replace(
            scan, changes=len(by_event(changes)), breaking=sum(change.breaking for change in changes)
        )
        return FinishedScan(scan, sorted(found, key=attrgetter("root")), ordered(changes), root=state.key)


class ScanRun:
    def __init__(
        self,
        keeper: Keeper,
        key: str,
        entry: ScanEntry,
        plan: Plan,
        preview: Callable[[Inventory], Catalog] | None = None,
        *,
        full: bool = False,
    ) -> None:
        self._keeper = keeper
        self._plan = plan
        self._preview = preview
        self._full = full
        self._key, self._entry = key, entry
        self.is_away = False  # The root is to blame for the error that ended the run.
        self.was_cut_off = False  # And it went away while it was being read.
        self._read: ReadingCache | None = None  # What was read and is not yet part of a complete scan.
        self._partial: Inventory | None = None
        self.moves: Moves | None = None
        self._copies: frozenset[str] = frozenset()  # The folders whose originals have just been deleted.
        self._settings = plan(keeper.saved.at(key).state)[1]

    def run(self) -> Generator[Progress, None, None]:
        saved = self._keeper.refresh().at(self._key)
        if self._keeper.has_file:
            self._read = self._keeper.file.unfinished_readings(self._keeper.saved.number_of(self._key))
        try:
            while True:
                try:
                    place, settings, inventory = yield from self._read_root(saved)
                except UserError as error:
                    self.is_away = not isinstance(error, WrongCall)
                    raise
                if self.moves is None and self._must_read_again(saved, settings, inventory):
                    continue
                if (yield from self._save(saved, place, settings, inventory)):
                    return
                saved, self.moves = self._keeper.saved.at(self._key), None
        except (GeneratorExit, KeyboardInterrupt):
            self._record_stop(saved, Outcome.CANCELLED, None)
            raise
        except UserError as error:
            self._record_stop(saved, Outcome.FAILED, str(error))
            raise

    def _must_read_again(self, saved: SavedRoot, read_with: Settings, inventory: Inventory) -> bool:
        """Finds the folders that moved. A classifier that follows one has its files to read."""
        known, settings = _inventory_of(saved), saved.state.settings
        subjects = self._keeper.ledger.log.by_subject
        names_places = any(map(place_of, subjects))
        self._copies = frozenset()
        if known is None or known == inventory:
            return False
        from catalog_gui.store.identity.copied_folders import copies_left_alone, without_files_in
        from catalog_gui.store.identity.folders import moves_between

        history = [partial(self._outlines, scan.number) for scan in self._keeper.ledger.complete_scans]
        self._copies = copies_left_alone(known, inventory, saved.state, subjects, history)
        if not names_places and settings == Settings():
            return False
        self.moves = moves_between(without_files_in(known, self._copies), inventory)
        return needs_reading(lasting(read_with), lasting(self._followed(saved)[1]))

    def _outlines(self, scan: int) -> "Sequence[Outline]":
        return [each for each in self._keeper.file.outlines(scan) if each.root == self._key]

    def _followed(self, saved: SavedRoot) -> tuple[str, Settings]:
        """The saved settings follow a move. Those that were given for this run stand as they are."""
        settings = self.moves.settings(saved.state.settings) if self.moves else saved.state.settings
        return self._plan(replace(saved.state, settings=settings))

    def _read_root(self, saved: SavedRoot) -> Generator[Progress, None, tuple[Place, Settings, Inventory]]:
        root, settings = self._followed(saved)
        if readings_are_lost(saved):
            settings = replace(settings, date=None)
        self._settings = settings
        yield Progress("Listing")  # Sorting out what still holds takes a while in a large catalog.
        source = connected_source(root)
        previous = reusable(saved.cache, self._read, settings)
        preview = self._preview if saved.cache is None else None
        on_partial = self._take_partial if preview or self._keeper.has_file else None
        shown = None
        with closing(read_root(source, settings, previous, full=self._full, on_partial=on_partial)) as steps:
            while True:
                try:
                    progress = next(steps)
                except StopIteration as end:
                    inventory: Inventory = end.value
                    break
                if preview and self._partial and self._partial is not shown:
                    shown = self._partial
                    progress = replace(progress, provisional=preview(shown))
                self.was_cut_off |= progress.done > 0
                yield progress
        self.was_cut_off = False
        require_same_lake(saved.state, source.root, settings, inventory)
        self._read, self._partial = ReadingCache(lambda: inventory, lasting(settings)), None
        return Place(source.root, source.base, source.name), settings, inventory

    def _take_partial(self, inventory: Inventory) -> None:
        self._partial = inventory

    def _save(
        self, start: SavedRoot, place: Place, read_with: Settings, inventory: Inventory
    ) -> Generator[Progress, None, bool]:
        """False if what another writer saved meanwhile calls for another look at the files."""
        while True:
            yield Progress("Grouping", len(inventory.readings))
            whole = self._keeper.refresh()
            saved = whole.at(self._key)
            root, settings = self._followed(saved)
            if saved is not start and (
                root != place.root
                or needs_reading(lasting(read_with), lasting(settings))
                or _inventory_of(saved) != _inventory_of(start)
            ):
                return False
            if (yield from self._commit(whole, place, lasting(settings), inventory)):
                return True

    def _commit(
        self,
        whole: Saved,
        place: Place,
        settings: Settings,
        inventory: Inventory,
        keyless: Mapping[TableKey, Schema] | None = None,
    ) -> Generator[Progress, None, bool]:
        """`keyless` has new schemas for saved tables, once grouping has shown their keys to be data."""
        saved = whole.at(self._key)
        cache, before, log = saved.cache, saved.state, self._keeper.ledger.log
        known = _inventory_of(saved)
        forgetting = None
        # First the steward's part: the old files under the new settings. The rest is the data's doing.
        unmoved = lasting(self._plan(saved.state)[1])
        outdated = cache and (not is_current(cache, unmoved) or needs_reading(cache.settings, unmoved))
        upgraded = bool(cache and cache.version != catalog_gui.__version__)
        if cache and known and known.readings and (outdated or keyless or before.settings != unmoved):
            from catalog_gui.workspace.rereading import as_read_today, forgetting_after

            known = with_schemas(known, keyless or {})
            if outdated:
                concerned = (lambda _: True) if upgraded else outdated_by(cache.settings, unmoved)
                known = as_read_today(known, inventory, concerned)
            before = next_state(before, known, unmoved, log)
            if (outdated or keyless) and (forgetting := forgetting_after(saved, before, inventory)):
                before = forgetting.state(before)
            yield Progress("Grouping", len(inventory.readings))
        state = before
        if known != inventory or before.settings != settings:
            copies = [each for each in before.datasets if self._copies and lies_in(each.folder, self._copies)]
            state = next_state(before, inventory, settings, log, known or Inventory(), copies)
        if keyless is None:
            now_keyless = schemas_without_keys(state.datasets, state.datasets)
            keyless = schemas_without_keys(saved.state.datasets, state.datasets)
            if now_keyless or keyless:
                inventory = with_schemas(inventory, now_keyless)
                return (yield from self._commit(whole, place, settings, inventory, keyless))
        if outdated or _inventory_of(saved) != inventory:
            cache = ReadingCache(lambda: inventory, settings)
        if self._keeper.path and inventory.bucket_path is None:
            place = replace(place, drives=drives_of(place.base, state.datasets))
        if state.place != place or state.away:
            state = replace(state.at(place), away=None)
        unchanged = state is saved.state and cache is saved.cache
        after = whole if unchanged else whole.followed_by(SavedRoot(state, cache))
        scan = self._entry.summary(state, inventory, self._settings.date)
        if self._keeper.hold_first_scan(whole, after, scan):
            return True

        from catalog_gui.store.history.changes import changes_of_scan

        def compared(last: "list[Outline]", found: "list[Outline]") -> list[Change]:
            last = list(map(forgetting.outline, last)) if forgetting else last if saved.cache else []
            return changes_of_scan(last, before, state, found, upgraded=upgraded, has_new_maps=bool(keyless))

        yield Progress("Saving", len(inventory.readings))
        finished = replace(self._entry.with_root(state, scan, compared), forgetting=forgetting)
        amend = None
        if log.edits and not unchanged:
            from catalog_gui.workspace.rereading import notes_moved

            amend = partial(notes_moved, saved.state, state, self.moves, forgetting)
        if is_saved := self._keeper.commit(whole, after, finished, amend):
            self._entry.has_begun = True
        return is_saved

    def _record_stop(self, saved: SavedRoot, outcome: Outcome, problem: str | None) -> None:
        settings = lasting(self._settings)
        read = self._read.inventory if self._read and is_current(self._read, settings) else Inventory()
        files = len((self._partial or read).readings)
        if not self._keeper.has_file and not self._partial:
            return
        worth_keeping = beyond(overlaid(read, self._partial or Inventory()), saved.cache, settings)
        scan = replace(self._entry.stopped(outcome, self._settings.date), problem=problem, files=files)
        # If this can't be saved either, the first cause is the one to tell.
        with suppress(UserError):
            self._keeper.file.record_unfinished(
                scan, self._keeper.saved.number_of(self._key), ReadingCache(lambda: worth_keeping, settings)
            )
            self._keeper.refresh()


def readings_are_lost(saved: SavedRoot) -> bool:
    """Another release's readings could not be decoded, so only a full scan knows the files again."""
    return bool(saved.cache and saved.state.datasets and not saved.cache.inventory.readings)


def _inventory_of(saved: SavedRoot) -> Inventory | None:
    return saved.cache.inventory if saved.cache else None
