"""What a scan is compared with. Each runs as a process of its own.

python -m benchmarks.peers floor LAKE
python -m benchmarks.peers duckdb|frictionless LAKE TABLES.json
"""

import json
import os
import sys
from contextlib import suppress

DUCKDB_READERS = {"csv": "read_csv", "json": "read_json", "parquet": "read_parquet"}


def floor(lake: str) -> None:
    """Lists the tree, and reads each file's first 64 KB."""
    for folder, _, names in os.walk(lake):
        for name in names:
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                file.read(65536)


def duckdb(lake: str, tables: list[dict]) -> None:
    """It is told each table's files. It reads only three formats without downloading an extension."""
    import duckdb

    database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 2})
    for table in tables:
        if reader := DUCKDB_READERS.get(table["format"]):
            files = [os.path.join(lake, path) for path in table["files"] if "!/" not in path]
            if files:
                database.execute(f"DESCRIBE FROM {reader}(?, union_by_name = true)", [files]).fetchall()


def frictionless(lake: str, tables: list[dict]) -> None:
    import frictionless

    for table in tables:
        for path in table["files"]:
            with suppress(ValueError):  # It fails on some null timestamps, which only lowers its cost.
                frictionless.describe(path, basepath=lake)


if __name__ == "__main__":
    peer, lake, *tables_file = sys.argv[1:]
    if peer == "floor":
        floor(lake)
    else:
        with open(tables_file[0], encoding="utf-8") as file:
            {"duckdb": duckdb, "frictionless": frictionless}[peer](lake, json.load(file))
