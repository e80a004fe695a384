"""JSON, CSV, ODCS, DCAT and DataHub, each read back by its own tools."""

import json
import os
import subprocess
from datetime import date
from importlib.resources import files
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pandas as pd
import pytest
import rdflib
import yaml
from rdflib.collection import Collection
from rdflib.namespace import CSVW, DCAT, DCTERMS, FOAF, RDF

from catalog_gui.model.schema import walk_fields
from tests.exports.lakes import COLUMNS, FORMULA, MARKUP, NOTE, OWNER, TAGS

DATAHUB = (
    Path(__file__).parents[2] / ".venv-datahub" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
)
READ_WITH_DATAHUB = """
import json, sys
from datahub.ingestion.source.file import read_metadata_file
from datahub.metadata.urns import CorpUserUrn, DatasetUrn, TagUrn
from pathlib import Path

def tags(aspect):
    return [TagUrn.from_string(each.tag).name for each in aspect.tags]

def read(path):
    found = {}
    for proposal in read_metadata_file(Path(path)):
        assert proposal.validate() and DatasetUrn.from_string(proposal.entityUrn).env == "PROD"
        found.setdefault(proposal.entityUrn, {})[proposal.aspectName] = proposal.aspect
    return {
        each["datasetProperties"].name: {
            "description": each["datasetProperties"].description,
            "owner": CorpUserUrn.from_string(each["ownership"].owners[0].owner).username,
            "named": each["datasetProperties"].customProperties["owner"],
            "tags": tags(each["globalTags"]),
            "fields": [[f.fieldPath, type(f.type.type).__name__] for f in each["schemaMetadata"].fields],
            "first": [(first := each["schemaMetadata"].fields[0]).description, tags(first.globalTags)],
        }
        for each in found.values()
    }

print(json.dumps([read(path) for path in sys.argv[1:]]))
"""


def test_the_json_fits_the_schema_that_we_ship_and_has_no_key_that_it_lacks(either, export):
    catalog = export(either.file, "catalog.json").json()
    schema = json.loads(files("catalog_gui.resources").joinpath("catalog.schema.json").read_text())
    for definition in (schema, *schema["$defs"].values()):
        definition["additionalProperties"] = False

    jsonschema.validate(catalog, schema)
    frame = pd.json_normalize(catalog["datasets"], "fields", ["name", "owner"], meta_prefix="dataset_")
    assert len(frame) == sum(len(dataset.fields) for dataset in either.catalog.datasets)
    assert set(frame[frame["position"] == 1]["description"]) == {NOTE}
    assert set(frame["dataset_owner"]) == {OWNER}


def test_an_export_to_json_equals_the_json_of_a_scan(lake, write, scan, export):
    write("towns.csv", "town,people\nAyr,46000\n")

    assert export(lake, "catalog.json").json() == scan()


def test_the_csv_has_a_row_for_each_field_and_no_formula(either, export):
    frame = pd.read_csv(export(either.file, "fields.csv").path, dtype=str, keep_default_na=False)

    expected = [
        (d.id, ".".join(path), f.type) for d in either.catalog.datasets for path, f in walk_fields(d.fields)
    ]
    assert list(zip(frame["dataset_id"], frame["type"], strict=True)) == [
        (id, kind) for id, _, kind in expected
    ]
    plain = [name for _, name, _ in expected if name.isprintable() and name != FORMULA]
    assert [name for name in frame["field"] if name in plain] == plain
    assert not [cell for cell in frame.to_numpy().flat if cell.lstrip().startswith(tuple("=+-@"))]
    assert frame["description"][0].startswith(f"'{FORMULA}\n{MARKUP}")
    assert (frame["owner"][0], frame["dataset_owner"][0]) == (f"'{OWNER}", f"'{OWNER}")


