"""How wide gaps in a sheet are closed.

calamine keeps the whole rectangle around a sheet's cells, so one stray cell in the far corner would cost
gigabytes. It is handed such a sheet with the far rows and columns moved near. No cell is lost.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catalog_gui.formats.limits import past_limit

MAX_CELLS = 60_000_000
WIDEST_ROW_GAP, _WIDEST_COLUMN_GAP = 100, 4  # Narrower ones stay, so that an ordinary table doesn't move.

_MAX_SPARSE_CELLS, _MAX_CELLS_PER_FILLED = 8_000_000, 30  # What a small file may spread over.
_FREE_CELLS, _FREE_CELLS_PER_FILLED = 1_000_000, 3  # A million take 32 MB.


class Squeeze(NamedTuple):
    content: Iterable[bytes]
    rows: Sequence[int]  # The true number of each row of the new content.
    columns: Sequence[int]


def is_wasteful(rectangle: int, cells: int) -> bool:
    return rectangle > max(_FREE_CELLS, _FREE_CELLS_PER_FILLED * cells)


def closed_up(rows: set[int], columns: set[int], filled: int) -> tuple[dict[int, int], dict[int, int]]:
    """The new number of each filled row and column."""
    for row_gap, column_gap in ((WIDEST_ROW_GAP, _WIDEST_COLUMN_GAP), (0, 0)):
        new_row, new_column = _renumbered(rows, row_gap), _renumbered(columns, column_gap)
        rectangle = (max(new_row.values(), default=0) + 1) * (max(new_column.values(), default=0) + 1)
        if not is_wasteful(rectangle, filled):
            break
    check_cells(rectangle, filled)
    return new_row, new_column


def _renumbered(numbers: set[int], widest_gap: int) -> dict[int, int]:
    renumbered, last, last_new = {}, -1, -1
    for number in sorted(numbers):
        gap = number - last - 1
        renumbered[number] = last_new = last_new + 1 + (gap if gap <= widest_gap else min(widest_gap, 1))
        last = number
    return renumbered


def true_numbers(renumbered: dict[int, int]) -> list[int]:
    numbers: list[int] = []
    for true, new in renumbered.items():
        numbers += range(true - (new - len(numbers)), true + 1)
    return numbers


def check_cells(count: int, filled: int) -> None:
    if count > max(_MAX_SPARSE_CELLS, _MAX_CELLS_PER_FILLED * filled):
        raise past_limit("sheet size", f"{_MAX_SPARSE_CELLS:,} cells for a sheet that stores few of them")
    if count > MAX_CELLS:
        raise past_limit("sheet size", f"{MAX_CELLS:,} cells")
