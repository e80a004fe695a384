"""Comparing schemas, and merging them into a dataset's fields."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce

from msgspec.structs import replace

from catalog_gui.model.schema import Field, FieldPath, FieldType, Schema
from catalog_gui.model.types import value_type_of, wider

Columns = frozenset[str]

_NOT_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
# As in one JSON file, an object's keys are data past this many, if each file has few or all hold objects.
_MOST_SPARSE_KEYS, _MOST_KEYS_OF_OBJECTS = 200, 50
_MAP_KEY = Field("key", "key", FieldType.STRING, "string", nullable=False)


@lru_cache(maxsize=65536)
def loose_name(name: str) -> str:
    """A name without case, spaces or punctuation, unless that is all it has."""
    return _NOT_LETTER_OR_DIGIT.sub("", name).casefold() or name


def loose_path(path: FieldPath) -> FieldPath:
    return tuple(map(loose_name, path))


@lru_cache(maxsize=65536)
def column_keys(schema: Schema) -> Columns:
    """What is compared of a schema: one key for each column."""
    if not schema.has_names:
        return frozenset(f"#{position}" for position in range(len(schema.fields)))
    keys: set[str] = set()
    repeats: dict[str, int] = {}
    for field in schema.fields:
        key = loose_name(field.name)
        if key in keys:
            repeats[key] = repeats.get(key, 1) + 1
            key = f"{key}#{repeats[key]}"
        keys.add(key)
    return frozenset(keys)


def overlap(one: Columns, other: Columns) -> float:
    """The share of the columns in their union that are in both."""
    shared = len(one & other)
    union = len(one) + len(other) - shared
    return shared / union if union else 1.0


def similar(a: Schema, b: Schema, threshold: float = 0.7) -> bool:
    if a.has_names == b.has_names:
        return overlap(column_keys(a), column_keys(b)) >= threshold
    narrow, wide = sorted((len(a.fields), len(b.fields)))
    return not wide or narrow / wide >= threshold


class FieldIndex:
    """Finds a file's columns among a dataset's fields, and never two of them in one place."""

    def __init__(self, fields: Iterable[Field] = ()) -> None:
        self._names: list[str] = []
        self._exact: dict[str, int] = {}
        self._loose: dict[str, list[int]] = {}  # Filled on demand: most files spell their columns alike.
        self._loosened = 0
        for field in fields:
            self.add(field)

    def add(self, field: Field) -> None:
        name = field.found_name or field.name
        self._exact.setdefault(name, len(self._names))
        self._names.append(name)

    def places(self, schema: Schema) -> list[int | None]:
        if not schema.has_names:
            return [place if place < len(self._names) else None for place in range(len(schema.fields))]
        places = [self._exact.get(field.name) for field in schema.fields]
        if None in places:
            for place, name in enumerate(self._names[self._loosened :], self._loosened):
                self._loose.setdefault(loose_name(name), []).append(place)
            self._loosened, taken = len(self._names), set(places)
            for column, field in enumerate(schema.fields):
                if places[column] is None:
                    alike = self._loose.get(loose_name(field.name), ())
                    places[column] = next((place for place in alike if place not in taken), None)
                    taken.add(places[column])
        return places


def align(fields: tuple[Field, ...], schema: Schema) -> tuple[int | None, ...]:
    """For each column of a member's schema, its index in the dataset's fields."""
    return tuple(FieldIndex(fields).places(schema))


def merge_schemas(schemas: Sequence[Schema], untyped: frozenset[Schema] = frozenset()) -> tuple[Field, ...]:
    """The columns of all, in order of first appearance. The `untyped` have no say in the types."""
    if len(schemas) == 1:
        return schemas[0].fields
    schemas = sorted((schema for schema in schemas if schema.fields), key=lambda each: not each.has_names)
    index = FieldIndex()
    columns: list[list[tuple[Field, bool]]] = []
    for schema in schemas:
        typed = schema not in untyped
        for field, place in zip(schema.fields, index.places(schema), strict=True):
            if place is None:
                index.add(field)
                columns.append([(field, typed)])
            else:
                columns[place].append((field, typed))
    return tuple(_merge_column(column, lacking=len(column) < len(schemas)) for column in columns)


def _merge_column(column: list[tuple[Field, bool]], lacking: bool) -> Field:
    first = column[0][0]
    versions = list(dict.fromkeys(field for field, typed in column if typed)) or [first]
    if versions == [first] and (first.nullable or not lacking):
        return first
    if _are_one_map(versions):
        versions = [_as_map(field) if field.type is FieldType.STRUCT else field for field in versions]
    elif any(field.type is FieldType.LIST and field.native_type == "element" for field in versions):
        versions = list(map(_as_list, versions))
    widest, zoned, precision, scale = reduce(wider, map(value_type_of, versions))
    alike = [field for field in versions if field.type is widest]
    if not alike:
        alike = [Field(first.name, first.physical_name, widest, "string")]
    model = alike[-1] if widest is not first.type else alike[0]
    units = {dict(field.properties).get("unit") for field in versions if field.type is not FieldType.NULL}
    return replace(
        model,
        properties=tuple(each for each in model.properties if each[0] != "unit" or len(units) == 1),
        name=first.name,
        physical_name=first.physical_name,
        nullable=lacking or any(field.nullable for field in versions),
        length=alike[0].length if len({field.length for field in versions}) == 1 else None,
        precision=precision,
        scale=scale,
        zoned=zoned,
        description=next((field.description for field, _ in column if field.description), None),
        children=_merge_children(alike),
    )


def _are_one_map(versions: list[Field]) -> bool:
    """Whether JSON objects or XML elements have data for keys, which one file may be too small to show."""
    objects = [field for field in versions if field.type is not FieldType.NULL]
    if len(objects) < 2 or not all(map(_has_keys, objects)):
        return False
    if any(field.type is FieldType.MAP for field in objects):
        return True
    members = [member for field in objects for member in field.children]
    keys = len({member.name for member in members})
    if keys > _MOST_SPARSE_KEYS and 4 * len(members) < keys * len(objects):
        return True
    return keys > _MOST_KEYS_OF_OBJECTS and all(map(_has_keys, members))


def _as_map(struct: Field) -> Field:
    values = [(replace(member, name="value", physical_name="value"), True) for member in struct.children]
    value = _merge_column(values, False) if values else Field("value", "value", FieldType.NULL, "null")
    return replace(struct, type=FieldType.MAP, children=(_MAP_KEY, value))


def _has_keys(field: Field) -> bool:
    return field.type in (FieldType.STRUCT, FieldType.MAP) and field.native_type in ("object", "element")


def is_found_map(field: Field) -> bool:
    """One that its keys showed, and no format declared."""
    return field.type is FieldType.MAP and _has_keys(field)


def with_maps_of(fields: tuple[Field, ...], schema: Schema) -> Schema:
    """A member's schema, without the keys of the objects that are maps among its dataset's fields."""

    def alike(field: Field, merged: Field) -> Field:
        if field.type is FieldType.STRUCT and is_found_map(merged):
            field = _as_map(field)
        if field.type is not merged.type or not field.children:
            return field
        members = Schema(field.children, field.type is FieldType.STRUCT)
        return replace(field, children=with_maps_of(merged.children, members).fields)

    places = zip(schema.fields, align(fields, schema), strict=True)
    found = tuple(field if place is None else alike(field, fields[place]) for field, place in places)
    return replace(schema, fields=found)


def _as_list(field: Field) -> Field:
    """An XML element that repeats in other files is a list of one here."""
    if field.type is FieldType.LIST:
        return field
    element = replace(field, name="element", physical_name="element")
    return replace(field, type=FieldType.LIST, children=(element,))


def _merge_children(versions: list[Field]) -> tuple[Field, ...]:
    # Writers differ in what they call a list's element, so only a struct's members go by name.
    by_name = versions[0].type not in (FieldType.LIST, FieldType.MAP)
    return merge_schemas(list(dict.fromkeys(Schema(field.children, by_name) for field in versions)))
