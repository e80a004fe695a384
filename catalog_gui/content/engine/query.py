"""Runs a user's SELECT over loaded tables. Its result is a loaded table too."""

import math
import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa

from catalog_gui.content.arrays.as_text import as_text, plain_values
from catalog_gui.content.arrays.widening import field_type, fitted, storable_type
from catalog_gui.content.engine import statement as complaints
from catalog_gui.content.engine.connection import Batches, locked
from catalog_gui.content.engine.statement import Statement
from catalog_gui.content.engine.storage import TableReader, TableWriter, reading
from catalog_gui.content.engine.table import PROVENANCE, HeldTable, LoadedTable, TableColumn
from catalog_gui.content.workers.inside import memory_bound
from catalog_gui.content.workers.outside import LentFile, OutOfMemory
from catalog_gui.formats.column_names import field_names
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.types import NESTED, NUMBERS
from catalog_gui.model.wording import size_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

PROCESS_BYTES = 750 * 10**6
# A result, and what the engine spills, may each take this much disk, and so many times its tables' size more.
DISK_BYTES, _TIMES_ITS_TABLES = 10**9, 3
_ROWS_OF_A_PIECE = 2**15
# Arrow has no plain type for these, or none that keeps their meaning.
_SPELT_BY_THE_ENGINE = re.compile(
    r"\b(INTERVAL|UNION|BIT|BIGNUM|VARIANT|GEOMETRY|UHUGEINT|TYPE|TIME WITH TIME ZONE)\b"
)
# Readers give nested values of JSON and XML as text. In the engine's type for it, `place.town` works.
_HAVE_PARTS = (FieldType.STRUCT, FieldType.LIST, FieldType.MAP)
_AS_JSON = "coalesce(try_cast({0} AS JSON), to_json({0}))"
_JSON = msgspec.json.Encoder(decimal_format="number")


def run_query(
    statement: Statement, tables: Mapping[str, HeldTable], out: LentFile, spill: Path | None
) -> Generator[Progress, None, LoadedTable]:
    import duckdb

    yield Progress("Running the query")
    room = DISK_BYTES + _TIMES_ITS_TABLES * sum(held.table.size for held in tables.values())
    with ExitStack() as stack:
        readers = {name: stack.enter_context(reading(held)) for name, held in tables.items()}
        file = stack.enter_context(out.opened())
        stack.enter_context(memory_bound(PROCESS_BYTES))
        connection = stack.enter_context(locked(spill=spill, most_spilled=room))
        try:
            refusals = [
                each for name in readers for each in _offer(connection, name, readers[name], statement)
            ]
            relation = connection.sql(statement.sql)
        except duckdb.Error as error:
            raise UserError(complaints.before_any_row(error, statement.sql)) from None
        names, writer, rows = field_names(relation.columns), TableWriter(file, out.folder), 0
        try:
            batches = _in_plain_types(relation).to_arrow_reader(_ROWS_OF_A_PIECE)
            kinds = [storable_type(kind) for kind in batches.schema.types]
            for batch in batches:
                writer.add_arrays(list(map(fitted, batch.columns, kinds)), len(batch))
                yield Progress("Running the query", rows := rows + len(batch), None, "rows")
                if file.tell() > room:
                    raise UserError(
                        f"The result is larger than {size_text(room)}; narrow it, or add a LIMIT."
                    )
        except (duckdb.Error, pa.ArrowException, OSError, MemoryError) as error:
            if complaints.is_out_of_memory(error):
                raise OutOfMemory from None
            said = complaints.message_of(error)
            raise UserError(
                said if said in refusals else complaints.among_rows(error, statement.sql)
            ) from None
    types = list(map(field_type, kinds))
    columns = [
        TableColumn(Field(name, name, type, ""), type) for name, type in zip(names, types, strict=True)
    ]
    return writer.table(columns, kinds)


def _offer(
    connection: "DuckDBPyConnection", name: str, reader: TableReader, statement: Statement
) -> list[str]:
    """Makes a table known by that name. Returns the sentences with which its masked columns refuse.

    A masked column is absent unless it is named. Then it fails: absent, the name could silently mean another
    table's column, and null would give wrong counts.
    """
    places, selected, refusals = [], [], []
    for place, column in enumerate(reader.table.columns):
        is_named = column.field.shown_name.lower() in statement.columns
        if not (column.masked and reader.table.blanked):
            if is_named or column.origin not in PROVENANCE:
                is_json = column.type in _HAVE_PARTS and pa.types.is_string(reader.kinds[place])
                value = _AS_JSON.format(f"c{place}") if is_json else f"c{place}"
                selected.append(f"{value} AS {_identifier(column.field.shown_name)}")
                places.append(place)
        elif is_named:
            refusals.append(f"{column.field.shown_name} of {name} is masked; leave it out, or unmask it.")
            failing = "error('{}')".format(refusals[-1].replace("'", "''"))
            selected.append(f"{failing}::VARCHAR AS {_identifier(column.field.shown_name)}")
    if not places:
        raise UserError(f"{name} has no column that is not masked.")

    def chunks() -> Iterator[list[pa.Array]]:
        return (list(map(_for_the_engine, arrays)) for arrays in reader.each_chunk(places))

    kinds = [_for_the_engine(pa.nulls(0, reader.kinds[place])).type for place in places]
    rows = f"rows_{id(reader)}"
    connection.register(rows, Batches([f"c{place}" for place in places], kinds, chunks))
    connection.sql(f"CREATE TEMP VIEW {_identifier(name)} AS SELECT {', '.join(selected)} FROM {rows}")
    return refusals


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", " ") + '"'


def _for_the_engine(values: pa.Array) -> pa.Array:
    is_too_wide = pa.types.is_decimal256(values.type)
    return as_text(values) if is_too_wide or pa.types.is_null(values.type) else values


def _in_plain_types(relation: "DuckDBPyRelation") -> "DuckDBPyRelation":
    casts = ["::VARCHAR" if _SPELT_BY_THE_ENGINE.search(str(kind)) else "" for kind in relation.types]
    if not any(casts):
        return relation
    return relation.project(", ".join(f"#{number}{cast}" for number, cast in enumerate(casts, 1)))


def json_rows(held: HeldTable) -> Generator[bytes, None, None]:
    """Piece by piece: a JSON array for each row, with commas between them."""
    with reading(held) as reader:
        for arrays in reader.each_chunk(range(len(reader.kinds))):
            yield b",\n    ".join(map(_JSON.encode, zip(*map(_json_values, arrays), strict=True)))


def _json_values(values: pa.Array) -> Sequence[object]:
    plain = plain_values(values)
    return list(map(_finite, plain)) if field_type(values.type) in NUMBERS | NESTED else plain


def _finite(value: object) -> object:
    """JSON has no NaN and no infinity, so they come as text."""
    if isinstance(value, float | Decimal):
        return value if math.isfinite(value) else str(float(value))
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    return list(map(_finite, value)) if isinstance(value, list) else value


def text_rows(held: HeldTable) -> Generator[list[tuple[str | None, ...]], None, None]:
    with reading(held) as reader:
        for arrays in reader.each_chunk(range(len(reader.kinds))):
            yield list(zip(*(as_text(values).to_pylist() for values in arrays), strict=True))
