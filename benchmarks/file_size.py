"""A thousand files of 100 MB against a thousand of 1 MB. They are hard links to one file.

.venv/bin/python -m benchmarks.file_size
"""

import json
import os
import tempfile
from pathlib import Path

import numpy
import pyarrow
import pyarrow.parquet

from benchmarks.measuring import cost_of, report
from benchmarks.scan import scan_of

FILES = 1000


def write_file(path: Path, size: int) -> None:
    chance = numpy.random.default_rng(1)
    rows = size // 70 if path.suffix == ".parquet" else 2000
    table = pyarrow.table(
        {f"count_{n}": chance.integers(10**12, size=rows) for n in range(4)}
        | {f"rate_{n}": chance.random(rows) for n in range(4)}
    )
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path)
        return
    records = table.to_pylist()
    if path.suffix == ".csv":
        header = ",".join(table.column_names) + "\n"
        body = "".join(",".join(map(str, record.values())) + "\n" for record in records)
    else:
        header, body = "", "".join(json.dumps(record) + "\n" for record in records)
    path.write_text(header + body * round(size / len(body)))


def seconds_for(suffix: str, size: int) -> float:
    with tempfile.TemporaryDirectory() as lake:
        first = Path(lake, f"part-0{suffix}")
        write_file(first, size)
        for number in range(1, FILES):
            os.link(first, first.with_stem(f"part-{number}"))
        return cost_of(scan_of(Path(lake))).wall


if __name__ == "__main__":
    for suffix in (".csv", ".jsonl", ".parquet"):
        small, large = seconds_for(suffix, 10**6), seconds_for(suffix, 10**8)
        report(f"{suffix}: 100 MB {large:.2f} s, 1 MB {small:.2f} s", f"{large / small:.2f} times", "2")
