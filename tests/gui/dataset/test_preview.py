import os

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from catalog_gui.content.preview.filters import condition_text
from catalog_gui.gui.dataset.preview.panel import PreviewPanel
from catalog_gui.model.notes import NoteEdit
from tests.content.lakes import write_parquet
from tests.content.panels import panel_on_first_dataset


@pytest.fixture
def preview(qtbot, open_document, settle):
    def preview():
        panel = panel_on_first_dataset(PreviewPanel, document := open_document(), qtbot)
        settle(document)
        return panel

    yield preview
    QGuiApplication.clipboard().clear()


@pytest.fixture
def type_filter(qtbot, document, settle):
    def type_filter(panel, text):
        panel.filter.setText(text)
        qtbot.keyClick(panel.filter, Qt.Key.Key_Return)
        settle(document)

    return type_filter


def shown(panel, column=0):
    model = panel.table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_more_rows_load_as_you_scroll(write, preview, document, settle, qtmodeltester):
    for part in range(2):
        write_parquet(write, f"feed/part-{part}.parquet", id=range(600 * part, 600 * (part + 1)))
    panel = preview()
    assert panel.coverage.text().endswith("rows of 1,200")
    assert len(shown(panel)) <= 500
    qtmodeltester.check(panel.table.model())

    for _ in range(9):
        panel.table.scrollToBottom()
        settle(document)

    assert shown(panel) == [str(n) for n in range(1200)]
    assert shown(panel, 1)[-1] == "feed/part-1.parquet"
    assert panel.coverage.text() == "All 1,200 rows"


def test_null_differs_from_empty_text_and_a_nested_value_is_laid_out(write, preview):
    write_parquet(
        write, "notes.parquet", text=[None, "", "<b>x</b>"], place=[{"city": "Bern", "at": [1]}] * 3
    )
    panel = preview()
    model = panel.table.model()

    assert shown(panel) == ["null", '""', "<b>x</b>"]
    assert "&lt;b&gt;" in model.index(2, 0).data(Qt.ItemDataRole.ToolTipRole)
    panel.table.setCurrentIndex(model.index(0, 1))
    panel.table.activated.emit(model.index(0, 1))
    assert panel.value.text.toPlainText() == '{\n  "city": "Bern",\n  "at": [\n    1\n  ]\n}'


def test_a_sort_and_a_filter_say_which_rows_they_cover(
    write, preview, document, settle, type_filter, monkeypatch
):
    monkeypatch.setattr("catalog_gui.workspace.contents.rows.SMALL_SIZE", 0)
    write_parquet(write, "feed.parquet", id=range(12_000))
    panel = preview()

    for _ in range(2):
        panel.table.titles.sectionClicked.emit(0)
        settle(document)
    assert (shown(panel)[0], panel.coverage.text()) == ("499", "Sorted the first 500 rows only")

    panel.cover_all.click()
    settle(document)
    assert shown(panel) == [str(n) for n in range(11_999, 1999, -1)]
    assert panel.coverage.text() == "Sorted all 12,000 rows; the first 10,000 are shown"

    type_filter(panel, "id > 11997")
    assert (shown(panel), panel.coverage.text()) == (["11999", "11998"], "2 matches in all 12,000 rows")
    assert panel.table.model().headerData(0, Qt.Orientation.Vertical) == "12,000"


def test_a_filter_finds_text_or_compares_one_column(write, preview, type_filter):
    write("sales.csv", "id,city,total,day\n1,Bern,9,2025-01-01\n2,Zürich,10,2025-02-01\n3,,,2025-03-01\n")
    panel = preview()

    for text, ids in {
        "ZÜR": ["2"],
        "total > 9": ["2"],
        "Total >= 8.5": ["1", "2"],
        "city = null": ["3"],
        "city: ern": ["1"],
        "day < 2025-02-15": ["1", "2"],
        "(.*": [],
        "": ["1", "2", "3"],
    }.items():
        type_filter(panel, text)
        assert shown(panel) == ids, text


