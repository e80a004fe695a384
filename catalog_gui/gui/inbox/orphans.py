"""Notes whose dataset or field is gone. They are kept, and come back with it."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from catalog_gui.gui.actions.files import copy
from catalog_gui.gui.dialogs.notes import note_name
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import signature
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, button, row_of
from catalog_gui.model.notes import NoteEdit, Orphan
from catalog_gui.store.notes.edits import note_text


class OrphansPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        columns: list[ListColumn[Orphan]] = [
            ListColumn("Written on", lambda orphan: ".".join((orphan.name, *orphan.note.field)), 22),
            ListColumn("Note", lambda orphan: note_name(orphan.note), 12),
            ListColumn("Value", lambda orphan: note_text(orphan.note.value)),
            ListColumn("Why it is here", lambda orphan: orphan.reason, 20, tone=lambda _: "muted"),
            ListColumn("By", lambda orphan: signature(orphan.note), 24, tone=lambda _: "muted"),
        ]
        self.table = ItemView(PagedModel(columns), "Notes whose dataset or field is gone", sortable=True)
        self.table.setProperty("kind", "flush")
        self.table.selection_changed.connect(self._update_buttons)
        self._buttons = (button("Copy value", self._copy), button("Delete", self._delete))
        hint = ElidedLabel(
            "These notes are kept, and come back when their dataset or field does.", tone="muted"
        )
        bar = row_of(hint, *self._buttons, stretch=hint)
        bar.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(bar)
        layout.addWidget(self.table)

    def refresh(self) -> None:
        self.table.show_items(self._document.catalog.orphans, lambda orphan: orphan.note)
        self._update_buttons()

    def _update_buttons(self) -> None:
        for each in self._buttons:
            each.setEnabled(self.table.selectionModel().hasSelection())

    def _copy(self) -> None:
        values = [note_text(orphan.note.value) for orphan in self.table.selected_items()]
        copy(self._document, "\n".join(values), "note")

    def _delete(self) -> None:
        notes = [orphan.note for orphan in self.table.selected_items()]
        self._document.edit_notes([NoteEdit(n.subject, n.field, n.key, None) for n in notes], "Delete notes")
