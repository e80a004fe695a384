"""The open catalog, as every panel sees it."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count, takewhile
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakSet

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from catalog_gui.gui.jobs import Job, Jobs
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.notes import NoteStep
from catalog_gui.model.progress import Progress
from catalog_gui.model.question import Question, id_in_root
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings

if TYPE_CHECKING:
    from catalog_gui.store.state import Intake
    from catalog_gui.workspace.workspace import Workspace

NOTES_QUEUE = "notes"
_SCAN_QUEUE = "scan"
_REGROUPING, _CORRECTING = "Regrouping", "Working out the rule"
_SECONDS_TO_SAVE = 120


class _Revision(NamedTuple):
    root: str
    change: Callable[[Catalog], Settings]
    is_ready: Callable[[Catalog], bool] = lambda _: True


class Document(QObject):
    """One for the life of a window. With nothing open, `catalog` is empty and `workspace` raises.

    `run` is `Jobs.run`. After a job that changed the workspace by itself, call `publish()`.
    """

    opened = Signal()  # Another workspace, or none, has taken the place of the last.
    changed = Signal()  # `catalog` is a new snapshot.
    scanning_changed = Signal()
    said = Signal(str)  # Emit a short sentence to show it in the status bar.
    noticed = Signal(object)  # A `Notice` about the catalog's file.
    dataset_wanted = Signal(str)  # Emit a dataset's id to have the window select it.
    all_rows_wanted = Signal(str)  # Emit a large dataset's id to have all of it studied.
    split_wanted = Signal(str)  # Emit a dataset's id to have the user pick the files to split off.
    query_wanted = Signal(str)  # Emit SQL to have the SQL page show it, which does not run it.
    filter_wanted = Signal(str, bool)  # Emit a filter for the preview, and whether it covers all rows.
    pattern_wanted = Signal(object)  # Paths in the `root_in_view`, for which to suggest an expression.

    def __init__(self, workspace: "Workspace | None" = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.run = self.jobs.run
        self.undo_stack = QUndoStack(self)
        self.is_closing = False
        self.may_leave: Callable[[], bool] = lambda: True  # Asked before another catalog takes its place.
        self._workspace = workspace
        self._scan: Job | None = None
        self._rescan: Callable[[], None] = self.scan  # Repeats the last scan.
        self._regroupings: WeakSet[Job] = WeakSet()  # Those that are worth waiting for.
        self._revisions: list[_Revision] = []  # Not yet in `_settings`.
        self._revising: Job | None = None
        self._numbers = count(1)  # Of changes of settings.
        self._last_insisted: dict[tuple[int, str], int] = {}  # By workspace and root.
        self._by_id: dict[str, Dataset] | None = None
        self.catalog = self._published = workspace.catalog if workspace else Catalog()
        self._settings = _settings_by_root(self.catalog)  # With changes still on their way.
        self._root_in_view = ""

    @property
    def is_open(self) -> bool:
        return self._workspace is not None

    @property
    def workspace(self) -> "Workspace":
        if self._workspace is None:
            raise UserError("No folder is open; open one first.")
        return self._workspace

    @property
    def scanning(self) -> bool:
        return self._scan is not None

    @property
    def provisional(self) -> bool:
        """The catalog is that of a first scan that is still running."""
        return self.scanning and self.catalog.scanned is None

    @property
    def is_changing(self) -> bool:
        """An edit is on its way, so the catalog in view is about to be replaced."""
        return bool(self._revisions) or any(
            job.label in (_REGROUPING, _CORRECTING) or job.queue == NOTES_QUEUE for job in self.jobs.running
        )

    @property
    def _is_regrouping(self) -> bool:
        return any(job.label == _REGROUPING and not job.cancelled for job in self.jobs.running)

    def dataset(self, dataset_id: str) -> Dataset | None:
        if self._by_id is None:
            self._by_id = {dataset.id: dataset for dataset in self.catalog.datasets}
        return self._by_id.get(dataset_id)

    @property
    def settings(self) -> Settings:
        """The first root's."""
        return self.settings_of("")

    def settings_of(self, root: str) -> Settings:
        return self._settings.get(root) or next(iter(self._settings.values()))

    @property
    def root_in_view(self) -> str:
        """The key of the root that the menus' commands are for: that of what was last selected."""
        return self.catalog.root_at(self._root_in_view).key

    @root_in_view.setter
    def root_in_view(self, root: str) -> None:
        self._root_in_view = root

    def make_pattern(self, root: str, paths: Sequence[str]) -> None:
        self.root_in_view = root
        self.pattern_wanted.emit(paths)

    def open(self, source: str, overrides: Mapping[str, object] | None = None) -> Job:
        """Opens a root or a catalog file. A root is then scanned."""

        def load() -> tuple["Workspace", bool]:
            from catalog_gui.store.signature import is_catalog
            from catalog_gui.workspace.workspace import Workspace

            return Workspace.open(source, overrides=overrides or {}, remember=True), is_catalog(source)

        def show(loaded: tuple["Workspace", bool]) -> None:
            workspace, was_catalog = loaded
            if not self.may_leave():
                return
            self.replace_workspace(workspace)
            if not was_catalog or workspace.catalog.scanned is None:
                self.scan()

        return self.run(load, show, label="Opening", key="open")

    def replace_workspace(self, workspace: "Workspace | None") -> None:
        self._cancel_all_but_saving()
        self.undo_stack.clear()
        self._workspace, self._scan = workspace, None
        self._settings = _settings_by_root(workspace.catalog if workspace else Catalog())
        self._root_in_view = ""
        self.catalog, self._by_id = Catalog(), None
        self.opened.emit()
        self.scanning_changed.emit()
        self._show(workspace.catalog if workspace else Catalog())
        self.publish()

    def scan(self, date: str | None = None, *, full: bool = False, root: str | None = None) -> None:
        """Scans all roots or one, unless a scan is running.

        A first scan shows its datasets as it finds them.
        """
        if self.scanning:
            return
        workspace, self._rescan = self.workspace, partial(self.scan, date, full=full, root=root)

        def advance(progress: Progress) -> None:
            if progress.provisional is not None:
                self.publish()

        def end() -> None:
            if self._scan is job:
                self._scan = None
                self.publish()
                self.scanning_changed.emit()

        work = workspace.scan(provisional=workspace.catalog.scanned is None, date=date, full=full, root=root)
        job = self._scan = self.run(
            work, label="Scanning", queue=_SCAN_QUEUE, on_progress=advance, on_end=end
        )
        self.scanning_changed.emit()

    def publish(self) -> None:
        """Shows the workspace's newest snapshot."""
        if self._workspace is None:
            return
        if not self._is_regrouping:
            self._settings = _settings_by_root(self._workspace.catalog)
        if self._workspace.catalog is not self._published or self.catalog.questions != self._unanswered():
            self._show(self._workspace.catalog)
        for notice in self._workspace.take_notices():
            if notice.is_a_finding:
                self.said.emit(notice.text)
            else:
                self.noticed.emit(notice)

    def close(self, seconds: float) -> None:
        """Lets the steward's edits be saved, and gives all other work a moment to stop."""
        self.is_closing = True
        for job in self._cancel_all_but_saving():
            job.ended.wait(_SECONDS_TO_SAVE)
        self.jobs.stop(seconds)

    def apply_settings(self, settings: Settings, label: str, root: str = "") -> None:
        """Regroups, or rescans if it must. `label` names the step in the Undo menu."""
        if settings != (before := self.settings_of(root)):
            key = self.catalog.root_at(root).key
            new, old = (self.workspace.at(key).for_later(each) for each in (settings, before))

            def go(start: Callable[[], Settings], end: Callable[[], Settings]) -> None:
                self._apply(self.with_changes(start(), end(), key), key)

            self.undo_stack.push(_Step(label, partial(go, old, new), partial(go, new, old)))

    def with_changes(self, before: Settings, after: Settings, root: str = "") -> Settings:
        """The root's settings, changed in just that way. What a colleague has done since `before` stays."""
        from catalog_gui.workspace.settings import merged_settings

        return merged_settings(before, after, self.settings_of(root))

    def add_root(self, address: str, name: str) -> None:
        """Scans it, too. It becomes a step of Undo once it is accepted."""
        add, remove = partial(self._add_root, address, name), partial(self._remove_root, name)
        add(lambda: self.undo_stack.push(_Step(f"Add {name}", add, remove, done=True)))

    def remove_root(self, root: Root) -> None:
        add, remove = partial(self._add_root, root.address, root.name), partial(self._remove_root, root.name)
        self.undo_stack.push(_Step(f"Remove {root.name}", remove, add))

    def correct(self, correction: Callable[[], Settings], label: str, done: str, root: str = "") -> None:
        """Works the new settings out off the UI thread, applies them, and says what was `done`."""

        def apply(settings: Settings) -> None:
            self.apply_settings(settings, label, root)
            self.said.emit(f"{done}. Undo takes it back.")

        self.run(correction, apply, label=_CORRECTING)

    def revise(
        self,
        change: Callable[[Catalog], Settings],
        label: str,
        root: str,
        is_ready: Callable[[Catalog], bool] = lambda _: True,
    ) -> None:
        """A correction that is a step of Undo at once, and builds on those that are still on their way.

        `change` gets the root's catalog with the newest settings. Until the catalog `is_ready` for it,
        it waits for a regrouping that runs.
        """
        from catalog_gui.workspace.settings import merged_settings

        key = self.catalog.root_at(root).key
        opened = self.workspace.at(key)
        ends: list[Callable[[], Settings]] = []  # Before and after, once they are known.

        def first_time(catalog: Catalog) -> Settings:
            ends[:] = map(opened.for_later, (catalog.settings, after := change(catalog)))
            return after

        def between(start: int, end: int, catalog: Catalog) -> Settings:
            return merged_settings(ends[start](), ends[end](), catalog.settings) if ends else catalog.settings

        def take(start: int, end: int) -> None:
            if ends and not self._revisions:  # At once, as the steps next to it in Undo are.
                self._apply(between(start, end, _with(Catalog(), self.settings_of(key))), key, insist=True)
                return
            is_new = end > start and not ends
            self._revisions.append(
                _Revision(key, first_time, is_ready)
                if is_new
                else _Revision(key, partial(between, start, end))
            )
            self._work_off_revisions()

        self.undo_stack.push(_Step(label, lambda: take(0, 1), lambda: take(1, 0)))

    @contextmanager
    def one_step(self, label: str, do: Callable[[], None], undo: Callable[[], None]) -> Iterator[None]:
        """Makes the edits within one step of Undo. `do` and `undo` let a view follow it at once."""
        self.undo_stack.beginMacro(label.replace("&", "&&"))
        try:
            yield
            self.undo_stack.push(_Step(label, do, undo))
        finally:
            self.undo_stack.endMacro()

    def edit_notes(self, edits: Sequence[NoteStep], label: str) -> None:
        """Saves notes at once, as one step of Undo."""
        from catalog_gui.workspace.workspace import NotSaved

        workspace = self.workspace
        undoing: list[NoteStep] = []

        def write() -> None:
            try:
                undoing[:] = workspace.edit_notes(edits, insist=True)
            except NotSaved as error:
                undoing[:] = error.undo
                raise

        def save(work: Callable[[], object]) -> None:
            self.run(work, queue=NOTES_QUEUE, on_end=self.publish)

        if edits:
            undo = partial(workspace.edit_notes, undoing, insist=True)
            self.undo_stack.push(_Step(label, lambda: save(write), lambda: save(undo)))

    def offer_undo(self, intake: "Intake", label: str) -> None:
        """Makes a merge that has just been saved a step of Undo."""
        workspace = self.workspace

        def run(work: Callable[["Intake"], object]) -> None:
            self.run(lambda: work(intake), label="Merging", queue=NOTES_QUEUE, on_end=self.catch_up)

        if intake.edits or intake.before != intake.after:
            again, back = partial(run, workspace.take_again), partial(run, workspace.take_back)
            self.undo_stack.push(_Step(label, again, back, done=True))

    def catch_up(self) -> None:
        """Shows what a merge has changed, and reads the files that its classifiers concern."""
        self.publish()
        if self._workspace and self._workspace.awaits_scan:
            self.scan()

    def _cancel_all_but_saving(self) -> list[Job]:
        if self._revisions:
            self._save_revisions()
        saving = [job for job in self.jobs.running if job.queue == NOTES_QUEUE or job in self._regroupings]
        for job in self.jobs.running:
            if job not in saving:
                job.cancel()
        return saving

    def _work_off_revisions(self) -> None:
        if self._revising or not self._revisions:
            return
        catalog, root, may_wait = self.catalog, self._revisions[0].root, self._is_regrouping
        due = list(
            takewhile(
                lambda each: each.root == root and (not may_wait or each.is_ready(catalog)), self._revisions
            )
        )
        before = self.settings_of(root)

        def apply(outcome: tuple[Settings, list[UserError]]) -> None:
            settings, refusals = outcome
            if settings != before:
                self._apply(self.with_changes(before, settings, root), root, insist=True)
            for error in refusals[:1]:
                self.jobs.failed.emit(error)

        def end() -> None:
            if self._revising is job:
                del self._revisions[: len(due)]
                self._revising = None
                self._work_off_revisions()

        if due:
            job = self._revising = self.run(
                lambda: _revised(_with(catalog.within(root), before), due), apply, on_end=end
            )

    def _save_revisions(self) -> None:
        """Without the window, which is done with this workspace."""
        workspace, due = self.workspace, grouped(self._revisions, lambda each: each.root)

        def work() -> Generator[Progress, None, None]:
            for root, own in due.items():
                yield from workspace.apply_settings(_revised(workspace.catalog.within(root), own)[0], root)

        self._revisions, self._revising = [], None
        self._regroupings.add(self.run(work(), queue=_SCAN_QUEUE))

    def _apply(self, settings: Settings, root: str, *, insist: bool = False) -> None:
        """With `insist`, closing waits for it, and it also does the work of those that still wait."""
        from catalog_gui.scanning.scan import needs_reading

        # A new filter should not wait for the end of a scan that it is meant to shorten.
        interrupted, self._scan = self._scan, None
        if interrupted:
            interrupted.cancel()
        workspace = self.workspace

        def work() -> Generator[Progress, None, None]:
            if self._last_insisted.get((id(workspace), root), 0) <= number:
                yield from workspace.apply_settings(settings, root)

        def end() -> None:
            self.publish()
            self._work_off_revisions()
            if (
                job.cancelled
                and workspace is self._workspace
                and workspace.catalog.root_at(root).settings != settings
            ):
                self.said.emit(
                    "Cancelled, so your change was not saved. To try it again, Undo and then Redo."
                )

        number, is_behind = next(self._numbers), self._is_regrouping
        reads = needs_reading(self.settings_of(root), settings)
        if insist:
            self._last_insisted[id(workspace), root] = number
        job = self.run(work(), label=_REGROUPING, queue=_SCAN_QUEUE, on_end=end)
        if insist or not reads:
            self._regroupings.add(job)
        self._settings[root] = settings
        if insist and (reads or is_behind):  # An answered question should not wait for that to go.
            self.publish()
        if interrupted:
            self._rescan()

    def _add_root(self, address: str, name: str, then: Callable[[], None] = lambda: None) -> None:
        workspace = self.workspace

        def scan(root: Root) -> None:
            self.publish()
            then()
            self.scan(root=root.key)

        # Behind any scan that is running, so that this one's can start.
        self.run(lambda: workspace.add_root(address, name), scan, label="Adding", queue=_SCAN_QUEUE)

    def _remove_root(self, name: str) -> None:
        workspace = self.workspace
        if self._scan:
            self._scan.cancel()
        said = f"Removed {name}. Its notes are kept, and come back if you add it again."
        job = self.run(
            lambda: workspace.remove_root(name),
            lambda _: self.said.emit(said),
            label="Removing",
            queue=_SCAN_QUEUE,
            on_end=self.publish,
        )
        self._regroupings.add(job)

    def _show(self, catalog: Catalog) -> None:
        self._published, self._by_id = catalog, None
        self.catalog = catalog if catalog.scanned else _without_findings(catalog)
        if (questions := self._unanswered()) != self.catalog.questions:
            self.catalog = replace(self.catalog, questions=questions)
        self.changed.emit()

    def _unanswered(self) -> tuple[Question, ...]:
        given = {(root, each.question) for root, own in self._settings.items() for each in own.answers}
        asked = self._published.questions if self._published.scanned else ()
        return tuple(each for each in asked if (each.root, id_in_root(each.id)) not in given)


