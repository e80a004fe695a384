"""One Arrow type for a column whose files, or whose rows, disagree. No value changes on the way."""

import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.arrays.as_text import as_text, is_binary, is_list
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.types import INTEGER_DIGITS, MOST_DIGITS, ValueType, wider

_TIME_UNITS = ("s", "ms", "us", "ns")
_USUAL_TYPES = {
    FieldType.BOOLEAN: pa.bool_(),
    FieldType.INTEGER: pa.int64(),
    FieldType.FLOAT: pa.float64(),
    FieldType.STRING: pa.string(),
    FieldType.BINARY: pa.binary(),
    FieldType.DATE: pa.date32(),
}
_KINDS = (
    (pa.types.is_string, FieldType.STRING),
    (pa.types.is_integer, FieldType.INTEGER),
    (pa.types.is_floating, FieldType.FLOAT),
    (pa.types.is_null, FieldType.NULL),
    (pa.types.is_boolean, FieldType.BOOLEAN),
    (pa.types.is_decimal, FieldType.DECIMAL),
    (pa.types.is_date, FieldType.DATE),
    (pa.types.is_timestamp, FieldType.TIMESTAMP),
    (pa.types.is_time, FieldType.TIME),
    (pa.types.is_duration, FieldType.DURATION),
    (is_binary, FieldType.BINARY),
    (pa.types.is_map, FieldType.MAP),
    (is_list, FieldType.LIST),
    (pa.types.is_struct, FieldType.STRUCT),
)
_BY_ARROW_ID: dict[int, FieldType] = {}


class Misfit(Exception):
    """Some value would change in that type."""


def field_type(kind: pa.DataType) -> FieldType:
    if kind.id not in _BY_ARROW_ID:
        _BY_ARROW_ID[kind.id] = next((name for check, name in _KINDS if check(kind)), FieldType.STRING)
    return _BY_ARROW_ID[kind.id]


def expected_type(field: Field) -> pa.DataType:
    """What to expect of a column before any of it is read; null where only the files can tell."""
    return _USUAL_TYPES.get(field.type, pa.null())


def storable_type(kind: pa.DataType) -> pa.DataType:
    """The plain type that Parquet can hold and that Arrow can sort and count."""
    name = field_type(kind)
    if pa.types.is_dictionary(kind):
        return storable_type(kind.value_type)
    if name is FieldType.STRUCT and kind.num_fields:
        return pa.struct([(field.name, storable_type(field.type)) for field in kind])
    if name is FieldType.LIST:
        return pa.list_(storable_type(kind.value_type))
    if name is FieldType.MAP:
        return pa.map_(storable_type(kind.key_type), storable_type(kind.item_type))
    if name is FieldType.DECIMAL and kind.precision <= MOST_DIGITS:
        return pa.decimal128(kind.precision, kind.scale)
    if name is FieldType.BINARY:
        return pa.binary()
    if pa.types.is_float16(kind):
        return pa.float32()
    return pa.string() if name in (FieldType.STRING, FieldType.STRUCT) else kind


def common_type(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    """The narrowest of the storable types that should hold both. Only `fitted` knows for sure."""
    if one == other or pa.types.is_null(other):
        return one
    if pa.types.is_null(one):
        return other
    widest = wider(_value_type(one), _value_type(other))
    match widest.type:
        case FieldType.DECIMAL:
            decimal = pa.decimal128 if (widest.precision or 0) <= MOST_DIGITS else pa.decimal256
            return decimal(widest.precision, widest.scale)
        case FieldType.TIMESTAMP:
            zones = {getattr(kind, "tz", None) for kind in (one, other)}
            return pa.timestamp(_finest_unit(one, other), zones.pop() if len(zones) == 1 else "UTC")
        case FieldType.TIME:
            return pa.time64(_finest_unit(one, other, pa.time64("us")))
        case FieldType.DURATION:
            return pa.duration(_finest_unit(one, other))
        case FieldType.LIST:
            return pa.list_(common_type(one.value_type, other.value_type))
        case FieldType.MAP:
            keys = common_type(one.key_type, other.key_type)
            return pa.map_(keys, common_type(one.item_type, other.item_type))
        case FieldType.STRUCT:
            members = {field.name: field.type for field in one}
            for field in other:
                members[field.name] = common_type(members.get(field.name, pa.null()), field.type)
            return pa.struct(members)
    return _USUAL_TYPES[widest.type]


def after_misfit(kind: pa.DataType) -> pa.DataType:
    """The type to try next. Integers without a sign may be too large for those with one."""
    return pa.decimal128(INTEGER_DIGITS, 0) if pa.types.is_integer(kind) else pa.string()


def fitted(column: pa.Array, kind: pa.DataType) -> pa.Array:
    """The same values in a common type. Raises Misfit."""
    if column.type == kind:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    if pa.types.is_string(kind):
        return as_text(column)
    if pa.types.is_dictionary(column.type):
        return fitted(column.dictionary_decode(), kind)
    try:
        if pa.types.is_nested(kind):
            return _fitted_nested(column, kind)
        if pa.types.is_decimal(column.type) and pa.types.is_floating(kind):
            return _decimals_as_floats(column)
        if pa.types.is_integer(column.type) and pa.types.is_decimal(kind):
            # Arrow judges an integer by its type, a decimal by its value.
            column = column.cast(pa.decimal128(INTEGER_DIGITS, 0))
        return column.cast(kind)
    except pa.ArrowInvalid as error:
        raise Misfit from error


def _value_type(kind: pa.DataType) -> ValueType:
    is_zoned = getattr(kind, "tz", None) is not None
    return ValueType(
        field_type(kind), is_zoned, getattr(kind, "precision", None), getattr(kind, "scale", None)
    )


def _finest_unit(*kinds: pa.DataType) -> str:
    return max(
        (getattr(kind, "unit", "s") for kind in kinds if not pa.types.is_date(kind)), key=_TIME_UNITS.index
    )


def _decimals_as_floats(column: pa.Array) -> pa.Array:
    floats = column.cast(pa.string()).cast(pa.float64())
    if pc.not_equal(floats.cast(pa.string()).cast(column.type), column).true_count:
        raise Misfit
    return floats


def _fitted_nested(column: pa.Array, kind: pa.DataType) -> pa.Array:
    missing = column.is_null()
    if pa.types.is_struct(kind):
        have = dict(zip((field.name for field in column.type), column.flatten(), strict=True))
        if len(have) < column.type.num_fields:
            raise Misfit
        members = [fitted(have.get(field.name, pa.nulls(len(column))), field.type) for field in kind]
        return pa.StructArray.from_arrays(members, fields=list(kind), mask=missing)
    if pa.types.is_map(kind):
        column = column.cast(pa.list_(pa.struct([column.type.key_field, column.type.item_field])))
    lengths = pc.list_value_length(column).fill_null(0).cast(pa.int32())
    offsets = pa.concat_arrays([pa.array([0], pa.int32()), pc.cumulative_sum(lengths)])
    if pa.types.is_map(kind):
        keys, items = column.flatten().flatten()
        return pa.MapArray.from_arrays(
            offsets, fitted(keys, kind.key_type), fitted(items, kind.item_type), type=kind, mask=missing
        )
    return pa.ListArray.from_arrays(
        offsets, fitted(column.flatten(), kind.value_type), type=kind, mask=missing
    )
