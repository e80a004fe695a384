"""Scores the reading of real files against their labels. docs/accuracy.md has the method.

python -m benchmarks.real_files FOLDER [NAME...] [--duckdb] [--quiet]

FOLDER/labels holds a JSON file for each data file:

    {"file": "files/ports.xlsx", "parts": [
      {"sheet": "Cover", "answers": [[]]},
      {"sheet": "Workings", "unjudged": true},
      {"sheet": "Calls", "answers": [[{"rows": [12, 13], "columns": [
        {"name": "Port", "types": ["string"]},
        {"holds": ["Tonnes", "2023"], "types": ["float", "decimal"]},
        {"optional": true}]}]]}]}

parts        One for each sheet. A text file has one, whose sheet is null.
answers      The accepted readings, each a list of tables. An empty list means no table.
rows         The accepted numbers of data rows.
columns      In order; null if they are not judged.
name, holds  The whole name, or the words that it must hold. With neither, any name is right.
types        The accepted types; any, if absent.
optional     The column may be left out, as an empty one is.

Like sheets that the scan joins into one dataset are judged one by one, if their rows add up to its own.
A JSON object's keys have no order, so they may come in any. An error from DuckDB counts as wrong but asked.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import replace
from enum import Enum
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from benchmarks.readings import (
    DUCKDB_READERS,
    FoundColumn,
    FoundTable,
    Outcome,
    read_with_duckdb,
    read_with_program,
    scratch_home,
)

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
JSON_SUFFIXES = {".json", ".jsonl", ".ndjson", ".geojson"}
FURTHER_TABLE = re.compile(r" \[[^\[\]]*\]$")  # As in "Sheet1 [table 2]".
MISSES_SHOWN = 4


class Verdict(Enum):
    RIGHT = "right"
    NEEDLESS = "right, needless question"
    ASKED = "wrong but asked"
    SILENT = "silently wrong"


class Miss(NamedTuple):
    message: str
    field: str | None = None  # The column whose name or type is wrong.


def letters(name: str) -> str:
    """Names are compared without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def name_fits(label: dict, column: FoundColumn) -> bool:
    if "name" in label:
        return letters(label["name"]) == letters(column.name)
    return all(letters(words) in letters(column.name) for words in label.get("holds", ()))


def column_misses(label: dict, column: FoundColumn) -> list[Miss]:
    if not name_fits(label, column):
        wanted = str(label.get("name") or label["holds"])
        return [Miss(f"{column.name[:60]!r} should be named {wanted[:60]}", column.name)]
    if "types" in label and column.types.isdisjoint(label["types"]):
        found, wanted = "|".join(sorted(column.types)), "|".join(label["types"])
        return [Miss(f"{column.name[:60]!r} is {found}, not {wanted}", column.name)]
    return []


def schema_misses(labels: list[dict], columns: list[FoundColumn]) -> list[Miss]:
    """The fewest misses over the ways to leave optional columns out."""
    optional = sum(label.get("optional", False) for label in labels)
    if not 0 <= len(labels) - len(columns) <= optional:
        names = ", ".join(column.name[:20] for column in columns[:5])
        return [
            Miss(
                f"{len(columns)} columns ({names}), not {len(labels) - optional}{' or more' * bool(optional)}"
            )
        ]
    best: dict[int, list[Miss]] = {0: []}  # By the number of found columns that are accounted for.
    for label in labels:
        after = dict(best) if label.get("optional") else {}
        for used, misses in best.items():
            if used < len(columns):
                taken = misses + column_misses(label, columns[used])
                after[used + 1] = min(after.get(used + 1, taken), taken, key=len)
        best = after
    return best[len(columns)]


def table_misses(label: dict, table: FoundTable) -> list[Miss]:
    wanted = " or ".join(map(str, label["rows"]))
    rows = [] if table.rows in label["rows"] else [Miss(f"{table.rows} rows, not {wanted}")]
    return rows + ([] if label["columns"] is None else schema_misses(label["columns"], table.columns))


def answer_misses(answer: list[dict], tables: list[FoundTable]) -> list[Miss]:
    if len(answer) != len(tables):
        shapes = ", ".join(f"{table.rows} by {len(table.columns)}" for table in tables[:5])
        return [Miss(f"{len(tables)} tables{f' ({shapes})' * bool(tables)}, not {len(answer)}")]
    pair_misses = cache(lambda wanted, found: table_misses(answer[wanted], tables[found]))
    orders = permutations(range(len(tables)))
    return min(
        ([miss for pair in enumerate(order) for miss in pair_misses(*pair)] for order in orders), key=len
    )


def part_misses(part: dict, tables: list[FoundTable]) -> list[Miss]:
    """Against the nearest of the accepted answers."""
    results = [(len(answer) != len(tables), answer_misses(answer, tables)) for answer in part["answers"]]
    return min(results, key=lambda result: (result[0], len(result[1])))[1]


