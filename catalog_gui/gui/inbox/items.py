"""All that waits for the steward's word as one list, the most urgent first. It knows nothing of Qt."""

from collections.abc import Iterator, Sequence, Set
from datetime import date, timedelta
from enum import StrEnum
from functools import cache
from operator import attrgetter

from catalog_gui.gui.phrases import signature
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.checks import OF_A_CHECK, FailedCheck, acceptance
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.finding import Finding, FindingKind, Severity
from catalog_gui.model.notes import ACCEPTED_PREFIX, DISMISSED_PREFIX, Note, NoteEdit
from catalog_gui.model.period import parse_period
from catalog_gui.model.question import Question
from catalog_gui.model.value import Value
from catalog_gui.model.wording import quoted
from catalog_gui.store.notes.edits import dismissal
from catalog_gui.study.briefing import SEEN_PREFIX, findings_of

_GAP_IS_OLD_AFTER = timedelta(days=90)  # By then nobody is likely to send the missing files.
_SETTLED_MARK = "settled:"


class InboxPart(StrEnum):
    FAILURES = "Failed checks"
    QUESTIONS = "Questions"
    FINDINGS = "Findings"
    SETTLED = "Settled"


class ItemKind(Value, frozen=True, cache_hash=True):
    title: str
    part: InboxPart
    severity: Severity | None = None  # A question has none.


class InboxItem(Value, frozen=True, kw_only=True):
    id: str
    decision: str  # The same for all items that one decision settles.
    kind: ItemKind
    order: tuple[int, int, int]
    name: str
    message: str
    gist: str  # What the list shows below the name.
    searched: str  # All that the filter looks at, case-folded.
    root: str = ""
    dataset: str = ""  # An id, whose dataset may be gone.
    about: FailedCheck | Question | Finding | None = None  # None for what is settled.
    edits: Sequence[NoteEdit] = ()  # They settle it, or open it again. An answer has none.


def _gist(question: Question, name: str) -> str:
    """The name stands right above, and would push a question on reading out of a narrow list."""
    from catalog_gui.detection.questions.reading import HowToRead

    text = question.message
    if question.kind == HowToRead.kind:
        for said, short in ((" of {}", ""), (" in {}", ""), ("Is {}", "Is it"), ("Does {}", "Does it")):
            text = text.replace(said.format(quoted(name)), short, 1)
    return text


def opposite(decision: str) -> str:
    """That of the settled item for an open one's, and the other way round."""
    is_settled = decision.startswith(_SETTLED_MARK)
    return decision.removeprefix(_SETTLED_MARK) if is_settled else _SETTLED_MARK + decision


# The steps of urgency.
_FAILURES, _ERRORS, _QUESTIONS, _WARNINGS, _HINTS, _OLD, _SETTLED = range(7)
_STEPS = {Severity.ERROR: _ERRORS, Severity.WARNING: _WARNINGS, Severity.INFO: _HINTS}
_FAILED = ItemKind("Failed checks", InboxPart.FAILURES, Severity.ERROR)
_OLD_GAPS = ItemKind("Old gaps", InboxPart.FINDINGS, Severity.INFO)
_ANSWERED, _ACCEPTED, _DISMISSED = (
    ItemKind(title, InboxPart.SETTLED) for title in ("Answered", "Accepted", "Dismissed")
)
_TITLES: dict[str, str] = {
    "merge": "Are these one dataset?",
    "split": "Are these several datasets?",
    "reading": "How is this file read?",
    "version": "Which version counts?",
    "identity": "Is this the same dataset?",
    "renamed-column": "Was this column renamed?",
    "symlink": "Should links be followed?",
    FindingKind.ROOT_AWAY: "Roots that are away",
    FindingKind.UNLISTED_FOLDER: "Folders that can't be opened",
    FindingKind.UNREADABLE_MEMBERS: "Unreadable files",
    FindingKind.UNUSABLE_LOG: "Damaged table logs",
    FindingKind.CUT_SHORT: "Files cut short",
    FindingKind.RAGGED_ROWS: "Rows of uneven length",
    FindingKind.PARTLY_SEARCHED: "Documents searched in part",
    FindingKind.REPEATED_KEYS: "Keys that repeat",
    FindingKind.MISSING_PERIODS: "Gaps",
    FindingKind.TYPE_CONFLICT: "Types that differ by file",
    FindingKind.SCHEMA_DRIFT: "Columns that come and go",
    FindingKind.REPEATED_PERIOD: "Periods delivered twice",
    FindingKind.STOPPED_FEED: "Feeds that stopped",
    FindingKind.UNLIKE_SCHEMAS: "Files unlike the rest",
    FindingKind.KEPT_SCHEMA: "Schemas kept on record",
    FindingKind.SAME_SCHEMA: "Equal columns",
    FindingKind.UNUSED_RULE: "Unused rules",
}


def inbox_items(
    catalog: Catalog, ids: Set[str] | None, today: date, *, all_findings: bool
) -> list[InboxItem]:
    """None stands for the whole catalog. `all_findings` adds those that need no attention."""
    datasets = {each.id: each for each in catalog.datasets if ids is None or each.id in ids}
    gatherer = _Gatherer(catalog, datasets, is_whole=ids is None)
    found = (
        [(dataset, finding) for dataset in datasets.values() for finding in dataset.findings]
        if all_findings
        else findings_of(list(datasets.values()), catalog.findings if ids is None else ())
    )
    items = [
        *gatherer.failures(),
        *gatherer.questions(),
        *(gatherer.finding(dataset, finding, today) for dataset, finding in found),
        *gatherer.settled(),
    ]
    return sorted(items, key=attrgetter("order"))


