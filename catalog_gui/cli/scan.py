from collections import Counter
from pathlib import Path

import click

from catalog_gui.cli.options import json_option, scan_options
from catalog_gui.cli.output import follow, print_json, print_table, say, with_notices
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, total_files
from catalog_gui.model.wording import counted, size_text
from catalog_gui.workspace.workspace import Workspace

_LINES_IN_A_SECTION = 20


@click.command()
@click.argument("source")
@json_option
@click.option("--catalog", type=Path, help="Record the scan in this catalog file.")
@click.option("--full", is_flag=True, help="Read every file again, even those that look unchanged.")
@click.option("--root", metavar="NAME", help="Scan only this one of the catalog's roots.")
@scan_options
def scan(
    source: str,
    as_json: bool,
    catalog: Path | None,
    full: bool,
    root: str | None,
    overrides: dict[str, object],
) -> None:
    """Find the datasets in SOURCE: a folder, a data file, a bucket, or a catalog to scan again.

    A bucket starts with s3://, az://, abfss:// or gs://.
    """
    workspace = with_notices(Workspace.open(source, overrides=overrides, catalog_file=catalog, root=root))
    found = follow(workspace.scan(full=full))
    with_notices(workspace)
    if as_json:
        from catalog_gui.exports.catalog_json import catalog_json

        print_json(catalog_json(found))
    else:
        _print_summary(found.with_full_names())


def _print_summary(catalog: Catalog) -> None:
    if catalog.datasets:
        print_table(
            ("Dataset", "Format", "Files", "Fields", "Rows", "Size", "Period", "Path"),
            (_row(catalog, dataset) for dataset in catalog.datasets),
        )
        say()
    _print_section("Questions", [f"{each.id}  {each.message}" for each in catalog.questions])
    findings = [f"{each.name}: {finding.message}" for each in catalog.datasets for finding in each.findings]
    _print_section("Findings", [finding.message for finding in catalog.findings] + findings)
    _print_section(
        "Not read",
        [
            f"{catalog.shown_path(file.root, file.path)}: {file.reason}"
            for file in catalog.unassigned
            if file.takes_notes
        ],
    )
    files = total_files(catalog.datasets)
    summary = f"{counted(len(catalog.datasets), 'dataset')} in {counted(files, 'file')}."
    if kinds := Counter(file.kind for file in catalog.unassigned):
        by_kind = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        summary += f" In no dataset: {by_kind}."
    say(summary)


def _row(catalog: Catalog, dataset: Dataset) -> tuple[str, ...]:
    if dataset.row_count is not None:
        rows = f"{dataset.row_count:,}"
    else:
        rows = "" if dataset.row_estimate is None else f"~{dataset.row_estimate:,}"
    return (
        dataset.name,
        dataset.format,
        f"{len(dataset.files):,}",
        f"{len(dataset.fields):,}",
        rows,
        size_text(dataset.size),
        dataset.period.span() if dataset.period else "",
        catalog.path_of(dataset),
    )


def _print_section(title: str, lines: list[str]) -> None:
    if not lines:
        return
    say(title, bold=True)
    for line in lines[:_LINES_IN_A_SECTION]:
        say(f"  {line}")
    if len(lines) > _LINES_IN_A_SECTION:
        say(f"  and {len(lines) - _LINES_IN_A_SECTION:,} more, which --json lists")
    say()
