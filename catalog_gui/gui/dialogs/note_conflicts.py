"""Two texts for one note, whose authors did not see each other's. The steward picks one."""

from functools import partial

from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from catalog_gui.gui.dialogs.notes import note_name
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import signature
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, button, column_of, frame, row_of
from catalog_gui.model.notes import Note, NoteConflict, NoteEdit
from catalog_gui.model.wording import counted
from catalog_gui.store.notes.edits import note_text

_SHOWN_AT_ONCE = 20


class NoteConflictsDialog(Dialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__("Choose between notes", parent)
        self._document = document
        self._title = ElidedLabel(scale=1.2)
        self._area = QScrollArea()
        self._area.setWidgetResizable(True)
        self._area.setFrameShape(QFrame.Shape.NoFrame)
        hint = Label("The text that you don't choose stays in the note's history.", tone="muted")
        self.body.addWidget(self._title)
        self.body.addWidget(self._area, 1)
        self.body.addLayout(row_of(hint, None, button("Decide later", self.reject)))
        self.resize(680, 400)
        document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        conflicts = self._document.catalog.conflicts
        if not conflicts:
            self.accept()
            return
        self._title.setText(f"{counted(len(conflicts), 'note')} with more than one text")
        sheet = QWidget()
        rows = QVBoxLayout(sheet)
        rows.setContentsMargins(0, 0, 6, 0)
        rows.setSpacing(8)
        for conflict in conflicts[:_SHOWN_AT_ONCE]:
            self._add(rows, conflict)
        rows.addStretch(1)
        self._area.setWidget(sheet)

    def _add(self, rows: QVBoxLayout, conflict: NoteConflict) -> None:
        shown = conflict.shown
        rows.addWidget(frame("rule"))
        heading = (
            f"{note_name(shown).capitalize()} of {'.'.join((conflict.name or 'the root', *shown.field))}"
        )
        rows.addWidget(ElidedLabel(heading, scale=1.05))
        for note in (shown, *conflict.others):
            text = QWidget()
            by = Label(signature(note) + (" (shown now)" if note is shown else ""), tone="muted")
            column_of(Label(note_text(note.value), wrap=True), by, on=text)
            choose = button("Keep this" if note is shown else "Use this", partial(self._choose, note))
            choose.setAccessibleDescription(note_text(note.value))
            choose.setMinimumWidth(100)
            rows.addLayout(row_of(text, choose, stretch=text))

    def _choose(self, note: Note) -> None:
        self._document.edit_notes([NoteEdit(note.subject, note.field, note.key, note.value)], "Choose a note")
