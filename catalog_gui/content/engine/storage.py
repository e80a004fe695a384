"""Writes the columns of a loaded table to its file, and maps them back."""

import mmap
import shutil
from array import array
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.account import Account
from catalog_gui.content.engine.table import HeldTable, LoadedTable, TableColumn
from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.stream import Chunk, DatasetRows
from catalog_gui.content.workers.outside import LentFile
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress

_ROOM_LEFT_TO_OTHERS = 200 * 2**20
_SIZE_WORTH_A_CHECK = 16 * 2**20


def write_array(file: IO[bytes], values: pa.Array, folder: Path) -> int:
    """Appends it, and returns the file's new size."""
    try:
        if file.tell() > _SIZE_WORTH_A_CHECK and shutil.disk_usage(folder).free < _ROOM_LEFT_TO_OTHERS:
            raise OSError(None, "it is nearly full")
        file.write(pa.RecordBatch.from_arrays([values], [""]).serialize())
        file.flush()
    except OSError as error:
        raise UserError(
            f"These rows need room in {folder} ({error.strerror}); free some, or point TMPDIR elsewhere."
        ) from error
    return file.tell()


def mapped(file: IO[bytes], start: int, end: int) -> pa.Buffer:
    """Only the pages that are looked at are read, and they leave memory with the last array on them."""
    lead = start % mmap.ALLOCATIONGRANULARITY
    view = mmap.mmap(file.fileno(), lead + end - start, access=mmap.ACCESS_READ, offset=start - lead)
    return pa.py_buffer(view).slice(lead)


def array_in(buffer: pa.Buffer, kind: pa.DataType) -> pa.Array:
    return pa.ipc.read_record_batch(buffer, _schema_of(kind)).column(0)


@lru_cache(maxsize=256)
def _schema_of(kind: pa.DataType) -> pa.Schema:
    return pa.schema([("", kind)])


class TableWriter:
    """A sink of rows. Each column of a chunk lies by itself, so one of 20,000 is read at its own cost."""

    def __init__(self, file: IO[bytes], folder: Path, *, blank_masked: bool = False) -> None:
        self._file, self._folder, self._blank_masked = file, folder, blank_masked
        self._chunks: list[tuple[int, Sequence[int]]] = []

    def restart(self) -> None:
        self._file.seek(0)
        self._file.truncate()
        self._chunks = []

    def add(self, chunk: Chunk) -> None:
        arrays = []
        for column, values in zip(chunk.columns, chunk.arrays, strict=True):
            if column.masked and self._blank_masked:
                values = pa.nulls(chunk.rows, values.type)
            arrays.append(pc.run_end_encode(values) if column.is_from_path else values)
        self.add_arrays(arrays, chunk.rows)

    def add_arrays(self, arrays: Sequence[pa.Array], rows: int) -> None:
        bounds = array("q", [self._file.tell()])
        bounds.extend(write_array(self._file, values, self._folder) for values in arrays)
        self._chunks.append((rows, bounds))

    def table(self, columns: Sequence[TableColumn], kinds: Sequence[pa.DataType]) -> LoadedTable:
        schema = pa.schema([(column.name, kind) for column, kind in zip(columns, kinds, strict=True)])
        return LoadedTable(
            columns=tuple(columns),
            schema=schema.serialize().to_pybytes(),
            chunks=tuple(self._chunks),
            account=Account(),
            blanked=self._blank_masked,
        )

    def table_of(self, rows: DatasetRows) -> LoadedTable:
        """Once they have been fed to it."""
        if not self._chunks:
            rows.settle_unread_columns()
        found = rows.columns.in_order()
        columns = [
            TableColumn(
                each.field, each.found_type, each.origin, each.outgrew_scan, each.masked, each.holds_secrets
            )
            for each in found
        ]
        return replace(
            self.table(columns, [each.type for each in found]),
            account=rows.account(),
            masked_in_catalog=rows.request.masked,
            cut_short=rows.cut_short,
        )


def load(
    request: RowRequest, file: LentFile, most_rows: int | None, *, blank_masked: bool
) -> Generator[Progress, None, LoadedTable]:
    rows = DatasetRows(request, most_rows=most_rows)
    with file.opened() as opened:
        writer = TableWriter(opened, file.folder, blank_masked=blank_masked)
        yield from rows.feed(writer, "Reading")
        table = writer.table_of(rows)
    if table.account.unread and not table.rows:
        raise UserError(table.account.unread[0].sentence)
    return table


class TableReader:
    def __init__(self, file: IO[bytes], table: LoadedTable) -> None:
        self._file, self.table = file, table
        self.kinds: list[pa.DataType] = pa.ipc.read_schema(pa.py_buffer(table.schema)).types

    def arrays(self, chunk: int, places: Sequence[int]) -> list[pa.Array]:
        """Some columns of one chunk."""
        if not places:
            return []
        _, bounds = self.table.chunks[chunk]
        start = bounds[min(places)]
        whole = mapped(self._file, start, bounds[max(places) + 1])
        return [self._column(whole[bounds[at] - start : bounds[at + 1] - start], at) for at in places]

    def each_chunk(self, places: Sequence[int]) -> Iterator[list[pa.Array]]:
        return (self.arrays(chunk, places) for chunk in range(len(self.table.chunks)))

    def _column(self, buffer: pa.Buffer, place: int) -> pa.Array:
        if self.table.columns[place].is_from_path:
            return pc.run_end_decode(array_in(buffer, pa.run_end_encoded(pa.int32(), self.kinds[place])))
        return array_in(buffer, self.kinds[place])


@contextmanager
def reading(held: HeldTable) -> Iterator[TableReader]:
    with held.file.opened() as file:
        yield TableReader(file, held.table)
