"""Rows with more cells than their table has. Where one place fits an unquoted delimiter, it is put back."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from catalog_gui.formats.layout.cells import PROBE_COLUMNS, Body, CellKind, Row, is_blank, kind_of, trimmed
from catalog_gui.formats.layout.rules import LayoutRule

_PROBE_ROWS = 100
_MOST_STRAY_DELIMITERS = 12
_GROUPED_FIGURE = re.compile(r"-?[$€£]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?").fullmatch


class _Join(NamedTuple):
    """One way to mend a row."""

    place: int
    pieces: Row
    row: Row
    mender: "Mender"


def _keeps_values_in_their_columns(join: _Join) -> bool:
    body, joined = join.mender.body, join.row[join.place].strip()
    if join.place in body.typed and not (_GROUPED_FIGURE(joined) or kind_of(joined) is CellKind.DATE):
        return False
    return join.mender.fits(join.row)


def _has_spaces_as_prose_has(join: _Join) -> bool:
    return all(piece.startswith(" ") for piece in join.pieces[1:]) and not join.mender.is_padded


def _makes_a_figure(join: _Join) -> bool:
    return join.place in join.mender.body.typed


def _keeps_categories_in_their_columns(join: _Join) -> bool:
    cells = enumerate(join.row)
    return all(
        cell in known or not cell for place, cell in cells if (known := join.mender.categories.get(place))
    )


# Each narrows the places that are left, unless it would leave none.
PLACE_RULES: tuple[LayoutRule[_Join, None], ...] = (
    LayoutRule("a space follows the delimiter", _has_spaces_as_prose_has, None),
    LayoutRule("the pieces make a figure or a date", _makes_a_figure, None),
    LayoutRule(
        "the other cells are values that their columns repeat", _keeps_categories_in_their_columns, None
    ),
)


class Mender:
    """Judges by the first rows that have the table's width."""

    def __init__(self, rows: Sequence[Row], width: int, delimiter: str) -> None:
        self.regular = list(islice((row for row in rows if len(row) == width), _PROBE_ROWS))
        self._width, self._delimiter = width, delimiter
        self._is_usual = 2 * len(self.regular) >= min(len(rows), _PROBE_ROWS)
        self.is_padded = any(cell.startswith(" ") for row in self.regular[:1] for cell in row[1:])

    @cached_property
    def body(self) -> Body:
        """Most files have no row to mend."""
        return Body(map(trimmed, self.regular))

    @cached_property
    def categories(self) -> dict[int, set[str]]:
        columns = (
            (place, self.body.values(place)) for place in self.body.used if place not in self.body.typed
        )
        return {place: set(values) for place, values in columns if 2 * len(set(values)) <= len(values)}

    @cached_property
    def _mixed(self) -> set[int]:
        """The columns that have words among their figures anyway, as postcodes do."""
        return {place for row in self.body.rows for place in self.body.strangers(row)}

    def fits(self, row: Row) -> bool:
        cells = trimmed(row)
        return self._mixed.issuperset(self.body.strangers(cells)) and all(
            self.body.fits(place, cell) or kind_of(cell) in (CellKind.EMPTY, CellKind.MISSING)
            for place, cell in enumerate(cells)
            if place in self.body.typed and place not in self._mixed
        )

    def mended(self, row: Row) -> tuple[int, Row] | None:
        """The place of the value that held delimiters, and the row as it was meant."""
        surplus = len(row) - self._width
        if not 0 < surplus <= _MOST_STRAY_DELIMITERS or not self.regular or self._width > PROBE_COLUMNS:
            return None
        joins = [join for place in range(self._width) if (join := self._join(row, place, surplus))]
        joins = list(filter(_keeps_values_in_their_columns, joins))
        for rule in PLACE_RULES:
            joins = list(filter(rule.holds, joins)) or joins
        if len(joins) != 1:
            return None
        (join,) = joins
        # A row that fits as it stands may simply have further cells.
        is_sure = _has_spaces_as_prose_has(join) or (
            self._is_usual and (_makes_a_figure(join) or not self.fits(row[: self._width]))
        )
        return (join.place, join.row) if is_sure else None

    def _join(self, row: Row, place: int, surplus: int) -> _Join | None:
        pieces = row[place : place + surplus + 1]
        if is_blank(pieces[:1]) or is_blank(pieces[1:]):
            return None
        return _Join(
            place, pieces, [*row[:place], self._delimiter.join(pieces), *row[place + surplus + 1 :]], self
        )
