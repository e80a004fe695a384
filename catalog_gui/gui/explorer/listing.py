"""All that the explorer needs of one snapshot, worked out off the UI thread."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from catalog_gui.gui.explorer.branches import Branch, dataset_branches, file_branches, leaves_of, under_roots
from catalog_gui.gui.explorer.marks import TreeMarks, marks_of
from catalog_gui.gui.phrases import holds_words
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member, Unassigned
from catalog_gui.store.search import Hit, SearchIndex
from catalog_gui.study.briefing import Briefing, briefing_of
from catalog_gui.study.cleanup import Candidate, cleanup_list
from catalog_gui.study.keys.book import KeyBook


@dataclass(frozen=True)
class Listing:
    words: str
    raw: bool
    branches: Sequence[Branch]
    marks: TreeMarks
    hits: Sequence[Hit]
    files: Sequence[Member | Unassigned]  # What a search of the raw folders found.
    briefing: Briefing  # Of the whole catalog.
    keys: KeyBook
    watched: Dataset | None
    heir: Dataset | None  # The watched dataset; or if it is gone, the one that now holds its first file.


class Lister:
    """Keeps what it knows of a snapshot from one keystroke to the next."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self.catalog)

    @cached_property
    def _cleanup(self) -> list[Candidate]:
        return cleanup_list(self.catalog, time.time_ns())

    @cached_property
    def _briefing(self) -> Briefing:
        return self.briefing(self.catalog.datasets, "", None)

    def briefing(self, datasets: Sequence[Dataset], folder: str | None, root: str | None) -> Briefing:
        """By folder, whatever its letter case, and the copies last."""
        roots = {each.key: place for place, each in enumerate(self.catalog.roots)}
        ordered = sorted(datasets, key=lambda d: (bool(d.copy_of), roots.get(d.root, 0), d.folder.casefold()))
        return briefing_of(self.catalog, ordered, folder, root, self._cleanup)

    @cached_property
    def _keys(self) -> KeyBook:
        book = KeyBook(self.catalog)
        book.joins_of()  # It gathers them on first use, which must not be on the UI thread.
        return book

    def listing(self, words: str, raw: bool, watched: Dataset | None) -> Listing:
        catalog = self.catalog
        hits = self._index.find(words) if words and not raw else []
        found, wanted = {hit.dataset.id for hit in hits}, words.casefold().split()

        def branches_of(part: Catalog) -> tuple[Branch, ...]:
            if raw:
                return file_branches(part.datasets, part.unassigned, words)
            if not words:
                return dataset_branches(part.datasets, part.unassigned)
            datasets = [dataset for dataset in part.datasets if dataset.id in found]
            return dataset_branches(datasets, [f for f in part.unassigned if holds_words(f.path, wanted)])

        branches = under_roots(catalog, branches_of, keep_empty=not words)
        files = [leaf.member or leaf.left_out[0] for leaf in leaves_of(branches if raw and words else ())]
        marks = {} if raw else marks_of(branches, self._briefing)
        heir = self._heir(watched) if watched else None
        return Listing(words, raw, branches, marks, hits, files, self._briefing, self._keys, watched, heir)

    def free(self) -> None:
        """For a worker thread, once another has taken its place."""
        if "_index" in vars(self):
            self._index.free()

    def _heir(self, watched: Dataset) -> Dataset | None:
        datasets = [dataset for dataset in self.catalog.datasets if dataset.root == watched.root]
        if same := next((dataset for dataset in datasets if dataset.id == watched.id), None):
            return same
        paths = [member.entry.path for member in watched.members[:1]]
        holders = [d for path in paths for d in datasets if path.startswith(d.folder) and path in d.files]
        return min(holders, key=lambda dataset: dataset.sheet != watched.sheet, default=None)
