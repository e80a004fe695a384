"""From rows of text to tables with named, typed columns: what delimited text and markup have in common."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gui.formats.layout.captions import (
    CAPTIONS,
    Captions,
    find_captions,
    shows_captions,
    shows_sums,
    sparse_rows,
)
from catalog_gui.formats.layout.cells import Body, CellKind, Row, count_from_one, is_blank, trimmed
from catalog_gui.formats.layout.doubts import doubts_of_bottom, doubts_of_top
from catalog_gui.formats.layout.footer import Footer, find_footer
from catalog_gui.formats.layout.header import Header
from catalog_gui.formats.layout.look import LaidOut
from catalog_gui.formats.layout.ragged import Mender
from catalog_gui.formats.layout.regions import MOST_REPEATED_ROWS, Region, Repeats, find_region, table_bounds
from catalog_gui.formats.layout.review import looks_plain, review, review_gap
from catalog_gui.formats.layout.sections import (
    FIRST_TABLE,
    Gap,
    Section,
    gap_in,
    left_of,
    sections_of,
    shows_a_gap,
)
from catalog_gui.formats.layout.sides import MOST_CELLS_SEARCHED
from catalog_gui.formats.layout.subtotals import has_a_sum_at_an_end
from catalog_gui.formats.layout.totals import Unseen
from catalog_gui.formats.layout.vocabulary import is_usual_name
from catalog_gui.formats.limits import check_columns
from catalog_gui.formats.stored_schema import shared_schema
from catalog_gui.formats.values.columns import TypedColumns, type_columns
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Classifier, Placement

_MOST_FURTHER_COLUMNS = 20  # A rare row that is longer still is damaged, and adds no fields.
_RARE = 10  # One row in so many.
_PROBE_ROWS = 30
_CHANGED_COLUMNS = 3  # One in so many. Fewer may be codes by which the rows are sorted.
_GLANCE = 8  # Rows, and columns.


class TextGrid(NamedTuple):
    """The rows that a scan saw."""

    rows: Sequence[Row]  # From the top.
    is_whole: bool = True
    tail: Sequence[Row] = ()  # The last rows, where `rows` are not all.
    scale: float = 1  # The file's bytes for each one that was seen.
    delimiter: str | None = None  # None where cells can't run into each other.
    is_from_r: bool = False  # It is quoted or spaced as R writes tables.


class TextTable(NamedTuple):
    name: str | None  # Where there are several.
    region: Region
    columns: TypedColumns
    rows: Sequence[Row]  # Those of data.
    is_last: bool  # It runs to the end of the file.
    first_column: int
    start_column: int  # With `end_column`, its side, where other cells lie beside it.
    end_column: int | None
    footer_rows: int
    captions: tuple[int, ...]
    cells: int  # In a regular row, if that is not the columns' count.
    ragged_rows: int
    mended_rows: int
    reasons: tuple[str, ...]
    doubts: tuple[Doubt, ...]
    may_have_captions: bool  # Among the rows that were not seen.


def text_tables(
    grid: TextGrid, stated: Classifier, name_of: Callable[[int, int], str | None]
) -> list[TextTable]:
    """`name_of` takes a table's number, from 1, and how many there are."""
    said = _said_of_gaps(stated, name_of(1, 2))
    sections = list(sections_of(grid.rows, stated, said.side_by_side if grid.is_whole else False))
    gap = gap_in(grid.rows) if grid.is_whole and len(sections) == 1 else None
    if gap and gap.remarks and said.all_columns is False:
        sections = [left_of(grid.rows, gap.remarks)]
    if said.side_by_side is not None or said.all_columns is not None:
        gap = None
    tables = []
    for number, section in enumerate(sections, 1):
        name = name_of(number, len(sections))
        bounds = section.start, section.end
        region = find_region(section.rows, bounds, stated.placement(name), is_first=number == 1)
        check_columns(len(region.header.names))
        if len(sections) == 1 or not region.stated.ignore:
            own = grid._replace(rows=section.rows) if section.side else grid
            tables.append(_table(own, section, region, name, stated, gap, is_alone=len(sections) == 1))
    return tables


def _said_of_gaps(stated: Classifier, first_table: str | None) -> Placement:
    """A steward who names the columns, or says where the header is, speaks of one table."""
    said = stated.placement(first_table)
    is_one = said.side_by_side is None and (stated.columns or stated.placement().says_where)
    return replace(said, side_by_side=False) if is_one else said


def may_have_sides(grid: TextGrid, stated: Classifier) -> bool:
    """Of a sample, which can't show where each side ends."""
    if not shows_a_gap(grid.rows):
        return False
    said = _said_of_gaps(stated, FIRST_TABLE)
    is_searched = said.side_by_side is None and grid.scale * sum(map(len, grid.rows)) <= MOST_CELLS_SEARCHED
    return is_searched or bool(said.side_by_side) or said.all_columns is False


