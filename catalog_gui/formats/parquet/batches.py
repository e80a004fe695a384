"""A row group in batches of bounded size. What Parquet stores once, Arrow repeats for every row."""

from collections.abc import Callable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetReader

from catalog_gui.formats.arrow.rows import BATCH_BYTES, BATCH_ROWS, rows_in_a_batch
from catalog_gui.formats.limits import MAX_VALUE_BYTES, value_too_large

_PLAIN_VALUE_BYTES = 8
_WORST_CASES_IN_A_BATCH = 4  # It is rare that every row holds the longest text of every column.
_FIRST_ROWS_OF_UNKNOWN_SIZE = 16
_GROWTH = 4
_ROWS_OF_A_PROBE = 256
# A probe reads each column's first page a second time, which past these would delay a preview.
_MOST_COLUMNS_PROBED, _LONGEST_ROW_PROBED = 200, 1024


def bounded_batches(
    open_reader: Callable[[Sequence[int]], ParquetReader],
    reader: ParquetReader,
    index: int,
    leaves: list[int],
) -> Iterator[pa.RecordBatch]:
    """`open_reader` gives another reader of the file, which leaves some columns as dictionaries."""
    # Nothing here asks `group.column`, which aborts the process on some damaged footers.
    group, schema = reader.metadata.row_group(index), reader.metadata.schema
    row_bytes = group.total_byte_size // group.num_rows
    if row_bytes > MAX_VALUE_BYTES:
        raise value_too_large()
    row_bytes += _PLAIN_VALUE_BYTES * len(leaves)
    columns = {leaf: schema.column(leaf) for leaf in leaves}
    texts = [leaf for leaf, column in columns.items() if column.physical_type == "BYTE_ARRAY"]
    longest: int | None = 0
    # No text is longer than its row group.
    if texts and group.total_byte_size * min(group.num_rows, BATCH_ROWS) > BATCH_BYTES:
        is_cheap = len(texts) <= _MOST_COLUMNS_PROBED and row_bytes <= _LONGEST_ROW_PROBED
        longest = _longest_texts(open_reader(texts), index, texts) if is_cheap else None
    most = rows_in_a_batch(row_bytes + (longest or 0) // _WORST_CASES_IN_A_BATCH)
    is_unknown = longest is None or any(column.max_repetition_level for column in columns.values())
    first = min(most, _FIRST_ROWS_OF_UNKNOWN_SIZE) if is_unknown else most
    for batch in reader.iter_batches(first, [index], leaves, use_threads=False):
        if is_unknown:  # The rows so far must tell.
            fitting = rows_in_a_batch(batch.get_total_buffer_size() // max(len(batch), 1))
            reader.set_batch_size(max(1, min(most, fitting, _GROWTH * len(batch))))
        yield batch


def _longest_texts(reader: ParquetReader, index: int, leaves: list[int]) -> int | None:
    """What a row takes that holds the longest entry of each dictionary. The first value brings all of it."""
    total = 0
    try:
        for leaf in leaves:
            batches = reader.iter_batches(_ROWS_OF_A_PROBE, [index], [leaf], use_threads=False)
            total += next(filter(None, (_longest_entry(batch.column(0)) for batch in batches)), 0)
    except (pa.ArrowException, OSError):  # Text that is stored by its prefixes. Damage shows again.
        return None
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
