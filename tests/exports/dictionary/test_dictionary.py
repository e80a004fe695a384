"""The data dictionary, and taking its notes back."""

import shutil
from random import Random
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pytest

from catalog_gui.exports.dictionary import sheets as dictionary_sheets
from catalog_gui.model.schema import walk_fields
from catalog_gui.workspace.workspace import Workspace
from tests.exports import lakes


def cell(book, sheet, header, dataset, field=None):
    headers, *rows = book[sheet].iter_rows()
    places = {each.value: place for place, each in enumerate(headers)}
    (row,) = (
        row
        for row in rows
        if row[places["Dataset"]].value == dataset and (not field or row[places["Field"]].value == field)
    )
    return row[places[header]]


@pytest.fixture
def shop(lake, write, run, export, tmp_path):
    """A small catalog with a few notes, and its dictionary open for editing."""
    write("towns.csv", "town,people\nAyr,46000\n")
    write("peaks.jsonl", '{"peak": "K2", "at": {"lat": 35.9}, "at.lat": 1}\n{"peak": "Denali"}\n')
    file = tmp_path / "shop.catalog"
    run("scan", lake, "--catalog", file)
    run("annotate", file, "towns", "--description", "Census", "--owner", "Ann", "--tag", "a, b")
    path = export(file, "shop.xlsx").path
    book = openpyxl.load_workbook(path)

    def take_back(*options, edited=None):
        book.save(path)
        status, output, errors = run("import-notes", file, edited or path, *options)
        datasets = {each.name: each for each in Workspace.open(str(file)).catalog.datasets}
        return SimpleNamespace(status=status, said=output + errors, **datasets)

    return SimpleNamespace(file=file, path=path, book=book, take_back=take_back)


def test_the_workbook_lists_everything_with_frozen_headers_filters_and_links(either, export):
    book = openpyxl.load_workbook(export(either.file, "lake.xlsx").path)

    datasets = either.catalog.datasets
    shown = [sheet for sheet in book if sheet.sheet_state == "visible"]
    assert [sheet.title for sheet in shown] == [
        "Overview",
        "Datasets",
        "Fields",
        "Findings",
        "Not in a dataset",
    ]
    assert all(sheet.freeze_panes and sheet.auto_filter.ref for sheet in shown[1:])
    assert book["Fields"].max_row - 1 == sum(len(list(walk_fields(each.fields))) for each in datasets)
    asked = sum(len(question.datasets) for question in either.catalog.questions)
    assert book["Findings"].max_row - 1 == asked + sum(len(each.findings) for each in datasets)
    for (name,) in book["Datasets"].iter_rows(min_row=2, max_col=1):
        sheet, place = name.hyperlink.location.split("!")
        assert book[sheet.strip("'")][place].value == name.value
    assert {each.data_type for sheet in book for row in sheet.iter_rows() for each in row} == {"s", "n"}


def test_hostile_names_stay_text_and_their_rows_can_be_edited(hostile, export, run, tmp_path):
    file = shutil.copy(hostile.file, tmp_path)
    path = export(file, "lake.xlsx").path
    book = openpyxl.load_workbook(path)
    assert cell(book, "Fields", "Description", "+cmd", lakes.FORMULA).value.startswith(lakes.FORMULA)
    assert cell(book, "Fields", "Type", "it's", "<r>rich</r>").value == "string"
    assert run("import-notes", file, path)[1] == "No new notes.\n"

    for number, row in enumerate(book["Fields"].iter_rows(min_row=2)):
        row[6].value = f"owner {number}"
    book.save(path)
    said = run("import-notes", file, path)[1]

    fields = [
        field for each in Workspace.open(file).catalog.datasets for _, field in walk_fields(each.fields)
    ]
    assert said == f"Imported {len(fields)} notes.\n"
    assert [dict(field.properties)["owner"] for field in fields] == [
        f'"owner {n}"' for n in range(len(fields))
    ]


def test_edited_descriptions_owners_tags_and_statuses_are_taken_back(shop):
    cell(shop.book, "Datasets", "Description", "peaks").value = " Summits\r\nof the world "
    cell(shop.book, "Datasets", "Status", "peaks").value = "Confirmed"
    cell(shop.book, "Datasets", "Owner", "towns").value = None
    cell(shop.book, "Datasets", "Tags", "towns").value += "; public"
    cell(shop.book, "Fields", "Description", "towns", "people").value = 2021
    cell(shop.book, "Fields", "Description", "peaks", "at.lat").value = "Nested"
    cell(shop.book, "Fields", "Tags", "peaks", "at.lat (2)").value = "flat,odd"

    after = shop.take_back()

    assert (after.status, after.said) == (0, "Imported 7 notes.\n")
    assert (after.peaks.description, after.peaks.status) == ("Summits\nof the world", "confirmed")
    assert (after.towns.description, after.towns.owner, after.towns.tags) == (
        "Census",
        None,
        ("a, b", "public"),
    )
    assert after.towns.fields[1].description == "2021"
    assert (after.peaks.fields[1].children[0].description, after.peaks.fields[2].tags) == (
        "Nested",
        ("flat", "odd"),
    )
    assert shop.take_back().said == "No new notes.\n"


