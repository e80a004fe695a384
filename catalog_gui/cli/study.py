from collections.abc import Mapping

import click

from catalog_gui.cli.options import catalog_of, scan_options
from catalog_gui.cli.output import follow, print_json, printable
from catalog_gui.exports.catalog_json import catalog_json
from catalog_gui.model.wording import counted
from catalog_gui.workspace.studying import Study


@click.command()
@click.argument("source")
@click.option("--dataset", "names", multiple=True, help="Read only this dataset, a name or an id.")
@click.option("--json", "as_json", is_flag=True, help="Print the catalog's JSON instead of a summary.")
@click.option("--all-rows", is_flag=True, help="Read datasets of over 1 GB whole, and not a sample.")
@click.option("--again", is_flag=True, help="Read datasets again, even those that look unchanged.")
@scan_options
def study(
    source: str,
    names: tuple[str, ...],
    as_json: bool,
    all_rows: bool,
    again: bool,
    overrides: Mapping[str, object],
) -> None:
    """Read the rows of every dataset in SOURCE. Given a catalog, save what they tell."""
    workspace = catalog_of(source, overrides)
    only = {workspace.dataset_named(name).id for name in names} if names else None
    work = Study(workspace, only, all_rows=all_rows, again=again)
    catalog = follow(work.run())
    for dataset in catalog.datasets:
        if dataset.studied and dataset.studied.problem:
            click.echo(printable(f"{dataset.name}: {dataset.studied.problem}"), err=True)
    if as_json:
        print_json(catalog_json(catalog))
    else:
        click.echo(f"Read {counted(work.read, 'dataset')}.")
