"""The rows of many files as one stream of chunks, with the same columns and types."""

import itertools
import math
import time
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from catalog_gui.content.account import Account, Treated, Unread
from catalog_gui.content.arrays.widening import (
    Misfit,
    after_misfit,
    common_type,
    expected_type,
    field_type,
    fitted,
    storable_type,
)
from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.broken_rows import without_slipped_values
from catalog_gui.content.rows.columns import RowColumn, RowColumns
from catalog_gui.content.rows.members import FileBatch, FileBatches, MemberReader
from catalog_gui.formats.treatment import Treatment
from catalog_gui.model.dataset import Member
from catalog_gui.model.errors import Unreadable, UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType, Schema
from catalog_gui.model.types import wider_type

CHUNK_BYTES = 16 * 2**20
_BYTES_OF_A_MISSING_CELL = 8
_BYTES_AROUND_A_COLUMN = 400  # What Arrow spends on each array, however short.


@dataclass(frozen=True, slots=True)
class Chunk:
    columns: tuple[RowColumn, ...]
    arrays: list[pa.Array]
    rows: int
    size: int = 0  # Roughly, in bytes.
    last: bool = False  # Known to be; a chunk that is just full can't tell.


@dataclass(frozen=True, slots=True)
class _Piece:
    member: Member
    schema: Schema
    batch: pa.RecordBatch


class Sink(Protocol):
    def restart(self) -> None:
        """Forgets all chunks so far: they are about to come again, in wider types."""

    def add(self, chunk: Chunk) -> None: ...


