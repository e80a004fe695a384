"""Tells the kinds of workbook apart, and gets each one's sheets from calamine."""

import errno
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import BinaryIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from catalog_gui.formats.excel import ods, xls, xlsb, xlsx
from catalog_gui.formats.excel.gaps import Squeeze
from catalog_gui.formats.excel.number_formats import CodeCells, with_codes
from catalog_gui.formats.excel.opening import opening_of
from catalog_gui.formats.excel.parts import Parts
from catalog_gui.formats.excel.repeated_text import check_repeated_text, check_shared_text
from catalog_gui.formats.excel.sheet import Area, NoWorkbook, NumberedRow, Sheet
from catalog_gui.formats.faults import is_a_slip
from catalog_gui.formats.limits import MB, past_limit
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureCode

_MAX_UNPACKED_BYTES = 4096 * MB
_ODS = b"application/vnd.oasis.opendocument.spreadsheet"
_ODS_MANIFEST = "meta-inf/manifest.xml"
_ODS_KIND = re.compile(rb"application/vnd\.oasis\.opendocument\.[a-z]+")
_BARE_XLS = (b"\x09\x00", b"\x09\x02", b"\x09\x04", b"\x09\x08")  # Excel 2 to 4 wrote no OLE container.
_FIRST_PARTS = (b"[Content_Types]", b"_rels/", b"docProps/", b"xl/", b"mimetype")
_FIRST_NAME_OFFSET = 30
_IsWanted = Callable[[str], bool]


def sheets_of(file: BinaryIO, names: Sequence[str] = (), encoding: str | None = None) -> Iterator[Sheet]:
    """The worksheets, one in memory at a time: all of them, or those with the names, in any letter case."""
    wanted = {name.strip().casefold() for name in names}

    def is_wanted(name: str) -> bool:
        return not wanted or name.strip().casefold() in wanted

    file.seek(0)
    head = file.read(4096)
    with _damage_refused():
        if head.startswith(b"PK"):
            yield from _zipped_sheets(file, head, is_wanted)
        else:
            yield from _xls_sheets(file, head, is_wanted, encoding)


def sheet_in_two_steps(
    file: BinaryIO,
    name: str,
    columns: Sequence[int],
    first_rows: int,
    *,
    unmerged: bool,
    encoding: str | None,
) -> Sheet:
    """Of a large sheet, about so many rows come at once, and the rest is read only when it is asked for."""
    with _damage_refused():
        opening = opening_of(file, name, first_rows, unmerged=unmerged)
    if opening is None:
        return _sheet_named(file, name, encoding)
    start = _sheet_named(opening.workbook, name)

    def rows() -> Iterator[NumberedRow]:
        yield from start.filled_rows(columns)
        yield from _sheet_named(file, name).filled_rows(columns, start.last_row + 1 if start.columns else 0)

    return Sheet(name, columns, rows, start.last_row, merged=opening.merged)


def _sheet_named(file: BinaryIO, name: str, encoding: str | None = None) -> Sheet:
    for sheet in sheets_of(file, (name,), encoding):
        if sheet.name == name:
            return sheet
    raise Unreadable(f"it no longer has the sheet {name}; scan again")


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except (Unreadable, NoWorkbook):
        raise
    except BaseException as error:
        # A panic in calamine's Rust is no Exception, and has no class that can be imported.
        if is_a_slip(error) or (
            not isinstance(error, Exception) and type(error).__name__ != "PanicException"
        ):
            raise
        if isinstance(error, OSError) and error.errno not in (
            None,
            errno.EINVAL,
        ):  # Not a seek to a bad offset.
            raise
        if "password" in str(error).lower() or "Workbook is encrypted" in str(error):
            raise Unreadable(xls.PASSWORD) from error
        raise Unreadable("the workbook is damaged; the file may be cut short") from error


