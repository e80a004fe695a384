import csv
import json
import os
import random
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog_gui.model.notes import NoteEdit
from catalog_gui.study.copies import matching
from catalog_gui.study.copies.results import RowHashes
from catalog_gui.study.hashing import cell_hashes
from catalog_gui.workspace.workspace import Workspace
from tests.exports.lakes import drain
from tests.formats.samples import dbase_table

ROWS = [(n, f"kim{n}@example.com", date(2024, 1, 1 + n % 28), n * 1.25) for n in range(1, 61)]
NAMES = ("id", "contact", "joined", "spent")
YEAR = 366 * 86400


def as_csv(rows=ROWS):
    return "".join(",".join(map(str, row)) + "\n" for row in (NAMES, *rows))


def copies(catalog):
    files = {each["id"]: each["files"][0] for each in catalog["datasets"]}
    return {
        each["files"][0]: (each["copy_of"]["kind"], files[each["copy_of"]["dataset"]])
        for each in catalog["datasets"]
        if each["copy_of"]
    }


def age(file, seconds):
    os.utime(file, (file.stat().st_mtime - seconds,) * 2)


def test_a_copy_is_known_in_any_format_and_any_order_of_rows_and_columns(write, lake, study):
    age(write("sales/customers.csv", as_csv()), 100)
    records = [dict(zip(NAMES[::-1], row[::-1], strict=True)) for row in reversed(ROWS)]
    write("web/people.jsonl", "".join(json.dumps(each, default=str) + "\n" for each in records))
    pq.write_table(
        pa.Table.from_pylist([each | {"id": str(each["id"])} for each in records]), lake / "dim.parquet"
    )
    book = openpyxl.Workbook()
    for row in (NAMES, *ROWS):
        book.active.append(row)
    book.save(lake / "list.xlsx")
    write("branch/buyers.csv", as_csv().replace("kim60@", "tim60@"))
    swapped = [(1, *ROWS[1][1:]), (2, *ROWS[0][1:]), *ROWS[2:]]
    write("shop/members.csv", as_csv(swapped))

    assert copies(study()) == dict.fromkeys(
        ("web/people.jsonl", "dim.parquet", "list.xlsx"), ("identical", "sales/customers.csv")
    )


@pytest.mark.parametrize(("rows", "asked"), [(ROWS[:20], []), (ROWS[30:], ["merge"])])
def test_a_part_is_not_offered_for_merging_with_its_original(write, study, rows, asked):
    write("shop/members.csv", as_csv(ROWS[:30]))
    write("web/members.csv", as_csv(rows))

    assert [question["kind"] for question in study()["questions"]] == asked


def test_an_older_part_has_no_row_of_its_own(write, study):
    write("sales/customers.csv", as_csv())
    write("first/people.csv", as_csv(ROWS[:30]))
    write("edited/buyers.csv", as_csv([*ROWS[10:40], (99, *ROWS[0][1:])]))
    write("twice/members.csv", as_csv([*ROWS[30:50], ROWS[30]]))
    write("few/clients.csv", as_csv(ROWS[:2]))

    assert copies(study()) == {"first/people.csv": ("subset", "sales/customers.csv")}


def test_an_older_part_is_found_among_the_hashes_that_a_long_dataset_keeps():
    rows = [random.Random(n).getrandbits(64) for n in range(9000)]

    def kept(some, ceiling=2**64 - 1):
        hashes = pa.array(sorted(each for each in some if each <= ceiling), pa.uint64()).to_numpy()
        return RowHashes(len(some), 1, hashes.tobytes(), ceiling)

    whole = kept(rows, 2**63)
    assert matching._holds(whole, 4000, kept(rows[1:4000]))
    assert not matching._holds(whole, 4000, kept([*rows[1:4000], 5]))
    assert not matching._holds(whole, 4000, kept(rows[1:100]))


