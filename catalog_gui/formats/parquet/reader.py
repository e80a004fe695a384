"""Parquet: the schema and the row count come from the footer alone."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import BinaryIO

import pyarrow as pa
from pyarrow.parquet import ParquetReader

from catalog_gui.formats.arrow.rows import BATCH_BYTES, plain_batch
from catalog_gui.formats.known import PARQUET
from catalog_gui.formats.limits import MAX_DEPTH, MB, past_limit, too_deep
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.parquet.schema import parquet_schema
from catalog_gui.formats.parquet.short_footer import TRAILER, without_row_group
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Schema

_FIRST_READ = 64 * 1024
_FOOTERS_REMEMBERED = 256
_MAX_FOOTER_BYTES = 48 * MB  # Parsed, it takes eight times that.
_MAX_LEVELS = 2 * MAX_DEPTH + 2  # A list or a map takes two.
# In Thrift: one child and the type MAP; maybe an id and the logical type; then the repeated group of pairs.
_MAP_ANNOTATION = re.compile(rb"\x15\x02\x15\x02((?:5[\x80-\xff]*[\0-\x7f])?(?:[L\x1c],\0\0)?\x005\x04\x18)")
_DAMAGE = (pa.ArrowException, OSError, UnicodeDecodeError)


def read_parquet(file: BinaryIO, origin: FileOrigin = ALONE) -> tuple[Table, ...]:
    tail = _tail(file)
    if (short := without_row_group(tail)) and (schema := _schema_of_short_footer(short[0])):
        return (Table(PARQUET.name, schema, short[1]),)
    return (_table(tail),)


@lru_cache(_FOOTERS_REMEMBERED)
def _schema_of_short_footer(tail: bytes) -> Schema | None:
    try:
        return _table(tail).schema
    except Unreadable:  # The whole footer then has the last word.
        return None


def _table(tail: bytes) -> Table:
    reader = _footer_reader(tail)
    footer = reader.metadata
    try:
        # Some writers leave the footer's own total at 0.
        rows = sum(footer.row_group(index).num_rows for index in range(footer.num_row_groups))
        schema = parquet_schema(reader)
    except _DAMAGE as error:
        raise Unreadable("its Parquet footer is damaged") from error
    if rows < 0:
        raise Unreadable("its Parquet footer is damaged")
    return Table(PARQUET.name, schema, rows)


def parquet_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> Iterator[pa.RecordBatch]:
    for batch in stored_batches(file):
        yield plain_batch(batch, table.schema.fields)


def stored_batches(file: BinaryIO, columns: tuple[str, ...] = ()) -> Iterator[pa.RecordBatch]:
    """The rows under the file's own names and types: every column, or those at or below some dotted paths."""
    # Here, since it brings pyarrow.compute, which a scan does not need.
    from catalog_gui.formats.parquet.batches import bounded_batches

    footer = _footer_reader(_tail(file)).metadata
    buffer_bytes = min(max(BATCH_BYTES // max(footer.num_columns, 1), 4096), MB)

    def open_reader(as_dictionaries: Sequence[int]) -> ParquetReader:
        reader = ParquetReader()
        reader.open(
            file,
            metadata=footer,
            read_dictionary=as_dictionaries,
            # Page by page: otherwise the first row waits for its whole row group.
            pre_buffer=False,
            schema_depth_limit=_MAX_LEVELS,
            buffer_size=_FIRST_READ if as_dictionaries else buffer_bytes,
            coerce_int96_timestamp_unit="us",  # Nanoseconds end in 2262.
        )
        return reader

    try:
        reader = open_reader(())
        above = tuple(f"{column}." for column in columns) or ""
        leaves = [n for n, path in enumerate(reader.column_paths) if f"{'.'.join(path)}.".startswith(above)]
        for index in range(footer.num_row_groups):
            if footer.row_group(index).num_rows:
                yield from bounded_batches(open_reader, reader, index, leaves)
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno:  # The disk's fault; Arrow's own have no number.
            raise
        raise Unreadable("its Parquet rows are damaged, encrypted or in an unknown encoding") from error


def _footer_reader(tail: bytes) -> ParquetReader:
    reader = ParquetReader()
    try:
        reader.open(pa.BufferReader(tail), pre_buffer=False, schema_depth_limit=_MAX_LEVELS)
    except _DAMAGE as error:
        if "Map keys" in str(error) and (mended := _maps_as_lists(tail)) != tail:
            return _footer_reader(mended)
        if "too deep" in str(error) or "depth" in str(error):
            raise too_deep() from error
        raise Unreadable("its Parquet footer is damaged") from error
    return reader


def _maps_as_lists(tail: bytes) -> bytes:
    """Presto and Athena mark a map's keys optional, which Arrow refuses; as a list of pairs it reads."""
    return _MAP_ANNOTATION.sub(lambda found: b"\x15\x02\x15\x06" + found[1].replace(b",\0\0", b"<\0\0"), tail)


def _tail(file: BinaryIO) -> bytes:
    """Enough of the file's end to hold the footer. A small file costs no read beyond its first."""
    file.seek(0)
    tail = file.read(_FIRST_READ)
    size = len(tail)
    if size == _FIRST_READ:
        size = file.seek(0, os.SEEK_END)
        file.seek(size - _FIRST_READ)
        tail = file.read(_FIRST_READ)
    if tail.endswith(b"PARE"):
        raise Unreadable("it is an encrypted Parquet file")
    needed = int.from_bytes(tail[-TRAILER:-4], "little") + TRAILER
    if not tail.endswith(b"PAR1") or needed > size:
        raise Unreadable("its Parquet footer is missing; the file may be cut short")
    if needed > _MAX_FOOTER_BYTES:
        raise past_limit("Parquet footer", f"{_MAX_FOOTER_BYTES // MB} MB")
    if needed > len(tail):
        file.seek(size - needed)
        return file.read(needed)
    return tail
