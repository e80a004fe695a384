"""The files as grouping sees them, and a dataset before it is assembled."""

import hashlib
from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from itertools import chain

import msgspec

from catalog_gui.model.dataset import Member, Unassigned
from catalog_gui.model.files import FailureKind, Table
from catalog_gui.model.finding import Finding
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.period import BEFORE_ALL, Period
from catalog_gui.model.schema import Schema
from catalog_gui.model.value import Value
from catalog_gui.paths.partitions import Folder
from catalog_gui.paths.shapes import Shape
from catalog_gui.paths.tokens import Name

_KEY_HASH = hashlib.blake2b(digest_size=8)  # Copying it is quicker than making one.


class File(Value, frozen=True):
    """One table of one file, with what its path says."""

    member: Member
    folder: Folder
    name: Name
    among_sheets: bool = False  # Its workbook has other tables.

    @property
    def path(self) -> str:
        return self.member.entry.path

    @property
    def table(self) -> Table:
        table = self.member.table
        assert table is not None, "only empty and damaged files have no table"
        return table

    def unassigned(self, kind: FailureKind, reason: str) -> Unassigned:
        return Unassigned(self.path, kind, reason, self.member.entry.size)


class Basis(Enum):
    """Why files belong together."""

    TABLE = auto()
    RULE = auto()
    PATTERN = auto()
    MEMBER_PATTERN = auto()
    SERIES = auto()
    FAMILY = auto()
    FOLDER = auto()
    PARTS = auto()
    SIMILARITY = auto()
    ALL_PERIODS = auto()
    SETTLED = auto()


class Origin(StrEnum):
    """What first defined a dataset. The values are part of its key, so they never change."""

    TABLE = "table"
    RULE = "rule"
    PATTERN = "pattern"
    MEMBERS = "members"
    SHAPE = "shape"
    SIBLINGS = "siblings"
    FILE = "file"
    FOLDER = "folder"
    PARTS = "parts"
    SIMILAR = "similar"


class Identity(Value, frozen=True):
    """What defines a dataset, and stays as it is when more files arrive."""

    origin: Origin
    place: str | None = None  # A folder's shape or path, or a file's path.
    words: str | None = None  # Of its files' names.
    format: str | None = None
    details: tuple[str, ...] = ()  # Whatever else tells it from others: a name, a sheet, its first file.
    kept_key: str | None = None  # That of a dataset which the steward settled.

    @property
    def key(self) -> str:
        if self.kept_key:
            return self.kept_key
        parts = self.origin, self.place, self.words, self.format, *self.details
        hasher = _KEY_HASH.copy()
        hasher.update("\0".join([part for part in parts if part is not None]).encode())
        return hasher.hexdigest()

    @property
    def shape(self) -> Shape:
        return self.place or "", self.words or ""

    def narrowed(self, *details: str) -> "Identity":
        return msgspec.structs.replace(self, details=self.details + details)


class Draft(msgspec.Struct, eq=False, gc=False):
    basis: Basis
    identity: Identity
    files: list[File]  # Those with a table, in the order of their paths.
    name: str = ""
    title: str = ""  # Of the pattern that made it.
    sheet_key: str | None = None  # Where sheets are matched by name.
    empty: tuple[File, ...] = ()
    damaged: tuple[File, ...] = ()  # Unassigned, and named in a finding.
    silent: frozenset[Schema] = frozenset()  # Schemas that add no columns.
    newest_schema_only: bool = False
    findings: tuple[Finding, ...] = ()
    snapshots: bool = False
    log: TableLog | None = None
    shares_shape: bool = False  # With a series that has other columns.
    has_naming_number: bool = False  # Only a number such as that of `pm10` tells it from another series.
    sign: str = ""  # The clause that says why its family is one dataset.


def by_path(file: File) -> str:
    # Unlike attrgetter, a function lets the window's thread run meanwhile.
    return file.member.entry.path


def joined(parts: Iterable[Iterable[File]]) -> list[File]:
    return sorted(chain.from_iterable(parts), key=by_path)


def schemas_of(files: Iterable[File]) -> list[Schema]:
    """Each once, in order of first appearance."""
    return list({table.schema: None for file in files if (table := file.member.table)})


def oldest_first(file: File) -> tuple[Period, int, str]:
    """An order in which the next file of a series comes last: `page10` follows `page9`."""
    path = file.member.entry.path
    return file.member.period or BEFORE_ALL, len(path), path


def paths_of(files: Iterable[File]) -> tuple[str, ...]:
    return tuple(sorted({file.path: None for file in files}))  # A set would lose what order they have.
