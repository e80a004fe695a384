"""In a broken row, a masked column's value may lie under another name. This hides the cells where it may."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.rows.members import FileBatch
from catalog_gui.model.dialect import DelimitedDialect

_SOUND_ROWS_COMPARED = 500
_LETTERS, _DIGITS = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")


def without_slipped_values(read: FileBatch, is_masked: Sequence[bool]) -> tuple[pa.RecordBatch, int]:
    """The batch with those cells null, and their number. `is_masked` has a flag for each of its columns."""
    batch, hidden = read.batch, 0
    rows_by_column: dict[int, list[int]] = {}
    for column, row in (*_shifted_cells(read, is_masked), *_cells_with_whole_lines(read)):
        if not is_masked[column]:
            rows_by_column.setdefault(column, []).append(row)
    for column, rows in rows_by_column.items():
        places = np.zeros(len(batch), bool)
        places[rows] = True
        values = batch.column(column)
        kept = values.take(pa.array(np.arange(len(batch)), mask=places))
        hidden += kept.null_count - values.null_count
        batch = batch.set_column(column, batch.schema.field(column), kept)
    return batch, hidden


def _shifted_cells(read: FileBatch, is_masked: Sequence[bool]) -> Iterator[tuple[int, int]]:
    batch, misplaced = read.batch, read.misplaced
    if not misplaced:
        return
    masked = [column for column, flag in enumerate(is_masked) if flag]
    # Some writers leave out empty cells at a row's end, so short rows may be the sound ones.
    shortfalls = Counter(surplus for surplus in misplaced.values() if surplus is not None and surplus < 0)
    usual = (
        max(shortfalls, key=shortfalls.__getitem__) if len(misplaced) == len(batch) > 1 and shortfalls else 0
    )
    sound = (row for row in range(len(batch)) if misplaced.get(row, 0) == usual)
    sound_rows = pa.array(islice(sound, _SOUND_ROWS_COMPARED), pa.int64())
    texts = cache(lambda column: as_text(batch.column(column)))
    shapes = cache(lambda column: set(map(_shape, texts(column).take(sound_rows).drop_null().to_pylist())))

    def is_in_its_place(column: int, row: int, source: int) -> bool:
        shape = _shape(texts(column)[row].as_py() or "")
        return shape in shapes(column) and shape not in shapes(source)

    for row, surplus in misplaced.items():
        if surplus is None:
            yield from ((column, row) for column in range(batch.num_columns))
            continue
        for source in masked if surplus != usual else ():
            first, last = sorted((source, source + surplus))
            for column in range(max(first, 0), min(last + 1, batch.num_columns)):
                if surplus > 0 or not is_in_its_place(column, row, source):
                    yield column, row


def _cells_with_whole_lines(read: FileBatch) -> Iterator[tuple[int, int]]:
    """A quote that is never closed takes the next rows into one cell."""
    dialect, width = read.table.dialect, len(read.table.schema.fields)
    if not isinstance(dialect, DelimitedDialect) or width < 2:
        return
    for column, values in enumerate(read.batch.columns):
        if pa.types.is_string(values.type) and (has_lines := pc.match_substring(values, "\n")).true_count:
            is_wide = pc.greater_equal(pc.count_substring(values, dialect.delimiter), width - 1)
            yield from ((column, row) for row in pc.indices_nonzero(pc.and_(has_lines, is_wide)).to_pylist())


def _shape(text: str) -> frozenset[str]:
    """The kinds of character in it."""
    return frozenset(_DIGITS.sub("0", _LETTERS.sub("a", text)))
