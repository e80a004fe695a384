"""What a dataset says of itself: fields, partitions, sheets, rows and why."""

import json

import pytest

from catalog_gui.detection.schemas.compare import align
from catalog_gui.model.files import Table
from catalog_gui.model.period import parse_period
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.paths.date_filter import holds_date
from catalog_gui.paths.housekeeping import housekeeping_reason
from tests.detection.lakes import CLICKS, CODES, ORDERS, PRODUCTS, alike, days, grouping, schema, table


def only(files, **settings):
    (dataset,) = grouping(files, **settings).datasets
    return dataset


def test_merging_keeps_the_first_spelling_widens_types_and_makes_lacking_columns_nullable():
    dataset = only(
        {
            "a_1.csv": table("Order_ID cost day code", rows=0),
            "a_2.csv": "order-id:integer cost:integer day:date code:integer",
            "a_3.csv": "day:timestamp OrderId:integer cost:float code:boolean note",
        }
    )

    assert [(field.name, field.type, field.nullable) for field in dataset.fields] == [
        ("Order_ID", "integer", False),
        ("cost", "float", False),
        ("day", "timestamp", False),
        ("code", "string", False),
        ("note", "string", True),
    ]


def test_two_columns_of_one_file_are_never_folded_together():
    dataset = only({"a_1.csv": "a b c Price", "a_2.csv": "a b c price Price"})

    assert [field.name for field in dataset.fields] == ["a", "b", "c", "Price", "price"]
    assert align(dataset.fields, schema("price Price C other")) == (4, 3, 2, None)
    assert align(dataset.fields, schema(2)) == (0, 1)


def test_nested_fields_and_decimals_merge():
    def version(members, precision, scale):
        address = Field("address", "address", FieldType.STRUCT, "group", children=schema(members).fields)
        cost = Field("cost", "cost", FieldType.DECIMAL, "int64", precision=precision, scale=scale)
        return Table("parquet", Schema((address, cost)), 1)

    address, cost = only(
        {"a_1.parquet": version("city", 10, 2), "a_2.parquet": version("zip city", 6, 4)}
    ).fields

    assert [(child.name, child.nullable) for child in address.children] == [("city", False), ("zip", True)]
    assert (cost.precision, cost.scale) == (12, 4)


@pytest.mark.parametrize(
    ("path", "folder", "partition", "period"),
    [
        ("a/city=S%C3%A3o%2FPaulo/b/x.csv", "a", (("city", "São/Paulo"),), None),
        ("a/city=__HIVE_DEFAULT_PARTITION__/x.csv", "a", (("city", None),), None),
        (
            "a/year=2024/month=3/day=9/x.csv",
            "a",
            (("year", "2024"), ("month", "3"), ("day", "9")),
            "2024-03-09",
        ),
        (
            "a/2024/03/09/07/x.csv",
            "a",
            (("year", "2024"), ("month", "03"), ("day", "09"), ("hour", "07")),
            "2024-03-09T07",
        ),
        ("20240309/x_20240310.csv", "", (("date", "20240309"),), "2024-03-09"),
        ("a/2024/März.csv", "a", (("year", "2024"),), "2024-03"),
        ("a/2024/03/15.csv", "a", (("year", "2024"), ("month", "03")), "2024-03-15"),
        ("a/backup 2025-01-01/x_2024-03.csv", "a/backup 2025-01-01", (), "2024-03"),
        ("a/store=2024/12/x.csv", "a", (("store", "2024"),), None),
    ],
)
def test_partitions_and_periods_come_from_the_path(path, folder, partition, period):
    dataset = only({path: ORDERS})

    assert (dataset.folder, dataset.members[0].partition, dataset.members[0].period) == (
        folder,
        partition,
        period and parse_period(period),
    )


def test_sheets_named_for_periods_are_a_series_and_other_sheets_are_not():
    sheets = dict.fromkeys(("Jul", "Ago", "Nov", "Sheet1", "Sheet2"), ORDERS)

    found = grouping({"Vendas 2023.xlsx": sheets, "Vendas 2024.xlsx": sheets}).datasets

    assert {each.name: len(each.members) for each in found} == {
        "Vendas": 6,
        "Vendas (Sheet1)": 2,
        "Vendas (Sheet2)": 2,
    }
    assert found[0].period.span() == "2023-07 to 2024-11"


def test_a_workbook_with_one_table_joins_the_sheet_that_it_resembles():
    files = {"r_1.xlsx": {"Sheet1": ORDERS}, "r_2.xlsx": {"Orders": ORDERS, "Codes": CODES}}

    assert {each.name: len(each.files) for each in grouping(files).datasets} == {
        "Orders": 2,
        "r_2 (Codes)": 1,
    }


def test_schemas_that_share_a_date_are_no_drift():
    files = {f"t{n}_{day}.csv": f"a b m{n}" for day in days(2) for n in (1, 2)}

    assert len(grouping(files).datasets) == 2
    assert len(only({"t_2023.csv": "a b m1", "t_2024.csv": "a b m2"}).fields) == 4


