import json
import os
import shutil
import tempfile
import zipfile

import pytest

from catalog_gui.cli.output import follow
from catalog_gui.model.settings import Rule, Settings
from tests.store.make_fixture import write_lake

pytestmark = pytest.mark.usefixtures("shop", "without_workers")


def types_of(dataset):
    return {field["name"]: field["type"] for field in dataset["fields"]}


def test_a_first_scan_and_an_unchanged_one_have_no_changes(record, changes, run, catalog):
    record()
    assert changes() == set()
    record()
    assert changes() == set()
    assert run("diff", catalog, "--check") == (0, "No changes from scan 1 to scan 2.\n", "")


def test_each_kind_of_change_is_told_and_a_breaking_one_fails_the_check(
    record, changes, write, lake, run, catalog
):
    record()
    shutil.rmtree(lake / "sales/returns")
    write("hr/staff.csv", "staff_id,name,desk\nS1,Ada,4\n")
    write("it/hosts.csv", "host,cores\nalpha,4\n")
    record()
    assert changes() == {
        ("returns", "dataset-removed", None, True),
        ("hosts", "dataset-added", None, False),
        ("staff", "files-changed", None, False),
        ("staff", "field-added", "desk", False),
        ("staff", "field-removed", "age", True),
        ("staff", "type-changed", "staff_id", True),
    }
    assert (run("diff", catalog)[0], run("diff", catalog, "--check")[0]) == (0, 3)


def test_new_files_and_columns_pass_the_check(record, ask, write, run, catalog):
    record()
    write("sales/orders/orders_2025-01-04.csv", "id,city,total,tax\n4,Rome,1.5,1\n")
    record()
    assert [change["message"] for change in ask("diff")["changes"]] == [
        "1 file added: orders_2025-01-04.csv.",
        "“tax” is new, of type integer.",
    ]
    assert run("diff", catalog, "--check")[0] == 0


def test_a_column_that_the_newest_file_lacks_is_breaking_once(record, changes, write):
    record()
    write("sales/orders/orders_2025-01-04.csv", "id,city\n4,Rome\n")
    record()
    assert ("orders", "field-missing", "total", True) in changes()
    write("sales/orders/orders_2025-01-05.csv", "id,city\n5,Rome\n")
    record()
    assert changes() == {("orders", "files-changed", None, False)}


def test_a_nested_field_is_told_by_its_path_and_a_struct_as_one(record, changes, write):
    write("people.jsonl", '{"id": 1, "home": {"zip": 1, "city": "a"}, "job": {"rank": 1}}\n' * 2)
    record()
    write("people.jsonl", '{"id": 1, "home": {"zip": 1}}\n' * 2)
    record()
    assert {field for _, kind, field, _ in changes() if kind == "field-removed"} == {"home.city", "job"}


@pytest.mark.parametrize(
    "options",
    [
        ("--pattern", "all=.*"),
        ("--pattern", "day=.*_{logicalEntity:[0-9-]+}.csv"),
        ("--exclude", "returns"),
        ("--pattern", "people=hr/.*", "--matched-only"),
        ("--prefix", "raw_"),
    ],
)
def test_a_change_of_settings_is_told_and_never_breaking(record, ask, options):
    record()
    record(*options)
    found = ask("diff")["changes"]
    assert found
    assert all(change["by_settings"] and not change["breaking"] for change in found)
    assert "dataset-removed" not in {change["kind"] for change in found}


def test_a_filter_on_the_members_of_an_archive_is_not_breaking(record, changes, lake):
    with zipfile.ZipFile(lake / "box.zip", "w") as box:
        box.writestr("desks.csv", "desk,floor\n1,2\n")
        box.writestr("cars.jsonl", '{"plate": "a"}\n' * 2)
    record()
    record("--include", "*.csv")
    assert changes() == {("cars", "dataset-excluded", None, False)}


def test_excluding_a_tables_folder_is_not_breaking(record, changes, lake):
    write_lake(lake / "more")
    record()
    record("--exclude", "ledger/")
    assert changes() == {("ledger", "dataset-excluded", None, False)}


def test_a_column_that_the_data_drops_is_breaking_even_at_an_upgrade(record, changes, write, monkeypatch):
    record()
    write("hr/staff.csv", "staff_id,name\nS1,Ada\n")
    monkeypatch.setattr("catalog_gui.__version__", "99.0")
    record()
    assert {change for change in changes() if change[2]} == {
        ("staff", "field-removed", "age", True),
        ("staff", "type-changed", "staff_id", False),  # The new reader may be the cause.
    }


