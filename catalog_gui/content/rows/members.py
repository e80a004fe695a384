"""The rows of a dataset's members, as their files are today."""

import itertools
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import cached_property, lru_cache
from io import BytesIO
from typing import BinaryIO, NamedTuple

import pyarrow as pa
from msgspec.structs import replace

from catalog_gui.content.account import ChangedFile
from catalog_gui.content.request import RowRequest
from catalog_gui.content.workers.inside import blaming
from catalog_gui.formats.known import FORMATS
from catalog_gui.formats.limits import LARGEST_READ_TWICE_BYTES
from catalog_gui.formats.origin import FileOrigin
from catalog_gui.formats.registry import EmptyFile, FoundArchive, read_rows, read_tables
from catalog_gui.formats.treatment import Ledger, Treatment, recording
from catalog_gui.formats.values.conventions import FellowTables
from catalog_gui.model.dataset import Member
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureCode, FileEntry, Table
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.schema import Schema
from catalog_gui.sources.registry import open_entries, open_entry

_ONE_SECOND = 10**9


class FileBatch(NamedTuple):
    table: Table  # As it was read.
    batch: pa.RecordBatch
    misplaced: dict[int, int | None]  # See `report_misplaced`.


FileBatches = Generator[FileBatch, None, None]
_Reading = Generator[tuple[Table, pa.RecordBatch], None, None]


class MemberReader:
    """`to_read` may change the types that a table is read with."""

    def __init__(self, request: RowRequest, to_read: Callable[[Table], Table]) -> None:
        self._request = request
        self._source = request.source
        self._to_read = to_read
        self._scanned = lru_cache(maxsize=1)(request.scanned)
        self.changed: dict[str, ChangedFile] = {}
        self.treated: dict[Schema, Counter[tuple[Treatment, str | None, str | None]]] = {}

    def each(self) -> Generator[tuple[Member, FileBatches], None, None]:
        """An archive is passed through once, so its members come in its order.

        A member's batches must be used before the next member is asked for. Whatever goes wrong with it,
        they raise Unreadable.
        """
        self.changed, self.treated = {}, {}
        for _, group in itertools.groupby(
            self._request.members(), lambda pair: pair[0].entry.steps[:1] or pair[0].entry.path
        ):
            members, logs = zip(*group, strict=True)
            if logs[0] is None:
                yield from self._of_one_file(members)
            else:
                for member, log in zip(members, logs, strict=True):
                    yield member, self._watched(member, self._live(log, member))

    def _of_one_file(self, members: tuple[Member, ...]) -> Iterator[tuple[Member, FileBatches]]:
        first = members[0].entry
        waiting: dict[FileEntry, list[Member]] = {}
        for member in members:
            waiting.setdefault(member.entry, []).append(member)
        try:
            with blaming(first.path):
                today = self._source.stat(first)
            if not first.in_archive:  # A source may rely on the size that it is told.
                waiting = {today: waiting[first]}
            with closing(open_entries(self._source, list(waiting))) as files:
                while waiting:
                    with blaming(today.path):
                        entry, file = next(files)
                    opened = _OpenFile(self._request, entry, file, today)
                    for member in waiting.pop(entry):
                        yield member, self._watched(member, self._batches(member, opened))
        except Unreadable as error:
            yield from ((member, _failed(error)) for left in waiting.values() for member in left)

    def _watched(self, member: Member, reading: _Reading) -> FileBatches:
        ledger, schema = Ledger(), member.table.schema if member.table else Schema(())
        with closing(reading):
            while True:
                with blaming(member.entry.path), recording(ledger):
                    step = next(reading, None)
                schema = step[0].schema if step else schema
                if ledger.counts:
                    self.treated.setdefault(schema, Counter()).update(ledger.counts)
                if step is None:
                    return
                yield FileBatch(*step, ledger.misplaced)
                ledger = Ledger()

    def _live(self, log: TableLog, member: Member) -> _Reading:
        from catalog_gui.lakehouse.rows import live_rows

        table = Table(log.format, log.schema or Schema(()))
        for batch in live_rows(self._source, log, member.entry):
            yield table, batch

    def _batches(self, member: Member, opened: "_OpenFile") -> _Reading:
        try:
            if table := self._table_today(member, opened):
                wanted = self._to_read(self._settled(table))
                with opened.from_its_start() as file:
                    for batch in read_rows(file, wanted, FileOrigin(opened.entry, self._source)):
                        yield table, batch
        except Exception:
            opened.require_unchanged()  # That would be the cause.
            raise
        opened.require_unchanged()

    def _table_today(self, member: Member, opened: "_OpenFile") -> Table | None:
        """Size and time can stay the same when a file is replaced, so its header is always read again."""
        known, today = member.table, opened.today
        outer = self._scanned(today.path) if member.entry.in_archive else None
        before = outer.entry if outer else member.entry
        looks_the_same = (before.size, before.stamp) == (today.size, today.stamp)
        if looks_the_same and (known is None or _is_costly_to_check(known, member.entry)):
            return known
        table = _as_settled(_counterpart(opened.tables, known), known)
        if looks_the_same and known and known.assumed:
            return table
        # Grouping may have corrected the scan's reading, and that stands while the file reads the same.
        reads_the_same = _is_among(table, (known,)) or _is_among(
            table, self._scanned_tables(member.entry, today)
        )
        if not reads_the_same and known and known.schema.has_names and table and not table.schema.has_names:
            raise Unreadable("it was replaced since the scan, and no longer starts with its header")
        if _was_written(before, today) or not (reads_the_same or _outline(table) == _outline(known)):
            is_shorter = not member.entry.in_archive and today.size < before.size
            change = "emptied" if known and not table else "shortened" if is_shorter else "changed"
            self.changed[member.entry.path] = ChangedFile(member.entry.path, change)
        return known if reads_the_same else table

    def _scanned_tables(self, entry: FileEntry, outer: FileEntry) -> tuple[Table, ...]:
        reading = self._scanned(outer.path)
        readings = (reading.members or (reading,)) if reading else ()
        return next((each.tables for each in readings if each.entry.path == entry.path), ())

    def _settled(self, table: Table) -> Table:
        """Asking the whole series takes time, and plain spellings leave nothing to settle."""
        return self._series.settled(table) if any(getattr(table.dialect, "spellings", ())) else table

    @cached_property
    def _series(self) -> FellowTables:
        return self._request.series(None)


