"""Number formats that show a code with its leading zeros, as `00000` shows 1067 as the postcode 01067."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from catalog_gui.formats.excel.sheet import Cell, NumberedRow

CodeCells = Mapping[int, Mapping[int, str]]  # The format of each such cell, by row and then by column.

_COLOUR_OR_PADDING = re.compile(r"\[[^\]]*\]|[_*].")
_PIECE = re.compile(r'"([^"]*)"|\\(.)|([0#])|([-+()/ ])|(.)', re.DOTALL)
_CONDITION = re.compile(r"\[<=([0-9]+)\]")  # Excel's own formats for postcodes of two lengths have one.


@lru_cache(maxsize=1024)
def _pieces(section: str) -> tuple[tuple[bool, str], ...] | None:
    """Each place for a digit, and each text between. None for decimals, thousands, percents and dates."""
    pieces = []
    for quoted, escaped, digit, mark, other in _PIECE.findall(_COLOUR_OR_PADDING.sub("", section)):
        if other:
            return None
        pieces.append((bool(digit), digit or quoted or escaped or mark))
    return tuple(pieces)


def _shown(number: int, section: str) -> str:
    pieces = _pieces(section) or ((True, "0"),)
    digits, shown = list(str(number)), []
    places_left = sum(is_place for is_place, _ in pieces)
    for is_place, text in reversed(pieces):
        places_left -= is_place
        if is_place and digits:  # The first place takes all the digits that are left.
            text = digits.pop() if places_left else "".join(digits)
        shown.append("" if is_place and text == "#" else text)
    return "".join(reversed(shown)).strip()


@lru_cache(maxsize=1024)
def shows_leading_zeros(number_format: str) -> bool:
    section = number_format.partition(";")[0]
    has_digits = any(is_place for is_place, _ in _pieces(section) or ())
    return has_digits and re.sub("[^0-9]", "", _shown(1, section)).startswith("0")


def as_shown(cell: Cell, number_format: str) -> Cell:
    """A whole number as the text that the sheet shows. Any other stays, since the format would round it."""
    if isinstance(cell, bool) or not isinstance(cell, int | float) or cell < 0 or cell % 1:
        return cell
    first, *others = number_format.split(";")
    condition = _CONDITION.match(first)
    return _shown(int(cell), others[0] if condition and others and cell > int(condition[1]) else first)


def with_codes(
    rows: Iterable[NumberedRow], columns: Sequence[int], codes: CodeCells
) -> Iterator[NumberedRow]:
    place_of = {column: place for place, column in enumerate(columns)}
    for number, cells in rows:
        if formats := codes.get(number):
            cells = list(cells)
            for column, number_format in formats.items():
                if column in place_of:
                    cells[place_of[column]] = as_shown(cells[place_of[column]], number_format)
        yield number, cells
