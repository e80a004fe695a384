"""A calendar of a dataset's periods, or a grid of its partitions, in which the gaps stand out."""

import calendar
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPen, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QStackedLayout,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import joined, natural_key, period_text
from catalog_gui.gui.widgets.paged_model import ROOT, Index
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, EmptyState, plain_tooltip, row_of
from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.period import Grain, Period, parse_period
from catalog_gui.model.sequences import grouped
from catalog_gui.model.word_lists.months import SHORT_ENGLISH_MONTHS
from catalog_gui.model.wording import counted, size_text, some_of

_MOST_COLUMNS = 60
_NO_VALUE = "(none)"


@dataclass(slots=True)
class PartitionCell:
    name: str
    members: list[Member] = field(default_factory=list)
    size: int = 0
    missing: bool = False  # The cadence promises it, and no file holds it.
    failures: list[str] = field(default_factory=list)  # Their messages.


@dataclass(frozen=True)
class PartitionGrid:
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    cells: dict[tuple[str, str], PartitionCell] = field(default_factory=dict)
    is_calendar: bool = False
    unplaced: int = 0  # Files with no date, or a coarser one than the calendar's.
    typical_size: int = 0

    def exists(self, row: str, column: str) -> bool:
        """False for the 30th of February."""
        if not self.is_calendar or len(self.columns) != 31:
            return True
        return int(column) <= calendar.monthrange(int(row[:4]), int(row[5:7]))[1]


@dataclass(frozen=True)
class _Scale:
    columns: Sequence[str]
    place: Callable[[Period], tuple[str, int]]  # Its row, and the index of its column.


_SCALES = {
    Grain.HOUR: _Scale([str(hour) for hour in range(24)], lambda at: (str(at.at(Grain.DAY)), at.hour)),
    Grain.DAY: _Scale([str(day) for day in range(1, 32)], lambda at: (str(at.at(Grain.MONTH)), at.day - 1)),
    Grain.MONTH: _Scale(
        [name.title() for name in SHORT_ENGLISH_MONTHS], lambda at: (str(at.year), at.month - 1)
    ),
    Grain.QUARTER: _Scale(("Q1", "Q2", "Q3", "Q4"), lambda at: (str(at.year), at.quarter - 1)),
    Grain.YEAR: _Scale([str(year) for year in range(10)], lambda at: (f"{at.year // 10}0s", at.year % 10)),
}


def calendar_of(dataset: Dataset, failures: Sequence[FailedCheck] = ()) -> PartitionGrid:
    """At the dataset's cadence: a daily feed whose names hold the hour too is shown by day."""
    if dataset.period is None:
        return PartitionGrid()
    grain = (dataset.period.missing or (dataset.period.last,))[0].grain
    if dataset.period.cadence not in (None, "hourly"):
        grain = min(grain, Grain.DAY)
    scale = _SCALES[grain]
    cells: dict[tuple[str, str], PartitionCell] = {}

    @cache
    def cell_of(period: Period | None) -> PartitionCell | None:
        if period is None or period.grain < grain:
            return None
        row, column = scale.place(period)
        return cells.setdefault((row, scale.columns[column]), PartitionCell(str(period.at(grain))))

    unplaced = 0
    for member in dataset.members:
        if cell := cell_of(member.period):
            _add(cell, member)
        else:
            unplaced += 1
    for period in dataset.period.missing:
        if cell := cell_of(period):
            cell.missing = not cell.members
    for failure in failures:
        if cell := cell_of(parse_period(failure.period) if failure.period else None):
            cell.failures.append(failure.message)
            cell.missing = False
    return PartitionGrid(
        sorted({row for row, _ in cells}), scale.columns, cells, True, unplaced, _typical(cells)
    )


