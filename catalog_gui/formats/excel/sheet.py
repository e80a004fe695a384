"""One sheet's cells, whichever kind of workbook they come from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from operator import itemgetter
from typing import IO, NamedTuple

from catalog_gui.formats.text.encoding import Encoding

Cell = str | float | bool | date | time | timedelta  # An empty cell, or an error, is "".
NumberedRow = tuple[int, Sequence[Cell]]
Notes = Mapping[tuple[int, int], str]  # By row and column.
Opener = Callable[[], IO[bytes]]  # Opens a part of a zipped workbook, from its start.

_UNSEEN = "\u200b"  # A space with no width, which comes with text that is pasted from the web.


class NoWorkbook(Exception):
    """The zip or OLE file holds something else."""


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
    encoding: Encoding | None = None  # Only Excel 95 and older have one.

    def filled_rows(
        self, columns: Sequence[int], top: int = 0, bottom: int | None = None
    ) -> Iterator[NumberedRow]:
        """The cells in some columns, for the rows that have any."""
        place_of = {number: place for place, number in enumerate(self.columns)}
        places = [place_of.get(number, -1) for number in columns]
        is_whole = places == list(range(len(self.columns)))
        pick = itemgetter(*places) if len(places) > 1 and -1 not in places else None
        for numbered in self.rows():
            number, cells = numbered
            if bottom is not None and number > bottom:
                return
            if number < top:
                continue
            if not is_whole:
                cells = list(pick(cells)) if pick else ["" if place < 0 else cells[place] for place in places]
                numbered = number, cells
            # The first cell mostly settles it, and a large sheet passes here several times.
            first = cells[0] if cells else ""
            if not isinstance(first, str) or first.strip().strip(_UNSEEN) or not is_empty(cells):
                yield numbered


def is_empty(cells: Sequence[Cell]) -> bool:
    if cells.count("") == len(cells):
        return True
    return not any(not isinstance(cell, str) or cell.replace(_UNSEEN, "").strip() for cell in cells)
