"""Fits the weights that decide whether a family is one dataset, and cross-validates them.

.venv/bin/python -m benchmarks.families TREES LABELS... [--cache FOLDER] [--write]

Each tree is grouped by a model that was fitted without its repository, and again after its first questions
were answered as its label would. `labelled_trees.py` describes the labels.
"""

import argparse
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from benchmarks.labelled_trees import NOT_DATA, AcceptedGrouping, Found, Mark, Tree, load_trees
from catalog_gui.detection.families.evidence import FEATURES, WEIGHTS_FILE, Evidence, Model
from catalog_gui.detection.families.family import Family, Slot
from catalog_gui.detection.group import group
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Settings
from catalog_gui.workspace.answers import answered

ANSWERS = 3
CERTAIN = 10.0  # The score that a label gives.
FAMILIES_OF_A_TREE = 3  # A tree with more has no more say.
WEIGHT_OF_EITHER = 0.4  # Of a family that a steward might merge or not.
SHRINKAGE = 0.6
NEWTON_STEPS = 12


class Example(NamedTuple):
    repository: str
    measures: list[float]
    one: float  # 1, 0, or a half where the labels allow either.
    weight: float


class Result(NamedTuple):
    unaided: Mark
    after_answers: Mark
    questions: int


def is_one(family: Family, accepted: AcceptedGrouping) -> bool | None:
    """None where fewer than two members are judged."""
    owners = [
        {accepted.owner(file.path, file.table.sheet) for file in unit.draft.files} - {None}
        for unit in family.members
    ]
    everyone = set().union(*owners)
    return None if sum(map(bool, owners)) < 2 or everyone == {NOT_DATA} else len(everyone) == 1


def examples_of(tree: Tree) -> Iterator[Example]:
    """The families that come up on the way to each accepted grouping."""
    seen: dict[frozenset, tuple[list[float], set[bool]]] = {}
    for accepted in tree.accepted:

        def as_labelled(facts: Evidence, accepted: AcceptedGrouping = accepted) -> float:
            family = facts.family
            if family.slot is Slot.SHEET:  # Few labels tell sheets apart.
                return -CERTAIN
            if verdicts := {is_one(family, each) for each in tree.accepted} - {None}:
                key = frozenset((unit.first.member, len(unit.draft.files)) for unit in family.members)
                seen[key] = [float(feature.measure(facts)) for feature in FEATURES], verdicts
            return CERTAIN if is_one(family, accepted) else -CERTAIN

        group(tree.inventory, Settings(), as_labelled)
    for measures, verdicts in seen.values():
        weight = min(1, FAMILIES_OF_A_TREE / len(seen)) * (1 if len(verdicts) == 1 else WEIGHT_OF_EITHER)
        yield Example(tree.repository, measures, sum(verdicts) / len(verdicts), weight)


def fit(examples: Sequence[Example]) -> Model:
    """Logistic regression, with each weight shrunk in proportion to its feature's spread."""
    measures = np.array([[1, *example.measures] for example in examples])
    one, weight = np.array([(example.one, example.weight) for example in examples]).T
    penalty = np.diag(SHRINKAGE * measures.var(axis=0) + 1e-6)
    fitted = np.zeros(len(penalty))
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-measures @ fitted))
        slope = measures.T @ (weight * (chance - one)) + penalty @ fitted
        fitted -= np.linalg.solve((measures.T * weight * chance * (1 - chance)) @ measures + penalty, slope)
    bias, *weights = fitted.round(2).tolist()
    return Model(bias, dict(zip([feature.name for feature in FEATURES], weights, strict=True)))


def as_found(datasets: Sequence[Dataset]) -> list[Found]:
    return [Found(dataset.files, dataset.sheet, dataset.format) for dataset in datasets]


def if_yes(datasets: Sequence[Dataset], question: Question) -> list[Found]:
    asked = next(dataset for dataset in datasets if dataset.key in question.datasets)
    others = [dataset for dataset in datasets if dataset.key not in question.datasets]
    return as_found(others) + [Found(paths, asked.sheet, asked.format) for paths in question.if_yes]


def try_on(tree: Tree, model: Model) -> Result:
    settings = Settings()
    marks, counts = [], []
    for _ in range(ANSWERS + 1):
        found = group(tree.inventory, settings, model.score)
        questions = [question for question in found.questions if question.kind in ("merge", "split")]
        marks.append(tree.mark(as_found(found.datasets)))
        counts.append(len(questions))
        if marks[-1].right or not questions:
            break
        first = max(questions, key=lambda question: question.consequence)
        yes = tree.mark(if_yes(found.datasets, first)) > marks[-1]
        settings = answered(Catalog(roots=(Root(settings=settings),), datasets=found.datasets), first, yes)
    return Result(marks[0], marks[-1], counts[0])


def report(title: str, results: dict[str, Result]) -> None:
    for name, (unaided, after, _) in results.items():
        if not unaided.right:
            merge = ", with a wrong merge" if unaided.minus_merges else ""
            print(f"  {name}{merge}{' (right after answers)' if after.right else ''}")
    unaided, after, questions = zip(*results.values(), strict=True)
    print(
        f"{title}: of {len(results)} trees, {sum(mark.right for mark in unaided)} right unaided, "
        f"{sum(mark.right for mark in after)} after {ANSWERS} answers, "
        f"{sum(bool(mark.minus_merges) for mark in unaided)} with a wrong merge; "
        f"{sum(questions) / len(results):.2f} questions a tree"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trees", type=Path, help="a folder with each tree's files, under its label's name")
    parser.add_argument("labels", type=Path, nargs="+", help="folders of labels; each is reported by itself")
    parser.add_argument("--cache", type=Path, help="a folder that keeps what the scans read")
    parser.add_argument("--write", action="store_true", help="save the weights fitted on all the trees")
    options = parser.parse_args()
    sets = {labels: list(load_trees(labels, options.trees, options.cache)) for labels in options.labels}
    examples = [example for trees in sets.values() for tree in trees for example in examples_of(tree)]
    for labels, trees in sets.items():
        results = {
            tree.name: try_on(tree, fit([each for each in examples if each.repository != tree.repository]))
            for tree in trees
        }
        report(labels.name, results)
    weights = msgspec.json.format(msgspec.json.encode(fit(examples))) + b"\n"
    print(f"Fitted on {len(examples)} families: {weights.decode()}", end="")
    if options.write:
        Path(str(files("catalog_gui.resources").joinpath(WEIGHTS_FILE))).write_bytes(weights)


if __name__ == "__main__":
    main()
