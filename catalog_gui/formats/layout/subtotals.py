"""What becomes of the rows that sum other rows: they are left out, asked about, or stay as data."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    Body,
    CellKind,
    Row,
    cell_at,
    count_filled,
    filled_places,
    is_datum,
    kind_of,
    spread,
    trimmed,
)
from catalog_gui.formats.layout.sums import (
    MOST_DIGITS,
    SumOfRows,
    figure_places,
    find_sums,
    sums_the_next_rows,
)
from catalog_gui.formats.layout.totals import EXACT, FEWEST_SUMMED, JUDGING_ROWS, SumsRow, Unseen, label_of
from catalog_gui.formats.layout.vocabulary import (
    is_bare_total_label,
    is_total_label,
    names_a_subtotal,
    opens_with_a_total,
)

LABEL_COLUMNS = 5
LONGEST_LABEL = 80
_GLANCED_COLUMNS = 3
_MOST_CATEGORIES = 5  # A total of more, such as months or districts, is easily overlooked among them.
_RARE = 20  # One row in so many.
_MOST_NAMESAKES = 4  # For each that adds up.


class Subtotals(NamedTuple):
    sure: frozenset[int] = frozenset()
    doubted: frozenset[int] = frozenset()  # They stay, and are asked about.
    found: frozenset[int] = frozenset()  # Also those that are data, such as a region over its towns.


def has_a_sum_at_an_end(rows: Sequence[Row], data: range) -> bool:
    """Told cheaply. A plain table is searched only if so."""
    if not data:
        return False
    first, last = rows[data[0]], rows[data[-1]]
    if any(map(is_bare_total_label, (*first[:_GLANCED_COLUMNS], *last[:_GLANCED_COLUMNS]))):
        return True
    if first and is_total_label(first[0]) and sums_the_next_rows(rows, data):
        return True
    return bool(last) and not last[0][-1:].isdigit() and sums_the_next_rows(rows, data[::-1])


def subtotals_of(rows: Sequence[Row], *, has_sections: bool) -> Subtotals:
    """`rows` are all filled. If the table `has_sections`, empty rows or captions stood among them."""
    if not (places := figure_places(rows)):
        return Subtotals()
    labels = _total_labels(rows)
    sums = [each for each in find_sums(rows, places, labels) if _is_set_off(rows, each)]
    found = _with_namesakes(sums, labels)
    if any(_names_its_parts(rows, each) for each in sums) or _are_rare_aggregates(rows, sums):
        return Subtotals(found=found)
    if not has_sections and _has_categories(rows, sums, labels):
        groups = (each for each in sums if each.at in labels)
        if all(abs(each.furthest - each.at) > _MOST_CATEGORIES and not each.is_of_all for each in groups):
            return Subtotals(doubted=found, found=found)
        sums = [each for each in sums if each.is_of_all or names_a_subtotal(labels.get(each.at, ""))]
    named = [each for each in sums if each.at in labels]
    unnamed = [each for each in sums if each.at not in labels]
    if unnamed and not _end_with_their_sum(unnamed, len(rows)):
        if any(map(_closes_its_rows, unnamed)) and not _is_an_outline(sums):
            return Subtotals(doubted=found, found=found)
        sums = named
    sure = _with_namesakes(sums, labels)
    unproven = labels.keys() - sure
    if sure and (len(rows) - 1 in unproven or len(unproven) > len(sure)):  # The grand total, or most totals.
        return Subtotals(doubted=found.union(unproven), found=found.union(unproven))
    return Subtotals(sure, found=found)


def opening_totals(rows: Sequence[Row], data: range) -> dict[int, str]:
    """The labels that open with a word for a total, of rows with figures. None, if most labels do."""
    named = (at for at in data if any(map(opens_with_a_total, rows[at][:LABEL_COLUMNS])))
    labels = {at: label_of(row) for at in named if any(map(is_datum, row := trimmed(rows[at])))}
    labels = {at: label for at, label in labels.items() if opens_with_a_total(label)}
    return labels if 2 * len(labels) <= len(data) else {}


def like_totals(rows: Sequence[Row], data: range) -> list[int]:
    """`Total pay` and `Total rent`: each has a name of its own, unlike a category."""
    labels = opening_totals(rows, data)
    times = Counter(labels.values())
    return [at for at, label in labels.items() if times[label] == 1 and not is_bare_total_label(label)]


def closing_their_groups(rows: Sequence[Row], data: range, totals: Sequence[int]) -> set[int]:
    """Those that add up, end with a colon or lack what records have, if most do. One alone must add up."""
    others = (trimmed(rows[at]) for at in spread(data, JUDGING_ROWS) if at not in totals)
    body = Body(row for row in others if count_filled(row) > 1)
    summed, marked = set(), set()
    for start, at in pairwise([data.start - 1, *totals]):
        sums = SumsRow(trimmed(rows[at]), rows[start + 1 : at], body, Unseen())
        if at - start > FEWEST_SUMMED and any(sums.adds_up(place, EXACT) for place in sums.places):
            summed.add(at)
        elif sums.has_gaps or sums.label.endswith(":"):
            marked.add(at)
    closing = summed | marked if len(summed | marked) > 1 else summed
    return closing if 2 * len(closing) >= len(totals) else set()


def are_half_gone(rows: Sequence[Row], totals: Sequence[int], gone: Container[int]) -> bool:
    """One that is fuller than those that are gone is not like them. It may be a firm called `Total Care`."""
    fullest = max((count_filled(rows[at]) for at in totals if at in gone), default=0)
    return any(count_filled(rows[at]) <= fullest for at in totals if at not in gone)


def _with_namesakes(sums: Sequence[SumOfRows], labels: dict[int, str]) -> frozenset[int]:
    """Those stand in sections of rates or shares, which don't add up."""
    proven, all_ = Counter(labels.get(each.at) for each in sums), Counter(labels.values())
    namesakes = (at for at, label in labels.items() if _MOST_NAMESAKES * proven[label] >= all_[label])
    return frozenset(each.at for each in sums).union(namesakes)


