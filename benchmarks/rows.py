"""Preview, profile and extract on 2 GB files, on 20,000 columns and on 100,000 files.

    .venv/bin/python -m benchmarks.rows [FOLDER]

The input is written to FOLDER and kept there for the next run, or else to a temporary folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import psutil

from benchmarks.window import STALL_GOAL, longest_stall, made, report

LARGE_FILE = 2 * 10**9
FIRST_ROWS_GOAL = 500
MEMORY_GOAL = 500
BATCH_ROWS = 500_000


def write_large_file(folder, suffix):
    """Three of its seven columns hardly repeat, which is the hard case for counting distinct values."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    folder.mkdir(parents=True)
    chance, writer, start = np.random.default_rng(1), None, 0
    with open(folder / f"sales.{suffix}", "wb") as file:
        while file.tell() < LARGE_FILE:
            batch = pa.table(
                {
                    "id": np.arange(start, start := start + BATCH_ROWS),
                    "sold": (1_700_000_000 + chance.integers(10**8, size=BATCH_ROWS)).astype("datetime64[s]"),
                    "quantity": chance.integers(20, size=BATCH_ROWS),
                    "price": chance.integers(10**5, size=BATCH_ROWS) / 100,
                    "city": chance.choice(["Bern", "Zürich", "Genève", "Lugano"], BATCH_ROWS),
                    "paid": chance.random(BATCH_ROWS) < 0.9,
                    "digest": np.frombuffer(chance.bytes(24 * BATCH_ROWS).hex().encode(), "S48").astype(str),
                }
            )
            kind = pyarrow.csv.CSVWriter if suffix == "csv" else pyarrow.parquet.ParquetWriter
            writer = writer or kind(file, batch.schema)
            writer.write_table(batch)
        writer.close()


def write_wide_and_long(lake):
    import pyarrow as pa
    import pyarrow.parquet

    lake.mkdir(parents=True)
    pyarrow.parquet.write_table(
        pa.table({f"column_{n}": range(n, n + 200) for n in range(20_000)}), lake / "wide.parquet"
    )
    for day in range(1000):
        folder = lake / "events" / f"date={date(2020, 1, 1) + timedelta(day)}"
        folder.mkdir(parents=True)
        for part in range(100):
            (folder / f"part-{part:05}.csv").write_text(f"id,kind\n{day * 100 + part},click\n")


def run_command(what, *arguments, goal=None):
    """The peak of the command with its workers, sampled every 10 ms."""
    started, peak, before = time.perf_counter(), 0, os.times()
    process = psutil.Popen(
        [sys.executable, "-m", "catalog_gui", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.01)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    assert process.returncode == 0
    verdict = f"   goal {goal} MB{'' if peak <= goal * 10**6 else '  MISSED'}" if goal else ""
    seconds = time.perf_counter() - started
    print(f"{what:<52}{peak / 10**6:>7,.0f} MB{verdict}   ({seconds:.1f} s, {cpu:.1f} s of CPU)", flush=True)


def open_window(lake):
    from catalog_gui.gui.app import start_application
    from catalog_gui.gui.main_window import MainWindow

    start_application()
    window = MainWindow()
    window.showNormal()
    window.resize(1280, 720)
    longest_stall(window, lambda: window.open(str(lake)))
    return window


def time_first_rows(lake, pause):
    """In a process of its own, so that the time includes what the first preview imports."""
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QTableView

    window = open_window(lake)
    longest_stall(window, lambda: window.explorer.show_dataset(window.document.catalog.datasets[0].id))
    QTimer.singleShot(pause, (loop := QEventLoop()).quit)
    loop.exec()
    started, page = time.perf_counter(), window.explorer.dataset_page
    page.show_tab("Preview")
    table = page.tabs.currentWidget().findChild(QTableView)
    table.model().modelReset.connect(loop.quit)
    while not table.model().rowCount():
        loop.exec()
    window.repaint()
    print(json.dumps(time.perf_counter() - started))
    window.close()


def clicks(window, name, column):
    from catalog_gui.gui.dataset.preview.panel import PreviewPanel
    from catalog_gui.gui.dataset.profile.panel import ProfilePanel

    page = window.explorer.dataset_page
    page.show_tab("Schema")
    longest_stall(
        window, lambda: window.explorer.show_dataset(window.document.workspace.dataset_named(name).id)
    )

    def to_the_end(bar):
        return lambda: bar.setValue(bar.maximum())

    def apply_filter():
        preview.filter.setText("12")
        preview.filter.returnPressed.emit()

    yield "Preview", lambda: page.show_tab("Preview")
    preview = page.findChild(PreviewPanel)
    yield "scroll down", to_the_end(preview.table.verticalScrollBar())
    yield "scroll across", to_the_end(preview.table.horizontalScrollBar())
    yield "select all", preview.table.selectAll
    yield "sort", lambda: preview.table.titles.sectionClicked.emit(column)
    yield "filter", apply_filter
    yield "search all rows", preview.cover_all.click
    yield "Profile", lambda: page.show_tab("Profile")
    profile = page.findChild(ProfilePanel)
    yield "profile all rows", profile.exact.click
    assert profile.view.isVisible()
    yield "sort the profile", lambda: profile.view.sortByColumn(2, profile.view.header().sortIndicatorOrder())


def measure_window(folder):
    for suffix in ("csv", "parquet"):
        for when, pause in (("at once", "0"), ("2 s later", "2000")):
            command = [sys.executable, "-m", "benchmarks.rows", "--first-rows", str(folder / suffix), pause]
            seconds = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            report(f"2 GB of {suffix}: first rows, asked for {when}", seconds, FIRST_ROWS_GOAL)
    window = open_window(folder / "shapes")
    for label, name, column in (("20,000 columns", "wide", 19_999), ("100,000 files", "events", 0)):
        for what, click in clicks(window, name, column):
            started = time.perf_counter()
            stall = longest_stall(window, click)
            report(f"{label}: {what} (takes {time.perf_counter() - started:.1f} s)", stall, STALL_GOAL)
    window.close()


def measure_commands(folder, scratch):
    for suffix, other in (("csv", "parquet"), ("parquet", "csv")):
        out = scratch / f"out.{other}"
        run_command(
            f"2 GB of {suffix}: extract to {other}",
            "extract",
            folder / suffix,
            "sales",
            out,
            goal=MEMORY_GOAL,
        )
        out.unlink()
    run_command("2 GB of parquet: exact profile", "profile", folder / "parquet", "sales")
    run_command(
        "100,000 files: scan and extract", "extract", folder / "shapes", "events", scratch / "out.parquet"
    )


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if sys.argv[1:2] == ["--first-rows"]:
        time_first_rows(sys.argv[2], int(sys.argv[3]))
        return
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CATALOG_GUI_HOME"] = str(Path(scratch, "home"))
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        for suffix in ("csv", "parquet"):
            made(folder / suffix, lambda draft, suffix=suffix: write_large_file(draft, suffix))
        made(folder / "shapes", write_wide_and_long)
        measure_window(folder)
        measure_commands(folder, Path(scratch))


if __name__ == "__main__":
    main()
