"""What calamine doesn't tell of an .xlsx sheet: how far its cells spread, and which of them show codes."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from xml.etree.ElementTree import Element

from catalog_gui.formats.excel.gaps import (
    MAX_CELLS,
    Squeeze,
    check_cells,
    closed_up,
    is_wasteful,
    true_numbers,
)
from catalog_gui.formats.excel.number_formats import CodeCells, shows_leading_zeros
from catalog_gui.formats.excel.sheet import Area, Opener
from catalog_gui.formats.limits import MB

_CHUNK_BYTES = MB

# Every sheet is measured, and a parser would take longer for that than calamine takes to read it.
_COLUMN_LETTERS = re.compile(rb"""r=["']([A-Z]+)[0-9]""")
_ROW_NUMBER = re.compile(rb"""r=["'][A-Z]*([0-9]+)""")
_ROW_TAG = re.compile(rb"""row r=["']([0-9]+)""")
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^>]*?\s)??r=["']([A-Z]+)([0-9]+)(?=[^>]*+(?<!/)>)""")
_UNPLACED_CELL = re.compile(rb"[<:]c(?:>\s*<(?:\w+:)?(?:v|is|f)\b|\s(?![^>]*\br=)[^>]*+(?<!/)>)")
_CELL_OF_STYLE = rb"""[<:]c(?=[^>]*?\ss=["'](%b)["'])[^>]*?\sr=["']([A-Z]+)([0-9]+)[^>]*+(?<!/)>"""
SHARED_CELL = re.compile(rb"""t=["']s["'][^<]*<(?:\w+:)?v>([0-9]{1,9})""")
_MERGED_AREA = re.compile(rb"""mergeCell\s[^>]*?ref=["']([^"']*)""")
_STATED_SIZE = re.compile(rb"</?(?:\w+:)?dimension\b[^>]*>")
_AREA = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})(?::\$?([A-Z]{1,3})\$?([0-9]{1,7}))?")
_REFERENCE = re.compile("([A-Z]+)([0-9]+)").fullmatch


@lru_cache(maxsize=16_384)
def column_number(letters: str | bytes) -> int:
    """From 0."""
    number = 0
    for letter in letters.encode() if isinstance(letters, str) else letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1


def xml_chunks(open_part: Opener, size: int = _CHUNK_BYTES) -> Iterator[bytes]:
    """Cut between tags."""
    with open_part() as part:
        rest = b""
        while more := part.read(size):
            chunk = rest + more
            end = chunk.rfind(b">") + 1 or len(chunk)
            rest = chunk[end:]
            yield chunk[:end]
        yield rest


def without_stated_size(open_part: Opener) -> Iterator[bytes]:
    return (_STATED_SIZE.sub(b"", chunk) for chunk in xml_chunks(open_part))


def area_of(reference: str | None) -> Area | None:
    found = _AREA.fullmatch(reference or "")
    if not found:
        return None
    left, top, right, bottom = found.groups()
    return Area(int(top) - 1, column_number(left), int(bottom or top) - 1, column_number(right or left))


def merged_areas(chunk: bytes) -> list[Area]:
    references = _MERGED_AREA.findall(chunk) if b"mergeCell" in chunk else ()
    return [area for each in references if (area := area_of(each.decode("latin-1")))]


def surveyed(open_part: Opener) -> tuple[Squeeze | None, list[Area]]:
    """With its merged areas, for which calamine would parse all of the sheet a second time."""
    width = height = cells = 0
    density = 0.0  # Cells in a byte.
    merged: list[Area] = []
    for chunk in xml_chunks(open_part):
        last_row = _ROW_TAG.match(chunk, max(chunk.rfind(b'row r="'), 0)) if density else None
        merged += merged_areas(chunk[last_row.start() :] if last_row else chunk)
        if last_row and not _cell_beyond(width)(chunk):  # More of the same, as in most of a large sheet.
            cells += int(density * len(chunk))
            height = max(height, int(last_row[1]))
            continue
        letters = _COLUMN_LETTERS.findall(chunk)
        cells, density = cells + len(letters), len(letters) / max(len(chunk), 1)
        width = max(width, 1 + max(map(column_number, set(letters)), default=0))
        height = max(height, max(map(int, _ROW_NUMBER.findall(chunk)), default=0))
    return _squeezed(open_part, width, height, cells), merged


@lru_cache(maxsize=64)
def _cell_beyond(width: int) -> Callable[[bytes], object]:
    """Finds a cell in any further column. Listing every cell's column takes several times as long."""
    last = _column_letters(max(width, 1) - 1)
    later = [
        f"{last[:n]}[{chr(ord(letter) + 1)}-Z][A-Z]{{{len(last) - n - 1}}}"
        for n, letter in enumerate(last)
        if letter != "Z"
    ]
    return re.compile(f'r="(?:{"|".join([*later, "[A-Z]" * (len(last) + 1)])})'.encode()).search


def _squeezed(open_part: Opener, width: int, height: int, cells: int) -> Squeeze | None:
    if not is_wasteful(width * height, cells) and width * height <= MAX_CELLS:
        return None
    rows: set[int] = set()
    columns: set[int] = set()
    filled = 0
    for chunk in xml_chunks(open_part):
        if _UNPLACED_CELL.search(chunk):  # It follows the cell before it, so nothing can be moved.
            check_cells(width * height, cells)
            return None
        found = _FILLED_CELL.findall(chunk)
        filled += len(found)
        rows.update(int(digits) - 1 for digits in {digits for _, digits in found})
        columns.update(map(column_number, {letters for letters, _ in found}))
    new_row, new_column = closed_up(rows, columns, filled)
    if all(true == new for renumbered in (new_row, new_column) for true, new in renumbered.items()):
        return None
    return Squeeze(_moved(open_part, new_row, new_column), true_numbers(new_row), true_numbers(new_column))


def _moved(open_part: Opener, new_row: Mapping[int, int], new_column: Mapping[int, int]) -> Iterator[bytes]:
    """The sheet with its cells at their new places."""
    from lxml import etree

    yield b"<worksheet><sheetData>"
    with open_part() as part:
        for _, element in etree.iterparse(part, tag="{*}row", resolve_entities=False):
            for cell in reversed(element):
                if len(cell) and (found := _REFERENCE(cell.get("r", ""))):
                    row, column = int(found[2]) - 1, column_number(found[1])
                    if (new_row[row], new_column[column]) == (row, column):
                        break  # Nor has any cell to its left moved.
                    cell.set("r", f"{_column_letters(new_column[column])}{new_row[row] + 1}")
            yield etree.tostring(element)
            element.clear()
    yield b"</sheetData></worksheet>"


def _column_letters(number: int) -> str:
    above, letter = divmod(number, 26)
    return (_column_letters(above - 1) if above else "") + chr(ord("A") + letter)


def code_styles(styles: Element) -> dict[int, str]:
    """The formats that show leading zeros, by the number of each style that has one."""
    formats = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    used = (formats.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {number: text for number, text in enumerate(used) if shows_leading_zeros(text)}


def code_cells(open_part: Opener, styles: Mapping[int, str]) -> CodeCells:
    styled = re.compile(_CELL_OF_STYLE % b"|".join(b"%d" % number for number in styles))
    cells: dict[int, dict[int, str]] = {}
    for chunk in xml_chunks(open_part):
        for style, letters, row in styled.findall(chunk):
            cells.setdefault(int(row) - 1, {})[column_number(letters)] = styles[int(style)]
    return cells
