"""How soon the window shows datasets, and how long it ever keeps the user waiting.

    .venv/bin/python -m benchmarks.window [FOLDER]

The lakes are written to FOLDER and kept there for the next run, or else to a temporary folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

from benchmarks.measuring import report_time

LAUNCH_GOAL = 1.5
STALL_GOAL = 0.1
FRAME_MILLISECONDS = 16


def write_feeds(lake, feeds, days):
    for feed in range(feeds):
        folder = lake / f"team_{feed % 8}" / f"feed_{letters(feed)}"
        folder.mkdir(parents=True)
        text = f"id,amount,{letters(feed)}_code\n" + "".join(f"{n},{n * 1.5},k{n}\n" for n in range(40))
        for day in range(days):
            (folder / f"load_{date(2020, 1, 1) + timedelta(day)}.csv").write_text(text)


def write_large(lake):
    """One dataset of 20,000 columns, one of 100,000 files, and 50,000 of ten fields in one folder."""
    import pyarrow
    import pyarrow.parquet

    (lake / "tables").mkdir(parents=True)
    wide = pyarrow.table({f"column_{n}": [n, n] for n in range(20_000)})
    pyarrow.parquet.write_table(wide, lake / "wide.parquet")
    for day in range(1000):
        folder = lake / "events" / f"date={date(2020, 1, 1) + timedelta(day)}"
        folder.mkdir(parents=True)
        for part in range(100):
            (folder / f"part-{part:05}.csv").write_text("id,kind\n1,click\n")
    for name in map(letters, range(50_000)):
        header = ",".join(["id", *(f"{name}_{letter}" for letter in "abcdefghi")])
        (lake / "tables" / f"{name}.csv").write_text(f"{header}\n1{',one' * 9}\n")


def letters(number):
    """A name that holds no number, date or hash."""
    return "".join("ghklnqrstw"[int(digit)] for digit in f"{number:05}") + "x"


def made(lake, write):
    if not lake.exists():
        write(draft := lake.with_suffix(".part"))
        draft.rename(lake)
    return lake


def is_busy(window):
    """The study goes on in the background, as it does for a steward, and nobody waits for it."""
    return any(job is not window.study.job for job in window.document.jobs.running)


def watch_a_scan(lake):
    """In a process of its own: runs the real entry point, and repaints the whole window every frame."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from catalog_gui.__main__ import main
    from catalog_gui.gui.explorer.branches import datasets_in

    figures = {"first": None, "wait": 0.0}
    last = None

    def frame():
        nonlocal last
        window = next(top for top in QApplication.topLevelWidgets() if top.inherits("QMainWindow"))
        if "scanned" in figures or (last is None and not datasets_in(window.explorer.tree.rows.items)):
            return
        window.repaint()
        figures["first"] = figures["first"] or time.time()
        figures["wait"] = max(figures["wait"], time.perf_counter() - (last or time.perf_counter()))
        last = time.perf_counter()
        if not is_busy(window):
            figures["scanned"] = window.document.catalog.scanned
            window.close()

    def watched_exec(_app=None, run=QApplication.exec):
        for top in QApplication.topLevelWidgets():
            if top.inherits("QMainWindow"):
                top.showNormal()
                top.resize(1280, 720)
        timer = QTimer(interval=FRAME_MILLISECONDS)
        timer.timeout.connect(frame)
        timer.start()
        return run()

    QApplication.exec = watched_exec
    main([lake])
    print(json.dumps(figures))


def launch(lake):
    started = time.time()
    command = [sys.executable, "-m", "benchmarks.window", "--watch", str(lake)]
    figures = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert figures["scanned"], "The scan did not end well."
    return figures["first"] - started, figures["wait"]


def longest_stall(window, click):
    """The longest turn of the event loop, from the click until all that it started has been shown."""
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer = QEventLoop(), QTimer(interval=1)
    turns, quiet = [], 0

    def turn():
        nonlocal quiet
        turns.append(time.perf_counter())
        quiet = 0 if is_busy(window) else quiet + 1
        if len(turns) == 1:
            click()
        elif quiet > 20:
            loop.quit()

    timer.timeout.connect(turn)
    timer.start()
    loop.exec()
    timer.stop()
    return max(later - earlier for earlier, later in pairwise(turns))


def scroll(view):
    view.verticalScrollBar().setValue(view.verticalScrollBar().maximum())


def sort(view, title):
    from PySide6.QtCore import Qt

    view.sortByColumn(
        [column.title for column in view.rows.columns].index(title), Qt.SortOrder.DescendingOrder
    )


