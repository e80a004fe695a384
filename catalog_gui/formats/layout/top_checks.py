"""Signs that a header starts or ends elsewhere than the rules found."""

from collections import Counter
from itertools import islice

from catalog_gui.formats.layout.cells import (
    COMMENT_MARKS,
    Body,
    CellKind,
    Row,
    cell_at,
    column_numbers,
    count_filled,
    count_from_one,
    filled_places,
    first_filled,
    is_blank,
    is_comment,
    is_datum,
    is_label,
    kind_of,
    number_the_columns,
    trimmed,
)
from catalog_gui.formats.layout.first_row import Heading
from catalog_gui.formats.layout.look import (
    FEWEST_CELLS,
    FEWEST_RECORDS,
    SHORT_LIST,
    Check,
    Look,
    is_a_sentence,
    like_a_table,
)
from catalog_gui.formats.layout.lower_rows import holds_json, is_over_time
from catalog_gui.formats.layout.names import are_made_up, is_complete
from catalog_gui.formats.layout.vocabulary import (
    is_byline,
    is_pivot_caption,
    is_pivot_corner,
    is_unit,
    is_unnamed,
    is_usual_name,
    names_a_total,
)
from catalog_gui.model.doubt import Doubt

_TALL_HEADER = 5


def _ask_if_it_is_data(look: Look, number: int, why: str) -> Doubt:
    """Of a row that is in the header now."""
    return look.ask(
        "header-rows",
        f"Is row {number + 1} of {{files}} a part of the header? {why}",
        look.ask.choice("It is read as it is now.", **look.as_it_is),
        look.ask.choice("The data starts there.", skip_rows=look.first, header_rows=number - look.first),
        [number],
    )


def _ask_if_it_is_header(look: Look, number: int, why: str) -> Doubt:
    """Of a row that is data now."""
    return look.ask(
        "header-rows",
        f"Is row {number + 1} of {{files}} a part of the header? {why}",
        look.ask.choice(
            "The data starts below it.", skip_rows=look.first, header_rows=number + 1 - look.first
        ),
        look.ask.choice("It is data.", **look.as_it_is),
        [number],
    )


def _ask_if_it_starts_higher(look: Look, number: int, why: str) -> Doubt:
    """Of a row that is left out above the header now."""
    count = look.first + look.as_it_is["header_rows"] - number
    return look.ask(
        "header-rows",
        f"Is row {number + 1} of {{files}} a part of the header? {why}",
        look.ask.choice("The header starts there.", skip_rows=number, header_rows=count),
        look.ask.choice("It is left out.", **look.as_it_is),
        [number],
    )


def _figures_for_names(look: Look) -> Doubt | None:
    """The header's last row has figures like those below it, and so may be the first record."""
    if not look.header_rows or not look.below_header.rows:
        return None
    row, body = look.header_rows[-1], look.below_header
    heading = Heading(row, body)
    figures = [
        place
        for place, cell in enumerate(row)
        if kind_of(cell) is CellKind.NUMBER
        and body.fits(place, cell)
        and place not in heading.periods
        and not cell.endswith(("%", ")"))  # Percentiles name columns, and so may what is in brackets.
    ]
    counts = [cell.strip("()-") for cell in row if kind_of(cell) is CellKind.NUMBER]
    has_a_measure = len(look.header_rows) > 1 and len(figures) == 1 and not row[figures[0]].isdecimal()
    if not has_a_measure and (
        FEWEST_CELLS * len(figures) < count_filled(row)
        or len(figures) < min(len(body.typed), 2)
        or number_the_columns(counts[:FEWEST_CELLS])
        or is_pivot_corner(first_filled(row))
    ):
        return None
    last = look.table.top_numbers[look.header.end - 1]
    return _ask_if_it_is_data(look, last, "It has figures like the rows below.")


def _a_record_or_a_caption_in_the_header(look: Look) -> Doubt | None:
    """A lower row has a cell of its own in the first column, which may be that column's first value."""
    header, key, top = look.header, look.body.used[0], look.table.top
    name, seen, named = cell_at(header.names, key), set(), 0
    for at in range(header.skip_rows, header.end):
        row = trimmed(top[at])
        if not (cell := cell_at(row, key)) or cell in seen:
            continue
        seen.add(cell)
        named += cell in name
        is_a_caption = count_filled(row) == 1 and not is_usual_name(cell)
        is_a_pair = count_filled(row) == 2 and any(map(is_datum, row))
        is_deep = named > 2 and key not in look.body.typed  # A word is no value among figures or dates.
        is_odd_in_a_name = (
            cell in name and named > 1 and (is_deep or is_a_pair or is_a_caption or is_blank(top[at - 1]))
        )
        if is_odd_in_a_name or (at > header.skip_rows and _has_figures_of_its_own(row, look.body)):
            return _ask_if_it_is_data(look, look.table.top_numbers[at], "It may be a record or a caption.")
    return None


