"""Each export of 5,000 datasets with 100,000 fields, and taking the dictionary back in."""

import tempfile
import time
from collections import deque
from pathlib import Path

from benchmarks.measuring import report_time
from catalog_gui.exports.targets import TARGETS
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import DelimitedDialect
from catalog_gui.model.files import FileEntry, Table
from catalog_gui.model.finding import Finding, FindingKind
from catalog_gui.model.period import Coverage, parse_period
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.wording import size_text
from catalog_gui.workspace.dictionary_import import plan_import
from catalog_gui.workspace.exporting import export_catalog

DATASETS, FIELDS_EACH, FILES_EACH = 5000, 20, 20
GOAL_SECONDS = 15
TYPES = (
    (FieldType.INTEGER, "int64"),
    (FieldType.STRING, "binary"),
    (FieldType.FLOAT, "double"),
    (FieldType.DATE, "int32"),
)


def make_dataset(number: int) -> Dataset:
    """Partitioned CSV or Parquet, which every target can express. Half of its fields are described."""
    fields = tuple(
        Field(
            f"column_{number}_{place}",
            f"column_{number}_{place}",
            *TYPES[place % len(TYPES)],
            description=f"What column {place} of table {number} means" if place % 2 else None,
            tags=("personal",) if place == 1 else (),
        )
        for place in range(FIELDS_EACH)
    )
    format_name, dialect = ("csv", DelimitedDialect()) if number % 2 else ("parquet", None)
    table, folder = (
        Table(format_name, Schema(fields), 1000, dialect=dialect),
        f"team_{number // 100}/t{number}",
    )
    days = [f"2025-01-{day:02}" for day in range(1, FILES_EACH + 1)]
    members = tuple(
        Member(FileEntry(f"{folder}/dt={day}/part-0.{format_name}", 50_000), table, (("dt", day),), day)
        for day in days
    )
    return Dataset(
        id=f"{number:016x}",
        key=f"{number:016x}",
        name=f"table_{number}",
        folder=folder,
        format=format_name,
        members=members,
        fields=fields,
        why="These files share a path and a schema.",
        partition_keys=("dt",),
        row_count=1000 * FILES_EACH,
        size=50_000 * FILES_EACH,
        period=Coverage(parse_period(days[0]), parse_period(days[-1]), "daily"),
        findings=(Finding(FindingKind.STOPPED_FEED, "No file has come since January."),),
        description=f"What table {number} holds",
        owner=f"Team {number // 100}",
    )


def measure(name: str, work, path: Path) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    deque(work, maxlen=0)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    report_time(f"{name}: {size_text(path.stat().st_size)}, {cpu:.1f} s of CPU", wall, GOAL_SECONDS)


def main() -> None:
    print(f"{DATASETS:,} datasets, {DATASETS * FIELDS_EACH:,} fields, {DATASETS * FILES_EACH:,} files")
    with tempfile.TemporaryDirectory() as folder:
        datasets = tuple(map(make_dataset, range(DATASETS)))
        catalog = Catalog(
            roots=(Root(address=folder, base=folder),),
            name="lake",
            datasets=datasets,
            scanned="2025-01-21T06:00:00Z",
        )
        for target in TARGETS:
            path = Path(folder, target.file_name.format("lake"))
            measure(target.name, export_catalog(catalog, None, path, target), path)
        dictionary = Path(folder, "lake.xlsx")
        measure("import-notes", plan_import(catalog, (), dictionary), dictionary)


if __name__ == "__main__":
    main()
