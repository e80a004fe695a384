"""An Iceberg table's current metadata file, in any version of the format."""

import gzip
import json
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from catalog_gui.formats.lakehouse_schemas import ICEBERG_ID, iceberg_fields
from catalog_gui.lakehouse.table_files import ICEBERG_VERSION, TableFiles, UnusableLog, reading_log_file
from catalog_gui.model.files import FileEntry
from catalog_gui.model.schema import Field
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

_NEWEST_FORMAT_VERSION = 3
_MOST_FILES_READ = 50  # Each names up to 100 earlier ones, which need no reading.
_HINT = "version-hint.text"


class _KebabCased(msgspec.Struct, rename="kebab"):
    pass


class PartitionField(_KebabCased):
    name: str
    transform: str
    source_id: int | None = None


class _Spec(_KebabCased):
    spec_id: int
    fields: list[PartitionField]


class Snapshot(_KebabCased):
    snapshot_id: int
    manifest_list: str | None = None
    manifests: list[str] = []  # The first version of the format may list them here.


class _NameMapping(_KebabCased):
    names: list[str]
    field_id: int | None = None
    fields: "list[_NameMapping]" = []


class _Earlier(_KebabCased):
    metadata_file: str


class IcebergMetadata(_KebabCased):
    format_version: int
    location: str = ""
    last_updated_ms: int = 0
    table_uuid: str | None = None
    metadata_log: list[_Earlier] | None = None
    view_uuid: str | None = None
    schemas: list[dict[str, object]] = []
    current_schema_id: int | None = None
    schema: dict[str, object] | None = None
    partition_specs: list[_Spec] = []
    default_spec_id: int = 0
    partition_spec: list[PartitionField] = []
    snapshots: list[Snapshot] | None = None
    current_snapshot_id: int | None = None
    properties: dict[str, object] | None = None

    def fields(self) -> tuple[Field, ...]:
        current = (schema for schema in self.schemas if schema.get("schema-id") == self.current_schema_id)
        try:
            fields = iceberg_fields(json.dumps(next(current, self.schema)))
            mapping = str((self.properties or {}).get("schema.name-mapping.default", "[]"))
            return _with_aliases(fields, msgspec.json.decode(mapping, type=list[_NameMapping]))
        except (ValueError, msgspec.DecodeError) as error:
            raise UnusableLog("the schema in its metadata is not valid") from error

    def spec(self, spec_id: int) -> list[PartitionField]:
        return next((s.fields for s in self.partition_specs if s.spec_id == spec_id), self.partition_spec)

    def snapshot(self) -> Snapshot | None:
        """None for a table to which nothing was ever written."""
        if self.current_snapshot_id in (None, -1):
            return None
        for snapshot in self.snapshots or ():
            if snapshot.snapshot_id == self.current_snapshot_id:
                return snapshot
        raise UnusableLog("its metadata lacks its current snapshot")


class Version(NamedTuple):
    number: int
    entry: FileEntry
    metadata: IcebergMetadata


def current_version(source: Source, table: TableFiles) -> Version:
    """Without a catalog: the one that the hint names, or else the newest of the table that was made last."""
    numbers = {entry: int(m[1]) for entry in table.entries if (m := ICEBERG_VERSION.fullmatch(entry.name))}
    version = _newest(source, _hinted(source, table, numbers) or numbers)
    if version.metadata.view_uuid:
        raise UnusableLog("its metadata describes a view, which has no files")
    if version.metadata.format_version > _NEWEST_FORMAT_VERSION:
        raise UnusableLog(f"it is in version {version.metadata.format_version} of the Iceberg format")
    return version


def _hinted(source: Source, table: TableFiles, numbers: dict[FileEntry, int]) -> dict[FileEntry, int]:
    """The hint holds a version's number, or its file's name with or without the ending."""
    entry = next((entry for entry in table.entries if entry.name == _HINT), None)
    if entry is None:
        return {}
    with reading_log_file(_HINT), open_entry(source, entry) as file:
        hint = file.read().decode("ascii", "ignore").strip()
    found = ICEBERG_VERSION.fullmatch(hint) or ICEBERG_VERSION.fullmatch(f"{hint}.metadata.json")
    if found is None:  # Its writer was interrupted. Iceberg itself then goes by the listing.
        return {}
    if int(found[1]) > max(numbers.values()):
        raise UnusableLog(f"its metadata lacks version {int(found[1])}, which {_HINT} names")
    named = {entry: number for entry, number in numbers.items() if entry.name == found[0]}
    return named or {entry: number for entry, number in numbers.items() if number == int(found[1])}


def _newest(source: Source, numbers: dict[FileEntry, int]) -> Version:
    """A table that was dropped leaves its files, and one made in its place numbers its own from 0 again."""
    unexplained = sorted(numbers, key=lambda entry: (numbers[entry], entry.stamp))
    latest = max(unexplained, key=lambda entry: (entry.stamp, numbers[entry]))
    unexplained.insert(-1, latest)  # Should the reading end early.
    read: list[Version] = []
    while unexplained and len(read) < _MOST_FILES_READ:
        entry = unexplained.pop()
        try:
            metadata = _read(source, entry)
        except UnusableLog:
            if not read or entry is latest:
                raise
            continue
        read.append(Version(numbers[entry], entry, metadata))
        explained = {
            entry.name,
            *(each.metadata_file.rpartition("/")[2] for each in metadata.metadata_log or ()),
        }
        unexplained = [each for each in unexplained if each.name not in explained]
    made_last = max(read, key=lambda version: version.metadata.last_updated_ms).metadata.table_uuid
    return max(
        (version for version in read if version.metadata.table_uuid in (made_last, None)),
        key=lambda version: (version.number, version.metadata.last_updated_ms),
    )


def _read(source: Source, entry: FileEntry) -> IcebergMetadata:
    with reading_log_file(entry.name), open_entry(source, entry) as file:
        data = file.read()
        return msgspec.json.decode(
            gzip.decompress(data) if ".gz" in entry.name else data, type=IcebergMetadata
        )


def _with_aliases(fields: tuple[Field, ...], mappings: list[_NameMapping]) -> tuple[Field, ...]:
    """Files that were added as they were have no field ids; the mapping lists the names that they may use."""
    by_id = {str(mapping.field_id): mapping for mapping in mappings}
    return tuple(
        replace(
            field,
            aliases=tuple(name for name in mapping.names if name != field.physical_name),
            children=_with_aliases(field.children, mapping.fields),
        )
        if (mapping := by_id.get(dict(field.properties)[ICEBERG_ID]))
        else field
        for field in fields
    )
