"""Commands that write a catalog out, take notes back in, and make the sample lake."""

from pathlib import Path

import click

from catalog_gui.cli.options import catalog_argument, catalog_of, opened, scan_options
from catalog_gui.cli.output import follow, print_table, say, warn
from catalog_gui.exports.targets import TARGETS, target_for
from catalog_gui.exports.text import one_line


@click.command()
@click.argument("source")
@click.argument("out", type=Path)
@click.option(
    "--format",
    "format_name",
    type=click.Choice([target.name for target in TARGETS], case_sensitive=False),
    help="What to write. By default the name of OUT decides.",
)
@click.option(
    "--dataset",
    "datasets",
    multiple=True,
    metavar="DATASET",
    help="Only this dataset, by name or id. Repeat it for more.",
)
@scan_options
def export(
    source: str, out: Path, format_name: str | None, datasets: tuple[str, ...], overrides: dict[str, object]
) -> None:
    """Write the catalog for colleagues or for another tool.

    SOURCE is a catalog file, or a folder or bucket to scan first.
    """
    from catalog_gui.workspace.exporting import export_catalog

    target = target_for(out, format_name)
    workspace = catalog_of(source, overrides)
    selection = [workspace.dataset_named(name) for name in datasets]
    exported = follow(export_catalog(workspace.catalog, workspace.catalog_file, out, target, selection))
    for left_out in exported.left_out:
        warn(one_line(f"Left out {left_out.dataset.name}: {left_out.reason}."))
    if exported.advice:
        warn(exported.advice)
    say(exported.summary)


@click.command("import-notes")
@catalog_argument
@click.argument("dictionary", type=Path)
@click.option("--overwrite", is_flag=True, help="Settle conflicts in the workbook's favour.")
def import_notes(catalog: Path, dictionary: Path, overwrite: bool) -> None:
    """Take notes back from an exported, then edited, data dictionary.

    A note that was changed in the catalog too is shown as a conflict, and stays as it is.
    """
    from catalog_gui.store.notes.findings import conflict_finding
    from catalog_gui.workspace.dictionary_import import plan_import

    workspace = opened(catalog)
    plan = follow(plan_import(workspace.catalog, workspace.log.by_id, dictionary))
    if overwrite:
        plan = plan.settling(set(plan.conflicts))
    workspace.edit_notes(plan.edits)
    say(plan.summary)
    if plan.conflicts:
        rows = [(each.subject, each.edit.key, each.in_catalog, each.in_workbook) for each in plan.conflicts]
        print_table(("Conflict", "Note", "In the catalog", "In the workbook"), rows)
        say("Run again with --overwrite to take the workbook's side.")
    for conflict in workspace.catalog.conflicts:
        say(conflict_finding(conflict).message)
    for skipped in plan.skipped:
        say(f"Skipped {skipped.subject} ({skipped.cell}): {skipped.reason}.")


@click.command()
@click.argument("folder", type=Path)
@click.option(
    "--scale",
    type=click.IntRange(1, 10_000),
    default=1,
    metavar="N",
    help="Write N times as many files, for benchmarks.",
)
@click.option("--bad-day", is_flag=True, help="Add to the sample lake in FOLDER a day that fails `check`.")
def sample(folder: Path, scale: int, bad_day: bool) -> None:
    """Write the sample lake into a new or empty FOLDER."""
    from catalog_gui.workspace.sample import deliver_a_bad_day, write_sample

    if bad_day:
        deliver_a_bad_day(folder)
        say("Added one more day of orders and returns.")
        return
    follow(write_sample(folder, scale))
    say(f"Wrote the sample lake to {click.format_filename(folder)}.")
