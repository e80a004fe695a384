"""Sorts and filters a loaded table. The engine picks the rows, which then show exactly as they were read."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.engine.connection import Batches, as_ticks, batches_of, locked
from catalog_gui.content.engine.storage import TableReader, reading
from catalog_gui.content.engine.table import HeldTable
from catalog_gui.content.preview.filters import EXACTLY, HOLDS, ORDERINGS, is_number, moment_of
from catalog_gui.content.preview.grid import Condition, Filter, Found, Grid, GridColumn, GridQuery
from catalog_gui.content.preview.pages import page_of
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType
from catalog_gui.model.types import NUMBERS

MOST_MATCHES = 10_000
_MOST_MATCHING_CELLS = 2_000_000
_MOST_MATCHING_BYTES = 64 * 2**20
_ROWS_OF_A_PAGE = 500
_MOST_SEARCHED_APART = 100  # Columns. The engine is slow to plan for thousands.
_BETWEEN_CELLS = "\x1f"
_MOMENTS = (FieldType.DATE, FieldType.TIMESTAMP)
# Spelling out a column takes long, and most words can't be in one of these.
_PARTS_OF = {
    FieldType.INTEGER: re.compile(r"-?\d*"),
    FieldType.DECIMAL: re.compile(r"-?\d*\.?\d*"),
    FieldType.FLOAT: re.compile(r"[\d.e+-]*|nan|-?inf"),
    FieldType.BOOLEAN: re.compile(r"[truefals]*"),
    **dict.fromkeys((*_MOMENTS, FieldType.TIME, FieldType.DURATION), re.compile(r"[\d :.z-]*")),
}


def arranged(held: HeldTable, query: GridQuery) -> Generator[Progress, None, Found]:
    """The first rows that pass the filter, in the query's order."""
    table = held.table
    yield Progress("Searching" if query.filter else "Sorting")
    most = min(
        MOST_MATCHES,
        _MOST_MATCHING_CELLS // max(1, len(table.columns)) + 1,
        _MOST_MATCHING_BYTES * table.rows // max(1, table.size) + 1,
    )
    with reading(held) as reader:
        if query.is_plain:
            numbers, matches = np.arange(min(most, table.rows)), table.rows
        else:
            numbers, matches = _picked(reader, query, most)
        names, arrays = [column.name for column in table.columns], _rows_at(reader, numbers)
    pages = [
        page_of(
            names,
            [each[start:][:_ROWS_OF_A_PAGE] for each in arrays],
            numbers[start:][:_ROWS_OF_A_PAGE].tolist(),
        )
        for start in range(0, len(numbers), _ROWS_OF_A_PAGE)
    ]
    known = table.masked_in_catalog
    headings = tuple(
        GridColumn(
            each.name, each.type, each.is_from_path, each.masked and each.name not in known, each.field.title
        )
        for each in table.columns
    )
    return Found(Grid(headings, pages), matches, table.rows, table.account)


def _picked(reader: TableReader, query: GridQuery, most: int) -> tuple["np.ndarray", int]:
    """The numbers of the first rows, and how many rows pass."""
    view = _View(reader, query.hidden | set(reader.table.masked if reader.table.blanked else ()))
    passes = view.test(query.filter) if query.filter else "true"
    with locked() as connection:
        if query.filter:
            connection.register("tested", view.batches())
            found = np.zeros(reader.table.rows, bool)
            for batch in batches_of(connection, f"SELECT row FROM tested WHERE {passes}"):
                found[batch.column(0).to_numpy()] = True
        else:
            found = np.broadcast_to(True, reader.table.rows)
        if (key := view.sort_key(query.sort) if query.sort else None) is None:
            return np.flatnonzero(found)[:most].copy(), int(np.count_nonzero(found))
        connection.register("sorted", view.batches(found))
        order = f"{key} {'DESC' if query.descending else 'ASC'} NULLS LAST, row"
        first = connection.sql(f"SELECT row FROM sorted WHERE found ORDER BY {order} LIMIT {most}").fetchall()
        return np.array(first, np.int64).ravel(), int(np.count_nonzero(found))


