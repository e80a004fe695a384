"""The rows of many files as one stream of chunks, with the same columns and types."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa

from catalog_gui.content.figures import Unread
from catalog_gui.content.rows.columns import Column, Columns
from catalog_gui.content.rows.members import Batches, Lake, MemberReader
from catalog_gui.content.rows.widening import (
    Misfit,
    common_type,
    expected_type,
    field_type,
    fitted,
    storable_type,
)
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import Unreadable, UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Schema, wider_type

CHUNK_BYTES = 24 * 2**20
_BYTES_OF_A_MISSING_CELL = 8
_BYTES_AROUND_A_COLUMN = 400  # What Arrow spends on each array, however short.


@dataclass(frozen=True, slots=True)
class Chunk:
    columns: tuple[Column, ...]
    arrays: list[pa.Array]
    rows: int
    size: int = 0  # Roughly, in bytes.
    last: bool = False  # Known to be; a chunk that is just full can't tell.

    def batch(self) -> pa.RecordBatch:
        return pa.RecordBatch.from_arrays(self.arrays, [column.field.name for column in self.columns])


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
        self,
        lake: Lake,
        dataset: Dataset,
        members: Sequence[Member],
        *,
        from_paths: bool = False,
        stop_at_unreadable: bool = False,
        rows_per_member: int | None = None,
    ) -> None:
        """`from_paths` adds columns for the partition values and the source file."""
        if dataset.withheld:
            raise UserError(f"{dataset.name} gives no rows: {dataset.withheld}.")
        self.dataset = dataset
        self.members = members
        self.columns = Columns(dataset, members, from_paths=from_paths)
        self.unread: list[Unread] = []
        self.cut_short = False  # `rows_per_member` left some rows out.
        self._reader = MemberReader(lake, dataset, self.columns.to_read)
        self._stop_at_unreadable = stop_at_unreadable
        self._rows_per_member = rows_per_member
        self._rows_done = self._members_done = 0
        self._widened = self._respelled = False
        self._total = None if rows_per_member else _expected_rows(members)

    def progress(self, stage: str) -> Progress:
        if self._total is not None and self._rows_done <= self._total:
            return Progress(stage, self._rows_done, self._total, "rows")
        if len(self.members) == 1:
            return Progress(stage, self._rows_done, None, "rows")
        return Progress(stage, self._members_done, len(self.members))

    def feed(self, sink: Sink, stage: str) -> Generator[Progress, None, None]:
        """Gives a sink all rows, each column in one type throughout.

        When a late value widens a column, the rest is read only to learn the final types, and all comes
        again. Text is then taken as it is written, where casting `007` or `1.50` back would change it.
        """
        again = True
        while again:
            sink.restart()
            again = started = False
            with closing(self.chunks()) as chunks:
                for chunk in chunks:
                    if chunk is not None and not again:
                        again = self._widened if started else self._respelled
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
        self.unread.clear()
        self._rows_done = self._members_done = 0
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
        with closing(self._reader.each(self.members)) as members:
            for member, batches in members:
                try:
                    with closing(batches):
                        yield from self._pieces_of(member, batches)
                except Unreadable as error:
                    unread = Unread(member.entry.path, error.failure.reason)
                    if self._stop_at_unreadable:
                        raise UserError(
                            f"{unread.sentence[:-1]}; mend or exclude it, and scan again."
                        ) from error
                    self.unread.append(unread)
                self._members_done += 1
                yield None

    def _pieces_of(self, member: Member, batches: Batches) -> Iterator[_Piece]:
        left = self._rows_per_member
        for schema, batch in batches:
            yield _Piece(member, schema, batch if left is None else batch.slice(0, left))
            if left is not None and (left := left - len(batch)) < 0:
                self.cut_short = True
                return

    def _row_size(self, piece: _Piece) -> float:
        batch = piece.batch
        missing = max(0, len(self.dataset.fields) - batch.num_columns) * _BYTES_OF_A_MISSING_CELL
        from_path = 2 * len(piece.member.entry.path) if self.columns.file else 0
        return float(1 + batch.get_total_buffer_size() / max(1, len(batch)) + missing + from_path)

    def _merged(self, pieces: list[_Piece], rows: int) -> tuple[tuple[Column, ...], list[pa.Array]]:
        parts: dict[Column, list[tuple[int, pa.Array]]] = defaultdict(list)  # Each with its first row.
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
        return columns, arrays

    def _arrays(self, run: list[_Piece]) -> dict[Column, pa.Array]:
        """Of pieces with one schema. Joining them first makes a million small files cheap."""
        batch = run[0].batch if len(run) == 1 else pa.concat_batches([piece.batch for piece in run])
        arrays = dict(
            zip(
                self.columns.of_batch(run[0].schema, batch.schema.names),
                batch.columns,
                strict=True,
            )
        )
        constants: dict[tuple[Column, pa.DataType], list[str | None]] = defaultdict(lambda: [None] * len(run))
        for place, piece in enumerate(run):
            for column, kind, value in self.columns.of_path(piece.member):
                constants[column, kind][place] = value
        if constants:
            piece_of_row = pa.array(np.repeat(np.arange(len(run)), [len(piece.batch) for piece in run]))
            for (column, kind), values in constants.items():
                if column not in arrays:
                    arrays[column] = pa.array(values, pa.string()).cast(kind).take(piece_of_row)
        return arrays


def _joined(column: Column, parts: list[tuple[int, pa.Array]], rows: int) -> pa.Array:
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
        column.type = pa.string()
        arrays = list(stretches())
    return arrays[0] if len(arrays) == 1 else pa.concat_arrays(arrays)


def _expected_rows(members: Sequence[Member]) -> int | None:
    total = 0
    for member in members:
        if table := member.table:
            rows = table.row_estimate if table.row_count is None else table.row_count
            if rows is None:
                return None
            total += rows
    return total


def spread(members: Sequence[Member], count: int) -> Sequence[Member]:
    """Some members with rows, from the first to the last, since feeds change over time."""
    if len(members) <= count:
        return members
    members = [member for member in members if member.table and member.table.row_count != 0] or members
    places = {round(n * (len(members) - 1) / max(1, count - 1)) for n in range(count)}
    return [members[place] for place in sorted(places)]