ORDERS = """id,country,freight,profit and loss,sent
1,Germany,150.5,1,2025-01-31 23:00:00
2,Germany,20,-1,2025-02-01 08:00:00
3,Trinidad and Tobago,300,2,2025-02-15 09:30:00
4,germany,100,,2025-03-01 00:00:00
5,"O'Neil ""(x)"" = or",7,3,
"""


def test_a_filter_takes_and_or_and_brackets(write, preview, type_filter):
    write("orders.csv", ORDERS)
    panel = preview()

    for text, ids in {
        "country = Germany and freight > 100": "1",
        "country = Germany AND freight>=100 or id = 5": "145",
        "(country: trin or freight < 50) and id != 5": "23",
        "id = 3 or (id < 3 and (freight = 20 or freight = 7))": "23",
        "country == Germany": "12",
        "country <> 'germany' and profit and loss > 2": "5",
        "profit and loss is null": "4",
        "tobago or neil": "35",
        "sent = 2025-02": "23",
        "sent <= 2025-02-15 and freight > 100": "13",
        "(x)": "5",
        "150.5 or 09:30": "13",
        "freight: .0": "",
        condition_text("country", "==", 'O\'Neil "(x)" = or'): "5",
        "country = Trinidad and Tobago and id > 1": "3",
    }.items():
        type_filter(panel, text)
        assert "".join(shown(panel)) == ids, text
    assert panel.hint.text() == "“Trinidad and Tobago” is taken as one value"


def test_a_filter_says_what_it_does_not_understand(write, preview, type_filter):
    write("orders.csv", ORDERS)
    panel = preview()

    for text, words in {
        "country = Germany and frieght > 100": "no column “frieght”; the nearest is “freight”",
        "freight > lots": "freight holds numbers",
        "sent < 15.2.2025": "sent holds dates",
        "country = Germany and": "A condition must follow “and”",
        "freight >": "A value must follow",
        "(id = 1 or id = 2": "not closed",
        "country = Germany && id = 1": "join conditions with and or or",
        "freight between 1 and 5": "does not know “between”",
    }.items():
        type_filter(panel, text)
        assert words in panel.hint.text()
        assert panel.hint.isVisible()
        assert panel.coverage.text() == "All 5 rows"


