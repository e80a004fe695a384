"""The table in a sample of JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from msgspec.structs import replace

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.errors import EmptyFile, not_data
from catalog_gui.formats.json import layouts
from catalog_gui.formats.json.layouts import Layout
from catalog_gui.formats.json.parsing import Damaged, documents_of, path_of, steps_of
from catalog_gui.formats.layout.header import find_header
from catalog_gui.formats.limits import SAMPLE_STEP_BYTES, check_columns
from catalog_gui.formats.text.head_and_tail import Sample
from catalog_gui.formats.values.cells import cell_text
from catalog_gui.formats.values.columns import TypedColumns
from catalog_gui.formats.values.nested import Json, Record, type_json
from catalog_gui.model.dialect import JsonDialect
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Classifier, Placement

_TAIL_ATTEMPTS = 30
_shared_dialect = lru_cache(maxsize=1024)(JsonDialect)


def read_json(sample: Sample, stated: Classifier, *, lines: bool = False) -> Table:
    """With `lines`, a single object is a record, whatever lists it holds."""
    while not (found := _find_records(sample, stated, lines)):
        sample.grow(b",[{")
    if not stated.records:
        found = _with_tail(sample, stated, *found)
    layout, items = found
    positional = bool(items or layout.column_names) and set(map(type, items)) <= {list}
    header_rows = damaged = 0
    if positional:
        typed, header_rows = _positional_schema(items, layout, stated)
        count = len(items) - header_rows
    else:
        plain = layout.name != "geojson" and set(map(type, items)) == {dict}
        kept: Iterator[Json] = ({} if isinstance(item, Damaged) else item for item in items)
        records = items if plain else list(layouts.as_records(kept, layout.name))
        typed = type_json(records, stated)
        count = len(records)
        damaged = 0 if plain else sum(isinstance(item, Damaged) for item in items)
    schema, spellings, _, doubts = typed
    if not schema.fields:
        raise EmptyFile
    path = stated.records or (path_of(layout.steps) if layout.steps else None)
    dialect = _shared_dialect(
        sample.encoding, sample.compression, layout.name, path, positional, header_rows, spellings
    )
    if sample.complete:
        is_lone = layout.name == "object"
        return Table(
            "json", schema, count, None, dialect, lone_object=is_lone, damaged_rows=damaged, doubts=doubts
        )
    return Table(
        "json",
        schema,
        None,
        sample.estimate(count),
        dialect,
        sampled=True,
        damaged_rows=damaged,
        doubts=doubts,
    )


def matches_of(path: str, document: Json) -> list[Json]:
    """The records that a classifier's JSONPath picks. It may name their list, or its items."""
    import jsonpath

    try:
        found = jsonpath.findall(path, document) if isinstance(document, dict | list) else []
    except jsonpath.JSONPathError as error:
        raise Unreadable("the classifier's records are not a valid JSONPath") from error
    if path.endswith("*]"):
        return found
    return [item for match in found for item in (match if isinstance(match, list) else [match])]


def _find_records(sample: Sample, stated: Classifier, lines: bool) -> tuple[Layout, list[Json]] | None:
    """None when the sample is too small to tell."""
    documents, partial = documents_of(sample.text, cut=not sample.complete)
    if stated.records:
        return _stated_records(stated.records, documents, partial, sample)
    if len(documents) > 1 or (
        documents and (lines or not sample.complete) and isinstance(documents[0], dict)
    ):
        if not all(isinstance(document, dict | list) for document in documents):
            raise Unreadable("it is not valid JSON")
        if all(isinstance(one, list) and all(isinstance(item, dict) for item in one) for one in documents):
            items = [item for document in documents for item in document]  # Arrays that were appended.
            return (Layout("array"), items) if items or sample.complete else None
        return Layout("lines"), documents
    document = documents[0] if documents else partial
    if not isinstance(document, dict | list):
        if sample.complete:
            raise not_data("a single JSON value") if documents else EmptyFile()
        return None
    if refusal := layouts.refusal_of_document(document):
        raise refusal
    layout = layouts.layout_of(document, cut=not documents)
    if layout is None:
        return None
    if layout.items is None:
        return layout, layouts.records_of_document(document, layout.name)
    if sample.complete:
        return layout, layout.items
    return (layout, layout.items[:-1]) if len(layout.items) > 2 - (not sample.can_grow) else None


def _stated_records(
    path: str, documents: list[Json], partial: Json, sample: Sample
) -> tuple[Layout, list[Json]] | None:
    items = [item for document in documents for item in matches_of(path, document)]
    if partial and (steps_of(path) is not None or not sample.can_grow):
        items += matches_of(path, partial)[:-1]
    if items:
        return Layout("wrapped"), items
    if sample.can_grow:
        return None
    raise Unreadable("it has nothing where the classifier says that the records are")


def _with_tail(
    sample: Sample, stated: Classifier, layout: Layout, items: list[Json]
) -> tuple[Layout, list[Json]]:
    if not sample.tail:
        return layout, items
    last = _tail_items(sample.tail, layout, items[0])
    if not last and layouts.may_be_preamble(layout) and len(sample.head) < SAMPLE_STEP_BYTES:
        sample.grow(b"")
        if found := _find_records(sample, stated, lines=False):
            return _with_tail(sample, stated, *found)
    return layout, items + last


def _tail_items(tail: str, layout: Layout, first: Json) -> list[Json]:
    """The last records, found by trying the places where one seems to start."""
    if layout.name == "lines" and (start := tail.find("\n{" if isinstance(first, dict) else "\n[")) >= 0:
        with suppress(Unreadable):
            return documents_of(tail[start + 1 :], cut=False)[0]
    if layout.name == "lines" or not first or not isinstance(first, dict):
        return []
    key = re.escape(json.dumps(next(iter(first)), ensure_ascii=False))
    for opening in islice(re.finditer(rf",\s*(?=\{{\s*{key})", tail), _TAIL_ATTEMPTS):
        text = "[" + tail[opening.end() :]
        with suppress(ValueError, RecursionError):
            items, end = json.JSONDecoder(strict=False).raw_decode(text)
            rest = text[end:]
            # A list within a record would leave more brackets to close.
            if rest.count("]") == rest.count("[") and rest.count("}") - rest.count("{") == len(layout.steps):
                return list(items)
    return []


def _positional_schema(rows: list[Json], layout: Layout, stated: Classifier) -> tuple[TypedColumns, int]:
    """Of records that are arrays, with the number of header rows."""
    names, header_rows = layout.column_names, 0
    if not names and len(rows) > 1 and rows[0] and all(isinstance(cell, str) for cell in rows[0]):
        texts = [[cell_text(cell) for cell in row] for row in rows[:20]]
        if find_header(texts, Placement(skip_rows=0, header=stated.header)).header_rows:
            names, header_rows = tuple(rows[0]), 1
    width = max(len(names), *map(len, rows), 0)
    check_columns(width)
    written = names + ("",) * (width - len(names))
    keys = field_names(written)
    records: list[Record] = [dict(zip(keys, row, strict=False)) for row in rows[header_rows:]]
    if max(map(len, records), default=0) < width:
        records.append(dict.fromkeys(keys))
    typed = type_json(records, stated)
    fields = tuple(
        replace(field, physical_name=name.encode(errors="backslashreplace").decode())
        for field, name in zip(typed.schema.fields, written, strict=True)
    )
    return typed._replace(schema=Schema(fields, has_names=bool(names))), header_rows
