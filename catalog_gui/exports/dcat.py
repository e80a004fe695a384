"""DCAT in JSON-LD. The context is inline, so that a reader fetches nothing. Columns are in CSVW's terms."""

from functools import partial
from urllib.parse import quote

from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.locations import url
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.terms import licence_of
from catalog_gui.exports.text import filled, format_title, json_bytes, namespace, sourced_description
from catalog_gui.formats.known import EXCEL, FORMATS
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
    "foaf": "http://xmlns.com/foaf/0.1/",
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
    "label": "rdfs:label",
    "license": "dct:license",
    "mediaType": _term("dcat:mediaType"),
    "modified": _term("dct:modified", "xsd:dateTime"),
    "name": "csvw:name",
    "publisher": "dct:publisher",
    "required": "csvw:required",
    "startDate": _term("dcat:startDate", "xsd:date"),
    "tableSchema": "csvw:tableSchema",
    "temporal": "dct:temporal",
    "title": "dct:title",
}
_EU_VOCABULARY = "http://publications.europa.eu/resource/authority"
_EU_FILE_TYPES = frozenset({"CSV", "DBF", "JSON", "ODS", "PARQUET", "XLS", "XLSX", "XML"})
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
        description=f"The datasets in {catalog.title}.",
        publisher=_publisher(catalog),
        license=_licence(catalog),
        modified=catalog.scanned,
        dataset=datasets,
    )
    document = {"@context": _CONTEXT, "@id": _iri(namespace(catalog)), "@type": "dcat:Catalog", **entries}
    lacking = [name for name in ("publisher", "licence") if not getattr(catalog.settings, name)]
    advice = (
        f"Portals need a {' and a '.join(lacking)}: see Export > Details for portals and DataHub, "
        f"or give --{' and --'.join(lacking)}."
    )
    return Rendered(json_bytes(document), advice=advice if lacking else None)


def _node(iri: str, kind: str, **entries: object) -> dict[str, object]:
    """DCAT-AP's shapes ask for the class of each thing that is referred to."""
    return {"@id": iri, "@type": kind, **entries}


def _publisher(catalog: Catalog) -> dict[str, object] | None:
    name = catalog.settings.publisher
    return _node(_iri(namespace(catalog), "publisher"), "foaf:Agent") | {"foaf:name": name} if name else None


def _licence(catalog: Catalog) -> dict[str, object] | None:
    licence = catalog.settings.licence
    return _node(licence_of(licence)[1], "dct:LicenseDocument") if licence else None


def _format(dataset: Dataset) -> dict[str, object]:
    """The EU's term where it has one, and else one of ours."""
    is_workbook = dataset.format == EXCEL.name
    code = (dataset.members[-1].entry.name.rpartition(".")[2] if is_workbook else dataset.format).upper()
    if code in _EU_FILE_TYPES:
        return _node(f"{_EU_VOCABULARY}/file-type/{code}", "dct:MediaTypeOrExtent")
    iri = f"urn:catalog-explorer-format:{dataset.format}"
    return _node(iri, "dct:MediaTypeOrExtent", label=format_title(dataset.format))


def _iri(*names: str) -> str:
    return ":".join(("urn:catalog-explorer", *(quote(name, safe="") for name in names)))


def _dataset(catalog: Catalog, dataset: Dataset) -> dict[str, object]:
    frequency = dataset.period and _FREQUENCIES.get(dataset.period.cadence or "")
    return {"@id": _iri(namespace(catalog, dataset), dataset.id), "@type": "dcat:Dataset"} | filled(
        identifier=dataset.id,
        title=dataset.name,
        description=dataset.description or dataset.why,  # Portals insist on one.
        comment=caveats(dataset),
        keyword=dataset.tags,
        contactPoint=dataset.owner and {"@type": "vcard:Kind", "fn": dataset.owner},
        deprecated=dataset.status is Status.DEPRECATED or None,
        modified=iso_time(dataset.stamp),
        temporal=dataset.period and _temporal(dataset.period),
        publisher=_publisher(catalog),
        accrualPeriodicity=frequency and _node(f"{_EU_VOCABULARY}/frequency/{frequency}", "dct:Frequency"),
        distribution=[_distribution(catalog, dataset)],
    )


def _distribution(catalog: Catalog, dataset: Dataset) -> dict[str, object]:
    files, root = dataset.files, catalog.root_of(dataset)
    is_one_file = len(files) == 1 and not dataset.log and MEMBER_SEPARATOR not in files[0]
    media_type = FORMATS[dataset.format].media_type
    columns = [_column(path, field) for path, field in walk_fields(dataset.fields)]
    return {
        "@id": _iri(namespace(catalog, dataset), dataset.id, "files"),
        "@type": "dcat:Distribution",
    } | filled(
        accessURL=url(root, f"{dataset.folder}/".partition(MEMBER_SEPARATOR)[0].rstrip("/")),
        downloadURL=url(root, files[0]) if is_one_file else None,
        format=_format(dataset),
        license=_licence(catalog),
        mediaType=media_type
        and _node(f"https://www.iana.org/assignments/media-types/{media_type}", "dct:MediaType"),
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
