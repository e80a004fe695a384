"""Which rows a job is to read. It is made where the catalog is, and is small enough to send to a worker."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from catalog_gui.content.account import Account
from catalog_gui.content.lake import Lake, ScannedRoot
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.content.workers.outside import Lent
from catalog_gui.formats.values.conventions import FellowTables
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import FileEntry, Reading
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.schema import Field
from catalog_gui.model.settings import Classifier
from catalog_gui.sources.source import Source

_MEMBERS_SENT_AT_ONCE = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class RowRequest:
    source: Source
    classifiers: tuple[Classifier, ...]
    fields: tuple[Field, ...]
    masked: frozenset[str]
    account: Account  # What is known before any row is read.
    member_count: int
    file_count: int
    expected_rows: int | None
    partition_values: dict[str, set[str]]
    from_paths: bool  # Add columns for the partition values and the source file.
    rows_per_member: int | None
    unmask: bool
    # What may be large stays with the catalog until it is asked for.
    members_from: Callable[[int], list[tuple[Member, TableLog | None]]]
    scanned: Callable[[str], Reading | None]  # Of a file that is in no archive, by its path.
    series: Callable[[None], FellowTables]

    def members(self) -> Iterator[tuple[Member, TableLog | None]]:
        """Each with its table's log, cut down to that one file."""
        for start in range(0, self.member_count, _MEMBERS_SENT_AT_ONCE):
            yield from self.members_from(start)


def request_for(
    lake: Lake,
    dataset: Dataset,
    members: Sequence[Member],
    account: Account | None = None,
    *,
    from_paths: bool = False,
    rows_per_member: int | None = None,
    unmask: bool = False,
) -> RowRequest:
    if dataset.withheld:
        raise UserError(f"{dataset.name} gives no rows: {dataset.withheld}.")
    root = lake.at(dataset.root)
    log = dataset.log if dataset.log and dataset.log.schema else None
    return RowRequest(
        source=root.source,
        classifiers=root.settings.classifiers,
        fields=dataset.fields,
        masked=masked_names(dataset.fields),
        account=account or Account(),
        member_count=len(members),
        file_count=len({member.entry.path for member in members}),
        expected_rows=None if rows_per_member else expected_rows(members),
        partition_values={} if log else _partition_values(members),
        from_paths=from_paths,
        rows_per_member=rows_per_member,
        unmask=unmask,
        members_from=Lent(partial(_members_from, members, log)),
        scanned=Lent(partial(_scanned, root)),
        series=Lent(partial(_series, dataset)),
    )


def spread_with_rows(members: Sequence[Member], count: int) -> Sequence[Member]:
    """Some members with rows, from the first to the last, since feeds change over time."""
    if len(members) <= count:
        return members
    members = [member for member in members if member.table and member.table.row_count != 0] or members
    places = {round(n * (len(members) - 1) / max(1, count - 1)) for n in range(count)}
    return [members[place] for place in sorted(places)]


def _members_from(
    members: Sequence[Member], log: TableLog | None, start: int
) -> list[tuple[Member, TableLog | None]]:
    some = members[start : start + _MEMBERS_SENT_AT_ONCE]
    return [(member, log and _log_of_one(log, member.entry)) for member in some]


def _log_of_one(log: TableLog, entry: FileEntry) -> TableLog:
    place = bisect_left(log.files, entry.path, key=lambda file: file.path)
    return replace(log, files=log.files[place : place + 1])


def _scanned(root: ScannedRoot, path: str) -> Reading | None:
    readings = root.inventory.readings
    place = bisect_left(readings, path, key=lambda reading: reading.entry.path)
    return readings[place] if place < len(readings) and readings[place].entry.path == path else None


def _series(dataset: Dataset, _: None) -> FellowTables:
    return FellowTables(member.table for member in dataset.members)


def _partition_values(members: Sequence[Member]) -> dict[str, set[str]]:
    values: dict[str, set[str]] = {}
    for partition in dict.fromkeys(member.partition for member in members):
        for key, value in partition:
            values.setdefault(key, set()).update(() if value is None else (value,))
    return values


def expected_rows(members: Sequence[Member]) -> int | None:
    total = 0
    for member in members:
        if table := member.table:
            rows = table.row_estimate if table.row_count is None else table.row_count
            if rows is None:
                return None
            total += rows
    return total
