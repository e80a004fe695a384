"""The steward's last word on grouping. Each correction becomes a setting, and one step of Undo."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.note_editing import ask_text
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import counted


def merge(document: Document, datasets: Sequence[Dataset], parent: QWidget) -> None:
    from catalog_gui.detection.corrections import merged

    def apply(name: str) -> None:
        settings, catalog = document.settings, document.catalog
        _correct(document, lambda: merged(settings, datasets, name, catalog=catalog), "Merge")

    prompt = (
        f"The {counted(len(datasets), 'dataset')} become one, files that arrive later included. Its name:"
    )
    ask_text(parent, "Merge", prompt, _own_name(document, datasets[0]), apply)


def split(document: Document, dataset: Dataset, paths: Sequence[str], parent: QWidget) -> None:
    from catalog_gui.detection import corrections

    def apply(name: str) -> None:
        settings, catalog = document.settings, document.catalog
        _correct(
            document, lambda: corrections.split(settings, dataset, paths, name, catalog=catalog), "Split"
        )

    prompt = f"Name of the new dataset for {counted(len(paths), 'file')} of {dataset.name}:"
    ask_text(parent, "Split", prompt, f"{_own_name(document, dataset)} 2", apply)


def rename(document: Document, dataset: Dataset, parent: QWidget) -> None:
    from catalog_gui.detection.corrections import renamed

    def apply(name: str) -> None:
        settings, catalog = document.settings, document.catalog
        if name != _own_name(document, dataset):
            _correct(document, lambda: renamed(settings, dataset, name, catalog=catalog), "Rename")

    prompt = "New name in the catalog. No file is renamed."
    ask_text(parent, "Rename", prompt, _own_name(document, dataset), apply)


def exclude(document: Document, datasets: Sequence[Dataset]) -> None:
    from catalog_gui.detection.corrections import excluded

    settings, catalog = document.settings, document.catalog
    _correct(document, lambda: excluded(settings, datasets, catalog=catalog), "Exclude")


def mark_as_snapshots(document: Document, dataset: Dataset, on: bool) -> None:
    from catalog_gui.detection.corrections import marked_as_snapshots

    settings, catalog = document.settings, document.catalog
    label = "Mark as snapshots" if on else "Unmark as snapshots"
    _correct(document, lambda: marked_as_snapshots(settings, dataset, on, catalog=catalog), label)


def _own_name(document: Document, dataset: Dataset) -> str:
    return dataset.name.removeprefix(document.settings.prefix)


def _correct(document: Document, correction: Callable[[], Settings], label: str) -> None:
    def apply(settings: Settings) -> None:
        document.apply_settings(settings, label)
        document.said.emit(f"{label}: saved in the settings. Undo takes it back.")

    document.run(correction, apply, label="Working out the rule")
