"""The sample path, drawn large, whose parts are picked by mouse or keyboard."""

from collections.abc import Sequence
from itertools import pairwise
from threading import Event

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.pattern_editor.expression import ROLE_COLORS, TINT
from catalog_gui.gui.widgets.code import code_font
from catalog_gui.patterns.marking.marks import ROLES, Mark, Meaning, parts_of_sample
from catalog_gui.patterns.marking.sample import Span, name_around, pieces_of

MEANING_COLORS = {Meaning.VARIES: 0} | {meaning: ROLE_COLORS[role] for meaning, role in ROLES.items()}
_MARGIN, _PADDING, _RADIUS = 3, 4, 5
_FONT_SCALES = (1.3, 1.15, 1.0)  # The largest that fits the path on one line, or else the last.
_ONE_LINE = dict.fromkeys(map(ord, "\n\r\t"), "·")
_STEPS = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}


class PathStrip(QWidget):
    selected = Signal()

    def __init__(self, painted: Event) -> None:
        super().__init__()
        self._painted = painted  # Matching waits while it is clear.
        self.setAccessibleName("Sample path")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.path = ""
        self.marks: Sequence[Mark] = ()
        self.selection: Span | None = None
        self._anchor: Span | None = None  # Where a selection of several parts began.
        self._head: Span | None = None  # And where it ends.
        self._hovered: Span | None = None
        self._parts: list[Span] = []
        self._cells: dict[Span, QRectF] = {}  # The whole path, cut at each piece and each mark.
        self._insets: dict[Span, list[float]] = {}  # From the sides of a cell to its text.
        self._font = code_font()
        self._label_font = self.font()
        self._label_font.setPointSizeF(self.font().pointSizeF() * 0.85)
        self._label_metrics = QFontMetricsF(self._label_font)

    def show_path(self, path: str, marks: Sequence[Mark], first: int = 0) -> None:
        """What comes before `first` can't be picked."""
        if path != self.path:
            self.selection = self._anchor = self._head = self._hovered = None
        self.path, self.marks = path, marks
        self._parts = [part for part in parts_of_sample(path, marks) if part[0] >= first]
        self._lay_out()

    def select(self, span: Span, *, extend: bool = False) -> None:
        anchor = self._anchor = self._anchor if extend and self._anchor else span
        self._head, self.selection = span, (min(anchor[0], span[0]), max(anchor[1], span[1]))
        mark = self.selected_mark
        said = _label(mark, self.path) if mark else Meaning.WRITTEN
        self.setAccessibleDescription(f"{self.path[slice(*self.selection)]}: {said}")
        self.update()
        self.selected.emit()

    @property
    def selected_mark(self) -> Mark | None:
        return next((mark for mark in self.marks if mark.span == self.selection), None)

    def boxes_of(self, span: Span) -> list[QRectF]:
        """One for each line that it is on."""
        lines: dict[float, QRectF] = {}
        for (start, end), box in self._cells.items():
            if start < span[1] and span[0] < end:
                lines[box.top()] = lines.get(box.top(), box).united(box)
        return list(lines.values())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A second click on a part picks the piece under the pointer, such as a date's year."""
        part = self._at(event.position(), self._parts)
        if part is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.select(part, extend=True)
        elif part == self.selection:
            self.select(self._at(event.position(), pieces_of(self.path, *part)) or part)
        else:
            self.select(part)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._at(event.position(), self._parts):
            self._select_name()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = part = self._at(event.position(), self._parts)
        self.setCursor(Qt.CursorShape.PointingHandCursor if part else Qt.CursorShape.ArrowCursor)
        if part and self._anchor and event.buttons() & Qt.MouseButton.LeftButton:
            is_back = part[0] <= self._anchor[0] and self._anchor[1] <= part[1]
            self.select(self._anchor if is_back else part, extend=True)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_tab = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if by_tab and self._parts and self.selection is None:
            self.select(self._parts[0])
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        stops, held = self._parts, event.modifiers()
        if event.key() == Qt.Key.Key_Up:
            self._select_name()
            return
        if held & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            stops = [piece for part in stops for piece in pieces_of(self.path, *part)]
        if (step := _STEPS.get(event.key())) and self._head:
            head = self._head
            stops = [each for each in stops if each != head and (each[0] - head[0]) * step >= 0][::step]
        elif event.key() in (Qt.Key.Key_End, Qt.Key.Key_Left):
            stops = stops[-1:]
        elif event.key() not in (Qt.Key.Key_Home, Qt.Key.Key_Right):
            super().keyPressEvent(event)
            return
        if stops:
            self.select(stops[0], extend=bool(held & Qt.KeyboardModifier.ShiftModifier))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painted.clear()
        self._paint(QPainter(self))
        self._painted.set()

    def _paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        colors = {mark.span: MEANING_COLORS[mark.meaning] for mark in self.marks}
        painter.setPen(Qt.PenStyle.NoPen)
        for part in {*self._parts, *colors}:
            strength = 1.7 if part == self._hovered else 1
            color = colors.get(part)
            painter.setBrush(
                theme.color("muted", 0.1 * strength) if color is None else theme.color(color, TINT * strength)
            )
            self._draw_boxes(painter, part)
        painter.setFont(self._font)
        for (start, end), box in self._cells.items():
            plain: theme.Tone = "text" if any(a <= start < b for a, b in self._parts) else "muted"
            painter.setPen(theme.color(next((c for (a, b), c in colors.items() if a <= start < b), plain)))
            left, right = self._insets[start, end]
            painter.drawText(
                box.adjusted(left, 0, -right, 0), Qt.AlignmentFlag.AlignCenter, self._text(start, end)
            )
        painter.setFont(self._label_font)
        for mark in self.marks:
            box = self.boxes_of(mark.span)[0]
            painter.setPen(theme.color(colors[mark.span]))
            below = QRectF(box.left(), box.bottom() + 2, box.width(), self._label_metrics.height())
            painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, _label(mark, self.path))
        if self.selection:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(theme.color("text" if self.hasFocus() else "muted"), 1.6))
            self._draw_boxes(painter, self.selection)

    def _select_name(self) -> None:
        if self._head:
            self.select(name_around(self.path, self._head))

    def _draw_boxes(self, painter: QPainter, span: Span) -> None:
        for box in self.boxes_of(span):
            painter.drawRoundedRect(box.adjusted(1, 0, -1, 0), _RADIUS, _RADIUS)

    def _at(self, point: QPointF, spans: Sequence[Span]) -> Span | None:
        return next((span for span in spans if any(box.contains(point) for box in self.boxes_of(span))), None)

    def _text(self, start: int, end: int) -> str:
        return self.path[start:end].translate(_ONE_LINE)

    def _lay_out(self) -> None:
        chips = dict.fromkeys(self._parts, "") | {m.span: _label(m, self.path) for m in self.marks}
        edges = sorted(
            {0, len(self.path), *(edge for span in (*chips, *pieces_of(self.path)) for edge in span)}
        )
        room = self.width() - _MARGIN
        for scale in _FONT_SCALES:
            self._font = code_font(scale)
            metrics = QFontMetricsF(self._font)
            widths = {cell: metrics.horizontalAdvance(self._text(*cell)) for cell in pairwise(edges)}
            self._insets = {cell: [0.0, 0.0] for cell in widths}
            for (start, end), label in chips.items():
                inside = [cell for cell in widths if start <= cell[0] < end]
                lacking = self._label_metrics.horizontalAdvance(label) - sum(map(widths.__getitem__, inside))
                self._insets[inside[0]][0] = self._insets[inside[-1]][1] = _PADDING + max(lacking, 0) / 2
            widths = {cell: width + sum(self._insets[cell]) for cell, width in widths.items()}
            if sum(widths.values()) < room:
                break
        height = metrics.height() + 2 * _PADDING
        pitch = height + self._label_metrics.height() + 2 * _MARGIN
        left, top = 0.0, float(_MARGIN)
        self._cells = {}
        for cell, width in widths.items():
            if left and left + width > room:
                left, top = 0, top + pitch
            self._cells[cell] = QRectF(left, top, width, height)
            left += width
        self.setFixedHeight(round(top + pitch) - _MARGIN)
        self.update()


def _label(mark: Mark, path: str) -> str:
    if mark.meaning is not Meaning.PARTITION:
        return mark.meaning
    key, equals, _ = path[mark.start : mark.end].partition("=")
    return mark.key or (key if equals and key else mark.meaning)
