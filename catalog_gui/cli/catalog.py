"""The commands that work on a catalog file."""

from pathlib import Path

import click
import msgspec

from catalog_gui.cli.options import catalog_argument, json_option, opened
from catalog_gui.cli.output import follow, print_json, print_table, say, warn
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.history import Change, Outcome
from catalog_gui.model.notes import PROPERTY_PREFIX, NoteEdit, file_subject
from catalog_gui.model.schema import FieldPath, FieldType
from catalog_gui.model.titles import renaming, titled_path
from catalog_gui.model.wording import counted
from catalog_gui.store.notes.findings import conflict_finding
from catalog_gui.store.search import SearchIndex
from catalog_gui.workspace.history import duration_text, local_time, outcome_text
from catalog_gui.workspace.lookup import field_named, unread_files_at
from catalog_gui.workspace.workspace import Workspace

_BREAKING_CHANGE = 3


@click.command()
@catalog_argument
@json_option
@click.option("--check", is_flag=True, help="Exit with 3 if a change is breaking.")
@click.option("--from", "first", type=int, metavar="SCAN", help="The earlier scan, as history numbers it.")
@click.option("--to", "last", type=int, metavar="SCAN", help="The later scan. The default is the last.")
def diff(catalog: Path, as_json: bool, check: bool, first: int | None, last: int | None) -> int:
    """Show what changed between the last two scans of CATALOG, or between any two."""
    workspace = opened(catalog)
    numbers = [scan.number for scan in workspace.scans if scan.outcome is Outcome.COMPLETE]
    if last is None:
        last = max(numbers, default=None)
    if first is None and last is not None:
        first = max((number for number in numbers if number < last), default=last)
    changes = [] if first is None or last is None else workspace.changes_between(first, last)
    breaking = sum(change.breaking for change in changes)
    if as_json:
        names = {state.key: state.name for state in workspace.keeper.saved.states}
        listed = [{**msgspec.structs.asdict(each), "root": names[each.root]} for each in changes]
        print_json({"from": first, "to": last, "changes": listed})
    elif first == last:
        say("No changes: there is no earlier scan to compare with.")
    elif changes:
        print_table(("Dataset", "Change", "Breaking", "Detail"), map(_change_row, changes))
        say()
        say(f"{counted(len(changes), 'change')} from scan {first} to scan {last}, {breaking:,} breaking.")
    else:
        say(f"No changes from scan {first} to scan {last}.")
    if workspace.scans and (newest := workspace.scans[-1]).outcome is not Outcome.COMPLETE:
        warn(f"Scan {newest.number} is left out. {outcome_text(newest)}")
    return _BREAKING_CHANGE if check and breaking else 0


def _change_row(change: Change) -> tuple[str, ...]:
    return change.dataset, change.kind, "yes" if change.breaking else "no", change.message


@click.command()
@catalog_argument
@json_option
def history(catalog: Path, as_json: bool) -> None:
    """List the scans of CATALOG."""
    scans = opened(catalog).scans
    if as_json:
        print_json({"scans": [msgspec.structs.asdict(scan) for scan in scans]})
        return
    rows = (
        (
            scan.number,
            local_time(scan.started),
            duration_text(scan.seconds),
            *(
                f"{count:,}" if scan.outcome is Outcome.COMPLETE else ""
                for count in (scan.files, scan.datasets, scan.changes, scan.breaking)
            ),
            outcome_text(scan),
        )
        for scan in scans
    )
    print_table(("Scan", "Started", "Took", "Files", "Datasets", "Changes", "Breaking", "Outcome"), rows)


@click.command()
@catalog_argument
@click.argument("words", nargs=-1, required=True)
@json_option
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Print only the best N.")
def search(catalog: Path, words: tuple[str, ...], as_json: bool, limit: int | None) -> None:
    """Find the datasets and fields of CATALOG whose names, paths or notes hold all the WORDS."""
    found = opened(catalog).catalog
    hits = [
        {
            "id": hit.dataset.id,
            "dataset": found.name_of(hit.dataset),
            "root": found.root_of(hit.dataset).name,
            "field": ".".join(titled_path(hit.dataset, hit.field)) if hit.field else None,
            "path": found.path_in_root(hit.dataset),
            "description": hit.description,
        }
        for hit in SearchIndex(found).find(words, limit)
    ]
    if as_json:
        print_json({"hits": hits})
    elif hits:
        headers = ("Dataset", "Field", *["Root"] * (len(found.roots) > 1), "Path", "Description")
        print_table(headers, ([hit[header.lower()] for header in headers] for hit in hits))
    else:
        say("Nothing holds all of these words.")


