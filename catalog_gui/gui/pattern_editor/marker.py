"""Where a steward says what each part of a sample path is, and so has the expression written."""

from collections.abc import Sequence
from functools import partial
from threading import Event

from PySide6.QtCore import QEvent, QRegularExpression, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QRegularExpressionValidator, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QHBoxLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.pattern_editor.expression import ExpressionEdit
from catalog_gui.gui.pattern_editor.path_strip import MEANING_COLORS, PathStrip
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, button, row_of
from catalog_gui.patterns.java.qualifiers import KEY
from catalog_gui.patterns.java.translator import outline
from catalog_gui.patterns.marking.marks import Mark, Meaning, read_marks, shown_marks
from catalog_gui.patterns.marking.saying import Breadth, breadth_of, breadths_for, say

# A title, the key that says it, an icon and a tooltip.
_CHOICES = {
    Meaning.NAME: ("Names the dataset", "N", "tag-outline", "Each text in this place makes a dataset"),
    Meaning.PARTITION: ("Is a partition", "P", "layers-outline", "It differs, and becomes a column"),
    Meaning.VARIES: ("Varies", "V", "asterisk", "It differs between the files of one dataset"),
    Meaning.WRITTEN: ("Stays as written", "S", "equal", "Only paths with this very text match"),
}
_BY_KEY = {ord(key): meaning for meaning, (_, key, _, _) in _CHOICES.items()}
_UNDO, _REDO = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
_ANY_SCRIPT = QRegularExpression.PatternOption.UseUnicodePropertiesOption
_CHARACTERS_IN_ONE_ROW = 116
_AS_TYPED = "As in the expression"


