"""Questions to a catalog's history."""

from datetime import datetime
from itertools import pairwise

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.history import Change, Outcome, Scan
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.store.history.changes import changes_over
from catalog_gui.store.history.versions import SchemaVersion, schema_versions
from catalog_gui.workspace.keeper import Keeper


def local_time(iso: str) -> str:
    return datetime.fromisoformat(iso).astimezone().strftime("%Y-%m-%d %H:%M")


def duration_text(seconds: float) -> str:
    if seconds < 59.95:
        return f"{max(seconds, 0.1):.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def outcome_text(scan: Scan) -> str:
    outcome = _outcome_text(scan)
    return f"{scan.root} alone: {outcome[0].lower()}{outcome[1:]}" if scan.root else outcome


def _outcome_text(scan: Scan) -> str:
    if scan.outcome is Outcome.FAILED:
        return f"Failed: {scan.problem}"
    if scan.outcome is Outcome.CANCELLED:
        return f"Cancelled after {counted(scan.files, 'file')}"
    dated = f", for {scan.date} only" if scan.date else ""
    return f"Complete{dated}" + (f", {scan.unreadable:,} unreadable" if scan.unreadable else "")


_MOST_SCANS = 200
_MOST_EARLIER_SCHEMAS = 12


class DatasetHistory(Value, frozen=True):
    versions: list[SchemaVersion]  # Oldest first.
    changes: list[tuple[Scan, Change]]  # What the scans found changed, newest first.


def changes_between(keeper: Keeper, first: int, last: int) -> list[Change]:
    numbers = [scan.number for scan in keeper.ledger.complete_scans]
    for number in (first, last):
        if number not in numbers:
            raise WrongCall(
                f"This catalog has no complete scan {number}; the history command lists the scans."
            )
    if first > last:
        raise WrongCall(f"Scan {first} is later than scan {last}; name the earlier one first.")
    steps = keeper.file.changes([number for number in numbers if first < number <= last])
    if len(steps) < 2:
        return [change for step in steps for change in step]
    earlier, later = keeper.file.outlines(first), keeper.file.outlines(last)
    return changes_over(earlier, later, [change for step in steps for change in step])


def history_of(keeper: Keeper, dataset: Dataset) -> DatasetHistory:
    pairs = [(before, scan) for before, scan in pairwise(keeper.ledger.complete_scans) if scan.changes]
    pairs = pairs[-_MOST_SCANS:]
    steps = keeper.file.changes([scan.number for _, scan in pairs]) if pairs else []
    changes: list[tuple[Scan, Change]] = []
    before_new_schemas = []
    for (before, scan), step in zip(pairs, steps, strict=True):
        own = [change for change in step if change.id == dataset.id]
        changes[:0] = [(scan, change) for change in own]
        if any(change.field and not change.by_settings for change in own):
            before_new_schemas.append(before)
    earlier = [
        (f"scan of {local_time(scan.started)}", outline)
        for scan in before_new_schemas[-_MOST_EARLIER_SCHEMAS:]
        for outline in keeper.file.outlines(scan.number)
        if outline.id == dataset.id
    ]
    return DatasetHistory(schema_versions(dataset, earlier), changes)
