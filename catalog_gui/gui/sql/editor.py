"""The box in which SQL is typed, in colour and with the names of datasets and fields to pick from."""

import re

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.code import CodeEdit, qt_length, typed_text
from catalog_gui.workspace.contents.query_texts import KEYWORDS, Completion, identifier

_TOKEN = re.compile(r"""(?P<comment>--.*)|(?P<text>'[^']*'?)|(?P<name>(?:"[^"]*"?)+)|(?P<word>\w+)""")
_TEXT_COLOR, _NUMBER_COLOR = 2, 1  # Places in the theme's series of colours.
_OTHER_KEYWORDS = frozenset(
    {"between", "exclude", "exists", "filter", "interval", "over", "partition", "values"}
)
_MOST_OFFERED = 200
_TYPED_BEFORE_AN_OFFER = 2
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class SqlEdit(CodeEdit):
    run_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__("SQL", _SqlColours, 1.05)
        self._document = document
        self._completion: Completion | None = None
        self._offers = QStringListModel(self)
        self.completer = QCompleter(self._offers, self)
        self.completer.setWidget(self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated.connect(self._complete)

    @property
    def sql(self) -> str:
        return typed_text(self)

    def event(self, event: QEvent) -> bool:
        """Ctrl+Enter is also a menu's shortcut."""
        is_offered = event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and _with_control(event) and event.key() in _ENTER:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup, key = self.completer.popup(), event.key()
        assert popup is not None
        with_control = _with_control(event)
        if with_control and key in _ENTER:
            popup.hide()
            self.run_wanted.emit()
        elif popup.isVisible() and key in (*_ENTER, Qt.Key.Key_Tab, Qt.Key.Key_Escape):
            event.ignore()  # The completer takes it.
        elif with_control and key == Qt.Key.Key_Space:
            self._offer(asked=True)
        elif key != Qt.Key.Key_Escape:  # The window would take it for leaving the page.
            super().keyPressEvent(event)
            if event.text().isprintable() and event.text():
                self._offer(asked=False)
            elif key not in (Qt.Key.Key_Shift, Qt.Key.Key_Control):
                popup.hide()

    def _at_cursor(self) -> tuple[str, str | None]:
        """What stands before the name that is being typed, and that name. None in a text or a comment."""
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        text = cursor.selectedText().replace("\u2029", "\n")
        last = next(reversed(list(_TOKEN.finditer(text))), None)
        if last is None or last.end() < len(text):
            return text, ""
        is_name = last.lastgroup == "word" or (last.lastgroup == "name" and last[0].count('"') % 2)
        return text[: last.start()], last[0] if is_name else None

    def _offer(self, *, asked: bool) -> None:
        before, typed = self._at_cursor()
        names: list[str] = []
        if typed is not None and (asked or before.endswith(".") or len(typed) >= _TYPED_BEFORE_AN_OFFER):
            if self._completion is None or self._completion.catalog is not self._document.catalog:
                self._completion = Completion(self._document.catalog)
            names = self._completion.names(self.sql, before, typed)[:_MOST_OFFERED]
            # After a whole word, Enter must start a line.
            is_whole = (
                typed.lower() in KEYWORDS or typed.isdigit() or typed.casefold() in map(str.casefold, names)
            )
            names = [] if is_whole and not asked else names
        self._offers.setStringList(names)
        popup = self.completer.popup()
        assert popup is not None
        if not names:
            popup.hide()
            return
        popup.setFont(self.font())
        area = self.cursorRect().translated(-self.fontMetrics().horizontalAdvance(typed or "") - 4, 2)
        area.setWidth(min(popup.sizeHintForColumn(0) + 32, self.width()))
        self.completer.complete(area)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _complete(self, name: str) -> None:
        cursor = self.textCursor()
        cursor.setPosition(
            cursor.position() - qt_length(self._at_cursor()[1] or ""), QTextCursor.MoveMode.KeepAnchor
        )
        cursor.insertText(identifier(name))
        self.setTextCursor(cursor)


def _with_control(event: QKeyEvent) -> bool:
    return bool(event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier))


class _SqlColours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for token in _TOKEN.finditer(text):
            if (tone := _tone(token)) is not None:
                look = QTextCharFormat()
                look.setForeground(theme.color(tone))
                self.setFormat(qt_length(text[: token.start()]), qt_length(token[0]), look)


def _tone(token: re.Match[str]) -> theme.Tone | int | None:
    if token.lastgroup == "comment":
        return "muted"
    if token.lastgroup == "text":
        return _TEXT_COLOR
    if token[0].lower() in KEYWORDS | _OTHER_KEYWORDS:
        return "accent"
    return _NUMBER_COLOR if token[0].isdigit() else None
