"""A database's tables. A column may hold any value whatever its declaration says, so rows are sampled."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import groupby
from typing import Any, BinaryIO

import apsw
from msgspec.structs import replace

from catalog_gui.formats.errors import EmptyFile, not_data, unsupported
from catalog_gui.formats.known import SQLITE
from catalog_gui.formats.limits import MB
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.sqlite.bookkeeping import data_tables
from catalog_gui.formats.sqlite.database import AllowanceSpent, StreamFile, opened, quoted
from catalog_gui.formats.stored_schema import named, properties_of, shared_schema
from catalog_gui.formats.values.spellings import MOST_DIGITS
from catalog_gui.model.files import ForeignKey, Table
from catalog_gui.model.schema import Field, FieldType

_SAMPLE_ROWS = 1_000
_SAMPLE_BYTES = 4 * MB
# Counting a table reads all of it, or all of its smallest index.
_BYTES_TO_COUNT_ON_DISK, _BYTES_TO_COUNT_REMOTELY = 128 * MB, 4 * MB
_LEAST_ROW_BYTES = 6  # A pointer, a size, an id and a header.

# By the first that fits. After the usual names come SQLite's own rules for a declared type.
_DECLARED_TYPES = (
    (r"^(MULTI)?(POINT|LINESTRING|POLYGON|CURVE|SURFACE)|^GEOMETRY|BLOB|BINARY", FieldType.BINARY),
    (r"^BOOL|^BIT$", FieldType.BOOLEAN),
    (r"DATETIME|^TIMESTAMP", FieldType.TIMESTAMP),
    (r"^DATE$", FieldType.DATE),
    (r"^(DECIMAL|NUMERIC)\s*\(", FieldType.DECIMAL),
    (r"INT", FieldType.INTEGER),
    (r"CHAR|CLOB|TEXT", FieldType.STRING),
    (r"REAL|FLOA|DOUB", FieldType.FLOAT),
)
_SIZES = re.compile(r"\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d").fullmatch
_ISO_MOMENT = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6}0*)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
).fullmatch
_LITERAL = re.compile(r"'((?:[^']|'')*)'|-?(?:0|[1-9]\d*)(?:\.\d+)?").fullmatch
_LARGEST_EXACT_FLOAT = 2**53


def read_sqlite(file: BinaryIO, origin: FileOrigin = ALONE) -> tuple[Table, ...]:
    is_remote = origin.source is not None and origin.source.bucket_path is not None
    with opened(file, origin) as (database, main):
        names = data_tables(database)
        if not names:
            has_any = database.execute("SELECT 1 FROM sqlite_schema").fetchall()
            raise not_data("a database with no table of data") if has_any else EmptyFile()
        allowance = _BYTES_TO_COUNT_REMOTELY if is_remote else _BYTES_TO_COUNT_ON_DISK
        tables = []
        for name in names:
            table = _table(database, name, names)
            tables.append(_counted(database, main, table, allowance) if table.sampled else table)
        return tuple(tables)


def stored_columns(database: apsw.Connection, table: str) -> list[tuple[Any, ...]]:
    """The name, type, NOT NULL, default and place in the primary key of each, generated ones included."""
    return database.execute(
        'SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_xinfo(?) WHERE hidden != 1', (table,)
    ).fetchall()


def stored_rows(database: apsw.Connection, table: str, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """SQLite stores whatever bytes it is given as text. Those that aren't UTF-8 are written `\\xNN`."""
    columns, done = list(map(quoted, names)), 0
    rest = f"FROM {quoted(table)} NOT INDEXED"  # So that both queries have the same order.
    try:
        for row in database.execute(f"SELECT {', '.join(columns)} {rest}"):
            yield row
            done += 1
    except UnicodeDecodeError:
        database.create_scalar_function("mended", _mended_text, 1)
        mended = (f"iif(typeof({each}) = 'text', mended(CAST({each} AS BLOB)), {each})" for each in columns)
        yield from database.execute(f"SELECT {', '.join(mended)} {rest} LIMIT -1 OFFSET {done}")
    except apsw.SQLError as error:
        raise unsupported("a database that needs an extension of SQLite") from error


def _mended_text(*stored: Any) -> str:
    return bytes(stored[0] or b"").decode(errors="backslashreplace")


def row_bytes(row: tuple[Any, ...]) -> int:
    return sum([len(value) for value in row if isinstance(value, str | bytes)]) + 8 * len(row)


def type_of(values: Sequence[Any], wanted: FieldType) -> FieldType:
    """The wanted type if it holds all the values, or else the narrowest that does."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if not kinds:
        return wanted
    if kinds == {bytes}:
        return FieldType.BINARY
    if kinds == {str}:
        if wanted is FieldType.DATE and _all_parse(present, _ISO_DATE, date):
            return wanted
        if wanted in (FieldType.DATE, FieldType.TIMESTAMP) and _all_parse(present, _ISO_MOMENT, datetime):
            return FieldType.TIMESTAMP
    if not kinds <= {int, float} or wanted is FieldType.STRING:
        return FieldType.STRING
    if wanted is FieldType.DECIMAL or (wanted is FieldType.BOOLEAN and set(present) <= {0, 1}):
        return wanted
    if kinds == {int} and wanted is not FieldType.FLOAT:
        return FieldType.INTEGER
    is_exact = all(isinstance(value, float) or abs(value) <= _LARGEST_EXACT_FLOAT for value in present)
    return FieldType.FLOAT if is_exact else FieldType.STRING


def _all_parse(texts: list[str], is_spelt_so: Any, kind: type[date]) -> bool:
    """Times with a zone and times without can't share a column."""
    try:
        zones = {getattr(kind.fromisoformat(text), "tzinfo", None) is None for text in texts}
    except ValueError:
        return False
    return len(zones) == 1 and all(map(is_spelt_so, texts))


