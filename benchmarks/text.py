"""What reading one text file costs: a small one, a large one against a medium one, and a wide one."""

import io
import json
import time
from collections.abc import Callable

from catalog_gui.formats.registry import read_rows, read_tables
from catalog_gui.model.files import FileEntry

MB = 1_000_000


def record(number: int) -> dict[str, object]:
    return {
        "id": 100_000 + number,
        "city": ("Zürich", "Osaka", "Quito")[number % 3],
        "status": ("open", "shipped")[number % 2],
        "amount": number * 7 % 9000 + 0.25,
        "units": number * 13 % 500,
        "paid": number % 5 == 0,
        "due": f"2024-{number % 12 + 1:02}-{number % 28 + 1:02}",
        "seen_at": f"2024-03-{number % 28 + 1:02}T10:{number % 60:02}:00",
    }


def as_xml(values: dict[str, object]) -> str:
    return "<row>" + "".join(f"<{name}>{value}</{name}>" for name, value in values.items()) + "</row>\n"


# What comes before the records, each record, and what comes after.
WRITERS: dict[str, tuple[str, Callable[[dict[str, object]], str], str]] = {
    "csv": (",".join(record(0)) + "\n", lambda values: ",".join(map(str, values.values())) + "\n", ""),
    "jsonl": ("", lambda values: json.dumps(values) + "\n", ""),
    "json": ("[", lambda values: json.dumps(values) + ",", json.dumps(record(0)) + "]"),
    "xml": ("<rows>", as_xml, "</rows>"),
}


def file_of(suffix: str, rows: int, size: int = 0) -> bytes:
    start, write, end = WRITERS[suffix]
    body = "".join(write(record(number)) for number in range(rows)).encode()
    return start.encode() + body * max(size // len(body), 1) + end.encode()


def seconds_to_scan(data: bytes, suffix: str, times: int) -> float:
    file, entry = io.BytesIO(data), FileEntry(f"file.{suffix}", len(data))
    read_tables(file, entry)
    start = time.process_time()
    for _ in range(times):
        read_tables(file, entry)
    return (time.process_time() - start) / times


def megabytes_a_second(data: bytes, suffix: str) -> float:
    file = io.BytesIO(data)
    (table,) = read_tables(file, FileEntry(f"file.{suffix}", len(data)))
    next(read_rows(file, table))
    start = time.process_time()
    for _ in read_rows(file, table):
        pass
    return len(data) / MB / (time.process_time() - start)


def main() -> None:
    for suffix in WRITERS:
        small = seconds_to_scan(file_of(suffix, 40), suffix, 500)
        medium, large = (seconds_to_scan(file_of(suffix, 1000, size * MB), suffix, 30) for size in (1, 100))
        print(f"{suffix}: 40 rows in {small * 1e6:.0f} µs of CPU (goal: 300)")
        print(f"{suffix}: 100 MB in {large * 1e3:.1f} ms (goal: that of 1 MB, {medium * 1e3:.1f} ms)")
        print(f"{suffix}: rows at {megabytes_a_second(file_of(suffix, 1000, 20 * MB), suffix):.0f} MB/s")
    wide = ",".join(f"gene_{number}" for number in range(20_000)) + "\n" + ("0.125," * 19_999 + "1\n") * 50
    print(f"csv: 20,000 columns in {seconds_to_scan(wide.encode(), 'csv', 1):.2f} s (goal: under 10)")


if __name__ == "__main__":
    main()
