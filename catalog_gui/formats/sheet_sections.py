"""Parts a sheet on which several tables stand one below another, each under a header of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from catalog_gui.formats.sheet import Cell, NumberedRow, Sheet
from catalog_gui.formats.spellings import NULL_WORDS
from catalog_gui.formats.values import is_value

_ROWS_SEARCHED = 20_000  # People stack tables by hand, so a longer sheet is one export.
_MAX_SECTIONS = 20
_MAX_TITLE_ROWS = 3
_ROWS_OF_PROOF = 2
_LEAST_COLUMNS = 3  # With two, a block of details ("Exported on", a date) would pass for a table.


def sections_of(sheet: Sheet) -> list[Sheet]:
    starts: list[int] = []
    last_names: set[str] = set()
    for top, rows in _blocks(sheet) if sheet.last_row < _ROWS_SEARCHED else ():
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
        if len(block) <= _MAX_TITLE_ROWS + _ROWS_OF_PROOF:
            block.append((number, cells))
        last = number
    if block:
        yield block[0][0], [cells for _, cells in block]


def _header_names(rows: list[Sequence[Cell]]) -> set[str]:
    """The names in a block that opens, after any title, with words over numbers or dates."""
    start = next((n for n, cells in enumerate(rows) if len(cells) - cells.count("") > 1), len(rows))
    proof = rows[start + 1 : start + 1 + _ROWS_OF_PROOF]
    if len(proof) < _ROWS_OF_PROOF or not all(isinstance(cell, str) for cell in rows[start]):
        return set()
    names = {place: str(cell).strip() for place, cell in enumerate(rows[start]) if cell != ""}
    if len(names) < _LEAST_COLUMNS or any(name in NULL_WORDS or is_value(name) for name in names.values()):
        return set()
    is_over_values = any(not any(isinstance(cells[place], str) for cells in proof) for place in names)
    return set(names.values()) if is_over_values else set()
