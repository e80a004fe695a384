"""One catalog and all that a steward does with it. The window and the command line both work through this."""

import os
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import cached_property, reduce
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from catalog_gui.detection.memory import collector_paused
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.checks import open_failures
from catalog_gui.model.dataset import Dataset, Grouping
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.finding import FindingKind
from catalog_gui.model.history import Change, Scan, Schedule
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import LoggedEdit, NoteStep, Reversal
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.scan import needs_reading
from catalog_gui.sources.source import Source, cause_of
from catalog_gui.store.notes.log import LogChange, NoteLog
from catalog_gui.store.notes.overlay import NoteBook
from catalog_gui.store.notes.sheet import NoteSheet
from catalog_gui.store.signature import is_catalog
from catalog_gui.store.state import Intake, Place, State, now
from catalog_gui.store.studies import Sections, StudyShelves
from catalog_gui.workspace import user_data
from catalog_gui.workspace.connections import connected_source
from catalog_gui.workspace.late_fields import anchors
from catalog_gui.workspace.lookup import dataset_named
from catalog_gui.workspace.notices import FileWatch, Notice
from catalog_gui.workspace.regrouping import next_state
from catalog_gui.workspace.scan import ScanRun, links_followed_unasked, readings_are_lost
from catalog_gui.workspace.session import Keeper, author
from catalog_gui.workspace.settings import (
    RUN_ONLY,
    check_setting,
    checked_overrides,
    lasting,
    merged_settings,
    overridden,
    resolved_date,
)

if TYPE_CHECKING:
    from catalog_gui.content.cache import Cache
    from catalog_gui.store.identity.folders import Moves
    from catalog_gui.study.overlay import StudyOverlay
    from catalog_gui.workspace.history import DatasetHistory
    from catalog_gui.workspace.kept_profiles import MaskKeeper
    from catalog_gui.workspace.merging import Merged

_NO_OVERRIDES: Mapping[str, object] = MappingProxyType({})


class NotSaved(UserError):
    def __init__(self, message: str, undo: tuple[Reversal, ...]) -> None:
        super().__init__(message)
        self.undo = undo


