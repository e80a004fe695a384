import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDialog

from catalog_gui.content.sensitive.tags import MASK
from catalog_gui.gui.dialogs.classifier.dialog import edit_classifiers
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Classifier

FEED = "1*Lyon, Rhone*69001\n2*Porto*4000\n"


@pytest.fixture
def says(qtbot):
    def says(dialog, words):
        qtbot.waitUntil(lambda: words in dialog.preview.verdict.text())

    return says


def first_row(dialog):
    grid = dialog.preview.table.cells.grid
    return {heading.name: grid.text(0, column) for column, heading in enumerate(grid.headings)}


def test_a_steward_teaches_a_file_and_can_undo_it(write, open_document, settle, says, qtbot):
    write("feeds/stock.dat", FEED)
    document = open_document()
    assert not document.catalog.datasets
    dialog = edit_classifiers(document, None, "feeds/stock.dat")
    says(dialog, "doesn't fit")
    assert "2  2*Porto*4000" in dialog.preview.text.toPlainText()

    dialog.form.delimiter.setCurrentText("*")
    qtbot.keyClicks(dialog.form.columns, 'id, "place, area", zip')
    qtbot.waitUntil(lambda: first_row(dialog) == {"id": "1", "place, area": "Lyon, Rhone", "zip": "69001"})
    says(dialog, "3 columns and 2 rows")
    dialog.form.column.setCurrentText("zip")
    dialog.form.column_type.setCurrentText("string")
    dialog.accept()
    settle(document)

    (dataset,) = document.catalog.datasets
    assert [(field.name, field.type) for field in dataset.fields] == [
        ("id", "integer"),
        ("place, area", "string"),
        ("zip", "string"),
    ]
    assert document.settings.classifiers[0].files == "/feeds/stock.dat"
    document.undo_stack.undo()
    settle(document)
    assert not document.catalog.datasets


def test_the_form_gives_back_what_the_settings_hold(write, open_document, says):
    write("a.csv", "a,b\n1,2\n")
    saved = {
        "name": "all",
        "files": "*.csv",
        "delimiter": "\t",
        "quote": "",
        "encoding": "cp437",
        "skip_rows": 0,
    }
    saved |= {"header": False, "columns": ["x, y", 'z"'], "types": {"x, y": "date"}, "day_first": True}
    document = open_document(classifier=[saved])
    dialog = edit_classifiers(document, None)
    says(dialog, "Below is how it is read instead")
    assert dialog.form.classifier() == document.settings.classifiers[0]
    assert dialog.form.classifier().types == {"x, y": FieldType.DATE}
    dialog.reject()


def test_an_earlier_classifier_is_named_until_the_order_changes(write, open_document, settle, says):
    write("a.csv", "a,b\n1,2\n")
    document = open_document(classifier=[{"name": "first", "columns": ["x", "y"]}])
    dialog = edit_classifiers(document, None, "a.csv")
    says(dialog, '"first" comes first')
    dialog.up.click()
    says(dialog, "It fits")
    dialog.names.setCurrentRow(1)
    dialog.remove.click()
    dialog.accept()
    settle(document)
    assert document.settings.classifiers == (Classifier("a", files="/a.csv"),)


def test_a_classifier_that_cannot_work_is_not_saved(write, open_document, says):
    write("a.csv", "a,b\n1,2\n")
    document = open_document()
    dialog = edit_classifiers(document, None, "a.csv")
    dialog.form.encoding.setCurrentText("klingon")
    says(dialog, "no encoding called klingon")
    dialog.accept()
    assert dialog.result() != QDialog.DialogCode.Accepted
    assert not document.settings.classifiers
    dialog.reject()


def test_tagged_values_stay_hidden_under_any_column_name_until_asked(
    write, open_document, settle, says, qtbot
):
    write("people.csv", "id,email\n1,ada@example.org\n")
    document = open_document()
    document.edit_notes([NoteEdit(document.catalog.datasets[0].id, ("email",), "tags", ("pii",))], "Tag")
    settle(document)
    dialog = edit_classifiers(document, None, "people.csv")
    qtbot.addWidget(dialog)
    says(dialog, "It fits")
    cells, text = dialog.preview.table.cells, dialog.preview.text
    assert [cells.index(0, column).data() for column in (0, 1)] == ["1", MASK]

    qtbot.keyClicks(dialog.form.columns, "key, mail")
    qtbot.waitUntil(lambda: list(first_row(dialog)) == ["key", "mail"])
    assert {cells.index(row, 1).data() for row in range(cells.rowCount())} == {MASK}
    assert "ada@" not in text.toPlainText()

    dialog.preview.reveal.click()
    assert cells.index(cells.rowCount() - 1, 1).data() == "ada@example.org"
    assert "ada@" in text.toPlainText()


def test_a_click_on_a_line_makes_it_the_header_of_that_series_alone(
    write, open_document, settle, says, qtbot
):
    for name in ("stock_01", "stock_02", "other"):
        write(f"feeds/{name}.dat", f"Stock report\nid*place*zip\n{FEED}")
    document = open_document()
    dialog = edit_classifiers(document, None, "feeds/stock_01.dat")
    text = dialog.preview.text
    qtbot.waitUntil(lambda: "Porto" in text.toPlainText())
    dialog.preview.tabs.setCurrentWidget(text)
    assert not dialog.form.quote.isVisible()

    spot = text.cursorRect(QTextCursor(text.document().findBlockByNumber(1))).center()
    qtbot.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    dialog.form.delimiter.setCurrentText("*")
    says(dialog, "tried on 2 files")
    dialog.accept()
    settle(document)

    (saved,) = document.settings.classifiers
    assert (saved.files, saved.skip_rows, saved.header) == ("/feeds/stock_[0-9]*.dat", 1, True)
