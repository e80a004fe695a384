"""Arrow's own files: Feather in both its versions, and the stream that has no footer."""

import os
from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa
from msgspec.structs import replace

from catalog_gui.formats.arrow.damage import damage_means
from catalog_gui.formats.arrow.rows import BATCH_BYTES, BATCH_ROWS, plain_batch
from catalog_gui.formats.arrow.schema import fields_of
from catalog_gui.formats.known import FEATHER
from catalog_gui.formats.limits import MAX_UNPACKED_BYTES, MB, past_limit
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.stored_schema import shared_schema
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field

_FILE_MAGIC, _FIRST_VERSION_MAGIC = b"ARROW1", b"FEA1"
_BYTES_COUNTED = 16 * MB  # A stream states no total, so its batches are read as far as this.


def read_feather(file: BinaryIO, origin: FileOrigin = ALONE) -> tuple[Table, ...]:
    size = file.seek(0, os.SEEK_END)
    with damage_means("its Arrow data is damaged; the file may be cut short"):
        reader = _reader(file)
        schema = shared_schema(fields_of(list(reader.schema), _with_arrow_type))
        if isinstance(reader, pa.ipc.RecordBatchFileReader):
            return (Table(FEATHER.name, schema, reader.count_rows()),)
        rows = 0
        for batch in reader:
            rows += len(batch)
            if _BYTES_COUNTED < file.tell() < size - _BYTES_COUNTED:
                return (Table(FEATHER.name, schema, row_estimate=rows * size // file.tell()),)
        return (Table(FEATHER.name, schema, rows),)


def feather_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> Iterator[pa.RecordBatch]:
    with damage_means("its Arrow rows are damaged"):
        reader = _reader(file)
        is_file = isinstance(reader, pa.ipc.RecordBatchFileReader)
        for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
            for column in batch.columns:  # Arrow trusts the offsets in the file, and plain values have none.
                column.validate(
                    full=not (pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type))
                )
            step = min(max(BATCH_BYTES // max(sum(map(_value_bytes, batch.columns)), 1), 1), BATCH_ROWS)
            for start in range(0, len(batch), step):
                yield plain_batch(batch.slice(start, step), table.schema.fields)


def _value_bytes(column: pa.Array) -> int:
    """What one of its values takes on average, once those that it stores only once are repeated."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary
    elif pa.types.is_run_end_encoded(column.type):
        column = column.values
    return int(column.get_total_buffer_size()) // max(len(column), 1)


def _reader(file: BinaryIO) -> pa.ipc.RecordBatchFileReader | pa.RecordBatchReader:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(len(_FILE_MAGIC))
    file.seek(0)
    if head.startswith(_FIRST_VERSION_MAGIC):
        from pyarrow import feather

        if size > MAX_UNPACKED_BYTES:  # The library reads it whole or not at all.
            raise past_limit("Feather version 1", f"{MAX_UNPACKED_BYTES // MB} MB")
        return feather.read_table(pa.BufferReader(file.read()), use_threads=False).to_reader()
    options = pa.ipc.IpcReadOptions(use_threads=False)
    return (pa.ipc.open_file if head == _FILE_MAGIC else pa.ipc.open_stream)(file, options=options)


def _with_arrow_type(field: Field, arrow_type: pa.DataType) -> Field:
    return replace(field, native_type=str(arrow_type).partition("<")[0])
