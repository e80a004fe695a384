"""Lays what studies have learned over what a scan found."""

from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.store.state import State
from catalog_gui.store.studies import Section, Sections, StudyResult
from catalog_gui.study.facts import FACTS
from catalog_gui.study.marks import mark_of
from catalog_gui.study.parts import Learned, StudyPart
from catalog_gui.study.table import OBSERVERS, STEPS

T = TypeVar("T")


class StudyOverlay:
    """For one state of the catalog. Only the sections that changed are decoded again."""

    def __init__(self, scanned: State) -> None:
        self.scanned = scanned
        self._decoded: dict[str, tuple[Section, Learned[Any]]] = {}

    @cached_property
    def marks(self) -> dict[str, str]:
        return {dataset.id: mark_of(dataset) for dataset in self.scanned.datasets}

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

    def keeps(self, name: str, result: StudyResult) -> bool:
        """Nothing stays of a dataset that is gone, nor the names in lapsed facts: it may be excluded now."""
        mark = self.marks.get(result.dataset)
        return mark == result.mark or (mark is not None and name != FACTS.name)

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
