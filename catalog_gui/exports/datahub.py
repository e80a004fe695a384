"""Metadata change proposals, as DataHub's `file` source reads them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import quote

from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.locations import address, scheme
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.text import filled, json_bytes, namespace, period_text, sourced_description
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.keys import Link
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.study.keys.book import KeyBook

_TYPES = {
    FieldType.BOOLEAN: "Boolean",
    FieldType.INTEGER: "Number",
    FieldType.FLOAT: "Number",
    FieldType.DECIMAL: "Number",
    FieldType.STRING: "String",
    FieldType.BINARY: "Bytes",
    FieldType.DATE: "Date",
    FieldType.TIME: "Time",
    FieldType.TIMESTAMP: "Time",
    FieldType.DURATION: "Time",
    FieldType.LIST: "Array",
    FieldType.MAP: "Map",
    FieldType.STRUCT: "Record",
    FieldType.UNION: "Union",
    FieldType.NULL: "Null",
}
_RESERVED_IN_URNS = re.compile("[%,()␟\x00-\x1f\x7f]")
_RESERVED_IN_FIELD_PATHS = re.compile(r"[%.]|^\[")
_RESERVED_IN_FIELD_URNS = re.compile("[,()␟]")  # As DataHub itself makes a field's URN from its path.
_ACTOR = "urn:li:corpuser:catalog-explorer"


def render(request: Request) -> Rendering:
    catalog = request.catalog
    proposals, _ = yield from each_dataset(catalog, partial(_proposals, catalog, KeyBook(catalog)))
    return Rendered(json_bytes([proposal for of_dataset in proposals for proposal in of_dataset]))


def _platform(catalog: Catalog, dataset: Dataset) -> str:
    return f"urn:li:dataPlatform:{scheme(catalog.root_of(dataset)).datahub_platform}"


def _urn(catalog: Catalog, dataset: Dataset) -> str:
    """By id, so that a dataset stays one entity when it is renamed."""
    name = f"{_urn_part(namespace(catalog))}.{_urn_part(dataset.id)}"
    return f"urn:li:dataset:({_platform(catalog, dataset)},{name},PROD)"


def _proposals(catalog: Catalog, keys: KeyBook, dataset: Dataset) -> list[dict[str, object]]:
    key = keys.settled_key(dataset.id)
    folders = (namespace(catalog), *filter(None, catalog.shown_path(dataset.root, dataset.folder).split("/")))
    owner = dataset.owner and {"owner": f"urn:li:corpuser:{_urn_part(dataset.owner)}", "type": "DATA_STEWARD"}
    # An aspect replaces the one that DataHub holds, so those with nothing to say are not sent.
    aspects = filled(
        datasetProperties=_properties(catalog, dataset),
        schemaMetadata={
            "schemaName": dataset.name,
            "platform": _platform(catalog, dataset),
            "version": 0,
            "hash": "",
            "platformSchema": {"com.linkedin.schema.OtherSchema": {"rawSchema": ""}},
            "fields": list(_fields(dataset.fields, "", dataset.partition_keys, key)),
            **filled(
                primaryKeys=list(map(_field_path, key)),
                foreignKeys=[
                    _foreign_key(catalog, keys, join.link) for join in keys.settled_from(dataset.id)
                ],
            ),
        },
        browsePathsV2={"path": [{"id": folder} for folder in folders]},
        status={"removed": False},
        ownership=owner and {"owners": [owner]},
        globalTags=_tags(dataset.tags),
        deprecation={"deprecated": True, "note": "", "actor": _ACTOR}
        if dataset.status is Status.DEPRECATED
        else None,
    )
    entity = {"entityType": "dataset", "entityUrn": _urn(catalog, dataset), "changeType": "UPSERT"}
    return [{**entity, "aspectName": name, "aspect": {"json": aspect}} for name, aspect in aspects.items()]


def _properties(catalog: Catalog, dataset: Dataset) -> dict[str, object]:
    facts = filled(
        location=address(catalog.root_of(dataset), dataset.folder),
        format=dataset.format,
        sheet=dataset.sheet,
        files=len(dataset.files),
        size=dataset.size,
        rows=dataset.row_count,
        period=period_text(dataset),
        partition_keys=", ".join(dataset.partition_keys),
        status=dataset.status.value,
        caveats=caveats(dataset),
    )
    return filled(
        name=dataset.name,
        qualifiedName=f"{namespace(catalog)}.{dataset.name}",
        description=dataset.description,
        lastModified={"time": dataset.stamp // 10**6},
        customProperties={key: str(value) for key, value in facts.items()} | dict(dataset.properties),
    )


def _fields(
    fields: tuple[Field, ...], above: str, partition_keys: Sequence[str] = (), key: Sequence[str] = ()
) -> Iterator[object]:
    for field in fields:
        path = above + _field_path(field.name)
        yield filled(
            fieldPath=path,
            type={"type": {f"com.linkedin.schema.{_TYPES[field.type]}Type": {}}},
            nativeDataType=field.native_type or field.type.value,
            nullable=field.nullable,
            description=sourced_description(field),
            globalTags=_tags(field.tags),
            isPartitioningKey=field.name in partition_keys or None,
            isPartOfKey=field.name in key or None,
        )
        yield from _fields(field.children, f"{path}.")


def _field_path(name: str) -> str:
    return _RESERVED_IN_FIELD_PATHS.sub(_escape, name)


def _foreign_key(catalog: Catalog, keys: KeyBook, link: Link) -> dict[str, object]:
    def urns(dataset: str, fields: Sequence[str]) -> list[str]:
        paths = (_RESERVED_IN_FIELD_URNS.sub(_escape, _field_path(field)) for field in fields)
        return [f"urn:li:schemaField:({_urn(catalog, keys.datasets[dataset])},{path})" for path in paths]

    return {
        "name": f"{', '.join(link.fields)} to {keys.datasets[link.parent].name}",
        "sourceFields": urns(link.child, link.fields),
        "foreignFields": urns(link.parent, link.parent_fields),
        "foreignDataset": _urn(catalog, keys.datasets[link.parent]),
    }


def _tags(tags: tuple[str, ...]) -> dict[str, object]:
    return filled(tags=[{"tag": f"urn:li:tag:{_urn_part(tag)}"} for tag in tags])


def _urn_part(text: str) -> str:
    return _RESERVED_IN_URNS.sub(_escape, text.strip())


def _escape(match: re.Match[str]) -> str:
    return quote(match[0], safe="").replace(".", "%2E")
