import csv
from collections import defaultdict
from datetime import date

from frictionless import Package

from tests.exports import lakes


def rows_by_dataset(exported, root, but=None):
    package = Package(exported.json(), basepath=str(root))
    rows = defaultdict(list)
    for resource in package.resources:
        if resource.type == "table" and resource.title != but:
            read = resource.read_rows()
            assert {error.type for error in resource.header.errors} <= {"blank-label"}
            assert [error.message for row in read for error in row.errors] == []
            rows[resource.title] += [row.to_dict() for row in read]
    return rows


def test_frictionless_reads_every_row_through_the_package(either, export):
    exported = export(either.file, "datapackage.json")

    counts = {name: len(rows) for name, rows in rows_by_dataset(exported, either.root).items()}
    tabular = [each for each in either.catalog.datasets if each.format in ("csv", "json", "parquet", "excel")]
    assert counts == {each.name: each.row_count for each in tabular if "\n" not in each.name}
    assert set(exported.left_out) <= {"customers", "one DROP TABLE t;"}


def test_values_come_typed_through_the_dialects_and_encodings(untidy, export):
    exported = export(untidy.file, "datapackage.json")

    rows = rows_by_dataset(exported, untidy.root, but="accounts")  # The standard can't spell (5.5).
    assert set(exported.left_out) == {"summed", "totalled"}
    assert len(rows) == len(untidy.datasets) - 4
    for name, found in rows.items():
        assert len(found) == untidy.datasets[name].row_count, name
        assert sum(row.get("amount") or row.get("Amount") or 0 for row in found) == 1240, name
    assert rows["german"][1] == {"n": 2, "amount": 5.5, "day": date(2024, 3, 1), "ok": False}
    assert rows["euro"][0]["remark"] == "Größe für 5 €"
    assert rows["absent"][1]["zip"] == "NA"


def test_a_reader_of_the_standards_keys_alone_finds_the_rows(sample, export):
    package = export(sample.file, "datapackage.json").json()

    resources = {each["title"]: each for each in package["resources"]}
    suppliers = resources["Lieferanten"]
    with (sample.root / suppliers["path"]).open(encoding=suppliers["encoding"], newline="") as file:
        header = next(csv.reader(file, delimiter=suppliers["dialect"]["delimiter"]))
    assert header == [field["name"] for field in suppliers["schema"]["fields"]]
    assert resources["staff"]["dialect"]["sheetName"] == sample.datasets["staff"].sheet
    assert resources["clickstream"]["dialect"]["itemType"] == "object"
    assert {each.get("type") for each in package["resources"]} == {"table", None}
    assert package["$schema"].endswith("/2.0/datapackage.json")


def test_notes_are_carried_over(hostile, export):
    package = Package(export(hostile.file, "datapackage.json").json(), basepath=str(hostile.root))

    resource = package.get_resource("starx")
    assert (resource.description, resource.schema.fields[0].description) == (lakes.NOTE, lakes.NOTE)
    assert package.contributors[0]["title"] == lakes.OWNER


def test_a_package_above_the_root_works_where_it_is_and_one_elsewhere_says_how(lake, write, export, tmp_path):
    write("towns.csv", "town,people\nAyr,46000\n")
    (tmp_path / "elsewhere").mkdir()

    above, elsewhere = export(lake, "datapackage.json"), export(lake, "elsewhere/datapackage.json")

    assert Package(str(above.path)).extract() == {"towns": [{"town": "Ayr", "people": 46000}]}
    assert not above.errors
    assert f"Its paths start from {lake}" in elsewhere.errors


def test_tables_side_by_side_are_left_out_with_the_reason(lake, write, export):
    write("towns.csv", "town,people\nAyr,46000\n")
    write("ports.csv", "port,ships,,port,ships\nHull,3,,Cork,9\nLeith,4,,Vigo,7\nBrest,8,,Kiel,2\n")

    left_out = export(lake, "datapackage.json").left_out

    assert ["beside it" in reason for reason in left_out.values()] == [True, True]
