"""Which datasets the pass has yet to read, and the workers that read them."""

import queue
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec
from msgspec import Raw

from catalog_gui.content.cache import Cache, CacheRefused
from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.lake import Lake
from catalog_gui.content.request import RowRequest, request_for, spread_with_rows
from catalog_gui.content.workers.inside import WorkerFault
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import OutOfReach, UserError
from catalog_gui.model.progress import Progress
from catalog_gui.sources.source import cause_of
from catalog_gui.store.studies import StudyResult
from catalog_gui.study.facts import FACTS, Facts
from catalog_gui.study.marks import cache_entry, recipe_of
from catalog_gui.study.parts import Observer
from catalog_gui.study.table import OBSERVERS

LARGEST_READ_WHOLE_BYTES = 10**9
TRY_AGAIN = ""  # The recipe of results that a passing cause spoiled. It matches none.
_FILES_OF_A_SAMPLE = 50
_ROWS_OF_A_SAMPLE = 1_000_000
_CELLS_OF_A_SAMPLE = 20_000_000
_CELLS_READ_IN_COMPANY = 4_000_000  # A dataset with more is read alone, to bound the memory.
_BYTES_OF_A_CELL = 10
_SECONDS_BETWEEN_UPDATES = 0.1


@dataclass(frozen=True, slots=True)
class Assignment:
    """One dataset, and what is to be made of its rows."""

    dataset: Dataset  # As the scan found it.
    mark: str
    masked: frozenset[str]
    options: dict[Observer[Any], object]

    @classmethod
    def of(cls, lake: Lake, dataset: Dataset, mark: str, masked: frozenset[str]) -> "Assignment":
        return cls(
            dataset, mark, masked, {each: each.options and each.options(lake, dataset) for each in OBSERVERS}
        )

    @property
    def is_heavy(self) -> bool:
        dataset = self.dataset
        cells = (dataset.row_count or dataset.row_estimate or 0) * len(dataset.fields)
        return max(cells, dataset.size // _BYTES_OF_A_CELL) > _CELLS_READ_IN_COMPANY

    def recipe(self, observer: Observer[Any]) -> str:
        return recipe_of(observer, self.options[observer])

    def entry(self, observer: Observer[Any]) -> str:
        """Its name in the cache."""
        return cache_entry(observer, self.mark, self.options[observer], self.masked)


Results = dict[str, StudyResult]  # For the catalog, by observer.


def read_each(
    take: Callable[[], Assignment | None],
    read: Callable[[Assignment], Generator[Progress, None, Results]],
    workers: int,
) -> Generator[tuple[Assignment, Results] | None, None, None]:
    """Yields None while it waits. A thread follows each worker, as one that calls back must not wait."""
    stopping = threading.Event()
    ended: queue.SimpleQueue[Future[Results]] = queue.SimpleQueue()
    running: dict[Future[Results], Assignment] = {}

    def follow(assignment: Assignment) -> Results:
        with closing(read(assignment)) as work:
            try:
                while not stopping.is_set():
                    next(work)
            except StopIteration as end:
                return dict(end.value)
        return {}

    with ThreadPoolExecutor(workers, "study") as threads:
        try:
            waiting = None
            while True:
                while len(running) < workers and (waiting := waiting or take()):
                    if running and any(each.is_heavy for each in (waiting, *running.values())):
                        break
                    future = threads.submit(follow, waiting)
                    running[future], waiting = waiting, None
                    future.add_done_callback(ended.put)
                if not running:
                    return
                try:
                    future = ended.get(timeout=_SECONDS_BETWEEN_UPDATES)
                except queue.Empty:
                    yield None
                else:
                    yield running.pop(future), future.result()
        finally:
            stopping.set()


def read_one(
    lake: Lake, cache: Cache, assignment: Assignment, *, all_rows: bool
) -> Generator[Progress, None, Results]:
    """Whatever goes wrong with the dataset ends up in its facts."""
    dataset = assignment.dataset
    observers = [(each, options, assignment.entry(each)) for each, options in assignment.options.items()]
    if assignment.is_heavy:
        WORKERS.make_room()
    try:
        request, all_files, sampled = _request(lake, dataset, assignment.masked, all_rows)
        job = partial(_observe, request, all_files, sampled, observers, cache)
        values, try_again = yield from WORKERS.run(job)
    except (CacheRefused, OutOfReach):
        raise
    except (UserError, OSError, WorkerFault) as error:
        values, try_again = {FACTS.name: msgspec.json.encode(Facts(problem=_sentence(error)))}, True
    return {
        each.name: StudyResult(
            dataset.id,
            assignment.mark,
            TRY_AGAIN if try_again else assignment.recipe(each),
            Raw(values[each.name]),
        )
        for each in OBSERVERS
        if each.name in values
    }


def _sentence(error: Exception) -> str:
    if isinstance(error, WorkerFault):
        return "Reading its rows met a fault in Catalog Explorer, which the log describes."
    return f"Its rows can't be read: {cause_of(error)}." if isinstance(error, OSError) else str(error)


def _request(
    lake: Lake, dataset: Dataset, masked: frozenset[str], all_rows: bool
) -> tuple[RowRequest, int, bool]:
    current = dataset.current_members
    members: Sequence[Member] = current
    rows_per_member = None
    if _size(current) > LARGEST_READ_WHOLE_BYTES and not all_rows:
        members = spread_with_rows(current, _FILES_OF_A_SAMPLE)
        rows = min(_ROWS_OF_A_SAMPLE, _CELLS_OF_A_SAMPLE // max(1, len(dataset.fields)))
        rows_per_member = 1 + rows // len(members)
    # Unmasked, so that hashes don't depend on tags. No observer hands on a masked value.
    request = request_for(lake, dataset, members, rows_per_member=rows_per_member, unmask=True)
    return (
        replace(request, masked=request.masked | masked),
        len({member.entry.path for member in current}),
        len(members) < len(current),
    )


def _size(members: Sequence[Member]) -> int:
    return sum({member.entry.path: member.entry.size for member in members}.values())


def _observe(
    request: RowRequest,
    all_files: int,
    sampled: bool,
    observers: Sequence[tuple[Observer[Any], object, str]],
    cache: Cache,
) -> Generator[Progress, None, tuple[dict[str, bytes], bool]]:
    from catalog_gui.study.observing import observe
    from catalog_gui.study.watch import Watch

    return observe(Watch(request, all_files, sampled=sampled), observers, cache)
