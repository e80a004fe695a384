"""The rows of a .dbf file, with the long values that its memo file holds."""

import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, BinaryIO

import pyarrow as pa

from catalog_gui.formats.arrow.rows import BATCH_BYTES, BATCH_ROWS, CHANGED
from catalog_gui.formats.dbase.header import DELETED, DbaseHeader, FieldPlace, encoding_of_values, read_header
from catalog_gui.formats.limits import MAX_VALUE_BYTES, value_too_large
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.text.encoding import ASCII
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType

_IN_MEMO = "MBGPW"
_PACKED_POINTER = 4  # Bytes. A longer one is written in digits.
_DBASE_3_BLOCK = 512
_DBASE_4_BLOCK_START = b"\xff\xff\x08\x00"
_END_OF_MEMO = b"\x1a"
_JULIAN_DAY_OF_YEAR_1 = 1_721_426
_TRUTHS = {**dict.fromkeys("TtYy1", True), **dict.fromkeys("FfNn0", False), "?": None}
_Values = list[bytes | None]


def dbase_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> Iterator[pa.RecordBatch]:
    header, fields, encoding = read_header(file), table.schema.fields, table.encoding or ASCII
    names = [slot.name.decode(encoding, "backslashreplace") for slot in header.slots]
    if names != [field.physical_name for field in fields]:
        raise Unreadable(CHANGED)
    with ExitStack() as stack:
        memos = _Memos(stack, origin) if any(slot.letter in _IN_MEMO for slot in header.slots) else None
        for rows in _live_rows(file, header, memos):
            columns = [_stored_values(rows, slot, header, memos) for slot in header.slots]
            if encoding == ASCII:  # The scan saw nothing else, so the first other bytes settle it.
                texts = (
                    each for each, slot in zip(columns, header.slots, strict=True) if slot.letter in "CVM"
                )
                encoding = encoding_of_values([value for values in texts for value in values if value]).name
            arrays = [
                _array(values, slot, field, header, encoding)
                for values, slot, field in zip(columns, header.slots, fields, strict=True)
            ]
            yield pa.RecordBatch.from_arrays(arrays, [field.name for field in fields])


class _Memos:
    """A file of blocks. FoxPro and dBase IV state each value's length; dBase III marks its end."""

    def __init__(self, stack: ExitStack, origin: FileOrigin) -> None:
        foxpro = stack.enter_context(origin.companion(".fpt"))
        file = foxpro or stack.enter_context(origin.companion(".dbt"))
        if file is None:
            raise Unreadable("its memo file (.dbt or .fpt), which holds its long texts, is missing")
        head = file.read(22)
        self._file, self._is_foxpro = file, foxpro is not None
        stated = int.from_bytes(head[6:8], "big") if foxpro else int.from_bytes(head[20:22], "little")
        self._block = stated or _DBASE_3_BLOCK

    def read(self, pointer: bytes) -> bytes | None:
        try:
            number = (
                int.from_bytes(pointer, "little")
                if len(pointer) == _PACKED_POINTER
                else int(pointer.strip(b" \0") or 0)
            )
        except ValueError:
            number = -1
        if number == 0 or pointer.isspace():
            return None
        self._file.seek(max(number, 0) * self._block)
        head = self._file.read(8)
        if self._is_foxpro:
            value = self._exactly(int.from_bytes(head[4:], "big"))
        elif head.startswith(_DBASE_4_BLOCK_START):
            value = self._exactly(int.from_bytes(head[4:], "little") - len(head))
        else:
            value = self._up_to_its_end(head)
        if number < 0 or not head or value is None:
            raise Unreadable("its memo file is damaged or cut short")
        return value

    def _exactly(self, size: int) -> bytes | None:
        if size > MAX_VALUE_BYTES:
            raise value_too_large()
        value = self._file.read(max(size, 0))
        return value if len(value) == size else None

    def _up_to_its_end(self, head: bytes) -> bytes:
        blocks = [head]
        while blocks[-1] and _END_OF_MEMO not in blocks[-1]:
            if len(blocks) * _DBASE_3_BLOCK > MAX_VALUE_BYTES:
                raise value_too_large()
            blocks.append(self._file.read(_DBASE_3_BLOCK))
        return b"".join(blocks).partition(_END_OF_MEMO)[0]


def _live_rows(file: BinaryIO, header: DbaseHeader, memos: _Memos | None) -> Iterator[list[bytes]]:
    pointers = [slice(slot.start, slot.start + slot.size) for slot in header.slots if slot.letter in _IN_MEMO]
    rows, size = [], 0
    for _ in range(header.rows):
        row = file.read(header.row_size)
        if len(row) < header.row_size:
            raise Unreadable("it was cut short while it was read")
        if not row.startswith(DELETED):
            rows.append(row)
            size += len(row) + (sum(len(memos.read(row[each]) or b"") for each in pointers) if memos else 0)
            if len(rows) == BATCH_ROWS or size >= BATCH_BYTES:
                yield rows
                rows, size = [], 0
    if rows:
        yield rows


