"""What is running, how far it is, how long it will take, and Cancel."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QStatusBar, QWidget

from catalog_gui.gui.background_study import BackgroundStudy
from catalog_gui.gui.document import Document
from catalog_gui.gui.jobs import Job
from catalog_gui.gui.phrases import time_left_text, time_text
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, button
from catalog_gui.model.dataset import total_size
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import counted, size_text

_BAR_STEPS = 1000
_MESSAGE_MILLISECONDS = 8000
_SECONDS_BEFORE_A_FORECAST = 1.0


class StatusBar(QStatusBar):
    def __init__(self, document: Document, study: BackgroundStudy) -> None:
        super().__init__()
        self._document, self._study = document, study
        self._stage: tuple[Job, str] | None = None
        self._stage_start = (0.0, 0)  # When the stage was first seen, and how far it was then.
        self._said = ""
        self._forget = QTimer(self)
        self._forget.setSingleShot(True)
        self._forget.setInterval(_MESSAGE_MILLISECONDS)
        self._forget.timeout.connect(lambda: self._say(""))

        self.text = ElidedLabel(tone="muted")
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(220)
        self.bar.setAccessibleName("Progress")
        self.time_left = Label(tone="muted")
        self.cancel_button = button("Cancel", self.cancel, kind="link")
        self.cancel_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the focus where it was.
        self.resume_button = button("Resume the study", study.resume, kind="link")
        self.bucket_button = button("", study.start, kind="link")
        for link in (self.resume_button, self.bucket_button):
            link.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        row = QWidget()
        row.setMinimumHeight(self.fontMetrics().height() + 8)
        layout = QHBoxLayout(row)
        layout.setContentsMargins(8, 0, 4, 0)
        layout.setSpacing(12)
        layout.addWidget(self.text, 1)
        for widget in (self.time_left, self.bar, self.cancel_button, self.resume_button, self.bucket_button):
            layout.addWidget(widget)
        self.addPermanentWidget(row, 1)
        self.setSizeGripEnabled(False)

        document.jobs.advanced.connect(self._update)
        document.changed.connect(self._offer_buckets)
        study.changed.connect(self._update)
        document.said.connect(self._say)
        document.undo_stack.canRedoChanged.connect(self._forget_what_is_undone)
        self._offer_buckets()

    def cancel(self) -> None:
        if (job := self._job()) is self._study.job and job:
            self._study.pause()
        elif job:
            job.cancel()
            self._update()

    def _offer_buckets(self) -> None:
        """Nobody studies them unasked, since that may cost money."""
        catalog = self._document.catalog
        buckets = {root.key for root in catalog.roots if root.location.is_remote and root.is_scanned}
        waiting = [d for d in catalog.datasets if d.root in buckets and not d.studied] if buckets else []
        offer = (
            f"Study the bucket{'s' * (len(buckets) > 1)} (downloads about {size_text(total_size(waiting))})"
        )
        self.bucket_button.setText(offer if waiting else "")
        self._update()

    def _job(self) -> Job | None:
        """The study gives way to all that the steward waits for."""
        study = self._study.job
        labelled = [job for job in self._document.jobs.running if job.label and job is not study]
        if not labelled and study and study.label:
            return study
        moving = [job for job in labelled if job.progress and not job.cancelled]
        return (moving or labelled)[-1] if labelled else None

    def _say(self, text: str) -> None:
        self._said = text
        if text:
            self._forget.start()
        self._update()

    def _forget_what_is_undone(self, can_redo: bool) -> None:
        if can_redo:
            self._say("")

    def _update(self) -> None:
        job = self._job()
        for widget in (self.bar, self.time_left, self.cancel_button):
            widget.setVisible(job is not None)
        is_study = job is not None and job is self._study.job
        self.resume_button.setVisible(job is None and self._study.is_paused)
        is_idle = not (job or self._study.job or self._study.is_paused)
        self.bucket_button.setVisible(is_idle and bool(self.bucket_button.text()))
        self.cancel_button.setText("Pause" if is_study else "Cancel")
        self.text.set_tone("text" if (job and not is_study) or self._said else "muted")
        if job is None:
            self.text.setText(self._said or self._resting_text())
            return
        progress = job.progress or Progress(job.label or "")
        self.cancel_button.setEnabled(not job.cancelled)
        words = show_progress(self.bar, progress)
        self.text.setText("Stopping…" if job.cancelled else (is_study and self._said) or words)
        # A study takes the small datasets first, so its pace says nothing of the rest.
        self.time_left.setText("" if is_study else self._forecast(job, progress))

    def _forecast(self, job: Job, progress: Progress) -> str:
        now = time.monotonic()
        if self._stage != (job, progress.stage) or not progress.done:
            self._stage, self._stage_start = (job, progress.stage), (now, progress.done)
        seconds, gained = now - self._stage_start[0], progress.done - self._stage_start[1]
        if not progress.total or gained <= 0 or seconds < _SECONDS_BEFORE_A_FORECAST:
            return ""
        return time_left_text((progress.total - progress.done) * seconds / gained)

    def _resting_text(self) -> str:
        catalog = self._document.catalog
        if not self._document.is_open:
            return ""
        if catalog.scanned is None:
            return "The scan has not finished. Rescan goes on from where it stopped."
        scanned = f"Scanned {time_text(catalog.scanned)}"
        if self._study.is_paused:
            return f"{scanned}. The study is paused, so copies, joins and personal data may be missing."
        if catalog.changes:
            count = next((s.changes for s in reversed(self._document.workspace.scans) if s.changes), 0)
            return f"{scanned}: {counted(count, 'change')}, listed under Scan history."
        return f"{scanned}. Your edits are saved as you make them."


def show_progress(bar: QProgressBar, progress: Progress) -> str:
    """Moves the bar, and gives the words for it."""
    bar.setMaximum(_BAR_STEPS if progress.total else 0)
    bar.setValue(_BAR_STEPS * progress.done // progress.total if progress.total else 0)
    if progress.total:
        return f"{progress.stage} {progress.done:,} of {progress.total:,} {progress.unit}"
    return f"{progress.stage} {progress.done:,} {progress.unit}…" if progress.done else f"{progress.stage}…"
