"""How often each value of a column occurs: exact, and in bounded memory."""

import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.engine.connection import Batches, as_ticks, batches_of, locked
from catalog_gui.content.engine.storage import array_in, mapped, write_array

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

COUNTS_HELD = 160 * 2**20  # Bytes of distinct values that are counted at once.
SHORT_COLUMN_BYTES = 2**20  # Starting the engine would take longer than counting these.
_BYTES_AROUND_A_VALUE = 48  # In the engine's hash table.

Pieces = Callable[[], Iterator[pa.Array]]  # All of a column's values but its nulls, as often as asked.


class Extent(NamedTuple):
    values: int
    size: int
    longest: int  # The bytes of one value.


class ValueCounter:
    """DuckDB would spill to files with names, which may not hold masked values and would outlast a kill.

    So a column with too many distinct values is dealt into parts, in a file with no name.
    """

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self._folder, self._cleanup = folder, cleanup

    def counts(self, pieces: Pieces, kind: pa.DataType, extent: Extent) -> Iterator[pa.RecordBatch]:
        """Each value once, with its count, in no order."""
        if not extent.values:
            return
        if extent.size <= SHORT_COLUMN_BYTES:
            yield pa.RecordBatch.from_struct_array(pc.value_counts(pa.chunked_array(pieces(), kind)))
            return
        plain = _plain(pa.nulls(0, kind)).type
        self._show(plain, lambda: map(_plain, pieces()))
        parts = self._parts_needed(extent)
        for _ in self._each_part(parts, plain) if parts > 1 else [None]:
            for block in batches_of(self._engine, "SELECT v, count(*) FROM shown GROUP BY v"):
                values = block.column(0).cast(plain).view(kind)
                yield pa.RecordBatch.from_arrays([values, block.column(1)], ["values", "counts"])

    @cached_property
    def _engine(self) -> "DuckDBPyConnection":
        return self._cleanup.enter_context(locked(threads=1))  # More would each hold their own counts.

    def _show(self, kind: pa.DataType, pieces: Pieces) -> None:
        self._engine.register("shown", Batches(["v"], [kind], lambda: ([piece] for piece in pieces())))

    def _parts_needed(self, extent: Extent) -> int:
        def parts(distinct: int) -> int:
            size = min(extent.size, distinct * extent.longest) + distinct * _BYTES_AROUND_A_VALUE
            return math.ceil(size / COUNTS_HELD)

        if parts(extent.values) <= 1:
            return 1
        ((distinct,),) = self._engine.sql("SELECT approx_count_distinct(v) FROM shown").fetchall()
        return parts(min(distinct, extent.values))

    def _each_part(self, count: int, kind: pa.DataType) -> Iterator[None]:
        """Shows the engine one part after the other. Equal values are in the same."""
        places: list[list[tuple[int, int]]] = [[] for _ in range(count)]
        with tempfile.TemporaryFile(dir=self._folder) as file:
            for batch in batches_of(self._engine, f"SELECT v, (hash(v) % {count})::USMALLINT FROM shown"):
                parts = batch.column(1).to_numpy()
                dealt = batch.column(0).cast(kind).take(np.argsort(parts, kind="stable"))
                start = 0
                for part, length in enumerate(np.bincount(parts).tolist()):
                    if length:
                        before = file.tell()
                        places[part].append((before, write_array(file, dealt[start:][:length], self._folder)))
                        start += length

            def pieces_at(bounds: list[tuple[int, int]]) -> Iterator[pa.Array]:
                return (array_in(mapped(file, *each), kind) for each in bounds)

            for bounds in places:
                self._show(kind, partial(pieces_at, bounds))
                yield


def _plain(values: pa.Array) -> pa.Array:
    """In a type that comes back from the engine bit for bit."""
    return (
        values.view(pa.binary(values.type.byte_width))
        if pa.types.is_decimal(values.type)
        else as_ticks(values)
    )
