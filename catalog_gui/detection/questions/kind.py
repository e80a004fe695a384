"""What every kind of question has. `workspace/answers.py` has the table of kinds."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import ClassVar

import msgspec
from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value


class QuestionKind(Value, frozen=True):
    """A subclass's attributes are a question's details. It words them, and knows what an answer changes."""

    kind: ClassVar[str]

    def message(self) -> str:
        raise NotImplementedError

    def does(self, yes: bool) -> str:
        """A sentence that says what the answer would change."""
        raise NotImplementedError

    def answered(self, yes: bool, question: Question, catalog: Catalog) -> Settings:
        """The catalog's settings with the answer's rules or classifiers. The caller records the answer."""
        return catalog.settings

    def ask(
        self,
        topic: Iterable[str],
        *,
        datasets: Iterable[Dataset] = (),
        files: Iterable[str] = (),
        consequence: int,
        if_yes: Iterable[Iterable[str]] = (),
    ) -> Question:
        """The `topic` makes the id, so it holds nothing that changes when a series grows."""
        return Question(
            id=question_id(self.kind, topic),
            kind=self.kind,
            message=self.message(),
            yes_does=self.does(True),
            no_does=self.does(False),
            datasets=tuple(dataset.key for dataset in datasets),
            files=tuple(files),
            consequence=consequence,
            if_yes=tuple(map(tuple, if_yes)),
            details=msgspec.json.encode(self).decode(),
        )


def question_id(kind: str, topic: Iterable[str]) -> str:
    return hashlib.blake2b("\0".join((kind, *topic)).encode(), digest_size=5).hexdigest()


def open_questions(
    questions: Iterable[Question], datasets: Sequence[Dataset], settings: Settings
) -> tuple[Question, ...]:
    """Those with no answer, the most consequential first, and with their datasets' ids in place of keys."""
    answered = {answer.question for answer in settings.answers}
    unanswered = [question for question in questions if question.id not in answered]
    unanswered.sort(key=lambda question: -question.consequence)
    ids = {dataset.key: dataset.id for dataset in datasets} if unanswered else {}
    return tuple(
        replace(question, datasets=tuple(ids[key] for key in question.datasets if key in ids))
        for question in unanswered
    )
