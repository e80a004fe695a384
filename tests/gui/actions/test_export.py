import json

import openpyxl
import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from catalog_gui.gui.actions.export import choose_dictionary_to_import, fill_export_menu
from catalog_gui.gui.dialogs.export_details import ExportDetailsDialog
from catalog_gui.gui.dialogs.export_reports import ExportReport, ImportReport
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.settings import Login


@pytest.fixture
def host(qtbot, write, document):
    write("towns/towns.csv", "town,people\nAyr,46000\n")
    write("peaks/peaks.xml", "<peaks><peak><name>K2</name></peak><peak><name>Denali</name></peak></peaks>")
    host = QWidget()
    qtbot.addWidget(host)
    host.menu = QMenu(host)
    fill_export_menu(host.menu, document, lambda: document.catalog.datasets[1:])
    importing = host.menu.addAction("Import", lambda: choose_dictionary_to_import(document, host))
    importing.setObjectName("importNotes")
    return host


@pytest.fixture
def choose(host, document, settle):
    """Picks an item of the menu, and then a file."""

    def choose(action, path):
        host.menu.aboutToShow.emit()
        host.findChild(QAction, action).trigger()
        (dialog,) = (each for each in host.findChildren(QFileDialog) if each.isVisible())
        dialog.fileSelected.emit(str(path))
        dialog.reject()
        settle(document)
        return path

    return choose


def test_the_menu_exports_the_whole_catalog_or_the_selection(host, choose, open_document, tmp_path):
    assert not host.findChild(QAction, "export_json").isEnabled()
    open_document()

    whole, part = (
        choose("export_json", tmp_path / "a.json"),
        choose("exportSelection_json", tmp_path / "b.json"),
    )

    names = [[each["name"] for each in json.loads(path.read_bytes())["datasets"]] for path in (whole, part)]
    assert names == [["peaks", "towns"], ["towns"]]
    assert "Only “towns”" in [action.text() for action in host.menu.actions()]


def test_the_window_says_what_was_left_out_and_why(host, choose, open_document, tmp_path):
    open_document()

    choose("export_duckdb", tmp_path / "views.sql")

    rows = host.findChild(ExportReport).left_out.rows
    assert [rows.index(0, column).data() for column in (0, 1)] == [
        "peaks",
        "DuckDB has no built-in reader for XML",
    ]


def test_imported_notes_can_be_undone_and_a_conflict_is_the_stewards_to_settle(
    host, choose, open_document, settle, tmp_path
):
    document = open_document()
    path = choose("export_xlsx", tmp_path / "lake.xlsx")
    book = openpyxl.load_workbook(path)
    book["Datasets"]["C2"] = book["Datasets"]["C3"] = "Theirs"
    book.save(path)
    document.edit_notes([NoteEdit(document.catalog.datasets[1].id, (), "description", "Mine")], "Describe")
    settle(document)

    def descriptions():
        settle(document)
        return [dataset.description for dataset in document.catalog.datasets]

    choose("importNotes", path)
    assert descriptions() == ["Theirs", "Mine"]
    report = host.findChild(ImportReport)
    report.conflicts.selectAll()
    report.take.click()
    assert (descriptions(), report.summary.text()) == (["Theirs", "Theirs"], "Imported 2 notes.")
    document.undo_stack.undo()
    document.undo_stack.undo()
    assert descriptions() == [None, "Mine"]


def test_the_details_for_portals_are_checked_saved_and_undone(shop, settle, qtbot):
    document = shop.document
    document.edit_notes([NoteEdit(document.catalog.datasets[0].id, (), "owner", "Priya Nair")], "Own")
    settle(document)
    shop.findChild(QAction, "exportDetails").trigger()
    dialog = shop.findChild(ExportDetailsDialog)

    qtbot.keyClicks(dialog.publisher, "Alder")
    qtbot.keyClicks(dialog.logins["Priya Nair"], "p nair")
    dialog.licence.setCurrentIndex(1)
    dialog.primary.click()
    assert "no spaces" in dialog.problem.text()
    dialog.logins["Priya Nair"].setText("pnair")
    dialog.primary.click()
    settle(document)

    settings = document.settings
    assert (settings.publisher, settings.licence) == ("Alder", "CC-BY-4.0")
    assert settings.logins == (Login("Priya Nair", "pnair"),)
    document.undo_stack.undo()
    settle(document)
    assert document.settings.publisher is None
