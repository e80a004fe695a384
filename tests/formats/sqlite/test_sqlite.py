import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from random import Random

import pytest
from pyarrow import parquet

from catalog_gui.formats.sqlite import database as opening
from catalog_gui.formats.sqlite import tables
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import ForeignKey
from tests.formats.samples import columns_of, database, read_file, types_of
from tests.s3_server import bucket

__all__ = ["bucket"]
SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL DEFAULT 'O''Neil');
CREATE TABLE suppliers (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT);
CREATE TABLE "order ""lines"" " (n INT, "order" INT, buyer INT REFERENCES CUSTOMERS, gone REFERENCES dropped,
    PRIMARY KEY ("order", n)) WITHOUT ROWID;
CREATE VIEW names AS SELECT name FROM customers;
CREATE TABLE django_migrations (id, name);
INSERT INTO customers VALUES (1, 'Ann'), (2, 'Bo');
INSERT INTO suppliers VALUES (1, 'Acme');
"""


def test_each_table_is_a_dataset_with_its_declared_key(scan, lake):
    database(lake / "shop.db", SHOP)

    found = {each["sheet"]: (each["row_count"], each["primary_key"]) for each in scan()["datasets"]}

    assert found == {
        "customers": (2, ["id"]),
        "suppliers": (1, ["id"]),
        'order "lines" ': (0, ["order", "n"]),
    }


def test_a_foreign_key_is_a_confirmed_relationship(scan, lake):
    database(lake / "shop.db", SHOP)

    catalog = scan()

    ids = {dataset["sheet"]: dataset["id"] for dataset in catalog["datasets"]}
    (relationship,) = catalog["relationships"]
    assert relationship["from"] == {"dataset": ids['order "lines" '], "fields": ["buyer"]}
    assert (relationship["to"], relationship["status"]) == (
        {"dataset": ids["customers"], "fields": ["id"]},
        "confirmed",
    )


def test_declarations_become_the_fields_and_the_foreign_keys(lake):
    (customers, _), _, (lines, _) = read_file(database(lake / "shop.db", SHOP))

    name = customers.schema.fields[1]
    assert (name.native_type, name.length, name.nullable, name.default) == (
        "VARCHAR(40)",
        40,
        False,
        '"O\'Neil"',
    )
    assert lines.foreign_keys == (ForeignKey(("buyer",), "customers", ("id",)),)
    assert [dict(field.properties) for field in lines.schema.fields[1:]] == [
        {"primary_key": "true"},
        {"references": '"customers.id"'},
        {},
    ]


def test_exports_that_know_keys_get_the_declared_one(run, lake, tmp_path):
    database(lake / "shop.db", "CREATE TABLE t (n, day, x, PRIMARY KEY (day, n))")

    for name in ("odcs.json", "datahub.json", "datapackage.json"):
        assert run("export", lake, tmp_path / f"out.{name}")[0] == 0

    (table,) = json.loads((tmp_path / "out.odcs.json").read_bytes())["schema"]
    assert [each.get("primaryKeyPosition") for each in table["properties"]] == [2, 1, None]
    aspects = [each["aspect"]["json"] for each in json.loads((tmp_path / "out.datahub.json").read_bytes())]
    assert [each["primaryKeys"] for each in aspects if "fields" in each] == [["day", "n"]]
    (resource,) = json.loads((tmp_path / "out.datapackage.json").read_bytes())["resources"]
    assert (resource["dialect"], resource["schema"]["primaryKey"]) == ({"table": "t"}, ["day", "n"])


def test_the_same_table_of_daily_databases_is_one_dataset_with_no_key(scan, lake):
    for day in (1, 2, 3):
        database(lake / f"shop_2025-01-0{day}.sqlite", SHOP)

    found = {each["sheet"]: (each["row_count"], each["primary_key"]) for each in scan()["datasets"]}

    assert found == {"customers": (6, []), "suppliers": (3, []), 'order "lines" ': (0, [])}


@pytest.mark.parametrize(
    ("declared", "stored", "kind", "read"),
    [
        ("NUMERIC(6,2)", [1, 2.5], "decimal", [Decimal("1.00"), Decimal("2.50")]),
        ("NUMERIC(6,2)", [1.125], "float", [1.125]),
        ("BOOLEAN", [0, 1], "boolean", [False, True]),
        ("BOOLEAN", [0, 2], "integer", [0, 2]),
        ("DATE", ["2024-02-29", None], "date", [date(2024, 2, 29), None]),
        ("DATE", ["2023-02-29"], "string", ["2023-02-29"]),
        ("DATETIME", [1700000000], "integer", [1700000000]),
        ("TIMESTAMP", ["2024-01-01T12:00:00+02:00"], "timestamp", [datetime(2024, 1, 1, 10, tzinfo=UTC)]),
        ("TIMESTAMP", ["2024-01-01 12:00:00.123456789"], "string", ["2024-01-01 12:00:00.123456789"]),
        ("INTEGER", [1, "n/a"], "string", ["1", "n/a"]),
        ("TEXT", ["007"], "string", ["007"]),
        ("", [2**60 + 1, 0.5], "string", [str(2**60 + 1), "0.5"]),
        ("POINT", [b"GP\0"], "binary", [b"GP\0"]),
    ],
)
def test_a_declared_type_holds_only_where_the_values_fit_it(lake, declared, stored, kind, read):
    rows = {"INSERT INTO t VALUES (?)": [(value,) for value in stored]}

    ((table, batches),) = read_file(database(lake / "t.db", f"CREATE TABLE t (x {declared})", rows))

    assert (types_of(table)["x"], columns_of(batches)["x"]) == (kind, read)


def test_text_that_is_not_utf_8_loses_no_row(lake):
    script = "CREATE TABLE t (x TEXT); INSERT INTO t VALUES ('a'), (CAST(x'4be96c' AS TEXT)), ('é')"

    ((_, batches),) = read_file(database(lake / "t.db", script))

    assert columns_of(batches)["x"] == ["a", "K\\xe9l", "é"]


def test_random_values_come_back_as_they_are_or_as_their_text(lake):
    rng = Random(3)
    makers = [
        lambda: rng.randint(-(2**63), 2**63 - 1),
        rng.random,
        lambda: str(rng.random()) + "x",
        lambda: None,
    ]
    for number in range(40):
        chosen = rng.sample(makers, 2)
        rows = {"INSERT INTO t VALUES (?)": [(rng.choice(chosen)(),) for _ in range(20)]}
        declared = rng.choice(["", "INT", "REAL", "TEXT", "DATE", "BOOLEAN", "DECIMAL(20,2)"])
        path = database(lake / f"{number}.db", f"CREATE TABLE t (x {declared})", rows)
        with closing(sqlite3.connect(path)) as connection:
            stored = [value for (value,) in connection.execute("SELECT x FROM t")]

        for read, value in zip(columns_of(read_file(path)[0][1])["x"], stored, strict=True):
            assert read in (value, str(value))


@pytest.fixture
def writer(lake):
    """A program that has the database open, with all its commits still in the log."""
    with closing(sqlite3.connect(lake / "live.db", isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (1)")
        yield connection


def test_commits_in_the_log_count_and_a_rescan_sees_new_ones(scan, writer, tmp_path):
    catalog = tmp_path / "c.catalog"
    assert scan("--catalog", catalog)["datasets"][0]["row_count"] == 1
    writer.execute("INSERT INTO t VALUES (2)")
    writer.executescript("PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES (zeroblob(99999))")

    rescanned = scan(source=catalog)

    assert rescanned["datasets"][0]["row_count"] == 2
    assert {each["kind"] for each in rescanned["unassigned"]} == {"housekeeping"}


@pytest.mark.parametrize("place", ["folder", "zip", "gztar", "s3"])
def test_a_copys_log_counts_and_nothing_is_written_beside_it(
    scan, run, writer, lake, tmp_path, bucket, place
):
    copy = shutil.copytree(lake, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    before = {file: file.read_bytes() for file in copy.iterdir()}
    bucket.upload(copy)
    root = {"folder": copy, "s3": bucket.root}.get(place) or shutil.make_archive(tmp_path / "a", place, copy)

    (dataset,) = scan(source=root)["datasets"]
    run("extract", root, dataset["id"], tmp_path / "out.parquet")

    assert parquet.read_table(tmp_path / "out.parquet")["x"].to_pylist() == [1]
    assert {file: file.read_bytes() for file in copy.iterdir()} == before


def test_a_write_that_is_unfinished_gives_no_rows(lake):
    path = database(lake / "t.db", "CREATE TABLE t (x)")
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript("PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES (zeroblob(999999))")

        with pytest.raises(Unreadable, match="unfinished") as refusal:
            read_file(path)

    assert refusal.value.failure.may_pass


def test_our_catalogs_and_applications_databases_are_no_data(scan, write, lake, tmp_path):
    write("a.csv", "id,name\n1,x\n")
    scan("--catalog", tmp_path / "c.catalog")
    shutil.copy(tmp_path / "c.catalog", lake / "backup.db")
    database(lake / "History", "CREATE TABLE meta (k); CREATE TABLE urls (u); CREATE TABLE visits (v)")
    database(lake / "repo.fossil", "PRAGMA application_id = 252006673; CREATE TABLE blob (b)")

    catalog = scan()

    assert [dataset["format"] for dataset in catalog["datasets"]] == ["csv"]
    assert [each["kind"] for each in catalog["unassigned"]] == ["not-data", "housekeeping", "not-data"]


def test_a_geopackage_gives_its_layers_and_not_its_bookkeeping(lake):
    script = """
    PRAGMA application_id = 1196444487;
    CREATE TABLE gpkg_contents (table_name, data_type);
    CREATE TABLE gpkg_data_columns (table_name, column_name, title, description);
    CREATE TABLE wells (fid INTEGER PRIMARY KEY, geom POINT, depth REAL);
    CREATE TABLE photo (tile_data BLOB);
    CREATE VIRTUAL TABLE rtree_wells_geom USING rtree(id, minx, maxx);
    INSERT INTO gpkg_contents VALUES ('wells', 'features'), ('photo', 'tiles');
    INSERT INTO gpkg_data_columns VALUES ('wells', 'depth', NULL, 'In metres');
    """

    ((table, _),) = read_file(database(lake / "map.gpkg", script))

    assert (table.sheet, table.schema.fields[2].description) == ("wells", "In metres")


def test_a_large_table_is_estimated_and_read_in_bounded_batches(lake, monkeypatch):
    rows = {"INSERT INTO t VALUES (?)": [("x" * 20_000,)] * 1_200}
    path = database(lake / "t.db", "CREATE TABLE t (x TEXT)", rows)
    assert read_file(path)[0][0].row_count == 1_200
    monkeypatch.setattr(tables, "_BYTES_TO_COUNT_ON_DISK", 100_000)
    monkeypatch.setattr(opening, "_MAX_BYTES_READ_WHOLE", 0)

    ((table, batches),) = read_file(path)

    assert (table.row_count, table.row_estimate, table.sampled) == (None, 1_200, True)
    assert (sum(map(len, batches)), max(batch.nbytes for batch in batches) < 17e6) == (1_200, True)


def test_a_database_that_is_cut_short_says_so(lake):
    path = database(lake / "t.db", SHOP)
    path.write_bytes(path.read_bytes()[:5000])

    with pytest.raises(Unreadable, match="cut short"):
        read_file(path)
