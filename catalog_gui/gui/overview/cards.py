"""The briefing's counts, each of which opens its list, and the steps to take next."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QPushButton, QSizePolicy, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.widgets.parts import Label, button, plain_title, plain_tooltip, row_of
from catalog_gui.model.finding import Severity
from catalog_gui.study.briefing import Headline, NextStep, Topic

_TONES: dict[Severity | None, theme.Tone] = {
    Severity.ERROR: "error",
    Severity.WARNING: "warning",
    Severity.INFO: "accent",
    None: "text",
}
_COUNT_SCALE, _DETAIL_SCALE = 1.6, 0.92
_PADDING, _CORNER, _GAP = 10, 7, 5
_MOST_STEPS = 3


class Card(QAbstractButton):
    def __init__(self, topic: Topic) -> None:
        super().__init__()
        self.headline = Headline(topic, None, "", "")
        self.setCheckable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_headline(self, headline: Headline) -> None:
        if headline != self.headline:
            self.headline = headline
            self.setText(f"{self._count} {headline.noun}")
            self.setAccessibleDescription(headline.detail)
            self.setToolTip(plain_tooltip(f"{self.text()}\n{headline.detail}"))
            self.update()

    def nextCheckState(self) -> None:
        """The overview says which card is the open one."""

    def sizeHint(self) -> QSize:
        return QSize(0, round((_COUNT_SCALE + _DETAIL_SCALE) * self.fontMetrics().height()) + 3 * _GAP)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, headline = QPainter(self), self.headline
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.color("accent" if self.isChecked() or self.hasFocus() else "line"))
        ground: theme.Tone = "window" if self.underMouse() or self.hasFocus() else "base"
        painter.setBrush(theme.color("selection", 0.45) if self.isChecked() else theme.color(ground))
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), _CORNER, _CORNER)
        room = self.rect().adjusted(_PADDING, _GAP, -_GAP, -_PADDING)
        large = self._font(_COUNT_SCALE, QFont.Weight.DemiBold)
        line = room.top() + QFontMetrics(large).ascent()
        tone = _TONES[headline.severity] if headline.count else "muted"
        width = _write(painter, large, tone, self._count, room, line)
        _write(painter, self.font(), "text", headline.noun, room.adjusted(width + _GAP, 0, 0, 0), line)
        _write(painter, self._font(_DETAIL_SCALE), "muted", headline.detail, room, room.bottom())

    @property
    def _count(self) -> str:
        return "?" if self.headline.count is None else f"{self.headline.count:,}"

    def _font(self, scale: float, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setWeight(weight)
        return font


def _write(painter: QPainter, font: QFont, tone: theme.Tone, text: str, room: QRect, line: int) -> int:
    """Gives the width that it took."""
    metrics = QFontMetrics(font)
    painter.setFont(font)
    painter.setPen(theme.color(tone))
    painter.drawText(room.left(), line, metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width()))
    return metrics.horizontalAdvance(text)


class NextSteps(QWidget):
    chosen = Signal(object)  # A step.

    def __init__(self) -> None:
        super().__init__()
        self._steps: Sequence[NextStep] = ()
        self.lead = Label(tone="muted")
        self.links: list[QPushButton] = [
            button("", partial(self._choose, place), icon="arrow-right", kind="link")
            for place in range(_MOST_STEPS)
        ]
        self.setLayout(row := row_of(self.lead, *self.links, None, spacing=2))
        row.setContentsMargins(0, 0, 0, 0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_steps(self, steps: Sequence[NextStep]) -> None:
        self._steps = steps
        self.lead.setText("Next" if steps else "Nothing waits for you.")
        for place, link in enumerate(self.links):
            link.setVisible(place < len(steps))
            link.setFocusPolicy(Qt.FocusPolicy.TabFocus if place < len(steps) else Qt.FocusPolicy.NoFocus)
            link.setText(plain_title(steps[place].text) if place < len(steps) else "")

    def _choose(self, place: int) -> None:
        self.chosen.emit(self._steps[place])
