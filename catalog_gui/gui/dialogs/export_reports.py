"""What an export left out, and what an import of notes could not take."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from catalog_gui.exports.request import LeftOut
from catalog_gui.exports.text import one_line
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import Label, button

if TYPE_CHECKING:
    from catalog_gui.workspace.dictionary_import import ImportConflict, ImportPlan, Skipped
    from catalog_gui.workspace.exporting import Exported

T = TypeVar("T")


class _Report(Dialog):
    def __init__(self, title: str, summary: str, parent: QWidget | None) -> None:
        super().__init__(title, parent)
        self.setMinimumWidth(780)
        self.summary = Label(summary, wrap=True, scale=1.15)
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self._buttons.rejected.connect(self.reject)
        self.body.addWidget(self.summary)
        self.body.addWidget(self._buttons)

    def _add(self, widget: QWidget) -> None:
        self.body.insertWidget(self.body.count() - 1, widget)

    def _add_list(
        self, name: str, hint: str, columns: Sequence[ListColumn[T]], items: Sequence[T]
    ) -> ItemView[T]:
        view = ItemView(PagedModel(columns), name)
        view.rows.set_items(items)
        self._add(Label(hint, tone="muted", wrap=True))
        self._add(view)
        return view


class ExportReport(_Report):
    def __init__(self, exported: "Exported", parent: QWidget | None) -> None:
        super().__init__("Export", exported.summary, parent)
        if exported.advice:
            self._add(Label(exported.advice, wrap=True))
        if exported.left_out:
            columns: list[ListColumn[LeftOut]] = [
                ListColumn("Dataset", lambda each: one_line(each.dataset.name), 30),
                ListColumn("Why it was left out", lambda each: one_line(each.reason)),
            ]
            self.left_out = self._add_list(
                "Left out", "This format can't describe these datasets.", columns, exported.left_out
            )
        folder = QUrl.fromLocalFile(str(exported.path.parent))
        show = button("Show the folder", lambda: QDesktopServices.openUrl(folder))
        self._buttons.addButton(show, QDialogButtonBox.ButtonRole.ActionRole)


class ImportReport(_Report):
    def __init__(self, plan: "ImportPlan", document: Document, parent: QWidget | None) -> None:
        super().__init__("Import notes", plan.summary, parent)
        self._document, self._plan = document, plan
        if plan.conflicts:
            conflict_columns: list[ListColumn[ImportConflict]] = [
                ListColumn("Dataset or field", lambda each: each.subject, 24),
                ListColumn("Note", lambda each: each.edit.key, 11),
                ListColumn("In the catalog", lambda each: one_line(each.in_catalog) or "(empty)"),
                ListColumn("In the workbook", lambda each: one_line(each.in_workbook) or "(empty)"),
            ]
            hint = "These notes were changed on both sides. Select those where the workbook is right."
            self.conflicts = self._add_list("Conflicts", hint, conflict_columns, plan.conflicts)
            self.take = button("Use the workbook's", self._take_selected)
            self.take.setEnabled(False)
            self._buttons.addButton(self.take, QDialogButtonBox.ButtonRole.ActionRole)
            self.conflicts.selection_changed.connect(self._on_selection)
        if plan.skipped:
            skipped_columns: list[ListColumn[Skipped]] = [
                ListColumn("Dataset or field", lambda each: each.subject, 24),
                ListColumn("In the workbook", lambda each: each.cell, 18),
                ListColumn("Why it was skipped", lambda each: each.reason),
            ]
            self.skipped = self._add_list(
                "Skipped", "These edits could not be taken in.", skipped_columns, plan.skipped
            )

    def _on_selection(self) -> None:
        self.take.setEnabled(bool(self.conflicts.selected_items()))

    def _take_selected(self) -> None:
        taken = set(self.conflicts.selected_items())
        self._document.edit_notes([conflict.edit for conflict in taken], "Use the workbook's notes")
        self._plan = self._plan.settling(taken)
        self.summary.setText(self._plan.summary)
        self.conflicts.rows.set_items(self._plan.conflicts)
        self.conflicts.empty_text = "No conflicts are left."
        self._on_selection()
