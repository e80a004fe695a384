"""The steward's last word on grouping. Each correction becomes a setting, and one step of Undo."""

import posixpath
from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.prompts import ask_text
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import MEMBER_SEPARATOR
from catalog_gui.model.wording import counted
from catalog_gui.sources.filters import literal_glob


def merge(document: Document, datasets: Sequence[Dataset], parent: QWidget) -> None:
    from catalog_gui.detection.corrections.edits import merged

    def apply(name: str) -> None:
        settings, catalog = document.settings, document.catalog
        document.correct(
            lambda: merged(settings, datasets, name, catalog=catalog),
            "Merge",
            f"Merged {count} into {name}",
        )

    count = counted(len(datasets), "dataset")
    prompt = f"The {count} become one, files that arrive later included. Its name:"
    folder = posixpath.basename(posixpath.commonpath([dataset.folder for dataset in datasets]))
    ask_text(parent, "Merge", prompt, folder or _own_name(document, datasets[0]), apply)


def split(document: Document, dataset: Dataset, paths: Sequence[str], parent: QWidget) -> None:
    from catalog_gui.detection.corrections import edits

    def apply(name: str) -> None:
        settings, catalog = document.settings, document.catalog
        document.correct(
            lambda: edits.split(settings, dataset, paths, name, catalog=catalog),
            "Split",
            f"Split off {name}",
        )

    prompt = f"Name of the new dataset for {counted(len(paths), 'file')} of {dataset.name}:"
    ask_text(parent, "Split", prompt, f"{_own_name(document, dataset)} 2", apply)


def rename(document: Document, dataset: Dataset, parent: QWidget) -> None:
    from catalog_gui.detection.corrections.edits import renamed

    def apply(name: str) -> None:
        settings, catalog = document.settings, document.catalog
        if name != _own_name(document, dataset):
            document.correct(
                lambda: renamed(settings, dataset, name, catalog=catalog),
                "Rename",
                f"Renamed to {name}",
            )

    prompt = "New name in the catalog. No file is renamed."
    ask_text(parent, "Rename", prompt, _own_name(document, dataset), apply)


def exclude(document: Document, datasets: Sequence[Dataset]) -> None:
    from catalog_gui.detection.corrections.edits import excluded

    settings, catalog = document.settings, document.catalog
    document.correct(
        lambda: excluded(settings, datasets, catalog=catalog),
        "Exclude",
        f"Excluded {counted(len(datasets), 'dataset')}",
    )


def offer_to_exclude_folder(menu: QMenu, document: Document, folder: str | None) -> bool:
    """False for no folder, or one in an archive."""
    if not folder or MEMBER_SEPARATOR in f"{folder}/":
        return False
    menu.addAction(
        "&Exclude the whole folder", lambda: _exclude_globs(document, [f"{literal_glob(folder)}/"], folder)
    )
    return True


def offer_to_exclude_files(menu: QMenu, document: Document, paths: Sequence[str]) -> None:
    what = paths[0].rpartition("/")[2] if len(paths) == 1 else counted(len(paths), "file")
    menu.addAction(
        "&Exclude from the catalog", lambda: _exclude_globs(document, map(literal_glob, paths), what)
    )


def _exclude_globs(document: Document, globs: Iterable[str], what: str) -> None:
    settings = document.settings
    document.correct(
        lambda: replace(settings, exclude=tuple(dict.fromkeys((*settings.exclude, *globs)))),
        "Exclude",
        f"Excluded {what}",
    )


def mark_as_snapshots(document: Document, dataset: Dataset, on: bool) -> None:
    from catalog_gui.detection.corrections.edits import marked_as_snapshots

    settings, catalog = document.settings, document.catalog
    label = "Mark as snapshots" if on else "Unmark as snapshots"
    document.correct(
        lambda: marked_as_snapshots(settings, dataset, on, catalog=catalog),
        label,
        f"{dataset.name} {'now' if on else 'no longer'} counts as snapshots",
    )


def _own_name(document: Document, dataset: Dataset) -> str:
    return dataset.name.removeprefix(document.settings.prefix)
