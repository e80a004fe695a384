import json
import random
from datetime import date, timedelta

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QLabel, QTableView, QTreeView, QWidget

from catalog_gui.gui.actions import answers
from catalog_gui.gui.explorer.branches import MOST_ROWS, dataset_branches, leaves_of, rows_to
from catalog_gui.gui.explorer.search_page import SearchPage
from catalog_gui.gui.widgets.parts import TitleLabel
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.notes import NoteEdit
from tests.gui.steps import (
    answer,
    choose,
    click,
    dialog_of,
    indexes,
    named,
    names,
    pick_file,
    press,
    row,
    texts,
    trigger,
    type_into,
)


def on_findings(window, settle, words=""):
    window.show_place("Inbox")
    settle(window.document)
    window.explorer.inbox.show_part("Findings")
    window.explorer.inbox.filter.setText(words)
    return window.explorer.inbox


def test_a_steward_opens_a_folder_reads_a_schema_applies_a_pattern_and_exports(
    window, write, lake, settle, qtbot, tmp_path
):
    for city in ("zrh", "yny"):
        write(f"meter/{city}_power.csv", "at,watts\n2025-01-01,3\n")
    press(window, "Open folder")
    pick_file(window, lake)
    settle(window.document)

    click(window.findChild(QTreeView, "datasetTree"), "zrh_power")
    fields = window.findChild(QAbstractItemView, "fieldTable")
    assert list(zip(texts(fields), texts(fields, 1), strict=True)) == [("at", "date"), ("watts", "integer")]

    window.findChild(QAction, "editPatterns").trigger()
    qtbot.keyClicks(window.findChild(QWidget, "expressionEdit"), r"meter/[a-z]+_{logicalEntity:[a-z]+}\.csv")
    qtbot.waitUntil(lambda: "2 matched" in window.findChild(QLabel, "matchSummary").text())
    press(window, "Apply")
    settle(window.document)

    window.findChild(QAction, "export_json").trigger()
    pick_file(window, tmp_path / "out.json")
    settle(window.document)
    (dataset,) = json.loads((tmp_path / "out.json").read_text())["datasets"]
    assert (dataset["name"], dataset["files"]) == ("power", ["meter/yny_power.csv", "meter/zrh_power.csv"])


def test_datasets_lie_open_in_their_folders_and_other_files_by_kind(shop):
    tree = shop.explorer.tree

    assert texts(tree) == [
        *("sales", "customers", "orders", "web", "events"),
        *("Not in a dataset", "Unreadable", "Housekeeping"),
    ]
    assert all(tree.visualRect(index).isValid() for index in indexes(tree.model()))
    assert "discount" in row(tree, "orders").siblingAtColumn(3).data(Qt.ItemDataRole.ToolTipRole)
    assert row(tree, "events").siblingAtColumn(3).data(Qt.ItemDataRole.DecorationRole) is None

    click(tree, "Unreadable")
    files = shop.explorer.files_page.files.table
    assert texts(files) == ["web/broken.parquet"]
    assert "cut short" in texts(files, 1)[0]


def test_every_item_model_keeps_qts_rules(shop, qtmodeltester, settle):
    explorer, page = shop.explorer, shop.explorer.dataset_page
    qtmodeltester.check(explorer.overview.datasets.table.model())
    click(explorer.tree, "events")
    qtmodeltester.check(page.schema.table.model())
    click(explorer.tree, "orders")
    page.show_tab("Partitions")
    settle(shop.document)
    for view in (explorer.tree, page.files.table, page.partitions.table):
        assert view.model().rowCount()
        qtmodeltester.check(view.model())


def test_raw_folders_show_each_file_with_its_dataset_and_preview_it(shop, settle, qtbot):
    tree = shop.explorer.tree
    press(shop, "Folders")
    settle(shop.document)

    assert row(tree, "orders_2025-01-03.csv").siblingAtColumn(1).data() == "orders"
    assert row(tree, "_SUCCESS").siblingAtColumn(1).data() == "housekeeping"
    click(tree, "orders_2025-01-03.csv")
    rows = shop.explorer.dataset_page.tabs.currentWidget().findChild(QTableView).model()
    qtbot.waitUntil(lambda: rows.rowCount() > 0)
    assert (rows.rowCount(), rows.index(0, 0).data()) == (1, "3")


