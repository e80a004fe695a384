"""The tables in a sample of JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, zip_longest

from msgspec.structs import replace

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.errors import EmptyFile, not_data
from catalog_gui.formats.json import layouts
from catalog_gui.formats.json.amounts import size_of
from catalog_gui.formats.json.doubts import doubts_of_document
from catalog_gui.formats.json.layouts import JsonLayout
from catalog_gui.formats.json.other_documents import refusal_of_document
from catalog_gui.formats.json.parsing import (
    FEWEST_RECORDS,
    Damaged,
    JsonStream,
    ShortenedList,
    documents_of,
    json_decoder,
    path_of,
    steps_of,
    unshortened,
)
from catalog_gui.formats.json.uniform_lines import uniform_columns
from catalog_gui.formats.layout.header import find_header
from catalog_gui.formats.limits import RECORDS_OF_A_LATE_LIST, check_columns
from catalog_gui.formats.text.encoding import ASCII
from catalog_gui.formats.text.head_and_tail import Sample
from catalog_gui.formats.treatment import Ledger, Treatment, recording
from catalog_gui.formats.values.cells import cell_text
from catalog_gui.formats.values.columns import TypedColumns
from catalog_gui.formats.values.keys import personal_keys
from catalog_gui.formats.values.nested import Json, type_json, type_json_columns
from catalog_gui.model.dialect import JsonDialect
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType, Schema
from catalog_gui.model.settings import Classifier, Placement

_TAIL_ATTEMPTS = 30
_HEADER_PROBE_ROWS = 20
_ENDS_WITH_ARRAYS = re.compile(r"\]\s*\][^\[\]]*\Z").search
_LIST_OF_OBJECTS = re.compile(r"\[\s*\{").search
_shared_dialect = lru_cache(maxsize=1024)(JsonDialect)


def read_json(sample: Sample, stated: Classifier, *, lines: bool = False) -> tuple[Table, ...]:
    """With `lines`, a single object is a record, whatever lists it holds."""
    if not stated.records and (table := _table_of_uniform_lines(sample, stated)):
        return (table,)
    with recording(Ledger()) as parsing:
        while not (found := _find_records(sample, stated, lines)):
            sample.grow(b",[{")
    tables = tuple(table for layout in found if (table := _table(sample, layout, stated)).schema.fields)
    if not tables:
        raise EmptyFile
    if sample.is_nearly_whole and any(map(_lacks_a_type, tables)):
        sample.grow(b",[{")
        return read_json(sample, stated, lines=lines)
    if any(treatment is Treatment.REPEATED_KEY for treatment, *_ in parsing.counts):
        return tuple(replace(table, repeats_keys=True) for table in tables)
    return tables


def _lacks_a_type(table: Table) -> bool:
    """In a document's sample. Reading its rows would not tell what nests there."""
    is_a_document = isinstance(table.dialect, JsonDialect) and table.dialect.layout != "lines"
    return is_a_document and any(field.type is FieldType.NULL for field in table.schema.fields)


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


def _table_of_uniform_lines(sample: Sample, stated: Classifier) -> Table | None:
    if sample.encoding not in (ASCII, "utf-8"):
        return None
    data = sample.head
    if not sample.complete:
        data = data[: data.rfind(b"\n") + 1] + sample.tail.partition("\n")[2].encode()
    if not (columns := uniform_columns(data)):
        return None
    schema, spellings, _, doubts = type_json_columns(columns, stated, uniform=True)
    dialect = _shared_dialect(sample.encoding, sample.compression, spellings=spellings)
    seen = len(next(iter(columns.values())))
    count, estimate = (seen, None) if sample.complete else (None, sample.estimate(seen))
    return Table("json", schema, count, estimate, dialect, sampled=not sample.complete, doubts=doubts)


def _table(sample: Sample, layout: JsonLayout, stated: Classifier) -> Table:
    items = _items_of(layout)
    kinds = set(map(type, items))
    positional = bool(items or layout.column_names) and kinds <= {list}
    header_rows = damaged = 0
    if positional:
        typed, header_rows = _positional_schema(items, layout, stated)
        seen = len(items)
    else:
        if layout.name == "geojson" or kinds != {dict}:
            damaged = sum(isinstance(item, Damaged) for item in items)
            kept: Iterator[Json] = ({} if isinstance(item, Damaged) else item for item in items)
            items = list(layouts.as_records(kept, layout.name))
        typed, seen = type_json(items, stated), len(items)
    path = stated.records or (path_of(layout.steps) if layout.steps else None)
    dialect = _shared_dialect(
        sample.encoding, sample.compression, layout.name, path, positional, header_rows, typed.spellings
    )
    count = seen if sample.complete else _outlined_count(layout)
    return Table(
        "json",
        typed.schema,
        None if count is None else count - header_rows,
        _estimate(sample, layout, seen - header_rows) if count is None else None,
        dialect,
        layout.sheet,
        sampled=not sample.complete,
        lone_object=layout.name == "object",
        full_of_figures=layout.name == "object" and layouts.is_plainly_data(layout.content),
        damaged_rows=damaged,
        doubts=typed.doubts if stated.format else layout.doubts + typed.doubts,
    )


