"""A field that the steward renames has that name wherever it leaves the catalog."""

import json

import duckdb
import frictionless
import openpyxl
import pytest

from catalog_gui.exports.code.loading import loading_code
from catalog_gui.workspace.workspace import Workspace

ORDERS = "nr,kd,email\n" + "".join(f"{n},{100 + n % 40},p{n}@example.org\n" for n in range(1, 201))


@pytest.fixture
def renamed(write, lake, run, tmp_path):
    write("kd.csv", "kd,town\n" + "".join(f"{n},t{n}\n" for n in range(100, 140)))
    write("orders.csv", ORDERS)
    file = tmp_path / "shop.catalog"
    run("scan", lake, "--catalog", file)
    run("study", file)
    assert run("join", file, "orders", "kd", "confirm", "--on", "kd")[0] == 0
    for old, new in {"nr": "order number", "kd": "customer", "email": "contact"}.items():
        assert run("annotate", file, "orders", "--field", old, "--name", new)[0] == 0
    return file


def orders_in(result):
    return next(each for each in json.loads(result[1])["datasets"] if each["name"] == "orders")


def test_the_name_holds_in_a_rescan_with_the_keys_joins_and_personal_data(renamed, run, write):
    write("kd.csv", "kd,town\n" + "".join(f"{n},t{n}\n" for n in range(100, 141)))
    result = run("scan", renamed, "--json")

    orders = orders_in(result)
    assert [(each["name"], each["physical_name"], each["sensitive"]) for each in orders["fields"]] == [
        ("order number", "nr", None),
        ("customer", "kd", None),
        ("contact", "email", "pii:email"),
    ]
    assert orders["primary_key"] == ["order number"]
    (join,) = json.loads(result[1])["relationships"]
    assert (join["from"]["fields"], join["to"]["fields"]) == (["customer"], ["kd"])
    assert run("diff", renamed, "--check")[0] == 0


def test_rows_come_under_the_name_and_a_mask_stays_on(renamed, run, tmp_path):
    run("annotate", renamed, "orders", "--field", "contact", "--tag", "pii")

    run("extract", renamed, "orders", tmp_path / "out.csv")
    answer = run("query", renamed, 'SELECT max("order number") AS n FROM orders', "--json")

    text = (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    assert text.replace('"', "").startswith("order number,customer")
    assert "example.org" not in text
    assert json.loads(answer[1])["rows"] == [[200]]
    assert {"dataset": "orders", "field": "customer"}.items() < json.loads(
        run("search", renamed, "customer", "--json")[1]
    )["hits"][0].items()


def test_exported_code_loads_the_files_under_the_name(renamed, run, tmp_path):
    run("export", renamed, tmp_path / "views.duckdb.sql")
    workspace, made = Workspace.open_catalog(renamed), {}
    exec(loading_code(workspace.catalog, workspace.dataset_named("orders"), "pandas"), made)

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.execute((tmp_path / "views.duckdb.sql").read_text())
        assert database.sql('SELECT min(customer), max("order number") FROM orders').fetchall() == [
            (100, 200)
        ]
    assert list(made["df"])[:3] == ["order number", "customer", "contact"]


def test_a_data_package_still_fits_the_files(renamed, run, lake):
    assert run("export", renamed, lake / "datapackage.json")[0] == 0

    assert frictionless.validate(str(lake / "datapackage.json")).flatten(["type", "note"]) == []


def test_a_dictionary_takes_notes_back_to_a_renamed_field(renamed, run, tmp_path):
    run("export", renamed, path := tmp_path / "dictionary.xlsx")
    sheet = (book := openpyxl.load_workbook(path))["Fields"]
    headers = [str(cell.value).lower() for cell in sheet[1]]
    cells = next(cells for cells in sheet.iter_rows() if cells[headers.index("field")].value == "customer")
    cells[headers.index("description")].value = "Who bought"
    book.save(path)

    run("import-notes", renamed, path)

    assert orders_in(run("scan", renamed, "--json"))["fields"][1]["description"] == "Who bought"


def test_a_name_is_refused_if_taken_and_gives_way_to_a_column_that_comes_later(renamed, run, write):
    refused = run("annotate", renamed, "orders", "--field", "contact", "--name", "Customer")
    assert (refused[0], "already has a column" in refused[2]) == (2, True)

    write("orders.csv", ORDERS.replace("\n", ",x\n").replace("email,x", "email,customer"))

    fields = orders_in(run("scan", renamed, "--json"))["fields"]
    assert [each["name"] for each in fields] == ["order number", "kd", "contact", "customer"]
