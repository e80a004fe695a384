"""The fields of records that nest, as JSON and XML have them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice
from math import isnan
from types import NoneType
from typing import Any, NamedTuple

from catalog_gui.formats import limits
from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.layout.typed_table import stated_type
from catalog_gui.formats.values.infer import (
    INT64,
    ColumnType,
    column_type,
    column_types,
    date_type,
    declared_type,
)
from catalog_gui.formats.values.spellings import NULL_WORDS
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.settings import Classifier

Json = Any  # Whatever a JSON parser gives. An XML element becomes text, or an object of text and lists.
Record = dict[str, Json]

ATTRIBUTE_MARK = "@"
TEXT_KEY = "#text"
_MOST_ELEMENTS = 20_000  # Of the lists in one field.
_MAP_KEYS = 200  # An object with more keys, few of which each record has, is a map.
_MAP_RECORDS = 10
REGISTER_KEYS = 50  # More keys than this, each with an object, name records and not fields.
_JSON_TYPES = {
    str: (FieldType.STRING, "string"),
    int: (FieldType.INTEGER, "number"),
    float: (FieldType.FLOAT, "number"),
    bool: (FieldType.BOOLEAN, "boolean"),
    dict: (FieldType.STRUCT, "object"),
    list: (FieldType.LIST, "array"),
}


class _Found(NamedTuple):
    type: FieldType
    native_type: str
    nullable: bool
    children: tuple[Field, ...] = ()
    spelling: str = ""


_PLAIN = {
    (kind, nullable): _Found(*types, nullable)
    for kind, types in _JSON_TYPES.items()
    for nullable in (False, True)
}


class _Inference:
    def __init__(self) -> None:
        self._field_count = 0

    def describe(self, values: Sequence[Json], depth: int) -> _Found:
        raise NotImplementedError

    def count(self, fields: int) -> None:
        self._field_count += fields
        limits.check_columns(self._field_count)

    def columns(self, records: Sequence[Record]) -> dict[str, Sequence[Json]]:
        """Each key's values, with one None if some record lacks it."""
        if records and list(map(list, records)).count(list(records[0])) == len(records):
            self.count(len(records[0]))
            return dict(zip(records[0], zip(*map(dict.values, records), strict=True), strict=True))
        columns: dict[str, list[Json]] = {key: [] for key in chain.from_iterable(records)}
        self.count(len(columns))
        for record in records:
            for key, value in record.items():
                columns[key].append(value)
        return {
            key: [*values, None] if len(values) < len(records) else values for key, values in columns.items()
        }

    def elements(self, lists: Sequence[list[Json]], depth: int) -> _Found:
        return self.describe(list(islice(chain.from_iterable(lists), _MOST_ELEMENTS)), depth + 1)


class _JsonInference(_Inference):
    def describe(self, values: Sequence[Json], depth: int) -> _Found:
        kinds = set(map(type, values))
        nullable = NoneType in kinds
        if nullable and len(kinds) == 2:
            values = [value for value in values if value is not None]
            kinds.remove(NoneType)
        elif nullable or len(kinds) > 1:
            # pandas writes NaN for any missing value.
            numbers = kinds <= {int, float, NoneType}
            present = [
                v for v in values if v is not None and (numbers or not (type(v) is float and isnan(v)))
            ]
            nullable, values, kinds = len(present) < len(values), present, set(map(type, present))
        if len(kinds) != 1:
            return self._mixed(kinds, nullable)
        kind = kinds.pop()
        if kind is str:
            return self._text(values, nullable)
        if kind is int and not (min(values) in INT64 and max(values) in INT64):
            return _Found(FieldType.STRING, "number", nullable)
        if kind is dict:
            return self._object(values, nullable, depth)
        if kind is list:
            limits.check_depth(depth)
            return _Found(
                FieldType.LIST, "array", nullable, _fields(("element",), (self.elements(values, depth),))
            )
        return _PLAIN[kind, nullable]

    def _mixed(self, kinds: set[type], nullable: bool) -> _Found:
        if not kinds:
            return _Found(FieldType.NULL, "null", True)
        if kinds == {int, float}:
            return _Found(FieldType.FLOAT, "number", nullable)
        return _Found(FieldType.STRING, "|".join(sorted({_JSON_TYPES[kind][1] for kind in kinds})), nullable)

    def _text(self, values: Sequence[str], nullable: bool) -> _Found:
        if kind := date_type(values):
            return _Found(kind.type, "string", nullable or not all(values), (), kind.spelling)
        return _PLAIN[str, nullable]

    def _object(self, objects: Sequence[Record], nullable: bool, depth: int) -> _Found:
        limits.check_depth(depth)
        keys = set(chain.from_iterable(objects))
        members = sum(map(len, objects))
        sparse = 4 * members < len(keys) * len(objects)
        numbered = len(keys) > 20 and all(key[:1].isdigit() for key in keys)
        # Keys that hardly come again, like addresses, are data, and must stay out of a schema.
        unique = members < 1.2 * len(keys) and sum(map(bool, objects)) >= _MAP_RECORDS
        addresses = bool(keys) and all("@" in key[1:] for key in keys)
        is_register = len(keys) > REGISTER_KEYS and all(
            type(value) is dict for one in objects for value in one.values()
        )
        if (
            numbered
            or unique
            or addresses
            or is_register
            or len(keys) > (_MAP_KEYS if sparse else 25 * _MAP_KEYS)
        ):
            values = self.elements([list(one.values()) for one in objects], depth)
            children = _fields(("key", "value"), (_Found(FieldType.STRING, "string", False), values))
            return _Found(FieldType.MAP, "object", nullable, children)
        columns = self.columns(objects)
        found = tuple(self.describe(values, depth + 1) for values in columns.values())
        return _Found(FieldType.STRUCT, "object", nullable, _fields(tuple(columns), found))


