"""What a study costs: its CPU against profiles, its memory and growth, a second run, and the window's waits.

    .venv/bin/python -m benchmarks.study [--scale 0.1] [--only cpu,growth,memory,again,window] [FOLDER]

At scale 1 the lake has 2,000 datasets and 5 GB. It is kept in FOLDER for the next run, if one is given.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from benchmarks.measuring import PROGRAM, Cost, cost_and_peak, cost_of, report
from benchmarks.window import letters, made

DATASETS, BYTES = 2000, 5 * 10**9
ITSELF = (sys.executable, "-m", "benchmarks.study")
BYTES_OF_A_ROW = 75
BYTES_OF_A_FILE = 20 * 10**6
GROUP = 20  # Datasets in a folder. The first is a feed with most of the bytes, and the last a copy.
FEED_SHARE = 0.8
FRAME_MILLISECONDS = 16


def write_lake(lake, datasets, size):
    """In each folder, a feed of CSV files and small tables in three formats, which refer to each other."""
    import numpy as np

    chance = np.random.default_rng(18)
    rows_of_a_group = size * GROUP // datasets // BYTES_OF_A_ROW
    small = int(rows_of_a_group * (1 - FEED_SHARE) / (GROUP - 1))
    for number in range(datasets):
        group, place = divmod(number, GROUP)
        folder, name = lake / f"team_{letters(group)}", letters(number)
        folder.mkdir(parents=True, exist_ok=True)
        if place == 0:
            rows = int(rows_of_a_group * FEED_SHARE)
            files = 1 + rows * BYTES_OF_A_ROW // BYTES_OF_A_FILE
            for day in range(files):
                path = folder / name / f"load_{date(2025, 1, 1) + timedelta(day)}.csv"
                path.parent.mkdir(exist_ok=True)
                write_table(path, table(chance, number, day * rows, rows // files, small))
        elif place == GROUP - 1:
            (folder / "old").mkdir()
            shutil.copy(folder / f"{letters(number - 1)}.csv", folder / "old" / f"{name}.csv")
        else:
            suffix = {3: "jsonl", 5: "parquet"}.get(place % 10, "csv")
            write_table(folder / f"{name}.{suffix}", table(chance, number, 0, small, small))


def table(chance, number, first, rows, parents):
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    def texts(start, most, end=""):
        return pc.binary_join_element_wise(
            start, pa.array(chance.integers(most, size=rows)).cast("string"), end, ""
        )

    name = letters(number)
    return pa.table(
        {
            f"{name}_id": np.arange(first, first + rows),
            f"{letters(number + 1)}_id": chance.integers(parents, size=rows),
            "day": pa.array(chance.integers(19_000, 20_000, rows, np.int32)).cast("date32"),
            f"{name}_amount": chance.integers(100_000, size=rows) / 100,
            f"{name}_kind": texts("kind ", 12),
            "contact": texts("person", 10**6, "@example.com"),
            f"{name}_remark": texts("parcel ", 10**5),
        }
    )


def write_table(path, rows):
    import msgspec
    import pyarrow.csv
    import pyarrow.parquet

    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(rows, path)
    elif path.suffix == ".jsonl":
        path.write_bytes(msgspec.json.Encoder().encode_lines(rows.to_pylist()))
    else:
        pyarrow.csv.write_csv(rows, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def profile_every_dataset(catalog):
    """In one process and one worker, so that no start-up is counted twice."""
    from catalog_gui.cli.output import follow
    from catalog_gui.workspace.contents import rows
    from catalog_gui.workspace.workspace import Workspace

    workspace = Workspace.open(catalog)
    for dataset in workspace.catalog.datasets:
        follow(rows.profile(workspace, dataset))


def watch_a_study(catalog):
    """Repaints the whole window every frame, from the study's start until a second after its end."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from catalog_gui.__main__ import main

    longest, last, ended = (0.0, 0.0), None, None

    def frame():
        nonlocal longest, last, ended
        window = next(top for top in QApplication.topLevelWidgets() if top.inherits("QMainWindow"))
        if last is None:
            if window.document.jobs.running or not window.document.catalog.datasets:
                return
            window.study.start()
        window.repaint()
        now = time.perf_counter()
        clocks = now, time.process_time()
        longest = [
            max(most, at - before) for most, at, before in zip(longest, clocks, last or clocks, strict=True)
        ]
        last = clocks
        ended = None if window.document.jobs.running else ended or now
        if ended and now > ended + 1:
            assert all(dataset.studied for dataset in window.document.catalog.datasets)
            window.close()

    def watched_exec(_app=None, run=QApplication.exec):
        timer = QTimer(interval=FRAME_MILLISECONDS)
        timer.timeout.connect(frame)
        timer.start()
        return run()

    QApplication.exec = watched_exec
    main([catalog])
    print(*longest)


def scanned(folder, home, scale):
    """A new catalog of the lake of that scale, and an empty cache."""
    datasets, size = round(DATASETS * scale), round(BYTES * scale)
    lake = made(folder / f"lake-{datasets}", lambda path: write_lake(path, datasets, size))
    shutil.rmtree(home / "cache", ignore_errors=True)
    catalog = Path(tempfile.mkdtemp(dir=home)) / "lake.catalog"
    subprocess.run([*PROGRAM, "scan", lake, "--catalog", catalog], check=True, stdout=subprocess.DEVNULL)
    return catalog


def ratio(cost: Cost, other: Cost) -> str:
    return f"{cost.cpu / other.cpu:.2f}× ({cost.cpu:.1f} s, {other.cpu:.1f} s)"


def measure(folder, home, scale, only):
    if only - {"window"}:
        catalog = scanned(folder, home, scale)
        study, peak = cost_and_peak([*PROGRAM, "study", catalog])
        size = f"{DATASETS * scale:,.0f} datasets and {BYTES * scale / 1e9:g} GB"
        report(f"Peak memory for {size}", f"{peak:,.0f} MB in {study.wall:.0f} s", "1,000 MB")
    if "again" in only:
        second, rescan = (cost_of([*PROGRAM, command, catalog]) for command in ("study", "scan"))
        report("CPU of a second study against a rescan", ratio(second, rescan), "under 2×")
    if "cpu" in only:
        profiles = cost_of([*ITSELF, "--profile", catalog], tries=1)
        report("CPU against a profile of every dataset", ratio(study, profiles), "1.5×")
    if "growth" in only:
        tenth = cost_of([*PROGRAM, "study", scanned(folder, home, scale / 10)], tries=1)
        report("CPU against a tenth of the datasets", ratio(study, tenth), "12×")
    if "window" in only:
        command = [*ITSELF, "--watch", scanned(folder, home, scale)]
        wait, cpu = map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
        report(
            "The longest wait for a repaint",
            f"{wait * 1000:.0f} ms; in CPU time {cpu * 1000:.0f} ms",
            "100 ms",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", default="cpu,growth,memory,again,window")
    parser.add_argument("--profile", help=argparse.SUPPRESS)
    parser.add_argument("--watch", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.profile:
        return profile_every_dataset(options.profile)
    if options.watch:
        return watch_a_study(options.watch)
    with tempfile.TemporaryDirectory() as home:
        os.environ["CATALOG_GUI_HOME"] = home
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        return measure(options.folder or Path(home), Path(home), options.scale, set(options.only.split(",")))


if __name__ == "__main__":
    main()
