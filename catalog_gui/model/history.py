"""Scans that were recorded, what changed between them, and when the next is due."""

from collections.abc import Sequence
from enum import StrEnum

from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import OpenKind, Value


class ChangeKind(OpenKind):
    DATASET_ADDED = "dataset-added"
    DATASET_REMOVED = "dataset-removed"
    DATASET_MERGED = "dataset-merged"  # Its files are now another dataset's.
    DATASET_EXCLUDED = "dataset-excluded"  # The settings now leave its files out.
    DATASET_RENAMED = "dataset-renamed"
    FORMAT_CHANGED = "format-changed"
    FIELD_ADDED = "field-added"
    FIELD_REMOVED = "field-removed"
    FIELD_MISSING = "field-missing"  # Older files still have it, but the newest does not.
    TYPE_CHANGED = "type-changed"
    FILES_CHANGED = "files-changed"


class Change(Value, frozen=True):
    id: str
    dataset: str
    kind: ChangeKind
    message: str
    field: str | None = None
    breaking: bool = False
    by_settings: bool = False  # It follows from a change of settings, and the data is as it was.
    files_gone: int = 0  # Neither moved, nor left out by the settings.
    root: str = ""  # Its key.
    files: tuple[tuple[str, str], ...] = ()  # The first that were "added", "changed", "moved" or "removed".
    moved: tuple[str, ...] = ()  # The old and the new path of the highest folder that differs.


def by_event(changes: Sequence[Change]) -> list[list[Change]]:
    """Each change alone, but those together that one folder's rename made."""
    events = grouped(enumerate(changes), lambda each: (each[1].root, each[1].moved or each[0]))
    return [[change for _, change in event] for event in events.values()]


class Outcome(StrEnum):
    COMPLETE = "complete"
    CANCELLED = "cancelled"
    FAILED = "failed"


class Scan(Value, frozen=True, kw_only=True):
    number: int = 0  # From 1, given when it is recorded.
    started: str  # ISO 8601, in UTC.
    seconds: float
    outcome: Outcome
    problem: str | None = None  # Why it failed.
    date: str | None = None  # The day or hour of a dated run.
    root: str | None = None  # The name of the one root of several that was scanned alone.
    datasets: int = 0
    files: int = 0
    unreadable: int = 0
    size: int = 0
    changes: int = 0  # Since the complete scan before it.
    breaking: int = 0


class Frequency(StrEnum):
    ON_DEMAND = "on-demand"
    HOURLY = "hourly"
    DAILY = "daily"
    WEEKLY = "weekly"


class Schedule(Value, frozen=True, kw_only=True):
    """In the computer's local time."""

    frequency: Frequency = Frequency.ON_DEMAND
    weekday: int = 0  # From Monday.
    hour: int = 6
    minute: int = 0
    incremental: bool = False  # A run reads only the files of its own day, or of its own hour if hourly.
    lagging: bool = False  # Those of the day or hour before instead, which is complete by then.
    checks: bool = False  # A run also judges the new deliveries.
    since: str | None = None  # When it was set: no run is due for a time before that.
