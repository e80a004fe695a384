"""Streams the rows of delimited text and of tables in markup."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import BinaryIO

import pyarrow
import pyarrow.compute as compute
import pyarrow.csv

from catalog_gui.formats import limits
from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.csv.delimiters import (
    END_MARK,
    Rows,
    Syntax,
    best_quoting,
    is_time_to_split,
    split,
    whole_lines,
    without_open_row,
)
from catalog_gui.formats.layout.cells import Row, is_blank
from catalog_gui.formats.layout.footer import find_footer
from catalog_gui.formats.layout.ragged import Mender
from catalog_gui.formats.layout.regions import Repeats
from catalog_gui.formats.layout.sections import cells_of_side
from catalog_gui.formats.layout.text_tables import surplus_of
from catalog_gui.formats.layout.totals import BOTTOM_ROWS, Sum, Unseen, is_total
from catalog_gui.formats.text.encoding import text_and_utf8_chunks, text_chunks
from catalog_gui.formats.treatment import Treatment, in_column, report, report_misplaced
from catalog_gui.formats.values.spellings import NULL_WORDS
from catalog_gui.formats.values.tidy_columns import tidy_column
from catalog_gui.formats.values.to_arrow import convert, convert_as_declared, null_words_of
from catalog_gui.model.dialect import DelimitedDialect, MarkupDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.settings import Placement

_KINDS_OF_NUMBER = (pyarrow.types.is_integer, pyarrow.types.is_floating, pyarrow.types.is_decimal)


def delimited_rows(file: BinaryIO, table: Table, dialect: DelimitedDialect) -> Iterator[pyarrow.RecordBatch]:
    batches = _Batches(table, dialect)
    return batches.of(_blocks(file, table, dialect, batches.marks))


def markup_table_rows(file: BinaryIO, table: Table, dialect: MarkupDialect) -> Iterator[pyarrow.RecordBatch]:
    from catalog_gui.formats.markup_tables import markup_rows

    found = markup_rows(text_chunks(file, dialect.compression, dialect.encoding), dialect.language)
    rows = (row.cells for row in found if row.number == dialect.number)
    return _Batches(table, dialect).of(iter(lambda: list(islice(rows, limits.FIRST_BATCH_ROWS)), []))


def retyped(batch: pyarrow.RecordBatch, fields: Sequence[Field]) -> pyarrow.RecordBatch:
    """With stored columns in the types that a classifier gave them, as far as their values allow."""
    for field in fields:
        position = batch.schema.get_field_index(field.name)
        with suppress(pyarrow.ArrowException):
            texts = batch.column(position).cast(pyarrow.string())
            with in_column(field.name):
                batch = batch.set_column(position, field.name, convert_as_declared(texts, field.type))
    return batch


class _Batches:
    """Turns blocks of rows into batches, and reports what it leaves out around and among the data."""

    def __init__(self, table: Table, dialect: DelimitedDialect | MarkupDialect) -> None:
        self._table, self._dialect = table, dialect
        self._fields = table.schema.fields
        self._first = dialect.first_column - dialect.start_column
        self._width = self._cells = self._first + len(self._fields)
        self._above: Rows = []
        self._mender: Mender | None = None
        self._sums: dict[int, Sum] = {}
        self._null_words, self._delimiter, self._is_padded = NULL_WORDS, None, False
        if isinstance(dialect, DelimitedDialect):
            self._null_words = null_words_of(table, dialect.null_words)
            self._delimiter = None if dialect.starts else dialect.delimiter
            self._cells, self._is_padded = dialect.cells or self._width, dialect.padded
        self._repeats = Repeats((), 0, self._cells)

    def marks(self) -> set[str]:
        """The first cells of rows that may be no data."""
        return self._repeats.first_cells

    def of(self, blocks: Iterable[Rows | pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        dialect = self._dialect
        top, position = dialect.skip_rows + dialect.header_rows, 0
        held: Rows = []  # They may turn out to be the footer.
        kept = BOTTOM_ROWS + dialect.footer_rows
        for block in blocks:
            if not isinstance(block, list):
                yield from self._of_rows(held)
                held = []
                yield from self._of_block(block)
                continue
            if dialect.end_column is not None:
                block[:] = (cells_of_side(row, dialect.start_column, dialect.end_column) for row in block)
            if position < top:
                self._note_top(
                    block[max(dialect.start_row - position, 0) : top - position], position + len(block) >= top
                )
            first, last = (bisect_left(dialect.captions, at) for at in (position, position + len(block)))
            for number in dialect.captions[first:last]:
                if not self._repeats.is_header(row := block[number - position]):
                    report(Treatment.TOTAL if is_total(row) else Treatment.FOOTNOTE)
                    block[number - position] = []
            yield from self._of_rows(held[:-kept])
            end = None if dialect.end_row is None else dialect.end_row - position
            held = held[-kept:] + block[max(top - position, 0) : end]
            position += len(block)
            if end is not None and end <= len(block):
                break
        yield from self._of_last_rows(held)

    def _of_block(self, block: pyarrow.RecordBatch) -> Iterator[pyarrow.RecordBatch]:
        columns = block.columns
        further = (compute.max(compute.binary_length(column)).as_py() for column in columns[self._width :])
        if len(columns) < self._width or any(further):
            yield from self._of_rows(
                list(map(list, zip(*(column.to_pylist() for column in columns), strict=True)))
            )
        else:
            yield self._batch(columns[self._first : self._width])

    def _note_top(self, rows: Rows, is_all: bool) -> None:
        self._above += rows
        if is_all:
            dialect = self._dialect
            titles = self._above[: len(self._above) - dialect.header_rows]
            report(Treatment.TITLE, sum(not is_blank(row) for row in titles))
            self._repeats = Repeats(self._above, dialect.header_rows, self._cells)

    def _of_last_rows(self, rows: Rows) -> Iterator[pyarrow.RecordBatch]:
        """Whether a sampled file ends with a total is known only now that its rows have been added up."""
        end = len(rows) - self._dialect.footer_rows
        if self._table.sampled:
            unseen = Unseen(lambda place: self._sums.get(place, Sum()))
            end = (
                len(rows) - find_footer(rows, Placement(footer_rows=self._dialect.stated_footer), unseen).rows
            )
        for row in rows[max(end, 0) :]:
            report(Treatment.TOTAL if is_total(row) else Treatment.FOOTNOTE, not is_blank(row))
        yield from self._of_rows(rows[: max(end, 0)])

    def _of_rows(self, rows: Rows) -> Iterator[pyarrow.RecordBatch]:
        data = self._repeats.data_rows(rows)
        if len(data) < len(rows):
            repeated = sum(map(self._repeats.is_header, rows))
            report(Treatment.REPEATED_HEADER, repeated)
            report(Treatment.FOOTNOTE, len(rows) - len(data) - repeated - sum(map(is_blank, rows)))
        if self._delimiter and data and not (self._mender and self._mender.regular):
            self._mender = Mender(data, self._cells, self._delimiter)
        step = max(limits.BATCH_CELLS // self._width, 1)
        for start in range(0, len(data), step):
            part = data[start : start + step]
            if set(map(len, part)) != {self._width}:
                part = [self._fitted(row, index) for index, row in enumerate(part)]
            columns = list(zip_longest(*part, fillvalue=""))
            columns += [("",) * len(part)] * (self._width - len(columns))
            yield self._batch(columns[self._first :])

    def _fitted(self, row: Row, index: int) -> Row:
        """Cells beyond the last field become one further cell, so that one long row costs one column."""
        limits.check_columns(len(row))
        if self._mender and len(row) > self._cells and (mended := self._mender.mended(row)):
            place, row = mended
            fields = self._fields[max(place - self._first, 0) :]
            report(Treatment.MENDED, column=fields[0].name if fields else None)
        elif self._delimiter and (surplus := surplus_of(row, min(self._cells, self._width))):
            report_misplaced(index, surplus)
        if len(row) <= self._width or is_blank(rest := row[self._width :]):
            return row[: self._width]
        return [*row[: self._width], (self._delimiter or " ").join(rest)]

    def _batch(self, columns: Sequence[Sequence[str] | pyarrow.Array]) -> pyarrow.RecordBatch:
        if self._is_padded:
            columns = [compute.ascii_trim(pyarrow.array(column, pyarrow.string()), " ") for column in columns]
        names = [field.name for field in self._fields]
        if len(columns) > len(names):
            names = field_names([*names, ""])
        types = chain((field.type for field in self._fields), [FieldType.STRING])
        spellings = chain(self._dialect.spellings, [""] * len(columns))
        typed = []
        for name, column, type, spelling in zip(names, columns, types, spellings, strict=False):
            tidy = tidy_column(column, type) if isinstance(column, pyarrow.Array) and not spelling else None
            with in_column(name):
                typed.append(convert(column, type, spelling, self._null_words) if tidy is None else tidy)
        if self._table.sampled:
            self._add_up(typed)
        return pyarrow.RecordBatch.from_arrays(typed, names)

    def _add_up(self, columns: list[pyarrow.Array]) -> None:
        for place, column in enumerate(columns, self._first):
            if any(is_kind(column.type) for is_kind in _KINDS_OF_NUMBER):
                total, count = self._sums.get(place, Sum())
                more = compute.sum(column.cast(pyarrow.float64(), safe=False)).as_py() or 0
                self._sums[place] = Sum(total + more, count + len(column) - column.null_count)


def _blocks(
    file: BinaryIO, table: Table, dialect: DelimitedDialect, marks: Callable[[], set[str]]
) -> Iterator[Rows | pyarrow.RecordBatch]:
    """The first and the last go through `csv`, as does any other that is not perfectly regular."""
    syntax = Syntax.of(dialect)
    chunks = text_and_utf8_chunks(file, dialect.compression, dialect.encoding)
    ahead = deque(islice(chunks, 1))
    pending, open_row, rows_read, width = "", "", 0, 0
    # Arrow doesn't count empty lines, nor tell the rows that are empty on one side.
    needs_rows = dialect.end_row is not None or dialect.end_column is not None or bool(dialect.captions)
    while ahead:
        before, (more, utf8) = pending, ahead.popleft()
        pending += more
        ahead.extend(islice(chunks, (2 if rows_read else 1) - len(ahead)))
        if not is_time_to_split(before, more, open_row):
            continue
        text, rest = whole_lines(pending)
        if not text or not any(later for later, _ in islice(ahead, bool(rows_read), None)):
            continue
        pending, open_row = rest, ""
        parts: list[bytes | memoryview] | None = None
        if utf8 and len(text) > len(before):
            parts = [before.encode(), memoryview(utf8)[: len(utf8) - len(pending.encode())]]
        if width and (batch := _regular_block(text, parts, syntax, width, marks())) is not None:
            yield batch
            continue
        syntax, rows = _split_on(text + END_MARK, syntax, table.sampled)
        rows, open_row = without_open_row(text, rows)
        pending = open_row + pending
        rows_read += len(rows)
        if rows and rows_read > dialect.skip_rows + dialect.header_rows and not needs_rows:
            width = dialect.cells or dialect.first_column + len(table.schema.fields)
        yield rows
    yield _split_on(pending.rstrip("\0\x1a"), syntax, table.sampled)[1]


def _split_on(text: str, syntax: Syntax, sampled: bool) -> tuple[Syntax, Rows]:
    """The first quote that a backslash escapes may lie beyond the sample."""
    if sampled and not syntax.escape and _escapes(text, syntax.quote):
        syntax = syntax._replace(escape=best_quoting(text, syntax, cut=True)[0].escape)
    return syntax, split(text, syntax)


def _escapes(text: str, quote: str | None) -> bool:
    return "\\" in text and f"\\{quote}" in text  # One character is found twenty times as fast as two.


def _regular_block(
    text: str, utf8: Sequence[bytes | memoryview] | None, syntax: Syntax, width: int, first_cells: set[str]
) -> pyarrow.RecordBatch | None:
    """Arrow splits several times faster, but only rows of one width. `first_cells` mark rows to leave out."""
    delimiter, quote, escape, padded, _, wrapped = syntax
    marks = delimiter + (quote or '"')
    if escape or padded or wrapped or delimiter == " " or len(marks.encode()) != 2 or _escapes(text, quote):
        return None
    names = [str(number) for number in range(width)]
    data = b"".join([*(utf8 or [text.encode()]), f"{END_MARK}{delimiter * (width - 1)}\n".encode()])
    try:
        (batch,) = pyarrow.csv.read_csv(
            pyarrow.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=delimiter, quote_char=quote or False, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.string()), check_utf8=False),
        ).to_batches()
    except ValueError:
        return None
    marked = pyarrow.array([cell.strip() for cell in first_cells])
    first = compute.utf8_trim_whitespace(batch.column(0))
    if batch.column(0)[-1].as_py() != END_MARK or compute.is_in(first[:-1], marked).true_count:
        return None
    return batch.slice(0, batch.num_rows - 1)
