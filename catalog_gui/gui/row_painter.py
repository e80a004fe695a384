"""Paints the rows of an ItemView.

Qt's own way asks the model a dozen questions for each cell, and each has to wait for the interpreter
while a scan is running. This takes one call for a row.
"""

from typing import Generic, TypeVar

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QTreeView

from catalog_gui.gui import theme
from catalog_gui.gui.paged_model import Column, Index, PagedModel

T = TypeVar("T")

_INSET, _TIGHT_INSET = 7, 3  # The second is for a view with no header to line up with.
_ICON, _ICON_GAP = 16, 6
_LONGEST_MEASURED = 600
_REACHED_BY_KEYBOARD = Qt.WidgetAttribute.WA_KeyboardFocusChange
_ONE_LINE = str.maketrans("\n\r\t", "   ")


class RowPainter(Generic[T]):
    """Good for one paint: it measures the view once."""

    def __init__(self, view: QTreeView, model: PagedModel[T]) -> None:
        self._view, self._model = view, model
        header = view.header()
        self._spans = [
            (column, header.sectionViewportPosition(place), header.sectionSize(place))
            for place, column in enumerate(model.columns)
            if not header.isSectionHidden(place)
        ]
        self._has_header = not view.isHeaderHidden()
        self._inset = _INSET if self._has_header else _TIGHT_INSET
        self._indent = view.indentation() if view.rootIsDecorated() else 0
        self._metrics, self._elide = view.fontMetrics(), view.textElideMode()
        self._current = view.currentIndex() if view.currentIndex().isValid() else model.index(0, 0)
        self._current = self._current.siblingAtColumn(0)
        self._opacity = 1.0 if view.isEnabled() else 0.5

    def paint(self, painter: QPainter, row: QRect, index: Index) -> None:
        item, is_current = self._model.item(index), index == self._current
        self._paint_ground(painter, row, index, is_current)
        cells = [
            (column, left, width, column.text(item), column.icon and column.icon(item))
            for column, left, width in self._spans
        ]
        top, height = row.top(), row.height()
        for place, (column, left, width, text, icon) in enumerate(cells):
            area = QRect(left + self._inset, top, width - 2 * self._inset, height)
            if place == 0:
                self._paint_branch(painter, area, index)
                for _, _, more, next_text, next_icon in () if self._has_header else cells[1:]:
                    if next_text or next_icon:
                        break
                    area.adjust(0, 0, more, 0)  # A name may run on over empty cells.
            if column.paint:
                column.paint(painter, area, index)
            elif text or icon:
                self._paint_cell(painter, area, column, item, text, icon)
            elif is_current and column.edit:
                painter.setPen(theme.color("muted", 0.75))
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, f"Add {column.title.lower()}…")

    def _paint_ground(self, painter: QPainter, row: QRect, index: Index, is_current: bool) -> None:
        view = self._view
        if view.selectionModel().isSelected(index):
            painter.fillRect(row, theme.color("selection"))
            if not view.hasFocus():
                painter.fillRect(row, theme.color("line", 0.6))
        elif is_current and view.hasFocus() and view.window().testAttribute(_REACHED_BY_KEYBOARD):
            painter.fillRect(row, theme.color("muted", 0.16))

    def _paint_branch(self, painter: QPainter, area: QRect, index: Index) -> None:
        """Moves the left of `area` past the indent and the arrow."""
        if self._indent:
            area.adjust(self._indent * (self._model.depth(index) + 1), 0, 0, 0)
            if self._model.items_under(index):
                arrow = theme.icon("chevron-down" if self._view.isExpanded(index) else "chevron-right")
                arrow.paint(
                    painter, area.left() - self._inset - self._indent, area.top(), _ICON, area.height()
                )

    def _paint_cell(
        self, painter: QPainter, area: QRect, column: Column[T], item: T, text: str, icon: QIcon | None
    ) -> None:
        metrics, (left, top, room, height) = self._metrics, (area.x(), area.y(), area.width(), area.height())
        if icon:
            icon.paint(painter, left, top, _ICON, height)
            left, room = left + _ICON + _ICON_GAP, room - _ICON - _ICON_GAP
        if not text:
            return
        if len(text) > 2 * _LONGEST_MEASURED:
            text = text[:_LONGEST_MEASURED] + text[-_LONGEST_MEASURED:]
        text = metrics.elidedText(text.translate(_ONE_LINE), self._elide, room)
        if column.number:
            left += room - metrics.horizontalAdvance(text)
        painter.setPen(theme.color((column.tone and column.tone(item)) or "text", self._opacity))
        painter.drawText(left, top + (height - metrics.height()) // 2 + metrics.ascent(), text)
