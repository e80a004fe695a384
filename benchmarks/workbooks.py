"""A 20 MB workbook: its scan against calamine's bare load, and its first rows in the window.

    .venv/bin/python -m benchmarks.workbooks [FOLDER]

The input is written to FOLDER and kept there for the next run, or else to a temporary folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from random import Random

from python_calamine import CalamineWorkbook

from benchmarks.measuring import report_time
from benchmarks.window import made
from catalog_gui.formats.registry import read_tables
from catalog_gui.model.files import FileEntry

ROWS = 330_000
RUNS = 3
SCAN_GOAL = 1.5
FIRST_ROWS_GOAL = 0.5


def write_workbook(folder):
    import xlsxwriter

    folder.mkdir(parents=True)
    chance = Random(1)
    columns = {
        "day": lambda: date(2023, 1, 1) + timedelta(chance.randrange(700)),
        "customer": lambda: f"Customer {chance.randrange(50_000)}",
        "city": lambda: chance.choice(["Bern", "Zürich", "Genève", "Lugano"]),
        "product": lambda: f"P-{chance.randrange(900)}",
        "quantity": lambda: chance.randrange(20),
        "price": lambda: chance.randrange(10**5) / 100,
        "paid": lambda: chance.random() < 0.9,
        "reference": lambda: f"ref {chance.randrange(10**9)}",
    }
    with xlsxwriter.Workbook(folder / "sales.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet("Sales")
        sheet.write_row(0, 0, ["id", *columns])
        for row in range(1, ROWS + 1):
            sheet.write_row(row, 0, [row, *(make() for make in columns.values())])


def least_cpu(*works):
    """They take turns, so that a busy spell of the machine meets them all."""
    times = [[] for _ in works]
    for _ in range(RUNS):
        for work, spent in zip(works, times, strict=True):
            started = time.process_time()
            work()
            spent.append(time.process_time() - started)
    return map(min, times)


def measure_scan(path):
    def scan():
        with path.open("rb") as file:
            assert read_tables(file, FileEntry(path.name, path.stat().st_size))[0].row_count == ROWS

    def load(merged):
        return lambda: CalamineWorkbook.from_path(path).get_sheet_by_name("Sales", load_merged_cells=merged)

    ours, bare, unmerged = least_cpu(scan, load(True), load(False))
    print(f"{path.stat().st_size / 10**6:.0f} MB, {ROWS:,} rows: a scan takes {ours:.2f} s of CPU")
    missed = "  MISSED" if ours > SCAN_GOAL * bare else ""
    print(f"{ours / bare:.2f} times calamine's load as it comes   goal {SCAN_GOAL}{missed}")
    print(f"{ours / unmerged:.2f} times its load without the merged cells")


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CATALOG_GUI_HOME"] = str(Path(scratch, "home"))
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch) / "workbook"
        made(folder, write_workbook)
        measure_scan(folder / "sales.xlsx")
        command = [sys.executable, "-m", "benchmarks.rows", "--first-rows", str(folder), "2000"]
        seconds = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        report_time("First rows of a preview", seconds, FIRST_ROWS_GOAL)


if __name__ == "__main__":
    main()
