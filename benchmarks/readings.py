"""What this program and DuckDB make of one file, in one shape, for the scripts that score real files."""

import io
import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

DUCKDB_READERS = {
    ".csv": "read_csv",
    ".tsv": "read_csv",
    ".txt": "read_csv",
    ".dat": "read_csv",
    ".json": "read_json",
}
DUCKDB_TYPES = {
    "BOOLEAN": "boolean",
    "BIGINT": "integer",
    "UBIGINT": "integer",
    "HUGEINT": "integer",
    "DOUBLE": "float",
    "DATE": "date",
    "TIME": "time",
    "TIMESTAMP": "timestamp",
    "STRUCT": "struct",
    "MAP": "map",
}
QUOTED_NAME = re.compile("“(.*?)”")
# These tell how sheets were grouped, not how one was read.
GROUPING_FINDINGS = {"same-schema", "missing-periods", "missing-parts", "repeated-period", "stopped-feed"}


class FoundColumn(NamedTuple):
    name: str
    types: set[str]  # The sample's, and that of a full read.


class Notice(NamedTuple):
    """A reading question, or a finding that warns."""

    message: str
    field: str | None
    is_question: bool


@dataclass
class FoundTable:
    sheet: str | None
    columns: list[FoundColumn]
    rows: int | None
    notices: list[Notice] = field(default_factory=list)


@dataclass
class Outcome:
    tables: list[FoundTable]
    refusal: str | None = None  # Why a file that is taken for data gave no table, or no rows.


@contextmanager
def scratch_home() -> Iterator[Path]:
    """Keeps the user's own data folder out of it."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["CATALOG_GUI_HOME"] = home
        yield Path(home)


def run_program(*arguments: object) -> tuple[str | None, str]:
    """A command's output (None if it failed) and errors. It runs in this process, to import only once."""
    from catalog_gui.__main__ import main

    output, errors = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(output), redirect_stderr(errors):
        status = main(list(map(str, arguments)))
    return None if status else output.buffer.getvalue().decode(), errors.buffer.getvalue().decode().strip()


def read_with_program(path: Path) -> Outcome:
    """Scans the file alone, so that no other file is grouped with it, and profiles what was only sampled."""
    output, errors = run_program("scan", path, "--json", "--jobs", 1)
    if output is None:
        return Outcome([], errors)
    scan = json.loads(output)
    refusals = (
        entry["reason"] for entry in scan["unassigned"] if entry["kind"] in ("unreadable", "unsupported")
    )
    outcome = Outcome([], next(refusals, None))
    for dataset in scan["datasets"]:
        columns = [FoundColumn(each["name"], {each["type"]}) for each in dataset["fields"]]
        table = FoundTable(dataset["sheet"], columns, dataset["row_count"], _notices(scan, dataset))
        outcome.tables.append(table)
        if table.rows is None:
            output, errors = run_program("profile", path, dataset["id"], "--json", "--jobs", 1)
            if output is None:
                outcome.refusal = errors
            else:
                _add_profile(table, json.loads(output))
    # Release 1.0.0 neither joins sheets nor asks questions.
    if "questions" in scan and any(dataset["format"] == "excel" for dataset in scan["datasets"]):
        outcome.tables = _sheets_apart(path, outcome.tables)
    return outcome


def _sheets_apart(path: Path, datasets: list[FoundTable]) -> list[FoundTable]:
    """A scan doesn't say which sheets it joined, so the reader does. Each keeps only its own questions."""
    from catalog_gui.formats.registry import read_tables
    from catalog_gui.model.files import FileEntry

    with path.open("rb") as file:
        tables = read_tables(file, FileEntry(path.name, path.stat().st_size))
    if sum(table.row_count or 0 for table in tables) != sum(dataset.rows or 0 for dataset in datasets):
        return datasets
    # A sheet's further tables have its name too, so the first of each is kept.
    alone = {(dataset.sheet, dataset.rows): dataset for dataset in reversed(datasets)}
    asked = [notice for dataset in datasets for notice in dataset.notices if notice.is_question]

    def is_from(table, notice: Notice) -> bool:
        patterns = (".*".join(map(re.escape, re.split(r"\{\w+\}", doubt.asks))) for doubt in table.doubts)
        return any(re.match(pattern, notice.message, re.DOTALL) for pattern in patterns)

    def sheet_of(table) -> FoundTable:
        columns = [FoundColumn(each.name, {each.type.value}) for each in table.schema.fields]
        of_dataset = (
            each for dataset in datasets if dataset.sheet == table.sheet for each in dataset.notices
        )
        notices = [each for each in asked if is_from(table, each)] + [
            each for each in of_dataset if each.is_question and not any(is_from(one, each) for one in tables)
        ]
        return FoundTable(table.sheet, columns, table.row_count, notices)

    return [alone.get((table.sheet, table.row_count)) or sheet_of(table) for table in tables]


def _notices(scan: dict, dataset: dict) -> list[Notice]:
    names = {each["name"] for each in dataset["fields"]}

    def column_asked_about(message: str) -> str | None:
        return next((name for name in QUOTED_NAME.findall(message)[:1] if name in names), None)

    questions = [
        Notice(each["message"], column_asked_about(each["message"]), is_question=True)
        for each in scan.get("questions", ())
        if each["kind"] == "reading" and dataset["id"] in each["datasets"]
    ]
    return questions + [
        Notice(each["message"], each.get("field"), is_question=False)
        for each in dataset["findings"]
        if each["kind"] not in GROUPING_FINDINGS and each.get("severity") != "info"
    ]


def _add_profile(table: FoundTable, profile: dict) -> None:
    table.rows = profile["rows"]
    scanned = dict(table.columns)
    table.columns = [
        FoundColumn(each["name"], {each["type"], *scanned.get(each["name"], ())})
        for each in profile["fields"]
    ]


def open_duckdb():
    import duckdb

    return duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    )


def read_with_duckdb(path: Path) -> Outcome | None:
    """With its defaults. None for a format that it reads only with a downloaded extension."""
    import duckdb

    if not (reader := DUCKDB_READERS.get(path.suffix.lower())):
        return None
    with open_duckdb() as database:
        try:
            described = database.execute(f"DESCRIBE FROM {reader}(?)", [str(path)]).fetchall()
            [(rows,)] = database.execute(f"SELECT count(*) FROM {reader}(?)", [str(path)]).fetchall()
        except (
            duckdb.Error,
            UnicodeDecodeError,
        ) as error:  # Its messages may quote bytes that are not UTF-8.
            return Outcome([], str(error).splitlines()[0])
    columns = [FoundColumn(name, {_our_type(kind)}) for name, kind, *_ in described]
    return Outcome([FoundTable(None, columns, rows)])


def _our_type(duckdb_type: str) -> str:
    if duckdb_type.endswith("]"):
        return "list"
    return DUCKDB_TYPES.get(duckdb_type.replace("(", " ").split()[0], "string")
