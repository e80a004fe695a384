from itertools import combinations
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from catalog_gui.exports.diagram.svg import LIGHT, picture
from catalog_gui.gui.joins.dialogs import JoinDialog, KeyDialog
from tests.gui.steps import click, dialog_of, named, pick_file, press, texts, trigger
from tests.study.keys.shop import table, write_shop

MATCH, ORPHANS, STATUS = 2, 3, 4


@pytest.fixture
def joins_of(open_window, write, settle):
    """Opens the shop at the Joins tab of one dataset."""

    def joins_of(name):
        write_shop(write)
        window = open_window()
        window.explorer.show_dataset(named(window, name).id)
        window.explorer.dataset_page.show_tab("Joins")
        settle(window.document)
        return window.explorer.dataset_page.panel("Joins")

    return joins_of


def through(menu, title):
    menu.aboutToShow.emit()
    trigger(menu, title)


def test_a_rejected_join_leaves_the_diagram_and_undo_brings_it_back(joins_of, window, settle):
    panel = joins_of("orders")
    assert texts(panel.table) == ["customer_id", "order_lines.order_id"]
    assert (texts(panel.table, MATCH), texts(panel.table, ORPHANS)) == (["98%", "100%"], ["2", "0"])

    click(panel.table, "customer_id")
    press(panel, "Reject")
    settle(window.document)
    assert texts(panel.table, STATUS) == ["Rejected", "Likely"]
    assert {box.title for box in panel.diagram.placed.diagram.boxes} == {"orders", "order_lines"}

    window.document.undo_stack.undo()
    settle(window.document)
    assert texts(panel.table, STATUS) == ["Likely", "Likely"]
    assert len(panel.diagram.placed.corners) == 3


def test_all_likely_joins_in_view_are_counted_and_confirmed_at_once(open_window, write, settle):
    write_shop(write)
    window = open_window()
    window.explorer.overview.datasets.show_view("Joins")
    settle(window.document)
    panel = window.explorer.overview.datasets.joins
    assert panel.count.text() == "3 joins: 3 likely"

    press(panel, "Confirm 3 likely")
    settle(window.document)

    assert panel.count.text() == "3 joins: 3 confirmed"


def test_a_join_added_by_hand_is_checked_and_then_measured(joins_of, window, settle):
    panel = joins_of("orders")
    press(panel, "Add join")
    dialog = dialog_of(window, JoinDialog)
    dialog.target.setCurrentIndex(dialog.target.findText("products"))
    ((own, theirs),) = dialog.pairs
    assert theirs.currentText() == "product_id"

    own.setCurrentIndex(0)
    press(dialog, "Add join")
    assert "as many columns" in dialog.problem.text()
    own.setCurrentIndex(own.findText("quantity"))
    press(dialog, "Add join")
    settle(window.document)

    place = texts(panel.table).index("quantity")
    assert (texts(panel.table, MATCH)[place], texts(panel.table, STATUS)[place]) == ("100%", "Confirmed")


def test_a_key_is_confirmed_or_chosen(joins_of, window, settle):
    panel = joins_of("orders")
    through(panel.key_button.menu(), "Confirm")
    settle(window.document)
    assert panel.key.text() == "Key: order_id (confirmed)"

    through(panel.key_button.menu(), "Choose")
    dialog = dialog_of(window, KeyDialog)
    dialog.fields.item(1).setCheckState(Qt.CheckState.Checked)
    press(dialog, "Set key")
    settle(window.document)
    assert panel.key.text() == "Key: order_id, customer_id (confirmed)"


def test_a_folders_diagram_is_saved_with_its_names_as_text(open_window, write, settle, tmp_path):
    odd = '<b>&"名"\x01_id'
    write_shop(write)
    write("shop/notes.csv", table('"<b>&""名""\x01_id",order_id', ((n, 1 + n % 9) for n in range(1, 30))))
    window = open_window()
    window.explorer.overview.datasets.show_view("Joins")
    settle(window.document)

    for name in ("SVG", "PNG"):
        through(window.explorer.overview.datasets.joins.save_button.menu(), f"As {name}")
        pick_file(window, tmp_path / f"a.{name.lower()}")
        settle(window.document)

    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    shown = {each.text for each in svg.iterfind(".//{*}text")}
    assert shown >= {"5 datasets, 4 joins", "customers", "customer_id", "98%", odd.replace("\x01", "␁")}
    assert QImage(str(tmp_path / "a.png")).width() == 2 * int(svg.get("width"))


def test_no_boxes_overlap_and_a_double_click_opens_one(joins_of, window, settle):
    view = joins_of("orders").diagram
    areas = {id: QRectF(*area) for id, area in picture(view.placed, LIGHT, titled=False).areas.items()}
    assert not any(one.intersects(other) for one, other in combinations(areas.values(), 2))

    middle = view.mapFromScene(QPointF(areas[named(window, "customers").id].center()))
    QTest.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    settle(window.document)

    assert window.explorer.dataset_page.dataset.name == "customers"


def test_a_diagram_of_many_datasets_shows_their_names_and_fits_a_slide(open_window, write, settle):
    write("regions.csv", table("region_id,parent_id", ((n, n // 2 or None) for n in range(1, 9))))
    names = [f"{a}{b}{c}" for a in "bdgkp" for b in ("al", "or") for c in ("ta", "ve", "xi")]
    for number, name in enumerate(names):
        rows = ((n, 1 + n % 5, number, 0.5, 0.5) for n in range(1, 20))
        write(f"{name}.csv", table(f"id,region_id,{name}_a,{name}_b,{name}_c", rows))
    window = open_window()
    window.explorer.overview.datasets.show_view("Joins")
    settle(window.document)

    layout = window.explorer.overview.datasets.joins.diagram.placed
    areas = [QRectF(*area) for area in picture(layout, LIGHT).areas.values()]

    assert {(box.title, box.rows) for box in layout.diagram.boxes} == {
        (name, ()) for name in ("regions", *names)
    }
    assert not any(one.intersects(other) for one, other in combinations(areas, 2))
    assert layout.size[0] > layout.size[1]

    view = window.explorer.overview.datasets.joins.diagram
    assert view.transform().m11() >= 0.7  # In the window it opens legible, and 0 shows all of it.
    QTest.keyClick(view, "0")
    assert view.mapToScene(view.rect()).boundingRect().contains(view.sceneRect())


def test_a_folder_lists_its_likely_joins_before_the_possible_ones(open_window, write, settle):
    write_shop(write)
    codes = [f"AX-{n * 37}" for n in range(30)]
    write("depot/bins.csv", table("label,size", ((code, 1.5) for code in codes)))
    write("depot/moves.csv", table("spot,weight", ((code, 2.5) for code in codes * 2)))
    window = open_window()

    window.explorer.overview.datasets.show_view("Joins")
    settle(window.document)

    standings = texts(window.explorer.overview.datasets.joins.table, STATUS)
    assert (standings[:3], set(standings[3:])) == (["Likely"] * 3, {"Possible"})
