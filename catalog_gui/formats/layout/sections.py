"""The parts of a grid of text that each hold one table: one below another, or side by side."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from catalog_gui.formats.layout.captions import sparse_rows
from catalog_gui.formats.layout.cells import Row, count_filled, filled_places, is_blank
from catalog_gui.formats.layout.header import TOP_ROWS
from catalog_gui.formats.layout.regions import table_bounds
from catalog_gui.formats.layout.remarks import count_values_beside, main_places
from catalog_gui.formats.layout.sides import MOST_CELLS_SEARCHED, side_starts
from catalog_gui.model.settings import Classifier

# Of text that has several. A classifier says under this name what an empty column means.
FIRST_TABLE = "table 1"
_ROWS_OF_A_GAP = 50
_MOST_CELLS = 10_000_000  # Of text that is said to have sides. One long row makes all the others as long.


class Section(NamedTuple):
    rows: Sequence[Row]  # All the grid's, with only the cells of its side.
    sparse: dict[int, int]  # Of those, as `sparse_rows` gives them.
    start: int
    end: int
    side: range | None = None  # Its columns, where other cells lie beside it.


class Gap(NamedTuple):
    """An empty column runs through the only table."""

    remarks: int | None  # The column from which remarks or workings stand on its right.
    values_beside: int  # Among those.


def sections_of(rows: Sequence[Row], stated: Classifier, is_parted: bool | None) -> Iterator[Section]:
    """`is_parted` says whether an empty column parts two tables, where that is not left to the evidence."""
    if sides := list(_sides(rows, range(len(rows)), stated, is_parted)):
        yield from sides
        return
    sparse = sparse_rows(rows)
    bounds = table_bounds(rows, stated, sparse)
    for start, end in bounds:
        # A wide table may stand above or below two narrow ones.
        sides = list(_sides(rows, range(start, end), stated, is_parted)) if len(bounds) > 1 else []
        yield from sides or [Section(rows, sparse, start, end)]


def shows_a_gap(rows: Sequence[Row]) -> bool:
    """A column between filled ones is empty at the top. In most files, the first row tells that none is."""
    top = rows[:_ROWS_OF_A_GAP]
    width = max(map(len, top), default=0)
    used: set[int] = set()
    for row in top:
        if (filled := count_filled(row)) > 1:
            if filled == width:
                return False
            used.update(filled_places(row))
            if len(used) >= width - 1 and max(used) - min(used) < len(used):
                return False
    return bool(used) and max(used) - min(used) >= len(used)


def gap_in(rows: Sequence[Row]) -> Gap | None:
    if not shows_a_gap(rows):
        return None
    width = max(map(len, rows[:TOP_ROWS]))
    top = [(at, _padded(row, width)) for at, row in enumerate(rows[:TOP_ROWS]) if any(row)]
    end = main_places(range(width), top)[-1] + 1
    if not any(any(row[end:]) for _, row in top):
        return Gap(None, 0)
    return Gap(end, count_values_beside(range(end), top))


def left_of(rows: Sequence[Row], column: int) -> Section:
    cells = [cells_of_side(row, 0, column) for row in rows]
    end = max(at for at, row in enumerate(cells) if any(row)) + 1
    return Section(cells, sparse_rows(cells[:end]), 0, end, range(column))


def _padded(row: Row, width: int) -> list[str]:
    return [*row, *[""] * (width - len(row))]


def cells_of_side(row: Row, start: int, end: int) -> list[str]:
    """Some programs leave out the empty cells at a row's end. A lone cell may be a comment, and stays one."""
    return list(row[start:end]) if len(row) == 1 else _padded(row[start:end], end - start)


def _sides(rows: Sequence[Row], band: range, stated: Classifier, is_parted: bool | None) -> Iterator[Section]:
    """None if the rows in `band` hold no tables side by side."""
    if is_parted is False or not shows_a_gap(own := rows[band.start : band.stop]):
        return
    width = max(map(len, own))
    if width * len(own) > (_MOST_CELLS if is_parted else MOST_CELLS_SEARCHED):
        return
    padded = [(at, _padded(row, width)) for at, row in enumerate(own)]
    if not (starts := side_starts(lambda: padded, range(width), len(own), is_parted)):
        return
    for left, right in pairwise([0, *starts, width]):
        filled = {at: filled_places(row[left:right]) for at, row in padded if not is_blank(row[left:right])}
        if not filled:
            continue
        places = set().union(*filled.values())
        side = range(left + min(places), left + max(places) + 1)
        top, end = band.start + min(filled), band.start + max(filled) + 1
        cells = [cells_of_side(row, side.start, side.stop) for row in rows[top:end]]
        sparse = sparse_rows(cells)
        in_grid: list[Row] = [*[[]] * top, *cells, *[[]] * (len(rows) - end)]
        sparse_in_grid = {top + at: count for at, count in sparse.items()}
        for start, stop in table_bounds(cells, stated, sparse):
            yield Section(in_grid, sparse_in_grid, top + start, top + stop, side)
