"""The view for a PagedModel."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeView

from catalog_gui.gui.paged_model import PagedModel

T = TypeVar("T")


class ItemView(QTreeView, Generic[T]):
    """A list, table or tree in the window's look. `name` is what a screen reader calls it."""

    def __init__(self, model: PagedModel[T], name: str, *, sortable: bool = False) -> None:
        super().__init__()
        self.rows = model
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setUniformRowHeights(True)
        self.setRootIsDecorated(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        header = self.header()
        header.setStretchLastSection(False)
        for place, column in enumerate(model.columns):
            if column.width:
                header.resizeSection(place, column.width * self.fontMetrics().averageCharWidth() + 16)
            else:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        if sortable:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self.setSortingEnabled(True)

    def selected_items(self) -> Sequence[T]:
        return [self.rows.item(index) for index in self.selectionModel().selectedRows()]
