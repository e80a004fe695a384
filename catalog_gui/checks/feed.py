"""The check of one dataset: which deliveries are to be judged, reading just enough, and the verdicts."""

from collections.abc import Generator, Iterable, Sequence, Set
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from msgspec.structs import replace

from catalog_gui.checks import lateness, own, rules
from catalog_gui.checks.deliveries import (
    COMPARED_WITH,
    FEWEST_COMPARED,
    Breach,
    Delivery,
    Strays,
    deliveries_of,
    failure_of,
    is_output_of_a_job,
    manner_of,
    name_in,
    whole_of,
)
from catalog_gui.checks.history import ScanHistory, stamp_of
from catalog_gui.checks.sketch import KeptSketches, RowSketch, Sketch, sketch_of
from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.lake import Lake
from catalog_gui.content.request import RowRequest, request_for
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.checks import OF_A_CHECK, Comparison, DeliveryFigure, FailedCheck
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.history import Scan
from catalog_gui.model.period import Period, parse_period
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Check
from catalog_gui.model.wording import quoted
from catalog_gui.store.checks import FeedExtent, FeedRecord, PastVersion
from catalog_gui.store.history.changes import Outline, files_digest
from catalog_gui.study.marks import digest

_MOST_CELLS_SKETCHED = 30_000_000  # Of one delivery.
_DELIVERIES_OF_A_JOB = 20
_MOST_TWINS_READ = 5
_MOST_VERSIONS = 60
_FEWEST_VANISHED, _SHARE_VANISHED, _ALWAYS_MANY = 3, 0.1, 20
_OF_THE_FILES = ("unreadable", *rules.KINDS)


@dataclass(frozen=True, slots=True)
class Occasion:
    """What all the feeds of one root share in one check."""

    lake: Lake
    catalog: Catalog
    history: ScanHistory
    strays: Strays
    kept: KeptSketches
    accepted: Set[str]
    now: datetime


def first_record(id: str, name: str, history: ScanHistory) -> FeedRecord:
    """As if the catalog's first scan had been checked, and found in order."""
    if first := history.at_first.get(id):
        extent = FeedExtent(history.first.number, first.files, first.span)
        return FeedRecord(dataset=id, name=name, since=history.first.started, extent=extent, latest=extent)
    extent = FeedExtent(history.first.number, 0)
    return FeedRecord(dataset=id, name=name, since=history.last.started, extent=extent, latest=extent)


