"""Rows in, the bytes of a file out, by each format's own writer."""

import csv
import io
import json
import zipfile
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

Row = Mapping[str, object]
Rows = Sequence[Row]

LAST_DAY = date(2025, 6, 30)


class SampleFile(NamedTuple):
    path: str
    content: Callable[[Random, date], bytes]
    day: date = LAST_DAY
    # The datasets that it is part of, each with what follows the path: `!/name` for an archive's member.
    belongs_to: tuple[tuple[str, str], ...] = ()


def part_of(*datasets: str) -> tuple[tuple[str, str], ...]:
    return tuple((name, "") for name in datasets)


def last_days(count: int, step: int = 1) -> list[date]:
    return [LAST_DAY - timedelta(days=back * step) for back in reversed(range(count))]


def csv_bytes(rows: Rows, delimiter: str = ",", encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding)


def json_lines_bytes(rows: Rows) -> bytes:
    return "".join(json.dumps(row, default=str) + "\n" for row in rows).encode()


def xml_bytes(rows: Rows, root_tag: str, row_tag: str) -> bytes:
    """The first column becomes an attribute, and the others elements."""
    from xml.etree import ElementTree

    root = ElementTree.Element(root_tag)
    for row in rows:
        (key, identifier), *others = row.items()
        record = ElementTree.SubElement(root, row_tag, {key: str(identifier)})
        for name, value in others:
            ElementTree.SubElement(record, name).text = str(value)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def parquet_bytes(rows: Rows) -> bytes:
    import pyarrow
    import pyarrow.parquet

    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


def orc_bytes(rows: Rows) -> bytes:
    import pyarrow
    import pyarrow.orc

    file = pyarrow.BufferOutputStream()
    pyarrow.orc.write_table(pyarrow.Table.from_pylist(rows), file)
    return bytes(file.getvalue())


def avro_bytes(rows: Rows, name: str, fields: Rows) -> bytes:
    import fastavro

    file = io.BytesIO()
    schema = {"type": "record", "name": name, "fields": fields}
    fastavro.writer(file, schema, rows, codec="deflate", sync_marker=b"catalog explorer")
    return file.getvalue()


def workbook_bytes(sheets: Mapping[str, Rows], title: str = "", notes: Mapping[str, str] = {}) -> bytes:
    import openpyxl
    from openpyxl.comments import Comment
    from openpyxl.styles import Font

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        if title:
            sheet.append([title])
            sheet.append([])
        sheet.append(list(rows[0]))
        for cell in sheet[sheet.max_row]:
            cell.font = Font(bold=True)
            if cell.value in notes:
                cell.comment = Comment(notes[cell.value], "People team")
        for row in rows:
            sheet.append(list(row.values()))
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def zip_bytes(members: Mapping[str, bytes], day: date) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name, (day.year, day.month, day.day, 22, 0, 0))
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return file.getvalue()
