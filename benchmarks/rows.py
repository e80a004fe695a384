"""Preview, profile, extract and query: on large files, on 20,000 columns and on 100,000 files.

    .venv/bin/python -m benchmarks.rows [FOLDER] [--part PART]... [--scale SHARE]

The input is written to FOLDER and kept there for the next run, or else to a temporary folder.
`--scale 0.1` takes a tenth of the bytes and files. The parts are:

    cpu         A profile and an extract of 300 MB, against DuckDB doing the same
    again       A second sort, filter and query of 300 MB of CSV, in the window
    large       Time and memory on 2 GB
    first-rows  Of a preview of 2 GB
    clicks      How long a click in Preview or Profile stalls the window
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from benchmarks.measuring import PROGRAM, cost_and_peak, cost_of, report
from benchmarks.window import longest_stall, made

MEDIUM_FILE, LARGE_FILE = 300 * 10**6, 2 * 10**9
BATCH_ROWS = 500_000
FORMATS = (("csv", "parquet"), ("parquet", "csv"))  # Each with the one that it is extracted to.
QUERY = "select city, count(distinct id), avg(price) from sales where paid group by city"

# Each column's values are counted once, and all its figures come from those counts.
DUCKDB = """
import sys, duckdb
database = duckdb.connect(config={"autoinstall_known_extensions": False})
database.sql("set enable_progress_bar = false")
if len(sys.argv) > 2:
    database.sql(f"copy (select *, 'sales' as source_file from '{sys.argv[1]}') to '{sys.argv[2]}'")
    sys.exit()
database.sql(f"create {'table' if sys.argv[1].endswith('csv') else 'view'} sales as from '{sys.argv[1]}'")
for name, kind, *_ in database.sql("describe sales").fetchall():
    database.sql(f"create or replace table counts as select {name} as v, count(*) as n from sales group by 1")
    database.sql("select count(v), min(v), max(v), sum(n) filter (v is null) from counts").fetchall()
    database.sql("from counts where v is not null order by n desc, v limit 10").fetchall()
    if place := {"BIGINT": "v", "DOUBLE": "v", "TIMESTAMP": "epoch(v)"}.get(kind):
        figures = f"select min({place}), max({place}), sum({place} * n) / sum(n) from counts"
        ((low, high, mean),) = database.sql(figures).fetchall()
        bins = f"floor(({place} - {low}) * 20 / {high - low})"
        database.sql(f"select {bins}, sum(n) from counts group by 1").fetchall()
"""


def write_large_file(folder, suffix, size):
    """Three of its seven columns hardly repeat, which is the hard case for counting distinct values."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    folder.mkdir(parents=True)
    chance, writer, start = np.random.default_rng(1), None, 0
    with open(folder / f"sales.{suffix}", "wb") as file:
        while file.tell() < size:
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


def write_wide_and_long(lake, days):
    import pyarrow as pa
    import pyarrow.parquet

    lake.mkdir(parents=True)
    pyarrow.parquet.write_table(
        pa.table({f"column_{n}": range(n, n + 200) for n in range(20_000)}), lake / "wide.parquet"
    )
    for day in range(days):
        folder = lake / "events" / f"date={date(2020, 1, 1) + timedelta(day)}"
        folder.mkdir(parents=True)
        for part in range(100):
            (folder / f"part-{part:05}.csv").write_text(f"id,kind\n{day * 100 + part},click\n")


def sales(options, size, suffix):
    size = round(size * options.scale)
    folder = options.folder / f"{suffix}-{size // 10**6}"
    made(folder, partial(write_large_file, suffix=suffix, size=size))
    return folder, f"{(folder / f'sales.{suffix}').stat().st_size / 10**6:,.0f} MB of {suffix}"


def shapes(options):
    days = round(1000 * options.scale)
    made(folder := options.folder / f"shapes-{days}", partial(write_wide_and_long, days=days))
    return folder, f"{100 * days:,} files"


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


