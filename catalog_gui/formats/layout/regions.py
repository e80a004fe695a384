"""The tables in a grid of text: the part that each takes up, its header, and its rows of data."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from catalog_gui.formats.layout.cells import Row, filled_places, is_blank, is_comment
from catalog_gui.formats.layout.header import TOP_ROWS, Header, find_header
from catalog_gui.formats.layout.merges import Merge
from catalog_gui.formats.layout.stacks import table_starts
from catalog_gui.model.settings import Classifier, Placement

MOST_REPEATED_ROWS = 30


class Region(NamedTuple):
    """A table's part of the grid."""

    start: int
    end: int
    header: Header  # Its rows are counted from the top of the grid.
    stated: Placement


def table_bounds(rows: Sequence[Row], stated: Classifier, sparse: dict[int, int]) -> list[tuple[int, int]]:
    """Where each table's rows start and end. A steward who says where the header is speaks of one table."""
    breaks = [at for at, filled in sparse.items() if filled < 2]
    if breaks and _is_double_spaced(rows, sparse):
        breaks = [at for at in breaks if sparse.get(at - at % 2, 2) < 2]
    starts = table_starts(rows, breaks) if breaks and not stated.placement().says_where else [0]
    return list(zip(starts, [*starts[1:], len(rows)], strict=True))


def _is_double_spaced(rows: Sequence[Row], sparse: dict[int, int]) -> bool:
    """As Python's `csv` often writes on Windows. The empty line after each row then parts nothing."""
    return len(rows) > 2 and all(sparse.get(at) == 0 or not rows[at] for at in range(1, len(rows), 2))


def find_region(
    rows: Sequence[Row],
    bounds: tuple[int, int],
    stated: Placement,
    *,
    is_first: bool,
    merged: Sequence[Merge] | None = None,
) -> Region:
    """`stated.skip_rows` counts the rows of this grid. Those above the first table are all its own.

    Only a sheet has `merged`, whose rows count from the first that is not skipped.
    """
    start, end = bounds
    top = start if stated.skip_rows is None else min(stated.skip_rows, end)
    header = find_header(rows[top : min(end, top + TOP_ROWS)], stated, merged)
    if top:
        header = header._replace(skip_rows=top + header.skip_rows)
    return Region(0 if is_first else min(start, top), end, header, stated)


def _as_it_may_come_again(row: Row) -> list[tuple[str, ...]]:
    """Files that were joined keep their byte order marks, and not all of them pad their rows."""
    first, *others = row
    unpadded = row if row[-1] else row[: filled_places(row)[-1] + 1]
    marked = [(f"\ufeff{cell}", *others) for cell in (first, f'"{first}"')]
    return [tuple(row), tuple(unpadded if len(unpadded) > 1 else row), *marked]


class Repeats:
    """Tells the rows among the data that are none: empty ones, comments, each page's titles and header."""

    def __init__(self, above: Sequence[Row], header_rows: int, width: int) -> None:
        """`above` are the table's rows above its data."""
        titles = above[-MOST_REPEATED_ROWS:] if header_rows else ()
        self._rows = {again for row in titles if not is_blank(row) for again in _as_it_may_come_again(row)}
        self.first_cells = {"", *(row[0] for row in self._rows)}
        self._width = width

    def is_header(self, row: Row) -> bool:
        return tuple(row) in self._rows

    def are_all_data(self, rows: Sequence[Row]) -> bool:
        """As in most files, told without a step for each row."""
        if not self._width or set(map(len, rows)) != {self._width}:
            return False
        firsts = list(map(itemgetter(0), rows))
        return self.first_cells.isdisjoint(firsts) and not any(map(str.isspace, firsts))

    def data_rows(self, rows: Sequence[Row]) -> list[Row]:
        width, marked = self._width, self.first_cells
        return [
            row
            for row in rows
            if (len(row) == width > 0 and row[0] not in marked and not row[0].isspace())
            or not (is_blank(row) or is_comment(row, width) or self.is_header(row))
        ]
