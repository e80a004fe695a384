"""Writes the same cells in each kind of workbook. A sheet is a list of rows, or a dict by row and column."""

import io
import struct
import zipfile
from datetime import date, datetime, time, timedelta

import xlsxwriter
import xlwt
from odf import opendocument
from odf import table as odf_table
from odf.text import P
from xlwt.CompoundDoc import XlsDoc

from catalog_gui.formats.excel.workbook import read_workbook, workbook_rows

NUMBER_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class Postcode(int):
    """A number that its sheet shows with five digits."""


STYLES = NUMBER_FORMATS | {Postcode: "00000"}


def cells_of(rows):
    if isinstance(rows, dict):
        return dict(sorted(rows.items()))
    return {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row) if cell is not None}


def serial(moment):
    if isinstance(moment, Postcode):
        return int(moment)
    if isinstance(moment, timedelta):
        return moment / timedelta(1)
    if isinstance(moment, time):
        moment = datetime.combine(date(1899, 12, 30), moment)
    return (datetime.fromisoformat(moment.isoformat()) - datetime(1899, 12, 30)) / timedelta(1)


def xlsx_bytes(sheets, finish=lambda book: None, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True} | options) as book:
        styles = {kind: book.add_format({"num_format": text}) for kind, text in STYLES.items()}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for (row, column), cell in cells_of(rows).items():
                sheet.write(row, column, cell, styles.get(type(cell)))
        finish(book)
    return file.getvalue()


def xls_bytes(sheets, note=None):
    file, book = io.BytesIO(), xlwt.Workbook()
    styles = {kind: xlwt.easyxf(num_format_str=text) for kind, text in STYLES.items()}
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for (row, column), cell in cells_of(rows).items():
            sheet.write(
                row, column, *((serial(cell), styles[type(cell)]) if type(cell) in styles else (cell,))
            )
        if note:
            records = sheet.get_biff_data()
            sheet.get_biff_data = (records[:-4] + _xls_note(*note) + records[-4:]).__bytes__
    book.save(file)
    return file.getvalue()


def excel_95_bytes(rows, code_page, encoding="cp1252"):
    """Its text is in `encoding`, whatever it states. No library writes this version."""

    def record(kind, layout="", *values, text=""):
        content = struct.pack(f"<{layout}", *values) + text.encode(encoding)
        return struct.pack("<HH", kind, len(content)) + content

    def opening(sheet_at):
        page = record(0x42, "H", code_page) if code_page else b""
        stated = record(0x809, "4H", 0x500, 5, 0, 0) + page + record(0xE0, "16x")
        return stated + record(0x85, "IHB", sheet_at, 0, 1, text="S") + record(0x0A)

    cells = b"".join(
        record(0x204, "4H", row, column, 0, len(cell), text=cell)
        if isinstance(cell, str)
        else record(0x203, "3Hd", row, column, 0, cell)
        for row, values in enumerate(rows)
        for column, cell in enumerate(values)
    )
    file, sheet = io.BytesIO(), record(0x809, "4H", 0x500, 16, 0, 0) + cells + record(0x0A)
    XlsDoc().save(file, opening(len(opening(0))) + sheet)
    return file.getvalue()


def _xls_note(row, column, text):
    """xlwt writes no notes. One is an object, its text, the text's runs and its place."""
    records = [
        (0x5D, struct.pack("<HHHHH12x4x", 0x15, 18, 0x19, 1, 0)),
        (0x1B6, struct.pack("<HH6xHHHH", 0, 0, len(text), 16, 0, 0)),
        (0x3C, b"\0" + text.encode("latin-1")),
        (0x3C, struct.pack("<H6xH6x", 0, len(text))),
        (0x1C, struct.pack("<HHHHHB3sx", row, column, 0, 1, 3, 0, b"Ada")),
    ]
    return b"".join(struct.pack("<HH", kind, len(content)) + content for kind, content in records)