class FeedCheck:
    def __init__(
        self, occasion: Occasion, dataset: Dataset, record: FeedRecord | None, old: Sequence[FailedCheck]
    ) -> None:
        self._on, self._dataset, self._old = occasion, dataset, old
        self._first = occasion.history.at_first.get(dataset.id)
        self._manner = manner_of(dataset)
        is_series = self._manner != "in place" and not dataset.log
        self._unreadable = occasion.strays.unreadable(dataset) if is_series else []
        self._apart = occasion.strays.apart(dataset) if is_series and dataset.period else []
        self._checks = own.checks_of(occasion.catalog, dataset)
        self._open = {each.delivery for each in old} - occasion.accepted
        self._read: dict[str, RowSketch] = {}
        self._may_differ = False
        self._progress = Progress("Checking")
        self.record = record  # None while the dataset is as the first scan found it.

    def run(self, progress: Progress) -> Generator[Progress, None, list[FailedCheck]]:
        """All its failures, the accepted ones too."""
        dataset, history, self._progress = self._dataset, self._on.history, progress
        record = self.record or first_record(dataset.id, dataset.name, history)
        files = files_digest(dataset)
        parents = (own.parent_of(self._on.catalog, check) for check in self._checks)
        checks = digest((self._checks, [parent and files_digest(parent) for parent in parents]))
        inputs = (files, [each.entry for each in self._apart], self._unreadable, checks, dataset.fields)
        is_as_at_first = self.record is None and self._first is not None and self._first.digest == files
        standing = [each for each in self._old if each.kind not in ("late", "due-by")]
        is_due = record.digest != self._digest(inputs, standing)
        if is_due and (not is_as_at_first or self._checks or self._unreadable or self._apart):
            series = (
                deliveries_of(dataset, self._unreadable, self._apart) if self._manner != "in place" else []
            )
            news = self._news(record, series)
            if series:
                standing = yield from self._judge_series(series, news)
            else:
                standing, record = yield from self._judge_version(record)
            standing += yield from self._judge_by_own(series, news, is_anew=checks != record.own)
            vanished, record = self._vanished(record, series, has_news=bool(news))
            standing += vanished
            waiting = series[-1].label if series and self._is_under_way(series) else None
            record = self.record = replace(
                record,
                name=dataset.name,
                digest="" if self._may_differ or waiting else self._digest(inputs, standing),
                own=checks,
                seen=tuple(
                    (each.label, "" if each.label == waiting else each.mark, each.stamp) for each in series
                ),
            )
        return [*standing, *self._lateness(record)]

    def _digest(self, inputs: object, failures: Iterable[FailedCheck]) -> str:
        """An accepted delivery becomes a measure for the later ones, so they are judged again."""
        return digest((inputs, sorted({each.delivery for each in failures} & self._on.accepted)))

    # Which deliveries are new

    def _news(self, record: FeedRecord, series: Sequence[Delivery]) -> set[str]:
        """Their labels."""
        if record.seen:
            seen = {label: (mark, stamp) for label, mark, stamp in record.seen}
            came = {
                each.label for each in series if each.label not in seen or seen[each.label][0] != each.mark
            }
            old = [each for each in series if each.label not in came]
            touched = {each.label for each in old if seen[each.label][1] != each.stamp}
        else:
            came = self._beyond_the_first_scan(series)
            old, start = [each for each in series if each.label not in came], stamp_of(record.since)
            is_same = self._first is not None and self._first.digest == files_digest(self._dataset)
            touched = {each.label for each in old if each.stamp > start and not is_same}
        was_copied = 2 * len(touched) > len(old) > 2  # That gives every file a new time.
        return came if was_copied else came | touched

    def _beyond_the_first_scan(self, series: Sequence[Delivery]) -> set[str]:
        first, start = self._first, stamp_of(self._on.history.first.started)
        if first is None:  # An archive that has turned up is not judged from end to end.
            return {each.label for each in series[-COMPARED_WITH:] if each.stamp > start}
        if first.span:
            last = parse_period(first.span[-1])
            return {each.label for each in series if each.period and each.period > last}
        came, room = set(), len(self._dataset.files) + len(self._apart) - first.files
        for each in reversed([each for each in series if each.members]):
            if (room := room - len(each.files)) < 0:
                break
            came.add(each.label)
        return came

    def _is_under_way(self, series: Sequence[Delivery]) -> bool:
        """Today's files come through the day, each with its hour, and there are fewer than usual so far."""
        *before, last = series[-COMPARED_WITH - 1 :]
        hours = any(member.period != last.period for member in last.members)
        is_today = last.period is not None and last.period.last_day >= self._on.now.date()
        return hours and is_today and len(last.files) < min((len(each.files) for each in before), default=0)

    # The rules that need no set-up

    def _judge_series(
        self, series: Sequence[Delivery], news: Set[str]
    ) -> Generator[Progress, None, list[FailedCheck]]:
        dataset = self._dataset
        if self._is_under_way(series):
            series = series[:-1]
        old = [each for each in self._old if each.kind in _OF_THE_FILES]
        due = {at for at, each in enumerate(series) if each.label in news or self._is_open(each.token, old)}
        scant = cache(lambda at: sketch_of(dataset, series[at]))
        past: list[tuple[int | None, Sequence[str]]] = []
        failures: list[FailedCheck] = []
        kept, used = self._on.kept.of(dataset) if due else {}, set()
        self._read = kept
        for at, delivery in enumerate(series):
            found = [each for each in old if each.delivery == delivery.token]
            if at in due:
                places = {kind: rules.compared(kind, past) for kind in rules.KINDS}
                twins = self._twins(series, at)
                wanted = sorted({at, *twins}.union(*places.values()))
                if len(places["no-rows"]) >= FEWEST_COMPARED:
                    ahead = sorted(due.intersection(range(at, at + _DELIVERIES_OF_A_JOB)))
                    yield from self._sketch(
                        [series[each] for each in wanted], [series[each] for each in ahead]
                    )
                keys = {each: self._key(series[each]) for each in wanted}
                full = {each: _with_content(scant(each), self._read.get(keys[each])) for each in wanted}
                trials = {kind: [full[each] for each in some] for kind, some in places.items()}
                breaches = self._breaches(delivery, full[at], trials, [full[each] for each in twins])
                # With too few left to compare with, an earlier verdict stands.
                if len(places["no-rows"]) >= FEWEST_COMPARED or delivery.label in news:
                    found = [delivery.failure(dataset, each) for each in breaches]
                if found or at == max(due):
                    used.update(keys.values())
            failures += found
            failed = () if delivery.token in self._on.accepted else [each.kind for each in found]
            past.append((delivery.rows, ("unreadable",) if not delivery.members else failed))
        if due:
            used.update(map(self._key, series[-COMPARED_WITH:]))
            self._keep(used)
        return _in_runs(failures, series)

    def _is_open(self, token: str, failures: Iterable[FailedCheck]) -> bool:
        return token in self._open and any(each.delivery == token for each in failures)

    def _twins(self, series: Sequence[Delivery], at: int) -> list[int]:
        """Deliveries from before those compared that could be the same, byte for byte."""
        sizes = _sizes(series[at])
        like = [each for each in range(at - COMPARED_WITH) if _sizes(series[each]) == sizes]
        if len(like) > _MOST_TWINS_READ and len(sizes) == 1:
            digests = self._on.lake.inventory.digests()
            own = digests.get(series[at].files[0])
            like = [each for each in like if digests.get(series[each].files[0]) == own]
        return like[-_MOST_TWINS_READ:]

    def _breaches(
        self, delivery: Delivery, now: Sketch, earlier: dict[str, list[Sketch]], twins: Sequence[Sketch] = ()
    ) -> list[Breach]:
        unread = [(file.path, file.reason) for file in delivery.unreadable]
        for path, reason in (*unread, *(now.content.unread if now.content else ())):
            message = f"{name_in(self._dataset, path)} can't be read: {reason.rstrip('.')}."
            return [Breach("unreadable", message, file=path)]
        format = FORMATS.get(now.format)
        typed, in_place = not (format and format.typed_by_values), self._manner == "in place"
        return rules.breaches(
            lambda kind: rules.Trial(delivery.subject, now, earlier[kind], twins, in_place, typed)
        )

    def _judge_version(
        self, record: FeedRecord
    ) -> Generator[Progress, None, tuple[list[FailedCheck], FeedRecord]]:
        """Of files that are replaced in place. Those that only a scan saw are known by their outlines."""
        dataset, delivery = self._dataset, whole_of(self._dataset)
        versions = self._versions(record)
        if not versions or versions[-1].mark != delivery.mark:  # It was regrouped since the last scan.
            return [], record
        self._read = self._on.kept.of(dataset)
        if len(versions) > 1:
            yield from self._sketch([delivery])
        sketches = [_of_version(each, self._read.get(each.mark)) for each in versions]
        cut_short = sketch_of(dataset, delivery).cut_short
        sketches[-1] = replace(sketches[-1], cut_short=cut_short)
        versions[-1] = replace(versions[-1], stamp=dataset.stamp, cut_short=bool(cut_short))
        judged = {each.mark for each in record.versions[:-1]}
        past: list[tuple[int | None, Sequence[str]]] = []
        breaches: list[Breach] = []
        for at, version in enumerate(versions):
            if at and (version.mark not in judged or at == len(versions) - 1):
                trials = {
                    kind: [sketches[each] for each in rules.compared(kind, past)] for kind in rules.KINDS
                }
                breaches = self._breaches(delivery, sketches[at], trials)
                version = replace(version, failed=tuple(each.kind for each in breaches))
            if digest((dataset.id, version.mark)) in self._on.accepted:
                version = replace(version, failed=())
            versions[at] = version
            past.append((sketches[at].rows, version.failed))
        needed = {len(versions) - 1}.union(*(rules.compared(kind, past[:-1]) for kind in rules.KINDS))
        needed.update(range(len(versions))[-COMPARED_WITH:])
        versions = [versions[at] for at in sorted(needed)]
        self._keep(each.mark for each in versions)
        return [delivery.failure(dataset, each) for each in breaches], replace(
            record, versions=tuple(versions)
        )

    def _versions(self, record: FeedRecord) -> list[PastVersion]:
        history, id = self._on.history, self._dataset.id
        changes = list(history.changes_of(id, record.latest.scan))
        scans = [*dict.fromkeys(scan for scan, _ in changes)][-_MOST_VERSIONS:]
        versions = list(record.versions)
        for scan in (*([] if versions else [history.first]), *scans, history.last):
            if (outline := history.outlines(scan.number).get(id)) is None:
                continue
            version = _version(outline, scan)
            # The settings made other columns of the same files, so the old ones are no measure.
            if any(each is scan and change.by_settings and change.field for each, change in changes):
                versions = []
            if not versions or versions[-1].mark != version.mark:
                versions.append(version)
        return versions

    # Reading

    def _key(self, delivery: Delivery) -> str:
        if not delivery.label:
            return delivery.mark
        return digest(
            [
                (each.entry, each.table and (each.table.schema, each.table.dialect))
                for each in delivery.members
            ]
        )

    def _sketch(
        self, needed: Sequence[Delivery], soon: Sequence[Delivery] = ()
    ) -> Generator[Progress, None, None]:
        """`soon` are read in the same job, if there is one."""
        if self._dataset.withheld or all(self._key(each) in self._read for each in needed):
            return
        unread = {key: each for each in (*needed, *soon) if (key := self._key(each)) not in self._read}
        # Without the dataset's types, which one bad file may have widened to text.
        fields = tuple(replace(each, type=FieldType.NULL) for each in self._dataset.fields)
        requests = [
            self._request(delivery, replace(self._dataset, fields=fields), sampling=True)
            for delivery in unread.values()
        ]
        found = yield from WORKERS.run(partial(_sketches, requests, self._progress), self._progress)
        self._read.update(zip(unread, found, strict=True))
        self._may_differ |= any(each.may_differ for each in found)

    def _request(self, delivery: Delivery, dataset: Dataset, *, sampling: bool = False) -> RowRequest:
        most = _MOST_CELLS_SKETCHED // max(1, len(dataset.fields) * len(delivery.members))
        return request_for(
            self._on.lake,
            dataset,
            delivery.members,
            rows_per_member=1 + most if sampling else None,
            unmask=True,  # So that hashes don't depend on tags.
        )

    def _keep(self, keys: Iterable[str]) -> None:
        lasting = {
            key: self._read[key] for key in keys if key in self._read and not self._read[key].may_differ
        }
        if lasting:
            self._on.kept.keep(self._dataset, lasting)

    # The steward's checks

    def _judge_by_own(
        self, series: Sequence[Delivery], news: Set[str], *, is_anew: bool
    ) -> Generator[Progress, None, list[FailedCheck]]:
        """Files without dates are judged as one. A new check starts with the newest delivery."""
        dataset, catalog = self._dataset, self._on.catalog
        failures, checks = [], []
        for check in (each for each in self._checks if each.kind != "due-by"):
            if cause := own.obstacle(catalog, dataset, check):
                failures.append(unusable(check, cause, dataset))
            else:
                checks.append(check)
        if not checks:
            return failures
        if dataset.period:
            series = [each for each in series[: -1 if self._is_under_way(series) else None] if each.members]
            news = {*news, *(each.label for each in series[-1:] if is_anew)}
        else:
            series, news = [whole_of(dataset)], {""}
        endings = {check: OF_A_CHECK + digest(check) for check in checks}
        due = []
        for delivery in series:
            tokens = {delivery.token + ending for ending in endings.values()}
            if delivery.label in news or not self._open.isdisjoint(tokens):
                due.append(delivery)
            else:
                failures += [each for each in self._old if each.delivery in tokens]
        try:
            counts = (yield from self._count(due, checks)) if due else []
        except UserError as error:
            self._may_differ = True
            failures += [
                each
                for each in self._old
                if each.delivery.partition(OF_A_CHECK)[0] in {d.token for d in due}
                and each.kind not in _OF_THE_FILES
            ]
            return [*failures, unusable(checks[0], str(error).rstrip("."), dataset)]
        for delivery, (rows, breaking) in zip(due, counts, strict=True):
            for check, count in zip(checks, breaking, strict=True):
                if breach := own.broken(check, delivery.subject, rows, count):
                    if check.kind == "least-rows" and delivery.label:
                        breach = replace(breach, comparison=_rows_until(series, delivery, rows))
                    failures.append(delivery.failure(dataset, breach, delivery.token + endings[check]))
        return _in_runs(failures, series)

    def _count(
        self, due: Sequence[Delivery], checks: Sequence[Check]
    ) -> Generator[Progress, None, list[tuple[int, list[int]]]]:
        parents = {
            check: self._request(whole_of(parent), parent)
            for check in checks
            if (parent := own.parent_of(self._on.catalog, check))
        }
        requests = [self._request(each, self._dataset) for each in due]
        return WORKERS.run(
            partial(_count_breaches, requests, checks, parents, self._progress), self._progress
        )

    # Files that are gone, and files that have not come

    def _vanished(
        self, record: FeedRecord, series: Sequence[Delivery], *, has_news: bool
    ) -> tuple[list[FailedCheck], FeedRecord]:
        dataset, coverage = self._dataset, self._dataset.period
        span = (str(coverage.first), str(coverage.last)) if coverage else ()
        latest = FeedExtent(self._on.history.last.number, len(dataset.files), span)
        was = record.latest if _token(dataset.id, record.extent) in self._on.accepted else record.extent
        token = _token(dataset.id, was)
        others = [
            each
            for each in self._old
            if each.kind == "vanished" and each.delivery != token and each.comparison
        ]
        last = parse_period(was.span[-1]) if was.span and coverage else None
        later = {
            path for each in series if last and each.period and each.period > last for path in each.files
        }
        gone = was.files - len({*dataset.files, *(file.path for file in self._unreadable)} - later)
        if token not in self._open and last and span[0] != was.span[0]:
            gone -= len(later)  # A feed that keeps only its newest files drops one for each that comes.
        is_watched = was.files >= FEWEST_COMPARED and not dataset.log and not is_output_of_a_job(dataset)
        if is_watched and _are_many(gone, was.files) and (has_news or not self._is_archive(record, last)):
            gone = min(
                gone, sum(each.files_gone for _, each in self._on.history.changes_of(dataset.id, was.scan))
            )
            if _are_many(gone, was.files):
                failure = vanished(dataset.id, dataset.name, was, gone)
                return [*others, failure], replace(record, extent=was, latest=latest)
        return others, replace(record, extent=latest, latest=latest)

    def _is_archive(self, record: FeedRecord, last: Period | None = None) -> bool:
        coverage = self._dataset.period
        first_seen = lateness.local(stamp_of(record.since))
        return bool(coverage and lateness.is_archive(last or coverage.last, coverage.cadence, first_seen))

    def _lateness(self, record: FeedRecord) -> list[FailedCheck]:
        dataset, now = self._dataset, self._on.now
        deadlines = [check for check in self._checks if check.kind == "due-by"]
        if not deadlines and (self._is_archive(record) or not (dataset.period or self.record)):
            return []
        arrivals = []
        if dataset.period:
            strays = deliveries_of(replace(dataset, members=()), self._unreadable, self._apart)
            arrivals = lateness.arrivals_of(
                dataset, [(each.period, each.stamp) for each in strays if each.period]
            )
        if deadlines:
            breach = next(
                filter(None, (lateness.overdue(each, dataset, arrivals, now) for each in deadlines)), None
            )
        elif dataset.period:
            breach = lateness.late_by_habit(arrivals, dataset.period.cadence, now)
        else:
            stamps = [each.stamp for each in record.versions] or [
                stamp for _, _, stamp in record.seen if stamp
            ]
            is_live = bool(stamps) and stamps[-1] > stamp_of(self._on.history.first.started)
            breach = lateness.late_in_place(stamps, now) if is_live else None
        token = digest((dataset.id, "late", str(arrivals[-1][0]) if arrivals else dataset.stamp))
        return [failure_of(dataset.id, dataset.name, breach, token)] if breach else []


