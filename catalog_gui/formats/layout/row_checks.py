"""Signs that rows which were kept are no records, or that rows which were left out are."""

from collections.abc import Sequence
from itertools import islice, pairwise, takewhile

from catalog_gui.formats.layout.captions import is_named_a_total, odd_rows, section_headings, worded_rows
from catalog_gui.formats.layout.cells import (
    PERIODS,
    Row,
    count_filled,
    first_filled,
    is_datum,
    is_label,
    trimmed,
)
from catalog_gui.formats.layout.footer import is_idle
from catalog_gui.formats.layout.look import (
    FEWEST_CELLS,
    FEWEST_RECORDS,
    LAST_ROWS,
    ROWS_SHOWN,
    Check,
    Look,
    has_usual_names,
    like_a_table,
)
from catalog_gui.formats.layout.totals import (
    EXACT,
    FEWEST_SUMMED,
    SumsRow,
    Unseen,
    count_sums,
    is_labelled_total,
    is_summary,
    is_total,
    label_of,
)
from catalog_gui.formats.layout.vocabulary import (
    follows_a_mean,
    heads_notes,
    is_bare_total_label,
    is_share_label,
    names_a_total,
    opens_note,
)
from catalog_gui.model.doubt import Doubt

ODD_ROWS_TOPIC = "odd-rows"
_FEWEST_LOST_ROWS = 3
_WIDE_GAP = 2  # Rows.


def _ask_if_it_ends_above(look: Look, at: int, why: str, total: int | None = None) -> Doubt:
    """`at` is the first row that may be no data. A `total` above it would then end the table."""
    table = look.table
    where = f"row {table.numbers[at] + 1}" if table.numbers else "its last row" + "s" * (at + 1 < table.end)
    return look.ask(
        "end",
        f"Does the table in {{files}} end above {where}? {why}",
        look.ask.choice("That row and all below it are left out.", footer_rows=look.filled_from(total or at)),
        look.ask.choice("They are data.", footer_rows=look.filled_from(table.end)),
        table.numbers[at : table.end][:ROWS_SHOWN],
    )


def _a_header_among_the_rows(look: Look) -> Doubt | None:
    """Another table may start there."""
    table, body = look.table, look.body
    if not table.numbers or not table.is_whole:
        return None
    inner = range(FEWEST_CELLS, table.end - 2)
    worded = worded_rows(table.stored, inner, body) if len(body.typed) > 1 else set()
    # Those that follow an empty row, and any titles below it.
    openings = {_below_titles(look, gap) for gap in look.gaps if gap in inner} if body.usual > 1 else set()
    for at in sorted(worded.union(filter(inner.__contains__, openings))):
        row = look.row(at)
        if (at in worded and look.is_like_a_header(row)) or (
            at in openings and has_usual_names(row) and not any(map(has_usual_names, look.lines[:2]))
        ):
            return _ask_if_it_ends_above(look, at, "That row looks like a header.")
    return None


def _the_header_under_a_new_title(look: Look) -> Doubt | None:
    """The title stays as a row, and what follows it may be another table."""
    table = look.table
    for at, row in look.records(gap + 1 for gap in look.gaps if table.is_whole and 0 < gap < table.end - 2):
        if trimmed(table.rows[at + 1]) in look.header_rows and not any(map(is_datum, row[1:])):
            return _ask_if_it_ends_above(look, at, "That row looks like a header.")
    return None


def _below_titles(look: Look, gap: int) -> int:
    following = range(gap, min(gap + LAST_ROWS, look.table.end))
    return next((at for at in following if count_filled(look.table.stored[at]) > 1), gap)


def _a_first_heading_far_down(look: Look) -> Doubt | None:
    """Sections would have one from the top. This one may open a legend or a list of sources."""
    table = look.table
    if not look.gaps or not table.is_whole or look.gaps[0] < FEWEST_RECORDS or look.body.usual < 2:
        return None
    are_all_records = all(count_filled(row) > 1 for row in [*look.header_rows, *table.stored[: look.gaps[0]]])
    for at, row in islice(look.records(range(look.gaps[0], table.end)), 1):
        if are_all_records and count_filled(row) == 1 and is_label(first_filled(row)):
            return _ask_if_it_ends_above(look, at, "An empty row and a heading come after its rows.")
    return None


