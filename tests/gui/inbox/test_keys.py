import shutil
import threading
from datetime import date, timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from catalog_gui.model.progress import Progress
from catalog_gui.workspace.workspace import Workspace
from tests.gui.steps import click, texts

WORDS = [start + end for start in ("bar", "fen", "gul", "hop", "kir") for end in "dklnz"]


def write_question(write, name):
    write(f"{name}.csv", f"{name}_ref,{name}_day\n1,01/02/2024\n2,03/04/2024\n")


def write_gap(write, name, first=date(2014, 3, 1)):
    for day in (0, 1, 2, 4, 5, 6, 7):
        write(f"{name}/{name}_{first + timedelta(day)}.csv", f"{name}_id,{name}_sum\n{day},5\n")


def keys(text):
    """To wherever the focus is, with no pause in which a job could be taken in."""
    for key in text:
        QTest.keyClick(QApplication.focusWidget(), key)


def picked(inbox):
    return [item.name for item in inbox.panel.list.picked_items()]


def answers_of(document):
    saved = Workspace.open(str(document.workspace.catalog_file))
    return {each.message.split("“")[1].split("”")[0]: each.yes for each in saved.settings.answers}


@pytest.fixture
def open_inbox(open_window, settle):
    def open_inbox(*source):
        window = open_window(*source)
        QTest.keyClick(window, "i", Qt.KeyboardModifier.ControlModifier)
        settle(window.document)
        return window.document, window.explorer.inbox

    return open_inbox


def test_fifty_items_are_cleared_by_fifty_keys_in_a_row(write, open_inbox, settle):
    for word in WORDS:
        write_question(write, word)
        write_gap(write, f"feed{word}")
    document, inbox = open_inbox()
    meant = {}

    for number in range(25):
        meant[picked(inbox)[0]] = number % 3 == 0
        keys("y" if number % 3 == 0 else "n")
    keys("d" * 25)
    assert inbox.panel.empty.isVisible()
    settle(document)

    assert len(meant) == 25
    assert answers_of(document) == meant
    assert len(document.settings.classifiers) == 25
    assert not document.catalog.questions
    assert not any(dataset.findings for dataset in document.catalog.datasets)
    keys("u" * 50)
    assert inbox.parts["All open"].text() == "All open  50"
    settle(document)
    assert (len(document.catalog.questions), document.settings.classifiers) == (25, ())


@pytest.mark.parametrize("is_saved_first", [True, False])
def test_one_key_brings_the_question_back_for_another_answer(write, open_inbox, settle, is_saved_first):
    for word in WORDS[:2]:
        write_question(write, word)
    document, inbox = open_inbox()
    (first,) = picked(inbox)

    keys("y")
    assert picked(inbox) != [first]
    if is_saved_first:
        settle(document)
    keys("u")
    assert picked(inbox) == [first]
    keys("n")
    settle(document)

    assert answers_of(document) == {first: False}
    assert [each.day_first for each in document.settings.classifiers] == [False]


def test_answers_are_taken_while_a_rescan_runs(write, open_inbox, settle, monkeypatch, qtbot):
    from catalog_gui.scanning.scan import read_root

    for word in WORDS[:3]:
        write_question(write, word)
    document, inbox = open_inbox()
    released, waiting = threading.Event(), inbox.window().explorer.sidebar.waiting

    def held(*arguments, **options):
        while not released.wait(0.01):
            yield Progress("Reading")
        return (yield from read_root(*arguments, **options))

    monkeypatch.setattr("catalog_gui.workspace.scan.read_root", held)
    document.scan()
    for count in (1, 2, 3):
        keys("y")
        qtbot.waitUntil(lambda count=count: len(document.settings.answers) == count)
        qtbot.waitUntil(lambda count=count: waiting.text() == ("2", "1", "")[count - 1])
    keys("u")
    qtbot.waitUntil(lambda: waiting.text() == "1")
    keys("y")
    released.set()
    settle(document)

    assert answers_of(document) == dict.fromkeys(WORDS[:3], True)


def test_answers_are_saved_though_the_window_closes_at_once(write, open_inbox):
    for word in WORDS[:3]:
        write_question(write, word)
    document, _ = open_inbox()

    keys("yyy")
    document.close(1)

    assert answers_of(document) == dict.fromkeys(WORDS[:3], True)


def test_old_gaps_come_last_and_a_key_for_another_kind_does_nothing(write, open_inbox):
    write_gap(write, "ancient")
    write_gap(write, "fresh", date.today() - timedelta(7))
    write_question(write, "visits")
    document, inbox = open_inbox()

    assert [kind.title for kind in inbox.panel.kinds] == ["How is this file read?", "Gaps", "Old gaps"]
    keys("da")
    assert document.undo_stack.count() == 0
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Down)
    assert picked(inbox) == ["fresh"]


def test_a_whole_kind_is_dismissed_as_filtered_and_one_is_reopened_later(write, open_inbox, settle):
    for word in WORDS:
        write_gap(write, f"feed{word}")
    for word in WORDS[:3]:
        write_gap(write, f"feed{word}x")
    write_gap(write, "kept")
    document, inbox = open_inbox()

    keys("/feed\r")
    assert texts(inbox.panel.list)[-1] == "3 more…"
    click(inbox.panel.list, "Old gaps (28)")
    keys("d")
    document.scan()
    settle(document)
    assert [each.name for each in document.catalog.datasets if each.findings] == ["kept"]
    assert document.undo_stack.count() == 1

    inbox.parts["Settled"].click()
    (name,) = picked(inbox)
    keys("r")
    settle(document)
    assert {each.name for each in document.catalog.datasets if each.findings} == {"kept", name}


def test_an_answer_can_be_taken_back_later(write, open_inbox, settle):
    write_question(write, "visits")
    document, inbox = open_inbox()
    keys("n")
    settle(document)

    inbox.parts["Settled"].click()
    assert picked(inbox) == ["You answered no"]
    keys("r")
    settle(document)

    inbox.parts["All open"].click()
    assert (picked(inbox), document.settings.answers) == (["visits"], ())


def test_failed_checks_lead_with_their_figures_and_are_accepted_even_if_the_dataset_is_gone(
    write, lake, tmp_path, run, open_inbox, settle
):
    def deliver(ago, rows):
        lines = "".join(f"{ago}{n:03},{n % 7}.5\n" for n in range(rows))
        write(f"till/till_{date.today() - timedelta(ago)}.csv", f"ref,amount\n{lines}")

    for ago in range(1, 12):
        deliver(ago, 100 + ago)
    write_gap(write, "gone", date.today() - timedelta(8))
    write_question(write, "visits")
    run("scan", lake, "--catalog", catalog := tmp_path / "lake.catalog")
    deliver(0, 3)
    shutil.rmtree(lake / "gone")
    assert run("check", catalog)[0] == 3
    document, inbox = open_inbox(catalog)
    evidence, seen = inbox.panel.detail.evidence, {}

    for _ in range(2):
        seen[picked(inbox)[0]] = evidence.chart.comparison
        keys("a")
    settle(document)

    assert (seen.keys(), seen["till"].figures[-1].value) == ({"till", "gone"}, 3)
    assert picked(inbox) == ["visits"]
    assert run("check", catalog)[0] == 0
