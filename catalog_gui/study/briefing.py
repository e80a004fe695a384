"""What a steward should know of some datasets at a glance, and what to do next."""

import time
from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.checks import FailedCheck, acceptance, of_one_delivery
from catalog_gui.model.dataset import Dataset, Status, total_files, total_size
from catalog_gui.model.finding import Finding, FindingKind, Severity
from catalog_gui.model.history import Change, by_event
from catalog_gui.model.notes import DISMISSED_PREFIX, NoteEdit
from catalog_gui.model.question import Question
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, size_text
from catalog_gui.store.notes.edits import CATALOG_SUBJECT
from catalog_gui.study.cleanup import LONG_UNCHANGED_YEARS, Candidate, cleanup_list
from catalog_gui.study.personal_data.register import RegisterEntry, Unchecked, register_of, unchecked_in

Found = tuple[Dataset | None, Finding]
SEEN_PREFIX = f"{DISMISSED_PREFIX}change:"
_TO_THE_SECOND = len("2025-01-02T03:04:05")


class Topic(StrEnum):
    """Each has a count, and a list behind it."""

    DATASETS = "Datasets"
    BROKEN = "Broken"
    INBOX = "Inbox"
    PERSONAL_DATA = "Personal data"
    COPIES = "Copies"
    STALE = "Stale"


class Headline(Value, frozen=True):
    topic: Topic
    count: int | None  # None while it is not known, which is not the same as none.
    noun: str  # It follows the count.
    detail: str
    severity: Severity | None = None


class NextStep(Value, frozen=True):
    topic: Topic
    text: str
    dataset: Dataset | None = None  # Where to begin.


class Happening(Value, frozen=True, kw_only=True):
    """A change that a scan found, a delivery that failed its check, or both."""

    dataset: str  # An id, whose dataset may be gone.
    name: str
    message: str
    time: str = ""  # Of the scan, in ISO 8601.
    change: Change | None = None
    failure: FailedCheck | None = None
    is_broken: bool = False

    @property
    def seen_key(self) -> str:
        return f"{SEEN_PREFIX}{self.time}:{self.dataset}"


class Briefing(Value, frozen=True, kw_only=True):
    datasets: Sequence[Dataset] = ()
    files: int = 0
    size: int = 0
    broken: Sequence[Happening] = ()  # Until the steward has marked them as seen.
    changed: Sequence[Happening] = ()  # All else that the last scan found changed.
    news: Sequence[Happening] = ()  # The same, with a folder's rename told once.
    questions: Sequence[Question] = ()
    findings: Sequence[Found] = ()
    register: Sequence[RegisterEntry] = ()
    unchecked: Sequence[Unchecked] = ()
    copies: Sequence[Candidate] = ()
    stale: Sequence[Candidate] = ()
    undescribed: Sequence[Dataset] = ()  # Those in use that are no copies, the largest first.
    unstudied: int = 0
    uncompared: int = 0
    reviewed: int = 0
    is_scanned: bool = True  # Questions and findings wait for the end of a first scan.


def briefing_of(
    catalog: Catalog,
    datasets: Sequence[Dataset],
    folder: str | None = "",
    root: str | None = None,
    cleanup: Sequence[Candidate] | None = None,
) -> Briefing:
    """`folder` is "" for all of the `root` or of the catalog, and None for a selection.

    `cleanup` is the whole catalog's list, for a caller that has it.
    """
    if cleanup is None:
        cleanup = cleanup_list(catalog, time.time_ns())
    part = catalog if root is None else catalog.within(root)
    whole, ids = folder == "" and part is catalog, {dataset.id for dataset in datasets}
    spare = [each for each in cleanup if each.dataset.id in ids]
    broken, changed = (
        [each for each in happenings if whole or each.dataset in ids] for happenings in _happenings(catalog)
    )
    return Briefing(
        datasets=datasets,
        files=total_files(datasets),
        size=total_size(datasets),
        broken=broken,
        changed=changed,
        news=_news(catalog, changed),
        questions=[each for each in catalog.questions if whole or not ids.isdisjoint(each.datasets)],
        findings=findings_of(datasets, part.findings if folder == "" else ()),
        register=register_of(catalog, datasets),
        unchecked=unchecked_in(catalog, datasets, folder, root),
        copies=[each for each in spare if each.is_copy],
        stale=[each for each in spare if not each.is_copy],
        undescribed=sorted(filter(_wants_a_description, datasets), key=lambda dataset: -dataset.size),
        unstudied=sum(dataset.studied is None for dataset in datasets),
        is_scanned=catalog.scanned is not None,
        uncompared=len(ids - catalog.compared),
        reviewed=sum(dataset.status is not Status.NEW for dataset in datasets),
    )


