"""One sheet's cells, whichever kind of workbook they come from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from typing import IO, NamedTuple

Cell = str | float | bool | date | time | timedelta  # An empty cell, or an error, is "".
NumberedRow = tuple[int, Sequence[Cell]]
Notes = Mapping[tuple[int, int], str]  # By row and column.
Opener = Callable[[], IO[bytes]]  # Opens a part of a zipped workbook, from its start.


class Area(NamedTuple):
    """From 0, and with both ends."""

    top: int
    left: int
    bottom: int
    right: int


class NamedTable(NamedTuple):
    name: str
    area: Area  # Without its row of totals.
    columns: tuple[str, ...]
    has_header: bool
    has_totals: bool


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    columns: Sequence[int]  # The number of the column that each place in a row stands for.
    rows: Callable[[], Iterable[NumberedRow]]  # In order, and all as long as `columns`. Some may be empty.
    last_row: int
    hidden: bool = False
    merged: Sequence[Area] = ()
    notes: Notes = field(default_factory=dict)
    named_tables: Sequence[NamedTable] = ()

    def filled_rows(
        self, columns: Sequence[int], top: int = 0, bottom: int | None = None
    ) -> Iterator[NumberedRow]:
        """The cells in some columns, for the rows that have any."""
        place_of = {number: place for place, number in enumerate(self.columns)}
        places = [place_of.get(number, -1) for number in columns]
        is_whole = places == list(range(len(self.columns)))
        for number, row in self.rows():
            if bottom is not None and number > bottom:
                return
            if number >= top:
                cells = row if is_whole else ["" if place < 0 else row[place] for place in places]
                if not is_empty(cells):
                    yield number, cells


def is_empty(cells: Sequence[Cell]) -> bool:
    if cells.count("") == len(cells):
        return True
    return not any(not isinstance(cell, str) or cell.strip() for cell in cells)
