"""Where files are read: other processes, so that no file can crash or hang the program."""

import gc
import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Protocol, TypeVar

Result = TypeVar("Result")

_NICENESS = 5  # The window comes first.
_MOST_WORKERS_UNASKED = 12  # Past this, one process can't list and collect fast enough to feed them.


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    def submit(self, task: Callable[[], Result], seconds: float) -> Future[Result]:
        """The future fails with TimeoutError when the task overruns, and otherwise if its worker dies."""

    def stop(self) -> None:
        """Ends all tasks now."""


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS_UNASKED)


class ProcessPool:
    def __init__(self, workers: int) -> None:
        import pebble

        pebble.CONSTS.sleep_unit = 0.02  # How long stopping may wait for Pebble's threads.
        self.workers = workers
        spawning = multiprocessing.get_context("spawn")  # Forking a process that has threads is unsafe.
        self._pool = pebble.ProcessPool(workers, initializer=_prepare_worker, context=spawning)

    def submit(self, task: Callable[[], Result], seconds: float) -> Future[Result]:
        return self._pool.schedule(task, timeout=seconds)

    def stop(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()


def _prepare_worker() -> None:
    # Libraries print warnings about odd files; standard output is for the result alone.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # pyarrow imports numpy, whose threads would only spin.
    gc.set_threshold(50_000)  # Readers make many lists, and hardly any cycles.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
