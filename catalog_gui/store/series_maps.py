"""Keys in JSON or XML that only a series shows to be data must leave the schema of each of its files too."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial

from msgspec.structs import replace

from catalog_gui.detection.schemas.compare import is_found_map, with_maps_of
from catalog_gui.model.dataset import Dataset, TableKey
from catalog_gui.model.files import Reading
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.schema import Schema, walk_fields
from catalog_gui.store.history.recorded_schema import found_fields


def schemas_without_keys(datasets: Iterable[Dataset], today: Sequence[Dataset]) -> dict[TableKey, Schema]:
    """For the tables that spell out the keys of what is a map in today's dataset of the same id."""
    with_maps = {
        each.id: cache(partial(with_maps_of, found_fields(each)))
        for each in today
        if any(field.children for field in found_fields(each))
        and any(is_found_map(field) for _, field in walk_fields(found_fields(each)))
    }
    return {
        member.table_key: schema
        for dataset in datasets
        if dataset.id in with_maps
        for member in dataset.members
        if member.table and (schema := with_maps[dataset.id](member.table.schema)) != member.table.schema
    }


def with_schemas(inventory: Inventory, schemas: Mapping[TableKey, Schema]) -> Inventory:
    paths = {path for path, _ in schemas}

    def amended(reading: Reading) -> Reading:
        if reading.members:
            return replace(reading, members=tuple(map(amended, reading.members)))
        if (path := reading.entry.path) not in paths:
            return reading
        tables = (replace(t, schema=schemas.get((path, t.sheet), t.schema)) for t in reading.tables)
        return replace(reading, tables=tuple(tables))

    return replace(inventory, readings=tuple(map(amended, inventory.readings))) if paths else inventory