class _View:
    """Columns made for the engine. Text is spelt as in the window, so what is seen is what is found."""

    def __init__(self, reader: TableReader, hidden: frozenset[str]) -> None:
        self._reader = reader
        self._places = {
            each.name: at for at, each in enumerate(reader.table.columns) if each.name not in hidden
        }
        self._made: dict[tuple[tuple[int, ...], Callable[..., pa.Array]], str] = {}

    def test(self, wanted: Filter) -> str:
        if not isinstance(wanted, Condition):
            return "(" + f" {wanted.word} ".join(map(self.test, wanted.parts)) + ")"
        if wanted.column is None:
            return self._holding(list(self._places.values()), wanted.value or "")
        if (place := self._places.get(wanted.column)) is None:
            return "false"
        operator, value = wanted.operator, wanted.value
        if value is None:
            return self._column(pc.is_valid if operator == "!=" else pc.is_null, place)
        if operator == HOLDS:
            return self._holding([place], value)
        if operator == EXACTLY:
            return f"{self._column(as_text, place)} = {_literal(value)}"
        return self._compared(place, operator, value)

    def sort_key(self, name: str) -> str | None:
        """From now on the view holds only this."""
        self._made = {}
        if (place := self._places.get(name)) is None:
            return None
        kind = self._reader.kinds[place]
        if pa.types.is_nested(kind) or pa.types.is_string(kind):
            return f"lower({self._column(as_text, place)})"
        return self._column(_comparable, place)

    def batches(self, found: "np.ndarray | None" = None) -> Batches:
        made, reader = dict(self._made), self._reader

        def chunks() -> Iterator[list[pa.Array]]:
            start = 0
            for chunk, (rows, _) in enumerate(reader.table.chunks):
                arrays = [make(*reader.arrays(chunk, places)) for places, make in made]
                flags = (
                    pa.nulls(rows, pa.bool_())
                    if found is None
                    else pa.array(found[start : start + rows].copy())
                )
                yield [pa.arange(start, start := start + rows), flags, *arrays]

        kinds = [make(*(pa.nulls(0, reader.kinds[at]) for at in places)).type for places, make in made]
        return Batches(["row", "found", *made.values()], [pa.int64(), pa.bool_(), *kinds], chunks)

    def _column(self, make: Callable[..., pa.Array], *places: int) -> str:
        return self._made.setdefault((places, make), f"c{len(self._made)}")

    def _holding(self, places: Sequence[int], text: str) -> str:
        forms = (_PARTS_OF.get(field_type(self._reader.kinds[place])) for place in places)
        possible = [
            at for at, form in zip(places, forms, strict=True) if not form or form.fullmatch(text.lower())
        ]
        if not possible:
            return "false"
        if len(possible) > _MOST_SEARCHED_APART:
            columns = [f"lower({self._column(_side_by_side, *possible)})"]
        else:
            columns = list(map(self._spelt, possible))
        return "(" + " OR ".join(f"contains({column}, lower({_literal(text)}))" for column in columns) + ")"

    def _spelt(self, place: int) -> str:
        """In lower case. Where the engine spells as we do, it does so, since it uses all cores."""
        kind = self._reader.kinds[place]
        is_local_time = field_type(kind) in _MOMENTS and getattr(kind, "tz", None) is None
        if pa.types.is_integer(kind) or is_local_time:
            return f"{self._column(_in_utc, place)}::VARCHAR"
        if pa.types.is_floating(kind):
            column = self._column(_comparable, place)
            is_whole = f"{column} = trunc({column}) AND abs({column}) < 1e16"
            return f"if({is_whole}, {column}::BIGINT::VARCHAR, {column}::VARCHAR)"
        return f"lower({self._column(as_text, place)})"

    def _compared(self, place: int, operator: str, value: str) -> str:
        kind = self._reader.kinds[place]
        if field_type(kind) in NUMBERS and is_number(value):
            column = self._column(_comparable, place)
            if not pa.types.is_floating(kind):
                return f"{column} {operator} {value if value[-1].isdigit() else _literal(value) + '::DOUBLE'}"
            figure = f"try_cast({_literal(value)} AS {'FLOAT' if kind == pa.float32() else 'DOUBLE'})"
            return f"({column} {operator} {figure}{f' AND NOT isnan({column})' * (operator in ORDERINGS)})"
        if field_type(kind) in _MOMENTS and (moment := moment_of(value)):
            start, unit = moment
            return f"date_trunc('{unit}', {self._column(_in_utc, place)}) {operator} TIMESTAMP '{start}'"
        column = self._column(as_text, place)
        if operator in ORDERINGS and is_number(value):  # A few words have made a column of numbers text.
            return f"try_cast({column} AS DOUBLE) {operator} {_literal(value)}::DOUBLE"
        return f"lower({column}) {operator} lower({_literal(value)})"


def _literal(text: str) -> str:
    return f"decode(from_hex('{text.encode(errors='replace').hex()}'))"


def _comparable(values: pa.Array) -> pa.Array:
    return values.cast(pa.float64(), safe=False) if pa.types.is_decimal256(values.type) else as_ticks(values)


def _in_utc(values: pa.Array) -> pa.Array:
    return values.cast(pa.timestamp(values.type.unit)) if pa.types.is_timestamp(values.type) else values


def _side_by_side(*columns: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*map(as_text, columns), _BETWEEN_CELLS, null_handling="replace")


def _rows_at(reader: TableReader, numbers: "np.ndarray") -> list[pa.Array]:
    order = np.argsort(numbers)
    rising, start = numbers[order], 0
    parts: list[list[pa.Array]] = [[] for _ in reader.kinds]
    for chunk, (rows, _) in enumerate(reader.table.chunks):
        if len(wanted := pa.array(rising[(rising >= start) & (rising < start + rows)] - start)):
            for taken, values in zip(parts, reader.arrays(chunk, range(len(parts))), strict=True):
                taken.append(values.take(wanted))
        start += rows
    back = pa.array(np.argsort(order))
    return [pa.concat_arrays(taken).take(back) for taken in parts if taken]