def _total_labels(rows: Sequence[Row]) -> dict[int, str]:
    """Of the rows that are named like totals. What most rows are called names none."""
    labels: dict[int, str] = {}
    for place in range(LABEL_COLUMNS):
        cells = [cell_at(row, place).strip().casefold() for row in rows]
        words = set(filter(_names_a_sum, set(cells)))
        named = [at for at, cell in enumerate(cells) if cell in words]
        if 2 * len(named) <= len(rows):
            labels.update((at, cells[at]) for at in named)
    return {at: label for at, label in labels.items() if count_filled(rows[at]) > 1}


def _names_a_sum(cell: str) -> bool:
    may_be_a_label = len(cell) < LONGEST_LABEL and not cell.replace(".", "").isdigit()
    return may_be_a_label and bool(is_total_label(cell) or names_a_subtotal(cell))


def _is_set_off(rows: Sequence[Row], total: SumOfRows) -> bool:
    """By a name or a gap. A row of figures among others like it is a record, whatever it adds up to."""
    row, part = trimmed(rows[total.at]), trimmed(rows[total.nearest])
    return bool(label_of(row)) or filled_places(row)[0] > filled_places(part)[0]


def _names_its_parts(rows: Sequence[Row], total: SumOfRows) -> bool:
    """It opens a group, whose key is written only once. Without it, the parts would have none."""
    row, part = (filled_places(trimmed(rows[at])) for at in (total.at, total.nearest))
    return total.at < total.nearest and not total.is_of_all and row[0] < part[0]


def _are_rare_aggregates(rows: Sequence[Row], sums: Sequence[SumOfRows]) -> bool:
    """`IDA total` among the World Bank's countries is a full record, and hardly any row is part of a sum."""
    parts = sum(abs(each.furthest - each.at) for each in sums)
    are_full = all(count_filled(rows[each.at]) >= count_filled(rows[each.nearest]) for each in sums)
    return are_full and _RARE * parts < len(rows)


def _has_categories(rows: Sequence[Row], sums: list[SumOfRows], labels: dict[int, str]) -> bool:
    """`Total` beside `Men` and `Women`, for each place or year of a long table, is one of its values."""
    times = Counter(labels.get(each.at) for each in sums if _shares_a_key(rows, each))
    return max(times.values(), default=0) > 1


def _shares_a_key(rows: Sequence[Row], total: SumOfRows) -> bool:
    row, near, far = (trimmed(rows[at][:LABEL_COLUMNS]) for at in (total.at, total.nearest, total.furthest))
    return filled_places(row) == filled_places(near) and any(
        cell == one == other and kind_of(cell) not in (CellKind.EMPTY, CellKind.MISSING)
        for cell, one, other in zip(row, near, far, strict=False)
    )


def _closes_its_rows(total: SumOfRows) -> bool:
    """A country above its regions does not, and is a record like them."""
    return (total.is_of_all and total.at > 0) or (total.nearest < total.at and total.digits > 0)


def _end_with_their_sum(unnamed: Sequence[SumOfRows], length: int) -> bool:
    """Each is below its parts, and the last row sums all, in more than one column."""
    last = unnamed[-1]
    is_last = last.is_of_all and last.at == length - 1 and last.digits > MOST_DIGITS
    return is_last and all(each.nearest < each.at for each in unnamed)


def _is_an_outline(sums: Sequence[SumOfRows]) -> bool:
    """Most stand above their parts, as regions or the heads of an account do. Those are records."""
    return 2 * sum(each.at < each.nearest for each in sums) > len(sums) > 1