def _has_figures_of_its_own(row: Row, body: Body) -> bool:
    """They differ, don't count the columns, and are no details of series."""
    figures = [cell for cell in row if kind_of(cell) is CellKind.NUMBER and not cell.endswith(("%", ")"))]
    if 2 * len(set(figures)) <= max(len(figures), len(body.typed), 2) or number_the_columns(
        figures[:FEWEST_CELLS]
    ):
        return False
    return Heading(row, body).data >= len(figures) and not is_over_time(body)


def _a_first_row_out_of_step(look: Look) -> Doubt | None:
    table = look.table
    if len(look.lines) < FEWEST_RECORDS or not table.is_whole:
        return None
    for at, row in islice(look.records(range(table.end)), 1):
        is_lone, has_figures = count_filled(row) < 2, 2 * look.body.count_fitting(row) > len(look.body.typed)
        # A total above its rows, or a caption.
        is_usual = (has_figures or is_lone) if look.header.header_rows else (is_lone and bool(row[0]))
        if is_usual or any(map(names_a_total, row)):
            return None
        if (found := look.broken_habit(range(table.end))) and found[0] < at + _TALL_HEADER:
            return _ask_if_it_is_header(look, table.numbers[found[0]], found[1])
    return None


def _names_in_the_first_rows(look: Look) -> Doubt | None:
    """The first rows of data read better as more of the header than as records."""
    table, header = look.table, look.header
    later, last = Body(look.below_header.rows[FEWEST_CELLS:]), None
    follows_header = True
    for at in range(header.end, min(header.end + _TALL_HEADER, table.region.end - 2)):
        row = trimmed(table.top[at])
        if any(row) and row not in look.header_rows and not is_comment(row, len(header.names)):
            follows_header = look.is_like_a_header(row) or (
                follows_header and _goes_on_naming(look, row, later)
            )
            last = table.top_numbers[at] if follows_header else last
    if last is None or len(later.rows) < 2:
        return None
    return _ask_if_it_is_header(look, last, "It reads as names.")


def _goes_on_naming(look: Look, row: Row, later: Body) -> bool:
    """It has no figures, and either lacks the records' key or has more usual names than the header."""
    if not later.used or any(kind_of(cell) is CellKind.NUMBER for cell in row):
        return False
    key, names = later.used[0], look.header.names
    is_keyless = not any(row[: key + 1]) and len(later.values(key)) == len(later.rows)
    if is_keyless and not any(cell in later.values(place) for place, cell in enumerate(row)):
        return bool(names)
    usual = {
        cell
        for place, cell in enumerate(row)
        if is_usual_name(cell) and not any(map(is_usual_name, later.values(place)))
    }
    is_wordy = 2 * len(usual) >= count_filled(row) and not any(map(is_datum, row))
    return is_wordy and len(usual) > max(sum(map(is_usual_name, names)), 1)


def _descriptions_in_the_first_row(look: Look) -> Doubt | None:
    """Over columns of words, nearly each of its cells has more of them than any value."""
    if not look.header_rows or look.body.typed or len(look.below_header.rows) <= FEWEST_RECORDS:
        return None
    at, row = next(look.records(range(look.table.end)))
    later = Body(look.below_header.rows[1:])
    longer = sum(
        len(cell.split()) > max((len(value.split()) for value in later.values(place)), default=len(cell)) + 1
        for place, cell in enumerate(row)
    )
    if longer < 2 or FEWEST_CELLS * longer < 2 * count_filled(row):
        return None
    return _ask_if_it_is_header(
        look, look.table.top_numbers[look.header.end + at], "It reads as descriptions."
    )


def _the_first_of_some_pairs(look: Look) -> Doubt | None:
    """`Project,Bridge` over `Budget,1200`: a short list of properties, whose values are of all kinds."""
    body, names = look.below_header, look.names
    if len(look.header_rows) != 1 or len(body.used) != 2 or body.typed or look.table.end > SHORT_LIST:
        return None
    name = cell_at(names, body.used[1])
    if is_usual_name(name) or not any(map(is_datum, body.values(body.used[1]))):
        return None
    return look.ask(
        "header-rows",
        f"Is row {look.first + 1} of {{files}} a header? It may be the first of a list of properties.",
        look.ask.choice("It names the columns.", **look.as_it_is),
        look.ask.choice("It is data, and the columns are numbered.", skip_rows=look.first, header=False),
        [look.first],
    )


