"""A study of one catalog: the pass over the rows that changed, and then the steps."""

import os
import time
from collections.abc import Callable, Collection, Generator
from contextlib import closing
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

import catalog_gui
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.progress import Progress
from catalog_gui.store.studies import StudyResult
from catalog_gui.study.facts import FACTS
from catalog_gui.study.marks import digest
from catalog_gui.study.parts import Observer, Step
from catalog_gui.study.reading import Assignment, Results, read_each, read_one
from catalog_gui.study.table import OBSERVERS, STEPS
from catalog_gui.workspace.workspace import Workspace

T = TypeVar("T")

_MOST_WORKERS = 2  # Each may take some hundred megabytes.
_BYTES_WORTH_A_WORKER = 50 * 10**6  # Starting one costs about as much as reading this.
_BYTES_A_DATASET_COSTS = 500_000  # However small it is.
_SECONDS_BETWEEN_SAVES = 3.0
_PAUSE_FOR_A_SAVE = 30  # Times as long as the last one took, so that saving stays a small share.


class Study:
    """Closing `run` pauses it: what was read is saved, and the next study goes on from there."""

    def __init__(
        self,
        workspace: Workspace,
        only: Collection[str] | None = None,
        *,
        all_rows: bool = False,
        again: bool = False,
        wanted: Callable[[], str | None] = lambda: None,
    ) -> None:
        """`only` has the ids of the datasets to read. `wanted` gives that of one to read next."""
        self.lake = workspace
        self.read = 0  # Datasets, so far.
        self._only, self._all_rows, self._again, self._wanted = only, all_rows, again, wanted
        self._overlay = workspace.study_overlay
        self._cache = workspace.cache
        self._assignments: dict[str, Assignment] = {}
        self._unsaved: dict[str, dict[str, StudyResult]] = {}

    @property
    def catalog(self) -> Catalog:
        return self.lake.catalog

    def result(self, observer: Observer[T], dataset: Dataset) -> T | None:
        if observer.in_catalog:
            learned = self._overlay.learned(observer, self.lake.study_sections)
            return learned.results.get(dataset.id) if dataset.id in learned.current else None
        assignment = self._assignments.get(dataset.id)
        return self._cache.read(assignment.entry(observer), observer.result) if assignment else None

    def run(self) -> Generator[Progress, None, Catalog]:
        marks = self._overlay.marks
        self._assignments = {
            each.id: Assignment.of(self.lake, each, marks[each.id]) for each in self._overlay.scanned.datasets
        }
        entries = {each.entry(observer) for each in self._assignments.values() for observer in OBSERVERS}
        cached = self._cache.names()
        self._cache.drop(cached - entries)
        chosen = [each for id, each in self._assignments.items() if self._only is None or id in self._only]
        try:
            yield from self._pass([each for each in chosen if self._is_due(each, cached)], len(chosen))
        finally:
            self._save()
        cached = self._cache.names() & entries
        for step in STEPS:
            yield from self._take(step, cached)
        if self.read:
            self._cache.trim()
        return self.catalog

    def _is_due(self, assignment: Assignment, cached: set[str]) -> bool:
        facts = self.result(FACTS, assignment.dataset)
        if facts is None or self._again or (facts.sampled and self._all_rows):
            return True
        if assignment.dataset.withheld:
            return False
        return not all(
            self._is_saved(each, assignment) if each.in_catalog else assignment.entry(each) in cached
            for each in OBSERVERS
        )

    def _is_saved(self, observer: Observer[Any], assignment: Assignment) -> bool:
        saved = self.lake.study_sections.get(observer.name, {}).get(assignment.dataset.id)
        return saved is not None and (saved.mark, saved.recipe) == (
            assignment.mark,
            assignment.recipe(observer),
        )

    def _pass(self, due: list[Assignment], total: int) -> Generator[Progress, None, None]:
        # The last is taken first, and small datasets give most for the wait.
        waiting = {each.dataset.id: each for each in sorted(due, key=lambda each: -each.dataset.size)}
        masks = {each.id: masked_names(each.fields) for each in self.catalog.datasets if each.id in waiting}

        def take() -> Assignment | None:
            return waiting.pop(self._wanted() or "", None) or (waiting.popitem()[1] if waiting else None)

        def read(assignment: Assignment) -> Generator[Progress, None, Results]:
            masked = masks.get(assignment.dataset.id, frozenset())
            return read_one(self.lake, self._cache, assignment, masked, all_rows=self._all_rows)

        save_at = time.monotonic() + _SECONDS_BETWEEN_SAVES
        with closing(read_each(take, read, self._workers_for(due))) as outcomes:
            for outcome in outcomes:
                shown = None
                if outcome:
                    assignment, results = outcome
                    self.read += 1
                    for name, result in results.items():
                        self._unsaved.setdefault(name, {})[result.dataset] = result
                    if (now := time.monotonic()) >= save_at or assignment.dataset.id == self._wanted():
                        shown = self._save()
                        took = time.monotonic() - now
                        save_at = now + max(_SECONDS_BETWEEN_SAVES, took * _PAUSE_FOR_A_SAVE)
                yield Progress("Studying", total - len(due) + self.read, total, "datasets", shown)

    def _workers_for(self, due: list[Assignment]) -> int:
        work = sum(each.dataset.size + _BYTES_A_DATASET_COSTS for each in due)
        most = self.lake.settings.jobs or min(_MOST_WORKERS, os.cpu_count() or 1)
        return min(most, 1 + work // _BYTES_WORTH_A_WORKER)

    def _take(self, step: Step[Any], cached: set[str]) -> Generator[Progress, None, None]:
        facts = self.lake.study_sections.get(FACTS.name, {})
        basis = (
            [
                (id, each.mark, id in facts and bytes(facts[id].value))
                for id, each in self._assignments.items()
            ],
            sorted(cached),
            step.inputs and step.inputs(self),
        )
        recipe = digest((catalog_gui.__version__, step.version, basis))
        saved = self.lake.study_sections.get(step.name, {})
        if not self._again and all(id in saved and saved[id].recipe == recipe for id in self._assignments):
            return
        results = yield from step.run(self)
        self._unsaved[step.name] = {
            id: StudyResult(id, each.mark, recipe, Raw(msgspec.json.encode(results.get(id))))
            for id, each in self._assignments.items()
        }
        self._save()

    def _save(self) -> Catalog:
        unsaved, self._unsaved = self._unsaved, {}
        return self.lake.save_study(unsaved) if unsaved else self.catalog
