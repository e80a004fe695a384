"""The actions in a Delta log's commits and checkpoints, as far as the current version needs them."""

from collections.abc import Iterator
from typing import BinaryIO

import msgspec

from catalog_gui.formats.limits import MB

_CHECKPOINT_COLUMNS = (
    "add.path",
    "add.partitionValues",
    "add.stats",
    "add.stats_parsed.numRecords",
    "add.deletionVector",
    "metaData.schemaString",
    "metaData.partitionColumns",
    "metaData.description",
    "metaData.configuration",
    "protocol",
    "sidecar.path",
)


class _CamelCased(msgspec.Struct, rename="camel", gc=False):
    pass


class Vector(_CamelCased):
    storage_type: str  # u: beside the data, named by a UUID; p: at an absolute path; i: inline
    path_or_inline_dv: str
    size_in_bytes: int
    cardinality: int
    offset: int | None = None


class Statistics(_CamelCased):
    num_records: int | None = None


class Add(_CamelCased):
    path: str
    partition_values: dict[str, str | None] | None = None
    stats: str | None = None
    stats_parsed: Statistics | None = msgspec.field(default=None, name="stats_parsed")
    deletion_vector: Vector | None = None


class NamedFile(_CamelCased):
    path: str


class Metadata(_CamelCased):
    schema_string: str | None = None
    partition_columns: list[str] | None = None
    description: str | None = None
    configuration: dict[str, object] | None = None


class Protocol(_CamelCased):
    min_reader_version: int
    reader_features: list[str] | None = None


class Action(_CamelCased):
    add: Add | None = None
    remove: NamedFile | None = None
    meta_data: Metadata | None = None
    protocol: Protocol | None = None
    sidecar: NamedFile | None = None


_decode_actions = msgspec.json.Decoder(Action).decode_lines
_decode_statistics = msgspec.json.Decoder(Statistics).decode


def json_actions(file: BinaryIO) -> Iterator[Action]:
    while lines := file.readlines(8 * MB):
        yield from _decode_actions(b"".join(lines))


def parquet_actions(file: BinaryIO) -> Iterator[Action]:
    from catalog_gui.formats.parquet.reader import stored_batches

    for batch in stored_batches(file, _CHECKPOINT_COLUMNS):
        for row in batch.to_pylist(maps_as_pydicts="lossy"):
            # Early writers gave an absent action as a struct of nulls.
            yield msgspec.convert({kind: _present(action) for kind, action in row.items()}, Action)


def stored_rows(add: Add) -> int | None:
    """With the deleted ones. Statistics are optional, so bad ones are as good as none."""
    if add.stats_parsed and add.stats_parsed.num_records is not None:
        return add.stats_parsed.num_records
    try:
        return _decode_statistics(add.stats).num_records if add.stats else None
    except msgspec.DecodeError:
        return None


def _present(action: dict[str, object] | None) -> dict[str, object] | None:
    if not action or not any(action.values()):
        return None
    vector = action.get("deletionVector")
    return (
        action | {"deletionVector": None} if isinstance(vector, dict) and not any(vector.values()) else action
    )