def test_a_copy_is_a_table_in_which_text_stays_text(write, preview, document, settle, qtbot):
    write_parquet(write, "notes.parquet", id=[-1, 2], text=["=1+1", "<b>\tx"])
    panel = preview()

    panel.table.selectAll()
    qtbot.keyClick(panel.table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    settle(document)

    content = QGuiApplication.clipboard().mimeData()
    assert content.text() == 'id\ttext\n-1\t\'=1+1\n2\t"<b>\tx"\n'
    assert "&lt;b&gt;" in content.html()


def test_a_tagged_column_is_masked_everywhere_until_asked(write, preview, document, settle, type_filter):
    write_parquet(write, "people.parquet", id=[1], contact=[{"email": "ada@example.org"}])
    panel = preview()
    index = panel.table.model().index(0, 1)
    panel.table.setCurrentIndex(index)
    panel.table.activated.emit(index)

    def sightings():
        panel.copy()
        settle(document)
        content, cell = QGuiApplication.clipboard().mimeData(), panel.table.model().index(0, 1)
        texts = [cell.data(), cell.data(Qt.ItemDataRole.ToolTipRole), content.text(), content.html()]
        return ["ada@" in text for text in texts]

    document.edit_notes(
        [NoteEdit(document.catalog.datasets[0].id, ("contact", "email"), "tags", ("pii",))], "Tag"
    )
    settle(document)
    assert not any(sightings())
    assert "ada@" not in panel.value.text.toPlainText()
    type_filter(panel, "ada@")
    assert shown(panel) == []

    panel.reveal.click()
    settle(document)
    assert all(sightings())


def test_one_file_can_be_shown_and_one_that_is_gone_is_named(write, lake, preview, document, settle):
    for part in range(3):
        write_parquet(write, f"feed/part-{part}.parquet", id=[part])
    panel = preview()

    panel.show_file(document.catalog.datasets[0].members[2])
    settle(document)
    assert shown(panel) == ["2"]

    os.remove(lake / "feed/part-1.parquet")
    panel.all_files.click()
    settle(document)
    assert shown(panel) == ["0", "2"]
    assert panel.warning.text() == "feed/part-1.parquet can't be read: it is no longer there."


def test_in_the_window_a_click_sorts_and_another_dataset_starts_masked(write, open_window, settle, qtbot):
    for name, column in (("members", "id"), ("visitors", "badge")):
        write(f"{name}.csv", f"{column},email\n2,bob@example.org\n1,ada@example.org\n")
    window = open_window()
    document = window.document
    ids = [dataset.id for dataset in document.catalog.datasets]
    document.edit_notes([NoteEdit(each, ("email",), "tags", ("pii:email",)) for each in ids], "Tag")
    settle(document)
    document.dataset_wanted.emit(ids[0])
    window.explorer.dataset_page.show_tab("Preview")
    panel = window.findChild(PreviewPanel)
    qtbot.waitUntil(lambda: shown(panel) == ["2", "1"])

    qtbot.mouseClick(panel.table.titles.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(20, 10))
    qtbot.mouseClick(panel.reveal, Qt.MouseButton.LeftButton)
    settle(document)
    assert shown(panel, 1) == ["ada@example.org", "bob@example.org"]

    document.dataset_wanted.emit(ids[1])
    qtbot.waitUntil(lambda: shown(panel) == ["2", "1"])
    assert shown(panel, 1) == ["••••••"] * 2


def test_a_new_tag_reaches_a_broken_row_and_keeps_its_column_from_being_sorted(
    write, preview, document, settle, type_filter
):
    write(
        "people.csv",
        "id,town,email\n" + "2,Chur,bob@example.org\n" * 20 + "1,ada@example.org\n3,Sion,al@example.org\n",
    )
    panel = preview()
    assert "ada@example.org" in shown(panel, 1)

    document.edit_notes([NoteEdit(document.catalog.datasets[0].id, ("email",), "tags", ("pii",))], "Tag")
    settle(document)
    panel.table.titles.sectionClicked.emit(2)
    settle(document)
    assert shown(panel, 1)[-2:] == ["null", "Sion"]
    assert "1 cell of broken rows hidden" in panel.warning.text()
    type_filter(panel, "ada@")
    assert shown(panel) == []

    panel.reveal.click()
    settle(document)
    assert shown(panel, 1) == ["ada@example.org"]


def test_a_key_is_masked_by_its_form_and_the_line_below_tells_what_was_left_out(
    write, preview, document, settle
):
    key = "AKIA" + "MADEUP0123456789"
    write("jobs.csv", f"Nightly jobs\n\nid,runs,setting\n1,5,{key}\n2,N/A,none\n3,7,none\n")
    panel = preview()

    assert shown(panel, 2) == ["••••••"] * 3
    assert panel.warning.text() == "1 title line left out · 1 value read as missing"

    panel.reveal.click()
    settle(document)
    assert shown(panel, 2)[0] == key


def test_rows_that_were_out_of_reach_can_be_tried_again(write, lake, qtbot, open_document, settle):
    write("towns.csv", "id,town\n1,Bern\n")
    document = open_document()
    away = lake.rename(lake.with_name("away"))
    panel = panel_on_first_dataset(PreviewPanel, document, qtbot)
    settle(document)
    assert panel.retry.isVisible()
    away.rename(lake)

    panel.retry.click()
    settle(document)

    assert shown(panel, 1) == ["Bern"]