class Workspace:
    """Safe to call from several threads. Of two writers, the later builds on what the earlier saved."""

    catalog: Catalog
    settings: Settings

    def __init__(
        self, keeper: Keeper, overrides: dict[str, object], place: Place | None, remember: bool
    ) -> None:
        self._keeper = keeper
        self._overrides = overrides  # Until a scan or a regrouping saves them.
        self._place = place  # Likewise: the root that was asked for, where the catalog has another.
        self._remember = remember
        self._partial = Inventory()  # What a first scan has read so far.
        self._book = NoteBook(keeper.saved.state)  # Of the state that is shown.
        self._shelves = StudyShelves(keeper.path, user_data.backup_folder())
        self.scanned_state = keeper.saved.state  # What is shown, without what studies learned.
        self._overlay: StudyOverlay | None = None
        self._studied_for: Sections | None = None
        self._shown_for: tuple[int, Settings, Place, int] | None = None
        self._source: Source | None = None
        self._unsaved: tuple[LoggedEdit, ...] = ()  # Shown, though the file refused them.
        self.holds_the_only_copy = False  # Of those, as the journal refused them too.
        self._moves: list[Moves] = []  # What the scans since opening have found moved.
        self._watch = FileWatch(keeper)
        self._notices = [*self._watch.share(), *self._watch.restored(), *self._watch.copies()]
        self._publish()
        self._note_as_recent()

    @classmethod
    def open(
        cls,
        source: str,
        *,
        overrides: Mapping[str, object] = _NO_OVERRIDES,
        catalog_file: Path | None = None,
        remember: bool = False,
    ) -> "Workspace":
        """Opens a CATALOG, or gets ready to scan a ROOT. `catalog.scanned` is None until a scan ends."""
        values = checked_overrides(overrides)
        file = catalog_file.absolute() if catalog_file else None
        if is_catalog(source):
            keeper = Keeper(Path(source).absolute(), None)
            if file and file.exists() and not file.samefile(source):
                raise WrongCall(f"{source} and {catalog_file} are two catalogs; name only one.")
            if file:
                keeper.save_as(file)
            return cls(keeper, values, None, remember)
        place = _place_of(source, must_exist=not remember)
        if remember and file is None:
            file = user_data.remembered_file(place.root, place.name)
        if remember and file and not file.exists():
            _place_of(source, must_exist=True)
        new = State(place=place, settings=lasting(replace(Settings(), **values)))
        keeper = Keeper(file, new)
        return cls(keeper, values, None if keeper.saved.state.place.root == place.root else place, remember)

    @classmethod
    def open_catalog(cls, path: Path) -> "Workspace":
        """Refuses anything but a catalog."""
        return cls(Keeper(path.absolute(), None), {}, None, False)

    @property
    def catalog_file(self) -> Path | None:
        return self._keeper.path

    @property
    def keeper(self) -> Keeper:
        return self._keeper

    @property
    def inventory(self) -> Inventory:
        """The first use after opening a catalog decodes it, so a window asks from a worker thread."""
        cache = self._keeper.saved.cache
        return cache.inventory if cache else self._partial

    @property
    def source(self) -> Source:
        if self._source is None or self._source.root != self.catalog.root:
            self._source = connected_source(self.catalog.root)
        return self._source

    @property
    def study_overlay(self) -> "StudyOverlay":
        from catalog_gui.study.overlay import StudyOverlay

        with self._keeper.lock:
            if self._overlay is None or self._overlay.scanned is not self.scanned_state:
                self._overlay = StudyOverlay(self.scanned_state)
            return self._overlay

    @cached_property
    def _masks(self) -> "MaskKeeper":
        from catalog_gui.workspace.kept_profiles import MaskKeeper

        return MaskKeeper()

    @property
    def cache(self) -> "Cache":
        from catalog_gui.content.cache import Cache

        return Cache(user_data.cache_folder(), self.catalog.root)

    @property
    def study_sections(self) -> Sections:
        return self._shelves.sections

    @property
    def scans(self) -> tuple[Scan, ...]:
        """Oldest first, those that failed or were cancelled included."""
        return self._keeper.ledger.scans

    @property
    def log(self) -> NoteLog:
        return self._keeper.ledger.log.including(self._unsaved)

    @property
    def needs_scan(self) -> bool:
        """Whether the options given call for reading files again."""
        return needs_reading(self._keeper.saved.state.settings, self.settings)

    @property
    def awaits_scan(self) -> bool:
        """Whether a merge has brought settings by which no file has been read yet."""
        saved = self._keeper.saved
        return bool(saved.cache and needs_reading(saved.cache.settings, saved.state.settings))

    @property
    def schedule(self) -> Schedule:
        return self._keeper.ledger.schedule

    def scan(
        self, *, provisional: bool = False, date: str | None = None, full: bool = False
    ) -> Generator[Progress, None, Catalog]:
        """`full` also reads the files whose size and time of change are as they were."""
        dated = {"date": resolved_date(date)} if date else {}
        return self._scan(lambda state: replace(self._effective(state), **dated), provisional, full)

    def try_settings(self, settings: Settings) -> Grouping:
        """What these settings would make of the files already read, ids included."""
        self._check(settings)
        state = next_state(self._keeper.saved.state, self.inventory, lasting(settings), self.log)
        return Grouping(state.datasets, state.unassigned, state.findings)

    def apply_settings(self, settings: Settings) -> Generator[Progress, None, Catalog]:
        """Saves what differs from `self.settings`, beside whatever another process has changed meanwhile."""
        self._check(settings)
        base = self.settings

        def wanted(state: State) -> Settings:
            return merged_settings(base, settings, self._effective(state))

        while True:
            saved = self._keeper.refresh()
            new = lasting(wanted(saved.state))
            if saved.cache and (needs_reading(saved.cache.settings, new) or readings_are_lost(saved)):
                yield from self._scan(wanted, False)
                break
            yield Progress("Grouping")
            state = (
                next_state(saved.state, saved.cache.inventory, new, self.log)
                if saved.cache
                else replace(saved.state, settings=new)
            )
            yield Progress("Saving")
            if self._keeper.commit(saved, saved.followed_by(state, saved.cache)):
                break
        self._keeper.mark_change_of_settings(lasting(base), lasting(settings))
        self._overrides = {name: getattr(settings, name) for name in RUN_ONLY}
        self._publish()
        return self.save_study({}) if self.study_sections else self.catalog

    def for_later(self, settings: Settings) -> Callable[[], Settings]:
        """For Undo: gives these settings back, with the paths of the folders that have moved meanwhile."""
        seen = len(self._moves)
        return lambda: reduce(lambda moved, moves: moves.settings(moved), self._moves[seen:], settings)

    def edit_notes(
        self, steps: Sequence[NoteStep], *, add_tags: bool = False, insist: bool = False
    ) -> tuple[Reversal, ...]:
        """Saves at once, and returns the steps that undo these. With `add_tags`, tags join those there.

        With `insist`, notes that can't be saved raise `NotSaved`, but are shown, and saved later.
        """
        from catalog_gui.store.notes.writing import written

        undo: tuple[Reversal, ...] = ()

        def amend(log: NoteLog) -> LogChange:
            nonlocal undo
            change, undo = written(
                steps, self._book, log.including(self._unsaved), author(), add_tags=add_tags
            )
            waiting = (edit for edit in self._unsaved if edit.id not in change.erased)
            return replace(change, added=(*waiting, *change.added))

        with self._keeper.lock:
            shown = self.scanned_state
            steps = [*anchors(steps, shown.datasets, self.catalog.datasets), *steps]
            try:
                self._keeper.vouch_for(
                    {each.subject for each in steps if not isinstance(each, Reversal)}, shown
                )
                self._keeper.amend_log(amend, shown)
            except UserError as error:
                if not insist or isinstance(error, WrongCall):
                    raise
                change = amend(self._keeper.ledger.log)
                self._unsaved = change.added
                self.holds_the_only_copy = not self._keeper.note_in_journal(change, shown)
                self._publish()
                raise NotSaved(
                    f"{error} Your text stays, and is saved as soon as it can be.", undo
                ) from error
            self._unsaved, self.holds_the_only_copy = (), False
            self._take_in_what_is_saved()
        return undo

    def save_study(self, news: Sections) -> Catalog:
        """Also forgets what was learned of the datasets and the fields that are gone."""
        with self._keeper.lock:
            if self._keeper.refresh().generation != self._published[0]:
                self._publish()
            self._masks.distrust(id for section in news.values() for id in section)
            self._shelves.save(news, self.study_overlay.pruned)
            return self._publish()

    def sheet_of(self, subject: str) -> NoteSheet:
        """All the edits behind a subject's notes, those that came with its files included."""
        with self._keeper.lock:
            return self._book.sheet(subject, self.log)

    def merge(self, other: Path) -> "Merged":
        """Takes the notes, rules and answers of another catalog."""
        from catalog_gui.workspace.merging import merge

        merged = merge(self._keeper, other.absolute())
        self._publish()
        return merged

    def take_back(self, intake: Intake | None = None) -> Intake:
        """Undoes a merge, or the return of edits from the journal. The default is the last of those."""
        from catalog_gui.workspace.merging import take_back

        if (intake := intake or self._keeper.file.last_intake()) is None:
            raise UserError("There is no merge to undo.")
        take_back(self._keeper, intake)
        self._publish()
        return intake

    def take_again(self, intake: Intake) -> None:
        from catalog_gui.workspace.merging import take_again

        take_again(self._keeper, intake)
        self._publish()

    def take_notices(self) -> list[Notice]:
        """What the user should be told of the catalog's file, each once."""
        notices, self._notices = self._notices, []
        return notices

    def dataset_named(self, name_or_id: str) -> Dataset:
        return dataset_named(self.catalog, name_or_id)

    def unreadable_files(self, dataset: Dataset) -> tuple[str, ...]:
        """Those of its series that the scan could not read, even if that finding is dismissed."""
        found = next((each for each in self._book.state.datasets if each.id == dataset.id), dataset)
        findings = (each for each in found.findings if each.kind is FindingKind.UNREADABLE_MEMBERS)
        named = dict.fromkeys(file for finding in findings for file in finding.files)
        members = set(found.files if named else ())  # One with a damaged line still gives its rows.
        return tuple(file for file in named if file not in members)

    def save_as(self, path: Path) -> None:
        """Goes on working in the copy."""
        self._keeper.save_as(path.absolute())
        learned, self._shelves = (
            self.study_sections,
            StudyShelves(self.catalog_file, user_data.backup_folder()),
        )
        if learned:
            self.save_study(learned)
        if self._unsaved:
            self.edit_notes(())
        self._publish()
        self._note_as_recent()

    def move_root(self, root: str) -> None:
        place = _place_of(root, must_exist=True)
        while True:
            saved = self._keeper.refresh()
            if self._keeper.commit(saved, saved.followed_by(replace(saved.state, place=place), saved.cache)):
                break
        self._place = None
        self._publish()
        self._note_as_recent()

    def refresh(self) -> bool:
        """Takes in what another process or a sync wrote, and says whether there was anything."""
        if self._unsaved:
            self.edit_notes(())
        changed = self._take_in_what_is_saved()
        self._notices += self._watch.copies()
        return changed or bool(self._notices)

    def _take_in_what_is_saved(self) -> bool:
        with self._keeper.lock:
            self._keeper.refresh()
            self._shelves.refresh()
            self._notices += self._watch.restored()
            if (self._keeper.saved.generation, self._keeper.ledger, self.study_sections) == self._published:
                return False
            self._publish()
            return True

    def set_schedule(self, schedule: Schedule) -> None:
        self._keeper.file.set_schedule(replace(schedule, since=now()))
        self.refresh()

    def changes_between(self, first: int, last: int) -> list[Change]:
        """What changed between two complete scans, given by their numbers."""
        from catalog_gui.workspace.history import changes_between

        return changes_between(self._keeper, first, last)

    def history_of(self, dataset: Dataset) -> "DatasetHistory":
        from catalog_gui.workspace.history import history_of

        return history_of(self._keeper, dataset)

    def _scan(
        self, wanted: Callable[[State], Settings], provisional: bool, full: bool = False
    ) -> Generator[Progress, None, Catalog]:
        def plan(state: State) -> tuple[str, Settings]:
            settings = wanted(state)
            targets = tuple(dict.fromkeys((*settings.link_targets, *followed)))
            return (self._place or state.place).root, replace(settings, link_targets=targets)

        followed = links_followed_unasked(self._keeper.saved, self._place or self._keeper.saved.state.place)
        try:
            run = ScanRun(self._keeper, plan, self._preview if provisional else None, full=full)
            yield from run.run()
            if run.moves and run.moves.folders:
                self._moves.append(run.moves)
            self._overrides = {name: self._overrides.get(name) for name in RUN_ONLY}
            self._place, self._partial = None, Inventory()
        finally:
            self._notices += self._watch.restored()
            self._publish()
        self._note_as_recent()
        return self.save_study({}) if self.study_sections else self.catalog

    def _preview(self, partial: Inventory) -> Catalog:
        self._partial = partial
        return self._publish()

    def _effective(self, state: State) -> Settings:
        return overridden(state.settings, self._overrides)

    def _check(self, settings: Settings) -> None:
        for name, value in asdict(settings).items():
            if value != getattr(self.settings, name):
                check_setting(name, settings)

    @collector_paused()
    def _publish(self) -> Catalog:
        with self._keeper.lock:
            saved, ledger = self._keeper.saved, self._keeper.ledger
            self.settings = self._effective(saved.state)
            settings = lasting(self.settings)
            place = self._place or saved.state.place
            if self._shown_for != (
                wanted := (saved.generation, settings, place, len(self._partial.readings))
            ):
                shown = saved.state
                unsaved = settings != saved.state.settings or saved.cache is None
                if unsaved and self.inventory.readings:
                    shown = next_state(saved.state, self.inventory, settings, ledger.log)
                self.scanned_state = shown if shown.place == place else replace(shown, place=place)
                self._shown_for, self._studied_for = wanted, None
            if self._studied_for is not (sections := self.study_sections):
                self._book = NoteBook(
                    self.study_overlay.under_notes(sections) if sections else self.scanned_state
                )
                self._studied_for = sections
            self._published = saved.generation, ledger, sections
            complete = ledger.complete_scans
            noted = replace(
                self._book.catalog(self.log),
                settings=self.settings,
                changes=ledger.changes,
                scanned=complete[-1].started[:19] + "Z" if complete else None,
            )
            noted = replace(noted, failures=open_failures(ledger.failures, noted.datasets, noted.notes))
            # Where nothing was ever studied, the study is not loaded.
            self.catalog = self.study_overlay.over_notes(noted, sections) if sections else noted
            if sections or (noted.notes and user_data.cache_folder().exists()):
                self._masks.clear_values(self.cache, self.study_overlay, self.catalog)
            return self.catalog

    def _note_as_recent(self) -> None:
        catalog = self.catalog
        if self._remember and self.catalog_file and catalog.scanned:
            recent = user_data.RecentCatalog(
                str(self.catalog_file), catalog.root, catalog.name, len(catalog.datasets), catalog.scanned
            )
            user_data.remember_catalog(recent)


def _place_of(root: str, *, must_exist: bool) -> Place:
    source = connected_source(root)
    try:
        if must_exist and source.bucket_path is None:
            os.stat(source.root)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise UserError(f"{root} does not exist; check the path, or mount the drive.") from error
    except OSError as error:
        raise UserError(f"{root} can't be reached: {cause_of(error)}.") from error
    return Place(source.root, source.base, source.name)
