"""The commands that read a dataset's rows."""

import signal
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click
import msgspec

from catalog_gui.cli.options import catalog_of, json_option, scan_options
from catalog_gui.cli.output import follow, print_json, print_table, say, warn, write_output
from catalog_gui.content.account import Account, Unread
from catalog_gui.content.jobs import WORKERS, result_rows
from catalog_gui.content.profile.figures import ColumnProfile, Profile, figure_text
from catalog_gui.content.sensitive.tags import MASK
from catalog_gui.formats.treatment import Treatment
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError, WrongCall

_WIDEST_FIGURE = 26
_MOST_ROWS_PRINTED = 10_000


@click.command()
@click.argument("source")
@click.argument("dataset")
@json_option
@click.option("--sample", type=click.IntRange(min=1), metavar="ROWS", help="Read at most this many rows.")
@click.option("--unmask", is_flag=True, help="Show the values of masked columns.")
@scan_options
def profile(
    source: str,
    dataset: str,
    as_json: bool,
    sample: int | None,
    unmask: bool,
    overrides: Mapping[str, object],
) -> None:
    """Show statistics of each column of DATASET, a name or an id, over all of its rows."""
    WORKERS.warm_up()
    from catalog_gui.workspace.contents import rows

    workspace = catalog_of(source, overrides)
    subject = workspace.dataset_named(dataset)
    result = follow(rows.profile(workspace, subject, sample, unmask=unmask)).titled(subject.fields)
    masked = frozenset(column.name for column in result.columns if column.masked and not unmask)
    if as_json:
        print_json(_profile_json(subject, result, masked))
    else:
        headers = ("Column", "Type", "Nulls", "Distinct", "Min", "Max", "Sensitive")
        print_table(headers, (_table_row(column, column.name in masked) for column in result.columns))
        say()
        say(f"{result.coverage}.")
    _tell(result.account)
    if workspace.catalog_file and (corrections := rows.type_corrections(workspace, subject, result)):
        names = ", ".join(edit.field[0] for edit in corrections)
        try:
            workspace.edit_notes(corrections)
            warn(f"The catalog now has the type that all rows need for: {names}.")
        except UserError as error:  # The figures are right though the catalog is read-only.
            warn(f"The type of {names} was not corrected: {error}")


@click.command()
@click.argument("source")
@click.argument("dataset")
@click.argument("out", type=Path)
@click.option("--unmask", is_flag=True, help="Include masked columns.")
@click.option("--verbatim", is_flag=True, help="In CSV, leave text that looks like a formula as it is.")
@scan_options
def extract(
    source: str, dataset: str, out: Path, unmask: bool, verbatim: bool, overrides: Mapping[str, object]
) -> None:
    """Write the rows of all of DATASET's files to OUT, a .parquet or .csv file. --date picks one day's."""
    WORKERS.warm_up()
    from catalog_gui.workspace.contents import rows
    from catalog_gui.workspace.settings import resolved_date

    rows.require_extract_suffix(out)
    date = resolved_date(str(overrides["date"])) if overrides.get("date") else None
    # All days are scanned, so that the dataset has the same name and columns whichever day is asked for.
    workspace = catalog_of(source, {key: value for key, value in overrides.items() if key != "date"})
    try:
        subject = workspace.dataset_named(dataset)
    except UserError:
        if date is None or workspace.catalog_file:
            raise
        # `scan --date` may have shown the day's files under a name of their own.
        workspace = catalog_of(source, overrides)
        subject = workspace.dataset_named(dataset)
    with _cancelled_by_termination():
        result = follow(rows.extract(workspace, subject, out, date, unmask=unmask, verbatim=verbatim))
    say(result.summary(out))
    _tell(result.account)
    ways = (
        "--unmask includes what is masked" if result.account.masked else "",
        "--verbatim leaves formulas as they are" if result.account.defused else "",
    )
    if any(ways):
        warn("; ".join(filter(None, ways)) + ".")


