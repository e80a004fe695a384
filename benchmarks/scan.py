"""A scan beside the floor, DuckDB and frictionless, on one lake.

.venv/bin/python -m benchmarks.scan [LAKE] [--answer FILE] [--smaller LAKE] [--no-peers]

With no LAKE it scales the sample lake up to about 10,000 files.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import PROGRAM, cost_of, peak_megabytes, report
from catalog_gui.workspace.sample import expected_datasets

PEER = (sys.executable, "-m", "benchmarks.peers")
SAMPLE_SCALE = 42
FILES_FOR_FRICTIONLESS = 200


def scan_of(lake: Path, jobs: int = 2) -> tuple[object, ...]:
    return (*PROGRAM, "scan", lake, "--json", "--jobs", jobs)


def check_answer(found: list[dict], expected: list[list[str]] | None) -> None:
    if expected is None:
        report("Answer", "not checked: give --answer")
    elif sorted(sorted(dataset["files"]) for dataset in found) == sorted(map(sorted, expected)):
        report("Answer", f"all {len(found):,} datasets right")
    else:
        sys.exit("The scan's datasets are not the expected ones.")


def compare_with_peers(lake: Path, datasets: list[dict], cpu: float, scratch: Path) -> None:
    def peer_cpu(peer: str, tables: list[dict]) -> float:
        (scratch / "tables.json").write_text(json.dumps(tables))
        return cost_of((*PEER, peer, lake, scratch / "tables.json")).cpu

    duckdb = peer_cpu("duckdb", datasets)
    report(
        "CPU of DuckDB (CSV, JSON and Parquet only)", f"{duckdb:.1f} s, {duckdb / cpu:.1f} times ours", "5"
    )
    formats = ("csv", "json", "parquet", "excel")
    files = [
        path for each in datasets if each["format"] in formats for path in each["files"] if "!/" not in path
    ]
    subset = random.Random(1).sample(files, min(len(files), FILES_FOR_FRICTIONLESS))
    start_up = peer_cpu("frictionless", [{"files": subset[:1]}])
    each_file = (peer_cpu("frictionless", [{"files": subset}]) - start_up) / (len(subset) - 1)
    scaled = start_up + each_file * len(files)
    figure = f"{scaled:.0f} s, {scaled / cpu:.0f} times ours"
    report(f"CPU of frictionless (scaled from {len(subset)} files)", figure, "100")


def measure(options: argparse.Namespace, scratch: Path) -> None:
    lake, expected = options.lake, None
    if lake is None:
        lake, expected = scratch / "lake", list(expected_datasets(SAMPLE_SCALE).values())
        subprocess.run([*PROGRAM, "sample", lake, "--scale", str(SAMPLE_SCALE)], check=True)
    elif options.answer:
        expected = [dataset["files"] for dataset in json.loads(options.answer.read_bytes())["datasets"]]
    cost_of((*PEER, "floor", lake), tries=1)  # Fills the system's cache.
    floor = cost_of((*PEER, "floor", lake))
    ours = cost_of(scan_of(lake), str(scratch / "catalog.json"))
    catalog = json.loads((scratch / "catalog.json").read_bytes())
    datasets = catalog["datasets"]
    files = len({path for dataset in datasets for path in dataset["files"]}) + len(catalog["unassigned"])
    check_answer(datasets, expected)
    report(f"Scan of {files:,} files with two workers", f"{ours.cpu:.2f} s CPU, {ours.wall:.2f} s wall")
    report(f"CPU against the floor ({floor.cpu:.2f} s)", f"{ours.cpu / floor.cpu:.1f} times", "20 at 100,000")
    alone = cost_of(scan_of(lake, jobs=1)).wall
    report(f"Wall time against one worker ({alone:.2f} s)", f"{alone / ours.wall:.2f} times less", "1.7")
    memory = f"{peak_megabytes(scan_of(lake)):.0f} MB"
    report("Memory of all processes", memory, "450 MB at 100,000, 1 GB at a million")
    if options.smaller:
        smaller = cost_of(scan_of(options.smaller)).cpu
        report(f"CPU against the smaller lake ({smaller:.2f} s)", f"{ours.cpu / smaller:.1f} times", "11")
    report("catalog-gui --help", f"{cost_of((*PROGRAM, '--help')).wall:.2f} s", "0.2 s")
    if not options.no_peers:
        compare_with_peers(lake, datasets, ours.cpu, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("lake", nargs="?", type=Path)
    parser.add_argument("--answer", type=Path, help='the right grouping: {"datasets": [{"files": [...]}]}')
    parser.add_argument("--smaller", type=Path, help="a like lake with a tenth of the files")
    parser.add_argument("--no-peers", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