def unusable(check: Check, cause: str, dataset: Dataset | None = None) -> FailedCheck:
    """A check that can't run must not pass for one that holds."""
    message = f"The check {quoted(own.demand(check, with_values=False))} can't run: {cause}."
    id, name = (dataset.id, dataset.name) if dataset else ("", check.dataset)
    return failure_of(id, name, Breach("unusable-check", message), digest((id, check, cause)))


def vanished(id: str, name: str, was: FeedExtent, gone: int) -> FailedCheck:
    what = (
        f"{gone:,} of its {was.files:,} files are" if gone < was.files else f"All its {was.files:,} files are"
    )
    figures = DeliveryFigure("Before", was.files), DeliveryFigure("Left", was.files - gone)
    breach = Breach(
        "vanished", f"{what if was.files > 1 else 'Its file is'} gone.", None, Comparison("Files", figures)
    )
    return failure_of(id, name, breach, _token(id, was))


def _token(id: str, extent: FeedExtent) -> str:
    return digest((id, "vanished", extent))


def _are_many(gone: int, of: int) -> bool:
    return gone >= _ALWAYS_MANY or gone >= max(_FEWEST_VANISHED, _SHARE_VANISHED * of)


def _in_runs(failures: Sequence[FailedCheck], series: Sequence[Delivery]) -> list[FailedCheck]:
    """In the order of the deliveries, each with the start of its run of like failures."""
    places = {each.token: at for at, each in enumerate(series)}
    runs: dict[tuple[object, ...], str] = {}
    ordered = []
    for failure in sorted(failures, key=lambda each: places.get(each.delivery.partition(OF_A_CHECK)[0], -2)):
        token, _, check = failure.delivery.partition(OF_A_CHECK)
        at, like = places.get(token, -2), (failure.kind, failure.field, check)
        runs[*like, at] = run = runs.get((*like, at - 1), failure.id)
        ordered.append(replace(failure, run=run))
    return ordered


