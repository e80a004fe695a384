"""Lays a dataset's periods or partitions out as rows and columns. Pure, for a worker thread."""

import calendar
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from catalog_gui.gui.phrases import natural_key
from catalog_gui.model.dataset import Dataset, Member

_MOST_COLUMNS = 60
_NO_VALUE = "(none)"


@dataclass(slots=True)
class Cell:
    name: str
    members: list[Member] = field(default_factory=list)
    size: int = 0
    missing: bool = False  # The cadence promises it, and no file holds it.


@dataclass(frozen=True)
class Grid:
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    cells: dict[tuple[str, str], Cell] = field(default_factory=dict)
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
    spelling: re.Pattern[str]  # Its groups are the row and the column.
    columns: Sequence[str]
    column: Callable[[int], str] = str


_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_SCALES = (
    _Scale(re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d)"), [str(hour) for hour in range(24)]),
    _Scale(re.compile(r"(\d{4}-\d\d)-(\d\d)"), [str(day) for day in range(1, 32)]),
    _Scale(re.compile(r"(\d{4})-W(\d\d)"), [str(week) for week in range(1, 54)]),
    _Scale(re.compile(r"(\d{4})-(\d\d)"), _MONTHS, lambda month: _MONTHS[month - 1]),
    _Scale(re.compile(r"(\d{4})-Q(\d)"), ("Q1", "Q2", "Q3", "Q4"), lambda quarter: f"Q{quarter}"),
    _Scale(re.compile(r"(\d{3})(\d)"), [str(year) for year in range(10)]),
)


def calendar_of(dataset: Dataset) -> Grid:
    """At the dataset's cadence: a daily feed whose names hold the hour too is shown by day."""
    if dataset.period is None:
        return Grid()
    sample = (dataset.period.missing or (dataset.period.last,))[0]
    if dataset.period.cadence not in (None, "hourly"):
        sample = sample.partition("T")[0]
    scale = next((scale for scale in _SCALES if scale.spelling.fullmatch(sample)), None)
    if scale is None:
        return Grid()
    cells: dict[tuple[str, str], Cell] = {}

    def cell_of(period: str | None) -> Cell | None:
        if not (match := scale.spelling.match(period or "")):
            return None
        row = match[1] + "0s" if scale is _SCALES[-1] else match[1]
        return cells.setdefault((row, scale.column(int(match[2]))), Cell(match[0]))

    unplaced = 0
    for member in dataset.members:
        if cell := cell_of(member.period):
            _add(cell, member)
        else:
            unplaced += 1
    for period in dataset.period.missing:
        if cell := cell_of(period):
            cell.missing = not cell.members
    return Grid(sorted({row for row, _ in cells}), scale.columns, cells, True, unplaced, _typical(cells))


def grid_of(dataset: Dataset) -> Grid:
    """The last key runs across, unless it has too many values. The others run down."""
    partitions: dict[tuple[str, ...], Cell] = {}
    for member in dataset.members:
        if member.partition:
            names = tuple(f"{key}={_NO_VALUE if value is None else value}" for key, value in member.partition)
            _add(partitions.get(names) or partitions.setdefault(names, Cell("/".join(names))), member)
    across = {names[-1] for names in partitions}
    if len(across) <= _MOST_COLUMNS and all(len(names) > 1 for names in partitions):
        cells = {("/".join(names[:-1]), names[-1]): cell for names, cell in partitions.items()}
    else:
        cells = {(cell.name, "Files"): cell for cell in partitions.values()}
    unplaced = len(dataset.members) - sum(len(cell.members) for cell in cells.values())
    rows, columns = (sorted({place[axis] for place in cells}, key=natural_key) for axis in (0, 1))
    return Grid(rows, columns, cells, False, unplaced, _typical(cells))


def _add(cell: Cell, member: Member) -> None:
    cell.members.append(member)
    cell.size += member.entry.size


def _typical(cells: dict[tuple[str, str], Cell]) -> int:
    sizes = sorted(cell.size for cell in cells.values() if cell.members)
    return sizes[len(sizes) // 2] if sizes else 0
