"""Streams the rows of delimited text and of tables in markup."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, repeat, zip_longest
from typing import BinaryIO

import pyarrow
import pyarrow.compute as compute
import pyarrow.csv

from catalog_gui.formats import limits
from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.csv.delimiters import Rows, Syntax, best_quoting, split
from catalog_gui.formats.layout.grid import BOTTOM_ROWS, count_footer_rows
from catalog_gui.formats.layout.typed_table import data_rows
from catalog_gui.formats.text.encoding import text_chunks
from catalog_gui.formats.treatment import in_column
from catalog_gui.formats.values.cell_kinds import Row, is_blank
from catalog_gui.formats.values.spellings import NULL_WORDS
from catalog_gui.formats.values.to_arrow import convert, convert_as_declared, null_words_of
from catalog_gui.model.dialect import DelimitedDialect, MarkupDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType

# Put after a block of lines: it comes out as a row of its own unless the block ends within quotes.
_END = "\x1e\x1e"
_LINE_END = re.compile(r"\r\n?|\n")


def delimited_rows(file: BinaryIO, table: Table, dialect: DelimitedDialect) -> Iterator[pyarrow.RecordBatch]:
    return _Batches(table, dialect).of(_blocks(file, table, dialect))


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
    """Turns blocks of rows into batches, leaving out what lies above and below the data."""

    def __init__(self, table: Table, dialect: DelimitedDialect | MarkupDialect) -> None:
        self._table, self._dialect = table, dialect
        self._fields = table.schema.fields
        self._width = dialect.first_column + len(self._fields)
        self._header: Row = ()
        self._null_words = (
            null_words_of(table, dialect.null_words) if isinstance(dialect, DelimitedDialect) else NULL_WORDS
        )

    def of(self, blocks: Iterable[Rows | pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        dialect = self._dialect
        above = dialect.skip_rows + dialect.header_rows
        held: Rows = []  # They may turn out to be the footer.
        kept = max(BOTTOM_ROWS, dialect.footer_rows)
        for block in blocks:
            if not isinstance(block, list):
                yield from self._of_rows(held)
                held = []
                yield self._batch(block.columns[dialect.first_column :])
                continue
            if dialect.header_rows and 0 <= above - dialect.header_rows < len(block):
                self._header = block[above - dialect.header_rows]
            yield from self._of_rows(held[:-kept])
            held = held[-kept:] + block[above:]
            above = max(above - len(block), 0)
        # The end of a compressed file was not in the sample.
        footer_rows = dialect.footer_rows or (count_footer_rows(held) if self._table.sampled else 0)
        yield from self._of_rows(held[: len(held) - footer_rows])

    def _of_rows(self, rows: Rows) -> Iterator[pyarrow.RecordBatch]:
        data = data_rows(rows, self._header, len(self._header) or self._width)
        width = max(self._width, *map(len, data), 0)
        limits.check_columns(width)
        step = max(limits.BATCH_CELLS // width, 1)
        for start in range(0, len(data), step):
            part = data[start : start + step]
            columns = list(zip_longest(*part, fillvalue=""))
            columns += [("",) * len(part)] * (self._width - len(columns))
            while len(columns) > self._width and is_blank(columns[-1]):
                columns.pop()
            yield self._batch(
                [pyarrow.array(cells, pyarrow.string()) for cells in columns[self._dialect.first_column :]]
            )

    def _batch(self, columns: list[pyarrow.Array]) -> pyarrow.RecordBatch:
        """Cells beyond the last field, in rows that the sample missed, make further columns."""
        while (
            len(columns) > len(self._fields) and not compute.max(compute.binary_length(columns[-1])).as_py()
        ):
            columns.pop()
        if isinstance(self._dialect, DelimitedDialect) and self._dialect.padded:
            columns = [compute.ascii_trim(column, " ") for column in columns]
        extra = len(columns) - len(self._fields)
        types = [field.type for field in self._fields] + [FieldType.STRING] * extra
        spellings = chain(self._dialect.spellings, [""] * len(columns))
        names = [field.name for field in self._fields]
        typed = list(map(convert, columns, types, spellings, repeat(self._null_words)))
        return pyarrow.RecordBatch.from_arrays(typed, field_names(names + [""] * extra) if extra else names)


def _blocks(file: BinaryIO, table: Table, dialect: DelimitedDialect) -> Iterator[Rows | pyarrow.RecordBatch]:
    """The first and the last go through `csv`, as does any other that is not perfectly regular."""
    syntax = Syntax(dialect.delimiter, dialect.quote, dialect.escape, dialect.padded)
    chunks = text_chunks(file, dialect.compression, dialect.encoding)
    ahead = deque(islice(chunks, 1))
    pending, rows_read, width = "", 0, 0
    first_cells: list[str] = []
    while ahead:
        pending += ahead.popleft()
        ahead.extend(islice(chunks, (2 if rows_read else 1) - len(ahead)))
        if len(pending) > limits.MAX_VALUE_BYTES:
            raise limits.value_too_large()
        # Not after a last carriage return, whose line feed may be in the next chunk.
        end = max(pending.rfind("\n"), pending.rfind("\r", 0, -1)) + 1
        if not end or not any(islice(ahead, bool(rows_read), None)):
            continue
        text, pending = pending[:end], pending[end:]
        if width and (batch := _regular_block(text, syntax, width, first_cells)) is not None:
            yield batch
            continue
        syntax, rows = _split_on(text + _END, syntax, table.sampled)
        last = rows.pop()
        if last != [_END]:
            line_ends = [0, *(found.end() for found in _LINE_END.finditer(text))]
            pending = text[line_ends[-1 - len(_LINE_END.findall("\0".join(last)))] :] + pending
        if not first_cells and dialect.skip_rows < rows_read + len(rows):
            first_cells = ["", *rows[dialect.skip_rows - rows_read][: dialect.header_rows and 1]]
        rows_read += len(rows)
        if rows and rows_read > dialect.skip_rows + dialect.header_rows:
            width = max(len(rows[-1]), dialect.first_column + len(table.schema.fields))
        yield rows
    yield _split_on(pending.rstrip("\0\x1a"), syntax, table.sampled)[1]


def _split_on(text: str, syntax: Syntax, sampled: bool) -> tuple[Syntax, Rows]:
    """The first quote that a backslash escapes may lie beyond the sample."""
    if sampled and not syntax.escape and f"\\{syntax.quote}" in text:
        syntax = syntax._replace(escape=best_quoting(text, syntax, cut=True)[0].escape)
    return syntax, split(text, syntax)


def _regular_block(
    text: str, syntax: Syntax, width: int, first_cells: list[str]
) -> pyarrow.RecordBatch | None:
    """Arrow splits several times faster, but only rows of one width. `first_cells` mark rows to leave out."""
    delimiter, quote, escape, padded = syntax
    marks = delimiter + (quote or '"')
    if escape or padded or delimiter == " " or len(marks.encode()) != 2 or f"\\{quote}" in text:
        return None
    names = [str(number) for number in range(width)]
    data = (text + _END + delimiter * (width - 1) + "\n").encode()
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
    if batch.column(0)[-1].as_py() != _END or compute.is_in(first[:-1], marked).true_count:
        return None
    return batch.slice(0, batch.num_rows - 1)
