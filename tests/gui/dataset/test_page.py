import pandas
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from catalog_gui.gui.dataset.tabs import TABS
from catalog_gui.model.notes import NoteEdit
from tests.checks.feeds import Till, rows
from tests.gui.steps import answer, choose, click, dialog_of, named, row, texts, trigger

VALUES, EMPTY, REFERS_TO = 2, 3, 6


def tabs(window):
    bar = window.explorer.dataset_page.tabs
    return [bar.tabText(place) for place in range(bar.count()) if bar.isTabVisible(place)]


def test_only_the_tabs_that_apply_are_shown_and_the_others_are_under_more(shop):
    click(shop.explorer.tree, "orders")
    assert {"Files", "Partitions", "History"} < set(tabs(shop))
    shop.show_tab("Partitions")

    click(shop.explorer.tree, "events")
    page = shop.explorer.dataset_page
    assert tabs(shop) == ["Schema", "Preview", "Profile"]
    assert page.schema.isVisible()

    page.more.menu().aboutToShow.emit()
    assert "Partitions" not in [action.text() for action in page.more.menu().actions()]
    trigger(page.more.menu(), "Files")
    assert page.files.isVisible()
    shop.show_tab("Schema")
    assert tabs(shop) == ["Schema", "Preview", "Profile"]


def test_the_schema_shows_values_gaps_keys_and_joins_but_no_sensitive_value(open_window, write, settle):
    write("customers.csv", "customer_id,town\n" + "".join(f"{n},t{n}\n" for n in range(100, 140)))
    lines = (f"{n},{100 + n % 40},{'web' * bool(n % 4)},p{n}@example.org\n" for n in range(1, 201))
    write("orders.csv", "order_id,customer_id,channel,email\n" + "".join(lines))
    window = open_window()
    click(window.explorer.tree, "orders")
    settle(window.document)
    table = window.explorer.dataset_page.schema.table

    assert texts(table, VALUES) == ["1 to 200", "100 to 139", "web", "hidden"]
    assert texts(table, EMPTY) == ["0%", "0%", "25%", "0%"]
    assert texts(table, REFERS_TO) == ["", "customers", "", ""]
    assert "The primary key" in row(table, "order_id").data(Qt.ItemDataRole.ToolTipRole)

    window.document.edit_notes([NoteEdit(named(window, "orders").id, ("channel",), "tags", ("pii",))], "Tag")
    settle(window.document)
    assert texts(table, VALUES)[2] == "hidden"


def test_a_field_is_renamed_but_not_to_the_name_of_another(shop, settle):
    click(shop.explorer.tree, "customers")
    table = shop.explorer.dataset_page.schema.table
    click(table, "name")

    choose(table, "Rename")
    answer(shop, "given name")
    settle(shop.document)
    assert texts(table) == ["customer_id", "given name"]

    choose(table, "Rename")
    answer(shop, "Customer_ID")
    settle(shop.document)
    assert "already has a column" in dialog_of(shop, QMessageBox).text()
    assert texts(table) == ["customer_id", "given name"]


def test_the_head_says_how_many_columns_are_sensitive(open_window, write):
    write("leads.csv", "id,email\n" + "".join(f"{n},p{n}@example.org\n" for n in range(30)))
    write("stock.csv", "sku,count\n1,2\n3,4\n")
    window = open_window()
    label = window.explorer.dataset_page.about.sensitive

    click(window.explorer.tree, "leads")
    assert (label.isVisible(), label.text()) == (True, "1 sensitive column")
    click(window.explorer.tree, "stock")
    assert not label.isVisible()


def test_no_tab_of_a_broken_feed_makes_the_window_taller_than_a_laptops_screen(open_window, write, settle):
    till = Till(write)
    till.deliver(*range(4, 24))
    window = open_window()
    for ago, count in ((3, 3), (2, 0), (1, 2)):
        till.spoil(ago, rows(ago)[:count])
    window.document.scan()
    settle(window.document)
    window.explorer.show_dataset(named(window, "till").id)
    window.document.edit_notes([NoteEdit(named(window, "till").id, (), "description", "Sales\n" * 7)], "Note")

    for tab in TABS:
        window.show_tab(tab.title)
        settle(window.document)
        QApplication.processEvents()
        assert window.minimumSizeHint().height() <= 720, tab.title
    assert window.document.catalog.failures


def test_the_schema_says_what_codes_mean_and_rounds_long_fractions(open_window, lake, settle):
    shares = [n / 7 for n in range(1, 13)]
    frame = pandas.DataFrame({"arm": pandas.Categorical(["drug", "drug", "none"] * 4), "share": shares})
    frame.assign(cost=[1e6 + share for share in shares]).to_stata(lake / "trial.dta", write_index=False)
    window = open_window()
    click(window.explorer.tree, "trial")
    settle(window.document)

    assert texts(window.explorer.dataset_page.schema.table, VALUES) == [
        "0 = drug, 1 = none",
        "0.142857 to 1.71429",
        "1000000.14 to 1000001.71",
    ]


def test_fixed_width_text_is_not_called_csv(open_window, write):
    frame = pandas.DataFrame({"town": ["St Gallen", "Bern", "Neuchatel"] * 4, "height": range(500, 512)})
    write("towns.txt", frame.to_string(index=False) + "\n")
    window = open_window()
    click(window.explorer.tree, "towns")

    assert window.explorer.dataset_page.about.facts.text().startswith("Fixed-width text")


def test_the_status_bar_does_not_offer_to_undo_what_is_undone(shop, settle):
    click(shop.explorer.tree, "orders")
    choose(shop.explorer.tree, "Rename")
    answer(shop, "sold")
    settle(shop.document)
    assert shop.status.text.text() == "Renamed to sold. Undo takes it back."

    shop.menus.undo.trigger()
    settle(shop.document)

    assert shop.status.text.text().startswith("Scanned ")


def test_the_cause_of_a_damaged_file_is_given_once(open_window, lake, settle):
    (lake / "readings").mkdir()

    def deliver(part):
        path = lake / f"readings/part-{part}.parquet"
        pandas.DataFrame({"id": range(part, 500)}).to_parquet(path)
        return path

    deliver(1), deliver(2)
    window = open_window()
    whole = (path := deliver(3)).read_bytes()
    path.write_bytes(whole[:4] + bytes(60) + whole[64:])
    window.document.scan()
    settle(window.document)
    click(window.explorer.tree, "readings")
    settle(window.document)

    head = window.explorer.dataset_page.about
    assert "part-3.parquet can't be read" in head.broken.text()
    assert head.study_line.text.text() == "Not all rows were studied."
