import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from catalog_gui.content.engine.connection import locked
from catalog_gui.model.keys import Link, Standing
from catalog_gui.model.notes import NoteEdit
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.workspace.contents.query_texts import identifier

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def shop(write):
    write("customers.csv", "id,home town,password\nA1,Bern,hunter2\n2,=Chur,swordfish\n")
    write("order lines.csv", "line,customer,total\n1,2,10\n2,2,5\n3,9,1\n")


@pytest.fixture
def open_page(shop, open_window, lake):
    def open_page(source=lake):
        window = open_window(source)
        return window, window.explorer.show_place("SQL")

    return open_page


@pytest.fixture
def ask(qtbot, window):
    def ask(page, sql=None):
        if sql:
            page.editor.replace_all(sql)
        qtbot.keyClick(page.editor, Qt.Key.Key_Return, CONTROL)
        qtbot.waitUntil(lambda: not window.document.jobs.running, timeout=30_000)
        return cells(page)

    return ask


def cells(page):
    model = page.table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def choose(button, title):
    button.menu().aboutToShow.emit()
    next(action for action in button.menu().actions() if action.text() == title).trigger()


def test_a_result_is_shown_sorted_and_saved_and_an_error_takes_its_place(open_page, ask, settle, tmp_path):
    window, page = open_page()

    assert ask(page, "select * from customers order by id") == [["2", "=Chur"], ["A1", "Bern"]]
    assert (page.coverage.text(), page.warning.text()) == ("2 rows", "1 masked column left out")
    for _ in range(2):
        page.table.titles.sectionClicked.emit(0)
    page.save_result(tmp_path / "towns.csv")
    settle(window.document)
    assert cells(page)[0] == ["A1", "Bern"]
    assert "'=Chur" in (tmp_path / "towns.csv").read_text()

    assert ask(page, "select nothing from customers") == []
    assert '"nothing" not found' in page.empty.hint.text()
    assert not page.result_button.isEnabled()


def test_names_of_datasets_and_fields_are_completed(open_page, qtbot):
    window, page = open_page()
    with qtbot.waitActive(window):
        window.activateWindow()
    page.editor.setFocus()

    def type_and_pick(text):
        for letter in text:
            qtbot.keyClick(QApplication.activePopupWidget() or page.editor, letter)
        qtbot.keyClick(popup, Qt.Key.Key_Return)

    popup = page.editor.completer.popup()
    for text in ("from lin", " l join cus", " c on c.", " = l.cu", " select tow"):
        type_and_pick(text)

    assert page.editor.sql == 'from "order lines" l join customers c on c.id = l.customer select "home town"'
    qtbot.keyClicks(page.editor, " where 'tot")
    assert not popup.isVisible()
    qtbot.keyClick(page.editor, Qt.Key.Key_Escape)
    assert page.isVisible()


def test_every_word_that_the_engine_reserves_is_quoted():
    with locked() as connection:
        words = [
            word
            for (word,) in connection.sql("select distinct keyword_name from duckdb_keywords()").fetchall()
        ]
        pairs = ", ".join(f"{number} AS {identifier(word)}" for number, word in enumerate(words))
        found = connection.sql(f"SELECT {', '.join(map(identifier, words))} FROM (SELECT {pairs})").fetchall()

    assert found == [tuple(range(len(words)))]


def test_a_result_goes_when_a_mask_comes_back(open_page, ask, settle):
    window, page = open_page()
    page.unmask.click()
    assert ask(page, "select min(password) from customers") == [["hunter2"]]
    page.unmask.click()
    assert cells(page) == []

    assert ask(page, 'select max("home town") from customers') == [["Bern"]]
    customers = window.document.workspace.dataset_named("customers")
    window.document.edit_notes([NoteEdit(customers.id, ("home town",), "tags", ("pii",))], "Tag")
    settle(window.document)
    assert cells(page) == []


def test_cancel_ends_a_query_and_the_next_one_runs(open_page, ask, qtbot, settle):
    window, page = open_page()
    page.editor.replace_all("select count(*) from range(1e15::bigint) where hash(range) = 9")
    page.run_button.click()
    jobs = window.document.jobs
    qtbot.waitUntil(
        lambda: any(job.progress and job.progress.stage == "Running the query" for job in jobs.running),
        timeout=30_000,
    )

    page.cancel.click()
    settle(window.document)

    assert page.empty.title.text() == "Cancelled"
    assert ask(page, "select 1") == [["1"]]


def test_a_saved_query_travels_with_merge_and_waits_for_run(
    shop, open_page, ask, run, lake, tmp_path, settle
):
    mine, theirs = tmp_path / "mine.catalog", tmp_path / "theirs.catalog"
    run("scan", lake, "--catalog", mine)
    shutil.copy(mine, theirs)
    window, page = open_page(theirs)
    page.editor.replace_all('select sum(total)\nfrom "order lines"')
    page.save_as("Takings: all")
    settle(window.document)

    assert run("merge", mine, theirs)[0] == 0
    window, page = open_page(mine)
    assert page.editor.sql == ""
    page.unmask.click()
    choose(page.saved, "Takings: all")
    settle(window.document)

    assert (cells(page), page.unmask.isChecked(), page.caption.text()) == ([], False, "Takings: all")
    assert ask(page) == [["16"]]
    choose(page.saved, "Delete “Takings: all”")
    settle(window.document)
    assert window.document.catalog.notes == ()


def test_a_join_opens_as_a_query_with_the_stewards_names(shop, open_window, ask, settle):
    window = open_window()
    document = window.document
    lines, customers = map(document.workspace.dataset_named, ("order lines", "customers"))
    link = Link(lines.id, ("customer",), customers.id, ("id",))
    edits = KeyBook(document.catalog).judge_join(link, Standing.CONFIRMED)
    document.edit_notes([*edits, NoteEdit(customers.id, ("id",), "name", "Customer no")], "Join")
    settle(document)
    window.explorer.show_dataset(lines.id, "Joins")
    settle(document)
    joins = window.explorer.dataset_page.panel("Joins")

    joins.table.setCurrentIndex(joins.table.rows.index(0, 0))
    joins.query_button.click()
    settle(document)

    page = window.explorer.show_place("SQL")
    assert page.editor.sql.endswith('LEFT JOIN customers AS p ON c.customer::VARCHAR = p."Customer no"')
    assert sorted(row[-1] for row in ask(page)) == ["=Chur", "=Chur", "null"]


def test_a_query_can_be_typed_as_soon_as_the_page_opens(open_page):
    window, page = open_page()

    assert window.focusWidget() is page.editor
