import csv
import io
import itertools
import json
import os
import random
import tarfile
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg.catalog.sql import SqlCatalog

from catalog_gui.content.arrays.widening import field_type
from catalog_gui.store.notes.edits import dismissal
from catalog_gui.workspace.contents import rows
from catalog_gui.workspace.workspace import Workspace
from tests.content.lakes import with_a_surprise, write_parquet


@pytest.fixture
def extracted(run, lake, tmp_path):
    def extracted(dataset, *options, source=lake):
        status, _, errors = run("extract", source, dataset, tmp_path / "out.parquet", *options)
        assert status == 0, errors
        return pq.read_table(tmp_path / "out.parquet")

    return extracted


@pytest.fixture
def catalog(run, lake, tmp_path):
    def catalog(*options):
        assert run("scan", lake, "--catalog", tmp_path / "lake.catalog", *options)[0] == 0
        return tmp_path / "lake.catalog"

    return catalog


@pytest.fixture
def small_chunks(monkeypatch, in_this_process):
    """What a dataset of gigabytes meets: rows are written before the surprise is read."""
    monkeypatch.setattr("catalog_gui.content.rows.stream.CHUNK_BYTES", 200_000)


def test_columns_are_merged_and_each_row_has_its_partition_and_file(write, extracted):
    write("orders/year=2024/month=01/part-0.csv", "id,city,total\n1,Bern,5\n")
    write("orders/year=2025/month=02/part-0.csv", "total;ID;city;rebate\n6,5;2;Chur;1\n")

    assert extracted("orders").to_pydict() == {
        "id": [1, 2],
        "city": ["Bern", "Chur"],
        "total": [5, 6.5],
        "rebate": [None, 1],
        "year": [2024, 2025],
        "month": ["01", "02"],
        "source_file": ["orders/year=2024/month=01/part-0.csv", "orders/year=2025/month=02/part-0.csv"],
    }


@pytest.mark.parametrize(
    ("usual", "surprise"),
    [
        ("7", "seven"),
        ("7", "007"),
        ("7", "missing"),
        ("7", "123456789012345678901234567890"),
        ("1.50", "1.5x"),
        ("9007199254740993", "0.5"),
        ("TRUE", "maybe"),
        ("31.01.2025", "31.02.2025"),
    ],
)
def test_a_value_outside_the_sample_keeps_the_whole_column_as_written(
    write, extracted, small_chunks, usual, surprise
):
    values, text = with_a_surprise(usual, surprise)
    write("readings.csv", text)

    table = extracted("readings")

    assert table["value"].to_pylist() == values
    assert table["id"].to_pylist() == list(range(len(values)))


def test_a_csv_that_is_written_twice_has_one_header_and_unquoted_numbers(
    write, run, lake, tmp_path, small_chunks
):
    values, text = with_a_surprise("7", "7.25")
    write("readings.csv", text)

    assert run("extract", lake, "readings", tmp_path / "out.csv")[0] == 0

    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert [line.split(",")[2] for line in lines] == ['"value"', *values]


def test_a_late_fraction_makes_floats_and_is_reported(write, run, lake, tmp_path):
    values, text = with_a_surprise("7", "7.25")
    write("readings.csv", text)

    _, output, errors = run("extract", lake, "readings", tmp_path / "out.parquet")

    assert pq.read_table(tmp_path / "out.parquet")["value"].to_pylist() == list(map(float, values))
    assert output == "Wrote 24,001 rows of 1 file to out.parquet.\n"
    assert "value (float)" in errors


