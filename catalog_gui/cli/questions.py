"""Listing a catalog's questions, and answering them."""

from pathlib import Path

import click

from catalog_gui.cli.output import follow, print_json, printable, with_notices
from catalog_gui.exports.catalog_json import question_json
from catalog_gui.model.checks import FailedCheck, acceptance, of_one_delivery, open_failures
from catalog_gui.model.errors import UserError
from catalog_gui.model.wording import counted
from catalog_gui.workspace.answers import answered, given_answers, question_named, taken_back
from catalog_gui.workspace.workspace import Workspace


@click.command()
@click.argument("catalog", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
def questions(catalog: Path, as_json: bool) -> None:
    """List the open questions of CATALOG, the most consequential first, and the answers given so far."""
    found = with_notices(Workspace.open_catalog(catalog)).catalog
    answers = [
        {"id": each.question, "message": each.message, "answer": "yes" if each.yes else "no"}
        for _, each in given_answers(found).values()
    ]
    if as_json:
        print_json({"questions": list(map(question_json, found.questions)), "answers": answers})
        return
    for question in found.questions:
        click.secho(printable(f"{question.id}  {question.message}"), bold=True)
        click.echo(printable(f"  yes: {question.yes_does}"))
        click.echo(printable(f"  no:  {question.no_does}") + "\n")
    for given in answers:
        click.echo(printable(f"{given['id']}  {given['message']} Answered: {given['answer']}."))
    click.echo(f"{counted(len(found.questions), 'open question')}.")


@click.command()
@click.argument("catalog", type=Path)
@click.argument("question")
@click.argument(
    "reply", metavar="yes|no|undo", type=click.Choice(["yes", "no", "undo"], case_sensitive=False)
)
def answer(catalog: Path, question: str, reply: str) -> None:
    """Answer QUESTION, named by its id. The answer holds for later scans, until `undo` takes it back.

    With the id of a failed check, `yes` accepts that delivery.
    """
    workspace = with_notices(Workspace.open_catalog(catalog))
    if failures := _failures_meant(workspace, question):
        workspace.edit_notes(acceptance(failures, reply == "yes"))
        click.echo("The delivery is accepted." if reply == "yes" else "The failure stands.")
        return
    root, given = given_answers(workspace.catalog).get(question, ("", None))
    yes = reply == "yes"
    if reply == "undo":
        if given is None:
            raise UserError(f"No answered question has the id {question}.")
        follow(workspace.apply_settings(taken_back(workspace.at(root).settings, question), root))
        click.echo("The answer is taken back.")
        return
    if given and given.yes == yes:
        click.echo("That answer is saved already.")
        return
    if given:
        follow(workspace.apply_settings(taken_back(workspace.at(root).settings, question), root))
    asked = question_named(workspace.catalog, question)
    follow(workspace.apply_settings(answered(workspace.catalog, asked, yes), asked.root))
    click.echo(printable(f"Saved. {asked.yes_does if yes else asked.no_does}"))


def _failures_meant(workspace: Workspace, id: str) -> list[FailedCheck]:
    """All of one delivery, whether it is accepted or not."""
    found = workspace.keeper.ledger.failures
    for among in (workspace.catalog.failures, open_failures(found, workspace.catalog.datasets, ()), found):
        for failure in (each for each in among if each.id == id):
            return of_one_delivery(failure, among)
    return []
