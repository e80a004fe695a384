import csv
import io

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from catalog_gui.gui.actions.corrections import merge
from catalog_gui.gui.dialogs.notes import NotesDialog
from catalog_gui.gui.dialogs.settings import SettingsDialog
from tests.gui.steps import (
    answer,
    choose,
    click,
    dialog_of,
    edit_cell,
    named,
    names,
    pick_file,
    press,
    row,
    texts,
    type_into,
)


@pytest.fixture
def done(window, settle):
    return lambda: settle(window.document)


def test_a_datasets_notes_are_saved_signed_and_undoable(shop, done, run, monkeypatch):
    monkeypatch.setenv("LOGNAME", "ada")
    page = shop.explorer.dataset_page
    click(shop.explorer.tree, "orders")
    type_into(page.description, "Web shop orders")
    type_into(page.tags, "gold, sales,gold")
    done()

    assert named(shop, "orders").tags == ("gold", "sales")
    assert "by ada, " in page.about.signature.text()
    assert "orders" in run("search", shop.document.workspace.catalog_file, "web shop orders")[1]

    shop.menus.undo.trigger()
    shop.menus.undo.trigger()
    done()
    assert (page.description.toPlainText(), named(shop, "orders").tags) == ("", ())
    shop.menus.redo.trigger()
    done()
    assert page.description.toPlainText() == "Web shop orders"


def test_what_is_being_typed_goes_to_the_dataset_that_it_was_typed_for(shop, done, qtbot):
    page = shop.explorer.dataset_page
    click(shop.explorer.tree, "orders")
    page.description.setFocus()
    qtbot.keyClicks(page.description, "Half a")
    shop.menus.rescan.trigger()
    done()
    qtbot.keyClicks(page.description, " thought")

    shop.explorer.show_dataset(named(shop, "events").id)
    done()

    assert (named(shop, "orders").description, named(shop, "events").description) == ("Half a thought", None)


def test_a_fields_description_and_type_are_edited_in_place(shop, done, qtbot):
    fields = shop.explorer.dataset_page.schema.table
    click(shop.explorer.tree, "events")
    edit_cell(fields, "os", 4, "Operating system")
    typing = row(fields, "width").siblingAtColumn(4)
    fields.edit(typing)
    qtbot.keyClicks(fields.indexWidget(typing), "In pixels")
    done()  # The first save ends while the second cell is open.
    qtbot.keyClick(fields.indexWidget(typing), Qt.Key.Key_Return)
    qtbot.wait(1)
    fields.model().setData(row(fields, "width").siblingAtColumn(1), "float")
    done()

    device = named(shop, "events").fields[1]
    assert [(f.description, f.type) for f in device.children] == [
        ("Operating system", "string"),
        ("In pixels", "float"),
    ]
    click(fields, "width")
    choose(fields, "Set type", "As the files have it")
    done()
    assert texts(fields, 1)[-1] == "integer"


def test_one_description_is_copied_to_every_field_of_that_name(shop, done):
    fields = shop.explorer.dataset_page.schema.table
    click(shop.explorer.tree, "customers")
    edit_cell(fields, "customer_id", 4, "From the CRM")
    done()
    click(fields, "customer_id")
    choose(fields, "Copy description")
    done()

    assert [field.description for field in named(shop, "orders").fields[:3]] == [None, "From the CRM", None]


def test_a_free_property_is_added_and_removed(shop, done):
    click(shop.explorer.tree, "orders")
    press(shop, "Properties")
    dialog = dialog_of(shop, NotesDialog)
    dialog.name.setCurrentText("retention")
    type_into(dialog.value, "7 years")
    done()
    assert named(shop, "orders").properties == (("retention", "7 years"),)

    click(dialog.table, "retention")
    press(dialog, "Remove")
    done()
    assert named(shop, "orders").properties == ()


