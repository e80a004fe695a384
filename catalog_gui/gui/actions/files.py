"""What can be done with any file or folder of the catalog."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import MEMBER_SEPARATOR
from catalog_gui.model.location import Location


def add_path_actions(menu: QMenu, document: Document, paths: Sequence[tuple[str, str]]) -> None:
    """Each path comes after its root's key."""
    catalog = document.catalog
    if len(paths) == 1 and not (base := catalog.root_at(paths[0][0]).location).is_remote:
        menu.addAction("Re&veal in file manager", lambda: _reveal(document, base, paths[0][1]))

    def copy_paths() -> None:
        document.run(
            lambda: "\n".join(str(catalog.root_at(root).location / path) for root, path in paths),
            lambda text: copy(document, text, "path" if len(paths) == 1 else "paths"),
        )

    menu.addAction("Copy &path" if len(paths) == 1 else "Copy &paths", copy_paths)


def teach(document: Document, root: str, path: str, parent: QWidget, dataset: Dataset | None = None) -> None:
    """Opens the file's grid where it has one, and else the form. `dataset` picks a workbook's sheet."""
    from catalog_gui.gui.dialogs.classifier.dialog import edit_classifiers
    from catalog_gui.gui.dialogs.header import choose_header, has_grid

    catalog = document.catalog

    def grid() -> tuple[Dataset, Member] | None:
        near = (each for each in catalog.within(root).datasets if path.startswith(each.folder))
        held = ((d, m) for d in ([dataset] if dataset else near) for m in d.members if m.entry.path == path)
        return next((each for each in held if has_grid(each[1])), None)

    def show(found: tuple[Dataset, Member] | None) -> None:
        if found:
            choose_header(document, *found, parent)
        else:
            edit_classifiers(document, parent, path, root)

    document.run(grid, show, key="teach", owner=parent)


def copy(document: Document, text: str, what: str) -> None:
    QGuiApplication.clipboard().setText(text)
    document.said.emit(f"Copied the {what}.")


def _reveal(document: Document, base: Location, path: str) -> None:
    target = Path(str(base / f"{path}/".partition(MEMBER_SEPARATOR)[0]))

    def folder_to_open() -> Path | None:
        if not target.exists():
            raise UserError(f"{target} is not there any more; rescan, or point the catalog at its new place.")
        if sys.platform == "linux":
            return target if target.is_dir() else target.parent
        command = ["explorer", "/select,"] if sys.platform == "win32" else ["open", "-R"]
        subprocess.run([*command, str(target)], check=False)
        return None

    def open_folder(folder: Path | None) -> None:
        if folder and not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
            raise UserError(f"No file manager could be started; the folder is {folder}.")

    document.run(folder_to_open, open_folder)
