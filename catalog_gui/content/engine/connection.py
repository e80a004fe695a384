"""DuckDB, locked: it sees the batches that it is handed, and no file, network or Python object."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ENGINE_BYTES = 450 * 10**6  # What DuckDB counts. It allocates more, which `memory_bound` catches.
MOST_THREADS = min(4, os.cpu_count() or 1)  # Each needs memory of its own.
_BATCH_ROWS = 2**17


@contextmanager
def locked(
    *, threads: int = MOST_THREADS, spill: Path | None = None, most_spilled: int = 0
) -> Iterator["DuckDBPyConnection"]:
    import duckdb

    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "memory_limit": f"{ENGINE_BYTES}B",
        "threads": threads,
        "temp_directory": str(spill or ""),
        "max_temp_directory_size": f"{most_spilled}B",
    }
    with closing(duckdb.connect(config=settings)) as connection:
        connection.sql(
            "SET TimeZone = 'UTC'; SET errors_as_json = true; SET enable_progress_bar = false;"
            "SET enable_external_access = false; SET lock_configuration = true"
        )
        yield connection


class Batches:
    """What DuckDB scans, as often as it likes. It reads only the columns that it needs."""

    def __init__(
        self,
        names: Sequence[str],
        kinds: Sequence[pa.DataType],
        chunks: Callable[[], Iterable[Sequence[pa.Array]]],
    ) -> None:
        self._schema, self._chunks = pa.schema(zip(names, kinds, strict=True)), chunks

    def __arrow_c_schema__(self) -> object:
        return self._schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batches = (pa.RecordBatch.from_arrays(list(arrays), schema=self._schema) for arrays in self._chunks())
        return pa.RecordBatchReader.from_batches(self._schema, batches).__arrow_c_stream__()


def batches_of(connection: "DuckDBPyConnection", sql: str) -> Iterator[pa.RecordBatch]:
    with connection.sql(sql).to_arrow_reader(_BATCH_ROWS) as reader:
        yield from reader


def as_ticks(values: pa.Array) -> pa.Array:
    """Dates, times and durations as whole numbers. DuckDB would round their nanoseconds."""
    if pa.types.is_temporal(values.type):
        return values.view(pa.int32() if values.type.bit_width == 32 else pa.int64())
    return values
