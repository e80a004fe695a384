"""JSON documents that may hold lists of objects, but no table for us."""

import re

from catalog_gui.formats.csv.is_table import STORAGE_URL
from catalog_gui.formats.errors import housekeeping, manifest, not_data, unsupported
from catalog_gui.formats.values.nested import Json, Record
from catalog_gui.model.errors import Unreadable

_LOCATION_KEYS = ("url", "uri", "path", "key", "file", "filename", "location")
_SCHEMA_OF_NO_DATA = re.compile(r"json-schema\.org|schemastore\.org|deploymentTemplate|/schema/vega").search
_TABLE_SCHEMA_KEYS = frozenset({"$schema", "fields", "primaryKey", "foreignKeys", "missingValues"})
_DATA_FILE = re.compile(r"\S+\.(csv|tsv|jsonl?|parquet|orc|avro|xlsx|gz|bz2|zst|zip)").fullmatch


def refusal_of_document(document: Json) -> Unreadable | None:
    if not isinstance(document, dict):
        return None
    keys = document.keys()
    if "cells" in keys and ("nbformat" in keys or _has_cell_types(document["cells"])):
        return housekeeping("a notebook")
    if keys & {"fileLocations", "reportKeys", "dataFiles"} or any(
        _lists_files(document.get(key)) for key in ("entries", "files", "resources")
    ):
        return manifest()
    if (
        keys & {"openapi", "swagger", "lockfileVersion", "AWSTemplateFormatVersion"}
        or _SCHEMA_OF_NO_DATA(str(document.get("$schema")))
        or "w3.org/ns/csvw" in str(document.get("@context"))
        or (document.get("type") in ("record", "struct") and "fields" in keys)
        or {"Version", "Statement"} <= keys
        or _is_table_schema(document)
    ):
        return not_data("a schema or a configuration file")
    if keys - {"config", "frames"} == {"data", "layout"} and isinstance(document["layout"], dict):
        return not_data("a chart")  # Plotly's.
    # Their values come in one run, or under keys that number the codes of each dimension.
    holders = (document, *(value for value in document.values() if isinstance(value, dict)))
    for holder in holders:
        if _is_json_stat(holder):
            return unsupported("a statistical cube in JSON-stat")
        if _is_sdmx(holder):
            return unsupported("a statistical cube in SDMX")
    return None


def _is_table_schema(document: Record) -> bool:
    """Frictionless's, which describes a table and holds none of its rows."""
    fields = document.get("fields")
    if not (isinstance(fields, list) and fields and document.keys() <= _TABLE_SCHEMA_KEYS):
        return False
    return isinstance(fields[0], dict) and {"name", "type"} <= fields[0].keys()


def _has_cell_types(cells: Json) -> bool:
    return isinstance(cells, list) and bool(cells) and isinstance(cells[0], dict) and "cell_type" in cells[0]


def _is_json_stat(holder: Record) -> bool:
    dimensions = holder.get("dimension")
    if holder.get("class") == "collection":
        return "link" in holder
    return isinstance(dimensions, dict) and any(
        isinstance(one, dict) and "category" in one for one in dimensions.values()
    )


def _is_sdmx(holder: Record) -> bool:
    sets = holder.get("dataSets")
    return isinstance(sets, list) and any(
        isinstance(one, dict) and one.keys() & {"series", "observations"} for one in sets
    )


def _lists_files(entries: Json) -> bool:
    def is_file(entry: Json) -> bool:
        places = [entry.get(key) for key in _LOCATION_KEYS] if isinstance(entry, dict) else [entry]
        return any(isinstance(place, str) and (STORAGE_URL(place) or _DATA_FILE(place)) for place in places)

    return isinstance(entries, list) and bool(entries) and all(map(is_file, entries[:-1] or entries))
