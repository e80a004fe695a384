import json
import os
import shutil
import stat
from contextlib import closing

import pyarrow as pa
import pytest
from deltalake import write_deltalake

from catalog_gui.content.cache import Cache
from catalog_gui.study.briefing import briefing_of, headlines_of
from catalog_gui.workspace.contents import rows
from catalog_gui.workspace.contents.studying import Study
from catalog_gui.workspace.user_data import cache_folder
from catalog_gui.workspace.workspace import Workspace

STAFF = "id,mail,grade\n" + "".join(f"{n},kim{n}@example.com,band-{n % 3}\n" for n in range(30))


def events(count=30_000):
    lines = [{"id": n, "amount": n % 90} for n in range(count)]
    lines[count // 2] |= {"amount": 12.75, "remark": "paid by Kim"}
    return "".join(json.dumps(line) + "\n" for line in lines)


def outline(catalog):
    (dataset,) = catalog["datasets"]
    return (
        {field["name"]: field["type"] for field in dataset["fields"]},
        dataset["row_count"],
        dataset["sampled"],
    )


def cached():
    return b"".join(path.read_bytes() for path in cache_folder().glob("*/*"))


@pytest.fixture
def three(write, scan, catalog):
    write("hr/staff.csv", STAFF)
    write("shop/prices.csv", "item,price\nnut,1\nbolt,2\n")
    write("old/list.csv", "item,price\nnut,1\nbolt,2\n")
    scan("--catalog", catalog)


def test_exact_facts_hold_through_rescans_lapse_with_the_files_and_are_no_change(
    write, scan, study, run, catalog
):
    write("events.jsonl", events())
    sampled = outline(scan("--catalog", catalog))
    assert sampled == ({"id": "integer", "amount": "integer"}, None, True)
    exact = {"id": "integer", "amount": "float", "remark": "string"}, 30_000, False

    assert outline(study()) == exact
    assert outline(scan(source=catalog)) == exact
    assert Workspace.open(str(catalog)).catalog.changes == ()

    write("events.jsonl", events(30_002))
    assert outline(scan(source=catalog)) == sampled
    assert not [change for change in Workspace.open(str(catalog)).catalog.changes if change.field]


def test_a_mask_on_a_column_that_only_a_study_found_outlasts_the_study(
    write, study, run, scan, catalog, tmp_path
):
    write("events.jsonl", events())
    study()
    run("annotate", catalog, "events", "--field", "remark", "--tag", "pii")
    write("events.jsonl", events(30_002))
    scan(source=catalog)

    assert run("extract", catalog, "events", tmp_path / "out.csv")[0] == 0

    assert "Kim" not in (tmp_path / "out.csv").read_text()


def test_a_later_study_reads_only_what_changed(three, write, run, scan, catalog):
    assert "Read 3 datasets." in run("study", catalog)[1]
    assert "Read 0 datasets; 3 had not changed." in run("study", catalog)[1]
    write("hr/staff.csv", STAFF + "99,x@example.com,band-1\n")
    scan(source=catalog)
    assert "Read 1 dataset; 2 had not changed." in run("study", catalog)[1]
    assert "Read 3 datasets." in run("study", catalog, "--again")[1]


def test_the_wanted_dataset_is_read_first_and_a_stopped_study_goes_on(three, run, catalog):
    workspace = Workspace.open(str(catalog))
    staff = next(each for each in workspace.catalog.datasets if each.folder == "hr")
    with closing(Study(workspace, wanted=lambda: staff.id).run()) as work:
        next(progress for progress in work if progress.done)

    assert [each.id for each in Workspace.open(str(catalog)).catalog.datasets if each.studied] == [staff.id]
    assert "Read 2 datasets; 1 had not changed." in run("study", catalog)[1]


def test_a_file_that_is_gone_stops_nothing_and_is_tried_again(three, lake, tmp_path, run, catalog):
    (lake / "hr/staff.csv").rename(tmp_path / "away")

    status, output, errors = run("study", catalog)
    assert status == 0
    assert "1 copy takes" in output
    assert "hr/staff.csv can't be read" in errors

    (tmp_path / "away").rename(lake / "hr/staff.csv")
    assert run("study", catalog)[2] == ""


def test_a_large_dataset_is_sampled_unless_asked_and_says_so(write, scan, run, catalog, monkeypatch):
    monkeypatch.setattr("catalog_gui.study.reading.LARGEST_READ_WHOLE_BYTES", 1000)
    monkeypatch.setattr("catalog_gui.study.reading._ROWS_OF_A_SAMPLE", 100)
    write("events.jsonl", events())
    scan("--catalog", catalog)

    _, output, errors = run("study", catalog, "--json")
    assert outline(json.loads(output))[1:] == (None, True)
    assert "only a sample was read" in errors
    saved = Workspace.open_catalog(catalog).catalog
    assert "1 not compared" in [each.detail for each in headlines_of(briefing_of(saved, saved.datasets))]

    _, output, errors = run("study", catalog, "--json", "--all-rows")
    assert (outline(json.loads(output))[1:], errors) == ((30_000, False), "")


def test_losing_the_cache_costs_only_time(three, write, study, catalog):
    study()
    shutil.rmtree(cache_folder())
    write("hr/staff.csv", STAFF + "99,x@example.com,band-1\n")
    staff = next(each.id for each in Workspace.open(str(catalog)).catalog.datasets if each.folder == "hr")

    assert [each["path"] for each in study("--dataset", staff)["datasets"] if each["copy_of"]] == ["old"]


def test_a_kept_profile_has_no_sensitive_value_and_tagging_clears_a_column(three, run, catalog):
    run("study", catalog)
    workspace = Workspace.open(str(catalog))
    staff = next(each for each in workspace.catalog.datasets if each.folder == "hr")
    _, mail, grade = rows.studied_profile(workspace, staff).columns
    assert (mail.figures.distinct, grade.figures.min) == (30, "band-0")
    assert b"band-0" in cached()
    assert b"example.com" not in cached()

    run("annotate", catalog, staff.id, "--field", "grade", "--tag", "confidential")

    assert b"band-0" not in cached()
    assert b"bolt" in cached()


def test_tagging_clears_what_was_kept_of_earlier_files(three, write, run, scan, catalog):
    run("study", catalog)
    write("hr/staff.csv", STAFF + "99,x@example.com,band-1\n")
    (staff,) = (each["id"] for each in scan(source=catalog)["datasets"] if each["path"] == "hr")

    run("annotate", catalog, staff, "--field", "grade", "--tag", "confidential")

    assert b"band-0" not in cached()


def test_a_value_that_slipped_out_of_a_sensitive_column_is_not_kept(write, study):
    write("staff.csv", STAFF + "slipped@example.com,band-1\n" + STAFF.partition("\n")[2])

    study()

    assert b"profile" in " ".join(map(str, cache_folder().glob("*/*"))).encode()
    assert b"example.com" not in cached()


def test_a_study_without_a_catalog_keeps_nothing(three, run, lake):
    assert "1 copy takes" in run("study", lake)[1]
    assert cached() == b""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_the_cache(three, run, catalog):
    run("study", catalog)

    modes = {stat.S_IMODE(path.stat().st_mode) for path in (cache_folder(), *cache_folder().rglob("*"))}

    assert modes == {0o700, 0o600}


def test_a_full_cache_gives_up_other_roots_first_and_then_the_largest(tmp_path):
    other, own = Cache(tmp_path, "/other"), Cache(tmp_path, "/own")
    for cache, name, size in ((own, "small", 100), (own, "large", 900), (other, "small", 100)):
        cache.write(name, bytes(size))

    own.trim(1050)
    assert (other.names(), own.names()) == (set(), {"small", "large"})
    own.trim(500)
    assert own.names() == {"small"}


def test_what_a_study_learned_of_an_excluded_dataset_leaves_the_catalog(write, study, scan, catalog):
    write("private/events.jsonl", events())
    write("hr/staff.csv", STAFF)
    study()

    def stored():
        sections = Workspace.open(str(catalog)).study_sections.values()
        return b"".join(bytes(result.value) for section in sections for result in section.values())

    assert b"remark" in stored()
    scan("--exclude", "private/**", source=catalog)
    assert b"remark" not in stored()


def test_a_withheld_dataset_stops_nothing_and_gets_no_count(three, lake, run, scan, catalog):
    for _ in range(3):
        write_deltalake(lake / "ledger", pa.table({"id": [1, 2]}), mode="append")
    (lake / "ledger/_delta_log" / f"{1:020}.json").write_text("{")
    scan(source=catalog)

    status, output, errors = run("study", catalog, "--json")

    counts = {each["path"]: each["row_count"] for each in json.loads(output)["datasets"]}
    assert (status, counts) == (0, {"hr": 30, "ledger": None, "old": 2, "shop": 2})
    assert "gives no rows" in errors
    assert "Read 0 datasets" in run("study", catalog)[1]


def test_a_key_that_the_sample_missed_inside_an_object_is_added(write, study):
    lines = [{"id": n, "device": {"os": "linux", "width": 800}} for n in range(30_000)]
    lines[15_000]["device"] = {"os": "linux", "width": 1.5, "serial": "x1"}
    write("events.jsonl", "".join(json.dumps(line) + "\n" for line in lines))

    (dataset,) = study()["datasets"]

    children = {child["name"]: child["type"] for child in dataset["fields"][1]["children"]}
    assert children == {"os": "string", "width": "float", "serial": "string"}


def test_late_keys_that_are_data_stay_out_and_a_late_keys_mask_lasts(
    write, study, run, scan, catalog, tmp_path
):
    lines = [{"id": n, "device": {"os": "linux"}, "votes": {"total": 1}} for n in range(30_000)]
    lines[15_000] |= {"device": {"os": "linux", "serial": "x1-kim"}, "votes": {"kim@example.com": 1}}
    text = "".join(json.dumps(line) + "\n" for line in lines)
    write("events.jsonl", text)
    assert "example.com" not in json.dumps(study())

    assert run("annotate", catalog, "events", "--field", "device.serial", "--tag", "pii")[0] == 0
    write("events.jsonl", text + json.dumps(lines[0]) + "\n")
    scan(source=catalog)
    run("extract", catalog, "events", tmp_path / "out.csv")

    assert "x1-kim" not in (tmp_path / "out.csv").read_text()


def test_a_late_list_or_object_has_its_type_and_the_mask_of_its_key_lasts(
    write, study, run, scan, catalog, tmp_path
):
    lines = [{"id": n, "kind": "visit", "labels": None} for n in range(30_000)]
    lines[15_000] |= {"labels": ["a"], "device": {"serial": "x1-kim"}, "text": "[1]", "mixed": [1]}
    lines[15_001] |= {"mixed": "one", "none": []}
    text = "".join(json.dumps(line) + "\n" for line in lines)
    write("events.jsonl", text)
    wanted = {"labels": "list", "device": "struct", "text": "string", "mixed": "string", "none": "list"}

    assert "device" not in json.dumps(scan("--catalog", catalog))
    profile = json.loads(run("profile", catalog, "events", "--json")[1])
    for fields in (profile["fields"], study()["datasets"][0]["fields"]):
        assert {each["name"]: each["type"] for each in fields[2:]} == wanted

    assert run("annotate", catalog, "events", "--field", "device.serial", "--tag", "pii")[0] == 0
    write("events.jsonl", text + json.dumps(lines[0]) + "\n")
    scan(source=catalog)
    run("extract", catalog, "events", tmp_path / "out.csv")

    assert "x1-kim" not in (tmp_path / "out.csv").read_text()
