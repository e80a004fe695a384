import os
import shutil

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton

from catalog_gui.detection.corrections.edits import renamed
from catalog_gui.gui.dataset.head import DatasetHead
from catalog_gui.gui.dialogs.classifier.dialog import edit_classifiers
from catalog_gui.gui.dialogs.note_conflicts import NoteConflictsDialog
from catalog_gui.gui.dialogs.notes import NotesDialog
from catalog_gui.gui.dialogs.personal_data_rules import PersonalDataRulesDialog
from catalog_gui.gui.pattern_editor.page import PatternEditor
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.settings import Classifier, Pattern, PersonalDataRule, Rule
from catalog_gui.workspace.workspace import Workspace
from tests.exports.lakes import drain
from tests.gui.steps import (
    answer,
    choose,
    click,
    dialog_of,
    named,
    names,
    pick_file,
    press,
    row,
    texts,
    trigger,
    type_into,
)


@pytest.fixture
def describe(shop, settle):
    def describe(text):
        shop.explorer.show_dataset(named(shop, "orders").id)
        type_into(shop.explorer.dataset_page.description, text)
        settle(shop.document)

    return describe


@pytest.fixture
def copy_with(shop, tmp_path, monkeypatch):
    """A colleague's copy, in which they have described a dataset."""

    def copy_with(name, text, file=tmp_path / "theirs.catalog"):
        shutil.copy(shop.document.workspace.catalog_file, file)
        with monkeypatch.context() as patch:
            patch.setenv("LOGNAME", "bo")
            theirs = Workspace.open(str(file))
            theirs.edit_notes([NoteEdit(theirs.dataset_named(name).id, (), "description", text)])
        return file

    return copy_with


def look(window, settle):
    window.schedule_timer.look()
    settle(window.document)


def test_an_earlier_text_is_restored_from_the_history(shop, describe, settle):
    for text in ("First", "Second"):
        describe(text)
    dialog = NotesDialog(shop.document, (named(shop, "orders").id, ()), "orders", shop)
    dialog.open()
    dialog.tabs.setCurrentIndex(1)
    settle(shop.document)
    assert texts(dialog.history, 1) == ["Second", "First"]

    dialog.history.setCurrentIndex(dialog.history.model().index(1, 0))
    assert dialog.full_text.toPlainText() == "First"
    press(dialog, "Restore")
    settle(shop.document)

    assert (named(shop, "orders").description, texts(dialog.history, 1)) == (
        "First",
        ["First", "Second", "First"],
    )


def test_a_merge_offers_both_texts_and_can_be_undone(shop, describe, copy_with, settle):
    theirs = copy_with("orders", "Theirs")
    describe("Mine")

    trigger(shop.menuBar(), "File", "Import", "Merge a catalog")
    pick_file(shop, theirs)
    settle(shop.document)

    assert named(shop, "orders").description == "Mine"
    press(dialog_of(shop, NoteConflictsDialog), "Use this")
    settle(shop.document)
    seen = [(named(shop, "orders").description, len(shop.document.catalog.conflicts))]
    for action in (shop.menus.undo, shop.menus.undo, shop.menus.redo):
        action.trigger()
        settle(shop.document)
        seen.append((named(shop, "orders").description, len(shop.document.catalog.conflicts)))
    assert seen == [("Theirs", 0), ("Mine", 1), ("Mine", 0), ("Mine", 1)]


def test_a_conflict_has_one_link_on_its_datasets_page(shop, describe, copy_with, settle, qtbot):
    theirs = copy_with("orders", "Theirs")
    describe("Mine")
    trigger(shop.menuBar(), "File", "Import", "Merge a catalog")
    pick_file(shop, theirs)
    settle(shop.document)

    def links():
        return [
            link.text() for link in shop.explorer.dataset_page.findChildren(QPushButton) if link.isVisible()
        ]

    page = shop.explorer.dataset_page
    page.show_tab("Inbox")
    settle(shop.document)
    waiting = next(each for each in page.findChildren(ItemView) if each.accessibleName() == "Inbox")

    def goes_down_to_the_conflict():
        qtbot.keyClick(waiting, Qt.Key.Key_Down)
        return "Choose…" in links()

    qtbot.waitUntil(goes_down_to_the_conflict, timeout=10_000)
    assert links().count("Choose…") == 1