def test_a_rescan_marks_new_and_changed_datasets_and_keeps_the_selection(shop, write, settle):
    tree = shop.explorer.tree
    click(tree, "customers")
    tree.collapse(row(tree, "web"))
    write("sales/customers.csv", "customer_id,name,email\n7,Ada,a\n8,Bo,b\n")
    write("hr/staff.csv", "badge,team\n1,a\n2,b\n")

    shop.menus.rescan.trigger()
    settle(shop.document)

    marks = {
        i.data(): i.siblingAtColumn(3).data(Qt.ItemDataRole.AccessibleTextRole) for i in indexes(tree.model())
    }
    assert [name for name, mark in marks.items() if mark] == ["staff", "customers", "orders"]
    assert [branch.text for branch in tree.selected_items()] == ["customers"]
    assert texts(shop.explorer.dataset_page.schema.table) == ["customer_id", "name", "email"]
    assert not tree.isExpanded(row(tree, "web"))


def test_a_first_scan_shows_datasets_early_and_the_selection_survives_it(window, write, held_scan):
    for number in range(27):
        write(f"feed/load_{number:04}.csv", "id,total\n1,2\n")
    tree, page = window.explorer.tree, window.explorer.dataset_page
    finish = held_scan()
    click(tree, "feed")
    assert "24 files" in page.about.facts.text()
    type_into(page.owner, "Ada")

    finish()

    assert [branch.count for branch in tree.selected_items()] == [27]
    assert named(window, "feed").owner == "Ada"
    assert "27 files" in page.about.facts.text()


def test_files_not_yet_read_are_no_gaps(window, write, held_scan, qtbot):
    for day in range(27):
        write(f"feed/{date(2024, 1, 1) + timedelta(day)}.csv", "id,total\n1,2\n")
    calendar = window.explorer.dataset_page.partitions
    held_scan()
    click(window.explorer.tree, "feed")
    window.show_tab("Partitions")
    qtbot.waitUntil(lambda: calendar.model.rowCount() > 0)

    assert named(window, "feed").findings == ()
    assert [cell.missing for cell in calendar.model.grid.cells.values()] == [False] * 24
    assert calendar.gaps.text() == ""


def test_search_narrows_the_tree_as_you_type_and_enter_goes_to_the_field(shop, qtbot, settle):
    explorer = shop.explorer
    shop.focus_search()
    qtbot.keyClicks(shop.search, "customer id")
    settle(shop.document)
    assert texts(explorer.tree) == ["sales", "customers", "orders"]

    shop.search.setText("width")
    qtbot.keyClick(shop.search, Qt.Key.Key_Return)
    settle(shop.document)
    assert [path for path, _ in explorer.dataset_page.schema.table.selected_items()] == [("device", "width")]

    shop.focus_search()
    qtbot.keyClick(shop.search, Qt.Key.Key_Escape)
    settle(shop.document)
    assert explorer.overview.isVisible()
    assert "events" in texts(explorer.tree)


def test_search_reaches_a_field_far_down_a_wide_table(open_window, write, settle):
    write("wide.csv", ",".join(f"c{n}x" for n in range(4000)) + "\n" + ",".join(["1"] * 4000) + "\n")
    window = open_window()

    window.search.setText("c3999x")
    window.explorer.open_best_hit()
    settle(window.document)

    assert [path for path, _ in window.explorer.dataset_page.schema.table.selected_items()] == [("c3999x",)]


