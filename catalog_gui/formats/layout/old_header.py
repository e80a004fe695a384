"""Whether a row names the columns below it, alone or with a second row."""

import re
from collections.abc import Sequence
from itertools import pairwise

from catalog_gui.formats.values.cell_kinds import (
    COMMENT_MARKS,
    Row,
    count_filled,
    is_datum,
    is_label,
    typed_columns,
    values_in,
)
from catalog_gui.formats.values.spellings import NULL_WORDS

_YEAR = re.compile(r"(1[89]|2[01])[0-9]{2}(\.0)?").fullmatch
is_usual_name = re.compile(
    r"(?i)(\w+[_ ])?(id|name|key|code|label)|country|region|gene|sample|date|year"
).fullmatch
_PERIOD = re.compile(
    r"[0-9]+[-/.][0-9]+[-/.][0-9]+|[0-9]{4}[-/][0-9]{2}$|[0-9]+:[0-9]{2}|.{,30}[A-Za-z]{3}.{,30}[0-9]"
).match


def labels_over_values(row: Row, below: Sequence[Row]) -> int:
    typed = typed_columns(below)
    return sum(n in typed and cell not in NULL_WORDS and not is_datum(cell) for n, cell in enumerate(row))


def names_columns(row: Row, below: Sequence[Row]) -> bool:
    data = sum(map(is_datum, filter(None, row)))
    if are_periods(row, below):
        return True
    if (
        is_usual_name(row[0])
        and len(set(row)) == len(row)
        and (not data or row[0] not in values_in(below, 0))
    ):
        return True
    if labels := labels_over_values(row, below):
        # One odd word in a row of numbers is a bad value, unless it heads the first column.
        return data <= 2 * labels or is_label(row[0])
    if data:
        return False
    if any(cell == "\\N" for cell in row):
        return False
    # All is text. Names don't come again among their own values, nor look just like them.
    alike = 0
    for position, cell in enumerate(row):
        cells = values_in(below, position)
        shapes = {re.sub("[0-9]", "0", other) for other in (cell, *cells)}
        alike += cell in cells or (len(cells) > 1 and len(shapes) == 1 and "00" in shapes.pop())
    return 3 * alike < len(row)


def are_periods(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row's numbers name columns: years, dates or a scale, over values of another kind."""
    places = [n for n, cell in enumerate(row) if cell and is_datum(cell)]
    cells = [row[n] for n in places]
    under = [cell for n in places for cell in values_in(below, n)]
    if not under or len(set(cells)) < len(cells):
        return False
    if all(map(_YEAR, cells)):
        steps = {int(later[:4]) - int(earlier[:4]) for earlier, later in pairwise(cells)}
        years_under = sum(map(bool, map(_YEAR, under)))
        if not steps:
            return places != [0] and len(under) > 2 and not any(len(cell) in (3, 4) for cell in under)
        return (
            (min(steps) > 0 or max(steps) < 0) and 2 * years_under < len(under) and max(map(abs, steps)) <= 25
        )
    if all(cell.isdigit() and len(cell) < 6 and cell.isascii() for cell in cells):
        numbers = list(map(int, cells))
        if len(cells) > 2 < len(below) and numbers == sorted(numbers) and numbers[0] > 1:
            return all("." in cell or "," in cell for cell in under)  # Depths or wavelengths, over readings.
        counts = numbers == list(range(numbers[0], numbers[0] + len(cells)))
        unlike = not any(map(str.isdigit, under)) or (not row[0] and all(other[0] for other in below))
        return counts and numbers[0] <= 1 and (len(cells) > 2 or not row[0]) and unlike
    return len(cells) > 1 and all(map(_PERIOD, cells)) and not any(map(_PERIOD, under))


def continues_header(first: Row, second: Row, below: Sequence[Row]) -> bool:
    if not is_complete(first, second) and are_periods(second, below):
        return True
    typed = typed_columns(below)
    labels = labels_over_values(second, below)
    if labels and all(cell[0] + cell[-1] in ("()", "[]") for cell in second if cell):
        return True
    if (
        labels
        and not second[0]
        and all(n in typed and not is_datum(cell) for n, cell in enumerate(second) if cell)
    ):
        return True  # Units, given only where there are figures.
    if len(below) < 2 or any(map(is_datum, filter(None, second))) or 2 * labels <= len(typed):
        return False
    # With one typed column, a word in it may be a first record's bad value.
    return labels > 1 or not all(second) or not all(first)


def is_complete(names: Row, other: Row) -> bool:
    """Whether a row gives every column that either row names a name of its own."""
    covered = all(n < len(names) and names[n] for n, cell in enumerate(other) if cell)
    return covered and len(set(names) - {""}) == count_filled(names)


def spans_columns(above: Row, names: Row) -> bool:
    """Whether the row above holds names of groups, without which the names below are not enough."""
    if not any(above[1:]) or above[0].startswith(COMMENT_MARKS) or above[0].endswith(":"):
        return False
    return not is_complete(names, above) and all(is_label(cell) or _YEAR(cell) for cell in above if cell)


def joined_names(upper: Row, lower: Row) -> tuple[str, ...]:
    names, group = [], ""
    for position in range(max(len(upper), len(lower))):
        top, bottom = (row[position].strip() if position < len(row) else "" for row in (upper, lower))
        names.append(f"{top or group} {bottom}".strip() if bottom else top)
        group = (top or group) if bottom else ""
    return tuple(names)
