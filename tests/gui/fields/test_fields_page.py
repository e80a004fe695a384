import pytest
from PySide6.QtCore import Qt

from catalog_gui.model.notes import NoteEdit
from tests.gui.steps import answer, click, edit_cell, named, press, row, texts

DESCRIPTION, TAGS = 3, 5


@pytest.fixture
def fields(open_window, write, settle, qtbot):
    write("orders.csv", "order,customer_id,total\n1,7,2.5\n")
    write("visits.csv", "CustomerId,page\n7,home\n")
    write("calls.csv", "customer id,minutes,line\n7,3,a\n")
    window = open_window()
    qtbot.keyClick(window, Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    settle(window.document)
    return window.explorer.pages.currentWidget()


def noted(page, key):
    datasets = page.window().document.catalog.datasets
    return {f.name: getattr(f, key) for d in datasets for f in d.fields if getattr(f, key)}


def test_spellings_of_a_name_are_one_row_and_the_most_used_comes_first(fields, qtmodeltester):
    assert texts(fields.table, 2)[:4] == ["3 datasets", "calls", "orders", "visits"]
    qtmodeltester.check(fields.table.model())


def test_one_description_goes_to_all_fields_of_a_name_and_one_undo_takes_it_back(fields, settle):
    document = fields.window().document
    edit_cell(fields.table, "customer id", DESCRIPTION, "Who")
    settle(document)
    assert noted(fields, "description") == dict.fromkeys(["customer id", "customer_id", "CustomerId"], "Who")

    document.undo_stack.undo()
    settle(document)
    assert noted(fields, "description") == {}


def test_a_field_keeps_a_description_and_a_mask_of_its_own(fields, settle):
    window = fields.window()
    place = named(window, "visits").id, ("CustomerId",)
    window.document.edit_notes(
        [NoteEdit(*place, "description", "Mine"), NoteEdit(*place, "tags", ("pii",))], ""
    )
    settle(window.document)

    edit_cell(fields.table, "customer id", DESCRIPTION, "Who")
    edit_cell(fields.table, "customer id", TAGS, "pii, key")
    settle(window.document)

    assert noted(fields, "description") == {"customer id": "Who", "customer_id": "Who", "CustomerId": "Mine"}
    assert noted(fields, "tags") == {
        "customer id": ("key",),
        "customer_id": ("key",),
        "CustomerId": ("pii", "key"),
    }


def test_the_selected_names_are_tagged_together(fields, settle):
    click(fields.table, "total", "minutes")
    press(fields, "Add tags")
    answer(fields.window(), "measure")
    settle(fields.window().document)

    assert noted(fields, "tags") == {"minutes": ("measure",), "total": ("measure",)}


def test_a_long_list_is_sorted_off_the_ui_thread_with_the_same_result(fields, settle, monkeypatch):
    monkeypatch.setattr("catalog_gui.gui.widgets.paged_model._ROWS_SORTED_AT_ONCE", 2)
    fields.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert row(fields.table, "total").row() != 0
    settle(fields.window().document)

    assert [each.name for each in fields.table.rows.items] == [
        "total",
        "page",
        "order",
        "minutes",
        "line",
        "customer id",
    ]
