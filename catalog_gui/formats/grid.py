"""Where the table lies in a grid of cells: under titles and comments, above totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time
from functools import lru_cache
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from catalog_gui.formats.spellings import NULL_WORDS, SURE_NULLS
from catalog_gui.formats.values import is_value

Row = Sequence[str]

COMMENT_MARKS = ("#", "//", "%", "```")
TOP_ROWS = 400  # How far down a header is looked for.
BOTTOM_ROWS = 40
_PROBE_ROWS = 12
_PROBE_COLUMNS = 200
_NOTE_CELLS = 3  # A fuller row is no footnote.

_YEAR = re.compile(r"(1[89]|2[01])[0-9]{2}(\.0)?").fullmatch
_IDENTIFIER = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|\w+://\S+|(?=.*[0-9])[0-9a-fA-F-]{16,}|[-+(0-9][-+()0-9 .:/]{6,}"
    r"|0x[0-9a-fA-F]+|[$€£¥] ?[0-9.,]+|-?[0-9.,]+ ?[%€]"
).fullmatch
_USUAL_NAME = re.compile(
    r"(?i)(\w+[_ ])?(id|name|key|code|label)|country|region|gene|sample|date|year"
).fullmatch
_PERIOD = re.compile(r"[0-9]+[-/.][0-9]+[-/.][0-9]+|[0-9]{4}[-/][0-9]{2}$|.*[A-Za-z]{3}.*[0-9]").match
_RULE = re.compile("[-=+: ]*(---|===)[-=+: ]*").fullmatch  # As database shells draw under a header.
_TOTAL = re.compile(
    r"(?i)\W*((grand|overall|sub)[- ]?)?(totals?|totale|totaal|totaux|sum|summe|somme|suma|insgesamt"
    r"|gesamt(summe|ergebnis)?|合計|合计|总计|総計|итого|всего)"
    r"( (général|general|geral|generale|all|\(.*\)))?\W*"
).fullmatch
_SUMMARY = re.compile(
    r"(?i)(totals?|sum|average|avg|mean|median|count|all)\b"
).match  # In a column of figures.
_CODE = re.compile(r"[A-Z]+-?[0-9]+").fullmatch
_NOTE = re.compile(
    r"(?i)[*†‡©]|\(?[0-9,]+ (rows?|records?)\b|(\[[0-9a-z]\]|\([0-9a-z]\)) \w"
    r"|(end of|generated|exported|printed|copyright|confidential|last updated)\b"
    r"|(sources?|notes?|footnotes?|quelle|fuente|fonte|total\b.*) ?:"
).match


class Header(NamedTuple):
    skip_rows: int  # Rows above it, empty ones included.
    header_rows: int  # 0 when the table has none.
    names: tuple[str, ...]  # As written; joined where two rows name a column.


def cell_text(cell: object) -> str:
    """A sheet's cell as the other functions here, and those of `values`, take it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    if isinstance(cell, date | time):
        return cell.isoformat()
    return "" if cell is None else str(cell)


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def is_comment(row: Row, width: int) -> bool:
    return bool(row) and row[0].startswith(COMMENT_MARKS) and len(row) < width


def find_header(rows: Sequence[Row], *, skip_rows: int | None = None, header: bool | None = None) -> Header:
    """Looks at the first `TOP_ROWS` rows, which may differ in length. What is stated is not guessed."""
    if skip_rows is None and header is None and _starts_plainly(rows):
        return Header(0, 1, tuple(rows[0]))
    grid = [[cell.strip() for cell in row[:_PROBE_COLUMNS]] for row in rows[: (skip_rows or 0) + TOP_ROWS]]
    start = _first_row(grid) if skip_rows is None else skip_rows
    while start < len(grid) and not any(grid[start]):
        start += 1
    if start >= len(grid):
        return Header(start, 0, ())
    below = _rows_below(grid, start)
    if not (_names_columns(grid[start], below) if header is None else header):
        return Header(start, 0, ())
    names = tuple(rows[start])
    if start + 1 < len(grid) and _RULE("".join(grid[start + 1])):
        return Header(start, 2, names)
    if below and below[0] is grid[start + 1] and _continues_header(grid[start], below[0], below[1:]):
        if _is_complete(grid[start], below[0]):  # The second row holds units or types.
            return Header(start, 2, names)
        if _is_complete(below[0], grid[start]):
            return Header(start + 1, 1, tuple(rows[start + 1]))
        return Header(start, 2, _joined_names(names, rows[start + 1]))
    if skip_rows is None and start and _spans_columns(grid[start - 1], grid[start]):
        return Header(start - 1, 2, _joined_names(rows[start - 1], names))
    return Header(start, 1, names)


