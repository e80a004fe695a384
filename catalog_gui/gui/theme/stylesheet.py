"""Dresses the application in the theme's colours."""

from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from catalog_gui.gui.theme import DARK, LIGHT, Tone, is_dark

_SMALLEST_POINT_SIZE = 10
_RESOURCES = files("catalog_gui.resources")


def apply_theme(name: str) -> None:
    """Light, Dark, or System."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    apply_look(app, dark=name == "Dark" or (name != "Light" and system_is_dark))


def apply_look(app: QApplication, dark: bool) -> None:
    tones = DARK if dark else LIGHT
    if app.styleSheet() and app.palette().window().color().name() == tones["window"]:
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
        font = app.font()
        font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_POINT_SIZE))
        app.setFont(font)
    shades = {
        "hover": _between(tones["base"], tones["muted"], 0.16),
        "handle": _between(tones["base"], tones["muted"], 0.4),
        "solid": LIGHT["accent"],
        "faint": _between(tones["base"], tones["muted"], 0.75),
    }
    app.setPalette(_palette(tones, shades["faint"]))
    is_dark.cache_clear()
    sheet = Template((_RESOURCES / "window.qss").read_text(encoding="utf-8"))
    folder = Path(str(_RESOURCES / "window.qss")).parent.as_posix()
    app.setStyleSheet(sheet.substitute(dict((*tones.items(), *shades.items())), resources=folder))


def _between(start: str, end: str, share: float) -> str:
    one, other = QColor(start), QColor(end)
    pairs = ((one.red(), other.red()), (one.green(), other.green()), (one.blue(), other.blue()))
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


def _palette(tones: dict[Tone, str], faint: str) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(tones["window"]), QColor(tones["window"]))
    text_roles = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    colors = {
        **dict.fromkeys(text_roles, tones["text"]),
        role.Base: tones["base"],
        role.AlternateBase: tones["window"],
        role.ToolTipBase: tones["base"],
        role.Highlight: tones["selection"],
        role.Accent: tones["accent"],
        role.Link: tones["accent"],
        role.Mid: tones["line"],
        role.PlaceholderText: faint,
    }
    for part, name in colors.items():
        palette.setColor(part, QColor(name))
    for part in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(faint))
    return palette


def app_icon() -> QIcon:
    return QIcon(str(_RESOURCES / "icon.svg"))
