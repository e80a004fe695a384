"""Patterns by clicks and keys."""

import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from catalog_gui.gui.pattern_editor.session import PatternSession
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.marking.marks import Meaning
from tests.gui.pattern_editor.steps import LEFT, editor_in, listed, mark, marks, point_at

Key, Held = Qt.Key, Qt.KeyboardModifier
TENNIS = [
    f"tennis/{tour}_{kind}_{year}.csv"
    for tour in ("atp", "wta")
    for kind in ("matches", "rankings")
    for year in (2023, 2024)
]


@pytest.fixture
def editor(write, open_window, settle):
    for path in TENNIS:
        columns = "winner,loser,score" if "matches" in path else "rank,player,points"
        write(path, f"{columns}\n{len(path)},{TENNIS.index(path)},3\n")
    window = open_window(strategy="parts")
    editor = editor_in(window)
    settle(window.document)
    return editor


@pytest.fixture
def pasted(window, settle):
    def pasted(*paths):
        editor = editor_in(window)
        editor.paste_edit.setPlainText("\n".join(paths))
        settle(window.document)
        return editor

    return pasted


def press(qtbot, *keys, held=Held.NoModifier):
    """To whatever has the focus, as a keyboard does."""
    for key in keys:
        qtbot.keyClick(QApplication.focusWidget(), key, held)


def selected(editor):
    return editor.marker.strip.path[slice(*editor.marker.strip.selection)]


def applied(window, editor, settle):
    editor.apply_bar.apply_button.click()
    settle(window.document)
    return {each.name: (len(each.files), each.partition_keys) for each in window.document.catalog.datasets}


def test_clicks_alone_make_datasets_with_named_partitions(qtbot, window, editor, summary, settle):
    assert (editor.marker.strip.path, editor.reference.isVisible()) == (TENNIS[0], False)

    mark(qtbot, editor, "2023", Meaning.PARTITION)
    assert summary() == "1 dataset · 2 matched · 6 unmatched"
    assert list(listed(window)) == ["atp_matches", "Unmatched"]
    mark(qtbot, editor, "matches", Meaning.NAME)
    mark(qtbot, editor, "atp", Meaning.PARTITION)
    press(qtbot, *"tour")

    assert summary() == "2 datasets · 8 matched · 0 unmatched"
    keys = ("tour", "year")
    assert applied(window, editor, settle) == {"matches": (4, keys), "rankings": (4, keys)}


def test_a_pattern_starts_from_the_selected_dataset_and_keeps_its_name_and_the_focus(
    qtbot, write, open_window, settle, monkeypatch
):
    for path in (*TENNIS, "tills/takings/part_2024-01-01.csv", "tills/takings/part_2024-01-02.csv"):
        write(path, f"id,{path[6:9]}\n1,{path}\n")
    window = open_window()
    takings = next(each for each in window.document.catalog.datasets if each.folder == "tills/takings")
    window.explorer.show_dataset(takings.id)
    editor = editor_in(window)
    settle(window.document)
    assert editor.marker.strip.path == takings.files[0]
    monkeypatch.setattr(PatternSession, "_give_way", lambda _: time.sleep(0.2))  # As on a large lake.

    mark(qtbot, editor, "2024-01-01", Meaning.PARTITION)
    settle(window.document)

    assert (QApplication.focusWidget(), editor.name_edit.text()) == (editor.marker.key_edit, "takings")


def test_keys_alone_do_the_same_and_undo_takes_a_mark_back(qtbot, window, editor, summary):
    press(qtbot, Key.Key_Right, Key.Key_Right, "p", *"tour", Key.Key_Return)
    press(qtbot, Key.Key_Right, "n", Key.Key_End, Key.Key_Left, "v")

    assert summary() == "2 datasets · 8 matched · 0 unmatched"
    assert marks(editor) == {"atp": "tour", "matches": "name", "2023": "varies"}

    press(qtbot, Key.Key_Z, held=Held.ControlModifier)
    assert summary() == "2 datasets · 4 matched · 4 unmatched"
    assert marks(editor) == {"atp": "tour", "matches": "name"}

    press(qtbot, Key.Key_Left, "s")
    assert summary() == "1 dataset · 2 matched · 6 unmatched"


