"""The rows of one of a database's tables."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any, BinaryIO

import pyarrow as pa

from catalog_gui.formats.arrow.rows import BATCH_BYTES, BATCH_ROWS, CHANGED, union_text
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.sqlite.database import opened
from catalog_gui.formats.sqlite.tables import row_bytes, stored_columns, stored_rows, type_of
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType

_AS_THEY_ARE = {
    FieldType.INTEGER: pa.int64(),
    FieldType.FLOAT: pa.float64(),
    FieldType.BINARY: pa.binary(),
    FieldType.NULL: pa.null(),
}


def sqlite_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> Iterator[pa.RecordBatch]:
    fields, name = table.schema.fields, table.sheet or ""
    names = [field.physical_name for field in fields]
    with opened(file, origin) as (database, _):
        if [column[0] for column in stored_columns(database, name)] != names:
            raise Unreadable(CHANGED)
        rows, size = [], 0
        for row in stored_rows(database, name, names):
            rows.append(row)
            size += row_bytes(row)
            if len(rows) == BATCH_ROWS or size >= BATCH_BYTES:
                yield _batch(rows, fields)
                rows, size = [], 0
        if rows:
            yield _batch(rows, fields)


def _batch(rows: list[tuple[Any, ...]], fields: tuple[Field, ...]) -> pa.RecordBatch:
    arrays = [_array(values, field) for values, field in zip(zip(*rows, strict=True), fields, strict=True)]
    return pa.RecordBatch.from_arrays(arrays, [field.name for field in fields])


def _array(values: Sequence[Any], field: Field) -> pa.Array:
    kind = type_of(values, field.type)
    if kind is FieldType.DECIMAL:
        with suppress(pa.ArrowInvalid, TypeError):  # SQLite holds a value to no number of digits.
            exact = [None if value is None else Decimal(repr(value)) for value in values]
            return pa.array(exact, pa.decimal128(field.precision or 38, field.scale or 0))
        kind = type_of(values, FieldType.FLOAT)
    if kind in _AS_THEY_ARE:
        return pa.array(values, _AS_THEY_ARE[kind])
    if kind is FieldType.BOOLEAN:
        return pa.array([None if value is None else bool(value) for value in values], pa.bool_())
    if kind is FieldType.DATE:
        return pa.array([value and date.fromisoformat(value) for value in values], pa.date32())
    if kind is FieldType.TIMESTAMP:
        moments = [value and datetime.fromisoformat(value) for value in values]
        zone = "UTC" if any(moment and moment.tzinfo for moment in moments) else None
        return pa.array(moments, pa.timestamp("us", zone))
    return pa.array([None if value is None else union_text(value) for value in values], pa.string())