def test_a_key_that_the_sample_missed_becomes_a_column(write, extracted, small_chunks):
    records = [{"id": n, "note": "words that make the file large"} for n in range(20_000)]
    records[10_000]["source_file"] = "theirs"
    write("events.jsonl", "".join(json.dumps(record) + "\n" for record in records))

    table = extracted("events")

    assert table.column_names == ["id", "note", "source_file_2", "source_file"]
    assert table["source_file_2"].drop_null().to_pylist() == ["theirs"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (pa.array([1], pa.int8()), pa.array([2**40]), [1, 2**40]),
        (pa.array([-1]), pa.array([2**64 - 1], pa.uint64()), [-1, 2**64 - 1]),
        (pa.array([2**53 + 1]), pa.array([0.5]), ["9007199254740993", "0.5"]),
        (pa.array([Decimal("1.25")]), pa.array([10**17]), [Decimal("1.25"), 10**17]),
        (pa.array([Decimal("0.1")]), pa.array([0.5]), [0.1, 0.5]),
        (pa.array([Decimal("0.12345678901234567891")]), pa.array([0.5]), ["0.12345678901234567891", "0.5"]),
        (
            pa.array([date(2025, 1, 2)]),
            pa.array([datetime(2025, 1, 3, 4)]),
            [datetime(2025, 1, 2), datetime(2025, 1, 3, 4)],
        ),
        (
            pa.array([datetime(9999, 1, 1)]),
            pa.array([1], pa.timestamp("ns")),
            ["9999-01-01 00:00:00", "1970-01-01 00:00:00.000000001"],
        ),
        (
            pa.array([datetime(2025, 1, 1)]),
            pa.array([datetime(2025, 1, 1, tzinfo=UTC)]),
            ["2025-01-01 00:00:00", "2025-01-01 00:00:00Z"],
        ),
        (
            pa.array([{"a": 1}]),
            pa.array([{"b": [1.5], "a": 2.5}]),
            [{"a": 1, "b": None}, {"a": 2.5, "b": [1.5]}],
        ),
        (pa.array([[{"a": 1}]]), pa.array([[{"a": "x"}, None]]), [[{"a": "1"}], [{"a": "x"}, None]]),
        (
            pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
            pa.array([[("k", 0.5)]], pa.map_(pa.string(), pa.float64())),
            [[("k", 1)], [("k", 0.5)]],
        ),
        (pa.array([[Decimal("1.50")]]), pa.array(["none"]), ["[1.50]", "none"]),
        (pa.array([b"\xff\\a"]), pa.array(["text"]), ["\\xff\\x5ca", "text"]),
    ],
)
def test_files_that_disagree_on_a_type_lose_no_value(write, extracted, first, second, expected):
    write_parquet(write, "feed/part-0.parquet", value=first)
    write_parquet(write, "feed/part-1.parquet", value=second)

    assert extracted("feed")["value"].to_pylist() == expected


def test_an_extract_writes_the_type_that_the_catalog_says(write, scan, extracted):
    values = {
        "integer": pa.array([1], pa.int8()),
        "unsigned": pa.array([1], pa.uint64()),
        "float": pa.array([0.5]),
        "cents": pa.array([Decimal("1.25")]),
        "long": pa.array([Decimal("1.5")], pa.decimal256(50, 1)),
        "date": pa.array([date(2025, 1, 2)]),
        "local": pa.array([datetime(2025, 1, 2, 3)]),
        "utc": pa.array([datetime(2025, 1, 2, 3, tzinfo=UTC)]),
        "zurich": pa.array([0], pa.timestamp("ms", "Europe/Zurich")),
        "flag": pa.array([True]),
        "list": pa.array([[1]]),
    }
    pairs = list(itertools.combinations(values, 2))
    for part in range(2):
        write_parquet(
            write, f"feed/part-{part}.parquet", **{" ".join(pair): values[pair[part]] for pair in pairs}
        )

    (feed,) = scan("--pattern", "feed=feed/.*")["datasets"]
    written = extracted("feed", "--pattern", "feed=feed/.*").drop_columns("source_file").schema

    said = {field["name"]: field["type"] for field in feed["fields"]}
    assert said == {field.name: field_type(field.type) for field in written}
    assert [said[name] for name in ("local utc", "utc zurich", "integer cents")] == [
        "string",
        "timestamp",
        "decimal",
    ]


