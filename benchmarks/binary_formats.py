"""What it costs to read Parquet, ORC, Avro, workbooks and table logs. Each figure is from a new process."""

import io
import json
import multiprocessing
import os
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from catalog_gui.formats.registry import read_rows, read_tables
from catalog_gui.model.files import FileEntry

SHEET = "xl/worksheets/sheet1.xml"


def write_stored(path: Path, rows: int, columns: int = 12) -> None:
    """Random numbers, which no codec shrinks: 96 bytes a row at twelve columns."""
    import fastavro
    import numpy
    import pyarrow
    from pyarrow import orc, parquet

    values = numpy.random.default_rng(0).random((columns, min(rows, 1_000_000)))
    table = pyarrow.table({f"column_{n}": column for n, column in enumerate(values)})
    if path.suffix == ".parquet":
        with parquet.ParquetWriter(path, table.schema, use_dictionary=False) as writer:
            for _ in range(rows // len(table)):
                writer.write_table(table)
    elif path.suffix == ".orc":
        orc.write_table(table, path)
    else:
        fields = [{"name": name, "type": "double"} for name in table.column_names]
        records = (record for batch in table.to_batches(10_000) for record in batch.to_pylist())
        with path.open("wb") as file:
            fastavro.writer(file, {"type": "record", "name": "Row", "fields": fields}, records)


def write_sheet(path: Path, rows: int, columns: int, stray: bool = False) -> None:
    """The XML is written directly, as a library takes minutes over a million rows."""
    import xlsxwriter
    from xlsxwriter.utility import xl_col_to_name

    empty = io.BytesIO()
    xlsxwriter.Workbook(empty, {"in_memory": True}).close()
    letters = [xl_col_to_name(n) for n in range(columns)]
    text = '<c r="{0}{{0}}" t="inlineStr"><is><t>{1}</t></is></c>'.format
    header = "".join(text(letter, f"name {letter}") for letter in letters)
    line = text("A", "item {0}") + "".join(
        f'<c r="{letter}{{0}}"><v>{{0}}.5</v></c>' for letter in letters[1:]
    )
    with (
        zipfile.ZipFile(empty) as old,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in set(old.namelist()) - {SHEET}:
            new.writestr(name, old.read(name))
        with io.TextIOWrapper(new.open(SHEET, "w"), "utf-8") as sheet:
            sheet.write("<worksheet><sheetData>")
            sheet.writelines(
                f'<row r="{n}">{(line if n > 1 else header).format(n)}</row>' for n in range(1, rows + 2)
            )
            sheet.write('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>' * stray)
            sheet.write("</sheetData></worksheet>")


def write_delta_log(folder: Path, commits: int, files_each: int) -> None:
    (folder / "_delta_log").mkdir(parents=True)
    schema = {"type": "struct", "fields": [{"name": "day", "type": "string"}, {"name": "id", "type": "long"}]}
    metadata = {"schemaString": json.dumps(schema), "partitionColumns": ["day"]}
    for version in range(commits):
        actions: list[object] = [{"protocol": {"minReaderVersion": 1}}, {"metaData": metadata}]
        add = {"partitionValues": {"day": str(version)}, "stats": '{"numRecords": 5}'}
        actions += ({"add": add | {"path": f"day={version}/part-{n}.parquet"}} for n in range(files_each))
        (folder / "_delta_log" / f"{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


def schema_cost(path: Path) -> str:
    """Of one file among many like it."""
    with path.open("rb") as file:
        read_tables(file, FileEntry(path.name))
    start = time.process_time()
    for _ in range(300):
        with path.open("rb") as file:
            read_tables(file, FileEntry(path.name))
    return f"{(time.process_time() - start) / 300 * 1e6:,.0f} µs"


def whole_cost(path: Path) -> str:
    start = time.process_time()
    with path.open("rb") as file:
        (table,) = read_tables(file, FileEntry(path.name))
    return f"{_spent(start)} for {table.row_count:,} rows"


def first_rows_cost(path: Path) -> str:
    with path.open("rb") as file:
        (table,) = read_tables(file, FileEntry(path.name))
        start = time.process_time()
        next(read_rows(file, table))
    return _spent(start)


def log_cost(folder: Path) -> str:
    from catalog_gui.lakehouse.logs import find_tables, read_log
    from catalog_gui.sources.registry import source_for

    source = source_for(str(folder))
    (table,) = find_tables([entry for entry in source.list() if isinstance(entry, FileEntry)])
    start = time.process_time()
    log = read_log(source, table)
    return f"{_spent(start)} for {len(log.files):,} files"


def _spent(start: float) -> str:
    memory = psutil.Process().memory_info()
    peak = getattr(memory, "peak_wset", memory.rss)  # Windows; elsewhere only Linux tells the peak.
    if os.path.exists("/proc/self/status"):
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return f"{time.process_time() - start:.2f} s, {peak / 1e6:,.0f} MB"


def report(label: str, measure: Callable[[Path], str], path: Path, goal: str) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        print(f"{label:<48}{pool.submit(measure, path).result():<40}goal: {goal}", flush=True)


def main() -> None:
    print("Times are CPU time; memory is the process's peak.")
    with tempfile.TemporaryDirectory() as scratch:
        for suffix in ("parquet", "orc", "avro"):
            path = Path(scratch, f"table.{suffix}")
            sizes = {"5 KB": (40, "120 µs"), "1 MB": (10_000, "none"), "100 MB": (10**6, "twice 1 MB's")}
            for size, (rows, goal) in sizes.items():
                write_stored(path, rows)
                report(f"Schema of a {size} {suffix} file", schema_cost, path, goal)
        path = Path(scratch, "table.parquet")
        write_stored(path, 21_000_000)
        report("First rows of a 2 GB Parquet file", first_rows_cost, path, "0.3 s")
        write_stored(path, 10, columns=20_000)
        report("Parquet with 20,000 columns", whole_cost, path, "10 s, 500 MB")
        path = Path(scratch, "book.xlsx")
        for rows, columns, stray in (
            (40, 8, True),
            (50_000, 8, False),
            (50_000, 8, True),
            (50, 16_384, False),
        ):
            write_sheet(path, rows, columns, stray)
            label = f"Sheet of {rows:,} by {columns:,}{' with a stray far cell' * stray}"
            report(label, whole_cost, path, "10 s, 500 MB")
        write_sheet(path, 1_000_000, 8)
        report("Sheet of 1,000,000 by 8", whole_cost, path, "is read")
        write_delta_log(Path(scratch, "delta"), commits=1000, files_each=100)
        report("Delta log of 1,000 commits", log_cost, Path(scratch, "delta"), "10 s, 500 MB")


if __name__ == "__main__":
    main()
