"""A row group in batches of bounded size. What Parquet stores once, Arrow repeats for every row."""

from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetReader, RowGroupMetaData

from catalog_gui.formats.arrow.rows import BATCH_BYTES, BATCH_ROWS, rows_in_a_batch
from catalog_gui.formats.limits import MAX_VALUE_BYTES, value_too_large

_PLAIN_VALUE_BYTES = 8
_WORST_CASES_IN_A_BATCH = 4  # It is rare that every row holds the longest text of every column.
_FIRST_ROWS_OF_PREFIXED_TEXT = 16
_GROWTH = 4
_ROWS_OF_A_PROBE = 256


def bounded_batches(
    open_reader: Callable[[Sequence[int]], ParquetReader],
    reader: ParquetReader,
    index: int,
    leaves: list[int],
) -> Iterator[pa.RecordBatch]:
    """`open_reader` gives another reader of the file, which leaves some columns as dictionaries."""
    group = reader.metadata.row_group(index)
    rows = group.num_rows
    if group.total_byte_size // rows > MAX_VALUE_BYTES:
        raise value_too_large()
    chunks = {leaf: group.column(leaf) for leaf in leaves}
    row_bytes = (
        group.total_byte_size + _PLAIN_VALUE_BYTES * sum(c.num_values for c in chunks.values())
    ) // rows
    # A text that a dictionary or a prefix repeats is at most as long as its column.
    risky = {
        leaf: chunk.encodings
        for leaf, chunk in chunks.items()
        if chunk.physical_type == "BYTE_ARRAY"
        and chunk.total_uncompressed_size * min(chunk.num_values, BATCH_ROWS) > BATCH_BYTES
    }
    if coded := [
        leaf for leaf, encodings in risky.items() if any("DICTIONARY" in each for each in encodings)
    ]:
        row_bytes += _longest_texts(open_reader(coded), group, index, coded) // _WORST_CASES_IN_A_BATCH
    most = rows_in_a_batch(row_bytes)
    is_prefixed = any("DELTA_BYTE_ARRAY" in encodings for encodings in risky.values())
    first = min(most, _FIRST_ROWS_OF_PREFIXED_TEXT) if is_prefixed else most
    for batch in reader.iter_batches(first, [index], leaves, use_threads=False):
        if is_prefixed:  # Nothing tells their length before they are read.
            fitting = rows_in_a_batch(batch.get_total_buffer_size() // max(len(batch), 1))
            reader.set_batch_size(max(1, min(most, fitting, _GROWTH * len(batch))))
        yield batch


def _longest_texts(reader: ParquetReader, group: RowGroupMetaData, index: int, leaves: list[int]) -> int:
    """What a row takes that holds the longest entry of each dictionary. The first value brings all of it."""
    total = 0
    for leaf in leaves:
        batches = reader.iter_batches(_ROWS_OF_A_PROBE, [index], [leaf], use_threads=False)
        longest = next(filter(None, (_longest_entry(batch.column(0)) for batch in batches)), 0)
        total += longest * max(1, group.column(leaf).num_values // group.num_rows)
    return total


def _longest_entry(array: pa.Array) -> int:
    if isinstance(array, pa.ExtensionArray):
        return _longest_entry(array.storage)
    if pa.types.is_struct(array.type):
        return max(map(_longest_entry, array.flatten()))
    if pa.types.is_nested(array.type):
        return _longest_entry(array.values)
    if not pa.types.is_dictionary(array.type):
        return max(1, array.get_total_buffer_size() // max(len(array), 1))
    return int(pc.max(pc.binary_length(array.dictionary)).as_py() or 0)
