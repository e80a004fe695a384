"""The rows of a header below its first: names under groups, units, questions, details of series."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise, takewhile
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    FIGURES,
    PERIODS,
    Body,
    CellKind,
    Row,
    cell_at,
    column_numbers,
    count_filled,
    count_from_one,
    filled_places,
    is_datum,
    is_label,
    kind_of,
    number_the_columns,
)
from catalog_gui.formats.layout.first_row import Heading, RowRole
from catalog_gui.formats.layout.names import is_complete, joined_names
from catalog_gui.formats.layout.opening import BODY_ROWS, DEEPEST_HEADER, FURTHER_ROWS, Top
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.scales import MANY_COLUMNS
from catalog_gui.formats.layout.vocabulary import (
    is_code_or_label,
    is_kind_of_answer,
    is_unit,
    is_usual_name,
    names_a_definition,
    names_an_axis,
)

_YEAR = re.compile("[0-9]{4}|[A-Za-z]").search  # Or the name of a month or a quarter.
_DRAWN_LINE = re.compile("(?=.*?(---|===|___))[-=_+:| ]*").fullmatch
_SURE_LABELS = 3  # So many different words over figures are no record's bad values.


class HeaderPart(Enum):
    """What a lower row of the header gives."""

    NAMES = auto()
    DESCRIPTIONS = auto()
    DETAILS = auto()
    NOTHING = auto()
    OPEN = auto()  # It may be the first record, and so stays one.


class _Lower(NamedTuple):
    """A row between the first row of the header and the data."""

    heading: Heading
    above: Sequence[Row]
    below: HeaderPart | None  # What the next row gives, if it belongs to the header.
    following: Row = ()

    @property
    def has_more(self) -> bool:
        return self.below is not None

    @property
    def row(self) -> Row:
        return self.heading.row

    @property
    def cells(self) -> list[str]:
        return list(filter(None, self.row))

    @property
    def heads(self) -> bool:
        heading = self.heading
        naming = len(heading.labels) + len(heading.periods)
        return naming > heading.data and 2 * naming > heading.data + heading.signs[RowRole.RECORD]

    @property
    def lacks_its_key(self) -> bool:
        """Its first cell is empty, where records have one."""
        body = self.heading.body
        return bool(body.used) and not any(self.row[: body.used[0] + 1])


def holds_json(row: Row) -> bool:
    return count_filled(row) > 1 and all(cell.startswith("{") and cell.endswith("}") for cell in row if cell)


def _holds_ids(lower: _Lower) -> bool:
    return holds_json(lower.row) and not any(map(holds_json, lower.heading.body.rows))


def _numbers_the_columns(lower: _Lower) -> bool:
    """`1,2,3` also over a column of text, `a,1,2,3,4`, or `(1),(2),(3)`."""
    numbers = column_numbers(lower.row)
    if len(numbers) < _SURE_LABELS:
        return False
    if not number_the_columns(numbers):
        return _numbers_each_group(lower, numbers)
    columns = (lower.heading.body.values(place) for place, cell in enumerate(lower.row) if cell.isdigit())
    is_over_text = any(len(values) > 1 and all(map(is_label, values)) for values in columns)
    keys = lower.heading.body.values(lower.row.index(lower.cells[0]))
    is_lettered = lower.cells[0].isalpha() and len(keys) > 1 and all(len(key) > 1 for key in keys)
    return not lower.cells[-1].isdigit() or is_over_text or (is_lettered and len(numbers) > _SURE_LABELS)


def _numbers_each_group(lower: _Lower, numbers: list[str]) -> bool:
    """`1,2,3,1,2,3` under a name for each column. Under years alone, they would be months."""
    size = numbers.index("1", 1) if "1" in numbers[1:] else 0
    is_again = size >= _SURE_LABELS and numbers[size:] == numbers[:-size] and count_from_one(numbers[:size])
    return (
        is_again
        and lower.lacks_its_key
        and all(count_filled(row) >= len(numbers) for row in lower.above[-1:])
    )


def _holds_units(lower: _Lower) -> bool:
    heading = lower.heading
    if heading.data or not heading.body.typed.intersection(filled_places(lower.row)):
        return False
    units = sum(map(bool, map(is_unit, lower.cells)))
    if not heading.labels:  # `(g)` and `(m)`, which could also be a publisher's marks.
        return units == len(lower.cells) and (lower.lacks_its_key or len(set(lower.cells)) == units > 1)
    if heading.labels == [heading.body.used[0]] and units < len(lower.cells):
        # A section's letter above its numbered classes is no ampere, however often the row repeats it.
        units = sum(map(bool, map(is_unit, set(lower.cells))))
    is_keyless = lower.lacks_its_key or heading.labels[0] == heading.body.used[0]
    return units == len(lower.cells) or (2 * units >= len(lower.cells) and (is_keyless or units > 1))


def is_over_time(body: Body) -> bool:
    """Its first column holds periods. Bands of age, such as `10-14`, are spans too, but have no year."""
    kind = body.kind(0)
    return kind in PERIODS and (kind is not CellKind.SPAN or any(map(_YEAR, body.values(0))))


def _is_detail_of_series(lower: _Lower) -> bool:
    """`Unit,Index` or `Revised,2024-02-12` over a column of periods. `Total,120` there is a record."""
    heading, row, above = lower.heading, lower.row, lower.above
    if not is_over_time(heading.body) or kind_of(row[0]) is not CellKind.TEXT:
        return False
    follows_one = len(above) > 1 and bool(above[-1][0])
    if not any(row[1:]):
        return follows_one or is_usual_name(row[0])
    if not is_complete(["", *above[0][1:]], [["", *row[1:]]]):
        return False
    if any(map(is_datum, row)):
        are_codes = _are_codes(row[1:]) and not any(_are_codes(other[1:]) for other in heading.body.rows)
        is_unlike = are_codes or not heading.body.count_fitting(row)
        return lower.has_more or is_unlike or all(map(is_unit, lower.cells[1:]))
    # Words alone may as well be wrapped names.
    follows_data = any(is_datum(cell) for each in above[1:] for cell in each)
    return lower.below is HeaderPart.DETAILS or (follows_data and (lower.has_more or len(heading.labels) > 1))


def _are_codes(cells: Row) -> bool:
    """A digit for each of many series, as FRED-MD says how to transform them."""
    return len(cells) >= MANY_COLUMNS and all(len(cell) == 1 and cell.isdigit() for cell in cells)


def _names_the_keys(lower: _Lower) -> bool:
    """`Region,Sex` under an empty corner, or `Country` alone under years, if it opens no section."""
    row, further = lower.row, lower.heading.further
    if lower.cells and all(map(names_an_axis, lower.cells)):
        return True
    names = joined_names(lower.above)
    if len(lower.cells) > 1 and not cell_at(names, 0) and not lower.heading.signs[RowRole.RECORD]:
        corner = row[: next(iter(filled_places(names)), 0)]
        if lower.heading.labels and 2 * sum(map(is_usual_name, corner)) > max(len(corner), 2):
            return True
        return (
            bool(lower.heading.body.typed)
            and all(map(is_usual_name, lower.cells))
            and lower.heading.body.typed.isdisjoint(filled_places(row))
        )
    key = filled_places(row)[0]
    if (
        len(lower.cells) > 1
        or (key and key + 1 != min(lower.heading.body.typed, default=0))
        or not is_usual_name(row[key])
    ):
        return False
    years = [cell.split(maxsplit=1)[0] if cell else "" for cell in lower.above[-1]]  # A note may follow each.
    is_under_years = any(Heading(upper, lower.heading.body).periods for upper in (lower.above[-1], years))
    if not is_under_years and (cell_at(names, key) or len(lower.above) < 2):  # pandas names its index so.
        return False
    if filled_places(lower.following) == (key,):  # That row opens the first one.
        return is_under_years
    pairs = pairwise(further)
    return not any(count_filled(one) == 1 and lower.heading.body.count_fitting(other) for one, other in pairs)


def _holds_kinds_of_answer(lower: _Lower) -> bool:
    return len(lower.above) == 1 and any(map(is_kind_of_answer, lower.cells)) and not lower.heading.data


def _is_the_first_caption(lower: _Lower) -> bool:
    """`Both sexes` alone under a full set of names, as `Men` and `Women` are further down."""
    places = filled_places(lower.row)
    if lower.below not in (None, HeaderPart.NOTHING) or len(places) > 1 or len(lower.heading.body.typed) < 2:
        return False
    if any(kind_of(cell) is CellKind.NUMBER for row in lower.above[1:] for cell in row):
        return False  # Records came before it.
    is_word = places[0] in lower.heading.body.typed and is_label(lower.cells[0])
    return (
        is_word
        and is_complete(joined_names(lower.above)[1:], [lower.row[1:]])
        and any(filled_places(row) == places and is_label(row[places[0]]) for row in lower.heading.further)
    )


def _completes_the_names(lower: _Lower) -> bool:
    names = joined_names(lower.above)
    is_needed = not is_complete(names, [lower.row]) or any(
        place >= len(names) or not names[place] for place in lower.heading.labels
    )
    if lower.heads:
        return is_needed or lower.lacks_its_key
    # Over columns of text, only the gaps in both rows tell.
    has_gaps = lower.lacks_its_key and not lower.heading.data and not lower.heading.signs[RowRole.RECORD]
    return is_needed and has_gaps and len(lower.above) == 1 and len(lower.cells) > 1


def _divides_a_group(lower: _Lower) -> bool:
    """`10%,20%` under a name that spans both columns, and nothing in the others."""
    places = filled_places(lower.row)
    unnamed = {place for place in places if not cell_at(lower.above[-1], place)}
    return (
        len(lower.above) == 1
        and lower.lacks_its_key
        and len(set(lower.cells)) > 1
        and set(places) == unnamed | {place - 1 for place in unnamed}
        and 2 * len(places) <= lower.heading.body.usual
        and places[0] not in unnamed
    )


def _repeats_one_name(lower: _Lower) -> bool:
    """`Address` under each name. In a glossary, that is a term which needs no explaining."""
    row = lower.row
    is_name = len(row) > 1 and len(set(row)) == 1 and is_usual_name(row[0])
    if not is_name or any(map(names_a_definition, lower.above[0])):
        return False
    return not any(len(set(other)) == 1 or row[0] in other for other in lower.heading.body.rows)


def _says_code_or_label(lower: _Lower) -> bool:
    """As Eurostat does under each name."""
    says_so = len(lower.cells) > 1 and all(map(is_code_or_label, lower.cells))
    return says_so and not any(any(map(is_code_or_label, row)) for row in lower.heading.body.rows)


def _is_a_property(lower: _Lower) -> bool:
    """`version,v5` over `margin,12`: in a list of pairs, a word among the figures is one more value."""
    body, places = lower.heading.body, filled_places(lower.row)
    is_a_pair = body.usual == 2 and places == body.used[:2] and body.kind(places[0]) is CellKind.TEXT
    return is_a_pair and places[1] in body.typed and filled_places(lower.above[0]) == places


def _is_an_entry_of_a_codebook(lower: _Lower) -> bool:
    """`Season,Wet or dry` is a field like those below, though most of them are named by numbers."""
    names = lower.above[0]
    is_codebook = all(names) and any(map(names_a_definition, names[1:2]))
    return is_codebook and lower.heading.body.typed == {0} and count_filled(lower.row[:2]) == 2


def _is_second_row_of_names(lower: _Lower) -> bool:
    heading = lower.heading
    labels = {lower.row[place] for place in heading.labels}
    named = heading.body.typed.intersection(filled_places(joined_names([*lower.above, lower.row])))
    if not lower.heads or 2 * (len(heading.labels) + len(heading.periods)) <= len(named):
        return False
    is_all_words = len(labels) == len(lower.cells) > 1
    has_names = (
        heading.signs[RowRole.NAMES] >= _SURE_LABELS and not heading.signs[RowRole.RECORD] and len(labels) > 1
    )
    is_likely = (is_all_words or has_names or is_usual_name(lower.cells[0])) and len(heading.body.rows) > 1
    return is_likely or len(labels) >= _SURE_LABELS or lower.has_more or len(heading.periods) > 1


def _may_be_a_record(lower: _Lower) -> bool:
    return lower.heads and len({lower.row[place] for place in lower.heading.labels}) > 1


LOWER_ROW_RULES: tuple[LayoutRule[_Lower, HeaderPart | None], ...] = (
    LayoutRule("a drawn line", lambda lower: _DRAWN_LINE("".join(lower.row)), HeaderPart.NOTHING),
    LayoutRule("a survey tool's ids", _holds_ids, HeaderPart.NOTHING),
    LayoutRule("the columns' numbers", _numbers_the_columns, HeaderPart.NOTHING),
    LayoutRule("a caption", _is_the_first_caption, HeaderPart.NOTHING),
    LayoutRule("an entry of a codebook", _is_an_entry_of_a_codebook, None),
    LayoutRule("details of each series", _is_detail_of_series, HeaderPart.DETAILS),
    LayoutRule("units", _holds_units, HeaderPart.DESCRIPTIONS),
    LayoutRule("the names of the first columns", _names_the_keys, HeaderPart.NAMES),
    LayoutRule("a survey tool's kinds of answer", _holds_kinds_of_answer, HeaderPart.NAMES),
    LayoutRule("whether each column has codes or labels", _says_code_or_label, HeaderPart.NAMES),
    LayoutRule("one of a list of properties", _is_a_property, None),
    LayoutRule("names under their groups", _completes_the_names, HeaderPart.NAMES),
    LayoutRule("figures that divide a group", _divides_a_group, HeaderPart.NAMES),
    LayoutRule("more words over the figures", _is_second_row_of_names, HeaderPart.NAMES),
    LayoutRule("a row within the header", lambda lower: lower.has_more, HeaderPart.NAMES),
    LayoutRule("words where the rows below have figures", _may_be_a_record, HeaderPart.OPEN),
    LayoutRule("one name under all the others", _repeats_one_name, HeaderPart.OPEN),
)


class LowerRow(NamedTuple):
    at: int
    part: HeaderPart
    reason: str


def lower_rows(top: Top, start: int) -> list[LowerRow]:
    """The filled rows below `start` that are no data. They are judged upwards, from the first sure record."""
    indexes = top.filled_from(start + 1)[: DEEPEST_HEADER + FURTHER_ROWS]
    rows = [top.grid[at] for at in indexes]
    count = _count_above_first_record(rows[: DEEPEST_HEADER + BODY_ROWS])
    found: list[LowerRow] = []
    for place in reversed(range(min(count + 1, len(rows)))):
        further = rows[max(count, place + 1) :]
        heading = Heading(rows[place], _body(further), further)
        if heading.signs[RowRole.RECORD] > len(heading.labels) + 1 and not any(
            map(is_kind_of_answer, rows[place])
        ):
            found = []
            continue
        has_more = bool(found) and found[0].part is not HeaderPart.OPEN and not _is_record(heading)
        below = found[0].part if has_more else None
        above, following = [top.grid[start], *rows[:place]], rows[place + 1 : place + 2]
        rule = first_rule(LOWER_ROW_RULES, _Lower(heading, above, below, *following))
        if not rule or rule.verdict in (None, HeaderPart.OPEN) or _is_record(heading):
            found = []
        if rule and rule.verdict:
            found.insert(0, LowerRow(indexes[place], rule.verdict, rule.reason))
    captions = (
        n for n, row in enumerate(found) if _is_merged_caption(top, row) and _are_lone(top, found[n:])
    )
    return _with_merged_names(top, start, found[: next(captions, None)])


def _is_merged_caption(top: Top, row: LowerRow) -> bool:
    """What is merged over all the columns, the first too, tells none of them apart."""
    return row.part is HeaderPart.NAMES and top.merges.is_title(row.at)


def _are_lone(top: Top, rows: Sequence[LowerRow]) -> bool:
    return all(count_filled(top.grid[row.at]) == 1 for row in rows)


def _with_merged_names(top: Top, start: int, found: list[LowerRow]) -> list[LowerRow]:
    """Merged names say where they end. A row below that needs words over figures to be more of them."""
    end = top.merges.end_of_names(start)
    if end is None or end - start > DEEPEST_HEADER:
        return found
    known = {row.at: row for row in found if row.part is not HeaderPart.OPEN}
    inside = [
        known.get(at) or LowerRow(at, HeaderPart.NAMES, "beside merged names")
        for at in range(start + 1, end)
        if any(top.grid[at])
    ]
    below = takewhile(
        lambda row: row.part is not HeaderPart.NAMES or len(top.heading(row.at).labels) > 1,
        (row for row in found if row.at >= end),
    )
    return [*inside, *below]


def _body(rows: Sequence[Row]) -> Body:
    return Body(([row for row in rows if count_filled(row) > 1] or rows)[:BODY_ROWS])


def _count_above_first_record(rows: Sequence[Row]) -> int:
    wide = [row for row in rows if count_filled(row) > 1] or rows
    deep = Body(wide[min(len(wide) // 2, DEEPEST_HEADER) :])
    for count, row in enumerate(rows[:DEEPEST_HEADER]):
        heading = Heading(row, deep)
        is_keyed = not is_over_time(deep) or kind_of(row[0]) is not CellKind.TEXT
        has_figures = deep.count_fitting(row) > len(heading.periods) + len(heading.labels)
        if has_figures and is_keyed and not _numbers_the_columns(_Lower(heading, (), None)):
            return count
    return 0


def _is_record(heading: Heading) -> bool:
    """One with no figures yet, above a row that merely has odd words."""
    row, signs = heading.row, heading.signs
    if heading.labels or heading.periods or count_filled(row) < 2 or any(map(is_datum, row[1:])):
        return False
    has_key = bool(row[0]) and heading.body.kind(0) not in FIGURES
    return has_key and (signs[RowRole.RECORD] > 0 or not signs[RowRole.NAMES])
