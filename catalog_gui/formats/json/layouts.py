"""Where a JSON document keeps its records."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.csv.is_table import STORAGE_URL
from catalog_gui.formats.errors import housekeeping, manifest, not_data
from catalog_gui.formats.json.parsing import Steps
from catalog_gui.formats.values.nested import REGISTER_KEYS, Json, Record
from catalog_gui.model.errors import Unreadable

WHOLE_DOCUMENT_LAYOUTS = ("object", "columns", "index", "lists", "split")
_WRAPPER_KEYS = frozenset(
    {"data", "records", "results", "result", "rows", "items", "value", "values", "entries", "hits", "docs"}
    | {"documents", "objects", "elements", "content", "list", "payload", "response", "observations"}
    | {"features", "events"}
)
_NAME_KEYS = ("columns", "fields", "header", "headers", "column_names", "cols")
_LOCATION_KEYS = ("url", "uri", "path", "key", "file", "filename", "location")
_DATA_FILE = re.compile(r"\S+\.(csv|tsv|jsonl?|parquet|orc|avro|xlsx|gz|bz2|zst|zip)").fullmatch
_IDENTITY_KEY = re.compile(r"(?!request|trace|correlation)(.*[_ ]|.*[a-z](?=I))?(id|Id|ID|uuid)").fullmatch
_WRAPPER_DEPTH = 6
_MANY = 10


class Layout(NamedTuple):
    name: str
    steps: Steps = ()
    items: list[Json] | None = None  # Of the list of records, in layouts that have one.
    column_names: tuple[str, ...] = ()  # Where they stand beside records that are arrays.


def refusal_of_document(document: Json) -> Unreadable | None:
    """For documents that describe data or programs, though they may hold lists of objects."""
    if not isinstance(document, dict):
        return None
    keys = document.keys()
    if "cells" in keys and (
        "nbformat" in keys or '"cell_type"' in repr(document["cells"])[:200].replace("'", '"')
    ):
        return housekeeping("a notebook")
    if keys & {"fileLocations", "reportKeys", "dataFiles"} or any(
        _lists_files(document.get(key)) for key in ("entries", "files", "resources")
    ):
        return manifest()
    if (
        keys & {"openapi", "swagger", "lockfileVersion", "AWSTemplateFormatVersion"}
        or "json-schema.org" in str(document.get("$schema"))
        or (document.get("type") in ("record", "struct") and "fields" in keys)
        or {"Version", "Statement"} <= keys
    ):
        return not_data("a schema or a configuration file")
    return None


def layout_of(document: Json, *, cut: bool) -> Layout | None:
    """None when the document is cut before its records show."""
    if isinstance(document, list):
        if len(document) == 2 and isinstance(document[0], dict) and _holds_records(document[1]):
            return Layout("wrapped", (1,), document[1])  # A page's details, then its records.
        return Layout("array", (), document)
    if not cut and (name := _layout_without_list(document)):
        return Layout(name)
    lists = list(_lists(document, (), cut))
    if not lists:
        return None if cut else Layout("object")
    steps, items, parent = max(lists, key=lambda found: _weight(*found[:2]))
    if steps[-1] == "features" and (document.get("type") == "FeatureCollection" or _is_feature(items)):
        return Layout("geojson", steps, items)
    if not cut and _is_part_of_a_record(document, steps, items):
        return Layout("object")
    names = _column_names(parent, document) if items and isinstance(items[0], list) else ()
    if names and steps == ("data",) and isinstance(document.get("columns"), list):
        labels = document.get("index")
        if (
            not cut
            and isinstance(labels, list)
            and len(labels) == len(items)
            and labels != list(range(len(items)))
        ):
            return Layout("split")
        return Layout("split", steps, items, names)
    return Layout("wrapped", steps, items, names)


def may_be_preamble(layout: Layout) -> bool:
    """Whether a list that ends before the file does may be only a code list, with the records after it."""
    return layout.name == "wrapped" and str(layout.steps[-1]).lower() not in _WRAPPER_KEYS


def records_of_document(document: Json, layout: str) -> list[Record]:
    if layout == "object":
        return [document]
    if layout == "lists":
        return [dict(zip(document, row, strict=False)) for row in zip(*document.values(), strict=False)]
    if layout == "split":
        names = field_names(["index", *map(str, document["columns"])])
        cells = (row if isinstance(row, list) else [row] for row in document["data"])
        return [
            dict(zip(names, [label, *row], strict=False))
            for label, row in zip(document["index"], cells, strict=True)
        ]
    rows: dict[str, Record] = document
    if layout == "columns":
        rows = {}
        for name, column in document.items():
            for label, value in column.items():
                rows.setdefault(label, {})[name] = value
    if all(label == str(number) for number, label in enumerate(rows)):
        return list(rows.values())
    name = "index"
    while any(name in row for row in rows.values()):
        name = f"_{name}"
    return [{name: label, **row} for label, row in rows.items()]


def as_records(items: Iterable[Json], layout: str) -> Iterator[Record]:
    for item in items:
        if not isinstance(item, dict):
            if item is not None:
                yield {"value": item}
        elif layout == "geojson":
            yield _flat_feature(item)
        else:
            yield item


def _flat_feature(feature: Record) -> Record:
    properties = feature.get("properties")
    record = dict(properties) if isinstance(properties, dict) else {}
    for key, value in feature.items():
        if key not in ("type", "properties"):
            record[f"feature_{key}" if key in record else key] = value
    return record


def _is_feature(items: list[Json]) -> bool:
    return bool(items) and isinstance(items[0], dict) and items[0].get("type") == "Feature"


def _lists_files(entries: Json) -> bool:
    def is_file(entry: Json) -> bool:
        places = [entry.get(key) for key in _LOCATION_KEYS] if isinstance(entry, dict) else [entry]
        return any(isinstance(place, str) and (STORAGE_URL(place) or _DATA_FILE(place)) for place in places)

    return isinstance(entries, list) and bool(entries) and all(map(is_file, entries[:-1] or entries))


def _holds_records(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value[:_MANY])


def _lists(parent: Record, steps: Steps, cut: bool) -> Iterator[tuple[Steps, list[Json], Record]]:
    """The lists that may hold the records. In a cut document, only the one that is still open can."""
    members = list(parent.items())
    for key, value in members[-1:] if cut else members:
        if isinstance(value, dict) and len(steps) < _WRAPPER_DEPTH:
            yield from _lists(value, (*steps, key), cut)
        elif isinstance(value, list):
            is_grid = all(isinstance(item, list) for item in value[:_MANY])  # An empty list is one, too.
            if _holds_records(value) or (is_grid and key.lower() in _WRAPPER_KEYS):
                yield (*steps, key), value, parent


def _weight(steps: Steps, items: list[Json]) -> float:
    last = str(steps[-1]).lower()
    size = 1 + len(items) * max(map(_size, items[:_MANY]), default=0)
    return size * (4 if last in _WRAPPER_KEYS else 1) if last not in _NAME_KEYS else 1 - 1 / (size + 2)


def _size(item: Json) -> int:
    return len(item) if isinstance(item, dict | list) else 1


def _is_part_of_a_record(document: Record, steps: Steps, items: list[Json]) -> bool:
    """An order's lines are no table of their own: the order is the record, however many lines it has."""
    keys = [str(step).lower() for step in steps]
    if _WRAPPER_KEYS.intersection(keys) - {"items", "events", "content"}:
        return not items and len(document) > _MANY
    plain = [key for key, value in document.items() if not isinstance(value, dict | list)]
    if any(map(_IDENTITY_KEY, plain)) or {"name", "version"} <= set(plain):
        return len(items) < 10 * _MANY
    return not _WRAPPER_KEYS.intersection(keys) and len(items) < _MANY and len(document) + len(steps) > 8