def test_edits_that_a_sync_dropped_come_back_and_one_undo_declines_them(shop, describe, copy_with, settle):
    theirs = copy_with("events", "Theirs")
    describe("Mine")
    os.replace(theirs, shop.document.workspace.catalog_file)

    look(shop, settle)

    assert [named(shop, name).description for name in ("orders", "events")] == ["Mine", "Theirs"]
    press(dialog_of(shop, QMessageBox), "Undo")
    settle(shop.document)
    look(shop, settle)
    assert [named(shop, name).description for name in ("orders", "events")] == [None, "Theirs"]


def test_a_conflicted_copy_is_offered_for_merging(shop, copy_with, settle):
    file = shop.document.workspace.catalog_file
    copy_with("events", "Theirs", file.with_stem(f"{file.stem}.sync-conflict-20250102"))
    look(shop, settle)
    press(dialog_of(shop, QMessageBox), "Merge it")
    settle(shop.document)
    assert named(shop, "events").description == "Theirs"


def test_typed_text_stays_through_a_failed_save(shop, describe, settle, tmp_path):
    file = shop.document.workspace.catalog_file
    file.rename(tmp_path / "away")

    describe("Long and careful")

    box = dialog_of(shop, QMessageBox)
    assert "Your text stays" in box.text()
    box.close()
    for name in ("events", "orders"):
        shop.explorer.show_dataset(named(shop, name).id)
    assert shop.explorer.dataset_page.description.toPlainText() == "Long and careful"
    (tmp_path / "away").rename(file)
    look(shop, settle)
    copy = shutil.copy(file, tmp_path / "copy.catalog")
    assert Workspace.open(str(copy)).dataset_named("orders").description == "Long and careful"


def test_a_file_that_cannot_be_read_is_given_an_owner(shop, settle):
    click(shop.explorer.tree, "Not in a dataset")
    table = shop.explorer.files_page.files.table
    click(table, "web/broken.parquet")
    choose(table, "Set owner")
    answer(shop, "Web team")
    settle(shop.document)
    assert sorted(texts(table, 3)) == ["", "Web team"]


def test_undo_after_a_folder_has_moved_leaves_the_earlier_rules_in_force(shop, lake, settle):
    document = shop.document
    for rule in (Rule("sold", ("sales/orders/.*",)), Rule("clicks", ("web/events.*",))):
        document.apply_settings(replace(document.settings, rules=(*document.settings.rules, rule)), "Rename")
        settle(document)
    (lake / "sales").rename(lake / "trade")
    for step in (document.scan, shop.menus.undo.trigger):
        step()
        settle(document)
    assert names(shop) == ["customers", "events", "sold"]


@pytest.mark.parametrize("arrives_while_typing", [False, True])
def test_what_a_colleague_wrote_unseen_in_the_same_catalog_is_not_overwritten(
    shop, settle, qtbot, arrives_while_typing
):
    orders = named(shop, "orders").id
    shop.explorer.show_dataset(orders)
    head = shop.explorer.dataset_page.findChild(DatasetHead)
    qtbot.keyClicks(head.description, "Mine")
    qtbot.keyClicks(head.tags, "gold")
    theirs = Workspace.open(str(shop.document.workspace.catalog_file))
    theirs.edit_notes([NoteEdit(orders, (), "description", "Theirs"), NoteEdit(orders, (), "tags", ("pii",))])
    if arrives_while_typing:
        look(shop, settle)

    for box in (head.description, head.tags):
        qtbot.keyClick(box, Qt.Key.Key_Return)
    settle(shop.document)

    (conflict,) = shop.document.catalog.conflicts
    assert {note.value for note in (conflict.shown, *conflict.others)} == {"Mine", "Theirs"}
    assert set(named(shop, "orders").tags) == {"gold", "pii"}


def open_cell(shop, place, settle):
    """The editor of the description of orders, or of its field city, and that note's place."""
    orders = named(shop, "orders").id
    if place == "Schema":
        shop.explorer.show_dataset(orders, place)
    else:
        shop.show_place(place)
    name = "orders" if place == "Overview" else "city"
    view = next(
        view
        for view in shop.findChildren(ItemView)
        if view.isVisible() and "Description" in [column.title for column in view.rows.columns]
    )
    settle(shop.document)
    index = row(view, name).siblingAtColumn(
        [column.title for column in view.rows.columns].index("Description")
    )
    view.edit(index)
    return view.indexWidget(index), (orders, () if place == "Overview" else ("city",))


