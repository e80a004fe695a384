"""Makes a dataset's sketch as its rows go by, and finds its primary key."""

from collections.abc import Iterator
from itertools import islice
from math import prod
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.rows.stream import Chunk
from catalog_gui.model.keys import PrimaryKey
from catalog_gui.model.schema import FieldType
from catalog_gui.study.hashing import Hashes, mixed
from catalog_gui.study.keys.names import ColumnName, Words, column_names
from catalog_gui.study.keys.primary import KeyPart, candidate_keys
from catalog_gui.study.keys.sketches import ColumnSketch, Sketch, ValueKind
from catalog_gui.study.keys.tally import Tally, combined, key_hashes
from catalog_gui.study.watch import Watch

VALUES_OF_A_KEY = 2**20
_VALUES_OF_ALL_KEYS = 2**21  # Of one dataset, which bounds a worker's memory.
_VALUES_OF_A_UNIQUE_COLUMN = 2**13
_VALUES_OF_ANOTHER_COLUMN = 2**9
_SAMPLED_ROWS = 2**9
_SAMPLED_COLUMNS = 12
_CELLS_HELD = 2**21  # The first rows, from which the candidates for the key are chosen.
_MOST_COLUMNS = 100
_KEYS_FOLLOWED = 3  # Later rows may refute the first.
_LONGEST_TEXT = 60
_NEARLY_UNIQUE = 0.98
_FEWEST_DISTINCT_ROWS = 0.5  # Where most rows repeat, they are events that nothing identifies.
_ROWS_OF_A_TRIAL = 2**11
_CHANCE_OF_TEXT = 2**-4
_SHORTEST_TELLING_TEXT = 1.5  # Single letters are everywhere.

_KINDS = {
    FieldType.INTEGER: ValueKind.INTEGER,
    FieldType.STRING: ValueKind.TEXT,
    FieldType.DATE: ValueKind.DATE,
    FieldType.TIMESTAMP: ValueKind.DATE,
}
# Ids with gaps are often saved as floats, and a database's as decimals or bytes.
_KINDS_IF_NAMED = _KINDS | {
    FieldType.FLOAT: ValueKind.INTEGER,
    FieldType.DECIMAL: ValueKind.INTEGER,
    FieldType.BINARY: ValueKind.TEXT,
}


class _Followed(NamedTuple):
    place: int
    name: ColumnName
    kind: ValueKind
    length: float
    first: pa.Array  # Its values in the first chunk.