def _table(database: apsw.Connection, name: str, all_names: list[str]) -> Table:
    columns = stored_columns(database, name)
    sample: list[tuple[Any, ...]] = []
    size, is_whole = 0, True
    for row in stored_rows(database, name, [column[0] for column in columns]):
        if len(sample) == _SAMPLE_ROWS or size > _SAMPLE_BYTES:
            is_whole = False
            break
        sample.append(row)
        size += row_bytes(row)
    key = _primary_key(columns)
    notes = _geopackage_notes(database, name)
    fields = named(
        replace(_field(column, [row[place] for row in sample], len(key)), description=notes.get(column[0]))
        for place, column in enumerate(columns)
    )
    shown = {field.physical_name: field.name for field in fields}
    primary_key = tuple(shown[column] for column in key)
    foreign_keys = tuple(_foreign_keys(database, name, shown, all_names))
    return Table(
        SQLITE.name,
        shared_schema(tuple(_with_keys(field, primary_key, foreign_keys) for field in fields)),
        len(sample) if is_whole else None,
        sheet=name,
        sampled=not is_whole,
        primary_key=primary_key,
        foreign_keys=foreign_keys,
    )


def _field(column: tuple[Any, ...], values: list[Any], key_columns: int) -> Field:
    name, declared, not_null, default, place_in_key = column
    upper = declared.upper()
    wanted = next((kind for words, kind in _DECLARED_TYPES if re.search(words, upper)), FieldType.NULL)
    kind = type_of(values, wanted)
    size, scale = (
        (int(number or 0) for number in sizes.groups()) if (sizes := _SIZES.search(upper)) else (0, 0)
    )
    if kind is FieldType.DECIMAL and not _fit_digits(values, size, scale):
        kind = type_of(values, FieldType.FLOAT)
    is_decimal = kind is FieldType.DECIMAL
    is_row_id = place_in_key and key_columns == 1 and upper == "INTEGER"
    literal = _LITERAL(default or "")
    return Field(
        name,
        name,
        kind,
        declared,
        nullable=not (not_null or is_row_id),
        length=size if size and wanted is FieldType.STRING else None,
        precision=size if is_decimal else None,
        scale=scale if is_decimal else None,
        default=literal and (literal[0] if literal[1] is None else json.dumps(literal[1].replace("''", "'"))),
    )


def _with_keys(field: Field, primary_key: tuple[str, ...], foreign_keys: tuple[ForeignKey, ...]) -> Field:
    """As properties, the keys show in the window and in every export that describes fields."""
    targets = [
        f"{key.table}.{key.table_fields[key.fields.index(field.name)]}"
        for key in foreign_keys
        if field.name in key.fields
    ]
    stated = {"primary_key": field.name in primary_key, "references": ", ".join(targets)}
    return replace(field, properties=properties_of(stated))


def _fit_digits(values: list[Any], digits: int, scale: int) -> bool:
    is_valid = 0 < digits <= MOST_DIGITS and scale <= digits
    numbers = filter(None, values)
    return is_valid and all(
        abs(each) < 10 ** (digits - scale) and round(each, scale) == each for each in numbers
    )


def _primary_key(columns: list[tuple[Any, ...]]) -> list[str]:
    return [name for _, name in sorted((place, name) for name, *_, place in columns if place)]


def _foreign_keys(
    database: apsw.Connection, name: str, shown: dict[str, str], all_names: list[str]
) -> Iterator[ForeignKey]:
    """A declaration may spell names in any letter case, leave the other table's key unsaid, or be stale."""
    listed = database.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq', (name,)
    ).fetchall()
    for (_, written), group in groupby(listed, lambda row: row[:2]):
        own, theirs = zip(*(row[2:] for row in group), strict=True)
        if other := next((each for each in all_names if each.lower() == written.lower()), None):
            columns = stored_columns(database, other)
            fields = named(Field(column[0], column[0], FieldType.NULL, "") for column in columns)
            by_name = {field.physical_name.lower(): field.name for field in fields}
            wanted = _primary_key(columns) if None in theirs else theirs
            found = tuple(by_name[each.lower()] for each in wanted if each.lower() in by_name)
            if len(found) == len(own):
                yield ForeignKey(tuple(shown[each] for each in own), other, found)


def _geopackage_notes(database: apsw.Connection, name: str) -> dict[str, str]:
    if not database.table_exists("main", "gpkg_data_columns"):
        return {}
    notes = database.execute(
        "SELECT column_name, coalesce(description, title) FROM gpkg_data_columns WHERE table_name = ?",
        (name,),
    )
    return {column: note for column, note in notes if isinstance(note, str)}


def _counted(database: apsw.Connection, main: StreamFile, table: Table, allowance: int) -> Table:
    name = quoted(table.sheet or "")
    try:
        main.allowance = float("inf") if main.is_in_memory else allowance
        with suppress(AllowanceSpent):
            return replace(table, row_count=database.execute(f"SELECT count(*) FROM {name}").get)
    finally:
        main.allowance = float("inf")
    with suppress(apsw.SQLError):  # A table may be made without row ids.
        span = database.execute(
            f"SELECT (SELECT max(_rowid_) FROM {name}) - (SELECT min(_rowid_) FROM {name})"
        ).get
        if span < main.size // _LEAST_ROW_BYTES:  # Otherwise the ids are codes, and count nothing.
            return replace(table, row_estimate=span + 1)
    return table
