"""The notes on a dataset or a field, with who wrote them and when, their history, and new properties."""

from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import time_text
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.notes import Place, set_note
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import ElidedLabel, button, row_of
from catalog_gui.model.notes import PROPERTY_PREFIX, TAG_PREFIX, VERDICT_PREFIXES, LoggedEdit, Note, NoteEdit
from catalog_gui.store.notes.edits import key_name, note_text

_USUAL_PROPERTIES = ("classification", "retention", "source system")
_LINES_OF_TEXT = 5


def note_name(note: Note | LoggedEdit) -> str:
    return "tags" if note.key.startswith(TAG_PREFIX) else key_name(note.key)


def notes_at(document: Document, place: Place) -> list[Note]:
    subject, field = place
    return [
        note
        for note in document.catalog.notes_on(subject)
        if note.field == field and not note.key.startswith(VERDICT_PREFIXES)
    ]


def _what_it_did(edit: LoggedEdit) -> str:
    if edit.key.startswith(TAG_PREFIX):
        return f"{'Added' if edit.value else 'Removed'} {edit.key.removeprefix(TAG_PREFIX)}"
    return edit.value or "Removed"


class NotesDialog(Dialog):
    def __init__(self, document: Document, place: Place, title: str, parent: QWidget) -> None:
        super().__init__("Notes and properties", parent)
        self._document, self._place = document, place
        columns: list[ListColumn[Note]] = [
            ListColumn("Note", note_name, 16),
            ListColumn("Value", lambda note: note_text(note.value), edit=self._edit),
            ListColumn("By", lambda note: note.author, 12, tone=lambda _: "muted"),
            ListColumn("When", lambda note: time_text(note.time), 18, tone=lambda _: "muted"),
        ]
        self.table = ItemView(PagedModel(columns), "Notes")
        self.table.empty_text = "No notes yet. Add a property below, such as how long this data is kept."
        past: list[ListColumn[LoggedEdit]] = [
            ListColumn("Note", note_name, 16),
            ListColumn(
                "Edit", _what_it_did, tone=lambda edit: "text" if edit.id in self._in_force else "muted"
            ),
            ListColumn("By", lambda edit: edit.author, 12, tone=lambda _: "muted"),
            ListColumn("When", lambda edit: time_text(edit.time), 18, tone=lambda _: "muted"),
        ]
        self.history = ItemView(PagedModel(past), "History of the notes")
        self.history.empty_text = "No note has been written here yet."
        self.full_text = QPlainTextEdit()
        self.full_text.setReadOnly(True)
        self.full_text.setAccessibleName("Text of the selected edit")
        self.full_text.setPlaceholderText("Select an edit to read it in full.")
        self.full_text.setFixedHeight(_LINES_OF_TEXT * self.fontMetrics().lineSpacing())
        self._in_force: set[str] = set()  # The ids of the edits that show now.
        self._restore_button = button("Restore selected", self._restore, icon="restore")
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

        adding = row_of(
            self.name, self.value, button("Add property", self.add_property, icon="plus"), stretch=self.value
        )
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(_page(self.table, adding), "Notes")
        self.tabs.addTab(_page(self.history, row_of(self.full_text)), "History")
        self.tabs.currentChanged.connect(self._update_buttons)
        self.body.addWidget(ElidedLabel(title, scale=1.2))
        self.body.addWidget(self.tabs)
        self.body.addLayout(
            row_of(self._remove_button, self._restore_button, None, button("Close", self.accept))
        )
        self.resize(720, 480)
        self.value.setFocus()
        document.changed.connect(self._refresh)
        self.table.selection_changed.connect(self._update_buttons)
        self.history.selection_changed.connect(self._update_buttons)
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
        self._update_buttons()
        if self._document.is_open:
            workspace, (subject, field) = self._document.workspace, self._place
            self._document.run(
                lambda: workspace.sheet_of(subject).history(field), self._show_history, key=self, owner=self
            )

    def _show_history(self, edits: list[LoggedEdit]) -> None:
        held = notes_at(self._document, self._place)
        self._in_force = {edit.id for note in held for edit in note.edits}
        self.history.show_items(edits, lambda edit: edit.id)
        self._update_buttons()

    def _update_buttons(self) -> None:
        in_history = self.tabs.currentIndex() == 1
        self._remove_button.setVisible(not in_history)
        self._remove_button.setEnabled(bool(self.table.selected_items()))
        self._restore_button.setVisible(in_history)
        selected = self.history.selected_items()
        self._restore_button.setEnabled(bool(selected))
        self.full_text.setPlainText("\n\n".join(map(_what_it_did, selected)))

    def _restore(self) -> None:
        """Of several edits of one note, the newest."""
        held = notes_at(self._document, self._place)
        tags = dict.fromkeys(tag for note in held if note.key == "tags" for tag in note.value)
        edits = []
        for edit in sorted(self.history.selected_items(), key=lambda edit: edit.time):
            if not edit.key.startswith(TAG_PREFIX):
                edits.append(NoteEdit(*self._place, edit.key, edit.value))
                continue
            tags[edit.key.removeprefix(TAG_PREFIX)] = None
            edits.append(NoteEdit(*self._place, "tags", tuple(tags)))
        self._document.edit_notes(edits, "Restore note")

    def _edit(self, note: Note, text: str) -> None:
        set_note(self._document, [self._place], note.key, text, note_text(note.value))

    def _remove(self) -> None:
        edits = [NoteEdit(*self._place, note.key, None) for note in self.table.selected_items()]
        self._document.edit_notes(edits, "Remove notes")


def _page(table: QWidget, row: QHBoxLayout) -> QWidget:
    column = QVBoxLayout(page := QWidget())
    column.setContentsMargins(0, 10, 0, 0)
    column.setSpacing(10)
    column.addWidget(table)
    column.addLayout(row)
    return page
