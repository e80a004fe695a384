"""The work on rows, in a worker: sketching deliveries, and counting what breaks the steward's checks."""

import math
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from datetime import datetime, time
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from catalog_gui.checks.sketch import ColumnMeasures, RowSketch, without_values
from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.stream import Chunk, DatasetRows, Sink
from catalog_gui.formats.values.spellings import SHORT_PAIRS, WORD_PAIRS
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Field, FieldPath, FieldType
from catalog_gui.model.settings import Check
from catalog_gui.model.types import NUMBERS
from catalog_gui.study.hashing import MISSING, Hashes, cell_hashes, mixed
from catalog_gui.study.keys.tally import key_hashes
from catalog_gui.study.marks import digest

_COMMONEST = 12
_COUNTED_OF_A_CHUNK = 200
_VALUES_OF_A_CHUNK = 10_000  # Enough for a median or a share.
_MOSTLY = 90  # Percent.
_BITS_KEPT = 0xFFFF  # Too few to confirm a value by.
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_FLAGS = {
    word: flag
    for pair in (*WORD_PAIRS, *SHORT_PAIRS)
    for word, flag in zip(pair, ("true", "false"), strict=True)
}
_MOMENT = r"^\d{4}-\d\d-\d\d"


def sketches(
    requests: Sequence[RowRequest], progress: Progress
) -> Generator[Progress, None, list[RowSketch]]:
    found = []
    for request in requests:
        rows, sketcher = DatasetRows(request), _Sketcher()
        yield from _fed(rows, sketcher, progress)
        sketch = replace(
            sketcher.sketch(),
            is_whole=not rows.cut_short,
            unread=tuple((file.path, file.reason) for file in rows.account().unread),
            may_differ=rows.may_differ_next_time,
        )
        found.append(
            without_values(sketch, {each.field.name for each in rows.columns.in_order() if each.masked})
        )
    return found


def _fed(rows: DatasetRows, sink: Sink, progress: Progress) -> Iterator[Progress]:
    return (progress for _ in rows.feed(sink, progress.stage))


