"""The table of a preview. It paints straight from the grid, so its cost is that of the cells in sight."""

from collections.abc import Collection

from PySide6.QtCore import QAbstractTableModel, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from catalog_gui.content.preview.clipboard import indented
from catalog_gui.content.preview.grid import Grid
from catalog_gui.content.sensitive.tags import MASK
from catalog_gui.gui import theme
from catalog_gui.gui.widgets.paged_model import ROOT, Index
from catalog_gui.gui.widgets.parts import plain_tooltip
from catalog_gui.model.types import NESTED, NUMBERS

NULL, EMPTY = "null", '""'
_DISPLAY, _TOOLTIP = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.ToolTipRole)
_SPOKEN = int(Qt.ItemDataRole.AccessibleTextRole)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ELIDE = Qt.TextElideMode.ElideRight
_ONE_LINE = str.maketrans({"\n": "↵", "\r": "", "\t": "→"})
_LONGEST_IN_A_CELL = 200
_LONGEST_IN_A_TOOLTIP = 600
_COLUMNS_FITTED = 40
_WIDTHS_KEPT = 200
_ROWS_MEASURED, _CELLS_MEASURED = 40, 600
_MARGIN = 8
_ICON = 14


class PreviewModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.grid = Grid()
        self.masked: frozenset[str] = frozenset()
        self.masked_rows: frozenset[int] = frozenset()

    def show_grid(self, grid: Grid) -> None:
        self.beginResetModel()
        self.grid = grid
        self.endResetModel()

    def extend(self, grid: Grid) -> None:
        """Takes a grid with the same columns and more rows."""
        if len(grid) > len(self.grid):
            self.beginInsertRows(ROOT, len(self.grid), len(grid) - 1)
            self.grid = grid
            self.endInsertRows()

    def cell(self, row: int, column: int, longest: int) -> tuple[str, bool]:
        """What to show, and whether it is a value rather than a word about one."""
        if self.grid.headings[column].name in self.masked or row in self.masked_rows:
            return MASK, False
        text = self.grid.text(row, column, longest + 1)
        if not text:
            return (NULL if text is None else EMPTY), False
        return (text if len(text) <= longest else text[:longest] + "…"), True

    def readable(self, row: int, column: int, longest: int) -> str:
        """The value laid out on several lines, or a sentence about it."""
        text, is_value = self.cell(row, column, longest)
        if not is_value:
            return {
                MASK: "Hidden, since it may be sensitive",
                NULL: "No value (null)",
                EMPTY: "Empty text",
            }[text]
        return indented(text) if self.grid.headings[column].type in NESTED and text[0] in "[{" else text

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.headings)

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        if role == _DISPLAY and index.isValid():
            return self.cell(index.row(), index.column(), _LONGEST_IN_A_CELL)[0]
        if role in (_TOOLTIP, _SPOKEN) and index.isValid():
            text = self.readable(index.row(), index.column(), _LONGEST_IN_A_TOOLTIP)
            return text if role == _SPOKEN else plain_tooltip("\n".join(text.splitlines()[:30]))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> object:
        if orientation == Qt.Orientation.Vertical:
            return (
                f"{self.grid.number(section) + 1:,}"
                if role == _DISPLAY and 0 <= section < len(self.grid)
                else None
            )
        if role not in (_DISPLAY, _TOOLTIP) or not 0 <= section < len(self.grid.headings):
            return None
        heading = self.grid.headings[section]
        origin = ", from the file's path" if heading.from_path else ""
        name = heading.shown_name
        return name if role == _DISPLAY else plain_tooltip(f"{name}\n{heading.type}{origin}")


