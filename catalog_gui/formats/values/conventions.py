"""What one column leaves open, the other columns may settle, and then the other files of the series."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.doubts import DAY_ORDER, DECIMAL_MARK
from catalog_gui.formats.values.spellings import NUMBERS, UNSETTLED, Spelling, spelling_of
from catalog_gui.model.dialect import Dialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType, Schema

_EITHER_MARK = (spellings.PRESUMED_POINT, spellings.PRESUMED_THOUSANDS)


class Conventions(NamedTuple):
    """None where nothing shows it, or where the signs disagree."""

    day_first: bool | None = None
    decimal_comma: bool | None = None

    def settled(self, spelling: Spelling) -> Spelling:
        form = spelling.form
        if form.removesuffix(UNSETTLED) in _EITHER_MARK:
            if self.decimal_comma is not None:
                plain = "" if form.startswith(spellings.PRESUMED_POINT) else spellings.POINT_DECIMALS
                form = spellings.COMMA_DECIMALS if self.decimal_comma else plain
        elif self.day_first is not None:
            form = spellings.with_order(form, self.day_first)
        return spelling._replace(form=form)


def conventions_shown(columns: Iterable[tuple[FieldType, str]]) -> Conventions:
    """By the types and spellings of some columns. Whoever writes decimal commas puts the day first."""
    orders, marks = set(), set()
    for type, text in columns:
        spelling = spelling_of(text)
        if type in NUMBERS and spelling.form in spellings.NUMBER_MARKS and spelling.form not in _EITHER_MARK:
            thousands, point = spellings.NUMBER_MARKS[spelling.form]
            if type is not FieldType.INTEGER or thousands in (",", "."):
                marks.add(point == ",")
        elif spelling.date_form in spellings.DAY_FIRST + spellings.MONTH_FIRST and not spelling.year_first:
            orders.add(spelling.date_form in spellings.DAY_FIRST)
    if not orders and marks == {True}:
        orders = {True}
    return Conventions(*(next(iter(shown)) if len(shown) == 1 else None for shown in (orders, marks)))


class FellowTables:
    """The tables of one dataset. One file with a 13th in it tells the order of day and month for all."""

    def __init__(self, tables: Iterable[Table | None]) -> None:
        ways = {(table.schema, _spellings(table)) for table in tables if table and table.dialect}
        columns = {
            (field.name.casefold(), field.type, spelling)
            for schema, written in ways
            for field, spelling in zip(schema.fields, written, strict=False)
        }
        self._conventions = conventions_shown(column[1:] for column in columns)
        units: dict[str, set[str]] = {}
        for name, type, spelling in columns:
            if type in NUMBERS:
                units.setdefault(name, set()).add(spelling_of(spelling).unit)
        self._in_several_units = {name for name, found in units.items() if len(found) > 1}
        self._dialects: dict[tuple[Schema, Dialect], Dialect] = {}

    def settled(self, table: Table) -> Table:
        """Without the doubts that the series answers. Dollars here and euros there keep their signs."""
        if table.dialect is None or not any(_spellings(table)):
            return table
        key = (table.schema, table.dialect)
        if key not in self._dialects:
            columns = zip(table.schema.fields, _spellings(table), strict=False)
            written = tuple(self._settled(field.name, spelling) for field, spelling in columns)
            self._dialects[key] = replace(table.dialect, spellings=written)
        is_answered = dict(zip((DAY_ORDER, DECIMAL_MARK), self._conventions, strict=True))
        doubts = tuple(doubt for doubt in table.doubts if is_answered.get(doubt.topic) is None)
        return replace(table, dialect=self._dialects[key], doubts=doubts)

    def _settled(self, name: str, text: str) -> str:
        spelling = self._conventions.settled(spelling_of(text))
        if spelling.unit and name.casefold() in self._in_several_units:
            spelling = spelling._replace(unit=UNSETTLED)
        return str(spelling)


def _spellings(table: Table) -> tuple[str, ...]:
    return getattr(table.dialect, "spellings", ()) or ("",) * len(table.schema.fields)
