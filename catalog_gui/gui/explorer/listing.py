"""All that the explorer needs of one snapshot, worked out off the UI thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from catalog_gui.gui.explorer.branches import Branch, dataset_branches, file_branches
from catalog_gui.gui.phrases import holds_words
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.history import Change
from catalog_gui.store.search import Hit, SearchIndex


@dataclass(frozen=True)
class Listing:
    words: str
    raw: bool
    branches: Sequence[Branch]
    hits: Sequence[Hit]
    changes: dict[str, list[Change]]
    watched: Dataset | None
    heir: Dataset | None  # The watched dataset; or if it is gone, the one that now holds its first file.


class Lister:
    """Keeps a snapshot's search index from one keystroke to the next."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self.catalog)

    def listing(self, words: str, raw: bool, watched: Dataset | None) -> Listing:
        catalog = self.catalog
        hits = self._index.find(words) if words else []
        if raw:
            branches = file_branches(catalog.datasets, catalog.unassigned, words)
        elif words:
            datasets = list({hit.dataset.id: hit.dataset for hit in hits}.values())
            wanted = words.casefold().split()
            branches = dataset_branches(
                datasets, [f for f in catalog.unassigned if holds_words(f.path, wanted)]
            )
        else:
            branches = dataset_branches(catalog.datasets, catalog.unassigned)
        changes: dict[str, list[Change]] = {}
        for change in catalog.changes:
            changes.setdefault(change.id, []).append(change)
        heir = self._heir(watched) if watched else None
        return Listing(words, raw, branches, hits, changes, watched, heir)

    def _heir(self, watched: Dataset) -> Dataset | None:
        datasets = self.catalog.datasets
        if same := next((dataset for dataset in datasets if dataset.id == watched.id), None):
            return same
        paths = [member.entry.path for member in watched.members[:1]]
        holders = [d for path in paths for d in datasets if path.startswith(d.folder) and path in d.files]
        return min(holders, key=lambda dataset: dataset.sheet != watched.sheet, default=None)
