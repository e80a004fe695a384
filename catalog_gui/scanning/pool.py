"""Where files are read: other processes, so that no file can crash or hang the program."""

import gc
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from catalog_gui.model.errors import UserError
from catalog_gui.scanning.child import SPAWNING, become_worker, deaf_to_interrupts
from catalog_gui.sources.remote.credentials import Keys, held_keys

if TYPE_CHECKING:
    import pebble

Result = TypeVar("Result")

_MOST_STARTS = 20
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # A sample's rows are many and short-lived, and hold no cycles.
_NICENESS = 5  # The window comes first.
_MOST_WORKERS_UNASKED = 12  # Past this, one process can't list and collect fast enough to feed them.


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    def submit(self, task: Callable[[], Result], seconds: float) -> Future[Result]:
        """The future fails with TimeoutError on overrunning, or BrokenExecutor if it is not to blame."""

    def stop(self) -> None:
        """Ends all tasks now."""


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS_UNASKED)


class ProcessPool:
    def __init__(self, workers: int, tasks_each: int) -> None:
        """A worker that has done `tasks_each` makes way for a fresh one."""
        self.workers = workers
        self._tasks_each = tasks_each
        self._starts = 0
        self._unfinished: set[Future[Any]] = set()
        self._pool = self._started()

    def submit(self, task: Callable[[], Result], seconds: float) -> Future[Result]:
        try:
            with deaf_to_interrupts():  # The first task starts the workers.
                future: Future[Result] = self._pool.schedule(task, timeout=seconds)
        except RuntimeError:  # Pebble gives up when a worker dies with no task to blame.
            self.stop()
            for forgotten in list(self._unfinished):
                forgotten.set_exception(BrokenExecutor())
            self._pool = self._started()
            return self.submit(task, seconds)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def stop(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()

    def _started(self) -> "pebble.ProcessPool":
        import pebble

        self._starts += 1
        if self._starts > _MOST_STARTS:
            raise UserError("The processes that read files keep dying; free some memory, or try --jobs 1.")
        pebble.CONSTS.sleep_unit = 0.02  # How long stopping may wait for Pebble's threads.
        context: Any = SPAWNING  # Pebble's annotation leaves out the pipes of Windows.
        return pebble.ProcessPool(self.workers, self._tasks_each, _prepare_worker, [held_keys], context)


def _prepare_worker(keys: dict[str, Keys]) -> None:
    held_keys.update(keys)
    become_worker()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
