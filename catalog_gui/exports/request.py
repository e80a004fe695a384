"""What every target is given, and what it gives back."""

from collections.abc import Callable, Generator
from pathlib import Path
from typing import TypeVar

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.progress import Progress
from catalog_gui.model.value import Value

T = TypeVar("T")
_DATASETS_BETWEEN_REPORTS = 25


class Request(Value, frozen=True):
    catalog: Catalog  # Cut down to the selection.
    whole: Catalog  # For targets that must know what else lies in a dataset's folder.
    path: Path


class LeftOut(Value, frozen=True):
    dataset: Dataset
    reason: str


class Rendered(Value, frozen=True):
    content: bytes
    left_out: tuple[LeftOut, ...] = ()
    advice: str | None = None  # What the user must know to load the file.


class Inexpressible(Exception):
    """The target can't describe this dataset truthfully. The message is a clause about the dataset."""


Rendering = Generator[Progress, None, Rendered]


def each_dataset(
    catalog: Catalog, render: Callable[[Dataset], T]
) -> Generator[Progress, None, tuple[list[T], tuple[LeftOut, ...]]]:
    parts, left_out = [], []
    for done, dataset in enumerate(catalog.datasets):
        if done % _DATASETS_BETWEEN_REPORTS == 0:
            yield Progress("Exporting", done, len(catalog.datasets), "datasets")
        try:
            parts.append(render(dataset))
        except Inexpressible as error:
            left_out.append(LeftOut(dataset, str(error)))
    return parts, tuple(left_out)
