"""The first rows of a large .xlsx sheet, as a small workbook, so that a preview need not wait."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

from catalog_gui.formats.excel.parts import SHARED_TEXTS, Parts
from catalog_gui.formats.excel.sheet import Area
from catalog_gui.formats.excel.xlsx import SHARED_CELL, merged_areas, xml_chunks
from catalog_gui.formats.limits import KB, MB

_SMALLEST_SHEET_BYTES = 4 * MB  # Unpacked. A smaller one is read in no time.
_MOST_OPENING_BYTES = 8 * MB
_STEP_BYTES = 256 * KB
_ROW_END = re.compile(rb"</(\w+:)?row>")
_TEXT_END = re.compile(rb"</(\w+:)?si>")


class Opening(NamedTuple):
    workbook: BinaryIO
    merged: list[Area]  # Of the whole sheet.


def opening_of(file: BinaryIO, sheet: str, rows: int, *, unmerged: bool) -> Opening | None:
    """With about that many rows. Unless the sheet is known to be `unmerged`, its end is searched too."""
    file.seek(0)
    if file.read(2) != b"PK":
        return None
    parts = Parts(zipfile.ZipFile(file))
    sheets = parts.sheets() if parts.workbook else {}
    part = sheets.get(sheet, "")
    if not part.endswith(".xml") or parts.size_of(part) < _SMALLEST_SHEET_BYTES:
        return None
    open_sheet = partial(parts.open, part)
    start = _first(rows, _ROW_END, xml_chunks(open_sheet, _STEP_BYTES), _MOST_OPENING_BYTES)
    if start is None:
        return None
    content, prefix = start
    cut: dict[str, Iterable[bytes]] = dict.fromkeys(sheets.values(), ())
    cut[part] = content, b"</%bsheetData></%bworksheet>" % (prefix, prefix)
    if SHARED_TEXTS in parts:  # They are mostly numbered in the order in which the cells use them.
        needed = 1 + max(map(int, SHARED_CELL.findall(content)), default=0)
        texts = xml_chunks(partial(parts.open, SHARED_TEXTS), _STEP_BYTES)
        if first := _first(needed, _TEXT_END, texts, parts.size_of(SHARED_TEXTS)):
            cut[SHARED_TEXTS] = first[0], b"</%bsst>" % first[1]
    merged = [] if unmerged else [area for chunk in xml_chunks(open_sheet) for area in merged_areas(chunk)]
    return Opening(parts.repacked(cut, zipfile.ZIP_STORED), merged)


def _first(
    count: int, end: re.Pattern[bytes], chunks: Iterator[bytes], most: int
) -> tuple[bytes, bytes] | None:
    """The XML through so many end tags or more, or `most` bytes, and their prefix. None if it ends first."""
    taken: list[bytes] = []
    size = 0
    for chunk in chunks:
        ends = list(end.finditer(chunk))
        count, size = count - len(ends), size + len(chunk)
        if ends and (count <= 0 or size > most):
            return b"".join([*taken, chunk[: ends[-1].end()]]), ends[-1][1] or b""
        taken.append(chunk)
    return None
