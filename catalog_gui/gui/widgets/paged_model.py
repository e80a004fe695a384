"""One item model for every list, table and tree. It hands rows to the view a page at a time."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast, overload

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QIcon, QPainter

from catalog_gui.gui import theme
from catalog_gui.gui.jobs import jobs_around
from catalog_gui.gui.widgets.parts import plain_tooltip

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
PAGE = 100
_ROWS_SORTED_AT_ONCE = 10_000

# Looked up once: each use of a Qt enum costs more than the rest of a call from the view.
_DISPLAY, _EDIT = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.EditRole)
_TOOLTIP, _SPOKEN = int(Qt.ItemDataRole.ToolTipRole), int(Qt.ItemDataRole.AccessibleTextRole)
_ICON, _ALIGNMENT = int(Qt.ItemDataRole.DecorationRole), int(Qt.ItemDataRole.TextAlignmentRole)
_ROLES = frozenset({_DISPLAY, _EDIT, _ICON, _TOOLTIP, _SPOKEN})
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


@dataclass(frozen=True)
class ListColumn(Generic[T]):
    """What one column shows of an item. Only visible rows are asked."""

    title: str
    text: Callable[[T], str]
    width: int = 0  # In average characters; 0 takes a share of the room that is left.
    number: Callable[[T], float] | None = None  # Aligns the column right, and sorts it.
    icon: Callable[[T], QIcon | None] | None = None
    tone: Callable[[T], theme.Tone | None] | None = None
    tooltip: Callable[[T], str] | None = None  # Plain text. The default is the cell's text.
    edit: Callable[[T, str], object] | None = None  # Edits in place. It gets the item as it was at first.
    choices: Sequence[str] = ()  # The only values that an edit may give.
    order: Callable[[T], float] | Callable[[T], str] | None = None  # Sorts it, where the text would not do.
    paint: Callable[[QPainter, QRect, Index], object] | None = None  # In place of the icon and the text.
    wraps: bool = False  # For sentences: every row then has room for two lines.
    grows: bool = False  # A wide table gives it more than its `width`, and short texts less.
    keeps_end: bool = False  # For folders, whose last part says most: a long one is cut at its start.
    # Makes the column optional. Unless the user chooses, it shows in a table this many characters wide.
    room: int | None = None


class _Node(Generic[T]):
    __slots__ = ("above", "id", "item", "items", "nodes", "row")

    def __init__(self, id_: int, item: T, above: int, row: int, items: Sequence[T]) -> None:
        self.id, self.item, self.above, self.row, self.items = id_, item, above, row, items
        self.nodes: list[_Node[T]] | None = None  # Those of `items` that the view has been given.


class PagedModel(QAbstractItemModel, Generic[T]):
    """Rows are any Python values. Give `children` to make a tree. Show it in an `item_view.ItemView`."""

    def __init__(
        self,
        columns: Sequence[ListColumn[T]],
        children: Callable[[T], Sequence[T]] | None = None,
        parent: QObject | None = None,
        *,
        page: int = PAGE,
    ) -> None:
        super().__init__(parent)
        self._page = page
        self.columns = tuple(columns)
        self._children = children
        self._given: Sequence[T] = ()
        self._order: tuple[int, bool] | None = None
        self._presorted: tuple[Sequence[T], Sequence[T]] | None = None  # Many items, and those in that order.
        self._is_sorting = False
        self._root: _Node[T] = _Node(0, cast(T, None), 0, 0, ())
        # An index holds a place in this list and no pointer, so one that outlives a reset does no harm.
        self._by_id = [self._root]

    @property
    def items(self) -> Sequence[T]:
        """The top-level items as sorted, those not yet paged in too."""
        return self._root.items

    def sorts_first(self, items: Sequence[T], then: Callable[[], object]) -> bool:
        """True where there are so many items that a worker thread sorts them, and `then` is called later."""
        is_known = self._presorted is not None and self._presorted[0] is items
        is_slow = self._order is not None and len(items) > _ROWS_SORTED_AT_ONCE and not is_known
        if not (is_slow or self._is_sorting) or not (jobs := jobs_around(self)):
            return False

        def take(ordered: Sequence[T]) -> None:
            self._presorted = items, ordered
            then()

        jobs.cancel(self)
        self._is_sorting = is_slow
        if is_slow:
            self._given = items
            jobs.run(lambda: self._sorted(items), take, key=self, owner=self)
        return is_slow

    def set_items(self, items: Sequence[T]) -> None:
        if self.sorts_first(items, lambda: self.set_items(items)):
            return
        self.beginResetModel()
        self._given = items
        self._root = _Node(0, cast(T, None), 0, 0, self._sorted(items))
        self._by_id = [self._root]
        self.endResetModel()

    def renew_items(self, items: Sequence[T], key: Callable[[T], Hashable]) -> bool:
        """Swaps in newer values of the same rows, with no reset. False when they are not the same rows."""
        renewals: list[tuple[_Node[T], T, Sequence[T]]] = []
        waiting = [(self._root, self._root.item, self._sorted(items))]
        while waiting:
            node, _, below = renewal = waiting.pop()
            if len(below) != len(node.items):
                return False
            renewals.append(renewal)
            for child, item in zip(node.nodes or (), below, strict=False):
                if key(item) != key(child.item):
                    return False
                waiting.append((child, item, self.children_of(item)))
        self._given = items
        for node, item, below in renewals:
            node.item, node.items = item, below
        if rows := self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(self.columns) - 1))
        return True

    def children_of(self, item: T) -> Sequence[T]:
        return self._children(item) if self._children else ()

    def items_under(self, parent: Index) -> Sequence[T]:
        return self._node(parent).items

    def item(self, index: Index) -> T:
        return self._node(index).item

    def depth(self, index: Index) -> int:
        node, depth = self._node(index), 0
        while node.above:
            node, depth = self._by_id[node.above], depth + 1
        return depth

    def index_at(self, rows: Iterable[int]) -> QModelIndex:
        """The index at the end of a path of rows, paging in whatever leads to it."""
        index = QModelIndex()
        for row in rows:
            self._fetch(index, row + 1)
            index = self.index(row, 0, index)
        return index

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        nodes = self._nodes(self._node(parent))
        if 0 <= row < len(nodes) and 0 <= column < len(self.columns):
            return self.createIndex(row, column, nodes[row].id)
        return QModelIndex()

    @overload
    def parent(self) -> QObject: ...
    @overload
    def parent(self, child: Index) -> QModelIndex: ...
    def parent(self, child: Index | None = None) -> QObject | QModelIndex:
        if child is None:
            return QObject.parent(self)
        above = self._node(child).above
        return self.createIndex(self._by_id[above].row, 0, above) if above else QModelIndex()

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
        self._fetch(parent, self.rowCount(parent) + self._page)

    def flags(self, index: Index) -> Qt.ItemFlag:
        column = index.column()
        if column < 0:
            return Qt.ItemFlag.NoItemFlags
        return _EDITABLE if self.columns[column].edit else _READ_ONLY

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        if role not in _ROLES or (node := self._node(index)) is self._root:
            return None
        column, item = self.columns[index.column()], node.item
        if role in (_DISPLAY, _EDIT):
            return column.text(item)
        if role == _ICON and column.icon:
            return column.icon(item)
        if role == _TOOLTIP:
            return plain_tooltip((column.tooltip or column.text)(item))
        if role == _SPOKEN:
            return column.text(item) or (column.tooltip or column.text)(item)
        return None

    def setData(self, index: Index, value: object, role: int = _EDIT) -> bool:
        if not index.isValid() or role != _EDIT:
            return False
        return self.edit(self.item(index), self.columns[index.column()], value)

    def edit(self, item: T, column: ListColumn[T], value: object) -> bool:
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
        self._presorted = None
        self.set_items(self._given)

    def _sorted(self, items: Sequence[T]) -> Sequence[T]:
        if self._order is None:
            return items
        if self._presorted and self._presorted[0] is items:
            return self._presorted[1]
        column, descending = self.columns[self._order[0]], self._order[1]
        key: Callable[[T], Any] = column.order or column.number or (lambda item: column.text(item).casefold())
        # In runs, since one long sort would keep the interpreter from the UI thread.
        starts = range(0, len(items), _ROWS_SORTED_AT_ONCE)
        runs = [sorted(items[at : at + _ROWS_SORTED_AT_ONCE], key=key, reverse=descending) for at in starts]
        return runs[0] if len(runs) == 1 else list(heapq.merge(*runs, key=key, reverse=descending))

    def _node(self, index: Index) -> _Node[T]:
        place = index.internalId()
        return self._by_id[place] if place < len(self._by_id) else self._root

    def _nodes(self, node: _Node[T]) -> list[_Node[T]]:
        if node.nodes is None:
            node.nodes = self._new_nodes(node, range(min(self._page, len(node.items))))
        return node.nodes

    def _new_nodes(self, above: _Node[T], rows: range) -> list[_Node[T]]:
        items = above.items
        nodes = [
            _Node(id_, items[row], above.id, row, self.children_of(items[row]))
            for id_, row in enumerate(rows, len(self._by_id))
        ]
        self._by_id += nodes
        return nodes

    def _fetch(self, parent: Index, count: int) -> None:
        node = self._node(parent)
        nodes = self._nodes(node)
        rows = range(len(nodes), min(count, len(node.items)))
        if rows:
            self.beginInsertRows(parent, rows[0], rows[-1])
            nodes += self._new_nodes(node, rows)
            self.endInsertRows()
