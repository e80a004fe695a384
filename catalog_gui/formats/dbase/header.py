"""A .dbf file's fields and row count. The framing is read here, because the libraries for it need a path."""

import codecs
import os
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from catalog_gui.formats.errors import not_data, unsupported
from catalog_gui.formats.known import DBASE
from catalog_gui.formats.limits import MB, SAMPLE_BYTES
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.stored_schema import named, shared_schema
from catalog_gui.formats.text.encoding import Encoding, guessed_encoding
from catalog_gui.formats.values.spellings import MOST_DIGITS
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType

DELETED = b"*"
_MAX_BYTES_READ_WHOLE = 16 * MB  # The header counts deleted rows too, so each row's mark is looked at.
_OPENING = struct.Struct("<B3xIHH17xB2x")  # Version, rows, the sizes of the header and of a row, code page.
_END_OF_FIELDS = 0x0D
_DBASE_2, _DBASE_7 = 0x02, (0x04, 0x8C)
_VISUAL_FOXPRO = (0x30, 0x31, 0x32)
_CAN_BE_NULL, _IS_BINARY = 0x02, 0x04
_LONGEST_CODE_PAGE_NAME = 64
_TELLING_VALUES = 1_000
_TYPES = {
    "C": ("character", FieldType.STRING),
    "V": ("varchar", FieldType.STRING),
    "M": ("memo", FieldType.STRING),
    "N": ("numeric", FieldType.DECIMAL),
    "F": ("float", FieldType.FLOAT),
    "O": ("double", FieldType.FLOAT),
    "Y": ("currency", FieldType.DECIMAL),
    "I": ("integer", FieldType.INTEGER),
    "+": ("autoincrement", FieldType.INTEGER),
    "L": ("logical", FieldType.BOOLEAN),
    "D": ("date", FieldType.DATE),
    "T": ("datetime", FieldType.TIMESTAMP),
    "@": ("timestamp", FieldType.TIMESTAMP),
    "Q": ("varbinary", FieldType.BINARY),
    "B": ("binary", FieldType.BINARY),
    "G": ("general", FieldType.BINARY),
    "P": ("picture", FieldType.BINARY),
    "W": ("blob", FieldType.BINARY),
}
_NULL_FLAGS = "0"  # Visual FoxPro's hidden field, with a bit for each value that is null or short.
# By the header's byte. 0x57 is left out: it means "the writer's own", and GIS tools set it on any text.
_CODE_PAGES = {
    mark: page
    for page, marks in {
        "cp437": b"\x01\x09\x0b\x0d\x0f\x11\x15\x18\x19\x1b",
        "cp850": b"\x02\x0a\x0e\x10\x12\x14\x16\x1a\x1d\x25\x37",
        "cp852": b"\x1f\x22\x23\x40\x64\x87",
        "cp857": b"\x6b\x88",
        "cp860": b"\x24",
        "cp861": b"\x67",
        "cp863": b"\x1c\x6c",
        "cp865": b"\x08\x17\x66",
        "cp866": b"\x26\x65",
        "cp737": b"\x6a\x86",
        "cp874": b"\x50\x7c",
        "cp932": b"\x13\x7b",
        "cp936": b"\x4d\x7a",
        "cp949": b"\x4e\x79",
        "cp950": b"\x4f\x78",
        "cp1250": b"\xc8",
        "cp1251": b"\xc9",
        "cp1252": b"\x03\x58\x59",
        "cp1253": b"\xcb",
        "cp1254": b"\xca",
        "cp1255": b"\x7d",
        "cp1256": b"\x7e",
        "cp1257": b"\xcc",
        "mac_roman": b"\x04",
    }.items()
    for mark in marks
}


class FieldPlace(NamedTuple):
    """Where a field's value lies in a row."""

    name: bytes
    letter: str
    start: int
    size: int
    decimals: int
    is_binary: bool = False
    null_bit: int | None = None
    short_bit: int | None = None  # Where it is set, the value's last byte gives its length.


class DbaseHeader(NamedTuple):
    version: int
    rows: int
    size: int
    row_size: int
    code_page: int
    slots: list[FieldPlace]
    flags: slice

    @property
    def is_dbase_7(self) -> bool:
        return self.version in _DBASE_7


def read_dbase(file: BinaryIO, origin: FileOrigin = ALONE) -> tuple[Table, ...]:
    header = read_header(file)
    size = header.rows * header.row_size
    is_whole = size <= _MAX_BYTES_READ_WHOLE
    body = file.read(size if is_whole else max(SAMPLE_BYTES, header.row_size))
    known = origin.stated_encoding or _declared_encoding(header, origin)
    encoding = Encoding(known) if known else _guessed_encoding(header, body)
    schema = shared_schema(named(_field(slot, encoding.name) for slot in header.slots))
    live = header.rows - body[:: header.row_size].count(DELETED)
    count, estimate = (live, None) if is_whole else (None, live)
    return (Table(DBASE.name, schema, count, estimate, doubts=encoding.doubts, encoding=encoding.name),)


