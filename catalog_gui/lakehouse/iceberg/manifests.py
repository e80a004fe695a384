"""The files of an Iceberg table's current snapshot, from its manifests."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple, TypeVar

import fastavro
import msgspec
from pyroaring import BitMap64

from catalog_gui.formats.lakehouse_schemas import ICEBERG_ID
from catalog_gui.formats.stored_schema import shared_schema
from catalog_gui.lakehouse.deleted_rows import listed_positions
from catalog_gui.lakehouse.iceberg.metadata import IcebergMetadata, PartitionField, Snapshot, current_version
from catalog_gui.lakehouse.table_files import (
    TableFiles,
    UnusableLog,
    below,
    is_absolute,
    joined,
    reading_log_file,
)
from catalog_gui.model.lakehouse import (
    DeletionVector,
    EqualityDeletes,
    LiveFile,
    Partition,
    PositionDeletes,
    TableLog,
)
from catalog_gui.model.schema import Field, walk_fields
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

_DELETED = 2
_DATA, _POSITION_DELETES, _EQUALITY_DELETES = range(3)
_BLOB_FRAME = 8  # A deletion vector's length and checksum.
_EPOCH = datetime(1970, 1, 1)
_Decoded = TypeVar("_Decoded")


class _Manifest(msgspec.Struct):
    manifest_path: str
    partition_spec_id: int = 0
    sequence_number: int = 0


class _StoredFile(msgspec.Struct, gc=False):
    file_path: str
    record_count: int
    file_size_in_bytes: int
    partition: dict[str, object] | None = None
    content: int | None = None
    equality_ids: list[int] | None = None
    referenced_data_file: str | None = None
    content_offset: int | None = None
    content_size_in_bytes: int | None = None


class _ManifestEntry(msgspec.Struct, gc=False):
    status: int
    data_file: _StoredFile
    sequence_number: int | None = None  # None stands for the manifest's.


class _PlacedFile(NamedTuple):
    stored: _StoredFile
    path: str  # Below the scan's root.
    sequence: int
    partition: Partition


def read_iceberg(source: Source, table: TableFiles) -> TableLog:
    version, entry, metadata = current_version(source, table)
    fields = metadata.fields()
    manifests = _Manifests(source, table, metadata, fields)
    by_content: defaultdict[int, list[_PlacedFile]] = defaultdict(list)
    for file in manifests.files():
        by_content[file.stored.content or _DATA].append(file)
    equality = tuple(
        EqualityDeletes(
            path, stored.file_size_in_bytes, tuple(stored.equality_ids or ()), sequence, partition
        )
        for stored, path, sequence, partition in by_content[_EQUALITY_DELETES]
    )
    files = _live_files(source, by_content[_DATA], by_content[_POSITION_DELETES], equality)
    counts = [file.row_count for file in files if file.row_count is not None]
    comment = (metadata.properties or {}).get("comment")
    return TableLog(
        table.folder,
        table.format,
        table.log_folder,
        schema=shared_schema(fields),
        version=str(version),
        description=str(comment) if comment else None,
        partition_keys=tuple(filter(None, map(manifests.key_of, metadata.spec(metadata.default_spec_id)))),
        files=tuple(sorted(files, key=lambda file: file.path)),
        row_count=sum(counts) if len(counts) == len(files) else None,
        equality_deletes=equality,
        metadata_file=entry.path,
    )


class _Manifests:
    def __init__(
        self, source: Source, table: TableFiles, metadata: IcebergMetadata, fields: tuple[Field, ...]
    ) -> None:
        self._source = source
        self._table = table
        self._metadata = metadata
        self._entries = {entry.name: entry for entry in table.entries}
        self._names = {dict(f.properties)[ICEBERG_ID]: ".".join(path) for path, f in walk_fields(fields)}

    def key_of(self, field: PartitionField) -> str | None:
        """A column's current name, or the name of a value derived from one. None for a dropped key."""
        if field.transform == "identity":
            return self._names.get(str(field.source_id), field.name)
        return None if field.transform == "void" else field.name

    def files(self) -> Iterator[_PlacedFile]:
        snapshot = self._metadata.snapshot()
        for manifest in self._manifests(snapshot) if snapshot else ():
            spec = [(self.key_of(f), f.transform) for f in self._metadata.spec(manifest.partition_spec_id)]
            written_at = manifest.manifest_path.replace("\\", "/").rpartition("/metadata/")[0]
            for entry in self._records(manifest.manifest_path, _ManifestEntry):
                if entry.status == _DELETED:
                    continue
                stored = entry.data_file
                values = zip(spec, (stored.partition or {}).values(), strict=False)
                with reading_log_file(manifest.manifest_path.rpartition("/")[2]):
                    partition = tuple(
                        (key, _text(value, transform)) for (key, transform), value in values if key
                    )
                sequence = (
                    manifest.sequence_number if entry.sequence_number is None else entry.sequence_number
                )
                yield _PlacedFile(stored, self._located(stored.file_path, written_at), sequence, partition)

    def _manifests(self, snapshot: Snapshot) -> list[_Manifest]:
        if snapshot.manifest_list:
            return list(self._records(snapshot.manifest_list, _Manifest))
        return [_Manifest(path, self._metadata.default_spec_id) for path in snapshot.manifests]

    def _records(self, recorded: str, kind: type[_Decoded]) -> Iterator[_Decoded]:
        name = recorded.replace("\\", "/").rpartition("/")[2]
        if name not in self._entries:
            raise UnusableLog(f"its file {name} is missing")
        with reading_log_file(name), open_entry(self._source, self._entries[name]) as file:
            for record in fastavro.reader(file):
                yield msgspec.convert(record, kind)

    def _located(self, recorded: str, written_at: str) -> str:
        """Swaps the place where the table was written for the place where it is now."""
        inside = below(self._metadata.location, recorded) or below(written_at, recorded)
        if inside or not is_absolute(recorded):
            return joined(self._table.folder, inside or recorded)
        return below(self._source.base, recorded) or recorded