def _zipped_sheets(file: BinaryIO, head: bytes, is_wanted: _IsWanted) -> Iterator[Sheet]:
    starts_as_one = head.startswith(_FIRST_PARTS, _FIRST_NAME_OFFSET)
    try:
        package = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        if starts_as_one and (_ODS in head or b"xl/" in head):
            raise
        raise NoWorkbook from None
    # An archive that is cut short ends with the directory of a workbook inside it. But pandas, when it adds a
    # sheet, may write the new workbook behind the old one.
    if not starts_as_one and all(member.header_offset for member in package.infolist()):
        raise NoWorkbook
    parts = Parts(package)
    is_ods = "content.xml" in parts and _is_a_spreadsheet(parts)
    has_manifest = _ODS in head[:200] and _ODS_MANIFEST in parts
    if has_manifest and b":encryption-data" in parts.start_of(_ODS_MANIFEST):
        raise Unreadable(xls.PASSWORD)
    if not is_ods and not parts.workbook:
        raise NoWorkbook
    if sum(member.file_size for member in parts.cell_members()) > _MAX_UNPACKED_BYTES:
        raise past_limit("workbook size", f"{_MAX_UNPACKED_BYTES // MB:,} MB unpacked")
    if is_ods:
        content = package.read("content.xml")
        check_repeated_text(content)
        readied = ods.readied(content)
        mended = {"content.xml": [readied]} if readied else {}
        book = _opened(file, parts, mended if "mimetype" in parts else mended | {"mimetype": [_ODS]})
        yield from _calamine_sheets(book, is_wanted, {}, ods.merged_areas(readied or content))
        return
    sheets = {name: part for name, part in parts.sheets().items() if is_wanted(name)}
    check_shared_text(parts, sheets.values())
    kind = xlsb if (parts.workbook or "").endswith(".bin") else xlsx
    squeezes: dict[str, Squeeze] = {}
    merged: dict[str, list[Area]] = {}
    for name, part in sheets.items():
        if kind is xlsb:
            squeeze = xlsb.squeezed(partial(parts.open, part))
        else:
            squeeze, merged[name] = xlsx.surveyed(partial(parts.open, part))
        if squeeze:
            squeezes[name] = squeeze
    code_styles = parts.code_styles()
    for sheet in _package_sheets(file, parts, is_wanted, squeezes, merged):
        notes, tables = parts.notes_and_tables(sheets[sheet.name]) if sheet.name in sheets else ({}, [])
        if code_styles and sheet.name in sheets:
            sheet = _showing_codes(
                sheet, kind.code_cells(partial(parts.open, sheets[sheet.name]), code_styles)
            )
        yield replace(sheet, notes=notes, named_tables=tables)


def _is_a_spreadsheet(parts: Parts) -> bool:
    """Some writers state its type only in the manifest."""
    if "mimetype" in parts:
        return parts.start_of("mimetype").startswith(_ODS)
    kinds = _ODS_KIND.findall(parts.start_of(_ODS_MANIFEST)) if _ODS_MANIFEST in parts else []
    return kinds[:1] == [_ODS]  # Later ones are of documents within it.


def _package_sheets(
    file: BinaryIO,
    parts: Parts,
    is_wanted: _IsWanted,
    squeezes: Mapping[str, Squeeze],
    merged: Mapping[str, list[Area]],
) -> Iterator[Sheet]:
    sheets, done = parts.sheets(), set()
    rewritten = {sheets[name]: squeeze.content for name, squeeze in squeezes.items()}
    try:
        for sheet in _calamine_sheets(_opened(file, parts, rewritten), is_wanted, squeezes, merged):
            done.add(sheet.name)
            yield sheet
    except CalamineError:  # Excel overlooks a slip in a sheet's zip header, or in its stated size.
        mended = {
            part: xlsx.without_stated_size(partial(parts.open, part))
            for part in sheets.values()
            if part.endswith(".xml")
        }
        if rewritten or not mended:
            raise
        book = _opened(file, parts, mended)
        yield from _calamine_sheets(book, lambda name: is_wanted(name) and name not in done, {}, merged)


