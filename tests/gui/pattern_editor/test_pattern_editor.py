import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.marking.marks import Meaning
from tests.gui.pattern_editor.steps import editor_in, listed, mark, marks
from tests.patterns.examples import (
    ENDLESS_EXPRESSION,
    ENDLESS_PATH,
    SENSOR_EXPRESSION,
    SENSOR_PATHS,
    SENSORS,
    STRAY,
)

ALL_SENSORS = "3 datasets · 8 matched · 1 unmatched"


@pytest.fixture
def editor(write, open_window, settle):
    for path in SENSOR_PATHS:
        write(path, '[{"note": "x"}]' if path == STRAY else '[{"id": 1, "reading": 2.5}]')
    write("plant/_SUCCESS")
    window = open_window()
    editor = editor_in(window)
    settle(window.document)
    return editor


def dataset_names(window, settle):
    settle(window.document)
    return {dataset.name for dataset in window.document.catalog.datasets}


def test_typing_shows_the_entities_at_once(qtbot, qtmodeltester, window, editor, summary):
    qtbot.keyClicks(window.findChild(QWidget, "expressionEdit"), SENSOR_EXPRESSION)

    assert summary() == ALL_SENSORS
    assert listed(window) == {
        **SENSORS,
        "Housekeeping, which no pattern sees": ["plant/_SUCCESS"],
        "Unmatched": [STRAY],
    }
    explainer, path = editor.view.result.explainer, SENSOR_PATHS[0]
    assert [path[capture.start : capture.end] for capture in explainer.captures(path)] == ["plant", "boiler"]
    assert explainer.stop(STRAY).position == len("plant/")
    qtmodeltester.check(editor.view.model())


def test_an_error_is_underlined_and_the_last_result_stays_dimmed(qtbot, editor, summary):
    editor.expression_edit.setPlainText(SENSOR_EXPRESSION)
    assert summary() == ALL_SENSORS

    editor.expression_edit.setPlainText("📊[z-a]")

    assert (summary(), editor.view.dimmed) == (ALL_SENSORS, True)
    assert editor.message.text().startswith("At character 3, this range runs backwards")
    (underline,) = editor.expression_edit.document().firstBlock().layout().formats()
    assert (underline.start, underline.length) == (3, 3)  # In UTF-16.
    assert not editor.apply_bar.apply_button.isEnabled()


def test_apply_says_what_will_change_reads_no_file_and_can_be_undone(qtbot, window, editor, settle, lake):
    before = dataset_names(window, settle)
    for path in SENSOR_PATHS:
        (lake / path).write_bytes(b"\0")
    editor.name_edit.setText("readings")
    editor.expression_edit.setPlainText(r"plant/\d+_.*")
    qtbot.waitUntil(lambda: editor.apply_bar.outlook.text() == "If you apply: 3 datasets become 1.")

    editor.apply_bar.apply_button.click()

    names = dataset_names(window, settle)
    assert (len(names), names - before) == (2, {"readings"})
    assert not editor.apply_bar.apply_button.isEnabled()

    window.document.undo_stack.undo()

    assert dataset_names(window, settle) == before
    assert editor.expression_edit.expression == ""


def test_an_entity_of_unlike_schemas_is_warned_of(editor, summary):
    editor.expression_edit.setPlainText(r"{logicalEntity:plant}/.*\.json")

    assert summary() == "1 dataset · 9 matched · 0 unmatched"
    assert editor.view.model().index(0, 2).data() == "2 schemas"
    assert "“plant” mixes files with unlike columns" in editor.message.text()


def test_order_and_switches_decide_which_pattern_takes_a_file(editor, summary):
    editor.library.add(Pattern("boiler", ".*boiler.*"))
    editor.library.add(Pattern("sensors", SENSOR_EXPRESSION))
    assert summary() == "2 datasets · 4 matched · 1 unmatched · 4 taken by “boiler”"

    editor.library.move_current(-1)
    assert summary() == ALL_SENSORS

    editor.library.move_current(1)
    editor.library.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    assert summary() == ALL_SENSORS


def test_patterns_go_out_to_a_file_and_come_back(window, editor, settle, tmp_path, scan):
    library, file = editor.library, tmp_path / "patterns.toml"
    library.add(Pattern("sensors", SENSOR_EXPRESSION))
    library.add_copy(library.current)
    library.list.item(1).setCheckState(Qt.CheckState.Unchecked)
    library.export_to(file)
    settle(window.document)
    library.remove_current()

    library.import_from(file)
    settle(window.document)

    assert library.patterns == [
        Pattern("sensors", SENSOR_EXPRESSION),
        Pattern("sensors 2", SENSOR_EXPRESSION, False),
    ]
    assert {dataset["name"] for dataset in scan("--settings", file)["datasets"]} > set(SENSORS)


