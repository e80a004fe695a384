"""One contract in the Open Data Contract Standard, with a server and a schema object for each dataset."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import yaml
from msgspec.structs import replace

from catalog_gui.checks.deliveries import manner_of
from catalog_gui.checks.own import QUOTING_VALUES, checks_of, demand
from catalog_gui.checks.sketch import sensitive_names
from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.locations import address, scheme, url
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.text import UniqueNames, field_properties, filled, json_bytes, namespace, slug
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.settings import Check
from catalog_gui.model.wording import encodable
from catalog_gui.study.keys.book import KeyBook

_LOGICAL_TYPES = {
    FieldType.BOOLEAN: "boolean",
    FieldType.INTEGER: "integer",
    FieldType.FLOAT: "number",
    FieldType.DECIMAL: "number",
    FieldType.STRING: "string",
    FieldType.DATE: "date",
    FieldType.TIME: "time",
    FieldType.TIMESTAMP: "timestamp",
    FieldType.LIST: "array",
    FieldType.MAP: "object",
    FieldType.STRUCT: "object",
}
_NO_WRAPPING = -1
_FIT_FOR_SHORTHAND = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def render(request: Request) -> Rendering:
    catalog, names, keys = request.catalog, UniqueNames(), KeyBook(request.catalog)

    def describe(dataset: Dataset) -> tuple[object, dict[str, Any]]:
        name = names.take(dataset.name)
        return _server(catalog.root_of(dataset), dataset, name), _schema_object(
            catalog, dataset, name, keys.settled_key(dataset.id)
        )

    parts, _ = yield from each_dataset(catalog, describe)
    _add_relationships(dict(zip(keys.datasets, (schema for _, schema in parts), strict=True)), keys)
    owners = sorted({dataset.owner for dataset in catalog.datasets if dataset.owner})
    confirmed = {dataset.status for dataset in catalog.datasets} == {Status.CONFIRMED}
    only = catalog.datasets[0] if len(catalog.datasets) == 1 else None
    name = f"{namespace(catalog)}.{only.name}" if only else namespace(catalog)
    contract = filled(
        apiVersion="v3.1.0",
        kind="DataContract",
        id=only.id if only else slug(name, "catalog"),
        name=name,
        version="1.0.0",
        status="active" if confirmed else "draft",
        servers=[server for server, _ in parts],
        schema=[schema for _, schema in parts],
        slaProperties=[
            each
            for dataset, (_, schema) in zip(catalog.datasets, parts, strict=True)
            for each in _deadlines(catalog, dataset, schema["name"])
        ],
        team=filled(members=[{"username": owner, "role": "owner"} for owner in owners]),
    )
    if request.path.suffix.lower() == ".json":
        return Rendered(json_bytes(contract))
    start, end = (
        (yaml.StreamStartEvent(), yaml.DocumentStartEvent()),
        (yaml.DocumentEndEvent(), yaml.StreamEndEvent()),
    )
    events = chain(start, _yaml_events(contract), end)
    return Rendered(
        yaml.emit(events, Dumper=yaml.CSafeDumper, allow_unicode=True, width=_NO_WRAPPING).encode()
    )


def _server(root: Root, dataset: Dataset, name: str) -> dict[str, object]:
    first = dataset.members[0].entry if len(dataset.files) == 1 else None
    path = first.path if first and not dataset.log else dataset.folder
    is_remote = root.location.is_remote
    place = {"location": url(root, path)} if is_remote else {"path": encodable(address(root, path))}
    return {"server": name, "type": scheme(root).odcs_server, **place, "format": dataset.format}


def _schema_object(
    catalog: Catalog, dataset: Dataset, name: str, primary_key: tuple[str, ...]
) -> dict[str, object]:
    keys = dataset.partition_keys
    properties = {field.name: _property(field) for field in dataset.fields}
    for position, key in enumerate(primary_key, 1):
        properties.get(key, {}).update(primaryKey=True, primaryKeyPosition=position)
    for position, key in enumerate(keys, 1):
        column = properties.setdefault(key, {"name": key, "logicalType": "string", "physicalType": "path"})
        column.update(partitioned=True, partitionKeyPosition=position)
    quality = list(_quality(catalog, dataset, properties))
    facts = filled(
        datasetId=dataset.id,
        owner=dataset.owner,
        status=dataset.status.value,
        sheet=dataset.sheet,
        caveats=caveats(dataset),
    )
    return filled(
        name=name,
        logicalType="object",
        physicalType="table" if dataset.log else "file",
        physicalName=catalog.path_in_root(dataset),
        description=dataset.description,
        tags=list(dataset.tags),
        customProperties=_custom(facts) + _custom(dict(dataset.properties)),
        properties=list(properties.values()),
        quality=quality,
    )


def _quality(
    catalog: Catalog, dataset: Dataset, properties: Mapping[str, Any]
) -> Iterator[dict[str, object]]:
    """The steward's checks of the whole. Those of single columns go into `properties`."""
    for check in checks_of(catalog, dataset):
        may_quote = sensitive_names(dataset).isdisjoint(check.columns)
        rule = _metric(check, dataset) if may_quote or check.kind not in QUOTING_VALUES else {}
        if check.kind not in ("not-null", *QUOTING_VALUES):
            yield _rule(check, rule, may_quote)
            continue
        for column in filter(None, map(properties.get, check.columns)):
            column.setdefault("quality", []).append(
                _rule(replace(check, columns=(column["name"],)), rule, may_quote)
            )
            ends = filled(minimum=check.min, maximum=check.max) if may_quote else {}
            types = ("date", "timestamp") if str in map(type, ends.values()) else ("integer", "number")
            if ends and column.get("logicalType") in types:
                column["logicalTypeOptions"] = ends


