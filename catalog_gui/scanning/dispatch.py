"""Hands files to a pool in chunks, and finds the culprit when a chunk crashes or overruns."""

import queue
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from catalog_gui.formats.known import BY_SUFFIX
from catalog_gui.model.errors import FAULT_LOG, UserError
from catalog_gui.model.files import Failure, FailureCode, FailureKind, FileEntry, Reading, Table
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.filters import named_as_archive
from catalog_gui.sources.source import Source

if TYPE_CHECKING:
    from catalog_gui.scanning.pool import Pool

Shared = TypeVar("Shared")
_ChunkRead = tuple[list[Reading], set[str], UserError | None]

# A last resort, far above what a slow share needs: the readers' own limits come first.
SECONDS_FOR_A_CHUNK = 30
SECONDS_FOR_ONE_FILE = 120
_SLOWEST_BYTES_A_SECOND = 100_000
_SECONDS_FOR_LAST_READINGS = 3  # Workers meet the same outage, and give up within a moment of each other.

_FIRST_CHUNK, _LARGEST_CHUNK = 16, 256
_BYTES_IN_A_CHUNK = 8 * 2**20  # Of files that are read whole.
_LARGE_BYTES = 2**20  # Of a workbook, which then takes as long as a thousand other files.
_CHUNKS_FOR_A_WORKER = 3
_CHUNKS_IN_A_WORKERS_LIFE = 250  # Caches and libraries keep a little memory for each file that it reads.
_FILES_FOR_A_WORKER = 400  # Fewer are read sooner than another process starts.
_WHOLE_SUFFIXES = tuple(f".{suffix}" for suffix, each in BY_SUFFIX.items() if each.read_whole)


def _read_in_worker(source: Source, settings: Settings, chunk: list[FileEntry], threads: int) -> _ChunkRead:
    from catalog_gui.scanning.worker import read_chunk

    return read_chunk(source, settings, chunk, threads)


