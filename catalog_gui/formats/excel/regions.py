"""Where the tables lie on a sheet: named ones as the workbook says, any other as a person would see it."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple, overload

import msgspec

from catalog_gui.formats.excel.ruling import is_ruled, without_ruling
from catalog_gui.formats.excel.sheet import Cell, NamedTable, NumberedRow, Sheet
from catalog_gui.formats.excel.sides import side_by_side, whole_tables
from catalog_gui.formats.layout.captions import (
    CAPTIONS,
    Captions,
    captions_in_blocks,
    find_captions,
    shows_captions,
    sparse_rows,
)
from catalog_gui.formats.layout.cells import CellKind, Row, cell_at, count_filled, kind_of, trimmed
from catalog_gui.formats.layout.doubts import doubts_of_bottom, doubts_of_top
from catalog_gui.formats.layout.footer import Footer, find_footer
from catalog_gui.formats.layout.header import TOP_ROWS
from catalog_gui.formats.layout.look import LaidOut
from catalog_gui.formats.layout.merges import Merge
from catalog_gui.formats.layout.pages import PageVerdict, judge_page
from catalog_gui.formats.layout.regions import MOST_REPEATED_ROWS, find_region, table_bounds
from catalog_gui.formats.layout.remarks import count_values_beside, has_cells_between, main_places
from catalog_gui.formats.layout.review import review
from catalog_gui.formats.layout.totals import BOTTOM_ROWS, Sum, Unseen, is_block_of_totals, sum_of_cells
from catalog_gui.formats.layout.vocabulary import is_made_up_name, names_contents
from catalog_gui.formats.origin import NO_CLASSIFIER
from catalog_gui.formats.values.cells import cell_text
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.settings import Classifier, Placement

_ROWS_SEARCHED = 20_000  # People stack tables by hand, so a longer sheet is one export.
_CELLS_SEARCHED = 1_000_000
_PROBE_CELLS = 400_000  # Bounds the rows looked at on a very wide sheet.
_FEWEST_PROBE_ROWS = 20
_FAR_ROWS = 20  # A few cells this far below a table are no part of it.
_FEW_ROWS = 3

# With the rows where it starts and ends, and the one from which its header is looked for.
_Section = tuple[Sheet, int, int | None, int]


class SheetRegion(NamedTuple):
    """Rows are numbered as on the sheet, from 0."""

    name: str
    columns: tuple[int, ...]
    names: tuple[str, ...] | None  # None when there is no header.
    first_row: int  # Of the header, or else of the data.
    header_rows: int
    last_row: int  # Of the data.
    start_row: int  # Of its titles.
    end_row: int | None = None  # Past its notes, if another table may follow.
    descriptions: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    captions: tuple[int, ...] = ()


class _TextGrid(Sequence[Row]):
    """Filled rows, with one empty row for each gap. Few are looked at, so they become text on demand."""

    def __init__(self, rows: Iterable[NumberedRow]) -> None:
        self.numbers: list[int] = []
        self.cells: list[Sequence[Cell]] = []
        for number, cells in rows:
            if self.numbers and number > self.numbers[-1] + 1:
                self.numbers.append(self.numbers[-1] + 1)
                self.cells.append([""] * len(cells))
            self.numbers.append(number)
            self.cells.append(cells)

    def __len__(self) -> int:
        return len(self.cells)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> "_TextGrid": ...
    def __getitem__(self, index: int | slice) -> "Row | _TextGrid":
        if isinstance(index, int):
            return list(map(cell_text, self.cells[index]))
        part = _TextGrid(())
        part.numbers, part.cells = self.numbers[index], self.cells[index]
        return part


def in_memory(sheet: Sheet) -> Sheet:
    """A small sheet is gone through several times, so its rows are made once."""
    if not _is_small(sheet):
        return sheet
    rows = list(sheet.filled_rows(sheet.columns))
    return replace(sheet, rows=lambda: rows)


def regions_of(sheet: Sheet, stated: Classifier) -> list[SheetRegion]:
    if _is_small(sheet) and is_ruled(sheet):
        plain = without_ruling(sheet)
        return [_without_lines(region, sheet, plain) for region in _plain_regions(plain, stated)]
    if (
        all(_has_no_names_of_its_own(table, sheet) for table in sheet.named_tables)
        or stated.placement().says_where
    ):
        return _plain_regions(sheet, stated)
    if names_contents(sheet.name) and not (
        stated.sheets or sheet.name in stated.tables or _has_figures(sheet)
    ):
        return []
    return _named_regions(sheet, stated)


def _without_lines(region: SheetRegion, ruled: Sheet, plain: Sheet) -> SheetRegion:
    """Its rows are read from the `ruled` sheet, where more of them are filled."""
    start = region.first_row + region.header_rows
    filled, kept = (
        {number for number, _ in each.filled_rows(region.columns, start, region.last_row)}
        for each in (ruled, plain)
    )
    start = min(kept, default=start) if region.header_rows else start
    lines = (number for number in filled - kept if number >= start)
    return region._replace(
        header_rows=start - region.first_row, captions=(*sorted({*region.captions, *lines}),)
    )


def _has_figures(sheet: Sheet) -> bool:
    return any(isinstance(cell, int | float) for _, cells in sheet.rows() for cell in cells[1:])


def _named_regions(sheet: Sheet, stated: Classifier) -> list[SheetRegion]:
    named = [_named_region(sheet, table) for table in whole_tables(sheet)]
    tables = [region for region in named if not _holds_totals_of_another(sheet, region, named)]
    # Around named tables lie titles and sums, and at times plain tables.
    rest = replace(sheet, rows=lambda: _rows_outside(sheet, named))
    spare_rows = sheet.last_row - sum(region.last_row - region.first_row + 1 for region in named)
    has_room = len(sheet.columns) > len(named[0].columns) + 1 or (spare_rows > _FEW_ROWS and _is_small(sheet))
    others = _plain_regions(rest, NO_CLASSIFIER, beside=named) if has_room else []
    is_main = bool(others) and _size(others[0]) > max(map(_size, named))
    if not is_main:
        tables[0] = tables[0]._replace(name=sheet.name)
    regions = [_looked_into(sheet, region, stated.placement(region.name)) for region in tables]
    if others:
        others = _plain_regions(rest, stated, beside=named, taken=0 if is_main else len(named))
        others = [other._replace(start_row=other.first_row, end_row=other.last_row + 1) for other in others]
    return [*others, *regions] if is_main else [*regions, *others]


def _holds_totals_of_another(sheet: Sheet, region: SheetRegion, named: Sequence[SheetRegion]) -> bool:
    """People format the sums under a table as a table too."""
    is_below = any(
        other.last_row < region.first_row and {*region.columns} < {*other.columns} for other in named
    )
    if not is_below or len(region.columns) != 2:
        return False
    rows = sheet.filled_rows(region.columns, region.first_row, region.last_row)
    return is_block_of_totals([trimmed(list(map(cell_text, cells))) for _, cells in rows])


def _stands_apart(plain: SheetRegion, named: Sequence[SheetRegion]) -> bool:
    is_a_table = plain.last_row - plain.first_row >= _FEW_ROWS and len(plain.columns) > 1
    is_a_table = is_a_table or bool(plain.names and _size(plain) > max(map(_size, named)))
    return is_a_table and not any(_overlap(plain, region) for region in named)


def _looked_into(sheet: Sheet, named: SheetRegion, stated: Placement) -> SheetRegion:
    """People draw a named table around their totals and notes too."""
    top, last = named.first_row, named.last_row
    own = replace(sheet, columns=named.columns, rows=partial(sheet.filled_rows, named.columns, top, last))
    stated = msgspec.structs.replace(stated, skip_rows=top, header_rows=named.header_rows, all_columns=True)
    found = _found_region(own, named.name, stated, top, last + 1, is_meant=True)
    if not found or (found.first_row > top and named.header_rows):
        return named
    return named._replace(
        last_row=found.last_row, reasons=found.reasons, doubts=found.doubts, captions=found.captions
    )


def _has_no_names_of_its_own(table: NamedTable, sheet: Sheet) -> bool:
    """The sheet's main table, if its names are made up, lie above it, or repeat and need the groups above."""
    is_main = 2 * (table.area.bottom - table.area.top) > sheet.last_row
    are_made_up = 2 * sum(map(bool, map(is_made_up_name, table.columns))) > len(table.columns)
    repeat = table.area.top > 0 and len(set(map(str.strip, table.columns))) < len(table.columns)
    return is_main and ((are_made_up or repeat) if table.has_header else table.area.top > 0)


