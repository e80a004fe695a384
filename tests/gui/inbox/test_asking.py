from datetime import date

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QGuiApplication
from PySide6.QtWidgets import QMenu

from catalog_gui.content.sensitive.tags import MASK
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.dataset.tabs import TABS
from catalog_gui.gui.dialogs.header import HeaderDialog
from catalog_gui.gui.inbox.detail import Reply
from catalog_gui.gui.inbox.items import inbox_items
from catalog_gui.model.notes import NoteEdit
from tests.gui.steps import named

OPEN_DATES = "id,day,mail\n1,01/02/2024,ada@example.org\n2,03/04/2024,bob@example.org\n"
TITLED = "id,place,amount\ncode,town,sum\n1,Oslo,5\n2,Bern,6\n3,Graz,7\n"


@pytest.fixture
def asking(open_window, write, settle):
    """The window on its inbox: three files ask one question, and a lone file another."""
    for number in (1, 2, 3):
        write(f"visits/visits_{number}.csv", OPEN_DATES)
    write("audit.csv", "ref,checked\n1,05/06/2023\n2,07/08/2023\n")
    window = open_window()
    window.show_place("Inbox")
    settle(window.document)
    return window


def cells(view):
    table = view.table
    return [
        [table.item(row, at).text() for at in range(table.columnCount())] for row in range(table.rowCount())
    ]


def test_the_most_consequential_question_comes_first_beside_its_rows(asking):
    panel = asking.explorer.inbox.panel.detail

    assert panel.message.text() == "Does the day come before the month in the dates of “visits” (3 files)?"
    assert (panel.does[Reply.YES].text(), panel.does[Reply.NO].text()) == (
        "The day comes first.",
        "The month comes first.",
    )
    assert cells(panel.evidence.top)[1] == ["1", "01/02/2024", "ada@example.org"]


def test_the_evidence_keeps_a_tagged_column_masked(asking, settle):
    document, page = asking.document, asking.explorer.dataset_page
    visits = named(asking, "visits")
    document.edit_notes([NoteEdit(visits.id, ("mail",), "tags", ("pii:email",))], "Tag")
    settle(document)
    asking.explorer.show_dataset(visits.id)
    page.waiting.opener.click()
    settle(document)

    top = page.panel("Inbox").detail.evidence.top
    assert cells(top)[:2] == [["id", "day", "mail"], ["1", "01/02/2024", MASK]]
    top.reveal.click()
    assert cells(top)[1][2] == "ada@example.org"


def on_questions(open_window, settle):
    window = open_window()
    window.show_place("Inbox")
    settle(window.document)
    return window, window.explorer.inbox.panel.detail


def test_the_words_that_a_yes_would_lose_are_shown_however_far_down(open_window, write, settle):
    points = [*(n % 5 + 1 for n in range(150)), "walkover", "walkover", "4..5", *[1, 2] * 20]
    write("cup.csv", "points,host\n" + "".join(f"{name},club {at}\n" for at, name in enumerate(points)))
    window, panel = on_questions(open_window, settle)

    assert [row[0] for row in cells(panel.evidence.top)] == ["points", "1", "2", "walkover", "4..5"]

    window.document.edit_notes([NoteEdit(named(window, "cup").id, ("points",), "tags", ("pii",))], "Tag")
    settle(window.document)
    assert {row[0] for row in cells(panel.evidence.top)} == {"points", MASK}


@pytest.mark.parametrize(
    ("line", "tinted"), [("150,Oslo", [""]), ("150,Rua do Paço, 67,5", ["Rua do Paço", " 67"])]
)
def test_a_finding_on_uneven_rows_shows_them_as_written(open_window, write, settle, line, tinted):
    lines = [f"{n},Street {n},{n % 9}" for n in range(200)]
    lines[150] = line
    write("stops.csv", "\n".join(["id,address,count", *lines, ""]))
    window, panel = on_questions(open_window, settle)
    top = panel.evidence.top

    assert [row[0] for row in cells(top)] == ["id", "0", "1", "150"]
    assert top.table.verticalHeaderItem(3).text() == "152"
    assert [cells(top)[3][place] for place in top.rows[3].uneven] == tinted

    window.document.edit_notes([NoteEdit(named(window, "stops").id, ("address",), "tags", ("pii",))], "Tag")
    settle(window.document)
    assert set(cells(top)[3]) <= {MASK, ""}


