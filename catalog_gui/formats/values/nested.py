"""The fields of records that nest, as JSON and XML have them."""

from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from math import isnan
from types import NoneType
from typing import Any, NamedTuple

from msgspec.structs import replace

from catalog_gui.formats import limits
from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.values.cells import cell_text
from catalog_gui.formats.values.columns import (
    TypedColumns,
    conventions_of,
    doubts_about,
    field_of,
    settled_kinds,
    stated_for,
    stated_kind,
    states_types,
)
from catalog_gui.formats.values.conventions import Conventions
from catalog_gui.formats.values.hints import NO_HINT, Hint, hint_of
from catalog_gui.formats.values.infer import (
    INT64,
    TEXT,
    ColumnType,
    column_type,
    compact_date_type,
    date_type,
    scale_of,
    survives_as_float,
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
_EXACT_IN_A_FLOAT = 2**53
_JSON_TYPES = {
    str: (FieldType.STRING, "string"),
    int: (FieldType.INTEGER, "number"),
    float: (FieldType.FLOAT, "number"),
    Decimal: (FieldType.DECIMAL, "number"),  # Only where a float would lose digits.
    bool: (FieldType.BOOLEAN, "boolean"),
    dict: (FieldType.STRUCT, "object"),
    list: (FieldType.LIST, "array"),
}
_LIST, _MAP, _STRUCT = map(ColumnType, (FieldType.LIST, FieldType.MAP, FieldType.STRUCT))


class _Found(NamedTuple):
    kind: ColumnType
    native_type: str
    nullable: bool
    children: tuple[Field, ...] = ()


_PLAIN = {
    (kind, nullable): _Found(ColumnType(type), native_type, nullable)
    for kind, (type, native_type) in _JSON_TYPES.items()
    for nullable in (False, True)
}


class _Inference:
    def __init__(self) -> None:
        self._field_count = 0

    def describe(self, values: Sequence[Json], depth: int, hint: Hint = NO_HINT) -> _Found:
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

    def members(self, columns: dict[str, Sequence[Json]], depth: int) -> tuple[_Found, ...]:
        return tuple(self.describe(values, depth + 1, hint_of(key)) for key, values in columns.items())

    def elements(self, lists: Sequence[list[Json]], depth: int) -> _Found:
        return self.describe(list(islice(chain.from_iterable(lists), _MOST_ELEMENTS)), depth + 1)


class _JsonInference(_Inference):
    def describe(self, values: Sequence[Json], depth: int, hint: Hint = NO_HINT) -> _Found:
        kinds = set(map(type, values))
        nullable = NoneType in kinds
        if nullable and len(kinds) == 2:
            values = [value for value in values if value is not None]
            kinds.remove(NoneType)
        elif nullable or len(kinds) > 1:
            # pandas writes NaN for any missing value.
            numbers = kinds <= {int, float, Decimal, NoneType}
            present = [
                v for v in values if v is not None and (numbers or not (type(v) is float and isnan(v)))
            ]
            nullable, values, kinds = len(present) < len(values), present, set(map(type, present))
        if len(kinds) != 1 or Decimal in kinds:
            return self._mixed(values, kinds, nullable)
        kind = kinds.pop()
        if kind is str:
            return self._text(values, nullable, hint)
        if kind is int and not (min(values) in INT64 and max(values) in INT64):
            return _Found(TEXT, "number", nullable)
        if kind is int and hint.date and (days := compact_date_type(values, hint)):
            return _Found(days, "number", nullable)
        if kind is dict:
            return self._object(values, nullable, depth)
        if kind is list:
            limits.check_depth(depth)
            return _Found(_LIST, "array", nullable, _fields(("element",), (self.elements(values, depth),)))
        return _PLAIN[kind, nullable]

    def _mixed(self, values: Sequence[Json], kinds: set[type], nullable: bool) -> _Found:
        if not kinds:
            return _Found(ColumnType(FieldType.NULL), "null", True)
        if not kinds <= {int, float, Decimal}:
            return _Found(TEXT, "|".join(sorted({_JSON_TYPES[kind][1] for kind in kinds})), nullable)
        large = (value for value in values if type(value) is int and abs(value) > _EXACT_IN_A_FLOAT)
        if Decimal in kinds or not all(survives_as_float(str(value)) for value in large):
            return _Found(ColumnType(FieldType.DECIMAL, scale=scale_of(map(str, values))), "number", nullable)
        return _PLAIN[float, nullable]

    def _text(self, values: Sequence[str], nullable: bool, hint: Hint) -> _Found:
        if (kind := date_type(values, hint)) and not kind.null_words:
            return _Found(kind, "string", nullable or not all(values))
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
            children = _fields(("key", "value"), (_Found(TEXT, "string", False), values))
            return _Found(_MAP, "object", nullable, children)
        columns = self.columns(objects)
        found = self.members(columns, depth)
        return _Found(_STRUCT, "object", nullable, _fields(tuple(columns), found))


class _XmlInference(_Inference):
    def columns(self, records: Sequence[Record]) -> dict[str, Sequence[Json]]:
        columns = super().columns(records)
        return {key: columns[key] for key in sorted(columns, key=lambda key: key[0] != ATTRIBUTE_MARK)}

    def describe(self, values: Sequence[Json], depth: int, hint: Hint = NO_HINT) -> _Found:
        kinds = set(map(type, values))
        if kinds <= {str, NoneType}:
            return self._text(values, column_type(list(filter(None, values)), hint))
        limits.check_depth(depth)
        present = list(filter(None, values))
        nullable = len(present) < len(values)
        if list in kinds:
            element = self.elements([value if type(value) is list else [value] for value in present], depth)
            return _Found(_LIST, "element", nullable, _fields(("element",), (element,)))
        columns = self.columns([value if type(value) is dict else {TEXT_KEY: value} for value in present])
        found = self.members(columns, depth)
        return _Found(_STRUCT, "element", nullable, _fields(tuple(columns), found, xml=True))

    def _text(self, values: Sequence[str | None], kind: ColumnType) -> _Found:
        nullable = not all(values) or (
            kind.type is not FieldType.STRING and not NULL_WORDS.isdisjoint(values)
        )
        return _Found(kind, "element", nullable)


def type_json(records: Sequence[Record], stated: Classifier) -> TypedColumns:
    return _type_records(_JsonInference(), records, stated)


def type_xml(records: Sequence[Record], stated: Classifier) -> TypedColumns:
    return _type_records(_XmlInference(), records, stated)


def key_of(field: Field) -> str:
    """Under which a record holds the field's value."""
    return ATTRIBUTE_MARK * (field.native_type == "attribute") + field.physical_name


def _type_records(inference: _Inference, records: Sequence[Record], stated: Classifier) -> TypedColumns:
    xml = isinstance(inference, _XmlInference)
    columns = inference.columns(records)
    keys, found = tuple(columns), inference.members(columns, 0)
    if states_types(stated):
        names = (field.name for field in _fields(keys, found, xml))
        found = tuple(
            _as_stated(*column, stated) for column in zip(names, found, columns.values(), strict=True)
        )
    return _typed(keys, found, conventions_of(stated), xml)


def _as_stated(name: str, found: _Found, values: Sequence[Json], stated: Classifier) -> _Found:
    is_typed_by_text = (
        found.kind.spelling or found.kind.clue or (found.native_type == "element" and not found.children)
    )
    if not (is_typed_by_text or stated_for(name, stated.types) or stated_for(name, stated.words_as_missing)):
        return found
    return found._replace(kind=stated_kind(name, list(map(cell_text, values)), stated), children=())


@lru_cache(maxsize=512)
def _typed(keys: tuple[str, ...], found: tuple[_Found, ...], stated: Conventions, xml: bool) -> TypedColumns:
    kinds = settled_kinds([one.kind for one in found], stated, None)
    fields = _fields(
        keys, tuple(one._replace(kind=kind) for one, kind in zip(found, kinds, strict=True)), xml
    )
    return TypedColumns(
        Schema(fields),
        tuple(kind.spelling for kind in kinds),
        tuple(sorted(set().union(*(kind.null_words for kind in kinds)))),
        doubts_about([field.name for field in fields], kinds),
    )


@lru_cache(maxsize=1024)
def _fields(keys: tuple[str, ...], found: tuple[_Found, ...], xml: bool = False) -> tuple[Field, ...]:
    # JSON can spell half a character, which no output could hold.
    written = names = [key.encode(errors="backslashreplace").decode() for key in keys]
    if xml:
        written = [key.removeprefix(ATTRIBUTE_MARK) for key in keys]
        local = ["value" if name == TEXT_KEY else name.rpartition(":")[2] for name in written]
        names = local if len(set(local)) == len(set(written)) else written
    return tuple(
        replace(
            field_of(name, physical_name, one.kind, one.native_type, one.nullable),
            native_type="attribute" if xml and key[0] == ATTRIBUTE_MARK else one.native_type,
            children=one.children,
        )
        for key, name, physical_name, one in zip(keys, field_names(names), written, found, strict=True)
    )
