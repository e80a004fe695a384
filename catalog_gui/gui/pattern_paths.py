"""Paints a path with its captures in their qualifiers' colours, or with a bar where matching stops."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from catalog_gui.gui import theme
from catalog_gui.gui.pattern_expression import ROLE_COLORS, TINT, code_font
from catalog_gui.patterns.explaining import Capture, Stop
from catalog_gui.patterns.qualifiers import Role

GAP = 12
ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_FEWEST_CHARACTERS = 12


class PathPainter:
    def __init__(self) -> None:
        self._font = code_font(0.95)
        self._metrics = QFontMetrics(self._font)
        self._character_width = self._metrics.horizontalAdvance("0" * 100) / 100

    def paint(
        self,
        painter: QPainter,
        area: QRect,
        path: str,
        tone: theme.Tone,
        captures: Sequence[Capture],
        stop: Stop | None,
    ) -> None:
        """A path too long for the area keeps the stretch around its bar, or its entity's name."""
        room = self._room(area)
        if room < _FEWEST_CHARACTERS:
            return
        names = [capture.start for capture in captures if capture.role is Role.ENTITY]
        focus = stop.position if stop else names[0] if names else len(path)
        first = max(min(focus - room // 4, len(path) - room), 0)
        last = min(first + room, len(path))
        edges = {focus, *(edge for capture in captures for edge in (capture.start, capture.end))}
        area = QRect(area)
        painter.save()
        painter.setFont(self._font)
        self._text(painter, area, "…" if first else "", "muted")
        for start, end in pairwise(sorted({first, last, *(edge for edge in edges if first < edge < last)})):
            roles = [capture.role for capture in captures if capture.start <= start < capture.end]
            if stop and start == stop.position:
                self._bar(painter, area)
            plain = "muted" if stop and start >= stop.position else tone
            self._text(painter, area, path[start:end], ROLE_COLORS[roles[-1]] if roles else plain)
        if stop and stop.position == len(path):
            self._bar(painter, area)
        self._text(painter, area, "…" if last < len(path) else "", "muted")
        area.adjust(GAP, 0, 0, 0)
        if stop and self._room(area) >= _FEWEST_CHARACTERS:
            reason = self._metrics.elidedText(stop.reason, Qt.TextElideMode.ElideRight, area.width())
            self._text(painter, area, reason, "warning")
        painter.restore()

    def _room(self, area: QRect) -> int:
        """In characters, less the ellipses."""
        return int(area.width() / self._character_width) - 2

    def _text(self, painter: QPainter, area: QRect, text: str, tone: theme.Tone | int) -> None:
        """Moves the left of `area` past the text. A capture's colour also tints its ground."""
        if not text or area.isEmpty():
            return
        width = min(self._metrics.horizontalAdvance(text), area.width())
        if isinstance(tone, int):
            painter.fillRect(area.left(), area.top() + 3, width, area.height() - 6, theme.color(tone, TINT))
        painter.setPen(theme.color(tone))
        painter.drawText(area, ONE_LINE, text)
        area.adjust(width, 0, 0, 0)

    def _bar(self, painter: QPainter, area: QRect) -> None:
        painter.fillRect(area.left() + 1, area.top() + 3, 2, area.height() - 6, theme.color("error"))
        area.adjust(4, 0, 0, 0)