class DatasetRows:
    """One job's reading of some members of a dataset. Column types only grow as it goes."""

    def __init__(
        self, request: RowRequest, *, stop_at_unreadable: bool = False, most_rows: int | None = None
    ) -> None:
        self.request = request
        self.columns = RowColumns(request)
        self.cut_short = False  # `rows_per_member` or `most_rows` left some rows out.
        self._most_rows = most_rows
        self._unread: list[Unread] = []
        self._failure_may_pass = False
        self._reader = MemberReader(request, self.columns.to_read)
        self._stop_at_unreadable = stop_at_unreadable
        self._rows_done = self._members_done = self._hidden_cells = 0
        self._widened = self._respelled = self._masked_anew = False

    @property
    def may_differ_next_time(self) -> bool:
        """A file was out of reach, or is no longer what the scan saw."""
        return self._failure_may_pass or bool(self._reader.changed)

    def progress(self, stage: str) -> Progress:
        total, members = self.request.expected_rows, self.request.member_count
        if total is not None and self._rows_done <= total:
            return Progress(stage, self._rows_done, total, "rows")
        if members == 1:
            return Progress(stage, self._rows_done, None, "rows")
        return Progress(stage, self._members_done, members)

    def account(self) -> Account:
        """Of the rows so far."""
        hidden = {
            each.field.name for each in self.columns.in_order() if each.masked and not self.request.unmask
        }
        treated: Counter[tuple[Treatment, str | None, str | None]] = Counter()
        for schema, counts in self._reader.treated.items():
            for (treatment, column, mark), count in counts.items():
                name = column and self.columns.name_of(schema, column)
                treated[treatment, name, None if name in hidden else mark] += count
        return replace(
            self.request.account,
            unread=tuple(self._unread),
            changed=tuple(self._reader.changed.values()),
            treated=tuple(Treated(kind, count, name, mark) for (kind, name, mark), count in treated.items()),
            ambiguous=self.columns.ambiguous(),
            hidden_cells=self._hidden_cells,
        )

    def feed(self, sink: Sink, stage: str) -> Generator[Progress, None, None]:
        """Gives a sink all rows, each column in one type throughout.

        When a late value widens a column, the rest is read only to learn the final types, and all comes
        again. Text is then taken as it is written, where casting `007` or `1.50` back would change it.
        All comes again, too, when a column turns out to hold secrets.
        """
        again = True
        while again:
            sink.restart()
            again = started = False
            with closing(self.chunks()) as chunks:
                for chunk in chunks:
                    if chunk is not None and not again:
                        again = self._masked_anew or (self._widened if started else self._respelled)
                        if again and not started:
                            break
                        if not again:
                            sink.add(chunk)
                        started = True
                    yield self.progress("Checking types" if again else stage)

    def chunks(
        self, most_rows: int = 2**20, patience: float = math.inf
    ) -> Generator[Chunk | None, None, None]:
        """Yields None while it gathers a chunk. After `patience` seconds, any rows at all make one."""
        self._unread.clear()
        self._rows_done = self._members_done = self._hidden_cells = 0
        pieces: list[_Piece] = []
        rows, size, due = 0, 0.0, time.monotonic() + patience
        with closing(self._pieces()) as all_pieces:
            for piece in all_pieces:
                start, row_size = 0, self._row_size(piece) if piece else 0.0
                while piece and start < len(piece.batch):
                    batch = piece.batch.slice(
                        start, min(most_rows - rows, int((CHUNK_BYTES - size) / row_size) + 1)
                    )
                    pieces.append(_Piece(piece.member, piece.schema, batch))
                    start, rows = start + len(batch), rows + len(batch)
                    size += len(batch) * row_size + batch.num_columns * _BYTES_AROUND_A_COLUMN
                    if rows >= most_rows or size >= CHUNK_BYTES or time.monotonic() >= due:
                        yield Chunk(*self._merged(pieces, rows), rows, int(size))
                        pieces, rows, size, due = [], 0, 0.0, time.monotonic() + patience
                yield None
        if pieces:
            yield Chunk(*self._merged(pieces, rows), rows, int(size), last=True)

    def settle_unread_columns(self) -> None:
        """Gives the scan's type to the columns that have shown none, or a narrower one."""
        for column in self.columns.in_order():
            expected, scanned = expected_type(column.field), column.field.type
            found = field_type(column.type)
            if found is not scanned and wider_type(found, scanned) is scanned:
                column.type = common_type(column.type, expected)

    def _pieces(self) -> Generator[_Piece | None, None, None]:
        left = self._most_rows
        with closing(self._reader.each()) as members:
            for member, batches in members:
                try:
                    with closing(batches):
                        for piece in self._pieces_of(member, batches):
                            yield _Piece(member, piece.schema, piece.batch[:left]) if left else piece
                            if left and (left := left - len(piece.batch)) <= 0:
                                self.cut_short = True
                                return
                except Unreadable as error:
                    unread = Unread(member.entry.path, error.failure.reason)
                    if self._stop_at_unreadable:
                        way_out = "" if error.failure.may_pass else "; mend or exclude it, and scan again"
                        raise UserError(f"{unread.sentence[:-1]}{way_out}.") from error
                    self._unread.append(unread)
                    self._failure_may_pass |= error.failure.may_pass
                self._members_done += 1
                yield None

    def _pieces_of(self, member: Member, batches: FileBatches) -> Iterator[_Piece]:
        left = self.request.rows_per_member
        for read in batches:
            batch, schema = self._guarded(read), read.table.schema
            yield _Piece(member, schema, batch if left is None else batch.slice(0, left))
            if left is not None and (left := left - len(batch)) < 0:
                self.cut_short = True
                return

    def _guarded(self, read: FileBatch) -> pa.RecordBatch:
        if not self.columns.any_masked:
            return read.batch
        masks = self.columns.masks_of(read.table, read.batch.schema.names)
        if self.request.unmask:
            return read.batch
        batch, hidden = without_slipped_values(read, masks)
        self._hidden_cells += hidden
        return batch

    def _row_size(self, piece: _Piece) -> float:
        batch = piece.batch
        missing = max(0, len(self.request.fields) - batch.num_columns) * _BYTES_OF_A_MISSING_CELL
        from_path = 2 * len(piece.member.entry.path) if self.columns.file else 0
        return float(1 + batch.get_total_buffer_size() / max(1, len(batch)) + missing + from_path)

    def _merged(self, pieces: list[_Piece], rows: int) -> tuple[tuple[RowColumn, ...], list[pa.Array]]:
        parts: dict[RowColumn, list[tuple[int, pa.Array]]] = defaultdict(list)  # Each with its first row.
        before = {column: column.type for column in self.columns.in_order()}
        start = 0
        for _, alike in itertools.groupby(pieces, lambda piece: (piece.schema, piece.batch.schema)):
            run = list(alike)
            for column, array in self._arrays(run).items():
                parts[column].append((start, array))
                if array.type != column.type and (
                    array.null_count < len(array) or pa.types.is_null(column.type)
                ):
                    column.type = common_type(column.type, storable_type(array.type))
            start += sum(len(piece.batch) for piece in run)
        if not self._rows_done:
            self.settle_unread_columns()
        columns = self.columns.in_order()
        arrays = [_joined(column, parts[column], rows) for column in columns]
        changed = [column for column in columns if column not in before or before[column] != column.type]
        self._widened = bool(changed)
        self._respelled = any(
            pa.types.is_string(column.type) and any(array.type != column.type for _, array in parts[column])
            for column in changed
        )
        self._rows_done += rows
        self._masked_anew = self.columns.mask_secrets(columns, arrays) and not self.request.unmask
        return columns, arrays

    def _arrays(self, run: list[_Piece]) -> dict[RowColumn, pa.Array]:
        """Of pieces with one schema. Joining them first makes a million small files cheap."""
        batch = run[0].batch if len(run) == 1 else pa.concat_batches([piece.batch for piece in run])
        columns = self.columns.of_batch(run[0].schema, batch.schema.names)
        arrays = dict(zip(columns, batch.columns, strict=True))
        for place, (column, array) in enumerate(arrays.items()):
            if column.field.type is FieldType.NULL and array.null_count < len(array):
                column.learn_late_type((piece.batch for piece in run), place)
        constants: dict[tuple[RowColumn, pa.DataType], list[str | None]] = defaultdict(
            lambda: [None] * len(run)
        )
        for place, piece in enumerate(run):
            for column, kind, value in self.columns.of_path(piece.member):
                constants[column, kind][place] = value
        if constants:
            ends = pa.array(list(itertools.accumulate(len(piece.batch) for piece in run)), pa.int32())
            for (column, kind), values in constants.items():
                if column not in arrays:
                    arrays[column] = _repeated(pa.array(values, pa.string()).cast(kind), ends)
        return arrays


def _repeated(values: pa.Array, ends: pa.Array) -> pa.Array:
    """Each value up to its end."""
    return pc.run_end_decode(pa.RunEndEncodedArray.from_arrays(ends, values))


def _joined(column: RowColumn, parts: list[tuple[int, pa.Array]], rows: int) -> pa.Array:
    def stretches() -> Iterator[pa.Array]:
        end = 0
        for start, array in parts:
            if start > end:
                yield pa.nulls(start - end, column.type)
            yield fitted(array, column.type)
            end = start + len(array)
        if end < rows:
            yield pa.nulls(rows - end, column.type)

    try:
        arrays = list(stretches())
    except Misfit:
        column.type = after_misfit(column.type)
        return _joined(column, parts, rows)
    return arrays[0] if len(arrays) == 1 else pa.concat_arrays(arrays)
