"""The two kinds of part that a study is made of. `study/table.py` lists them.

An *observer* watches one dataset's rows go by, in a worker. A *step* then works on the results for all
datasets. What either keeps in the catalog is laid over the scan's datasets each time that they are shown.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from catalog_gui.content.lake import Lake
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.progress import Progress

if TYPE_CHECKING:
    from catalog_gui.content.rows.stream import Chunk
    from catalog_gui.study.watch import Watch

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Watcher(Protocol[T_co]):
    """It sees masked columns too. When a late value widens a column, a new one sees all rows again."""

    def add(self, chunk: "Chunk") -> None: ...

    def result(self) -> T_co | Generator[Progress, None, T_co]:
        """A generator, if it takes long."""


@dataclass(frozen=True, slots=True)
class Learned(Generic[T]):
    """What the catalog holds of one part, by the datasets' ids."""

    results: Mapping[str, T]
    current: Set[str]  # Those whose files are still as they were then.

    def still_true(self) -> Iterator[tuple[str, T]]:
        return ((id, result) for id, result in self.results.items() if id in self.current)


@dataclass(frozen=True, kw_only=True, eq=False)
class StudyPart(Generic[T]):
    """Its functions are a module's own, and no lambdas, since they are sent to workers."""

    name: str  # Catalogs store it.
    result: type[T]  # For one dataset. Catalogs store it as JSON, so a new attribute needs a default.
    version: int = 1  # Raise it to have all results made again.
    # Gets a dataset that has a result, and whether that is current. The steward's notes come on top.
    under_notes: Callable[[Dataset, T, bool], Dataset] | None = None
    over_notes: Callable[[Catalog, Learned[T]], Catalog] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Observer(StudyPart[T]):
    watcher: Callable[["Watch", Any], Watcher[T]]  # Given the `options`. It imports Arrow when it is called.
    # False keeps the result in the cache. The catalog may hold no cell value, nor a hash of one.
    in_catalog: bool = False
    minds_masks: bool = False  # Its entry in the cache goes when a column is masked or unmasked.
    options: Callable[[Lake, Dataset], object] | None = None  # When they change, the rows are read again.


class Observed(Protocol):
    """What a step works on."""

    @property
    def lake(self) -> Lake: ...

    @property
    def catalog(self) -> Catalog:
        """With the notes, and with what the observers and the earlier steps have learned."""

    def result(self, observer: Observer[T], dataset: Dataset) -> T | None:
        """None where its rows were not read. Each call decodes it anew, so that memory stays small."""

    def may_read(self, root: Root) -> bool:
        """Not one that is away, nor a bucket unless the steward asked."""

    def earlier(self, part: StudyPart[T]) -> Mapping[str, T]:
        """What the catalog has of a part so far, current or not."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Step(StudyPart[T]):
    """It runs on the study's thread, unless no dataset has changed, nor its `inputs`."""

    run: Callable[[Observed], Generator[Progress, None, Mapping[str, T]]]  # Results by the datasets' ids.
    holds_names: bool = True  # Its results then go as soon as a scan finds other fields.
    inputs: Callable[[Observed], object] | None = None