def test_a_classifier_does_not_count_as_a_change_in_the_data(record, changes, tmp_path):
    record()
    settings = tmp_path / "settings.toml"
    settings.write_text('[[classifier]]\nname = "ids"\nfiles = "staff.csv"\ntypes = { age = "string" }\n')
    record("--settings", settings)
    assert changes() == {("staff", "type-changed", "age", False)}


def test_a_change_in_the_data_is_not_hidden_by_a_change_of_settings(record, changes, write):
    record()
    write("hr/staff.csv", "staff_id,name\n1,Ada\n")
    record("--pattern", "sold=sales/.*", "--exclude", "*-01.csv")
    assert {change for change in changes() if change[3]} == {("staff", "field-removed", "age", True)}


def test_any_two_scans_can_be_compared(workspace, write, changes, run, catalog):
    write("hr/staff.csv", "staff_id,name,desk\n1,Ada,2\n")
    follow(workspace.scan())
    follow(workspace.apply_settings(Settings(rules=(Rule("sold", ("sales/.*",)),))))
    write("hr/staff.csv", "staff_id,name\n1,Ada\n")
    follow(workspace.scan())
    follow(workspace.scan())

    overall = changes("--from", 1)

    assert changes() == set()
    assert {change for change in overall if change[3]} == {("staff", "field-removed", "age", True)}
    assert ("returns", "dataset-merged", None, False) in overall
    assert not any(field == "desk" for _, _, field, _ in overall)
    assert ("staff", "field-added", "desk", False) in changes("--to", 2)
    assert run("diff", catalog, "--from", 9)[0] == 2


@pytest.mark.parametrize(
    ("policy", "recorded"),
    [
        ("update", {"staff_id": "string", "name": "string", "desk": "integer"}),
        ("add-columns", {"staff_id": "integer", "name": "string", "age": "integer", "desk": "integer"}),
        ("keep", {"staff_id": "integer", "name": "string", "age": "integer"}),
    ],
)
def test_on_change_decides_the_record_and_the_change_is_told_anyway(record, changes, write, policy, recorded):
    record()
    write("hr/staff.csv", "staff_id,name,desk\nS1,Ada,4\n")
    staff = record("--on-change", policy)["staff"]
    assert types_of(staff) == recorded
    assert [finding["kind"] for finding in staff["findings"]] == (
        [] if policy == "update" else ["kept-schema"]
    )
    assert {kind for _, kind, _, _ in changes()} >= {"field-added", "field-removed", "type-changed"}

    assert types_of(record("--prefix", "x_")["x_staff"]) == recorded
    assert "age" not in types_of(record("--on-change", "update")["x_staff"])


def test_a_dated_run_adds_its_day_and_removes_no_other(record, changes, write, lake, reopen):
    record()
    write("sales/orders/orders_2025-01-04.csv", "id,city,total\n4,Rome,1.5\n")
    write("sales/orders/orders_2025-01-05.csv", "id,city,total\n5,Rome,1.5\n")
    (lake / "sales/orders/orders_2025-01-01.csv").unlink()
    found = record("--date", "2025-01-04")
    assert [path[-6:-4] for path in found["orders"]["files"]] == ["01", "02", "03", "04"]
    assert changes() == {("orders", "files-changed", None, False)}
    assert reopen().settings.date is None
    assert [path[-6:-4] for path in record()["orders"]["files"]] == ["02", "03", "04", "05"]


def test_a_dated_run_after_an_upgrade_removes_no_other_day(record, changes, monkeypatch):
    before = record()
    monkeypatch.setattr("catalog_gui.__version__", "99.0")
    assert record("--date", "2025-01-02") == before
    assert changes() == set()


@pytest.mark.parametrize("mounted_empty", [False, True])
def test_a_root_that_is_away_is_an_error_and_the_catalog_still_works(
    record, run, ask, catalog, lake, tmp_path, mounted_empty
):
    before = record()
    lake.rename(tmp_path / "elsewhere")
    if mounted_empty:
        lake.mkdir()

    status, _, errors = run("scan", catalog)

    assert status == 1
    assert str(lake) in errors
    assert [scan["outcome"] for scan in ask("history")["scans"]] == ["complete", "failed"]
    assert ask("diff")["changes"] == []
    assert ask("search", "staff")["hits"][0]["dataset"] == "staff"
    assert run("export", catalog, tmp_path / "out.json")[0] == 0

    assert record(source=tmp_path / "elsewhere") == before
    assert ask("scan")["datasets"] == list(before.values())
    assert ask("diff")["changes"] == []