def _column_names(parent: Record, document: Record) -> tuple[str, ...]:
    socrata = document.get("meta")
    view = socrata.get("view") if isinstance(socrata, dict) else None
    for holder in (parent, view if isinstance(view, dict) else {}):
        for columns in map(holder.get, _NAME_KEYS):
            if isinstance(columns, list) and columns:
                return tuple(
                    str(one.get("name", one.get("id", "")) if isinstance(one, dict) else one)
                    for one in columns
                )
    return ()


def _layout_without_list(document: Record) -> str | None:
    members = list(document.values())
    if members and all(isinstance(member, list) for member in members):
        plain = not any(isinstance(value, dict | list) for member in members for value in member[:_MANY])
        numbers = any(isinstance(member[0], int | float) for member in members if member)
        lengths = set(map(len, members))
        return "lists" if plain and len(members) > 1 == len(lengths) and min(lengths) > 2 - numbers else None
    if not members or not all(isinstance(member, dict) and member for member in members):
        return None
    if all(key[:1].isdigit() for key in document):
        return "index" if len(members) > 1 or "0" in document else None
    if any(member.keys() != members[0].keys() for member in members):
        return "index" if len(members) > REGISTER_KEYS else None
    if all(key[:1].isdigit() for key in members[0]):
        return "columns"
    if len(members[0]) > max(_MANY, len(members)) and len(members) > 1:
        return (
            "columns"
            if all(len(set(map(type, member.values())) - {type(None)}) == 1 for member in members)
            else None
        )
    return "index" if len(members) >= _MANY // 2 and len(members[0]) > 1 else None