@click.command()
@catalog_argument
@click.argument("dataset")
@click.option("--field", help="Annotate this field instead. Write a nested one as address.city.")
@click.option("--name", metavar="TEXT", help='Rename the --field in the catalog. "" gives it its own again.')
@click.option("--description", metavar="TEXT", help='"" removes it.')
@click.option("--owner", metavar="TEXT", help='"" removes it.')
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Add a tag.")
@click.option("--clear-tags", is_flag=True, help="Remove the tags that it had.")
@click.option("--property", "properties", metavar="NAME=TEXT", multiple=True, help="NAME= removes it.")
@click.option("--status", type=click.Choice([status.value for status in Status]), help="Of a dataset.")
@click.option(
    "--type",
    "kind",
    type=click.Choice([*(kind.value for kind in FieldType), "found"]),
    metavar="TYPE",
    help="Set a field's type. `found` goes back to the files' own.",
)
def annotate(
    catalog: Path,
    dataset: str,
    field: str | None,
    name: str | None,
    description: str | None,
    owner: str | None,
    tags: tuple[str, ...],
    clear_tags: bool,
    properties: tuple[str, ...],
    status: str | None,
    kind: str | None,
) -> None:
    """Save notes on DATASET, a name or an id, or on one of its fields.

    Data that can't be read takes a description and an owner: give the path of its file or folder.
    """
    given: dict[str, str | tuple[str, ...] | None] = {
        "name": name,
        "description": description,
        "owner": owner,
        "tags": tags if tags or clear_tags else None,
        "status": status,
        "type": "" if kind == "found" else kind,
        **dict(map(_property, properties)),
    }
    values = {key: value for key, value in given.items() if value is not None}
    if not values:
        raise WrongCall(
            "There is nothing to save; give --description, --owner, --tag, --property, --status or --type."
        )
    if (status and field is not None) or ((kind or name is not None) and field is None):
        raise WrongCall("--status is for a dataset, and --name and --type for a --field.")
    workspace = opened(catalog)
    try:
        subject = workspace.dataset_named(dataset)
    except UserError:
        if not (files := unread_files_at(workspace.catalog, dataset)):
            raise
        if field is not None or values.keys() - {"description", "owner"}:
            raise WrongCall(f"{dataset} can't be read, so it takes only --description and --owner.") from None
        edits = (
            NoteEdit(file_subject(file.root, file.path), (), key, value)
            for file in files
            for key, value in values.items()
        )
        workspace.edit_notes(list(edits))
        whom = files[0].path if len(files) == 1 else f"each of {len(files):,} files"
        say(f"Saved {counted(len(values), 'note')} on {whom}.")
        return
    path, found = ((), []) if field is None else _field_or_late_column(workspace, subject, field)
    notes = (
        renaming(subject, path, name or "") if key == "name" else NoteEdit(subject.id, path, key, value)
        for key, value in values.items()
    )
    workspace.edit_notes([*found, *notes], add_tags=not clear_tags)
    whom = ".".join((workspace.catalog.name_of(subject), *path))
    say(f"Saved {counted(len(values), 'note')} on {whom}.")


@click.command()
@catalog_argument
@click.argument("other", type=Path, required=False)
@click.option(
    "--undo", is_flag=True, help="Take back the last merge, or the edits that your journal put back."
)
def merge(catalog: Path, other: Path | None, undo: bool) -> None:
    """Take the notes, rules and answers of the catalog OTHER into CATALOG.

    Where both have a text for one note, CATALOG's stays in force until you annotate it again.
    """
    from catalog_gui.workspace.merging import contents

    if undo == (other is not None):
        raise WrongCall("Name the OTHER catalog to merge, or give --undo.")
    workspace = opened(catalog, but=other)
    if other is None:
        intake = workspace.take_back()
        say(f"Took back {contents(intake)}, from {intake.source or 'your journal'}.")
        return
    merged = workspace.merge(other)
    conflicts = [conflict_finding(conflict).message for conflict in workspace.catalog.conflicts]
    for line in (merged.summary, *merged.disagreements, *conflicts):
        say(line)
    if conflicts:
        say("Both texts are kept. To settle on one, save it with annotate, or choose it in the window.")
    if workspace.awaits_scan:
        say("Scan the catalog again, so that its files are read as the new classifiers say.")


def _field_or_late_column(
    workspace: Workspace, dataset: Dataset, name: str
) -> tuple[FieldPath, list[NoteEdit]]:
    """With the note that adds it to the dataset, if only the rows have it."""
    try:
        return field_named(dataset, name), []
    except UserError:
        from catalog_gui.workspace.contents.rows import late_column

        if found := follow(late_column(workspace, dataset, name)):
            return found.field, [found]
        raise


def _property(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.strip()):
        raise WrongCall(f'--property takes NAME=TEXT, as in retention="7 years", and not {text}')
    return PROPERTY_PREFIX + name.strip(), value