def test_the_overview_sorts_filters_and_opens_a_dataset(shop, qtbot):
    datasets = shop.explorer.overview.datasets
    datasets.table.sortByColumn(4, Qt.SortOrder.DescendingOrder)
    assert texts(datasets.table)[0] == "orders"

    datasets.filter.box.setText("JSON")
    assert texts(datasets.table) == ["events"]
    click(datasets.table, "events")
    qtbot.keyClick(datasets.table, Qt.Key.Key_Return)

    assert texts(shop.explorer.dataset_page.schema.table) == ["at", "device", "os", "width"]


def test_a_finding_leads_to_the_calendar_and_a_day_to_its_files(shop, settle, qtbot):
    page = shop.explorer.dataset_page
    press(on_findings(shop, settle, "gaps"), "Show calendar")
    settle(shop.document)

    calendar = page.partitions.table
    days = [calendar.model().index(0, day).data() for day in range(2, 9)]
    assert calendar.isVisible()
    assert [day for day in days if day and "missing" in day] == ["2025-01-04: missing"]
    assert days[-1] is None

    calendar.setCurrentIndex(calendar.model().index(0, 2))
    qtbot.keyClick(calendar, Qt.Key.Key_Return)
    assert texts(page.files.table) == ["orders_2025-01-03.csv"]
    press(page, "Show all files")
    assert len(texts(page.files.table)) == 7


def test_a_finding_leads_to_its_files_even_those_in_no_dataset(open_window, write, settle):
    for day in (1, 2, 3):
        write(f"feed/load_{day}.json", '[{"a": 1}, {"a": 2}]')
    write("feed/load_4.json", '[{"a": ]')
    window = open_window()

    inbox = on_findings(window, settle)
    cause = window.explorer.inbox.panel.detail.evidence.cause.text()
    press(inbox, "Show files")
    settle(window.document)

    assert texts(window.explorer.dataset_page.files.table) == [cause.replace("Why", "load_4.json", 1)]


def test_partitions_without_dates_make_a_grid_with_the_absent_ones_blank(open_window, write, settle):
    for region, size in (("eu", 2), ("eu", 10), ("us", 2)):
        write(f"stock/region={region}/size={size}/part-0.csv", "id,count\n1,2\n")
    window = open_window()
    click(window.explorer.tree, "stock")
    window.show_tab("Partitions")
    settle(window.document)

    grid = window.explorer.dataset_page.partitions.model
    assert (grid.grid.rows, grid.grid.columns) == (["region=eu", "region=us"], ["size=2", "size=10"])
    assert [bool(grid.index(r, c).data()) for r in (0, 1) for c in (0, 1)] == [True, True, True, False]


def test_the_menu_copies_a_path_and_code_that_loads_the_rows(shop, lake, settle):
    click(shop.explorer.tree, "orders")
    choose(shop.explorer.tree, "Copy path")
    settle(shop.document)
    assert QGuiApplication.clipboard().text() == str(lake / "sales" / "orders")

    choose(shop.explorer.tree, "Copy loading code", "pandas")
    settle(shop.document)
    made = {}
    exec(QGuiApplication.clipboard().text(), made)
    assert len(made["df"]) == 7


def test_a_pattern_made_from_a_dataset_takes_its_files_and_keeps_its_name(open_window, write, settle, qtbot):
    for year in (1997, 1998, 1999):
        write(f"sport/league/{year}/fouls.csv", f"player,fouls\nAda,{year}\n")
        write(f"sport/league/{year}/tickets.csv", f"seat,price,gate\n1,{year},B\n")
    window = open_window()
    click(window.explorer.tree, "fouls")
    choose(window.explorer.tree, "Make a pattern")
    settle(window.document)

    qtbot.waitUntil(lambda: "3 matched" in window.findChild(QLabel, "matchSummary").text())
    assert window.show_patterns().name_edit.text() == "fouls"


def test_a_pattern_made_from_a_dataset_keeps_its_partitions(open_window, write, settle):
    for number, town in enumerate(("Bath", "Derby", "Leeds", "York")):
        for day in (1, 2):
            write(f"stores/{town}/footfall_2025-01-0{day}.csv", f"hour,visitors,door\n9,{number}{day},a\n")
    window = open_window()
    answers.answer(window.document, window.document.catalog.questions, True)
    settle(window.document)
    (before,) = window.document.catalog.datasets

    window.document.make_pattern("", before.files)
    settle(window.document)
    press(window, "Apply")
    settle(window.document)

    assert window.document.settings.patterns
    assert window.document.catalog.datasets[0].partition_keys == before.partition_keys != ()