def test_several_parts_a_whole_name_or_a_piece_of_a_date_can_be_picked(qtbot, pasted):
    editor = pasted("north west/sales_eu_2024-05-01.csv.gz")
    strip = editor.marker.strip

    qtbot.mouseClick(strip, LEFT, pos=point_at(editor, "05"))
    assert selected(editor) == "2024-05-01"
    qtbot.mouseClick(strip, LEFT, pos=point_at(editor, "05"))
    assert selected(editor) == "05"
    press(qtbot, Key.Key_Left, held=Held.ControlModifier)
    assert selected(editor) == "2024"
    press(qtbot, Key.Key_Up)
    assert selected(editor) == "sales_eu_2024-05-01"
    press(qtbot, Key.Key_Home)
    press(qtbot, Key.Key_Right, Key.Key_Right, held=Held.ShiftModifier)
    assert selected(editor) == "north west/sales"

    qtbot.mousePress(strip, LEFT, pos=point_at(editor, "eu"))
    qtbot.mouseMove(strip, point_at(editor, "sales"))
    qtbot.mouseRelease(strip, LEFT, pos=point_at(editor, "sales"))
    assert selected(editor) == "sales_eu"
    qtbot.mouseClick(strip, LEFT, pos=point_at(editor, "west"))
    qtbot.mouseDClick(strip, LEFT, pos=point_at(editor, "west"))
    assert selected(editor) == "north west"


def test_marks_follow_typing_and_a_click_keeps_what_was_typed(qtbot, editor, summary):
    editor.expression_edit.setFocus()
    press(qtbot, *r"(?i)tennis/{logicalEntity:atp|wta}_rankings_20\d\d\.csv")

    assert summary() == "2 datasets · 4 matched · 4 unmatched"
    assert editor.marker.strip.path == "tennis/atp_rankings_2023.csv"
    assert marks(editor) == {"atp": "name", "23": "varies"}

    mark(qtbot, editor, "rankings", Meaning.NAME)

    assert summary() == "4 datasets · 8 matched · 0 unmatched"
    expression = r"(?i)tennis/{logicalEntity:atp|wta}_{logicalEntity:[^/]+?}_20\d\d\.csv"
    assert editor.expression_edit.expression == expression


def test_a_long_expression_stays_in_view_when_the_window_narrows(qtbot, window, editor):
    editor.expression_edit.setPlainText("a" * 95)
    qtbot.wait(1)
    height = editor.expression_edit.height()

    window.resize(900, 600)

    qtbot.waitUntil(lambda: editor.expression_edit.height() > height)
    qtbot.waitUntil(lambda: editor.expression_edit.verticalScrollBar().maximum() == 0)


def test_a_second_pattern_starts_from_a_file_that_is_left(qtbot, editor, summary):
    mark(qtbot, editor, "2023", Meaning.VARIES)
    editor.library.add(Pattern("", ""))
    summary()
    assert editor.marker.strip.path == TENNIS[2]

    editor.finder.chosen.emit(TENNIS[0])
    summary()
    mark(qtbot, editor, "2023", Meaning.PARTITION)
    summary()

    assert "an earlier pattern takes it first" in editor.message.text()


@pytest.mark.parametrize(("tour", "name"), [("atp", "lake_matches"), ("itf", "matches")])
def test_marks_hold_where_the_bucket_is_the_root(qtbot, window, editor, summary, tour, name):
    editor.expression_edit.setPlainText(f"{{bucketName:lake}}/tennis/{tour}_matches_2023.csv")
    summary()
    assert editor.marker.strip.path == f"lake/{TENNIS[0]}"

    mark(qtbot, editor, "matches", Meaning.NAME)

    assert summary() == "2 datasets · 2 matched · 6 unmatched"
    assert name in listed(window)


def test_a_part_may_be_missing(qtbot, pasted, summary):
    editor = pasted("odds (1).csv", "odds (2).csv", "odds.csv", "odds2.csv")
    mark(qtbot, editor, "1", Meaning.VARIES)
    assert summary() == "1 dataset · 2 matched · 2 unmatched"

    editor.marker.breadth_box.setFocus()
    press(qtbot, Key.Key_End)

    assert summary() == "1 dataset · 3 matched · 1 unmatched"
    assert editor.marker.breadth_box.currentText() == "This may be missing"


def test_another_sample_is_found_by_typing_or_clicked_in_the_list(qtbot, editor, summary):
    editor.finder.box.setFocus()
    press(qtbot, *"WTA rank")
    summary()
    qtbot.keyClick(editor.finder.completer.popup(), Key.Key_Return)
    summary()
    assert editor.marker.strip.path == "tennis/wta_rankings_2023.csv"

    mark(qtbot, editor, "2023", Meaning.VARIES)
    summary()
    row = editor.view.visualRect(editor.view.rows.index_at([1, 0]))
    qtbot.mouseClick(editor.view.viewport(), LEFT, pos=row.center())
    summary()

    assert editor.marker.strip.path == "tennis/wta_matches_2023.csv"
    assert "does not match: expected “rankings_”" in editor.message.text()


