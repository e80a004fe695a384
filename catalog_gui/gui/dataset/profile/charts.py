"""Small bar charts of a column's values."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.phrases import share_text
from catalog_gui.gui.widgets.parts import plain_tooltip
from catalog_gui.model.wording import counted

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ELIDE = Qt.TextElideMode.ElideRight
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
Bars = Sequence[tuple[str, int]]  # Labels and counts of rows.


def paint_columns(painter: QPainter, area: QRectF, counts: Sequence[int]) -> None:
    """A bar for one row is still seen beside a bar for a million."""
    step, highest = area.width() / len(counts), max(counts)
    gap = min(2.0, step / 5)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(QRectF(area.left(), area.bottom(), area.width() - gap, 1), theme.color("line"))
    left, bottom = area.left(), area.bottom()
    heights = [count and max(1.5, area.height() * count / highest) for count in counts]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.color("accent", 0.75))
    # In one call, since each lets a busy thread take a turn.
    painter.drawRects(
        [QRectF(left + n * step, bottom - h, step - gap, h) for n, h in enumerate(heights) if h]
    )
    painter.restore()


def paint_shares(painter: QPainter, area: QRectF, counts: Sequence[int], whole: int) -> None:
    """The commonest values side by side, on a track that stands for all values."""
    painter.fillRect(area, theme.color("line", 0.7))
    left = area.left()
    for place, count in enumerate(counts):
        width = area.width() * count / whole
        if width >= 2:
            painter.fillRect(
                QRectF(left, area.top(), width - 1, area.height()), theme.color("accent", 0.8 - place * 0.06)
            )
        left += width


class _Chart(QWidget):
    """A bar can be picked with the mouse, or with the arrow keys and Enter."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._bars: Bars = ()
        self._marked: int | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._bars:
            text = f"{self._sentence(self._at(event.pos()))}\nClick to see these rows."
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        if event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut, QEvent.Type.FocusIn):
            self._mark(0 if event.type() == QEvent.Type.FocusIn else None)
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mark(self._at(event.position().toPoint()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._bars and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self._at(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, marked = Qt.Key(event.key()), min(self._marked or 0, len(self._bars) - 1)
        if self._bars and key in _STEPS:
            self._mark((marked + _STEPS[key]) % len(self._bars))
        elif self._bars and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.picked.emit(marked)
        else:
            super().keyPressEvent(event)

    def _mark(self, place: int | None) -> None:
        if place != self._marked:
            self._marked = place
            self.update()

    def _at(self, point: QPoint) -> int:
        return max(0, min(len(self._bars) - 1, int(self._share(point) * len(self._bars))))

    def _share(self, point: QPoint) -> float:
        raise NotImplementedError

    def _sentence(self, place: int) -> str:
        raise NotImplementedError


class Histogram(_Chart):
    def __init__(self) -> None:
        super().__init__()
        self._ends = ("", "")
        self.setAccessibleName("Histogram")
        self.setFixedHeight(66 + self.fontMetrics().height())

    def show_bars(self, bars: Bars, low: str, high: str) -> None:
        self._bars, self._ends = bars, (low, high)
        self.setAccessibleDescription("; ".join(map(self._sentence, range(len(bars)))))
        self.setVisible(len(bars) > 1)
        self.update()

    def _share(self, point: QPoint) -> float:
        return point.x() / self.width()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, metrics = QPainter(self), self.fontMetrics()
        labels = QRectF(0, self.height() - metrics.height(), self.width(), metrics.height())
        if self._marked is not None and self._bars:
            step = self.width() / len(self._bars)
            painter.fillRect(QRectF(self._marked * step, 0, step, labels.top() - 3), theme.color("selection"))
        paint_columns(
            painter, QRectF(0, 2, self.width(), labels.top() - 6), [count for _, count in self._bars] or [0]
        )
        painter.setPen(theme.color("muted"))
        for text, side in zip(self._ends, (_LEFT, _RIGHT), strict=True):
            painter.drawText(labels, side, metrics.elidedText(text, _ELIDE, self.width() // 2 - 4))
        painter.end()

    def _sentence(self, place: int) -> str:
        start, count = self._bars[place]
        end = f"below {self._bars[place + 1][0]}" if place + 1 < len(self._bars) else self._ends[1]
        return f"{start} to {end}: {counted(count, 'row')}"


class RankedBars(_Chart):
    """Each label lies on a bar as long as its count."""

    def __init__(self) -> None:
        super().__init__()
        self._whole = 0
        self.setAccessibleName("Commonest values")

    def show_bars(self, bars: Bars, whole: int) -> None:
        self._bars, self._whole = bars, whole
        self.setAccessibleDescription("; ".join(map(self._sentence, range(len(bars)))))
        self.setFixedHeight(len(bars) * self._line_height())
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.minimumHeight())

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, metrics, height = QPainter(self), self.fontMetrics(), self._line_height()
        highest = max((count for _, count in self._bars), default=1)
        share_width = metrics.horizontalAdvance(" >99% ")
        room = self.width() - share_width - metrics.horizontalAdvance(f"{highest:,}") - 10
        for place, (label, count) in enumerate(self._bars):
            line = QRectF(0, place * height, self.width(), height - 2)
            if place == self._marked:
                painter.fillRect(line, theme.color("selection"))
            painter.fillRect(
                QRectF(0, line.top(), max(2, room * count / highest), line.height()),
                theme.color("accent", 0.18),
            )
            painter.setPen(theme.color("text"))
            painter.drawText(line.adjusted(6, 0, 0, 0), _LEFT, metrics.elidedText(label, _ELIDE, room - 8))
            painter.drawText(line.adjusted(0, 0, -share_width, 0), _RIGHT, f"{count:,}")
            painter.setPen(theme.color("muted"))
            painter.drawText(line, _RIGHT, share_text(count, self._whole))
        painter.end()

    def _share(self, point: QPoint) -> float:
        return point.y() / max(1, self.height())

    def _sentence(self, place: int) -> str:
        label, count = self._bars[place]
        return f"{label}: {counted(count, 'row')}"

    def _line_height(self) -> int:
        return self.fontMetrics().height() + 6
