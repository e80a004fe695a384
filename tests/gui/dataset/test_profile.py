import zipfile

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel

from catalog_gui.gui.dataset.profile.panel import ProfilePanel
from catalog_gui.model.notes import NoteEdit
from tests.content.lakes import with_a_surprise
from tests.content.panels import panel_on_first_dataset


@pytest.fixture
def profile_panel(qtbot, open_document):
    return lambda: panel_on_first_dataset(ProfilePanel, open_document(), qtbot)


def row_of(panel, row):
    return [panel.columns.index(row, column).data() for column in (0, 1, 2, 4)]


def test_a_sample_offers_exact_figures_which_correct_the_type(
    write, profile_panel, document, settle, monkeypatch
):
    monkeypatch.setattr("catalog_gui.gui.dataset.profile.panel.SAMPLE_ROWS", 100)
    write("readings.csv", with_a_surprise("7", "7.5")[1])
    monkeypatch.setattr("catalog_gui.workspace.contents.rows.SMALL_SIZE", 0)
    panel = profile_panel()

    settle(document)
    assert panel.coverage.text() == "A sample: 100 rows from the start of 1 file"
    assert row_of(panel, 2) == ["value", "0%", "1", "7"]

    panel.make_exact.click()
    settle(document)
    assert panel.coverage.text() == "Exact figures for all 24,001 rows of 1 file"
    assert row_of(panel, 2) == ["value", "0%", "2", "7 – 7.5"]
    assert panel.details.histogram.isVisible()
    assert document.catalog.datasets[0].fields[2].type == "float"

    document.undo_stack.undo()
    settle(document)
    assert document.catalog.datasets[0].fields[2].type == "integer"


def test_a_costly_profile_waits_for_a_click_and_cancel_goes_back_to_the_offer(
    write, profile_panel, document, settle, monkeypatch
):
    monkeypatch.setattr("catalog_gui.workspace.contents.rows.SMALL_SIZE", 0)
    with zipfile.ZipFile(write("sales.zip"), "w") as archive:
        archive.writestr("sales.csv", "id,city\n1,Bern\n")
    panel = profile_panel()
    settle(document)
    assert panel.exact.isVisible()

    panel.exact.click()
    panel.cancel.click()
    settle(document)

    assert panel.exact.isVisible()
    assert not panel.view.isVisible()


def test_figures_are_there_unasked_and_renewed_when_a_rescan_finds_other_rows(
    write, profile_panel, document, settle
):
    write("sales.csv", "id,city\n1,Bern\n")
    panel = profile_panel()
    settle(document)
    assert panel.coverage.text() == "Exact figures for 1 row of 1 file"

    write("sales.csv", "id,city\n1,Bern\n2,Chur\n")
    document.scan()
    settle(document)

    assert panel.coverage.text() == "Exact figures for all 2 rows of 1 file"


def test_a_click_on_a_value_or_a_bar_filters_the_preview(write, open_window, settle, qtbot):
    towns = ["Bern and Thun", "bern and thun", "Bern and Thun", "Chur"]
    write("sales.csv", "city,total\n" + "".join(f"{town},{n}.5\n" for n, town in enumerate(towns)))
    window = open_window()
    document, page = window.document, window.explorer.dataset_page
    document.edit_notes([NoteEdit(document.catalog.datasets[0].id, ("city",), "name", "Town")], "Rename")
    settle(document)
    document.dataset_wanted.emit(document.catalog.datasets[0].id)

    def totals_after_a_click(row, chart):
        page.show_tab("Profile")
        settle(document)
        profile = page.panel("Profile")
        profile.view.setCurrentIndex(profile.columns.index(row, 0))
        qtbot.mouseClick(getattr(profile.details, chart), Qt.MouseButton.LeftButton, pos=QPoint(3, 3))
        settle(document)
        preview = page.panel("Preview")
        assert preview.isVisible()
        model = preview.table.model()
        return preview.filter.text(), [model.index(at, 1).data() for at in range(model.rowCount())]

    assert totals_after_a_click(0, "commonest") == ('Town == "Bern and Thun"', ["0.5", "2.5"])
    assert totals_after_a_click(1, "histogram") == ("total < 0.65", ["0.5"])


def test_accepting_a_proposal_hides_the_values_until_asked(write, profile_panel, document, settle):
    write("people.csv", "email,id\nada@example.org,1\nada@example.org,2\n")
    panel = profile_panel()
    settle(document)

    def sightings():
        panel.grab()
        labels = " ".join(label.text() + label.toolTip() for label in panel.findChildren(QLabel))
        return [
            "ada@" in text
            for text in (row_of(panel, 0)[3], labels, panel.details.commonest.accessibleDescription())
        ]

    panel.details.tag.click()
    settle(document)
    assert document.catalog.datasets[0].fields[0].tags == ("pii:email",)
    assert not any(sightings())

    panel.reveal.click()
    assert all(sightings())
