"""Work off the UI thread. Every callback runs on the UI thread, and never for a cancelled job."""

import itertools
import threading
import time
from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from typing import TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress

T = TypeVar("T")
Work = Generator[Progress, None, T] | Callable[[], T]

SECONDS_BETWEEN_UPDATES = 0.1
# For work that goes through a whole catalog. Side by side it ends no sooner, and slows each repaint more.
CATALOG_QUEUE = "catalog"
_SECONDS_FOR_A_TURN = 0.1
_MILLISECONDS_TO_LAY_OUT = 8  # A panel that has just been shown is painted only some turns later.
_SECONDS_OF_PRECEDENCE = 3.0  # A job that runs longer is no longer one that the steward sits waiting for.


class Job:
    """A handle on running work."""

    def __init__(self, label: str | None, key: Hashable, queue: str | None, owner: QObject | None) -> None:
        self.label = label
        self.key = key
        self.queue = queue
        self.owner = owner
        self.gives_way = self.is_light = False
        self.started = time.monotonic()
        self.progress: Progress | None = None
        self.ended = threading.Event()
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        """Closes a generator at its next yield. A plain function runs on, and its result is dropped."""
        self._cancelled.set()


class Jobs(QObject):
    """Starts jobs, and tells the status bar about those that have a label."""

    advanced = Signal()  # A job started, made progress or ended.
    failed = Signal(object)  # An exception that its job had no `on_error` for.
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._numbers = itertools.count(1)
        self._running: list[Job] = []
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> tuple[Job, ...]:
        return tuple(self._running)

    def run(
        self,
        work: Work[T],
        on_done: Callable[[T], object] | None = None,
        *,
        label: str | None = None,
        key: Hashable = None,
        queue: str | None = None,
        owner: QObject | None = None,
        gives_way: bool = False,
        is_light: bool = False,
        on_progress: Callable[[Progress], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
        on_refusal: Callable[[UserError], object] | None = None,
        on_end: Callable[[], object] | None = None,
    ) -> Job:
        """Runs a generator of Progress, or a function of no arguments, in a thread.

        `label` puts the job in the status bar, with a Cancel button. A new job cancels the last one with
        the same `key`, so that a stale result is never seen. Jobs of one `queue` run one after another.
        A job is cancelled when its `owner` is deleted, and starts once that is painted, unless it `is_light`.
        Without `on_error`, the window shows the error.
        A job that `gives_way` rests, before it starts and at each yield, while other jobs are new.
        `on_refusal` takes only the errors that are worded for the user.
        `on_end` is called last, however the job ended (a cancel too), unless a newer job took its key.
        """
        self.cancel(key)
        job = Job(label, key, queue, owner)
        job.gives_way, job.is_light = gives_way, is_light
        before = [other.ended for other in self._running if queue and other.queue == queue]

        def advance(progress: Progress) -> None:
            if self._is_wanted(job):
                job.progress = progress
                self.advanced.emit()
                if on_progress:
                    on_progress(progress)

        def finish(results: list[T], error: Exception | None) -> None:
            thread.join()  # Else it may be the last to hold the owner, and Qt crashes if it frees that.
            self._running.remove(job)
            self.advanced.emit()
            try:
                if self._is_wanted(job):
                    if on_refusal and isinstance(error, UserError):
                        on_refusal(error)
                    elif error is not None:
                        (on_error or self.failed.emit)(error)
                    elif on_done:
                        on_done(results[0])
            finally:
                if on_end and job.key == key and _is_alive(owner):
                    on_end()

        def perform() -> None:
            results: list[T] = []
            failure = None
            try:
                for ended in before:
                    ended.wait()
                results = self._perform(work, job, lambda progress: self._post(lambda: advance(progress)))
            except Exception as error:
                failure = error
            self._post(lambda: finish(results, failure))
            job.ended.set()

        self._running.append(job)
        thread = threading.Thread(target=perform, name=f"job-{next(self._numbers)}", daemon=True)
        thread.start()
        self.advanced.emit()
        return job

    def cancel(self, key: Hashable) -> None:
        """Cancels the job with this key, if there is one. None of its callbacks is called."""
        for job in self._running:
            if key is not None and job.key == key:
                job.key = None
                job.cancel()

    def stop(self, seconds: float) -> bool:
        """Cancels all jobs, and says whether all ended in time."""
        for job in self._running:
            job.cancel()
        deadline = time.monotonic() + seconds
        return all(job.ended.wait(max(0.0, deadline - time.monotonic())) for job in self._running)

    def _perform(self, work: Work[T], job: Job, report: Callable[[Progress], None]) -> list[T]:
        """The result, alone in a list; or an empty list after a cancel."""
        if job.owner is not None and not job.is_light:
            self._let_the_window_finish(_MILLISECONDS_TO_LAY_OUT)
        self._give_way(job)
        if not isinstance(work, Generator):
            return [] if job.cancelled else [work()]
        due, stage = 0.0, ""
        with closing(work):
            while not job.cancelled:
                try:
                    progress = next(work)
                except StopIteration as stop:
                    return [stop.value]
                if progress.provisional is not None or progress.stage != stage or time.monotonic() >= due:
                    report(progress)
                    due, stage = time.monotonic() + SECONDS_BETWEEN_UPDATES, progress.stage
                self._give_way(job)
        return []

    def _give_way(self, job: Job) -> None:
        """Each further busy thread slows the jobs that the steward waits for, and every repaint."""
        if job.cancelled or not job.gives_way:
            return
        self._let_the_window_finish()
        for other in self.running:
            if not (job.cancelled or other.gives_way or (job.queue and other.queue == job.queue)):
                other.ended.wait(other.started + _SECONDS_OF_PRECEDENCE - time.monotonic())

    def _let_the_window_finish(self, milliseconds: int = 0) -> None:
        """Waits for the click at hand and its repaint, which a busy thread would make three times as long."""
        painted = threading.Event()
        # A timer does not keep the object of a bound method alive, so it gets a closure.
        self._post(lambda: QTimer.singleShot(milliseconds, self, lambda: painted.set()))
        painted.wait(_SECONDS_FOR_A_TURN)

    def _is_wanted(self, job: Job) -> bool:
        if not _is_alive(job.owner):
            job.cancel()
        return not job.cancelled

    def _post(self, call: Callable[[], None]) -> None:
        if shiboken6.isValid(self):
            self._posted.emit(call)

    def _deliver(self, call: Callable[[], None]) -> None:
        call()


def jobs_around(part: QObject) -> Jobs | None:
    """Those of the window that holds `part`."""
    while above := QObject.parent(part):
        part = above
    jobs = part.findChild(Jobs)
    return jobs if isinstance(jobs, Jobs) else None


def _is_alive(owner: QObject | None) -> bool:
    return owner is None or bool(shiboken6.isValid(owner))
