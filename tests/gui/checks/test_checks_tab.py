import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSystemTrayIcon

from catalog_gui.gui.checks.dialog import CheckDialog
from catalog_gui.model.notes import NoteEdit
from catalog_gui.study.keys.book import KeyBook
from tests.checks.feeds import Till, day, rows


@pytest.fixture
def till(write):
    till = Till(write)
    till.deliver(*range(1, 21))
    return till


@pytest.fixture
def tab(till, open_window, settle):
    """Gives a tab of the feed, once all work is done."""
    window = open_window()
    window.document.dataset_wanted.emit(window.document.catalog.datasets[0].id)

    def tab(title):
        window.explorer.dataset_page.show_tab(title)
        settle(window.document)
        return window.explorer.dataset_page.panel(title)

    return tab


def select(panel, text):
    place = [row.text for row in panel.table.rows.items].index(text)
    panel.table.reveal(panel.table.rows.index(place, 0))


def test_a_rescan_raises_one_alarm_and_accepting_the_delivery_can_be_undone(tab, till, window, settle):
    document, alarms = window.document, []
    window.alarm.raised.connect(lambda *told: alarms.append(told))
    till.spoil(0, rows(0)[:3])
    for _ in range(2):
        document.scan()
        settle(document)

    assert alarms == [
        ("1 check failed in till", f"till_{day(0)}.csv has 3 rows, where the last 14 had 40 to 44.")
    ]
    assert [cell.name for cell in tab("Partitions").model.grid.cells.values() if cell.failures] == [
        str(day(0))
    ]
    panel = tab("Checks")
    assert (panel.verdict.text(), panel.chart.comparison.figures[-1].value) == ("1 failure", 3)
    panel.accept_button.click()
    assert tab("Checks").verdict.text() == "No failure"
    document.undo_stack.undo()
    assert (tab("Checks").verdict.text(), len(alarms)) == ("1 failure", 1)


def test_the_desktop_is_told_of_a_failure_in_plain_text(write, open_window, settle, monkeypatch):
    shown = []
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    monkeypatch.setattr(QSystemTrayIcon, "show", lambda _: None)
    monkeypatch.setattr(QSystemTrayIcon, "showMessage", lambda _, title, text, icon: shown.append(text))
    write("stock.csv", "item,<b>count\nrope,1\ntent,2\n")
    document = open_window().document
    write("stock.csv", "item,place\nrope,Bern\ntent,Thun\n")
    document.scan()
    settle(document)

    assert shown == ["stock.csv lacks the column “‹b›count”, which the one before had."]


def test_a_proposal_is_added_and_undone(tab, window):
    panel = tab("Checks")
    select(panel, "takings is from 0 to 200")
    panel.add_button.click()

    assert tab("Checks").table.rows.items[0][1:] == ("takings is from 0 to 200", "In force")
    window.document.undo_stack.undo()
    assert {row.state for row in tab("Checks").table.rows.items} == {"Proposed"}
    assert window.document.workspace.settings.checks == ()


def test_a_changed_check_runs_at_once(tab, window):
    panel = tab("Checks")
    select(panel, "takings is from 0 to 200")
    panel.table.chosen.emit(panel.table.selected_items()[0])
    dialog = tab("Checks").findChild(CheckDialog)
    dialog.high.setText("120")
    dialog.accept()

    assert tab("Checks").table.rows.items[0][1:] == ("takings is from 0 to 120", "Fails")
    assert [each.kind for each in window.document.catalog.failures] == ["range"]


def test_a_sensitive_column_gets_no_range(tab, window):
    document = window.document
    assert "range" in {row.check.kind for row in tab("Checks").table.rows.items}
    document.edit_notes([NoteEdit(document.catalog.datasets[0].id, ("takings",), "tags", ("pii",))], "Tag")
    panel = tab("Checks")
    assert not [row for row in panel.table.rows.items if row.check.kind == "range"]
    panel.new_button.click()
    dialog = tab("Checks").findChild(CheckDialog)
    dialog.kind.setCurrentText("Within a range")
    dialog.columns.item(2).setCheckState(Qt.CheckState.Checked)
    dialog.low.setText("0")
    dialog.accept()

    assert "takings is sensitive" in dialog.problem.text()
    assert document.settings.checks == ()


def test_the_calendar_opens_on_the_newest_month(write, open_window, settle):
    for back in range(800):
        if back != 790:
            write(f"feed/{day(back)}.csv", f"a,b\n{back},1\n")
    window = open_window()
    window.document.dataset_wanted.emit(window.document.catalog.datasets[0].id)
    window.explorer.dataset_page.show_tab("Partitions")
    settle(window.document)

    bar = window.explorer.dataset_page.partitions.table.verticalScrollBar()
    assert bar.value() == bar.maximum() > 0


def test_a_check_that_spells_its_dataset_in_another_case_brings_the_tab_out(write, open_window):
    write("prices.csv", "item,price\nnut,1\n")
    window = open_window(check=[{"dataset": "PRICES", "kind": "not-null", "columns": ["item"]}])

    window.document.dataset_wanted.emit(window.document.catalog.datasets[0].id)

    tabs = window.explorer.dataset_page.tabs
    assert "Checks" in [tabs.tabText(at) for at in range(tabs.count()) if tabs.isTabVisible(at)]


def test_the_window_does_not_wait_while_a_new_checks_joins_are_gathered(tab, monkeypatch):
    panel, threads, gather = tab("Checks"), set(), KeyBook.__init__
    monkeypatch.setattr(
        KeyBook, "__init__", lambda *both: threads.add(threading.current_thread()) or gather(*both)
    )

    panel.new_button.click()

    assert tab("Checks").findChild(CheckDialog).isVisible()
    assert threads
    assert threading.main_thread() not in threads
