"""Which type holds the values of two others. A dataset's fields and its rows both go by this."""

from typing import NamedTuple

from catalog_gui.model.schema import Field, FieldType

NUMBERS = frozenset({FieldType.INTEGER, FieldType.DECIMAL, FieldType.FLOAT})
NESTED = frozenset({FieldType.LIST, FieldType.MAP, FieldType.STRUCT, FieldType.UNION})
MOST_DIGITS = 38  # Of a decimal that other tools read.
INTEGER_DIGITS = 20  # Of 64 bits without a sign.

_MOST_DIGITS_OF_A_LONG_DECIMAL = 76
_LADDERS = (
    (FieldType.INTEGER, FieldType.DECIMAL, FieldType.FLOAT),
    (FieldType.DATE, FieldType.TIMESTAMP),
)


class ValueType(NamedTuple):
    """A type, with what else decides whether two of them go together."""

    type: FieldType
    zoned: bool = False
    precision: int | None = None
    scale: int | None = None


def value_type_of(field: Field) -> ValueType:
    return ValueType(field.type, field.zoned, field.precision, field.scale)


def wider_type(one: FieldType, other: FieldType) -> FieldType:
    """As `wider`, where only the names of the types are known."""
    if one is other or other is FieldType.NULL:
        return one
    if one is FieldType.NULL:
        return other
    for ladder in _LADDERS:
        if one in ladder and other in ladder:
            return max(one, other, key=ladder.index)
    return FieldType.STRING


def wider(one: ValueType, other: ValueType) -> ValueType:
    """The narrowest type for the values of both. The rows may still hold one that only text keeps exact."""
    if one == other or other.type is FieldType.NULL:
        return one
    if one.type is FieldType.NULL:
        return other
    if one.zoned != other.zoned:
        return ValueType(FieldType.STRING)  # Nobody knows the zone of the local times.
    widest = wider_type(one.type, other.type)
    return _wider_decimal(one, other) if widest is FieldType.DECIMAL else ValueType(widest, one.zoned)


def _wider_decimal(*both: ValueType) -> ValueType:
    digits = [
        (INTEGER_DIGITS if each.type is FieldType.INTEGER else each.precision, each.scale or 0)
        for each in both
    ]
    stated = [(precision, scale) for precision, scale in digits if precision is not None]
    if len(stated) < len(both):
        return ValueType(FieldType.DECIMAL)
    longest = max(precision for precision, _ in stated)
    most = MOST_DIGITS if longest <= MOST_DIGITS else max(longest, _MOST_DIGITS_OF_A_LONG_DECIMAL)
    scale = max(scale for _, scale in stated)
    whole = max(precision - own_scale for precision, own_scale in stated)
    return ValueType(FieldType.DECIMAL, precision=min(whole + scale, most), scale=scale)
