"""One catalog and all that a steward does with it. The window and the command line both work through this."""

from collections.abc import Callable, Generator, Mapping, Sequence
from functools import cached_property, lru_cache
from operator import is_
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog_gui.detection.memory import collector_paused
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.checks import accepted_deliveries, open_failures
from catalog_gui.model.dataset import Dataset, Grouping
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.finding import FindingKind
from catalog_gui.model.history import Change, Scan, Schedule
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import LoggedEdit, NoteStep, Reversal
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.scan import needs_reading
from catalog_gui.store.notes.log import LogChange, NoteLog
from catalog_gui.store.notes.overlay import NoteBook
from catalog_gui.store.notes.sheet import NoteSheet
from catalog_gui.store.signature import is_catalog
from catalog_gui.store.state import Intake, State, now, united
from catalog_gui.store.studies import Sections, StudyShelves
from catalog_gui.study.copies.masks import Twins
from catalog_gui.workspace import user_data
from catalog_gui.workspace.keeper import Keeper, author
from catalog_gui.workspace.late_fields import anchors
from catalog_gui.workspace.lookup import dataset_named
from catalog_gui.workspace.notices import FileWatch, Notice, overruled_names
from catalog_gui.workspace.regrouping import next_state
from catalog_gui.workspace.roots import (
    OpenRoot,
    OpenRoots,
    has_left,
    newcomer,
    place_at,
    root_named,
    without_root,
)
from catalog_gui.workspace.settings import (
    RUN_ONLY,
    checked_overrides,
    lasting,
    merged_settings,
    resolved_date,
)