def test_a_folders_owner_goes_to_the_datasets_in_it(shop, done):
    click(shop.explorer.tree, "sales")
    done()
    type_into(shop.explorer.overview.owner, "Sales team")
    done()

    assert [named(shop, name).owner for name in names(shop)] == ["Sales team", None, "Sales team"]
    assert texts(shop.explorer.overview.datasets.table) == ["customers", "orders"]


def test_select_all_copies_and_edits_even_the_rows_that_are_not_paged_in(open_window, write, done, qtbot):
    for number in range(1100):
        name = "".join("ghklnqrstw"[int(digit)] for digit in f"{number:04}")
        write(f"{name}.csv", f"{name}_id,{name}_text\n1,one\n")
    window = open_window()
    overview = window.explorer.overview
    table = overview.datasets.table
    assert table.model().rowCount() < 1100

    table.selectAll()
    qtbot.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert window.status.text.text() == "Copying…"
    done()
    assert len(QGuiApplication.clipboard().text().splitlines()) == 1100
    choose(table, "Set status", "Confirmed")
    done()

    assert overview.reviewed.text() == "1,100 of 1,100 reviewed"


def test_the_keyboard_alone_works_through_the_review(shop, done, qtbot):
    for _ in range(3):
        qtbot.keyClick(shop, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
        done()

    assert shop.explorer.dataset_page.about.title.text() == "events"
    qtbot.keyClick(shop.explorer.tree, Qt.Key.Key_Escape)
    done()
    assert shop.explorer.overview.reviewed.text() == "2 of 3 reviewed"


def test_the_notes_of_a_vanished_dataset_are_shown_as_such(shop, lake, done):
    click(shop.explorer.tree, "customers")
    type_into(shop.explorer.dataset_page.description, "Our best")
    (lake / "sales/customers.csv").unlink()
    done()
    shop.menus.rescan.trigger()
    done()

    shop.show_place("Inbox")
    done()
    shop.explorer.inbox.filter.setText("orphaned")
    press(shop, "Show notes")
    done()
    orphans = shop.explorer.inbox.orphans.table
    assert orphans.isVisible()
    assert (texts(orphans), texts(orphans, 2)) == (["customers"], ["Our best"])


def test_rename_split_merge_and_exclude_are_each_undone(shop, done):
    tree, page = shop.explorer.tree, shop.explorer.dataset_page
    steps = [names(shop)]

    def expect(*wanted):
        done()
        assert names(shop) == list(wanted)
        steps.append(names(shop))

    click(tree, "orders")
    choose(tree, "Rename")
    answer(shop, "web orders")
    expect("customers", "events", "web orders")
    assert [branch.text for branch in tree.selected_items()] == ["web orders"]

    choose(tree, "Split")
    click(page.files.table, "orders_2025-01-01.csv", "orders_2025-01-02.csv")
    press(page, "Split off")
    answer(shop, "trial")
    expect("customers", "events", "trial", "web orders")

    click(tree, "trial", "customers")
    choose(tree, "Merge")
    answer(shop, "misc")
    expect("events", "misc", "web orders")

    click(tree, "events")
    choose(tree, "Exclude")
    expect("misc", "web orders")

    for before in reversed(steps[:-1]):
        shop.menus.undo.trigger()
        done()
        assert names(shop) == before


def test_snapshots_count_only_the_newest_rows(shop, done):
    click(shop.explorer.tree, "orders")
    choose(shop.explorer.tree, "Each file is a full snapshot")
    done()

    assert "1 row in the newest snapshot" in shop.explorer.dataset_page.about.facts.text()


def test_a_finding_merges_a_series_that_changed_its_format(open_window, write, done):
    write("stock_2024-01.csv", "id,place,count,price\n1,a,2,3.5\n")
    write("stock_2024-02.jsonl", '{"id": 1, "place": "a", "count": 2, "price": 3.5}\n' * 2)
    window = open_window()

    window.show_place("Inbox")
    done()
    window.explorer.inbox.show_part("Findings")
    press(window, "Merge them")
    answer(window, "stock")
    done()

    assert names(window) == ["stock"]


def test_a_merge_offers_the_name_that_all_the_files_have(open_window, write):
    write("census/north/industry.csv", "code,staff\n1,2\n")
    write("census/south/industry.csv", "branch,firms,town\na,2,Bern\n")
    window = open_window()

    merge(window.document, window.document.catalog.datasets, window)

    assert dialog_of(window).textValue() == "industry"


def test_a_name_that_is_taken_is_refused_in_a_sentence(shop, done):
    click(shop.explorer.tree, "orders")
    choose(shop.explorer.tree, "Rename")
    answer(shop, "events")
    done()

    assert "Another dataset is called" in dialog_of(shop, QMessageBox).text()
    assert shop.document.undo_stack.count() == 0


def test_settings_say_what_they_would_do_and_refuse_a_bad_value(shop, done):
    shop.menus.settings.trigger()
    dialog = dialog_of(shop, SettingsDialog)
    dialog.form.matched_only.click()
    done()
    assert dialog.outcome.text().startswith("3 datasets become 0.")
    dialog.form.matched_only.click()

    dialog.form.archive_pattern.setText("(")
    dialog.accept()
    assert dialog.isVisible()
    assert "archive" in dialog.outcome.text()

    dialog.form.archive_pattern.clear()
    dialog.form.prefix.setText("raw_")
    dialog.form.exclude.setPlainText("web/\n")
    press(dialog, "OK")
    done()
    assert names(shop) == ["raw_customers", "raw_orders"]


def test_a_settings_file_goes_through_the_dialog_unchanged(shop, done, tmp_path):
    text = (
        'strategy = "similarity"\nsimilarity_threshold = 0.655\ninclude = ["*.csv", "*.zip"]\n'
        'exclude = ["tmp/"]\narchive_pattern = "a.*"\nmember_pattern = "m.*"\nmatched_only = true\n'
        'prefix = "x_"\ndatabase = "shop"\npath_separator = "."\non_change = "keep"\nfiles_per_folder = 5\n'
        '\n[[pattern]]\nname = "p"\nexpression = "web/.*"\n\n[[dataset]]\nname = "r"\nmatch = ["sales/.*"]\n'
    )
    (tmp_path / "in.toml").write_text(text)
    shop.edit_settings("Rules")
    dialog = dialog_of(shop, SettingsDialog)

    for title, file in (("Import", "in.toml"), ("Export", "out.toml")):
        press(dialog, title)
        pick_file(dialog, tmp_path / file)
        done()

    assert (tmp_path / "out.toml").read_text() == text
    click(dialog.form.rules, "r")
    press(dialog, "Remove")
    assert dialog.form.settings().rules == ()


def test_copied_rows_stay_text_in_their_own_cells(open_window, write, qtbot):
    write("sums.csv", '"=1+1","two\nlines"\n1,2\n3,4\n')
    window = open_window()
    click(window.explorer.tree, "sums")
    (table := window.explorer.dataset_page.schema.table).selectAll()

    qtbot.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)

    rows = list(csv.reader(io.StringIO(QGuiApplication.clipboard().text()), delimiter="\t"))
    shown = sum(not table.isColumnHidden(place) for place in range(table.model().columnCount()))
    assert [(each[0], len(each)) for each in rows] == [("'=1+1", shown), (texts(table)[1], shown)]


def test_a_merge_offers_the_words_that_the_files_share_before_their_folder(open_window, write):
    write("output/cost_summary_2002.csv", "code,staff\n1,2\n")
    write("output/cost_summary_2003.csv", "branch,firms,town\na,2,Bern\n")
    window = open_window()

    merge(window.document, window.document.catalog.datasets, window)

    assert dialog_of(window).textValue() == "cost_summary"
