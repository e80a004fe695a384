import json

import pytest

from catalog_gui.model.schema import walk_fields
from tests.formats.text_files import fields_of, read, rows_of, table_of, tables_of

KEYS = {
    "names": ["Ann Meier", "Xolani Dube"],
    "names, last first": ["Meier, Ann", "Keller, Bob"],
    "rare names": ["Oyelaran Bisi", "Xolani Dube"],
    "logins": ["ann.meier", "bob.keller"],
    "initials and surnames": ["jsmith", "akeller2"],
    "given names": ["ann", "bob"],
    "addresses": ["ann@example.com", "bob@example.com"],
    "cards": ["4111111111111111", "5500 0055 5555 5559"],
    "phones": ["+41 31 555 01 23", "(212) 555-0123"],
    "social security": ["078-05-1120", "219-09-9999"],
    "accounts": ["CH9300762011623852957", "GB82 WEST 1234 5698 7654 32"],
    "UUIDs": ["3f2b8c1e-9d4a-4c55-8e21-0a1b2c3d4e5f", "7c9e6679-7425-40de-944b-e07fc1f90ae7"],
    "tokens": ["cus_N7f2rFe9fNV2H1b", "cus_Q8x1Lk2Pz7Tt4Rw"],
    "serials": ["patient-17", "patient-18"],
    "hosts": ["10.1.2.3", "192.168.0.17"],
}
PLACES = {
    "a nested object": lambda a, b: [{"id": n, "pay": {a: 91, b: 88}} for n in range(3)],
    "beside nested fields": lambda a, b: [{"id": n, "pay": {"total": 179, a: 91, b: 88}} for n in range(3)],
    "beside fields": lambda a, b: [{"id": n, a: "yes", b: "no"} for n in range(3)],
    "over values": lambda a, b: {a: 91, b: 88},
    "over records": lambda a, b: {a: {"pay": 91}, b: {"pay": 88}},
    "over lists": lambda a, b: {a: [{"pay": 91}, {"pay": 92}], b: [{"pay": 88}]},
    "over one list": lambda a, b: {"version": 1, "data": {a: [{"pay": 91}], b: []}},
    "under a wrapper": lambda a, b: {"staff": {a: {"pay": 91}, b: {"pay": 88}}, "sites": [{"id": 1}]},
    "in a frame's columns": lambda a, b: {"pay": {a: 91, b: 88}, "age": {a: 31, b: 41}},
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", KEYS)
def test_keys_that_are_data_are_in_the_rows_and_nowhere_else(kind, place):
    text = json.dumps(PLACES[place](*KEYS[kind]))
    tables = tables_of(text, "a.json")
    for key in KEYS[kind]:
        assert f"'{key}'" not in repr(tables)
        assert f'"{key}"' not in repr(tables)
        assert key in repr([rows_of(text, table) for table in tables])


@pytest.mark.parametrize(
    "keys",
    [
        ["First Name", "Last Name", "Release Date"],
        ["grace_period", "mark_price", "bill_to"],
        ["B01001_001E", "B01001_002E", "NAME"],
        ["sha256", "utf8Length", "ipv4Address", "x509CertificateV3", "co2eKgPerM2"],
        ["2023", "2024-01-31", "20240131", "31.01.2024", "0-14", "1.5"],
        ["@id", "@type", "http://schema.org/name"],
        ["Sepal Length", "Petal Width", "Major Genre", "Rotten Tomatoes"],
    ],
)
def test_keys_that_only_look_like_data_stay_fields(keys):
    table = table_of(json.dumps([dict.fromkeys(keys, 1) | {"inner": dict.fromkeys(keys, 1)}] * 2), "a.json")
    assert [path[-1] for path, _ in walk_fields(table.schema.fields)] == [*keys, "inner", *keys]


@pytest.mark.parametrize("record", [{"name": "Xolani Dube"}, {"mail": "xdube@example.com"}])
def test_a_login_that_its_record_spells_out_is_no_field(record):
    assert "xdube" not in repr(tables_of(json.dumps([{"id": 1, "team": {"xdube": record}}]), "a.json"))


def test_an_element_that_is_a_map_in_one_file_of_a_series_is_one_in_all(write, scan, run, tmp_path):
    for day, keys in enumerate([["AnnMeier", "BobKeller"], ["xdube", "obisi"]], 1):
        pay = "".join(f"<{key}>5</{key}>" for key in keys)
        write(f"pay_2024-01-0{day}.xml", f"<rows>{f'<row><id>1</id><pay>{pay}</pay></row>' * 3}</rows>")
    catalog = tmp_path / "lake.catalog"

    (dataset,) = scan("--catalog", catalog)["datasets"]

    assert [field["type"] for field in dataset["fields"]] == ["integer", "map"]
    assert "xdube" not in repr(dataset)
    assert run("extract", catalog, dataset["id"], tmp_path / "out.csv")[0] == 0
    assert (tmp_path / "out.csv").read_text().count("xdube") == 3


def test_one_name_alone_is_no_field():
    assert (
        fields_of(table_of('[{"unit": "x", "pay": {"Theodora Quill": 1}}]', "a.json"))
        == "unit:string pay:map"
    )


def test_keys_that_each_record_has_for_itself_are_gathered():
    text = json.dumps([{"day": n, f"{letter}meier": n} for n, letter in enumerate("abcdefghijkl")])
    fields, rows = read(text, "a.json")
    assert (fields, rows[1]) == ("day:integer keyed_values:map", (1, '{"bmeier":1}'))


def test_an_address_beyond_the_sample_names_no_column():
    records = [{"id": n, "note": "x" * 50} for n in range(4000)]
    records[2000]["ann@example.com"] = 1
    assert read(json.dumps(records), "a.json")[1][2000][2] == '{"ann@example.com":1}'


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "<all><Ann_Meier><pay>1</pay></Ann_Meier><Bob_Keller><pay>2</pay></Bob_Keller></all>",
            "index:string pay:integer",
        ),
        (
            "<all><r><id>1</id><pay><AnnMeier>1</AnnMeier></pay></r><r><id>2</id></r></all>",
            "id:integer pay:map",
        ),
        ('<all><row><field name="Ann Meier">1</field></row><row/></all>', "keyed_values:map"),
        ("<all><Ann_Meier><r><n>1</n></r><r><n>2</n></r></Ann_Meier></all>", "index:string r:list"),
    ],
)
def test_element_names_that_are_data_are_in_the_rows_and_nowhere_else(text, fields):
    table = table_of(text, "a.xml")
    assert fields_of(table) == fields
    assert "Meier" not in repr(table)
    assert "Meier" in repr(rows_of(text, table))