def _names_left_out_above(look: Look) -> Doubt | None:
    """Columns have no name, or all the same, and a row that was left out has words over them."""
    names = look.names
    lacking = {place for place in look.below_header.used[1:] if place >= len(names) or not names[place]}
    lacking.update(place for place, name in enumerate(names) if name and names.count(name) > 1)
    for number, row in reversed(look.above[-_TALL_HEADER:] if names else ()):
        is_a_detail = number < look.first - 1 and filled_places(row) in ((0, 1), (0, 2))
        is_aside = is_a_detail or is_comment(row, len(row) + 1) or is_byline(first_filled(row))
        if lacking.intersection(filled_places(row)[bool(row[0]) :]) and not is_aside:
            return _ask_if_it_starts_higher(look, number, "Some names are missing or repeated.")
    return None


def _a_title_in_the_names(look: Look) -> Doubt | None:
    """The header starts with a sentence, or with a row that an empty one parts from a full set of names."""
    header, rows = look.header, look.header_rows
    if len(rows) < 2 or first_filled(rows[0]) not in " ".join(header.names):
        return None
    is_sentence = is_a_sentence(rows[0][0]) and count_filled(rows[0]) < FEWEST_CELLS
    below = header.skip_rows + 1
    is_full = count_filled(rows[-1]) > 1 and is_complete(rows[-1][1:], [row[1:] for row in rows])
    is_apart = (
        is_blank(look.table.top[below]) and is_full and not number_the_columns(column_numbers(rows[-1]))
    )
    if not (is_sentence or is_apart):
        return None
    number = look.table.top_numbers[
        next(at for at in range(below, header.end) if not is_blank(look.table.top[at]))
    ]
    return look.ask(
        "start",
        f"Is row {look.first + 1} of {{files}} a title, and no part of the names?",
        look.ask.choice("It is left out.", skip_rows=number),
        look.ask.choice("It is a part of the header.", **look.as_it_is),
        [look.first],
    )


def _a_table_left_out_above(look: Look) -> Doubt | None:
    if not like_a_table([row for _, row in look.above], 1):
        return None
    opening = next(number for number, row in look.above if count_filled(row) > 1)
    return look.ask_where_it_starts("Rows above it look like data.", opening)


def _names_above_a_weak_header(look: Look) -> Doubt | None:
    """The row that was left out just above could name the columns, and little speaks for the header."""
    near = look.above[-1 if look.header_rows else -FEWEST_CELLS :]
    number, row = next((each for each in reversed(near) if count_filled(each[1]) > 1), (0, ()))
    body = look.below_header
    places = filled_places(row)
    if len(places) < 2 or not set(places) <= set(body.used) or first_filled(row).endswith(":"):
        return None
    if is_comment(row, len(row) + 1) or (places == body.used[:2] and len(body.used) > 2):
        return None
    upper = Heading(row, body)
    if upper.data:
        return None
    for lower in look.header_rows:
        heading = Heading(lower, body)
        if len(heading.labels) + len(heading.periods) > 1 or any(map(is_usual_name, lower)):
            return None
    return look.ask_where_it_starts(f"Row {number + 1} looks like a header.", number)


def _a_line_above_no_header(look: Look) -> Doubt | None:
    """It was taken for a title, but may be names that the delimiter doesn't part."""
    for number, row in () if look.header.header_rows else look.above[-1:]:
        if number == look.first - 1 and not (
            is_comment(row, len(row) + 1) or first_filled(row).endswith(":")
        ):
            return look.ask_where_it_starts("It has no header, and the row above is left out.", number)
    return None


def _a_loose_header(look: Look) -> Doubt | None:
    """With an empty row in it, several lone cells, or a sentence among many rows, it may hold titles too."""
    header, rows = look.header, look.header_rows
    if len(rows) < 2:
        return None
    names = " ".join(header.names)
    has_a_gap = len(rows) < header.header_rows and sum(first_filled(row) in names for row in rows) > 1
    has_lone_cells = sum(count_filled(row) == 1 for row in rows) > 1
    narrow = (row for row in rows if count_filled(row) < FEWEST_CELLS)
    is_tall = len(rows) >= _TALL_HEADER and any(is_a_sentence(cell) for row in narrow for cell in row)
    if not (has_a_gap or has_lone_cells or is_tall):
        return None
    upwards = reversed(range(header.skip_rows, header.end))
    fullest = max(upwards, key=lambda at: count_filled(look.table.top[at]))
    reason = f"Its header would take {len(rows)} rows."
    return look.ask_where_it_starts(reason, look.table.top_numbers[fullest])


