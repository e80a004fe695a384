"""What a catalog holds."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property

import catalog_gui
from catalog_gui.model.dataset import Dataset, Unassigned
from catalog_gui.model.files import FileEntry
from catalog_gui.model.finding import Finding
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import LoggedEdit
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value
from catalog_gui.store.lineage import FieldRename, Trail, TrailPart


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Place(Value, frozen=True):
    """Where the files are, remembered so that a catalog works while they are out of reach."""

    root: str
    base: str
    name: str
    drives: tuple[str, ...] = ()  # The folders with datasets that are mount points, or links to other drives.


ColumnKinds = tuple[
    tuple[str, str], ...
]  # Each column's loose name, which is empty without a header, and kind.


class FormerFile(Value, frozen=True):
    entry: FileEntry  # Without its path, if that is in an excluded folder.
    sheet: str | None = None
    rows: int | None = None
    digest: str | None = None
    trail: int = 0  # An index into its dataset's trails.


class FormerDataset(Value, frozen=True, kw_only=True):
    """A dataset that vanished or was merged, with enough to know it again."""

    id: str
    key: str
    name: str
    epoch: int = 0  # The last that it was there in.
    heading: ColumnKinds = ()
    files: tuple[FormerFile, ...] = ()  # A sample of those that are in no dataset now.
    trails: tuple[Trail, ...] = ()
    merged_into: str | None = None


class State(Value, frozen=True, kw_only=True):
    place: Place
    settings: Settings = Settings()
    datasets: tuple[Dataset, ...] = ()  # Without notes.
    unassigned: tuple[Unassigned, ...] = ()
    findings: tuple[Finding, ...] = ()
    questions: tuple[Question, ...] = ()  # Answered ones too.
    former: tuple[FormerDataset, ...] = ()
    epoch: int = 0  # Goes up with each new grouping.
    parts: tuple[TrailPart, ...] = ()
    renames: tuple[FieldRename, ...] = ()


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

    def followed_by(self, state: State, cache: ReadingCache | None) -> "Saved":
        """By a random step, so that two copies that go their own ways don't come to the same generation."""
        return Saved(self.generation + 1 + int.from_bytes(os.urandom(3)), state, cache)


class Intake(Value, frozen=True):
    """What a merge brought in, so that it can be undone."""

    source: str  # The other catalog, or nothing for the user's journal.
    edits: tuple[LoggedEdit, ...]
    before: Settings
    after: Settings
