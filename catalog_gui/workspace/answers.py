"""The kinds of question, and an answer as a change of settings that can be taken back."""

import msgspec
from msgspec.structs import asdict, replace

from catalog_gui.detection.copies.counting import WhichVersion
from catalog_gui.detection.questions.families import Merge, Separate
from catalog_gui.detection.questions.kind import QuestionKind
from catalog_gui.detection.questions.links import FollowLinks
from catalog_gui.detection.questions.reading import HowToRead
from catalog_gui.detection.questions.settled import Regroup
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.errors import UserError
from catalog_gui.model.question import Question, id_among_roots, id_in_root
from catalog_gui.model.settings import Answer, Settings
from catalog_gui.store.notes.questions import SameColumn, SameDataset

KINDS: tuple[type[QuestionKind], ...] = (
    Merge,
    Separate,
    HowToRead,
    WhichVersion,
    Regroup,
    FollowLinks,
    SameDataset,
    SameColumn,
)  # fmt: skip
_UNSET = Settings()


def details_of(question: Question) -> QuestionKind | None:
    """None for a kind that only a later release knows."""
    kind = next((each for each in KINDS if each.kind == question.kind), None)
    return msgspec.json.decode(question.details, type=kind) if kind else None


def question_named(catalog: Catalog, id: str) -> Question:
    for question in catalog.questions:
        if question.id == id:
            return question
    raise UserError(f"No open question has the id {id}; `catalog-gui questions CATALOG` lists them.")


def given_answers(catalog: Catalog) -> dict[str, tuple[str, Answer]]:
    """Each after its root's key, and with the id that its question has in the catalog."""
    return {
        id: (root.key, replace(answer, question=id))
        for root in catalog.roots
        for answer in root.settings.answers
        for id in [id_among_roots(root.key, answer.question)]
    }


def answered(catalog: Catalog, question: Question, yes: bool) -> Settings:
    """The settings of the question's root, with what the answer changes and with the record of it."""
    catalog = catalog.within(question.root)
    details = details_of(question)
    if details is None:
        raise UserError("This question comes from a newer Catalog Explorer; upgrade to answer it.")
    before, after = catalog.settings, details.answered(yes, question, catalog)
    answer = Answer(
        id_in_root(question.id), yes, question.message, _only_in(after, before), _only_in(before, after)
    )
    return replace(after, answers=(*after.answers, answer))


def taken_back(settings: Settings, question_id: str) -> Settings:
    """Without the answer and what it changed. What the steward has changed since then stays."""
    answer = next((each for each in settings.answers if each.question == id_in_root(question_id)), None)
    if answer is None:
        raise UserError(f"No answered question has the id {question_id}.")
    for later in reversed(settings.answers[settings.answers.index(answer) + 1 :]):
        if later in settings.answers and _builds_on(later, answer):
            settings = taken_back(settings, later.question)
    added, removed = answer.added or _UNSET, answer.removed or _UNSET
    changes: dict[str, object] = {}
    for name, value in asdict(settings).items():
        new, old = getattr(added, name), getattr(removed, name)
        if isinstance(value, tuple):
            changes[name] = (*(item for item in value if item not in new and item not in old), *old)
        elif value == new:
            changes[name] = old
    changes["answers"] = tuple(each for each in settings.answers if each is not answer)
    return replace(settings, **changes)


def _builds_on(later: Answer, earlier: Answer) -> bool:
    """A file has one classifier, so a second answer about it takes the first one's settings along."""
    added, removed = earlier.added or _UNSET, later.removed or _UNSET
    datasets = {classifier.name for classifier in added.classifiers}
    return any(each.name in datasets for each in (later.added or _UNSET).classifiers) or any(
        rule in added.rules for rule in removed.rules
    )


def _only_in(settings: Settings, other: Settings) -> Settings | None:
    """The values that differ, and of a list the items that the other lacks."""
    changes: dict[str, object] = {}
    for name, value in asdict(settings).items():
        theirs = getattr(other, name)
        if value != theirs:
            is_list = isinstance(value, tuple)
            changes[name] = tuple(item for item in value if item not in theirs) if is_list else value
    difference = replace(_UNSET, **changes)
    return None if difference == _UNSET else difference
