"""What calamine can't do for the old binary workbooks: notes, far cells, codes and the oldest versions."""

import io
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO

from catalog_gui.formats.excel.gaps import is_wasteful
from catalog_gui.formats.excel.number_formats import as_shown, shows_leading_zeros
from catalog_gui.formats.excel.parts import note_text
from catalog_gui.formats.excel.repeated_text import check_text
from catalog_gui.formats.excel.sheet import Area, Cell, NumberedRow, Sheet
from catalog_gui.formats.text.encoding import COMMONEST, Encoding, guessed_encoding
from catalog_gui.model.errors import Unreadable

if TYPE_CHECKING:
    import xlrd

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
PASSWORD = "it is protected by a password"

# Records are sought by their type and length alone. A chance match only picks the slower reader.
_TEXT_OBJECT = b"\xb6\x01\x12\x00"
_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(..\x00\x00..[\x00\x01]\x00.\x00.[\x00\x01])\x00\x00", re.DOTALL)
_NUMBER_FORMAT = re.compile(rb"\x1e\x04.\x00..(.)\x00([\x00\x01])", re.DOTALL)
_START_OF_EXCEL_97 = re.compile(rb"\x09\x08[\x08\x10]\x00\x00\x06")
_EXCEL_97 = 80  # The first version whose text is Unicode.
_BYTES = "latin-1"  # It keeps each byte as it is.
_DEFAULT_CODE_PAGES = (None, 1200, 1252)  # Programs state these whatever they write.
_SMALLEST_CELL_BYTES = 6
_LONG_TEXT = 500
_ROWS_WITH_NAMES = 12
_TEXT_OR_NOT = b"\0" + b"a" * 254 + b"\0"


def holds_workbook(file: BinaryIO) -> bool:
    """Word, PowerPoint, Outlook and installers use the same container, and may embed a workbook deeper in."""
    import olefile

    container = olefile.OleFileIO(file)
    if container.exists("EncryptedPackage"):
        raise Unreadable(PASSWORD)
    return bool(container.exists("Workbook") or container.exists("Book"))


def may_predate_unicode(data: bytes) -> bool:
    return not _START_OF_EXCEL_97.search(data)


def may_have_notes(data: bytes) -> bool:
    return _TEXT_OBJECT in data


def may_have_long_text(data: bytes) -> bool:
    """calamine copies a shared text into each of its cells, and xlrd doesn't."""
    shape = data.translate(_TEXT_OR_NOT)
    return b"a" * _LONG_TEXT in shape or b"a\0" * _LONG_TEXT in shape


def may_have_codes(data: bytes) -> bool:
    for found in _NUMBER_FORMAT.finditer(data):
        length, is_wide = found[1][0], found[2][0]
        text = data[found.end() : found.end() + length * (1 + is_wide)]
        if shows_leading_zeros(text.decode("utf-16-le" if is_wide else "latin-1", "replace")):
            return True
    return False


def has_lost_letters(sheet: Sheet) -> bool:
    """Where its names would be. calamine replaces what the stated code page lacks."""
    return "\ufffd" in f"{sheet.name}{[cells for _, cells in islice(sheet.rows(), _ROWS_WITH_NAMES)]}"