def grid_of(dataset: Dataset, failures: Sequence[FailedCheck] = ()) -> PartitionGrid:
    """The last key runs across, unless it has too many values. The others run down."""
    partitions: dict[tuple[str, ...], PartitionCell] = {}
    for member in dataset.members:
        if member.partition:
            names = tuple(f"{key}={_NO_VALUE if value is None else value}" for key, value in member.partition)
            _add(
                partitions.get(names) or partitions.setdefault(names, PartitionCell("/".join(names))), member
            )
    if by_file := grouped(failures, lambda each: each.file):
        for cell in partitions.values():
            paths = dict.fromkeys(member.entry.path for member in cell.members)
            cell.failures += (each.message for path in paths for each in by_file.get(path, ()))
    across = {names[-1] for names in partitions}
    if len(across) <= _MOST_COLUMNS and all(len(names) > 1 for names in partitions):
        cells = {("/".join(names[:-1]), names[-1]): cell for names, cell in partitions.items()}
    else:
        cells = {(cell.name, "Files"): cell for cell in partitions.values()}
    unplaced = len(dataset.members) - sum(len(cell.members) for cell in cells.values())
    rows, columns = (sorted({place[axis] for place in cells}, key=natural_key) for axis in (0, 1))
    return PartitionGrid(rows, columns, cells, False, unplaced, _typical(cells))


def _add(cell: PartitionCell, member: Member) -> None:
    cell.members.append(member)
    cell.size += member.entry.size


