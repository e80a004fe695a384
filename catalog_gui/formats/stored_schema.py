"""What the formats that store their own schema have in common."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache

from msgspec.structs import replace

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.limits import check_columns
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import Field, Schema

SCHEMAS_REMEMBERED = 1024


def named(fields: Iterable[Field]) -> tuple[Field, ...]:
    """Siblings, each with a trimmed and unique name."""
    siblings = tuple(fields)
    names = field_names([field.physical_name for field in siblings])
    return tuple(
        field if field.name == name else replace(field, name=name)
        for field, name in zip(siblings, names, strict=True)
    )


@lru_cache(SCHEMAS_REMEMBERED)
def shared_schema(fields: tuple[Field, ...], has_names: bool = True) -> Schema:
    """One object for equal schemas, so that they are sent and compared once."""
    if not fields:
        raise Unreadable("it has no columns")
    check_columns(len(fields))
    return Schema(fields, has_names)


def properties_of(values: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    """Those that say something, as a field holds them."""
    return tuple((key, json.dumps(value, ensure_ascii=False)) for key, value in values.items() if value)


def described_by(fields: tuple[Field, ...], others: tuple[Field, ...]) -> tuple[Field, ...]:
    """The fields, with the descriptions that a second account of the same schema gives them."""
    by_name = {other.physical_name: other for other in others}
    if len(fields) == len(others) == 1:  # Each writer has its own name for a list's element.
        by_name = {fields[0].physical_name: others[0]}
    return tuple(
        replace(
            field,
            description=field.description or other.description,
            children=described_by(field.children, other.children),
        )
        if (other := by_name.get(field.physical_name))
        else field
        for field in fields
    )
