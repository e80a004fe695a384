"""The box in which an expression is typed: qualifiers in colour, and a wavy line under an error."""

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
    QTextOption,
)

from catalog_gui.gui import theme
from catalog_gui.gui.widgets.code import CodeEdit, qt_length, typed_text
from catalog_gui.patterns.java.engine import BadExpression
from catalog_gui.patterns.java.qualifiers import Role, opening_of
from catalog_gui.patterns.java.translator import outline
from catalog_gui.patterns.library import Snippet

# Places in the theme's series of colours.
ROLE_COLORS = {Role.BUCKET: 3, Role.ENTITY: 2, Role.PARTITION: 1}
TINT = 0.16
_MOST_LINES = 5


class ExpressionEdit(CodeEdit):
    """One line that wraps, and grows with its text."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__("Expression", _QualifierColours)
        self.setObjectName("expressionEdit")
        self.setPlaceholderText(
            "Your clicks write it. You can also type one, or a wildcard such as sales_*.csv"
        )
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    @property
    def expression(self) -> str:
        return typed_text(self)

    def insert_snippet(self, snippet: Snippet) -> None:
        """Puts it around the selection where it has a place for one, and selects that place."""
        cursor = self.textCursor()
        before, inner, after = snippet.text.partition(snippet.selected or snippet.text)
        if snippet.selected:
            inner = cursor.selectedText() or inner
        cursor.insertText(before + inner + after)
        if snippet.selected:
            end = cursor.position() - qt_length(after)
            cursor.setPosition(end - qt_length(inner))
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(source.text().strip("\r\n"))  # A copied line brings its line break along.

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.blockBoundingRect(self.document().firstBlock())  # Breaks the lines for this width.
        lines = min(max(round(self.document().size().height()), 1), _MOST_LINES)
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + 20)


class _QualifierColours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if self.document().blockCount() > 1:
            return
        qualifiers, error = outline(text)
        for qualifier in qualifiers:
            inside = QTextCharFormat()
            inside.setBackground(theme.color(ROLE_COLORS[qualifier.role], TINT))
            braces = QTextCharFormat(inside)
            braces.setForeground(theme.color(ROLE_COLORS[qualifier.role]))
            self._paint(text, qualifier.start, qualifier.end, braces)
            self._paint(
                text,
                qualifier.start + len(opening_of(qualifier.role, qualifier.key)),
                qualifier.end - 1,
                inside,
            )
        if error:
            self._underline(text, error)

    def _underline(self, text: str, error: BadExpression) -> None:
        look = QTextCharFormat()
        look.setForeground(theme.color("error"))
        look.setBackground(theme.color("error", TINT))
        look.setUnderlineColor(theme.color("error"))
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        self._paint(text, error.position, error.end, look)

    def _paint(self, text: str, start: int, end: int, look: QTextCharFormat) -> None:
        self.setFormat(qt_length(text[:start]), qt_length(text[start:end]), look)