def test_a_question_on_merging_shows_the_columns_of_the_datasets_that_it_names(open_window, write, settle):
    for table, columns in (("sales", "ref,buyer,amount,town"), ("stock", "sku,shelf,count,depot")):
        for number, channel in enumerate(("web", "shop", "phone")):
            for day in (1, 2):
                write(f"{channel}/{table}_2025-01-0{day}.csv", f"{columns}\n{number}{day},a,2.5,Bern\n")
    _, panel = on_questions(open_window, settle)

    assert "also settles" in panel.reason.text()
    assert panel.evidence.columns.text() == "Columns in all of them: ref, buyer, amount, town"


def test_what_tells_merged_files_apart_leads_the_preview(open_window, write, settle):
    for store in (1, 2):
        write(f"sales/store={store}/sales.csv", f"item,amount\nnut,{store}5\n")
    window = open_window()
    window.explorer.show_dataset(named(window, "sales").id)
    window.explorer.dataset_page.show_tab("Preview")
    settle(window.document)
    preview = window.explorer.dataset_page.panel("Preview")
    headings = preview.table.cells.grid.headings

    assert headings[preview.table.titles.logicalIndex(0)].name == "store"
    preview.copy()
    settle(window.document)
    assert QGuiApplication.clipboard().text().splitlines()[1].startswith("1\tnut\t15")


def test_every_tab_of_the_table_opens(write, open_window, settle):
    for day in (1, 2, 3):
        write(f"visits/visits_2025-01-0{day}.csv", OPEN_DATES)
    write("visits/README.md", "Who came.")
    window = open_window()
    page = window.explorer.dataset_page
    window.explorer.show_dataset(named(window, "visits").id)
    for tab in TABS:
        page.show_tab(tab.title)
        settle(window.document)
        assert page.panel(tab.title).isVisible(), tab.title


def header_dialog(window, name, settle):
    menu = QMenu(window)
    fill_dataset_menu(menu, window.document, [named(window, name)], window)
    next(action for action in menu.actions() if "how to read" in action.text()).trigger()
    settle(window.document)
    return window.findChild(HeaderDialog)


def click_row(qtbot, dialog, row, modifier=Qt.KeyboardModifier.NoModifier):
    table = dialog.top.table
    spot = table.visualItemRect(table.item(row, 0)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, spot)


def test_a_click_sets_the_header_of_a_whole_series_of_text_files(open_window, write, settle, qtbot):
    for month in (1, 2):
        write(f"till_2025-0{month}.csv", TITLED)
    write("other.csv", TITLED.replace("place", "site").replace("amount", "fee"))
    window = open_window()
    others = named(window, "other").fields
    dialog = header_dialog(window, "till", settle)

    click_row(qtbot, dialog, 1)
    dialog.primary.click()
    settle(window.document)
    write("till_2025-03.csv", TITLED)
    window.document.scan()
    settle(window.document)

    till = named(window, "till")
    assert ([field.name for field in till.fields], till.row_count) == (["code", "town", "sum"], 9)
    assert named(window, "other").fields == others


def test_a_click_sets_the_header_of_one_sheet_only(open_window, lake, settle, qtbot):
    book = openpyxl.Workbook()
    book.active.title = "Till"
    book.active.append([])
    for line in TITLED.splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    staff = book.create_sheet("Staff")
    for row in (["who", "age"], ["Cy", 30], ["Di", 40], ["Ed", 50]):
        staff.append(row)
    book.save(lake / "shop.xlsx")
    window = open_window()
    till = next(each for each in window.document.catalog.datasets if each.sheet == "Till")
    dialog = header_dialog(window, till.name, settle)
    assert cells(dialog.top)[:2] == [["", "", ""], ["id", "place", "amount"]]

    click_row(qtbot, dialog, 2)
    dialog.primary.click()
    settle(window.document)

    names = {each.sheet: [field.name for field in each.fields] for each in window.document.catalog.datasets}
    assert names == {"Till": ["code", "town", "sum"], "Staff": ["who", "age"]}


