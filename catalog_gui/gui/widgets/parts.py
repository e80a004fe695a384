"""Small parts that all panels share. Users' text goes through these, so that it is never taken for markup."""

import html
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui import theme
from catalog_gui.model.wording import counted

PAGE_MARGIN = 16
BUTTON_ICON = QSize(22, 16)  # Wider than the picture, to keep the text off it.

LabelTone = Literal["text", "muted", "accent", "warning", "error", "good"]


def plain_tooltip(text: str) -> str:
    """For `setToolTip` and the tooltip role, which would take `<b>` for markup."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def plain_title(text: str) -> str:
    """For the text of a button, tab or menu item, which would take `&` for a shortcut."""
    return text.replace("&", "&&")


def wrapped(text: str, font: QFont, width: int, most_lines: int) -> list[str]:
    """The last line has all that is left, and may be too long."""
    lines: list[str] = []
    while len(lines) < most_lines - 1:
        layout = QTextLayout(text.replace("_", "-"), font)  # So that a name may break after an underscore.
        (option := QTextOption()).setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.beginLayout()
        (line := layout.createLine()).setLineWidth(width)
        layout.endLayout()
        if (end := line.textLength()) >= len(text):
            break
        if text[end - 1 : end + 1].isalpha():  # Rather before a capital than in the middle of a word.
            end = next((at for at in range(end, 1, -1) if text[at].isupper() and text[at - 1].islower()), end)
        lines.append(text[:end].rstrip())
        text = text[end:]
    return [*lines, text]


class Label(QLabel):
    """Plain text in one of the theme's tones. `scale` above 1 makes a heading."""

    def __init__(
        self, text: str = "", *, tone: LabelTone = "text", wrap: bool = False, scale: float = 1.0
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(1)  # Or one very long word would widen the window.
        self.setProperty("tone", tone)
        if scale != 1.0:
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * scale)
            font.setWeight(QFont.Weight.DemiBold if scale > 1 else QFont.Weight.Normal)
            self.setFont(font)

    def say(self, text: str, tone: LabelTone) -> None:
        self.setText(text)
        self.set_tone(tone)

    def set_tone(self, tone: LabelTone) -> None:
        if tone != self.property("tone"):
            self.setProperty("tone", tone)
            self.style().polish(self)


