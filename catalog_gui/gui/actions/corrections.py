"""The steward's last word on grouping. Each correction becomes a setting, and one step of Undo."""

import posixpath
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.prompts import ask_text
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import MEMBER_SEPARATOR
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import counted
from catalog_gui.paths.constant_part import constant_part
from catalog_gui.paths.tokens import stem
from catalog_gui.sources.filters import literal_glob


def merge(document: Document, datasets: Sequence[Dataset], parent: QWidget) -> None:
    from catalog_gui.detection.corrections.edits import merged

    def apply(name: str) -> None:
        _correct(document, datasets[0].root, merged, (datasets, name), "Merge", f"Merged {count} into {name}")

    count = counted(len(datasets), "dataset")
    prompt = f"The {count} become one, files that arrive later included. Its name:"
    folder = posixpath.basename(posixpath.commonpath([dataset.folder for dataset in datasets]))
    files = [member.entry.name for each in datasets for member in (each.members[0], each.members[-1])]
    stems = set(map(stem, files))
    shared = stems.pop() if len(stems) == 1 else constant_part(files) or folder
    ask_text(parent, "Merge", prompt, shared or _own_name(document, datasets[0]), apply)


def split(document: Document, dataset: Dataset, paths: Sequence[str], parent: QWidget) -> None:
    from catalog_gui.detection.corrections import edits

    def apply(name: str) -> None:
        _correct(document, dataset.root, edits.split, (dataset, paths, name), "Split", f"Split off {name}")

    prompt = f"Name of the new dataset for {counted(len(paths), 'file')} of {dataset.name}:"
    ask_text(parent, "Split", prompt, f"{_own_name(document, dataset)} 2", apply)


def rename(document: Document, dataset: Dataset, parent: QWidget) -> None:
    from catalog_gui.detection.corrections.edits import renamed

    def apply(name: str) -> None:
        if name != _own_name(document, dataset):
            _correct(document, dataset.root, renamed, (dataset, name), "Rename", f"Renamed to {name}")

    prompt = "New name in the catalog. No file is renamed."
    ask_text(parent, "Rename", prompt, _own_name(document, dataset), apply)


def exclude(document: Document, datasets: Sequence[Dataset]) -> None:
    from catalog_gui.detection.corrections.edits import excluded

    for root, own in grouped(datasets, lambda dataset: dataset.root).items():
        _correct(document, root, excluded, (own,), "Exclude", f"Excluded {counted(len(own), 'dataset')}")


def offer_to_exclude_folder(menu: QMenu, document: Document, root: str, folder: str | None) -> bool:
    """False for no folder, or one in an archive."""
    if not folder or MEMBER_SEPARATOR in f"{folder}/":
        return False
    menu.addAction(
        "&Exclude the whole folder",
        lambda: _exclude_globs(document, root, [f"{literal_glob(folder)}/"], folder),
    )
    return True


def offer_to_exclude_files(menu: QMenu, document: Document, root: str, paths: Sequence[str]) -> None:
    what = paths[0].rpartition("/")[2] if len(paths) == 1 else counted(len(paths), "file")
    menu.addAction(
        "&Exclude from the catalog", lambda: _exclude_globs(document, root, map(literal_glob, paths), what)
    )


def _exclude_globs(document: Document, root: str, globs: Iterable[str], what: str) -> None:
    settings = document.settings_of(root)
    document.correct(
        lambda: replace(settings, exclude=tuple(dict.fromkeys((*settings.exclude, *globs)))),
        "Exclude",
        f"Excluded {what}",
        root,
    )


def mark_as_snapshots(document: Document, dataset: Dataset, on: bool) -> None:
    from catalog_gui.detection.corrections.edits import marked_as_snapshots

    label = "Mark as snapshots" if on else "Unmark as snapshots"
    done = f"{dataset.name} {'now' if on else 'no longer'} counts as snapshots"
    _correct(document, dataset.root, marked_as_snapshots, (dataset, on), label, done)


def _correct(
    document: Document,
    root: str,
    edit: Callable[..., Settings],
    what: Sequence[object],
    label: str,
    done: str,
) -> None:
    settings, catalog = document.settings_of(root), document.catalog
    document.correct(lambda: edit(settings, *what, catalog=catalog.within(root)), label, done, root)


def _own_name(document: Document, dataset: Dataset) -> str:
    return dataset.name.removeprefix(document.settings_of(dataset.root).prefix)
