"""Merging a colleague's catalog, and what the window says when a sync has touched this one."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QAbstractButton, QMessageBox, QWidget

from catalog_gui.gui.actions.catalog import CATALOGS
from catalog_gui.gui.dialogs.note_conflicts import NoteConflictsDialog
from catalog_gui.gui.document import NOTES_QUEUE, Document
from catalog_gui.gui.widgets.parts import show_message
from catalog_gui.gui.widgets.prompts import choose_path

if TYPE_CHECKING:
    from catalog_gui.workspace.merging import Merged
    from catalog_gui.workspace.notices import Notice

_INFORMATION = QMessageBox.Icon.Information


def choose_catalog_to_merge(document: Document, parent: QWidget) -> None:
    choose_path(parent, "Merge a catalog", lambda path: merge_catalog(document, path, parent), CATALOGS)


def merge_catalog(document: Document, path: Path, parent: QWidget) -> None:
    workspace = document.workspace

    def report(merged: "Merged") -> None:
        document.offer_undo(merged.intake, f"Merge {path.name}")
        document.catch_up()
        document.said.emit(merged.summary)
        _offer_choices(document, parent)
        if merged.disagreements:
            show_message(parent, "\n\n".join(merged.disagreements), icon=_INFORMATION)

    document.run(lambda: workspace.merge(path), report, label="Merging", queue=NOTES_QUEUE)


def _offer_choices(document: Document, parent: QWidget) -> None:
    if document.catalog.conflicts:
        NoteConflictsDialog(document, parent).open()


def tell(document: Document, parent: QWidget, notice: "Notice") -> None:
    def offer(title: str, act: Callable[[], object], otherwise: str, *, advised: bool) -> QAbstractButton:
        box = show_message(parent, notice.text, icon=_INFORMATION)
        other = box.button(QMessageBox.StandardButton.Ok)
        other.setText(otherwise)
        action = box.addButton(title, QMessageBox.ButtonRole.ActionRole)
        action.clicked.connect(lambda: act())
        box.setEscapeButton(other)
        if advised:
            box.setDefaultButton(action)
        return other

    if notice.restored:
        document.offer_undo(notice.restored, "Bring back my edits")
        keep = offer("Undo", document.undo_stack.undo, "Keep them", advised=False)
        keep.clicked.connect(lambda: _offer_choices(document, parent))
    elif copy := notice.copy:
        offer("Merge it", lambda: merge_catalog(document, copy, parent), "Not now", advised=True)
    else:
        show_message(parent, notice.text)


def may_abandon(document: Document, parent: QWidget) -> bool:
    """Asks first, if notes were typed that neither the catalog nor the journal could take."""
    if not (document.is_open and document.workspace.holds_the_only_copy):
        return True
    text = "Some notes could not be saved anywhere. To keep them, cancel and use File > Save catalog as."
    buttons = QMessageBox.StandardButton
    chosen = QMessageBox.warning(parent, "Catalog Explorer", text, buttons.Discard | buttons.Cancel)
    return chosen == buttons.Discard
