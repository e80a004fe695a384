"""The rows of a dataset's members, as their files are today."""

import itertools
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cached_property
from typing import BinaryIO, Protocol

import pyarrow as pa
from msgspec.structs import replace

from catalog_gui.formats.faults import failing_clearly
from catalog_gui.formats.origin import Origin
from catalog_gui.formats.registry import EmptyFile, FoundArchive, read_rows, read_tables, settle_dates
from catalog_gui.formats.values.spellings import UNSETTLED
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import Dialect
from catalog_gui.model.errors import Unreadable, log_fault
from catalog_gui.model.files import FileEntry, Table
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Settings
from catalog_gui.sources.registry import open_entries, open_entry
from catalog_gui.sources.source import Source

Batches = Generator[tuple[Schema, pa.RecordBatch], None, None]


class Lake(Protocol):
    """Where a catalog's files are, and how they were when it was scanned."""

    @property
    def source(self) -> Source: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def inventory(self) -> Inventory: ...


class MemberReader:
    """`to_read` may change the types that a table is read with."""

    def __init__(self, lake: Lake, dataset: Dataset, to_read: Callable[[Table], Table]) -> None:
        self._lake = lake
        self._source = lake.source
        self._log = dataset.log
        self._dataset = dataset
        self._to_read = to_read
        self._settled: dict[Dialect, Dialect | None] = {}

    def each(self, members: Sequence[Member]) -> Generator[tuple[Member, Batches], None, None]:
        """An archive is passed through once, so its members come in its order.

        A member's batches must be used before the next member is asked for. Whatever goes wrong with it,
        they raise Unreadable.
        """
        for _, group in itertools.groupby(
            members, lambda member: member.entry.steps[:1] or member.entry.path
        ):
            if self._log and self._log.schema:
                yield from ((member, self._live(self._log, self._log.schema, member)) for member in group)
            else:
                yield from self._of_one_file(list(group))

    def _of_one_file(self, members: list[Member]) -> Iterator[tuple[Member, Batches]]:
        waiting: dict[FileEntry, list[Member]] = {}
        for member in members:
            waiting.setdefault(member.entry, []).append(member)
        try:
            with _failing_clearly():
                first = members[0].entry
                today = self._source.stat(first)
                changed = self._has_changed(first, today)
                if not first.in_archive:  # A source may rely on the size that it is told.
                    waiting = {today: waiting[first]}
                with closing(open_entries(self._source, list(waiting))) as files:
                    for entry, file in files:
                        for count, member in enumerate(waiting.pop(entry)):
                            yield member, self._batches(member, entry, file, changed=changed, used=count > 0)
        except Unreadable as error:
            yield from ((member, _failed(error)) for left in waiting.values() for member in left)

    def _has_changed(self, entry: FileEntry, today: FileEntry) -> bool:
        if entry.in_archive:
            readings = self._lake.inventory.readings
            place = bisect_left(readings, today.path, key=lambda reading: reading.entry.path)
            if place == len(readings):
                return True
            entry = readings[place].entry
        return (entry.size, entry.stamp) != (today.size, today.stamp)

    def _live(self, log: TableLog, schema: Schema, member: Member) -> Batches:
        from catalog_gui.lakehouse.rows import live_rows

        with _failing_clearly():
            for batch in live_rows(self._source, log, member.entry):
                yield schema, batch

    def _batches(
        self, member: Member, entry: FileEntry, file: BinaryIO, *, changed: bool, used: bool
    ) -> Batches:
        with _failing_clearly():
            table = member.table
            if changed or (table and table.assumed):
                with self._from_its_start(entry, file, used) as start:
                    table, used = self._own_table(start, entry, table), True
            if table is not None:
                with self._from_its_start(entry, file, used) as start:
                    for batch in read_rows(
                        start, self._to_read(self._with_settled_dates(table)), Origin(entry, self._source)
                    ):
                        yield table.schema, batch

    def _from_its_start(
        self, entry: FileEntry, file: BinaryIO, used: bool
    ) -> AbstractContextManager[BinaryIO]:
        if used and (file.closed or not file.seekable()):
            return open_entry(self._source, entry)
        if used:
            file.seek(0)
        return nullcontext(file)

    def _own_table(self, file: BinaryIO, entry: FileEntry, scanned: Table | None) -> Table | None:
        try:
            tables = read_tables(file, entry, self._lake.settings.classifiers, self._source)
        except EmptyFile:
            return None
        except FoundArchive as error:
            raise Unreadable("it is an archive") from error
        sheet = scanned.sheet if scanned else None
        same_sheet = next((table for table in tables if table.sheet == sheet), None)
        if same_sheet is None and not (
            len(tables) == 1 and (scanned is None or scanned.assumed or sheet is None)
        ):
            raise Unreadable(f'it has no sheet "{sheet}"' if sheet else "it has several sheets")
        return same_sheet or tables[0]

    def _with_settled_dates(self, table: Table) -> Table:
        """One file with a 13th in it tells whether the day or the month comes first in all of them."""
        if table.dialect is None or not any(UNSETTLED in spelling for spelling in table.dialect.spellings):
            return table
        if table.dialect not in self._settled:
            self._settled[table.dialect] = settle_dates([table, *self._table_of_each_dialect])[0].dialect
        return replace(table, dialect=self._settled[table.dialect])

    @cached_property
    def _table_of_each_dialect(self) -> list[Table]:
        return list(
            {member.table.dialect: member.table for member in self._dataset.members if member.table}.values()
        )


def _failed(error: Unreadable) -> Batches:
    yield from ()
    raise error


@contextmanager
def _failing_clearly() -> Iterator[None]:
    try:
        with failing_clearly():
            yield
    except Unreadable as error:
        log_fault(error)
        raise
