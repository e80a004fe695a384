"""Lays what studies have learned over what a scan found."""

from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.store.state import State
from catalog_gui.store.studies import Section, Sections, StudyResult
from catalog_gui.study.facts import FACTS
from catalog_gui.study.marks import have_same_names, mark_of
from catalog_gui.study.parts import Learned, StudyPart
from catalog_gui.study.table import OBSERVERS, STEPS

T = TypeVar("T")


class StudyOverlay:
    """For one state of the catalog. Only the sections that changed are decoded again."""

    def __init__(self, scanned: State) -> None:
        self.scanned = scanned
        self._marks: dict[str, str] = {}
        self._decoded: dict[str, tuple[Section, Learned[Any]]] = {}

    @cached_property
    def marks(self) -> dict[str, str]:
        return {dataset.id: self.mark(dataset) for dataset in self.scanned.datasets}

    def mark(self, dataset: Dataset) -> str:
        """Of one of the scanned datasets, without the wait for all the others'."""
        if dataset.id not in self._marks:
            self._marks[dataset.id] = mark_of(dataset)
        return self._marks[dataset.id]

    def learned(self, part: StudyPart[T], sections: Sections) -> Learned[T]:
        if not (section := sections.get(part.name)):
            return Learned({}, frozenset())
        known = self._decoded.get(part.name)
        if known is None or known[0] is not section:
            known = self._decoded[part.name] = section, self._decode(part, section)
        return known[1]

    def under_notes(self, sections: Sections) -> State:
        datasets = self.scanned.datasets
        for part in (*OBSERVERS, *STEPS):
            if (lay := part.under_notes) and (learned := self.learned(part, sections)).results:
                results, current = learned.results, learned.current
                datasets = tuple(
                    lay(each, results[each.id], each.id in current) if each.id in results else each
                    for each in datasets
                )
        return self.scanned if datasets is self.scanned.datasets else replace(self.scanned, datasets=datasets)

    def over_notes(self, catalog: Catalog, sections: Sections) -> Catalog:
        for part in (*OBSERVERS, *STEPS):
            if part.over_notes:
                catalog = part.over_notes(catalog, self.learned(part, sections))
        return catalog

    def pruned(self, sections: Sections) -> Sections:
        """Without the names of what is gone: a folder may have been excluded, or a header have been a row."""
        marks = self.marks
        nameless = {step.name for step in STEPS if not step.holds_names}

        def is_outdated(result: StudyResult) -> bool:
            return result.dataset not in marks or not have_same_names(result.mark, marks[result.dataset])

        outdated = {
            name: {id for id, each in section.items() if is_outdated(each)}
            for name, section in sections.items()
        }

        def stays(name: str, result: StudyResult) -> bool:
            if name == FACTS.name:  # They name files, and columns that no scan knows.
                return result.mark == marks.get(result.dataset)
            if name in nameless or not outdated[name]:
                return result.dataset in marks
            texts = bytes(result.value).decode().split('"')  # A join names another dataset's fields.
            return outdated[name].isdisjoint((result.dataset, *texts))

        return {
            name: {id: each for id, each in section.items() if stays(name, each)}
            for name, section in sections.items()
        }

    def _decode(self, part: StudyPart[T], section: Section) -> Learned[T]:
        decoder = msgspec.json.Decoder(part.result | None)  # A step has null where it found nothing.
        results, current = {}, set()
        for id, stored in section.items():
            if id in self.marks:
                with suppress(msgspec.ValidationError):  # Another release's: the next study replaces it.
                    if (result := decoder.decode(stored.value)) is not None:
                        results[id] = result
                    if stored.mark == self.marks[id]:
                        current.add(id)
        return Learned(results, current)