def _items_of(layout: JsonLayout) -> list[Json]:
    content = unshortened(layout.content)
    if isinstance(content, list):
        return content
    if layout.name in layouts.KEYED_LAYOUTS:
        label = layouts.label_for(content) if layout.name == "index" else None
        return list(layouts.keyed_records(content.items(), label))
    return layouts.records_of_document(content, layout.name)


def _outlined_count(layout: JsonLayout) -> int | None:
    """The exact count, where an outline of the whole document tells it."""
    content, total = layout.content, getattr(layout.content, "total", None)
    if total is None or isinstance(content, list):
        return total
    if layout.name == "object":
        return 1
    if layout.name in layouts.KEYED_LAYOUTS:
        lists = [
            one for one in content.values() if isinstance(one, list) and one and isinstance(one[0], dict)
        ]
        if lists and total > len(content):
            return None
        return int(total + sum(size_of(items) - 1 for items in lists))
    columns = layouts.lists_of_columns(content) if layout.name == "lists" else content
    return size_of(content["data"] if layout.name == "split" else next(iter(columns.values())))


def _estimate(sample: Sample, layout: JsonLayout, seen: int) -> int | None:
    if not hasattr(layout.content, "total"):
        return sample.estimate(seen, in_tail=layout.has_tail)
    return seen * size_of(layout.content) // len(layout.content) if layout.content.total else None


def _find_records(sample: Sample, stated: Classifier, lines: bool) -> list[JsonLayout] | None:
    """None when the sample is too small to tell."""
    documents, opened = documents_of(sample.text, cut=not sample.complete)
    if stated.records:
        return _stated_records(stated.records, documents, opened, sample)
    if len(documents) > 1 or (
        documents and (lines or not sample.complete) and isinstance(documents[0], dict)
    ):
        if not all(isinstance(document, dict | list) for document in documents):
            raise Unreadable("it is not valid JSON")
        layout = JsonLayout("lines", documents)
        if all(isinstance(one, list) and all(isinstance(item, dict) for item in one) for one in documents):
            layout = JsonLayout("array", [item for one in documents for item in one])  # They were appended.
        if not layout.content:
            return [layout] if sample.complete else None
        last = _tail_items(sample.tail, layout) if sample.tail else []
        return [layout._replace(content=layout.content + last, has_tail=bool(last))]
    document = documents[0] if documents else opened
    if not isinstance(document, dict | list):
        if sample.complete:
            raise not_data("a single JSON value") if documents else EmptyFile()
        return None
    if sample.complete:
        return _layouts_of(document)
    return None if lines and isinstance(document, dict) else _layouts_of_large(sample, document)


def _layouts_of(document: Json) -> list[JsonLayout]:
    if refusal := refusal_of_document(document):
        raise refusal
    found = layouts.layouts_of(document)
    doubts = doubts_of_document(document, found)
    return [found[0]._replace(doubts=doubts), *found[1:]] if doubts else found


def _layouts_of_large(sample: Sample, opened: Json) -> list[JsonLayout] | None:
    """Both its ends will do if they show one list that fills it. Otherwise it is read through."""
    layout, *others = _layouts_of(opened)
    if isinstance(layout.content, list) and not others and _is_open(opened, layout):
        is_plainly_alone = isinstance(opened, list) or layout.name == "geojson"
        if len(layout.content) >= FEWEST_RECORDS - (not sample.can_grow):
            last = _tail_items(sample.tail, layout)
            ends_with_it = last or (isinstance(layout.content[0], list) and _ENDS_WITH_ARRAYS(sample.tail))
            # Two lists of like records look like one from their ends, but are rare under "data".
            is_likely_alone = ends_with_it and layout.is_under_a_wrapper_key and not _is_json_api(layout)
            is_taken_to_be = sample.is_huge and (
                ends_with_it or (not sample.tail and layout.is_under_a_wrapper_key)
            )
            if is_plainly_alone or is_likely_alone or is_taken_to_be:
                sample.is_partly_searched = not (is_plainly_alone or is_likely_alone)
                return [layout._replace(content=layout.content[:-1] + last, has_tail=bool(last))]
        elif is_plainly_alone:
            return None
    if isinstance(opened, list):
        return None
    text = sample.read_through()
    stream = JsonStream(iter(text))
    outline = stream.outline()
    if stream.goes_on() and outline.total is not None:  # It is the first of JSON Lines with long records.
        return None
    if outline.total is None and not text.was_cut:
        raise Unreadable("its JSON is cut short")
    return _layouts_of(outline)


