import time
from collections.abc import Mapping
from pathlib import Path

import click

from catalog_gui.cli.options import catalog_of, scan_options
from catalog_gui.cli.output import follow, print_json, print_table, say, warn
from catalog_gui.exports.catalog_json import catalog_json
from catalog_gui.exports.targets import CLEANUP, REGISTER
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.schema import walk_fields
from catalog_gui.model.wording import counted, size_text, some_of
from catalog_gui.study.cleanup import cleanup_list, cleanup_summary
from catalog_gui.study.personal_data.register import register_of, register_summary
from catalog_gui.workspace.contents.studying import Study
from catalog_gui.workspace.exporting import export_catalog

_SAMPLED = "It is over 1 GB, so only a sample was read; --all-rows reads it whole."


@click.command()
@click.argument("source")
@click.option("--dataset", "names", multiple=True, help="Read only this dataset, a name or an id.")
@click.option("--json", "as_json", is_flag=True, help="Print the catalog's JSON instead of a summary.")
@click.option("--all-rows", is_flag=True, help="Read datasets of over 1 GB whole, and not a sample.")
@click.option("--again", is_flag=True, help="Read datasets again, even those that look unchanged.")
@click.option("--cleanup", type=Path, metavar="OUT.csv", help="Write the list of copies and old datasets.")
@click.option("--register", type=Path, metavar="OUT.csv", help="Write the register of personal data.")
@scan_options
def study(
    source: str,
    names: tuple[str, ...],
    as_json: bool,
    all_rows: bool,
    again: bool,
    cleanup: Path | None,
    register: Path | None,
    overrides: Mapping[str, object],
) -> None:
    """Read the rows of every dataset in SOURCE. Given a catalog, save what they tell."""
    workspace = catalog_of(source, overrides)
    only = {workspace.dataset_named(name).id for name in names} if names else None
    every = {dataset.id for dataset in workspace.catalog.datasets}
    work = Study(workspace, only, read_whole=every if all_rows else (), again=again)
    catalog = follow(work.run())
    for dataset in catalog.datasets:
        if (studied := dataset.studied) and not studied.is_whole:
            warn(f"{catalog.name_of(dataset)}: {studied.problem or _SAMPLED}")
    if missed := [catalog.name_of(each) for each in catalog.datasets if each.id in work.out_of_reach]:
        advice = "scan the catalog once the files are back, and study again"
        warn(f"Could not reach {some_of(missed)}; {advice}.")
    for path, target in ((cleanup, CLEANUP), (register, REGISTER)):
        if path:
            follow(export_catalog(catalog, workspace.catalog_file, path, target))
    if as_json:
        print_json(catalog_json(catalog))
    else:
        _print_summary(catalog, work)


def _print_summary(catalog: Catalog, work: Study) -> None:
    candidates = cleanup_list(catalog, time.time_ns())
    if copies := [each for each in candidates if each.is_copy]:
        print_table(
            ("Copy", "Space", "Why"), ((each.place, size_text(each.size), each.reason) for each in copies)
        )
        say()
    read = work.read
    studied = sum(each.studied is not None and each.id not in work.out_of_reach for each in catalog.datasets)
    earlier = f"; {studied - read:,} had not changed" if studied > read else ""
    say(f"Read {counted(read, 'dataset')}{earlier}. {cleanup_summary(candidates)}".rstrip())
    fields = (field for dataset in catalog.datasets for _, field in walk_fields(dataset.fields))
    if described := sum(field.description_source is not None for field in fields):
        say(f"Documents describe {counted(described, 'field')}.")
    if entries := register_of(catalog, catalog.datasets):
        say(f"{register_summary(entries)} --register lists them.")
