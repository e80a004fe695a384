"""Scores delimited text against two public sets, with DuckDB beside it. docs/accuracy.md has the method.

python -m benchmarks.public_sets [--csvsniffer CHECKOUT] [--pollock CHECKOUT] [--quiet]
"""

import argparse
import csv
import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import duckdb

from benchmarks.readings import open_duckdb
from catalog_gui.formats.registry import read_rows, read_tables
from catalog_gui.model.dialect import DelimitedDialect
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry

CSVSNIFFER_SETS = {
    "CSV": "POLLOCK-dialect_annotations.txt",
    "W3C-CSVW": "W3C-CSVW-dialect_annotations.txt",
    "CSV_Wrangling": "CCSV-manual_Dialect_Annotation.txt",
}
CHARACTERS = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "vslash": "|",
    "space": " ",
    "nsign": "#",
    "doublequote": '"',
    "singlequote": "'",
}

Facts = dict[str, object]
Case = tuple[Path, Facts]


class Measure(NamedTuple):
    title: str
    facts: tuple[str, ...]


DIALECT = Measure("CSVsniffer: delimiter and quote", ("delimiter", "quote"))
ROWS = Measure("Pollock: delimiter, header or none, rows", ("delimiter", "has_header", "rows"))
LINES = Measure("Pollock: also the lines of preamble and header", (*ROWS.facts, "preamble", "header_lines"))


def csvsniffer_cases(checkout: Path) -> Iterator[Case]:
    for folder, annotations in CSVSNIFFER_SETS.items():
        lines = (checkout / "python/ground truth" / annotations).read_text(encoding="utf-8").splitlines()
        for row in csv.DictReader(lines[1:], delimiter="|"):
            if (path := checkout / "python" / folder / row["file_name"]).exists():
                yield (
                    path,
                    {"delimiter": CHARACTERS[row["fields_delimiter"]], "quote": CHARACTERS[row["quotechar"]]},
                )


def pollock_cases(checkout: Path) -> Iterator[Case]:
    sample = checkout / "survey_sample"
    for path in sorted((sample / "csv").iterdir()):
        stated = json.loads((sample / "parameters" / f"{path.name}_parameters.json").read_bytes())
        with open(sample / "clean" / path.name, encoding="utf-8", errors="replace", newline="") as clean:
            filled = [any(cell.strip() for cell in row) for row in csv.reader(clean)][
                1:
            ]  # Below its one header.
        header_lines = int(stated["header_lines"])
        facts = {
            "delimiter": stated["delimiter"] or ",",
            "has_header": header_lines > 0,
            "rows": {sum(filled), len(filled)},  # With its empty rows, or without.
            "preamble": int(stated["preamble_lines"]),
            "header_lines": header_lines,
        }
        yield path, facts


def program_facts(path: Path, count_rows: bool) -> Facts:
    """Those of the file's largest table. A file that is refused has none."""
    try:
        with open(path, "rb") as file:
            tables = read_tables(file, FileEntry(path.name, path.stat().st_size))
        table = max(tables, key=lambda each: each.row_count or each.row_estimate or 0)
        if not isinstance(dialect := table.dialect, DelimitedDialect):
            return {}
        rows = table.row_count
        if count_rows and rows is None:
            with open(path, "rb") as file:
                rows = sum(batch.num_rows for batch in read_rows(file, table))
    except Unreadable:
        return {}
    return _facts(dialect.delimiter, dialect.quote, dialect.skip_rows, dialect.header_rows, rows)


def duckdb_facts(path: Path, count_rows: bool) -> Facts:
    with open_duckdb() as database:
        try:
            sniff = "SELECT Delimiter, Quote, SkipRows, HasHeader FROM sniff_csv(?)"
            [(delimiter, quote, preamble, has_header)] = database.execute(sniff, [str(path)]).fetchall()
            rows = None
            if count_rows:
                [(rows,)] = database.execute("SELECT count(*) FROM read_csv(?)", [str(path)]).fetchall()
        except (duckdb.Error, UnicodeDecodeError):
            return {}
    return _facts(delimiter, None if quote in ("(empty)", "\0") else quote, preamble, int(has_header), rows)


def _facts(delimiter: str, quote: str | None, preamble: int, header_lines: int, rows: int | None) -> Facts:
    return {
        "delimiter": delimiter,
        "quote": quote or '"',  # CSVsniffer's labels say "doublequote" of a file that has no quotes.
        "preamble": preamble,
        "header_lines": header_lines,
        "has_header": header_lines > 0,
        "rows": rows,
    }


def wrong_facts(wanted: Facts, found: Facts) -> list[str]:
    return [
        fact
        for fact, value in wanted.items()
        if found.get(fact) not in (value if isinstance(value, set) else {value})
    ]


def score(cases: list[Case], measures: list[Measure], quiet: bool) -> None:
    readers: dict[str, Callable[[Path, bool], Facts]] = {
        "Catalog Explorer": program_facts,
        "DuckDB": duckdb_facts,
    }
    right: Counter[tuple[Measure, str]] = Counter()
    for path, wanted in cases:
        for name, read in readers.items():
            found = read(path, "rows" in wanted)
            wrong = wrong_facts(wanted, found)
            right.update((measure, name) for measure in measures if set(wrong).isdisjoint(measure.facts))
            if wrong and read is program_facts and not quiet:
                faults = "; ".join(f"{fact} {found.get(fact)!r}, not {wanted[fact]!r}" for fact in wrong)
                print(f"{path}: {faults if found else 'not read as delimited text'}")
    for measure in measures:
        scores = ", ".join(f"{name} {right[measure, name]}" for name in readers)
        print(f"{measure.title}, of {len(cases)}: {scores}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--csvsniffer", type=Path, help="a checkout of ws-garcia/CSVsniffer")
    parser.add_argument("--pollock", type=Path, help="a checkout of HPI-Information-Systems/Pollock")
    parser.add_argument("--quiet", action="store_true", help="print only the totals")
    options = parser.parse_args()
    if not (options.csvsniffer or options.pollock):
        parser.error("name at least one checkout")
    if options.csvsniffer:
        score(list(csvsniffer_cases(options.csvsniffer)), [DIALECT], options.quiet)
    if options.pollock:
        score(list(pollock_cases(options.pollock)), [ROWS, LINES], options.quiet)


if __name__ == "__main__":
    main()
