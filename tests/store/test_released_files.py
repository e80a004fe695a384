"""The other files that users keep, as release 1.0.0 wrote them for the lake of `format-1.catalog`."""

import shutil
import tomllib

import openpyxl

from catalog_gui.workspace.settings import write_settings
from tests.store.make_fixture import FOLDER, write_lake

SETTINGS = FOLDER / "settings-by-1.0.0.toml"


def test_its_settings_file_steers_a_scan_and_every_key_is_kept(record, reopen, lake, tmp_path):
    write_lake(lake)

    found = record("--settings", SETTINGS)

    assert {"x_people", "x_visits"} <= set(found)
    assert "x_pages" not in found
    assert [(each["name"], each["type"]) for each in found["x_levels"]["fields"]] == [
        ("id", "string"),
        ("place", "string"),
    ]
    write_settings(reopen().settings, again := tmp_path / "again.toml")
    assert tomllib.loads(again.read_text("utf-8")) == tomllib.loads(SETTINGS.read_text("utf-8"))


def test_its_dictionary_brings_a_colleagues_edits_and_undoes_none_made_since(
    catalog, record, annotate, reopen, run, lake, tmp_path
):
    shutil.copy(FOLDER / "format-1.catalog", catalog)
    write_lake(lake)
    record()
    annotate("orders", "--description", "Written since")
    book = openpyxl.load_workbook(FOLDER / "dictionary-by-1.0.0.xlsx")
    datasets = {row[0].value: row for row in book["Datasets"].iter_rows()}
    fields = {(row[0].value, row[1].value): row for row in book["Fields"].iter_rows()}
    datasets["cars"][3].value, datasets["orders"][4].value = "Di", "gold"
    fields["orders", "id"][5].value = "From the till"
    book.save(tmp_path / "edited.xlsx")

    status, _, errors = run("import-notes", catalog, tmp_path / "edited.xlsx")

    workspace = reopen()
    orders = workspace.dataset_named("orders")
    assert (status, errors, workspace.dataset_named("cars").owner) == (0, "", "Di")
    assert (orders.description, orders.tags) == ("Written since", ("gold",))
    assert orders.fields[0].description == "From the till"
