"""The view for a PagedModel."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLineEdit,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeView,
)

from catalog_gui.gui import theme
from catalog_gui.gui.cell_delegate import CellDelegate
from catalog_gui.gui.column_header import ColumnHeader
from catalog_gui.gui.jobs import jobs_around
from catalog_gui.gui.paged_model import Index, PagedModel
from catalog_gui.gui.row_painter import RowPainter

T = TypeVar("T")
KeyPath = tuple[Hashable, ...]

_DEEPEST_RESTORED_ROW = 3000  # Paging in more than this, only to select a row, would stall the window.
_ROWS_COPIED_AT_ONCE = 1000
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
        self.cells = CellDelegate(model, self)
        self.setItemDelegate(self.cells)
        self.setHeader(header := ColumnHeader(model, name))
        self.setAccessibleName(name)
        self.setUniformRowHeights(True)
        self.setRootIsDecorated(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.SelectedClicked)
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
        self.finish_editing()
        # Of a Select All, only the rows that are paged in could be carried over, and that would mislead.
        spans = [] if self._all_selected else self.selectionModel().selection().toList()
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

    def finish_editing(self) -> None:
        """Saves what is typed in an open cell, which a reset of the model would throw away."""
        editor = self.viewport().focusWidget()
        if self.state() == QAbstractItemView.State.EditingState and isinstance(editor, QLineEdit):
            self.commitData(editor)
            self.closeEditor(editor, QStyledItemDelegate.EndEditHint.NoHint)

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
        editable = [
            n for n, column in enumerate(self.rows.columns) if column.edit and not self.isColumnHidden(n)
        ]
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.matches(QKeySequence.StandardKey.Copy) and self.selectionModel().hasSelection():
            self._copy()
        elif not current.isValid() or self.state() == QAbstractItemView.State.EditingState:
            super().keyPressEvent(event)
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
        self._row_painter = RowPainter(self, self.rows)
        super().paintEvent(event)
        if self.empty_text and not self.rows.items:
            painter = QPainter(self.viewport())
            painter.setPen(theme.color("muted"))
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.viewport().rect().adjusted(20, 36, -20, 0), flags, self.empty_text)

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self._row_painter.paint(painter, option.rect, index)  # type: ignore[attr-defined]

    def _copy(self) -> None:
        items, columns = self.selected_items(), self.rows.columns

        def text() -> str:
            return "\n".join("\t".join(column.text(item) for column in columns) for item in items)

        if len(items) > _ROWS_COPIED_AT_ONCE and (jobs := jobs_around(self)):
            jobs.run(text, QGuiApplication.clipboard().setText, label="Copying", key="copy rows")
        else:
            QGuiApplication.clipboard().setText(text())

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
        self.viewport().update()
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