def test_suggest_finds_the_sensors_and_its_marks_can_be_changed(qtbot, window, editor, summary):
    editor.suggester.button.click()

    assert summary() == ALL_SENSORS
    assert set(listed(window)) > set(SENSORS)
    assert STRAY in editor.message.text()
    assert marks(editor) == {"plant": Meaning.BUCKET, "20240905": "varies", "yny": "varies", "boiler": "name"}

    mark(qtbot, editor, "yny", Meaning.NAME)
    mark(qtbot, editor, "boiler", Meaning.VARIES)

    assert summary() == ALL_SENSORS
    assert list(listed(window))[:3] == ["plant_bom", "plant_hyd", "plant_yny"]


def test_files_picked_in_the_explorer_start_a_new_pattern(window, editor, summary):
    editor.expression_edit.setPlainText("first")

    window.document.pattern_wanted.emit(SENSORS["plant_boiler"])

    assert summary() == "1 dataset · 4 matched · 5 unmatched"
    assert editor.marker.strip.path == SENSORS["plant_boiler"][0]
    assert editor.library.patterns == [
        Pattern("", "first"),
        Pattern("yny_boiler", r"{bucketName:plant}/\d{8}_yny_boiler\.json"),
    ]


def test_pasted_paths_work_with_no_folder_open_and_the_draft_comes_along(window, summary, write, open_window):
    editor = editor_in(window)
    editor.paste_edit.setPlainText("\n".join(SENSOR_PATHS))
    editor.expression_edit.setPlainText(SENSOR_EXPRESSION)

    assert summary() == ALL_SENSORS
    assert not editor.apply_bar.apply_button.isEnabled()

    write(SENSOR_PATHS[0], '[{"id": 1}]')
    editor_in(open_window())

    assert summary() == "1 dataset · 1 matched · 0 unmatched"


def test_a_piece_of_the_reference_wraps_the_selection(qtbot, window):
    editor = editor_in(window)
    editor.expression_edit.setPlainText("orders")
    editor.expression_edit.selectAll()
    editor.reference_link.click()
    pieces = editor.reference.list
    (piece,) = pieces.findItems("Dataset's name", Qt.MatchFlag.MatchExactly)

    qtbot.mouseClick(pieces.viewport(), Qt.MouseButton.LeftButton, pos=pieces.visualItemRect(piece).center())

    assert editor.expression_edit.expression == "{logicalEntity:orders}"


def test_an_endless_expression_is_stopped_and_never_replaces_a_newer_result(qtbot, window, summary):
    editor = editor_in(window)
    editor.paste_edit.setPlainText(ENDLESS_PATH)
    editor.expression_edit.setPlainText(ENDLESS_EXPRESSION)
    summary()
    assert "takes too long" in editor.message.text()

    editor.expression_edit.setPlainText(f"{ENDLESS_EXPRESSION}?")
    qtbot.wait(20)
    editor.expression_edit.setPlainText(".*")

    assert summary() == "1 dataset · 1 matched · 0 unmatched"
    assert not editor.view.dimmed
    assert "takes too long" not in editor.message.text()


def test_scrolling_through_an_entity_brings_in_all_its_files(qtbot, window, summary):
    editor = editor_in(window)
    editor.paste_edit.setPlainText("\n".join(f"{name}/{n}" for name in "ab" for n in range(400)))
    editor.expression_edit.setPlainText("{logicalEntity:.}/.*")
    assert summary() == "2 datasets · 800 matched · 0 unmatched"
    editor.view.expandAll()

    editor.view.scrollTo(editor.view.rows.index_at([0, 320]))

    assert len(listed(window)["a"]) == 400


def test_near_misses_lead_the_unmatched_and_a_wildcard_is_explained(window, summary):
    editor = editor_in(window)
    editor.paste_edit.setPlainText("lake/finance/a.csv\nlake/hr/b.csv\nlake/retail/c.csv")
    editor.expression_edit.setPlainText("lake/retail/*.csv")

    assert summary() == "0 datasets · 0 matched · 3 unmatched"
    assert listed(window)["Unmatched"] == ["lake/retail/c.csv", "lake/finance/a.csv", "lake/hr/b.csv"]
    assert "[^/]*" in editor.message.text()
