"""What a catalog holds."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property

import catalog_gui
from catalog_gui.model.dataset import Dataset, Unassigned
from catalog_gui.model.files import FileEntry
from catalog_gui.model.finding import Finding
from catalog_gui.model.history import Change, Outcome, Scan, Schedule
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import Note
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Place(Value, frozen=True):
    """Where the files are, remembered so that a catalog works while they are out of reach."""

    root: str
    base: str
    name: str
    drives: tuple[str, ...] = ()  # The folders with datasets that are mount points, or links to other drives.


class FormerDataset(Value, frozen=True, kw_only=True):
    """A dataset that vanished or was merged, with enough to know it again."""

    id: str
    key: str
    name: str
    sheet: str | None = None
    files: tuple[FileEntry, ...] = ()  # A sample of them.
    merged_into: str | None = None
    since: str = ""


class EarlierKey(Value, frozen=True):
    """The key that a dataset had before a regrouping. Going back to those settings gives it its id again."""

    key: str
    id: str


class State(Value, frozen=True, kw_only=True):
    place: Place
    settings: Settings = Settings()
    datasets: tuple[Dataset, ...] = ()  # Without notes.
    unassigned: tuple[Unassigned, ...] = ()
    findings: tuple[Finding, ...] = ()
    questions: tuple[Question, ...] = ()  # Answered ones too.
    former: tuple[FormerDataset, ...] = ()
    earlier_keys: tuple[EarlierKey, ...] = ()


class ReadingCache:
    """What a scan read, and with what. Opening a catalog does not need it, so it is decoded late."""

    def __init__(self, load: Callable[[], Inventory], settings: Settings, version: str | None = None) -> None:
        self._load = load
        self.settings = settings
        self.version = version or catalog_gui.__version__

    @cached_property
    def inventory(self) -> Inventory:
        return self._load()


class Saved(Value, frozen=True):
    generation: int  # Goes up with each change, so that a writer can tell that another came first.
    state: State
    cache: ReadingCache | None = None  # None until a scan is complete.


class Journal(Value, frozen=True):
    """What can be added to a catalog without regard to its state."""

    notes: tuple[Note, ...] = ()
    scans: tuple[Scan, ...] = ()
    changes: tuple[Change, ...] = ()  # Those that the last complete scan found.
    schedule: Schedule = Schedule()

    @property
    def complete_scans(self) -> list[Scan]:
        return [scan for scan in self.scans if scan.outcome is Outcome.COMPLETE]
