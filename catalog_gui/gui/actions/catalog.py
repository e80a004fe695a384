"""The File menu's work: what is opened, and where the catalog is kept."""

from collections.abc import Generator
from pathlib import Path

from PySide6.QtWidgets import QWidget

from catalog_gui.gui.document import NOTES_QUEUE, Document
from catalog_gui.gui.widgets.prompts import choose_path
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.progress import Progress
from catalog_gui.store.signature import CATALOG_SUFFIX
from catalog_gui.workspace.user_data import data_folder

CATALOGS = f"Catalogs (*{CATALOG_SUFFIX})"
_SAMPLE = "Sample lake"


def open_folder(document: Document, parent: QWidget) -> None:
    choose_path(parent, "Open folder", lambda path: document.open(str(path)))


def open_file(document: Document, parent: QWidget) -> None:
    kinds = f"{CATALOGS};;All files (*)"
    choose_path(parent, "Open catalog or data file", lambda path: document.open(str(path)), kinds)


def open_bucket(document: Document, parent: QWidget) -> None:
    from catalog_gui.gui.dialogs.connection import choose_bucket

    if root := choose_bucket(parent):
        document.open(root)


def open_sample(document: Document) -> None:
    folder = data_folder() / _SAMPLE

    def write() -> Generator[Progress, None, None]:
        import shutil

        from catalog_gui.workspace.sample import write_sample

        if not folder.exists():
            draft = folder.with_name("Sample lake.part")  # So that a cancel leaves no half of a lake.
            shutil.rmtree(draft, ignore_errors=True)
            yield from write_sample(draft)
            draft.rename(folder)

    document.run(write(), lambda _: document.open(str(folder)), label="Writing the sample lake", key="open")


def awaits_a_bad_day(document: Document, dataset: Dataset) -> bool:
    """Whether it is a feed of the sample lake that `deliver_to_sample` would add to."""
    if Path(document.catalog.root_of(dataset).address) != data_folder() / _SAMPLE:
        return False
    from catalog_gui.demo.company import bad_deliveries

    return any(
        file.belongs_to[0][0] == dataset.name and file.path not in dataset.files for file in bad_deliveries()
    )


def deliver_to_sample(document: Document) -> None:
    from catalog_gui.workspace.sample import deliver_a_bad_day

    document.run(lambda: deliver_a_bad_day(data_folder() / _SAMPLE), lambda _: document.scan())


def save_as(document: Document, parent: QWidget) -> None:
    workspace = document.workspace

    def save(path: Path) -> None:
        document.run(
            lambda: workspace.save_as(path),
            lambda _: document.said.emit(f"Saved as {path}. Your changes now go to that file."),
            label="Saving",
            queue=NOTES_QUEUE,
            on_end=document.publish,
        )

    choose_path(parent, "Save catalog as", save, CATALOGS, f"{document.catalog.name}{CATALOG_SUFFIX}")


def save_copy(document: Document, parent: QWidget) -> None:
    workspace = document.workspace

    def save(path: Path) -> None:
        said = f"Saved a copy as {path}. When it comes back, choose File › Import › Merge a catalog."
        document.run(
            lambda: workspace.save_copy(path),
            lambda _: document.said.emit(said),
            label="Saving",
            queue=NOTES_QUEUE,
        )

    choose_path(parent, "Save a copy", save, CATALOGS, f"{document.catalog.name} copy{CATALOG_SUFFIX}")
