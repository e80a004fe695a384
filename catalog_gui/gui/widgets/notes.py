"""The editors of notes. Each saves when the user leaves it, as one step of Undo."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QSizePolicy, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import tags_from
from catalog_gui.gui.widgets.parts import IconLabel
from catalog_gui.gui.widgets.prompts import ask_text
from catalog_gui.model.dataset import Dataset, Status, Unassigned
from catalog_gui.model.notes import PROPERTY_PREFIX, NoteEdit, file_subject
from catalog_gui.model.schema import Field, FieldPath
from catalog_gui.model.wording import counted

Place = tuple[str, FieldPath]  # A note's subject and field.
Noted = Dataset | Field | Unassigned
_ICONS = {"description": "text", "owner": "account-outline", "tags": "tag-outline"}


def set_note(
    document: Document, places: Iterable[Place], key: str, text: str, over: str | None = None
) -> None:
    """An empty text removes the note. `over` is what stood there when the typing began."""
    edits = [_edit(place, key, text, over) for place in places]
    document.edit_notes(edits, f"Edit {key.removeprefix(PROPERTY_PREFIX)}")


def set_on_datasets(document: Document, datasets: Sequence[Dataset], key: str, text: str) -> None:
    set_note(document, ((dataset.id, ()) for dataset in datasets), key, text)


def set_typed(document: Document, seen: Mapping[Place, Noted], key: str, text: str) -> None:
    """`seen` is what was in each place when the typing began."""
    edits = [_edit(place, key, text, _text_of(each, key)) for place, each in seen.items()]
    document.edit_notes(edits, f"Edit {key}")


def _text_of(noted: Noted, key: str) -> str:
    value = getattr(noted, key)
    return ", ".join(value) if key == "tags" else str(value or "")


def _edit(place: Place, key: str, text: str, over: str | None) -> NoteEdit:
    value = (tags_from(text) if key == "tags" else text.strip()) or None
    return NoteEdit(*place, key, value, tags_from(over) if key == "tags" and over is not None else over)


def add_note_actions(menu: QMenu, document: Document, datasets: Sequence[Dataset], parent: QWidget) -> None:
    """Status, owner and tags, for one dataset or many."""
    whom = datasets[0].name if len(datasets) == 1 else counted(len(datasets), "dataset")

    def ask_owner() -> None:
        owner = datasets[0].owner or ""
        save = partial(set_typed, document, {(each.id, ()): each for each in datasets}, "owner")
        ask_text(parent, "Set owner", f"Owner of {whom}:", owner, save)

    def add_tags(text: str) -> None:
        if tags := tags_from(text):
            edits = [NoteEdit(dataset.id, (), "tags", (*dataset.tags, *tags)) for dataset in datasets]
            document.edit_notes(edits, "Add tags")

    statuses = menu.addMenu("Set &status")
    for status in Status:
        statuses.addAction(
            status.capitalize(), partial(set_on_datasets, document, datasets, "status", status)
        )
    menu.addAction("Set &owner…", ask_owner)
    prompt = f"Tags to add to {whom}, with commas between them:"
    menu.addAction("Add &tags…", lambda: ask_text(parent, "Add tags", prompt, "", add_tags))


def add_file_note_actions(
    menu: QMenu, document: Document, files: Sequence[Unassigned], parent: QWidget
) -> None:
    """For data that we can't read."""
    whom = files[0].path if len(files) == 1 else counted(len(files), "file")
    seen: dict[Place, Noted] = {(file_subject(file.root, file.path), ()): file for file in files}

    def ask(key: str, text: str | None) -> None:
        prompt = f"{key.capitalize()} of {whom}:"
        ask_text(parent, f"Set {key}", prompt, text or "", partial(set_typed, document, seen, key))

    menu.addAction("Set &description…", lambda: ask("description", files[0].description))
    menu.addAction("Set &owner…", lambda: ask("owner", files[0].owner))


class NoteBox(QPlainTextEdit):
    """One note, in a box that grows with it. Enter saves, Shift+Enter breaks the line, Esc reverts."""

    def __init__(self, document: Document, key: str, name: str, hint: str, *, lines: int = 1) -> None:
        super().__init__()
        self._document, self._key, self._most_lines = document, key, lines
        self._place: Place | None = None
        self._saved = self._typed_over = ""
        self.setAccessibleName(name)
        self.setToolTip(name)
        self._icon = IconLabel(_ICONS[key])
        self._icon.setParent(self)
        self.setViewportMargins(24, 0, 0, 0)
        self.setPlaceholderText(hint)
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if lines == 1:
            self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def show_note(self, place: Place | None, text: str | None) -> None:
        """What is being typed stays, and is saved to the place that it was typed for."""
        if place != self._place:
            self.save()
        self._place, self._saved = place, text or ""
        if not self.document().isModified():
            self._revert()

    def _revert(self) -> None:
        self._typed_over = self._saved
        if self.toPlainText() != self._saved:
            self.setPlainText(self._saved)

    def follow(self, place: Place) -> None:
        """The dataset goes on under a new id, and so does what is being typed."""
        self._place = place

    def save(self) -> None:
        typed = self.document().isModified() and self.toPlainText().strip() != self._saved
        self.document().setModified(False)
        if typed and self._place and self._document.is_open:
            set_note(self._document, [self._place], self._key, self.toPlainText(), self._typed_over)
        self._typed_over = self.toPlainText().strip()

    def sizeHint(self) -> QSize:
        lines = max(1, min(self._most_lines, int(self.document().size().height())))
        margins = 2 * (self.frameWidth() + round(self.document().documentMargin())) + 2
        return QSize(160, lines * self.fontMetrics().lineSpacing() + margins)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._icon.move(9, (self.fontMetrics().lineSpacing() + 12 - self._icon.height()) // 2)
        self.updateGeometry()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        breaks = self._most_lines > 1 and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not breaks:
            self.save()
            self.clearFocus()  # So that Undo reaches the saved note, and not the typing.
        elif event.key() == Qt.Key.Key_Escape:
            self._revert()
            self.clearFocus()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.save()
        self.verticalScrollBar().setValue(0)
        self.horizontalScrollBar().setValue(0)
