"""How long grouping takes for files that are already read, and how that grows with their number.

.venv/bin/python -m benchmarks.grouping [--files N] [LAKE ...]
"""

import argparse
import gc
import itertools
import string
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from random import Random

import psutil

from catalog_gui.detection.group import group
from catalog_gui.model.files import Failure, FailureKind, FileEntry, Reading, Table
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.settings import Settings

SECONDS_FOR_A_MILLION = 15
MOST_GROWTH = 12
FIELDS = [Field(f"column_{n}", f"column_{n}", FieldType.INTEGER, "int64") for n in range(2000)]
MARKER = Failure(FailureKind.HOUSEKEEPING, "a job marker")

Files = Iterator[tuple[str, Table | None]]


def word(chance: Random) -> str:
    return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(6, 12)))


def any_table(chance: Random, format: str) -> Table:
    return Table(format, Schema(tuple(chance.sample(FIELDS, chance.randint(5, 40)))), 100)


def series(chance: Random, number: int, stem: str) -> Iterator[str]:
    for day in (date(2021, 1, 1) + timedelta(days) for days in itertools.count()):
        if number % 20 < 10:
            folder = f"dt={day}" if number % 2 else f"year={day:%Y}/month={day:%m}/day={day:%d}"
            job = uuid.UUID(int=chance.getrandbits(128))
            yield from (f"{folder}/part-{part:05}-{job}-c000.snappy.parquet" for part in range(8))
            yield f"{folder}/_SUCCESS"
        elif number % 20 < 13:
            yield from (f"{day:%Y/%m/%d}/{stem}-{day:%Y%m%d}T{hour:02}0000.json" for hour in range(0, 24, 4))
        else:
            yield f"{stem}_{day}.csv"


def usual(chance: Random, count: int) -> Files:
    """Spark tables, hourly JSON and daily CSV, 200 files each. One in eight gains a column."""
    for number in range(count // 200):
        stem = word(chance)
        paths = list(itertools.islice(series(chance, number, stem), 200))
        table = any_table(chance, paths[0].rpartition(".")[2])
        earlier = Table(table.format, Schema(table.schema.fields[:-1]), 100) if number % 8 == 3 else table
        for index, path in enumerate(paths):
            content = None if path.endswith("_SUCCESS") else earlier if index < 130 else table
            yield f"team_{number % 12}/{stem}/{path}", content


def unlike_names(chance: Random, count: int) -> Files:
    """No two names are alike. Each folder has 200, with one schema."""
    for _ in range(count // 200):
        folder, table = word(chance), any_table(chance, "csv")
        yield from ((f"{folder}/{word(chance)}.csv", table) for _ in range(200))


def random_ids(chance: Random, count: int) -> Files:
    """One feed in which every name ends in a random id."""
    table = any_table(chance, "json")
    for number in range(count):
        day = date(2021, 1, 1) + timedelta(number // 1000)
        token = "".join(chance.choices(string.ascii_letters + string.digits, k=16))
        yield f"trail/{day:%Y/%m/%d}/trail_{day:%Y%m%d}T{number % 24:02}05Z_{token}.json.gz", table


def many_schemas(chance: Random, count: int) -> Files:
    """One shape, with a schema for every 50 files: half of them alike, half unrelated."""
    for number in range(count // 50):
        if number % 2:
            table = any_table(chance, "json")
        else:
            table = Table("json", Schema(tuple(chance.sample(FIELDS[:40], 32))), 100)
        yield from ((f"events/event_{number * 50 + part:06}.json", table) for part in range(50))


def all_apart(chance: Random, count: int) -> Files:
    """No two names are alike, and nearly every file is a dataset of its own."""
    tables = [any_table(chance, "csv") for _ in range(2000)]
    for _ in range(count // 20):
        folder = word(chance)
        yield from ((f"{folder}/{word(chance)}.csv", table) for table in chance.sample(tables, 20))


LAKES: dict[str, Callable[[Random, int], Files]] = {
    make.__name__: make for make in (usual, unlike_names, random_ids, many_schemas, all_apart)
}


def make_inventory(lake: str, count: int) -> Inventory:
    readings = [
        Reading(FileEntry(path, 1000, 1), (table,)) if table else Reading(FileEntry(path), failure=MARKER)
        for path, table in LAKES[lake](Random(1), count)
    ]
    readings.sort(key=lambda reading: reading.entry.path)
    return Inventory("lake", readings=tuple(readings))


def measure(lake: str, count: int) -> tuple[float, int, float]:
    """Seconds of CPU, datasets, and megabytes that the process grew by."""
    inventory = make_inventory(lake, count)
    gc.collect()
    memory, started = psutil.Process().memory_info().rss, time.process_time()
    grouping = group(inventory, Settings())
    seconds = time.process_time() - started
    return seconds, len(grouping.datasets), (psutil.Process().memory_info().rss - memory) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakes", nargs="*", metavar="LAKE", help=", ".join(LAKES))
    parser.add_argument("--files", type=int, default=1_000_000)
    options = parser.parse_args()
    goal = SECONDS_FOR_A_MILLION * options.files / 1e6
    # A new process for each figure, so that no cache is warm.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for lake in options.lakes or LAKES:
            tenth, _, _ = pool.submit(measure, lake, options.files // 10).result()
            seconds, datasets, megabytes = pool.submit(measure, lake, options.files).result()
            print(
                f"{lake:13} {options.files:,} files, {datasets:,} datasets: {seconds:.1f} s of CPU "
                f"(goal {goal:g}), {seconds / tenth:.1f} times a tenth of them (goal {MOST_GROWTH}), "
                f"{megabytes:.0f} MB more memory",
                flush=True,
            )


if __name__ == "__main__":
    main()
