"""The commands that read a dataset's rows."""

from collections.abc import Mapping
from pathlib import Path

import click

from catalog_gui.cli.options import catalog_of, scan_options
from catalog_gui.cli.output import follow, print_json, print_table, printable
from catalog_gui.content.figures import ColumnProfile, Profile, ambiguity_remark, figure_text
from catalog_gui.content.sensitive.tags import MASK, masked_names
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError

_WIDEST_FIGURE = 26


@click.command()
@click.argument("source")
@click.argument("dataset")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@click.option("--sample", type=click.IntRange(min=1), metavar="ROWS", help="Read at most this many rows.")
@click.option("--unmask", is_flag=True, help="Show the values of columns that are tagged as sensitive.")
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
    from catalog_gui.workspace import rows

    workspace = catalog_of(source, overrides)
    subject = workspace.dataset_named(dataset)
    result = follow(rows.profile(workspace, subject, sample))
    masked = frozenset() if unmask else masked_names(subject.fields)
    if as_json:
        print_json(_profile_json(subject, result, masked))
    else:
        headers = ("Column", "Type", "Nulls", "Distinct", "Min", "Max", "Sensitive")
        print_table(headers, (_table_row(column, column.name in masked) for column in result.columns))
        click.echo(f"\n{result.coverage}.")
    for unread in result.unread:
        _remark(unread.sentence)
    for file in workspace.unreadable_files(subject):
        _remark(f"{file} belongs to the series, but the scan could not read it; its rows are not counted.")
    if result.ambiguous:
        _remark(ambiguity_remark(result.ambiguous))
    if workspace.catalog_file and (corrections := rows.type_corrections(workspace, subject, result)):
        names = ", ".join(edit.field[0] for edit in corrections)
        try:
            workspace.edit_notes(corrections)
            _remark(f"The catalog now has the type that all rows need for: {names}.")
        except UserError as error:  # The figures are right though the catalog is read-only.
            _remark(f"The type of {names} was not corrected: {error}")


@click.command()
@click.argument("source")
@click.argument("dataset")
@click.argument("out", type=Path)
@scan_options
def extract(source: str, dataset: str, out: Path, overrides: Mapping[str, object]) -> None:
    """Write the rows of all of DATASET's files to OUT, a .parquet or .csv file. --date picks one day's."""
    from catalog_gui.content.extract import require_known_suffix
    from catalog_gui.workspace import rows
    from catalog_gui.workspace.settings import resolved_date

    require_known_suffix(out)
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
    result = follow(rows.extract(workspace, subject, out, date))
    click.echo(printable(result.summary(out)))
    for remark in result.remarks():
        _remark(remark)


def _remark(text: str) -> None:
    click.echo(printable(text), err=True)


def _table_row(column: ColumnProfile, masked: bool) -> tuple[str, ...]:
    figures = column.figures
    ends = (MASK if masked else figure_text(end, _WIDEST_FIGURE) for end in (figures.min, figures.max))
    sensitive = column.suspicion.kind if column.suspicion else ""
    return column.name, column.type_text, f"{figures.nulls:,}", f"{figures.distinct:,}", *ends, sensitive


def _profile_json(dataset: Dataset, result: Profile, masked: frozenset[str]) -> dict[str, object]:
    return {
        "id": dataset.id,
        "dataset": dataset.name,
        "rows": result.rows,
        "files": result.files,
        "exact": result.exact,
        "unread": result.unread,
        "fields": [_column_json(column, column.name in masked) for column in result.columns],
    }


def _column_json(column: ColumnProfile, masked: bool) -> dict[str, object]:
    figures = column.figures.without_values() if masked else column.figures
    return {
        "name": column.name,
        "type": column.type,
        "scanned_type": column.scanned_type,
        "nulls": figures.nulls,
        "empty": figures.blanks,
        "nan": figures.not_numbers,
        "distinct": figures.distinct,
        "min": figures.min,
        "max": figures.max,
        "mean": figures.mean,
        "commonest": [{"value": value, "rows": rows} for value, rows in figures.commonest],
        "histogram": figures.histogram,
        "sensitive": column.suspicion and column.suspicion.kind,
        "masked": masked,
    }