def _is_json_api(layout: JsonLayout) -> bool:
    """Its `data` and its `included` have records with the same keys."""
    return isinstance(layout.content[0], dict) and layout.content[0].keys() >= {"type", "id", "attributes"}


def _is_open(opened: Json, layout: JsonLayout) -> bool:
    """Whether the head of the document ends within this list."""
    for step in layout.steps:
        if isinstance(opened, dict) and step != next(reversed(opened)):
            return False
        opened = opened[step]
    return True


def _stated_records(
    path: str, documents: list[Json], opened: Json, sample: Sample
) -> list[JsonLayout] | None:
    items = [item for document in documents for item in matches_of(path, document)]
    if opened and (steps_of(path) is not None or not sample.can_grow):
        items += matches_of(path, unshortened(opened))[:-1]
    if items:
        return [JsonLayout("wrapped", items)]
    if not sample.complete and (steps := steps_of(path)) is not None:
        if items := list(islice(JsonStream(sample.whole_text()).items(steps), RECORDS_OF_A_LATE_LIST)):
            return [JsonLayout("wrapped", ShortenedList(items))]
    elif sample.can_grow:
        return None
    raise Unreadable("it has nothing where the classifier says that the records are")


def _tail_items(tail: str, layout: JsonLayout) -> list[Json]:
    """The last records, found by trying the places where one seems to start. None if another list follows."""
    first = layout.content[0]
    if layout.name == "lines" and (start := tail.find("\n{" if isinstance(first, dict) else "\n[")) >= 0:
        with suppress(Unreadable):
            return documents_of(tail[start + 1 :], cut=False)[0]
    if layout.name == "lines" or not first or not isinstance(first, dict):
        return []
    key = re.escape(json.dumps(next(iter(first)), ensure_ascii=False))
    for opening in islice(re.finditer(rf",\s*(?=\{{\s*{key})", tail), _TAIL_ATTEMPTS):
        text = "[" + tail[opening.end() :]
        with suppress(ValueError, RecursionError):
            items, end = json_decoder(exact=True, thorough=False).raw_decode(text)
            rest = text[end:]
            # A list within a record would leave more brackets to close.
            if rest.count("]") == rest.count("[") and rest.count("}") - rest.count("{") == len(layout.steps):
                is_the_same = isinstance(items[0], dict) and 2 * len(first.keys() & items[0]) > len(first)
                return list(items) if not layout.steps or (is_the_same and not _LIST_OF_OBJECTS(rest)) else []
    return []


def _positional_schema(rows: list[Json], layout: JsonLayout, stated: Classifier) -> tuple[TypedColumns, int]:
    """Of records that are arrays, with the number of header rows."""
    names, header_rows = layout.column_names, 0
    if not names and len(rows) > 1 and rows[0] and all(isinstance(cell, str) for cell in rows[0]):
        texts = [[cell_text(cell) for cell in row] for row in rows[:_HEADER_PROBE_ROWS]]
        if find_header(texts, Placement(skip_rows=0, header=stated.header)).header_rows:
            names, header_rows = tuple(rows[0]), 1
    width = max(len(names), *map(len, rows), 0)
    check_columns(width)
    personal = personal_keys(names)
    written = tuple("" if name in personal else name for name in names) + ("",) * (width - len(names))
    keys = field_names(written)
    columns = [*zip_longest(*rows[header_rows:]), *[(None,)] * width]
    typed = type_json_columns(dict(zip(keys, columns, strict=False)), stated)
    fields = tuple(
        replace(field, physical_name=name.encode(errors="backslashreplace").decode())
        for field, name in zip(typed.schema.fields, written, strict=True)
    )
    return typed._replace(schema=Schema(fields, has_names=bool(names))), header_rows
