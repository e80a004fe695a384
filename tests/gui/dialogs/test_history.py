from datetime import datetime, timedelta

import pytest
from PySide6.QtGui import QGuiApplication

from catalog_gui.gui.dataset.history import HistoryPanel
from catalog_gui.gui.dialogs.schedule import edit_schedule
from catalog_gui.gui.scan_history import ScanHistoryPage
from catalog_gui.gui.schedule_timer import ScheduleTimer
from catalog_gui.model.history import Frequency
from catalog_gui.study.briefing import Topic
from catalog_gui.workspace.workspace import Workspace


def cells(view):
    model = view.model()
    return [
        [model.index(row, column).data() for column in range(model.columnCount())]
        for row in range(model.rowCount())
    ]


@pytest.fixture
def rescan(document, settle):
    def rescan():
        document.scan()
        settle(document)

    return rescan


@pytest.fixture
def history_of(qtbot, document, settle):
    def history_of(name):
        panel = HistoryPanel(document)
        qtbot.addWidget(panel)
        panel.show_dataset(document.workspace.dataset_named(name))
        assert not document.jobs.running
        panel.show()
        settle(document)
        return panel

    return history_of


def test_one_scan_already_shows_the_versions_among_the_files(write, open_document, history_of):
    write("orders/2025-01-01.csv", "id,city,total,note\n1,Oslo,2,a\n")
    write("orders/2025-01-02.csv", "id,City,total,note\n1,Oslo,2,\n")
    write("orders/2025-01-03.csv", "id,city,total,tax\nA1,Oslo,2,3\n")
    open_document()

    panel = history_of("orders")

    assert cells(panel.events) == [
        [
            "Version 2 · 1 file",
            "2025-01-03",
            "Adds “tax”; drops “note”; changes “id” from integer to string.",
        ],
        ["Version 1 · 2 files", "2025-01-01 to 2025-01-02", "Starts with 4 fields."],
    ]
    assert cells(panel.grid) == [
        ["id", "integer", "string"],
        ["note", "string", "dropped"],
        ["tax", "", "integer"],
    ]
    panel.changed_only.click()
    assert len(cells(panel.grid)) == 5


def test_an_overwritten_file_keeps_its_earlier_schemas(write, open_document, rescan, history_of):
    write("staff.csv", "id,name,age\n1,Ada,36\n")
    open_document()
    for content in ("id,name\n1,Ada\n", "id,name,desk\n1,Ada,4\n"):
        write("staff.csv", content)
        rescan()
    panel = history_of("staff")
    assert cells(panel.grid) == [["age", "integer", "dropped", ""], ["desk", "", "", "integer"]]
    assert ["Scan 2", "“age” is gone."] in [row[::2] for row in cells(panel.events)]


def test_the_page_shows_the_last_changes_or_those_between_two_scans(
    qtbot, write, open_document, rescan, settle
):
    write("staff.csv", "id,name,age\n1,Ada,36\n")
    document = open_document()
    write("staff.csv", "id,name\n1,Ada\n")
    rescan()
    write("desks.csv", "desk,floor\n1,2\n")
    rescan()

    qtbot.addWidget(page := ScanHistoryPage(document, None))
    page.show()
    settle(document)

    assert [row[0] for row in cells(page.scans)] == ["3", "2", "1"]
    assert [row[:2] for row in cells(page.changes)] == [["desks", "New dataset"]]
    page.scans.clearSelection()
    assert page.changes.empty_text == "No scan is selected."
    page.scans.selectAll()
    settle(document)
    assert (page.heading.text(), page.count.text()) == ("From scan 1 to scan 3", "3 changes, 1 breaking")
    page.breaking_only.click()
    assert cells(page.changes) == [["staff", "Field removed, breaking", "“age” is gone."]]
    with qtbot.waitSignal(document.dataset_wanted) as wanted:
        page.changes.chosen.emit(page.changes.rows.items[0])
    assert document.dataset(wanted.args[0]).name == "staff"


def test_a_folders_rename_is_one_change_and_files_are_named(write, lake, open_window, settle):
    write("old/staff.csv", "id,name\n1,Ada\n")
    write("old/rooms/desks.csv", "desk,floor\n1,2\n")
    for day in (1, 2, 3):
        write(f"till/till_2025-01-0{day}.csv", f"ref,sum\n{day},5\n")
    window = open_window()
    window.explorer.sidebar.places["Scan history"].click()
    (lake / "old").rename(lake / "new")
    (lake / "till/till_2025-01-01.csv").unlink()
    window.document.scan()
    settle(window.document)

    page = window.findChild(ScanHistoryPage)
    assert cells(page.changes) == [
        ["new", "Renamed or moved", "Moved from old to new, with 2 datasets."],
        ["till", "Files changed", "1 file removed: till_2025-01-01.csv."],
    ]
    assert [line.detail for line in page.changes.rows.items[1].below] == ["till/till_2025-01-01.csv"]
    assert window.document.workspace.scans[-1].changes == 2
    window.show_topic(Topic.BROKEN)
    settle(window.document)
    assert [row[0] for row in cells(window.explorer.overview.happenings.table)] == ["new", "till"]


def test_a_saved_schedule_scans_once_when_its_time_has_come(write, open_document, settle):
    write("logs/2020-01-01.csv", "hit,page\n1,home\n")
    document = open_document()
    dialog = edit_schedule(document, None)
    dialog.frequency.setCurrentText("Every day")
    dialog.incremental.click()
    dialog.copy.click()
    assert "--date today" in QGuiApplication.clipboard().text()
    dialog.accept()
    settle(document)
    assert Workspace.open(str(document.workspace.catalog_file)).schedule.frequency is Frequency.DAILY

    clock = [datetime.now()]
    timer = ScheduleTimer(document, lambda: clock[0])
    timer.look()
    settle(document)
    assert len(document.workspace.scans) == 1

    clock[0] = (clock[0] + timedelta(hours=18)).replace(hour=6, minute=0)
    write(f"logs/{clock[0].date()}.csv", "hit,page\n2,home\n")
    write("logs/2020-01-02.csv", "hit,page\n3,home\n")
    for _ in range(2):
        timer.look()
        settle(document)
    assert len(document.workspace.scans) == 2
    assert document.catalog.datasets[0].files == ["logs/2020-01-01.csv", f"logs/{clock[0].date()}.csv"]


def test_the_window_shows_what_another_program_saved(write, open_document, settle, run):
    write("staff.csv", "id,name\n1,Ada\n")
    document = open_document()
    run("annotate", document.workspace.catalog_file, "staff", "--owner", "Ada")
    ScheduleTimer(document).look()
    settle(document)
    assert document.catalog.datasets[0].owner == "Ada"


def test_what_changed_on_the_drive_is_listed_before_what_a_correction_changed(write, scan, run, tmp_path):
    write("arrivals.csv", "id,city\n1,Oslo\n")
    write("stock/2025-01-01.csv", "sku,count\nA,1\n")
    scan("--catalog", catalog := tmp_path / "lake.catalog")
    write("stock/2025-01-02.csv", "sku,count\nA,2\n")
    scan("--catalog", catalog, "--exclude", "arrivals.csv")

    output = run("diff", catalog)[1]

    assert output.index("stock") < output.index("arrivals")
