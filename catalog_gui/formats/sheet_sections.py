"""Parts a sheet whose tables stand side by side or one below another, each under a header of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

from catalog_gui.formats.cells import is_datum
from catalog_gui.formats.sheet import Cell, NumberedRow, Sheet
from catalog_gui.formats.spellings import NULL_WORDS

_ROWS_SEARCHED = 20_000  # People stack tables by hand, so a longer sheet is one export.
_MAX_SECTIONS = 20
_MAX_TITLE_ROWS = 3
_ROWS_OF_PROOF = 2
_ROWS_OF_PROOF_FOR_TWO_COLUMNS = 4  # A block of details ("Exported on", a date) must not pass for a table.
_CELLS_SEARCHED = 400_000


class _Side(NamedTuple):
    first_name: Cell
    header_row: int
    last_row: int
    has_keys: bool  # Its first column names its rows.


def sections_of(sheet: Sheet) -> list[Sheet]:
    if sheet.last_row >= _ROWS_SEARCHED:
        return [sheet]
    return [section for side in _side_by_side(sheet) for section in _stacked(side)]


def _side_by_side(sheet: Sheet) -> list[Sheet]:
    """An empty column is only a spacer, unless what follows it has a header and rows of its own."""
    strips = _strips(sheet)
    if not 1 < len(strips) <= _MAX_SECTIONS:
        return [sheet]
    starts, left = [], None
    for strip in strips:
        side = _side_of(list(sheet.filled_rows(strip)))
        if side and left and side.has_keys and _are_apart(left, side):
            starts.append(sheet.columns.index(strip[0]))
            left = side
        left = left or side
    parts = (sheet.columns[start:end] for start, end in pairwise([0, *starts, len(sheet.columns)]))
    return [replace(sheet, columns=part, rows=partial(sheet.filled_rows, part)) for part in parts]


def _strips(sheet: Sheet) -> list[list[int]]:
    """The runs of columns between those that are empty but for titles and notes."""
    width = len(sheet.columns)
    if width < 5 or width * sheet.last_row > _CELLS_SEARCHED:
        return []
    used: set[int] = set()
    for _, cells in sheet.rows():
        if width - cells.count("") > 1:
            used.update(column for column, cell in zip(sheet.columns, cells, strict=True) if cell != "")
        if len(used) == width:
            return []
    runs = groupby(enumerate(sorted(used)), lambda pair: pair[1] - pair[0])
    return [[column for _, column in run] for _, run in runs]


def _side_of(rows: list[NumberedRow]) -> _Side | None:
    rows = [row for row in rows if len(row[1]) - row[1].count("") > 1]
    if len(rows) <= _ROWS_OF_PROOF or not _names_over_values(rows[0][1], [row for _, row in rows[1:3]]):
        return None
    keys = [cells[0] for _, cells in rows[1:]]
    numbers = [key for key in keys if isinstance(key, int | float)]
    is_count = all(later - earlier == 1 for earlier, later in pairwise(numbers))
    is_solid = rows[-1][0] - rows[0][0] <= len(rows)  # Remarks are scattered.
    has_keys = is_solid and is_count and "" not in keys and 2 * len(set(keys)) > len(keys)
    return _Side(rows[0][1][0], rows[0][0], rows[-1][0], has_keys)


def _are_apart(left: _Side, right: _Side) -> bool:
    return (
        left.first_name == right.first_name
        or left.header_row != right.header_row
        or abs(left.last_row - right.last_row) > 1  # One may have a total.
    )


def _stacked(sheet: Sheet) -> list[Sheet]:
    starts: list[int] = []
    last_names: set[str] = set()
    for top, rows in _blocks(sheet):
        names = _header_names(rows)
        if names and not names <= last_names:
            starts.append(top)
            last_names = names
    if not 1 < len(starts) <= _MAX_SECTIONS:
        return [sheet]
    bounds = zip([0, *starts[1:]], [*starts[1:], sheet.last_row + 1], strict=True)
    return [
        replace(sheet, rows=partial(sheet.filled_rows, sheet.columns, top, end - 1)) for top, end in bounds
    ]


def _blocks(sheet: Sheet) -> Iterator[tuple[int, list[Sequence[Cell]]]]:
    """Where each run of filled rows starts, and its first rows."""
    block: list[NumberedRow] = []
    last = -1
    for number, cells in sheet.filled_rows(sheet.columns):
        if block and number > last + 1:
            yield block[0][0], [cells for _, cells in block]
            block = []
        if len(block) <= _MAX_TITLE_ROWS + _ROWS_OF_PROOF_FOR_TWO_COLUMNS:
            block.append((number, cells))
        last = number
    if block:
        yield block[0][0], [cells for _, cells in block]


def _header_names(rows: list[Sequence[Cell]]) -> set[str]:
    """The names in a block that opens, after any title, with words over numbers or dates."""
    start = next((n for n, cells in enumerate(rows) if len(cells) - cells.count("") > 1), len(rows))
    if start == len(rows):
        return set()
    is_narrow = len(rows[start]) - rows[start].count("") == 2
    needed = _ROWS_OF_PROOF_FOR_TWO_COLUMNS if is_narrow else _ROWS_OF_PROOF
    proof = rows[start + 1 : start + 1 + needed]
    if len(proof) < needed or (is_narrow and len({tuple(map(type, cells)) for cells in proof}) > 1):
        return set()
    return _names_over_values(rows[start], proof)


def _names_over_values(header: Sequence[Cell], proof: list[Sequence[Cell]]) -> set[str]:
    if not all(isinstance(cell, str) for cell in header):
        return set()
    names = {place: str(cell).strip() for place, cell in enumerate(header) if cell != ""}
    if any(name in NULL_WORDS or is_datum(name) for name in names.values()):
        return set()
    is_over_values = any(not any(isinstance(cells[place], str) for cells in proof) for place in names)
    return set(names.values()) if is_over_values else set()
