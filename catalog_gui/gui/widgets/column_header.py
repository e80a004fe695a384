"""The header of an ItemView. It remembers the widths that the user gives its columns."""

from typing import TypeVar

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHeaderView

from catalog_gui.gui.widgets.paged_model import PagedModel
from catalog_gui.workspace.user_data import data_folder

T = TypeVar("T")

_PADDING = 18


def window_memory() -> QSettings:
    return QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)


class ColumnHeader(QHeaderView):
    def __init__(self, model: PagedModel[T], view_name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._keys = [f"{view_name}/{column.title}" for column in model.columns]
        self._widths_at_press: list[int] = []
        # So it has a selection of its own. With the view's, each paint would ask after every cell.
        self.setModel(model)
        memory, character = window_memory(), self.fontMetrics().horizontalAdvance("0")
        for place, column in enumerate(model.columns):
            chosen = str(memory.value(self._keys[place], ""))
            if column.width:
                self.resizeSection(
                    place, int(chosen) if chosen.isdecimal() else column.width * character + _PADDING
                )
            else:
                self.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._widths_at_press = [self.sectionSize(place) for place in range(self.count())]
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        for place, before in enumerate(self._widths_at_press):
            if self.sectionSize(place) != before:
                window_memory().setValue(self._keys[place], self.sectionSize(place))
