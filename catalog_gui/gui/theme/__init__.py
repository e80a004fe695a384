"""Colours and icons, light or dark. Ask for a colour when painting, since the theme can change."""

import json
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QIconEngine, QPainter, QPixmap

from catalog_gui.formats.known import FORMATS
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.files import FailureKind
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Risk

Tone = Literal["text", "muted", "accent", "warning", "error", "good", "window", "base", "line", "selection"]

LIGHT: dict[Tone, str] = {
    "text": "#1c2430",
    "muted": "#5f6b7a",
    "accent": "#1f66d1",
    "warning": "#a85f00",
    "error": "#c42b2b",
    "good": "#1a7f45",
    "window": "#f4f5f7",
    "base": "#ffffff",
    "line": "#d9dde3",
    "selection": "#d8e6fb",
}
DARK: dict[Tone, str] = {
    "text": "#e4e8ee",
    "muted": "#98a3b3",
    "accent": "#6ea8ff",
    "warning": "#f0b04a",
    "error": "#ff8078",
    "good": "#5ccb8a",
    "window": "#23272e",
    "base": "#1a1d23",
    "line": "#3a414c",
    "selection": "#2a4266",
}
_LIGHT_SERIES = ("#1f66d1", "#b85c00", "#1a7f45", "#8a3fc4", "#0b7c8c", "#c2317a", "#77700a", "#5560d6")
_DARK_SERIES = ("#6ea8ff", "#f5a65b", "#5ccb8a", "#c594f5", "#4fc6d6", "#f585b9", "#cfc75a", "#9aa3ff")

_TYPE_ICONS = {
    FieldType.BOOLEAN: "toggle-switch-outline",
    FieldType.INTEGER: "pound",
    FieldType.FLOAT: "decimal",
    FieldType.DECIMAL: "decimal",
    FieldType.STRING: "format-letter-case",
    FieldType.BINARY: "hexadecimal",
    FieldType.DATE: "calendar-blank-outline",
    FieldType.TIME: "clock-outline",
    FieldType.TIMESTAMP: "calendar-clock-outline",
    FieldType.DURATION: "timer-sand",
    FieldType.LIST: "code-brackets",
    FieldType.MAP: "key-outline",
    FieldType.STRUCT: "code-braces",
    FieldType.UNION: "set-all",
    FieldType.NULL: "null",
}
_STATUS_ICONS: dict[Status, tuple[str, Tone]] = {
    Status.NEW: ("circle-outline", "muted"),
    Status.CONFIRMED: ("check-circle", "good"),
    Status.DEPRECATED: ("minus-circle", "warning"),
    Status.IGNORED: ("eye-off-outline", "muted"),
}
_RISK_TONES: dict[Risk, Tone] = {"high": "error", "medium": "warning", "low": "muted"}


@cache
def is_dark() -> bool:
    """Asked for each cell that is painted. Whoever changes the palette clears it."""
    return QGuiApplication.palette().window().color().lightness() < 128


def color(tone: Tone | int, alpha: float = 1.0) -> QColor:
    """A named tone, or the nth of eight colours for categories. All read as text on `base`."""
    return QColor(_color(tone, alpha, is_dark()))


@lru_cache(maxsize=1024)
def _color(tone: Tone | int, alpha: float, dark: bool) -> QColor:
    if isinstance(tone, int):
        series = _DARK_SERIES if dark else _LIGHT_SERIES
        result = QColor(series[tone % len(series)])
    else:
        result = QColor((DARK if dark else LIGHT)[tone])
    result.setAlphaF(alpha)
    return result


@cache
def icon(name: str, tone: Tone | int = "muted") -> QIcon:
    """A Material Design icon, such as "folder-outline". It follows the theme by itself."""
    return QIcon(_GlyphEngine(name, tone))


def format_icon(format_: str) -> QIcon:
    return icon(FORMATS[format_].icon, FORMATS[format_].color)


def dataset_icon(dataset: Dataset) -> QIcon:
    return icon("content-copy") if dataset.copy_of else format_icon(dataset.format)


def format_name(format_: str) -> str:
    return FORMATS[format_].title


def type_icon(type_: FieldType) -> QIcon:
    return icon(_TYPE_ICONS[type_])


def risk_icon(risk: Risk) -> QIcon:
    return icon("shield-account-outline", _RISK_TONES[risk])


def status_icon(status: Status) -> QIcon:
    return icon(*_STATUS_ICONS[status])


class _GlyphEngine(QIconEngine):
    """Loads the icon font at the first paint, and takes its colour from the theme of that moment."""

    def __init__(self, name: str, tone: Tone | int) -> None:
        super().__init__()
        self._name, self._tone = name, tone

    def clone(self) -> QIconEngine:
        return _GlyphEngine(self._name, self._tone)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        side = min(rect.width(), rect.height())
        scaled = round(side * painter.device().devicePixelRatioF())
        corner = rect.topLeft() + QPoint((rect.width() - side) // 2, (rect.height() - side) // 2)
        painter.drawPixmap(QRect(corner, QSize(side, side)), self.pixmap(QSize(scaled, scaled), mode, state))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        shade = color(self._tone, 0.4 if mode == QIcon.Mode.Disabled else 1.0)
        return _glyph(self._name, size.width(), size.height(), shade.rgba())


@cache
def _icon_font() -> tuple[str, dict[str, str]]:
    """QtAwesome's Material font, and each name's code. To import it would hold up the first paint."""
    package = find_spec("qtawesome")
    assert package is not None
    fonts = Path(next(iter(package.submodule_search_locations or ())), "fonts")
    number = QFontDatabase.addApplicationFontFromData(
        next(fonts.glob("materialdesignicons6*.ttf")).read_bytes()
    )
    codes = json.loads(next(fonts.glob("materialdesignicons6*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(number)[0], codes


@cache
def _glyph(name: str, width: int, height: int, rgba: int) -> QPixmap:
    family, codes = _icon_font()
    font = QFont(family)
    font.setPixelSize(max(1, min(width, height)))
    pixmap = QPixmap(width, height)
    pixmap.fill(Qt.GlobalColor.transparent)
    painter = QPainter(pixmap)
    painter.setFont(font)
    painter.setPen(QColor.fromRgba(rgba))
    painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    painter.end()
    return pixmap


_FAILURE_ICONS: dict[FailureKind | None, tuple[str, Tone]] = {
    None: ("tray-remove", "muted"),
    FailureKind.UNREADABLE: ("file-alert-outline", "error"),
    FailureKind.UNSUPPORTED: ("file-question-outline", "warning"),
    FailureKind.NOT_DATA: ("file-outline", "muted"),
    FailureKind.FILTERED: ("filter-off-outline", "muted"),
    FailureKind.HOUSEKEEPING: ("broom", "muted"),
}


def failure_icon(kind: FailureKind | None) -> QIcon:
    return icon(*_FAILURE_ICONS[kind])
