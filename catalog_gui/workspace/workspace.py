"""One catalog and all that a steward does with it. The window and the command line both work through this."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from functools import cached_property, partial, reduce
from operator import is_
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec.structs import asdict, replace

from catalog_gui.detection.memory import collector_paused
from catalog_gui.model.catalog import Catalog, Root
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
from catalog_gui.store.notes.findings import RootAway
from catalog_gui.store.notes.log import LogChange, NoteLog
from catalog_gui.store.notes.overlay import NoteBook
from catalog_gui.store.notes.sheet import NoteSheet
from catalog_gui.store.signature import is_catalog
from catalog_gui.store.state import Intake, Saved, State, now, united
from catalog_gui.store.studies import Sections, StudyShelves
from catalog_gui.workspace import user_data
from catalog_gui.workspace.late_fields import anchors
from catalog_gui.workspace.lookup import dataset_named
from catalog_gui.workspace.notices import FileWatch, Notice
from catalog_gui.workspace.regrouping import next_state
from catalog_gui.workspace.roots import (
    OpenRoot,
    change_roots,
    chosen_root,
    names_of,
    newcomer,
    place_at,
    require_apart,
    root_named,
    with_root,
    with_root_away,
    without_root,
)
from catalog_gui.workspace.scan import ScanEntry, ScanRun, readings_are_lost
from catalog_gui.workspace.session import Keeper, author
from catalog_gui.workspace.settings import (
    RUN_ONLY,
    check_setting,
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

_Wanted = Callable[[OpenRoot, State], Settings]  # Given a root and its saved state.
_NO_OVERRIDES: Mapping[str, object] = MappingProxyType({})


class NotSaved(UserError):
    def __init__(self, message: str, undo: tuple[Reversal, ...]) -> None:
        super().__init__(message)
        self.undo = undo


class Workspace:
    """Safe to call from several threads. Of two writers, the later builds on what the earlier saved."""

    catalog: Catalog

    def __init__(self, keeper: Keeper, overrides: dict[str, object], remember: bool) -> None:
        self._keeper = keeper
        self._overrides = overrides  # Those for every root.
        self._remember = remember
        self._roots: dict[str, OpenRoot] = {}  # By key, with those that were removed.
        self._chosen: str | None = None  # The key of the root that was opened, to be scanned alone.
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
            if remember and file is None:
                file = user_data.remembered_file(place.root, place.name)
            if remember and file and not file.exists():
                place_at(source)
            keeper = Keeper(file, State(place=place, settings=lasting(replace(Settings(), **values))))
        if (chosen := chosen_root(keeper.saved, root, place)) is None:
            return cls(keeper, values, remember)
        workspace = cls(keeper, {name: values.get(name) for name in RUN_ONLY}, remember)
        opened, workspace._chosen = workspace.at(chosen.key), chosen.key
        opened.overrides = values
        if "exclude" in values:
            require_apart(replace(chosen, settings=opened.effective(chosen)), keeper.saved.present)
        opened.new_place = place if place and place.root != chosen.place.root else None
        workspace._publish()
        workspace._note_as_recent()
        return workspace

    @classmethod
    def open_catalog(cls, path: Path) -> "Workspace":
        """Refuses anything but a catalog."""
        return cls(Keeper(path.absolute(), None), {}, False)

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
        found = next((each for each in self._present if not root or each.key == root), None)
        if found is None:
            raise UserError("That root is no longer in the catalog.")
        return found

    @property
    def _present(self) -> list[OpenRoot]:
        return [root for root in self._roots.values() if not root.shown.is_removed]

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
        return any(needs_reading(root.saved.state.settings, root.settings) for root in self._present)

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
        key, self._chosen = self._chosen if root is None else root, None
        roots = self._present if key is None else [self.at(key)]
        if len(roots) > 1 and any(lasting(each.settings) != each.saved.state.settings for each in roots):
            raise WrongCall(
                f"Each root has its own settings ({names_of(self._keeper.saved.present)}); "
                "say with --root which one these options are for."
            )
        return self._scan(
            roots, lambda each, state: replace(each.effective(state), **dated), provisional, full
        )

    def try_settings(self, settings: Settings, root: str = "") -> Grouping:
        """What these settings would make of the root's files already read, ids included."""
        opened = self.at(root)
        self._check(settings, opened)
        state = next_state(opened.saved.state, opened.inventory, lasting(settings), self.log)
        return Grouping(state.datasets, state.unassigned, state.findings)

    def apply_settings(self, settings: Settings, root: str = "") -> Generator[Progress, None, Catalog]:
        """Saves what differs from the root's, beside whatever another process has changed meanwhile."""
        opened = self.at(root)
        self._check(settings, opened)
        base = opened.settings

        def wanted(opened: OpenRoot, state: State) -> Settings:
            return merged_settings(base, settings, opened.effective(state))

        while True:
            whole = self._keeper.refresh()
            saved = whole.roots[opened.key]
            new = lasting(wanted(opened, saved.state))
            if saved.cache and (needs_reading(saved.cache.settings, new) or readings_are_lost(saved)):
                yield from self._scan([opened], wanted, False)
                break
            yield Progress("Grouping")
            state = (
                next_state(saved.state, saved.cache.inventory, new, self.log)
                if saved.cache
                else replace(saved.state, settings=new)
            )
            yield Progress("Saving")
            if self._keeper.commit(whole, whole.with_states(state)):
                break
        self._keeper.mark_change_of_settings(opened.key, lasting(base), lasting(settings))
        opened.overrides = {name: getattr(settings, name) for name in RUN_ONLY}
        return self._publish_and_prune()

    def for_later(self, settings: Settings, root: str = "") -> Callable[[], Settings]:
        """For Undo: gives these settings back, with the paths of the folders that have moved meanwhile."""
        moves = self.at(root).moves
        seen = len(moves)
        return lambda: reduce(lambda moved, later: later.settings(moved), moves[seen:], settings)

    def add_root(
        self, address: str, name: str | None = None, overrides: Mapping[str, object] = _NO_OVERRIDES
    ) -> Root:
        """It has no datasets until it is scanned."""
        if is_catalog(address):
            raise WrongCall(f"{address} is a catalog; add its root instead, and then merge it.")
        place, values = place_at(address), checked_overrides(overrides)
        change_roots(self._keeper, lambda saved: with_root(saved, place, name, values))
        return next(root for root in self._publish().roots if root.address == place.root)

    def name_for(self, address: str) -> str:
        """What a root there would be called. Refuses one that could not be added under any name."""
        return newcomer(self._keeper.saved, place_at(address), {}).name

    def remove_root(self, name: str) -> None:
        """Its notes stay, as orphans."""
        cache = self.cache
        change_roots(self._keeper, lambda saved: without_root(saved, root_named(saved, name).key, self.log))
        marks = set(self.study_overlay.marks.values()) if self.study_sections else set()
        self._publish_and_prune()
        if marks and self.cache.folder == cache.folder:
            marks -= set(self.study_overlay.marks.values())
        cache.drop([entry for entry in cache.names() if entry.partition("-")[0] in marks])
        self._note_as_recent()

    def move_root(self, address: str, root: str = "") -> None:
        place, opened = place_at(address), self.at(root)

        def moved(saved: Saved) -> Saved:
            state = saved.roots[opened.key].state.at(place)
            require_apart(state, saved.present)
            return saved.with_states(state)

        change_roots(self._keeper, moved)
        opened.new_place = None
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
                steps, self._book, log.including(self._unsaved), author(), add_tags=add_tags
            )
            waiting = (edit for edit in self._unsaved if edit.id not in change.erased)
            return replace(change, added=(*waiting, *change.added))

        with self._keeper.lock:
            shown = self._states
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

        return self._told_apart(changes_between(self._keeper, first, last), self.catalog)

    def history_of(self, dataset: Dataset) -> "DatasetHistory":
        from catalog_gui.workspace.history import history_of

        return history_of(self._keeper, dataset)

    def _scan(
        self, roots: list[OpenRoot], wanted: _Wanted, provisional: bool, full: bool = False
    ) -> Generator[Progress, None, Catalog]:
        """A root that is away stops no other. It is an error only if all are, or if it went meanwhile."""
        has_several = len(self._present) > 1
        entry = ScanEntry(self._keeper, roots[0].shown.name if len(roots) < len(self._present) else None)
        failures: list[tuple[OpenRoot, ScanRun, UserError]] = []
        for root in roots:
            preview = partial(self._preview, root) if provisional else None
            run = ScanRun(self._keeper, root.key, entry, root.plan(partial(wanted, root)), preview, full=full)
            try:
                yield from run.run()
                root.take_in_scan(run.moves)
            except UserError as error:
                if not (has_several and run.is_away):
                    raise
                if root.new_place is None:
                    change_roots(self._keeper, partial(with_root_away, key=root.key, cause=str(error)))
                failures.append((root, run, error))
            finally:
                self._notices += self._watch.restored()
                self._publish()
        self._note_as_recent()
        catalog = self.save_study({}) if self.study_sections else self.catalog
        for _, run, failure in failures:
            if run.was_cut_off or len(failures) == len(roots):
                raise failure
        self._notices += (
            Notice(RootAway(root.shown.name, str(why)).message(()), is_a_finding=True)
            for root, _, why in failures
        )
        return catalog

    def _preview(self, root: OpenRoot, partial: Inventory) -> Catalog:
        root.partial = partial
        return self._publish()

    def _check(self, settings: Settings, root: OpenRoot) -> None:
        for name, value in asdict(settings).items():
            if value != getattr(root.settings, name):
                check_setting(name, settings)
        if not set(root.settings.exclude) <= set(settings.exclude):
            require_apart(replace(root.shown, settings=settings), self._keeper.saved.present)

    def _told_apart(self, changes: Iterable[Change], catalog: Catalog) -> list[Change]:
        """With `ROOT/NAME` for each dataset that has a namesake in another root, or is gone."""
        if len(self._roots) == 1:
            return list(changes)
        plain = {each.id for each in catalog.datasets if catalog.name_of(each) == each.name}
        return [
            each
            if each.id in plain
            else replace(each, dataset=f"{self._roots[each.root].shown.name}/{each.dataset}")
            for each in changes
        ]

    def _publish_and_prune(self) -> Catalog:
        self._publish()
        return self.save_study({}) if self.study_sections else self.catalog

    @collector_paused()
    def _publish(self) -> Catalog:
        with self._keeper.lock:
            saved, ledger = self._keeper.saved, self._keeper.ledger
            self._roots = {
                key: self._roots.get(key) or OpenRoot(self._keeper, key, self._overrides)
                for key in saved.roots
            }
            for root in self._roots.values():
                root.catch_up()
            states = [root.shown for root in self._roots.values()]
            if len(states) != len(self._states) or not all(map(is_, states, self._states)):
                self._states, self.scanned_state, self._studied_for = states, united(states), None
            if self._studied_for is not (sections := self.study_sections):
                self._book = NoteBook(
                    self.study_overlay.under_notes(sections) if sections else self.scanned_state, states
                )
                self._studied_for = sections
            self._published = saved.generation, ledger, sections
            complete = ledger.complete_scans
            times, breaks = [time for time, _ in ledger.breaks], (change for _, change in ledger.breaks)
            noted = replace(
                catalog := self._book.catalog(self.log),
                roots=tuple(self._roots[root.key].described(root) for root in catalog.roots),
                changes=tuple(self._told_apart(ledger.changes, catalog)),
                breaks=tuple(zip(times, self._told_apart(breaks, catalog), strict=True)),
                scanned=complete[-1].started[:19] + "Z" if complete else None,
            )
            noted = replace(noted, failures=open_failures(ledger.failures, noted.datasets, noted.notes))
            # Where nothing was ever studied, the study is not loaded.
            self.catalog = self.study_overlay.over_notes(noted, sections) if sections else noted
            if sections or (noted.notes and user_data.cache_folder().exists()):
                self._masks.clear_values(self.cache, self.study_overlay, self.catalog)
            if "tables" in vars(self):
                self.tables.follow(self.catalog)
            return self.catalog

    def _note_as_recent(self) -> None:
        catalog = self.catalog
        if self._remember and self.catalog_file and catalog.scanned:
            recent = user_data.RecentCatalog(
                str(self.catalog_file),
                catalog.roots[0].address,
                catalog.name,
                len(catalog.datasets),
                catalog.scanned,
            )
            user_data.remember_catalog(recent)
