"""What calamine doesn't tell of an .xlsx sheet: how far its cells spread, and which of them show codes."""

import re
from collections.abc import Iterator, Mapping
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
from catalog_gui.formats.excel.sheet import Opener
from catalog_gui.formats.limits import MB

_CHUNK_BYTES = 4 * MB

# Every sheet is measured, and a parser would take longer for that than calamine takes to read it.
_COLUMN_LETTERS = re.compile(rb"""r=["']([A-Z]+)[0-9]""")
_ROW_NUMBER = re.compile(rb"""r=["'][A-Z]*([0-9]+)""")
_ROW_TAG = re.compile(rb"""row r=["']([0-9]+)""")
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^>]*?\s)??r=["']([A-Z]+)([0-9]+)(?=[^>]*+(?<!/)>)""")
_UNPLACED_CELL = re.compile(rb"[<:]c(?:>\s*<(?:\w+:)?(?:v|is|f)\b|\s(?![^>]*\br=)[^>]*+(?<!/)>)")
_CELL_OF_STYLE = rb"""[<:]c(?=[^>]*?\ss=["'](%b)["'])[^>]*?\sr=["']([A-Z]+)([0-9]+)[^>]*+(?<!/)>"""
_REFERENCE = re.compile("([A-Z]+)([0-9]+)").fullmatch


@lru_cache(maxsize=16_384)
def column_number(letters: str | bytes) -> int:
    """From 0."""
    number = 0
    for letter in letters.encode() if isinstance(letters, str) else letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1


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


def squeezed(open_part: Opener) -> Squeeze | None:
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
    """The sheet with its cells at their new places. Its merged areas keep their true ones."""
    from lxml import etree

    merged = b""
    yield b"<worksheet><sheetData>"
    with open_part() as part:
        for _, element in etree.iterparse(part, tag=("{*}row", "{*}mergeCells"), resolve_entities=False):
            if etree.QName(element).localname == "mergeCells":
                merged = etree.tostring(element)
                continue
            for cell in reversed(element):
                if len(cell) and (found := _REFERENCE(cell.get("r", ""))):
                    row, column = int(found[2]) - 1, column_number(found[1])
                    if (new_row[row], new_column[column]) == (row, column):
                        break  # Nor has any cell to its left moved.
                    cell.set("r", f"{_column_letters(new_column[column])}{new_row[row] + 1}")
            yield etree.tostring(element)
            element.clear()
    yield b"</sheetData>%b</worksheet>" % merged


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