@pytest.mark.parametrize("place", ["Overview", "Schema", "Fields"])
@pytest.mark.parametrize("typed", ["Mine", ""])
def test_a_cell_that_was_open_meanwhile_does_not_overwrite_a_colleagues_note(shop, settle, place, typed):
    editor, note = open_cell(shop, place, settle)
    theirs = Workspace.open(str(shop.document.workspace.catalog_file))
    theirs.edit_notes([NoteEdit(*note, "description", "Theirs")])
    look(shop, settle)

    type_into(editor, typed)
    QApplication.processEvents()
    settle(shop.document)

    catalog = shop.document.catalog
    rivals = [other for conflict in catalog.conflicts for other in conflict.others]
    assert {each.value for each in (*catalog.notes_on(note[0]), *rivals)} == {"Theirs", typed} - {""}


def test_a_prompt_that_was_open_meanwhile_does_not_overwrite_a_colleagues_note(shop, settle):
    click(shop.explorer.tree, "orders")
    choose(shop.explorer.tree, "Set owner")
    theirs = Workspace.open(str(shop.document.workspace.catalog_file))
    theirs.edit_notes([NoteEdit(named(shop, "orders").id, (), "owner", "Theirs")])
    look(shop, settle)

    answer(shop, "Mine")
    settle(shop.document)

    (conflict,) = shop.document.catalog.conflicts
    assert {note.value for note in (conflict.shown, *conflict.others)} == {"Mine", "Theirs"}


@pytest.mark.parametrize("was_renamed", [False, True])
@pytest.mark.parametrize("arrives_while_typing", [False, True])
def test_of_two_renames_at_once_the_later_holds_and_is_told_of_the_other(
    shop, settle, was_renamed, arrives_while_typing
):
    def rename_elsewhere(old, new):
        theirs = Workspace.open(str(shop.document.workspace.catalog_file))
        settings = renamed(theirs.settings, theirs.dataset_named(old), new, catalog=theirs.catalog)
        drain(theirs.apply_settings(settings))

    name = "sold" if was_renamed else "orders"
    if was_renamed:
        rename_elsewhere("orders", name)
        look(shop, settle)
    click(shop.explorer.tree, name)
    choose(shop.explorer.tree, "Rename")
    rename_elsewhere(name, "theirs")
    if arrives_while_typing:
        look(shop, settle)

    answer(shop, "mine")
    settle(shop.document)

    assert names(shop) == ["customers", "events", "mine"]
    assert "A colleague has just named these files “theirs”" in dialog_of(shop, QMessageBox).text()


@pytest.fixture
def colleague_adds(shop, settle):
    """To the settings of the catalog that is open."""

    def colleague_adds(name, item):
        theirs = Workspace.open(str(shop.document.workspace.catalog_file))
        drain(
            theirs.apply_settings(replace(theirs.settings, **{name: (*getattr(theirs.settings, name), item)}))
        )
        look(shop, settle)

    return colleague_adds


def test_undo_takes_back_only_ones_own_correction(shop, colleague_adds, settle):
    document = shop.document
    document.apply_settings(replace(document.settings, rules=(Rule("sold", ("sales/orders/.*",)),)), "Rename")
    settle(document)
    colleague_adds("rules", Rule("clicks", ("web/events.*",)))

    shop.menus.undo.trigger()
    settle(document)

    assert names(shop) == ["clicks", "customers", "orders"]


@pytest.mark.parametrize(
    ("opened", "name", "item"),
    [
        (lambda shop: shop.edit_settings(), "rules", Rule("clicks", ("web/events.*",))),
        (
            lambda shop: edit_classifiers(shop.document, shop),
            "classifiers",
            Classifier("dat", files="*.dat", delimiter=";"),
        ),
        (
            lambda shop: PersonalDataRulesDialog(shop.document, shop).open(),
            "personal_data",
            PersonalDataRule("Badge", ("badge",)),
        ),
    ],
)
def test_a_dialog_that_was_open_meanwhile_keeps_a_colleagues_rule(
    shop, colleague_adds, settle, opened, name, item
):
    opened(shop)
    dialog = shop.findChild(Dialog)
    colleague_adds(name, item)

    press(dialog, "OK" if name == "rules" else "Save")
    settle(shop.document)

    assert getattr(shop.document.workspace.settings, name) == (item,)


def test_a_draft_pattern_is_applied_beside_the_one_that_a_colleague_added(shop, colleague_adds, settle):
    shop.findChild(QAction, "editPatterns").trigger()
    editor = shop.findChild(PatternEditor)
    editor.library.set_patterns([Pattern("sold", "sales/orders/.*")])
    colleague_adds("patterns", Pattern("clicks", "web/events.*"))

    editor.apply_bar.apply_button.click()
    settle(shop.document)

    assert names(shop) == ["clicks", "customers", "sold"]
