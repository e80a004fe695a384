import os
import subprocess
import sys
import threading
import time

import psutil
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QInputDialog,
    QLabel,
    QMessageBox,
    QWidget,
)

from catalog_gui.gui import startup, theme
from catalog_gui.gui.dataset.tabs import TABS
from catalog_gui.gui.errors import catching_errors
from catalog_gui.gui.explorer.places import PLACES
from catalog_gui.gui.main_window import MainWindow
from catalog_gui.model.progress import Progress
from catalog_gui.workspace.user_data import data_folder
from tests.gui.steps import (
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

CLOSE_IN_MID_SCAN = """
import multiprocessing, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from catalog_gui.__main__ import run

def look():
    window = next(top for top in QApplication.topLevelWidgets() if top.inherits("QMainWindow"))
    if window.document.scanning and (workers := multiprocessing.active_children()):
        print(*(worker.pid for worker in workers), flush=True)
        window.close()

app = QApplication([])
timer = QTimer(interval=5)
timer.timeout.connect(look)
timer.start()
run()
"""


@pytest.fixture
def next_window(qtbot):
    """As after quitting and starting again."""

    def next_window(before):
        before.close()
        window = MainWindow()
        qtbot.addWidget(window)
        window.show()
        return window

    return next_window


def start(**environment):
    kept = {k: v for k, v in os.environ.items() if k not in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")}
    command = [sys.executable, "-m", "catalog_gui"]
    return subprocess.run(command, env=kept | environment, capture_output=True, text=True, timeout=60)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_with_no_display_it_says_so_and_ends():
    ended = start()

    assert ended.returncode == 1
    assert ended.stderr.startswith("There is no display")
    assert len(ended.stderr.splitlines()) == 1


def test_when_qt_cannot_start_one_sentence_takes_the_place_of_its_abort():
    ended = start(QT_QPA_PLATFORM="nonesuch")

    assert (ended.returncode, len(ended.stderr.splitlines())) == (1, 1)
    assert ended.stderr.startswith("The window")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux leaves Qt's libraries to the system.")
def test_a_missing_system_library_is_named_with_its_package(monkeypatch):
    monkeypatch.setitem(startup._LIBRARIES, "libabsent.so.0", "libabsent0")

    sentence = startup.why_no_window("could not load the plugin")

    assert "libabsent.so.0" in sentence
    assert sentence.endswith("libabsent0")


def test_closing_in_mid_scan_exits_cleanly_and_leaves_no_process(write, lake):
    for number in range(600):
        write(f"feed/load_{number:04}.csv", "id,total\n1,2\n")

    command = [sys.executable, "-c", CLOSE_IN_MID_SCAN, str(lake)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert ended.returncode == 0, ended.stderr
    assert "Traceback" not in ended.stderr
    workers = [int(pid) for pid in ended.stdout.split()]
    assert workers
    assert not [pid for pid in workers if psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie"]


def test_progress_shows_the_time_left_and_cancel_closes_the_work(window, qtbot):
    closed = threading.Event()

    def work():
        try:
            for done in range(1, 10_000):
                time.sleep(0.01)
                yield Progress("Reading", done, 10_000)
        finally:
            closed.set()

    window.document.run(work(), pytest.fail, label="Scanning")
    qtbot.waitUntil(lambda: window.status.time_left.text().endswith("left"))
    assert window.status.text.text().endswith(" of 10,000 files")

    press(window.status, "Cancel")
    qtbot.waitUntil(lambda: closed.is_set() and not window.status.bar.isVisible())


def test_a_stale_result_is_never_shown(document, settle):
    gate, seen = threading.Event(), []
    document.run(lambda: gate.wait() and "old", seen.append, key="preview")
    document.run(lambda: "new", seen.append, key="preview", on_end=gate.set)

    settle(document)

    assert seen == ["new"]


def test_a_filter_set_during_a_scan_takes_effect_and_the_scan_goes_on(shop, write, settle):
    write("hr/staff.csv", "badge,team\n1,a\n2,b\n")
    document = shop.document

    document.scan()
    document.apply_settings(replace(document.settings, exclude=("web/",)), "Exclude")
    settle(document)

    assert names(shop) == ["customers", "orders", "staff"]
    assert shop.menus.rescan.isEnabled()


@pytest.mark.qt_no_exception_capture
def test_our_own_fault_gets_one_dialog_and_a_log_and_the_window_stays(shop, settle):
    with catching_errors(shop.show_error):
        for _ in range(2):
            shop.document.run(lambda: None, lambda _: 1 / 0)
        settle(shop.document)

    assert "errors.log" in dialog_of(shop, QMessageBox).text()
    assert "ZeroDivisionError" in (data_folder() / "errors.log").read_text()
    assert shop.isVisible()


def test_a_missing_root_is_one_sentence_over_the_start_screen(open_window, lake):
    window = open_window(lake / "<b>gone")

    box = dialog_of(window, QMessageBox)
    assert "<b>gone does not exist" in box.text()
    assert box.textFormat() == Qt.TextFormat.PlainText
    assert window.start.isVisible()


def test_an_empty_folder_says_what_to_do(open_window):
    empty = open_window().explorer.empty

    assert empty.isVisible()
    assert empty.title.text() == "This folder is empty"


def test_a_dropped_folder_is_opened_and_never_moved(window, write, lake, settle):
    write("stock.csv", "id,count\n1,2\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(lake)])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    drop = QDropEvent(QPointF(), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)

    window.dropEvent(drop)
    settle(window.document)

    assert (names(window), drop.dropAction()) == (["stock"], Qt.DropAction.CopyAction)


def test_the_next_start_has_the_layout_the_catalog_and_the_note_still_being_typed(
    shop, lake, next_window, settle, qtbot
):
    shop.resize(790, 640)
    shop.set_theme("Dark")
    click(shop.explorer.tree, "orders")
    shop.explorer.dataset_page.description.setFocus()
    qtbot.keyClicks(shop.explorer.dataset_page.description, "Last words")
    lake.rename(lake.with_name("away"))

    window = next_window(shop)
    settle(window.document)
    click(window.start.recent, "lake")
    settle(window.document)

    assert named(window, "orders").description == "Last words"
    assert (window.height(), window.theme, theme.is_dark()) == (640, "Dark", True)
    window.set_theme("Light")


def test_a_copy_for_a_colleague_has_the_notes_so_far_and_gets_no_later_one(shop, tmp_path, settle):
    click(shop.explorer.tree, "orders")
    type_into(shop.explorer.dataset_page.owner, "Bo")
    trigger(shop.menuBar(), "File", "Save a copy")
    pick_file(shop, tmp_path / "theirs.catalog")
    settle(shop.document)
    type_into(shop.explorer.dataset_page.owner, "Cy")
    settle(shop.document)
    assert named(shop, "orders").owner == "Cy"

    trigger(shop.menuBar(), "File", "Open catalog")
    pick_file(shop, tmp_path / "theirs.catalog")
    settle(shop.document)

    assert named(shop, "orders").owner == "Bo"


def test_a_saved_catalog_opens_elsewhere_and_follows_its_moved_folder(shop, lake, tmp_path, settle, write):
    trigger(shop.menuBar(), "File", "Save catalog as")
    pick_file(shop, tmp_path / "team.catalog")
    settle(shop.document)
    click(shop.explorer.tree, "orders")
    type_into(shop.explorer.dataset_page.owner, "Bo")
    settle(shop.document)
    trigger(shop.menuBar(), "File", "Close catalog")
    write("hr/staff.csv", "badge,team\n1,a\n2,b\n")
    moved = lake.rename(tmp_path / "moved")

    trigger(shop.menuBar(), "File", "Open catalog")
    pick_file(shop, tmp_path / "team.catalog")
    settle(shop.document)
    trigger(shop.menuBar(), "File", "Point at")
    pick_file(shop, moved)
    settle(shop.document)

    assert "staff" in texts(shop.explorer.tree)
    assert named(shop, "orders").owner == "Bo"
    assert shop.windowTitle().startswith("moved")


def test_what_a_scheduled_scan_wrote_is_taken_in(shop, write, run, settle):
    write("hr/staff.csv", "badge,team\n1,a\n2,b\n")
    assert run("scan", shop.document.workspace.catalog_file)[0] == 0

    shop.schedule_timer.look()
    settle(shop.document)

    assert "staff" in texts(shop.explorer.tree)


def test_markup_in_a_name_is_shown_as_typed(open_window, write, settle):
    write("stock.csv", "<b>x</b>,count\n1,2\n")
    window = open_window(prefix="<i>R&D</i> ")
    tree, name = window.explorer.tree, "<i>R&D</i> stock"
    click(tree, name)
    choose(tree, "Set owner")

    field = row(window.explorer.dataset_page.schema.table, "<b>x</b>")
    for index in (row(tree, name), field):
        tooltip = QTextDocumentFragment.fromHtml(index.data(Qt.ItemDataRole.ToolTipRole)).toPlainText()
        assert index.data() in tooltip
    labels = [label for label in window.findChildren(QLabel) if "<i>" in label.text()]
    assert dialog_of(window, QInputDialog).findChild(QLabel) in labels
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_long_names_never_make_the_window_wider_than_a_small_laptop(open_window, write, settle):
    long = "売上データ_Продажи_مبيعات_" * 4
    for day in (1, 2, 3, 5, 6):
        write(f"{'w' * 200}/{long}2025-01-0{day}.csv", f"{long * 5},count\n1,2\n")
    window = open_window()
    window.explorer.show_dataset(window.document.catalog.datasets[0].id)

    for tab in ("Schema", "Preview", "Profile", "Files", "Partitions", "History"):
        window.show_tab(tab)
        settle(window.document)
        QApplication.processEvents()
        assert (window.width(), window.height()) == (1280, 720)


def test_all_that_takes_the_keyboard_has_a_name_for_a_screen_reader(shop, settle):
    for place in PLACES:  # Each page is built when it is first shown.
        shop.show_place(place.title)
    click(shop.explorer.tree, "orders")
    for tab in TABS:
        shop.explorer.dataset_page.panel(tab.title)
    shop.show_patterns()
    shop.edit_settings()
    settle(shop.document)

    def is_nameless(widget):
        inner = isinstance(widget, QHeaderView) or widget.parent().inherits("QComboBox")
        popup = isinstance(widget, QAbstractItemView) and widget.window().parent() not in (None, shop)
        takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        # A button that waits for its text is hidden until it has one.
        text = isinstance(widget, QAbstractButton) and (widget.text() or widget.isHidden())
        return takes_tab and not (inner or popup or text or widget.accessibleName())

    assert [widget for widget in shop.findChildren(QWidget) if is_nameless(widget)] == []


def test_a_column_keeps_the_width_that_it_was_dragged_to(shop, next_window, qtbot):
    click(shop.explorer.tree, "orders")
    header = shop.explorer.dataset_page.schema.table.header()
    width = header.sectionSize(0)
    edge, further = QPoint(width - 1, 8), QPoint(width + 59, 8)
    qtbot.mousePress(header.viewport(), Qt.MouseButton.LeftButton, pos=edge)
    qtbot.mouseMove(header.viewport(), further)
    qtbot.mouseRelease(header.viewport(), Qt.MouseButton.LeftButton, pos=further)

    assert next_window(shop).explorer.dataset_page.schema.table.columnWidth(0) == width + 60


def test_a_cancelled_change_of_settings_says_so_and_can_be_tried_again(shop, settle, monkeypatch):
    def endless(*_, **__):
        while True:
            yield Progress("Reading")

    document = shop.document
    with monkeypatch.context() as patch:
        patch.setattr("catalog_gui.workspace.scan.read_root", endless)
        document.apply_settings(replace(document.settings, exclude=("web/",)), "Exclude")
        press(shop.status, "Cancel")
        settle(document)
    assert "not saved" in shop.status.text.text()

    shop.menus.undo.trigger()
    shop.menus.redo.trigger()
    settle(document)

    assert names(shop) == ["customers", "orders"]


def test_no_way_of_opening_drops_unsaved_notes_unasked(shop, settle, tmp_path, monkeypatch):
    (other := tmp_path / "other").mkdir()
    workspace, asked = shop.document.workspace, []
    workspace.holds_the_only_copy = True
    monkeypatch.setattr(
        QMessageBox, "warning", lambda *_: asked.append(1) or QMessageBox.StandardButton.Cancel
    )

    trigger(shop.menuBar(), "File", "Open folder")
    pick_file(shop, other)
    settle(shop.document)

    assert (asked, shop.document.workspace) == ([1], workspace)
    workspace.holds_the_only_copy = False


def test_text_typed_while_another_catalog_opens_goes_to_the_first(shop, settle, qtbot, tmp_path):
    (other := tmp_path / "other").mkdir()
    workspace = shop.document.workspace
    click(shop.explorer.tree, "orders")
    (box := shop.explorer.dataset_page.description).setFocus()

    shop.document.open(str(other))
    QTest.keyClicks(box, "Late")
    settle(shop.document)

    assert (workspace.dataset_named("orders").description, shop.document.catalog.notes) == ("Late", ())
