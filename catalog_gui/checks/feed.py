"""The check of one dataset: which deliveries are new, what they fail, and what is gone or has not come."""

from collections.abc import Generator, Iterable, Mapping, Sequence, Set
from functools import partial

from msgspec.structs import replace

from catalog_gui.checks import lateness, own
from catalog_gui.checks.comparing import Comparer
from catalog_gui.checks.deliveries import (
    COMPARED_WITH,
    FEWEST_COMPARED,
    Breach,
    Delivery,
    deliveries_of,
    failure_of,
    in_runs,
    is_output_of_a_job,
    manner_of,
    whole_of,
)
from catalog_gui.checks.occasion import Occasion, stamp_of
from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.request import RowRequest
from catalog_gui.model.checks import Comparison, DeliveryFigure, FailedCheck
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.period import Period, parse_period
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Check
from catalog_gui.store.checks import FeedExtent, FeedRecord
from catalog_gui.store.history.changes import MOST_FILES_KEPT, files_digest
from catalog_gui.study.marks import digest

_FEWEST_VANISHED, _SHARE_VANISHED, _ALWAYS_MANY = 3, 0.1, 20


class FeedCheck:
    def __init__(
        self,
        occasion: Occasion,
        dataset: Dataset,
        record: FeedRecord | None,
        old: Sequence[FailedCheck],
        progress: Progress,
    ) -> None:
        self._on, self._dataset, self._old, self._progress = occasion, dataset, old, progress
        self._first, self._files = occasion.at_first.get(dataset.id), files_digest(dataset)
        self._manner = manner_of(dataset)
        takes_strays = self._manner != "in place" and not dataset.log
        self._unreadable = occasion.strays.unreadable(dataset) if takes_strays else []
        self._apart = occasion.strays.apart(dataset) if takes_strays and dataset.period else []
        self._checks = own.checks_of(occasion.catalog, dataset)
        self._is_unsettled = False  # The next check must look again, even if nothing has changed.
        self.record = record  # None while the dataset is as the first scan found it.

    def run(self) -> Generator[Progress, None, list[FailedCheck]]:
        """All its failures, the accepted ones too."""
        dataset, on = self._dataset, self._on
        record = self.record or on.first_record(dataset.id, dataset.name)
        parents = (own.parent_of(on.catalog, dataset, check) for check in self._checks)
        checks = digest((self._checks, [parent and files_digest(parent) for parent in parents]))
        inputs = self._files, [each.entry for each in self._apart], self._unreadable, checks, dataset.fields
        failures = [each for each in self._old if each.kind not in ("late", "due-by")]
        is_quiet = (
            not (self.record or self._checks or self._unreadable or self._apart) and self._is_as_at_first
        )
        if not is_quiet and record.digest != self._digest(inputs, failures):
            failures, record = yield from self._judge(record, are_checks_new=checks != record.own)
            settled = "" if self._is_unsettled else self._digest(inputs, failures)
            record = self.record = replace(record, name=dataset.name, digest=settled, own=checks)
        return [*failures, *self._late(record)]

    @property
    def _is_as_at_first(self) -> bool:
        return self._first is not None and self._first.digest == self._files

    def _digest(self, inputs: object, failures: Iterable[FailedCheck]) -> str:
        """An accepted delivery becomes a measure for the later ones, so they are judged again."""
        return digest((inputs, sorted({each.delivery for each in failures} & self._on.accepted)))

    def _judge(
        self, record: FeedRecord, *, are_checks_new: bool
    ) -> Generator[Progress, None, tuple[list[FailedCheck], FeedRecord]]:
        comparer = Comparer(self._on, self._dataset, self._progress)
        series, news = [], set()
        if self._manner == "in place":
            failures, record = yield from comparer.judge_version(record)
        else:
            series = deliveries_of(self._dataset, self._unreadable, self._apart)
            news = self._news(record, series)
        vanished, record = self._vanished(record, series, has_news=bool(news))
        if series:
            if lateness.is_under_way(series, self._on.now):
                series, self._is_unsettled = series[:-1], True
            failures = yield from comparer.judge_series(series, news, self._old)
        self._is_unsettled |= comparer.may_differ
        if are_checks_new:  # A new check starts with the newest delivery.
            news.update([each.label for each in series if each.members][-1:])
        failures += yield from self._judge_by_own(series, news)
        seen = tuple((each.label, each.mark, each.stamp) for each in series)
        return [*failures, *vanished], replace(record, seen=seen)

    # Which deliveries are new

    def _news(self, record: FeedRecord, series: Sequence[Delivery]) -> set[str]:
        """Their labels."""
        if record.seen:
            marks = {(label, mark): stamp for label, mark, stamp in record.seen}
            old = [each for each in series if (each.label, each.mark) in marks]
            touched = [each for each in old if marks[each.label, each.mark] != each.stamp]
        else:
            came, start = self._beyond_the_first_scan(series), stamp_of(record.since)
            old = [each for each in series if each.label not in came]
            touched = [] if self._is_as_at_first else [each for each in old if each.stamp > start]
        was_copied = 2 * len(touched) > len(old) > 2  # That gives every file a new time.
        news = {each.label for each in series} - {each.label for each in old}
        news.update(() if was_copied else (each.label for each in touched))
        return news - self._brought_in(record, [each for each in series if each.label in news])

    def _brought_in(self, record: FeedRecord, deliveries: Sequence[Delivery]) -> set[str]:
        """By a correction, and not by a sender: they predate the first scan, and no scan saw them come."""
        first = self._on.first_scan
        old = [each for each in deliveries if not each.unreadable and each.stamp < stamp_of(first.started)]
        came = {each.entry.path for each in self._apart}
        for scan, change in self._on.history.changes_of(record.dataset, first.number) if old else ():
            if not change.by_settings:
                if scan.number > record.latest.scan and len(change.files) >= MOST_FILES_KEPT:
                    return set()  # It does not name all that came.
                came.update(path for _, path in change.files)
        return {each.label for each in old if came.isdisjoint(each.files)}

    def _beyond_the_first_scan(self, series: Sequence[Delivery]) -> set[str]:
        first = self._first
        if first is None:  # An archive that has turned up is not judged from end to end.
            start = stamp_of(self._on.first_scan.started)
            return {each.label for each in series[-COMPARED_WITH:] if each.stamp > start}
        if first.span:
            last = parse_period(first.span[-1])
            return {each.label for each in series if each.period and each.period > last}
        came, room = set(), len(self._dataset.files) + len(self._apart) - first.files
        for each in reversed(series):
            if (room := room - len({member.entry.path for member in each.members})) < 0:
                break
            came.add(each.label)
        # With no date, nothing tells whether a file that can't be read was there at first.
        return came if self._dataset.period or not self._is_as_at_first else set()

    # The steward's checks

    def _judge_by_own(
        self, series: Sequence[Delivery], news: Set[str]
    ) -> Generator[Progress, None, list[FailedCheck]]:
        """Files without dates are judged as one."""
        dataset, on = self._dataset, self._on
        failures, checks = [], []
        for check in (each for each in self._checks if each.kind != "due-by"):
            if cause := own.obstacle(on.catalog, dataset, check):
                failures.append(own.unusable(check, cause, dataset))
            else:
                checks.append(check)
        if not checks:
            return failures
        if self._manner != "dated":
            series, news = [whole_of(dataset)], {""}
        endings = list(map(own.ending_of, checks))
        known = {each.delivery: each for each in self._old}
        parents = {
            check: on.request(parent, whole_of(parent))
            for check in checks
            if (parent := own.parent_of(on.catalog, dataset, check))
        }
        due = []
        for delivery in (each for each in series if each.members):
            earlier = [known[token] for end in endings if (token := delivery.token + end) in known]
            if delivery.label in news or any(each.delivery not in on.accepted for each in earlier):
                due.append(delivery)
            else:
                failures += earlier
        try:
            job = partial(
                _count_breaches, [on.request(dataset, each) for each in due], checks, parents, self._progress
            )
            counts = (yield from WORKERS.run(job, self._progress)) if due else []
        except UserError as error:  # These failures keep the deliveries due until they can be read.
            self._is_unsettled = True
            breach = own.obstructed(checks[0], str(error).rstrip("."))
            failures += [each.failure(dataset, breach, each.token + endings[0]) for each in due]
            return in_runs(failures, series)
        for delivery, (rows, breaking) in zip(due, counts, strict=True):
            for check, ending, count in zip(checks, endings, breaking, strict=True):
                if found := own.broken(check, delivery, series, rows, count):
                    failures.append(delivery.failure(dataset, found, delivery.token + ending))
        return in_runs(failures, series)

    # Files that are gone, and files that have not come

    def _vanished(
        self, record: FeedRecord, series: Sequence[Delivery], *, has_news: bool
    ) -> tuple[list[FailedCheck], FeedRecord]:
        dataset, coverage, accepted = self._dataset, self._dataset.period, self._on.accepted
        span: tuple[str, ...] = (str(coverage.first), str(coverage.last)) if coverage else ()
        latest = FeedExtent(self._on.last_scan.number, len(dataset.files), span)
        was = record.latest if _token(dataset.id, record.extent) in accepted else record.extent
        told = [each for each in self._old if each.kind == "vanished" and not each.is_its_end]
        others = [each for each in told if each.delivery != _token(dataset.id, was)]
        last = parse_period(was.span[-1]) if was.span and coverage else None
        files = {
            each.entry.path for each in dataset.members if not (last and each.period and each.period > last)
        }
        gone = (
            was.files
            - len(files)
            - sum(bool(e.unreadable) for e in series if e.period and last and e.period <= last)
        )
        if others == told and last and span[0] != was.span[0]:
            gone -= latest.files - len(files)  # A feed that keeps only its newest files drops one for each.
        is_watched = was.files >= FEWEST_COMPARED and not dataset.log and not is_output_of_a_job(dataset)
        if is_watched and _are_many(gone, was.files) and (has_news or not self._is_archive(record, last)):
            changes = self._on.history.changes_of(dataset.id, was.scan)
            if _are_many(gone := min(gone, sum(each.files_gone for _, each in changes)), was.files):
                return [*others, vanished(record, was, gone)], replace(record, extent=was, latest=latest)
        return others, replace(record, extent=latest, latest=latest)

    def _is_archive(self, record: FeedRecord, last: Period | None = None) -> bool:
        coverage, first_seen = self._dataset.period, lateness.local(stamp_of(record.since))
        return bool(coverage and lateness.is_archive(last or coverage.last, coverage.cadence, first_seen))

    def _late(self, record: FeedRecord) -> list[FailedCheck]:
        dataset, now = self._dataset, self._on.now
        deadlines = [check for check in self._checks if check.kind == "due-by"]
        if not deadlines and self._is_archive(record):
            return []
        arrivals = lateness.arrivals_of(dataset, self._unreadable, self._apart) if dataset.period else []
        token = digest((dataset.id, "late", str(arrivals[-1][0]) if arrivals else dataset.stamp))
        found: dict[str, Breach | None] = {
            token + own.ending_of(each): lateness.overdue(each, dataset, arrivals, now) for each in deadlines
        }
        if not deadlines and dataset.period and self._manner == "dated":
            found[token] = lateness.late_by_habit(arrivals, dataset.period.cadence, now)
        elif not deadlines and dataset.stamp > stamp_of(self._on.first_scan.started):
            stamps = [each.stamp for each in record.versions] or [
                stamp for _, _, stamp in record.seen if stamp
            ]
            found[token] = lateness.late_in_place(stamps, now)
        return [
            failure_of(dataset.id, dataset.name, breach, token) for token, breach in found.items() if breach
        ]


def vanished(record: FeedRecord, was: FeedExtent, gone: int) -> FailedCheck:
    what = f"{gone:,} of its {was.files:,} files are" if gone < was.files else f"All its {gone:,} files are"
    figures = DeliveryFigure("Before", was.files), DeliveryFigure("Left", was.files - gone)
    message = f"{what if was.files > 1 else 'Its file is'} gone."
    breach = Breach("vanished", message, comparison=Comparison("Files", figures))
    return failure_of(record.dataset, record.name, breach, _token(record.dataset, was))


def _token(id: str, extent: FeedExtent) -> str:
    return digest((id, "vanished", extent))


def _are_many(gone: int, of: int) -> bool:
    return gone >= _ALWAYS_MANY or gone >= max(_FEWEST_VANISHED, _SHARE_VANISHED * of)


def _count_breaches(
    requests: Sequence[RowRequest],
    checks: Sequence[Check],
    parents: Mapping[Check, RowRequest],
    progress: Progress,
) -> Generator[Progress, None, list[tuple[int, list[int]]]]:
    from catalog_gui.checks.reading import count_breaches  # Only a worker loads Arrow.

    return count_breaches(requests, checks, parents, progress)
