"""A second look at a table once it is laid out, for what would make a person distrust it at a glance.

These rules know no cause. They judge the result, so they also catch layouts that no other rule has met.
"""

from collections.abc import Sequence
from itertools import islice

from catalog_gui.formats.layout.cells import (
    FIGURES,
    Row,
    count_filled,
    filled_places,
    first_filled,
    is_datum,
    trimmed,
)
from catalog_gui.formats.layout.column_checks import (
    cells_beside,
    columns_without_names,
    two_tables_as_one,
    words_in_columns_apart,
)
from catalog_gui.formats.layout.irregularities import many_irregularities
from catalog_gui.formats.layout.look import (
    FEWEST_CELLS,
    FEWEST_RECORDS,
    LAST_ROWS,
    SHORT_LIST,
    Check,
    LaidOut,
    Look,
    is_a_sentence,
)
from catalog_gui.formats.layout.row_checks import ROW_CHECKS, TOTAL_CHECKS, headings_of_sections, rows_apart
from catalog_gui.formats.layout.sections import Gap
from catalog_gui.formats.layout.top_checks import TOP_CHECKS
from catalog_gui.formats.layout.totals import is_summary
from catalog_gui.formats.layout.vocabulary import is_usual_name, names_a_page_of_prose
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.schema import FieldType, Schema
from catalog_gui.model.settings import Placement

_WELL_FILLED = 0.8
_MANY_SHORT_ROWS = 10


def _a_jumble(look: Look) -> Doubt | None:
    """A form or a page of workings: columns lack names, and hardly two rows fill the same ones."""
    body, names = look.body, look.header.names
    shapes = [filled_places(row) for row in look.lines]
    are_readings = not names and body.typed.issuperset(body.used)  # Series of any length, one to a row.
    is_ragged = not are_readings and 2 * max(map(shapes.count, shapes)) < len(shapes)
    if (
        not is_ragged
        or len(body.used) < FEWEST_CELLS
        or FEWEST_RECORDS * len(look.unnamed()) < len(body.used)
    ):
        return None
    return look.ask_if_it_is_a_table("Its rows fill different columns, and some of those have no name.")


def _workings(look: Look) -> Doubt | None:
    """Its header is only the first of some prompts with their answers."""
    prompts = sum(first_filled(row).endswith(":") for row in look.lines)
    if not first_filled(look.header.names).strip().endswith(":") or FEWEST_CELLS * prompts < len(look.lines):
        return None
    return look.ask_if_it_is_a_table("Its header and its rows start like the lines of a form.")


def _sentences_without_names(look: Look) -> Doubt | None:
    """Notes on the data, rather than data."""
    body = look.body
    if body.typed or len(body.used) > FEWEST_CELLS or (look.header.names and len(body.used) > 1):
        return None
    sentences = sum(any(map(is_a_sentence, row)) for row in look.lines)
    if FEWEST_RECORDS * sentences < len(look.lines):
        return None
    return look.ask_if_it_is_a_table("It looks like a page of notes.")


def _details(look: Look) -> Doubt | None:
    """An instrument's settings: a short list of pairs above other tables, under no usual name."""
    table, used = look.table, look.body.used
    is_pairs = len(used) == 2 and used[0] not in look.body.typed and table.end <= SHORT_LIST
    if not (is_pairs and table.has_neighbours and table.is_first) or look.has_a_usual_name:
        return None
    return look.ask_if_it_is_a_table("It looks like a list of details.")


def _a_scrap(look: Look) -> Doubt | None:
    """A few rows of words: only one, or some with lone cells among them."""
    body, table = look.body, look.table
    if body.typed or table.end > SHORT_LIST:
        return None
    is_broken, is_narrow = len(body.rows) < len(look.lines), len(body.used) < FEWEST_CELLS
    is_weak = is_narrow and not look.has_a_usual_name and (is_broken or len(look.lines) == 1)
    if not (is_weak or (is_broken and table.has_neighbours)):
        return None
    return look.ask_if_it_is_a_table("It has a few rows of words, and no figures.")


def _is_patchy(look: Look) -> bool:
    """Series of any length, one to a row, are not."""
    are_words = look.body.usual > 1 and not look.body.typed.issuperset(look.body.used)
    return are_words and look.fills_less_than(_WELL_FILLED)


def _a_fragment(look: Look) -> Doubt | None:
    """Workings, or a piece that was parted from its table."""
    if not look.header.header_rows and look.table.end < 2 and look.above:
        return look.ask_if_it_is_a_table("It is one row with no header, among other cells.")
    if not look.header.header_rows and look.table.end > FEWEST_RECORDS and _is_patchy(look):
        return look.ask_if_it_is_a_table("It has no header, and many of its cells are empty.")
    if not look.table.has_neighbours:
        return None
    if not look.header.header_rows:
        return look.ask_if_it_is_a_table("It has no header, and stands with other tables.")
    if look.filled_from(0) - look.filled_from(look.table.end) > 2:
        return None
    return look.ask_if_it_is_a_table("It has hardly any rows, and stands with other tables.")


