"""Keys and joins as parts of a study. The window imports this, so NumPy is imported only at work."""

from collections.abc import Generator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog_gui.content.lake import Lake
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.keys import FoundKeys, Link
from catalog_gui.model.progress import Progress
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.names import Words, dataset_stem
from catalog_gui.study.keys.sketches import Sketch
from catalog_gui.study.parts import Learned, Observed, Observer, Step, Watcher

if TYPE_CHECKING:
    from catalog_gui.study.watch import Watch


def _stem(_: Lake, dataset: Dataset) -> Words:
    return dataset_stem(dataset.name)


def _watcher(watch: "Watch", stem: Words) -> Watcher[Sketch]:
    from catalog_gui.study.keys.watcher import SketchWatcher

    return SketchWatcher(watch, stem)


def _search(observed: Observed) -> Generator[Progress, None, dict[str, FoundKeys]]:
    from catalog_gui.study.keys.search import JoinSearch

    return JoinSearch(observed, SKETCHES).run()


def _stated(observed: Observed) -> object:
    """A key that the steward chose changes what may be referred to, and a join needs measuring."""
    book = KeyBook(replace(observed.catalog, found_keys={}))
    return [join.link for join in book.joins], [book.key(id) for id in book.datasets]


def _laid_over(catalog: Catalog, learned: Learned[FoundKeys]) -> Catalog:
    """When files change, the proposals stay until the next study, but their figures go."""

    def holds(link: Link) -> bool:
        return link.child in learned.current and link.parent in learned.current

    def without_stale_figures(keys: FoundKeys) -> FoundKeys:
        joins = tuple(join if holds(join.link) else replace(join, match=None) for join in keys.joins)
        return replace(keys, joins=joins, measured=tuple(each for each in keys.measured if holds(each.link)))

    found = learned.results
    if len(learned.current) < len(found):
        found = {id: without_stale_figures(keys) for id, keys in found.items()}
    return replace(catalog, found_keys=found) if found else catalog


SKETCHES = Observer(name="sketch", result=Sketch, watcher=_watcher, options=_stem, minds_masks=True)
KEYS = Step(name="keys", result=FoundKeys, run=_search, inputs=_stated, over_notes=_laid_over)