def _sizes(delivery: Delivery) -> list[int]:
    return [member.entry.size for member in delivery.members]


def _rows_until(series: Sequence[Delivery], delivery: Delivery, rows: int) -> Comparison:
    before = series[: series.index(delivery)][-COMPARED_WITH:]
    known = (DeliveryFigure(each.label, each.rows) for each in before if each.rows is not None)
    return Comparison("Rows", (*known, DeliveryFigure(delivery.label, rows)))


def _with_content(sketch: Sketch, content: RowSketch | None) -> Sketch:
    is_counted = content and content.is_whole and not content.unread
    return replace(sketch, content=content, rows=content.rows if content and is_counted else sketch.rows)


def _version(outline: Outline, scan: Scan) -> PastVersion:
    structs = {(), *(each.path for each in outline.fields if each.type is FieldType.STRUCT)}
    columns = tuple(
        (each.path, each.type.value)
        for each in outline.fields
        if all(each.path[:depth] in structs for depth in range(len(each.path)))
        and each.path[0] not in outline.missing
    )
    return PastVersion(outline.digest, stamp_of(scan.started), outline.rows, columns, outline.format)


def _of_version(version: PastVersion, content: RowSketch | None) -> Sketch:
    sketch = Sketch(
        label=f"{lateness.local(version.stamp):%Y-%m-%d %H:%M}",
        rows=version.rows,
        format=version.format,
        types={path: FieldType(type) for path, type in version.columns},
        cut_short=("",) if version.cut_short else (),
    )
    return _with_content(sketch, content)


def _sketches(
    requests: Sequence[RowRequest], progress: Progress
) -> Generator[Progress, None, list[RowSketch]]:
    from catalog_gui.checks.reading import sketches  # Only a worker loads Arrow.

    return sketches(requests, progress)


def _count_breaches(
    requests: Sequence[RowRequest],
    checks: Sequence[Check],
    parents: dict[Check, RowRequest],
    progress: Progress,
) -> Generator[Progress, None, list[tuple[int, list[int]]]]:
    from catalog_gui.checks.reading import count_breaches

    return count_breaches(requests, checks, parents, progress)