def test_rows_are_exact_only_when_every_file_is_counted():
    sampled = table(ORDERS, rows=None, row_estimate=7, sampled=True)
    dataset = only({"a_1.csv": ORDERS, "a_2.csv": sampled, "a_3.csv": table(ORDERS, rows=None, assumed=True)})

    assert (dataset.row_count, dataset.row_estimate, dataset.sampled, dataset.unopened_files) == (
        None,
        15,
        True,
        1,
    )


@pytest.mark.parametrize(
    ("files", "why"),
    [
        (
            alike(ORDERS, *(f"s/dt={day}/part-{n}.snappy.orc" for day in days(2) for n in (0, 1))),
            "The 4 files follow the path s/dt=*/part-*.snappy.orc and have the same columns.",
        ),
        (
            {"o_2024-01.csv": ORDERS, "o_2024-02.csv": f"{ORDERS} vat"},
            "The 2 files follow the path o_*.csv and have similar columns.",
        ),
        (
            alike(ORDERS, "Copy of Plan.csv", "plan v2.csv"),
            "The 2 files are named alike (“Copy of Plan.csv”, “plan v2.csv”) and have the same columns.",
        ),
        (
            alike(PRODUCTS, "r/north.csv", "r/south.csv", "r/west.csv"),
            "The 3 files follow the path r/*.csv and have the same columns; "
            "what differs is a place, a language or a currency.",
        ),
        (
            alike(CLICKS, *(f"p/{name}/log.csv" for name in "abcde")),
            "The 5 files follow the path p/*/log.csv and have the same columns; "
            "what differs reads as a name or a code.",
        ),
    ],
)
def test_why_says_what_the_files_share(files, why):
    assert only(files).why == why


@pytest.mark.parametrize(
    "path",
    [
        "a_20250102.csv",
        "2025/01/02/a.csv",
        "year=2025/month=1/day=2/a",
        "a 02.01.2025.csv",
        "01-02-2025.csv",
        "V250102.zip",
        "a 2 Jan 2025.csv",
        "a2025JAN02.zip!/b.csv",
    ],
)
def test_a_date_is_found_in_any_usual_spelling(path):
    assert holds_date(path, "2025-01-02")
    assert not holds_date(path, "2025-01-03")
    assert not holds_date(path, "2025-01-02T13")


@pytest.mark.parametrize(
    "path", ["a_2025010213.csv", "2025/01/02/13/a", "dt=2025-01-02/hour=13/a", "a_20250102_134500.csv"]
)
def test_an_hour_is_found_in_any_usual_spelling(path):
    assert holds_date(path, "2025-01-02T13")
    assert holds_date(path, "2025-01-02")
    assert not holds_date(path, "2025-01-02T14")


def test_housekeeping_is_known_by_its_path_and_an_underscore_proves_nothing():
    aside = (
        "a/_SUCCESS",
        ".git/x.csv",
        "a/_temporary/0/x.csv",
        "~$a.xlsx",
        "a.CSV.Part",
        "a_$folder$",
        "x.catalog",
        "maps/wards.qgz",
        "app/tsconfig.json",
    )
    data = ("_Planning/_budget.xlsx", "metadata/a.csv", "manifest.csv", "part.1.csv", "a.zip!/./b.csv")

    assert [path for path in aside + data if housekeeping_reason(path)] == list(aside)


def test_a_path_of_any_depth_is_grouped():
    assert only({"a/k=1/" * 1500 + "x.csv": ORDERS}).name == "x"


@pytest.mark.parametrize(
    ("keys_of", "kind", "children"),
    [
        (lambda n: [f"k{n}_{key}" for key in range(40)], "map", 2),
        (lambda n: [str(key) for key in range(30 if n else 2)], "map", 2),
        (lambda n: [f"k{key}" for key in range(n, n + 150)], "struct", 157),
    ],
    ids=["other keys in each file", "a map in some files", "many keys that most files have"],
)
def test_objects_whose_keys_are_data_merge_into_a_map(lake, scan, keys_of, kind, children):
    for n in range(8):
        record = {"id": n, "counts": dict.fromkeys(keys_of(n), 1 if n else 0.5)}
        (lake / f"day_{n}.jsonl").write_text(f"{json.dumps(record)}\n" * 2)

    (dataset,) = scan()["datasets"]

    counts = dataset["fields"][1]
    assert (counts["type"], len(counts["children"]), counts["children"][1]["type"]) == (
        kind,
        children,
        "float",
    )
    assert dataset["findings"] == []


def test_an_xml_element_that_repeats_in_some_files_is_a_list(lake, scan):
    for n in (1, 2):
        lines = "<line><sku>a</sku><count>2</count></line>" * n
        order = f"<order><id>7</id><buyer>Ann</buyer>{lines}</order>"
        (lake / f"orders_{n}.xml").write_text(f"<orders>{order * 5}</orders>")

    (dataset,) = scan()["datasets"]

    line = dataset["fields"][2]
    assert line["type"] == "list"
    assert [child["name"] for child in line["children"][0]["children"]] == ["sku", "count"]
    assert dataset["findings"] == []
