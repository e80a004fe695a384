"""A schema holds nothing that varies by file, so a million files share a few thousand."""

from collections.abc import Iterator
from enum import StrEnum

from catalog_gui.model.value import Value

FieldPath = tuple[str, ...]


class FieldType(StrEnum):
    BOOLEAN = "boolean"
    INTEGER = "integer"
    FLOAT = "float"
    DECIMAL = "decimal"
    STRING = "string"
    BINARY = "binary"
    DATE = "date"
    TIME = "time"
    TIMESTAMP = "timestamp"
    DURATION = "duration"
    LIST = "list"
    MAP = "map"
    STRUCT = "struct"
    UNION = "union"
    NULL = "null"


class Field(Value, frozen=True, cache_hash=True):
    name: str  # Trimmed, unique among its siblings, and filled in where the file has none.
    physical_name: str  # Exactly as the file has it.
    type: FieldType
    native_type: str
    nullable: bool = True
    length: int | None = None
    precision: int | None = None
    scale: int | None = None
    default: str | None = None  # As JSON text, which keeps the field hashable.
    description: str | None = None
    aliases: tuple[str, ...] = ()
    properties: tuple[tuple[str, str], ...] = ()  # Each value as JSON text.
    tags: tuple[str, ...] = ()
    children: tuple["Field", ...] = ()  # A struct's members, a list's element, a map's key and value.


class Schema(Value, frozen=True, cache_hash=True):
    fields: tuple[Field, ...]
    has_names: bool = True  # False for a file with no header: its columns compare by position.


def walk_fields(fields: tuple[Field, ...], above: FieldPath = ()) -> Iterator[tuple[FieldPath, Field]]:
    """Every field with its path, each parent before its children."""
    for field in fields:
        path = (*above, field.name)
        yield path, field
        if field.children:
            yield from walk_fields(field.children, path)


_WIDENING_LADDERS = (
    (FieldType.INTEGER, FieldType.DECIMAL, FieldType.FLOAT),
    (FieldType.DATE, FieldType.TIMESTAMP),
)


def wider_type(one: FieldType, other: FieldType) -> FieldType:
    """The narrowest type that holds the values of both."""
    if one is other or other is FieldType.NULL:
        return one
    if one is FieldType.NULL:
        return other
    for ladder in _WIDENING_LADDERS:
        if one in ladder and other in ladder:
            return max(one, other, key=ladder.index)
    return FieldType.STRING