def measure_cpu(options):
    for suffix, other in FORMATS:
        lake, label = sales(options, MEDIUM_FILE, suffix)
        for command, *out in (("profile",), ("extract", options.scratch / f"out.{other}")):
            ours = cost_of([*PROGRAM, command, lake, "sales", *out], tries=2).cpu
            theirs = cost_of([sys.executable, "-c", DUCKDB, lake / f"sales.{suffix}", *out], tries=2).cpu
            figure = f"{ours / theirs:.2f} times ({ours:.1f} s, {theirs:.1f} s)"
            report(f"{label}: CPU of {command} against DuckDB", figure, "1.5 times")


def measure_again(options):
    lake, label = sales(options, MEDIUM_FILE, "csv")
    window = open_window(lake)
    longest_stall(
        window, lambda: window.explorer.show_dataset(window.document.catalog.datasets[0].id, "Preview")
    )
    preview = window.explorer.dataset_page.panel("Preview")

    def timed(what, click, goal="1 s"):
        started = time.perf_counter()
        longest_stall(window, click)
        report(f"{label}: {what}", f"{time.perf_counter() - started:.2f} s", goal)

    while window.document.jobs.running:  # The study would take one of the cores.
        longest_stall(window, lambda: None)
    longest_stall(window, lambda: preview.table.titles.sectionClicked.emit(0))
    timed("the first sort of all rows", preview.cover_all.click, "")
    for column in (3, 6):
        name = preview.table.cells.grid.headings[column].name
        timed(f"sort by {name}", partial(preview.table.titles.sectionClicked.emit, column))
    for text in ("city = Bern and price > 500", "sold >= 2025-06-01", "lugano", "123"):
        timed(f"filter {text}", partial(preview.show_filtered, text, of_all_rows=True))
        assert " in all " in preview.coverage.text()
    page = window.explorer.show_place("SQL")
    page.open_query(QUERY)
    timed("query", page.run)
    assert page.coverage.text() == "4 rows"
    window.close()


def measure_large(options):
    def run(what, *arguments, goal="under 1 GB"):
        cost, peak = cost_and_peak([*PROGRAM, *arguments])
        report(what, f"{peak:,.0f} MB, {cost.wall:.1f} s ({cost.cpu:.1f} s of CPU)", goal)

    for suffix, other in FORMATS:
        (lake, label), out = sales(options, LARGE_FILE, suffix), options.scratch / f"out.{other}"
        run(f"{label}: extract to {other}", "extract", lake, "sales", out, goal="under 500 MB")
        out.unlink()
        run(f"{label}: exact profile", "profile", lake, "sales")
        run(f"{label}: query", "query", lake, QUERY)
    lake, label = shapes(options)
    run(f"{label}: scan and extract", "extract", lake, "events", options.scratch / "out.parquet", goal="")


def measure_first_rows(options):
    for suffix, goal in (("csv", "73 ms"), ("parquet", "92 ms")):
        lake, label = sales(options, LARGE_FILE, suffix)
        for when, pause, most in (("2 s later", "2000", goal), ("at once", "0", "500 ms")):
            command = [sys.executable, "-m", "benchmarks.rows", "--first-rows", str(lake), pause]
            seconds = min(
                json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL)) for _ in "12"
            )
            report(f"{label}: first rows, asked for {when}", f"{1000 * seconds:.0f} ms", most)


def measure_clicks(options):
    lake, files = shapes(options)
    window = open_window(lake)
    for label, name, column in (("20,000 columns", "wide", 19_999), (files, "events", 0)):
        for what, click in clicks(window, name, column):
            started = time.perf_counter()
            stall = longest_stall(window, click)
            report(
                f"{label}: {what} (takes {time.perf_counter() - started:.1f} s)",
                f"{1000 * stall:.0f} ms",
                "66 ms",
            )
    window.close()


PARTS = {
    "cpu": measure_cpu,
    "again": measure_again,
    "large": measure_large,
    "first-rows": measure_first_rows,
    "clicks": measure_clicks,
}


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if sys.argv[1:2] == ["--first-rows"]:
        time_first_rows(sys.argv[2], int(sys.argv[3]))
        return
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CATALOG_GUI_HOME"] = str(Path(scratch, "home"))
        options.scratch, options.folder = Path(scratch), options.folder or Path(scratch)
        for part in options.part or PARTS:
            PARTS[part](options)


if __name__ == "__main__":
    main()
