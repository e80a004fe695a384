import os

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from catalog_gui.gui.actions import corrections
from catalog_gui.gui.main_window import MainWindow
from catalog_gui.study.briefing import Topic, briefing_of, headlines_of
from catalog_gui.workspace.workspace import Workspace
from tests.gui.steps import click, dialog_of, named, press, row, texts, trigger

STAFF = "name,email\n" + "".join(f"Person {n},person{n}@example.org\n" for n in range(30))


def counts(window):
    return {topic: card.headline.count for topic, card in window.explorer.overview.cards.items()}


def rescan(window, settle):
    window.menus.rescan.trigger()
    settle(window.document)


@pytest.fixture
def broken(shop, write, settle):
    write("sales/customers.csv", "customer_id\n7\n8\n")
    rescan(shop, settle)
    return shop


def test_each_count_opens_its_list(open_window, write, lake):
    write("hr/staff.csv", STAFF)
    write("old/people - Copy.csv", STAFF)
    write("audit.csv", "ref,checked\n1,05/06/2023\n2,07/08/2023\n")
    os.utime(lake / "audit.csv", (10**9, 10**9))
    window = open_window()
    overview = window.explorer.overview

    assert list(counts(window).values()) == [3, 0, 1, 2, 1, 1]
    for topic, listed in (("Copies", "old/people - Copy.csv"), ("Stale", "audit.csv")):
        overview.cards[topic].click()
        assert overview.cleanup.isVisible()
        assert texts(overview.cleanup.table) == [listed]
    overview.cards["Personal data"].click()
    assert "email" in texts(overview.register.table, 2)
    overview.cards["Inbox"].click()
    assert window.explorer.inbox.isVisible()


def test_what_broke_leads_the_next_steps_and_opens_its_history(broken, qtbot):
    overview = broken.explorer.overview
    press(overview, "See what broke in customers")
    assert texts(overview.happenings.table, 2) == ["“name” is gone."]

    click(overview.happenings.table, "customers")
    qtbot.keyClick(overview.happenings.table, Qt.Key.Key_Return)

    page = broken.explorer.dataset_page
    assert page.panel("History").isVisible()
    assert page.about.broken.text() == "Broken: “name” is gone."


def test_a_breaking_change_outlasts_rescans_until_it_is_marked_as_seen(shop, lake, settle):
    (lake / "sales/customers.csv").unlink()
    for _ in range(2):
        rescan(shop, settle)
        assert counts(shop)["Broken"] == 1

    shop.explorer.overview.cards["Broken"].click()
    press(shop, "Mark 1 change as seen")
    rescan(shop, settle)
    assert counts(shop)["Broken"] == 0


def test_a_change_that_fails_a_check_is_one_piece_of_news_and_is_accepted_only_by_choice(broken, settle):
    assert (len(broken.document.catalog.failures), counts(broken)["Broken"]) == (1, 1)
    broken.explorer.overview.cards["Broken"].click()
    happenings = broken.explorer.overview.happenings
    assert not happenings.settle_button.isEnabled()

    click(happenings.table, "customers")
    press(broken, "Accept as it is")
    settle(broken.document)

    assert (broken.document.catalog.failures, counts(broken)["Broken"]) == ((), 0)


def test_a_next_step_leads_into_the_description_of_the_largest_dataset(shop, qtbot, settle):
    press(shop.explorer.overview, "Describe 3 datasets")
    qtbot.keyClicks(shop.focusWidget(), "Clicks\r")
    settle(shop.document)

    assert named(shop, "events").description == "Clicks"


def test_a_closed_folder_shows_the_worst_mark_inside_it(broken):
    tree = broken.explorer.tree

    def mark():
        return row(tree, "sales").siblingAtColumn(3).data(Qt.ItemDataRole.AccessibleTextRole)

    assert not mark()
    tree.collapse(row(tree, "sales"))
    assert mark() == "Something is broken in customers"


def test_a_folders_briefing_and_inbox_hold_only_its_own(broken, settle):
    click(broken.explorer.tree, "web")
    settle(broken.document)
    assert (counts(broken)["Datasets"], counts(broken)["Broken"]) == (1, 0)

    broken.explorer.overview.cards["Inbox"].click()
    settle(broken.document)
    assert not broken.explorer.inbox.panel.kinds
    press(broken, "Show all")
    settle(broken.document)
    assert broken.explorer.inbox.panel.kinds


def test_what_was_not_studied_is_not_counted_as_none(window, write, held_scan):
    for number in range(9):
        write(f"feed/load_{number}.csv", STAFF)
    held_scan()

    assert window.explorer.overview.cards["Personal data"].text() == "? sensitive"
    assert counts(window)["Copies"] is None


