"""What a sheet's merged cells say of its header: which columns a name spans, and how far down it reaches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catalog_gui.formats.layout.cells import Row, cell_at, count_filled, filled_places, is_label

_ROWS_SEEN = 16


class Merge(NamedTuple):
    """The rows and the places in a grid that one cell covers."""

    rows: range
    places: range


class Merges:
    """Those of a trimmed grid that hold a text."""

    def __init__(self, grid: Sequence[Row], merged: Iterable[Merge]) -> None:
        self._grid = grid
        self._by_row: dict[int, list[Merge]] = defaultdict(list)
        for rows, places in merged:  # The grid may have only the first rows.
            merge = Merge(range(rows.start, min(rows.stop, len(grid))), places)
            if merge.rows and self._text(merge):
                self._by_row[rows.start].append(merge)

    def across(self, index: int) -> list[range]:
        """The places under each cell of a row that is merged over several columns."""
        return [merge.places for merge in self._by_row[index] if len(merge.places) > 1]

    def reaches_down(self, index: int, to: int) -> bool:
        """Whether a row has a name that is merged down into a lower one."""
        return any(to in merge.rows and is_label(self._text(merge)) for merge in self._by_row[index])

    def is_title(self, index: int) -> bool:
        """Whether a row has one cell over all the columns that the next rows fill."""
        rows = self._grid[index + 1 : index + 1 + _ROWS_SEEN] if self.across(index) else ()
        used = {place for row in rows for place in filled_places(row)}
        return len(used) > 2 and any(used.issubset(span) for span in self.across(index))

    def opens_a_header(self, index: int) -> bool:
        """Names are merged down beside a group that is divided below: only a header has that shape."""
        beside = self._grid[index + 1 : min(self._ends(index), default=0)]
        return any(
            count_filled(row[span.start : span.stop]) > 1 for span in self.across(index) for row in beside
        )

    def end_of_names(self, start: int) -> int | None:
        """Of a header that starts there. One cell alone may be a remark, merged down beside the records."""
        ends = self._ends(start)
        are_most = 2 * len(ends) > count_filled(self._grid[start])
        return min(ends) if are_most or self.opens_a_header(start) else None

    def _ends(self, index: int) -> list[int]:
        merges = self._by_row[index]
        return [merge.rows.stop for merge in merges if len(merge.rows) > 1 and is_label(self._text(merge))]

    def _text(self, merge: Merge) -> str:
        return cell_at(self._grid[merge.rows[0]], merge.places[0])