@pytest.mark.parametrize("seed", range(8))
def test_every_value_of_randomly_drifting_files_comes_out(
    write, extracted, monkeypatch, in_this_process, seed
):
    chance = random.Random(seed)
    monkeypatch.setattr("catalog_gui.content.rows.stream.CHUNK_BYTES", chance.choice([1000, 10**6]))
    makers = [
        lambda: chance.randrange(-99, 99),
        lambda: chance.randrange(2**62),
        lambda: chance.randrange(999) / 8,
        lambda: Decimal(chance.randrange(10**6)) / 100,
    ]
    written = []
    for part in range(5):
        count = chance.randrange(1, 9)
        kinds = {name: chance.choice(makers) for name in chance.sample("abcd", 3)}
        columns = {
            name: [make() if chance.random() < 0.8 else None for _ in range(count)]
            for name, make in kinds.items()
        }
        write_parquet(write, f"feed/part-{part}.parquet", **columns)
        written += pa.table(columns).to_pylist()

    def exactly(rows):
        return [
            {name: Decimal(str(row[name])) for name in "abcd" if row.get(name) is not None} for row in rows
        ]

    assert exactly(extracted("feed", "--pattern", "feed=feed/.*").to_pylist()) == exactly(written)


def test_csv_tells_null_from_empty_text_and_spells_values_in_full(write, run, lake, tmp_path):
    write_parquet(
        write,
        "mixed.parquet",
        text=["", None, 'say "a,b"\nand ü'],
        amount=[12345678901.5, None, 1.0],
        tiny=[Decimal("0.00000001"), None, None],
        nested=[{"tags": ["x"]}, None, {"tags": None}],
    )

    assert run("extract", lake, "mixed", tmp_path / "OUT.CSV")[0] == 0

    text = (tmp_path / "OUT.CSV").read_text(encoding="utf-8")
    assert [line[:3] for line in text.splitlines()[1:3]] == ['"",', ",,,"]
    assert [row[:4] for row in csv.reader(io.StringIO(text))][1:] == [
        ["", "12345678901.5", "0.00000001", '{"tags": ["x"]}'],
        ["", "", "", ""],
        ['say "a,b"\nand ü', "1", "", '{"tags": null}'],
    ]


def test_members_of_archives_are_combined_and_a_date_picks_one_days(lake, extracted):
    for day in (1, 2):
        with tarfile.open(lake / f"drop_2025010{day}.tar.gz", "w:gz") as archive:
            for part in (2, 1):
                content = f"id,city\n{day}{part},Bern\n".encode()
                info = tarfile.TarInfo(f"sales_{part}.csv")
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))

    assert sorted(extracted("sales")["id"].to_pylist()) == [11, 12, 21, 22]
    one_day = extracted("sales", "--date", "2025-01-02")
    assert dict(zip(one_day["source_file"].to_pylist(), one_day["id"].to_pylist(), strict=True)) == {
        "drop_20250102.tar.gz!/sales_1.csv": 21,
        "drop_20250102.tar.gz!/sales_2.csv": 22,
    }


def test_a_day_with_no_file_is_an_error(write, run, lake, tmp_path):
    for day in (1, 3):
        write(f"sales_2025-01-0{day}.csv", "id,city\n1,Bern\n")

    status, _, errors = run("extract", lake, "sales", tmp_path / "out.csv", "--date", "2025-01-02")

    assert (status, (tmp_path / "out.csv").exists()) == (1, False)
    assert "no rows for 2025-01-02" in errors


def test_a_series_of_sheets_names_each_rows_sheet(lake, extracted):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for total, month in enumerate(("Jan", "Feb", "Mar")):
        sheet = book.create_sheet(month)
        sheet.append(["city", "total"])
        sheet.append(["Bern", total])
    book.save(lake / "budget.xlsx")

    table = extracted("budget").sort_by("total")

    assert table["source_sheet"].to_pylist() == ["Jan", "Feb", "Mar"]


