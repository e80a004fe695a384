"""Listing a catalog's keys and joins, and confirming, rejecting or adding one."""

from pathlib import Path

import click

from catalog_gui.cli.options import catalog_argument, json_option, opened
from catalog_gui.cli.output import print_json, printable, say
from catalog_gui.exports.catalog_json import relationship_json
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.keys import Join, Link, Standing
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.wording import key_text, match_text

_VERDICTS = {"confirm": Standing.CONFIRMED, "reject": Standing.REJECTED, "undo": None}
_verdict = click.argument(
    "verdict", metavar="|".join(_VERDICTS), type=click.Choice(list(_VERDICTS), case_sensitive=False)
)


@click.command()
@catalog_argument
@click.argument("dataset", required=False)
@json_option
def joins(catalog: Path, dataset: str | None, as_json: bool) -> None:
    """List the keys and joins of CATALOG, or of one DATASET, with the possible and the rejected ones."""
    workspace = opened(catalog)
    book = KeyBook(workspace.catalog)
    ids = [workspace.dataset_named(dataset).id] if dataset else list(book.datasets)
    keys = {id: found for id in ids if (found := book.key(id))}
    listed = book.joins_of(ids[0]) if dataset else book.joins
    if as_json:
        print_json(
            {
                "keys": [
                    {"dataset": id, "fields": k.fields, "standing": k.standing} for id, k in keys.items()
                ],
                "joins": [
                    relationship_json(each) | {"status": each.standing, "why": each.why} for each in listed
                ],
            }
        )
        return
    for id, found in keys.items():
        say(f"Key of {book.datasets[id].name}: {key_text(found)}")
    for each in listed:
        say(_line(book, each))
    if not keys and not listed:
        say("No key or join is known. `study` looks for them.")


@click.command()
@catalog_argument
@click.argument("dataset")
@_verdict
@click.argument("columns", nargs=-1)
def key(catalog: Path, dataset: str, verdict: str, columns: tuple[str, ...]) -> None:
    """Confirm or reject the primary key of DATASET, or name the COLUMNS of another."""
    workspace = opened(catalog)
    book, id = KeyBook(workspace.catalog), workspace.dataset_named(dataset).id
    if not columns:
        if (known := book.key(id)) is None:
            raise WrongCall(f"No key of {dataset} is known; name its columns.")
        columns = known.fields
    workspace.edit_notes(book.judge_key(id, columns, _VERDICTS[verdict]))
    saved = KeyBook(workspace.catalog).key(id)
    say(f"Key of {book.datasets[id].name}: {key_text(saved) if saved else 'none'}")


@click.command()
@catalog_argument
@click.argument("child")
@click.argument("parent")
@_verdict
@click.option(
    "--on",
    "pairs",
    multiple=True,
    metavar="COLUMN[=COLUMN]",
    help="A column of CHILD, and PARENT's if it has another name. Repeat it for a key of several.",
)
def join(catalog: Path, child: str, parent: str, verdict: str, pairs: tuple[str, ...]) -> None:
    """Confirm, reject or add a join, by which rows of CHILD refer to rows of PARENT."""
    workspace = opened(catalog)
    book = KeyBook(workspace.catalog)
    link = _link(book, workspace.dataset_named(child).id, workspace.dataset_named(parent).id, pairs)
    workspace.edit_notes(book.judge_join(link, _VERDICTS[verdict]))
    book = KeyBook(workspace.catalog)
    saved = next((each for each in book.joins if each.link.identity == link.identity), None)
    say(printable(_line(book, saved)) if saved else "The join is removed.")


def _link(book: KeyBook, child: str, parent: str, pairs: tuple[str, ...]) -> Link:
    known = [each.link for each in book.joins if (each.link.child, each.link.parent) == (child, parent)]
    if not pairs:
        if len(known) != 1:
            count = "More than one join" if known else "No join"
            raise WrongCall(
                f"{count} leads from the first dataset to the second; name the columns with --on."
            )
        return known[0]
    if same := [link for link in known if link.fields == pairs]:
        return same[0]
    names = {field.name for field in book.datasets[child].fields}  # A name may hold `=` itself.
    sides = [(pair, pair) if pair in names or "=" not in pair else pair.split("=", 1) for pair in pairs]
    return Link(child, tuple(own for own, _ in sides), parent, tuple(theirs for _, theirs in sides))


def _line(book: KeyBook, join: Join) -> str:
    link = join.link
    sides = f"{book.side(link.child, link.fields)} -> {book.side(link.parent, link.parent_fields)}"
    return f"{sides} ({join.standing}; {match_text(join.match)})"
