"""Finds a table's current columns in a data file that was written under an earlier schema."""

import json
from datetime import UTC, datetime, time

import pyarrow as pa

from catalog_gui.formats.arrow.rows import plain_array
from catalog_gui.formats.known import DELTA
from catalog_gui.formats.lakehouse_schemas import DELTA_ID, DELTA_NAME, ICEBERG_ID, ICEBERG_INITIAL_DEFAULT
from catalog_gui.model.lakehouse import Partition
from catalog_gui.model.schema import Field, FieldType

_ID_KEYS = (b"PARQUET:field_id", b"iceberg.id", b"field-id")  # In Parquet, ORC and Avro.
_ARROW_TYPES = {
    "byte": pa.int8(),
    "short": pa.int16(),
    "int": pa.int32(),
    "integer": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamp_ntz": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "timestamp_ns": pa.timestamp("ns"),
    "timestamptz_ns": pa.timestamp("ns", "UTC"),
    "binary": pa.binary(),
}


class CurrentColumns:
    """Gives stored rows the table's names and types, and the columns that only its log holds."""

    def __init__(self, table_format: str, fields: tuple[Field, ...], partition: Partition = ()) -> None:
        self._is_delta = table_format == DELTA.name
        self._fields = fields
        self._partition = dict(partition)

    def of(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = self._members(self._fields, list(batch.schema), batch.columns, len(batch), self._partition)
        return pa.RecordBatch.from_arrays(columns, [field.name for field in self._fields])

    def _members(
        self,
        fields: tuple[Field, ...],
        stored: list[pa.Field],
        arrays: list[pa.Array],
        length: int,
        partition: dict[str, str | None],
    ) -> list[pa.Array]:
        by_name = {field.name.lower(): array for field, array in zip(stored, arrays, strict=True)}
        by_name |= {field.name: array for field, array in zip(stored, arrays, strict=True)}
        by_id = {
            field.metadata[key].decode(): array
            for field, array in zip(stored, arrays, strict=True)
            for key in _ID_KEYS
            if key in (field.metadata or ())
        }
        columns = []
        for field in fields:
            array = _stored_array(field, by_name, by_id)
            if field.name in partition and (array is None or self._is_delta):
                array = self._repeated(partition[field.name], field, length)
            elif array is None:
                default = json.loads(dict(field.properties).get(ICEBERG_INITIAL_DEFAULT, "null"))
                array = self._repeated(None if default is None else str(default), field, length)
            else:
                array = self._conformed(array, field)
            columns.append(array)
        return columns

    def _conformed(self, array: pa.Array, field: Field) -> pa.Array:
        array = plain_array(array, field)
        if not field.children:
            wanted = self._arrow_type(field)
            if pa.types.is_null(wanted) or wanted == array.type:
                return array
            return array.cast(wanted, safe=field.type is not FieldType.TIMESTAMP)
        if pa.types.is_null(array.type):
            return pa.nulls(len(array), self._arrow_type(field))
        mask = array.is_null() if array.null_count else None
        if field.type is FieldType.STRUCT:
            members = self._members(field.children, list(array.type), array.flatten(), len(array), {})
            return pa.StructArray.from_arrays(members, [child.name for child in field.children], mask=mask)
        if field.type is FieldType.MAP:
            keys, values = map(self._conformed, array.values.flatten(), field.children)
            return pa.MapArray.from_arrays(array.offsets, keys, values, mask=mask)
        array = array.cast(pa.list_(array.type.value_field))
        return pa.ListArray.from_arrays(
            array.offsets, self._conformed(array.values, field.children[0]), mask=mask
        )

    def _repeated(self, text: str | None, field: Field, length: int) -> pa.Array:
        wanted = self._arrow_type(field)
        if text is None or field.children:
            return pa.nulls(length, wanted)
        value: object = text
        if field.type is FieldType.TIMESTAMP:
            moment = datetime.fromisoformat(text)
            value = moment.astimezone(UTC) if moment.tzinfo else moment
        elif field.type is FieldType.TIME:
            value = time.fromisoformat(text)
        elif field.type is FieldType.BINARY and not self._is_delta:
            value = bytes.fromhex(text)
        return pa.repeat(pa.scalar(value).cast(wanted), length)

    def _arrow_type(self, field: Field) -> pa.DataType:
        """Null for a type that Arrow has no one form of: then the file's own is kept."""
        children = [pa.field(child.name, self._arrow_type(child)) for child in field.children]
        match field.type:
            case FieldType.STRUCT if children:
                return pa.struct(children)
            case FieldType.LIST if children:
                return pa.list_(children[0].type)
            case FieldType.MAP if children:
                return pa.map_(children[0].type, children[1].type)
            case FieldType.DECIMAL:
                return pa.decimal128(field.precision, field.scale)
            case FieldType.STRING:
                return pa.string()
            case FieldType.BINARY if field.length:
                return pa.binary(field.length)
            case FieldType.TIMESTAMP if self._is_delta and field.native_type == "timestamp":
                return _ARROW_TYPES["timestamptz"]
        return _ARROW_TYPES.get(field.native_type, pa.null())


def _stored_array(field: Field, by_name: dict[str, pa.Array], by_id: dict[str, pa.Array]) -> pa.Array | None:
    """By id or mapped name where there is one: a dropped column may share its name with a newer one."""
    properties = dict(field.properties)
    if DELTA_NAME in properties:
        return by_name.get(json.loads(properties[DELTA_NAME]), by_id.get(properties.get(DELTA_ID, "")))
    if ICEBERG_ID in properties and by_id:
        return by_id.get(properties[ICEBERG_ID])
    names = (field.physical_name, *field.aliases, field.physical_name.lower())
    return next((by_name[name] for name in names if name in by_name), None)
