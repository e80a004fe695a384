import json

import pytest
from msgspec.structs import replace

from catalog_gui.model.doubt import Choice, Doubt
from catalog_gui.scanning.dispatch import Dispatcher

HEADER = Doubt(
    "header",
    "Is the first row of {files} a header?",
    Choice.of("The first row names the columns.", header=True),
    Choice.of("The first row is data.", header=False),
)
ROWS = "name,amount\nAda,1\nBob,2\n"


@pytest.fixture
def catalog(tmp_path, write, scan, monkeypatch):
    """A series whose reader is in doubt until a classifier speaks, and a file of which it is sure."""
    read = Dispatcher._sharing

    def doubting(self, reading, seen):
        reading = read(self, reading, seen)
        if "till" not in reading.entry.path or self._settings.classifiers:
            return reading
        return replace(reading, tables=tuple(replace(table, doubts=(HEADER,)) for table in reading.tables))

    monkeypatch.setattr(Dispatcher, "_sharing", doubting)
    for day in (1, 2, 3):
        write(f"till_2025-01-0{day}.csv", ROWS)
    write("staff.csv", "who,age\nCy,30\nDi,40\n")
    path = tmp_path / "lake.catalog"
    scan("--catalog", path, "--jobs", "1")
    return path


def listed(run, catalog):
    return json.loads(run("questions", catalog, "--json")[1])


def test_a_series_gets_one_question_whose_id_outlasts_a_new_file(catalog, run, write, scan):
    (before,) = listed(run, catalog)["questions"]
    write("till_2025-01-04.csv", ROWS)

    found = scan("--jobs", "1", source=catalog)

    (question,) = found["questions"]
    assert (question["id"], question["kind"]) == (before["id"], "reading")
    assert question["message"] == "Is the first row of the 4 files of “till” a header?"
    assert question["datasets"] == [each["id"] for each in found["datasets"] if each["name"] == "till"]


def test_an_answer_covers_later_files_and_no_other_dataset(catalog, run, write, scan):
    (question,) = listed(run, catalog)["questions"]

    assert run("answer", catalog, question["id"], "no")[:2] == (0, "Saved. The first row is data.\n")

    write("till_2025-02-01.csv", ROWS)
    found = scan("--jobs", "1", source=catalog)
    assert {each["name"]: each["row_count"] for each in found["datasets"]} == {"staff": 2, "till": 12}
    assert found["questions"] == []


def test_an_answer_can_be_taken_back(catalog, run, scan):
    (question,) = listed(run, catalog)["questions"]
    run("answer", catalog, question["id"], "no")
    assert listed(run, catalog)["answers"][0]["answer"] == "no"

    run("answer", catalog, question["id"], "undo")

    assert listed(run, catalog)["answers"] == []
    assert [each["row_count"] for each in scan(source=catalog)["datasets"]] == [2, 6]


def test_an_unknown_question_is_refused(catalog, run):
    status, _, error = run("answer", catalog, "nonesuch", "yes")
    assert status == 1
    assert "No open question has the id nonesuch" in error
