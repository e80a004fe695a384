"""The current version of a Delta or Iceberg table, as its log tells it."""

from catalog_gui.model.schema import Schema
from catalog_gui.model.value import Value

Partition = tuple[tuple[str, str | None], ...]  # Keys and values, outermost first.


class LiveFile(Value, frozen=True):
    path: str  # Below the scan's root, as in FileEntry.
    row_count: int | None = None  # Live rows only.
    partition: Partition = ()


class TableLog(Value, frozen=True):
    folder: str  # Below the scan's root; "" when the root is the table.
    format: str  # delta or iceberg
    log_folder: str  # `_delta_log` or `metadata`, below the scan's root.
    schema: Schema | None = None  # None when the log is unusable.
    problem: str | None = None  # Why it is unusable.
    version: str = ""
    description: str | None = None
    partition_keys: tuple[str, ...] = ()
    files: tuple[LiveFile, ...] = ()
    row_count: int | None = None