@click.command()
@click.argument("source")
@click.argument("sql")
@json_option
@click.option("--out", type=Path, metavar="FILE", help="Write the result to a .parquet or .csv file.")
@click.option("--unmask", is_flag=True, help="Let the query see masked columns.")
@click.option("--verbatim", is_flag=True, help="In CSV, leave text that looks like a formula as it is.")
@scan_options
def query(
    source: str,
    sql: str,
    as_json: bool,
    out: Path | None,
    unmask: bool,
    verbatim: bool,
    overrides: Mapping[str, object],
) -> None:
    """Run one SELECT, in DuckDB's SQL, with each dataset as a table of its name."""
    WORKERS.warm_up()
    from catalog_gui.workspace.contents import queries, rows

    if out and as_json:
        raise WrongCall("--json prints the result and --out writes it; give one of them.")
    if out:
        rows.require_extract_suffix(out)
    workspace = catalog_of(source, overrides)
    with _cancelled_by_termination():
        result = follow(queries.run_query(workspace, sql, unmask=unmask))
        if out:
            say(" ".join(follow(queries.save_result(workspace, result, out, verbatim=verbatim))))
    remarks = [remark.sentence for remark in result.remarks()]
    if not out:
        names = [column.name for column in result.held.table.columns]
        with closing(WORKERS.stream(partial(result_rows, result.held, as_json=as_json))) as steps:
            pieces = (step for step in steps if isinstance(step, bytes | list))
            if as_json:
                _print_result({"columns": names, "exact": result.exact, "remarks": remarks}, pieces)
            else:
                _print_result_table(names, pieces, result.held.table.rows)
    for remark in remarks:
        warn(remark)
    if any(account.masked for account in result.accounts.values()):
        warn("--unmask includes what is masked.")


def _print_result(head: dict[str, object], pieces: Iterator[Any]) -> None:
    """Piece by piece, since the rows may not fit in memory."""
    write_output(msgspec.json.format(msgspec.json.encode(head), indent=2)[:-2] + b',\n  "rows": [')
    for number, piece in enumerate(pieces):
        write_output((b",\n    " if number else b"\n    ") + piece)
    write_output(b"\n  ]\n}\n")


def _print_result_table(names: list[str], pieces: Iterator[Any], rows: int) -> None:
    print_table(names, islice(chain.from_iterable(pieces), _MOST_ROWS_PRINTED))
    if rows > _MOST_ROWS_PRINTED:
        warn(f"These are the first {_MOST_ROWS_PRINTED:,} of {rows:,} rows; --json or --out gives all.")


@contextmanager
def _cancelled_by_termination() -> Iterator[None]:
    """As by Ctrl+C, so that the temporary file goes."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _tell(account: Account) -> None:
    for remark in account.remarks():
        warn(remark.sentence)


def _table_row(column: ColumnProfile, masked: bool) -> tuple[str, ...]:
    figures = column.figures
    ends = (MASK if masked else figure_text(end, _WIDEST_FIGURE) for end in (figures.min, figures.max))
    sensitive = column.suspicion.kind if column.suspicion else ""
    return (
        column.shown_name,
        column.type_text,
        f"{figures.nulls:,}",
        f"{figures.distinct:,}",
        *ends,
        sensitive,
    )


def _profile_json(dataset: Dataset, result: Profile, masked: frozenset[str]) -> dict[str, object]:
    account = result.account
    missing = defaultdict(list)
    for each in account.treated:
        if each.treatment is Treatment.MISSING:
            missing[each.column].append({"value": each.mark, "rows": each.count})
    return {
        "id": dataset.id,
        "dataset": dataset.name,
        "rows": result.rows,
        "files": result.files,
        "exact": result.exact,
        "unread": [
            *account.unread,
            *(Unread(path, "the scan could not read it") for path in account.unscanned),
        ],
        "changed": account.changed,
        "questions": [{"id": question.id, "message": question.message} for question in account.questions],
        "left_out": {
            **{f"{kind.replace('-', '_')}s": count for kind, count in account.left_out.items()},
            "copies": account.copies,
        },
        "mended": account.count(Treatment.MENDED),
        "ragged": account.count(Treatment.RAGGED),
        "damaged": account.count(Treatment.DAMAGED),
        "remarks": [remark.sentence for remark in account.remarks()],
        "fields": [
            {**_column_json(column, column.name in masked), "read_as_missing": missing[column.name]}
            for column in result.columns
        ],
    }


def _column_json(column: ColumnProfile, masked: bool) -> dict[str, object]:
    figures = column.figures.without_values() if masked else column.figures
    return {
        "name": column.shown_name,
        "type": column.type,
        "scanned_type": column.scanned_type,
        "nulls": figures.nulls,
        "empty": figures.blanks,
        "nan": figures.not_numbers,
        "other": figures.other,
        "distinct": figures.distinct,
        "min": figures.min,
        "max": figures.max,
        "mean": figures.mean,
        "commonest": [{"value": value, "rows": rows} for value, rows in figures.commonest],
        "histogram": figures.histogram,
        "sensitive": column.suspicion and column.suspicion.kind,
        "masked": masked,
    }