class _Gatherer:
    def __init__(self, catalog: Catalog, datasets: dict[str, Dataset], *, is_whole: bool) -> None:
        self._catalog, self._datasets, self._is_whole = catalog, datasets, is_whole

    def failures(self) -> Iterator[InboxItem]:
        """The newest first."""
        for place, failure in enumerate(reversed(self._catalog.failures)):
            if self._is_whole or failure.dataset in self._datasets:
                dataset = self._datasets.get(failure.dataset)
                yield self._item(
                    _FAILED,
                    (_FAILURES, -dataset.stamp if dataset else 0, place),
                    failure.message,
                    dataset,
                    decision=ACCEPTED_PREFIX + failure.delivery.partition(OF_A_CHECK)[0],
                    id=failure.id,
                    name=failure.name,
                    about=failure,
                    edits=acceptance([failure]),
                )

    def questions(self) -> Iterator[InboxItem]:
        """Each kind comes where its most consequential question does."""
        ranks: dict[str, int] = {}
        for place, question in enumerate(self._catalog.questions):
            named = [self._datasets[id] for id in question.datasets if id in self._datasets]
            if named or self._is_whole:
                # A reading's others are copies, and only its words tell it from the file's next one.
                names_several = len(question.datasets) > 1 and question.kind != "reading"
                more = f" and {len(question.datasets) - 1:,} more" if names_several else ""
                yield self._item(
                    _kind(question.kind, InboxPart.QUESTIONS, None),
                    (_QUESTIONS, ranks.setdefault(question.kind, len(ranks)), place),
                    question.message,
                    named[0] if named else None,
                    decision=question.id,
                    name_ending=more,
                    root=question.root,
                    about=question,
                )

    def finding(self, dataset: Dataset | None, finding: Finding, today: date) -> InboxItem:
        """Of one kind, those of the datasets that changed last come first."""
        edit = dismissal(dataset.id if dataset else None, finding)
        kind = _kind(finding.kind, InboxPart.FINDINGS, finding.severity)
        step, rank = _STEPS[finding.severity], _rank(finding.kind)
        if finding.kind is FindingKind.MISSING_PERIODS and _is_old(finding, today):
            kind, step = _OLD_GAPS, _OLD
        return self._item(
            kind,
            (step, rank, -dataset.stamp if dataset else 0),
            finding.message,
            dataset,
            decision=edit.subject + edit.key,
            id=f"{finding.root}{edit.subject}{edit.key}{finding.message}",
            root=finding.root,
            about=finding,
            edits=(edit,),
        )

    def settled(self) -> Iterator[InboxItem]:
        """The newest first."""
        from catalog_gui.workspace.answers import given_answers

        answers = given_answers(self._catalog).values() if self._is_whole else ()
        for place, (root, answer) in enumerate(answers):
            name = f"You answered {'yes' if answer.yes else 'no'}"
            order, decision = (_SETTLED, 0, -place), opposite(answer.question)
            yield self._item(_ANSWERED, order, answer.message, None, decision=decision, name=name, root=root)
        notes = [note for note in self._catalog.notes if _settles(note)]
        for place, note in enumerate(sorted(notes, key=attrgetter("time"))):
            if self._is_whole or note.subject in self._datasets:
                is_accepted = note.key.startswith(ACCEPTED_PREFIX)
                what = "A delivery was accepted" if is_accepted else f"{_title(str(note.value))}: dismissed"
                yield self._item(
                    _ACCEPTED if is_accepted else _DISMISSED,
                    (_SETTLED, 1 if is_accepted else 2, -place),
                    f"{what} by {signature(note)}.",
                    self._datasets.get(note.subject),
                    decision=opposite(
                        note.key.partition(OF_A_CHECK)[0] if is_accepted else note.subject + note.key
                    ),
                    id=opposite(note.subject + note.key),
                    edits=(NoteEdit(note.subject, (), note.key, None),),
                )

    def _item(
        self,
        kind: ItemKind,
        order: tuple[int, int, int],
        message: str,
        dataset: Dataset | None,
        *,
        decision: str,
        id: str = "",
        name: str = "",
        name_ending: str = "",
        root: str = "",
        about: FailedCheck | Question | Finding | None = None,
        edits: Sequence[NoteEdit] = (),
    ) -> InboxItem:
        """`name` and `root` are for an item without a dataset."""
        catalog, place = self._catalog, ""
        if dataset:
            name, root = catalog.name_of(dataset) + name_ending, dataset.root
            place = catalog.shown_path(root, dataset.folder)
        name = name or catalog.root_at(root).name or catalog.name
        gist = _gist(about, name) if isinstance(about, Question) else message
        return InboxItem(
            id=id or decision,
            decision=decision,
            kind=kind,
            order=order,
            name=name,
            message=message,
            gist=f"In {place}" if name_ending and place else gist,  # That would repeat the names.
            searched=f"{name} {place} {kind.title} {message}".casefold(),
            root=root,
            dataset=dataset.id if dataset else "",
            about=about,
            edits=edits,
        )


def _title(kind: str) -> str:
    return _TITLES.get(kind) or kind.replace("-", " ").capitalize()


@cache
def _kind(kind: str, part: InboxPart, severity: Severity | None) -> ItemKind:
    return ItemKind(_title(kind), part, severity)


@cache
def _rank(kind: FindingKind) -> int:
    return Finding(kind, "").urgency[1]


def _is_old(gap: Finding, today: date) -> bool:
    """Its topic ends in the newest period that is missing."""
    try:
        return today - parse_period(gap.topic.removeprefix("part of ")).last_day > _GAP_IS_OLD_AFTER
    except ValueError:  # Months of no known year.
        return False


def _settles(note: Note) -> bool:
    return note.key.startswith((DISMISSED_PREFIX, ACCEPTED_PREFIX)) and not note.key.startswith(SEEN_PREFIX)