class PreviewTable(QTableView):
    copy_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cells = PreviewModel(self)
        self.titles = _Titles(self.cells)
        self.setModel(self.cells)
        self.setHorizontalHeader(self.titles)
        self.setVerticalHeader(_RowNumbers(self.cells))
        self.setItemDelegate(_Cells(self))
        self.setAccessibleName("Rows")
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def lead_with(self, keys: Collection[str]) -> None:
        """What tells the files apart would be out of sight behind the columns of a wide table."""
        leading = (at for at, heading in enumerate(self.cells.grid.headings) if heading.name in keys)
        for place, column in enumerate(leading):
            self.titles.moveSection(self.titles.visualIndex(column), place)

    def show_keeping_widths(self, grid: Grid) -> None:
        """As they were, and the place across too, if the grid has as many columns as the last."""
        across, before = self.horizontalScrollBar(), len(self.cells.grid.headings)
        left, widths = (
            across.value(),
            [self.columnWidth(column) for column in range(min(before, _WIDTHS_KEPT))],
        )
        self.cells.show_grid(grid)
        if len(grid.headings) == before:
            for column, width in enumerate(widths):
                self.setColumnWidth(column, width)
            self.widen_numbers(0)
        else:
            self.fit_columns()
        self.updateGeometries()
        across.setValue(left)

    def fit_columns(self) -> None:
        """The first few by their values; measuring thousands would stall the window."""
        grid = self.cells.grid
        for column in range(min(len(grid.headings), _COLUMNS_FITTED)):
            self.setColumnWidth(column, self._width_for(column, range(min(len(grid), _rows_measured(grid)))))

    def widen_numbers(self, first_row: int) -> None:
        """Later rows may have more digits, and a number cut short misleads."""
        grid = self.cells.grid
        rows = range(first_row, len(grid), (len(grid) - first_row) // _rows_measured(grid) + 1)
        for column, heading in enumerate(grid.headings[:_COLUMNS_FITTED]):
            if heading.type in NUMBERS:
                self.setColumnWidth(column, max(self.columnWidth(column), self._width_for(column, rows)))

    def _width_for(self, column: int, rows: range) -> int:
        metrics = self.fontMetrics()
        longest = max((self.cells.cell(row, column, 60)[0] for row in rows), key=len, default="")
        title = metrics.horizontalAdvance(self.cells.grid.headings[column].shown_name) + 2 * _ICON + 10
        widest = 44 * metrics.averageCharWidth()
        return min(widest, max(title, metrics.horizontalAdvance(longest + "00"))) + 2 * _MARGIN

    def selected_block(self) -> tuple[list[int], list[int]]:
        """The rows and the columns that the selection touches."""
        selection = self.selectionModel().selection()
        ranges = [selection.at(place) for place in range(selection.count())]
        rows = {row for part in ranges for row in range(part.top(), part.bottom() + 1)}
        columns = {column for part in ranges for column in range(part.left(), part.right() + 1)}
        return sorted(rows), sorted(columns, key=self.titles.visualIndex)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_wanted.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's would ask for every loaded cell of the column; the filter is for finding."""


def _rows_measured(grid: Grid) -> int:
    return min(_ROWS_MEASURED, _CELLS_MEASURED // max(1, min(len(grid.headings), _COLUMNS_FITTED)))


class _Cells(QStyledItemDelegate):
    def __init__(self, table: PreviewTable) -> None:
        super().__init__(table)
        self._table, self._cells = table, table.cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, column = self._table, index.column()
        area = table.visualRect(index)
        heading = self._cells.grid.headings[column]
        text, is_value = self._cells.cell(index.row(), column, _LONGEST_IN_A_CELL)
        if table.selectionModel().isSelected(index):
            painter.fillRect(area, theme.color("selection"))
        if table.hasFocus() and index == table.currentIndex():
            painter.setPen(theme.color("accent"))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        font = table.font()
        font.setItalic(not is_value and text == NULL)
        painter.setFont(font)
        painter.setPen(
            theme.color("text")
            if is_value and not heading.from_path
            else theme.color("muted", 1 if is_value else 0.8)
        )
        area = area.adjusted(_MARGIN, 0, -_MARGIN, 0)
        elide = Qt.TextElideMode.ElideLeft if heading.from_path else _ELIDE
        text = painter.fontMetrics().elidedText(text.translate(_ONE_LINE), elide, area.width())
        painter.drawText(area, _RIGHT if heading.type in NUMBERS else _LEFT, text)


class _Titles(QHeaderView):
    """Qt's own header measures a thousand sections, and asks of each whether all its cells are selected."""

    def __init__(self, cells: PreviewModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._cells = cells
        self.sorted: tuple[str, bool] | None = None  # The column, and whether it descends.
        self.setSectionsClickable(True)
        self.setDefaultSectionSize(18 * self.fontMetrics().averageCharWidth())

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 14)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        heading = self._cells.grid.headings[section]
        painter.fillRect(rect, theme.color("window"))
        painter.setPen(theme.color("line"))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.drawLine(rect.topRight(), rect.bottomRight())
        icon = theme.type_icon(heading.type)
        if heading.name in self._cells.masked:
            icon = theme.icon("lock-outline", "warning")
        elif heading.from_path:
            icon = theme.icon("folder-outline")
        top = rect.center().y() - _ICON // 2 + 1
        icon.paint(painter, QRect(rect.left() + _MARGIN - 1, top, _ICON, _ICON))
        area = rect.adjusted(_MARGIN + _ICON + 4, 0, -_MARGIN // 2, 0)
        if self.sorted and self.sorted[0] == heading.name:
            area.setRight(area.right() - _ICON)
            arrow = theme.icon("arrow-down" if self.sorted[1] else "arrow-up", "accent")
            arrow.paint(painter, QRect(area.right(), top, _ICON, _ICON))
        painter.setPen(theme.color("muted" if heading.from_path else "text"))
        title = heading.shown_name[:_LONGEST_IN_A_CELL].translate(_ONE_LINE)
        painter.drawText(area, _LEFT, self.fontMetrics().elidedText(title, _ELIDE, area.width()))


class _RowNumbers(QHeaderView):
    def __init__(self, cells: PreviewModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._cells = cells
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(self.fontMetrics().height() + 9)

    def sizeHint(self) -> QSize:
        highest = f"{max(100, self._cells.grid.highest_number + 1):,}"
        return QSize(self.fontMetrics().horizontalAdvance(highest) + 2 * _MARGIN, 0)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, theme.color("base"))
        painter.setPen(theme.color("line"))
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.setPen(theme.color("muted", 0.8))
        painter.drawText(
            rect.adjusted(0, 0, -_MARGIN, 0), _RIGHT, f"{self._cells.grid.number(section) + 1:,}"
        )
