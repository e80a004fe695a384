"""Closes the wide gaps in a sheet before calamine sees it.

calamine keeps the whole rectangle around a sheet's cells, so one stray cell in the far corner would cost
gigabytes. Such a sheet is rewritten in memory with its far rows and columns moved near. No cell is lost.
"""

import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import IO, NamedTuple

from catalog_gui.formats.limits import MB, past_limit

MAX_CELLS = 60_000_000

_CHUNK_BYTES = 4 * MB
_MAX_SPARSE_CELLS, _MAX_CELLS_PER_FILLED = 8_000_000, 30  # What a small file may spread over.
_FREE_CELLS = 1_000_000  # 32 MB.
_WIDEST_ROW_GAP, _WIDEST_COLUMN_GAP = 100, 4  # Narrower ones stay, so that an ordinary table doesn't move.

_COLUMN_LETTERS = re.compile(rb"""r=["']([A-Z]+)[0-9]""")
_ROW_NUMBER = re.compile(rb"""r=["'][A-Z]*([0-9]+)""")
_ROW_TAG = re.compile(rb"""row r=["']([0-9]+)""")
_FILLED_CELL = re.compile(rb"""([<:]c\s(?:[^>]*?\s)??r=["'])([A-Z]+)([0-9]+)(?=[^>]*+(?<!/)>)""")
_UNPLACED_CELL = re.compile(rb"[<:]c(?:>\s*<(?:\w+:)?(?:v|is|f)\b|\s(?![^>]*\br=)[^>]*+(?<!/)>)")

_XLSB_ROW, _XLSB_DIMENSIONS = 0, 148
_XLSB_FILLED_CELLS = frozenset({*range(2, 12), 62})

_ODS_EMPTY = rb"<table:(?:covered-)?table-cell(?![^>]*office:value)[^>]*"
_ODS_BLANKS = rb"(?:\s*%b/>)*+\s*" % _ODS_EMPTY
_ODS_EMPTY_ROWS = re.compile(
    rb'(number-rows-repeated=")([0-9]{3,})(?="[^>]*(?:/>|>%b</table:table-row>))' % _ODS_BLANKS
)
_ODS_EMPTY_CELLS = re.compile(
    rb'(%bnumber-columns-repeated=")([0-9]{3,})(?="[^>]*/>%b<table:table-cell)' % (_ODS_EMPTY, _ODS_BLANKS)
)
_ODS_ROW_REPEATS = re.compile(rb'number-rows-repeated="([0-9]+)')
_ODS_VALUE_REPEATS = re.compile(
    rb'<table:table-cell(?=[^>]*office:value)[^>]*number-columns-repeated="([0-9]+)'
)

Opener = Callable[[], IO[bytes]]


class Squeeze(NamedTuple):
    content: Iterable[bytes]
    rows: Sequence[int]  # The true number of each row of the new content.
    columns: Sequence[int]


def is_wasteful(rectangle: int, cells: int) -> bool:
    return rectangle > max(_FREE_CELLS, 3 * cells)


@lru_cache(maxsize=16_384)
def column_number(letters: str | bytes) -> int:
    """From 0."""
    number = 0
    for letter in letters.encode() if isinstance(letters, str) else letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1


def squeeze_xlsx(open_part: Opener) -> Squeeze | None:
    width = height = cells = 0
    for index, chunk in enumerate(xml_chunks(open_part)):
        letters = _COLUMN_LETTERS.findall(chunk)
        cells += len(letters)
        width = max(width, 1 + max(map(column_number, set(letters)), default=0))
        # A large sheet is measured by its rows' own numbers, which is several times faster.
        numbers = (index and _ROW_TAG.findall(chunk)) or _ROW_NUMBER.findall(chunk)
        height = max(height, max(map(int, numbers), default=0))
    if not is_wasteful(width * height, cells) and width * height <= MAX_CELLS:
        return None
    rows: set[int] = set()
    columns: set[int] = set()
    corners, filled = [], 0
    for chunk in xml_chunks(open_part):
        if _UNPLACED_CELL.search(chunk):  # It follows the cell before it, so nothing can be moved.
            _check_cells(width * height, cells)
            return None
        found = _FILLED_CELL.findall(chunk)
        filled += len(found)
        its_rows = {int(digits) - 1 for digits in {cell[2] for cell in found}}
        its_columns = set(map(column_number, {cell[1] for cell in found}))
        corners.append((max(its_rows, default=0), max(its_columns, default=0)))
        rows |= its_rows
        columns |= its_columns
    new_row, new_column = _closed_up(rows, columns, filled)
    if all(new_row.get(row, 0) == row and new_column.get(column, 0) == column for row, column in corners):
        return None

    def moved(cell: re.Match[bytes]) -> bytes:
        letters = _column_letters(new_column[column_number(cell[2])])
        return b"%b%b%d" % (cell[1], letters, new_row[int(cell[3]) - 1] + 1)

    content = (
        chunk
        if (new_row.get(row), new_column.get(column)) == (row, column)
        else _FILLED_CELL.sub(moved, chunk)
        for chunk, (row, column) in zip(xml_chunks(open_part), corners, strict=True)
    )
    return Squeeze(content, _true_numbers(new_row), _true_numbers(new_column))


