"""Puts the rows of a self-describing format in the plain types that any consumer of Arrow can take."""

import json
import struct
from collections.abc import Callable
from uuid import UUID

import pyarrow as pa

from catalog_gui.formats.arrow.schema import children_of, value_type
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import Field, FieldType

BATCH_ROWS = 8192
BATCH_BYTES = 16_000_000
CHANGED = "its columns have changed since it was scanned; scan again"


def rows_in_a_batch(row_bytes: int) -> int:
    return min(max(BATCH_BYTES // max(row_bytes, 1), 1), BATCH_ROWS)


def plain_batch(batch: pa.RecordBatch, fields: tuple[Field, ...]) -> pa.RecordBatch:
    if batch.schema.names != [field.physical_name for field in fields]:
        raise Unreadable(CHANGED)
    columns = [plain_array(column, field) for column, field in zip(batch.columns, fields, strict=True)]
    return pa.RecordBatch.from_arrays(columns, [field.name for field in fields])


def plain_array(array: pa.Array, field: Field) -> pa.Array:
    if isinstance(array.type, pa.BaseExtensionType):
        array = array.storage
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    array = _with_valid_text(array)
    if _holds_union(array.type):  # Neither pandas nor Parquet has unions.
        return _as_text(array, union_text)
    if pa.types.is_float16(array.type):
        return array.cast(pa.float32())
    if pa.types.is_string_view(array.type):
        return array.cast(pa.string())
    if pa.types.is_binary_view(array.type):
        return array.cast(pa.binary())
    if pa.types.is_fixed_size_binary(array.type):
        if field.type is FieldType.DURATION:
            return _as_text(array, interval_text)
        if field.type is FieldType.STRING:
            return _as_text(array, uuid_text)
    if field.type is FieldType.MAP and pa.types.is_list(array.type) and not array.values.field(0).null_count:
        mask = array.is_null() if array.null_count else None
        return pa.MapArray.from_arrays(array.offsets, *array.values.flatten(), mask=mask)
    return array


def _with_valid_text(array: pa.Array) -> pa.Array:
    """Neither format checks that text is UTF-8, and Hive stores whatever bytes it is given."""
    try:
        array.validate(full=True)
    except pa.ArrowInvalid as error:
        if pa.types.is_string(array.type):
            return _as_text(array.view(pa.binary()), lambda text: text.decode(errors="backslashreplace"))
        if "UTF8" in str(error):
            raise Unreadable("some of its nested text is not UTF-8") from error
    return array


def union_text(value: object) -> str:
    """Text as it is, anything else as JSON."""
    if isinstance(value, dict | list | tuple | int | float):
        return json.dumps(value, ensure_ascii=False, default=union_text)
    return value.hex() if isinstance(value, bytes) else str(value)


def uuid_text(value: bytes) -> str:
    return str(UUID(bytes=value))


def interval_text(value: bytes) -> str:
    """Parquet's and Avro's months, days and milliseconds, in ISO 8601. Months have no length in seconds."""
    months, days, milliseconds = struct.unpack("<III", value)
    return f"P{months}M{days}DT{milliseconds // 1000}.{milliseconds % 1000:03}S"


def _holds_union(arrow_type: pa.DataType) -> bool:
    children = children_of(value_type(arrow_type))
    return pa.types.is_union(arrow_type) or any(_holds_union(child.type) for child in children)


def _as_text(array: pa.Array, text_of: Callable[[bytes], str]) -> pa.Array:
    return pa.array([None if value is None else text_of(value) for value in array.to_pylist()], pa.string())