class Dispatcher:
    """Give it files with `add`, and call `collect` until it is no longer `busy`."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self._source = source
        self._settings = settings
        self._pool: Pool | None = None
        self._waiting: deque[FileEntry] = deque()
        self._large: list[FileEntry] = []  # They wait for all others, so that those show first.
        self._suspects: deque[FileEntry] = deque()
        self._running: dict[Future[_ChunkRead], list[FileEntry]] = {}
        self._finished: queue.SimpleQueue[Future[_ChunkRead]] = queue.SimpleQueue()
        self._chunk_size = _FIRST_CHUNK * min(source.concurrent_reads, 4)
        self._shared: dict[object, object] = {}
        self._faults: set[str] = set()  # Each is logged once, however many files meet it.
        self._stops: list[UserError] = []
        self.expects_more = True  # The listing still runs.
        self.add = self._waiting.append

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._large or self._suspects or self._running)

    @property
    def only_large_files_left(self) -> bool:
        if self.expects_more or self._waiting or self._suspects:
            return False
        return bool(self._running) and all(_is_large(chunk[0]) for chunk in self._running.values())

    @property
    def pool(self) -> "Pool":
        """Started on first use, so that a rescan with nothing to read starts none."""
        if self._pool is None:
            self._pool = self._start_pool()
        return self._pool

    def collect(self, wait: float = 0) -> Iterator[Reading]:
        """Keeps the pool fed, and yields what it has read, waiting so many seconds for the first."""
        self._feed()
        while self._running:
            try:
                future = self._finished.get(timeout=wait)
            except queue.Empty:
                return
            wait = 0
            yield from self._outcome(future, self._running.pop(future))
            if self._stops:
                raise self._stops[0]
        self._feed()

    def last_readings(self) -> Iterator[Reading]:
        """What the workers had read of their chunks when the root went out of reach."""
        deadline = time.monotonic() + _SECONDS_FOR_LAST_READINGS
        while self._running and len(self._stops) < self.pool.workers:
            try:
                future = self._finished.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                return
            yield from self._outcome(future, self._running.pop(future))

    def close(self) -> None:
        if self._pool:
            self._pool.stop()

    def _start_pool(self) -> "Pool":
        from catalog_gui.scanning.pool import ProcessPool, default_workers

        if self._settings.scheduler:
            from catalog_gui.scanning.cluster import ClusterPool

            return ClusterPool(self._settings.scheduler)
        is_little = (
            not self.expects_more
            and len(self._waiting) < _FILES_FOR_A_WORKER
            and sum(map(_bytes_read_whole, self._waiting)) < _BYTES_IN_A_CHUNK
        )
        workers = self._settings.jobs or (1 if is_little else default_workers())
        return ProcessPool(workers, _CHUNKS_IN_A_WORKERS_LIFE)

    def _feed(self) -> None:
        while self._has_chunk() and len(self._running) < _CHUNKS_FOR_A_WORKER * self.pool.workers:
            chunk = [self._suspects.popleft()] if self._suspects else self._next_chunk()
            if not chunk:
                continue
            threads = min(len(chunk), -(-self._source.concurrent_reads // min(self.pool.workers, 4)))
            task = partial(_read_in_worker, self._source, self._settings, chunk, threads)
            future = self.pool.submit(task, _seconds_for(chunk) + self._source.seconds_of_waiting)
            self._running[future] = chunk
            future.add_done_callback(self._finished.put)

    def _has_chunk(self) -> bool:
        return bool(self._waiting or self._suspects or (self._large and not self.expects_more))

    def _next_chunk(self) -> list[FileEntry]:
        """Small at first, so that datasets show soon, and at the end, so that workers finish together."""
        if not self._waiting:
            self._large.sort(key=lambda entry: entry.size)
            return [self._large.pop()]
        size = min(self._chunk_size, max(_FIRST_CHUNK, len(self._waiting) // self.pool.workers))
        self._chunk_size = min(self._chunk_size * 2, _LARGEST_CHUNK)
        chunk: list[FileEntry] = []
        room = _BYTES_IN_A_CHUNK
        while self._waiting and len(chunk) < size and room > 0:
            chunk.append(self._waiting.popleft())
            if chunk[-1].size > _BYTES_IN_A_CHUNK // _LARGEST_CHUNK:
                if _is_large(chunk[-1]):
                    self._large.append(chunk.pop())
                else:
                    room -= _bytes_read_whole(chunk[-1])
        return chunk

    def _outcome(self, future: Future[_ChunkRead], chunk: list[FileEntry]) -> Sequence[Reading]:
        error = future.exception()
        if error is None:
            readings, faults, stop = future.result()
            self._stops += filter(None, [stop])
            for trace in faults - self._faults:
                FAULT_LOG.error(trace)
            self._faults |= faults
            seen: dict[int, object] = {}
            return [self._sharing(reading, seen) for reading in readings]
        if isinstance(error, UserError):
            self._stops.append(error)
            return ()
        if len(chunk) > 1 or isinstance(error, BrokenExecutor):
            self._suspects += chunk
            return ()
        if isinstance(error, TimeoutError):
            reason = f"reading it took longer than the time limit of {_seconds_for(chunk):,.0f} s"
        else:
            reason = "it crashed the process that read it"
        failure = Failure(FailureKind.UNREADABLE, reason, FailureCode.PASSING)
        return [Reading(chunk[0], failure=failure, retry=True)]

    def _sharing(self, reading: Reading, seen: dict[int, object]) -> Reading:
        """Each chunk brings its own copies of the schemas. Keep one of each."""
        if reading.members:
            return replace(reading, members=tuple(self._sharing(each, seen) for each in reading.members))
        if not reading.tables:
            return reading
        tables = tuple([self._shared_table(table, seen) for table in reading.tables])
        return replace(reading, tables=self._one_of(tables))

    def _shared_table(self, table: Table, seen: dict[int, object]) -> Table:
        schema, dialect = self._one_of_seen(table.schema, seen), self._one_of_seen(table.dialect, seen)
        return replace(table, schema=schema, dialect=dialect)

    def _one_of_seen(self, value: object, seen: dict[int, object]) -> object:
        # By identity first: comparing two equal schemas costs more than all else that a file needs here.
        return seen.get(id(value)) or seen.setdefault(id(value), self._one_of(value))

    def _one_of(self, value: Shared) -> Shared:
        return self._shared.setdefault(value, value)  # type: ignore[return-value]


def _bytes_read_whole(entry: FileEntry) -> int:
    whole = named_as_archive(entry.path) or entry.path.lower().endswith(_WHOLE_SUFFIXES)
    return entry.size if whole else 0


def _is_large(entry: FileEntry) -> bool:
    return entry.size > _LARGE_BYTES and entry.path.lower().endswith(_WHOLE_SUFFIXES)


def _seconds_for(chunk: list[FileEntry]) -> float:
    seconds = SECONDS_FOR_ONE_FILE if len(chunk) == 1 else SECONDS_FOR_A_CHUNK
    return seconds + _bytes_read_whole(chunk[-1]) / _SLOWEST_BYTES_A_SECOND  # A large file ends its chunk.
