"""What a worker does, and what it tells its parent."""

import ctypes
import logging
import os
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from enum import Enum, auto
from multiprocessing import reduction
from multiprocessing.connection import Connection
from typing import Any, BinaryIO, NamedTuple

from catalog_gui.formats.faults import failing_clearly
from catalog_gui.model.errors import FAULT_LOG, Unreadable, UserError, log_fault, trace_of
from catalog_gui.model.progress import Progress
from catalog_gui.scanning.child import become_worker
from catalog_gui.sources.remote.credentials import Keys, held_keys

Job = Callable[[], Generator[Any, None, Any]]

_SECONDS_BETWEEN_UPDATES = 0.05
_LONGEST_PATH = 8192


class Whereabouts(ctypes.Structure):
    """Shared memory, which tells the parent what a worker was at when it died or fell silent."""

    _fields_ = (
        ("steps", ctypes.c_uint64),
        ("most_bytes", ctypes.c_uint64),  # Of memory, or 0. Past it, the parent ends the worker.
        ("in_reader", ctypes.c_bool),
        ("path", ctypes.c_char * _LONGEST_PATH),
    )


class Order(NamedTuple):
    job: Job
    fatal_files: Mapping[bytes, str]  # Why each ended an earlier worker on this job.
    environment: Mapping[str, str]  # A worker may be older than the settings of its job.
    keys: Mapping[str, Keys]


class Told(Enum):
    """Besides an order and the answer to a call."""

    GO_ON = auto()
    STOP = auto()


class Says(Enum):
    """Each comes with a value."""

    IDLE = auto()  # Once it has started, and in answer to STOP.
    PROGRESS = auto()
    PIECE = auto()  # It then waits for GO_ON.
    CALL = auto()
    FILE = auto()  # It then waits for GO_ON, and for the file's handle.
    FAULT = auto()
    RESULT = auto()
    ERROR = auto()


class WorkerFault(Exception):
    """An error of ours in a worker. Its traceback is in the log."""


class _Stopped(BaseException):
    """Passes through the handlers that blame a file."""


class _Worker(logging.Handler):
    def __init__(self, pipe: Connection, whereabouts: Whereabouts) -> None:
        super().__init__()
        self.pipe, self.whereabouts = pipe, whereabouts
        self.fatal_files: Mapping[bytes, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.pipe.send((Says.FAULT, record.getMessage()))

    def ask(self, says: Says, value: object) -> Any:
        self.pipe.send((says, value))
        if (answer := self.pipe.recv()) is Told.STOP:
            raise _Stopped
        return answer

    def carry_out(self, order: Order) -> tuple[Says, object]:
        self.fatal_files = order.fatal_files
        os.environ.clear()
        os.environ.update(order.environment)
        tempfile.tempdir = None
        held_keys.clear()
        held_keys.update(order.keys)
        try:
            return Says.RESULT, self._follow(order.job())
        except _Stopped:
            return Says.IDLE, None
        except (UserError, OSError) as error:
            return Says.ERROR, error
        except MemoryError:
            return Says.ERROR, UserError("These rows need more memory than there is; free some.")
        except Exception as error:
            FAULT_LOG.error(trace_of(error))
            return Says.ERROR, WorkerFault()

    def _follow(self, work: Generator[object, None, object]) -> object:
        due = 0.0
        with closing(work):
            while True:
                try:
                    step = next(work)
                except StopIteration as end:
                    return end.value
                if not isinstance(step, Progress):
                    self.ask(Says.PIECE, step)
                elif time.monotonic() >= due:
                    if self.pipe.poll() and self.pipe.recv() is Told.STOP:
                        raise _Stopped
                    self.pipe.send((Says.PROGRESS, step))
                    due = time.monotonic() + _SECONDS_BETWEEN_UPDATES


_worker: _Worker | None = None  # In a worker's process.


def serve(pipe: Connection, whereabouts: Whereabouts, prepare: Callable[[], None]) -> None:
    global _worker
    become_worker()
    _worker = _Worker(pipe, whereabouts)
    FAULT_LOG.addHandler(_worker)
    prepare()
    import pyarrow

    pipe.send((Says.IDLE, None))
    while True:
        order = pipe.recv()
        pipe.send(_worker.carry_out(order) if isinstance(order, Order) else (Says.IDLE, None))
        pyarrow.default_memory_pool().release_unused()


@contextmanager
def blaming(path: str) -> Iterator[None]:
    """Around each step of a reader: whatever goes wrong in it comes out as Unreadable.

    If the worker dies or hangs in it, the job starts again in another, where this raises at once.
    """
    try:
        with failing_clearly(), _seen_reading(path):
            yield
    except Unreadable as error:
        log_fault(error)
        raise


@contextmanager
def _seen_reading(path: str) -> Iterator[None]:
    if _worker is None:
        yield
        return
    encoded = path.encode(errors="backslashreplace")[: _LONGEST_PATH - 1].partition(b"\0")[0]
    if encoded in _worker.fatal_files:
        raise Unreadable(_worker.fatal_files[encoded])
    whereabouts = _worker.whereabouts
    whereabouts.path, whereabouts.in_reader = encoded, True
    whereabouts.steps += 1
    try:
        yield
    finally:
        whereabouts.in_reader = False


@contextmanager
def memory_bound(most_bytes: int) -> Iterator[None]:
    """No library's own limit holds for all that it allocates, so the parent watches the whole process."""
    whereabouts = _worker.whereabouts if _worker else Whereabouts()
    whereabouts.most_bytes = most_bytes
    try:
        yield
    finally:
        whereabouts.most_bytes = 0


def open_parents_file(number: int) -> BinaryIO:
    assert _worker is not None
    _worker.ask(Says.FILE, number)
    if sys.platform == "win32":
        import msvcrt

        descriptor = msvcrt.open_osfhandle(_worker.pipe.recv(), os.O_RDWR)
    else:
        descriptor = reduction.recv_handle(_worker.pipe)
    return open(descriptor, "r+b")


def call_parent(number: int, argument: object) -> Any:
    assert _worker is not None
    return _worker.ask(Says.CALL, (number, argument))
