"""The fields of records that nest, as JSON and XML have them."""

from collections.abc import Container, Iterable, Sequence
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
    field_of,
    settled_kinds,
    stated_for,
    stated_kind,
    states_types,
)
from catalog_gui.formats.values.conventions import Conventions
from catalog_gui.formats.values.doubts import doubts_about
from catalog_gui.formats.values.fitting import (
    INT64,
    TEXT,
    Clue,
    ColumnType,
    compact_date_type,
    scale_of,
    survives_as_float,
)
from catalog_gui.formats.values.hints import Hint, hint_of
from catalog_gui.formats.values.infer import column_type, date_type
from catalog_gui.formats.values.keys import Objects, are_a_map, stray_keys
from catalog_gui.formats.values.majority import MOSTLY
from catalog_gui.formats.values.spellings import NULL_WORDS
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.settings import Classifier

Json = Any  # Whatever a JSON parser gives. An XML element becomes text, or an object of text and lists.
Record = dict[str, Json]
Columns = dict[str, Sequence[Json]]

ATTRIBUTE_MARK = "@"
TEXT_KEY = "#text"
NAME_KEY = "#name"  # Holds the name of a record's element, where that is data.
FOLDED_KEY = "#keyed"  # Holds a record's members whose keys are data, as one map.
_MADE_UP_NAMES = {TEXT_KEY: "value", NAME_KEY: "index", FOLDED_KEY: "keyed_values"}
_MOST_ELEMENTS = 20_000  # Of the lists in one field.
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
_CHECKED_TYPES = frozenset({str, int, float, bool})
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
    xml = False

    def __init__(self) -> None:
        self._field_count = 0

    def describe(self, values: Sequence[Json], depth: int, name: str = "") -> _Found:
        raise NotImplementedError

    def columns(self, records: Sequence[Record]) -> Columns:
        """Each key's values, with one None if some record lacks it."""
        is_uniform = bool(records) and list(map(list, records)).count(list(records[0])) == len(records)
        keys = records[0] if is_uniform else dict.fromkeys(chain.from_iterable(records))
        if strays := stray_keys(Objects(keys.keys() - {FOLDED_KEY} if FOLDED_KEY in keys else keys, records)):
            records = [folded(record, strays) for record in records]
            is_uniform, keys = False, dict.fromkeys(chain.from_iterable(records))
        self._field_count += len(keys)
        limits.check_columns(self._field_count)
        if is_uniform:
            return dict(zip(keys, zip(*map(dict.values, records), strict=True), strict=True))
        columns: dict[str, list[Json]] = {key: [] for key in keys}
        for record in records:
            for key, value in record.items():
                columns[key].append(value)
        return {
            key: [*values, None] if len(values) < len(records) else values for key, values in columns.items()
        }

    def members(self, columns: Columns, depth: int) -> tuple[_Found, ...]:
        return tuple([self.describe(values, depth + 1, key) for key, values in columns.items()])

    def elements(self, lists: Iterable[Iterable[Json]], depth: int, name: str = "") -> _Found:
        return self.describe(list(islice(chain.from_iterable(lists), _MOST_ELEMENTS)), depth + 1, name)

    def objects(self, objects: Sequence[Record], nullable: bool, depth: int, name: str) -> _Found:
        limits.check_depth(depth)
        native_type = "element" if self.xml else "object"
        if name == FOLDED_KEY or are_a_map(
            Objects(dict.fromkeys(chain.from_iterable(objects)), objects, name)
        ):
            key = _Found(TEXT, "element" if self.xml else "string", False)
            values = self.elements(map(dict.values, objects), depth)
            return _Found(_MAP, native_type, nullable, _fields(("key", "value"), (key, values)))
        columns = self.columns(objects)
        return _Found(
            _STRUCT, native_type, nullable, _fields(tuple(columns), self.members(columns, depth), self.xml)
        )


class _JsonInference(_Inference):
    def describe(self, values: Sequence[Json], depth: int, name: str = "") -> _Found:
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
            return self._mixed(values, kinds, nullable, hint_of(name))
        kind = kinds.pop()
        if kind is str:
            return self._text(values, nullable, hint_of(name))
        if kind is int and not (min(values) in INT64 and max(values) in INT64):
            return _Found(TEXT, "number", nullable)
        if kind is int and (days := compact_date_type(values, hint_of(name))):
            return _Found(days, "number", nullable)
        if kind is dict:
            return self.objects(values, nullable, depth, name)
        if kind is list:
            limits.check_depth(depth)
            return _Found(_LIST, "array", nullable, _fields(("element",), (self.elements(values, depth),)))
        return _PLAIN[kind, nullable]

    def describe_uniform(self, values: Sequence[Json], name: str) -> _Found:
        """Spares a look at the type of each value, where the decoder has checked it."""
        kind = type(values[0])
        if kind not in _CHECKED_TYPES:
            return self.describe(values, 1, name)
        nullable = None in values
        if kind is str:
            return self._text(
                [one for one in values if one is not None] if nullable else values, nullable, hint_of(name)
            )
        return (
            self.describe(values, 1, name) if kind is int and hint_of(name).date else _PLAIN[kind, nullable]
        )

    def _mixed(self, values: Sequence[Json], kinds: set[type], nullable: bool, hint: Hint) -> _Found:
        if not kinds:
            return _Found(ColumnType(FieldType.NULL), "null", True)
        if not kinds <= {int, float, Decimal}:
            kind = TEXT._replace(clue=None if kinds & {dict, list} else _clue_of_mixed(values, hint))
            return _Found(kind, "|".join(sorted({_JSON_TYPES[kind][1] for kind in kinds})), nullable)
        large = (value for value in values if type(value) is int and abs(value) > _EXACT_IN_A_FLOAT)
        if Decimal in kinds or not all(survives_as_float(str(value)) for value in large):
            return _Found(ColumnType(FieldType.DECIMAL, scale=scale_of(map(str, values))), "number", nullable)
        return _PLAIN[float, nullable]

    def _text(self, values: Sequence[str], nullable: bool, hint: Hint) -> _Found:
        if (kind := date_type(values, hint)) and not kind.null_words:
            return _Found(kind, "string", nullable or not all(values))
        return _PLAIN[str, nullable]


