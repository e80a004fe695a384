"""Starts workers, keeps them warm, follows their jobs and stops them."""

import io
import os
import pickle
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from multiprocessing import reduction
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar
from weakref import WeakValueDictionary, finalize

from catalog_gui.content.workers.inside import (
    Job,
    Order,
    Says,
    Told,
    Whereabouts,
    call_parent,
    open_parents_file,
    serve,
)
from catalog_gui.model.errors import FAULT_LOG, UserError
from catalog_gui.model.progress import Progress
from catalog_gui.scanning.child import SPAWNING, deaf_to_interrupts
from catalog_gui.sources.remote.credentials import held_keys

Argument = TypeVar("Argument")
Piece = TypeVar("Piece")
Result = TypeVar("Result")

SECONDS_OF_A_HANG = 120  # With no batch from a reader; as long as a scan gives one file.
MOST_FATAL_FILES = 20  # Each costs a new start of the job.
_SECONDS_TO_STOP = 0.1  # A worker that takes longer is killed.
_SECONDS_OF_A_WAIT = 0.05
_SECONDS_BETWEEN_LOOKS = 0.02  # At the memory of a worker that has a bound.
_MOST_IDLE_WORKERS = 2
_STARTING = Progress("Starting")
_CRASHES = "it crashes its reader; the file may be damaged"
_HANGS = "its reader makes no headway; the file may be damaged"


class Restarted:
    """Stands among a job's pieces where a file ended the worker: those so far are about to come again."""


class Lent(Generic[Argument, Result]):
    """A function that stays in this process when a job takes it along, so only what is asked for moves."""

    def __init__(self, function: Callable[[Argument], Result]) -> None:
        self._function = function

    def __call__(self, argument: Argument) -> Result:
        return self._function(argument)

    def __reduce__(self) -> tuple[Any, ...]:
        _lent[id(self)] = self
        return partial, (call_parent, id(self))


class LentFile:
    """A file with no name, which only this process and the jobs that take it along can reach."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        except OSError as error:
            raise UserError(
                f"Can't write in {folder} ({error.strerror}); set TMPDIR to another folder."
            ) from error
        finalize(self, self._file.close)

    def opened(self) -> BinaryIO:
        return open(os.dup(self._file.fileno()), "r+b")

    def fileno(self) -> int:
        return self._file.fileno()

    def __reduce__(self) -> tuple[Any, ...]:
        _lent_files[id(self)] = self
        return _BorrowedFile, (self.folder, id(self))


class _BorrowedFile(LentFile):
    def __init__(self, folder: Path, number: int) -> None:
        self.folder, self._number = folder, number

    def opened(self) -> BinaryIO:
        return open_parents_file(self._number)


_lent: WeakValueDictionary[int, Lent[Any, Any]] = WeakValueDictionary()
_lent_files: WeakValueDictionary[int, LentFile] = WeakValueDictionary()


class OutOfMemory(UserError):
    """A job met its bound. Whoever ordered it knows the way out."""


class _Lost(Exception):
    """The worker died, or hangs."""


class _InSteps(io.BytesIO):
    """Pickle holds the interpreter until it calls Python, as it does here for every 64 KB of a message."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size)

    def write(self, data: Any, /) -> int:
        return super().write(data)


