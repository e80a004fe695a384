"""Where the tables lie on a sheet: named ones as the workbook says, any other as a person would see it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from catalog_gui.formats.excel.sheet import Cell, NamedTable, NumberedRow, Sheet
from catalog_gui.formats.layout.grid import BOTTOM_ROWS, TOP_ROWS, count_footer_rows, find_header
from catalog_gui.formats.values.cell_kinds import is_datum
from catalog_gui.formats.values.cells import cell_text
from catalog_gui.formats.values.infer import is_value
from catalog_gui.formats.values.spellings import NULL_WORDS
from catalog_gui.model.settings import Classifier

_ROWS_SEARCHED = 20_000  # People stack tables by hand, so a longer sheet is one export.
_MAX_SECTIONS = 20
_MAX_TITLE_ROWS = 3
_ROWS_OF_PROOF = 2
_ROWS_OF_PROOF_FOR_TWO_COLUMNS = 4  # A block of details ("Exported on", a date) must not pass for a table.
_CELLS_SEARCHED = 400_000


class _Side(NamedTuple):
    first_name: Cell
    header_row: int
    last_row: int
    has_keys: bool  # Its first column names its rows.


def sections_of(sheet: Sheet) -> list[Sheet]:
    if sheet.last_row >= _ROWS_SEARCHED:
        return [sheet]
    return [section for side in _side_by_side(sheet) for section in _stacked(side)]


def _side_by_side(sheet: Sheet) -> list[Sheet]:
    """An empty column is only a spacer, unless what follows it has a header and rows of its own."""
    strips = _strips(sheet)
    if not 1 < len(strips) <= _MAX_SECTIONS:
        return [sheet]
    starts, left = [], None
    for strip in strips:
        side = _side_of(list(sheet.filled_rows(strip)))
        if side and left and side.has_keys and _are_apart(left, side):
            starts.append(sheet.columns.index(strip[0]))
            left = side
        left = left or side
    parts = (sheet.columns[start:end] for start, end in pairwise([0, *starts, len(sheet.columns)]))
    return [replace(sheet, columns=part, rows=partial(sheet.filled_rows, part)) for part in parts]


def _strips(sheet: Sheet) -> list[list[int]]:
    """The runs of columns between those that are empty but for titles and notes."""
    width = len(sheet.columns)
    if width < 5 or width * sheet.last_row > _CELLS_SEARCHED:
        return []
    used: set[int] = set()
    for _, cells in sheet.rows():
        if width - cells.count("") > 1:
            used.update(column for column, cell in zip(sheet.columns, cells, strict=True) if cell != "")
        if len(used) == width:
            return []
    runs = groupby(enumerate(sorted(used)), lambda pair: pair[1] - pair[0])
    return [[column for _, column in run] for _, run in runs]


def _side_of(rows: list[NumberedRow]) -> _Side | None:
    rows = [row for row in rows if len(row[1]) - row[1].count("") > 1]
    if len(rows) <= _ROWS_OF_PROOF or not _names_over_values(rows[0][1], [row for _, row in rows[1:3]]):
        return None
    keys = [cells[0] for _, cells in rows[1:]]
    numbers = [key for key in keys if isinstance(key, int | float)]
    is_count = all(later - earlier == 1 for earlier, later in pairwise(numbers))
    is_solid = rows[-1][0] - rows[0][0] <= len(rows)  # Remarks are scattered.
    has_keys = is_solid and is_count and "" not in keys and 2 * len(set(keys)) > len(keys)
    return _Side(rows[0][1][0], rows[0][0], rows[-1][0], has_keys)


def _are_apart(left: _Side, right: _Side) -> bool:
    return (
        left.first_name == right.first_name
        or left.header_row != right.header_row
        or abs(left.last_row - right.last_row) > 1  # One may have a total.
    )


def _stacked(sheet: Sheet) -> list[Sheet]:
    starts: list[int] = []
    last_names: set[str] = set()
    for top, rows in _blocks(sheet):
        names = _header_names(rows)
        if names and not names <= last_names:
            starts.append(top)
            last_names = names
    if not 1 < len(starts) <= _MAX_SECTIONS:
        return [sheet]
    bounds = zip([0, *starts[1:]], [*starts[1:], sheet.last_row + 1], strict=True)
    return [
        replace(sheet, rows=partial(sheet.filled_rows, sheet.columns, top, end - 1)) for top, end in bounds
    ]


def _blocks(sheet: Sheet) -> Iterator[tuple[int, list[Sequence[Cell]]]]:
    """Where each run of filled rows starts, and its first rows."""
    block: list[NumberedRow] = []
    last = -1
    for number, cells in sheet.filled_rows(sheet.columns):
        if block and number > last + 1:
            yield block[0][0], [cells for _, cells in block]
            block = []
        if len(block) <= _MAX_TITLE_ROWS + _ROWS_OF_PROOF_FOR_TWO_COLUMNS:
            block.append((number, cells))
        last = number
    if block:
        yield block[0][0], [cells for _, cells in block]


def _header_names(rows: list[Sequence[Cell]]) -> set[str]:
    """The names in a block that opens, after any title, with words over numbers or dates."""
    start = next((n for n, cells in enumerate(rows) if len(cells) - cells.count("") > 1), len(rows))
    if start == len(rows):
        return set()
    is_narrow = len(rows[start]) - rows[start].count("") == 2
    needed = _ROWS_OF_PROOF_FOR_TWO_COLUMNS if is_narrow else _ROWS_OF_PROOF
    proof = rows[start + 1 : start + 1 + needed]
    if len(proof) < needed or (is_narrow and len({tuple(map(type, cells)) for cells in proof}) > 1):
        return set()
    return _names_over_values(rows[start], proof)


def _names_over_values(header: Sequence[Cell], proof: list[Sequence[Cell]]) -> set[str]:
    if not all(isinstance(cell, str) for cell in header):
        return set()
    names = {place: str(cell).strip() for place, cell in enumerate(header) if cell != ""}
    if any(name in NULL_WORDS or is_datum(name) for name in names.values()):
        return set()
    is_over_values = any(not any(isinstance(cells[place], str) for cells in proof) for place in names)
    return set(names.values()) if is_over_values else set()


_FAR_ROWS = 20  # A few cells this far below a table are no part of it.
_PROSE_SHEET = re.compile(
    r"(?i)\W*(read ?me|notes?|cover|info|about|instructions?|contents|help|title)\b"
).match
_PROBE_CELLS = 400_000  # Bounds the rows looked at on a very wide sheet.


class Layout(NamedTuple):
    columns: tuple[int, ...]
    names: tuple[str, ...] | None  # None when there is no header.
    first_row: int  # Of the header, or else of the data.
    header_rows: int
    last_row: int
    name: str = ""  # Tells it from the others on its sheet.


def layouts_of(sheet: Sheet, classifier: Classifier | None) -> list[Layout]:
    skip_rows, header = (classifier.skip_rows, classifier.header) if classifier else (None, None)
    if not sheet.named_tables or skip_rows is not None or header is not None:
        is_meant = classifier and classifier.sheets
        sections = sections_of(sheet) if skip_rows is None and header is None else [sheet]
        found = filter(None, (_found_layout(section, skip_rows, header) for section in sections))
        tables = (layout for layout in found if is_meant or _is_table(sheet, layout))
        return [layout._replace(name=f"table {number}") for number, layout in enumerate(tables, 1)]
    named = [_named_layout(sheet, table) for table in sheet.named_tables]
    # Around named tables lie titles and sums, unless they are only the lists beside a larger, plain table.
    rest = replace(sheet, rows=lambda: _rows_outside(sheet, named))
    other = _found_layout(rest, None, None) if len(sheet.columns) > len(named[0].columns) + 1 else None
    if not other or not other.names or any(_overlap(other, layout) for layout in named):
        return named
    return [other, *named] if _size(other) > max(map(_size, named)) and _is_table(rest, other) else named


def _named_layout(sheet: Sheet, table: NamedTable) -> Layout:
    columns = tuple(range(table.area.left, table.area.right + 1))
    last = table.area.bottom
    if not table.has_totals:  # A program that appends rows leaves the table's range as it was.
        others = {other.area.top for other in sheet.named_tables}
        body: list[NumberedRow] = []
        more: list[NumberedRow] = []
        for number, cells in sheet.filled_rows(columns, max(last - BOTTOM_ROWS, table.area.top + 1)):
            if number <= last:
                body.append((number, cells))
            elif number == last + len(more) + 1 and number not in others:
                more.append((number, cells))
            else:
                break
        last = max(last, _last_data_row(body + more, len(columns))) if more else last
    return Layout(columns, table.columns, table.area.top, int(table.has_header), last, table.name)


def _rows_outside(sheet: Sheet, layouts: list[Layout]) -> Iterator[NumberedRow]:
    for number, cells in sheet.rows():
        taken = {
            n for layout in layouts if layout.first_row <= number <= layout.last_row for n in layout.columns
        }
        yield (
            number,
            ["" if column in taken else cell for column, cell in zip(sheet.columns, cells, strict=True)],
        )


def _size(layout: Layout) -> int:
    return len(layout.columns) * (layout.last_row - layout.first_row + 1)


def _overlap(one: Layout, other: Layout) -> bool:
    share_rows = one.first_row <= other.last_row and other.first_row <= one.last_row
    return share_rows and not set(one.columns).isdisjoint(other.columns)


def _found_layout(sheet: Sheet, skip_rows: int | None, header: bool | None) -> Layout | None:
    count = min(TOP_ROWS, max(_PROBE_CELLS // max(len(sheet.columns), 1), 20))
    top = list(islice(sheet.filled_rows(sheet.columns, skip_rows or 0), count))
    if not top:
        return None
    places = _main_places(sheet.columns, top)
    numbers, grid = _text_grid((number, [cells[place] for place in places]) for number, cells in top)
    found = find_header(grid, skip_rows=None if skip_rows is None else 0, header=header)
    if found.skip_rows >= len(grid):
        return None
    first_row, data_start = numbers[found.skip_rows], found.skip_rows + found.header_rows
    header_rows = numbers[data_start - 1] - first_row + 1 if found.header_rows else 0
    columns = [sheet.columns[place] for place in places]
    tail = deque(sheet.filled_rows(columns, first_row + header_rows), min(3 * BOTTOM_ROWS, count))
    last_row = _last_data_row(list(tail), len(columns)) if tail else first_row + header_rows - 1
    names = [*found.names, *[""] * (len(columns) - len(found.names))]
    for area in sheet.merged:  # A name may be merged down from above the rows that hold the others.
        if area.top < first_row <= area.bottom and area.top in numbers and area.left in columns:
            place = columns.index(area.left)
            names[place] = names[place] or grid[numbers.index(area.top)][place]
    # A title or a footnote may start left of the table, and an empty column may divide it.
    seen = {
        n: cells for n, cells in zip(numbers[data_start:], grid[data_start:], strict=True) if n <= last_row
    }
    unsure = [
        n for n, name in enumerate(names) if not name.strip() and not any(row[n] for row in seen.values())
    ]
    empty = _empty_columns(sheet, [columns[n] for n in unsure], first_row + header_rows, last_row)
    kept = [place for place, column in enumerate(columns) if column not in empty]
    if not kept:
        return None
    kept_names = tuple(names[place] for place in kept) if found.header_rows else None
    return Layout(tuple(columns[place] for place in kept), kept_names, first_row, header_rows, last_row)


def _main_places(columns: Sequence[int], top: list[NumberedRow]) -> list[int]:
    """The places in a row, but for remarks and stray cells that an empty column parts from the table."""
    by_place = zip(*(cells for _, cells in top), strict=True)
    filled = {place: count for place, cells in enumerate(by_place) if (count := len(cells) - cells.count(""))}
    blocks: list[list[int]] = []
    for place in filled:
        if not blocks or columns[place] > columns[blocks[-1][-1]] + 1:
            blocks.append([])
        blocks[-1].append(place)
    main = max(blocks, key=lambda block: sum(filled[place] for place in block))
    height = max(filled[place] for place in main)
    header = next((cells for _, cells in top if 2 * _filled([cells[n] for n in main]) > len(main)), None)

    def belongs(block: list[int]) -> bool:
        most = max(filled[place] for place in block)
        is_named = header is not None and all(header[place] != "" for place in block)
        return 2 * most > height or (is_named and (most > 1 or len(block) > 2))

    places = [place for block in blocks if block is main or belongs(block) for place in block]
    # A column with no name may be empty so far, and filled further down.
    following = places[-1] + 1
    if following < len(columns) and columns[following] == columns[following - 1] + 1:
        places.append(following)
    aside = filled.keys() - places
    return [place for place in range(places[0], places[-1] + 1) if place not in aside]


def _empty_columns(sheet: Sheet, columns: list[int], top: int, bottom: int) -> set[int]:
    empty = set(columns)
    for _, cells in sheet.filled_rows(columns, top, bottom) if columns else ():
        empty -= {column for column, cell in zip(columns, cells, strict=True) if cell_text(cell).strip()}
        if not empty:
            break
    return empty


def _text_grid(rows: Iterable[NumberedRow]) -> tuple[list[int], list[list[str]]]:
    """The rows as text, with one empty row for each gap, and the number of each."""
    numbers: list[int] = []
    grid = []
    for number, cells in rows:
        if numbers and number > numbers[-1] + 1:
            numbers.append(numbers[-1] + 1)
            grid.append([""] * len(cells))
        numbers.append(number)
        grid.append(list(map(cell_text, cells)))
    return numbers, grid


def _last_data_row(tail: list[NumberedRow], width: int) -> int:
    gaps = [n for n, (above, row) in enumerate(pairwise(tail), 1) if row[0] - above[0] > _FAR_ROWS]
    for start in reversed(gaps):
        if len(tail) - start > 3 or any(_filled(cells) > max(1, width // 3) for _, cells in tail[start:]):
            break
        if width > 1 or tail[start][0] - tail[start - 1][0] > len(tail) + _FAR_ROWS:
            tail = tail[:start]
    numbers, grid = _text_grid(_without_scattered_words(tail))
    return numbers[max(len(grid) - count_footer_rows(grid) - 1, 0)]


def _without_scattered_words(tail: list[NumberedRow]) -> list[NumberedRow]:
    """Drops last rows of a few words each, if some of them stand under a column of numbers or dates."""
    end = len(tail)
    while end and all(isinstance(cell, str) for cell in tail[end - 1][1]):
        if 2 * _filled(tail[end - 1][1]) > len(tail[0][1]):
            break
        end -= 1
    if end == len(tail) or 2 * end <= len(tail):
        return tail
    for place in range(len(tail[0][1])):
        above = [cells[place] for _, cells in tail[:end] if cells[place] != ""]
        words = (cell_text(cells[place]).strip() for _, cells in tail[end:])
        is_typed = 2 * len(above) > end and not any(isinstance(cell, str) for cell in above)
        if is_typed and any(word not in NULL_WORDS and not is_value(word) for word in words):
            return tail[:end]
    return tail


def _filled(cells: Sequence[Cell]) -> int:
    return len(cells) - cells.count("")


def _is_table(sheet: Sheet, layout: Layout) -> bool:
    """Not a cover, a page of instructions or a form."""
    rows = [
        cells for _, cells in islice(sheet.filled_rows(layout.columns, layout.first_row, layout.last_row), 50)
    ]
    if len(rows) < 2:
        return layout.names is not None and len(layout.columns) > 1 and all(layout.names)
    if all(_filled(cells) < 2 for cells in rows):
        return len(layout.columns) == 1 and _is_list(sheet.name, [cell_text(cells[0]) for cells in rows])
    prompts = sum(isinstance(cells[0], str) and cells[0].rstrip().endswith(":") for cells in rows)
    return len(layout.columns) > 2 or 2 * prompts <= len(rows)


def _is_list(sheet_name: str, lines: list[str]) -> bool:
    """Whether a lone column holds values under a name, and not a text."""
    spaces = [line.strip().count(" ") for line in lines]
    if 2 * sum(is_value(line.strip()) for line in lines) >= len(lines):
        return True
    if _PROSE_SHEET(sheet_name):
        return False
    if len(lines) > 12:
        return spaces[0] < 2 or 2 * sum(count > 2 for count in spaces) < len(lines)
    return spaces[0] < 2 and 2 * sum(count > 2 for count in spaces) < len(lines)
