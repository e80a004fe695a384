"""Metadata change proposals, as DataHub's `file` source reads them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from urllib.parse import quote

from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.locations import address, scheme
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.terms import GROUP_PREFIX, login_of
from catalog_gui.exports.text import (
    UniqueNames,
    filled,
    json_bytes,
    namespace,
    one_line,
    period_text,
    sourced_description,
)
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.keys import Link
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.wording import counted, encodable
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
_RESERVED_BY_DATAHUB = re.compile("[,()␟]")  # All that it escapes where it makes a URN from a path.
_ACTOR = "urn:li:corpuser:catalog-explorer"


def render(request: Request) -> Rendering:
    catalog = request.catalog
    describe = partial(_proposals, catalog, KeyBook(catalog), _urns(request.whole))
    proposals, _ = yield from each_dataset(catalog, describe)
    owners = {dataset.owner for dataset in catalog.datasets if dataset.owner}
    unknown = sorted(owner for owner in owners if not login_of(owner, catalog.settings))
    advice = (
        f"DataHub knows owners by a login or a group, so {counted(len(unknown), 'owner')} such as "
        f"“{one_line(unknown[0])}” went as a property only: see Export > Details for portals and DataHub, "
        "or give --login."
        if unknown
        else None
    )
    return Rendered(json_bytes(list(chain.from_iterable(proposals))), advice=advice)


def _platform(catalog: Catalog, dataset: Dataset) -> str:
    return f"urn:li:dataPlatform:{scheme(catalog.root_of(dataset)).datahub_platform}"


def _urns(catalog: Catalog) -> dict[str, str]:
    """By the datasets' ids. On a disk they hold the id, so that a dataset stays one entity when it moves."""
    sharing = Counter((each.root, place) for each in catalog.datasets for place in {each.folder, each.place})
    urns = {}
    by_platform: dict[str, UniqueNames] = defaultdict(lambda: UniqueNames(fold=str))
    for dataset in catalog.datasets:
        root, platform = catalog.root_of(dataset), _platform(catalog, dataset)
        if root.location.is_remote:
            container, _, folder = root.location.path.partition("/")  # Azure's has its account after an @.
            parts = (container.partition("@")[0], folder.rstrip("/"), _table_path(dataset, sharing))
            name = by_platform[platform].take(
                _RESERVED_BY_DATAHUB.sub(_escape, "/".join(filter(None, parts)))
            )
        else:
            name = f"{_urn_part(namespace(catalog, dataset))}.{_urn_part(dataset.id)}"
        urns[dataset.id] = f"urn:li:dataset:({platform},{name},{catalog.settings.environment})"
    return urns


def _table_path(dataset: Dataset, sharing: Counter[tuple[str, str]]) -> str:
    """As DataHub's own sources have it: a table's folder, or a lone file. They know no other datasets."""
    has_own_folder = sharing[dataset.root, dataset.folder] == 1
    is_named_for_folder = dataset.name == dataset.folder.rpartition("/")[2]
    if len(dataset.files) > 1 or dataset.log or dataset.partition_keys:
        return dataset.folder if has_own_folder else f"{dataset.folder}/{dataset.name}".lstrip("/")
    if has_own_folder and is_named_for_folder:
        return dataset.folder
    (file,) = dataset.files
    return f"{file}/{dataset.sheet}" if dataset.sheet and sharing[dataset.root, file] > 1 else file


def _owner(login: str) -> dict[str, str]:
    if login.startswith("urn:li:"):
        urn = login
    elif login.startswith(GROUP_PREFIX):
        urn = f"urn:li:corpGroup:{_urn_part(login.removeprefix(GROUP_PREFIX))}"
    else:
        urn = f"urn:li:corpuser:{_urn_part(login)}"
    return {"owner": urn, "type": "DATA_STEWARD"}


def _proposals(
    catalog: Catalog, keys: KeyBook, urns: Mapping[str, str], dataset: Dataset
) -> list[dict[str, object]]:
    key = keys.settled_key(dataset.id)
    folders = (namespace(catalog), *filter(None, catalog.shown_path(dataset.root, dataset.folder).split("/")))
    login = dataset.owner and login_of(dataset.owner, catalog.settings)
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
                foreignKeys=[_foreign_key(urns, keys, join.link) for join in keys.settled_from(dataset.id)],
            ),
        },
        browsePathsV2={"path": [{"id": folder} for folder in folders]},
        status={"removed": False},
        ownership=login and {"owners": [_owner(login)]},
        globalTags=_tags(dataset.tags),
        deprecation={"deprecated": True, "note": "", "actor": _ACTOR}
        if dataset.status is Status.DEPRECATED
        else None,
    )
    entity = {"entityType": "dataset", "entityUrn": urns[dataset.id], "changeType": "UPSERT"}
    return [{**entity, "aspectName": name, "aspect": {"json": aspect}} for name, aspect in aspects.items()]


def _properties(catalog: Catalog, dataset: Dataset) -> dict[str, object]:
    facts = filled(
        location=encodable(address(catalog.root_of(dataset), dataset.folder)),
        format=dataset.format,
        sheet=dataset.sheet,
        files=len(dataset.files),
        size=dataset.size,
        rows=dataset.row_count,
        period=period_text(dataset),
        partition_keys=", ".join(dataset.partition_keys),
        status=dataset.status.value,
        owner=dataset.owner,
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


def _foreign_key(urns: Mapping[str, str], keys: KeyBook, link: Link) -> dict[str, object]:
    def field_urns(dataset: str, fields: Sequence[str]) -> list[str]:
        paths = (_RESERVED_BY_DATAHUB.sub(_escape, _field_path(field)) for field in fields)
        return [f"urn:li:schemaField:({urns[dataset]},{path})" for path in paths]

    return {
        "name": f"{', '.join(link.fields)} to {keys.datasets[link.parent].name}",
        "sourceFields": field_urns(link.child, link.fields),
        "foreignFields": field_urns(link.parent, link.parent_fields),
        "foreignDataset": urns[link.parent],
    }


def _tags(tags: tuple[str, ...]) -> dict[str, object]:
    return filled(tags=[{"tag": f"urn:li:tag:{_urn_part(tag)}"} for tag in tags])


def _urn_part(text: str) -> str:
    return _RESERVED_IN_URNS.sub(_escape, text.strip())


def _escape(match: re.Match[str]) -> str:
    return quote(match[0], safe="").replace(".", "%2E")