def _is_small(sheet: Sheet) -> bool:
    return sheet.last_row < _ROWS_SEARCHED and sheet.last_row * len(sheet.columns) <= _CELLS_SEARCHED


def _plain_regions(
    sheet: Sheet, stated: Classifier, beside: Sequence[SheetRegion] = (), taken: int = 0
) -> list[SheetRegion]:
    """`beside` are the sheet's named tables, of which so many as are `taken` come first."""
    regions: list[SheetRegion] = []
    for side, start, end, top in _sections(sheet, stated):
        # The first keeps the sheet's name, so a second table added later doesn't part it from its series.
        name = _name(sheet, f"table {taken + len(regions) + 1}") if regions or taken else sheet.name
        is_meant = bool(stated.sheets) or name in stated.tables
        region = _found_region(side, name, stated.placement(name), top, end, is_meant=is_meant)
        if region and (not beside or _stands_apart(region, beside)):
            regions.append(region._replace(start_row=min(start, region.first_row)))
    return [region for region in regions if not stated.placement(region.name).ignore]


def _name(sheet: Sheet, table: str) -> str:
    return f"{sheet.name} [{table}]"  # No sheet's own name may hold a bracket.


def _sections(sheet: Sheet, stated: Classifier) -> Iterator[_Section]:
    if not _is_small(sheet) or stated.placement().says_where:
        yield sheet, 0, None, 0
        return
    is_parted = stated.placement(sheet.name).side_by_side
    for side in side_by_side(sheet, is_parted):
        stack = list(_stacked(side, stated, 0, None))
        for _, start, end, top in stack:
            # A wide table may stand above or below two narrow ones.
            band = replace(side, rows=partial(side.filled_rows, side.columns, top, end and end - 1))
            parts = side_by_side(band, None) if len(stack) > 1 and is_parted is None else ()
            if len(parts) > 1:
                yield from (section for part in parts for section in _stacked(part, stated, start, end))
            else:
                yield side, start, end, top


