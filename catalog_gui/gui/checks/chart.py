"""A failed delivery's figure as a bar, beside those of the deliveries before it."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from catalog_gui.gui import theme
from catalog_gui.model.checks import Comparison

_BAR_HEIGHT, _WIDEST_STEP, _GAP = 56, 64, 4
_LEFT, _RIGHT, _CENTRE = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight, Qt.AlignmentFlag.AlignCenter


class ComparisonChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self.setFixedHeight(_BAR_HEIGHT + 3 * self.fontMetrics().height() + 2 * _GAP)
        self.hide()

    def show_comparison(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        self.setVisible(bool(comparison and comparison.figures))
        if comparison:
            told = (f"{each.delivery}: {_text(each.value, comparison.unit)}" for each in comparison.figures)
            self.setAccessibleName(comparison.measure)
            self.setAccessibleDescription("; ".join(told))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.comparison or not (figures := self.comparison.figures):
            return
        painter, metrics = QPainter(self), self.fontMetrics()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line, step = metrics.height(), min(_WIDEST_STEP, self.width() / len(figures))
        floor, highest = 2 * line + _GAP + _BAR_HEIGHT, max(each.value for each in figures) or 1
        painter.setPen(theme.color("muted"))
        painter.drawText(QRectF(0, 0, self.width(), line), _LEFT, self.comparison.measure)
        ends = QRectF(0, floor + _GAP, step * len(figures) - _GAP, line)
        for figure, side in ((figures[0], _LEFT), (figures[-1], _RIGHT))[len(figures) == 1 :]:
            text = metrics.elidedText(figure.delivery, Qt.TextElideMode.ElideLeft, int(ends.width() / 2))
            painter.drawText(ends, side, text)
        for place, figure in enumerate(figures):
            has_failed = place == len(figures) - 1
            height = max(2, _BAR_HEIGHT * figure.value / highest)
            bar = QRectF(place * step, floor - height, step - _GAP, height)
            painter.fillRect(bar, theme.color("error") if has_failed else theme.color("accent", 0.45))
            text = _text(figure.value, self.comparison.unit)
            if has_failed or metrics.horizontalAdvance(text) < step:
                width = max(bar.width(), metrics.horizontalAdvance(text))
                painter.setPen(theme.color("error" if has_failed else "muted"))
                painter.drawText(QRectF(bar.right() - width, bar.top() - line, width, line), _CENTRE, text)
        painter.end()


def _text(value: float, unit: str) -> str:
    return (f"{value:,.0f}" if value >= 10 else f"{value:.2g}") + unit
