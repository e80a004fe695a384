"""What kind of thing a cell, a row or a column of text holds."""

import re
from collections.abc import Sequence

from catalog_gui.formats.values.infer import is_value
from catalog_gui.formats.values.spellings import NULL_WORDS, SURE_NULLS

Row = Sequence[str]

COMMENT_MARKS = ("#", "//", "%", "```")
_ANSWERS = frozenset({"No", "no", "NO", "Yes", "yes", "YES"})  # They also head row numbers, and votes.
_IDENTIFIER = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|\w+://\S+|(?=.*[0-9])[0-9a-fA-F-]{16,}|[-+(0-9][-+()0-9 .:/]{6,}"
    r"|0x[0-9a-fA-F]+|[$€£¥] ?[0-9.,]+|-?[0-9.,]+ ?[%€]"
).fullmatch


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def is_comment(row: Row, width: int) -> bool:
    return bool(row) and row[0].startswith(COMMENT_MARKS) and len(row) < width


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


def is_datum(cell: str) -> bool:
    """A figure, a date, an address or the like: nothing that would name a column."""
    if is_value(cell):
        return cell not in _ANSWERS
    return bool(len(cell) < 300 and _IDENTIFIER(cell))


def is_label(cell: str) -> bool:
    return cell not in SURE_NULLS and not is_datum(cell)


def values_in(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position] not in NULL_WORDS]


def typed_columns(rows: Sequence[Row]) -> set[int]:
    columns = (values_in(rows, position) for position in range(max(map(len, rows), default=0)))
    return {n for n, cells in enumerate(columns) if cells and sum(map(is_datum, cells)) >= 0.75 * len(cells)}
