"""The height of an ItemView's rows, and the editors of its cells."""

from typing import Generic, TypeVar

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from catalog_gui.gui.paged_model import Index, PagedModel

T = TypeVar("T")

_LONGEST_TEXT = 2**30  # Qt's default would cut a long description short.


class CellDelegate(QStyledItemDelegate, Generic[T]):
    def __init__(self, model: PagedModel[T], view: QWidget) -> None:
        super().__init__(view)
        self._columns = model.columns
        self.row_padding = 8

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        size = super().sizeHint(option, index)
        view = self.parent()
        assert isinstance(view, QWidget)
        return QSize(size.width(), view.fontMetrics().height() + self.row_padding)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        column = self._columns[index.column()]
        if not column.choices:
            line = QLineEdit(parent)
            line.setAccessibleName(column.title)
            line.setMaxLength(_LONGEST_TEXT)
            return line
        box = QComboBox(parent)
        box.setAccessibleName(column.title)
        box.addItems(list(column.choices))
        box.setMaxVisibleItems(len(column.choices))
        box.activated.connect(self._take_choice)
        _drop_down(box)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        # A save that ends while the next cell is being typed in must not wipe that cell.
        if not editor.property("filled"):
            editor.setProperty("filled", True)
            super().setEditorData(editor, index)

    def _take_choice(self) -> None:
        self.commitData.emit(self.sender())
        self.closeEditor.emit(self.sender(), QStyledItemDelegate.EndEditHint.NoHint)


def _drop_down(box: QComboBox) -> None:
    """Once the mouse button is up: the release of a double click would pick an item at once."""

    def look() -> None:
        if QGuiApplication.mouseButtons() == Qt.MouseButton.NoButton:
            timer.stop()
            box.showPopup()

    timer = QTimer(box)
    timer.timeout.connect(look)
    timer.start(20)
