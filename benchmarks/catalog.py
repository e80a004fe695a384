"""What a catalog of 100,000 files costs to rescan, open and search, and how it grows.

.venv/bin/python -m benchmarks.catalog [FILES]
"""

import io
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from benchmarks.measuring import PROGRAM, report
from catalog_gui.model.notes import NoteEdit
from catalog_gui.store.search import SearchIndex
from catalog_gui.workspace.workspace import Workspace

FILES_IN_A_DATASET = 50
COLUMNS = 30
RESCANS = 30
LOGGED_EDITS = 100_000
QUERIES = ("g", "customer", "customer id", "reviewed quarterly", "no such thing")


def write_lake(lake: Path, files: int) -> None:
    """Daily feeds, half CSV and half partitioned Parquet, each with columns of its own."""
    import pyarrow
    import pyarrow.parquet

    chance = random.Random(6)

    def word() -> str:
        return "".join(chance.choices("ghklnqrstw", k=7))

    for feed in range(files // FILES_IN_A_DATASET):
        names = ["customer_id", *(f"{word()}_{word()}" for _ in range(COLUMNS - 1))]
        if feed % 2:
            layout = "load_{}.csv"
            content = (",".join(names) + "\n" + (",".join(["12"] * COLUMNS) + "\n") * 5).encode()
        else:
            layout, buffer = "day={}/part-0.parquet", io.BytesIO()
            pyarrow.parquet.write_table(pyarrow.table({name: [1, 2] for name in names}), buffer)
            content = buffer.getvalue()
        folder = lake / f"team_{'abcdefgh'[feed % 8]}" / f"feed_{word()}"
        for day in range(FILES_IN_A_DATASET):
            file = folder / layout.format(date(2024, 1, 1) + timedelta(day))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


def read_every_start(lake: Path) -> None:
    for folder, _, names in os.walk(lake):
        for name in names:
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                file.read(65536)


def seconds(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments: object) -> None:
    subprocess.run([*PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)


def files_opened_by_a_rescan(lake: Path, catalog: Path) -> int:
    """Workers can't be watched from here, so the files are emptied behind unchanged sizes and times."""
    before = Workspace.open(str(catalog)).inventory.readings
    for reading in before:
        file, entry = lake / reading.entry.path, reading.entry
        with file.open("wb") as blank:
            blank.truncate(entry.size)
        os.utime(file, ns=(entry.stamp, entry.stamp))
    command("scan", catalog)
    after = Workspace.open(str(catalog)).inventory.readings
    return sum(old != new for old, new in zip(before, after, strict=True))


def measure_long_log(catalog: Path) -> None:
    """Half of the edits are notes in force, and the other half are their earlier texts."""
    workspace = Workspace.open(str(catalog))
    places = [
        (dataset.id, (field.name,)) for dataset in workspace.catalog.datasets for field in dataset.fields
    ]
    draft = 0
    while (wanted := min(LOGGED_EDITS - len(workspace.log.edits), LOGGED_EDITS // 2)) > 0:
        draft += 1
        workspace.edit_notes([NoteEdit(*place, "description", f"Draft {draft}") for place in places[:wanted]])
    report(
        f"Opening it with {LOGGED_EDITS:,} edits in the log",
        f"{seconds(lambda: Workspace.open(str(catalog))):.2f} s",
    )
    notes = [NoteEdit(*place, "description", "Final") for place in places[:: len(places) // 21]]
    saves = sorted(seconds(lambda note=note: workspace.edit_notes([note])) for note in notes)
    report("Saving one note then (median)", f"{saves[len(saves) // 2] * 1000:.0f} ms", "under 100 ms")
    report("  the slowest", f"{saves[-1] * 1000:.0f} ms")


def measure(lake: Path, catalog: Path) -> None:
    report("First scan", f"{seconds(lambda: command('scan', lake, '--catalog', catalog)):.2f} s")
    workspace = Workspace.open(str(catalog))
    datasets = workspace.catalog.datasets
    workspace.edit_notes(
        [
            NoteEdit(dataset.id, path, "description", f"About {dataset.name}, reviewed quarterly")
            for dataset in datasets
            for path in ((), *((field.name,) for field in dataset.fields[:4]))
        ]
    )
    size = catalog.stat().st_size
    report(
        f"Size, with {len(datasets):,} datasets and {len(workspace.catalog.notes):,} notes",
        f"{size / 1e6:.1f} MB",
    )

    floor = min(seconds(lambda: read_every_start(lake)) for _ in range(3))
    rescans = sorted(seconds(lambda: command("scan", catalog)) for _ in range(RESCANS))
    rescan = rescans[RESCANS // 2]
    report("Listing, and reading each file's first 64 KB", f"{floor:.2f} s")
    report("Unchanged rescan, the whole command (median)", f"{rescan:.2f} s")
    report("  as a multiple of that", f"{rescan / floor:.1f}", "at most 4")
    report(
        f"Growth after {RESCANS} unchanged rescans",
        f"{catalog.stat().st_size / size - 1:.2%}",
        "under 10%",
    )

    report("Opening the catalog", f"{seconds(lambda: Workspace.open(str(catalog))):.2f} s", "under 1 s")
    note = NoteEdit(datasets[0].id, (), "owner", "Ada")
    report("Saving one note", f"{seconds(lambda: workspace.edit_notes([note])) * 1000:.0f} ms")
    report("Building the search index", f"{seconds(lambda: SearchIndex(workspace.catalog)) * 1000:.0f} ms")
    index = SearchIndex(workspace.catalog)
    slowest = max(seconds(lambda query=query: index.find(query)) for query in QUERIES)
    report("The slowest of five searches", f"{slowest * 1000:.0f} ms", "under 100 ms")
    report("Data files read by an unchanged rescan", f"{files_opened_by_a_rescan(lake, catalog):,}", "0")
    measure_long_log(catalog)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CATALOG_GUI_HOME"] = str(Path(folder, "home"))
        lake = Path(folder, "lake")
        write_lake(lake, int(sys.argv[1]) if sys.argv[1:] else 100_000)
        measure(lake, Path(folder, "lake.catalog"))


if __name__ == "__main__":
    main()