def _stacked(sheet: Sheet, stated: Classifier, first: int, last: int | None) -> Iterator[_Section]:
    grid = _TextGrid(sheet.filled_rows(sheet.columns))
    bounds = table_bounds(grid, stated, sparse_rows(grid.cells)) if grid else ()
    for place, (start, end) in enumerate(bounds):
        top = grid.numbers[start]
        yield sheet, top if place else first, grid.numbers[end] if end < len(grid) else last, top


def _found_region(
    sheet: Sheet, name: str, stated: Placement, start: int, end: int | None, *, is_meant: bool = False
) -> SheetRegion | None:
    bottom = None if end is None else end - 1
    count = min(TOP_ROWS, max(_PROBE_CELLS // max(len(sheet.columns), 1), _FEWEST_PROBE_ROWS))
    start = start if stated.skip_rows is None else stated.skip_rows
    top = list(islice(sheet.filled_rows(sheet.columns, start, bottom), count))
    if not top:
        return None
    places = list(range(len(sheet.columns))) if stated.all_columns else main_places(sheet.columns, top)
    columns = [sheet.columns[place] for place in places]
    grid = _TextGrid((number, [cells[place] for place in places]) for number, cells in top)
    rows, numbers = list(grid), grid.numbers
    merged = _merged_in_grid(sheet, numbers, columns)
    region = find_region(rows, (0, len(rows)), _in_grid(stated, numbers), is_first=True, merged=merged)
    header = region.header
    is_export = header.end == header.header_rows == 1 and _are_exported(grid.cells[1:])
    page = PageVerdict(True) if is_meant or is_export else judge_page(sheet.name, rows, header)
    if header.skip_rows >= len(rows) or not page.is_table:
        return None
    first_row = numbers[header.skip_rows]
    data_start = numbers[header.end - 1] + 1 if header.header_rows else first_row
    last, footer = _bottom(sheet, columns, data_start, bottom, stated, count)
    last_row = last.numbers[-footer.rows - 1] if len(last) > footer.rows else data_start - 1
    names, descriptions = (
        [*texts, *[""] * (len(columns) - len(texts))] for texts in (header.names, header.descriptions)
    )
    # A title or a footnote may start left of the table, and an empty column may divide it.
    seen = rows[header.end : bisect_left(numbers, last_row + 1)]
    unsure = [
        n
        for n in range(len(names))
        if _has_no_name_of_its_own(n, names, rows[header.end - 1]) and not any(row[n].strip() for row in seen)
    ]
    empty = _empty_columns(sheet, [columns[n] for n in unsure], data_start, last_row)
    kept = [place for place, column in enumerate(columns) if column not in empty]
    unnamed = (
        [place for place in kept if not any(map(str.strip, names[place:]))] if header.header_rows else []
    )
    if stated.all_columns is False:
        kept, unnamed = [place for place in kept if place not in unnamed], []
    if not kept:
        return None
    is_whole, titles = (
        _is_small(sheet),
        rows[: header.end][-MOST_REPEATED_ROWS:] if header.header_rows else (),
    )
    captions, sums = Captions()
    if is_whole:
        captions, sums = find_captions(
            last, range(len(last) - footer.rows), sparse_rows(last.cells), titles, stated
        )
    left_out = tuple(last.numbers[index] for index in captions)
    if not is_whole and (
        stated.only_records or any(shows_captions(part, part.cells) for part in (grid[header.end :], last))
    ):
        left_out = _captions_of_long_table(
            sheet.filled_rows(columns, data_start, last_row), len(columns), stated
        )
        if left_out:  # The rest is not asked about, since only its ends could be.
            region = region._replace(stated=msgspec.structs.replace(region.stated, only_records=False))
        last_ones = set(left_out[-len(last) :])
        captions = tuple(index for index, number in enumerate(last.numbers) if number in last_ones)
    if len(last) - footer.if_total in captions:
        footer = footer._replace(if_total=0)
    doubts = (
        *doubts_of_top(rows, region, name, numbers.__getitem__),
        *doubts_of_bottom(last, footer, name, last.numbers),
    )
    beside = count_values_beside(places, top)
    between = has_cells_between(places, [row for row in top if data_start <= row[0] <= last_row])
    workings = _are_workings([[row[place] for row in seen] for place in unnamed])
    has_neighbours = end is not None or name != sheet.name
    has_a_gap = columns[kept[-1]] - columns[kept[0]] >= len(kept)
    is_irregular = beside or between or sums or unnamed or has_neighbours or has_a_gap
    if page.close_call or (not doubts and (is_irregular or not (is_export and _are_exported(last.cells)))):
        laid_out = LaidOut(
            *(name, rows, numbers, region, last, last.cells, last.numbers, len(last) - footer.rows),
            captions=captions,
            sums=sums,
            is_whole=is_whole,
            is_on_a_sheet=True,
            values_beside=beside,
            has_cells_between=between,
            has_workings=workings,
            has_neighbours=has_neighbours,
            is_first=name == sheet.name,
            close_call=page.close_call,
        )
        doubts = review(laid_out) or doubts
    return SheetRegion(
        name,
        tuple(columns[place] for place in kept),
        tuple(names[place] for place in kept) if header.header_rows else None,
        first_row,
        data_start - first_row,
        last_row,
        0,
        end,
        tuple(descriptions[place] for place in kept),
        (*header.reasons, *[CAPTIONS][: len(left_out)], *footer.reasons),
        doubts,
        left_out,
    )


def _has_no_name_of_its_own(place: int, names: Row, lowest: Row) -> bool:
    """A merged name may start in an empty column, and so may a title. `lowest` is the header's last row."""
    name = names[place].strip()
    means_others = not place or cell_at(names, place + 1).startswith(name)
    return not name or (not lowest[place].strip() and means_others)


def _are_workings(columns: Sequence[Row]) -> bool:
    """Many columns, or several with few values, both labels and figures."""
    sparse = [column for column in columns if 2 * count_filled(column) < len(column)]
    kinds = {kind_of(cell.strip()) for column in sparse for cell in column}
    return len(columns) > 2 or (len(sparse) > 1 and kinds >= {CellKind.TEXT, CellKind.NUMBER})


def _captions_of_long_table(rows: Iterator[NumberedRow], width: int, stated: Placement) -> tuple[int, ...]:
    numbers: list[int] = []

    def texts() -> Iterator[Row]:
        for number, cells in rows:
            numbers.append(number)
            yield list(map(cell_text, cells))

    return tuple(numbers[at] for at in captions_in_blocks(texts(), width, stated))


def _are_exported(rows: Sequence[Sequence[Cell]]) -> bool:
    """As a program writes them: each row starts with a figure or a date, and no column mixes kinds."""
    columns = list(zip(*rows, strict=True))
    return (
        len(rows) > _FEW_ROWS < len(columns)
        and str not in set(map(type, columns[0]))
        and all(len(set(map(type, filter(None, column)))) <= 1 for column in columns)
    )


def _in_grid(stated: Placement, numbers: list[int]) -> Placement:
    """The grid starts below the rows to skip, and has one row for a gap of any length."""
    if not stated.says_where:
        return stated
    header_rows = stated.header_rows and bisect_left(numbers, numbers[0] + stated.header_rows)
    return msgspec.structs.replace(stated, skip_rows=stated.skip_rows and 0, header_rows=header_rows)


def _merged_in_grid(sheet: Sheet, numbers: list[int], columns: list[int]) -> list[Merge]:
    """The merged cells whose text is in the grid."""
    rows = set(numbers)
    return [
        Merge(
            range(bisect_left(numbers, area.top), bisect_left(numbers, area.bottom + 1)),
            range(columns.index(area.left), bisect_left(columns, area.right + 1)),
        )
        for area in sheet.merged
        if area.top in rows and area.left in columns and area.top <= area.bottom and area.left <= area.right
    ]


def _bottom(
    sheet: Sheet, columns: Sequence[int], top: int, bottom: int | None, stated: Placement, count: int
) -> tuple[_TextGrid, Footer]:
    """The last rows of a table, and the footer among them."""
    is_whole = _is_small(sheet)
    tail = list(
        deque(sheet.filled_rows(columns, top, bottom), None if is_whole else 2 * min(count, BOTTOM_ROWS))
    )

    def sum_of(place: int) -> Sum:
        earlier = sheet.filled_rows(columns[place : place + 1], top, tail[0][0] - 1)
        return sum_of_cells(cells[0] for _, cells in earlier)

    last = _TextGrid(tail)
    near = len(last) if stated.footer_rows is not None else _end_above_far_cells(last)
    footer = find_footer(last[:near], stated, Unseen() if is_whole else Unseen(sum_of))
    return last, footer.above(len(last) - near)


def _end_above_far_cells(grid: _TextGrid) -> int:
    end = len(grid)
    for index in reversed(range(max(end - 2 * _FEW_ROWS, 1), end)):
        width, gap = len(grid.cells[index]), grid.numbers[index] - grid.numbers[index - 1]
        if count_filled(grid.cells[index]) > max(1, width // _FEW_ROWS):
            break
        if gap > _FAR_ROWS + (len(grid) if width == 1 else 0):
            end = index - 1
    return end


def _named_region(sheet: Sheet, table: NamedTable) -> SheetRegion:
    columns = tuple(range(table.area.left, table.area.right + 1))
    top, last = table.area.top, table.area.bottom
    end = last + table.has_totals
    if not table.has_totals:  # A program that appends rows leaves the table's range as it was.
        others = {other.area.top for other in sheet.named_tables}
        for number, _ in sheet.filled_rows(columns, last + 1):
            if number > end + 1 or number in others:
                break
            end = number
        if end > last:
            rows, footer = _bottom(sheet, columns, top + table.has_header, end, Placement(), BOTTOM_ROWS)
            last = max(last, end - footer.rows if rows else last)
    name = _name(sheet, table.name)
    return SheetRegion(name, columns, table.columns, top, int(table.has_header), last, top, end + 1)


def _rows_outside(sheet: Sheet, regions: list[SheetRegion]) -> Iterator[NumberedRow]:
    for number, cells in sheet.rows():
        taken = {
            n
            for region in regions
            if region.first_row <= number < (region.end_row or 0)
            for n in region.columns
        }
        yield (
            number,
            ["" if column in taken else cell for column, cell in zip(sheet.columns, cells, strict=True)],
        )


def _size(region: SheetRegion) -> int:
    return len(region.columns) * (region.last_row - region.first_row + 1)


def _overlap(one: SheetRegion, other: SheetRegion) -> bool:
    share_rows = one.first_row <= other.last_row and other.first_row <= one.last_row
    return share_rows and not set(one.columns).isdisjoint(other.columns)


def _empty_columns(sheet: Sheet, columns: list[int], top: int, bottom: int) -> set[int]:
    empty = set(columns)
    for _, cells in sheet.filled_rows(columns, top, bottom) if columns else ():
        empty -= {column for column, cell in zip(columns, cells, strict=True) if cell_text(cell).strip()}
        if not empty:
            break
    return empty
