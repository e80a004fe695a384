"""Finds the dataset or the field that a user names."""

from collections.abc import Callable, Iterable

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Unassigned
from catalog_gui.model.errors import UserError
from catalog_gui.model.schema import FieldPath, walk_fields
from catalog_gui.model.titles import titled, titles_of
from catalog_gui.model.wording import some_of

_MOST_LISTED = 5


def dataset_named(catalog: Catalog, wanted: str) -> Dataset:
    """By id, by name, by `ROOT/name`, by `path/name` or by path; failing those, in any letter case."""
    spellings: tuple[Callable[[Dataset], str], ...] = (
        lambda dataset: dataset.id,
        lambda dataset: dataset.name,
        lambda dataset: f"{catalog.root_of(dataset).name}/{dataset.name}",
        lambda dataset: f"{dataset.folder}/{dataset.name}",
        lambda dataset: catalog.shown_path(dataset.root, f"{dataset.folder}/{dataset.name}"),
        catalog.path_in_root,
        catalog.path_of,
    )
    for fold in (str, _folded):
        for spelling in spellings if wanted else ():
            found = [dataset for dataset in catalog.datasets if fold(spelling(dataset)) == fold(wanted)]
            if len(found) == 1:
                return found[0]
            if len({each.root for each in found}) == len(found) > 1:
                names = " or ".join(f"{catalog.root_of(each).name}/{each.name}" for each in found)
                raise UserError(f'"{wanted}" is in {len(found)} roots; say {names}.')
            if found:
                choices = (
                    f"{dataset.id} ({dataset.files[0] if dataset.members else dataset.folder})"
                    for dataset in found[:_MOST_LISTED]
                )
                raise UserError(
                    f'"{wanted}" names {len(found)} datasets; give an id, such as {", ".join(choices)}.'
                )
    advice = _nearest(wanted, map(catalog.name_of, catalog.datasets))
    if unscanned := [root.name for root in catalog.roots if not root.is_scanned]:
        advice = f"; scan {some_of(unscanned)} first{advice}"
    raise UserError(f'There is no dataset "{wanted}"{advice}.')


def unread_files_at(catalog: Catalog, wanted: str) -> list[Unassigned]:
    """The data that we can't read: that file, or those in that folder of one root."""
    wanted = _folded(wanted.replace("\\", "/")).removeprefix("./").rstrip("/")
    files = [file for file in catalog.unassigned if file.takes_notes]

    def inside(path: Callable[[Unassigned], str]) -> list[Unassigned]:
        return [file for file in files if f"{_folded(path(file))}/".startswith(f"{wanted}/")]

    found = inside(lambda file: catalog.shown_path(file.root, file.path)) or inside(lambda file: file.path)
    if len(roots := dict.fromkeys(file.root for file in found)) > 1:
        paths = " or ".join(catalog.shown_path(root, wanted) for root in roots)
        raise UserError(f'"{wanted}" is in {len(roots)} roots; say {paths}.')
    namesakes = [file for file in files if _folded(file.path.rpartition("/")[2]) == wanted]
    return found or (namesakes if len(namesakes) == 1 else [])


def field_named(dataset: Dataset, wanted: str) -> FieldPath:
    """A nested field is written with dots."""
    titles = titles_of(dataset)
    paths = sorted((path for path, _ in walk_fields(dataset.fields)), key=len)
    for fold in (str, _folded):
        for path in paths:
            if fold(wanted) in (fold(".".join(path)), fold(".".join(titled(path, titles)))):
                return path
    raise UserError(f'{dataset.name} has no field "{wanted}"{_nearest(wanted, map(".".join, paths))}.')


def _folded(text: str) -> str:
    from unicodedata import normalize

    return normalize("NFC", text).strip().casefold()


def _nearest(wanted: str, names: Iterable[str]) -> str:
    from difflib import get_close_matches

    known = list(names)
    # Namesakes are told apart in brackets, and are nearer than any other spelling.
    if namesakes := [f'"{name}"' for name in known if _folded(name).startswith(f"{_folded(wanted)} (")]:
        return f"; say {' or '.join(namesakes[:_MOST_LISTED])}"
    close = get_close_matches(wanted, known, n=1)
    return f'; the nearest is "{close[0]}"' if close else ""
