"""Lines that were typed into cells, as in tables that were first made for a line printer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, groupby, islice, takewhile
from typing import NamedTuple

from catalog_gui.formats.excel.sheet import Area, Cell, NumberedRow, Sheet
from catalog_gui.formats.layout.cells import DATA, PERIODS, kind_of
from catalog_gui.formats.layout.opening import DEEPEST_HEADER
from catalog_gui.formats.values.cells import cell_text

_BAR = "|"
_FEWEST_BARS = 5  # In a column.
_LINE = re.compile(r"\s*(\||[_=]+|-{5,})?\s*").fullmatch


class _Box(NamedTuple):
    """A name that lines enclose."""

    top: int
    bottom: int
    places: range
    text: str


def is_ruled(sheet: Sheet) -> bool:
    """Several columns have bars from the header down, and nothing but lines."""
    if not any(cells.count(_BAR) > 1 for _, cells in islice(sheet.rows(), DEEPEST_HEADER)):
        return False
    columns = zip(*(cells for _, cells in sheet.rows()), strict=True)
    return sum(column.count(_BAR) >= _FEWEST_BARS and all(map(_is_line, column)) for column in columns) > 1


def without_ruling(sheet: Sheet) -> Sheet:
    """Lines are empty cells, and each box that they draw in the header is one merged cell."""
    rows = list(sheet.rows())
    plain: dict[int, list[Cell]] = {
        n: ["" if _is_line(cell) else cell for cell in cells] for n, cells in rows
    }
    merged = []
    for top, bottom, places, text in _boxes(_header(rows)):
        for number in plain.keys() & range(top, bottom + 1):
            plain[number][places.start : places.stop] = [""] * len(places)
        plain[top][places[0]] = text
        merged.append(Area(top, sheet.columns[places[0]], bottom, sheet.columns[places[-1]]))
    return replace(sheet, rows=plain.items, merged=merged or sheet.merged)


def _header(rows: Sequence[NumberedRow]) -> list[NumberedRow]:
    """From the first bar down to a line across the table, or to figures. Each record has a first cell."""
    top = list(dropwhile(lambda row: _BAR not in row[1] or _is_drawn(row[1]), rows[:DEEPEST_HEADER]))
    header = list(takewhile(lambda row: not (_is_drawn(row[1]) or _has_values(row[1])), top))
    is_sure = len(header) < len(top) and sum(not _is_line(cells[0]) for _, cells in header) <= 1
    return header if is_sure else []


def _boxes(header: Sequence[NumberedRow]) -> Iterator[_Box]:
    """A box goes on down until a line closes it, or the bars beside it move."""
    above: dict[range, _Box] = {}
    for number, cells in header:
        unclosed = {}
        for places in _between_bars(cells):
            inside = cells[places.start : places.stop]
            box = above.pop(places, _Box(number, number, places, ""))
            words = [box.text, *(cell_text(cell).strip() for cell in inside if not _is_line(cell))]
            box = box._replace(bottom=number, text=" ".join(filter(None, words)))
            if _is_drawn(inside):
                yield box
            else:
                unclosed[places] = box
        yield from above.values()
        above = unclosed
    yield from above.values()


def _between_bars(cells: Sequence[Cell]) -> Iterator[range]:
    for is_bar, run in groupby(range(len(cells)), lambda place: cells[place] == _BAR):
        if not is_bar:
            places = list(run)
            yield range(places[0], places[-1] + 1)


def _is_line(cell: Cell) -> bool:
    """Or empty. A few hyphens are a publisher's mark for no value."""
    return isinstance(cell, str) and bool(_LINE(cell))


def _is_drawn(cells: Sequence[Cell]) -> bool:
    return cell_text(cells[0]).strip() not in ("", _BAR) and all(map(_is_line, cells))


def _has_values(cells: Sequence[Cell]) -> bool:
    """A wrapped name may leave a figure alone in its cell, but not in many."""
    kinds = [kind_of(cell_text(cell).strip()) for cell in cells if not _is_line(cell)]
    return 3 * sum(kind in DATA - PERIODS for kind in kinds) > len(kinds)
