"""A check of one catalog: each dataset in turn, then those that are gone."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from operator import attrgetter

from msgspec.structs import replace

from catalog_gui.checks import own
from catalog_gui.checks.deliveries import FEWEST_COMPARED, Breach, failure_of
from catalog_gui.checks.feed import FeedCheck, vanished
from catalog_gui.checks.lateness import is_archive, local
from catalog_gui.checks.occasion import Occasion, ScanHistory, stamp_of
from catalog_gui.checks.sketch import KeptSketches
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.checks import UNCHECKED, FailedCheck
from catalog_gui.model.dataset import Unassigned
from catalog_gui.model.history import ChangeKind
from catalog_gui.model.period import parse_period
from catalog_gui.model.progress import Progress
from catalog_gui.model.sequences import grouped
from catalog_gui.store.checks import FeedRecord
from catalog_gui.store.history.changes import ENDINGS
from catalog_gui.study.marks import digest
from catalog_gui.workspace.workspace import Workspace

_GONE = "gone"  # As a record's digest: the dataset's end has been judged.


def check_deliveries(workspace: Workspace, *, buckets: bool = True) -> Generator[Progress, None, Catalog]:
    """Judges what the scans so far have found. Without `buckets`, their verdicts stay as they are."""
    keeper, catalog, kept = workspace.keeper, workspace.catalog, KeptSketches(workspace.cache)
    history = ScanHistory(keeper.file, keeper.ledger.complete_scans)
    before, keys = keeper.file.feeds(), {root.key for root in catalog.roots}
    records = {id: record for id, record in before.items() if record.root in keys}
    old = grouped(keeper.ledger.failures, lambda failure: failure.dataset)
    failures: list[FailedCheck] = []
    done = 0
    for root in (each for each in catalog.roots if each.is_scanned):
        on = Occasion(workspace, catalog, root, history, kept)
        is_out_of_reach = root.away or (root.location.is_remote and not buckets)
        for dataset in on.datasets:
            yield (progress := Progress("Checking", done, len(catalog.datasets), "datasets"))
            done += 1
            if is_out_of_reach or dataset.status in UNCHECKED or not dataset.members:
                failures += old.get(dataset.id, ())
                continue
            feed = FeedCheck(on, dataset, records.get(dataset.id), old.get(dataset.id, ()), progress)
            failures += yield from feed.run()
            if feed.record:
                records[dataset.id] = feed.record
        failures += _of_those_gone(workspace, on, records, old)
        failures += _of_the_root(on, {failure.dataset for failure in failures})
    kept.keep_only({each.id for each in catalog.datasets})
    kept.clear_values(workspace.catalog.datasets)  # A column may have been tagged meanwhile.
    if records != before or tuple(failures) != keeper.ledger.failures:
        keeper.file.set_checks(failures, list(records.values()))
        workspace.refresh()
    return workspace.catalog


def _of_those_gone(
    workspace: Workspace,
    on: Occasion,
    records: dict[str, FeedRecord],
    old: Mapping[str, Sequence[FailedCheck]],
) -> Iterator[FailedCheck]:
    """Notes in `records` that their end has been judged."""
    known = {*on.at_first, *(id for id, record in records.items() if record.root == on.root.key)}
    former = {each.id: each.files for each in workspace.scanned_state.former}
    unread = {each.path: each for each in on.catalog.unassigned if each.root == on.root.key} if former else {}
    for id in sorted(known - {dataset.id for dataset in on.datasets}):
        record = records.get(id) or on.first_record(id, on.at_first[id].name)
        changes = () if record.digest == _GONE else on.history.changes_of(id, record.latest.scan)
        ends = [each.kind for _, each in changes if each.kind in ENDINGS]
        if not ends:  # Or it was regrouped since the last scan, which Undo may take back.
            yield from old.get(id, ())
        elif ends[-1] is not ChangeKind.DATASET_REMOVED:
            records[id] = replace(on.first_record(id, ""), digest=_GONE)
        else:
            records[id] = replace(record, digest=_GONE)
            left = (unread[file.entry.path] for file in former.get(id, ()) if file.entry.path in unread)
            if failure := _of_its_end(record, min(left, key=attrgetter("path"), default=None)):
                yield replace(failure, is_its_end=True)


def _of_its_end(record: FeedRecord, file: Unassigned | None) -> FailedCheck | None:
    """A file that is no longer a table fails, and so does a feed that is gone. A deleted table does not."""
    was = record.extent
    if was.span and is_archive(parse_period(was.span[-1]), None, local(stamp_of(record.since))):
        return None
    if file:
        breach = Breach(
            "unreadable", f"{file.path} is no longer a table: {file.reason.rstrip('.')}.", file=file.path
        )
        return failure_of(record.dataset, record.name, breach, digest((record.dataset, was, file.size)))
    is_feed = max(was.files, len(record.versions)) >= FEWEST_COMPARED
    return vanished(record, was, was.files) if is_feed else None


def _of_the_root(on: Occasion, failing: set[str]) -> Iterator[FailedCheck]:
    """What could not be checked must not pass for being in order."""
    if on.root.away:
        yield failure_of(
            "", on.root.name, Breach("root-away", on.root.away), digest((on.root.key, on.root.away))
        )
    for check in dict.fromkeys(on.root.settings.checks):
        if not (check.id and check.id in failing) and not own.datasets_meant(
            on.datasets, check.dataset, check.id
        ):
            yield own.unusable(check, f"there is no dataset named {check.dataset}")
