"""Workbooks: .xlsx, .xlsm, .xlsb, .xls and .ods. Every zip comes here first, so it imports little."""

import os
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from catalog_gui.formats import identify
from catalog_gui.formats.errors import AllIgnored, EmptyFile, not_data
from catalog_gui.formats.excel.sheet import NoWorkbook, Sheet
from catalog_gui.formats.known import EXCEL
from catalog_gui.formats.limits import KB, LARGEST_READ_TWICE_BYTES
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.model.dialect import SheetDialect
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureKind, Table
from catalog_gui.model.settings import Classifier

if TYPE_CHECKING:
    import pyarrow as pa

_ZIP_DIRECTORY_BYTES = 64 * KB  # It ends the file, and holds a checksum of each part.


def workbook_tables(file: BinaryIO, origin: FileOrigin) -> tuple[Table, ...]:
    """Where the zip or OLE file is no workbook, says what else it is."""
    try:
        return read_workbook(file, origin.stated if origin.stated.name else None)
    except NoWorkbook as error:
        suffix = identify.suffix_of(origin.entry.name)
        file.seek(0)
        is_zip = file.read(2) == b"PK"
        refusal = identify.refusal_of_zip(file, suffix) if is_zip else identify.refusal_by_suffix(suffix)
        if refusal is None and suffix in EXCEL.suffixes:
            refusal = Unreadable(f"it is named .{suffix}, but holds no workbook")
        raise refusal or not_data("an office document") from error


def read_workbook(file: BinaryIO, classifier: Classifier | None = None) -> tuple[Table, ...]:
    from catalog_gui.formats.excel.cells import sheets_of
    from catalog_gui.formats.excel.tables import tables_of

    wanted = classifier.sheets if classifier else ()
    tables: list[Table] = []
    encoding = classifier.encoding if classifier and classifier.files else None  # Else it means text files.
    checksum = None
    has_sheets = has_cells = is_ignored = False
    for sheet in sheets_of(file, wanted, encoding):
        has_sheets, has_cells = True, has_cells or bool(sheet.columns)
        is_ignored = is_ignored or bool(classifier and classifier.placement(sheet.name).ignore)
        checksum = checksum or _checksum(file)
        tables += (_ready_for_rows(table, sheet, checksum) for table in tables_of(sheet, classifier))
    if tables:
        return tuple(tables)
    if wanted and not has_sheets:
        raise Unreadable(f"it has no sheet named {' or '.join(wanted)}")
    if is_ignored:
        raise AllIgnored
    if has_cells:
        raise Unreadable("none of its sheets holds a table", FailureKind.NOT_DATA)
    raise EmptyFile


def workbook_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> "Iterator[pa.RecordBatch]":
    from catalog_gui.formats.excel.rows import sheet_rows

    dialect = table.dialect if isinstance(table.dialect, SheetDialect) else SheetDialect()
    if dialect.checksum is not None and dialect.checksum != _checksum(file):
        raise Unreadable("it was replaced since the scan; scan again with --full")
    yield from sheet_rows(file, dialect.worksheet or table.sheet or "", table.schema, dialect, table.encoding)


def _checksum(file: BinaryIO) -> int | None:
    """Of a workbook that is too large to be scanned again before its rows are read."""
    size = file.seek(0, os.SEEK_END)
    if size <= LARGEST_READ_TWICE_BYTES:
        return None
    file.seek(0)
    file.seek(size - _ZIP_DIRECTORY_BYTES if file.read(2) == b"PK" else 0)
    return zlib.crc32(file.read())


def _ready_for_rows(table: Table, sheet: Sheet, checksum: int | None) -> Table:
    if checksum is None or not isinstance(dialect := table.dialect, SheetDialect):
        return table  # Small workbooks of a series go on sharing one dialect.
    start = dialect.first_row + dialect.header_rows
    unmerged = not any(start <= area.top < area.bottom for area in sheet.merged)
    return replace(table, dialect=replace(dialect, checksum=checksum, unmerged=unmerged))