def test_the_chosen_columns_are_remembered(shop, lake, qtbot, settle):
    def shown(window):
        table = window.explorer.overview.datasets.table
        return [each.title for n, each in enumerate(table.rows.columns) if not table.isColumnHidden(n)]

    assert shown(shop) == ["Dataset", "Folder", "Description", "Rows", "Age", "Sensitive"]
    for title in ("Owner", "Folder"):
        shop.explorer.overview.datasets.table.columns.fill_chooser(menu := QMenu(shop))
        trigger(menu, title)

    qtbot.addWidget(again := MainWindow())
    again.showNormal()
    again.resize(1280, 720)
    again.open(str(lake))
    settle(again.document)
    assert shown(again) == ["Dataset", "Description", "Rows", "Age", "Sensitive", "Owner"]


def on_the_map(window, settle):
    press(window, "Sizes")
    settle(window.document)
    return window.explorer.overview.datasets.treemap


def test_the_map_nests_folders_and_a_click_leads_in_out_and_to_a_dataset(open_window, write, settle, qtbot):
    for place, name in enumerate(("sales/orders", "sales/returns", "web/visits")):
        write(f"{name}.csv", f"id{place},n{place}\n" + "1,2\n" * 100 * (place + 1))
    window = open_window()
    treemap = on_the_map(window, settle)

    def boxes():
        return {tile.heap.name: tile.box for tile in treemap.tiles()}

    def click_on(name):
        qtbot.mouseClick(
            treemap, Qt.MouseButton.LeftButton, pos=boxes()[name].adjusted(9, 9, 0, 0).topLeft().toPoint()
        )

    assert boxes()["sales"].contains(boxes()["orders"].united(boxes()["returns"]))
    click_on("sales")
    assert set(boxes()) == {"sales", "returns", "orders"}
    click_on("sales")
    click_on("visits")
    assert window.explorer.shown.name == "visits"


def test_the_map_counts_a_workbook_once(open_window, lake, settle):
    book = openpyxl.Workbook()
    for sheet, header in ((book.active, ["town", "people"]), (book.create_sheet(), ["peak", "range", "m"])):
        for cells in (header, *([f"a{n}", *[n] * (len(header) - 1)] for n in range(5))):
            sheet.append(cells)
    lake.mkdir(exist_ok=True)
    book.save(lake / "atlas.xlsx")

    (tile,) = on_the_map(open_window(), settle).tiles()

    assert (tile.heap.name, tile.heap.count) == ("atlas.xlsx", 2)
    assert tile.heap.size == (lake / "atlas.xlsx").stat().st_size


def test_a_dataset_that_is_gone_is_listed_with_the_folder_that_it_was_in(shop, lake, settle):
    (lake / "sales/customers.csv").unlink()
    rescan(shop, settle)
    shop.show_topic(Topic.BROKEN)

    assert row(shop.explorer.overview.happenings.table, "customers").siblingAtColumn(1).data() == "sales"
    assert shop.explorer.overview.cards[Topic.BROKEN].headline.detail == "in 1 dataset"


def test_the_questions_are_not_counted_as_none_before_the_first_scan_ends(write, lake):
    write("till.csv", "id,day\n1,01/02/2024\n2,03/04/2024\n")
    workspace = Workspace.open(str(lake))

    def questions():
        catalog = workspace.catalog
        headlines = headlines_of(briefing_of(catalog, catalog.datasets))
        return next(each.count for each in headlines if each.topic is Topic.INBOX)

    before = questions()
    list(workspace.scan())

    assert (before, questions()) == (None, 1)


def test_a_file_counts_once_though_one_of_its_tables_is_merged_with_another_file(open_window, lake, settle):
    (lake / "a.csv").write_text("town,count\nOslo,1\nBern,2\n")
    book = openpyxl.Workbook()
    for sheet, names in ((book.active, ("town", "count")), (book.create_sheet("stock"), ("sku", "left"))):
        for cells in (names, ("Graz", 3), ("Linz", 4)):
            sheet.append(cells)
    book.save(lake / "b.xlsx")
    window = open_window()
    towns = [each for each in window.document.catalog.datasets if each.fields[0].name == "town"]
    corrections.merge(window.document, towns, window)
    dialog_of(window).accept()
    settle(window.document)
    briefing = window.explorer.overview.briefing

    assert len(briefing.datasets) == 2
    assert (briefing.files, briefing.size) == (2, sum(file.stat().st_size for file in lake.iterdir()))