def count_footer_rows(rows: Sequence[Row]) -> int:
    """How many of the last rows are totals, notes or empty. `rows` hold no header, and end with the grid."""
    if not rows or _ends_plainly(rows):
        return 0
    grid = [[cell.strip() for cell in row[:_PROBE_COLUMNS]] for row in rows[-3 * BOTTOM_ROWS :]]
    body = [row for row in grid[: max(len(grid) - BOTTOM_ROWS, (len(grid) + 1) // 2)] if any(row)]
    usual = median_high(map(_filled, body)) if body else 0
    typed = _typed_columns(body[:_PROBE_ROWS])
    end = len(grid)
    for index in range(len(grid) - 1, max(len(grid) - BOTTOM_ROWS, 0), -1):
        row = grid[index]
        if not any(row):
            if usual > 1 or end == index + 1:
                end = index  # The few words under an empty row are notes, whatever they say.
        elif _is_total(row, grid[:index], typed) or _is_note(row, usual, typed, body):
            end = index
        elif _filled(row) >= min(usual, 3) or _CODE(row[0]) or not _is_label(next(filter(None, row))):
            break
    return len(grid) - end


def _starts_plainly(rows: Sequence[Row]) -> bool:
    """The usual file, told cheaply: a full row of names, then full rows with values."""
    if len(rows) < 2 or len(first := rows[0]) < 3 or first[0].startswith(COMMENT_MARKS):
        return False
    return (
        all(len(row) == len(first) and any(row) for row in rows[1:6])
        and len(rows[len(rows) // 2]) == len(first)
        and _are_labels(tuple(first))
        and any(map(is_value, rows[1]))
    )


def _ends_plainly(rows: Sequence[Row]) -> bool:
    last = rows[-1]
    label = next(filter(None, last), "")
    is_full = _filled(last) > _NOTE_CELLS or _filled(last) == len(last) >= len(rows[0]) > 1
    return is_full and not is_blank(last) and not (_TOTAL(label) or _SUMMARY(label)) and any(rows[-2:][0])


@lru_cache(maxsize=256)
def _are_labels(cells: tuple[str, ...]) -> bool:
    return all(_is_label(cell.strip()) for cell in cells)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _is_datum(cell: str) -> bool:
    return is_value(cell) or bool(len(cell) < 300 and _IDENTIFIER(cell))


def _is_label(cell: str) -> bool:
    return cell not in SURE_NULLS and not _is_datum(cell)


def _column(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position] not in NULL_WORDS]


def _typed_columns(rows: Sequence[Row]) -> set[int]:
    columns = (_column(rows, position) for position in range(max(map(len, rows), default=0)))
    return {n for n, cells in enumerate(columns) if cells and sum(map(_is_datum, cells)) >= 0.75 * len(cells)}


def _rows_below(grid: Sequence[Row], index: int) -> list[Row]:
    rows = [row for row in grid[index + 1 : index + 1 + 4 * _PROBE_ROWS] if any(row) and row != grid[index]]
    least = min(2, _filled(grid[index]))  # Lone cells further down may be notes.
    return (rows[:1] + [row for row in rows[1:] if _filled(row) >= least])[:_PROBE_ROWS]


def _labels_over_values(row: Row, below: Sequence[Row]) -> int:
    typed = _typed_columns(below)
    return sum(n in typed and cell not in NULL_WORDS and not _is_datum(cell) for n, cell in enumerate(row))


def _first_row(grid: Sequence[Row]) -> int:
    """Of the header, or of the data where there is none."""
    rows = [row for row in grid if any(row) and not row[0].startswith(COMMENT_MARKS)]
    rows = rows or [row for row in grid if any(row)]
    wide = [row for row in rows if _filled(row) > 1]
    if not wide or (len(wide) * 10 < len(rows) and _filled(rows[0]) < 2 and len(rows[0]) < 2):
        return _first_row_of_one_column(grid, rows)
    usual = median_high(map(_filled, wide))
    width = Counter(map(len, reversed(wide))).most_common(1)[0][0]
    start = next(n for n, row in enumerate(grid) if row is wide[-1] or _opens_table(grid, n, usual, width))
    widest = _filled(grid[start])
    for index in range(start + 1, min(start + BOTTOM_ROWS, len(grid) - 1)):
        row = grid[index]
        # What came before was a block of details, such as "Exported by,Ada".
        after_gap = not any(grid[index - 1]) and widest <= 2 and row != grid[start]
        if (_filled(row) > widest or after_gap) and _filled(row) >= usual:
            below = _rows_below(grid, index)
            names = sum(map(_is_label, row))
            if _are_periods(row, below) or (
                names == _filled(row) and (_labels_over_values(row, below) or (after_gap and names > widest))
            ):
                return index
        widest = max(widest, _filled(row))
    return start


def _first_row_of_one_column(grid: Sequence[Row], rows: Sequence[Row]) -> int:
    start = next((n for n, row in enumerate(grid) if rows and row is rows[0]), 0)
    for index in range(start + 1, min(start + 4, len(grid) - 2)):
        is_title = " " in "".join(grid[start])
        if is_title and not any(grid[index]) and any(grid[index + 1]) and _is_label("".join(grid[index + 1])):
            return index + 1
    return start


def _opens_table(grid: Sequence[Row], index: int, usual: int, width: int) -> bool:
    row = grid[index]
    filled = _filled(row)
    if not filled:
        return False
    following = grid[index + 1] if index + 1 < len(grid) else ()
    if row[0].startswith(COMMENT_MARKS):  # "#id,name" is a header, unless a true one follows.
        return (
            len(row) == width
            and filled >= usual
            and not (following and following[0].startswith(COMMENT_MARKS) and _is_label(following[-1]))
            and _filled(following) > 1
            and not _names_for_sure(following, _rows_below(grid, index + 1))
        )
    if filled == 1:  # pandas leaves its index unnamed, and people leave others.
        is_header = (width == 2 and not row[0]) or bool(_USUAL_NAME(row[0]))
        return is_header and len(row) == width and any(map(_is_datum, following))
    if 2 * filled > usual or all(map(is_value, filter(None, row))):
        return True
    return len(row) == width and any(map(_is_datum, following)) and not row[0].endswith(":")


def _names_for_sure(row: Row, below: Sequence[Row]) -> bool:
    return bool(_labels_over_values(row, below)) or _are_periods(row, below)


def _names_columns(row: Row, below: Sequence[Row]) -> bool:
    data = sum(map(_is_datum, filter(None, row)))
    if _are_periods(row, below):
        return True
    if _USUAL_NAME(row[0]) and len(set(row)) == len(row) and (not data or row[0] not in _column(below, 0)):
        return True
    if labels := _labels_over_values(row, below):
        # One odd word in a row of numbers is a bad value, unless it heads the first column.
        return data <= 2 * labels or _is_label(row[0])
    if data:
        return False
    if any(cell == "\\N" for cell in row):
        return False
    # All is text. Names don't come again among their own values, nor look just like them.
    alike = 0
    for position, cell in enumerate(row):
        cells = _column(below, position)
        shapes = {re.sub("[0-9]", "0", other) for other in (cell, *cells)}
        alike += cell in cells or (len(cells) > 1 and len(shapes) == 1 and "00" in shapes.pop())
    return 3 * alike < len(row)


def _are_periods(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row's numbers name columns: years, dates or a count, over values of another kind."""
    places = [n for n, cell in enumerate(row) if cell and _is_datum(cell)]
    cells = [row[n] for n in places]
    under = [cell for n in places for cell in _column(below, n)]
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
        counts = [int(cell) for cell in cells] == list(range(int(cells[0]), int(cells[0]) + len(cells)))
        unlike = not any(map(str.isdigit, under)) or (not row[0] and all(other[0] for other in below))
        return counts and int(cells[0]) <= 1 and (len(cells) > 2 or not row[0]) and unlike
    return len(cells) > 1 and all(map(_PERIOD, cells)) and not any(map(_PERIOD, under))


def _continues_header(first: Row, second: Row, below: Sequence[Row]) -> bool:
    if not _is_complete(first, second) and _are_periods(second, below):
        return True
    typed = _typed_columns(below)
    labels = _labels_over_values(second, below)
    if labels and all(cell[0] + cell[-1] in ("()", "[]") for cell in second if cell):
        return True
    if (
        labels
        and not second[0]
        and all(n in typed and not _is_datum(cell) for n, cell in enumerate(second) if cell)
    ):
        return True  # Units, given only where there are figures.
    if len(below) < 2 or any(map(_is_datum, filter(None, second))) or 2 * labels <= len(typed):
        return False
    # With one typed column, a word in it may be a first record's bad value.
    return labels > 1 or not all(second) or not all(first)


def _is_complete(names: Row, other: Row) -> bool:
    """Whether a row gives every column that either row names a name of its own."""
    covered = all(n < len(names) and names[n] for n, cell in enumerate(other) if cell)
    return covered and len(set(names) - {""}) == _filled(names)


def _spans_columns(above: Row, names: Row) -> bool:
    """Whether the row above holds names of groups, without which the names below are not enough."""
    if not any(above[1:]) or above[0].startswith(COMMENT_MARKS) or above[0].endswith(":"):
        return False
    return not _is_complete(names, above) and all(_is_label(cell) or _YEAR(cell) for cell in above if cell)


def _joined_names(upper: Row, lower: Row) -> tuple[str, ...]:
    names, group = [], ""
    for position in range(max(len(upper), len(lower))):
        top, bottom = (row[position].strip() if position < len(row) else "" for row in (upper, lower))
        names.append(f"{top or group} {bottom}".strip() if bottom else top)
        group = (top or group) if bottom else ""
    return tuple(names)


def _is_total(row: Row, above: Sequence[Row], typed: set[int]) -> bool:
    label, *others = filter(None, row)
    is_summary = _TOTAL(label) or (_SUMMARY(label) and row.index(label) in typed)
    if not is_summary or not all(cell in NULL_WORDS or _is_datum(cell) for cell in others):
        return False
    # Where "Total" is one category among others, it is data.
    return len(row) > 1 and not any(label in other for other in above)


def _is_note(row: Row, usual: int, typed: set[int], body: Sequence[Row]) -> bool:
    filled = _filled(row)
    position, text = next((n, cell) for n, cell in enumerate(row) if cell)
    if usual < 2:
        return text.startswith("```") or (position in typed and bool(_NOTE(text)))
    if filled >= usual or filled > _NOTE_CELLS:
        return False
    if text.startswith(COMMENT_MARKS) or _NOTE(text):
        return not any(other[0][:1] == text[0] for other in body if _filled(other) >= usual) or " " in text
    if position in typed:
        return text not in NULL_WORDS and _is_label(text) and (filled == 1 or len(row) < usual)
    longest = max(
        (len(other[position]) for other in body if _filled(other) >= usual and other[position:]), default=0
    )
    least_words = 3 if len(row) < usual else 7
    return filled == 1 and len(text.split(maxsplit=7)) > least_words and len(text) > 1.5 * longest
