"""A study of one catalog: the pass over the rows that changed, and then the steps."""

import os
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import chain, compress
from operator import attrgetter
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import OutOfReach, UserError
from catalog_gui.model.progress import Progress
from catalog_gui.scanning.pool import default_workers
from catalog_gui.store.studies import StudyResult
from catalog_gui.study.facts import FACTS
from catalog_gui.study.marks import recipe_of
from catalog_gui.study.parts import Observer, Step, StudyPart
from catalog_gui.study.profiles import PROFILES
from catalog_gui.study.reading import TRY_AGAIN, Assignment, Results, read_each, read_one
from catalog_gui.study.table import OBSERVERS, STEPS
from catalog_gui.workspace.workspace import Workspace

S = TypeVar("S")
T = TypeVar("T")

_MOST_WORKERS = 2  # Each may take some hundred megabytes.
_BYTES_WORTH_A_WORKER = 50 * 10**6  # Starting one costs about as much as reading this.
_BYTES_A_DATASET_COSTS = 500_000  # However small it is.
_SECONDS_BETWEEN_SAVES = 3.0
_PAUSE_FOR_A_SAVE = 30  # Times as long as the last one took, so that saving stays a small share.
_ASSIGNED_BETWEEN_REPORTS = 250


def _mapped(work: Callable[[S], T], datasets: Iterable[S]) -> Generator[Progress, None, list[T]]:
    results = []
    for count, dataset in enumerate(datasets, 1):
        if count % _ASSIGNED_BETWEEN_REPORTS == 0:
            yield Progress("Studying", unit="datasets")
        results.append(work(dataset))
    return results


