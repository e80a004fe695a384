"""What calamine doesn't tell of an .xlsb sheet: how far its cells spread, and which of them show codes."""

import struct
from collections.abc import Iterator, Mapping

from catalog_gui.formats.excel.gaps import MAX_CELLS, Squeeze, closed_up, is_wasteful, true_numbers
from catalog_gui.formats.excel.number_formats import CodeCells, shows_leading_zeros
from catalog_gui.formats.excel.sheet import Opener
from catalog_gui.formats.limits import MB

SMALLEST_CELL_BYTES = 14

_LARGE_SHEET_BYTES = 4 * MB
# The types of records.
_ROW, _NUMBER_FORMAT, _STYLE, _DIMENSIONS, _CELL_STYLES_START = 0, 44, 47, 148, 617
_FILLED_CELLS = frozenset({*range(2, 12), 62})
_STYLE_BITS = 0xFFFFFF


def squeezed(open_part: Opener) -> Squeeze | None:
    with open_part() as part:
        data = bytearray(part.read())
    stated = next((start for kind, start, _ in records(data) if kind == _DIMENSIONS), None)
    if stated is not None and len(data) > _LARGE_SHEET_BYTES:  # Only a large sheet is taken at its word.
        top, bottom, left, right = struct.unpack_from("<IIII", data, stated)
        rectangle = (bottom - top + 1) * (right - left + 1)
        if rectangle <= MAX_CELLS and not is_wasteful(rectangle, len(data) // SMALLEST_CELL_BYTES):
            return None
    rows, columns, row, filled = set(), set(), 0, 0
    for kind, start, end in records(data):
        if end > len(data):
            raise ValueError("a record runs past the end of its sheet")
        if kind == _ROW:
            (row,) = struct.unpack_from("<I", data, start)
        elif kind in _FILLED_CELLS:
            filled += 1
            rows.add(row)
            columns.add(struct.unpack_from("<I", data, start)[0])
    if not is_wasteful((max(rows, default=0) + 1) * (max(columns, default=0) + 1), filled):
        return None
    new_row, new_column = closed_up(rows, columns, filled)
    for kind, start, _ in records(data):
        if kind == _ROW or kind in _FILLED_CELLS:
            (number,) = struct.unpack_from("<I", data, start)
            struct.pack_into("<I", data, start, (new_row if kind == _ROW else new_column).get(number, 0))
    return Squeeze([bytes(data)], true_numbers(new_row), true_numbers(new_column))


def records(data: bytes | bytearray) -> Iterator[tuple[int, int, int]]:
    """Each record's type, and where its content starts and ends."""
    position = 0
    while position < len(data):
        kind, position = _seven_bit_number(data, position)
        size, position = _seven_bit_number(data, position)
        yield kind, position, position + size
        position += size


def _seven_bit_number(data: bytes | bytearray, position: int) -> tuple[int, int]:
    number = 0
    for shift in (0, 7, 14, 21):
        number |= (data[position] & 0x7F) << shift
        position += 1
        if data[position - 1] < 0x80:
            break
    return number, position


def code_styles(styles: bytes) -> dict[int, str]:
    """The formats that show leading zeros, by the number of each style that has one."""
    formats: dict[int, str] = {}
    used: list[str] = []
    for kind, start, end in records(styles):
        if kind == _NUMBER_FORMAT:
            (number,) = struct.unpack_from("<H", styles, start)
            formats[number] = styles[start + 6 : end].decode("utf-16-le", "replace")
        elif kind == _CELL_STYLES_START:  # Those before it are named styles.
            used.clear()
        elif kind == _STYLE:
            used.append(formats.get(struct.unpack_from("<H", styles, start + 2)[0], ""))
    return {number: text for number, text in enumerate(used) if shows_leading_zeros(text)}


def code_cells(open_part: Opener, styles: Mapping[int, str]) -> CodeCells:
    with open_part() as part:
        data = part.read()
    cells: dict[int, dict[int, str]] = {}
    row = 0
    for kind, start, _ in records(data):
        if kind == _ROW:
            (row,) = struct.unpack_from("<I", data, start)
        elif kind in _FILLED_CELLS:
            column, style = struct.unpack_from("<II", data, start)
            if number_format := styles.get(style & _STYLE_BITS):
                cells.setdefault(row, {})[column] = number_format
    return cells
