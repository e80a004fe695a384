"""The JSON in which Spark (and so Delta) and Iceberg write a schema. Parquet footers carry both, too."""

import json
import re
from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from catalog_gui.formats.limits import check_depth
from catalog_gui.formats.stored_schema import named
from catalog_gui.model.schema import Field, FieldType

DELTA_ID = "delta.columnMapping.id"
DELTA_NAME = "delta.columnMapping.physicalName"
ICEBERG_ID = "iceberg.field-id"
ICEBERG_INITIAL_DEFAULT = "iceberg.initial-default"

_SCALARS = {
    name: kind
    for kind, names in {
        FieldType.BOOLEAN: "boolean",
        FieldType.INTEGER: "byte short int integer long",
        FieldType.FLOAT: "float double",
        FieldType.DECIMAL: "decimal",
        FieldType.STRING: "string char varchar uuid",
        FieldType.DATE: "date",
        FieldType.TIME: "time",
        FieldType.TIMESTAMP: "timestamp timestamp_ntz timestamptz timestamp_ns timestamptz_ns",
        FieldType.DURATION: "interval",
        FieldType.STRUCT: "variant",
        FieldType.NULL: "void null unknown",
    }.items()
    for name in names.split()
}
_SCALAR = re.compile(r"(\w*)(?:[(\[]\s*(\d+)\s*(?:,\s*(-?\d+))?)?")


class _SparkType(msgspec.Struct, rename="camel"):
    type: str
    fields: "list[_SparkField]" = []
    element_type: "str | _SparkType" = ""
    contains_null: bool = True
    key_type: "str | _SparkType" = ""
    value_type: "str | _SparkType" = ""
    value_contains_null: bool = True
    sql_type: "str | _SparkType" = ""  # How a user-defined type is stored.


class _SparkField(msgspec.Struct):
    name: str
    type: str | _SparkType
    nullable: bool = True
    metadata: dict[str, object] | None = None


class _IcebergType(msgspec.Struct, rename="kebab"):
    type: str = "struct"
    fields: "list[_IcebergField]" = []
    element: "str | _IcebergType" = ""
    element_id: int = 0
    element_required: bool = False
    key: "str | _IcebergType" = ""
    key_id: int = 0
    value: "str | _IcebergType" = ""
    value_id: int = 0
    value_required: bool = False


class _IcebergField(msgspec.Struct, rename="kebab"):
    name: str
    type: str | _IcebergType
    id: int
    required: bool = False
    doc: str | None = None
    initial_default: object = None
    write_default: object = None


def spark_fields(text: str | bytes) -> tuple[Field, ...]:
    """Raises ValueError for what is no Spark schema."""
    return _top_level(lambda: _spark_field(_SparkField("", msgspec.json.decode(text, type=_SparkType)), 0))


def iceberg_fields(text: str | bytes) -> tuple[Field, ...]:
    """Raises ValueError for what is no Iceberg schema."""
    return _top_level(
        lambda: _iceberg_field(_IcebergField("", msgspec.json.decode(text, type=_IcebergType), 0), 0)
    )


def _top_level(root: Callable[[], Field]) -> tuple[Field, ...]:
    try:
        return root().children
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError("not a schema") from error


def _spark_field(source: _SparkField, depth: int) -> Field:
    check_depth(depth)
    kind = source.type.sql_type or source.type if isinstance(source.type, _SparkType) else source.type
    metadata = dict(source.metadata or {})
    comment = metadata.pop("comment", None)
    if isinstance(kind, str):
        # Spark stores char(n) and varchar(n) as string, and keeps the declared type beside it.
        declared = metadata.pop("__CHAR_VARCHAR_TYPE_STRING", kind) if kind == "string" else kind
        field = _scalar(source.name, str(declared))
    else:
        members = {
            "array": [_SparkField("element", kind.element_type, kind.contains_null)],
            "map": [
                _SparkField("key", kind.key_type, nullable=False),
                _SparkField("value", kind.value_type, kind.value_contains_null),
            ],
        }.get(kind.type, kind.fields)
        field = _nested(source.name, kind.type, [_spark_field(member, depth + 1) for member in members])
    return replace(
        field,
        nullable=source.nullable,
        description=str(comment) if comment else None,
        properties=tuple((key, json.dumps(value)) for key, value in metadata.items()),
    )


def _iceberg_field(source: _IcebergField, depth: int) -> Field:
    check_depth(depth)
    kind = source.type
    if isinstance(kind, str):
        field = _scalar(source.name, kind)
    else:
        members = {
            "list": [_IcebergField("element", kind.element, kind.element_id, kind.element_required)],
            "map": [
                _IcebergField("key", kind.key, kind.key_id, required=True),
                _IcebergField("value", kind.value, kind.value_id, kind.value_required),
            ],
        }.get(kind.type, kind.fields)
        field = _nested(source.name, kind.type, [_iceberg_field(member, depth + 1) for member in members])
    properties = {ICEBERG_ID: source.id, ICEBERG_INITIAL_DEFAULT: source.initial_default}
    return replace(
        field,
        nullable=not source.required,
        description=source.doc or None,
        default=None if source.write_default is None else json.dumps(source.write_default),
        properties=tuple((key, json.dumps(value)) for key, value in properties.items() if value is not None),
    )


def _scalar(name: str, native_type: str) -> Field:
    parts = _SCALAR.match(native_type)
    assert parts  # Every part is optional.
    base, size, scale = parts.groups()
    kind = _SCALARS.get(base, FieldType.BINARY)
    if kind is FieldType.DECIMAL:
        return Field(name, name, kind, native_type, precision=int(size or 10), scale=int(scale or 0))
    length = int(size) if size and kind in (FieldType.STRING, FieldType.BINARY) else None
    return Field(name, name, kind, native_type, length=length)


def _nested(name: str, native_type: str, children: list[Field]) -> Field:
    kind = {"array": FieldType.LIST, "list": FieldType.LIST, "map": FieldType.MAP}.get(native_type)
    return Field(name, name, kind or FieldType.STRUCT, native_type, children=named(children))