class _Process:
    def __init__(self, prepare: Callable[[], None]) -> None:
        self.whereabouts: Whereabouts = SPAWNING.RawValue(Whereabouts)
        self._pipe, theirs = SPAWNING.Pipe()
        self._process = SPAWNING.Process(
            name="rows", target=serve, args=(theirs, self.whereabouts, prepare), daemon=True
        )
        with theirs, deaf_to_interrupts():
            self._process.start()
        self._started = self._busy = False

    @property
    def is_alive(self) -> bool:
        return not self._pipe.closed and self._process.is_alive()

    def follow(self, order: Order, progress: Progress) -> Generator[Any, None, Any]:
        while not self._started:
            yield progress
            self._started = self._heard() is not None
        self._busy, self.whereabouts.path = True, b""
        self._tell(order)
        waits, steps = 0, self.whereabouts.steps
        while True:
            self._hold_to_its_memory()
            match self._heard():
                case None:
                    # Waits are counted, not timed, since a clock runs on while a laptop sleeps.
                    is_stuck = self.whereabouts.in_reader and steps == self.whereabouts.steps
                    waits, steps = waits + 1 if is_stuck else 0, self.whereabouts.steps
                    if waits * _SECONDS_OF_A_WAIT > SECONDS_OF_A_HANG:
                        raise _Lost(_HANGS)
                    yield progress
                case Says.PROGRESS, progress:
                    yield progress
                case Says.PIECE, piece:
                    yield piece
                    self._tell(Told.GO_ON)
                case Says.CALL, (number, argument):
                    self._tell(_lent[number](argument))
                case Says.FILE, number:
                    self._tell(Told.GO_ON)
                    self._hand_over(_lent_files[number].fileno())
                case Says.FAULT, trace:
                    FAULT_LOG.error(trace)
                case says, outcome:
                    self._busy = False
                    if says is Says.ERROR:
                        raise outcome
                    return outcome

    def stop(self) -> None:
        """Afterwards it is idle or dead, and has no file open."""
        deadline = time.monotonic() + _SECONDS_TO_STOP
        if self._busy and self.is_alive:
            with suppress(_Lost):
                self._tell(Told.STOP)
                while self._busy and time.monotonic() < deadline:
                    self._busy = self._heard() != (Says.IDLE, None)
        if self._busy:
            self.kill()

    def kill(self) -> None:
        self._process.kill()
        self._process.join(1)  # One that waits for a lost share may not die until that answers.
        self._pipe.close()

    def _hand_over(self, descriptor: int) -> None:
        with suppress(OSError, RuntimeError):  # It has died, which shows next. macOS misses its receipt.
            if sys.platform == "win32":  # There `send_handle` gives a handle that can write, but not read.
                import msvcrt

                self._pipe.send(reduction.duplicate(msvcrt.get_osfhandle(descriptor), self._process.sentinel))
            else:
                reduction.send_handle(self._pipe, descriptor, self._process.pid)

    def _hold_to_its_memory(self) -> None:
        if most := self.whereabouts.most_bytes:
            import psutil

            with suppress(psutil.Error):
                if psutil.Process(self._process.pid).memory_info().rss > most:
                    self.kill()
                    raise OutOfMemory

    def _tell(self, message: object) -> None:
        try:
            reduction.ForkingPickler(pickled := _InSteps()).dump(message)
            self._pipe.send_bytes(pickled.getbuffer())
        except OSError as error:
            raise _Lost(_CRASHES) from error
        except KeyboardInterrupt:  # Half a message may be on its way.
            self.kill()
            raise

    def _heard(self) -> tuple[Says, Any] | None:
        seconds = _SECONDS_BETWEEN_LOOKS if self.whereabouts.most_bytes else _SECONDS_OF_A_WAIT
        try:
            return pickle.load(_InSteps(self._pipe.recv_bytes())) if self._pipe.poll(seconds) else None
        except (EOFError, OSError) as error:
            raise _Lost(_CRASHES) from error
        except KeyboardInterrupt:
            self.kill()
            raise


class Workers:
    """Each job has a process to itself while it lasts. `prepare` runs in each before its first job."""

    def __init__(self, prepare: Callable[[], None]) -> None:
        self._prepare = prepare
        self._lock = threading.Lock()
        self._idle: list[_Process] = []

    def warm_up(self) -> None:
        """Starts a worker unless one is idle, since that takes longer than the first rows of any file."""
        with self._lock:
            if not any(process.is_alive for process in self._idle):
                self._idle.append(_Process(self._prepare))

    def make_room(self) -> None:
        """Ends all idle workers but one, before a job that needs much memory."""
        with suppress(IndexError):
            while True:
                self._idle.pop(-2).kill()

    def run(
        self, job: Callable[[], Generator[Progress, None, Result]], start: Progress = _STARTING
    ) -> Generator[Progress, None, Result]:
        """`start` is the progress until the job tells its own."""
        steps: Generator[Any, None, Result] = self._steps(job, start, start)
        return steps

    def stream(
        self, job: Callable[[], Generator[Progress | Piece, None, Result]]
    ) -> Generator[Progress | Piece | Restarted, None, Result]:
        """For a job that yields pieces of its result too. After each, it rests until more is asked for."""
        return self._steps(job, _STARTING, Restarted())

    def _steps(self, job: Job, start: Progress, on_restart: object) -> Generator[Any, None, Any]:
        fatal_files: dict[bytes, str] = {}
        while True:
            process = self._taken()
            try:
                return (
                    yield from process.follow(Order(job, fatal_files, dict(os.environ), held_keys), start)
                )
            except _Lost as lost:
                process.kill()
                _require_a_culprit(process.whereabouts, len(fatal_files))
                fatal_files[process.whereabouts.path] = str(lost)
            finally:
                self._take_back(process)
            yield on_restart

    def _taken(self) -> _Process:
        with self._lock:
            while self._idle:
                if (process := self._idle.pop()).is_alive:
                    return process
        return _Process(self._prepare)

    def _take_back(self, process: _Process) -> None:
        if sys.is_finalizing():  # An open preview; its worker has ended already.
            return
        process.stop()
        # With no lock, since the garbage collector may close a job while this thread holds it.
        if process.is_alive:
            self._idle.append(process)
        with suppress(IndexError):
            self._idle.pop(-_MOST_IDLE_WORKERS - 1).kill()


def _require_a_culprit(whereabouts: Whereabouts, earlier_culprits: int) -> None:
    path = whereabouts.path.decode(errors="replace")
    if not whereabouts.in_reader:
        after = f" after reading {path}" if path else ""
        raise UserError(f"The process that reads rows ended{after}, perhaps for lack of memory; try again.")
    if earlier_culprits >= MOST_FATAL_FILES:
        raise UserError(
            f"More than {MOST_FATAL_FILES} files crash or hang their reader, such as {path}; "
            "mend or exclude them, and scan again."
        )
