"""Readies an OpenDocument workbook for calamine, and finds the merged cells that calamine does not give."""

import re
from collections.abc import Iterator
from html import unescape
from typing import TYPE_CHECKING

from catalog_gui.formats.excel.gaps import WIDEST_ROW_GAP, check_cells, is_wasteful
from catalog_gui.formats.excel.sheet import Area

if TYPE_CHECKING:
    from lxml.etree import _Element

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_PARAGRAPH = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p"
_ROWS, _COLUMNS, _TYPE = (
    f"{_TABLE}number-rows-repeated",
    f"{_TABLE}number-columns-repeated",
    f"{_OFFICE}value-type",
)
_MOST_STRAY_CELLS = (
    20  # Where more rows have a wide gap, it is part of a table whose columns must stay in line.
)
_END_BYTES = 10_000  # Of a sheet. A writer that indents does so throughout.

# Most workbooks need nothing, and these tell so without parsing them.
_MANY_ROWS = re.compile(rb'number-rows-repeated="[0-9]{3}')
_MANY_COLUMNS = re.compile(
    rb'number-columns-repeated="[0-9]{3}(?:[^>]*office:value|[^>]*/>\s*<table:table-cell[^>]*office:value)|office:value[^>]*-repeated="[0-9]{3}'
)
_LEADING_ZERO = re.compile(rb'value-type="float"[^>]*>\s*<text:p>[^<0-9]*0[-0-9 ()/]*[0-9]</text:p>')
_INDENTED = re.compile(rb">\s+</?table:(?:table-|covered-|named-)")
_WORDS = re.compile(rb"<text:p[^>]*>[^-0-9]")
_NAME = re.compile(rb'[^>]*?table:name="([^"]*)"').match
_ROW_START = re.compile(rb"<table:table-row(?=[\s>/])")
_CELL_TAG = re.compile(rb"<table:(?:covered-)?table-cell[^>]*")
_MOST_DIGITS = 9
_CODE = re.compile(r"[^0-9]*0[-0-9 ()/]*[0-9]").fullmatch


def readied(content: bytes) -> bytes | None:
    """None if it can stay as it is. The rows past a shortened gap are numbered too low."""
    if not any(map(_needs_work, content.split(b"</table:table>"))):
        return None
    from lxml import etree

    document = etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))
    for element in document.iter(f"{_TABLE}*"):
        _unindent(element)
    for table in document.iter(f"{_TABLE}table"):
        for cell in table.iterfind(f".//{_TABLE}table-cell[{_PARAGRAPH}]"):
            if not cell.get(_TYPE) and any(cell.itertext()):
                cell.set(_TYPE, "string")
        _shorten_gaps(table)
        for cell in table.iterfind(f".//{_TABLE}table-cell[@{_TYPE}='float']"):
            _keep_leading_zeros(cell)
    return etree.tostring(document)


def merged_areas(content: bytes) -> dict[str, list[Area]]:
    """By sheet."""
    found: dict[str, list[Area]] = {}
    for table in content.split(b"<table:table ")[1:]:
        if b"-spanned=" in table and (name := _NAME(table)):
            found[unescape(name[1].decode(errors="replace"))] = list(_areas(table))
    return found


def _areas(table: bytes) -> Iterator[Area]:
    top = 0
    for row in _ROW_START.split(table[: table.find(b">", table.rfind(b"-spanned=")) + 1])[1:]:
        left = 0
        for tag in _CELL_TAG.findall(row) if b"-spanned=" in row else ():
            height, width = _stated(tag, b"rows-spanned"), _stated(tag, b"columns-spanned")
            if height * width > 1:
                yield Area(top, left, top + height - 1, left + width - 1)
            left += _stated(tag, b"columns-repeated")
        top += _stated(row.partition(b">")[0], b"rows-repeated")


def _stated(tag: bytes, count: bytes) -> int:
    digits = tag.partition(count + b'="')[2].partition(b'"')[0][:_MOST_DIGITS]
    return int(digits) if digits.isdigit() else 1


def _needs_work(table: bytes) -> bool:
    last_value = table.rfind(b"office:value")  # calamine skips the empty rows below it.
    return bool(
        _MANY_ROWS.search(table, 0, max(last_value, 0))
        or _MANY_COLUMNS.search(table)
        or _LEADING_ZERO.search(table)
        or _INDENTED.search(table, max(len(table) - _END_BYTES, 0))
        or (b'value-type="string"' not in table and _WORDS.search(table))  # calamine skips cells of no type.
    )


def _unindent(element: "_Element") -> None:
    """Report writers put each tag on a line, which calamine refuses. Only paragraphs hold text."""
    element.text = None
    for child in element:
        child.tail = None


def _shorten_gaps(table: "_Element") -> None:
    height = width = stored = 0
    gaps: list[_Element] = []
    for row in table.iter(f"{_TABLE}table-row"):
        filled = [place for place, cell in enumerate(row) if cell.get(_TYPE)]
        if not filled and _count(row, _ROWS) > WIDEST_ROW_GAP:
            row.set(_ROWS, str(WIDEST_ROW_GAP))
        cells = row[: filled[-1] + 1] if filled else []
        gaps += (cell for cell in cells if not cell.get(_TYPE) and _count(cell, _COLUMNS) > WIDEST_ROW_GAP)
        width = max(width, sum(_count(cell, _COLUMNS) for cell in cells if cell.get(_TYPE)))
        height += _count(row, _ROWS)
        stored += len(filled)
    check_cells(height * width, stored)
    widest = max((_count(gap, _COLUMNS) for gap in gaps), default=0)
    if len(gaps) <= _MOST_STRAY_CELLS and is_wasteful(widest * height, stored):
        for gap in gaps:
            gap.set(_COLUMNS, str(WIDEST_ROW_GAP))
    else:
        check_cells(widest * height, stored)


def _count(element: "_Element", attribute: str) -> int:
    return int(element.get(attribute, 1))


def _keep_leading_zeros(cell: "_Element") -> None:
    """A cell holds its number, and the text that its format makes of it."""
    number, shown = cell.get(f"{_OFFICE}value", ""), cell.findtext("{*}p", "")
    if _CODE(shown) and number.isdigit() and int(re.sub("[^0-9]", "", shown)) == int(number):
        del cell.attrib[f"{_OFFICE}value"]
        cell.set(_TYPE, "string")