def squeeze_xlsb(open_part: Opener) -> Squeeze | None:
    with open_part() as part:
        data = bytearray(part.read())
    stated = next((start for kind, start, _ in xlsb_records(data) if kind == _XLSB_DIMENSIONS), None)
    if stated is not None and len(data) > _CHUNK_BYTES:  # Only a large sheet is taken at its word.
        top, bottom, left, right = struct.unpack_from("<IIII", data, stated)
        rectangle = (bottom - top + 1) * (right - left + 1)
        if rectangle <= MAX_CELLS and not is_wasteful(rectangle, len(data) // 14):
            return None
    rows, columns, row, filled = set(), set(), 0, 0
    for kind, start, end in xlsb_records(data):
        if end > len(data):
            raise ValueError("a record runs past the end of its sheet")
        if kind == _XLSB_ROW:
            (row,) = struct.unpack_from("<I", data, start)
        elif kind in _XLSB_FILLED_CELLS:
            filled += 1
            rows.add(row)
            columns.add(struct.unpack_from("<I", data, start)[0])
    if not is_wasteful((max(rows, default=0) + 1) * (max(columns, default=0) + 1), filled):
        return None
    new_row, new_column = _closed_up(rows, columns, filled)
    for kind, start, _ in xlsb_records(data):
        if kind == _XLSB_ROW or kind in _XLSB_FILLED_CELLS:
            (number,) = struct.unpack_from("<I", data, start)
            struct.pack_into("<I", data, start, (new_row if kind == _XLSB_ROW else new_column).get(number, 0))
    return Squeeze([bytes(data)], _true_numbers(new_row), _true_numbers(new_column))


def xlsb_records(data: bytes | bytearray) -> Iterator[tuple[int, int, int]]:
    """Each record's type, and where its content starts and ends."""
    position = 0
    while position < len(data):
        kind, position = _seven_bit_number(data, position)
        size, position = _seven_bit_number(data, position)
        yield kind, position, position + size
        position += size


def squeeze_ods(content: bytes) -> bytes | None:
    """OpenDocument counts its gaps, so they only need smaller counts. Rows past one are numbered too low."""
    shorter = _ODS_EMPTY_ROWS.sub(rb"\g<1>%d" % _WIDEST_ROW_GAP, content)
    gaps = [int(count) for _, count in _ODS_EMPTY_CELLS.findall(shorter)]
    height = shorter.count(b"<table:table-row") + sum(map(int, _ODS_ROW_REPEATS.findall(shorter)))
    stored = shorter.count(b"<table:table-cell")
    _check_cells(height * max(map(int, _ODS_VALUE_REPEATS.findall(shorter)), default=1), stored)
    # Where many rows have a wide gap, it is part of a sparse table, whose columns must stay in line.
    if 0 < len(gaps) <= 20 and is_wasteful(max(gaps) * height, stored):
        shorter = _ODS_EMPTY_CELLS.sub(rb"\g<1>%d" % _WIDEST_ROW_GAP, shorter)
    return None if shorter == content else shorter


def xml_chunks(open_part: Opener) -> Iterator[bytes]:
    """Cut between tags."""
    with open_part() as part:
        rest = b""
        while more := part.read(_CHUNK_BYTES):
            chunk = rest + more
            end = chunk.rfind(b">") + 1 or len(chunk)
            rest = chunk[end:]
            yield chunk[:end]
        yield rest


def _closed_up(rows: set[int], columns: set[int], filled: int) -> tuple[dict[int, int], dict[int, int]]:
    """The new number of each filled row and column."""
    for row_gap, column_gap in ((_WIDEST_ROW_GAP, _WIDEST_COLUMN_GAP), (0, 0)):
        new_row, new_column = _renumbered(rows, row_gap), _renumbered(columns, column_gap)
        rectangle = (max(new_row.values(), default=0) + 1) * (max(new_column.values(), default=0) + 1)
        if not is_wasteful(rectangle, filled):
            break
    _check_cells(rectangle, filled)
    return new_row, new_column


def _renumbered(numbers: set[int], widest_gap: int) -> dict[int, int]:
    renumbered, last, last_new = {}, -1, -1
    for number in sorted(numbers):
        gap = number - last - 1
        renumbered[number] = last_new = last_new + 1 + (gap if gap <= widest_gap else min(widest_gap, 1))
        last = number
    return renumbered


def _true_numbers(renumbered: dict[int, int]) -> list[int]:
    numbers: list[int] = []
    for true, new in renumbered.items():
        numbers += range(true - (new - len(numbers)), true + 1)
    return numbers


def _check_cells(count: int, filled: int) -> None:
    if count > max(_MAX_SPARSE_CELLS, _MAX_CELLS_PER_FILLED * filled):
        raise past_limit("sheet size", f"{_MAX_SPARSE_CELLS:,} cells for a sheet that stores few of them")
    if count > MAX_CELLS:
        raise past_limit("sheet size", f"{MAX_CELLS:,} cells")


def _column_letters(number: int) -> bytes:
    above, letter = divmod(number, 26)
    return (_column_letters(above - 1) if above else b"") + bytes([ord("A") + letter])


def _seven_bit_number(data: bytes | bytearray, position: int) -> tuple[int, int]:
    number = 0
    for shift in (0, 7, 14, 21):
        number |= (data[position] & 0x7F) << shift
        position += 1
        if data[position - 1] < 0x80:
            break
    return number, position
