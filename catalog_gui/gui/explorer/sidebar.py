"""The window's places, and below them the tree with its switch to raw folders."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QPushButton

from catalog_gui.gui import theme
from catalog_gui.gui.explorer.places import INBOX, OVERVIEW, PLACES
from catalog_gui.gui.explorer.tree import DatasetTree
from catalog_gui.gui.widgets.parts import BUTTON_ICON, Label, PageFrame, frame, row_of, toggle


class Sidebar(PageFrame):
    place_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tree = DatasetTree()
        self.head.setContentsMargins(6, 8, 6, 4)
        self.head.setSpacing(0)
        self.places: dict[str, QPushButton] = {}
        for place in PLACES:
            entry = self.places[place.title] = toggle(place.title, "place", place.hint)
            entry.setIcon(theme.icon(place.icon))
            entry.setIconSize(BUTTON_ICON)
            entry.clicked.connect(partial(self._choose, place.title))
            self.head.addWidget(entry)
        self.home_button = self.places[OVERVIEW]
        self.waiting = Label(tone="muted")
        self.waiting.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.places[INBOX].setLayout(row := row_of(None, self.waiting))
        row.setContentsMargins(0, 0, 8, 0)
        self.datasets_button = toggle("Datasets", "segment", "Show the datasets in their folders")
        self.folders_button = toggle("Folders", "segment", "Show the folders and files as they are")
        switch = QButtonGroup(self)
        switch.addButton(self.datasets_button)
        switch.addButton(self.folders_button)
        self.datasets_button.setChecked(True)
        self.head.addSpacing(6)
        self.head.addWidget(frame("rule"))
        self.head.addSpacing(6)
        self.head.addLayout(row_of(self.datasets_button, self.folders_button, None, spacing=0))
        self.body.addWidget(self.tree)

    def mark_place(self, title: str | None) -> None:
        for each, entry in self.places.items():
            entry.setChecked(each == title)

    def _choose(self, title: str, _checked: bool = False) -> None:
        self.place_chosen.emit(title)