def tables_by_sheet(parts: list[dict], tables: list[FoundTable]) -> dict[str | None, list[FoundTable]]:
    sheets = {part["sheet"].strip(): part["sheet"] for part in parts if part["sheet"]}
    placed = defaultdict(list)
    for table in tables:
        name = table.sheet or ""
        placed[sheets.get(name.strip()) or sheets.get(FURTHER_TABLE.sub("", name).strip())].append(table)
    return placed


def with_keys_in_order(parts: list[dict], table: FoundTable) -> FoundTable:
    """In that of the narrowest labelled table that has them all."""
    labelled = (each["columns"] or () for answer in parts[0].get("answers", ()) for each in answer)
    for names in sorted(([label.get("name") for label in labels] for labels in labelled), key=len):
        if all(column.name in names for column in table.columns):
            return replace(table, columns=sorted(table.columns, key=lambda column: names.index(column.name)))
    return table


def judge(label: dict, outcome: Outcome) -> tuple[Verdict, list[str]]:
    """A file is as good as its worst sheet. A notice about a column that was read right excuses nothing."""
    tables = outcome.tables
    if Path(label["file"]).suffix.lower() in JSON_SUFFIXES:
        tables = [with_keys_in_order(label["parts"], table) for table in tables]
    placed = tables_by_sheet(label["parts"], tables)
    judged = [part for part in label["parts"] if not part.get("unjudged")]
    misses = {part["sheet"]: part_misses(part, placed[part["sheet"]]) for part in judged}
    if placed[None] and all(part["sheet"] is not None for part in label["parts"]):
        misses[None] = [Miss(f"a table of no labelled sheet: {placed[None][0].sheet}")]

    lines = [f"refused: {outcome.refusal}"] if outcome.refusal else []
    silent = asked = False
    for sheet, found in misses.items():
        notices = [notice for table in placed[sheet] for notice in table.notices]
        misread = {None, *(miss.field for miss in found)}
        silent |= bool(found) and not (outcome.refusal or any(notice.field in misread for notice in notices))
        asked |= any(notice.is_question for notice in notices)
        said = [miss.message for miss in found[:MISSES_SHOWN]]
        said += [f"and {len(found) - MISSES_SHOWN} more"] * (len(found) > MISSES_SHOWN)
        said += [f"{'asks' if notice.is_question else 'warns'}: {notice.message}" for notice in notices]
        lines += [f"[{sheet}] {line}" if sheet else line for line in said]
    if any(misses.values()):
        return Verdict.SILENT if silent else Verdict.ASKED, lines
    return Verdict.NEEDLESS if asked else Verdict.RIGHT, lines


def print_totals(totals: dict[str, Counter]) -> None:
    line = "{:<26}{:>6}{:>13}{:>18}{:>17}{:>20}".format
    print("\n" + line("", "files", "right", "wrong but asked", "silently wrong", "needless question"))
    for group, counts in totals.items():
        if files := counts.total():
            right = counts[Verdict.RIGHT] + counts[Verdict.NEEDLESS]
            share, needless = f"{right} ({right / files:.0%})", f"{counts[Verdict.NEEDLESS]} of {right}"
            print(line(group, files, share, counts[Verdict.ASKED], counts[Verdict.SILENT], needless))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds labels/NAME.json and the files that they name")
    parser.add_argument("names", nargs="*", help="only these labels")
    parser.add_argument(
        "--duckdb", action="store_true", help="score DuckDB instead, on the formats that it reads"
    )
    parser.add_argument("--quiet", action="store_true", help="print only the totals")
    options = parser.parse_args()
    folder = options.folder / "labels"
    label_files = [folder / f"{name}.json" for name in options.names] or sorted(folder.glob("*.json"))
    if not label_files:
        parser.error(f"{folder} holds no labels")

    totals = {group: Counter() for group in ("text", "workbooks", "all", "formats that DuckDB reads")}
    with scratch_home():
        for label_file in label_files:
            label = json.loads(label_file.read_text(encoding="utf-8"))
            path = options.folder / label["file"]
            if (outcome := (read_with_duckdb if options.duckdb else read_with_program)(path)) is None:
                continue
            verdict, lines = judge(label, outcome)
            suffix = path.suffix.lower()
            totals["workbooks" if suffix in WORKBOOK_SUFFIXES else "text"][verdict] += 1
            totals["all"][verdict] += 1
            totals["formats that DuckDB reads"][verdict] += suffix in DUCKDB_READERS
            if verdict is not Verdict.RIGHT and not options.quiet:
                print(f"{label_file.stem} {verdict.value}: {path}", *lines, sep="\n    ", flush=True)
    print_totals(totals)


if __name__ == "__main__":
    main()
