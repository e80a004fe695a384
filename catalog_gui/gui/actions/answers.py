"""Answering questions, and taking answers back. Neither waits for the one before it."""

from collections.abc import Sequence, Set
from functools import partial

from msgspec.structs import replace

from catalog_gui.gui.document import Document
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.question import Question, id_in_root
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings


def answer(document: Document, questions: Sequence[Question], yes: bool) -> None:
    for root, own in grouped(questions, lambda question: question.root).items():
        ids = {question.id for question in own}
        document.revise(partial(_answered, ids, yes), "Answer", root, partial(_asks, ids))


def take_back(document: Document, given: Sequence[tuple[str, str]]) -> None:
    """Each is a root's key and a question's id."""
    for root, own in grouped(given, lambda each: each[0]).items():
        document.revise(partial(_taken_back, [id for _, id in own]), "Take an answer back", root)


def _asks(ids: Set[str], catalog: Catalog) -> bool:
    """Not so just after an Undo, until the regrouping has brought the question back."""
    return sum(question.id in ids for question in catalog.questions) == len(ids)


def _answered(ids: Set[str], yes: bool, catalog: Catalog) -> Settings:
    """A question that an earlier answer has settled needs none."""
    from catalog_gui.workspace.answers import answered

    for question in catalog.questions:
        if question.id in ids and not _has_answer(catalog.settings, question.id):
            root = replace(catalog.roots[0], settings=answered(catalog, question, yes))
            catalog = replace(catalog, roots=(root,))
    return catalog.settings


def _taken_back(ids: Sequence[str], catalog: Catalog) -> Settings:
    from catalog_gui.workspace.answers import taken_back

    settings = catalog.settings
    for id in ids:
        if _has_answer(settings, id):
            settings = taken_back(settings, id)
    return settings


def _has_answer(settings: Settings, question_id: str) -> bool:
    return id_in_root(question_id) in (each.question for each in settings.answers)