def rows_apart(look: Look) -> Doubt | None:
    """One empty row may part groups of records. People leave more room before another table, or workings."""
    table = look.table
    if not (table.is_whole and look.gaps):
        return None
    kept = (at for at in range(table.end) if count_filled(table.stored[at]) and at not in look.left_out)
    for above, at in pairwise(kept):
        if table.numbers[at] - table.numbers[above] > _WIDE_GAP:
            return _ask_if_it_ends_above(look, at, "That row stands well apart from those above it.")
    return None


def _last_rows_of_another_kind(look: Look) -> Doubt | None:
    """Notes, a legend, signatures or workings that no rule knew."""
    table, start, balance, best = look.table, None, 0, 0
    last = range(max(table.end - LAST_ROWS, table.end // 2), table.end)
    gap = next(filter(last.__contains__, look.gaps), table.end)
    for at in reversed(last):
        if any(row := look.row(at)):
            is_unlike = look.is_unlike_the_records(row, is_apart=at > gap)
            balance += 1 if is_unlike else -(2 * count_filled(row) > look.body.usual)
            if balance > best:
                start, best = at, balance
            elif balance < -FEWEST_CELLS:
                break
    return (
        None
        if start is None or _is_in_the_total(look)
        else _ask_if_it_ends_above(look, start, "What follows is unlike the other rows.")
    )


def _a_last_row_out_of_step(look: Look) -> Doubt | None:
    found = look.broken_habit(range(look.table.end)[::-1])
    return _ask_if_it_ends_above(look, *found) if found and not _is_in_the_total(look) else None


def _is_in_the_total(look: Look) -> bool:
    """The last row has figures, and those of the row that was left out below it take them in."""
    table = look.table
    records = list(look.records(range(table.end))) if table.is_whole else []
    if not records or not look.body.count_fitting(records[-1][1]):
        return False
    below = islice(filter(any, map(trimmed, table.rows[records[-1][0] + 1 :])), 1)
    return any(count_sums([*(row for _, row in records), total], EXACT) >= FEWEST_SUMMED for total in below)


def _a_total_above_the_last_rows(look: Look) -> Doubt | None:
    """It sums all above it, so what follows may be workings."""
    table = look.table
    last = range(max(table.end - ROWS_SHOWN, table.end // 2), table.end - 1)
    for at in last if table.is_whole else ():
        row = trimmed(table.rows[at])
        if is_bare_total_label(label_of(row)) and is_labelled_total(
            SumsRow(row, table.rows[:at], look.body, Unseen())
        ):
            for kept, _ in islice(look.records(range(at, table.end)), 1):
                why = "That row is" if kept == at else "That row follows"
                return _ask_if_it_ends_above(look, kept, f"{why} the total of those above it.", at)
    return None


def _a_last_row_named_a_total(look: Look) -> Doubt | None:
    """One of the last few is, and none of the rows above them."""
    table = look.table
    last = range(max(table.end - FEWEST_RECORDS, table.end // 2, 2), table.end)
    named = [at for at, row in look.records(last) if is_named_a_total(row) and look.body.count_fitting(row)]
    if not named or any(is_named_a_total(row) for _, row in look.records(range(named[0]))):
        return None
    sums = SumsRow(look.row(named[0]), table.rows[: named[0]], look.body, Unseen())
    is_large = FEWEST_RECORDS * sum(map(sums.is_largest, sums.places)) >= max(len(sums.places), 1)
    if not ((sums.has_gaps and names_a_total(sums.label)) or is_large):
        return None
    return _ask_if_it_ends_above(look, named[0], "That row is named like a total.")


def _a_last_row_larger_than_all(look: Look) -> Doubt | None:
    """It lacks what records have, as a total does, whatever it is called and whatever it adds up."""
    table, body = look.table, look.body
    for at, row in islice(look.records(range(table.end)[::-1]), 1):
        if any(
            cell and body.kind(place) in PERIODS and body.fits(place, cell) for place, cell in enumerate(row)
        ):
            return None  # The latest of some series, which is not complete yet.
        sums = SumsRow(row, table.rows[:at], body, Unseen())
        is_emptier = 2 * count_filled(row) <= body.usual or not sums.label or body.strangers(row)
        if look.continues_its_series(row) and not look.gaps and not any(map(sums.adds_up, sums.places)):
            return None
        if sums.has_gaps and is_emptier and 2 * sum(map(sums.is_largest, sums.places)) > len(sums.places):
            return _ask_if_it_ends_above(
                look, at, "That row has fewer values than the others, and larger ones."
            )
    return None


def _odd_rows_among_the_data(look: Look) -> Doubt | None:
    table = look.table
    if table.region.stated.only_records is not None:
        return None
    if table.is_whole:
        places = sorted({*odd_rows(table.rows, range(table.end), table.stored), *table.sums})
        odd = [table.numbers[at] for at, _ in look.records(places)]
    else:
        top = range(look.header.end, table.region.end)
        odd = [table.top_numbers[at] for at in odd_rows(table.top, top, table.top)]
    return _ask_if_they_are_odd(look, odd)


def headings_of_sections(look: Look) -> Doubt | None:
    """They stay as rows with no figures, and what stands under each may be another measure."""
    table = look.table
    if table.region.stated.only_records is not None or not (table.is_whole and look.gaps):
        return None
    headings = look.records(section_headings(table.rows, range(table.end)))
    return _ask_if_they_are_odd(look, [table.numbers[at] for at, _ in headings])


def _ask_if_they_are_odd(look: Look, odd: Sequence[int]) -> Doubt | None:
    if not odd:
        return None
    return look.ask(
        ODD_ROWS_TOPIC,
        f"Does {{files}} have subtotals or headings among its data, such as row {odd[0] + 1}?",
        look.ask.choice("Such rows are left out.", only_records=True),
        look.ask.choice("They are data.", only_records=False),
        odd[:ROWS_SHOWN],
    )


def _sums_among_the_data(look: Look) -> Doubt | None:
    return _odd_rows_among_the_data(look) if look.table.sums else None


def _is_labelled(row: Row) -> bool:
    """And not as a total: `Fee (15% of total)` is."""
    label = next(filter(is_label, row), "")
    return bool(label) and not is_summary([" ".join(label.split()[:2])])


def _short_and_unmarked(below: Sequence[Row]) -> list[int]:
    """Rows that follow the table at once, and hold too little for notes. They may be records with gaps."""
    cells = [first_filled(row) for row in takewhile(any, below)]
    short = [at for at, cell in enumerate(cells) if len(cell.split()) < FEWEST_CELLS and cell[0].isalpha()]
    is_marked = any(opens_note(cell) or heads_notes(cell) or is_summary([cell]) for cell in cells)
    return short if len(short) >= _FEWEST_LOST_ROWS and not is_marked else []


def _a_table_left_out_below(look: Look) -> Doubt | None:
    table, body = look.table, look.body
    below = [trimmed(row) for row in table.rows[table.end :]]
    filled = [at for at, row in enumerate(below) if any(row) and (row[0] or not is_idle(row))]
    # The first is the total that ended the table, if any did.
    totals = {at for at in filled if is_total(below[at]) and (at == filled[0] or not _is_labelled(below[at]))}
    if len(totals) > ROWS_SHOWN // 2:  # So many are a list of figures.
        totals.clear()
    labels = ((at, label_of(below[at])) for at in filled if totals)
    spreads = {at for at, label in labels if follows_a_mean(label) or is_share_label(label)}
    fitting = [
        at
        for at in filled
        if at not in totals and body.count_fitting(below[at]) > len(body.strangers(below[at]))
    ]
    is_a_record = any(
        2 * count_filled(row) > body.usual or (any(row[: body.used[0] + 1]) and count_filled(row) > 2)
        for row in map(below.__getitem__, fitting)
    )
    found = fitting if is_a_record or len(fitting) >= _FEWEST_LOST_ROWS else []
    found = found or [
        at
        for at in filled
        if not is_total(below[at])
        and look.is_as_full_as_a_record(below[at])
        and not body.strangers(below[at])
    ]
    found = like_a_table(below, _FEWEST_LOST_ROWS) or found or _short_and_unmarked(below)
    lost = [table.end + at for at in found if at in filled and at not in spreads]
    if not lost:
        return None
    return look.ask(
        "stray-rows",
        "Do the rows below the table in {files} belong to it? They look like data.",
        look.ask.choice("They are data.", footer_rows=look.filled_from(lost[-1] + 1)),
        look.ask.choice("They are left out.", footer_rows=look.filled_from(table.end)),
        [table.numbers[at] for at in lost[:ROWS_SHOWN] if table.numbers],
    )


ROW_CHECKS: tuple[Check, ...] = (
    _a_header_among_the_rows,
    _the_header_under_a_new_title,
    _last_rows_of_another_kind,
    _odd_rows_among_the_data,
    _a_last_row_out_of_step,
    _a_total_above_the_last_rows,
    _a_first_heading_far_down,
    _a_table_left_out_below,
)
# These need no habit of the rows, so they judge the shortest tables too.
TOTAL_CHECKS: tuple[Check, ...] = (
    _a_last_row_named_a_total,
    _a_last_row_larger_than_all,
    _sums_among_the_data,
)
