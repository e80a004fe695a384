"""Ways in which a table differs from a plain block of names over records.

Any one is common in tables that are read rightly. Several together mark a sheet that was set out by hand,
in a way that no rule may know.
"""

from collections.abc import Callable

from catalog_gui.formats.layout.cells import count_filled, filled_places, is_datum, trimmed
from catalog_gui.formats.layout.look import LAST_ROWS, Look
from catalog_gui.formats.layout.vocabulary import opens_with_a_total
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.wording import some_of

_MANY = 5  # About one in five real workbooks was misread where a table had so many, and no other question.
_WELL_FILLED = 0.7
_LABEL_COLUMNS = 3


def _has_cells_over_its_names(look: Look) -> bool:
    """A title starts in the first column."""
    return any(at == look.first - 1 and any(row[look.body.used[0] + 1 :]) for at, row in look.above[-1:])


def _repeats_names(look: Look) -> bool:
    names = list(filter(None, look.names))
    return len(set(names)) < len(names)


def _has_unused_names(look: Look) -> bool:
    return not set(filled_places(trimmed(look.header.names))) <= set(look.body.used)


def _has_short_columns(look: Look) -> bool:
    """They are full at the top, and empty in the last rows."""
    last = {place for row in look.last_records for place in filled_places(row)}
    return not last.issuperset(filled_places(look.lines[0]))


def _has_thin_rows(look: Look) -> bool:
    return any(2 * count_filled(row) <= look.body.usual for row in [*look.lines, *look.last_records])


def _has_words_among_values(look: Look) -> bool:
    body = look.body
    untyped = (body.values(place) for place in body.used if place not in body.typed)
    return any(map(look.words_among_values, look.lines)) or any(any(map(is_datum, each)) for each in untyped)


def _has_totals(look: Look) -> bool:
    labels = (cell for row in [*look.lines, *look.last_records] for cell in row[:_LABEL_COLUMNS])
    return bool(look.left_out) or any(map(opens_with_a_total, labels))


def _has_cells_left_out(look: Look) -> bool:
    table = look.table
    below = table.stored[table.end : table.end + LAST_ROWS]
    return table.values_beside > 0 or any(count_filled(row) > 1 for row in below)


IRREGULARITIES: dict[str, Callable[[Look], object]] = {
    "no header": lambda look: not look.header_rows,
    "a header of several rows": lambda look: len(look.header_rows) > 1,
    "cells over its names": _has_cells_over_its_names,
    "repeated names": _repeats_names,
    "columns with no name": lambda look: look.header_rows and look.unnamed(),
    "columns with no values": _has_unused_names,
    "empty columns": lambda look: look.after_empty_columns,
    "columns that end early": _has_short_columns,
    "empty rows": lambda look: any(look.gaps),
    "rows with few cells": _has_thin_rows,
    "many empty cells": lambda look: look.fills_less_than(_WELL_FILLED),
    "no column of figures": lambda look: not look.body.typed,
    "words and figures in one column": _has_words_among_values,
    "totals or captions": _has_totals,
    "cells left out around it": _has_cells_left_out,
    "other tables near it": lambda look: look.table.has_neighbours,
}


def many_irregularities(look: Look) -> Doubt | None:
    found = [phrase for phrase, shows in IRREGULARITIES.items() if shows(look)]
    return look.ask_if_it_is_a_table(f"It has {some_of(found, _MANY)}.") if len(found) >= _MANY else None
