"""What a catalog holds."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property

from msgspec.structs import replace

import catalog_gui
from catalog_gui.model.dataset import Dataset, Unassigned
from catalog_gui.model.errors import UserError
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
    root: str = ""


class State(Value, frozen=True, kw_only=True):
    """Of one root."""

    place: Place
    key: str = ""  # As in `Root`.
    given_name: str | None = None  # Without one, it goes by its folder's name.
    away: str | None = None
    is_removed: bool = False  # Only its settings and former datasets are left, for when it is added again.
    settings: Settings = Settings()
    datasets: tuple[Dataset, ...] = ()  # Without notes.
    unassigned: tuple[Unassigned, ...] = ()
    findings: tuple[Finding, ...] = ()
    questions: tuple[Question, ...] = ()  # Answered ones too.
    former: tuple[FormerDataset, ...] = ()
    epoch: int = 0  # Goes up with each new grouping.
    parts: tuple[TrailPart, ...] = ()
    renames: tuple[FieldRename, ...] = ()

    @property
    def name(self) -> str:
        return self.given_name or self.place.name

    def at(self, place: Place) -> "State":
        """It keeps its name, which queries and scripts may hold."""
        if place == self.place:
            return self
        return replace(
            self, place=place, given_name=self.given_name if place.name == self.place.name else self.name
        )


def united(states: Sequence[State]) -> State:
    """All that goes by ids, which no two roots share. What goes by paths is the first's."""
    if len(states) == 1:
        return states[0]
    answers = tuple(answer for state in states for answer in state.settings.answers)
    lists = {
        name: tuple(item for state in states for item in getattr(state, name))
        for name in ("datasets", "former", "parts", "renames")
    }
    return replace(states[0], settings=replace(states[0].settings, answers=answers), **lists)


def id_in(root: str, id: str) -> str:
    """Equal paths in two roots make equal keys, and must not make equal ids."""
    return hashlib.sha256(os.fsencode(f"{root}/{id}")).hexdigest()[: len(id)] if root else id


class ReadingCache:
    """What a scan read, and with what. Opening a catalog does not need it, so it is decoded late."""

    def __init__(self, load: Callable[[], Inventory], settings: Settings, version: str | None = None) -> None:
        self._load = load
        self.settings = settings
        self.version = version or catalog_gui.__version__

    @cached_property
    def inventory(self) -> Inventory:
        return self._load()


class SavedRoot(Value, frozen=True):
    state: State
    cache: ReadingCache | None = None  # None until a scan is complete.

    @property
    def inventory(self) -> Inventory:
        return self.cache.inventory if self.cache else Inventory()


class Saved(Value, frozen=True):
    generation: int  # Goes up with each change, so that a writer can tell that another came first.
    roots: Mapping[str, SavedRoot]  # By key, oldest first, with those that were removed.

    @classmethod
    def new(cls, state: State) -> "Saved":
        return cls(0, {state.key: SavedRoot(state)})

    @property
    def states(self) -> list[State]:
        return [root.state for root in self.roots.values()]

    @property
    def present(self) -> list[State]:
        return [state for state in self.states if not state.is_removed]

    def at(self, key: str) -> SavedRoot:
        """Another program may have removed it."""
        if (root := self.roots.get(key)) is None or root.state.is_removed:
            raise UserError("That root is no longer in the catalog.")
        return root

    def number_of(self, key: str) -> int:
        """Of a root's row and shelves. No row is ever deleted."""
        return list(self.roots).index(key) + 1

    def followed_by(self, *changed: SavedRoot) -> "Saved":
        """By a random step, so that two copies that go their own ways don't come to the same generation."""
        roots = {**self.roots, **{root.state.key: root for root in changed}}
        return Saved(self.generation + 1 + int.from_bytes(os.urandom(3)), roots)

    def with_states(self, *states: State) -> "Saved":
        """Of the same readings. Itself, where it has them already."""
        new = [state for state in states if state is not self.roots[state.key].state]
        return (
            self.followed_by(*(SavedRoot(each, self.roots[each.key].cache) for each in new)) if new else self
        )


class Intake(Value, frozen=True):
    """What a merge brought in, so that it can be undone."""

    source: str  # The other catalog, or nothing for the user's journal.
    edits: tuple[LoggedEdit, ...]
    before: Mapping[str, Settings]  # By the roots' keys.
    after: Mapping[str, Settings]
