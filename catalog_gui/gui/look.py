"""Dresses the application in the theme's colours."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from catalog_gui.gui.theme import DARK, LIGHT, Tone

_SMALLEST_POINT_SIZE = 10

_STYLE_SHEET = """
QLabel[tone="muted"] {{ color: {muted}; }}
QLabel[tone="accent"] {{ color: {accent}; }}
QLabel[tone="warning"] {{ color: {warning}; }}
QLabel[tone="error"] {{ color: {error}; }}
QLabel[tone="good"] {{ color: {good}; }}
QToolTip {{ color: {text}; background: {base}; border: 1px solid {line}; padding: 4px; }}
QMenuBar {{ background: {window}; border: none; }}
QMenuBar::item {{ padding: 4px 9px; border-radius: 4px; }}
QMenuBar::item:selected {{ background: {selection}; }}
QToolBar {{ background: {window}; border: none; border-bottom: 1px solid {line};
    padding: 3px 6px 5px 6px; spacing: 2px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 4px 6px; }}
QToolButton:hover {{ background: {hover}; }}
QToolButton:checked, QToolButton:pressed {{ background: {selection}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton::menu-indicator {{ image: none; }}
QStatusBar {{ background: {window}; border-top: 1px solid {line}; }}
QStatusBar::item {{ border: none; }}
QSplitter::handle {{ background: {line}; }}
QSplitter::handle:horizontal {{ width: 1px; }}
QSplitter::handle:vertical {{ height: 1px; }}
QPushButton {{ background: {base}; border: 1px solid {line}; border-radius: 5px; padding: 5px 14px;
    outline: none; }}
QPushButton:hover {{ background: {hover}; }}
QPushButton:pressed, QPushButton:checked {{ background: {selection}; }}
QPushButton:focus {{ border-color: {accent}; }}
QPushButton[kind="primary"], QPushButton:default {{ background: {accent}; border-color: {accent};
    color: {base}; }}
QPushButton[kind="primary"]:focus, QPushButton:default:focus {{ border-color: {text}; }}
QPushButton:disabled, QPushButton[kind="primary"]:disabled {{ background: {window}; border-color: {line};
    color: {faint}; }}
QPushButton[kind="link"] {{ background: transparent; border-color: transparent; color: {accent};
    padding: 2px 6px; }}
QPushButton[kind="link"]:hover {{ background: {hover}; }}
QPushButton[kind="link"]:focus {{ border-color: {accent}; }}
QPushButton[kind="link"]:disabled {{ color: {faint}; }}
QPushButton[kind="home"], QPushButton[kind="segment"] {{ background: transparent; padding: 3px 8px;
    border-color: transparent; }}
QPushButton[kind="segment"] {{ color: {muted}; }}
QPushButton[kind="home"]:hover, QPushButton[kind="segment"]:hover {{ background: {hover}; }}
QPushButton[kind="home"]:checked {{ background: {selection}; }}
QPushButton[kind="segment"]:checked {{ background: {hover}; color: {text}; }}
QPushButton[kind="home"]:focus, QPushButton[kind="segment"]:focus {{ border-color: {accent}; }}
QHeaderView[kind="axis"]::section {{ border: none; padding: 3px 0; }}
QHeaderView[kind="axis"]::section:vertical {{ padding: 0 8px 0 0; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QLineEdit, QPlainTextEdit, QTextEdit {{ background: {base}; border: 1px solid {line}; border-radius: 5px; }}
QLineEdit {{ padding: 4px 5px; }}
QLineEdit:focus, QPlainTextEdit:focus, QTextEdit:focus {{ border-color: {accent}; }}
QLineEdit:disabled {{ background: {window}; }}
QLineEdit[kind="quiet"]:!focus:!hover {{ border-color: transparent; background: transparent; }}
QAbstractItemView QLineEdit {{ border-radius: 0; padding: 0 2px; }}
QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: none; padding: 0; }}
QTreeView, QTableView, QListView {{ background: {base}; border: 1px solid {line}; gridline-color: {hover}; }}
QTreeView[kind="flush"], QTabWidget QTreeView, QTabWidget QTableView {{ border: none; }}
QHeaderView {{ background: {base}; }}
QHeaderView::section {{ background: {base}; color: {muted}; border: none; padding: 5px 4px; }}
QHeaderView::section:horizontal {{ border-bottom: 1px solid {line}; }}
QTableCornerButton::section {{ background: {base}; border: none; border-bottom: 1px solid {line}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {line}; top: -1px; }}
QTabWidget::tab-bar {{ left: 8px; }}
QTabBar {{ outline: none; }}
QTabBar::tab {{ color: {muted}; background: transparent; border: none; border-bottom: 2px solid transparent;
    padding: 7px 12px; }}
QTabBar::tab:hover {{ color: {text}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:selected:focus {{ background: {hover}; }}
QTabBar::tab:disabled {{ color: {faint}; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; color: transparent; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {handle}; border-radius: 3px; margin: 3px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QAbstractScrollArea::corner {{ background: transparent; }}
QFrame[kind="page"] {{ background: {base}; }}
QFrame[kind="strip"] {{ background: {window}; border-top: 1px solid {line}; }}
QFrame[kind="drop"] {{ background: {base}; border: 2px dashed {handle}; border-radius: 12px; }}
QFrame[kind="drop"][ready="true"] {{ background: {selection}; border-color: {accent}; }}
"""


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
        "faint": _between(tones["base"], tones["muted"], 0.65),
    }
    app.setPalette(_palette(tones, shades["faint"]))
    app.setStyleSheet(_STYLE_SHEET.format_map(dict((*tones.items(), *shades.items()))))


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
    return QIcon(str(files("catalog_gui.resources") / "icon.svg"))
