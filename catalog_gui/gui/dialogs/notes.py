"""Every note on a dataset or a field, with who wrote it and when; and the place to add a property."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui.actions.notes import Place, set_note
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import time_text
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import Column, PagedModel
from catalog_gui.gui.widgets.parts import ElidedLabel, button
from catalog_gui.model.notes import DISMISSED_PREFIX, PROPERTY_PREFIX, Note, NoteEdit
from catalog_gui.store.notes.edits import note_text

_USUAL_PROPERTIES = ("classification", "retention", "source system")


def note_name(note: Note) -> str:
    return note.key.removeprefix(PROPERTY_PREFIX)


def notes_at(document: Document, place: Place) -> list[Note]:
    subject, field = place
    return [
        note
        for note in document.catalog.notes
        if note.subject == subject and note.field == field and not note.key.startswith(DISMISSED_PREFIX)
    ]


class NotesDialog(QDialog):
    def __init__(self, document: Document, place: Place, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._place = document, place
        self.setWindowTitle("Notes and properties")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        columns: list[Column[Note]] = [
            Column("Note", note_name, 16),
            Column("Value", lambda note: note_text(note.value), edit=self._edit),
            Column("By", lambda note: note.author, 12, tone=lambda _: "muted"),
            Column("When", lambda note: time_text(note.time), 18, tone=lambda _: "muted"),
        ]
        self.table = ItemView(PagedModel(columns), "Notes")
        self.table.empty_text = "No notes yet. Add a property below, such as how long this data is kept."
        self.name = QComboBox()
        self.name.setEditable(True)
        self.name.setAccessibleName("Name of the property")
        used = {note_name(note) for note in document.catalog.notes if note.key.startswith(PROPERTY_PREFIX)}
        self.name.addItems(sorted(used.union(_USUAL_PROPERTIES)))
        self.name.setMinimumWidth(170)
        self.value = QLineEdit()
        self.value.setPlaceholderText("Value")
        self.value.setAccessibleName("Value of the property")
        self.value.returnPressed.connect(self.add_property)
        self._remove_button = button("Remove selected", self._remove)

        adding = QHBoxLayout()
        adding.addWidget(self.name)
        adding.addWidget(self.value, 1)
        adding.addWidget(button("Add property", self.add_property, icon="plus"))
        buttons = QDialogButtonBox()
        buttons.addButton(self._remove_button, QDialogButtonBox.ButtonRole.ResetRole)
        buttons.addButton(button("Close", self.accept), QDialogButtonBox.ButtonRole.ActionRole)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addWidget(ElidedLabel(title, scale=1.2))
        layout.addWidget(self.table)
        layout.addLayout(adding)
        layout.addWidget(buttons)
        self.resize(680, 380)
        self.value.setFocus()
        document.changed.connect(self._refresh)
        self.table.selection_changed.connect(self._refresh)
        self._refresh()

    def add_property(self) -> None:
        name = self.name.currentText().strip()
        if not name:
            self.name.setFocus()
        elif self.value.text().strip():
            set_note(self._document, [self._place], PROPERTY_PREFIX + name, self.value.text())
            self.value.clear()

    def _refresh(self) -> None:
        self.table.show_items(notes_at(self._document, self._place), lambda note: note.key)
        self._remove_button.setEnabled(bool(self.table.selected_items()))

    def _edit(self, note: Note, text: str) -> None:
        set_note(self._document, [self._place], note.key, text)

    def _remove(self) -> None:
        edits = [NoteEdit(*self._place, note.key, None) for note in self.table.selected_items()]
        self._document.edit_notes(edits, "Remove notes")