def ods_bytes(sheets):
    file, book = io.BytesIO(), opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        sheet, last_row, last_column = odf_table.Table(name=name), -1, -1
        for (row, column), cell in cells_of(rows).items():
            if row > last_row + 1:
                sheet.addElement(gap := odf_table.TableRow(numberrowsrepeated=row - last_row - 1))
                gap.addElement(odf_table.TableCell())
            if row > last_row:
                sheet.addElement(line := odf_table.TableRow())
                last_row, last_column = row, -1
            if column > last_column + 1:
                line.addElement(odf_table.TableCell(numbercolumnsrepeated=column - last_column - 1))
            line.addElement(_ods_cell(cell))
            last_column = column
        book.spreadsheet.addElement(sheet)
    book.write(file)
    return file.getvalue()


def _ods_cell(value):
    if isinstance(value, bool):
        return odf_table.TableCell(valuetype="boolean", booleanvalue=str(value).lower())
    if isinstance(value, date):
        return odf_table.TableCell(valuetype="date", datevalue=value.isoformat())
    if isinstance(value, time):
        return odf_table.TableCell(valuetype="time", timevalue=f"{value:PT%HH%MM%SS}")
    if not isinstance(value, str):
        cell = odf_table.TableCell(valuetype="float", value=repr(value))
        cell.addElement(P(text=f"{value:05}" if isinstance(value, Postcode) else repr(value)))
        return cell
    cell = odf_table.TableCell(valuetype="string")
    cell.addElement(P(text=value))
    return cell


def xlsb_bytes(sheets):
    """No Python library writes .xlsb, so these are the fewest records that make one."""

    def record(kind, content=b""):
        numbers = (bytes([n]) if n < 128 else bytes([n & 127 | 128, n >> 7]) for n in (kind, len(content)))
        return b"".join(numbers) + content

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell_record(column, value):
        place = struct.pack("<II", column, {date: 1, datetime: 2, time: 3, Postcode: 4}.get(type(value), 0))
        if isinstance(value, str | bool):
            return (
                record(6, place + text(value))
                if isinstance(value, str)
                else record(4, place + bytes([value]))
            )
        return record(5, place + struct.pack("<d", serial(value) if type(value) in NUMBER_FORMATS else value))

    file, listed, links = io.BytesIO(), b"", ""
    with zipfile.ZipFile(file, "w") as package:
        for number, (name, rows) in enumerate(sheets.items(), 1):
            cells, body, last_row = cells_of(rows), b"", None
            for (row, column), cell in cells.items():
                body += (record(0, struct.pack("<I21x", row)) if row != last_row else b"") + cell_record(
                    column, cell
                )
                last_row = row
            area = struct.pack("<IIII", 0, last_row or 0, 0, max((column for _, column in cells), default=0))
            content = record(129) + record(148, area) + record(145) + body + record(146) + record(130)
            package.writestr(f"xl/worksheets/sheet{number}.bin", content)
            listed += record(156, struct.pack("<II", 0, number) + text(f"rId{number}") + text(name))
            kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"
            links += f'<Relationship Id="rId{number}" Type="{kind}" Target="worksheets/sheet{number}.bin"/>'
        styles = b"".join(record(47, struct.pack("<HH12x", 0, number)) for number in (0, 14, 22, 21, 164))
        formats = (
            record(615, struct.pack("<I", 1))
            + record(44, struct.pack("<H", 164) + text("00000"))
            + record(616)
        )
        package.writestr("xl/styles.bin", formats + record(617, struct.pack("<I", 5)) + styles)
        package.writestr("xl/workbook.bin", record(131) + record(143) + listed + record(144) + record(132))
        package.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
    return file.getvalue()


WRITERS = {"xlsx": xlsx_bytes, "xls": xls_bytes, "ods": ods_bytes, "xlsb": xlsb_bytes}


def tables_of(data, classifier=None):
    return read_workbook(io.BytesIO(data), classifier)


def types_of(table):
    return {field.name: field.type for field in table.schema.fields}


def rows_of(data, table):
    return [
        list(row.values()) for batch in workbook_rows(io.BytesIO(data), table) for row in batch.to_pylist()
    ]


def rewritten(data, part, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return file.getvalue()
