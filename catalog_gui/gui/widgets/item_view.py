"""The view for a PagedModel, which paints its rows itself."""

import csv
import io
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from typing import Generic, TypeVar, cast

from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPoint,
    QRect,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QLineEdit,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeView,
    QWidget,
)

from catalog_gui.content.formulas import defused
from catalog_gui.gui import theme
from catalog_gui.gui.jobs import jobs_around
from catalog_gui.gui.widgets.column_header import ColumnHeader
from catalog_gui.gui.widgets.paged_model import Index, ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import wrapped

T = TypeVar("T")

_LONGEST_TEXT = 2**30  # Qt's default would cut a long description short.
_GAP_BETWEEN_WRAPPED_ROWS = 4


class CellDelegate(QStyledItemDelegate, Generic[T]):
    def __init__(self, model: PagedModel[T], view: QWidget) -> None:
        super().__init__(view)
        self._model, self._columns = model, model.columns
        self._opened_on: T  # The item of the open cell, before whatever has arrived since.
        self.row_padding = 8

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        size = super().sizeHint(option, index)
        view = self.parent()
        assert isinstance(view, QWidget)
        lines = 2 if any(column.wraps for column in self._columns) else 1
        padding = self.row_padding + _GAP_BETWEEN_WRAPPED_ROWS * (lines - 1)
        return QSize(size.width(), lines * view.fontMetrics().height() + padding)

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
            self._opened_on = self._model.item(index)
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        text = editor.currentText() if isinstance(editor, QComboBox) else editor.property("text")
        self._model.edit(self._opened_on, self._columns[index.column()], text)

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


_INSET, _TIGHT_INSET = 7, 3  # The second is for a view with no header to line up with.
_ICON, _ICON_GAP = 16, 6
_LONGEST_MEASURED = 600
_REACHED_BY_KEYBOARD = Qt.WidgetAttribute.WA_KeyboardFocusChange
_ELIDE_LEFT, _ELIDE_RIGHT = Qt.TextElideMode.ElideLeft, Qt.TextElideMode.ElideRight
_LEAST_SHARE_OF_A_NAME = 0.4
_ONE_LINE = str.maketrans("\n\r\t", "   ")


