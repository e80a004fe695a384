"""How often each value of a column occurs: exact, in bounded memory, by sorted runs on disk."""

import tempfile
from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

_BLOCK_BYTES = 256 * 1024  # Merging holds one block of each run.
_Place = tuple[int, int]  # Where a block lies in the spill file, and its size.


class SpillFile:
    """A file with no name, which the system removes however the process ends. Made when first needed."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def write(self, block: pa.RecordBatch) -> _Place:
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        return self._file.seek(0, 2), self._file.write(block.serialize())

    def read(self, place: _Place, schema: pa.Schema) -> pa.RecordBatch:
        assert self._file is not None
        self._file.seek(place[0])
        return pa.ipc.read_record_batch(pa.py_buffer(self._file.read(place[1])), schema)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None


class ValueCounts:
    def __init__(self, kind: pa.DataType, spill_file: SpillFile) -> None:
        self._schema = pa.schema([("values", kind), ("counts", pa.int64())])
        self._spill_file = spill_file
        self._held: list[pa.RecordBatch] = []
        self._runs: list[list[_Place]] = []
        self.bytes_held = 0

    def add(self, values: pa.Array) -> None:
        """Takes values with no null among them."""
        self.add_counted(*pc.value_counts(values).flatten())

    def add_counted(self, values: pa.Array, counts: pa.Array) -> None:
        self._held.append(pa.RecordBatch.from_arrays([values, counts], schema=self._schema))
        self.bytes_held += self._held[-1].nbytes

    def spill(self) -> None:
        run = self._take_held()
        step = max(1, len(run) * _BLOCK_BYTES // run.nbytes)
        self._runs.append(
            [self._spill_file.write(run.slice(start, step)) for start in range(0, len(run), step)]
        )

    def in_order(self) -> Iterator[pa.RecordBatch]:
        """Each value once, with its count, lowest first. It can be asked for again."""
        if not self._runs:
            if self._held:
                self._held = [self._take_held()]
                yield self._held[0]
            return
        if self._held:
            self.spill()
        runs = [(self._spill_file.read(place, self._schema) for place in run) for run in self._runs]
        heads = {run: next(run) for run in runs}
        while heads:
            # No later block holds anything up to the lowest of the heads' last values.
            limit = pc.min(pa.concat_arrays([head["values"][-1:] for head in heads.values()]))
            ready = []
            for run, head in list(heads.items()):
                count = pc.less_equal(head["values"], limit).true_count
                ready.append(head[:count])
                rest = head[count:]
                # Topping up a head before it runs out keeps the rounds few when the runs interleave.
                if count >= len(rest) and (block := next(run, None)) is not None:
                    rest = pa.concat_batches([rest, block])
                if len(rest):
                    heads[run] = rest
                else:
                    del heads[run]
            yield _summed(ready)

    def _take_held(self) -> pa.RecordBatch:
        held, self._held, self.bytes_held = self._held, [], 0
        return _summed(held)


def _summed(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    """Sorted, with the counts of equal values added up."""
    batch = pa.concat_batches(batches)
    batch = batch.take(pc.array_sort_indices(batch["values"]))
    values = batch["values"]
    changes = pc.not_equal(values[:-1], values[1:])
    if not changes.false_count:
        return batch
    last_of_value = pa.concat_arrays([changes, pa.array([True])])
    totals = pc.cumulative_sum(batch["counts"]).filter(last_of_value)
    counts = pc.coalesce(pc.pairwise_diff(totals), totals)
    return pa.RecordBatch.from_arrays([values.filter(last_of_value), counts], schema=batch.schema)
