"""Metadata change proposals, as DataHub's `file` source reads them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import quote

from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.locations import address, scheme
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.text import filled, json_bytes, namespace, period_text
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.schema import Field, FieldType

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
_ACTOR = "urn:li:corpuser:catalog-explorer"


def render(request: Request) -> Rendering:
    proposals, _ = yield from each_dataset(request.catalog, partial(_proposals, request.catalog))
    return Rendered(json_bytes([proposal for of_dataset in proposals for proposal in of_dataset]))


def _proposals(catalog: Catalog, dataset: Dataset) -> list[dict[str, object]]:
    platform = f"urn:li:dataPlatform:{scheme(catalog).datahub_platform}"
    # By id, so that a dataset stays one entity when it is renamed.
    urn = f"urn:li:dataset:({platform},{_urn_part(namespace(catalog))}.{_urn_part(dataset.id)},PROD)"
    folders = (namespace(catalog), *filter(None, dataset.folder.split("/")))
    owner = dataset.owner and {"owner": f"urn:li:corpuser:{_urn_part(dataset.owner)}", "type": "DATA_STEWARD"}
    # An aspect replaces the one that DataHub holds, so those with nothing to say are not sent.
    aspects = filled(
        datasetProperties=_properties(catalog, dataset),
        schemaMetadata={
            "schemaName": dataset.name,
            "platform": platform,
            "version": 0,
            "hash": "",
            "platformSchema": {"com.linkedin.schema.OtherSchema": {"rawSchema": ""}},
            "fields": list(_fields(dataset.fields, "", dataset.partition_keys)),
            **filled(
                primaryKeys=[_RESERVED_IN_FIELD_PATHS.sub(_escape, key) for key in dataset.declared_key]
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
    entity = {"entityType": "dataset", "entityUrn": urn, "changeType": "UPSERT"}
    return [{**entity, "aspectName": name, "aspect": {"json": aspect}} for name, aspect in aspects.items()]


def _properties(catalog: Catalog, dataset: Dataset) -> dict[str, object]:
    facts = filled(
        location=address(catalog, dataset.folder),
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


def _fields(fields: tuple[Field, ...], above: str, partition_keys: Sequence[str] = ()) -> Iterator[object]:
    for field in fields:
        path = above + _RESERVED_IN_FIELD_PATHS.sub(_escape, field.name)
        yield filled(
            fieldPath=path,
            type={"type": {f"com.linkedin.schema.{_TYPES[field.type]}Type": {}}},
            nativeDataType=field.native_type or field.type.value,
            nullable=field.nullable,
            description=field.description,
            globalTags=_tags(field.tags),
            isPartitioningKey=field.name in partition_keys or None,
        )
        yield from _fields(field.children, f"{path}.")


def _tags(tags: tuple[str, ...]) -> dict[str, object]:
    return filled(tags=[{"tag": f"urn:li:tag:{_urn_part(tag)}"} for tag in tags])


def _urn_part(text: str) -> str:
    return _RESERVED_IN_URNS.sub(_escape, text.strip())


def _escape(match: re.Match[str]) -> str:
    return quote(match[0], safe="").replace(".", "%2E")
