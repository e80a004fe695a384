import json
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from tests.store.make_fixture import FOLDER, write_lake

pytestmark = pytest.mark.usefixtures("without_workers")


@pytest.fixture
def everything(catalog):
    """All that can be got out of the file, in lower case."""

    def everything():
        with closing(sqlite3.connect(catalog)) as connection:
            assert connection.execute("PRAGMA freelist_count").fetchone() == (0,)
            pages = [page for (page,) in connection.execute("SELECT content FROM pages")]
        plain = (page if page[:1] == b"{" else zlib.decompress(page) for page in pages)
        return b"".join((catalog.read_bytes(), *plain)).decode("latin-1").lower()

    return everything


@pytest.fixture
def correct(record, tmp_path):
    def correct(settings):
        (tmp_path / "s.toml").write_text(f"[[classifier]]\nname = 'mine'\nfiles = 't.csv'\n{settings}")
        return record("--settings", tmp_path / "s.toml")["t"]

    return correct


@pytest.mark.parametrize("on_change", ["update", "keep"])
def test_a_corrected_header_leaves_the_catalog_and_its_notes_move(
    record, write, annotate, correct, everything, changes, on_change
):
    for header in ("lagoon,harbour,wharf", "lagoon,harbour,quay", "lagoon,harbour,pier"):
        write("t.csv", f"{header}\n1,2,3\n4,5,6\n")
        record("--on-change", on_change)
        if "wharf" in header:
            annotate("t", "--field", "harbour", "--tag", "pii", "--description", "The second")
    assert "harbour" in everything()

    second = correct("header = false")["fields"][1]

    assert (second["tags"], second["description"]) == (["pii"], "The second")
    assert [name for name in ("lagoon", "harbour", "wharf", "quay", "pier") if name in everything()] == []
    assert not any(breaking for *_, breaking in changes("--from", 1))


def test_a_mask_holds_on_every_column_that_a_misread_one_becomes(record, write, annotate, correct):
    write("t.csv", "id,name^phone\n1,Ann^555\n2,Bo^556\n")
    record()
    annotate("t", "--field", "name^phone", "--tag", "pii")
    assert [field["tags"] for field in correct("delimiter = '^'")["fields"]] == [["pii"], ["pii"]]


def test_the_history_of_other_columns_and_datasets_stays(shop, record, write, correct, changes):
    write("t.csv", "lagoon,harbour\n1,2\n3,4\n")
    record()
    write("hr/staff.csv", "staff_id,name\n1,Ada\n")
    record()
    correct("header = false")
    assert ("staff", "field-removed", "age", True) in changes("--to", 2)


def test_the_names_in_a_folder_leave_when_it_is_excluded_and_its_notes_come_back(
    shop, record, write, lake, annotate, everything
):
    for name in ("meier", "keller"):
        write(f"cases/dismissal_{name}.csv", f"day,about_{name[0]}\n1,2\n")
    write("cases/yilmaz.pdf", "%PDF-1.4")
    record()
    annotate("dismissal_meier", "--description", "A case")
    write("cases/dismissal_keller.csv", "")
    write("cases/dismissal_meier.csv", "day,about_m\n1,2\n3,4\n")
    record()

    record("--exclude", "cases/")

    assert [name for name in ("meier", "keller", "yilmaz") if name in everything()] == []
    assert record("--exclude", "nothing")["dismissal_meier"]["description"] == "A case"


@pytest.mark.parametrize("files_changed", [False, True])
def test_what_release_1_misread_leaves_at_the_first_rescan(
    catalog, lake, record, everything, changes, annotate, files_changed
):
    shutil.copy(FOLDER / "misread-by-1.0.0.catalog", catalog)
    write_lake(lake, "misread")
    annotate("pay", "--owner", "Di")
    secrets = ("meier", "keller", "hiv")
    if files_changed:
        with (lake / "patients.csv").open("a") as file:
            file.write("Dora Weiss,flu,30\n")
        with (lake / "pay.jsonl").open("a") as file:
            file.write(json.dumps({"team": "z", "pay": {"Eva Braun": 1}}) + "\n")

    found = record()

    assert [secret for secret in secrets if secret in everything()] == []
    assert (found["patients"]["description"], found["patients"]["fields"][1]["tags"]) == ("Visits", ["pii"])
    assert found["pay"]["fields"][1]["children"][1]["tags"] == ["confidential"]
    assert {change for change in changes() if change[3]} == set()


def pay(write, month, amounts, wrap=lambda amounts: amounts):
    write(f"pay_2025-0{month}.json", json.dumps([{"unit": "x", "pay": wrap(amounts)}]))


@pytest.mark.parametrize("wrap", [dict, lambda amounts: [{"each": amounts}]], ids=["plain", "nested"])
def test_keys_that_only_the_series_shows_to_be_data_are_not_stored(
    record, write, everything, changes, run, catalog, tmp_path, wrap
):
    pay(write, 1, {"zquill": 1}, wrap)
    pay(write, 2, {"ann@example.org": 2}, wrap)
    fields = record()["pay"]["fields"]
    assert "zquill" not in everything()

    pay(write, 3, {"bvarga": 3}, wrap)
    for options in ((), ("--full",)):
        assert record(*options)["pay"]["fields"] == fields
        assert [name for name in ("zquill", "bvarga") if name in everything()] == []
    assert changes() == set()
    assert run("extract", catalog, "pay", tmp_path / "rows.csv")[0] == 0
    assert all(key in (tmp_path / "rows.csv").read_text() for key in ("zquill", "ann@", "bvarga"))


@pytest.mark.parametrize("on_change", ["update", "keep"])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_keys_leave_the_history_when_a_later_file_shows_them_to_be_data(
    record, write, lake, annotate, everything, changes, on_change, is_deleted
):
    pay(write, 1, {"zquill": 1})
    pay(write, 2, {"zquill": 1})
    record("--on-change", on_change)
    pay(write, 3, {"bvarga": 3})
    record()
    annotate("pay", "--field", "pay.zquill", "--tag", "pii")
    assert "zquill" in everything()
    if is_deleted:
        (lake / "pay_2025-03.json").unlink()
    pay(write, 4, {"ann@example.org": 2})

    amounts = record()["pay"]["fields"][1]

    assert (amounts["type"], amounts["children"][1]["tags"]) == ("map", ["pii"])
    assert [name for name in ("zquill", "bvarga") if name in everything()] == []
    assert not any(breaking for *_, breaking in changes("--from", 1))
