"""Sorts and filters a preview: the rows that are loaded, or all of them in one pass."""

import re
from collections import defaultdict
from collections.abc import Generator, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.arrays.widening import Misfit, common_type, field_type, fitted
from catalog_gui.content.preview.grid import Found, Grid, GridQuery, Page
from catalog_gui.content.preview.pages import headings_of, page_of
from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.stream import Chunk, DatasetRows
from catalog_gui.model.progress import Progress
from catalog_gui.model.types import NUMBERS

MOST_MATCHES = 10_000
_MOST_MATCHING_CELLS = 2_000_000
_ROWS_OF_A_PAGE = 500
_PART_OF_A_NUMBER = re.compile(r"[\d.e+-]+|nan|-?inf", re.IGNORECASE)
_OPERATOR = re.compile(r"<=|>=|!=|[=<>:]")
_COMPARE = {
    "<": "less",
    "<=": "less_equal",
    "=": "equal",
    "!=": "not_equal",
    ">": "greater",
    ">=": "greater_equal",
}


def among_loaded(grid: Grid, query: GridQuery) -> Generator[Progress, None, Found]:
    found, start = [np.empty(0, np.int64)], 0
    names = [heading.name for heading in grid.headings]
    for page in grid.pages:
        yield Progress("Filtering", start, len(grid), "rows")
        found.append(_matching(page, names, query).to_numpy() + start)
        start += len(page.numbers)
    places = pa.array(np.concatenate(found))
    if query.sort is not None and query.sorts and len(places):
        parts = [page.values(query.sort) for page in grid.pages]
        places = places.take(_order(_in_one_type(parts).take(places), query))
    return Found(Grid(grid.headings, grid.pages, places.to_pylist()), len(places), len(grid))


def among_all(request: RowRequest, query: GridQuery) -> Generator[Progress, None, Found]:
    rows, most = (
        DatasetRows(request),
        min(MOST_MATCHES, _MOST_MATCHING_CELLS // max(1, len(request.fields)) + 1),
    )
    best = _Best(query, most, unmask=request.unmask)
    yield from rows.feed(best, "Searching" if query.text else "Sorting")
    pages = []
    if best.kept:
        for start in range(0, best.kept.rows, _ROWS_OF_A_PAGE):
            numbers = best.numbers.slice(start, _ROWS_OF_A_PAGE).to_pylist()
            arrays = [array.slice(start, _ROWS_OF_A_PAGE) for array in best.kept.arrays]
            pages.append(page_of(Chunk(best.kept.columns, arrays, len(numbers)), numbers))
    return Found(Grid(headings_of(rows), pages), best.matches, best.seen, rows.account())


class _Best:
    """Keeps the first matches, in the query's order."""

    def __init__(self, query: GridQuery, most: int, *, unmask: bool) -> None:
        self._query = query
        self._most = most
        self._unmask = unmask
        self.restart()

    def restart(self) -> None:
        self.kept: Chunk | None = None
        self.numbers = pa.array([], pa.int64())
        self.matches = self.seen = 0

    def add(self, chunk: Chunk) -> None:
        names = [column.field.name for column in chunk.columns]
        if not self._unmask:  # All rows may show a secret that the loaded ones did not.
            masked = {column.field.name for column in chunk.columns if column.masked}
            self._query = replace(self._query, hidden=self._query.hidden | masked)
        places = _matching(Page(range(chunk.rows), chunk.batch()), names, self._query)
        self.matches += len(places)
        sort = names.index(self._query.sort) if self._query.sorts and self._query.sort in names else None
        if sort is not None:
            places = places.take(_order(chunk.arrays[sort].take(places), self._query))
        places = places[: self._most if sort is not None else self._most - len(self.numbers)]
        if len(places):
            arrays = [array.take(places) for array in chunk.arrays]
            if self.kept:
                arrays = [pa.concat_arrays(pair) for pair in zip(self.kept.arrays, arrays, strict=True)]
            self.numbers = pa.concat_arrays([self.numbers, pc.add(places, self.seen)])
            if sort is not None:
                order = _order(arrays[sort], self._query)[: self._most]
                arrays, self.numbers = [array.take(order) for array in arrays], self.numbers.take(order)
            self.kept = Chunk(chunk.columns, arrays, len(self.numbers))
        self.seen += chunk.rows


def _matching(page: Page, names: Sequence[str], query: GridQuery) -> pa.Array:
    """The places of the rows that pass the filter."""
    if not query.text:
        return pa.array(np.arange(len(page.numbers), dtype=np.int64))
    rows = len(page.numbers)
    passes = np.zeros(rows, bool)
    if condition := _condition(query.text, names):
        if condition[0] not in query.hidden:
            passes = _flags(_compared(page.values(condition[0]), *condition[1:]))
    else:
        alike = defaultdict(list)  # Thousands of columns take one search for each type.
        for name, values in zip(page.batch.schema.names, page.batch.columns, strict=True):
            if name not in query.hidden:
                alike[values.type].append(values)
        for arrays in alike.values():
            passes |= _flags(_holding(pa.concat_arrays(arrays), query.text)).reshape(-1, rows).any(axis=0)
    return pa.array(np.flatnonzero(passes).astype(np.int64))


def _flags(found: pa.Array) -> "np.ndarray[tuple[int], np.dtype[np.bool_]]":
    return np.asarray(found.fill_null(False))


def _condition(text: str, names: Sequence[str]) -> tuple[str, str, str] | None:
    """The column, the operator and the operand, if the text starts with a column's name and an operator."""
    for operator in _OPERATOR.finditer(text):
        typed = text[: operator.start()].strip()
        alike = (name for name in names if name.casefold() == typed.casefold())
        if name := typed if typed in names else next(alike, None):
            return name, operator[0], text[operator.end() :].strip()
    return None


def _holding(values: pa.Array, text: str) -> pa.Array:
    if text and field_type(values.type) in NUMBERS and not _PART_OF_A_NUMBER.fullmatch(text):
        return pa.repeat(False, len(values))
    return pc.match_substring(as_text(values), text, ignore_case=True)


def _compared(values: pa.Array, operator: str, operand: str) -> pa.Array:
    if operator == ":":
        return _holding(values, operand)
    if operand.lower() == "null" and operator in ("=", "!="):
        return values.is_null() if operator == "=" else values.is_valid()
    if field_type(values.type) not in NUMBERS:  # Dates and times are spelt so that text order is their order.
        return pc.call_function(_COMPARE[operator], [pc.utf8_lower(as_text(values)), pc.utf8_lower(operand)])
    for kind in (values.type, pa.float64()):
        try:
            return pc.call_function(
                _COMPARE[operator], [values.cast(kind, safe=False), pa.scalar(operand).cast(kind)]
            )
        except pa.ArrowInvalid:
            continue
    return pa.repeat(False, len(values))


def _order(keys: pa.Array, query: GridQuery) -> pa.Array:
    """Stable, without regard to case, and with nulls last."""
    if pa.types.is_nested(keys.type) or pa.types.is_string(keys.type):
        keys = pc.utf8_lower(as_text(keys))
    return pc.array_sort_indices(keys, order="descending" if query.descending else "ascending")


def _in_one_type(parts: Sequence[pa.Array]) -> pa.Array:
    kind = reduce(common_type, (part.type for part in parts))
    try:
        return pa.concat_arrays([fitted(part, kind) for part in parts])
    except Misfit:
        return pa.concat_arrays([as_text(part) for part in parts])
