"""Bounds the text of a sheet. A workbook stores a repeated text once, but calamine copies it to each cell."""

import re
import struct
from collections.abc import Iterable, Iterator
from functools import partial

from catalog_gui.formats.excel.parts import SHARED_TEXTS, Parts
from catalog_gui.formats.excel.xlsb import SMALLEST_CELL_BYTES, records
from catalog_gui.formats.excel.xlsx import SHARED_CELL, xml_chunks
from catalog_gui.formats.limits import MB, past_limit

_FREE_BYTES = 50 * MB
_MAX_GROWTH = 10

_SHARED_PARTS = (SHARED_TEXTS, "xl/sharedstrings.bin")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_XLSB_SHARED_TEXT, _XLSB_SHARED_CELL = 19, 7
_ODS_REPEATS = re.compile(rb'[^>]*?-repeated="([0-9]{1,9})').match
_ODS_TEXT = re.compile(rb">([^<]+)")


def check_shared_text(parts: Parts, sheets: Iterable[str]) -> None:
    """Each bound costs more than the last, and an ordinary workbook is within the first or the second."""
    shared = next((part for part in _SHARED_PARTS if part in parts), None)
    sizes: list[int] = []
    for sheet in sheets:
        size = parts.size_of(sheet)
        if not shared or _fits(parts.size_of(shared) * size // SMALLEST_CELL_BYTES, size):
            continue
        sizes = sizes or _shared_sizes(parts, shared)
        if not _fits(max(sizes, default=0) * size // SMALLEST_CELL_BYTES, size):
            text = sum(sizes[number] for number in _shared_numbers(parts, sheet) if number < len(sizes))
            check_text(text, size + parts.size_of(shared))


def check_repeated_text(content: bytes) -> None:
    """Of OpenDocument, whose rows and cells say how often they come."""
    text = 0
    for row in content.split(b"<table:table-row")[1:]:
        if b"-repeated=" in row:
            cells = row.partition(b"</table:table-row>")[0].split(b"<table:table-cell")
            sizes = (_repeats(cell) * len(b"".join(_ODS_TEXT.findall(cell)).strip()) for cell in cells[1:])
            text += _repeats(row) * sum(sizes)
    check_text(text, len(content))


def _repeats(element: bytes) -> int:
    return int(found[1]) if (found := _ODS_REPEATS(element)) else 1


def _fits(text: int, stored: int) -> bool:
    return text <= _FREE_BYTES + _MAX_GROWTH * stored


def check_text(text: int, stored: int) -> None:
    if not _fits(text, stored):
        raise past_limit("repeated text", f"{_FREE_BYTES // MB} MB beyond {_MAX_GROWTH} times a sheet's size")


def _shared_sizes(parts: Parts, part: str) -> list[int]:
    if part.endswith(".bin"):
        with parts.open(part) as file:
            return [end - at for kind, at, end in records(file.read()) if kind == _XLSB_SHARED_TEXT]
    sizes = [0]
    for chunk in xml_chunks(partial(parts.open, part)):
        rest, *texts = map(len, _SHARED_TEXT.split(chunk))
        sizes[-1] += rest
        sizes += texts
    return sizes[1:]


def _shared_numbers(parts: Parts, sheet: str) -> Iterator[int]:
    if sheet.endswith(".bin"):
        with parts.open(sheet) as file:
            data = file.read()
        for kind, start, _ in records(data):
            if kind == _XLSB_SHARED_CELL:
                yield struct.unpack_from("<I", data, start + 8)[0]
    else:
        for chunk in xml_chunks(partial(parts.open, sheet)):
            yield from map(int, SHARED_CELL.findall(chunk))