def _wants_a_description(dataset: Dataset) -> bool:
    return not (dataset.description or dataset.copy_of) and dataset.status in (Status.NEW, Status.CONFIRMED)


def needing_attention(dataset: Dataset) -> list[Finding]:
    """Equal columns are no fault. Where they mean more, a question or the list of copies says so."""
    return [finding for finding in dataset.findings if finding.kind is not FindingKind.SAME_SCHEMA]


def findings_of(datasets: Sequence[Dataset], general: Sequence[Finding] = ()) -> list[Found]:
    """The most urgent first, without those of datasets that the steward chose to ignore."""
    found: list[Found] = [(None, finding) for finding in general]
    found += [(d, each) for d in datasets if d.status is not Status.IGNORED for each in needing_attention(d)]
    return sorted(found, key=lambda pair: pair[1].urgency)


def settling(catalog: Catalog, happenings: Sequence[Happening]) -> list[NoteEdit]:
    """Marks the changes as seen, and accepts the deliveries that failed."""
    keys = dict.fromkeys(each.seen_key for each in happenings if each.change)
    failures = (
        f for each in happenings if each.failure for f in of_one_delivery(each.failure, catalog.failures)
    )
    return [*(NoteEdit(CATALOG_SUBJECT, (), key, "seen") for key in keys), *acceptance(failures)]


def _happenings(catalog: Catalog) -> tuple[list[Happening], list[Happening]]:
    seen = {note.key for note in catalog.notes_on(CATALOG_SUBJECT)}
    names = {each.id: catalog.name_of(each) for each in catalog.datasets} if catalog.failures else {}
    failures = {(each.dataset, each.field): each for each in reversed(catalog.failures) if each.field}
    broken: list[Happening] = []
    changed: list[Happening] = []
    harmless = ((catalog.scanned or "", change) for change in catalog.changes if not change.breaking)
    for scanned, change in (*catalog.breaks, *harmless):
        each = Happening(
            dataset=change.id, name=change.dataset, message=change.message, time=scanned, change=change
        )
        if change.breaking and each.seen_key not in seen:  # The check that it failed is the same news.
            broken.append(
                replace(each, is_broken=True, failure=failures.pop((change.id, change.field or ""), None))
            )
        elif scanned[:_TO_THE_SECOND] == (catalog.scanned or "")[:_TO_THE_SECOND]:
            changed.append(each)
    told = {each.failure.id for each in broken if each.failure}
    broken += (
        Happening(
            dataset=each.dataset,
            name=names.get(each.dataset, each.name),
            message=each.message,
            failure=each,
            is_broken=True,
        )
        for each in reversed(catalog.failures)  # The newest first, as in the inbox.
        if each.id not in told
    )
    return broken, changed


def _news(catalog: Catalog, changed: Sequence[Happening]) -> list[Happening]:
    news = {each.change: each for each in changed if each.change}
    for first, *others in by_event([change for change in news if change.moved]):
        if others:
            name, message = folder_move(catalog, [first, *others])
            news[first] = replace(news[first], dataset="", name=name, message=message)
            for other in others:
                del news[other]
    return list(news.values())


def folder_move(catalog: Catalog, event: Sequence[Change]) -> tuple[str, str]:
    """The folder's new name, and a sentence."""
    old, new = (catalog.shown_path(event[0].root, path) for path in event[0].moved)
    return new.rpartition("/")[2], f"Moved from {old} to {new}, with {counted(len(event), 'dataset')}."


