"""Arrow's account of a schema, as fields. Parquet and ORC are both read through Arrow."""

from collections.abc import Callable

import pyarrow as pa

from catalog_gui.formats.limits import check_depth
from catalog_gui.formats.stored_schema import named
from catalog_gui.model.schema import Field, FieldType

_COMMENT_KEYS = (b"description", b"comment", b"doc", b"Description", b"Comment")
_TYPE_TESTS = (
    (pa.types.is_integer, FieldType.INTEGER),
    (pa.types.is_floating, FieldType.FLOAT),
    (pa.types.is_string, FieldType.STRING),
    (pa.types.is_large_string, FieldType.STRING),
    (pa.types.is_string_view, FieldType.STRING),
    (pa.types.is_boolean, FieldType.BOOLEAN),
    (pa.types.is_date, FieldType.DATE),
    (pa.types.is_timestamp, FieldType.TIMESTAMP),
    (pa.types.is_decimal, FieldType.DECIMAL),
    (pa.types.is_time, FieldType.TIME),
    (pa.types.is_duration, FieldType.DURATION),
    (pa.types.is_null, FieldType.NULL),
    (pa.types.is_struct, FieldType.STRUCT),
    (pa.types.is_map, FieldType.MAP),
    (pa.types.is_union, FieldType.UNION),
    (pa.types.is_nested, FieldType.LIST),
)

# Completes a field with what only its format knows. It is called for children before their parent.
Refine = Callable[[Field, pa.DataType], Field]


def fields_of(arrow_fields: list[pa.Field], refine: Refine, depth: int = 0) -> tuple[Field, ...]:
    check_depth(depth)
    return named(_field(arrow_field, refine, depth) for arrow_field in arrow_fields)


def value_type(arrow_type: pa.DataType) -> pa.DataType:
    """The type of the values, under any dictionary or extension type."""
    if isinstance(arrow_type, pa.BaseExtensionType):
        return value_type(arrow_type.storage_type)
    if pa.types.is_dictionary(arrow_type):
        return value_type(arrow_type.value_type)
    return arrow_type


def children_of(arrow_type: pa.DataType) -> list[pa.Field]:
    if pa.types.is_map(arrow_type):
        return [arrow_type.key_field, arrow_type.item_field]
    return [arrow_type.field(index) for index in range(arrow_type.num_fields)]


def _field(arrow_field: pa.Field, refine: Refine, depth: int) -> Field:
    arrow_type = value_type(arrow_field.type)
    kind = next((kind for test, kind in _TYPE_TESTS if test(arrow_type)), FieldType.BINARY)
    metadata = arrow_field.metadata or {}
    comment = next((metadata[key] for key in _COMMENT_KEYS if metadata.get(key)), None)
    children = children_of(arrow_type)
    field = Field(
        arrow_field.name,
        arrow_field.name,
        kind,
        native_type="",
        nullable=arrow_field.nullable,
        precision=arrow_type.precision if kind is FieldType.DECIMAL else None,
        scale=arrow_type.scale if kind is FieldType.DECIMAL else None,
        description=comment.decode(errors="replace") if comment else None,
        children=fields_of(children, refine, depth + 1) if children else (),
        zoned=kind is FieldType.TIMESTAMP and arrow_type.tz is not None,
    )
    return refine(field, arrow_type)