def read_header(file: BinaryIO) -> DbaseHeader:
    """Leaves the file at its first row."""
    file_size = file.seek(0, os.SEEK_END)
    file.seek(0)
    opening = file.read(_OPENING.size)
    version, rows, size, row_size, code_page = _OPENING.unpack(opening.ljust(_OPENING.size, b"\0"))
    descriptors = file.read(max(size - _OPENING.size, 0))
    slots = list(_slots(descriptors, version))
    if not slots and descriptors.startswith(bytes([_END_OF_FIELDS])):
        raise not_data("a dBase table with no columns")
    is_sound = slots and all(slot.size and slot.letter in (*_TYPES, _NULL_FLAGS) for slot in slots)
    if not is_sound or slots[-1].start + slots[-1].size > row_size:
        if version == _DBASE_2:
            raise unsupported("a dBase II table")
        raise Unreadable("its dBase header is damaged, or it is a file of another kind")
    if size + rows * row_size > file_size:
        raise Unreadable("it has fewer rows than its dBase header says; the file may be cut short")
    flags = next((slice(s.start, s.start + s.size) for s in slots if s.letter == _NULL_FLAGS), slice(0))
    shown = [slot for slot in slots if slot.letter != _NULL_FLAGS]
    return DbaseHeader(version, rows, size, row_size, code_page, shown, flags)


def _slots(descriptors: bytes, version: int) -> Iterator[FieldPlace]:
    # The name, the type's letter, the size, the decimals and the flags. dBase 7 names its language first.
    first, layout = (36, "32scBBB12x") if version in _DBASE_7 else (0, "11sc4xBBB13x")
    step, start, bit = struct.calcsize(layout), 1, 0
    for place in range(first, len(descriptors) - step + 1, step):
        if descriptors[place] == _END_OF_FIELDS:
            return
        name, mark, size, decimals, flags = struct.unpack_from(layout, descriptors, place)
        letter = mark.decode("latin-1").upper()
        flags *= version in _VISUAL_FOXPRO
        if letter == "B" and version in _VISUAL_FOXPRO:
            letter = "O"
        slot = FieldPlace(name.partition(b"\0")[0], letter, start, size, decimals, bool(flags & _IS_BINARY))
        if letter in "VQ":
            slot, bit = slot._replace(short_bit=bit), bit + 1
        if flags & _CAN_BE_NULL:
            slot, bit = slot._replace(null_bit=bit), bit + 1
        if letter == "C":  # Clipper's long text.
            slot = slot._replace(size=size + 256 * decimals, decimals=0)
        yield slot
        start += slot.size


def _field(slot: FieldPlace, encoding: str) -> Field:
    name = slot.name.decode(encoding, "backslashreplace")
    native, kind = _TYPES[slot.letter]
    precision, scale = (19, 4) if slot.letter == "Y" else (max(slot.size, slot.decimals), slot.decimals)
    if slot.letter == "N" and not slot.decimals:
        kind = FieldType.INTEGER
    elif kind is FieldType.DECIMAL and precision > MOST_DIGITS:
        kind = FieldType.FLOAT
    elif slot.letter == "M" and slot.is_binary:
        kind = FieldType.BINARY
    if kind is FieldType.DECIMAL:
        return Field(name, name, kind, native, precision=precision, scale=scale)
    return Field(name, name, kind, native, length=slot.size if slot.letter in "CVQ" else None)


def _declared_encoding(header: DbaseHeader, origin: FileOrigin) -> str | None:
    """A .cpg file holds a name such as `UTF-8`, `ANSI 1251`, `1252` or `88591`."""
    with origin.companion(".cpg") as file:
        written = file.read(_LONGEST_CODE_PAGE_NAME).decode("ascii", "ignore").strip() if file else ""
    name = re.sub(r"^(?:ANSI|OEM)?\s*(?=\d+$)", "cp", re.sub(r"^8859-?", "iso8859-", written))
    with suppress(LookupError, ValueError):
        if "a ".encode(name) == b"a ":
            return codecs.lookup(name).name
    return _CODE_PAGES.get(header.code_page)


def _guessed_encoding(header: DbaseHeader, body: bytes) -> Encoding:
    texts = [slot for slot in header.slots if slot.letter in "CV"]
    rows = (body[start : start + header.row_size] for start in range(0, len(body), header.row_size))
    values = (row[slot.start : slot.start + slot.size] for row in rows if not row.isascii() for slot in texts)
    return encoding_of_values([*(slot.name for slot in header.slots), *values])


def encoding_of_values(values: list[bytes]) -> Encoding:
    telling = [value.strip(b" \0") for value in dict.fromkeys(values) if not value.isascii()]
    return guessed_encoding(b"\n".join(telling[:_TELLING_VALUES]), whole=True)