def test_a_delta_table_gives_only_its_live_rows(lake, extracted):
    write_deltalake(
        lake / "people", pa.table({"id": [1, 2, 3], "land": ["CH", "CH", "FR"]}), partition_by=["land"]
    )
    DeltaTable(lake / "people").delete("id = 2")

    table = extracted("people").sort_by("id")

    assert table.drop_columns("source_file").to_pydict() == {"id": [1, 3], "land": ["CH", "FR"]}


def test_an_iceberg_table_gives_its_live_rows_under_their_current_names(lake, extracted, run):
    tables = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=lake.as_posix())
    tables.create_namespace("crm")
    written = pa.table({"id": [1, 2, 3], "land": ["CH", "CH", None]})
    people = tables.create_table("crm.people", written.schema)
    people.update_spec().add_identity("land").commit()
    people.append(written)
    people.delete("id = 2")
    people.update_schema().rename_column("id", "number").commit()
    tables.close()

    table = extracted("people").sort_by("number")
    profile = json.loads(run("profile", lake, "people", "--json")[1])

    assert table.drop_columns("source_file").to_pydict() == {"number": [1, 3], "land": ["CH", None]}
    assert [(field["name"], field["nulls"], field["distinct"]) for field in profile["fields"]] == [
        ("number", 0, 2),
        ("land", 1, 1),
    ]


def test_missing_rows_are_named_though_the_finding_is_dismissed(write, catalog, run, tmp_path):
    for day in (1, 2, 3):
        write_parquet(write, f"sales/2025-01-0{day}.parquet", id=[day])
    write("sales/2025-01-04.parquet", b"PAR1" + bytes(20))
    workspace = Workspace.open(str(catalog()))
    sales = workspace.dataset_named("sales")
    workspace.edit_notes([dismissal(sales.id, finding) for finding in sales.findings])

    for command, *rest in (("extract", tmp_path / "out.csv"), ("profile",)):
        assert "sales/2025-01-04.parquet" in run(command, workspace.catalog_file, "sales", *rest)[2]


def test_files_named_for_months_come_oldest_first(write, extracted):
    for number, month in enumerate(("February", "March", "April")):
        write(f"payroll/{month}_2024.csv", f"id,city\n{number},Bern\n")

    assert extracted("payroll")["id"].to_pylist() == [0, 1, 2]


def test_a_file_with_one_damaged_line_is_not_called_unreadable(write, lake, run, tmp_path):
    write("hits.jsonl", '{"id": 1, "page": "a"}\n' * 20 + '{"id": 2, "pa')

    status, _, errors = run("extract", lake, "hits", tmp_path / "out.csv")

    assert (status, "rows are missing" in errors) == (0, False)


def test_of_snapshots_only_the_newest_or_the_named_day_is_written(write, extracted, tmp_path):
    for day in (1, 2, 3):
        write(f"stock_2025-01-0{day}.csv", f"id,city\n{day},Bern\n")
    settings = tmp_path / "settings.toml"
    settings.write_text('[[dataset]]\nname = "stock"\nmatch = ["stock.*"]\nsnapshots = true\n')

    assert extracted("stock", "--settings", settings)["id"].to_pylist() == [3]
    assert extracted("stock", "--settings", settings, "--date", "2025-01-02")["id"].to_pylist() == [2]


def test_a_file_that_the_scan_did_not_open_is_read_by_its_own_header(write, extracted):
    for day in range(1, 6):
        write(f"sales/2025-01-0{day}.csv", f"city;id\nBern;{day}\n" if day == 3 else f"id,city\n{day},Bern\n")

    assert extracted("sales", "--files-per-folder", "1")["id"].to_pylist() == [1, 2, 3, 4, 5]


def test_files_that_changed_since_the_scan_are_read_as_they_are_now(write, lake, catalog, extracted):
    def write_zip(content):
        with zipfile.ZipFile(lake / "sales" / "3.zip", "w") as archive:
            archive.writestr("3.csv", content)

    write("sales/1.csv", "id,city\n1,Bern\n")
    write("sales/2.csv", "")
    write_zip("id,city\n3,Bern\n")
    saved = catalog("--pattern", "sales=sales/.*")
    write("sales/1.csv", "city;id;extra\nChur;1;x\n")
    write("sales/2.csv", "id,city\n2,Sion\n")
    write_zip("city,id\nAarau,3\n")

    assert extracted("sales", source=saved).drop_columns("source_file").to_pydict() == {
        "id": [1, 2, 3],
        "city": ["Chur", "Sion", "Aarau"],
        "extra": ["x", None, None],
    }