def _a_tiny_further_table(look: Look) -> Doubt | None:
    """Sums or workings under the table itself: a few pairs under no usual name, or mostly totals."""
    table = look.table
    if table.is_first or not table.has_neighbours or table.end > FEWEST_RECORDS + 1:
        return None
    rows = [*look.header_rows, *(row for _, row in look.records(range(table.end)))]
    are_pairs = len(look.body.used) < FEWEST_CELLS and not look.has_a_usual_name
    if not (are_pairs or 2 * sum(map(is_summary, rows)) >= len(rows)):
        return None
    return look.ask_if_it_is_a_table("It is very small, and may hold the sums of another table.")


def _named_as_notes(look: Look) -> Doubt | None:
    """The sheet is, and columns of words have no names to say otherwise."""
    table, body = look.table, look.body
    if not (table.is_on_a_sheet and names_a_page_of_prose(table.name or "")):
        return None
    has_figures = any(body.kind(place) in FIGURES for place in body.used[1:])
    usual = sum(map(is_usual_name, look.names))
    if has_figures or (usual > 1 and not look.unnamed()):
        return None
    return look.ask_if_it_is_a_table("Its sheet is named like a page of notes or contents.")


def _lone_cells_and_gaps(look: Look) -> Doubt | None:
    """Its parts, each under a heading, may have nothing in common."""
    if look.body.usual < 2 or not any(look.gaps) or len(look.body.rows) == len(look.lines):
        return None
    return look.ask_if_it_is_a_table("It has empty rows, and cells alone in their rows.")


def _mostly_left_out(look: Look) -> Doubt | None:
    """Titles and notes are few, or long. Many short rows around a few others may be lists of their own."""
    table = look.table
    around = [*(row for _, row in look.above), *map(trimmed, table.rows[table.end : table.end + LAST_ROWS])]
    short = sum(any(row) and not any(map(is_a_sentence, row)) for row in around)
    if short <= max(table.end, _MANY_SHORT_ROWS):
        return None
    return look.ask_if_it_is_a_table("More rows are left out around it than it has.")


SHEET_CHECKS: tuple[Check, ...] = (
    _a_jumble,
    _workings,
    _sentences_without_names,
    _details,
    _a_scrap,
    cells_beside,
    two_tables_as_one,
    columns_without_names,
    _a_fragment,
    _a_tiny_further_table,
    _named_as_notes,
    words_in_columns_apart,
    _mostly_left_out,
)


def review(table: LaidOut) -> tuple[Doubt, ...]:
    """One question at most, and none about what the steward has stated."""
    stated = table.region.stated
    if not table.end and table.has_neighbours and stated == Placement():
        return (Look(table).ask_if_it_is_a_table("It has no rows, and stands with other tables."),)
    if not table.end or not (look := Look(table)).body.used:
        return ()
    if table.close_call and stated == Placement():
        return (look.ask_if_it_is_a_table(table.close_call),)
    may_be_left_out = stated == Placement() and (table.is_on_a_sheet or table.has_neighbours)
    checks = (
        *(() if stated.says_where else TOP_CHECKS),
        *(ROW_CHECKS if stated.footer_rows is None and len(look.lines) >= FEWEST_RECORDS else ()),
        *(TOTAL_CHECKS if stated.footer_rows is None else ()),
        *(SHEET_CHECKS if may_be_left_out else ()),
        headings_of_sections,
        *((rows_apart,) if stated.footer_rows is None and stated.only_records is None else ()),
        *((_lone_cells_and_gaps, many_irregularities) if may_be_left_out else ()),
    )
    return tuple(islice(filter(None, (check(look) for check in checks)), 1))


def review_gap(table: LaidOut, gap: Gap) -> tuple[Doubt, ...]:
    """For the only table of some text, which is spared the other checks of a sheet."""
    if not table.end:
        return ()
    rows = [row[: gap.remarks] for row in table.rows] if gap.remarks else table.rows
    look = Look(table._replace(rows=rows, stored=rows, values_beside=gap.values_beside))
    doubt = two_tables_as_one(look) or cells_beside(look)
    return (doubt,) if doubt else ()


def looks_plain(rows: Sequence[Row], schema: Schema) -> bool:
    """Told cheaply, as in most files: a column has figures or dates from the first row to the last."""
    if len(rows) < FEWEST_RECORDS:
        return True
    first, last = rows[0], rows[-1]
    if not (first[0] and last[0]) or first[0][-1].isdigit() > last[0][-1].isdigit():
        return False
    for field, top, bottom in zip(schema.fields, first, last, strict=False):
        if field.type is not FieldType.STRING and top and bottom:
            return True
    middle = rows[len(rows) // 2]
    if sum(map(is_usual_name, first)) > 1 or len(" ".join(first).split()) > 2 * len(" ".join(middle).split()):
        return False
    is_all_words = not any(map(is_datum, middle))
    return is_all_words and min(map(count_filled, rows)) >= min(len(first), 2)