class ElidedLabel(Label):
    """One line that never widens the window: what doesn't fit gives way to "…", and is in the tooltip."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(plain_tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, area.width() + 1)
        painter = QPainter(self)
        painter.setPen(theme.color(self.property("tone")))
        painter.drawText(area, self.alignment(), text)


class TitleLabel(ElidedLabel):
    """A name on as many lines as it needs, up to three. Qt's own wrapping can't break `a_long_name`."""

    _MOST_LINES = 3

    def minimumSizeHint(self) -> QSize:
        return QSize(0, len(self.lines()) * self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def lines(self) -> list[str]:
        return wrapped(self.text(), self.font(), self.width(), self._MOST_LINES)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        *lines, last = self.lines()
        lines.append(self.fontMetrics().elidedText(last, Qt.TextElideMode.ElideMiddle, self.width() + 1))
        painter = QPainter(self)
        painter.setPen(theme.color(self.property("tone")))
        painter.drawText(self.rect(), self.alignment(), "\n".join(lines))


def button(text: str, on_click: Callable[[], object], *, icon: str = "", kind: str = "") -> QPushButton:
    """`kind` is "primary" for the one that a page leads to, or "link" for a quiet one."""
    result = QPushButton(text)
    result.setProperty("kind", kind)
    result.setAutoDefault(False)
    if icon:
        result.setIcon(theme.icon(icon, "base" if kind == "primary" else "muted"))
        result.setIconSize(BUTTON_ICON)
    if kind == "link":
        result.setCursor(Qt.CursorShape.PointingHandCursor)
    result.clicked.connect(lambda: on_click())
    return result


def toggle(text: str, kind: str, tooltip: str) -> QPushButton:
    """`kind` is "segment" for one of a few side by side, or "place" for a line of the sidebar."""
    result = QPushButton(text)
    result.setCheckable(True)
    result.setProperty("kind", kind)
    result.setToolTip(tooltip)
    return result


def frame(kind: Literal["rule", "strip", "page"]) -> QFrame:
    """A line, a tinted band or a white sheet."""
    result = QFrame()
    result.setProperty("kind", kind)
    return result


def made_widget(name: str, *arguments: object) -> QWidget:
    """`name` is `module:Class` below `gui`, so that the module waits for its first use."""
    widget: QWidget = resolve_name(f"catalog_gui.gui.{name}")(*arguments)
    return widget


class EmptyState(QWidget):
    """What a panel shows when it has nothing: an icon, a title, what to do next, and perhaps a button."""

    def __init__(self, icon: str, title: str = "", hint: str = "", action: QPushButton | None = None) -> None:
        super().__init__()
        self.title = Label(title, wrap=True, scale=1.15)
        self.hint = Label(hint, tone="muted", wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(24, 12, 24, 12)
        layout.addStretch(2)
        layout.addWidget(IconLabel(icon, 44), alignment=Qt.AlignmentFlag.AlignHCenter)
        for label in (self.title, self.hint):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(label)
        if action:
            layout.addSpacing(8)
            layout.addWidget(action, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch(3)

    def say(self, title: str, hint: str = "") -> None:
        self.title.setText(title)
        self.hint.setText(hint)


class IconLabel(QWidget):
    """An icon by itself."""

    def __init__(self, name: str, side: int = 16, tone: theme.Tone = "muted") -> None:
        super().__init__()
        self.icon = theme.icon(name, tone)
        self.setFixedSize(side, side)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        self.icon.paint(painter, self.rect())
        painter.end()


def show_message(
    parent: QWidget | None,
    text: str,
    *,
    details: str = "",
    icon: QMessageBox.Icon = QMessageBox.Icon.Warning,
) -> QMessageBox:
    """Opens a box with plain text, and returns without waiting for it to be closed."""
    box = QMessageBox(icon, "Catalog Explorer", "", QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def search_box(hint: str) -> QLineEdit:
    box = QLineEdit()
    box.setPlaceholderText(hint)
    box.setClearButtonEnabled(True)
    box.setAccessibleName(hint)
    box.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
    return box


class FilterBar(QWidget):
    """A box that narrows the table below it, a count of what is left, and room for buttons in `row`."""

    def __init__(self, hint: str, on_change: Callable[[], object]) -> None:
        super().__init__()
        self.box = search_box(hint)
        self.box.setFixedWidth(230)
        self._resetting = False
        self.box.textChanged.connect(lambda _: self._resetting or on_change())
        self.count = ElidedLabel(tone="muted")
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 2)
        self.row.setSpacing(8)
        self.row.addWidget(self.box)
        self.row.addWidget(self.count, 1)

    @property
    def words(self) -> list[str]:
        return self.box.text().casefold().split()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.box.text():
            self.box.clear()
        else:
            super().keyPressEvent(event)

    def reset(self) -> None:
        self._resetting = True  # Blocking the box's signals would leave its clear button showing.
        self.box.clear()
        self._resetting = False

    def show_count(self, shown: int, total: int, noun: str) -> None:
        self.count.setText(counted(total, noun) if shown == total else f"{shown:,} of {counted(total, noun)}")


class PageFrame(QFrame):
    """A white sheet beside the tree: a padded `head` above whatever is added to `body`."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setProperty("kind", "page")
        self.head = QVBoxLayout()
        self.head.setContentsMargins(PAGE_MARGIN, 12, PAGE_MARGIN, 6)
        self.head.setSpacing(4)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(0)
        self.body.addLayout(self.head)


def column_of(*parts: QWidget | QLayout, on: QWidget, stretch: QWidget | None = None) -> QWidget:
    """Fills `on` from edge to edge, one part below the other."""
    column = QVBoxLayout(on)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for part in parts:
        if isinstance(part, QLayout):
            column.addLayout(part)
        else:
            column.addWidget(part, int(part is stretch))
    return on


def row_of(*parts: QWidget | None, stretch: QWidget | None = None, spacing: int = 8) -> QHBoxLayout:
    """Side by side. None is a gap that takes the room left, as does the widget named by `stretch`."""
    row = QHBoxLayout()
    row.setSpacing(spacing)
    for part in parts:
        if part is None:
            row.addStretch(1)
        else:
            row.addWidget(part, int(part is stretch))
    return row


def menu_button(text: str, fill: Callable[[QMenu], object]) -> QPushButton:
    """A button whose menu is filled anew each time it opens."""
    result = QPushButton(text)
    result.setProperty("kind", "menu")
    result.setMenu(live_menu("", fill, result))
    return result


def live_menu(title: str, fill: Callable[[QMenu], object], parent: QWidget) -> QMenu:
    menu = QMenu(title, parent)

    def refill() -> None:
        for child in menu.children():
            if isinstance(child, QMenu):
                child.deleteLater()
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu
