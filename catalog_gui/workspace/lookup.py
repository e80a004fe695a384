"""Finds the dataset or the field that a user names."""

from collections.abc import Callable, Iterable

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.schema import FieldPath, walk_fields

_MOST_LISTED = 5


def dataset_named(catalog: Catalog, wanted: str) -> Dataset:
    """By id, by name, by `path/name` or by path; failing those, in any letter case."""
    spellings: tuple[Callable[[Dataset], str], ...] = (
        lambda dataset: dataset.id,
        lambda dataset: dataset.name,
        lambda dataset: f"{dataset.folder}/{dataset.name}",
        catalog.path_of,
    )
    for fold in (str, _folded):
        for spelling in spellings if wanted else ():
            found = [dataset for dataset in catalog.datasets if fold(spelling(dataset)) == fold(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                choices = (
                    f"{dataset.id} ({dataset.files[0] if dataset.members else dataset.folder})"
                    for dataset in found[:_MOST_LISTED]
                )
                raise UserError(
                    f'"{wanted}" names {len(found)} datasets; give an id, such as {", ".join(choices)}.'
                )
    advice = _nearest(wanted, (dataset.name for dataset in catalog.datasets))
    raise UserError(f'There is no dataset "{wanted}"{advice}.')


def unread_files_at(catalog: Catalog, wanted: str) -> list[str]:
    """The paths of the data that we can't read: that file, or those in that folder."""
    wanted = _folded(wanted.replace("\\", "/")).removeprefix("./").rstrip("/")
    paths = [file.path for file in catalog.unassigned if file.takes_notes]
    inside = [path for path in paths if f"{_folded(path)}/".startswith(f"{wanted}/")]
    namesakes = [path for path in paths if _folded(path.rpartition("/")[2]) == wanted]
    return inside or (namesakes if len(namesakes) == 1 else [])


def field_named(dataset: Dataset, wanted: str) -> FieldPath:
    """A nested field is written with dots."""
    paths = sorted((path for path, _ in walk_fields(dataset.fields)), key=len)
    for fold in (str, _folded):
        for path in paths:
            if fold(".".join(path)) == fold(wanted):
                return path
    raise UserError(f'{dataset.name} has no field "{wanted}"{_nearest(wanted, map(".".join, paths))}.')


def _folded(text: str) -> str:
    from unicodedata import normalize

    return normalize("NFC", text).strip().casefold()


def _nearest(wanted: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(wanted, list(names), n=1)
    return f'; the nearest is "{close[0]}"' if close else ""