class _ColumnSketcher:
    def __init__(self) -> None:
        self._filled = self._looked_at = self._numeric = self._numbers = self._negative = self._zeros = 0
        self._sizes: list[Any] = []
        self._texts: Counter[int] = Counter()

    def add(self, array: pa.Array, hashes: Hashes) -> None:
        filled = hashes[hashes != MISSING]
        self._filled += len(filled)
        is_text = pa.types.is_string(array.type)
        if is_text or field_type(array.type) in NUMBERS:
            some = array.drop_null()
            some = some.take(np.arange(0, len(some), 1 + len(some) // _VALUES_OF_A_CHUNK))
            # JSON may quote its numbers, and a few words make a CSV file's column text.
            numbers = (_matching(some, _NUMBER).drop_null() if is_text else some).cast(
                pa.float64(), safe=False
            )
            self._looked_at += len(some)
            self._numeric += len(numbers)
            numbers = numbers.to_numpy()
            self._zeros += int((numbers == 0).sum())
            numbers = numbers[np.isfinite(numbers) & (numbers != 0)]
            self._numbers += len(numbers)
            self._negative += int((numbers < 0).sum())
            self._sizes.append(np.abs(numbers))
        if is_text:
            texts, counts = np.unique(filled, return_counts=True)
            top = np.argsort(-counts, kind="stable")[:_COUNTED_OF_A_CHUNK]
            self._texts.update(dict(zip(texts[top].tolist(), counts[top].tolist(), strict=True)))

    def sketch(self, rows: int) -> ColumnMeasures:
        commonest = sorted(self._texts, key=lambda text: (-self._texts[text], text))[:_COMMONEST]
        sketch = ColumnMeasures(
            100 - 100 * self._filled / rows, texts=tuple(t & _BITS_KEPT for t in commonest)
        )
        if self._looked_at:
            sketch = replace(sketch, numeric=100 * self._numeric / self._looked_at)
        if self._numeric:
            sketch = replace(sketch, zero=100 * self._zeros / self._numeric)
        # The median of a few numbers among zeros and empty cells jumps about.
        is_filled = 2 * self._numbers * self._filled > rows * self._looked_at
        if not is_filled or (sketch.numeric or 0) < _MOSTLY:
            return sketch
        magnitude = round(math.log10(np.median(np.concatenate(self._sizes))), 1)
        return replace(sketch, negative=100 * self._negative / self._numbers, magnitude=magnitude)


class _Sketcher:
    def restart(self) -> None:
        self._rows: list[Hashes] = []
        self._columns: dict[FieldPath, _ColumnSketcher] = {}

    def add(self, chunk: Chunk) -> None:
        rows = np.zeros(chunk.rows, np.uint64)
        for column, whole in zip(chunk.columns, chunk.arrays, strict=True):
            for path, array in _leaves((column.field.name,), whole):
                hashes = cell_hashes(array)
                rows += mixed(hashes * np.uint64(int(digest(path), 16) | 1))
                self._columns.setdefault(path, _ColumnSketcher()).add(array, hashes)
            for path, array in _within_json(column.field, whole):
                self._columns.setdefault(path, _ColumnSketcher()).add(array, cell_hashes(array))
        self._rows.append(mixed(rows))

    def sketch(self) -> RowSketch:
        if not self._rows:
            return RowSketch(0)
        rows = np.concatenate(self._rows)
        return RowSketch(
            len(rows),
            repeated=100 * _repeats(rows) / len(rows),
            total=int(rows.sum()),
            columns={path: column.sketch(len(rows)) for path, column in self._columns.items()},
        )


def _leaves(path: FieldPath, array: pa.Array) -> Iterator[tuple[FieldPath, pa.Array]]:
    if pa.types.is_struct(array.type):
        for field, child in zip(array.type, array.flatten(), strict=True):
            yield from _leaves((*path, field.name), child)
    else:
        yield path, array


def _within_json(field: Field, array: pa.Array) -> Iterator[tuple[FieldPath, pa.Array]]:
    """The nested values of JSON and XML files come as text."""

    def parsed(text: str | None) -> object:
        try:
            return msgspec.json.decode(text) if text and text.startswith("{") else None
        except msgspec.DecodeError:
            return None

    def below(path: FieldPath, parent: Field, objects: list[Any]) -> Iterator[tuple[FieldPath, pa.Array]]:
        for child in parent.children:
            values = [each.get(child.physical_name) if isinstance(each, dict) else None for each in objects]
            if child.type is FieldType.STRUCT:
                yield from below((*path, child.name), child, values)
            elif not child.children:
                texts = [None if each is None else str(each) for each in values]
                yield (*path, child.name), pa.array(texts, pa.string())

    if field.children and pa.types.is_string(array.type):
        yield from below((field.name,), field, list(map(parsed, array.to_pylist())))


def _repeats(hashes: Hashes) -> int:
    """Sorts them."""
    hashes.sort()
    return int((hashes[1:] == hashes[:-1]).sum())


def count_breaches(
    requests: Sequence[RowRequest],
    checks: Sequence[Check],
    parents: Mapping[Check, RowRequest],
    progress: Progress,
) -> Generator[Progress, None, list[tuple[int, list[int]]]]:
    """For each request, its rows, and how many of them break each check."""
    keys = {}
    for check, request in parents.items():
        parent = _KeyGatherer(check.to_columns)
        yield from _fed(DatasetRows(request, stop_at_unreadable=True), parent, progress)
        keys[check] = np.unique(parent.keys())
    found = []
    for request in requests:
        counter = _BreachCounter(checks, keys)
        yield from _fed(DatasetRows(request, stop_at_unreadable=True), counter, progress)
        found.append((counter.rows, counter.counts()))
    return found


class _KeyGatherer:
    """A row with an empty part of its key is left out, as in SQL."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self.restart()

    def restart(self) -> None:
        self._keys: list[Hashes] = [np.empty(0, np.uint64)]

    def add(self, chunk: Chunk) -> None:
        keys = key_hashes(list(map(cell_hashes, _arrays(chunk, self._names))))
        self._keys.append(keys[keys != MISSING])

    def keys(self) -> Hashes:
        return np.concatenate(self._keys)


class _BreachCounter:
    def __init__(self, checks: Sequence[Check], parents: Mapping[Check, Hashes]) -> None:
        self._checks, self._parents = checks, parents

    def restart(self) -> None:
        self.rows = 0
        self._counts: Counter[Check] = Counter()
        self._keys = {
            each: _KeyGatherer(each.columns) for each in self._checks if each.kind in ("unique", "join")
        }

    def add(self, chunk: Chunk) -> None:
        self.rows += chunk.rows
        for check in self._checks:
            if check in self._keys:
                self._keys[check].add(chunk)
            elif check.columns:
                breaking = [_breaking(check, array) for array in _arrays(chunk, check.columns)]
                self._counts[check] += int(np.logical_or.reduce(breaking).sum())

    def counts(self) -> list[int]:
        for check, gatherer in self._keys.items():
            keys, parent = gatherer.keys(), self._parents.get(check)
            self._counts[check] = _repeats(keys) if parent is None else int((~np.isin(keys, parent)).sum())
        return [self._counts[check] for check in self._checks]


def _arrays(chunk: Chunk, names: Sequence[str]) -> list[pa.Array]:
    arrays = {column.field.name: array for column, array in zip(chunk.columns, chunk.arrays, strict=True)}
    return [arrays[name] for name in names]


def _breaking(check: Check, array: pa.Array) -> Any:
    """For each row, whether it does. An empty cell breaks only `not-null`."""
    hashes = cell_hashes(array)
    if check.kind == "not-null":
        return hashes == MISSING
    if check.kind == "allowed-values":
        texts = (str(value).lower() if isinstance(value, bool) else str(value) for value in check.allowed)
        if pa.types.is_boolean(array.type):  # The steward lists the words that the file has.
            texts = (_FLAGS.get(text.lower(), text) for text in texts)
        fits = np.isin(hashes, cell_hashes(pa.array(list(texts), pa.string())))
    else:
        fits = _in_range(check, array).fill_null(False).to_numpy(zero_copy_only=False)
    return ~fits & (hashes != MISSING)


def _in_range(check: Check, array: pa.Array) -> pa.Array:
    """A value that is no number, or no date, is outside."""
    low, high = check.min, check.max
    if isinstance(low, str) or isinstance(high, str):
        # In ISO 8601, text sorts as time does. A last day lasts until its end.
        low, high = _moment(low, time.min), _moment(high, time.max)
        text = pc.replace_substring(_matching(array, _MOMENT), "T", " ")
        array = pc.utf8_slice_codeunits(pc.replace_substring_regex(text, r"^(.{10})$", r"\1 00:00:00"), 0, 19)
    else:
        low, high = (None if end is None else float(end) for end in (low, high))
        is_exact = field_type(array.type) in NUMBERS and not pa.types.is_float32(array.type)
        array = (array if is_exact else _matching(array, _NUMBER)).cast(pa.float64(), safe=False)
    above = pc.is_valid(array) if low is None else pc.greater_equal(array, low)
    return above if high is None else pc.and_(above, pc.less_equal(array, high))


def _matching(array: pa.Array, pattern: str) -> pa.Array:
    text = pc.utf8_trim_whitespace(as_text(array))
    return pc.if_else(pc.match_substring_regex(text, pattern), text, None)


def _moment(end: object, of_a_day: time) -> str | None:
    if end is None:
        return None
    moment = datetime.fromisoformat(str(end))
    is_a_day = ":" not in str(end)
    return (datetime.combine(moment, of_a_day) if is_a_day else moment).isoformat(" ")[:19]