def _stored_values(rows: list[bytes], slot: FieldPlace, header: DbaseHeader, memos: _Memos | None) -> _Values:
    place = slice(slot.start, slot.start + slot.size)
    values: _Values = [row[place] for row in rows]
    if memos and slot.letter in _IN_MEMO:
        values = [memos.read(row[place]) for row in rows]
    if slot.null_bit is None and slot.short_bit is None:
        return values
    for number, (row, value) in enumerate(zip(rows, values, strict=True)):
        flags = int.from_bytes(row[header.flags], "little")
        if slot.null_bit is not None and flags >> slot.null_bit & 1:
            values[number] = None
        elif value and slot.short_bit is not None and flags >> slot.short_bit & 1:
            values[number] = value[: value[-1]]
    return values


def _array(values: _Values, slot: FieldPlace, field: Field, header: DbaseHeader, encoding: str) -> pa.Array:
    """A column in which a value is not of its type comes as the text that it is written in."""
    if field.type is FieldType.BINARY:
        return pa.array(values, pa.binary())
    if unpack := _packed_reader(slot, header):
        try:
            return pa.array([unpack(value) if value else None for value in values], _arrow_type(field))
        except (OverflowError, ValueError, struct.error) as error:
            raise Unreadable("its dBase rows are damaged") from error
    if field.type is FieldType.STRING:
        texts = [value and value.rstrip(b" \0").decode(encoding, "backslashreplace") for value in values]
        return pa.array([text or None for text in texts], pa.string())
    # Stars fill a number that is missing or too long, and zeros a date that is missing.
    trimmed = [value.strip(b" \0").decode(encoding, "backslashreplace") if value else "" for value in values]
    blank = "0" if slot.letter == "D" else "*."
    texts = [text if text.strip(blank) else None for text in trimmed]
    with suppress(KeyError, ValueError):
        if slot.letter == "L":
            return pa.array([text and _TRUTHS[text] for text in texts], pa.bool_())
        if slot.letter == "D":
            return pa.array([text and date.fromisoformat(text) for text in texts], pa.date32())
        numbers = pa.array([text and text.replace(",", ".") for text in texts], pa.string())
        whole = [pa.decimal128(38, 0)] if field.type is FieldType.INTEGER else []
        for arrow_type in (_arrow_type(field), *whole, pa.float64()):
            with suppress(pa.ArrowInvalid):
                return numbers.cast(arrow_type)
    return pa.array(texts, pa.string())


def _arrow_type(field: Field) -> pa.DataType:
    if field.type is FieldType.DECIMAL:
        return pa.decimal128(field.precision or 38, field.scale or 0)
    return {FieldType.INTEGER: pa.int64(), FieldType.TIMESTAMP: pa.timestamp("ms")}.get(
        field.type, pa.float64()
    )


def _packed_reader(slot: FieldPlace, header: DbaseHeader) -> Callable[[bytes], Any] | None:
    """For the types that are not written as text. dBase 7 stores them so that their bytes sort."""
    match slot.letter:
        case "I" | "+" if header.is_dbase_7:
            return lambda value: int.from_bytes(value, "big") - 2**31 if any(value) else None
        case "I" | "+":
            return lambda value: int.from_bytes(value, "little", signed=True)
        case "O" if header.is_dbase_7:
            return _sortable_double
        case "O":
            return lambda value: struct.unpack("<d", value)[0]
        case "Y":
            return lambda value: Decimal(int.from_bytes(value, "little", signed=True)).scaleb(-4)
        case "@" if header.is_dbase_7:
            return lambda value: (
                _moment(_JULIAN_DAY_OF_YEAR_1 - 1, abs(*struct.unpack(">d", value))) if any(value) else None
            )
        case "T" | "@":
            return lambda value: _moment(*struct.unpack("<II", value)) if value[:4].strip(b" \0") else None
    return None


def _sortable_double(value: bytes) -> float | None:
    is_positive = value[0] & 0x80
    (number,) = struct.unpack(">d", value if is_positive else bytes(byte ^ 0xFF for byte in value))
    return float(-number) if any(value) else None


def _moment(julian_day: int, milliseconds: float) -> datetime:
    return datetime.min + timedelta(julian_day - _JULIAN_DAY_OF_YEAR_1, milliseconds=milliseconds)