def _words_above_numbers_for_names(look: Look) -> Doubt | None:
    """Most names are bare numbers, and a row that was left out has words over their columns."""
    names = [name.strip("() ") for name in look.header.names]
    numbered = {place for place, name in enumerate(names) if kind_of(name) is CellKind.NUMBER}
    for number, row in look.above[-_TALL_HEADER:] if 2 * len(numbered) > count_filled(names) else ():
        worded = {cell for place, cell in enumerate(row) if place in numbered and is_label(cell)}
        if len(worded) > 1 and not row[0].startswith(COMMENT_MARKS):
            return _ask_if_it_starts_higher(look, number, "The names below it are only numbers.")
    return None


def _one_text_for_names(look: Look) -> Doubt | None:
    """Most names are the same, and the row below has a word of its own for each column."""
    names = list(filter(None, look.names))
    if len(names) < 2 or 2 * max(Counter(names).values()) <= len(names):
        return None
    for at, row in enumerate(look.table.top[look.header.end : look.table.region.end], look.header.end):
        if cells := list(filter(None, trimmed(row))):
            is_worded = len(set(cells)) == len(cells) >= len(names) and all(map(is_label, cells))
            why = "Most names above it are the same."
            return _ask_if_it_is_header(look, look.table.top_numbers[at], why) if is_worded else None
    return None


def _is_marked_as_no_names(row: Row) -> bool:
    """It is a byline, details, or names that a tool made up."""
    cells = list(filter(None, row))
    is_made_up = are_made_up(cells) or count_from_one(row) or is_unnamed(row[-1])
    return bool(
        is_made_up or is_byline(cells[0]) or any(cell.endswith(":") or ": " in cell for cell in cells)
    )


def _a_full_row_left_out_above(look: Look) -> Doubt | None:
    for number, row in look.above[-_TALL_HEADER:]:
        is_longer = count_filled(row) > count_filled(look.header.names) > 0
        if look.is_as_full_as_a_record(row) and not (_is_marked_as_no_names(row) or is_longer):
            return look.ask_where_it_starts(f"Row {number + 1} is as wide as the table.", number)
    return None


def _a_record_at_the_end_of_the_header(look: Look) -> Doubt | None:
    """It is full, the first column has a name without it, and one word at most stands over figures."""
    rows, body = look.header_rows, look.below_header
    if len(rows) < 2 or len(body.used) < 2 or not set(body.used) <= set(filled_places(rows[-1])):
        return None
    if not cell_at(rows[0], body.used[0]):
        return None
    row, heading = rows[-1], Heading(rows[-1], body)
    is_naming = len(heading.labels) > 1 or heading.periods or any(map(is_usual_name, row))
    is_detail = all(map(is_unit, filter(None, row))) or holds_json(row) or any(map(is_datum, row[1:]))
    if is_naming or is_detail or not any(map(str.isalpha, "".join(row))):
        return None
    return _ask_if_it_is_data(look, look.table.top_numbers[look.header.end - 1], "It is much like a record.")


def _a_sentence_over_nothing(look: Look) -> Doubt | None:
    """The first entry of a glossary has more to say than the others."""
    names, used = look.header.names, look.body.used
    beyond = names[used[-1] + 1 :]
    if len(look.header_rows) != 1 or look.body.typed or not any(map(is_a_sentence, beyond)):
        return None
    return _ask_if_it_is_data(look, look.first, "It ends with a sentence over an empty column.")


def _cells_right_above(look: Look) -> Doubt | None:
    """A title is one cell, and details have an empty row below them. These may be the tops of names."""
    for number, row in look.above[-1:] if look.header_rows else ():
        is_aside = (
            is_comment(row, len(row) + 1) or any(map(is_pivot_caption, row)) or _is_marked_as_no_names(row)
        )
        if (
            number == look.first - 1
            and 1 < count_filled(row[1:]) < count_filled(look.header.names)
            and not is_aside
        ):
            return _ask_if_it_starts_higher(look, number, "It has several cells, right above the names.")
    return None


TOP_CHECKS: tuple[Check, ...] = (
    _figures_for_names,
    _names_in_the_first_rows,
    _names_above_a_weak_header,
    _names_left_out_above,
    _a_title_in_the_names,
    _a_line_above_no_header,
    _a_loose_header,
    _a_table_left_out_above,
    _a_record_or_a_caption_in_the_header,
    _a_first_row_out_of_step,
    _descriptions_in_the_first_row,
    _the_first_of_some_pairs,
    _words_above_numbers_for_names,
    _one_text_for_names,
    _a_full_row_left_out_above,
    _a_record_at_the_end_of_the_header,
    _a_sentence_over_nothing,
    _cells_right_above,
)