class _XmlInference(_Inference):
    def columns(self, records: Sequence[Record]) -> dict[str, Sequence[Json]]:
        columns = super().columns(records)
        return {key: columns[key] for key in sorted(columns, key=lambda key: key[0] != ATTRIBUTE_MARK)}

    def describe(self, values: Sequence[Json], depth: int) -> _Found:
        kinds = set(map(type, values))
        if kinds <= {str, NoneType}:
            return self.text(values, column_type(list(filter(None, values))))
        limits.check_depth(depth)
        present = list(filter(None, values))
        nullable = len(present) < len(values)
        if list in kinds:
            element = self.elements([value if type(value) is list else [value] for value in present], depth)
            return _Found(FieldType.LIST, "element", nullable, _fields(("element",), (element,)))
        columns = self.columns([value if type(value) is dict else {TEXT_KEY: value} for value in present])
        found = tuple(self.describe(values, depth + 1) for values in columns.values())
        return _Found(FieldType.STRUCT, "element", nullable, _fields(tuple(columns), found, xml=True))

    def text(self, values: Sequence[str | None], kind: ColumnType) -> _Found:
        nullable = not all(values) or (
            kind.type is not FieldType.STRING and not NULL_WORDS.isdisjoint(values)
        )
        return _Found(kind.type, "element", nullable, (), kind.spelling)


def json_schema(records: Sequence[Record], stated: Classifier) -> tuple[Schema, tuple[str, ...]]:
    """With the spellings of its top-level fields."""
    inference = _JsonInference()
    columns = inference.columns(records)
    found = [inference.describe(values, 1) for values in columns.values()]
    return _declared_schema(columns, found, stated, xml=False)


def xml_schema(records: Sequence[Record], stated: Classifier) -> tuple[Schema, tuple[str, ...]]:
    inference = _XmlInference()
    columns = inference.columns(records)
    plain = [key for key, values in columns.items() if set(map(type, values)) <= {str, NoneType}]
    texts = [list(filter(None, columns[key])) for key in plain]
    kinds = dict(zip(plain, column_types(texts, day_first=stated.day_first), strict=True))
    found = [
        inference.text(values, kinds[key]) if key in kinds else inference.describe(values, 1)
        for key, values in columns.items()
    ]
    return _declared_schema(columns, found, stated, xml=True)


def key_of(field: Field) -> str:
    """Under which a record holds the field's value."""
    return ATTRIBUTE_MARK * (field.native_type == "attribute") + field.physical_name


def _declared_schema(
    columns: dict[str, Sequence[Json]], found: list[_Found], stated: Classifier, *, xml: bool
) -> tuple[Schema, tuple[str, ...]]:
    keys = tuple(columns)
    if stated.types:
        for position, field in enumerate(_fields(keys, tuple(found), xml)):
            if type := stated_type(stated, field.name):
                texts = [str(value) for value in columns[keys[position]] if value is not None]
                spelling = declared_type(type, column_type(texts), texts).spelling
                found[position] = found[position]._replace(type=type, children=(), spelling=spelling)
    return _schema(keys, tuple(found), xml)


@lru_cache(maxsize=512)
def _schema(keys: tuple[str, ...], found: tuple[_Found, ...], xml: bool) -> tuple[Schema, tuple[str, ...]]:
    return Schema(_fields(keys, found, xml)), tuple(one.spelling for one in found)


@lru_cache(maxsize=1024)
def _fields(keys: tuple[str, ...], found: tuple[_Found, ...], xml: bool = False) -> tuple[Field, ...]:
    # JSON can spell half a character, which no output could hold.
    written = names = [key.encode(errors="backslashreplace").decode() for key in keys]
    if xml:
        written = [key.removeprefix(ATTRIBUTE_MARK) for key in keys]
        local = ["value" if name == TEXT_KEY else name.rpartition(":")[2] for name in written]
        names = local if len(set(local)) == len(set(written)) else written
    return tuple(
        Field(
            name,
            physical_name,
            one.type,
            "attribute" if xml and key[0] == ATTRIBUTE_MARK else one.native_type,
            one.nullable,
            children=one.children,
        )
        for key, name, physical_name, one in zip(keys, field_names(names), written, found, strict=True)
    )