def may_hold_other_tables(grid: TextGrid, stated: Classifier) -> bool:
    """A table starts among the last rows, or a column has figures at one end and words at the other."""
    if stated.placement().says_where:
        return False
    if any(filled < 2 for filled in sparse_rows(grid.tail).values()):
        ends = [*grid.rows, *grid.tail]
        if len(table_bounds(ends, stated, sparse_rows(ends))) > 1:
            return True
    first, last = (_initials(rows[len(rows) // 2 :]) for rows in (grid.rows, grid.tail))
    changed = sum(
        (one.isdigit() and other.isalpha()) or (one.isalpha() and other.isdigit())
        for one, other in zip(first, last, strict=False)
    )
    return _CHANGED_COLUMNS * changed >= max(len(first), 1)


def _initials(rows: Sequence[Row]) -> list[str]:
    """For each of the first columns, the first characters of a few values."""
    some = (row[:_GLANCE] for row in rows[:: len(rows) // _GLANCE + 1])
    return ["".join([cell[:1] for cell in column]) for column in zip(*some, strict=False)]


def described(schema: Schema, descriptions: Sequence[str | None]) -> Schema:
    if not any(descriptions):
        return schema
    texts = [*descriptions, *[None] * len(schema.fields)]
    fields = (
        replace(field, description=text or None) for field, text in zip(schema.fields, texts, strict=False)
    )
    return shared_schema(tuple(fields), schema.has_names)


def _table(
    grid: TextGrid,
    section: Section,
    region: Region,
    name: str | None,
    stated: Classifier,
    gap: Gap | None,
    *,
    is_alone: bool,
) -> TextTable:
    header, sparse, side = region.header, section.sparse, section.side
    is_last, left = section.end == len(grid.rows), side.start if side else 0
    rows = [*grid.rows[header.end : region.end], *(grid.tail if is_last else ())]
    is_counted = grid.is_whole or not is_last
    footer = Footer()
    if is_counted or grid.tail:
        footer = find_footer(rows, region.stated, Unseen() if is_counted else Unseen(scale=grid.scale))
    numbers = range(header.end, region.end) if is_counted else ()
    doubts = tuple(doubts_of_top(grid.rows, region, name))
    end = len(rows) - footer.rows
    footer_rows = 0 if is_last and all(map(is_blank, rows[end:])) else footer.rows  # Other tools skip those.
    unshaped, data_end, rows = rows, end, rows[:end]
    above = grid.rows[region.start : header.end]
    captions, sums = Captions()
    is_uneven = bool(sparse or not footer.is_plain or region.stated.only_records)
    if is_counted and (is_uneven or has_a_sum_at_an_end(rows, range(end))):
        top = above[-MOST_REPEATED_ROWS:] if header.header_rows else ()
        captions, sums = find_captions(
            grid.rows, range(header.end, header.end + end), sparse, top, region.stated
        )
    may_have_captions = False
    left_out: Collection[int] = ()
    if captions:
        left_out = {index - header.end for index in captions}
        rows = [row for at, row in enumerate(rows) if at not in left_out]
    elif not is_counted and (is_uneven or not grid.tail):
        may_have_captions = bool(region.stated.only_records) or shows_captions(unshaped, unshaped)
    may_have_captions |= not is_counted and shows_sums(rows, is_report=is_uneven)
    if footer.if_total and len(unshaped) - footer.if_total not in left_out:
        doubts += tuple(doubts_of_bottom(unshaped, footer, name, numbers))
    header, rows, widths, cells, mended = _shaped(grid, header, above, rows)
    names, ragged = header.names, 0
    columns = _columns(rows, widths, len(names))
    names += ("",) * (len(columns) - len(names))
    if names and names[0].startswith("# "):
        names = (_without_comment_mark(names[0]), *names[1:])
    first, end = _extent(names, columns, header)
    if len(widths) > 1 or (widths and min(widths) < end):
        ragged = sum(bool(surplus_of(row, min(cells, end))) for row in rows)
    names, columns = names[first:end], columns[first:end]
    if stated.columns:
        if len(stated.columns) != len(columns):
            raise Unreadable(f"it has {len(columns)} columns, and the classifier names {len(stated.columns)}")
        names = stated.columns
    has_names = bool(header.header_rows or stated.columns)
    typed = type_columns(names, columns, stated, has_names=has_names, delimiter=grid.delimiter)
    has_neighbours = not is_alone or region.start > 0
    is_plain = header.end == header.header_rows <= 1 and not (footer.reasons or has_neighbours or sums)
    is_plain = is_plain and (footer.is_plain or len(typed.schema.fields) < 2)
    has_headings = len(names) > 2 and {0, 1} <= {*sparse.values()}
    is_plain = is_plain and not (gap or has_headings) and looks_plain(rows, typed.schema)
    if not (doubts or is_plain) and (is_counted or grid.tail):
        everywhere = range(len(grid.rows))
        laid_out = LaidOut(
            name, grid.rows, everywhere, region, unshaped, unshaped, numbers, data_end, left_out, is_counted
        )
        kept_sums = [at - header.end for at in sums]
        is_first = not (region.start or left)
        laid_out = laid_out._replace(sums=kept_sums, has_neighbours=has_neighbours, is_first=is_first)
        doubts = review(laid_out) or (review_gap(laid_out, gap) if gap else ())
    if header.descriptions:
        typed = typed._replace(schema=described(typed.schema, header.descriptions[first:]))
    return TextTable(
        name,
        region if header is region.header else region._replace(header=header),
        typed,
        rows,
        is_last,
        left + first,
        left,
        side.stop if side else None,
        footer_rows,
        captions,
        0 if cells == end else cells,
        ragged,
        mended,
        (*header.reasons, *[CAPTIONS][: len(captions)], *footer.reasons),
        (*doubts, *typed.doubts),
        may_have_captions,
    )


def _shaped(
    grid: TextGrid, header: Header, above: Sequence[Row], body: list[Row]
) -> tuple[Header, list[Row], dict[int, int], int, int]:
    """The header, the rows of data, their count by width, the regular width, and how many were mended."""
    cells = len(header.names) or max(map(len, body), default=0)
    repeats = Repeats(above, header.header_rows, cells)
    if repeats.are_all_data(body):
        return header, body, {cells: len(body)}, cells, 0
    rows = repeats.data_rows(body)
    widths = Counter(map(len, rows))
    if header.names and widths.keys() == {cells + 1} and _starts_with_row_names(grid, header, rows):
        header = header._replace(
            names=("", *header.names),
            descriptions=("", *header.descriptions),
            reasons=(*header.reasons, "a header with no name for the rows' own names"),
        )
    if rows and cells != (regular := _regular_width(header.names, widths)):
        cells = regular  # It tells comments from records, here as when the rows are read.
        rows = Repeats(above, header.header_rows, cells).data_rows(body)
    is_long = grid.delimiter and max(map(len, rows), default=0) > cells
    mended = _mend(rows, Mender(rows, cells, grid.delimiter), cells) if grid.delimiter and is_long else 0
    return header, rows, Counter(map(len, rows)), cells, mended


def surplus_of(row: Row, width: int) -> int:
    """How many cells a row has too many, or negative, too few. Empty ones at its end are none too many."""
    return 0 if len(row) > width and is_blank(row[width:]) else len(row) - width


def _starts_with_row_names(grid: TextGrid, header: Header, rows: Sequence[Row]) -> bool:
    """R writes the rows' own names first, and no name above them."""
    if len({row[0] for row in rows}) < len(rows) or not any(row[-1].strip() for row in rows):
        return False
    if grid.is_from_r:
        return True
    body = Body(map(trimmed, rows[:_PROBE_ROWS]))
    is_count = count_from_one([row[0] for row in body.rows])
    has_keys = is_count or (body.kind(0) is CellKind.TEXT and body.width - 1 in body.typed)
    return has_keys and len(rows) > 1 and not is_usual_name(header.names[0].strip())


def _regular_width(names: Sequence[str], widths: Counter[int]) -> int:
    """The header's, unless hardly a row stays within it."""
    within = sum(count for width, count in widths.items() if width <= len(names))
    return len(names) if names and _RARE * within >= widths.total() else widths.most_common(1)[0][0]


def _mend(rows: list[Row], mender: Mender, width: int) -> int:
    count = 0
    for index, row in enumerate(rows):
        if len(row) > width and (mended := mender.mended(row)):
            rows[index] = mended[1]
            count += 1
    return count


def _without_comment_mark(name: str) -> str:
    """`# x` heads what NumPy saves, but `# of units` is a name."""
    word = name.partition(" ")[2].strip()
    return word if word.isidentifier() and word.islower() else name


def _columns(rows: Sequence[Row], widths: dict[int, int], least: int) -> list[Sequence[str]]:
    check_columns(max(least, *widths, 0))
    if len(widths) == 1 and min(widths) >= least:
        return list(zip(*rows, strict=False))
    common = sorted(map(len, rows))[-1 - len(rows) // _RARE] if rows else 0
    most = max(common, least) + _MOST_FURTHER_COLUMNS
    width = max(least, *(width for width in widths if width <= most), 0)
    columns: list[list[str]] = [[] for _ in range(width)]  # Unpadded, since one row may be very long.
    for row in rows:
        for column, cell in zip(columns, row, strict=False):
            column.append(cell)
    return list(columns)


def _extent(names: Sequence[str], columns: Sequence[Sequence[str]], header: Header) -> tuple[int, int]:
    """Leaves out the columns at either side that have neither a name nor a value."""

    def is_empty(position: int) -> bool:
        return not names[position].strip() and is_blank(columns[position])

    first, end = 0, len(columns)
    if header.header_rows:  # Without names, position is all that matches one file's columns with another's.
        while end and is_empty(end - 1):
            end -= 1
        while first < end and is_empty(first):
            first += 1
    elif end > 1 and is_empty(end - 1):
        end -= 1
    return first, end