if TYPE_CHECKING:
    from catalog_gui.content.cache import Cache
    from catalog_gui.content.loaded_tables import LoadedTables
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

    def __init__(self, keeper: Keeper, roots: OpenRoots, remember: bool) -> None:
        self._keeper = keeper
        self._roots = roots
        self._remember = remember
        self._states: list[State] = []
        self._shelves = StudyShelves(keeper.path, user_data.backup_folder())
        self.scanned_state: State  # What is shown of all roots, without what studies learned.
        self._book: NoteBook
        self._overlay: StudyOverlay | None = None
        self._studied_for: Sections | None = None
        self._unsaved: tuple[LoggedEdit, ...] = ()  # Shown, though the file refused them.
        self.holds_the_only_copy = False  # Of those, as the journal refused them too.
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
        root: str | None = None,
    ) -> "Workspace":
        """Opens a CATALOG, or gets ready to scan a ROOT. `catalog.scanned` is None until a scan ends.

        `root` names the one of several that the overrides and the next scan are for.
        """
        values = checked_overrides(overrides)
        file, place = catalog_file.absolute() if catalog_file else None, None
        if is_catalog(source):
            keeper = Keeper(Path(source).absolute(), None)
            if file and file.exists() and not file.samefile(source):
                raise WrongCall(f"{source} and {catalog_file} are two catalogs; name only one.")
            if file:
                keeper.save_as(file)
        else:
            place = place_at(source, must_exist=not remember)
            state = State(place=place, settings=lasting(replace(Settings(), **values)))
            if remember and file is None:
                file = user_data.remembered_file(place.root, place.name)
            if remember and file and not file.exists():
                place_at(source)  # Before a catalog is made for a root that is not there.
            keeper = Keeper(file, state)
            if remember and catalog_file is None and has_left(keeper.saved, place):
                place_at(source)
                keeper = Keeper(user_data.remembered_file(place.root, place.name, but=file), state)
        return cls(keeper, OpenRoots(keeper, values, root, place), remember)

    @classmethod
    def open_catalog(cls, path: Path) -> "Workspace":
        """Refuses anything but a catalog."""
        keeper = Keeper(path.absolute(), None)
        return cls(keeper, OpenRoots(keeper, {}), False)

    @property
    def catalog_file(self) -> Path | None:
        return self._keeper.path

    @property
    def keeper(self) -> Keeper:
        return self._keeper

    @property
    def settings(self) -> Settings:
        """The first root's, as is `inventory`."""
        return self.at("").settings

    @property
    def inventory(self) -> Inventory:
        return self.at("").inventory

    def at(self, root: str) -> OpenRoot:
        """Given its key. The empty one stands for the first root, whichever that is by now."""
        return self._roots.at(root)

    @property
    def study_overlay(self) -> "StudyOverlay":
        from catalog_gui.study.overlay import StudyOverlay

        with self._keeper.lock:
            if self._overlay is None or self._overlay.scanned is not self.scanned_state:
                self._overlay = StudyOverlay(self.scanned_state)
            return self._overlay

    @cached_property
    def tables(self) -> "LoadedTables":
        from catalog_gui.content.loaded_tables import LoadedTables

        return LoadedTables()

    @cached_property
    def _masks(self) -> "MaskKeeper":
        from catalog_gui.workspace.kept_profiles import MaskKeeper

        return MaskKeeper()

    @property
    def cache(self) -> "Cache":
        from catalog_gui.content.cache import Cache

        return Cache(user_data.cache_folder(), self.catalog.roots[0].address)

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
        return any(needs_reading(root.saved.state.settings, root.settings) for root in self._roots.present)

    @property
    def awaits_scan(self) -> bool:
        """Whether a merge has brought settings by which no file has been read yet."""
        roots = self._keeper.saved.roots.values()
        return any(each.cache and needs_reading(each.cache.settings, each.state.settings) for each in roots)

    @property
    def schedule(self) -> Schedule:
        return self._keeper.ledger.schedule

    def scan(
        self,
        *,
        provisional: bool = False,
        date: str | None = None,
        full: bool = False,
        root: str | None = None,
    ) -> Generator[Progress, None, Catalog]:
        """Of every root, or of the one with that key. `full` also reads the files that look unchanged."""
        dated = {"date": resolved_date(date)} if date else {}
        roots = self._roots.to_scan(root)

        def wanted(root: OpenRoot, state: State) -> Settings:
            return replace(root.effective(state), **dated)

        return self._scan(self._roots.scan(roots, wanted, self._publish, provisional=provisional, full=full))

    def try_settings(self, settings: Settings, root: str = "") -> Grouping:
        """What these settings would make of the root's files already read, ids included."""
        (opened := self.at(root)).check(settings)
        state = next_state(opened.saved.state, opened.inventory, lasting(settings), self.log)
        return Grouping(state.datasets, state.unassigned, state.findings)

    def apply_settings(self, settings: Settings, root: str = "") -> Generator[Progress, None, Catalog]:
        """Saves what differs from the root's, beside whatever another process has changed meanwhile."""
        (opened := self.at(root)).check(settings)
        base = opened.settings

        def wanted(root: OpenRoot, state: State) -> Settings:
            return merged_settings(base, settings, root.effective(state))

        if not (yield from opened.regroup(wanted, self.log)):
            yield from self._scan(self._roots.scan([opened], wanted, self._publish))
        self._keeper.mark_change_of_settings(opened.key, lasting(base), lasting(settings))
        opened.overrides = {name: getattr(settings, name) for name in RUN_ONLY}
        self._publish()
        self._notices += overruled_names(base, settings, opened.settings)
        return self._prune_study()

    def add_root(
        self, address: str, name: str | None = None, overrides: Mapping[str, object] = _NO_OVERRIDES
    ) -> Root:
        """It has no datasets until it is scanned."""
        place = self._roots.add(address, name, checked_overrides(overrides))
        return next(root for root in self._publish().roots if root.address == place.root)

    def name_for(self, address: str) -> str:
        """What a root there would be called. Refuses one that could not be added under any name."""
        return newcomer(self._keeper.saved, place_at(address), {}).name

    def remove_root(self, name: str) -> None:
        """Its notes stay, as orphans."""
        key, cache = root_named(self._keeper.refresh(), name).key, self.cache
        marks = set(self.study_overlay.marks.values())
        self._keeper.change(lambda saved: without_root(saved, key, self.log))
        self._publish()
        self._prune_study()
        self._follow_between_roots()
        if self.cache.folder == cache.folder:  # It is named after the first root.
            marks -= set(self.study_overlay.marks.values())
        cache.drop([entry for entry in cache.names() if entry.partition("-")[0] in marks])
        self._note_as_recent()

    def move_root(self, address: str, root: str = "") -> None:
        self.at(root).move_to(place_at(address))
        self._publish()
        self._note_as_recent()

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
                steps, self._book, log.including(self._unsaved), seen, author(), add_tags=add_tags
            )
            waiting = (edit for edit in self._unsaved if edit.id not in change.erased)
            return replace(change, added=(*waiting, *change.added))

        with self._keeper.lock:
            shown, seen = self._states, self.log
            steps = [*anchors(steps, self.scanned_state.datasets, self.catalog.datasets), *steps]
            try:
                subjects = {each.subject for each in steps if not isinstance(each, Reversal)}
                for state in shown:
                    self._keeper.vouch_for(subjects, state)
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

    def save_copy(self, path: Path) -> None:
        """For a colleague, whose notes can be merged later. The work goes on where it was."""
        if not self._keeper.save_copy(path.absolute()):
            raise UserError(f"{path.name} is the catalog that is open; give the copy another name.")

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

        return self._roots.told_apart(changes_between(self._keeper, first, last), self.catalog)

    def history_of(self, dataset: Dataset) -> "DatasetHistory":
        from catalog_gui.workspace.history import history_of

        return history_of(self._keeper, dataset)

    def _scan(self, scan: Generator[Progress, None, list[Notice]]) -> Generator[Progress, None, Catalog]:
        try:
            self._notices += yield from scan
        finally:
            self._notices += self._watch.restored()
            self._publish()
        self._follow_between_roots()
        self._note_as_recent()
        return self._prune_study()

    def _follow_between_roots(self) -> None:
        if len(self._states) > 1 and self.catalog.orphans:
            from catalog_gui.workspace.crossings import notes_that_cross

            edits, held = (
                notes_that_cross(self.catalog, self.scanned_state.former, self._digests_of()),
                self.log.by_id,
            )
            if new := [edit for edit in edits if edit.id not in held]:
                self.edit_notes(new)

    def _prune_study(self) -> Catalog:
        return self.save_study({}) if self.study_sections else self.catalog

    @collector_paused()
    def _publish(self) -> Catalog:
        with self._keeper.lock:
            saved, ledger = self._keeper.saved, self._keeper.ledger
            states = self._roots.catch_up()
            if len(states) != len(self._states) or not all(map(is_, states, self._states)):
                self._states, self.scanned_state, self._studied_for = states, united(states), None
            if self._studied_for is not (sections := self.study_sections):
                if hasattr(self, "_book"):
                    self._book.free()
                self._book = NoteBook(
                    self.study_overlay.under_notes(sections) if sections else self.scanned_state, states
                )
                self._twins, self._studied_for = Twins(), sections
            self._published = saved.generation, ledger, sections
            complete = ledger.complete_scans
            times, breaks = [time for time, _ in ledger.breaks], (change for _, change in ledger.breaks)
            noted = replace(
                catalog := self._book.catalog(self.log),
                roots=tuple(self.at(root.key).described(root) for root in catalog.roots),
                changes=tuple(self._roots.told_apart(ledger.changes, catalog)),
                breaks=tuple(zip(times, self._roots.told_apart(breaks, catalog), strict=True)),
                scanned=complete[-1].started[:19] + "Z" if complete else None,
            )
            noted = replace(noted, accepted=accepted_deliveries(noted.notes))
            noted = replace(noted, failures=open_failures(ledger.failures, noted.datasets, noted.notes))
            noted = self._twins.with_masks(noted, self._digests_of())
            # Where nothing was ever studied, the study is not loaded.
            self.catalog = self.study_overlay.over_notes(noted, sections) if sections else noted
            if sections or (noted.notes and user_data.cache_folder().exists()):
                self._masks.clear_values(self.cache, self.study_overlay, self.catalog)
            if "tables" in vars(self):
                self.tables.follow(self.catalog)
            return self.catalog

    def _digests_of(self) -> Callable[[str], Mapping[str, str]]:
        return lru_cache(None)(lambda root: self.at(root).inventory.digests())

    def _note_as_recent(self) -> None:
        if self._remember and self.catalog_file:
            user_data.remember_catalog(self.catalog_file, self.catalog)
