import json
import os
import subprocess
from importlib.resources import files

import frictionless
import jsonschema
import lxml.html
import openpyxl
import pytest
import yaml
from open_data_contract_standard.model import OpenDataContractStandard

from tests.exports.test_metadata_files import DATAHUB
from tests.study.keys.shop import joins_in, table, write_shop

ODD = "Order (no.), <b>"
READ_WITH_DATAHUB = """
import json, sys
from pathlib import Path
from datahub.emitter.mce_builder import make_schema_field_urn
from datahub.ingestion.source.file import read_metadata_file

schemas = {}
for proposal in read_metadata_file(Path(sys.argv[1])):
    assert proposal.validate()
    if proposal.aspectName == "schemaMetadata":
        schemas[proposal.entityUrn] = proposal.aspect
fields = {make_schema_field_urn(urn, f.fieldPath): f"{s.schemaName}.{f.fieldPath}"
          for urn, s in schemas.items() for f in s.fields}
print(json.dumps({s.schemaName: [s.primaryKeys, [[fields[urn] for urn in key.sourceFields + key.foreignFields]
                                 for key in s.foreignKeys or ()]] for s in schemas.values()}))
"""


@pytest.fixture
def shop(write, scan, run, tmp_path):
    """Three joins and two keys are confirmed. The lines' join to products is only proposed."""
    write_shop(write)
    write("shop/my refunds.csv", table(f'"{ODD}",line,sum', ((n, 1, 0.5) for n in range(1, 9))))
    catalog = tmp_path / "shop.catalog"
    scan("--catalog", catalog)
    for command, *arguments in (
        ("key", "customers", "confirm", "id"),
        ("key", "order_lines", "confirm", "order_id", "line_no"),
        ("join", "orders", "customers", "confirm", "--on", "customer_id=id"),
        ("join", "order_lines", "orders", "confirm", "--on", "order_id"),
        ("join", "my refunds", "order_lines", "confirm", "--on", f"{ODD}=order_id", "--on", "line=line_no"),
        ("study",),
    ):
        status, _, errors = run(command, catalog, *arguments)
        assert status == 0, errors
    return catalog


def test_frictionless_enforces_the_keys_and_finds_the_same_orphans(shop, export):
    package = frictionless.Package(str(export(shop, "datapackage.json").path))

    errors = package.validate().flatten(["type"])

    assert errors == [["foreign-key"]] * 2
    schemas = {each.title: each.schema for each in package.resources}
    assert (schemas["order_lines"].primary_key, schemas["products"].primary_key) == (
        ["order_id", "line_no"],
        [],
    )
    assert [len(schemas[name].foreign_keys) for name in ("my refunds", "order_lines", "orders")] == [1, 1, 1]


def test_a_data_package_says_that_it_lacks_a_join_to_many_files(write, scan, run, export, tmp_path):
    for day in (1, 2):
        write(f"orders/orders_2025-01-0{day}.csv", table("order_id,total", [(day, 2.5)]))
    write("refunds.csv", table("refund_id,order_id", [(1, 2)]))
    scan("--catalog", catalog := tmp_path / "a.catalog")
    run("join", catalog, "refunds", "orders", "confirm", "--on", "order_id")

    exported = export(catalog, "datapackage.json")

    assert ("It lacks 1 join" in exported.errors, "foreignKeys" in exported.text()) == (True, False)


def test_a_contract_is_valid_and_each_reference_leads_to_its_column(shop, export):
    text = export(shop, "shop.odcs.yaml").text()

    schema = json.loads(files("open_data_contract_standard").joinpath("schema.json").read_bytes())
    jsonschema.validate(yaml.safe_load(text), schema)
    objects = OpenDataContractStandard.from_string(text).schema_
    by_id = {f"schema/{o.id}/properties/{p.id}": f"{o.name}.{p.name}" for o in objects for p in o.properties}
    stated = {o.name: [(each.from_, each.to) for each in o.relationships] for o in objects if o.relationships}
    ((own, theirs),) = stated.pop("my refunds")
    assert [by_id[each] for each in own] == [f"my refunds.{ODD}", "my refunds.line"]
    assert theirs == ["order_lines.order_id", "order_lines.line_no"]
    assert stated == {
        "order_lines": [("order_lines.order_id", "orders.order_id")],
        "orders": [("orders.customer_id", "customers.id")],
    }
    assert [p.name for o in objects for p in o.properties if p.primaryKey] == ["id", "order_id", "line_no"]


def test_datahub_follows_each_foreign_key_to_its_fields(shop, export, outside_program):
    python = outside_program("DataHub, in .venv-datahub,", DATAHUB.exists() and DATAHUB)
    call = [python, "-c", READ_WITH_DATAHUB, export(shop, "shop.datahub.json").path]

    done = subprocess.run(call, env=os.environ | {"DATAHUB_TELEMETRY_ENABLED": "false"}, capture_output=True)

    assert done.returncode == 0, done.stderr.decode()
    found = json.loads(done.stdout)
    assert found["order_lines"] == [["order_id", "line_no"], [["order_lines.order_id", "orders.order_id"]]]
    assert found["my refunds"][1][0][1:] == ["my refunds.line", "order_lines.order_id", "order_lines.line_no"]


def test_the_dictionary_lists_the_joins_and_carries_them_to_another_catalog(
    shop, export, scan, run, tmp_path
):
    path = export(shop, "shop.xlsx").path
    scan("--catalog", other := tmp_path / "other.catalog")

    book = openpyxl.load_workbook(path)
    status, _, errors = run("import-notes", other, path)

    assert ("orders", "customer_id", "customers", "id", "98%", 2) in [row[:6] for row in book["Joins"].values]
    assert book["Joins"].max_row == 4
    assert any("primary key; refers to orders.order_id" in row for row in book["Fields"].values)
    assert status == 0, errors
    assert len(joins_in(scan(source=other))) == 3


def test_the_web_page_links_both_ends_and_names_stay_text(shop, export):
    page = lxml.html.fromstring(export(shop, "shop.html").text())

    cards = {card.findtext(".//b"): card for card in page.xpath("//details[@class='dataset']")}
    links = {name: card.xpath(".//table[@class='joins']//a") for name, card in cards.items()}
    assert {"orders.order_id", f"my refunds ({ODD}, line)"} < {a.text for a in links["order_lines"]}
    assert links["customers"][0].get("href") == f"#{cards['orders'].find('div').get('id')}"
    assert "98% match, 2 orphan rows" in cards["orders"].text_content()
    assert "Primary keyorder_id, line_no" in cards["order_lines"].text_content()
    standings = {name: card.xpath(".//table[@class='joins']//span/text()") for name, card in cards.items()}
    assert (standings["customers"], standings["products"]) == (["confirmed"], ["likely"])


def test_the_json_of_keys_and_joins_fits_its_schema(shop, export):
    schema = json.loads(files("catalog_gui.resources").joinpath("catalog.schema.json").read_bytes())

    exported = export(shop, "shop.json").json()

    jsonschema.validate(exported, schema)
    assert {join["status"] for join in exported["relationships"]} == {"proposed", "confirmed"}
