"""Rows say what was done to them, and what happened to their files."""

import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog_gui.cli.output import follow
from catalog_gui.model.errors import UserError
from catalog_gui.workspace.contents import rows
from catalog_gui.workspace.workspace import Workspace


@pytest.fixture
def catalog(run, lake, tmp_path):
    def catalog():
        assert run("scan", lake, "--catalog", tmp_path / "lake.catalog")[0] == 0
        return tmp_path / "lake.catalog"

    return catalog


@pytest.fixture
def told(run, tmp_path):
    """The profile, and what an extract says."""

    def told(source, dataset):
        status, _, errors = run("extract", source, dataset, tmp_path / "out.parquet")
        assert status == 0, errors
        return json.loads(run("profile", source, dataset, "--json")[1]), errors

    return told


def test_titles_totals_and_marks_are_counted(write, lake, told):
    write(
        "sales.csv",
        "Sales\n\ntown,units,rate\nBern,380,N/A\nChur,240,1.5\nSion,400,N/A\nThun,5,2.5\nTotal,1025,\n",
    )

    profile, errors = told(lake, "sales")

    assert (profile["rows"], profile["exact"]) == (4, True)
    assert (profile["left_out"]["titles"], profile["left_out"]["totals"]) == (1, 1)
    assert profile["fields"][2]["read_as_missing"] == [{"value": "N/A", "rows": 2}]
    assert errors == "Left out 1 title line and 1 row of totals.\nRead as missing: 2 × “N/A” in rate.\n"


def test_a_copy_is_named_and_counts_once_also_for_one_day(write, lake, told, run, tmp_path):
    for day in (1, 2, 3):
        write(f"sales/sales_2025-01-0{day}.csv", f"id,total\n{day},100\n")
    write("sales/sales_2025-01-03 (1).csv", "id,total\n3,100\n")

    profile, errors = told(lake, "sales")

    assert (profile["rows"], profile["left_out"]["copies"]) == (3, ["sales/sales_2025-01-03 (1).csv"])
    assert "Left out 1 copy of other files: sales/sales_2025-01-03 (1).csv." in errors
    assert "Wrote 1 row " in run("extract", lake, "sales", tmp_path / "out.csv", "--date", "2025-01-03")[1]


def test_figures_are_not_exact_until_the_question_on_them_is_answered(write, catalog, told, run):
    write("visits.csv", "id,day\n1,01/02/2025\n2,03/04/2025\n")
    saved = catalog()

    profile, errors = told(saved, "visits")
    (question,) = profile["questions"]
    assert not profile["exact"]
    assert question["message"] in errors

    assert run("answer", saved, question["id"], "yes")[0] == 0
    profile, errors = told(saved, "visits")
    assert (profile["exact"], errors) == (True, "")


@pytest.mark.parametrize(
    ("content", "change", "exact"),
    [("", "emptied", False), ("id,v\n2,20\n", "shortened", False), ("id,v\n2,200\n2,300\n", "changed", True)],
)
def test_a_file_that_changed_since_the_scan_is_named(write, catalog, told, content, change, exact):
    for month in (1, 2, 3):
        write(f"s/s_2025-0{month}.csv", f"id,v\n{month},20\n{month},30\n")
    saved = catalog()
    write("s/s_2025-02.csv", content)

    profile, errors = told(saved, "s")

    assert (profile["changed"], profile["exact"]) == ([{"path": "s/s_2025-02.csv", "change": change}], exact)
    assert errors.startswith(f"s/s_2025-02.csv was {change} since the scan")


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_file_swapped_for_one_of_its_size_and_time_keeps_values_under_their_names(
    write, catalog, told, tmp_path, suffix
):
    def save(**columns):
        lines = (",".join(map(str, row)) + "\n" for row in (columns, *zip(*columns.values(), strict=True)))
        file = write(f"book.{suffix}", "".join(lines))
        if suffix == "parquet":
            pq.write_table(pa.table(columns), file)
        os.utime(file, (1e9, 1e9))
        return file.stat().st_size

    size = save(debit=[10, 20], total=[50, 60])
    saved = catalog()
    assert save(total=[50, 60], debit=[10, 20]) == size

    _, errors = told(saved, "book")

    assert pq.read_table(tmp_path / "out.parquet")["debit"].to_pylist() == [10, 20]
    assert f"book.{suffix} was changed since the scan" in errors


def test_a_file_damaged_since_the_scan_is_not_said_to_have_been_read(write, catalog, run):
    for part in (1, 2):
        pq.write_table(pa.table({"id": range(part, 500)}), file := write(f"s/part-{part}.parquet", ""))
    saved = catalog()
    whole = file.read_bytes()
    file.write_bytes(whole[:4] + bytes(60) + whole[64:])
    os.utime(file, (1e9, 1e9))

    errors = run("query", saved, "SELECT sum(id) FROM s")[2]

    assert "s/part-2.parquet can't be read" in errors
    assert "read as it is now" not in errors


def test_a_file_that_lost_its_header_is_not_read_by_position(write, catalog, run, tmp_path):
    write("book.csv", "debit,total\n10,50\n20,60\n")
    saved = catalog()
    write("book.csv", "50,10\n60,20\n")

    status, _, errors = run("extract", saved, "book", tmp_path / "out.csv")

    assert status == 1
    assert errors.startswith("book.csv can't be read: it was replaced since the scan")


def test_a_header_that_only_its_fellows_settle_is_no_change(write, lake, told, tmp_path):
    write("wine/part-1.csv", "Grape,Soil\nMerlot,Clay\nSyrah,Slate\n")
    write("wine/part-2.csv", "Grape,Soil\nGamay,Granite\nPinot,Chalk\n")

    profile, errors = told(lake, "wine")

    assert (profile["rows"], profile["changed"], errors) == (4, [], "")


@pytest.mark.parametrize("keeps_size_and_time", [False, True])
def test_a_file_that_changes_while_it_is_read_stops_an_extract(
    write, catalog, tmp_path, in_this_process, keeps_size_and_time
):
    text = "id,town\n" + "".join(f"{n},town {n}\n" for n in range(200_000))
    file = write("towns.csv", text)
    before = file.stat()
    workspace = Workspace.open(str(catalog()))
    work = rows.extract(workspace, workspace.dataset_named("towns"), tmp_path / "out.csv")

    next(work)
    if keeps_size_and_time:
        file.write_text(text.replace("town ", "city "))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    else:
        os.truncate(file, len(text) // 2)

    with pytest.raises(UserError, match=r"towns\.csv can't be read: it changed while it was read"):
        follow(work)