def test_one_file_settles_the_order_of_day_and_month_for_all(write, run, lake, tmp_path, extracted):
    write("visits/part-1.csv", "id,day\n1,01/02/2025\n")
    _, _, errors = run("extract", lake, "visits", tmp_path / "out.csv", "--pattern", "visits=.*")
    assert "01/02/2025" in (tmp_path / "out.csv").read_text()
    assert "day stay text" in errors

    write("visits/part-2.csv", "id,day\n2,13/02/2025\n")
    assert extracted("visits")["day"].to_pylist() == [date(2025, 2, 1), date(2025, 2, 13)]


def test_files_with_only_a_header_give_the_columns(write, extracted):
    write("sales.csv", "id,city\n")

    assert extracted("sales").to_pydict() == {"id": [], "city": [], "source_file": []}


@pytest.mark.parametrize("harm", [os.remove, lambda path: os.truncate(path, 30)])
def test_a_member_that_fails_is_named_and_the_earlier_output_stays(write, lake, catalog, run, tmp_path, harm):
    for part in range(3):
        write_parquet(write, f"feed/part-{part}.parquet", id=[part])
    saved, out = catalog(), tmp_path / "exports" / "out.csv"
    out.parent.mkdir()
    out.write_text("earlier")
    harm(lake / "feed/part-1.parquet")

    status, _, errors = run("extract", saved, "feed", out)

    assert status == 1
    assert "feed/part-1.parquet can't be read" in errors
    assert [file.read_text() for file in out.parent.iterdir()] == ["earlier"]


def test_a_file_of_the_series_that_the_scan_could_not_read_is_named(write, lake, run, tmp_path):
    for part in range(3):
        write_parquet(write, f"feed/part-{part}.parquet", id=[part])
    os.truncate(lake / "feed/part-1.parquet", 30)

    status, output, errors = run("extract", lake, "feed", tmp_path / "out.csv")

    assert (status, output) == (0, "Wrote 2 rows of 2 files to out.csv.\n")
    assert "their rows are missing: feed/part-1.parquet" in errors


def test_a_scanned_file_is_never_overwritten_and_the_suffix_must_be_known(write, lake, run, tmp_path):
    sales = write("sales.csv", "id,city\n1,Bern\n")

    assert run("extract", lake, "sales", sales)[0] == 1
    assert sales.read_text() == "id,city\n1,Bern\n"
    assert run("extract", lake, "sales", tmp_path / "out.txt")[0] == 2


def test_a_cancelled_extract_leaves_no_file(write, lake, tmp_path, catalog):
    for part in range(3):
        write(f"sales/part-{part}.csv", "id,city\n1,Bern\n")
    workspace = Workspace.open(str(catalog()))
    (tmp_path / "exports").mkdir()
    work = rows.extract(workspace, workspace.dataset_named("sales"), tmp_path / "exports" / "out.parquet")

    next(work)
    work.close()

    assert not list((tmp_path / "exports").iterdir())


def test_letters_across_the_edges_of_blocks_and_a_bad_byte_come_through(write, run, lake, tmp_path):
    words = [f"{'中' * (n % 97)}é{n}" for n in range(40_000)]
    content = ("id,word\n" + "".join(f"{n},{word}\n" for n, word in enumerate(words))).encode()
    write("words.csv").write_bytes(content.replace("é25000\n".encode(), b"\xff25000\n"))
    words[25_000] = words[25_000].replace("é", "\\xff")

    assert run("extract", lake, "words", tmp_path / "out.parquet")[0] == 0

    assert pq.read_table(tmp_path / "out.parquet")["word"].to_pylist() == words
