"""How soon the pattern editor answers a keystroke, and how soon an endless expression is stopped."""

import os
import subprocess
import time
from itertools import pairwise

from benchmarks.measuring import PROGRAM, report_time
from catalog_gui.detection.group import group
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.files import FileEntry, Reading, Table
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.schema import Field, FieldType, Schema

EXPRESSIONS = (
    "{bucketName:metering}/[0-9]*_[a-z]*_{logicalEntity:[a-z]*}_.*.json",
    "{bucketName:metering}/[0-9]*_{logicalEntity:yny|hyd|zrh}_[a-z]*_region_res_delayed.json",
    "{bucketName:metering}/[0-9]*_{logicalEntity:[a-z]*}_{logicalEntity:[a-z]*}_region_res_delayed.json",
    "{bucketName:metering}/[0-9]{10}_[a-z]{3}_{logicalEntity:.*}.json",
)
SECONDS_FOR_FULL_COUNTS = {100_000: 0.3, 1_000_000: 3.0}


class ScannedLake:
    """As much of a Workspace as the editor uses, so that a million files need not be written first."""

    def __init__(self, files):
        table = Table("json", Schema((Field("id", "id", FieldType.INTEGER, "number"),)), row_count=1)
        regions, rates = ("yny", "hyd", "zrh", "bom", "lhr"), ("hourly", "daily", "monthly")
        paths = (
            f"metering/{2019000000 + n}_{regions[n % 5]}_{rates[n % 3]}_region_res_delayed.json"
            if n % 100
            else f"metering/{2019000000 + n}-notes.json"
            for n in range(files)
        )
        self.inventory = Inventory("lake", readings=tuple(Reading(FileEntry(p, 1), (table,)) for p in paths))
        self.catalog = Catalog()

    def at(self, root):
        return self

    def try_settings(self, settings, root):
        return group(self.inventory, settings)


def wait_until(app, condition, each_turn=lambda: None):
    while not condition():
        app.processEvents()
        each_turn()
        time.sleep(0.002)


def press_last_key(editor, expression):
    """Gives the result that was on show before."""
    editor.expression_edit.setPlainText(expression[:-1] + "(")  # An error, which starts no work.
    editor.expression_edit.replace_all(expression)
    return editor.view.result


def time_keystroke(app, editor, expression):
    started = time.perf_counter()
    before = press_last_key(editor, expression)
    wait_until(app, lambda: editor.view.result is not before)
    editor.view.viewport().repaint()
    first = time.perf_counter() - started
    wait_until(app, lambda: editor.view.result.complete)
    assert editor.view.result.matched_count
    editor.apply_bar.stop()
    return first, time.perf_counter() - started


def longest_repaint(app, editor, expression, is_done):
    moments = [time.perf_counter()]

    def repaint():
        editor.view.viewport().repaint()
        moments.append(time.perf_counter())

    before = press_last_key(editor, expression)
    wait_until(app, lambda: editor.view.result is not before and is_done(), repaint)
    return max(later - earlier for earlier, later in pairwise(moments))


def measure_editor(app, files):
    from catalog_gui.gui.document import Document
    from catalog_gui.gui.pattern_editor.page import PatternEditor

    document = Document(ScannedLake(files))
    editor = PatternEditor(document)
    editor.resize(1280, 640)
    editor.show()
    wait_until(app, lambda: not document.jobs.running)
    first, full = zip(*(time_keystroke(app, editor, expression) for expression in EXPRESSIONS), strict=True)
    report_time(f"{files:,} paths: first results, slowest expression", max(first), 0.1)
    report_time(
        f"{files:,} paths: full counts, slowest expression", max(full), SECONDS_FOR_FULL_COUNTS[files]
    )
    waited = longest_repaint(app, editor, EXPRESSIONS[0], lambda: editor.view.result.complete)
    report_time(f"{files:,} paths: longest repaint while matching", waited, 0.05)
    outlook = editor.apply_bar.outlook
    waited = longest_repaint(app, editor, EXPRESSIONS[1], lambda: outlook.text().startswith("If you apply"))
    report_time(f"{files:,} paths: longest repaint until Apply's effect is known", waited, 0.05)
    editor.close()


def measure_endless_expression():
    call = [*PROGRAM, "match", "(a|aa)+b"]
    started = time.perf_counter()
    done = subprocess.run(call, input="a" * 60 + "cb!\n", capture_output=True, text=True)
    assert "takes too long" in done.stderr
    report_time("match stops an endless expression, start-up included", time.perf_counter() - started, 2)


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from catalog_gui.gui.app import start_application
    from catalog_gui.gui.theme.stylesheet import apply_look

    app = start_application()
    apply_look(app, dark=False)
    for files in SECONDS_FOR_FULL_COUNTS:
        measure_editor(app, files)
    measure_endless_expression()


if __name__ == "__main__":
    main()