def headlines_of(briefing: Briefing) -> list[Headline]:
    """One for each topic, in its order."""
    total = len(briefing.datasets)
    here = f"{counted(briefing.files, 'file')}, {size_text(briefing.size)}"
    stale = f"{LONG_UNCHANGED_YEARS} years untouched"
    return [
        Headline(Topic.DATASETS, total, _noun(total, "dataset"), here),
        _broken(briefing),
        _inbox(briefing),
        _personal_data(briefing),
        _copies(briefing),
        Headline(Topic.STALE, len(briefing.stale), "stale", stale),
    ]


def _noun(count: int, one: str, many: str | None = None) -> str:
    return counted(count, one, many).partition(" ")[2]


def _broken(briefing: Briefing) -> Headline:
    datasets = len({each.dataset for each in briefing.broken})
    calm = counted(len(briefing.news), "other change") if briefing.news else "no change found"
    detail = f"in {counted(datasets, 'dataset')}" if datasets else calm
    return Headline(
        Topic.BROKEN, len(briefing.broken), "broken", detail, Severity.ERROR if briefing.broken else None
    )


def _inbox(briefing: Briefing) -> Headline:
    count, findings = len(briefing.questions), len(briefing.findings)
    if not briefing.is_scanned:
        return Headline(Topic.INBOX, None, "questions", "after the scan")
    if findings and not count:
        worst = briefing.findings[0][1].severity
        return Headline(Topic.INBOX, findings, _noun(findings, "finding"), "and no questions", worst)
    detail = f"and {counted(findings, 'finding')}" if findings else "and no findings"
    return Headline(Topic.INBOX, count, _noun(count, "question"), detail, Severity.INFO if count else None)


def _personal_data(briefing: Briefing) -> Headline:
    standing = [each for each in briefing.register if each.decision != "rejected"]
    count = len({each.dataset.id for each in standing})
    waiting = any(each.decision == "proposed" for each in standing)
    detail = f"in {counted(len(standing), 'column')}"
    if briefing.unstudied or not standing:
        unchecked = briefing.unstudied or len(briefing.unchecked)
        detail = f"{unchecked:,} not checked" if unchecked else "all were checked"
    known = count if count or not briefing.unstudied else None
    return Headline(Topic.PERSONAL_DATA, known, "sensitive", detail, Severity.WARNING if waiting else None)


def _copies(briefing: Briefing) -> Headline:
    count, uncompared = len(briefing.copies), briefing.uncompared
    size = size_text(sum(each.size for each in briefing.copies))
    sampled = sum(not each.studied.is_whole for each in briefing.datasets if each.studied)
    if left := uncompared or (0 if count else sampled):
        detail = f"{left:,} not compared"
    else:
        detail = f"taking {size}" if count else "all were compared"
    # Before any are compared, the few that the scan found would pass for all.
    known = None if uncompared and (not count or uncompared == len(briefing.datasets)) else count
    return Headline(Topic.COPIES, known, _noun(count, "copy", "copies"), detail)


def next_steps(briefing: Briefing) -> Iterator[NextStep]:
    """The most urgent first."""
    if names := list({each.dataset: each.name for each in briefing.broken}.values()):
        yield NextStep(
            Topic.BROKEN,
            f"See what broke in {names[0] if len(names) == 1 else counted(len(names), 'dataset')}",
        )
    if errors := sum(finding.severity is Severity.ERROR for _, finding in briefing.findings):
        yield NextStep(Topic.INBOX, f"Look into {counted(errors, 'error')}")
    if briefing.questions:
        yield NextStep(Topic.INBOX, f"Answer {counted(len(briefing.questions), 'question')}")
    if waiting := sum(each.decision == "proposed" for each in briefing.register):
        yield NextStep(Topic.PERSONAL_DATA, f"Review {counted(waiting, 'sensitive column')}")
    if bare := briefing.undescribed:
        yield NextStep(Topic.DATASETS, f"Describe {counted(len(bare), 'dataset')}", bare[0])
