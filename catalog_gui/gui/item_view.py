"""The view for a PagedModel."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeView,
    QWidget,
)

from catalog_gui.gui import theme
from catalog_gui.gui.paged_model import Index, PagedModel

T = TypeVar("T")
KeyPath = tuple[Hashable, ...]

_ROW_PADDING = 8
_DEEPEST_RESTORED_ROW = 3000  # Paging in more than this, only to select a row, would stall the window.
_SELECT_ROWS = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows


class ItemView(QTreeView, Generic[T]):
    """A list, table or tree in the window's look. `name` is what a screen reader calls it.

    Set `empty_text` for what it says with no rows, and `fill_menu` to give it a right-click menu.
    """

    selection_changed = Signal()  # Not emitted while `show_items` carries the selection over.
    chosen = Signal(object)  # The item, on Enter or a double click on a cell that can't be edited.

    def __init__(self, model: PagedModel[T], name: str, *, sortable: bool = False) -> None:
        super().__init__()
        self.rows = model
        self.empty_text = ""
        self.fill_menu: Callable[[QMenu], object] | None = None
        self._all_selected = self._restoring = False
        self._expanded: set[QModelIndex] = set()
        model.setParent(self)
        self.setModel(model)
        self.setItemDelegate(_Delegate(model, self))
        self.setAccessibleName(name)
        self.setUniformRowHeights(True)
        self.setRootIsDecorated(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        header = self.header()
        header.setStretchLastSection(False)
        for place, column in enumerate(model.columns):
            if column.width:
                header.resizeSection(place, column.width * self.fontMetrics().horizontalAdvance("0") + 18)
            else:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        if sortable:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            header.setSortIndicatorClearable(True)
            self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self._on_selection)
        self.doubleClicked.connect(self._on_double_click)
        self.expanded.connect(self._on_expanded)
        model.modelReset.connect(self._on_reset)

    def selected_items(self) -> Sequence[T]:
        """After Select All in a list, those not yet paged in too."""
        if self._all_selected:
            return self.rows.items
        rows = {
            (span.parent().internalId(), row): self.rows.items_under(span.parent())[row]
            for span in self.selectionModel().selection().toList()
            for row in range(span.top(), span.bottom() + 1)
        }
        return list(rows.values())

    def show_items(self, items: Sequence[T], key: Callable[[T], Hashable]) -> bool:
        """Shows newer values, and keeps what is selected, expanded and in view. True if rows changed."""
        if self.rows.renew_items(items, key):
            return False
        spans = self.selectionModel().selection().toList()
        selected = [
            self._key_path(self.rows.index(row, 0, span.parent()), key)
            for span in spans
            for row in range(span.top(), span.bottom() + 1)
        ]
        expanded = [self._key_path(index, key) for index in self._expanded if self.isExpanded(index)]
        scrolled = self.verticalScrollBar().value()
        self._restoring = True
        self.rows.set_items(items)
        for index in self.find_paths(expanded, key):
            self.expand(index)
        self._select(self.find_paths(selected, key))
        self._restoring = False
        if scrolled:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        return True

    def find_paths(self, paths: Iterable[KeyPath], key: Callable[[T], Hashable]) -> list[QModelIndex]:
        """The indexes of those paths of keys that exist."""
        rows_under: dict[KeyPath, dict[Hashable, int]] = {}
        found = []
        for path in paths:
            items, rows = self.rows.items, []
            for depth, step in enumerate(path):
                if path[:depth] not in rows_under:
                    keys = map(key, items[:_DEEPEST_RESTORED_ROW])
                    rows_under[path[:depth]] = {name: row for row, name in enumerate(keys)}
                if (row := rows_under[path[:depth]].get(step)) is None:
                    break
                rows.append(row)
                items = self.rows.children_of(items[row])
            else:
                found.append(self.rows.index_at(rows))
        return found

    def reveal(self, index: QModelIndex) -> None:
        """Selects one row, and brings it into view."""
        self._select([index])
        self.scrollTo(index)

    def selectAll(self) -> None:
        super().selectAll()
        if not self.rootIsDecorated() and len(self.rows.items) > self.rows.rowCount():
            self._all_selected = True
            self.selection_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = self.currentIndex()
        editable = [place for place, column in enumerate(self.rows.columns) if column.edit]
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not current.isValid() or self.state() == QAbstractItemView.State.EditingState:
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.Copy):
            lines = ("\t".join(c.text(item) for c in self.rows.columns) for item in self.selected_items())
            QGuiApplication.clipboard().setText("\n".join(lines))
        elif event.key() == Qt.Key.Key_F2 and editable:
            typed = [place for place in editable if not self.rows.columns[place].choices]
            self.edit(current.siblingAtColumn((typed or editable)[0]))
        elif entered:
            self.chosen.emit(self.rows.item(current))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.fill_menu is None or not self.selectionModel().hasSelection():
            return
        place = event.globalPos()
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            place = self.viewport().mapToGlobal(QPoint(40, self.visualRect(self.currentIndex()).bottom()))
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill_menu(menu)
        menu.popup(place)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.empty_text and not self.rows.items:
            painter = QPainter(self.viewport())
            painter.setPen(theme.color("muted"))
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.viewport().rect().adjusted(20, 36, -20, 0), flags, self.empty_text)

    def _select(self, indexes: Sequence[QModelIndex]) -> None:
        if not indexes:
            return
        selection = QItemSelection()
        first = last = indexes[0]
        for index in indexes[1:]:  # Neighbours become one range, since Qt's work grows with their square.
            if index.row() != last.row() + 1 or index.parent() != last.parent():
                selection.select(first, last)
                first = index
            last = index
        selection.select(first, last)
        self.selectionModel().setCurrentIndex(indexes[0], QItemSelectionModel.SelectionFlag.NoUpdate)
        self.selectionModel().select(selection, _SELECT_ROWS)

    def _key_path(self, index: QModelIndex, key: Callable[[T], Hashable]) -> KeyPath:
        path: KeyPath = ()
        while index.isValid():
            path, index = (key(self.rows.item(index)), *path), index.parent()
        return path

    def _on_selection(self) -> None:
        self._all_selected = False
        if not self._restoring:
            self.selection_changed.emit()

    def _on_double_click(self, index: QModelIndex) -> None:
        if not self.rows.columns[index.column()].edit:
            self.chosen.emit(self.rows.item(index))

    def _on_expanded(self, index: QModelIndex) -> None:
        self._expanded.add(QModelIndex(index))

    def _on_reset(self) -> None:
        self._expanded.clear()
        self._all_selected = False


class _Delegate(QStyledItemDelegate, Generic[T]):
    def __init__(self, model: PagedModel[T], view: QWidget) -> None:
        super().__init__(view)
        self._columns = model.columns

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        size = super().sizeHint(option, index)
        view = self.parent()
        assert isinstance(view, QWidget)
        return QSize(size.width(), view.fontMetrics().height() + _ROW_PADDING)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        column = self._columns[index.column()]
        if not column.choices:
            line = QLineEdit(parent)
            line.setAccessibleName(column.title)
            return line
        box = QComboBox(parent)
        box.setAccessibleName(column.title)
        box.addItems(list(column.choices))
        box.setMaxVisibleItems(len(column.choices))
        box.activated.connect(self._take_choice)
        QTimer.singleShot(0, box, box.showPopup)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        # A save that ends while the next cell is being typed in must not wipe that cell.
        if not editor.property("filled"):
            editor.setProperty("filled", True)
            super().setEditorData(editor, index)

    def _take_choice(self) -> None:
        self.commitData.emit(self.sender())
        self.closeEditor.emit(self.sender(), QStyledItemDelegate.EndEditHint.NoHint)
