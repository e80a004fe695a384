"""Answering a question, and taking an answer back. Each is one step of Undo."""

from functools import partial

from catalog_gui.gui.document import Document
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Answer, Settings


def answer(document: Document, question: Question, yes: bool) -> None:
    catalog = document.catalog

    def settings() -> Settings:
        from catalog_gui.workspace.answers import answered

        return answered(catalog, question, yes)

    document.correct(settings, "Answer", f"Answered {'yes' if yes else 'no'}", question.root)


def take_back(document: Document, given: Answer) -> None:
    """`given` is as `given_answers` has it."""
    from catalog_gui.workspace.answers import given_answers, taken_back

    root, _ = given_answers(document.catalog)[given.question]
    settings = partial(taken_back, document.settings_of(root), given.question)
    document.correct(settings, "Take an answer back", "The question is open again", root)
