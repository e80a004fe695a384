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
    zoned: bool = False  # Timestamps that are instants, and not local times.
    description_source: str | None = None  # The path of the document that a study took it from.
    title: str | None = None  # The steward's name for it. Notes, keys and studies go on by `name`.
    found_name: str | None = None  # Only in an export, where the title has become the name.

    @property
    def shown_name(self) -> str:
        return self.title or self.name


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
