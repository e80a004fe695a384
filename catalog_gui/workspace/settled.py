"""The datasets that a regrouping must leave alone: those with notes, unless the steward means them."""

from collections.abc import Container

import msgspec

from catalog_gui.detection.claims.rules import RuleFinder
from catalog_gui.detection.questions.settled import NOTHING_SETTLED, Regroup, SettledDataset, Settlement
from catalog_gui.formats.classifiers import speaks_of
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Settings
from catalog_gui.store.state import State

_ABOUT_ALL_DATASETS = ("strategy", "similarity_threshold", "member_pattern")


def settlement_of(old: State, annotated: Container[str], settings: Settings) -> Settlement:
    before = old.settings
    if any(getattr(before, name) != getattr(settings, name) for name in _ABOUT_ALL_DATASETS):
        return NOTHING_SETTLED
    reopened = [
        each
        for question in accepted_regroupings(old, before)
        if question not in accepted_regroupings(old, settings)
        for each in msgspec.json.decode(question.details, type=Regroup).settled
    ]
    paths = {entry.path for each in reopened for entry, _ in each.tables}
    if not reopened and not any(dataset.id in annotated for dataset in old.datasets):
        return NOTHING_SETTLED
    steady = _not_meant(old, settings)
    settled = [
        SettledDataset(
            dataset.key,
            dataset.name.removeprefix(before.prefix),
            tuple((member.entry, member.table.sheet) for member in dataset.members if member.table),
        )
        for dataset in steady
        if dataset.id in annotated and not dataset.log and paths.isdisjoint(dataset.files)
    ]
    return Settlement(
        [*settled, *reopened], {member.entry for dataset in steady for member in dataset.members}
    )


def accepted_regroupings(state: State, settings: Settings) -> list[Question]:
    """These stay in a catalog, since they alone know what taking the answer back must restore."""
    accepted = {answer.question for answer in settings.answers if answer.yes}
    return [each for each in state.questions if each.kind == Regroup.kind and each.id in accepted]


def _not_meant(old: State, settings: Settings) -> list[Dataset]:
    """The datasets that the change of settings does not speak of."""
    before = old.settings
    if not set(before.patterns) <= set(settings.patterns):  # Nothing tells which datasets a pattern made.
        held = {
            key for question in old.questions if question.kind == Regroup.kind for key in question.datasets
        }
        return [dataset for dataset in old.datasets if dataset.key in held]
    gone = RuleFinder([rule for rule in before.rules if rule not in settings.rules])
    both = (*before.classifiers, *settings.classifiers)
    classifiers = [each for each in both if (each in before.classifiers) != (each in settings.classifiers)]
    answers = {each.question for each in before.answers} ^ {each.question for each in settings.answers}
    asked = {
        key
        for each in old.questions
        if each.id in answers and each.kind != Regroup.kind
        for key in each.datasets
    }

    def is_meant(dataset: Dataset) -> bool:
        entries = [member.entry for member in dataset.members]
        return (
            dataset.key in asked
            or any(gone.rule_for(entry.path) for entry in entries[:1])
            or any(speaks_of(classifier, entry) for classifier in classifiers for entry in entries)
        )

    return [dataset for dataset in old.datasets if not is_meant(dataset)]
