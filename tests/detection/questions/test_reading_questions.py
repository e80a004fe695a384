import json

import openpyxl
import pytest

ROWS = "id,day\n1,01/02/2024\n2,03/04/2024\n"  # Either the day or the month comes first.


@pytest.fixture
def catalog(tmp_path, write, scan):
    for number in (1, 2, 3):
        write(f"till_{number}.csv", ROWS)
    write("staff.csv", "who,age\nCy,30\nDi,40\n")
    path = tmp_path / "lake.catalog"
    scan("--catalog", path)
    return path


def listed(run, catalog):
    return json.loads(run("questions", catalog, "--json")[1])


def days(run, catalog):
    out = catalog.with_name("till.csv")
    assert run("extract", catalog, "till", out)[0] == 0
    return [line.split(",")[1].strip('"') for line in out.read_text("utf-8-sig").splitlines()[1:]]


def test_a_series_gets_one_question_whose_id_outlasts_a_new_file(catalog, run, write, scan):
    (before,) = listed(run, catalog)["questions"]
    write("till_4.csv", ROWS)

    found = scan(source=catalog)

    (question,) = found["questions"]
    assert (question["id"], question["kind"]) == (before["id"], "reading")
    assert question["message"] == "Does the day come before the month in the dates of “till” (4 files)?"
    assert question["datasets"] == [each["id"] for each in found["datasets"] if each["name"] == "till"]


def test_an_answer_covers_later_files(catalog, run, write, scan):
    (question,) = listed(run, catalog)["questions"]

    assert run("answer", catalog, question["id"], "no")[:2] == (0, "Saved. The month comes first.\n")

    write("till_10.csv", ROWS)
    assert scan(source=catalog)["questions"] == []
    assert days(run, catalog) == ["2024-01-02", "2024-03-04"] * 4


def test_an_answer_can_be_changed_and_taken_back(catalog, run):
    (question,) = listed(run, catalog)["questions"]
    run("answer", catalog, question["id"], "no")
    run("answer", catalog, question["id"], "yes")
    assert [each["answer"] for each in listed(run, catalog)["answers"]] == ["yes"]
    assert days(run, catalog)[0] == "2024-02-01"

    run("answer", catalog, question["id"], "undo")

    assert listed(run, catalog) == {"questions": [question], "answers": []}


def test_an_answer_outlasts_a_settings_file_with_classifiers(catalog, run, scan, tmp_path):
    (question,) = listed(run, catalog)["questions"]
    run("answer", catalog, question["id"], "yes")
    (settings := tmp_path / "nightly.toml").write_text('[[classifier]]\nname = "all"\ndelimiter = ","\n')

    scan("--settings", settings, source=catalog)

    assert days(run, catalog)[0] == "2024-02-01"


def test_an_unknown_question_is_refused(catalog, run):
    status, _, error = run("answer", catalog, "nonesuch", "yes")
    assert status == 1
    assert "No open question has the id nonesuch" in error


def test_the_web_page_and_the_dictionary_show_an_open_question(catalog, run, tmp_path):
    (question,) = listed(run, catalog)["questions"]
    for name in ("page.html", "book.xlsx"):
        assert run("export", catalog, tmp_path / name)[0] == 0

    assert question["message"] in (tmp_path / "page.html").read_text("utf-8")
    findings = openpyxl.load_workbook(tmp_path / "book.xlsx")["Findings"]
    assert ("till", "open question", None, question["message"]) in [row[:4] for row in findings.values]


def test_an_export_of_one_dataset_has_no_question_about_another(catalog, run, tmp_path):
    run("export", catalog, tmp_path / "staff.json", "--dataset", "staff")
    assert json.loads((tmp_path / "staff.json").read_text("utf-8"))["questions"] == []


def free_places(closed=""):
    """A day of four car parks, of which some close for the night."""
    rows = (
        ",".join([str(hour), *("shut" if hour > 21 and park in closed else str(hour * 7) for park in "abcd")])
        for hour in range(24)
    )
    return "hour,a,b,c,d\n" + "\n".join(rows) + "\n"


def test_words_among_the_numbers_of_a_feed_are_one_question_whatever_their_columns(
    write, scan, run, tmp_path
):
    for day, closed in enumerate(["", "a", "b", "abc", "bcd", "d"], 1):
        write(f"parks/2025-01-0{day}.csv", free_places(closed))
    catalog = tmp_path / "parks.catalog"
    (question,) = scan("--catalog", catalog)["questions"]
    assert "Several columns of “parks” (5 of 6 files)" in question["message"]

    run("answer", catalog, question["id"], "yes")
    write("parks/2025-01-07.csv", free_places("ad"))
    write("parks/2025-01-08.csv", "hour,a,b,c,d\n1,shut,7,7,7\n2,shut,9,9,9\n")

    found = scan(source=catalog)
    assert found["questions"] == []
    assert {field["type"] for field in found["datasets"][0]["fields"]} == {"integer"}
    assert json.loads(run("query", catalog, "select max(a) from parks", "--json")[1])["rows"] == [[161]]


def test_an_answer_covers_later_files_though_one_file_is_laid_out_otherwise(catalog, run, write, scan):
    write("till_0.csv", "Takings of the first day\n\nid,day\n1,2024-02-01\n2,2024-04-03\n")
    (question,) = scan(source=catalog)["questions"]

    run("answer", catalog, question["id"], "yes")
    write("till_4.csv", ROWS)

    assert scan(source=catalog)["questions"] == []
    assert days(run, catalog) == ["2024-02-01", "2024-04-03"] * 5


@pytest.mark.parametrize("rows", [2, 9000])
def test_one_answer_settles_a_file_and_its_copy_and_no_other_of_their_size(write, scan, run, tmp_path, rows):
    text = "id,day\n" + "".join(f"{n},0{1 + n % 2}/04/2024\n" for n in range(rows))
    for path in ("Backup/kim/takings.csv", "shop/till.csv"):
        write(path, text)
    write("depot/visits.csv", text.replace("2024", "2023"))
    catalog = tmp_path / "lake.catalog"
    both, other = asked = scan("--catalog", catalog)["questions"]
    assert both["message"] == "Does the day come before the month in the dates of “till” (and its copy)?"
    assert other["files"] == ["depot/visits.csv"]

    run("answer", catalog, both["id"], "yes")

    assert listed(run, catalog)["questions"] == [other]
    for name in ("till", "takings"):
        first = json.loads(run("query", catalog, f"select min(day) from {name}", "--json")[1])
        assert first["rows"] == [["2024-04-01"]]
    run("answer", catalog, both["id"], "undo")
    assert listed(run, catalog)["questions"] == asked


def test_an_export_of_the_original_alone_keeps_its_question_and_names_no_copy(write, scan, run, tmp_path):
    for path in ("Backup/kim/takings.csv", "shop/till.csv"):
        write(path, ROWS)
    catalog, page = tmp_path / "lake.catalog", tmp_path / "till.html"
    scan("--catalog", catalog)

    assert run("export", catalog, page, "--dataset", "till")[0] == 0

    text = page.read_text("utf-8")
    assert ("Does the day come before the month" in text, "takings" in text) == (True, False)
