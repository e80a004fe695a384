"""Keeps the open catalog studied, while the steward works."""

import time
from collections.abc import Callable, Collection, Generator
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from catalog_gui.gui.document import Document
from catalog_gui.gui.jobs import Job
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import size_text

if TYPE_CHECKING:
    from catalog_gui.workspace.workspace import Workspace

_QUEUE = "study"
_SECONDS_UNSEEN = 1.0


class BackgroundStudy(QObject):
    """It follows each scan of a local root, and resumes an earlier run. On a bucket it waits to be asked."""

    changed = Signal()

    def __init__(self, document: Document, open_dataset: Callable[[], str | None]) -> None:
        """`open_dataset` is called from the study's thread."""
        super().__init__(document)
        self._document, self._open_dataset = document, open_dataset
        self.job: Job | None = None
        self._done_for: object = None  # The grouping that was studied.
        self._reset()
        document.opened.connect(self._reset)
        document.scanning_changed.connect(self._on_scanning)
        document.changed.connect(self._keep_up)
        document.all_rows_wanted.connect(self._read_whole)

    def start(self) -> None:
        """Of buckets too."""
        self._is_asked_for = True
        self.resume()

    def resume(self) -> None:
        """Or begins. It reads a bucket only if the study that was paused did."""
        self.is_paused, self._is_due, self._done_for = False, True, None
        self._keep_up()
        self.changed.emit()

    def pause(self) -> None:
        self._stop()
        self.is_paused = True
        self.changed.emit()
        # Behind the study in its queue, which saves what it has read as it stops.
        self._document.run(lambda: None, queue=_QUEUE, on_end=self._document.publish)

    def clear_cache(self) -> None:
        from catalog_gui.content.cache import cache_size, clear_cache
        from catalog_gui.workspace.user_data import cache_folder

        workspace = self._document.workspace if self._document.is_open else None

        def clear() -> str:
            if workspace:
                workspace.tables.clear()
            size = cache_size(cache_folder())
            clear_cache(cache_folder())
            return f"Cleared {size_text(size)}. The next study makes the profiles again."

        if self.job:
            self.pause()
        self._document.run(clear, self._document.said.emit, label="Clearing the cache", queue=_QUEUE)

    def _reset(self) -> None:
        self._stop()
        self.is_paused = self._is_asked_for = self._is_due = False
        self._done_for = None
        self._notes: object = None  # As the steps last saw them.
        self._whole: set[str] = set()  # Large datasets whose every row was asked for.
        self.changed.emit()

    def _stop(self) -> None:
        self._document.jobs.cancel(self)
        self.job = None

    def _on_scanning(self) -> None:
        if self._document.scanning:
            self._stop()
            self._is_due, self._done_for = True, None
        self._keep_up()

    def _read_whole(self, dataset_id: str) -> None:
        self._whole.add(dataset_id)
        self._stop()
        if dataset := self._document.dataset(dataset_id):
            self._is_asked_for |= self._document.catalog.root_of(dataset).location.is_remote
        self.resume()

    def _keep_up(self) -> None:
        document = self._document
        if self.is_paused or document.scanning or document.is_closing or not document.catalog.scanned:
            return
        workspace = document.workspace
        is_due = self._is_due or bool(workspace.study_sections)
        has_disk = not all(root.location.is_remote for root in document.catalog.roots)
        if not (self._is_asked_for or (is_due and has_disk)):
            return
        if workspace.scanned_state is not self._done_for:
            self._run(workspace, None)
        elif self.job is None and workspace.log.edits != self._notes:
            self._run(workspace, ())

    def _run(self, workspace: "Workspace", only: Collection[str] | None) -> None:
        document, whole, buckets = self._document, frozenset(self._whole), self._is_asked_for
        self._done_for, self._notes = workspace.scanned_state, workspace.log.edits

        def work() -> Generator[Progress, None, object]:
            from catalog_gui.workspace.contents.studying import Study

            study = Study(
                workspace,
                only,
                read_whole=whole,
                wanted=self._open_dataset,
                in_background=True,
                buckets=buckets,
            )
            return (yield from study.run())

        def advance(progress: Progress) -> None:
            # So that a study with nothing to do does not show.
            if job.label is None and (progress.total or time.monotonic() - job.started > _SECONDS_UNSEEN):
                job.label = progress.stage
                self.changed.emit()
            if progress.provisional is not None:
                document.publish()

        def refuse(error: UserError) -> None:
            self.is_paused = True
            document.said.emit(f"The study has stopped. {error}")

        def end() -> None:
            self.job = None
            if not job.cancelled:
                self._is_asked_for = False  # So that a bucket is never read again unasked.
                document.publish()
                self._keep_up()
            self.changed.emit()

        job = self.job = document.run(
            work(), key=self, queue=_QUEUE, gives_way=True, on_progress=advance, on_refusal=refuse, on_end=end
        )
