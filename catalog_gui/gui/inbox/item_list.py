"""The inbox's list: a heading for each kind, and below it the first of its items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QIcon, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem

from catalog_gui.gui import theme
from catalog_gui.gui.inbox.items import InboxItem, InboxPart, ItemKind
from catalog_gui.gui.phrases import shortened
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import Index, ListColumn, PagedModel
from catalog_gui.model.finding import Severity

_FIRST_OF_A_KIND, _MORE_AT_ONCE = 25, 100  # So that a thousand of one kind don't bury the next.
_ICON, _INDENT, _PADDING = 16, 22, 10
_MARKS: dict[Severity | None, tuple[str, theme.Tone]] = {
    Severity.ERROR: ("alert-circle", "error"),
    Severity.WARNING: ("alert-outline", "warning"),
    Severity.INFO: ("information-outline", "muted"),
    None: ("help-circle-outline", "accent"),
}
_Move = QAbstractItemView.CursorAction


def severity_icon(severity: Severity | None) -> QIcon:
    """None is for a question."""
    return theme.icon(*_MARKS[severity])


def kind_icon(kind: ItemKind) -> QIcon:
    return theme.icon("check", "good") if kind.part is InboxPart.SETTLED else severity_icon(kind.severity)


@dataclass(frozen=True)
class _Heading:
    kind: ItemKind
    count: int


@dataclass(frozen=True)
class _Remainder:
    kind: ItemKind
    count: int


_Line = InboxItem | _Heading | _Remainder


def _key(line: _Line) -> object:
    return line.id if isinstance(line, InboxItem) else (type(line), line.kind)


def _text(line: _Line) -> str:
    if isinstance(line, InboxItem):
        return f"{line.name}: {shortened(line.message)}"
    return f"{line.kind.title} ({line.count:,})" if isinstance(line, _Heading) else f"{line.count:,} more…"


class _LineHeights(QStyledItemDelegate):
    def __init__(self, view: "InboxList") -> None:
        super().__init__(view)
        self._rows, self._line = view.rows, view.fontMetrics().height()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._line * (2 if isinstance(self._rows.item(index), InboxItem) else 1) + _PADDING)


class InboxList(ItemView[_Line]):
    """A click on a heading selects its whole kind, and one on its arrow folds it."""

    picked = Signal()  # `picked_items` may have changed.

    def __init__(self) -> None:
        super().__init__(PagedModel([ListColumn("Item", _text, paint=self._paint)]), "Inbox")
        self._kinds: Mapping[ItemKind, Sequence[InboxItem]] = {}
        self._limits: dict[ItemKind, int] = {}  # 0 for one that is folded.
        self.setProperty("kind", "flush")
        self.setHeaderHidden(True)
        self.setUniformRowHeights(False)
        self.setItemDelegate(_LineHeights(self))
        self.selection_changed.connect(self._on_pick)

    def picked_items(self) -> list[InboxItem]:
        """With those that a folded heading, or the line below a kind's first items, stands for."""
        items: list[InboxItem] = []
        for line in self.selected_items():
            if isinstance(line, InboxItem):
                items.append(line)
            elif isinstance(line, _Remainder) or not self._limit(line.kind):
                items += self._kinds[line.kind][self._limit(line.kind) :]
        return items

    def show_kinds(
        self, kinds: Mapping[ItemKind, Sequence[InboxItem]], wanted: InboxItem | None = None
    ) -> None:
        """Selects what is `wanted`; or what was selected; or if that is gone, the item that followed it."""
        before, current = self.rows.items, self.currentIndex().row()
        self._kinds = kinds
        if wanted and not self._limit(wanted.kind):
            del self._limits[wanted.kind]
        self._lay_out()
        places = {line.id: at for at, line in enumerate(self.rows.items) if isinstance(line, InboxItem)}
        if wanted and wanted.id in places:
            self._go_to(places[wanted.id])
        elif not self.picked_items() and self.rows.items:
            at = max(current, 0)
            near = (line for line in (*before[at:], *before[:at][::-1]) if isinstance(line, InboxItem))
            first = next(iter(places.values()), 0)
            self._go_to(next((places[line.id] for line in near if line.id in places), first))
        self.picked.emit()

    def start_over(self) -> None:
        self._kinds, self._limits = {}, {}
        self.rows.set_items(())

    def step(self, forward: bool) -> None:
        move = _Move.MoveDown if forward else _Move.MoveUp
        if (index := self.moveCursor(move, Qt.KeyboardModifier.NoModifier)).isValid():
            self.reveal(index)

    def moveCursor(
        self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Past open headings, so that no key meant for one item settles a whole kind."""
        index = super().moveCursor(action, modifiers)
        if index.isValid() and isinstance(line := self.rows.item(index), _Heading) and self._limit(line.kind):
            is_upward = action in (_Move.MoveUp, _Move.MovePageUp) and index.row() > 0
            self.scrollTo(index)
            return self.rows.index_at([index.row() + (-1 if is_upward else 1)])
        return index

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self.currentIndex().isValid():
            self._fold(self.rows.item(self.currentIndex()).kind, event.key() == Qt.Key.Key_Left)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are answers here."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        line = self.rows.item(index) if index.isValid() else None
        if isinstance(line, _Heading) and event.position().x() < _INDENT:
            self._fold(line.kind, bool(self._limit(line.kind)))
        elif line:
            super().mousePressEvent(event)

    def _limit(self, kind: ItemKind) -> int:
        return self._limits.get(kind, _FIRST_OF_A_KIND)

    def _lay_out(self) -> None:
        lines: list[_Line] = []
        for kind, items in self._kinds.items():
            limit = self._limit(kind)
            lines += (_Heading(kind, len(items)), *items[:limit])
            if 0 < limit < len(items):
                lines.append(_Remainder(kind, len(items) - limit))
        self.show_items(lines, _key)

    def _go_to(self, row: int) -> None:
        if row and isinstance(self.rows.items[row - 1], _Heading):
            self.scrollTo(self.rows.index_at([row - 1]))
        self.reveal(self.rows.index_at([row]))

    def _fold(self, kind: ItemKind, folded: bool) -> None:
        if folded == bool(self._limit(kind)):
            self._limits[kind] = 0 if folded else _FIRST_OF_A_KIND
            self._lay_out()
            heading = next(at for at, line in enumerate(self.rows.items) if line.kind == kind)
            self._go_to(heading + (not folded))

    def _on_pick(self) -> None:
        selected = self.selected_items()
        line, row = selected[0] if len(selected) == 1 else None, self.currentIndex().row()
        if isinstance(line, _Remainder):
            self._limits[line.kind] = self._limit(line.kind) + _MORE_AT_ONCE
            self._lay_out()
            self._go_to(row)
        elif isinstance(line, _Heading) and self._limit(line.kind):
            last = row + min(line.count, self._limit(line.kind) + 1)
            whole = QItemSelection(self.rows.index_at([row]), self.rows.index_at([last]))
            self.selectionModel().select(whole, QItemSelectionModel.SelectionFlag.Select)
        else:
            self.picked.emit()

    def _paint(self, painter: QPainter, area: QRect, index: Index) -> None:
        line, font = self.rows.item(index), self.font()
        height, top = self.fontMetrics().height(), area.top() + _PADDING // 2

        def write(text: str, left: int, top: int, tone: theme.Tone, font: QFont = font) -> int:
            painter.setFont(font)
            painter.setPen(theme.color(tone))
            room, metrics = area.width() - left, painter.fontMetrics()
            text = metrics.elidedText(" ".join(shortened(text).split()), Qt.TextElideMode.ElideRight, room)
            painter.drawText(
                QRect(area.left() + left, top, room, height), Qt.AlignmentFlag.AlignVCenter, text
            )
            return left + metrics.horizontalAdvance(text)

        painter.save()
        if isinstance(line, InboxItem):
            write(line.name, 2 * _INDENT, top, "text")
            write(line.gist, 2 * _INDENT, top + height, "muted")
        elif isinstance(line, _Remainder):
            write(_text(line), 2 * _INDENT, top, "accent")
        else:
            arrow = theme.icon("chevron-down" if self._limit(line.kind) else "chevron-right")
            for left, icon in ((0, arrow), (_INDENT, kind_icon(line.kind))):
                icon.paint(painter, QRect(area.left() + left, area.top(), _ICON, area.height()))
            (bold := QFont(font)).setWeight(QFont.Weight.DemiBold)
            end = write(line.kind.title, 2 * _INDENT, top, "text", bold)
            write(f"{line.count:,}", end + _PADDING, top, "muted")
        painter.restore()