def test_the_contract_fits_the_standards_schema_as_yaml_and_as_json(either, export):
    contract = yaml.safe_load(export(either.file, "lake.odcs.yaml").text())

    standard = json.loads(files("open_data_contract_standard").joinpath("schema.json").read_text())
    jsonschema.Draft201909Validator(standard).validate(contract)
    assert contract == export(either.file, "lake.json", "--format", "odcs").json()
    assert contract["team"]["members"] == [{"username": OWNER, "role": "owner"}]
    for described, dataset in zip(contract["schema"], either.catalog.datasets, strict=True):
        assert (described["name"], described["description"], described["tags"]) == (
            dataset.name,
            NOTE,
            list(TAGS),
        )
        names = [field.name for field in dataset.fields] + list(dataset.partition_keys)
        assert [column["name"] for column in described["properties"]] == names


def test_a_contract_for_one_dataset_has_its_nesting_and_partitions(sample, export):
    contract = export(sample.file, "clicks.odcs.json", "--dataset", "clickstream").json()

    (described,) = contract["schema"]
    columns = {column["name"]: column for column in described["properties"]}
    assert contract["id"] == sample.datasets["clickstream"].id
    assert contract["servers"][0]["path"] == (sample.root / "web/clickstream").as_posix()
    assert [each["logicalType"] for each in columns["device"]["properties"]] == ["string", "integer"]
    assert columns["experiments"]["items"]["logicalType"] == "string"
    assert columns["day"]["partitionKeyPosition"] == 3


def graph_of(exported):
    assert isinstance(exported.json()["@context"], dict)  # So nothing is fetched.
    graph = rdflib.Graph().parse(exported.path, format="json-ld")
    return graph, {str(graph.value(node, DCTERMS.title)): node for node in graph.objects(None, DCAT.dataset)}


def test_rdflib_finds_each_dataset_with_its_notes_and_columns(either, export):
    graph, nodes = graph_of(export(either.file, "lake.jsonld"))

    assert nodes.keys() == either.datasets.keys()
    for name, node in nodes.items():
        dataset, distribution = either.datasets[name], graph.value(node, DCAT.distribution)
        assert graph.value(node, RDF.type) == DCAT.Dataset
        assert str(graph.value(node, DCTERMS.description)) == NOTE
        assert set(map(str, graph.objects(node, DCAT.keyword))) == set(TAGS)
        assert list(map(str, graph.objects(graph.value(node, DCAT.contactPoint), None))).count(OWNER) == 1
        assert graph.value(distribution, DCAT.byteSize).toPython() == dataset.size
        assert unquote(graph.value(distribution, DCAT.accessURL)).endswith(dataset.folder)
        columns = Collection(graph, graph.value(graph.value(distribution, CSVW.tableSchema), CSVW.column))
        names = [".".join(path) for path, _ in walk_fields(dataset.fields)]
        assert [str(graph.value(column, CSVW.name)) for column in columns] == names


def test_dcat_gives_a_series_its_days_and_frequency(sample, export):
    graph, nodes = graph_of(export(sample.file, "lake.jsonld"))

    period = graph.value(nodes["stock_levels"], DCTERMS.temporal)
    assert graph.value(period, DCAT.startDate).toPython() == date(2025, 1, 1)
    assert graph.value(period, DCAT.endDate).toPython() == date(2025, 6, 30)
    assert graph.value(nodes["stock_levels"], DCTERMS.accrualPeriodicity).endswith("/MONTHLY")


def test_dcat_has_what_the_portals_profile_demands(sample, export):
    exported = export(sample.file, "lake.jsonld", "--publisher", "Alder & Finch", "--licence", "cc-by-4.0")

    graph, nodes = graph_of(exported)
    publisher = graph.value(graph.value(None, RDF.type, DCAT.Catalog), DCTERMS.publisher)
    assert graph.value(publisher, RDF.type) == FOAF.Agent
    assert str(graph.value(publisher, FOAF.name)) == "Alder & Finch"
    formats = {}
    for name, node in nodes.items():
        distribution = graph.value(node, DCAT.distribution)
        formats[name] = graph.value(distribution, DCTERMS.format)
        assert graph.value(formats[name], RDF.type) == DCTERMS.MediaTypeOrExtent
        assert graph.value(distribution, DCTERMS.license).endswith("/licenses/by/4.0/")
    assert all(isinstance(each, rdflib.URIRef) for each in formats.values())
    assert [formats[name].rpartition("/")[2] for name in ("orders", "staff")] == ["PARQUET", "XLSX"]
    assert exported.errors == ""


