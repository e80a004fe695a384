"""One item model for every list, table and tree. It hands rows to the view a page at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar, cast, overload

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QIcon

from catalog_gui.gui import theme
from catalog_gui.gui.widgets import plain_tooltip

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
PAGE = 300

# Looked up once: each use of a Qt enum costs more than the rest of a call from the view.
_DISPLAY, _EDIT = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.EditRole)
_ICON, _TOOLTIP = int(Qt.ItemDataRole.DecorationRole), int(Qt.ItemDataRole.ToolTipRole)
_COLOR, _ALIGNMENT = int(Qt.ItemDataRole.ForegroundRole), int(Qt.ItemDataRole.TextAlignmentRole)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


@dataclass(frozen=True)
class Column(Generic[T]):
    """What one column shows of an item. Only visible rows are asked."""

    title: str
    text: Callable[[T], str]
    width: int = 0  # In average characters; 0 takes a share of the room that is left.
    number: Callable[[T], float] | None = None  # Aligns the column right, and sorts it.
    icon: Callable[[T], QIcon | None] | None = None
    tone: Callable[[T], theme.Tone | None] | None = None
    tooltip: Callable[[T], str] | None = None  # Plain text. The default is the cell's text.
    edit: Callable[[T, str], object] | None = None  # Makes the column editable in place.
    choices: Sequence[str] = ()  # The only values that an edit may give.


class _Node(Generic[T]):
    __slots__ = ("above", "item", "items", "nodes", "row")

    def __init__(self, item: T, above: "_Node[T] | None", row: int, items: Sequence[T]) -> None:
        self.item, self.above, self.row, self.items = item, above, row, items
        self.nodes: list[_Node[T]] | None = None  # Those of `items` that the view has been given.


class PagedModel(QAbstractItemModel, Generic[T]):
    """Rows are any Python values. Give `children` to make a tree. Show it in an `item_view.ItemView`."""

    def __init__(
        self,
        columns: Sequence[Column[T]],
        children: Callable[[T], Sequence[T]] | None = None,
        parent: QObject | None = None,
    ) -> None:
        super().__init__(parent)
        self.columns = tuple(columns)
        self._children = children
        self._given: Sequence[T] = ()
        self._order: tuple[int, bool] | None = None
        self._root: _Node[T] = _Node(cast(T, None), None, 0, ())

    @property
    def items(self) -> Sequence[T]:
        """The top-level items as sorted, those not yet paged in too."""
        return self._root.items

    def set_items(self, items: Sequence[T]) -> None:
        self.beginResetModel()
        self._given = items
        self._root = _Node(cast(T, None), None, 0, self._sorted(items))
        self.endResetModel()

    def item(self, index: Index) -> T:
        return self._node(index).item

    def index_at(self, rows: Iterable[int]) -> QModelIndex:
        """The index at the end of a path of rows, paging in whatever leads to it."""
        index = QModelIndex()
        for row in rows:
            self._fetch(index, row + 1)
            index = self.index(row, 0, index)
        return index

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        nodes = self._nodes(parent.internalPointer() or self._root)
        if 0 <= row < len(nodes) and 0 <= column < len(self.columns):
            return self.createIndex(row, column, nodes[row])
        return QModelIndex()

    @overload
    def parent(self) -> QObject: ...
    @overload
    def parent(self, child: Index) -> QModelIndex: ...
    def parent(self, child: Index | None = None) -> QObject | QModelIndex:
        if child is None:
            return QObject.parent(self)
        above = self._node(child).above
        if above is None or above.above is None:
            return QModelIndex()
        return self.createIndex(above.row, 0, above)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.column() > 0 else len(self._nodes(self._node(parent)))

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def hasChildren(self, parent: Index = ROOT) -> bool:
        return parent.column() <= 0 and len(self._node(parent).items) > 0

    def canFetchMore(self, parent: Index) -> bool:
        node = self._node(parent)
        return parent.column() <= 0 and len(self._nodes(node)) < len(node.items)

    def fetchMore(self, parent: Index) -> None:
        self._fetch(parent, self.rowCount(parent) + PAGE)

    def flags(self, index: Index) -> Qt.ItemFlag:
        column = index.column()
        if column < 0:
            return Qt.ItemFlag.NoItemFlags
        return _EDITABLE if self.columns[column].edit else _READ_ONLY

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        if not index.isValid():
            return None
        column, item = self.columns[index.column()], self._node(index).item
        if role in (_DISPLAY, _EDIT):
            return column.text(item)
        if role == _ICON and column.icon:
            return column.icon(item)
        if role == _COLOR and column.tone and (tone := column.tone(item)):
            return theme.color(tone)
        if role == _ALIGNMENT and column.number:
            return _RIGHT
        if role == _TOOLTIP:
            return plain_tooltip((column.tooltip or column.text)(item))
        return None

    def setData(self, index: Index, value: object, role: int = _EDIT) -> bool:
        if not index.isValid() or role != _EDIT:
            return False
        column, item = self.columns[index.column()], self._node(index).item
        if column.edit is None or (column.choices and value not in column.choices):
            return False
        if value != column.text(item):
            column.edit(item, str(value))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if orientation != Qt.Orientation.Horizontal or not 0 <= section < len(self.columns):
            return None
        if role == _ALIGNMENT:
            return _RIGHT if self.columns[section].number else _LEFT
        return self.columns[section].title if role == _DISPLAY else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order == Qt.SortOrder.DescendingOrder) if column >= 0 else None
        self.set_items(self._given)

    def _sorted(self, items: Sequence[T]) -> Sequence[T]:
        if self._order is None:
            return items
        column, descending = self.columns[self._order[0]], self._order[1]
        if column.number:
            return sorted(items, key=column.number, reverse=descending)
        return sorted(items, key=lambda item: column.text(item).casefold(), reverse=descending)

    def _node(self, index: Index) -> _Node[T]:
        return index.internalPointer() or self._root

    def _nodes(self, node: _Node[T]) -> list[_Node[T]]:
        if node.nodes is None:
            node.nodes = self._new_nodes(node, range(min(PAGE, len(node.items))))
        return node.nodes

    def _new_nodes(self, above: _Node[T], rows: range) -> list[_Node[T]]:
        items, children = above.items, self._children
        return [_Node(items[row], above, row, children(items[row]) if children else ()) for row in rows]

    def _fetch(self, parent: Index, count: int) -> None:
        node = self._node(parent)
        nodes = self._nodes(node)
        rows = range(len(nodes), min(count, len(node.items)))
        if rows:
            self.beginInsertRows(parent, rows[0], rows[-1])
            nodes += self._new_nodes(node, rows)
            self.endInsertRows()