@pytest.mark.skipif(not os.path.ismount("/dev/shm"), reason="needs a second drive")
@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_drive_below_the_root_that_is_away_is_an_error_until_it_is_excluded(
    record, run, changes, catalog, lake, mount_point_stays
):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as drive:
        (lake / "sales").rename(lake / "local")
        (lake / "sales").symlink_to(shutil.move(lake / "local", drive))
        record("--follow-links")
        shutil.rmtree(lake / "sales/returns")
        record()
        assert changes() == {("returns", "dataset-removed", None, True)}
    if mount_point_stays:
        (lake / "sales").unlink()
        (lake / "sales").mkdir()

    status, _, errors = run("scan", catalog)

    assert (status, f"{lake / 'sales'} is not mounted" in errors) == (1, True)
    assert list(record("--exclude", "sales")) == ["staff"]


def test_a_new_field_of_the_same_place_and_type_is_named_as_a_likely_rename(record, ask, write):
    record()
    write("hr/staff.csv", "staff_id,surname,grade\n1,Ada,B\n")
    record()

    assert [change["message"] for change in ask("diff")["changes"] if change["breaking"]] == [
        "“name” is gone, perhaps renamed to “surname”.",
        "“age” is gone.",
    ]


def test_deleting_every_file_removes_the_datasets(record, changes, lake):
    before = record()
    for file in list(lake.rglob("*.csv")):
        file.unlink()

    assert record() == {}
    assert changes() == {(name, "dataset-removed", None, True) for name in before}


@pytest.mark.parametrize("columns", [("id", "reason"), ("planet", "moons")])
def test_a_dataset_rewritten_in_another_format_keeps_its_notes_if_it_keeps_its_columns(
    record, changes, annotate, write, lake, columns
):
    record()
    annotate("returns", "--owner", "Ada")
    for file in list(lake.glob("sales/returns/*")):
        file.unlink()
        write(file.with_suffix(".jsonl"), (json.dumps(dict(zip(columns, (1, "a"), strict=True))) + "\n") * 2)

    owner = record()["returns"]["owner"]

    breaking = [kind for _, kind, _, breaking in changes() if breaking]
    assert (owner, breaking) == (
        ("Ada", ["format-changed"]) if "id" in columns else (None, ["dataset-removed"])
    )


def test_a_folder_that_cannot_be_listed_is_a_finding(record, ask, lake, monkeypatch):
    before = record()
    scandir = os.scandir

    def refusing(path):
        if os.fsdecode(path).rstrip("/\\").endswith("returns"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    found = ask("scan")
    assert {dataset["name"] for dataset in found["datasets"]} == set(before)
    assert any(file["path"].startswith("sales/returns") for file in found["unassigned"])
    assert ask("diff")["changes"] == []


def test_history_lists_each_scan_with_its_counts(record, ask, write, run, catalog):
    record()
    write("hr/staff.csv", "staff_id,name\n1,Ada\n")
    record()
    counts = [
        (scan["number"], scan["files"], scan["datasets"], scan["changes"], scan["breaking"])
        for scan in ask("history")["scans"]
    ]
    assert counts == [(1, 6, 3, 0, 0), (2, 6, 3, 2, 1)]
    assert run("history", catalog)[1].count("Complete") == 2


def test_a_root_with_none_of_the_files_is_not_recorded_over_them(record, run, catalog, tmp_path, reopen):
    record()
    before = reopen().catalog
    (tmp_path / "other").mkdir()
    (tmp_path / "other/desks.csv").write_text("desk,floor\n1,2\n")
    status, _, errors = run("scan", tmp_path / "other", "--catalog", catalog)
    assert (status, "holds none of its files" in errors) == (1, True)
    assert reopen().catalog == before


def test_a_dataset_whose_file_is_spoilt_is_removed_with_the_cause(record, ask, write):
    record()
    write("hr/staff.csv", "")
    record()
    (change,) = ask("diff")["changes"]
    assert (change["breaking"], change["message"]) == (
        True,
        "No longer a dataset. hr/staff.csv: the file is empty.",
    )
