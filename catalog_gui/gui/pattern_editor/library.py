"""The list of patterns, in the order in which they take files, as drafted and not yet applied."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import Label, plain_tooltip
from catalog_gui.gui.widgets.prompts import choose_path
from catalog_gui.model.catalog import Root
from catalog_gui.model.errors import UserError
from catalog_gui.model.settings import Pattern, Settings
from catalog_gui.model.wording import counted
from catalog_gui.patterns.java.translator import outline
from catalog_gui.patterns.library import STARTERS, additions, ready_to_apply, unused_name
from catalog_gui.workspace.settings import read_settings, with_overrides, write_settings

_NAME, _EXPRESSION = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_BLANK = Pattern("", "")
_FILE_TYPES = "Patterns and settings (*.toml);;All files (*)"


class PatternLibrary(QWidget):
    """It is never empty, so that there is always a pattern to type into."""

    changed = Signal()  # Another pattern is current, or the list is different.

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.root_box = QComboBox()
        self.root_box.setAccessibleName("Root whose patterns these are")
        self.root_box.setToolTip("Each root has its own patterns")
        self.root_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._title = Label("Patterns", scale=1.15)
        self.list = QListWidget()
        self.list.setAccessibleName("Patterns")
        self.list.setIconSize(QSize(16, 16))
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 12, 10, 12)
        layout.addWidget(self._title)
        layout.addWidget(self.root_box)
        layout.addWidget(Label("The first match takes a file.", tone="muted", wrap=True))
        layout.addWidget(self.list, 1)
        layout.addLayout(self._tools())
        self.set_patterns(())
        self.list.currentRowChanged.connect(lambda: self.changed.emit())
        self.list.itemChanged.connect(lambda: self.changed.emit())
        self.list.model().rowsMoved.connect(lambda: self.changed.emit())

    @property
    def patterns(self) -> list[Pattern]:
        return [
            Pattern(item.data(_NAME), item.data(_EXPRESSION), item.checkState() == Qt.CheckState.Checked)
            for item in map(self.list.item, range(self.list.count()))
        ]

    @property
    def current(self) -> Pattern:
        return self.patterns[self._row]

    @property
    def earlier(self) -> tuple[Pattern, ...]:
        """Those that take files before the current one."""
        return tuple(one for one in self.patterns[: self._row] if one.enabled and one.expression)

    @property
    def _row(self) -> int:
        return max(self.list.currentRow(), 0)

    def show_roots(self, roots: Sequence[Root], current: str) -> None:
        self.root_box.clear()
        for root in roots:
            self.root_box.addItem(theme.icon("folder-outline"), root.name, root.key)
        self.root_box.setCurrentIndex(self.root_box.findData(current))
        self.root_box.setVisible(len(roots) > 1)
        self._title.setText("Patterns of the root" if len(roots) > 1 else "Patterns")

    def set_patterns(self, patterns: Sequence[Pattern], current: int | None = None) -> None:
        row = self._row if current is None else current
        with QSignalBlocker(self.list):
            self.list.clear()
            for pattern in patterns or [_BLANK]:
                self.list.addItem(item := QListWidgetItem())
                self._fill(item, pattern)
            self.list.setCurrentRow(min(row, self.list.count() - 1))
        self.changed.emit()

    def edit_current(self, name: str, expression: str) -> None:
        with QSignalBlocker(self.list):
            self._fill(self.list.item(self._row), replace(self.current, name=name, expression=expression))

    def add(self, *patterns: Pattern) -> None:
        """After the others, in the place of any that is still blank."""
        kept = [pattern for pattern in self.patterns if pattern.name or pattern.expression]
        self.set_patterns([*kept, *patterns], len(kept))

    def add_copy(self, pattern: Pattern) -> None:
        self.add(replace(pattern, name=unused_name(pattern.name, self.patterns) if pattern.name else ""))

    def remove_current(self) -> None:
        self.set_patterns([pattern for row, pattern in enumerate(self.patterns) if row != self._row])

    def move_current(self, step: int) -> None:
        patterns, target = self.patterns, self._row + step
        if 0 <= target < len(patterns):
            patterns.insert(target, patterns.pop(self._row))
            self.set_patterns(patterns, target)

    def import_from(self, path: Path) -> None:
        def read() -> Sequence[Pattern]:
            if patterns := with_overrides(Settings(), read_settings(path)).patterns:
                return patterns
            raise UserError(f"{path.name} holds no [[pattern]]; choose a file that Export patterns wrote.")

        def take(patterns: Sequence[Pattern]) -> None:
            if added := additions(self.patterns, patterns):
                self.add(*added)
            self._document.said.emit(f"Imported {counted(len(added), 'new pattern')} from {path.name}.")

        self._document.run(read, take, label="Importing patterns", owner=self)

    def export_to(self, path: Path) -> None:
        patterns = ready_to_apply(self.patterns)

        def write() -> None:
            with_overrides(Settings(), {"pattern": patterns})  # Refuses what could not be imported again.
            write_settings(Settings(patterns=patterns), path)

        said = f"Exported {counted(len(patterns), 'pattern')} to {path.name}."
        self._document.run(write, lambda _: self._document.said.emit(said), label="Exporting patterns")

    def _fill(self, item: QListWidgetItem, pattern: Pattern) -> None:
        error = outline(pattern.expression)[1]
        item.setData(_NAME, pattern.name)
        item.setData(_EXPRESSION, pattern.expression)
        item.setText(pattern.name or pattern.expression or "New pattern")
        item.setToolTip(plain_tooltip(str(error or pattern.expression)))
        item.setIcon(theme.icon("alert-circle-outline", "error") if error else QIcon())
        item.setCheckState(Qt.CheckState.Checked if pattern.enabled else Qt.CheckState.Unchecked)
        item.setSizeHint(QSize(0, self.fontMetrics().height() + 12))

    def _tools(self) -> QHBoxLayout:
        new = QMenu(self)
        new.addAction("&Empty pattern", lambda: self.add(_BLANK))
        new.addSection("Starters")
        for starter in STARTERS:
            new.addAction(starter.name, partial(self.add_copy, starter))
        more = QMenu(self)
        more.addAction("&Duplicate", lambda: self.add_copy(self.current))
        more.addSeparator()
        more.addAction(
            "&Import patterns…", lambda: choose_path(self, "Import patterns", self.import_from, _FILE_TYPES)
        )
        more.addAction(
            "&Export patterns…",
            lambda: choose_path(self, "Export patterns", self.export_to, _FILE_TYPES, "patterns.toml"),
        )
        first = _tool("New", "plus", new)
        first.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools = QHBoxLayout()
        tools.setSpacing(0)
        tools.addWidget(first)
        tools.addStretch()
        tools.addWidget(_tool("Move up", "arrow-up", lambda: self.move_current(-1)))
        tools.addWidget(_tool("Move down", "arrow-down", lambda: self.move_current(1)))
        tools.addWidget(_tool("Remove", "trash-can-outline", self.remove_current))
        tools.addWidget(_tool("Duplicate, import or export", "dots-horizontal", more))
        return tools


def _tool(title: str, icon: str, does: QMenu | Callable[[], None]) -> QToolButton:
    tool = QToolButton()
    tool.setText(title)
    tool.setToolTip(title)
    tool.setIcon(theme.icon(icon))
    if isinstance(does, QMenu):
        tool.setMenu(does)
        tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        tool.clicked.connect(lambda: does())
    return tool