@pytest.mark.parametrize(
    "aside", ["old/list.csv", "Users/kim/list.csv", "misc/Copy of list.csv", "misc/list (1).csv"]
)
def test_the_original_is_not_the_one_that_was_put_aside_though_that_is_older(write, study, aside):
    write("crm/exports/users/customers.csv", as_csv())
    age(write(aside, as_csv()), 1000)

    assert copies(study()) == {aside: ("identical", "crm/exports/users/customers.csv")}


def test_notes_make_the_original_and_otherwise_age_does(write, study, run, scan, catalog):
    age(write("north/customers.csv", as_csv()), 1000)
    write("shop/people.tsv", as_csv().replace(",", "\t"))
    assert copies(study()) == {"shop/people.tsv": ("identical", "north/customers.csv")}

    (people,) = (each["id"] for each in scan(source=catalog)["datasets"] if each["copy_of"])
    run("annotate", catalog, people, "--owner", "Kim")

    assert copies(scan(source=catalog)) == {"north/customers.csv": ("identical", "shop/people.tsv")}


def test_live_data_is_no_part_of_its_backup_and_another_days_stock_is_no_copy(write, study):
    write("sales/customers.csv", as_csv(ROWS[:30]))
    write("backup/everyone.csv", as_csv(ROWS[:40]))
    write("depot/stock_2025-01-01.csv", as_csv(ROWS[40:]))
    write("audit/count_2025-02-01.tsv", as_csv(ROWS[40:]).replace(",", "\t"))

    assert copies(study()) == {}


def test_among_equal_rows_of_many_periods_a_copy_finds_the_original_of_its_own(write, study):
    for name, day in {"depot": "01-05", "audit": "02-05", "shelf": "03-05", "yard": "04-05"}.items():
        age(write(f"{name}/{name}_2025-{day}.csv", as_csv()), YEAR)
    write("mail/sent_2025-03.tsv", as_csv().replace(",", "\t"))

    assert copies(study()) == {"mail/sent_2025-03.tsv": ("identical", "shelf/shelf_2025-03-05.csv")}


def test_a_copy_is_masked_as_its_original_and_stays_so_when_that_moves_on(
    write, study, run, scan, catalog, tmp_path
):
    write("sales/customers.csv", as_csv())
    write("Users/kim/cards.csv", as_csv().replace("spent", "Spent"))
    write("old/firsts.csv", as_csv(ROWS[:20]))
    ids = {each["files"][0]: each["id"] for each in study()["datasets"]}
    run("annotate", catalog, ids["sales/customers.csv"], "--field", "spent", "--tag", "confidential")

    def extracted(file):
        assert run("extract", catalog, ids[file], tmp_path / "out.csv")[0] == 0
        return (tmp_path / "out.csv").read_text()

    assert "kim7@" in extracted("Users/kim/cards.csv")
    assert "8.75" not in extracted("Users/kim/cards.csv") + extracted("old/firsts.csv")

    write("sales/customers.csv", as_csv([(*row[:3], 0.5) for row in ROWS]))
    assert "sales/customers.csv" not in str(copies(scan(source=catalog)))
    assert "sales/customers.csv" not in str(copies(study()))
    assert "8.75" not in extracted("Users/kim/cards.csv") + extracted("old/firsts.csv")


def test_a_copied_file_is_masked_before_any_study(write, run, scan, catalog):
    write("sales/customers.csv", as_csv())
    write("Users/kim/cards.csv", as_csv())
    write("hr/staff.csv", as_csv().replace("kim", "tom"))
    scan("--catalog", catalog)
    run("annotate", catalog, "customers", "--field", "contact", "--tag", "pii")

    assert "contact" not in run("query", catalog, "select * from cards")[1]
    assert "tom7@" in run("query", catalog, "select * from staff")[1]


def test_a_copy_is_masked_whether_it_comes_before_or_after_the_tag(write, lake):
    write("sales/customers.csv", as_csv())
    write("Users/kim/cards.csv", as_csv())
    workspace = Workspace.open(str(lake))
    drain(workspace.scan())

    def masked():
        return {each.name for each in workspace.catalog.datasets if each.fields[1].tags}

    workspace.edit_notes([NoteEdit(workspace.dataset_named("customers").id, ("contact",), "tags", "pii")])
    assert masked() == {"customers", "cards"}
    write("Users/tom/deep/leads.csv", as_csv())
    drain(workspace.scan())
    assert masked() == {"customers", "cards", "leads"}