def test_a_shift_click_gives_the_header_several_rows(open_window, write, settle, qtbot):
    write("till.csv", TITLED)
    window = open_window()
    dialog = header_dialog(window, "till", settle)

    click_row(qtbot, dialog, 0)
    click_row(qtbot, dialog, 2, Qt.KeyboardModifier.ShiftModifier)
    assert dialog.outcome.text().startswith("Rows 1 to 3 name the columns.")
    dialog.primary.click()
    settle(window.document)

    assert named(window, "till").row_count == 2


def test_a_file_can_be_said_to_have_no_header(open_window, write, settle):
    write("till.csv", "id,place\n1,Oslo\n2,Bern\n")
    window = open_window()
    dialog = header_dialog(window, "till", settle)

    dialog.no_header.click()
    dialog.primary.click()
    settle(window.document)

    assert named(window, "till").row_count == 3


def test_a_password_is_masked_even_below_a_header_that_was_missed(open_window, write, settle):
    write("users.csv", "a,b\nuser,password\nada,hunter2\nbob,letmein\n")
    dialog = header_dialog(open_window(), "users", settle)

    assert cells(dialog.top)[2:] == [["ada", MASK], ["bob", MASK]]


def test_a_column_that_the_preview_masks_for_its_values_is_masked_here_too(open_window, write, settle):
    write("doors.csv", "door,token\nfront,madeUp3a9f77\nback,madeUp4b0c12\n")
    dialog = header_dialog(open_window(), "doors", settle)

    assert cells(dialog.top) == [["door", "token"], ["front", MASK], ["back", MASK]]


def test_a_question_on_a_file_and_its_copy_is_listed_once_and_in_its_own_words(open_window, write, settle):
    for path in ("shop/visits.csv", "backup/kim/guests.csv"):
        write(path, OPEN_DATES)
    window, _ = on_questions(open_window, settle)

    (item,) = inbox_items(window.document.catalog, None, date.today(), all_findings=False)

    assert (item.name, item.gist) == (
        "visits",
        "Does the day come before the month in the dates (and its copy)?",
    )


def test_the_files_of_a_finding_leave_room_for_its_remarks(open_window, write, settle):
    for day in range(1, 7):
        extra = ",discount" * (day > 4)
        write(
            f"sales/day=2025-01-0{day}/part-{'0' * 60}.csv",
            f"id,town,total{extra}\n{day},Bern,5{extra and ',1'}\n",
        )
    window, panel = on_questions(open_window, settle)
    window.resize(1280, 720)
    settle(window.document)

    files = panel.evidence.files
    assert files.columnWidth(2) >= files.fontMetrics().horizontalAdvance(files.model().index(0, 2).data()) > 0
    assert files.horizontalScrollBar().maximum() == 0


def test_a_question_on_sides_shows_its_reason_apart_and_tints_the_empty_column(open_window, write, settle):
    rows = "".join(f"town {n},{n}.5,," + (f"3,{n}\n" if n < 9 else ",\n") for n in range(12))
    write("towns.csv", f"town,share,,low,high\n{rows}")
    _, panel = on_questions(open_window, settle)
    table = panel.evidence.top.table

    assert (panel.message.text(), panel.reason.text()) == (
        "Does “towns” hold tables side by side?",
        "An empty column runs through it.",
    )
    assert [at for at in range(5) if table.item(2, at).background() != QBrush()] == [2]


def test_the_right_one_of_two_tables_is_shown_from_its_first_column(open_window, write, settle):
    rows = (
        f"p{n},{n}.5,," + (f"K{n},{n},a remark that is too long for its cell" if n < 8 else ",,")
        for n in range(20)
    )
    write("stock.csv", "\n".join(["part,weight,,code,left,remark", *rows, ""]))
    table = header_dialog(open_window(), "stock (table 2)", settle).top.table

    assert [table.item(0, at).text() for at in range(6) if not table.isColumnHidden(at)] == [
        "code",
        "left",
        "remark",
    ]
    assert "too long for its cell" in table.item(1, 5).toolTip()
