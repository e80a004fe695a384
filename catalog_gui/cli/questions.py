"""Listing a catalog's questions, and answering them."""

from pathlib import Path

import click

from catalog_gui.cli.options import catalog_argument, json_option, opened
from catalog_gui.cli.output import follow, print_json, say
from catalog_gui.exports.catalog_json import question_json
from catalog_gui.model.checks import FailedCheck, acceptance, of_one_delivery, open_failures
from catalog_gui.model.errors import UserError
from catalog_gui.model.wording import counted
from catalog_gui.workspace.answers import answered, given_answers, question_named, taken_back
from catalog_gui.workspace.workspace import Workspace


@click.command()
@catalog_argument
@json_option
def questions(catalog: Path, as_json: bool) -> None:
    """List the open questions of CATALOG, the most consequential first, and the answers given so far."""
    found = opened(catalog).catalog
    answers = [
        {"id": each.question, "message": each.message, "answer": "yes" if each.yes else "no"}
        for _, each in given_answers(found).values()
    ]
    if as_json:
        print_json({"questions": list(map(question_json, found.questions)), "answers": answers})
        return
    for question in found.questions:
        say(f"{question.id}  {question.message}", bold=True)
        say(f"  yes: {question.yes_does}")
        say(f"  no:  {question.no_does}")
        say()
    for given in answers:
        say(f"{given['id']}  {given['message']} Answered: {given['answer']}.")
    say(f"{counted(len(found.questions), 'open question')}.")


@click.command()
@catalog_argument
@click.argument("question")
@click.argument(
    "reply", metavar="yes|no|undo", type=click.Choice(["yes", "no", "undo"], case_sensitive=False)
)
def answer(catalog: Path, question: str, reply: str) -> None:
    """Answer QUESTION, named by its id. The answer holds for later scans, until `undo` takes it back.

    With the id of a failed check, `yes` accepts that delivery.
    """
    workspace = opened(catalog)
    if failures := _failures_meant(workspace, question):
        workspace.edit_notes(acceptance(failures, reply == "yes"))
        say("The delivery is accepted." if reply == "yes" else "The failure stands.")
        return
    root, given = given_answers(workspace.catalog).get(question, ("", None))
    yes = reply == "yes"
    if reply == "undo":
        if given is None:
            raise UserError(f"No answered question has the id {question}.")
        follow(workspace.apply_settings(taken_back(workspace.at(root).settings, question), root))
        say("The answer is taken back.")
        return
    if given and given.yes == yes:
        say("That answer is saved already.")
        return
    if given:
        follow(workspace.apply_settings(taken_back(workspace.at(root).settings, question), root))
    asked = question_named(workspace.catalog, question)
    follow(workspace.apply_settings(answered(workspace.catalog, asked, yes), asked.root))
    say(f"Saved. {asked.yes_does if yes else asked.no_does}")


def _failures_meant(workspace: Workspace, id: str) -> list[FailedCheck]:
    """All of one delivery, whether it is accepted or not."""
    found = workspace.keeper.ledger.failures
    for among in (workspace.catalog.failures, open_failures(found, workspace.catalog.datasets, ()), found):
        for failure in (each for each in among if each.id == id):
            return of_one_delivery(failure, among)
    return []