def test_the_publisher_and_the_licence_are_given_once_and_never_made_up(lake, write, run, export, tmp_path):
    write("towns.csv", "town,people\nAyr,46000\n")
    catalog, licence = tmp_path / "lake.catalog", "https://example.org/terms"
    run("scan", lake, "--catalog", catalog)
    without = export(catalog, "before.jsonld")

    refused = run("scan", catalog, "--licence", "Ours")
    run("scan", catalog, "--publisher", "Ayr Council", "--licence", licence)

    assert "Portals need a publisher and a licence" in without.errors
    assert without.json().keys().isdisjoint({"publisher", "license"})
    assert refused[0] == 2
    assert "web address" in refused[2]
    assert export(catalog, "after.jsonld").json()["publisher"]["foaf:name"] == "Ayr Council"
    package = export(catalog, "datapackage.json").json()
    assert package["licenses"] == [{"path": licence}]
    assert package["contributors"] == [{"title": "Ayr Council", "roles": ["publisher"]}]


def test_datahub_gets_as_owners_only_logins_and_groups(lake, write, run, export, tmp_path):
    owners = {"tills": "Priya Nair", "towns": "Sales", "vans": "bo@example.org", "yards": "Ann Meier"}
    for name in owners:
        write(f"{name}.csv", f"{name},n\nx,1\n")
    run("scan", lake, "--catalog", catalog := tmp_path / "lake.catalog")
    for name, owner in owners.items():
        run("annotate", catalog, name, "--owner", owner)

    logins = ("--login", "priya nair=pnair", "--login", "Sales=group:sales team")
    exported = export(catalog, "lake.datahub.json", *logins, "--environment", "dev")

    owned = [each["aspect"]["json"] for each in exported.json() if each["aspectName"] == "ownership"]
    assert [each["owners"][0]["owner"] for each in owned] == [
        "urn:li:corpuser:pnair",
        "urn:li:corpGroup:sales team",
        "urn:li:corpuser:bo@example.org",
    ]
    assert "Ann Meier" in exported.errors
    assert all(each["entityUrn"].endswith(",DEV)") for each in exported.json())


def test_datahubs_own_classes_read_each_dataset(sample, hostile, export, outside_program):
    python = outside_program("DataHub, in .venv-datahub,", DATAHUB.exists() and DATAHUB)
    paths = [
        export(lake.file, f"{n}.datahub.json", "--login", f"{OWNER}=ann").path
        for n, lake in enumerate((sample, hostile))
    ]

    environment = os.environ | {"DATAHUB_TELEMETRY_ENABLED": "false"}
    done = subprocess.run([python, "-c", READ_WITH_DATAHUB, *paths], env=environment, capture_output=True)

    assert done.returncode == 0, done.stderr.decode()
    of_sample, of_hostile = json.loads(done.stdout)
    assert (of_sample.keys(), of_hostile.keys()) == (sample.datasets.keys(), hostile.datasets.keys())
    for found in (*of_sample.values(), *of_hostile.values()):
        assert (found["description"], found["first"][0], found["owner"]) == (NOTE, NOTE, "ann")
        assert found["named"] == OWNER
        assert tuple(map(unquote, found["tags"])) == tuple(map(unquote, found["first"][1])) == TAGS
    assert ["delivery.express", "BooleanTypeClass"] in of_sample["orders"]["fields"]
    paths = [path for path, _ in of_hostile["it's"]["fields"]]
    assert ("a%2Eb" in paths, len(set(paths))) == (True, len(COLUMNS))


@pytest.mark.parametrize("default", [float("nan"), float("inf")])
def test_a_default_that_json_cannot_spell_comes_as_text(lake, write, scan, default):
    import fastavro

    schema = {"type": "record", "name": "r", "fields": [{"name": "x", "type": "double", "default": default}]}
    with write("readings.avro").open("wb") as file:
        fastavro.writer(file, schema, [{"x": 1.0}])

    assert scan()["datasets"][0]["fields"][0]["default"] == json.dumps(default)