class Marker(QWidget):
    """The expression is all that is kept: the marks are read off it, and each click rewrites it."""

    written = Signal(str)  # The expression that a click leads to.

    def __init__(self, document: Document, expression_edit: ExpressionEdit, painted: Event) -> None:
        super().__init__()
        self._document, self._expression_edit = document, expression_edit
        self.sample = ""  # Below the root.
        self._prefix = ""  # What the expression sees in front of it.
        self._shown = ("", "")  # The expression and the path whose marks are drawn.
        self.strip = PathStrip(painted)
        self.buttons = {}
        for meaning, (title, key, icon, tip) in _CHOICES.items():
            choice = self.buttons[meaning] = button(title, partial(self._choose, meaning), icon=icon)
            choice.setIcon(theme.icon(icon, MEANING_COLORS.get(meaning, "muted")))
            choice.setToolTip(f"{tip} ({key})")
            choice.setCheckable(True)
            choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.key_edit = QLineEdit()
        self.key_edit.setAccessibleName("Key of the partition")
        self.key_edit.setPlaceholderText("Its key")
        self.key_edit.setToolTip("The key of the partition, which names its column")
        self.key_edit.setFixedWidth(12 * self.fontMetrics().horizontalAdvance("0"))
        self.key_edit.setValidator(QRegularExpressionValidator(QRegularExpression(KEY.pattern, _ANY_SCRIPT)))
        self._key_title = Label("Key", tone="muted")
        self.breadth_box = QComboBox()
        self.breadth_box.setAccessibleName("What other paths may have here")
        self.breadth_box.setToolTip("What other paths may have in this place")
        self.breadth_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._keys_hint = ElidedLabel("or ← → and N, P, V, S", tone="muted")
        self._choices = QHBoxLayout()
        self._choices.addLayout(row_of(*self.buttons.values(), spacing=6))
        details = self._key_title, self.key_edit, self.breadth_box, self._keys_hint
        self._choices.addLayout(row_of(*details, None, spacing=6), 1)
        self._choices.setSpacing(10)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 4)
        column.addWidget(self.strip)
        column.addLayout(self._choices)
        self.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
        )  # It never widens the window.
        self.setFocusProxy(self.strip)
        self.strip.selected.connect(self._show_selection)
        self.key_edit.textEdited.connect(self._name_key)
        self.key_edit.returnPressed.connect(self.strip.setFocus)
        self.breadth_box.textActivated.connect(self._set_breadth)
        self._show_selection()

    def follow(self, sample: str, prefix: str) -> None:
        """Shows the marks of the expression as it now is. Reading them would hold up a keystroke."""
        self.sample, self._prefix = sample, prefix
        wanted = self._expression_edit.expression, prefix + sample
        self._document.jobs.cancel(self)
        if wanted != self._shown:
            self._document.run(lambda: read_marks(*wanted), partial(self._show, wanted), key=self, owner=self)

    def event(self, event: QEvent) -> bool:
        """Undo here takes back a mark, and not the last change to the catalog."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            text = self._expression_edit.document()
            if (event.matches(_UNDO) and text.isUndoAvailable()) or (
                event.matches(_REDO) and text.isRedoAvailable()
            ):
                event.accept()
                return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        fits = self.width() >= _CHARACTERS_IN_ONE_ROW * self.fontMetrics().horizontalAdvance("0")
        ways = QBoxLayout.Direction
        self._choices.setDirection(ways.LeftToRight if fits else ways.TopToBottom)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_UNDO):
            self._expression_edit.undo()
        elif event.matches(_REDO):
            self._expression_edit.redo()
        elif event.key() in _BY_KEY and event.text().isalpha():
            self._choose(_BY_KEY[event.key()])
        else:
            super().keyPressEvent(event)

    def _choose(self, meaning: Meaning) -> None:
        self._say(meaning)
        self.strip.setFocus()
        if meaning is Meaning.PARTITION and self.key_edit.isVisible():
            self.key_edit.setFocus()
            self.key_edit.selectAll()

    def _name_key(self, key: str) -> None:
        if KEY.fullmatch(key.strip()):
            self._say(Meaning.PARTITION, key.strip())

    def _set_breadth(self, title: str) -> None:
        if title != _AS_TYPED and (mark := self.strip.selected_mark):
            self._say(mark.meaning, mark.key, Breadth(title))

    def _say(self, meaning: Meaning, key: str = "", breadth: Breadth | None = None) -> None:
        path, span = self.strip.path, self.strip.selection
        if span is None:
            return
        self._document.jobs.cancel(self)
        typed = self._expression_edit.expression
        marked = self._shown[0] if outline(typed)[1] else typed  # Half-typed, it leaves the last marks drawn.
        if self._prefix and read_marks(marked, path) is None:  # Written afresh, it has no bucket.
            cut, self._prefix = len(self._prefix), ""
            path, span = path[cut:], (span[0] - cut, span[1] - cut)
        expression = say(marked, path, span, meaning, key, breadth)
        self._show((expression, path), read_marks(expression, path))
        touched = [mark.span for mark in self.strip.marks if mark.start < span[1] and span[0] < mark.end]
        self.strip.select(touched[0] if len(touched) == 1 else span)
        self.written.emit(expression)

    def _show(self, shown: tuple[str, str], marks: Sequence[Mark] | None) -> None:
        self._shown = shown
        self.strip.show_path(shown[1], shown_marks(marks or ()), len(self._prefix))
        self._show_selection()

    def _show_selection(self) -> None:
        span, mark, path = self.strip.selection, self.strip.selected_mark, self.strip.path
        meanings = {
            each.meaning for each in self.strip.marks if span and each.start < span[1] and span[0] < each.end
        }
        current = mark.meaning if mark else Meaning.WRITTEN if span and not meanings else None
        for meaning, choice in self.buttons.items():
            choice.setEnabled(span is not None)
            choice.setChecked(meaning is current)
        for part in (self._key_title, self.key_edit):
            part.setVisible(current is Meaning.PARTITION)
        if mark and not self.key_edit.hasFocus():
            self.key_edit.setText(mark.key)
        self.breadth_box.setVisible(mark is not None and current is not Meaning.BUCKET)
        self._keys_hint.setVisible(mark is None)
        if mark:
            breadth = breadth_of(mark, path)
            titles = dict.fromkeys([*breadths_for(mark, path), breadth or _AS_TYPED])
            self.breadth_box.clear()
            self.breadth_box.addItems(list(map(str, titles)))
            self.breadth_box.setCurrentText(breadth or _AS_TYPED)
