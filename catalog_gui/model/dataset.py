"""What grouping makes of the files, and what reading all of a dataset's rows adds."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Literal

from catalog_gui.model.files import FailureKind, FileEntry, Table
from catalog_gui.model.finding import Finding
from catalog_gui.model.lakehouse import Partition, TableLog
from catalog_gui.model.period import BEFORE_ALL, Coverage, Period
from catalog_gui.model.question import Question
from catalog_gui.model.schema import Field, FieldPath
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value

CopyKind = Literal["identical", "subset"]
TableKey = tuple[str, str | None]  # A file's path, and the sheet in it.


class Member(Value, frozen=True):
    """One table of one file, as a part of a dataset."""

    entry: FileEntry
    table: Table | None  # None for an empty file.
    partition: Partition = ()
    period: Period | None = None  # From the path.
    copy_of: str | None = None  # The path of the member that counts in its place.

    @property
    def table_key(self) -> TableKey:
        return self.entry.path, self.table.sheet if self.table else None


class Status(StrEnum):
    NEW = "new"
    CONFIRMED = "confirmed"
    DEPRECATED = "deprecated"
    IGNORED = "ignored"


class StudyExtent(Value, frozen=True):
    """How much of a dataset was read."""

    rows: int = 0
    sampled: bool = False  # It is too large to be read whole unasked.
    problem: str | None = None  # Why some rows, or all, were not read, as a sentence.

    @property
    def is_whole(self) -> bool:
        return not self.sampled and self.problem is None


class Suspect(Value, frozen=True):
    """A field that seems to hold personal data or secrets."""

    field: FieldPath
    tag: str  # The one that is proposed.
    reason: str  # Never a value.


class CopyOf(Value, frozen=True):
    dataset: str  # The original's id.
    kind: CopyKind

    @property
    def relation(self) -> str:
        return "Identical to" if self.kind == "identical" else "An older part of"


class Dataset(Value, frozen=True, kw_only=True):
    id: str  # The key, unless a catalog handed an earlier id on.
    key: str  # A hash of what defines the dataset.
    name: str
    folder: str  # The deepest folder above all its files that is no partition, with "/".
    format: str
    members: tuple[Member, ...]  # In the order of their paths.
    fields: tuple[Field, ...]
    why: str
    root: str = ""  # Its key.
    sheet: str | None = None
    partition_keys: tuple[str, ...] = ()
    row_count: int | None = None
    row_estimate: int | None = None
    size: int = 0
    stamp: int = 0  # The newest of its files' stamps.
    period: Coverage | None = None
    findings: tuple[Finding, ...] = ()
    sampled: bool = False  # Some schema comes from part of a file.
    unopened_files: int = 0  # Files that `files_per_folder` left unread.
    snapshots: bool = False
    log: TableLog | None = None
    # What the files hold, where `on_change` kept other `fields` on record.
    found_fields: tuple[Field, ...] | None = None
    # What a study learned, laid over the scan's result while the files stay as they were.
    studied: StudyExtent | None = None
    copy_of: CopyOf | None = None
    suspects: tuple[Suspect, ...] = ()
    readme: str | None = None  # The path of the nearest one.
    # The steward's notes, laid over the scan's result. Those on fields are in the fields.
    description: str | None = None
    owner: str | None = None
    tags: tuple[str, ...] = ()
    status: Status = Status.NEW
    properties: tuple[tuple[str, str], ...] = ()

    @property
    def files(self) -> list[str]:
        """Each file once, though a workbook may give several of its sheets."""
        return list(dict.fromkeys(member.entry.path for member in self.members))

    @property
    def place(self) -> str:
        """Its file if it is one, or else its folder."""
        is_one_file = self.log is None and self.members[0].entry.path == self.members[-1].entry.path
        return self.members[0].entry.path if is_one_file else self.folder

    @property
    def is_typed_by_sample(self) -> bool:
        return self.sampled or self.unopened_files > 0

    @property
    def withheld(self) -> str | None:
        """Why no rows may be given, by us or by the code that we write, as a clause."""
        return next(
            (table.withheld for each in self.members if (table := each.table) and table.withheld), None
        )

    @property
    def declared_key(self) -> tuple[str, ...]:
        """A database's primary key holds within one table, so only for a dataset that is one."""
        if not any(each.table and each.table.primary_key for each in (*self.members[:1], *self.members[-1:])):
            return ()  # Spares going through a long series.
        members = self.current_members
        return members[0].table.primary_key if len(members) == 1 and members[0].table else ()

    @property
    def current_members(self) -> tuple[Member, ...]:
        """Those whose rows count: all but the copies, or of those the newest snapshot's."""
        members = tuple([member for member in self.members if member.copy_of is None])
        if not self.snapshots:
            return members
        newest = max(members, key=lambda member: (member.period or BEFORE_ALL, member.entry.stamp))
        if newest.period is None:
            return (newest,)
        return tuple(member for member in members if member.period == newest.period)


def total_size(datasets: Sequence[Dataset]) -> int:
    if not any(each.sheet for each in datasets):  # Spares going through a lake's files.
        return sum(each.size for each in datasets)
    return sum(sum(sizes.values()) for sizes in _file_sizes(datasets))


def total_files(datasets: Sequence[Dataset]) -> int:
    return sum(map(len, _file_sizes(datasets)))


def _file_sizes(datasets: Sequence[Dataset]) -> Iterator[dict[str, int]]:
    """For each root, by path. A file counts once, though its tables may lie in several datasets."""
    for of_root in grouped(datasets, lambda each: each.root).values():
        yield {member.entry.path: member.entry.size for each in of_root for member in each.members}


class Unassigned(Value, frozen=True):
    path: str
    kind: FailureKind
    reason: str
    size: int = 0
    is_empty: bool = False  # No series took it, but a rule can.
    # The steward's notes, laid over the scan's result.
    description: str | None = None
    owner: str | None = None
    root: str = ""  # Its key, in a `Catalog`.

    @property
    def takes_notes(self) -> bool:
        """It is data, though we can't read it."""
        return self.kind in (FailureKind.UNSUPPORTED, FailureKind.UNREADABLE)


class Grouping(Value, frozen=True):
    datasets: tuple[Dataset, ...] = ()  # By folder, then by name.
    unassigned: tuple[Unassigned, ...] = ()  # In the order of their paths.
    findings: tuple[Finding, ...] = ()  # Those about no one dataset.
    questions: tuple[Question, ...] = ()
