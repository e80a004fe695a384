"""A check of one catalog: each dataset in turn, then those that are gone."""

from collections.abc import Generator, Sequence
from datetime import datetime

from msgspec.structs import replace

from catalog_gui.checks import own
from catalog_gui.checks.deliveries import FEWEST_COMPARED, Breach, Strays, failure_of
from catalog_gui.checks.feed import FeedCheck, Occasion, first_record, unusable, vanished
from catalog_gui.checks.history import ScanHistory, stamp_of
from catalog_gui.checks.lateness import is_archive, local
from catalog_gui.checks.sketch import KeptSketches
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.checks import UNCHECKED, FailedCheck, accepted_deliveries
from catalog_gui.model.history import ChangeKind
from catalog_gui.model.period import parse_period
from catalog_gui.model.progress import Progress
from catalog_gui.model.sequences import grouped
from catalog_gui.store.checks import FeedRecord
from catalog_gui.study.marks import digest
from catalog_gui.workspace.workspace import Workspace

_GONE = "gone"  # As a record's digest: its end has been judged.
_ENDINGS = (ChangeKind.DATASET_REMOVED, ChangeKind.DATASET_MERGED, ChangeKind.DATASET_EXCLUDED)


def check_deliveries(workspace: Workspace, now: datetime | None = None) -> Generator[Progress, None, Catalog]:
    """Judges what the scans so far have found. `now` is local time."""
    keeper, catalog = workspace.keeper, workspace.catalog
    history = ScanHistory(keeper.file, keeper.ledger.complete_scans)
    before = keeper.file.feeds()
    records, old = dict(before), grouped(keeper.ledger.failures, lambda failure: failure.dataset)
    occasion = Occasion(
        workspace,
        catalog,
        history,
        Strays(catalog.unassigned, [each for each in catalog.datasets if each.id not in history.at_first]),
        KeptSketches(workspace.cache),
        accepted_deliveries(catalog.notes),
        now or datetime.now(),
    )
    failures: list[FailedCheck] = []
    for done, dataset in enumerate(catalog.datasets):
        yield (progress := Progress("Checking", done, len(catalog.datasets), "datasets"))
        if dataset.status in UNCHECKED or not dataset.members:
            failures += old.get(dataset.id, ())
            continue
        feed = FeedCheck(occasion, dataset, records.get(dataset.id), old.get(dataset.id, ()))
        failures += yield from feed.run(progress)
        if feed.record:
            records[dataset.id] = feed.record
    present = {dataset.id for dataset in catalog.datasets}
    for id in sorted({*history.at_first, *records} - present):
        record = records.get(id) or first_record(id, history.at_first[id].name, history)
        endings = () if record.digest == _GONE else history.changes_of(id, record.latest.scan)
        if record.digest == _GONE:
            failures += old.get(id, ())
        elif kinds := [change.kind for _, change in endings if change.kind in _ENDINGS]:
            records[id] = replace(record, digest=_GONE)
            failures += _of_its_end(workspace, record) if kinds[-1] is ChangeKind.DATASET_REMOVED else ()
    failures += _without_a_dataset(catalog, failures)
    occasion.kept.keep_only({*present, *(failure.dataset for failure in failures)})
    if records != before or tuple(failures) != keeper.ledger.failures:
        keeper.file.set_checks(failures, list(records.values()))
        workspace.refresh()
    return workspace.catalog


def _of_its_end(workspace: Workspace, record: FeedRecord) -> list[FailedCheck]:
    """A file that is no longer a table fails, and so does a feed that is gone. A deleted table does not."""
    was = record.extent
    if was.span and is_archive(parse_period(was.span[-1]), None, local(stamp_of(record.since))):
        return []
    former = (each for each in workspace.scanned_state.former if each.id == record.dataset)
    paths = {file.entry.path for each in former for file in each.files}
    for file in (each for each in workspace.catalog.unassigned if each.path in paths):
        breach = Breach(
            "unreadable", f"{file.path} is no longer a table: {file.reason.rstrip('.')}.", file=file.path
        )
        return [failure_of(record.dataset, record.name, breach, digest((record.dataset, was, file.size)))]
    is_feed = max(was.files, len(record.versions)) >= FEWEST_COMPARED
    return [vanished(record.dataset, record.name, was, was.files)] if is_feed else []


def _without_a_dataset(catalog: Catalog, failures: Sequence[FailedCheck]) -> list[FailedCheck]:
    told = {failure.dataset for failure in failures}
    return [
        unusable(check, f"there is no dataset named {check.dataset}")
        for check in dict.fromkeys(catalog.settings.checks)
        if check.id not in told
        and not any(own.is_named(each, check.dataset, check.id) for each in catalog.datasets)
    ]
