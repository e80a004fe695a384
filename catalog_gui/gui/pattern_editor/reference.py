"""The quick reference: a click puts a piece into the expression."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui import theme
from catalog_gui.gui.pattern_editor.expression import ROLE_COLORS
from catalog_gui.gui.widgets.code import code_font
from catalog_gui.gui.widgets.paged_model import Index
from catalog_gui.gui.widgets.parts import Label, plain_tooltip
from catalog_gui.patterns.java.translator import outline
from catalog_gui.patterns.library import QUICK_REFERENCE, Snippet

_ROWS = [
    row for title, snippets in QUICK_REFERENCE.items() for row in list[str | Snippet]((title, *snippets))
]


class QuickReference(QWidget):
    chosen = Signal(object)  # A Snippet.

    def __init__(self) -> None:
        super().__init__()
        self.list = QListWidget()
        self.list.setAccessibleName("Quick reference")
        self.list.setItemDelegate(_RowDelegate(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMouseTracking(True)
        for row in _ROWS:
            self.list.addItem(item := QListWidgetItem(row if isinstance(row, str) else row.title))
            item.setSizeHint(QSize(0, self.fontMetrics().height() + 5))
            if isinstance(row, str):
                item.setFlags(Qt.ItemFlag.NoItemFlags)
            else:
                item.setToolTip(plain_tooltip(f"{row.text}\nmatches {row.example}"))
        self.list.itemClicked.connect(lambda item: self._choose(self.list.row(item)))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 8)
        layout.addWidget(Label("Click a piece to insert it.", tone="muted"))
        layout.addWidget(self.list, 1)
        self.setFixedWidth(38 * self.fontMetrics().horizontalAdvance("0"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(max(self.list.currentRow(), 0))
        else:
            super().keyPressEvent(event)

    def _choose(self, place: int) -> None:
        if isinstance(row := _ROWS[place], Snippet):
            self.list.clearSelection()
            self.chosen.emit(row)


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, row = self._view, _ROWS[index.row()]
        area = view.visualRect(index).adjusted(6, 0, -6, 0)
        font = view.font()
        painter.save()
        if isinstance(row, str):
            font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(theme.color("muted"))
            painter.drawText(area, Qt.AlignmentFlag.AlignBottom, row)
        else:
            view.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, view)
            painter.setPen(theme.color("text"))
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, row.title)
            qualifiers, _ = outline(row.text)
            code = f"{{{qualifiers[0].role}:…}}" if qualifiers else row.text
            room = area.width() - QFontMetrics(font).horizontalAdvance(row.title) - 8
            painter.setFont(code_font(0.9))
            painter.setPen(theme.color(ROLE_COLORS[qualifiers[0].role] if qualifiers else "accent"))
            shown = painter.fontMetrics().elidedText(code, Qt.TextElideMode.ElideRight, room)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, shown)
        painter.restore()
