import json
import math
import os
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from catalog_gui.__main__ import main
from catalog_gui.cli.output import follow
from catalog_gui.workspace.contents import rows
from catalog_gui.workspace.workspace import Workspace
from tests.content.lakes import with_a_surprise, write_parquet


@pytest.fixture
def profile(run, lake):
    def profile(dataset, *options, source=lake):
        status, output, errors = run("profile", source, dataset, "--json", *options)
        assert status == 0, errors
        result = json.loads(output)
        return result | {"fields": {field["name"]: field for field in result["fields"]}}

    return profile


def random_table(seed, rows=4000):
    chance = random.Random(seed)
    makers = {
        "id": lambda: chance.randrange(-(2**60), 2**60),
        "quantity": lambda: int(chance.expovariate(0.1)),
        "price": lambda: chance.randrange(10**4) / 8,
        "word": lambda: "".join(chance.choices("aBcé中", k=chance.randrange(1, 7))),
        "day": lambda: date(2024, 1, 1) + timedelta(chance.randrange(700)),
        "moment": lambda: datetime(2024, 1, 1) + timedelta(seconds=chance.randrange(10**5)),
        "paid": lambda: chance.random() < 0.3,
    }
    return pa.table(
        {
            name: [make() if chance.random() < 0.9 else None for _ in range(rows)]
            for name, make in makers.items()
        }
    )


@pytest.mark.parametrize("spilling", [False, True])
@pytest.mark.parametrize(("suffix", "writer"), [("parquet", pq.write_table), ("csv", pyarrow.csv.write_csv)])
def test_figures_equal_duckdbs(write, lake, profile, monkeypatch, in_this_process, suffix, writer, spilling):
    for part in range(3):
        writer(random_table(part), write(f"sales/part-{part}.{suffix}"))
    if spilling:
        monkeypatch.setattr("catalog_gui.content.rows.stream.CHUNK_BYTES", 60_000)
        monkeypatch.setattr("catalog_gui.content.profile.counting.COUNTS_HELD", 60_000)
        monkeypatch.setattr("catalog_gui.content.profile.counting.SHORT_COLUMN_BYTES", 0)
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.sql(f"create table sales as from '{lake}/sales/*.{suffix}'")

    def plain(value):
        return str(value) if isinstance(value, date) else value

    result = profile("sales")

    assert (result["rows"], result["exact"], len(result["fields"])) == (12_000, True, 7)
    for name, field in result["fields"].items():
        figures = f"count(*) - count({name}), count(distinct {name}), min({name}), max({name})"
        expected = database.sql(f"select {figures} from sales").fetchall()[0]
        assert [field[key] for key in ("nulls", "distinct", "min", "max")] == list(map(plain, expected))
        counted = f"select {name}, count(*) from sales where {name} is not null group by 1"
        commonest = database.sql(f"{counted} order by 2 desc, 1 limit 10").fetchall()
        assert field["commonest"] == [{"value": plain(value), "rows": rows} for value, rows in commonest]
    for name in ("quantity", "price"):
        field = result["fields"][name]
        assert field["mean"] == pytest.approx(database.sql(f"select avg({name}) from sales").fetchall()[0][0])
        starts = [each["start"] for each in field["histogram"]]
        for each, end in zip(field["histogram"], [*starts[1:], 10**9], strict=True):
            within = f"select count(*) from sales where {name} >= {each['start']} and {name} < {end}"
            assert (each["rows"],) == database.sql(within).fetchall()[0]


def test_a_study_keeps_the_figures_of_a_profile_however_it_counted(write, lake, in_this_process, monkeypatch):
    for part in range(3):
        pq.write_table(random_table(part, 1000).drop_columns("id"), write(f"sales/part-{part}.parquet"))
    workspace = Workspace.open(str(lake), catalog_file=lake.parent / "lake.catalog")
    follow(workspace.scan())
    assert main(["study", str(workspace.catalog_file)]) == 0
    workspace.refresh()
    monkeypatch.setattr("catalog_gui.content.rows.stream.CHUNK_BYTES", 20_000)
    monkeypatch.setattr("catalog_gui.content.profile.counting.COUNTS_HELD", 20_000)
    monkeypatch.setattr("catalog_gui.content.profile.counting.SHORT_COLUMN_BYTES", 0)
    sales = workspace.dataset_named("sales")

    kept, made = rows.studied_profile(workspace, sales), follow(rows.profile(workspace, sales))

    assert [each.figures for each in kept.columns] == [each.figures for each in made.columns]


