"""For boxes in which code is typed."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFont, QFontDatabase, QSyntaxHighlighter, QTextCursor
from PySide6.QtWidgets import QApplication, QPlainTextEdit


def code_font(scale: float = 1.0) -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF() * scale)
    return font


class CodeEdit(QPlainTextEdit):
    """Its colours follow the theme."""

    def __init__(self, name: str, highlighter: type[QSyntaxHighlighter], scale: float = 1.0) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFont(code_font(scale))
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(7)
        self._highlighter = highlighter(self.document())

    def replace_all(self, text: str) -> None:
        """As one step of the box's own Undo, which brings back what was typed."""
        cursor = self.textCursor()
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        cursor.endEditBlock()
        self.setTextCursor(cursor)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and not self.document().isEmpty():
            self._highlighter.rehighlight()


def typed_text(edit: QPlainTextEdit) -> str:
    """`toPlainText` would turn a no-break space, which a name may hold, into a space."""
    return edit.document().toRawText().replace("\u2029", "\n")


def qt_length(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