def _metric(check: Check, dataset: Dataset) -> dict[str, object]:
    """Empty where the standard's library has none that means the same."""
    match check.kind:
        case "not-null":
            return {"metric": "nullValues", "mustBe": 0}
        case "allowed-values":
            return {"metric": "invalidValues", "arguments": {"validValues": list(check.allowed)}, "mustBe": 0}
        case "unique" if manner_of(dataset) != "dated":  # Another period may repeat a value.
            return {
                "metric": "duplicateValues",
                "arguments": {"properties": list(check.columns)},
                "mustBe": 0,
            }
        case "least-rows":
            return {"metric": "rowCount", "mustBeGreaterOrEqualTo": check.rows}
    return {}


def _rule(check: Check, metric: Mapping[str, object], may_quote: bool) -> dict[str, object]:
    description = f"For each delivery: {demand(check, with_values=may_quote)}."
    return {"type": "library" if metric else "text", "description": description, **metric}


def _deadlines(catalog: Catalog, dataset: Dataset, name: str) -> list[dict[str, object]]:
    return [
        {"property": "timeOfAvailability", "value": check.time, "element": name, "description": demand(check)}
        for check in checks_of(catalog, dataset)
        if check.kind == "due-by"
    ]


def _add_relationships(objects: Mapping[str, dict[str, Any]], keys: KeyBook) -> None:
    """`objects` are by their datasets' ids."""

    def reference(dataset: str, field: str) -> str:
        schema = objects[dataset]
        if _FIT_FOR_SHORTHAND.fullmatch(schema["name"]) and _FIT_FOR_SHORTHAND.fullmatch(field):
            return f"{schema['name']}.{field}"
        # Any other name can be referred to only through ids.
        place, column = next(each for each in enumerate(schema["properties"], 1) if each[1]["name"] == field)
        schema["id"], column["id"] = slug(dataset, "dataset"), f"{slug(field, 'field')}_{place}"
        return f"schema/{schema['id']}/properties/{column['id']}"

    def references(dataset: str, fields: tuple[str, ...]) -> str | list[str]:
        found = [reference(dataset, field) for field in fields]
        return found if len(found) > 1 else found[0]

    for dataset, schema in objects.items():
        for link in (join.link for join in keys.settled_from(dataset)):
            ends = {
                "from": references(dataset, link.fields),
                "to": references(link.parent, link.parent_fields),
            }
            schema.setdefault("relationships", []).append({"type": "foreignKey", **ends})


def _property(field: Field) -> dict[str, object]:
    custom = field_properties(field)
    logical_type = _LOGICAL_TYPES.get(field.type)
    children = [_property(child) for child in field.children]
    return filled(
        name=field.name,
        physicalName=field.physical_name if field.physical_name != field.name else None,
        logicalType=logical_type,
        physicalType=field.native_type,
        required=not field.nullable,
        description=field.description,
        classification=custom.pop("classification", None),
        tags=list(field.tags),
        customProperties=_custom(custom),
        items=children[0] if children and logical_type == "array" else None,
        properties=children if logical_type == "object" else None,
    )


def _custom(values: Mapping[str, object]) -> list[dict[str, object]]:
    return [{"property": key, "value": value} for key, value in values.items()]


def _yaml_events(value: object) -> Iterator[yaml.Event]:
    """All text is quoted, since `yaml.dump` leaves bare what YAML 1.2 takes for a number, such as 1e3."""
    if isinstance(value, dict):
        yield yaml.MappingStartEvent(None, None, True)
        for key, item in value.items():
            yield yaml.ScalarEvent(None, None, (True, False), key)  # The standard's keys, never a user's.
            yield from _yaml_events(item)
        yield yaml.MappingEndEvent()
    elif isinstance(value, list):
        yield yaml.SequenceStartEvent(None, None, True)
        for item in value:
            yield from _yaml_events(item)
        yield yaml.SequenceEndEvent()
    elif isinstance(value, str):
        yield yaml.ScalarEvent(None, None, (False, True), value, style='"')
    else:
        yield yaml.ScalarEvent(None, None, (True, False), json.dumps(value))