def test_group_by_regroups_without_reading_a_file(shop, lake, settle):
    lake.rename(lake.with_name("away"))

    trigger(shop.menuBar(), "Catalog", "Group by", "Folders")
    settle(shop.document)

    assert names(shop) == ["customers", "orders", "web"]


@pytest.mark.parametrize("seed", range(4))
def test_any_dataset_can_be_reached_in_the_tree_and_no_level_is_long(seed):
    chance = random.Random(seed)
    folders = ["", "", "", "a", "a/b", "a/b/c", "ab", "x.zip!", "x.zip!/a", "deep/down/below"]
    datasets = [
        Dataset(id=str(n), key="", name=name, folder=folder, format="csv", members=(), fields=(), why="")
        for n in range(chance.choice([5, 40, 5000]))
        for name, folder in [(chance.choice(["a", "b", "c", f"t{n}"]), chance.choice(folders))]
    ]
    branches = dataset_branches(datasets, ())

    assert sorted(leaf.key for leaf in leaves_of(branches)) == sorted(d.id for d in datasets)
    for dataset in chance.sample(datasets, 5):
        level = branches
        for place in rows_to(branches, dataset):
            assert len(level) <= MOST_ROWS
            branch, level = level[place], level[place].children
        assert branch.dataset is dataset


def test_the_tree_spares_a_row_for_each_of_many_lone_folders_and_names_no_folder_twice(open_window, write):
    for number, path in enumerate(
        ("births/us", "drugs/use", "films/cast", "votes/polls", "shop/cast", "shop/stock")
    ):
        write(f"stories/{path}.csv", f"{'abcdef'[number]}x,{'ghijkl'[number]}y\n1,2\n")

    assert texts(open_window().explorer.tree) == [
        *("stories", "shop", "cast", "stock"),
        *("births/us", "drugs/use", "films/cast", "votes/polls"),
    ]


def test_the_sheets_of_a_workbook_lie_under_one_row(open_window, lake):
    book = openpyxl.Workbook()
    for sheet in ("rooms", "staff", "bills"):
        for line in ([f"{sheet}_id", f"{sheet}_size"], [1, 2]):
            (book[sheet] if sheet in book else book.create_sheet(sheet)).append(line)
    book.save(lake / "Annual figures.xlsx")
    window = open_window()
    window.explorer.show_dataset(named(window, "Annual figures (staff)").id)

    assert texts(window.explorer.tree) == ["Annual figures", "bills", "rooms", "staff"]
    assert window.explorer.tree.currentIndex().data() == "staff"


def test_f2_renames_the_dataset_that_is_selected_in_the_tree(shop, qtbot, settle):
    click(shop.explorer.tree, "orders")
    qtbot.keyClick(shop.explorer.tree, Qt.Key.Key_F2)
    answer(shop, "sold")
    settle(shop.document)

    assert "sold" in texts(shop.explorer.tree)


def test_files_are_listed_by_their_numbers(open_window, write):
    for week in (1, 2, 10):
        write(f"hours/Week {week}.csv", "day,hours\n1,8\n")
    window = open_window()

    click(window.explorer.tree, "hours")

    assert texts(window.explorer.dataset_page.files.table) == ["Week 1.csv", "Week 2.csv", "Week 10.csv"]


def test_an_excluded_folder_keeps_later_files_out_too(shop, write, settle):
    click(shop.explorer.tree, "sales")
    choose(shop.explorer.tree, "Exclude the whole folder")
    settle(shop.document)
    write("sales/targets.csv", "region,goal\neu,1\n")
    shop.menus.rescan.trigger()
    settle(shop.document)

    assert shop.document.settings.exclude == ("/sales/",)
    assert names(shop) == ["events"]


