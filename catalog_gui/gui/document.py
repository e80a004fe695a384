"""The open catalog, as every panel sees it."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from catalog_gui.gui.jobs import Job, Jobs
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Settings

if TYPE_CHECKING:
    from catalog_gui.workspace.workspace import Workspace

NOTES_QUEUE = "notes"
_SCAN_QUEUE = "scan"


class Document(QObject):
    """One for the life of a window. With nothing open, `catalog` is empty and `workspace` raises.

    `run` is `Jobs.run`. After a job that changed the workspace by itself, call `publish()`.
    """

    opened = Signal()  # Another workspace, or none, has taken the place of the last.
    changed = Signal()  # `catalog` is a new snapshot.
    scanning_changed = Signal()
    said = Signal(str)  # Emit a short sentence to show it in the status bar.
    dataset_wanted = Signal(str)  # Emit a dataset's id to have the window select it.

    def __init__(self, workspace: "Workspace | None" = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.run = self.jobs.run
        self.undo_stack = QUndoStack(self)
        self._workspace = workspace
        self._scan: Job | None = None
        self._by_id: dict[str, Dataset] | None = None
        self.catalog = workspace.catalog if workspace else Catalog()
        self.settings = workspace.settings if workspace else Settings()  # With changes still on their way.
        self.provisional = False  # The catalog is that of a first scan that has not ended.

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

    def dataset(self, dataset_id: str) -> Dataset | None:
        if self._by_id is None:
            self._by_id = {dataset.id: dataset for dataset in self.catalog.datasets}
        return self._by_id.get(dataset_id)

    def open(self, source: str, overrides: Mapping[str, object] | None = None) -> Job:
        """Opens a root or a catalog file. A root is then scanned."""

        def load() -> "Workspace":
            from catalog_gui.workspace.workspace import Workspace

            return Workspace.open(source, overrides=overrides or {}, remember=True)

        def show(workspace: "Workspace") -> None:
            self.replace_workspace(workspace)
            if not source.lower().endswith(".catalog") or workspace.catalog.scanned is None:
                self.scan()

        return self.run(load, show, label="Opening", key="open")

    def replace_workspace(self, workspace: "Workspace | None") -> None:
        self.jobs.stop(0, sparing=NOTES_QUEUE)
        self.undo_stack.clear()
        self._workspace, self._scan = workspace, None
        self.settings = workspace.settings if workspace else Settings()
        self.catalog, self._by_id, self.provisional = Catalog(), None, False
        self.opened.emit()
        self.scanning_changed.emit()
        self._show(workspace.catalog if workspace else Catalog())

    def scan(self, date: str | None = None) -> None:
        """Scans, unless a scan is running. A first scan shows its datasets as it finds them."""
        if self.scanning:
            return
        workspace = self.workspace

        def advance(progress: Progress) -> None:
            if progress.provisional is not None:
                self._show(progress.provisional, provisional=True)

        def end() -> None:
            if self._scan is job:
                self._scan = None
                self.publish()
                self.scanning_changed.emit()

        work = workspace.scan(provisional=workspace.catalog.scanned is None, date=date)
        job = self._scan = self.run(
            work, label="Scanning", queue=_SCAN_QUEUE, on_progress=advance, on_end=end
        )
        self.scanning_changed.emit()

    def publish(self) -> None:
        """Shows the workspace's newest snapshot."""
        if self._workspace is None:
            return
        if not any(job.queue == _SCAN_QUEUE for job in self.jobs.running):
            self.settings = self._workspace.settings
        catalog = self._workspace.catalog
        if catalog is not self.catalog and not (self.provisional and catalog.scanned is None):
            self._show(catalog)

    def apply_settings(self, settings: Settings, label: str) -> None:
        """Regroups, or rescans if it must. `label` names the step in the Undo menu."""
        before = self.settings
        if settings != before:
            self.undo_stack.push(_Step(label, lambda: self._apply(settings), lambda: self._apply(before)))

    def edit_notes(self, edits: Sequence[NoteEdit], label: str) -> None:
        """Saves notes at once, as one step of Undo."""
        workspace = self.workspace
        undoing: list[NoteEdit] = []

        def write() -> None:
            undoing[:] = workspace.edit_notes(edits)

        def save(work: Callable[[], object]) -> None:
            self.run(work, queue=NOTES_QUEUE, on_end=self.publish)

        if edits:
            self.undo_stack.push(
                _Step(label, lambda: save(write), lambda: save(lambda: workspace.edit_notes(undoing)))
            )

    def _apply(self, settings: Settings) -> None:
        self.settings = settings
        work = self.workspace.apply_settings(settings)
        self.run(work, label="Regrouping", queue=_SCAN_QUEUE, on_end=self.publish)

    def _show(self, catalog: Catalog, *, provisional: bool = False) -> None:
        self.catalog, self._by_id, self.provisional = catalog, None, provisional
        self.changed.emit()


class _Step(QUndoCommand):
    def __init__(self, label: str, do: Callable[[], None], undo: Callable[[], None]) -> None:
        super().__init__(label.replace("&", "&&"))
        self._do, self._undo = do, undo

    def redo(self) -> None:
        self._do()

    def undo(self) -> None:
        self._undo()
