"""The tree, with the way back to the overview and the switch to raw folders above it."""

from PySide6.QtWidgets import QButtonGroup, QPushButton

from catalog_gui.gui import theme
from catalog_gui.gui.explorer.tree import DatasetTree
from catalog_gui.gui.widgets.parts import BUTTON_ICON, PageFrame, row_of


class Sidebar(PageFrame):
    def __init__(self) -> None:
        super().__init__()
        self.tree = DatasetTree()
        self.home_button = _toggle("Overview", "home", "The whole catalog (Esc)")
        self.home_button.setIcon(theme.icon("view-dashboard-outline"))
        self.home_button.setIconSize(BUTTON_ICON)
        self.datasets_button = _toggle("Datasets", "segment", "Show the datasets in their folders")
        self.folders_button = _toggle("Folders", "segment", "Show the folders and files as they are")
        switch = QButtonGroup(self)
        switch.addButton(self.datasets_button)
        switch.addButton(self.folders_button)
        self.datasets_button.setChecked(True)
        self.head.setContentsMargins(6, 8, 8, 6)
        self.head.addLayout(
            row_of(self.home_button, None, self.datasets_button, self.folders_button, spacing=0)
        )
        self.body.addWidget(self.tree)


def _toggle(text: str, kind: str, tooltip: str) -> QPushButton:
    toggle = QPushButton(text)
    toggle.setCheckable(True)
    toggle.setProperty("kind", kind)
    toggle.setToolTip(tooltip)
    return toggle