def test_tagged_personal_data_shows_in_the_tree_and_to_the_filter(shop, settle):
    shop.document.edit_notes([NoteEdit(named(shop, "customers").id, ("name",), "tags", ("pii",))], "Tag")
    settle(shop.document)
    datasets = shop.explorer.overview.datasets

    datasets.filter.box.setText("pii")

    assert texts(datasets.table) == ["customers"]
    marks = indexes(shop.explorer.tree.model())
    assert [i.data() for i in marks if i.siblingAtColumn(2).data(Qt.ItemDataRole.DecorationRole)] == [
        "customers"
    ]


def test_of_the_files_in_no_dataset_the_unreadable_come_first(open_window, write):
    write("sales.csv", "id,total\n1,2\n")
    write("about/README.md", "# About\n")
    write("zoo.parquet", b"PAR1" + bytes(range(40)))
    window = open_window()

    click(window.explorer.tree, "Not in a dataset")

    assert texts(window.explorer.files_page.files.table) == ["zoo.parquet", "about/README.md"]


def test_help_lists_the_shortcuts_of_the_menus(shop):
    trigger(shop.menuBar(), "Help", "Keyboard shortcuts")

    table = dialog_of(shop).findChild(QTreeView)
    assert row(table, "Next dataset to review").siblingAtColumn(1).data().endswith("J")
    assert all(texts(table, 1))


def test_a_raw_folder_counts_its_own_files_and_can_be_excluded(open_window, write, settle):
    for year in (2024, 2025):
        for day in (1, 2):
            write(f"feed/year={year}/load_{year}-01-0{day}.csv", "id,total\n1,2\n")
    window = open_window()
    press(window, "Folders")
    settle(window.document)
    click(window.explorer.tree, "year=2024")
    settle(window.document)
    assert window.explorer.overview.facts.text().startswith("2 files")

    choose(window.explorer.tree, "Exclude the whole folder")
    settle(window.document)

    assert window.document.settings.exclude == ("/feed/year=2024/",)


def test_a_datasets_menu_opens_a_classifier_on_one_of_its_files(shop, settle):
    click(shop.explorer.tree, "customers")
    choose(shop.explorer.tree, "Say how to read it")
    settle(shop.document)
    assert dialog_of(shop).top.table.item(0, 0).text() == "customer_id"
    press(dialog_of(shop), "Separator, types and more")
    settle(shop.document)

    assert dialog_of(shop).preview.path.text() == "sales/customers.csv"


def test_a_name_that_the_tree_cuts_short_is_whole_in_its_tooltip_and_on_its_page(write, open_window, qtbot):
    name = "average_weekly_earnings_of_full_time_employees_by_industry_region_and_size_of_employer"
    write(f"{name}.csv", "region,pay\nNorth,512\n")
    window = open_window()
    window.resize(1024, 700)

    click(window.explorer.tree, name)

    assert f">{name}\n" in row(window.explorer.tree, name).data(Qt.ItemDataRole.ToolTipRole)
    title = window.explorer.dataset_page.findChild(TitleLabel)
    qtbot.waitUntil(lambda: title.height() >= len(title.lines()) * title.fontMetrics().height())
    assert "".join(title.lines()) == name
    assert max(map(title.fontMetrics().horizontalAdvance, title.lines())) <= title.width()


def test_results_give_no_room_to_descriptions_until_one_has_any(open_window, write, qtbot):
    write("orders.csv", "id,total\n1,2\n")
    write(
        "README.md",
        "# orders.csv\n\n| Field | Description |\n|-|-|\n| id | The till's number |\n| total | Paid |\n",
    )
    window = open_window()
    hidden = []

    for words in ("orders", "till"):
        window.search.setText(words)
        qtbot.waitUntil(
            lambda words=words: any(words in each.title.text() for each in window.findChildren(SearchPage))
        )
        hidden.append(window.findChild(SearchPage).table.isColumnHidden(3))

    assert hidden == [True, False]