class Study:
    """Closing `run` pauses it: what was read is saved, and the next study goes on from there."""

    def __init__(
        self,
        workspace: Workspace,
        only: Collection[str] | None = None,
        *,
        read_whole: Collection[str] = (),
        again: bool = False,
        wanted: Callable[[], str | None] = lambda: None,
        in_background: bool = False,
        buckets: bool = True,
    ) -> None:
        """`only` has the ids of the datasets to read, and `read_whole` of those not to sample.

        `wanted` gives that of one to read next. In the background, a core is left to the window.
        Without `buckets`, only the roots on a disk are read.
        """
        self.lake, self._buckets = workspace, buckets
        self._read: set[str] = set()  # The datasets' ids.
        self.out_of_reach: set[str] = set()  # Likewise. What was known of them stays.
        self._cut_off: dict[str, OutOfReach] = {}  # By the roots' keys.
        self._only, self._read_whole, self._again, self._wanted = only, read_whole, again, wanted
        self._cores = max(1, default_workers() - in_background)
        self._overlay = workspace.study_overlay
        self._cache = workspace.cache
        self._assignments: dict[str, Assignment] = {}
        self._unsaved: dict[str, dict[str, StudyResult]] = {}

    @property
    def read(self) -> int:
        """How many datasets, so far."""
        return len(self._read)

    @property
    def catalog(self) -> Catalog:
        return self.lake.catalog

    def result(self, observer: Observer[T], dataset: Dataset) -> T | None:
        if observer.in_catalog:
            learned = self._overlay.learned(observer, self.lake.study_sections)
            return learned.results.get(dataset.id) if dataset.id in learned.current else None
        assignment = self._assignments.get(dataset.id)
        return self._cache.read(assignment.entry(observer), observer.result) if assignment else None

    def may_read(self, root: Root) -> bool:
        return (
            not root.away and root.key not in self._cut_off and (self._buckets or not root.location.is_remote)
        )

    def earlier(self, part: StudyPart[T]) -> Mapping[str, T]:
        return self._overlay.learned(part, self.lake.study_sections).results

    def run(self) -> Generator[Progress, None, Catalog]:
        with ExitStack() as ending:
            if self.lake.catalog_file is None:  # No tag could ever clear a value that was kept.
                self._cache = ending.enter_context(self._cache.for_a_while())
            ending.callback(lambda: self._cache.trim() if self._read else None)
            return (yield from self._run())

    def _run(self) -> Generator[Progress, None, Catalog]:
        yield from self._assign()
        all_entries = yield from _mapped(
            lambda each: list(map(each.entry, OBSERVERS)), self._assignments.values()
        )
        entries = set(chain.from_iterable(all_entries))
        cached = self._cache.names()
        self._cache.drop(cached - entries)
        self._cache.drop_abandoned()
        chosen = [each for id, each in self._assignments.items() if self._only is None or id in self._only]
        are_due = yield from _mapped(lambda each: self._is_due(each, cached), chosen)
        yield from self._pass(list(compress(chosen, are_due)), len(chosen))
        failures = []
        for step in STEPS:
            yield from self._assign()  # The last step may have masked a column.
            if self._is_step_due(step):
                # A step replaces all that it found before, so it needs all that the cache has lost.
                cached = self._cache.names()
                lost = [each for each in self._assignments.values() if self._is_lost(each, cached)]
                yield from self._pass(lost, len(lost))
                try:
                    yield from self._take(step)
                except Exception as error:  # Copies must be found and masked, whatever a README does.
                    failures.append(error)
                yield Progress("Studying", unit="datasets", provisional=self.catalog)
        for failure in (*failures, *self._cut_off.values()):
            raise failure
        return self.catalog

    def _assign(self) -> Iterator[Progress]:
        fields = dict((yield from _mapped(attrgetter("id", "fields"), self.catalog.datasets)))
        for count, dataset in enumerate(self._overlay.scanned.datasets, 1):
            if count % _ASSIGNED_BETWEEN_REPORTS == 0:  # So that it can be cancelled, and give way.
                yield Progress("Studying", unit="datasets")
            masked, known = masked_names(fields.get(dataset.id, ())), self._assignments.get(dataset.id)
            if known is None or known.masked != masked:
                mark = self._overlay.mark(dataset)
                self._assignments[dataset.id] = Assignment.of(self.lake, dataset, mark, masked)

    def _is_due(self, assignment: Assignment, cached: set[str]) -> bool:
        facts = self.result(FACTS, assignment.dataset)
        if facts is None or self._again or (facts.sampled and assignment.dataset.id in self._read_whole):
            return True
        is_saved = all(self._is_saved(each, assignment) for each in OBSERVERS if each.in_catalog)
        return not assignment.dataset.withheld and not (is_saved and assignment.entry(PROFILES) in cached)

    def _is_lost(self, assignment: Assignment, cached: set[str]) -> bool:
        entries = (assignment.entry(each) for each in OBSERVERS if not each.in_catalog)
        is_in_reach = assignment.dataset.id not in self.out_of_reach
        return is_in_reach and self._is_saved(FACTS, assignment) and not cached.issuperset(entries)

    def _is_saved(self, observer: Observer[Any], assignment: Assignment) -> bool:
        saved = self.lake.study_sections.get(observer.name, {}).get(assignment.dataset.id)
        return saved is not None and (saved.mark, saved.recipe) == (
            assignment.mark,
            assignment.recipe(observer),
        )

    def _pass(self, due: list[Assignment], total: int) -> Generator[Progress, None, None]:
        due = self._within_reach(due)
        # The last is taken first, and small datasets give most for the wait.
        waiting = {each.dataset.id: each for each in sorted(due, key=lambda each: -each.dataset.size)}

        def take() -> Assignment | None:
            return waiting.pop(self._wanted() or "", None) or (waiting.popitem()[1] if waiting else None)

        def read(assignment: Assignment) -> Generator[Progress, None, Results]:
            facts = self.result(FACTS, assignment.dataset)
            was_whole = facts is not None and not facts.sampled and facts.problem is None
            all_rows = was_whole or assignment.dataset.id in self._read_whole
            if (root := assignment.dataset.root) not in self._cut_off:
                try:
                    return (yield from read_one(self.lake, self._cache, assignment, all_rows=all_rows))
                except OutOfReach as error:  # The other roots are studied first.
                    self._cut_off[root] = error
            return {}

        done, save_at = total - len(due), time.monotonic() + _SECONDS_BETWEEN_SAVES
        with ExitStack() as ending:
            ending.callback(self._save)
            outcomes = ending.enter_context(closing(read_each(take, read, self._workers_for(due))))
            for outcome in outcomes:
                shown = None
                if outcome:
                    assignment, results = outcome
                    done += 1
                    self._note(assignment, results)
                    if (now := time.monotonic()) >= save_at or assignment.dataset.id == self._wanted():
                        shown = self._save()
                        took = time.monotonic() - now
                        save_at = now + max(_SECONDS_BETWEEN_SAVES, took * _PAUSE_FOR_A_SAVE)
                yield Progress("Studying", done, total, "datasets", shown)

    def _within_reach(self, due: list[Assignment]) -> list[Assignment]:
        """What is known of a root that is away stays, and the others are studied."""
        roots = self.catalog.roots if due else ()
        missing = [root for root in roots if not root.location.is_remote and not os.path.exists(root.address)]
        if roots and len(missing) == len(roots):
            raise UserError(
                f"{missing[0].address} does not exist; mount the drive, or point the catalog at it."
            )
        away = {root.key for root in roots if root in missing or not self.may_read(root)}
        self.out_of_reach.update(each.dataset.id for each in due if each.dataset.root in away)
        return [each for each in due if each.dataset.root not in away]

    def _note(self, assignment: Assignment, results: Results) -> None:
        if not results or (results[FACTS.name].recipe == TRY_AGAIN and self._is_saved(FACTS, assignment)):
            self.out_of_reach.add(assignment.dataset.id)  # That spoils nothing that is known.
            return
        self._read.add(assignment.dataset.id)
        for name, result in results.items():
            self._unsaved.setdefault(name, {})[result.dataset] = result

    def _workers_for(self, due: list[Assignment]) -> int:
        work = sum(each.dataset.size + _BYTES_A_DATASET_COSTS for each in due)
        most = self.lake.settings.jobs or min(_MOST_WORKERS, self._cores)
        return min(most, 1 + work // _BYTES_WORTH_A_WORKER)

    def _recipe(self, step: Step[Any]) -> str:
        sections = self.lake.study_sections
        observed = [
            [
                bytes(result.value)
                for result in map(sections.get(each.name, {}).get, self._assignments)
                if result
            ]
            for each in OBSERVERS
            if each.in_catalog
        ]
        marks = [(id, each.mark, each.masked) for id, each in self._assignments.items()]
        return recipe_of(step, (marks, observed, step.inputs and step.inputs(self)))

    def _is_step_due(self, step: Step[Any]) -> bool:
        saved, recipe = self.lake.study_sections.get(step.name, {}), self._recipe(step)
        is_done = all(id in saved and saved[id].recipe == recipe for id in self._assignments)
        return self._again or not is_done

    def _take(self, step: Step[Any]) -> Generator[Progress, None, None]:
        recipe = TRY_AGAIN if self.out_of_reach else self._recipe(step)
        results = yield from step.run(self)
        self._unsaved[step.name] = {
            id: StudyResult(id, each.mark, recipe, Raw(msgspec.json.encode(results.get(id))))
            for id, each in self._assignments.items()
        }
        self._save()

    def _save(self) -> Catalog:
        unsaved, self._unsaved = self._unsaved, {}
        return self.lake.save_study(unsaved) if unsaved else self.catalog