def is_sparse(data: bytes) -> bool:
    areas = (struct.unpack("<IIHH", found) for found in _DIMENSIONS.findall(data))
    cells = sum(abs((bottom - top) * (right - left)) for top, bottom, left, right in areas)
    return is_wasteful(cells, len(data) // _SMALLEST_CELL_BYTES)


def xlrd_sheets(data: bytes, is_wanted: Callable[[str], bool], stated: str | None) -> Iterator[Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        encoding_override=_BYTES,
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,  # Merged cells count as formatting.
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    encoding = None if book.biff_version >= _EXCEL_97 else Encoding(stated) if stated else _encoding_of(book)

    def decoded(text: str) -> str:
        return text.encode(_BYTES).decode(encoding.name, "backslashreplace") if encoding else text

    for sheet in book.sheets():
        if is_wanted(name := decoded(sheet.name)):
            cells = (cell for row in range(sheet.nrows) for cell in sheet.row_values(row))
            check_text(sum(len(cell) for cell in cells if isinstance(cell, str)), len(data))
            types = filter(None, map(sheet.row_types, range(sheet.nrows)))
            empty = (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)
            columns = sorted(
                {column for row in types for column, kind in enumerate(row) if kind not in empty}
            )
            yield Sheet(
                name,
                range(columns[0], columns[-1] + 1) if columns else (),
                partial(_numbered_rows, sheet, columns[0], columns[-1] + 1, decoded) if columns else tuple,
                last_row=sheet.nrows - 1,
                hidden=bool(sheet.visibility),
                merged=[Area(top, left, end - 1, right - 1) for top, end, left, right in sheet.merged_cells],
                notes={
                    at: decoded(note_text(note.text, note.author)) for at, note in sheet.cell_note_map.items()
                },
                encoding=encoding,
            )


def _encoding_of(book: "xlrd.book.Book") -> Encoding:
    from xlrd.book import encoding_from_codepage

    cells = (cell for sheet in book.sheets() for row in range(sheet.nrows) for cell in sheet.row_values(row))
    texts = dict.fromkeys(cell for cell in chain(book.sheet_names(), cells) if isinstance(cell, str))
    text = "\n".join(texts).encode(_BYTES)
    if book.codepage not in _DEFAULT_CODE_PAGES:
        with suppress(UnicodeDecodeError, LookupError):  # Some writers state a false one.
            text.decode(name := encoding_from_codepage.get(book.codepage, f"cp{book.codepage}"))
            return Encoding(name)
    guess = guessed_encoding(text, whole=True)
    return Encoding(COMMONEST, guess.name) if book.codepage and guess.rival == COMMONEST else guess


def _numbered_rows(
    sheet: "xlrd.sheet.Sheet", left: int, end: int, decoded: Callable[[str], str]
) -> Iterator[NumberedRow]:
    import xlrd

    has_codes = any(shows_leading_zeros(each.format_str or "") for each in sheet.book.format_map.values())
    for number in range(sheet.nrows):
        if cells := sheet.row_values(number, left, end):
            for place, kind in enumerate(sheet.row_types(number, left, end)):
                if kind == xlrd.XL_CELL_TEXT:
                    cells[place] = decoded(cells[place])
                elif kind == xlrd.XL_CELL_DATE:
                    cells[place] = _moment(sheet, number, left + place)
                elif kind == xlrd.XL_CELL_BOOLEAN:
                    cells[place] = bool(cells[place])
                elif kind == xlrd.XL_CELL_ERROR:
                    cells[place] = ""
                elif has_codes and shows_leading_zeros(shown := _format_of(sheet, number, left + place)):
                    cells[place] = as_shown(cells[place], shown)
            yield number, cells + [""] * (end - left - len(cells))


def _format_of(sheet: "xlrd.sheet.Sheet", row: int, column: int) -> str:
    style = sheet.book.xf_list[sheet.cell_xf_index(row, column)]
    return sheet.book.format_map[style.format_key].format_str or ""


def _moment(sheet: "xlrd.sheet.Sheet", row: int, column: int) -> Cell:
    """As calamine gives it."""
    from xlrd import xldate_as_datetime

    book, days = sheet.book, float(sheet.cell_value(row, column))
    try:
        if re.search(r"\[(h+|m+|s+)\]", _format_of(sheet, row, column), re.IGNORECASE):
            return timedelta(milliseconds=round(days * 86_400_000))
        moment: datetime = xldate_as_datetime(days, book.datemode)
    except (OverflowError, ValueError):
        return days
    return moment.time() if days < 1 else moment.date() if moment.time() == time() else moment