class _XmlInference(_Inference):
    xml = True

    def columns(self, records: Sequence[Record]) -> Columns:
        columns = super().columns(records)
        return {
            key: columns[key]
            for key in sorted(columns, key=lambda key: (key != NAME_KEY, key[:1] != ATTRIBUTE_MARK))
        }

    def describe(self, values: Sequence[Json], depth: int, name: str = "") -> _Found:
        kinds = set(map(type, values))
        if kinds <= {str, NoneType}:
            return self._text(values, column_type(list(filter(None, values)), hint_of(name)))
        limits.check_depth(depth)
        present = list(filter(None, values))
        nullable = len(present) < len(values)
        if list in kinds:
            element = self.elements([value if type(value) is list else [value] for value in present], depth)
            return _Found(_LIST, "element", nullable, _fields(("element",), (element,)))
        objects = [value if type(value) is dict else {TEXT_KEY: value} for value in present]
        return self.objects(objects, nullable, depth, name)

    def _text(self, values: Sequence[str | None], kind: ColumnType) -> _Found:
        nullable = not all(values) or (
            kind.type is not FieldType.STRING and not NULL_WORDS.isdisjoint(values)
        )
        return _Found(kind, "element", nullable)


def type_json(records: Sequence[Record], stated: Classifier) -> TypedColumns:
    return _type_records(_JsonInference(), records, stated)


def type_xml(records: Sequence[Record], stated: Classifier) -> TypedColumns:
    return _type_records(_XmlInference(), records, stated)


def type_json_columns(columns: Columns, stated: Classifier, *, uniform: bool = False) -> TypedColumns:
    """None of their keys is data. They are `uniform` if they come from `uniform_columns`."""
    inference = _JsonInference()
    found = (
        tuple(map(inference.describe_uniform, columns.values(), columns))
        if uniform
        else inference.members(columns, 0)
    )
    return _typed_as_stated(columns, found, stated, xml=False)


def folded(record: Record, keys: Container[str]) -> Record:
    """With the members of those keys gathered in one map."""
    keyed = {key: value for key, value in record.items() if key in keys}
    if not keyed:
        return record
    return {key: value for key, value in record.items() if key not in keyed} | {FOLDED_KEY: keyed}


def key_of(field: Field) -> str:
    """Under which a record holds the field's value."""
    return ATTRIBUTE_MARK * (field.native_type == "attribute") + field.physical_name


def name_of(key: str, xml: bool) -> str:
    """Of the column for a key that the scan didn't see."""
    return _fields((key,), (_PLAIN[str, True],), xml)[0].name


def _clue_of_mixed(values: Sequence[Json], hint: Hint) -> Clue | None:
    """`"n/a"` or `"12"` among JSON's numbers is asked about too, as its writer made it text."""
    texts = list(map(cell_text, values))
    kind = column_type(texts, hint)
    is_mostly_text = 2 * sum(type(value) is str for value in values) > len(values)
    return None if is_mostly_text else MOSTLY.get(kind.type) or kind.clue


def _type_records(inference: _Inference, records: Sequence[Record], stated: Classifier) -> TypedColumns:
    columns = inference.columns(records)
    return _typed_as_stated(columns, inference.members(columns, 0), stated, xml=inference.xml)


def _typed_as_stated(
    columns: Columns, found: tuple[_Found, ...], stated: Classifier, *, xml: bool
) -> TypedColumns:
    keys = tuple(columns)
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
    written = [key.encode(errors="backslashreplace").decode() for key in keys]
    names = [_MADE_UP_NAMES[key] if key == FOLDED_KEY else key for key in written]
    if xml:
        written = [key.removeprefix(ATTRIBUTE_MARK) for key in keys]
        local = [_MADE_UP_NAMES.get(name) or name.rpartition(":")[2] for name in written]
        names = local if len(set(local)) == len(set(written)) else written
    return tuple(
        replace(
            field_of(name, physical_name, one.kind, one.native_type, one.nullable),
            native_type="attribute" if xml and key[:1] == ATTRIBUTE_MARK else one.native_type,
            children=one.children,
        )
        for key, name, physical_name, one in zip(keys, field_names(names), written, found, strict=True)
    )
