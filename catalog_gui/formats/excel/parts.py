"""The parts of a zipped workbook that hold no cells: which part is which sheet, notes and named tables."""

import io
import posixpath
import re
import shutil
import struct
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO, BinaryIO
from xml.etree.ElementTree import Element, ParseError, fromstring

from catalog_gui.formats.excel import xlsb, xlsx
from catalog_gui.formats.excel.sheet import NamedTable, Notes
from catalog_gui.formats.limits import MB

SHARED_TEXTS = "xl/sharedstrings.xml"

_MAX_PART_BYTES = 32 * MB
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_THREAD = re.compile(r"\[Threaded comment\].*?\nComment:\s*(.*?)\s*(?:\nReply:.*)?", re.DOTALL)
_XLSB_SHEET = 156


class Parts:
    """Parts are named without regard to case, and some writers put backslashes between folders."""

    def __init__(self, package: zipfile.ZipFile) -> None:
        self._package = package
        self._members = {_key(member.filename): member for member in package.infolist()}
        self.workbook = next((part for part in ("xl/workbook.xml", "xl/workbook.bin") if part in self), None)
        if not self.workbook and "[content_types].xml" in self:
            main = [part for kind, part in self._related("").values() if kind == "officeDocument"]
            self.workbook = next((part for part in main if "workbook" in part and part in self), None)

    def __contains__(self, part: str) -> bool:
        return part in self._members

    def open(self, part: str) -> IO[bytes]:
        return self._package.open(self._members[part])

    def size_of(self, part: str) -> int:
        return self._members[part].file_size

    def start_of(self, part: str) -> bytes:
        with self.open(part) as file:
            return file.read(_MAX_PART_BYTES)

    def cell_members(self) -> list[zipfile.ZipInfo]:
        """All but pictures, pivot caches and the like, which are never unpacked."""
        unused = ("/media/", "/pivotcache/", "/model/", "/embeddings/", "calcchain", "pictures/")
        return [member for part, member in self._members.items() if not any(word in part for word in unused)]

    def sheets(self) -> dict[str, str]:
        """The part of each sheet, by the sheet's name."""
        workbook = self.workbook or ""
        if workbook.endswith(".bin"):
            ids = dict(_xlsb_sheets(self.start_of(workbook)))
        else:
            ids = {
                sheet.get("name", ""): next((v for k, v in sheet.items() if k.endswith("}id")), "")
                for sheet in self._xml(workbook).iterfind(".//{*}sheet")
            }
        related = self._related(workbook)
        return {name: related[id][1] for name, id in ids.items() if id in related and related[id][1] in self}

    def notes_and_tables(self, sheet: str) -> tuple[Notes, list[NamedTable]]:
        notes: dict[tuple[int, int], str] = {}
        tables = []
        for kind, part in self._related(sheet).values():
            if kind == "comments":
                notes.update(_notes(self._xml(part)))
            elif kind == "table" and (table := _named_table(self._xml(part))):
                tables.append(table)
        return notes, sorted(tables, key=lambda table: table.area)

    def code_styles(self) -> dict[int, str]:
        """The formats that show leading zeros, by the number of each style that has one."""
        related = self._related(self.workbook or "").values()
        part = next((part for kind, part in related if kind == "styles"), "xl/styles.bin")
        if part not in self:
            return {}
        return (
            xlsb.code_styles(self.start_of(part))
            if part.endswith(".bin")
            else xlsx.code_styles(self._xml(part))
        )

    def repacked(
        self, rewritten: Mapping[str, Iterable[bytes]], method: int = zipfile.ZIP_DEFLATED
    ) -> BinaryIO:
        """The workbook, in memory, with new content in some parts, which it may have lacked."""
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", method, compresslevel=1) as package:
            for member in self.cell_members():
                with package.open(member.filename, "w", force_zip64=True) as copy:
                    if (content := rewritten.get(_key(member.filename))) is not None:
                        copy.writelines(content)
                    else:
                        with self._package.open(member) as original:
                            shutil.copyfileobj(original, copy)
            for part in rewritten.keys() - self._members.keys():
                package.writestr(part, b"".join(rewritten[part]))
        file.seek(0)
        return file

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the part of each relationship, by its id."""
        folder, name = posixpath.split(part)
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                _key(posixpath.normpath(posixpath.join(folder, link.get("Target", "").replace("\\", "/")))),
            )
            for link in self._xml(posixpath.join(folder, "_rels", f"{name}.rels"))
        }

    def _xml(self, part: str) -> Element:
        """An empty element for a part that is missing, too large or not XML: the cells can do without it."""
        if part in self:
            with suppress(ParseError, ValueError, LookupError):
                return fromstring(self.start_of(part))
        return Element("")


def note_text(text: str, author: str) -> str:
    """Without what Excel puts in front: the author's name, or a notice that the note is a thread."""
    if thread := _THREAD.fullmatch(text):
        return thread[1]
    return (text.removeprefix(f"{author}:") if author else text).strip()


def _key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)).encode(errors="replace").decode(), text)


def _notes(comments: Element) -> Iterator[tuple[tuple[int, int], str]]:
    authors = {str(n): author.text or "" for n, author in enumerate(comments.iterfind(".//{*}author"))}
    for comment in comments.iterfind(".//{*}comment"):
        runs = [*comment.iterfind("{*}text/{*}t"), *comment.iterfind("{*}text/{*}r/{*}t")]
        text = _unescaped("".join(run.text or "" for run in runs)).replace("\r\n", "\n")
        if area := xlsx.area_of(comment.get("ref")):
            yield (area.top, area.left), note_text(text, authors.get(comment.get("authorId", ""), ""))


def _named_table(table: Element) -> NamedTable | None:
    area = xlsx.area_of(table.get("ref"))
    columns = tuple(_unescaped(column.get("name", "")) for column in table.iterfind(".//{*}tableColumn"))
    if not area or len(columns) != area.right - area.left + 1:
        return None
    has_totals = table.get("totalsRowCount", "0") != "0"
    name = table.get("displayName") or table.get("name", "")
    has_header = table.get("headerRowCount", "1") != "0"
    return NamedTable(name, area._replace(bottom=area.bottom - has_totals), columns, has_header, has_totals)


def _xlsb_sheets(workbook: bytes) -> Iterator[tuple[str, str]]:
    """Each sheet's name and relationship: two counted UTF-16 texts, after its state and its number."""
    for kind, start, end in xlsb.records(workbook):
        if kind == _XLSB_SHEET:
            id_end = start + 12 + 2 * struct.unpack_from("<I", workbook, start + 8)[0]
            name, id = workbook[id_end + 4 : end], workbook[start + 12 : id_end]
            yield name.decode("utf-16-le", "replace"), id.decode("utf-16-le", "replace")