def test_odd_values_are_counted_and_the_output_stays_json(write, profile):
    write_parquet(
        write,
        "odd.parquet",
        number=[0.0, -0.0, math.nan, math.inf],
        huge=[-1.7e308, 1.7e308, 1.7e308, None],
        text=["", "", None, "a"],
        money=[Decimal("12345678901234567890.01"), Decimal("1.50"), None, None],
        far=pa.array([0, 3 * 10**17, None, None], pa.timestamp("us")),
        lists=[[1], [1], [], None],
        nothing=pa.nulls(4),
    )

    fields = profile("odd")["fields"]

    assert {
        name: (each["nulls"], each["distinct"], each["min"], each["max"]) for name, each in fields.items()
    } == {
        "number": (0, 3, 0, "inf"),
        "huge": (1, 2, -1.7e308, 1.7e308),
        "text": (1, 2, "", "a"),
        "money": (2, 2, 1.5, "12345678901234567890.01"),
        "far": (2, 2, "1970-01-01 00:00:00", "11476-08-15 05:20:00"),
        "lists": (1, 2, None, None),
        "nothing": (4, 0, None, None),
    }
    assert (fields["number"]["nan"], fields["text"]["empty"]) == (1, 2)


def test_a_sample_spans_the_files_and_says_that_it_is_one(write, profile, run, lake):
    for part in range(4):
        write_parquet(write, f"feed/part-{part}.parquet", part=[part] * 100)

    result = profile("feed", "--sample", "40")

    assert (result["rows"], result["exact"], result["fields"]["part"]["distinct"]) == (40, False, 4)
    assert "A sample: 40 rows from the start of 4 files." in run("profile", lake, "feed", "--sample", "40")[1]
    assert profile("feed", "--sample", "400")["exact"]


def test_only_a_full_profile_corrects_a_type_and_never_the_stewards(
    write, profile, run, scan, lake, tmp_path
):
    write("readings.csv", with_a_surprise("7", "007")[1])
    catalog = tmp_path / "lake.catalog"
    scan("--catalog", catalog)

    def recorded_type():
        return scan(source=catalog)["datasets"][0]["fields"][2]["type"]

    profile("readings", "--sample", "20000", source=catalog)
    assert recorded_type() == "integer"

    value = profile("readings", source=catalog)["fields"]["value"]
    assert (value["type"], value["scanned_type"], value["distinct"]) == ("string", "integer", 2)
    assert recorded_type() == "string"

    run("annotate", catalog, "readings", "--field", "value", "--type", "integer")
    profile("readings", source=catalog)
    assert recorded_type() == "integer"


def test_a_file_that_is_gone_is_named_and_the_figures_are_not_called_exact(
    write, profile, scan, lake, tmp_path
):
    for part in range(3):
        write_parquet(write, f"feed/part-{part}.parquet", id=[part])
    scan("--catalog", tmp_path / "lake.catalog")
    os.remove(lake / "feed/part-1.parquet")

    result = profile("feed", source=tmp_path / "lake.catalog")

    assert (result["rows"], result["exact"]) == (2, False)
    assert result["unread"] == [{"path": "feed/part-1.parquet", "reason": "it is no longer there"}]


def test_a_tagged_column_shows_no_value_until_asked_and_none_is_stored(write, run, scan, tmp_path):
    write("people.csv", "id,email\n1,ada@example.org\n2,bob@example.org\n")
    catalog = tmp_path / "lake.catalog"
    scan("--catalog", catalog)
    run("annotate", catalog, "people", "--field", "email", "--tag", "PII")

    for form in ((), ("--json",)):
        assert "example.org" not in run("profile", catalog, "people", *form)[1]
        assert "ada@example.org" in run("profile", catalog, "people", "--unmask", *form)[1]
    assert b"example.org" not in catalog.read_bytes()


@pytest.mark.parametrize(
    "spell", [str, lambda n: f"{n:,}.00".replace(",", "'"), lambda n: f"{n},0", "${:,}".format]
)
def test_a_few_words_among_numbers_leave_the_figures_of_the_numbers(write, profile, spell):
    numbers = [83 + n * 61 for n in range(197)]
    write_parquet(write, "grants.parquet", awarded=[*map(spell, numbers), "withheld", "withheld", "see 4b"])

    awarded = profile("grants")["fields"]["awarded"]

    assert [awarded[key] for key in ("type", "min", "max", "other")] == ["string", 83, numbers[-1], 3]
    assert awarded["mean"] == pytest.approx(sum(numbers) / 197)
    assert sum(each["rows"] for each in awarded["histogram"]) == 197


def test_codes_and_text_with_many_words_keep_the_range_of_text(write, profile):
    write_parquet(
        write, "sites.parquet", zip=[f"{n:05}" for n in range(100)], room=[*map(str, range(94)), *"abcdef"]
    )

    fields = profile("sites")["fields"]

    assert [(field["min"], field["max"], field["other"]) for field in fields.values()] == [
        ("00000", "00099", 0),
        ("0", "f", 0),
    ]