def _text(value: object, transform: str) -> str | None:
    """A partition's value as Iceberg spells it in a folder's name."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        match transform:
            case "year":
                return str(_EPOCH.year + value)
            case "month":
                return f"{_EPOCH.year + value // 12}-{value % 12 + 1:02}"
            case "day":
                return (_EPOCH + timedelta(days=value)).date().isoformat()
            case "hour":
                return f"{_EPOCH + timedelta(hours=value):%Y-%m-%d-%H}"
    if isinstance(value, date):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else None if value is None else str(value)


def _live_files(
    source: Source,
    data: list[_PlacedFile],
    position_deletes: list[_PlacedFile],
    equality: tuple[EqualityDeletes, ...],
) -> list[LiveFile]:
    vectors = {
        f.stored.referenced_data_file: f for f in position_deletes if f.stored.content_offset is not None
    }
    sequences = {file.stored.file_path: file.sequence for file in data}
    lists: defaultdict[str, list[PositionDeletes]] = defaultdict(list)
    listed: defaultdict[str, BitMap64] = defaultdict(BitMap64)  # Two lists may name the same row.
    for stored, path, sequence, _ in position_deletes:
        if stored.content_offset is None:
            for target, positions in listed_positions(source, path, stored.file_size_in_bytes).items():
                if target in sequences and sequences[target] <= sequence:
                    lists[target].append(PositionDeletes(path, stored.file_size_in_bytes, target))
                    listed[target] |= positions
    # Only reading every row tells how many an equality delete removes.
    newest_equality = {d.partition: d.sequence for d in sorted(equality, key=lambda d: d.sequence)}
    files = []
    for stored, path, sequence, partition in data:
        deletes: tuple[DeletionVector | PositionDeletes, ...] = tuple(lists.get(stored.file_path, ()))
        deleted = len(listed.get(stored.file_path, ()))
        if vector := vectors.get(stored.file_path):  # It takes the place of all earlier lists.
            size = (vector.stored.content_size_in_bytes or 0) - _BLOB_FRAME
            deletes = (DeletionVector(vector.path, vector.stored.content_offset or 0, size),)
            deleted = vector.stored.record_count
        if sequence < max(newest_equality.get((), 0), newest_equality.get(partition, 0)):
            files.append(LiveFile(path, None, partition, deletes, sequence))
        else:
            rows = stored.record_count - deleted
            files.append(LiveFile(path, rows, partition, deletes, sequence if equality else 0))
    return files
