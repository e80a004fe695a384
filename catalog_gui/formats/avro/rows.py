"""Avro records, as Arrow batches."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, cast

import fastavro
import pyarrow as pa

from catalog_gui.formats.arrow.rows import (
    BATCH_BYTES,
    BATCH_ROWS,
    interval_text,
    plain_batch,
    union_text,
    uuid_text,
)
from catalog_gui.formats.avro.container import read_header
from catalog_gui.formats.avro.schema import FIELD_ID, LOGICAL_TYPE, avro_fields
from catalog_gui.formats.faults import is_a_slip
from catalog_gui.formats.limits import BATCH_CELLS
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_DIGITS_IN_128_BITS, _DIGITS_IN_256_BITS = 38, 76
_FIRST_BATCH_ROWS = 256
_STORED_BYTES_IN_A_BATCH = BATCH_BYTES // 8  # A number takes one byte there, and many as an object.
_UNITS = {"millis": "ms", "micros": "us", "nanos": "ns"}
_PLAIN_TYPES = {
    "null": pa.null(),
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "string": pa.string(),
    "enum": pa.string(),
    "bytes": pa.binary(),
    "fixed": pa.binary(),
}


class _Conversion(NamedTuple):
    type: pa.DataType
    convert: Callable[..., object] | None = None  # None when Arrow takes fastavro's value as it is.

    def value(self, stored: object) -> object:
        return stored if stored is None or self.convert is None else self.convert(stored)


def avro_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> Iterator[pa.RecordBatch]:
    for batch in stored_batches(file):
        yield plain_batch(batch, table.schema.fields)


def stored_batches(file: BinaryIO) -> Iterator[pa.RecordBatch]:
    file.seek(0)
    header = read_header(file, file.read(4096))
    try:
        text = header.metadata[b"avro.schema"]
        fields = avro_fields(text, with_logical_types=True)
        columns = {field.physical_name: _column(field) for field in fields}
        arrow_schema = pa.schema(_arrow_fields(fields, columns))
        schema = json.loads(text, strict=False)
        is_record = isinstance(schema, dict) and schema["type"] in ("record", "error")
        file.seek(header.size)
        head = _clean_header(_for_decoding(schema), header.metadata.get(b"avro.codec", b"null"), header.sync)
        stream = io.BufferedReader(_Joined(head, file))
        for chunk in _chunks(stream, len(columns)):
            records = [v if is_record or list(columns) != ["value"] else {"value": v} for v in chunk]
            arrays = [_array(records, name, column) for name, column in columns.items()]
            yield pa.RecordBatch.from_arrays(arrays, schema=arrow_schema)
    except Exception as error:  # Each codec, and each kind of value, fails in a way of its own.
        if isinstance(error, Unreadable) or (isinstance(error, OSError) and error.errno) or is_a_slip(error):
            raise
        raise Unreadable("its Avro rows are damaged, or in an unknown codec") from error


def _chunks(stream: BinaryIO, width: int) -> Iterator[list[object]]:
    """Measured by their bytes in the unpacked blocks, so long records make shorter batches."""
    chunk: list[object] = []
    most_rows = max(1, min(BATCH_ROWS, BATCH_CELLS // max(width, 1)))
    rows, size = min(_FIRST_BATCH_ROWS, most_rows), 0
    for block in fastavro.block_reader(stream, handle_unicode_errors="backslashreplace"):
        position = block.bytes_.tell  # type: ignore[attr-defined]
        for value in block:
            chunk.append(value)
            if len(chunk) >= rows or size + position() >= _STORED_BYTES_IN_A_BATCH:
                yield chunk
                chunk, rows, size = [], most_rows, -position()
        size += position()
    if chunk:
        yield chunk


def _array(records: Sequence[object], name: str, column: _Conversion) -> pa.Array:
    values = [record and record[name] for record in cast("list[dict[str, object] | None]", records)]
    return pa.array(list(map(column.value, values)) if column.convert else values, column.type)


def _arrow_fields(fields: tuple[Field, ...], columns: dict[str, _Conversion]) -> list[pa.Field]:
    ids = {field.physical_name: dict(field.properties).get(FIELD_ID) for field in fields}
    return [
        pa.field(name, column.type, metadata={FIELD_ID: ids[name]} if ids[name] else None)
        for name, column in columns.items()
    ]


def _column(field: Field) -> _Conversion:
    logical = dict(field.properties).get(LOGICAL_TYPE, "")
    unit = _UNITS.get(logical.rpartition("-")[2])
    match field.type:
        case FieldType.LIST | FieldType.MAP | FieldType.STRUCT if field.children:
            return _nested_column(field)
        case FieldType.UNION | FieldType.STRUCT:  # Such a struct is empty, or a record inside itself.
            return _Conversion(pa.string(), union_text)
        case FieldType.DECIMAL if logical == "big-decimal":
            return _Conversion(pa.string(), _big_decimal_text)
        case FieldType.DECIMAL if field.precision and field.precision <= _DIGITS_IN_256_BITS:
            decimal = pa.decimal128 if field.precision <= _DIGITS_IN_128_BITS else pa.decimal256
            return _Conversion(decimal(field.precision, field.scale))
        case FieldType.DECIMAL:
            return _Conversion(pa.string(), str)
        case FieldType.DATE:
            return _Conversion(pa.date32())
        case FieldType.TIME:
            return _Conversion(pa.time32(unit) if unit == "ms" else pa.time64(unit))
        case FieldType.TIMESTAMP:
            return _Conversion(pa.timestamp(unit, None if logical.startswith("local-") else "UTC"))
        case FieldType.DURATION:
            return _Conversion(pa.string(), interval_text)
        case FieldType.STRING if field.native_type == "fixed":
            return _Conversion(pa.string(), uuid_text)
    return _Conversion(_PLAIN_TYPES.get(field.native_type, pa.null()))


def _nested_column(field: Field) -> _Conversion:
    members = {child.physical_name: _column(child) for child in field.children}
    last = members[field.children[-1].physical_name]
    if field.type is FieldType.LIST:
        column = _Conversion(pa.list_(last.type), lambda items: list(map(last.value, items)))
    elif field.type is FieldType.MAP:
        column = _Conversion(
            pa.map_(pa.string(), last.type), lambda items: {key: last.value(v) for key, v in items.items()}
        )
    else:
        column = _Conversion(
            pa.struct(_arrow_fields(field.children, members)),
            lambda record: {name: member.value(record[name]) for name, member in members.items()},
        )
    return column if any(member.convert for member in members.values()) else _Conversion(column.type)


def _big_decimal_text(stored: bytes) -> str:
    parts = io.BytesIO(stored)
    unscaled, scale = (fastavro.schemaless_reader(parts, kind, None) for kind in ("bytes", "int"))
    return str(Decimal(f"{int.from_bytes(cast(bytes, unscaled), signed=True)}E{-cast(int, scale)}"))


def _for_decoding(schema: object, in_union: bool = False) -> object:
    """The schema without defaults, which fastavro checks more strictly than writers do, and with dates
    and times left as numbers, since Python's end with the year 9999 and have no nanoseconds.

    What lies in a union of several types becomes text, so it keeps its logical type.
    """
    if isinstance(schema, list):
        in_union = in_union or sum(branch != "null" for branch in schema) > 1
        return [_for_decoding(branch, in_union) for branch in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: value for key, value in schema.items() if key != "default"}
    if not in_union and plain.get(LOGICAL_TYPE) != "decimal":
        plain.pop(LOGICAL_TYPE, None)
    for key in plain.keys() & {"type", "items", "values"}:
        plain[key] = _for_decoding(plain[key], in_union)
    if "fields" in plain:
        plain["fields"] = [_for_decoding(member, in_union) for member in plain["fields"]]
    return plain


def _clean_header(schema: object, codec: bytes, sync: bytes) -> bytes:
    metadata = io.BytesIO()
    entries = {"avro.schema": json.dumps(schema).encode(), "avro.codec": codec}
    fastavro.schemaless_writer(metadata, {"type": "map", "values": "bytes"}, entries)
    return b"Obj\x01" + metadata.getvalue() + sync


class _Joined(io.RawIOBase):
    """Some bytes, and then the rest of a file."""

    def __init__(self, head: bytes, file: BinaryIO) -> None:
        self._head = io.BytesIO(head)
        self._file, self._start = file, file.tell()

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._head.tell() + self._file.tell() - self._start

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._head.read(len(view)) or self._file.read(len(view))
        view[: len(data)] = data
        return len(data)
