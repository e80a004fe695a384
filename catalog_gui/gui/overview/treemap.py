"""The datasets as tiles whose areas are their sizes."""

import heapq
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.phrases import file_count
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, plain_tooltip
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.wording import counted, size_text

_MOST_TILES = 120
_STEPS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}


class Treemap(QWidget):
    chosen = Signal(object)  # A dataset.

    def __init__(self) -> None:
        super().__init__()
        self._datasets: Sequence[Dataset] = ()
        self._laid_out_for: QRectF | None = None
        self._tiles: list[tuple[QRectF, Dataset | None]] = []  # None stands for all the smallest.
        self._rest = (0, 0)  # How many those are, and their size.
        self._current = -1
        self.setAccessibleName("Treemap of the datasets by size")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_datasets(self, datasets: Sequence[Dataset]) -> None:
        self._datasets, self._laid_out_for, self._current = datasets, None, -1
        self.update()

    def tiles(self) -> list[tuple[QRectF, Dataset | None]]:
        area = QRectF(self.rect()).adjusted(PAGE_MARGIN - 2, 10, 2 - PAGE_MARGIN, -10)
        if area != self._laid_out_for:
            self._laid_out_for, self._tiles = area, self._lay_out(area)
        return self._tiles

    def _lay_out(self, area: QRectF) -> list[tuple[QRectF, Dataset | None]]:
        import squarify

        largest = [d for d in heapq.nlargest(_MOST_TILES, self._datasets, key=lambda d: d.size) if d.size]
        if not largest or area.isEmpty():
            return []
        sizes = [dataset.size for dataset in largest]
        self._rest = (len(self._datasets) - len(largest), sum(d.size for d in self._datasets) - sum(sizes))
        if self._rest[1]:
            sizes.append(self._rest[1])
        areas = squarify.normalize_sizes(sizes, area.width(), area.height())
        boxes = squarify.squarify(areas, area.x(), area.y(), area.width(), area.height())
        return [
            (QRectF(box["x"], box["y"], box["dx"], box["dy"]), dataset)
            for box, dataset in zip(boxes, [*largest, None], strict=False)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self.tiles():
            painter.setPen(theme.color("muted"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No dataset holds any data.")
        for place, (box, dataset) in enumerate(self.tiles()):
            gap = min(2.0, box.width() / 4, box.height() / 4)
            tile = box.adjusted(gap, gap, -gap, -gap)
            shade = theme.format_color(dataset.format) if dataset else theme.color("muted")
            painter.setPen(QPen(shade, 2) if place == self._current else Qt.PenStyle.NoPen)
            shade.setAlphaF(0.36 if place == self._current else 0.24)
            painter.setBrush(shade)
            painter.drawRoundedRect(tile, 4, 4)
            self._write(painter, tile.adjusted(7, 4, -4, -2), self._lines(dataset))

    def _write(self, painter: QPainter, room: QRectF, lines: list[str]) -> None:
        metrics = self.fontMetrics()
        for place, line in enumerate(lines):
            if room.width() < 30 or room.height() < metrics.height():
                return
            painter.setPen(theme.color("text", 0.72 if place else 1.0))
            text = metrics.elidedText(line, Qt.TextElideMode.ElideRight, int(room.width()))
            painter.drawText(room, Qt.TextFlag.TextSingleLine, text)
            room.setTop(room.top() + metrics.height())

    def _lines(self, dataset: Dataset | None) -> list[str]:
        if dataset is None:
            return [counted(self._rest[0], "smaller dataset"), size_text(self._rest[1])]
        files = counted(file_count(dataset), "file")
        return [dataset.name, size_text(dataset.size), theme.format_name(dataset.format), files]

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            place = self._place_at(QPointF(event.pos()))
            text = "\n".join(self._lines(self._tiles[place][1])) if place >= 0 else ""
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(-1)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._place_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._place_at(event.position()))
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = next((step for key, step in _STEPS.items() if key == event.key()), 0)
        if step and self.tiles():
            self._point_at(max(0, self._current + step) % len(self._tiles))
            self.setAccessibleDescription(", ".join(self._lines(self._tiles[self._current][1])))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose()
        else:
            super().keyPressEvent(event)

    def _place_at(self, point: QPointF) -> int:
        return next((place for place, (box, _) in enumerate(self.tiles()) if box.contains(point)), -1)

    def _point_at(self, place: int) -> None:
        if place != self._current:
            self._current = place
            self.update()

    def _choose(self) -> None:
        if 0 <= self._current < len(self._tiles) and (dataset := self._tiles[self._current][1]):
            self.chosen.emit(dataset)