def test_the_dictionary_and_the_web_page_name_the_original(write, study, run, catalog, tmp_path):
    write("sales/customers.csv", as_csv())
    write("old/firsts.csv", as_csv(ROWS[:20]))
    (original,) = (each for each in study()["datasets"] if not each["copy_of"])
    sentence = f"An older part of {original['name']} (sales/customers.csv)"

    for name in ("out.xlsx", "out.html"):
        run("export", catalog, tmp_path / name)

    assert f'<a href="#d-{original["id"]}">{sentence}</a>' in (tmp_path / "out.html").read_text()
    assert any(sentence in row for row in openpyxl.load_workbook(tmp_path / "out.xlsx")["Datasets"].values)


@pytest.mark.parametrize("years", [0, 3])
def test_the_cleanup_list_counts_only_space_that_would_be_freed(write, lake, study, tmp_path, years):
    original = write("sales/customers.csv", as_csv())
    age(original, 4 * YEAR)
    copy = write("old/=cards.csv", as_csv())
    write("sales/prices.csv", "item,price\nnut,1\nbolt,2\n")
    book = openpyxl.Workbook()
    for row in (NAMES, *ROWS):
        book.active.append(row)
    own = book.create_sheet("Targets")
    for row in (("region", "target"), ("north", 5), ("south", 7)):
        own.append(row)
    book.save(lake / "plan.xlsx")
    age(lake / "plan.xlsx", years * YEAR)

    study("--cleanup", tmp_path / "list.csv")

    with (tmp_path / "list.csv").open(encoding="utf-8-sig") as file:
        rows = [
            (row["file"], row["original"], row["caution"], int(row["bytes"])) for row in csv.DictReader(file)
        ]
    assert rows == [
        ("old/=cards.csv", "sales/customers.csv", "", copy.stat().st_size),
        ("plan.xlsx", "sales/customers.csv", "Its file also holds other data", 0),
        *([("plan.xlsx", "", "", (lake / "plan.xlsx").stat().st_size)] if years else []),
        ("sales/customers.csv", "", "The original of 2 copies", original.stat().st_size),
    ]


@pytest.mark.parametrize(
    "alike",
    [
        (7, 7.0, "7", "7.0", Decimal("7.00")),
        (-0.1, "-0.1", Decimal("-0.10")),
        (date(2024, 2, 29), datetime(2024, 2, 29), "2024-02-29", "2024-02-29T00:00:00"),
        (None, "", float("nan")),
        (True, "true"),
    ],
)
def test_a_value_has_one_hash_whatever_its_type(alike):
    hashes = {cell_hashes(pa.array([value]))[0] for value in alike}

    assert len(hashes) == 1
    assert cell_hashes(pa.array(["007"]))[0] not in hashes


def test_texts_have_equal_hashes_only_when_they_are_equal():
    chance = random.Random(18)
    texts = ["".join(chance.choices("abé ", k=chance.randrange(1, 40))) for _ in range(3000)]
    texts += ["aaaaaaaabbbbbbbbcccccccc", "aaaaaaaaccccccccbbbbbbbb", "2024-02-30"]

    hashes = cell_hashes(pa.array(["x", *texts])[1:]).tolist()

    assert len(set(hashes)) == len(set(texts))
    assert hashes[::50] == [cell_hashes(pa.array([text]))[0] for text in texts[::50]]


def test_a_day_that_does_not_exist_leaves_the_hashes_of_the_other_days_alone():
    chance, texts, days = random.Random(3), [], {}
    for year in (1900, 2000, 2023, 2024, *(chance.randrange(1, 10_000) for _ in range(20))):
        for month, day in ((month, day) for month in range(14) for day in range(33)):
            texts.append(f"{year:04}-{month:02}-{day:02}")
            with suppress(ValueError):
                days[len(texts) - 1] = date(year, month, day)
    hashes = cell_hashes(pa.array([*texts, "2024-01-01 24:00", "2024-01-01 10:00:61"]))
    assert list(hashes[list(days)]) == list(cell_hashes(pa.array(days.values())))
    assert len(set(hashes)) == len(set(texts)) + 2


