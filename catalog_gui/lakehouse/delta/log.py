"""Replays a Delta log, from its newest whole checkpoint to its last commit."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote
from uuid import UUID

from msgspec.structs import replace

from catalog_gui.formats.lakehouse_schemas import DELTA_ID, DELTA_NAME, spark_fields
from catalog_gui.formats.stored_schema import shared_schema
from catalog_gui.lakehouse.deleted_rows import z85_decoded
from catalog_gui.lakehouse.delta import actions as delta_actions
from catalog_gui.lakehouse.delta.actions import Action, Metadata, Protocol, Vector
from catalog_gui.lakehouse.table_files import (
    TableFiles,
    UnusableLog,
    below,
    is_absolute,
    joined,
    reading_log_file,
)
from catalog_gui.model.files import FileEntry
from catalog_gui.model.lakehouse import DeletionVector, LiveFile, TableLog
from catalog_gui.model.schema import Field
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

_COMMIT = re.compile(r"(\d{20})\.json")
_CHECKPOINT = re.compile(
    r"(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10})|(\.[0-9a-fA-F-]{36}))?\.(?:parquet|json)"
)
_NEWEST_READER_VERSION = 3
_KNOWN_FEATURES = frozenset(
    {
        "columnMapping",
        "deletionVectors",
        "timestampNtz",
        "typeWidening",
        "v2Checkpoint",
        "vacuumProtocolCheck",
        "variantShredding",
        "variantType",
    }
)
_Z85_UUID_LENGTH = 20


class _AddedFile(NamedTuple):
    """An added file without its statistics, which would be most of the memory."""

    rows: int | None
    partition_values: dict[str, str | None]
    vector: Vector | None


class _Replayed:
    def __init__(self) -> None:
        self.files: dict[str, _AddedFile] = {}  # By decoded path.
        self.metadata: Metadata | None = None
        self.protocol: Protocol | None = None

    def apply(self, actions: Iterable[Action]) -> None:
        """A commit has no order within it: a file both removed and added has a new deletion vector."""
        added = {}
        for action in actions:
            if add := action.add:
                rows = delta_actions.stored_rows(add)
                added[unquote(add.path)] = _AddedFile(rows, add.partition_values or {}, add.deletion_vector)
            if action.remove:
                self.files.pop(unquote(action.remove.path), None)
            self.metadata = action.meta_data or self.metadata
            self.protocol = action.protocol or self.protocol
        self.files |= added


def read_delta(source: Source, table: TableFiles) -> TableLog:
    version, state = _Log(source, table).replay()
    if not state.protocol or not state.metadata or not state.metadata.schema_string:
        raise UnusableLog("its log never states the table's schema and protocol")
    _check_protocol(state.protocol)
    try:
        fields = spark_fields(state.metadata.schema_string)
    except ValueError as error:
        raise UnusableLog("the schema in its log is not valid") from error
    mode = (state.metadata.configuration or {}).get("delta.columnMapping.mode")
    if str(mode).lower() not in ("name", "id"):
        fields = _without_mapping(fields)
    keys = _partition_keys(fields, state.metadata.partition_columns or [])
    files = sorted(
        (_live_file(source, table, path, file, keys) for path, file in state.files.items()),
        key=lambda file: file.path,
    )
    counts = [file.row_count for file in files if file.row_count is not None]
    return TableLog(
        table.folder,
        table.format,
        table.log_folder,
        schema=shared_schema(fields),
        version=str(version),
        description=state.metadata.description or None,
        partition_keys=tuple(keys),
        files=tuple(files),
        row_count=sum(counts) if len(counts) == len(files) else None,
    )


class _Log:
    """The listing is trusted over `_last_checkpoint`, which may be stale or missing."""

    def __init__(self, source: Source, table: TableFiles) -> None:
        self._source = source
        self._entries = {entry.path[len(table.log_folder) + 1 :]: entry for entry in table.entries}
        self._commits: dict[int, FileEntry] = {}
        parts: defaultdict[tuple[int, int, str], list[FileEntry]] = defaultdict(list)
        for name, entry in self._entries.items():
            if commit := _COMMIT.fullmatch(name):
                self._commits[int(commit[1])] = entry
            elif part := _CHECKPOINT.fullmatch(name):
                parts[int(part[1]), int(part[2] or 1), part[3] or ""].append(entry)
        newest_first = sorted(parts.items(), reverse=True)
        self._checkpoints = [(at, files) for (at, count, _), files in newest_first if len(files) == count]

    def replay(self) -> tuple[int, _Replayed]:
        newest = max([*self._commits, *(version for version, _ in self._checkpoints)], default=None)
        if newest is None:
            raise UnusableLog("its log holds no commit")
        start, state = self._starting_point(newest)
        for version in range(start + 1, newest + 1):
            state.apply(self._actions(self._commits[version]))
        return newest, state

    def _starting_point(self, newest: int) -> tuple[int, _Replayed]:
        """The newest checkpoint that can be read and that no gap follows, or else the empty table."""
        missing = newest
        while missing in self._commits:
            missing -= 1
        problem = UnusableLog(f"its log lacks version {missing}, and no checkpoint covers it")
        for version, parts in self._checkpoints:
            if version >= missing:
                state = _Replayed()
                try:
                    state.apply(self._checkpoint_actions(parts))
                except UnusableLog as error:
                    problem = error
                else:
                    return version, state
        if missing >= 0:
            raise problem
        return -1, _Replayed()

    def _checkpoint_actions(self, parts: list[FileEntry]) -> Iterator[Action]:
        for part in parts:
            for action in self._actions(part):
                yield action
                if action.sidecar:
                    name = f"_sidecars/{unquote(action.sidecar.path).rpartition('/')[2]}"
                    if name not in self._entries:
                        raise UnusableLog(f"its file {name} is missing")
                    yield from self._actions(self._entries[name])

    def _actions(self, entry: FileEntry) -> Iterator[Action]:
        read = delta_actions.json_actions if entry.path.endswith(".json") else delta_actions.parquet_actions
        with reading_log_file(entry.name), open_entry(self._source, entry) as file:
            if not entry.size:
                raise UnusableLog(f"its file {entry.name} is empty")
            yield from read(file)


def _check_protocol(protocol: Protocol) -> None:
    if protocol.min_reader_version > _NEWEST_READER_VERSION:
        raise UnusableLog(f"its log needs version {protocol.min_reader_version} of the Delta reader protocol")
    for feature in protocol.reader_features or ():
        if feature.removesuffix("-preview") not in _KNOWN_FEATURES:
            raise UnusableLog(f"its log needs the Delta feature {feature}, which is not supported")


def _without_mapping(fields: tuple[Field, ...]) -> tuple[Field, ...]:
    """With column mapping off, what it left in the schema no longer says how the files name a column."""
    return tuple(
        replace(
            field,
            properties=tuple(pair for pair in field.properties if pair[0] not in (DELTA_NAME, DELTA_ID)),
            children=_without_mapping(field.children),
        )
        for field in fields
    )


def _partition_keys(fields: tuple[Field, ...], columns: list[str]) -> dict[str, str]:
    """Each key, and the name that the log gives its values under."""
    by_name = {field.physical_name.lower(): field for field in fields}
    keys = {}
    for column in columns:
        field = by_name.get(column.lower())
        if field is None:
            raise UnusableLog(f"its partition column {column} is not in its schema")
        mapped = dict(field.properties).get(DELTA_NAME)
        keys[field.name] = str(json.loads(mapped)) if mapped else column
    return keys


def _live_file(
    source: Source, table: TableFiles, path: str, file: _AddedFile, keys: dict[str, str]
) -> LiveFile:
    rows, values, vector = file
    return LiveFile(
        _located(source, table, path),
        rows - vector.cardinality if vector and rows is not None else rows,
        tuple((key, values.get(stored) or None) for key, stored in keys.items()),
        (_deletion_vector(source, table, vector),) if vector else (),
    )


def _located(source: Source, table: TableFiles, path: str) -> str:
    """Below the root where it can be. A shallow clone names files in another table by absolute paths."""
    return (below(source.base, path) or path) if is_absolute(path) else joined(table.folder, path)


def _deletion_vector(source: Source, table: TableFiles, vector: Vector) -> DeletionVector:
    text = vector.path_or_inline_dv
    if vector.storage_type == "i":
        return DeletionVector(size=vector.size_in_bytes, inline=text)
    if vector.storage_type == "p":
        path = unquote(text)
    else:
        try:
            name = f"deletion_vector_{UUID(bytes=z85_decoded(text[-_Z85_UUID_LENGTH:]))}.bin"
        except ValueError as error:
            raise UnusableLog("its log names a deletion vector in a way that is not valid") from error
        path = joined(text[:-_Z85_UUID_LENGTH], name)
    offset = 1 if vector.offset is None else vector.offset  # The file starts with its version, one byte.
    return DeletionVector(_located(source, table, path), offset, vector.size_in_bytes)