def clicks_on_one_dataset(window, ids):
    from catalog_gui.gui.dataset.tabs import TABS

    explorer = window.explorer
    yield "20,000 columns: select", lambda: explorer.show_dataset(ids["wide"])
    page = explorer.dataset_page
    fields = page.schema.table
    yield "20,000 columns: scroll", lambda: scroll(fields)
    yield "20,000 columns: describe a field", lambda: fields.rows.setData(fields.rows.index(0, 4), "First")
    yield "20,000 columns: filter", lambda: page.schema.filter.box.setText("19")
    for tab in TABS:
        yield f"20,000 columns: {tab.title}", lambda tab=tab: page.show_tab(tab.title)
    yield "100,000 files: select", lambda: explorer.show_dataset(ids["events"], "Files")
    for title in ("Size", "File"):
        yield f"100,000 files: sort by {title}", lambda title=title: sort(page.files.table, title)
    yield "100,000 files: filter", lambda: page.files.filter.box.setText("2021")
    yield "100,000 files: select all", page.files.table.selectAll
    for tab in reversed(TABS):
        yield f"100,000 files: {tab.title}", lambda tab=tab: page.show_tab(tab.title)


def clicks_on_all_datasets(window, ids):
    from catalog_gui.gui.explorer.places import PLACES

    explorer = window.explorer
    datasets = explorer.overview.datasets
    yield "the last one", lambda: explorer.show_dataset(ids[letters(49_999)])
    yield "confirm, and next", window.menus.confirm.trigger
    yield "their folder", lambda: explorer.tree.reveal(explorer.tree.rows.index(0, 0))
    yield "overview", window.go_home
    for title in ("Dataset", "Folder", "Age"):
        yield f"sort by {title}", lambda title=title: sort(datasets.table, title)
    yield "scroll", lambda: scroll(datasets.table)
    yield "select all", datasets.table.selectAll
    yield "their menu", datasets.edit_button.menu().aboutToShow.emit
    for view in ("Sizes", "Joins", "Table"):
        yield view, lambda view=view: datasets.show_view(view)
    yield "filter", lambda: datasets.filter.box.setText("gh")
    for topic, card in explorer.overview.cards.items():
        yield f"card {topic}", lambda card=card: (window.go_home(), card.click())
    for place in PLACES:
        yield place.title, lambda place=place: window.show_place(place.title)
    yield "search", lambda: window.search.setText("id")
    yield "end the search", window.go_home
    yield "raw folders", explorer.sidebar.folders_button.click
    yield "back", explorer.sidebar.datasets_button.click


def clicks_on_all_fields(window):
    yield "open", lambda: window.show_place("Fields")
    page = window.explorer.pages.currentWidget()
    table = page.table
    yield "unfold a name of 50,000", lambda: table.expand(table.rows.index(0, 0))
    yield "describe those", lambda: table.rows.setData(table.rows.index(0, 3), "The row's number")
    yield "undo", window.menus.undo.trigger
    yield "sort", lambda: sort(table, "Field")
    yield "scroll", lambda: scroll(table)
    yield "select all", table.selectAll
    yield "filter", lambda: page.filter.box.setText("gh")


def clicks(window):
    ids = {dataset.name: dataset.id for dataset in window.document.catalog.datasets}
    yield from clicks_on_one_dataset(window, ids)
    yield from ((f"50,000 datasets: {what}", click) for what, click in clicks_on_all_datasets(window, ids))
    yield from ((f"500,000 fields: {what}", click) for what, click in clicks_on_all_fields(window))


def measure(folder):
    lake = made(folder / "feeds", lambda draft: write_feeds(draft, 40, 250))
    first, wait = launch(lake)
    report_time("10,000 files: launch to first datasets", first, LAUNCH_GOAL)
    report_time("10,000 files: longest repaint wait in the scan", wait, STALL_GOAL)
    report_time("10,000 files, known root: launch to datasets", launch(lake)[0], LAUNCH_GOAL)
    lake = made(folder / "large", write_large)
    report_time("150,000 files: longest repaint wait in the scan", launch(lake)[1], STALL_GOAL)

    from catalog_gui.gui.app import start_application
    from catalog_gui.gui.main_window import MainWindow
    from catalog_gui.workspace.user_data import recent_catalogs

    start_application()
    window = MainWindow()
    window.showNormal()
    window.resize(1280, 720)
    longest_stall(window, lambda: window.open(recent_catalogs()[0].file))
    assert len(window.document.catalog.datasets) == 50_002
    window.study.start()
    for what, click in clicks(window):
        report_time(what, longest_stall(window, click), STALL_GOAL)
    window.close()


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if sys.argv[1:2] == ["--watch"]:
        watch_a_scan(sys.argv[2])
        return
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CATALOG_GUI_HOME"] = str(Path(scratch, "home"))
        measure(Path(sys.argv[1] if sys.argv[1:] else scratch))


if __name__ == "__main__":
    main()
