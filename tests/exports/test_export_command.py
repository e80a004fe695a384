"""What holds for every format: nothing is lost, and nothing leaks."""

import os
import sys
import zipfile

import pytest
from deltalake import DeltaTable, Field, Schema

from catalog_gui.exports.targets import TARGETS
from catalog_gui.workspace.exporting import export_catalog
from tests.exports.lakes import SECRET

each_target = pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)


def text_of(path):
    if not zipfile.is_zipfile(path):
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


@each_target
def test_no_export_holds_a_cells_value(hostile, export, target):
    text = text_of(export(hostile.file, target.file_name.format("lake")).path)

    assert "window.hacked" in text
    assert SECRET not in text


@each_target
def test_a_selection_holds_those_datasets_alone(sample, export, target):
    chosen = ("--dataset", "targets", "--dataset", sample.datasets["returns"].id)

    text = text_of(export(sample.file, "out", "--format", target.name, *chosen).path)

    assert ("target_units" in text, "returned_on" in text) == (True, True)
    assert not [word for word in ("unit_price", "sensor_readings", "old_stock") if word in text]


@each_target
def test_only_the_json_holds_notes_on_what_is_gone(lake, write, run, export, tmp_path, target):
    write("towns/towns.csv", "town,people\nAyr,46000\n")
    pay, catalog = write("pay.csv", "grade,wage\nA,1\n"), tmp_path / "lake.catalog"
    run("scan", lake, "--catalog", catalog)
    run("annotate", catalog, "pay", "--description", "Confidential")
    pay.unlink()
    run("scan", catalog)

    text = text_of(export(catalog, target.file_name.format("lake")).path)

    assert ("Confidential" in text) == (target.name == "json")


def test_the_page_counts_the_fields_that_it_has_no_room_for(lake, write, export, monkeypatch):
    monkeypatch.setattr("catalog_gui.exports.web_page._FIELDS_SHOWN", 2)
    write("towns.csv", "town,people,acres,shire\nAyr,46000,5,Ayrshire\n")

    text = export(lake, "lake.html").text()

    assert ("people" in text, "acres" in text, "And 2 more fields." in text) == (True, False, True)


@each_target
def test_an_empty_folder_can_be_exported(lake, export, target):
    assert export(lake, target.file_name.format("lake")).path.stat().st_size


@each_target
def test_a_cancelled_export_leaves_the_earlier_file_whole(sample, tmp_path, target):
    earlier = tmp_path / "out"
    earlier.write_text("earlier")

    work = export_catalog(sample.catalog, None, earlier, target)
    next(work)
    work.close()

    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out", "earlier")]


def test_an_export_that_would_hold_nothing_fails_and_leaves_the_earlier_file(sample, run, tmp_path):
    (tmp_path / "out.hql").write_text("earlier")

    status, _, errors = run("export", sample.file, tmp_path / "out.hql", "--dataset", "staff")

    assert (status, "Excel" in errors, (tmp_path / "out.hql").read_text()) == (1, True, "earlier")


def test_neither_a_scanned_file_nor_the_catalog_is_overwritten(lake, write, run, tmp_path):
    towns, broken = write("towns.csv", "town,people\nAyr,46000\n"), write("cut.parquet", "PAR1 cut")
    with zipfile.ZipFile(write("drop.zip"), "w") as archive:
        archive.writestr("peaks.csv", "peak,height\nK2,8611\n")
    catalog = tmp_path / "lake.catalog"
    run("scan", lake, "--catalog", catalog)
    os.link(towns, tmp_path / "alias.csv")

    for path in (
        towns,
        lake / "../lake/towns.csv",
        tmp_path / "alias.csv",
        broken,
        lake / "drop.zip",
        catalog,
    ):
        before = path.read_bytes()
        status, _, errors = run("export", catalog, path, "--format", "csv")
        assert (status, "choose another name" in errors, path.read_bytes()) == (1, True, before)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
@each_target
def test_a_file_name_that_is_not_utf_8_stops_no_export(lake, write, export, target):
    write("towns/towns.csv", "town,people\nAyr,46000\n")
    write(os.fsdecode(b"caf\xe9/m\xe9nu.csv"), "dish,price\nSoup,4\n")

    exported = export(lake, target.file_name.format("lake"))

    assert "dish" in text_of(exported.path) or "not valid UTF-8" in exported.errors


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
@each_target
def test_a_root_whose_path_is_not_utf_8_is_exported_or_named_as_the_cause(lake, write, run, target):
    folder = os.fsdecode(b"caf\xe9")
    write(f"{folder}/menu/menu.csv", "dish,price\nSoup,4\n")
    path = lake / folder / target.file_name.format("lake")

    status, _, errors = run("export", lake / folder, path)

    assert "not valid UTF-8" in errors if status else "dish" in text_of(path)


@pytest.mark.parametrize("name", ["index.html", "datapackage.json"])
def test_a_page_or_a_package_in_the_root_can_be_exported_again(lake, write, run, name):
    write("towns.csv", "town,people\nAyr,46000\n")

    assert [run("export", lake, lake / name)[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["out.sql"], 2, "duckdb, hive or spark"),
        (["out"], 2, "--format"),
        (["absent/out.json"], 1, "does not exist"),
        (["out.json", "--dataset", "nothing"], 1, "nothing"),
    ],
)
def test_a_wrong_call_names_its_cause(sample, run, tmp_path, monkeypatch, arguments, status, cause):
    monkeypatch.chdir(tmp_path)

    result = run("export", sample.file, *arguments)

    assert (result[0], cause in result[2], list(tmp_path.iterdir())) == (status, True, [])


@each_target
def test_a_table_with_no_files_yet_stops_no_export(lake, write, export, target):
    write("towns/towns.csv", "town,people\nAyr,46000\n")
    DeltaTable.create(lake / "claims", Schema([Field("claim_no", "long")]))

    exported = export(lake, target.file_name.format("lake"))

    assert "claim_no" in text_of(exported.path) or list(exported.left_out) == ["claims"]
