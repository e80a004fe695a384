"""The marks beside the tree's rows. A folder has the most urgent of those inside it."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from catalog_gui.gui.explorer.branches import Branch, BranchKind
from catalog_gui.model.dataset import Status
from catalog_gui.model.finding import Severity
from catalog_gui.model.history import ChangeKind
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, some_of
from catalog_gui.study.briefing import Briefing

_MOST_SENTENCES = 8


class Attention(IntEnum):
    """The most urgent first."""

    BROKEN = 0
    WARNING = 1
    QUESTION = 2
    NEW = 3
    CHANGED = 4
    CONFIRMED = 5


class RowMarks(Value, frozen=True):
    attention: Attention | None = None
    why: str = ""
    sensitive: str = ""  # A sentence, where there is personal data.


TreeMarks = dict[tuple[BranchKind, str], RowMarks]
_IN_A_FOLDER = {
    Attention.BROKEN: "Something is broken in {}",
    Attention.WARNING: "There are warnings on {}",
    Attention.QUESTION: "There are questions about {}",
    Attention.NEW: "New in the last scan: {}",
    Attention.CHANGED: "Changed in the last scan: {}",
}


def marks_of(branches: Sequence[Branch], briefing: Briefing) -> TreeMarks:
    """Only of the rows that have any."""
    told = grouped(_reasons(briefing), lambda reason: reason[0])
    sensitive = grouped((e for e in briefing.register if e.decision != "rejected"), lambda e: e.dataset.id)
    marks: TreeMarks = {}

    def mark(branch: Branch) -> list[tuple[str, RowMarks]]:
        """Gives the marked datasets in and below it."""
        if branch.children:
            if inside := [each for child in branch.children for each in mark(child)]:
                marks[branch.identity()] = _of_folder(inside)
            return inside
        if branch.key not in told and branch.key not in sensitive:
            return []
        reasons = sorted(reason[1:] for reason in told.get(branch.key, ()))
        columns = some_of([entry.column for entry in sensitive.get(branch.key, ())], 8)
        own = marks[branch.identity()] = RowMarks(
            reasons[0][0] if reasons else None,
            "\n".join(sentence for _, sentence in reasons[:_MOST_SENTENCES]),
            columns and f"Personal data: {columns}",
        )
        return [(branch.text, own)]

    for branch in branches:
        mark(branch)
    return marks


def _of_folder(inside: Sequence[tuple[str, RowMarks]]) -> RowMarks:
    """One confirmed dataset does not confirm its folder."""
    worst = min((own.attention for _, own in inside if own.attention in _IN_A_FOLDER), default=None)
    names = some_of([name for name, own in inside if own.attention is worst])
    sensitive = sum(bool(own.sensitive) for _, own in inside)
    return RowMarks(
        worst,
        "" if worst is None else _IN_A_FOLDER[worst].format(names),
        f"Personal data in {counted(sensitive, 'dataset')}" if sensitive else "",
    )


def _reasons(briefing: Briefing) -> Iterator[tuple[str, Attention, str]]:
    for each in briefing.broken:
        yield each.dataset, Attention.BROKEN, each.message
    for each in briefing.changed:
        is_new = each.change is not None and each.change.kind is ChangeKind.DATASET_ADDED
        yield each.dataset, Attention.NEW if is_new else Attention.CHANGED, each.message
    for question in briefing.questions:
        yield from ((id, Attention.QUESTION, question.message) for id in question.datasets)
    for dataset, finding in briefing.findings:
        if dataset and finding.severity is not Severity.INFO:
            is_error = finding.severity is Severity.ERROR
            yield dataset.id, Attention.BROKEN if is_error else Attention.WARNING, finding.message
    for dataset in briefing.datasets:
        if dataset.status is Status.CONFIRMED:
            yield dataset.id, Attention.CONFIRMED, "Confirmed"
