"""Rows among the data that are none: a caption such as `Per cent`, a subtotal, the title of each page."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from statistics import median_low
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    DATA,
    Body,
    CellKind,
    Row,
    count_filled,
    filled_places,
    first_filled,
    is_blank,
    is_datum,
    is_label,
    kind_of,
    spread,
    trimmed,
)
from catalog_gui.formats.layout.subtotals import (
    LABEL_COLUMNS,
    LONGEST_LABEL,
    Subtotals,
    are_half_gone,
    closing_their_groups,
    has_a_sum_at_an_end,
    like_totals,
    opening_totals,
    subtotals_of,
)
from catalog_gui.formats.layout.totals import count_opening_totals, find_subtotals, is_total
from catalog_gui.formats.layout.vocabulary import (
    is_bare_total_label,
    may_stand_for_a_value,
    names_a_subtotal,
    names_a_total,
)
from catalog_gui.formats.limits import BATCH_CELLS
from catalog_gui.model.settings import Placement

CAPTIONS = "captions or subtotals among the rows"
_MOST_VAIN_TRIALS = 2000
_LONGEST_GROUP = 100_000  # Rows that wait for their subtotal.
_BODY_ROWS = 40
_GLANCE = 12  # Rows that may be no records.
_NEARLY_ALL = 0.9
_SHORT_REPORT = 300  # Rows. A longer one is searched for sums only if its first rows or its ends show some.
_FIRST_ROWS = 60
_RECORDS_FOR_A_NOTE = 20
_NOTE_WORDS = 10
_TELLING_COLUMNS = 3
_ROWS_TO_A_TOTAL = 3  # Only a table that ends with a total is searched for subtotals.
_FIRST, _SECOND = itemgetter(0), itemgetter(1)
_RECORDS_FOR_EACH = 2  # With fewer, the words are what the column holds.


class Captions(NamedTuple):
    left_out: tuple[int, ...] = ()
    sums: tuple[int, ...] = ()  # Rows that stay, though their figures say that they are sums.


def sparse_rows(rows: Sequence[Sequence[object]]) -> dict[int, int]:
    """The rows that fill half their cells at most, or only one, each with how many it fills."""
    if min(map(len, rows), default=0) > 1 and all(map(_FIRST, rows)) and all(map(_SECOND, rows)):
        return {}  # Told cheaply, as in most files: no caption fills the first two cells.
    return {
        at: len(row) - empty
        for at, row in enumerate(rows)
        if 2 * (empty := row.count("")) >= len(row) or len(row) == 1
    }


def find_captions(
    rows: Sequence[Row], data: range, sparse: dict[int, int], top: Sequence[Row], stated: Placement
) -> Captions:
    """Among the rows in `data`: words alone under figures, subtotals, and `top` again on later pages."""
    found = {*_words_under_figures(rows, data, sparse), *_notes_among_rows(rows, data, sparse)}
    ends_with_a_total = any(map(is_total, rows[max(data.stop - 1, 0) : data.stop + _ROWS_TO_A_TOTAL]))
    if ends_with_a_total:
        for total in filter(is_total, rows[data.stop : data.stop + _ROWS_TO_A_TOTAL]):
            found.update(data[: count_opening_totals((rows[at] for at in data), total)])
        found.update(find_subtotals(rows, data, sparse))
    titles = [row for row in top if not is_blank(row)]
    if len(titles) > 1:
        for start in (at for at in sparse if sparse[at] and at in data and rows[at] in titles):
            found.update(at for at in range(start, min(start + len(top), data.stop)) if rows[at] in titles)
    is_report = len(titles) > 1 or data.stop < len(rows) or any(filled < 2 for filled in sparse.values())
    # A steward who says where the table ends has called its last row data.
    inner = data if stated.footer_rows is None else data[:-1]
    subtotals = Subtotals()
    if stated.only_records is not False and (
        stated.only_records or has_a_sum_at_an_end(rows, data) or (is_report and _may_have_sums(rows, data))
    ):
        rows = list(rows)  # A sheet's become text only once.
        subtotals = _subtotals_among(rows, inner, found)
    if stated.only_records:
        found.update(odd_rows(rows, data, rows), section_headings(rows, data), subtotals.found)
        return Captions(tuple(sorted(found.union(opening_totals(rows, inner)))))
    like = like_totals(rows, inner) if ends_with_a_total or subtotals.sure else []
    if like and ends_with_a_total and stated.only_records is None and not subtotals.doubted:
        found.update(closing_their_groups(rows, data, like))
    if are_half_gone(rows, like, found | subtotals.sure):
        found.difference_update(like)
        subtotals = Subtotals(doubted=subtotals.sure.union(subtotals.doubted, like))
    if subtotals.sure and not found.union(subtotals.sure).issuperset(odd_rows(rows, data, rows)):
        subtotals = Subtotals(doubted=subtotals.sure)  # One answer is to settle them all.
    return Captions(tuple(sorted(found | subtotals.sure)), tuple(sorted(subtotals.doubted)))


def shows_sums(rows: Sequence[Row], *, is_report: bool) -> bool:
    """Whether the first rows of a long table give cause to search all of it."""
    first = rows[:_FIRST_ROWS]
    if first and any(map(is_bare_total_label, first[0][:2])) and any(map(is_datum, trimmed(first[0]))):
        if is_report or not any(is_bare_total_label(cell) for row in first[1:] for cell in row[:2]):
            return True
    elif not is_report:
        return False
    found = _subtotals_among(first, range(len(first)), ())
    return bool(found.sure or found.doubted)


def _may_have_sums(rows: Sequence[Row], data: range) -> bool:
    return len(data) <= _SHORT_REPORT or bool(_subtotals_among(rows, data[:_FIRST_ROWS], ()).found)


def _subtotals_among(rows: Sequence[Row], data: range, captions: Container[int]) -> Subtotals:
    kept = {at: row for at in data if at not in captions and not is_blank(row := rows[at])}
    places, records = list(kept), list(kept.values())
    has_sections = len(kept) < len(data) or any(count_filled(row) < 2 for row in records)
    found = subtotals_of(records, has_sections=has_sections)
    return Subtotals(*(frozenset(places[at] for at in each) for each in found))


def shows_captions(rows: Sequence[Row], stored: Sequence[Sequence[object]]) -> bool:
    """Whether some rows of a long table give cause to go through all of it."""
    data, sparse = range(len(rows)), sparse_rows(stored)
    if _words_under_figures(rows, data, dict(islice(sparse.items(), _GLANCE))):
        return True
    usual = median_low(row.count("") for row in stored[:_GLANCE]) if stored else 0
    gapped = islice((at for at in data if stored[at].count("") > usual), _GLANCE)
    if not any(is_named_a_total(rows[at]) for at in (*gapped, *data[-_ROWS_TO_A_TOTAL:])):
        return False
    return bool(odd_rows(rows, data, stored) or find_subtotals(rows, data, sparse))


def captions_in_blocks(table: Iterator[Row], width: int, stated: Placement) -> Iterator[int]:
    """Their places among the rows of a table that is too long to hold at once."""
    rows: list[Row] = []
    offset = 0
    while block := list(islice(table, BATCH_CELLS // width + 1)):
        seen = len(rows)
        rows += block
        data, sparse = range(len(rows)), sparse_rows(rows)
        subtotals = find_subtotals(rows, data, sparse)
        found = {*subtotals, *_words_under_figures(rows, data, sparse)}
        if stated.only_records:
            found.update(odd_rows(rows, data, rows), opening_totals(rows, data))
        yield from (offset + at for at in sorted(found) if at >= seen)
        done = max(len(rows) - _LONGEST_GROUP, max(subtotals, default=-1) + 1)
        del rows[:done]
        offset += done


def odd_rows(rows: Sequence[Row], data: range, stored: Sequence[Sequence[object]]) -> list[int]:
    """Those that may be subtotals or headings, though nothing proves it. `stored` has their cells."""
    lines = _some_records(rows, data)
    body = Body(row for row in lines if not is_named_a_total(row))
    full = [
        place
        for place in body.used
        if place not in body.typed and len(body.values(place)) >= _NEARLY_ALL * len(body.rows)
    ]

    def is_heading(row: Row) -> bool:
        is_keyed = body.fits(0, row[0])  # Then its words stand for figures.
        return not is_keyed and len(words_among_values(row, body)) > max(body.count_fitting(row), 1)

    if not body.typed:
        return []
    later = data[1:]  # A total above its rows stays.
    # Unlike a category named Total, a subtotal leaves out a label that records have.
    if any(is_named_a_total(row) and set(full) <= set(filled_places(row)) for row in lines[1:-1]):
        full = []
    lacking = {
        at for place in full for at in later if place >= len(stored[at]) or stored[at][place] in ("", " ")
    }
    totals = {at for at in lacking if is_named_a_total(rows[at])}
    if totals and sum(body.count_fitting(trimmed(rows[at])) > 0 for at in lacking) > _GLANCE * len(totals):
        totals.clear()  # Records lack that label too.
    found = sorted(totals | {at for at in worded_rows(stored, later, body) if is_heading(trimmed(rows[at]))})
    return found if (1 + _RECORDS_FOR_EACH) * len(found) <= len(data) else []


def section_headings(rows: Sequence[Row], data: range) -> list[int]:
    """Labels alone in their rows, in a table of figures. A record with only its name follows no empty row."""
    body = Body(_some_records(rows, data))
    lone = [
        at
        for at in (data if body.typed and body.usual > 1 else ())
        if count_filled(row := trimmed(rows[at])) == 1 and is_label(first_filled(row))
    ]
    return lone if any(is_blank(rows[at - 1]) for at in lone if at > data.start) else []


def _some_records(rows: Sequence[Row], data: range) -> list[Row]:
    return [row for at in spread(data, _BODY_ROWS) if count_filled(row := trimmed(rows[at])) > 1]


def worded_rows(stored: Sequence[Sequence[object]], data: range, body: Body) -> set[int]:
    """Those that may have a word in one of the fullest columns of values. Few do, and it is told cheaply."""
    telling = sorted(body.typed, key=lambda place: -len(body.values(place)))[:_TELLING_COLUMNS]
    return {
        at
        for place in telling
        for at in data
        if place < len(row := stored[at])
        and isinstance(cell := row[place], str)
        and cell
        and not cell[-1].isdigit()
    }


def words_among_values(row: Row, body: Body) -> list[int]:
    """Their places. A mark for a missing figure is no word, nor is `24 to 26 May` among dates."""
    return [
        place
        for place in body.strangers(row)
        if (len(cell := row[place]) > 2 or not cell.isascii())
        and not may_stand_for_a_value(cell, place)
        and not (cell[0].isdigit() and body.kind(place) is CellKind.DATE)
    ]


def is_named_a_total(row: Row) -> bool:
    labels = " ".join(cell for cell in row[:LABEL_COLUMNS] if len(cell) < LONGEST_LABEL)
    return bool(names_a_total(labels) or names_a_subtotal(labels)) and any(map(is_datum, row))


def _words_under_figures(rows: Sequence[Row], data: range, sparse: dict[int, int]) -> tuple[int, ...]:
    # A heading as wide as the table follows an empty row, or another caption.
    openings = {at + 1 for at, filled in sparse.items() if filled < 2 and at + 1 not in sparse}
    trials = sorted(at for at in openings.union(at for at in sparse if sparse[at]) if at in data)
    worded: list[int] = []
    for tried, at in enumerate(trials):
        if tried > _MOST_VAIN_TRIALS and not worded:
            break
        if DATA.isdisjoint(map(kind_of, trimmed(rows[at]))):
            worded.append(at)
    if not worded:
        return ()
    sample = set(spread(data, _BODY_ROWS)).difference(worded)
    body = Body(row for at in sorted(sample) if count_filled(row := trimmed(rows[at])) > 1)
    found = [at for at in worded if _is_caption(trimmed(rows[at]), body)]
    return tuple(found) if (1 + _RECORDS_FOR_EACH) * len(found) <= len(data) else ()


def _notes_among_rows(rows: Sequence[Row], data: range, sparse: dict[int, int]) -> list[int]:
    """A rare sentence alone in its row, far longer than its column's values. Sections have short headings."""
    lone = [at for at, filled in sparse.items() if filled == 1 and at in data]
    if not lone or _RECORDS_FOR_A_NOTE * len(lone) > len(data):
        return []
    body = Body(_some_records(rows, data))

    def is_note(row: Row) -> bool:
        text = first_filled(row)
        longest = max(map(len, body.values(row.index(text))), default=0) if text else 0
        return len(text.split()) >= _NOTE_WORDS and len(text) > 2 * longest

    return lone if body.usual > 2 and all(is_note(trimmed(rows[at])) for at in lone) else []


def _is_caption(row: Row, body: Body) -> bool:
    words = [place for place, cell in enumerate(row) if kind_of(cell) in (CellKind.TEXT, CellKind.SPAN)]
    return (
        bool(words)
        and words == body.strangers(row)
        and not any(may_stand_for_a_value(row[place], place) for place in words)
        and not any(row[place] in body.values(place) for place in words)
    )