def _showing_codes(sheet: Sheet, codes: CodeCells) -> Sheet:
    return replace(sheet, rows=lambda: with_codes(sheet.rows(), sheet.columns, codes)) if codes else sheet


def _opened(file: BinaryIO, parts: Parts, rewritten: Mapping[str, Iterable[bytes]]) -> CalamineWorkbook:
    if not rewritten:
        file.seek(0)
        with suppress(CalamineError):  # It refuses zips with slips in their headers that Excel overlooks.
            return CalamineWorkbook.from_filelike(file)
    return CalamineWorkbook.from_filelike(parts.repacked(rewritten))


def _xls_sheets(file: BinaryIO, head: bytes, is_wanted: _IsWanted, encoding: str | None) -> Iterator[Sheet]:
    is_bare = head.startswith(_BARE_XLS)
    if not is_bare and not head.startswith(xls.OLE):
        raise NoWorkbook
    if not is_bare and not xls.holds_workbook(file):
        raise NoWorkbook
    if file.seek(0, os.SEEK_END) > _MAX_UNPACKED_BYTES:
        raise past_limit("workbook size", f"{_MAX_UNPACKED_BYTES // MB:,} MB unpacked")
    file.seek(0)
    data = file.read()
    readers: list[Callable[[], Iterator[Sheet]]] = [
        lambda: _calamine_sheets(CalamineWorkbook.from_filelike(io.BytesIO(data)), is_wanted, {}, {}),
        lambda: xls.xlrd_sheets(data, is_wanted, encoding),
    ]
    if is_bare or xls.is_sparse(data):
        del readers[0]
    elif (
        xls.may_predate_unicode(data)
        or xls.may_have_notes(data)
        or xls.may_have_long_text(data)
        or xls.may_have_codes(data)
    ):
        readers.reverse()
    # Each reads some files from other programs that the other refuses.
    for read in readers[:-1]:
        try:
            with _damage_refused():
                sheets = list(read())
        except Unreadable as error:
            if error.failure.code is FailureCode.PAST_LIMIT:
                raise
            continue
        if any(map(xls.has_lost_letters, sheets)):
            with suppress(Unreadable), _damage_refused():
                sheets = list(xls.xlrd_sheets(data, is_wanted, encoding))
        yield from sheets
        return
    yield from readers[-1]()


def _calamine_sheets(
    book: CalamineWorkbook,
    is_wanted: _IsWanted,
    squeezes: Mapping[str, Squeeze],
    known_merged: Mapping[str, list[Area]],
) -> Iterator[Sheet]:
    with book:
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or not is_wanted(about.name):
                continue
            try:
                cells = book.get_sheet_by_name(about.name, load_merged_cells=about.name not in known_merged)
                merged = known_merged.get(about.name)
                if merged is None:
                    merged = [Area(*start, *end) for start, end in cells.merged_cell_ranges or ()]
            except MergedCellsNotSupported:  # In an .ods.
                cells, merged = book.get_sheet_by_name(about.name, load_merged_cells=False), None
            (top, left), (bottom, right) = cells.start or (0, 0), cells.end or (-1, -1)
            rows: Sequence[int] = range(bottom + 1)
            columns: Sequence[int] = range(right + 1)
            if squeeze := squeezes.get(about.name):
                rows, columns = squeeze.rows, squeeze.columns
            yield Sheet(
                about.name,
                columns[left : right + 1],
                partial(_numbered_rows, cells, rows, top),
                last_row=rows[bottom] if cells.end else 0,
                hidden=about.visible != SheetVisibleEnum.Visible,
                merged=merged or (),
            )


def _numbered_rows(cells: CalamineSheet, numbers: Sequence[int], top: int) -> Iterator[NumberedRow]:
    """calamine's rows start at the sheet's first row, but at its first filled column."""
    with _damage_refused():
        if cells.start:
            yield from islice(zip(numbers, cells.iter_rows(), strict=False), top, None)