class _OpenFile:
    """`today` is the file, or its outermost archive, as it was just before it was opened."""

    def __init__(self, request: RowRequest, entry: FileEntry, file: BinaryIO, today: FileEntry) -> None:
        self.entry, self.today = entry, today
        self._request, self._file = request, file
        self._used = False
        self._touched = _last_touched(file)

    def from_its_start(self) -> AbstractContextManager[BinaryIO]:
        used, self._used = self._used, True
        if used and (self._file.closed or not self._file.seekable()):
            return open_entry(self._request.source, self.entry)
        if used:
            self._file.seek(0)
        return nullcontext(self._file)

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        try:
            with self.from_its_start() as file, recording(Ledger()):  # A sample's treatment doesn't count.
                return read_tables(file, self.entry, self._request.classifiers, self._request.source)
        except EmptyFile:
            return ()
        except FoundArchive as error:
            raise Unreadable("it is an archive") from error

    def require_unchanged(self) -> None:
        if isinstance(self._file, BytesIO):  # It was read in one go.
            return
        touched = _last_touched(self._file)
        if self._request.source.stat(self.entry) != self.today or touched not in (None, self._touched):
            raise Unreadable("it changed while it was read; try again", code=FailureCode.PASSING)


def _was_written(before: FileEntry, today: FileEntry) -> bool:
    """A bucket may tell the time more finely in its listing than of one object."""
    return before.size != today.size or abs(before.stamp - today.stamp) >= _ONE_SECOND


def _as_settled(table: Table | None, scanned: Table | None) -> Table | None:
    """A first row that may be a record is the header, if it holds names that the scan knew."""
    if table and table.rival and scanned and scanned.schema.has_names:
        names = _names(table.rival.table)
        if 2 * len(set(names).intersection(_names(scanned))) > len(names):
            return table.rival.table
    return table


def _is_among(table: Table | None, scanned: Sequence[Table | None]) -> bool:
    return table in scanned or (
        table is not None
        and any(
            each and replace(table, doubts=each.doubts, reasons=each.reasons, rival=None) == each
            for each in scanned
        )
    )


def _names(table: Table) -> list[str]:
    return [field.physical_name for field in table.schema.fields]


def _outline(table: Table | None) -> object:
    """What a newer reader would still see in a file that an older one scanned."""
    return table and (table.row_count, _names(table))


def _last_touched(file: BinaryIO) -> int | None:
    """Of a local file. Unlike its time of change, no tool can set this back."""
    with suppress(OSError, ValueError, AttributeError):
        return os.fstat(file.fileno()).st_ctime_ns
    return None


def _is_costly_to_check(table: Table, entry: FileEntry) -> bool:
    return not table.assumed and entry.size > LARGEST_READ_TWICE_BYTES and FORMATS[table.format].read_whole


def _counterpart(tables: tuple[Table, ...], scanned: Table | None) -> Table | None:
    sheet = scanned.sheet if scanned else None
    same_sheet = next((table for table in tables if table.sheet == sheet), None)
    if same_sheet or not tables:
        return same_sheet
    if len(tables) == 1 and (scanned is None or scanned.assumed or sheet is None):
        return tables[0]
    raise Unreadable(f'it has no table "{sheet}"' if sheet else "it has several tables")


def _failed(error: Unreadable) -> FileBatches:
    yield from ()
    raise error