def test_a_twin_in_xml_is_a_copy_despite_spelled_nulls_and_padded_texts(write, study):
    def as_xml(word):
        rows = (f"<row><id>{n}</id><suffix>{word if n % 3 else 'Jr. '}</suffix></row>" for n in range(1, 30))
        return f"<rows>{''.join(rows)}</rows>"

    rows = "".join(f"{n},{'' if n % 3 else 'Jr. '}\n" for n in range(1, 30))
    age(write("sales/customers.csv", f"id,suffix\n{rows}"), 100)
    write("web/people.xml", as_xml("null"))
    write("shop/members.xml", as_xml("Null"))  # A surname.

    assert copies(study()) == {"web/people.xml": ("identical", "sales/customers.csv")}


def test_the_cleanup_list_warns_of_a_copy_that_a_shapefile_needs(write, study, tmp_path):
    wards = [(n, f"Ward {n}") for n in range(1, 9)]
    write("wards.csv", "NR,WARD\n" + "".join(f"{n},{name}\n" for n, name in wards))
    shapes = write("old/Wards.shp", b"\0\0\x27\x0a" + bytes(96))
    for path in (shapes.with_suffix(".dbf"), shapes.with_name("plain.dbf")):
        dbase_table(path, "NR N(4,0); WARD C(12)", wards)

    study("--cleanup", tmp_path / "list.csv")

    with (tmp_path / "list.csv").open(encoding="utf-8-sig") as file:
        cautions = {row["file"]: row["caution"] for row in csv.DictReader(file)}
    assert cautions == {"old/Wards.dbf": "A shapefile needs it", "old/plain.dbf": ""}


def without_header(rows=ROWS):
    return as_csv(rows).partition("\n")[2]


def test_a_copy_with_no_header_is_found_by_position_and_is_not_the_original(write, study):
    write("sales/customers.csv", as_csv())
    age(write("dump.csv", without_header(ROWS[::-1])), 1000)
    write("web/swapped.csv", without_header([(1, *ROWS[1][1:]), (2, *ROWS[0][1:]), *ROWS[2:]]))

    assert copies(study()) == {"dump.csv": ("identical", "sales/customers.csv")}


def test_masks_follow_positions_both_ways_and_outlast_a_new_order_of_columns(
    write, study, run, scan, catalog, tmp_path
):
    write("sales/customers.csv", as_csv().replace("contact", "password"))
    write("load/dump.csv", without_header())
    ids = {each["name"]: each["id"] for each in study()["datasets"]}

    def extracted(name):
        assert run("extract", catalog, ids[name], tmp_path / "out.csv")[0] == 0
        return (tmp_path / "out.csv").read_text()

    assert ("kim7@" in extracted("dump"), "8.75" in extracted("dump")) == (False, True)
    run("annotate", catalog, ids["customers"], "--field", "spent", "--tag", "confidential")
    assert ("8.75" in extracted("dump"), "2024-01-08" in extracted("dump")) == (False, True)
    run("annotate", catalog, ids["dump"], "--field", "column_3", "--tag", "pii")
    assert "2024-01-08" not in extracted("customers")

    write("sales/customers.csv", "spent,password,joined,id\n0.5,hush,2025-01-01,1\n")
    scan(source=catalog)
    assert "masked" in run("extract", catalog, "dump", tmp_path / "none.csv")[2]
    moved_on = study()
    assert copies(moved_on) == {}
    (dump,) = (each for each in moved_on["datasets"] if each["name"] == "dump")
    assert all("confidential" in field["tags"] for field in dump["fields"] if field["name"] != "column_3")
    assert not (tmp_path / "none.csv").exists()
