"""The types of a sheet's columns, whose cells are stored as numbers, dates or text."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, datetime, time, timedelta
from functools import reduce
from typing import cast

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.values.columns import (
    SHEET,
    TypedColumns,
    conventions_of,
    settled_kinds,
    stated_for,
    stated_kind,
    typed_columns_of,
)
from catalog_gui.formats.values.fitting import TEXT, ColumnType, compact_date_type
from catalog_gui.formats.values.hints import hint_of
from catalog_gui.formats.values.infer import column_type
from catalog_gui.formats.values.majority import MOSTLY, majority_of, mixed_type, wider_cell_type
from catalog_gui.formats.values.spellings import NULL_WORDS, NULLS_AMONG_DATES, NUMBERS, spelling_of
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Classifier

_CELL_TYPES: dict[type, FieldType] = {
    bool: FieldType.BOOLEAN,
    int: FieldType.INTEGER,
    float: FieldType.INTEGER,  # A workbook keeps every number as a float.
    date: FieldType.DATE,
    datetime: FieldType.TIMESTAMP,
    time: FieldType.TIME,
    timedelta: FieldType.DURATION,
}
_LARGEST_WHOLE = 1000 * 2**53
_EIGHT_DIGITS = range(10**7, 10**8)
# So many words, with hardly a figure among them, need no more look at the rest.
_PLAINLY_WORDS, _SHARE_OF_WORDS = 1000, 0.9


def cell_text(cell: object) -> str:
    """A sheet's cell as the functions for text take it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _LARGEST_WHOLE:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    if isinstance(cell, date | time):
        return cell.isoformat()
    return "" if cell is None else str(cell)


def type_of_cells(cells: Collection[object], kinds: set[type] | None = None) -> FieldType:
    """Of those that are not text. `kinds` are their classes, where the caller has them."""
    kinds = kinds or set(map(type, cells))
    types = {_CELL_TYPES[kind] for kind in kinds if kind in _CELL_TYPES}
    if float in kinds:
        numbers = cells if len(kinds) == 1 else [cell for cell in cells if isinstance(cell, float)]
        if not all(map(float.is_integer, numbers)) or max(map(abs, numbers)) > _LARGEST_WHOLE:  # type: ignore[arg-type]
            types.add(FieldType.FLOAT)
    return reduce(wider_cell_type, types, FieldType.NULL)


def type_of_cell(cell: object) -> FieldType:
    """`null` for text."""
    return (
        FieldType.FLOAT
        if type(cell) is float and not cell.is_integer()
        else _CELL_TYPES.get(type(cell), FieldType.NULL)
    )


class CellColumn:
    """Takes a column's cells a chunk at a time, and keeps what its type depends on."""

    def __init__(self) -> None:
        self._type = FieldType.NULL  # Of the cells that are not text.
        self._stored: Counter[FieldType] = Counter()  # Their count.
        self._largest = 0.0  # Of its whole numbers that stand near some text.
        self._texts: list[str] = []
        self._days: set[float] | None = set()  # Its numbers, while they may be dates such as 20240131.
        self.holds_words = False  # No further cell can change its type.

    def add(self, cells: Sequence[object]) -> None:
        kinds = set(map(type, cells))
        stored = type_of_cells(cells, kinds)
        is_mixed = str in kinds and len(kinds) > 1
        texts = cast("Sequence[str]", cells if str in kinds else ())
        texts = [cell for cell in texts if isinstance(cell, str)] if is_mixed else texts
        self._type = wider_cell_type(self._type, stored)
        if stored is FieldType.STRING:
            self._stored.update(filter(MOSTLY.__contains__, map(type_of_cell, cells)))
        elif stored is not FieldType.NULL:
            self._stored[stored] += len(cells) - len(texts)
        if stored is FieldType.INTEGER and any(texts):
            self._largest = max(self._largest, *(cell for cell in cells if isinstance(cell, int | float)))
        self._texts += filter(None, texts)
        if self._days is not None and stored is not FieldType.NULL:
            numbers = (cell for cell in cells if isinstance(cell, int | float))
            first = next(numbers) if stored is FieldType.INTEGER else 0
            self._days = self._days.union([first], numbers) if int(first) in _EIGHT_DIGITS else None
        if len(texts) > _PLAINLY_WORDS and not self._stored and len(self._texts) < 2 * len(texts):
            words = [text for text in texts if text[:1].isalpha() and text not in NULL_WORDS]
            is_mostly_words = len(words) > _PLAINLY_WORDS and len(words) > _SHARE_OF_WORDS * len(self._texts)
            self.holds_words = is_mostly_words and column_type(sorted(set(self._texts))) == TEXT

    def kind_of_text(self, name: str, stated: Classifier) -> ColumnType:
        texts = self._texts
        if self._type not in (*NUMBERS, FieldType.NULL):
            # Beside dates, a dash or "n/a" is no value, though alone it would be text.
            texts = [text for text in texts if text.strip() not in NULLS_AMONG_DATES]
        kind = stated_kind(name, texts, stated, self._stored)
        is_stated = stated_for(name, stated.types) or stated_for(name, stated.words_as_missing)
        if is_stated or not self._stored or self._joined(kind).type is not FieldType.STRING:
            return kind
        mixed = mixed_type(texts, hint_of(name), stated.year_first, self._stored, self._largest)
        has_own_doubt = kind.type is FieldType.STRING and kind.clue not in MOSTLY.values()
        return kind if mixed is TEXT and has_own_doubt else mixed

    def kind(self, name: str, of_text: ColumnType, stated: Classifier) -> ColumnType:
        declared = stated_for(name, stated.types)
        hint = hint_of(name)._replace(**({"date": declared is FieldType.DATE} if declared else {}))
        if (declared or of_text.type is FieldType.NULL) and (
            days := compact_date_type(self._days or (), hint)
        ):
            return days
        if declared or self._type is FieldType.NULL:
            return of_text
        if spelling_of(of_text.spelling).words_as_missing and (
            most := majority_of(self._texts, hint, stated.year_first, self._stored)
        ):
            return of_text._replace(type=wider_cell_type(most.type, of_text.type))
        return self._joined(of_text)

    def _joined(self, of_text: ColumnType) -> ColumnType:
        type = wider_cell_type(self._type, of_text.type)
        if type is of_text.type is FieldType.STRING:
            return of_text
        # A cell that is stored as a number shows its sign only by its format, and 37% is stored as 0.37.
        return (
            TEXT if type is FieldType.STRING or "unit=" in of_text.spelling else of_text._replace(type=type)
        )


def type_cells(
    physical_names: tuple[str, ...],
    columns: Sequence[CellColumn],
    stated: Classifier,
    *,
    has_names: bool = True,
) -> TypedColumns:
    named = list(zip(field_names(physical_names), columns, strict=True))
    of_text = settled_kinds(
        [column.kind_of_text(name, stated) for name, column in named], conventions_of(stated), SHEET
    )
    kinds = [column.kind(name, kind, stated) for (name, column), kind in zip(named, of_text, strict=True)]
    return typed_columns_of(physical_names, kinds, has_names)
