"""Which of a folder's files are current, as the log of the program that wrote them tells it."""

from catalog_gui.model.schema import Schema
from catalog_gui.model.value import Value, Variant

Partition = tuple[tuple[str, str | None], ...]  # Keys and values, outermost first.


class DeletionVector(Variant, frozen=True, tag="vector"):
    """A bitmap of the positions of a file's deleted rows, in a file of its own or in the log."""

    path: str = ""
    offset: int = 0
    size: int = 0  # Of the bitmap, without the length before it and the checksum after it.
    inline: str = ""  # The bitmap itself, in Z85.


class PositionDeletes(Variant, frozen=True, tag="positions"):
    """An Iceberg file that lists deleted rows by file and position."""

    path: str
    size: int
    target: str  # The data file's path as the list spells it.


class EqualityDeletes(Value, frozen=True):
    """An Iceberg file that lists the keys of rows deleted from older data files."""

    path: str
    size: int
    field_ids: tuple[int, ...]
    sequence: int
    partition: Partition = ()  # Empty when it applies to every partition.


class LiveFile(Value, frozen=True):
    path: str  # Below the scan's root, as in FileEntry.
    row_count: int | None = None  # Live rows only.
    partition: Partition = ()
    deletes: tuple[DeletionVector | PositionDeletes, ...] = ()
    sequence: int = 0  # Iceberg's order of commits; kept only where equality deletes need it.


class TableLog(Value, frozen=True):
    folder: str  # Below the scan's root; "" when the root is the table.
    format: str  # The name of a `LogKind`.
    log_folder: str  # Such as `_delta_log` or `metadata`, below the scan's root.
    schema: Schema | None = None  # None when the log is unusable, or only lists files.
    problem: str | None = None  # Why it is unusable.
    version: str = ""
    description: str | None = None
    partition_keys: tuple[str, ...] = ()
    files: tuple[LiveFile, ...] = ()
    row_count: int | None = None
    equality_deletes: tuple[EqualityDeletes, ...] = ()
    metadata_file: str | None = None  # The current one of an Iceberg table, below the scan's root.
