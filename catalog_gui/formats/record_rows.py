"""Streams the records of JSON and XML as rows. What nests comes as JSON text."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import reduce
from itertools import chain, islice, repeat
from math import isnan
from operator import getitem
from types import NoneType
from typing import BinaryIO

import pyarrow

from catalog_gui.formats import limits
from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.json import layouts as json_layouts
from catalog_gui.formats.json.parsing import DAMAGED_KEY, Damaged, JsonStream, documents_of, steps_of
from catalog_gui.formats.json.tables import matches_of
from catalog_gui.formats.text.encoding import text_chunks
from catalog_gui.formats.treatment import in_column, report_misplaced
from catalog_gui.formats.values.hints import NO_HINT
from catalog_gui.formats.values.infer import date_type
from catalog_gui.formats.values.keys import personal_keys
from catalog_gui.formats.values.nested import FOLDED_KEY, Json, Record, folded, key_of, name_of
from catalog_gui.formats.values.to_arrow import convert, null_words_of
from catalog_gui.model.dialect import JsonDialect, XmlDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_STORED_AS: dict[FieldType, tuple[set[type], pyarrow.DataType]] = {
    FieldType.BOOLEAN: ({bool, NoneType}, pyarrow.bool_()),
    FieldType.INTEGER: ({int, NoneType}, pyarrow.int64()),
    FieldType.FLOAT: ({int, float, NoneType}, pyarrow.float64()),
}
_NESTED: dict[type, FieldType] = {list: FieldType.LIST, dict: FieldType.STRUCT}
_SPELT_OUT = b"spelt_out"


class _Meter:
    """Counts the text that has been read, so that long records make shorter batches."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self.characters = 0

    def __iter__(self) -> Iterator[str]:
        for chunk in self._chunks:
            self.characters += len(chunk)
            yield chunk


def record_rows(
    file: BinaryIO, table: Table, dialect: JsonDialect | XmlDialect
) -> Iterator[pyarrow.RecordBatch]:
    meter = _Meter(text_chunks(file, dialect.compression, dialect.encoding))
    fields = table.schema.fields
    keys = list(map(key_of, fields))
    if isinstance(dialect, XmlDialect):
        from catalog_gui.formats.xml.parsing import records_at

        records = records_at(dialect.record_path, meter, anywhere=dialect.anywhere)
    elif dialect.positional:
        keys = [field.name for field in fields]
        records = _positional_records(
            islice(_json_items(iter(meter), table, dialect), dialect.header_rows, None), keys
        )
    else:
        records = json_layouts.as_records(_json_items(iter(meter), table, dialect), dialect.layout)
    xml = isinstance(dialect, XmlDialect)
    null_words = null_words_of(table, dialect.null_words if isinstance(dialect, XmlDialect) else ())
    for part in _parts(records, meter, len(fields)):
        for place, record in enumerate(part):
            if isinstance(record, Damaged):
                report_misplaced(place, None)
        part, extra = _with_unseen_keys(part, keys)
        limits.check_columns(len(keys) + len(extra))
        names = field_names([*(field.name for field in fields), *(name_of(key, xml) for key in extra)])
        types = chain((field.type for field in fields), repeat(FieldType.NULL))
        spellings = chain(dialect.spellings, repeat(""))
        columns, described = [], []
        for key, name, type, spelling in zip(keys + extra, names, types, spellings, strict=False):
            values = [record.get(key) for record in part]
            with in_column(name):
                columns.append((_xml_column if xml else _json_column)(values, type, spelling, null_words))
            described.append(pyarrow.field(name, columns[-1].type, metadata=_nesting(values)))
        yield pyarrow.RecordBatch.from_arrays(columns, schema=pyarrow.schema(described))


def spelt_out_type(field: pyarrow.Field) -> FieldType:
    """What the texts of a batch's column stand for."""
    return FieldType((field.metadata or {}).get(_SPELT_OUT, b"string").decode())


def _nesting(values: list[Json]) -> dict[bytes, str] | None:
    """A column's metadata, if its values are all lists or all objects."""
    kinds = (type(value) for value in values if value is not None)
    first = next(kinds, NoneType)
    is_nested = first in _NESTED and all(kind is first for kind in kinds)
    return {_SPELT_OUT: _NESTED[first].value} if is_nested else None


def _with_unseen_keys(part: list[Record], keys: list[str]) -> tuple[list[Record], list[str]]:
    """Keys that the schema lacks make further columns, unless they are data."""
    known = set(keys)
    unseen = [key for key in dict.fromkeys(chain.from_iterable(part)) if key not in known]
    strays = set(unseen) - {DAMAGED_KEY} if FOLDED_KEY in known else personal_keys(tuple(unseen))
    if not strays:
        return part, unseen
    extra = [key for key in (*unseen, FOLDED_KEY) if key not in strays and key not in known]
    return [folded(record, strays) for record in part], extra


