"""Where the table lies in a grid of cells: under titles and comments, above totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from statistics import median_high
from typing import NamedTuple

from catalog_gui.formats.layout.header import (
    are_periods,
    continues_header,
    is_complete,
    is_usual_name,
    joined_names,
    labels_over_values,
    names_columns,
    spans_columns,
)
from catalog_gui.formats.values.cell_kinds import (
    COMMENT_MARKS,
    Row,
    count_filled,
    is_blank,
    is_datum,
    is_label,
    typed_columns,
)
from catalog_gui.formats.values.infer import is_value
from catalog_gui.formats.values.spellings import NULL_WORDS

TOP_ROWS = 400  # How far down a header is looked for.
BOTTOM_ROWS = 40
_PROBE_ROWS = 12
_PROBE_COLUMNS = 200
_NOTE_CELLS = 3  # A fuller row is no footnote.

_RULE = re.compile("(?=.*?(---|===))[-=+: ]*").fullmatch  # As database shells draw under a header.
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
    if not (names_columns(grid[start], below) if header is None else header):
        return Header(start, 0, ())
    names = tuple(rows[start])
    if start + 1 < len(grid) and _RULE("".join(grid[start + 1])):
        return Header(start, 2, names)
    if below and below[0] is grid[start + 1] and continues_header(grid[start], below[0], below[1:]):
        if is_complete(grid[start], below[0]):  # The second row holds units or types.
            return Header(start, 2, names)
        if is_complete(below[0], grid[start]):
            return Header(start + 1, 1, tuple(rows[start + 1]))
        return Header(start, 2, joined_names(names, rows[start + 1]))
    if skip_rows is None and start and spans_columns(grid[start - 1], grid[start]):
        return Header(start - 1, 2, joined_names(rows[start - 1], names))
    return Header(start, 1, names)


def count_footer_rows(rows: Sequence[Row]) -> int:
    """How many of the last rows are totals, notes or empty. `rows` hold no header, and end with the grid."""
    empty = sum(1 for _ in takewhile(is_blank, reversed(rows)))  # A spreadsheet may leave thousands.
    if empty:
        return empty + count_footer_rows(rows[:-empty])
    if not rows or _ends_plainly(rows):
        return 0
    grid = [[cell.strip() for cell in row[:_PROBE_COLUMNS]] for row in rows[-3 * BOTTOM_ROWS :]]
    body = [row for row in grid[: max(len(grid) - BOTTOM_ROWS, (len(grid) + 1) // 2)] if any(row)]
    usual = median_high(map(count_filled, body)) if body else 0
    typed = typed_columns(body[:_PROBE_ROWS])
    end = len(grid)
    for index in range(len(grid) - 1, max(len(grid) - BOTTOM_ROWS, 0), -1):
        row = grid[index]
        if not any(row):
            if usual > 1 or end == index + 1:
                end = index  # The few words under an empty row are notes, whatever they say.
        elif _is_total(row, grid[:index], typed) or _is_note(row, usual, typed, body):
            end = index
        elif count_filled(row) >= min(usual, 3) or _CODE(row[0]) or not is_label(next(filter(None, row))):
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
        and any(map(is_datum, filter(is_value, rows[1])))
    )


def _ends_plainly(rows: Sequence[Row]) -> bool:
    last = rows[-1]
    label = next(filter(None, last), "")
    is_full = count_filled(last) > _NOTE_CELLS or count_filled(last) == len(last) >= len(rows[0]) > 1
    return is_full and not (_TOTAL(label) or _SUMMARY(label)) and any(rows[-2:][0])


@lru_cache(maxsize=256)
def _are_labels(cells: tuple[str, ...]) -> bool:
    return all(is_label(cell.strip()) for cell in cells)


def _rows_below(grid: Sequence[Row], index: int) -> list[Row]:
    rows = [row for row in grid[index + 1 : index + 1 + 4 * _PROBE_ROWS] if any(row) and row != grid[index]]
    least = min(2, count_filled(grid[index]))  # Lone cells further down may be notes.
    return (rows[:1] + [row for row in rows[1:] if count_filled(row) >= least])[:_PROBE_ROWS]


def _first_row(grid: Sequence[Row]) -> int:
    """Of the header, or of the data where there is none."""
    rows = [row for row in grid if any(row) and not row[0].startswith(COMMENT_MARKS)]
    rows = rows or [row for row in grid if any(row)]
    wide = [row for row in rows if count_filled(row) > 1]
    if not wide or (len(wide) * 10 < len(rows) and count_filled(rows[0]) < 2 and len(rows[0]) < 2):
        return _first_row_of_one_column(grid, rows)
    usual = median_high(map(count_filled, wide))
    width = Counter(map(len, reversed(wide))).most_common(1)[0][0]
    start = next(n for n, row in enumerate(grid) if row is wide[-1] or _opens_table(grid, n, usual, width))
    widest = _reach(grid[start])
    for index in range(start + 1, min(start + BOTTOM_ROWS, len(grid) - 1)):
        row = grid[index]
        # What came before was a block of details, such as "Exported by,Ada".
        after_gap = not any(grid[index - 1]) and widest <= 2 and row != grid[start]
        if (_reach(row) > widest or after_gap) and count_filled(row) >= usual:
            below = _rows_below(grid, index)
            names = sum(map(is_label, row))
            if are_periods(row, below) or (
                names == count_filled(row)
                and (labels_over_values(row, below) or (after_gap and names > widest))
            ):
                return index
        widest = max(widest, _reach(row))
    return start


def _reach(row: Row) -> int:
    """How many columns a row could belong to. Prompts with their answers, as in "From:,May", are one."""
    prompt, answer, *_ = *filter(None, row), "", ""
    return 1 if prompt.endswith(":") and not answer.endswith(":") else count_filled(row)


def _first_row_of_one_column(grid: Sequence[Row], rows: Sequence[Row]) -> int:
    start = next((n for n, row in enumerate(grid) if rows and row is rows[0]), 0)
    for index in range(start + 1, min(start + 4, len(grid) - 2)):
        is_title = " " in "".join(grid[start])
        if is_title and not any(grid[index]) and any(grid[index + 1]) and is_label("".join(grid[index + 1])):
            return index + 1
    return start


def _opens_table(grid: Sequence[Row], index: int, usual: int, width: int) -> bool:
    row = grid[index]
    filled = count_filled(row)
    if not filled:
        return False
    following = grid[index + 1] if index + 1 < len(grid) else ()
    if row[0].startswith(COMMENT_MARKS):  # "#id,name" is a header, unless a true one follows.
        return (
            len(row) == width
            and filled >= usual
            and not (following and following[0].startswith(COMMENT_MARKS) and is_label(following[-1]))
            and count_filled(following) > 1
            and not _names_for_sure(following, _rows_below(grid, index + 1))
        )
    if filled == 1:  # pandas leaves its index unnamed, and people leave others.
        is_header = (width == 2 and not row[0]) or bool(is_usual_name(row[0]))
        return is_header and len(row) == width and any(map(is_datum, following))
    if 2 * filled > usual or all(map(is_value, filter(None, row))):
        return True
    return len(row) == width and any(map(is_datum, following)) and not row[0].endswith(":")


def _names_for_sure(row: Row, below: Sequence[Row]) -> bool:
    return bool(labels_over_values(row, below)) or are_periods(row, below)


def _is_total(row: Row, above: Sequence[Row], typed: set[int]) -> bool:
    label, *others = filter(None, row)
    is_summary = _TOTAL(label) or (_SUMMARY(label) and row.index(label) in typed)
    if not is_summary or not all(cell in NULL_WORDS or is_datum(cell) for cell in others):
        return False
    # Where "Total" is one category among others, it is data.
    return len(row) > 1 and not any(label in other for other in above)


def _is_note(row: Row, usual: int, typed: set[int], body: Sequence[Row]) -> bool:
    filled = count_filled(row)
    position, text = next((n, cell) for n, cell in enumerate(row) if cell)
    if usual < 2:
        return text.startswith("```") or (position in typed and bool(_NOTE(text)))
    if filled >= usual or filled > _NOTE_CELLS:
        return False
    if text.startswith(COMMENT_MARKS) or _NOTE(text):
        return (
            not any(other[0][:1] == text[0] for other in body if count_filled(other) >= usual) or " " in text
        )
    if position in typed:
        return text not in NULL_WORDS and is_label(text) and (filled == 1 or len(row) < usual)
    longest = max(
        (len(other[position]) for other in body if count_filled(other) >= usual and other[position:]),
        default=0,
    )
    least_words = 3 if len(row) < usual else 7
    return filled == 1 and len(text.split(maxsplit=7)) > least_words and len(text) > 1.5 * longest