def _typical(cells: dict[tuple[str, str], PartitionCell]) -> int:
    sizes = sorted(cell.size for cell in cells.values() if cell.members)
    return sizes[len(sizes) // 2] if sizes else 0


_LEGEND = "A stronger colour is more data, × a gap, and ! a failed check. Double-click a cell for its files."


class PartitionsPanel(QWidget):
    files_wanted = Signal(str, object)  # A cell's name, and its members.

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._dataset: Dataset | None = None
        self._failures: list[FailedCheck] = []
        self._stale = False
        self.model = GridModel(self)
        self.table = QTableView()
        self.table.setShowGrid(False)
        self.table.setCornerButtonEnabled(False)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName("Partitions")
        self.table.setModel(self.model)
        self.table.setItemDelegate(_CellDelegate(self.model, self))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.activated.connect(self._open_cell)
        for header in (self.table.horizontalHeader(), self.table.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(16)
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
            header.setProperty("kind", "axis")
        self.table.verticalHeader().setMaximumWidth(320)
        self.summary = ElidedLabel()
        self.gaps = ElidedLabel(tone="error")
        self.view_choice = QComboBox()
        self.view_choice.setAccessibleName("Layout")
        self.view_choice.addItems(["By date", "By partition key"])
        self.view_choice.activated.connect(lambda _: self._lay_out())

        filled = QWidget()
        layout = QVBoxLayout(filled)
        layout.setContentsMargins(PAGE_MARGIN, 10, PAGE_MARGIN, 8)
        layout.addLayout(row_of(self.summary, self.gaps, None, self.view_choice, spacing=16))
        layout.addWidget(ElidedLabel(_LEGEND, tone="muted", scale=0.92))
        layout.addWidget(self.table)
        hint = "The paths of these files hold no dates and no key=value folders. The Files tab lists them."
        self._pages = QStackedLayout(self)
        self._pages.addWidget(EmptyState("calendar-blank-outline", "No partitions", hint))
        self._pages.addWidget(filled)
        document.changed.connect(self._keep_up)

    def _keep_up(self) -> None:
        self.show_dataset(self._dataset)

    def show_dataset(self, dataset: Dataset | None) -> None:
        before, self._dataset = self._dataset, dataset
        own = (each for each in self._document.catalog.failures if dataset and each.dataset == dataset.id)
        failures = [each for failure in own for each in failure.deliveries]
        if dataset and before and dataset.members is before.members and failures == self._failures:
            return
        self._failures = failures
        self._stale = True
        self.model.set_grid(PartitionGrid())
        self.view_choice.setCurrentIndex(0 if dataset and dataset.period else 1)
        if self.isVisible():
            self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_cells()

    def _lay_out(self) -> None:
        self._stale = False
        dataset = self._dataset
        if dataset is None or not (dataset.period or dataset.partition_keys):
            self._document.jobs.cancel(self)
            self._pages.setCurrentIndex(0)
            return
        self._pages.setCurrentIndex(1)
        self.view_choice.setVisible(bool(dataset.period and dataset.partition_keys))
        build = grid_of if self.view_choice.currentIndex() else calendar_of
        self._document.run(
            partial(build, dataset, self._failures), lambda grid: self._show(dataset, grid), key=self
        )

    def _show(self, dataset: Dataset, grid: PartitionGrid) -> None:
        self.model.set_grid(grid)
        self._fit_cells()
        missing = dataset.period.missing if dataset.period else ()
        if grid.is_calendar and dataset.period:
            facts = [(dataset.period.cadence or "").capitalize(), period_text(dataset)]
        else:
            facts = [f"{counted(len(grid.cells), 'partition')} by {', '.join(dataset.partition_keys)}"]
        outside = f"{counted(grid.unplaced, 'file')} not shown" if grid.unplaced else ""
        self.summary.setText(joined([*facts, outside]))
        failed = sorted(cell.name for cell in grid.cells.values() if cell.failures)
        told = (("Failed", failed), ("Missing", list(map(str, missing))))
        self.gaps.setText(joined([f"{what}: {some_of(names)}" for what, names in told if names]))
        if grid.is_calendar:
            self.table.scrollToBottom()

    def _fit_cells(self) -> None:
        grid, metrics = self.model.grid, self.fontMetrics()
        room = self.width() - 2 * PAGE_MARGIN - self.table.verticalHeader().sizeHint().width() - 14
        least = max((metrics.horizontalAdvance(name) for name in grid.columns), default=0)
        if grid.is_calendar:
            width = max(least + 6, min(room // len(grid.columns), 44 if len(grid.columns) > 12 else 72))
        else:
            width = min(max(least + 20, 80), 220)
        self.table.horizontalHeader().setDefaultSectionSize(width)
        self.table.verticalHeader().setDefaultSectionSize(max(metrics.height() + 10, min(width, 36)))

    def _open_cell(self, index: QModelIndex) -> None:
        if (cell := self.model.cell(index)) and cell.members:
            self.files_wanted.emit(cell.name, cell.members)


class GridModel(QAbstractTableModel):
    grid = PartitionGrid()

    def set_grid(self, grid: PartitionGrid) -> None:
        self.beginResetModel()
        self.grid = grid
        self.endResetModel()

    def place(self, index: Index) -> tuple[str, str]:
        return self.grid.rows[index.row()], self.grid.columns[index.column()]

    def cell(self, index: Index) -> PartitionCell | None:
        return self.grid.cells.get(self.place(index))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        names = self.grid.columns if orientation == Qt.Orientation.Horizontal else self.grid.rows
        return names[section] if role == 0 and 0 <= section < len(names) else None

    def data(self, index: Index, role: int = 0) -> object:
        if not index.isValid() or (cell := self.cell(index)) is None:
            return None
        held = f"{counted(len(cell.members), 'file')}, {size_text(cell.size)}"
        text = f"{cell.name}: {'missing' if cell.missing else held}"
        text = "\n".join((text, *cell.failures))
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(text)
        return text if role == Qt.ItemDataRole.DisplayRole else None


class _CellDelegate(QStyledItemDelegate):
    def __init__(self, model: GridModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, cell = self._model.grid, self._model.cell(index)
        if cell is None and not grid.exists(*self._model.place(index)):
            return
        box = QRectF(option.rect).adjusted(2, 2, -2, -2)  # type: ignore[attr-defined]
        selected = option.state & QStyle.StateFlag.State_Selected  # type: ignore[attr-defined]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.color("text"), 2) if selected else Qt.PenStyle.NoPen)
        if cell is None:
            painter.setBrush(theme.color("muted", 0.1))
        elif cell.missing or cell.failures:
            painter.setBrush(theme.color("error"))
        else:
            share = min(1.0, cell.size / (2 * grid.typical_size or 1))
            painter.setBrush(theme.color("accent", 0.15 + 0.45 * share))
        painter.drawRoundedRect(box, 4, 4)
        if cell and (cell.missing or cell.failures):
            theme.icon("close" if cell.missing else "exclamation-thick", "base").paint(
                painter, box.toRect().adjusted(2, 2, -2, -2)
            )
        elif cell and (len(cell.members) > 1 or not grid.is_calendar):
            text = f"{len(cell.members):,}"
            if painter.fontMetrics().horizontalAdvance(text) <= box.width():
                painter.setPen(theme.color("text"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
