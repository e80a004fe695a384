"""The rows of one of a table's live files, as a query of the table would give them."""

from bisect import bisect_left
from collections.abc import Iterator

import pyarrow as pa

from catalog_gui.formats.lakehouse_schemas import ICEBERG_ID
from catalog_gui.lakehouse.deleted_rows import deleted_positions, stored_batches
from catalog_gui.lakehouse.stored_columns import CurrentColumns
from catalog_gui.lakehouse.table_files import UnusableLog, open_named, reading_log_file
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry
from catalog_gui.model.lakehouse import LiveFile, TableLog
from catalog_gui.model.schema import Field
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

_DeletedKeys = dict[tuple[Field, ...], set[tuple[object, ...]]]


def live_rows(source: Source, log: TableLog, entry: FileEntry) -> Iterator[pa.RecordBatch]:
    """Under the current names, with partition columns and without deleted rows; or raises Unreadable."""
    index = bisect_left(log.files, entry.path, key=lambda file: file.path)
    if log.schema is None or index == len(log.files) or log.files[index].path != entry.path:
        raise Unreadable("it is not in the table's current version; scan again")
    live = log.files[index]
    try:
        positions = deleted_positions(source, live)
        keys = _deleted_keys(source, log, log.schema.fields, live)
    except UnusableLog as error:
        raise Unreadable(f"the table's deleted rows can't be left out, as {error}") from error
    columns = CurrentColumns(log.format, log.schema.fields, live.partition)
    start = 0
    with open_entry(source, entry) as file:
        for stored in stored_batches(file):
            try:
                batch = columns.of(stored)
            except (pa.ArrowException, ValueError, TypeError, AttributeError) as error:
                raise Unreadable("its columns or partition values don't fit the table's schema") from error
            end = start + len(batch)
            if positions.range_cardinality(start, end):
                batch = batch.filter([position not in positions for position in range(start, end)])
            for fields, deleted in keys.items():
                batch = batch.filter(
                    pa.array([key not in deleted for key in _keys(batch, fields)], pa.bool_())
                )
            start = end
            if len(batch):
                yield batch


def _deleted_keys(source: Source, log: TableLog, fields: tuple[Field, ...], live: LiveFile) -> _DeletedKeys:
    by_id = {dict(field.properties).get(ICEBERG_ID): field for field in fields if not field.children}
    keys: _DeletedKeys = {}
    for deletes in log.equality_deletes:
        if deletes.sequence <= live.sequence or deletes.partition not in ((), live.partition):
            continue
        key = tuple(by_id[str(number)] for number in deletes.field_ids if str(number) in by_id)
        if not key or len(key) < len(deletes.field_ids):
            raise UnusableLog(f"its file {deletes.path} deletes by a nested or dropped column")
        columns = CurrentColumns(log.format, key)
        with reading_log_file(deletes.path), open_named(source, deletes.path, deletes.size) as file:
            for batch in stored_batches(file):
                keys.setdefault(key, set()).update(_keys(columns.of(batch), key))
    return keys


def _keys(batch: pa.RecordBatch, fields: tuple[Field, ...]) -> Iterator[tuple[object, ...]]:
    return zip(*(batch[field.name].to_pylist() for field in fields), strict=True)
