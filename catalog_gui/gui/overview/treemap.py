"""The folders as nested tiles whose areas are their sizes. A click on a folder fills the map with it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, plain_tooltip, wrapped
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, total_size
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, size_text

_SMALLEST_AREA = 4500  # In pixels. Below it no name can be read, so such tiles are joined into one.
_SMALLEST_OPEN_FOLDER = 8 * _SMALLEST_AREA
_FEWEST_LETTERS = 5  # A name that is cut shorter says nothing.
_NAME_LINES = 3
_LEAST_SHARE_NAMED = 0.4
_STEPS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}


class Heap(Value, frozen=True):
    """A folder, a dataset, a file of several datasets, or the small parts of a folder."""

    name: str
    size: int
    count: int  # Of datasets.
    parts: tuple["Heap", ...] = ()  # The largest first.
    dataset: Dataset | None = None


class Tile(NamedTuple):
    box: QRectF
    heap: Heap
    color: int
    is_open: bool  # Its parts are drawn in it.


def heap_of_roots(catalog: Catalog, datasets: Sequence[Dataset]) -> Heap:
    by_root = grouped(datasets, lambda dataset: dataset.root)
    if len(by_root) < 2:
        return heap_of(datasets)
    parts = (heap_of(inside, catalog.root_at(root).name) for root, inside in by_root.items())
    ordered = tuple(sorted(parts, key=lambda part: -part.size))
    return Heap("", sum(part.size for part in ordered), len(datasets), ordered)


def heap_of(datasets: Sequence[Dataset], name: str = "", depth: int = 0) -> Heap:
    """A workbook counts once, however many of its sheets are datasets."""
    below = grouped(datasets, lambda dataset: "".join(dataset.folder.split("/")[depth : depth + 1]))
    files = grouped(below.pop("", ()), lambda d: d.members[0].entry.path if d.sheet else d.id)
    parts = [heap_of(inside, folder, depth + 1) for folder, inside in below.items()]
    for key, same in files.items():
        title = same[0].name if len(same) == 1 else key.rpartition("/")[2]
        parts.append(Heap(title, total_size(same), len(same), dataset=same[0]))
    if len(parts) == 1 and (only := parts[0]):
        title = only.name if only.dataset or not name else f"{name}/{only.name}"
        return Heap(title, only.size, only.count, only.parts, only.dataset)
    parts.sort(key=lambda part: -part.size)
    return Heap(name, sum(part.size for part in parts), len(datasets), tuple(parts))


class Treemap(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._way: list[Heap] = []  # From all the datasets to the folder that fills the map.
        self._laid_out_for: QRectF | None = None
        self._tiles: list[Tile] = []  # Each before those in it.
        self._current = -1
        self.setAccessibleName("Map of the folders by size")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_datasets(self, datasets: Sequence[Dataset]) -> None:
        self._document.run(
            partial(heap_of_roots, self._document.catalog, datasets), self._take, key=self, owner=self
        )

    def tiles(self) -> list[Tile]:
        area = QRectF(self.rect()).adjusted(PAGE_MARGIN - 2, 6, 2 - PAGE_MARGIN, -10)
        if area != self._laid_out_for:
            self._laid_out_for, self._tiles = area, []
            if self._way and (top := self._way[-1]).size:
                if len(self._way) > 1 or top.dataset:
                    self._tiles = list(self._tile(area, top, 0, is_open=top.dataset is None))
                else:
                    self._tiles = list(self._inside(area, top, None))
        return self._tiles

    def _take(self, heap: Heap) -> None:
        """Stays in the folder that was opened, if it is still there."""
        way = [heap]
        for step in self._way[1:]:
            way += [part for part in way[-1].parts if part.name == step.name and part.parts][:1]
        self._go(way)

    def _go(self, way: list[Heap]) -> None:
        self._way, self._laid_out_for, self._current = way, None, -1
        self.update()

    def _tile(self, box: QRectF, heap: Heap, color: int, *, is_open: bool) -> Iterator[Tile]:
        yield Tile(box, heap, color, is_open)
        if is_open:
            is_top = heap is self._way[-1]
            room = box.adjusted(3, self.fontMetrics().height() + 6, -3, -3)
            yield from self._inside(room, heap, None if is_top else color)

    def _inside(self, area: QRectF, heap: Heap, color: int | None) -> Iterator[Tile]:
        import squarify

        if area.isEmpty():
            return
        least = heap.size * _SMALLEST_AREA / (area.width() * area.height())
        large = next((n for n, part in enumerate(heap.parts) if part.size < least), len(heap.parts))
        # Even among thousands of equals some are shown, so that opening the rest leads somewhere.
        large = large or max(1, int(area.width() * area.height() / _SMALLEST_OPEN_FOLDER))
        parts, small = list(heap.parts[:large]), heap.parts[large:]
        if len(small) > 1:
            count = sum(part.count for part in small)
            small = (Heap(_rest_name(count), sum(part.size for part in small), count, small),)
        parts = [part for part in (*parts, *small) if part.size]
        areas = squarify.normalize_sizes([part.size for part in parts], area.width(), area.height())
        for place, at in enumerate(squarify.squarify(areas, area.x(), area.y(), area.width(), area.height())):
            box, part = QRectF(at["x"], at["y"], at["dx"], at["dy"]), parts[place]
            has_room = (
                areas[place] >= _SMALLEST_OPEN_FOLDER and min(at["dx"], at["dy"]) ** 2 >= 2 * _SMALLEST_AREA
            )
            is_open = (
                has_room and place < large and bool(part.parts) and _is_worth_opening(part, areas[place])
            )
            yield from self._tile(box, part, place if color is None else color, is_open=is_open)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._way and not self.tiles():
            painter.setPen(theme.color("muted"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No dataset holds any data.")
        for place, (box, heap, color, is_open) in enumerate(self.tiles()):
            gap = min(1.5, box.width() / 4, box.height() / 4)
            tile, is_top = box.adjusted(gap, gap, -gap, -gap), is_open and heap is self._way[-1]
            painter.setPen(QPen(theme.color(color), 2) if place == self._current else Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("muted" if is_top else color, 0.08 if is_open else 0.2))
            painter.drawRoundedRect(tile, 4, 4)
            name = f"‹ {'/'.join(each.name for each in self._way[1:])}" if is_top else heap.name
            lines = [f"{name}  ·  {size_text(heap.size)}"] if is_open else _lines(heap)
            self._write(painter, tile.adjusted(6, 3, -3, -1), lines)

    def _write(self, painter: QPainter, room: QRectF, lines: list[str]) -> None:
        """The name, over as many lines as it needs and has; then what else fits whole."""
        metrics, (name, *rest) = self.fontMetrics(), lines
        if (
            room.width() < metrics.horizontalAdvance(name[:_FEWEST_LETTERS])
            or room.height() < metrics.height()
        ):
            return
        most = min(_NAME_LINES if rest else 1, int(room.height() // metrics.height()))
        parts = _in_whole_words(name, wrapped(name, self.font(), int(room.width()), most))
        fitting = [line for line in rest if metrics.horizontalAdvance(line) <= room.width()]
        for place, line in enumerate([*parts, *fitting][: int(room.height() // metrics.height())]):
            painter.setPen(theme.color("text", 1.0 if place < len(parts) else 0.7))
            text = metrics.elidedText(line, Qt.TextElideMode.ElideRight, int(room.width()))
            painter.drawText(
                room.adjusted(0, place * metrics.height(), 0, 0), Qt.TextFlag.TextSingleLine, text
            )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            place = self._place_at(QPointF(event.pos()))
            text = "\n".join(_lines(self._tiles[place].heap)) if place >= 0 else ""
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
            self.setAccessibleDescription(", ".join(_lines(self._tiles[self._current].heap)))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose()
        elif event.key() == Qt.Key.Key_Backspace and len(self._way) > 1:
            self._go(self._way[:-1])
        else:
            super().keyPressEvent(event)

    def _place_at(self, point: QPointF) -> int:
        return max((place for place, tile in enumerate(self.tiles()) if tile.box.contains(point)), default=-1)

    def _point_at(self, place: int) -> None:
        if place != self._current:
            self._current = place
            self.update()

    def _choose(self) -> None:
        if not 0 <= self._current < len(self._tiles):
            return
        chosen = self._tiles[self._current]
        if chosen.heap.dataset:
            self._document.dataset_wanted.emit(chosen.heap.dataset.id)
        elif chosen.heap is self._way[-1]:
            self._go(self._way[:-1])
        else:
            around = (
                tile for tile in self._tiles[: self._current + 1] if tile.box.contains(chosen.box.center())
            )
            self._go([*self._way, *(tile.heap for tile in around if tile.heap is not self._way[-1])])


def _is_worth_opening(heap: Heap, area: float) -> bool:
    """Not if it would show little but "28 more"."""
    large = takewhile(lambda part: part.size * area >= heap.size * _SMALLEST_AREA, heap.parts)
    return sum(part.size for part in large) >= _LEAST_SHARE_NAMED * heap.size


def _in_whole_words(name: str, lines: list[str]) -> list[str]:
    """Where a line would end in the middle of a word, it takes all the rest, and is cut short."""
    start = 0
    for place, line in enumerate(lines[:-1]):
        start = name.index(line, start)
        if line[-1:].isalpha() and name[start + len(line)].islower():
            return [*lines[:place], name[start:]]
        start += len(line)
    return lines


def _lines(heap: Heap) -> list[str]:
    is_counted = heap.count < 2 or heap.name == _rest_name(heap.count)
    return [heap.name, size_text(heap.size), *([] if is_counted else [counted(heap.count, "dataset")])]


def _rest_name(count: int) -> str:
    return f"{count:,} more"
