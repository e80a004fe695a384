"""ORC: the schema and the row count come from the file's tail alone."""

import io
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO

import pyarrow as pa
from msgspec.structs import replace
from pyarrow.orc import ORCFile

from catalog_gui.formats.arrow.damage import damage_means
from catalog_gui.formats.arrow.rows import plain_batch, rows_in_a_batch
from catalog_gui.formats.arrow.schema import fields_of
from catalog_gui.formats.known import ORC
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.stored_schema import SCHEMAS_REMEMBERED, shared_schema
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType, Schema

_FIRST_READ = 64 * 1024
_UNEVENNESS = 8  # The statistics give only a mean, and some stretch of rows may be this much larger.
_PLAIN_VALUE_BYTES = 8
# The numbers of fields in ORC's Protocol Buffers, and the widths of the fixed wire types.
_FOOTER, _STATISTICS, _VALUE_COUNT = 2, 7, 1
_TOTAL_LENGTHS = ((4, 3), (8, 1))  # Of text and of bytes.
_FIXED_WIDTHS = {1: 8, 5: 4}
_SCALAR_NAMES = {
    "bool": "boolean",
    "int8": "tinyint",
    "int16": "smallint",
    "int32": "int",
    "int64": "bigint",
    "float": "float",
    "double": "double",
    "timestamp[ns, tz=UTC]": "timestamp with local time zone",
}
_UNSUPPORTED = {
    "top-level struct": "it is an ORC file of bare values, with no columns",
    "out of range for nanosecond": (
        "it holds ORC timestamps outside the years 1678 to 2261, which can't be read"
    ),
}
_NESTED_NAMES = {FieldType.LIST: "array", FieldType.UNION: "uniontype"}


def read_orc(file: BinaryIO, origin: FileOrigin = ALONE) -> tuple[Table, ...]:
    with damage_means("its ORC footer is missing or damaged; the file may be cut short", _UNSUPPORTED):
        reader = _reader(file)
        rows = reader.nrows
        schema = _schema(reader.schema.remove_metadata().serialize().to_pybytes())
    return (Table(ORC.name, schema, rows),)


def orc_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> Iterator[pa.RecordBatch]:
    for batch in stored_batches(file):
        yield plain_batch(batch, table.schema.fields)


def stored_batches(file: BinaryIO) -> Iterator[pa.RecordBatch]:
    """The rows under the file's own names and types."""
    with damage_means("its ORC rows are damaged or encrypted", _UNSUPPORTED):
        reader = _reader(file)
        row_bytes = _unpacked_bytes(reader.reader.serialized_file_tail()) // max(reader.nrows, 1)
        yield from reader.iter_batches(rows_in_a_batch(_UNEVENNESS * row_bytes))


def _unpacked_bytes(tail: bytes) -> int:
    """By the file's statistics, which pyarrow doesn't pass on. A repeated text counts each time."""
    total = 0
    for footer in _nested(tail, _FOOTER):
        for column in _nested(footer, _STATISTICS):
            total += _PLAIN_VALUE_BYTES * _number(column, _VALUE_COUNT)
            for kind, total_length in _TOTAL_LENGTHS:
                total += sum(_number(each, total_length) // 2 for each in _nested(column, kind))  # Zigzag.
    return total


def _nested(message: bytes, wanted: int) -> Iterator[bytes]:
    return (
        value for number, value in _protobuf_fields(message) if number == wanted and isinstance(value, bytes)
    )


def _number(message: bytes, wanted: int) -> int:
    return sum(
        value for number, value in _protobuf_fields(message) if number == wanted and isinstance(value, int)
    )


def _protobuf_fields(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    stream = io.BytesIO(message)

    def varint() -> int:
        value = shift = 0
        while (byte := (stream.read(1) or b"\0")[0]) & 0x80:
            value, shift = value | (byte & 0x7F) << shift, shift + 7
        return value | byte << shift

    while key := varint():
        number, wire_type = divmod(key, 8)
        yield number, stream.read(_FIXED_WIDTHS.get(wire_type) or varint()) if wire_type else varint()


def _reader(file: BinaryIO) -> ORCFile:
    file.seek(0)
    head = file.read(_FIRST_READ)
    return ORCFile(pa.BufferReader(head) if len(head) < _FIRST_READ else file)


@lru_cache(SCHEMAS_REMEMBERED)
def _schema(serialized: bytes) -> Schema:
    return shared_schema(fields_of(list(pa.ipc.read_schema(pa.py_buffer(serialized))), _with_orc_type))


def _with_orc_type(field: Field, arrow_type: pa.DataType) -> Field:
    if field.type is FieldType.DECIMAL:
        return replace(field, native_type=f"decimal({field.precision},{field.scale})")
    name = _NESTED_NAMES.get(field.type, field.type.value)
    return replace(field, native_type=name if field.children else _SCALAR_NAMES.get(str(arrow_type), name))