@pytest.mark.parametrize(("glob", "name"), [("atp_rankings_*.csv", "atp_rankings"), ("*p_r*.csv", "p_r")])
def test_a_glob_is_offered_as_its_expression(qtbot, window, editor, summary, glob, name):
    editor.expression_edit.setFocus()
    press(qtbot, *glob)
    summary()
    assert editor.glob_button.isVisible()

    press(qtbot, Key.Key_Return)

    assert summary() == "1 dataset · 2 matched · 6 unmatched"
    assert listed(window)[name] == TENNIS[2:4]
    assert not editor.glob_button.isVisible()


def test_files_that_are_nowhere_near_are_folded_away(window, pasted, summary):
    near = ["sales/till_latest.csv", "old/till_2023.csv"]
    far = ["sales/prices.csv", *(f"staff/{letter}.csv" for letter in "abcdefghijk")]
    editor = pasted("sales/till_2024.csv", *far, *reversed(near))

    editor.expression_edit.setPlainText(r"sales/till_\d{4}\.csv")

    assert summary() == "1 dataset · 1 matched · 14 unmatched"
    assert (listed(window)["Unmatched"], listed(window)["Unmatched, and nowhere near"]) == (near, far)
    assert [editor.view.isExpanded(editor.view.rows.index(row, 0)) for row in (1, 2)] == [True, False]


def test_apply_says_which_dataset_keeps_the_name_and_the_notes(qtbot, window, write, open_window, settle):
    for year in (2022, 2023, 2024):
        write(f"sales/sales_{year}.csv", f"id,total\n1,{year}\n")
    write("refunds.csv", "code,reason,amount\nx,late,3\n")
    document = open_window().document
    ids = {each.name: each.id for each in document.catalog.datasets}
    notes = [NoteEdit(ids["sales"], (), "description", "Tills"), NoteEdit(ids["refunds"], (), "owner", "Ada")]
    document.edit_notes(notes, "Describe")
    settle(document)
    editor = editor_in(window)
    editor.name_edit.setText("money")
    editor.expression_edit.setPlainText(".*")

    qtbot.waitUntil(lambda: editor.apply_bar.outlook.text() == "If you apply: 2 datasets become 1.")

    told = "“sales” is renamed “money”, and keeps its notes. The notes of “refunds” join it."
    assert editor.apply_bar.fate.text() == told
    applied(window, editor, settle)
    (money,) = document.catalog.datasets
    assert (money.name, money.id, money.description, money.owner) == ("money", ids["sales"], "Tills", "Ada")

    editor.expression_edit.setPlainText(r"sales/{logicalEntity:sales_2024}\.csv")
    qtbot.waitUntil(lambda: editor.apply_bar.outlook.text() == "If you apply: 1 dataset becomes 3.")
    editor.apply_bar.more_link.click()

    assert (
        "“sales_2024” is new, and starts with the notes of “money”."
        in QApplication.activeModalWidget().text()
    )
    QApplication.activeModalWidget().close()
    applied(window, editor, settle)
    assert {each.name: each.description for each in document.catalog.datasets}["sales_2024"] == "Tills"


def test_each_root_has_its_own_patterns_and_drafts(qtbot, window, editor, summary, settle, tmp_path):
    document, box = window.document, editor.library.root_box
    assert not box.isVisible()
    (share := tmp_path / "share").mkdir()
    for shop in ("north", "south"):
        (share / f"till_{shop}.csv").write_text(f"{shop},total\n1,2\n")
    document.add_root(str(share), "share")
    settle(document)
    first, second = (root.key for root in document.catalog.roots)
    mark(qtbot, editor, "2023", Meaning.VARIES)

    box.setFocus()
    press(qtbot, Key.Key_Down)
    assert (box.currentText(), summary()) == ("share", "0 matched · 2 unmatched")
    mark(qtbot, editor, "north", Meaning.PARTITION)
    qtbot.waitUntil(lambda: editor.apply_bar.outlook.text() == "If you apply to share: 2 datasets become 1.")

    assert applied(window, editor, settle)["till"] == (2, ("part",))
    assert [len(document.settings_of(root).patterns) for root in (first, second)] == [0, 1]

    document.make_pattern(first, TENNIS[-1:])
    summary()
    assert [each.name for each in editor.library.patterns] == ["atp_matches", "wta_rankings"]
    assert (box.currentText(), editor.marker.strip.path) == ("lake", TENNIS[-1])

    document.make_pattern(second, ["till_south.csv"])
    summary()
    document.remove_root(document.catalog.root_at(second))
    summary()
    assert (box.isVisible(), len(editor.library.patterns)) == (False, 2)