def _settings_by_root(catalog: Catalog) -> dict[str, Settings]:
    return {root.key: root.settings for root in catalog.roots}


def _revised(catalog: Catalog, revisions: Sequence[_Revision]) -> tuple[Settings, list[UserError]]:
    """Where one is refused, the others still count."""
    refusals = []
    for each in revisions:
        try:
            catalog = _with(catalog, each.change(catalog))
        except UserError as error:
            refusals.append(error)
    return catalog.settings, refusals


def _with(catalog: Catalog, settings: Settings) -> Catalog:
    """Of a catalog with one root."""
    return replace(catalog, roots=(replace(catalog.roots[0], settings=settings),))


def _without_findings(catalog: Catalog) -> Catalog:
    """Before a scan is complete, the files not yet read would pass for gaps and stopped feeds."""
    datasets = tuple(
        replace(d, findings=(), period=d.period and replace(d.period, missing=()))
        if d.findings or d.period
        else d
        for d in catalog.datasets
    )
    return replace(catalog, datasets=datasets, findings=(), questions=())


class _Step(QUndoCommand):
    def __init__(
        self, label: str, do: Callable[[], None], undo: Callable[[], None], *, done: bool = False
    ) -> None:
        super().__init__(label.replace("&", "&&"))
        self._do, self._undo, self._done = do, undo, done

    def redo(self) -> None:
        if not self._done:
            self._do()
        self._done = False

    def undo(self) -> None:
        self._undo()
