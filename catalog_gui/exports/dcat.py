"""DCAT in JSON-LD. The context is inline, so that a reader fetches nothing. Columns are in CSVW's terms."""

from functools import partial
from urllib.parse import quote

from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.locations import url
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.text import filled, format_title, json_bytes, namespace, sourced_description
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.files import MEMBER_SEPARATOR
from catalog_gui.model.period import Coverage
from catalog_gui.model.schema import Field, FieldPath, FieldType, walk_fields
from catalog_gui.model.wording import iso_time


def _term(name: str, kind: str = "@id") -> dict[str, str]:
    return {"@id": name, "@type": kind}


_CONTEXT = {
    "csvw": "http://www.w3.org/ns/csvw#",
    "dcat": "http://www.w3.org/ns/dcat#",
    "dct": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "vcard": "http://www.w3.org/2006/vcard/ns#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "accessURL": _term("dcat:accessURL"),
    "accrualPeriodicity": _term("dct:accrualPeriodicity"),
    "byteSize": _term("dcat:byteSize", "xsd:nonNegativeInteger"),
    "column": {"@id": "csvw:column", "@container": "@list"},
    "comment": "rdfs:comment",
    "contactPoint": "dcat:contactPoint",
    "dataset": "dcat:dataset",
    "datatype": _term("csvw:datatype"),
    "deprecated": "owl:deprecated",
    "description": "dct:description",
    "distribution": "dcat:distribution",
    "downloadURL": _term("dcat:downloadURL"),
    "endDate": _term("dcat:endDate", "xsd:date"),
    "fn": "vcard:fn",
    "format": "dct:format",
    "identifier": "dct:identifier",
    "keyword": "dcat:keyword",
    "mediaType": _term("dcat:mediaType"),
    "modified": _term("dct:modified", "xsd:dateTime"),
    "name": "csvw:name",
    "required": "csvw:required",
    "startDate": _term("dcat:startDate", "xsd:date"),
    "tableSchema": "csvw:tableSchema",
    "temporal": "dct:temporal",
    "title": "dct:title",
}
_FREQUENCIES = {
    "hourly": "HOURLY",
    "daily": "DAILY",
    "weekdays": "DAILY",
    "weekly": "WEEKLY",
    "monthly": "MONTHLY",
    "quarterly": "QUARTERLY",
    "yearly": "ANNUAL",
}
_DATATYPES = {
    FieldType.BOOLEAN: "xsd:boolean",
    FieldType.INTEGER: "xsd:integer",
    FieldType.FLOAT: "xsd:double",
    FieldType.DECIMAL: "xsd:decimal",
    FieldType.STRING: "xsd:string",
    FieldType.BINARY: "xsd:base64Binary",
    FieldType.DATE: "xsd:date",
    FieldType.TIME: "xsd:time",
    FieldType.TIMESTAMP: "xsd:dateTime",
    FieldType.DURATION: "xsd:duration",
}


def render(request: Request) -> Rendering:
    catalog = request.catalog
    datasets, _ = yield from each_dataset(catalog, partial(_dataset, catalog))
    entries = filled(
        title=namespace(catalog),
        description=f"The datasets in {catalog.name}.",
        modified=catalog.scanned,
        dataset=datasets,
    )
    return Rendered(
        json_bytes({"@context": _CONTEXT, "@id": _iri(catalog), "@type": "dcat:Catalog", **entries})
    )


def _iri(catalog: Catalog, *below: str) -> str:
    return ":".join(
        ("urn:catalog-explorer", *(quote(name, safe="") for name in (namespace(catalog), *below)))
    )


def _dataset(catalog: Catalog, dataset: Dataset) -> dict[str, object]:
    frequency = dataset.period and _FREQUENCIES.get(dataset.period.cadence or "")
    return {"@id": _iri(catalog, dataset.id), "@type": "dcat:Dataset"} | filled(
        identifier=dataset.id,
        title=dataset.name,
        description=dataset.description or dataset.why,  # Portals insist on one.
        comment=caveats(dataset),
        keyword=dataset.tags,
        contactPoint=dataset.owner and {"@type": "vcard:Kind", "fn": dataset.owner},
        deprecated=dataset.status is Status.DEPRECATED or None,
        modified=iso_time(dataset.stamp),
        temporal=dataset.period and _temporal(dataset.period),
        accrualPeriodicity=frequency
        and f"http://publications.europa.eu/resource/authority/frequency/{frequency}",
        distribution=[_distribution(catalog, dataset)],
    )


def _distribution(catalog: Catalog, dataset: Dataset) -> dict[str, object]:
    files, root = dataset.files, catalog.root_of(dataset)
    is_one_file = len(files) == 1 and not dataset.log and MEMBER_SEPARATOR not in files[0]
    media_type = FORMATS[dataset.format].media_type
    columns = [_column(path, field) for path, field in walk_fields(dataset.fields)]
    return {"@id": _iri(catalog, dataset.id, "files"), "@type": "dcat:Distribution"} | filled(
        accessURL=url(root, f"{dataset.folder}/".partition(MEMBER_SEPARATOR)[0].rstrip("/")),
        downloadURL=url(root, files[0]) if is_one_file else None,
        format=format_title(dataset.format),
        mediaType=media_type and f"https://www.iana.org/assignments/media-types/{media_type}",
        byteSize=str(dataset.size),
        tableSchema={"@type": "csvw:Schema", "column": columns},
    )


def _column(path: FieldPath, field: Field) -> dict[str, object]:
    return filled(
        name=".".join(path),
        datatype=_DATATYPES.get(field.type),
        required=not field.nullable,
        description=sourced_description(field),
        keyword=field.tags,
    )


def _temporal(period: Coverage) -> dict[str, object]:
    first, last = period.first.first_day, period.last.last_day
    return {"@type": "dct:PeriodOfTime", "startDate": first.isoformat(), "endDate": last.isoformat()}
