"""An Iceberg table's newest metadata file, in any version of the format."""

import gzip
import json

import msgspec
from msgspec.structs import replace

from catalog_gui.formats.lakehouse_schemas import ICEBERG_ID, iceberg_fields
from catalog_gui.lakehouse.table_files import ICEBERG_VERSION, TableFiles, UnusableLog, reading_log_file
from catalog_gui.model.files import FileEntry
from catalog_gui.model.schema import Field
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

_NEWEST_FORMAT_VERSION = 3
_MAX_RIVALS = 50  # Some catalogs number every version 0.


class _Record(msgspec.Struct, rename="kebab"):
    pass


class PartitionField(_Record):
    name: str
    transform: str
    source_id: int | None = None


class _Spec(_Record):
    spec_id: int
    fields: list[PartitionField]


class Snapshot(_Record):
    snapshot_id: int
    manifest_list: str | None = None
    manifests: list[str] = []  # The first version of the format may list them here.


class _NameMapping(_Record):
    names: list[str]
    field_id: int | None = None
    fields: "list[_NameMapping]" = []


class Metadata(_Record):
    format_version: int
    location: str = ""
    last_updated_ms: int = 0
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


def newest_metadata(source: Source, table: TableFiles) -> tuple[int, Metadata]:
    """Only a catalog knows which file is current; without one, it is the one with the highest version."""
    versions = [(int(m[1]), entry) for entry in table.entries if (m := ICEBERG_VERSION.fullmatch(entry.name))]
    newest = max(version for version, _ in versions)
    rivals = sorted(
        (entry for version, entry in versions if version == newest), key=lambda entry: entry.stamp
    )
    metadata = max((_read(source, entry) for entry in rivals[-_MAX_RIVALS:]), key=lambda m: m.last_updated_ms)
    if metadata.view_uuid:
        raise UnusableLog("its metadata describes a view, which has no files")
    if metadata.format_version > _NEWEST_FORMAT_VERSION:
        raise UnusableLog(f"it is in version {metadata.format_version} of the Iceberg format")
    return newest, metadata


def _read(source: Source, entry: FileEntry) -> Metadata:
    with reading_log_file(entry.name), open_entry(source, entry) as file:
        data = file.read()
        return msgspec.json.decode(gzip.decompress(data) if ".gz" in entry.name else data, type=Metadata)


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
