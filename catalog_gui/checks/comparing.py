"""Applies the rules to some of a feed's deliveries, and reads no more than they need."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence, Set
from functools import cache, partial

from msgspec.structs import replace

from catalog_gui.checks import rules
from catalog_gui.checks.deliveries import (
    COMPARED_WITH,
    FEWEST_COMPARED,
    Breach,
    Delivery,
    in_runs,
    manner_of,
    name_in,
    senders_of,
    whole_of,
)
from catalog_gui.checks.lateness import local
from catalog_gui.checks.occasion import Occasion, stamp_of
from catalog_gui.checks.sketch import DeliverySketch, RowSketch, sketch_of
from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.request import RowRequest
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.history import Scan
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType
from catalog_gui.model.sequences import grouped
from catalog_gui.store.checks import FeedRecord, PastVersion
from catalog_gui.store.history.changes import Outline
from catalog_gui.study.marks import digest

_MOST_CELLS_SKETCHED = 30_000_000  # Of one delivery.
_DELIVERIES_OF_A_JOB = 20
_MOST_TWINS_READ = 5
_MOST_VERSIONS = 60  # Of those that scans saw between two checks.


class Comparer:
    def __init__(self, occasion: Occasion, dataset: Dataset, progress: Progress) -> None:
        self._on, self._dataset, self._progress = occasion, dataset, progress
        self._read: dict[str, RowSketch] = {}
        self.may_differ = False  # A file was out of reach, so the next check must try again.

    def judge_series(
        self, series: Sequence[Delivery], news: Set[str], old: Sequence[FailedCheck]
    ) -> Generator[Progress, None, list[FailedCheck]]:
        """Judges the deliveries with these labels, and again those with an open failure."""
        dataset, accepted = self._dataset, self._on.accepted
        known = grouped(
            (each for each in old if each.kind in ("unreadable", *rules.KINDS)), lambda f: f.delivery
        )
        still_open = known.keys() - accepted
        due = {at for at, each in enumerate(series) if each.label in news or each.token in still_open}
        self._read = self._on.kept.of(dataset) if due else {}
        senders, key = cache(lambda at: senders_of(dataset, series[at])), cache(lambda at: _key(series[at]))

        @cache
        def scant(at: int) -> DeliverySketch:
            is_complete = at < len(series) - 1
            return replace(sketch_of(dataset, series[at]), senders=len(senders(at)) if is_complete else None)

        # Only the next period's files show that a sender has not come.
        start = stamp_of(self._on.first_scan.started)
        due |= {
            at - 1
            for at in due
            if at > 1 and series[at - 1].stamp > start and len(senders(at - 1)) < len(senders(at - 2))
        }
        worth_keeping = set(range(len(series))[-COMPARED_WITH:])
        past: list[rules.Verdict] = []
        failures: list[FailedCheck] = []
        for at, delivery in enumerate(series):
            found = known.get(delivery.token, [])
            if at in due:
                places, twins = (
                    {kind: rules.compared(kind, past) for kind in rules.KINDS},
                    self._twins(series, at),
                )
                wanted = {at, *twins}.union(*places.values())
                is_established = len(places["no-rows"]) >= FEWEST_COMPARED
                if is_established and any(key(each) not in self._read for each in wanted):
                    soon = due.intersection(range(at, at + _DELIVERIES_OF_A_JOB))
                    yield from self._sketch({key(each): series[each] for each in sorted(wanted | soon)})
                sketches = {each: _with_content(scant(each), self._read.get(key(each))) for each in wanted}
                if is_established or delivery.label in news:  # Or else the earlier verdict stands.
                    breaches = self._breaches(delivery, at, sketches, places, twins)
                    if is_established and not any(each.kind == "unreadable" for each in breaches):
                        apart = yield from self._of_senders(at, senders, places)
                        absent = [each for each in breaches if each.kind == "missing-sender"]
                        if len(apart) == 1 or breaches == absent:
                            breaches = [*absent, *(breach for some in apart for breach in some)]
                    found = [delivery.failure(dataset, each) for each in breaches]
                if found or at == max(due):
                    worth_keeping |= wanted
            failures += found
            failed = () if delivery.token in accepted else [each.kind for each in found]
            past.append(rules.Verdict(delivery.rows, failed if delivery.members else ["unreadable"]))
        if due:
            shares = (share for at in worth_keeping for share in senders(at).values())
            self._keep([*map(key, worth_keeping), *map(_key, shares)])
        return in_runs(failures, series)

    def _of_senders(
        self,
        at: int,
        senders: Callable[[int], Mapping[tuple[str, ...], Delivery]],
        places: Mapping[str, Sequence[int]],
    ) -> Generator[Progress, None, list[list[Breach]]]:
        """The breaches of each steady sender that has any, which the others' rows would drown."""
        found, wanted = [], {at}.union(*places.values())
        for name, share in senders(at).items() if len(senders(at)) > 1 else ():
            shares = {each: senders(each)[name] for each in wanted if name in senders(each)}
            if len(shares) <= FEWEST_COMPARED:
                continue
            yield from self._sketch({_key(each): each for each in shares.values()})
            sketches = {
                place: _with_content(sketch_of(self._dataset, each), self._read.get(_key(each)))
                for place, each in shares.items()
            }
            own = {
                kind: [e for e in some if e in shares and (sketches[e].rows != 0 or kind == "no-rows")]
                for kind, some in places.items()
            }
            file = share.files[0] if len(share.files) == 1 else None
            if breaches := self._breaches(share, at, sketches, own):
                found.append([replace(each, file=each.file or file) for each in breaches])
        return found

    def judge_version(
        self, record: FeedRecord
    ) -> Generator[Progress, None, tuple[list[FailedCheck], FeedRecord]]:
        """Of files that are replaced in place. Those that only a scan saw are known by their outlines."""
        dataset, delivery = self._dataset, whole_of(self._dataset)
        versions = self._versions(record)
        if not versions or versions[-1].mark != delivery.mark:  # It was regrouped since the last scan.
            return [], record
        self._read = self._on.kept.of(dataset)
        if len(versions) > 1:
            yield from self._sketch({delivery.mark: delivery})
        newest, cut_short = len(versions) - 1, sketch_of(dataset, delivery).cut_short
        versions[newest] = replace(versions[newest], stamp=dataset.stamp, cut_short=bool(cut_short))
        sketches = {at: _of_version(each, self._read.get(each.mark)) for at, each in enumerate(versions)}
        sketches[newest] = replace(sketches[newest], cut_short=cut_short)
        judged = {each.mark for each in record.versions}
        past: list[rules.Verdict] = []
        places: dict[str, list[int]] = {}
        breaches: list[Breach] = []
        for at, version in enumerate(versions):
            if at and (version.mark not in judged or at == newest):
                places = {kind: rules.compared(kind, past) for kind in rules.KINDS}
                breaches = self._breaches(delivery, at, sketches, places)
                versions[at] = replace(version, failed=tuple(each.kind for each in breaches))
            is_accepted = digest((dataset.id, version.mark)) in self._on.accepted
            past.append(rules.Verdict(sketches[at].rows, () if is_accepted else versions[at].failed))
        needed = set(range(len(versions))[-COMPARED_WITH:]).union(*places.values())
        kept = tuple(versions[at] for at in sorted(needed))
        self._keep(each.mark for each in kept)
        return [delivery.failure(dataset, each) for each in breaches], replace(record, versions=kept)

    def _versions(self, record: FeedRecord) -> list[PastVersion]:
        on, id = self._on, self._dataset.id
        changes = list(on.history.changes_of(id, record.latest.scan))
        scans = [*dict.fromkeys(scan for scan, _ in changes)][-_MOST_VERSIONS:]
        # The settings made other columns of the same files, so the old ones are no measure.
        read_anew = {scan for scan, change in changes if change.by_settings}
        versions = list(record.versions)
        for scan in (*([] if versions else [on.first_scan]), *scans, on.last_scan):
            if outline := on.history.outlines(scan.number).get(id):
                versions = [] if scan in read_anew else versions
                if not versions or versions[-1].mark != outline.digest:
                    versions.append(_version(outline, scan))
        return versions

    def _twins(self, series: Sequence[Delivery], at: int) -> list[int]:
        """Deliveries from before those compared that could be the same, byte for byte."""
        sizes = _sizes(series[at])
        like = [each for each in range(at - COMPARED_WITH) if sizes and _sizes(series[each]) == sizes]
        if len(like) > _MOST_TWINS_READ:
            digests = self._on.digests
            own = list(map(digests.get, series[at].files))
            like = [each for each in like if list(map(digests.get, series[each].files)) == own]
        return like[-_MOST_TWINS_READ:]

    def _breaches(
        self,
        delivery: Delivery,
        at: int,
        sketches: Mapping[int, DeliverySketch],
        places: Mapping[str, Sequence[int]],
        twins: Sequence[int] = (),
    ) -> list[Breach]:
        now = sketches[at]
        unread = [(file.path, file.reason) for file in delivery.unreadable]
        if unread := [*unread, *(now.content.unread if now.content else ())]:
            path, reason = unread[0]
            message = f"{name_in(self._dataset, path)} can't be read: {reason.rstrip('.')}."
            return [Breach("unreadable", message, file=path)]
        trial = partial(
            rules.DeliveryTrial,
            delivery.subject,
            now,
            twins=[sketches[each] for each in twins],
            in_place=manner_of(self._dataset) == "in place",
            typed=now.format not in FORMATS or not FORMATS[now.format].typed_by_values,
        )
        return rules.breaches(
            {kind: trial([sketches[each] for each in some]) for kind, some in places.items()}
        )

    def _sketch(self, deliveries: Mapping[str, Delivery]) -> Generator[Progress, None, None]:
        unread = {key: each for key, each in deliveries.items() if key not in self._read}
        if self._dataset.withheld or not unread:
            return
        # Without the dataset's types, which one bad file may have widened to text.
        fields = tuple(replace(each, type=FieldType.NULL) for each in self._dataset.fields)
        untyped = replace(self._dataset, fields=fields)
        requests = [
            self._on.request(
                untyped, each, 1 + _MOST_CELLS_SKETCHED // max(1, len(fields) * len(each.members))
            )
            for each in unread.values()
        ]
        found = yield from WORKERS.run(partial(_sketches, requests, self._progress), self._progress)
        self._read.update(zip(unread, found, strict=True))
        self.may_differ |= any(each.may_differ for each in found)

    def _keep(self, keys: Iterable[str]) -> None:
        read = self._read
        if lasting := {key: read[key] for key in keys if key in read and not read[key].may_differ}:
            self._on.kept.keep(self._dataset, lasting)


def _key(delivery: Delivery) -> str:
    """Changes with its files, and with how they are read."""
    return digest(
        [(each.entry, each.table and (each.table.schema, each.table.dialect)) for each in delivery.members]
    )


def _sizes(delivery: Delivery) -> list[int]:
    return [member.entry.size for member in delivery.members]


def _with_content(sketch: DeliverySketch, content: RowSketch | None) -> DeliverySketch:
    if content is None:
        return sketch
    return replace(sketch, content=content, rows=content.rows if content.is_whole else sketch.rows)


def _version(outline: Outline, scan: Scan) -> PastVersion:
    structs = {(), *(each.path for each in outline.fields if each.type is FieldType.STRUCT)}
    columns = tuple(
        (each.path, each.type.value)
        for each in outline.fields
        if all(each.path[:depth] in structs for depth in range(len(each.path)))
        if each.path[0] not in outline.missing
    )
    return PastVersion(outline.digest, stamp_of(scan.started), outline.rows, columns, outline.format)


def _of_version(version: PastVersion, content: RowSketch | None) -> DeliverySketch:
    sketch = DeliverySketch(
        label=f"{local(version.stamp):%Y-%m-%d %H:%M}",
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