class SketchWatcher:
    def __init__(self, watch: Watch, stem: Words) -> None:
        self._watch, self._stem = watch, stem
        self._columns: dict[str, _Followed] = {}
        self._width = 0  # Of a whole row.
        self._held: list[tuple[Hashes, dict[str, Hashes]]] = []  # Of whole rows, and of each column.
        self._rows: Tally | None = None
        self._tallies: dict[tuple[str, ...], Tally] = {}
        self._keys: list[tuple[str, ...]] = []
        self._draws = np.zeros(0, np.uint64)  # The sample holds the rows that drew the lowest numbers.
        self._sample: dict[str, Hashes] = {}

    def add(self, chunk: Chunk) -> None:
        if self._watch.row_count == chunk.rows:
            self._columns, self._width = dict(_worth_following(chunk)), len(chunk.columns)
        if not self._columns:
            return
        rows = combined(map(self._watch.hashes, range(len(chunk.columns))))
        cells = {field: self._watch.hashes(column.place) for field, column in self._columns.items()}
        self._draw(cells, chunk.rows)
        if self._rows is None:
            self._held.append((rows, cells))
            if self._watch.row_count * len(cells) > _CELLS_HELD:
                self._rows = self._start_tallies()
        else:
            self._rows.add(rows)
            for fields, tally in self._tallies.items():
                tally.add(key_hashes([cells[field] for field in fields]))

    def result(self) -> Sketch:
        watch = self._watch
        if not self._columns:
            return Sketch(rows=watch.row_count, sampled=watch.sampled)
        rows = self._rows or self._start_tallies()
        key = next((key for key in self._keys if _is_key(self._tallies[key], rows)), ())
        hidden = watch.sensitive | {each.field.name for each in watch.rows.columns.in_order() if each.masked}
        return Sketch(
            rows=watch.row_count,
            sampled=watch.sampled,
            columns=tuple(self._sketch(field, rows, key, field in hidden) for field in self._columns),
            primary=PrimaryKey(key, repeats=rows.rows - rows.distinct) if key else None,
            primary_values=self._tallies[key].kept() if len(key) > 1 and hidden.isdisjoint(key) else None,
        )

    def _draw(self, cells: dict[str, Hashes], count: int) -> None:
        end = self._watch.row_count + 1
        drawn = mixed(np.arange(end - count, end, dtype=np.uint64))
        new = _lowest(drawn)
        draws = np.append(self._draws, drawn[new])
        keep = _lowest(draws)
        self._draws = draws[keep]
        for field in islice(self._columns, _SAMPLED_COLUMNS):
            self._sample[field] = np.append(self._sample.get(field, drawn[:0]), cells[field][new])[keep]

    def _start_tallies(self) -> Tally:
        """The rows so far tell which columns may be keys, and so how much to keep of each."""
        cells = {field: np.concatenate([each[field] for _, each in self._held]) for field in self._columns}
        held, self._held = self._held, []
        self._tallies = {(field,): Tally(VALUES_OF_A_KEY, hashes) for field, hashes in cells.items()}
        count = self._watch.row_count
        goes_on = count * len(cells) > _CELLS_HELD
        # A unique column tells all that a tally of whole rows would.
        unique = (each for each in self._tallies.values() if each.distinct == count and not goes_on)
        rows = next(unique, None) or Tally(VALUES_OF_A_KEY, np.concatenate([rows for rows, _ in held]))
        if rows.distinct >= _FEWEST_DISTINCT_ROWS * rows.rows:
            wanted = _KEYS_FOLLOWED if goes_on else 1
            self._keys = list(islice(self._unique_candidates(cells, rows), wanted))
        named = {(field,) for field, column in self._columns.items() if column.name.is_key}
        large = {*self._keys, *(each for each in named if self._tallies[each].distinct > _SAMPLED_ROWS)}
        for fields, tally in self._tallies.items():
            if fields in self._keys[:1]:
                continue
            if fields in large or fields in named:
                tally.trim(_VALUES_OF_ALL_KEYS // max(len(large), len(named) // 4, 1))
            else:
                tally.trim(_VALUES_OF_A_UNIQUE_COLUMN if _is_key(tally, rows) else _VALUES_OF_ANOTHER_COLUMN)
        return rows

    def _unique_candidates(self, cells: dict[str, Hashes], rows: Tally) -> Iterator[tuple[str, ...]]:
        distinct = {field: self._tallies[field,].distinct for field in cells}
        parts = [
            KeyPart(field, column.name, column.place, column.kind, column.length, distinct[field])
            for field, column in self._columns.items()
            if self._tallies[field,].rows == self._watch.row_count
        ]
        repeats = rows.rows - rows.distinct
        for key in candidate_keys(sorted(parts, key=lambda part: part.position), self._stem, rows.distinct):
            if prod(distinct[field] for field in key) < rows.distinct:
                continue
            is_whole_row = len(key) == self._width > 1
            if is_whole_row and repeats and not all(self._columns[field].name.is_key for field in key):
                continue  # Whole rows always tell apart the rows that differ.
            trial = combined(cells[field][:_ROWS_OF_A_TRIAL] for field in key)
            if len(trial) - Tally(len(trial), trial).distinct > repeats:
                continue
            tally = self._tallies.get(key) or Tally(VALUES_OF_A_KEY, combined(cells[field] for field in key))
            if _is_key(tally, rows):
                self._tallies[key] = tally
                yield key

    def _sketch(self, field: str, rows: Tally, key: tuple[str, ...], is_hidden: bool) -> ColumnSketch:
        column, tally = self._columns[field], self._tallies[field,]
        distinct_rows = tally.rows * rows.distinct / max(1, rows.rows)
        needed = _NEARLY_UNIQUE * distinct_rows if column.name.is_key else distinct_rows
        sample = None if is_hidden else self._sample.get(field)
        is_unique = key == (field,) or tally.distinct >= max(needed, _FEWEST_DISTINCT_ROWS * tally.rows, 1)
        return ColumnSketch(
            name=field,
            kind=column.kind,
            distinct=tally.distinct,
            is_unique=is_unique,
            chance=_chance(column) if is_unique else 1.0,
            values=None if is_hidden else tally.kept(),
            sample=b"" if sample is None else sample.astype("<u8").tobytes(),
        )


def _is_key(tally: Tally, rows: Tally) -> bool:
    """It has a value in every row, and tells apart all rows that differ."""
    slack = 1 if (tally.is_whole and rows.is_whole) or rows.distinct == rows.rows else _NEARLY_UNIQUE
    return tally.rows >= rows.rows and tally.distinct >= slack * rows.distinct


def _lowest(draws: Hashes) -> "np.ndarray[tuple[int, ...], np.dtype[np.intp]]":
    if len(draws) <= _SAMPLED_ROWS:
        return np.arange(len(draws))
    return np.argpartition(draws, _SAMPLED_ROWS)[:_SAMPLED_ROWS]


def _worth_following(chunk: Chunk) -> Iterator[tuple[str, _Followed]]:
    """Those that are named as keys come first."""
    names = column_names([column.field.name for column in chunk.columns])
    places = sorted(range(len(names)), key=lambda place: not names[chunk.columns[place].field.name].is_key)
    for place in places[:_MOST_COLUMNS]:
        field, array = chunk.columns[place].field.name, chunk.arrays[place]
        name = names[field]
        kind = (_KINDS_IF_NAMED if name.is_key else _KINDS).get(field_type(array.type))
        if kind is None or (name.is_measure and kind is ValueKind.INTEGER and place):
            continue
        is_text = array.type == pa.string()
        length = (pc.mean(pc.binary_length(array)).as_py() or 0) if is_text else 0
        if length <= _LONGEST_TEXT or name.is_key:
            yield field, _Followed(place, name, kind, length, array)


def _chance(column: _Followed) -> float:
    if column.kind is ValueKind.TEXT:
        return 1.0 if 0 < column.length < _SHORTEST_TELLING_TEXT else _CHANCE_OF_TEXT
    if column.kind is ValueKind.DATE:
        return 1.0
    numbers = np.sort(column.first.drop_null().cast(pa.float64(), safe=False).to_numpy())
    gaps = np.diff(numbers[np.isfinite(numbers)])
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return 1.0
    # Numbers in steps of ten are as easily met as those in steps of one, and one outlier spreads no others.
    return 1.0 if (gaps == gaps.min()).mean() > 0.5 else min(1.0, float(np.mean(1 / np.maximum(gaps, 1))))
