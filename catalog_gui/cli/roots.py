"""The commands for a catalog of several roots."""

from pathlib import Path

import click

from catalog_gui.cli.options import catalog_argument, json_option, opened, scan_options
from catalog_gui.cli.output import print_json, print_table, say
from catalog_gui.model.wording import counted, encodable


@click.command()
@catalog_argument
@json_option
def roots(catalog: Path, as_json: bool) -> None:
    """List the roots of CATALOG."""
    found = opened(catalog).catalog
    listed = [(root, len(found.within(root.key).datasets)) for root in found.roots]
    if as_json:
        entries = (
            {"name": root.name, "address": encodable(root.address), "datasets": count, "away": root.away}
            for root, count in listed
        )
        print_json({"roots": list(entries)})
    else:
        rows = ((root.name, root.address, f"{count:,}", root.condition) for root, count in listed)
        print_table(("Root", "Address", "Datasets", "State"), rows)


@click.command("add-root")
@catalog_argument
@click.argument("root")
@click.option("--name", help="What to call it. The default is its folder's or its bucket's name.")
@scan_options
def add_root(catalog: Path, root: str, name: str | None, overrides: dict[str, object]) -> None:
    """Add ROOT, a folder, a data file or a bucket, to CATALOG. The scan options are saved for it alone."""
    added = opened(catalog).add_root(root, name, overrides)
    say(f"Added {added.address} as {added.name}. Scan the catalog to find its datasets.")


@click.command("remove-root")
@catalog_argument
@click.argument("name")
def remove_root(catalog: Path, name: str) -> None:
    """Remove the root NAME from CATALOG. No file is touched, and its notes are kept as orphans."""
    workspace = opened(catalog)
    before = workspace.catalog
    workspace.remove_root(name)
    datasets = counted(len(before.datasets) - len(workspace.catalog.datasets), "dataset")
    notes = len(workspace.catalog.orphans) - len(before.orphans)
    kept = f" Adding it again brings back its {counted(notes, 'note')}." if notes > 0 else ""
    say(f"Removed {name}, with its {datasets}.{kept}")