def _parts(records: Iterator[Record], meter: _Meter, width: int) -> Iterator[list[Record]]:
    part: list[Record] = []
    most = max(limits.BATCH_CELLS // 4 // width, 1)
    size, start = min(limits.FIRST_BATCH_ROWS, most), 0
    for record in records:
        part.append(record)
        if len(part) >= size or meter.characters - start > 4 * limits.MB:
            yield part
            part, size, start = [], most, meter.characters
    if part:
        yield part


def _json_items(chunks: Iterator[str], table: Table, dialect: JsonDialect) -> Iterator[Json]:
    if dialect.layout in json_layouts.KEYED_LAYOUTS:
        route = steps_of(dialect.records or "") or ()
        members = (
            JsonStream(chunks).items(route, keyed=True)
            if table.sampled
            else reduce(getitem, route, _documents(chunks)[0]).items()
        )
        label = table.schema.fields[0].physical_name if dialect.layout == "index" else None
        yield from json_layouts.keyed_records(members, label)
        return
    steps = () if dialect.layout == "array" else steps_of(dialect.records) if dialect.records else None
    if table.sampled and steps is not None:
        yield from JsonStream(chunks).items(steps)
        return
    documents = JsonStream(chunks).documents() if table.sampled else _documents(chunks)
    for document in documents:
        if dialect.records:
            yield from matches_of(dialect.records, document)
        elif dialect.layout in json_layouts.WHOLE_DOCUMENT_LAYOUTS:
            yield from json_layouts.records_of_document(document, dialect.layout)
        else:
            yield from document if dialect.layout == "array" else [document]


def _documents(chunks: Iterator[str]) -> list[Json]:
    return documents_of("".join(chunks).rstrip("\0\x1a"), cut=False, thorough=True)[0]


def _positional_records(rows: Iterator[Json], keys: list[str]) -> Iterator[Record]:
    for row in rows:
        cells = row if isinstance(row, list) else [row]
        names = keys if len(cells) <= len(keys) else field_names(keys + [""] * (len(cells) - len(keys)))
        yield dict(zip(names, cells, strict=False))


def _json_column(
    values: list[Json], wanted: FieldType, spelling: str, nulls: frozenset[str]
) -> pyarrow.Array:
    kinds = set(map(type, values))
    if kinds == {NoneType} and wanted is FieldType.NULL:
        return pyarrow.nulls(len(values))
    candidates = {FieldType.NULL: tuple(_STORED_AS), FieldType.INTEGER: (wanted, FieldType.FLOAT)}
    for candidate in candidates.get(wanted, (wanted,)):
        if candidate in _STORED_AS and kinds <= _STORED_AS[candidate][0]:
            with suppress(ValueError, OverflowError):  # An integer too long for the type.
                return pyarrow.array(values, _STORED_AS[candidate][1])
    if kinds - {str, NoneType}:
        values = [None if type(value) is float and isnan(value) else value for value in values]
    texts = _texts(values)
    if wanted is FieldType.NULL and kinds <= {
        str,
        NoneType,
    }:  # The scan saw no value, so only these can tell.
        kind = date_type([value or "" for value in values], NO_HINT)
        wanted = kind.type if kind and not (kind.spelling or kind.null_words) else wanted
    return (
        texts
        if wanted in (FieldType.STRING, FieldType.NULL) or list in kinds or dict in kinds
        else convert(texts, wanted, spelling, nulls)
    )


def _xml_column(values: list[Json], wanted: FieldType, spelling: str, nulls: frozenset[str]) -> pyarrow.Array:
    if wanted is FieldType.LIST:
        values = [value if type(value) is list or not value else [value] for value in values]
    return convert(_texts(values), wanted, spelling, nulls)


def _dump(value: Json) -> str:
    with suppress(TypeError):  # Somewhere in it is a number that only a Decimal holds.
        return _encode(value)
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, list):
        return f"[{','.join(map(_dump, value))}]"
    return "{" + ",".join(f"{_encode(key)}:{_dump(item)}" for key, item in value.items()) + "}"


def _texts(values: Sequence[Json]) -> pyarrow.Array:
    texts = [value if value is None or type(value) is str else _dump(value) for value in values]
    try:
        return pyarrow.array(texts, pyarrow.string())
    except UnicodeEncodeError:
        return pyarrow.array([text and _whole(text) for text in texts], pyarrow.string())


def _whole(text: str) -> str:
    """JSON can spell half a character, which Arrow can't hold."""
    return text.encode(errors="backslashreplace").decode()