def test_a_note_changed_on_both_sides_is_shown_and_not_overwritten(shop, run):
    run("annotate", shop.file, "towns", "--description", "From the steward", "--owner", "Bo")
    cell(shop.book, "Datasets", "Description", "towns").value = "From a colleague"
    cell(shop.book, "Datasets", "Owner", "peaks").value = "Cy"

    after = shop.take_back()

    assert (after.towns.description, after.towns.owner, after.peaks.owner) == ("From the steward", "Bo", "Cy")
    assert "1 conflict" in after.said
    assert "From the steward  From a colleague" in after.said
    forced = shop.take_back("--overwrite")
    assert (forced.towns.description, forced.towns.owner) == ("From a colleague", "Bo")


@pytest.mark.parametrize("seed", range(5))
def test_rows_and_columns_may_be_shuffled_added_and_deleted(shop, seed):
    random = Random(seed)
    cell(shop.book, "Fields", "Description", "towns", "people").value = "Residents"
    cell(shop.book, "Datasets", "Owner", "peaks").value = "Cy"
    for name in ("Datasets", "Fields"):
        headers, *rows = ([*row, "mine"] for row in shop.book[name].values)
        kept = [place for place, header in enumerate(headers) if header != "Tags"]
        random.shuffle(kept)
        random.shuffle(rows)
        shop.book.remove(shop.book[name])
        sheet = shop.book.create_sheet(f"My {name}")
        sheet.append([None, "Please fill in by Friday"])
        for row in (
            [f" {header.upper()}" for header in headers],
            *rows[:1],
            [None] * len(headers),
            *rows[1:],
        ):
            sheet.append([None, *(row[place] for place in kept)])

    after = shop.take_back()

    assert after.said == "Imported 2 notes.\n"
    assert (after.towns.fields[1].description, after.peaks.owner, after.towns.tags) == (
        "Residents",
        "Cy",
        ("a, b",),
    )


@pytest.mark.parametrize("name", ["copy.xlsx", "copy.ods"])
def test_a_copy_without_the_hidden_sheet_fills_gaps_and_replaces_nothing(shop, tmp_path, name):
    frame = pd.read_excel(shop.path, "Datasets", engine="calamine").assign(Description="Theirs")
    frame.to_excel(tmp_path / name)

    after = shop.take_back(edited=tmp_path / name)

    assert (after.peaks.description, after.towns.description) == ("Theirs", "Census")
    assert "1 conflict" in after.said


def test_notes_follow_a_dataset_that_was_renamed_since(shop, run):
    cell(shop.book, "Datasets", "Owner", "peaks").value = "Cy"
    run("scan", shop.file, "--prefix", "geo_")

    assert shop.take_back().geo_peaks.owner == "Cy"


def test_edits_that_cannot_be_taken_are_named_and_nothing_is_erased(shop):
    cell(shop.book, "Datasets", "Description", "towns").value = "=B2&B3"
    cell(shop.book, "Datasets", "Owner", "towns").value = "#N/A"
    cell(shop.book, "Datasets", "Status", "peaks").value = "great"
    shop.book["Fields"].append(["towns", "mayor", None, None, None, "Who leads it"])
    shop.book["Fields"].append(["towns", None, None, None, None, "A stray remark"])
    for text in ("One", "Another"):
        shop.book["Fields"].append(["towns", "town", None, None, None, text])

    after = shop.take_back()

    assert after.said.startswith("No new notes; 7 edits skipped.")
    assert "towns.mayor (Fields, row 8): the catalog has no such field" in after.said
    assert (after.towns.description, after.towns.owner, after.peaks.status) == ("Census", "Ann", "new")


@pytest.mark.parametrize(
    ("place", "header", "cause"), [("B1", "Column", "named Field"), ("C1", "Tags", "two columns")]
)
def test_headers_that_are_ambiguous_are_refused_with_the_cause(shop, place, header, cause):
    shop.book["Fields"][place] = header

    after = shop.take_back()

    assert (after.status, cause in after.said) == (1, True)


def test_a_file_that_is_no_dictionary_is_refused_in_a_sentence(shop, tmp_path):
    openpyxl.Workbook().save(tmp_path / "blank.xlsx")
    (tmp_path / "cut.xlsx").write_bytes(shop.path.read_bytes()[:900])
    (tmp_path / "text.xlsx").write_text("Dataset,Description\n")

    for name in ("blank.xlsx", "cut.xlsx", "text.xlsx", "absent.xlsx"):
        after = shop.take_back(edited=tmp_path / name)
        assert (after.status, after.said.count("\n"), name in after.said) == (1, 1, True)


def test_past_a_sheets_last_row_the_fields_go_on_in_another(shop, export, run, monkeypatch):
    monkeypatch.setattr(dictionary_sheets, "ROWS_IN_A_SHEET", 5)
    path = export(shop.file, "long.xlsx").path
    book = openpyxl.load_workbook(path)
    assert (book["Fields"].max_row, book["Fields 2"].max_row) == (5, 3)
    assert cell(book, "Datasets", "Dataset", "towns").hyperlink.location == "'Fields 2'!A2"

    cell(book, "Fields 2", "Description", "towns", "town").value = "Its name"
    book.save(path)
    assert run("import-notes", shop.file, path)[1] == "Imported 1 note.\n"


def test_a_note_too_long_for_a_cell_is_cut_there_and_stays_whole_in_the_catalog(shop, export, run):
    run("annotate", shop.file, "towns", "--description", "😀" * 20_000)
    path = export(shop.file, "long.xlsx").path
    book = openpyxl.load_workbook(path)
    assert len(cell(book, "Datasets", "Description", "towns").value) == 16_383

    cell(book, "Datasets", "Description", "towns").value += "!"
    book.save(path)
    assert shop.take_back(edited=path).towns.description == "😀" * 20_000