class RowPainter(Generic[T]):
    """Good for one paint: it measures the view once. Each call into Qt lets a busy thread take a turn."""

    def __init__(self, view: QTreeView, model: PagedModel[T]) -> None:
        self._view, self._model = view, model
        header = view.header()
        self._spans = [
            (column, header.sectionViewportPosition(place), header.sectionSize(place))
            for place, column in enumerate(model.columns)
            if not header.isSectionHidden(place)
        ]
        self._has_header = not view.isHeaderHidden()
        self._inset = _INSET if self._has_header else _TIGHT_INSET
        self._indent = view.indentation() if view.rootIsDecorated() else 0
        self._metrics, self._elide = view.fontMetrics(), view.textElideMode()
        self._current = view.currentIndex() if view.currentIndex().isValid() else model.index(0, 0)
        self._current = self._current.siblingAtColumn(0)
        self._invites = view.hasFocus() or view.selectionModel().hasSelection() or not view.isSortingEnabled()
        self._pictures: dict[int, tuple[QIcon, QPixmap]] = {}  # By the icon's id, which it keeps in use.
        self._line_height, self._ascent = self._metrics.height(), self._metrics.ascent()
        self._ink = cache(partial(theme.color, alpha=1.0 if view.isEnabled() else 0.5))

    def paint(self, painter: QPainter, row: QRect, index: Index) -> None:
        item, is_current = self._model.item(index), index == self._current
        self._paint_ground(painter, row, index, is_current)
        cells = [
            (column, left, width, column.text(item), column.icon and column.icon(item))
            for column, left, width in self._spans
        ]
        top, height = row.top(), row.height()
        for place, (column, left, width, text, icon) in enumerate(cells):
            if not (place == 0 or text or icon or column.paint or is_current):
                continue
            area = QRect(left + self._inset, top, width - 2 * self._inset, height)
            if place == 0:
                self._paint_branch(painter, area, index)
                for beside, _, more, next_text, next_icon in () if self._has_header else cells[1:]:
                    if next_text and beside.number:  # It stands on the right, and leaves the rest free.
                        area.adjust(0, 0, max(0, more - self._metrics.horizontalAdvance(f"  {next_text}")), 0)
                    if next_text or next_icon:
                        break
                    area.adjust(0, 0, more, 0)  # A name may run on over empty cells.
            if column.paint:
                column.paint(painter, area, index)
            elif text or icon:
                self._paint_cell(painter, area, column, item, text, icon)
            elif is_current and column.edit and self._invites:
                painter.setPen(theme.color("muted", 0.75))
                painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, f"Add {column.title.lower()}…")

    def _paint_ground(self, painter: QPainter, row: QRect, index: Index, is_current: bool) -> None:
        view = self._view
        if view.selectionModel().isSelected(index):
            painter.fillRect(row, theme.color("selection"))
            if not view.hasFocus():
                painter.fillRect(row, theme.color("line", 0.6))
        elif is_current and view.hasFocus() and view.window().testAttribute(_REACHED_BY_KEYBOARD):
            painter.fillRect(row, theme.color("muted", 0.16))

    def _paint_branch(self, painter: QPainter, area: QRect, index: Index) -> None:
        """Moves the left of `area` past the indent and the arrow."""
        if self._indent:
            area.adjust(self._indent * (self._model.depth(index) + 1), 0, 0, 0)
            if self._model.items_under(index):
                arrow = theme.icon("chevron-down" if self._view.isExpanded(index) else "chevron-right")
                left = area.left() - self._inset - self._indent
                self._paint_icon(painter, arrow, left, area.top(), area.height())

    def _paint_icon(self, painter: QPainter, icon: QIcon, left: int, top: int, height: int) -> None:
        if id(icon) not in self._pictures:
            self._pictures[id(icon)] = icon, icon.pixmap(QSize(_ICON, _ICON), self._view.devicePixelRatioF())
        painter.drawPixmap(left, top + (height - _ICON) // 2, _ICON, _ICON, self._pictures[id(icon)][1])

    def _paint_cell(
        self, painter: QPainter, area: QRect, column: ListColumn[T], item: T, text: str, icon: QIcon | None
    ) -> None:
        metrics = self._metrics
        left, top, room, height = cast(tuple[int, int, int, int], area.getRect())
        if icon:
            self._paint_icon(painter, icon, left, top, height)
            left, room = left + _ICON + _ICON_GAP, room - _ICON - _ICON_GAP
        if not text:
            return
        if len(text) > 2 * _LONGEST_MEASURED:
            text = text[:_LONGEST_MEASURED] + text[-_LONGEST_MEASURED:]
        text = text.translate(_ONE_LINE)
        lines = wrapped(text, self._view.font(), room, 2) if column.wraps else [text]
        top += (height - len(lines) * self._line_height) // 2 + self._ascent
        painter.setPen(self._ink((column.tone and column.tone(item)) or "text"))
        for line in lines:
            fitted = self._fitted(line, _ELIDE_LEFT if column.keeps_end else self._elide, room)
            painter.drawText(
                left + (room - metrics.horizontalAdvance(fitted) if column.number else 0), top, fitted
            )
            top += self._line_height

    def _fitted(self, text: str, elide: Qt.TextElideMode, room: int) -> str:
        """A name keeps a short word in brackets at its end, since that tells it from its neighbour."""
        fitted = self._metrics.elidedText(text, elide, room)
        if fitted != text and elide == _ELIDE_RIGHT and text.endswith(")") and (at := text.rfind(" (")) > 0:
            left = room - self._metrics.horizontalAdvance(text[at:])
            if left >= room * _LEAST_SHARE_OF_A_NAME:
                return self._metrics.elidedText(text[:at], elide, left) + text[at:]
        return fitted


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
        self.columns = header = ColumnHeader(model, name)
        self.setHeader(header)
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
        for signal in (model.modelReset, model.dataChanged):
            signal.connect(self.fit_texts)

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
        if self.rows.sorts_first(items, lambda: self.show_items(items, key)) or self.rows.renew_items(
            items, key
        ):
            self.viewport().update()  # Qt repaints down to the last top row, and not the rows below that.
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

    def fit_texts(self) -> None:
        self.columns.fit_texts(2 * self.indentation() * self.rootIsDecorated())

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
        is_list = self.isSortingEnabled() or not self.rootIsDecorated()
        if is_list and len(self.rows.items) > self.rows.rowCount():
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

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.columns.fit(self.width())
        super().resizeEvent(event)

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
        items = self.selected_items()
        columns = [each for at, each in enumerate(self.rows.columns) if not self.isColumnHidden(at)]

        def text() -> str:
            """For a spreadsheet, where no name may become a formula."""
            writer = csv.writer(lines := io.StringIO(), delimiter="\t", lineterminator="\n")
            writer.writerows([defused(column.text(item)) for column in columns] for item in items)
            return lines.getvalue().removesuffix("\n")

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
