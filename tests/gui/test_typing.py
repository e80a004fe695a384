"""What must hold while a steward types, and searches, with real key presses."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QRegion
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.steps import choose, click, named, names, row, texts

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def type_slowly(window, text, settle):
    """Each key goes to whatever has the focus by then."""
    for letter in text:
        QTest.keyClicks(QApplication.focusWidget(), letter)
        settle(window.document)


def test_the_search_box_keeps_the_keyboard_when_its_results_replace_a_preview(shop, settle):
    click(shop.explorer.tree, "orders")
    bar = shop.explorer.dataset_page.tabs.tabBar()
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(1).center())
    bar.setFocus()
    settle(shop.document)

    QTest.mouseClick(shop.search, Qt.MouseButton.LeftButton)
    type_slowly(shop, "events", settle)

    assert shop.search.text() == "events"
    assert texts(shop.explorer.search_page.table) == ["events"]


def test_a_long_description_shows_whole_after_tab(shop, settle):
    click(shop.explorer.tree, "orders")
    box, text = shop.explorer.dataset_page.description, "One row for each order in the web shop. " * 5 + "End"
    box.setFocus()

    QTest.keyClicks(box, text)
    QTest.keyClick(box, Key.Key_Tab)
    settle(shop.document)

    assert named(shop, "orders").description == text
    for place in (0, len(text)):
        (cursor := box.textCursor()).setPosition(place)
        assert box.viewport().rect().contains(box.cursorRect(cursor))


def test_a_rescan_during_a_search_updates_the_tree_and_the_results(shop, write, lake, settle):
    QTest.keyClick(shop, Key.Key_F, CONTROL)
    type_slowly(shop, "cust", settle)
    write("sales/custom_rates.csv", "zone,rate\neu,2\nus,3\n")
    (lake / "sales/customers.csv").unlink()

    QTest.keyClick(shop.search, Key.Key_F5)
    settle(shop.document)

    assert texts(shop.explorer.tree) == ["sales", "custom_rates", "orders"]
    assert texts(shop.explorer.search_page.table) == ["custom_rates", "customer_id"]


class PaintedArea(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.region = QRegion()
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.region += event.region()
        return False


def test_a_rescan_during_a_search_paints_the_rows_whose_counts_changed(shop, write, settle):
    QTest.keyClick(shop, Key.Key_F, CONTROL)
    type_slowly(shop, "cust", settle)
    QApplication.processEvents()
    tree = shop.explorer.tree
    painted = PaintedArea(tree.viewport())
    write("sales/orders/orders_2025-01-04.csv", "id,customer_id,total,city\n4,7,9.5,Bern\n")

    QTest.keyClick(shop.search, Key.Key_F5)
    settle(shop.document)
    QApplication.processEvents()

    count = row(tree, "orders").siblingAtColumn(1)
    assert count.data() == "8"
    assert painted.region.contains(tree.visualRect(count).center())


def test_a_search_of_the_folders_lists_the_same_files_on_both_sides(shop, settle):
    QTest.keyClick(shop, Key.Key_T, CONTROL)
    QTest.keyClick(shop, Key.Key_F, CONTROL)
    type_slowly(shop, "01-05", settle)

    page = shop.explorer.pages.currentWidget()
    assert page.title.text() == "1 file for “01-05”"
    assert texts(page.files.table) == ["sales/orders/orders_2025-01-05.csv"]
    assert texts(shop.explorer.tree)[-1] == "orders_2025-01-05.csv"

    QTest.keyClick(shop.search, Key.Key_Return)
    assert shop.explorer.shown.name == "orders"


def test_a_file_is_excluded_from_the_files_tab_and_undo_brings_it_back(shop, settle):
    click(shop.explorer.tree, "orders")
    shop.show_tab("Files")
    table = shop.explorer.dataset_page.files.table
    click(table, "orders_2025-01-01.csv")
    QTest.keyClick(table, Key.Key_Down)

    choose(table, "Exclude from the catalog")
    settle(shop.document)
    assert [path[-6:-4] for path in named(shop, "orders").files] == ["01", "03", "05", "06", "07", "08"]

    shop.menus.undo.trigger()
    settle(shop.document)
    assert len(named(shop, "orders").files) == 7


def test_no_estimate_stands_beside_an_exact_count(open_window, write, settle):
    write("notes.csv", "id,text\n" + "".join(f"{n},{'word ' * (n // 40)}\n" for n in range(4000)))
    window = open_window()
    assert names(window) == ["notes"]
    assert named(window, "notes").members[0].table.row_count is None
    click(window.explorer.tree, "notes")

    QTest.keyClick(window, Key.Key_5, CONTROL)

    page = window.explorer.dataset_page
    assert "4,000 rows" in page.about.facts.text()
    assert page.files.isVisible()
    assert texts(page.files.table, 2) == ["4,000"]
