"""Whether a row names the columns below it, or is a record. Names are published, so a guess is not enough."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from catalog_gui.formats.layout.cells import (
    FIGURES,
    Body,
    CellKind,
    Row,
    count_filled,
    count_from_zero,
    first_filled,
    is_datum,
    kind_of,
    number_the_columns,
    numbers_the_models,
)
from catalog_gui.formats.layout.habits import (
    FEWEST_FOR_A_HABIT,
    FEWEST_FOR_CATEGORIES,
    PROGRAMMERS_NAME,
    PROPER_NAME,
    breaks_their_habit,
    differs_only_in_digits,
    has_their_pattern,
    is_no_category,
    is_one_more_abbreviation,
    is_out_of_order,
    is_person,
)
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.scales import (
    FEWEST_STEPS,
    MANY_COLUMNS,
    MOSTLY_NOT,
    dates_in,
    rises_evenly,
    scale_in,
    years_in,
)
from catalog_gui.formats.layout.vocabulary import (
    is_a_time_name,
    is_code,
    is_day_or_month,
    is_language,
    is_missing_word,
    is_pivot_corner,
    is_usual_name,
    names_a_definition,
)

_NAMES_FOR_A_VALUE = 8  # A survey's option heads its column, and is its value too.
_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,200}\.\w+").fullmatch
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?").fullmatch
_FRACTION = re.compile("[0-9]{1,3}/[0-9]{1,3}").fullmatch
_WORD_FOR_FIELDS = re.compile("(?i)var|field|col|attrib|param|header|campo|feld|spalte").match
_NUMBERED = re.compile(r"(\D{1,12})([0-9]{1,3})[周週月期]?").fullmatch


class RowRole(Enum):
    NAMES = auto()
    RECORD = auto()
    OPEN = auto()


def is_the_header_again(row: Row, header: Row) -> bool:
    """As where files were joined. In a single column, an unusual word that comes again is a value."""
    return row == header and (len(header) > 1 or is_usual_name(header[0]))


class Heading:
    """A trimmed row, as a candidate for naming the rows below. `further` are more of them than `body` has."""

    def __init__(self, row: Row, body: Body, further: Sequence[Row] = ()) -> None:
        self.row, self.body, self.further = row, body, further or body.rows

    @cached_property
    def periods(self) -> list[int]:
        """The places of numbers that name columns: years, or a scale."""
        return (
            years_in(self.row, self.body)
            or dates_in(self.row, self.body, self.labels)
            or scale_in(self.row, self.body)
        )

    @cached_property
    def labels(self) -> list[int]:
        """The places of words over figures or dates, but for marks that records have too."""
        places = self.body.strangers(self.row)
        if not places:
            return []
        records = (
            row for row in self.body.rows if self.body.count_fitting(row) > len(self.body.strangers(row))
        )
        marks = {row[place] for row in records for place in self.body.typed if place < len(row)}
        has_fractions = any(map(_FRACTION, marks))
        # `x` alone may be a mark, but `x,y` are names.
        is_short = len(places) == len(self.body.used)
        return [
            place
            for place in places
            if (cell := self.row[place]) not in marks
            and not (has_fractions and _FRACTION(cell))
            and (not is_missing_word(cell) or (len(cell) <= 2 and (is_short or self._is_one_of_many(cell))))
        ]

    def _is_one_of_many(self, cell: str) -> bool:
        return self.row.count(cell) == 1 and len(self.body.strangers(self.row)) > 1

    @cached_property
    def data(self) -> int:
        """How many of its cells are figures, dates and the like that name nothing."""
        naming = {*self.periods, *self.labels}
        return sum(is_datum(cell) for place, cell in enumerate(self.row) if place not in naming)

    @cached_property
    def signs(self) -> Counter[RowRole]:
        """What its cells of text say, each by its own column."""
        places = (place for place, cell in enumerate(self.row) if kind_of(cell) is CellKind.TEXT)
        return Counter(map(self._sign, places))

    @property
    def is_private(self) -> bool:
        """It has an e-mail address, or a person's name where no figures stand below it."""
        unlabelled = (cell for place, cell in enumerate(self.row) if place not in self.labels)
        is_header = len(self.labels) > 1 or (self.labels == [0] and is_a_time_name(self.row[0]))
        return any(map(_EMAIL, self.row)) or (not is_header and any(map(is_person, unlabelled)))

    @property
    def mimics_its_columns(self) -> bool:
        """Names are written alike. These cells are not, and each is written as its column is."""
        cases = {place: cell[0].isupper() for place, cell in enumerate(self.row) if cell[:1].isalpha()}
        return len(set(cases.values())) > 1 and all(
            2 * sum(value[0].isupper() == is_upper for value in values) > len(values)
            for place, is_upper in cases.items()
            if (values := self.column(place))
        )

    def column(self, place: int) -> list[str]:
        records = (row for row in self.further if not is_the_header_again(row, self.row))
        return [row[place] for row in records if place < len(row) and row[place]]

    def _sign(self, place: int) -> RowRole:
        cell, values = self.row[place], self.column(place)
        if place in self.labels:
            return RowRole.NAMES
        if differs_only_in_digits(cell, values):
            return RowRole.RECORD
        if is_one_more_abbreviation(cell, values):
            return RowRole.OPEN
        if is_usual_name(cell) and (
            " " not in cell or MOSTLY_NOT * sum(map(is_usual_name, values)) <= len(values)
        ):
            return (
                RowRole.NAMES
                if cell not in values[1:] or len(values) <= FEWEST_FOR_A_HABIT
                else RowRole.RECORD
            )
        if cell in values or (is_person(cell) and any(map(PROPER_NAME, values))):
            return RowRole.RECORD
        if is_no_category(cell, values) or (cell.endswith("?") and not any("?" in value for value in values)):
            return RowRole.NAMES
        if has_their_pattern(cell, values):
            return RowRole.RECORD
        return (
            RowRole.NAMES
            if breaks_their_habit(cell, values) or is_out_of_order(cell, values)
            else RowRole.OPEN
        )


def _has_periods_over_figures(heading: Heading) -> bool:
    return len(heading.periods) > heading.data


def _starts_with_a_usual_name(heading: Heading) -> bool:
    """`gene,0.5,1.0`: its other cells may be anything."""
    first = heading.row[0]
    if not is_usual_name(first) or not first.replace("_", "").isalpha() or first in heading.column(0):
        return False
    values = heading.body.values(0)
    if is_one_more_abbreviation(first, values):
        return False
    is_alone = not any(map(is_usual_name, values))  # Not the first of a list of properties.
    return heading.data > 0 and is_alone and len(set(heading.row)) == len(heading.row) > 2


def _has_words_over_values(heading: Heading) -> bool:
    """One odd word among figures may be a bad value, as may one beside a person's name."""
    labels, signs = heading.labels, heading.signs
    if len(labels) == 1 and not is_usual_name(heading.row[labels[0]]):
        if signs[RowRole.RECORD] >= signs[RowRole.NAMES]:
            return False
        return not heading.data or (
            labels == [0] and heading.body.kind(0) not in FIGURES and not signs[RowRole.RECORD]
        )
    return bool(labels) and (heading.data <= 2 * len(labels) or labels[0] == 0)


def _has_a_word_among_values(heading: Heading) -> bool:
    labels = heading.labels
    return labels[:1] == [0] or len(labels) > (1 if heading.data else 0)


def _has_letters_over_figures(heading: Heading) -> bool:
    """`x` is also a publisher's mark, but not over every column, and in no row below."""
    row, body = heading.row, heading.body
    is_letters = all(len(cell) == 1 and cell.isalpha() for cell in row)
    return is_letters and len(body.typed) > 1 and not any(row[-1] in other for other in body.rows)


def _is_the_top_of_a_matrix(heading: Heading) -> bool:
    """Figures, all different, beside an empty corner over the rows' names, which may be those figures."""
    row, body = heading.row, heading.body
    names = body.values(0)
    are_names = body.kind(0) is CellKind.TEXT or names[: len(row) - 1] == list(row[1 : len(names) + 1])
    has_corner = not row[0] and are_names and len(names) == len(body.rows) > 2
    return (
        has_corner
        and heading.data > 0
        and len(set(row)) == len(row) > 2
        and not heading.signs[RowRole.RECORD]
    )


def _has_names_beside_its_figures(heading: Heading) -> bool:
    """`Area,Town,1981,2020`, over figures of any size."""
    signs = heading.signs
    is_over_data = heading.further[:1] == heading.body.rows[:1]
    return is_over_data and _holds_data(heading) and signs[RowRole.NAMES] > 0 and not signs[RowRole.RECORD]


def _rises_unlike_the_rest(heading: Heading) -> bool:
    """Figures that rise from left to right, as no row below does, may be ids or a scale."""
    rows = heading.body.rows
    return len(rows) > FEWEST_STEPS and _rises(heading.row[1:]) and not any(_rises(row[1:]) for row in rows)


def _rises(cells: Row) -> bool:
    is_long = len(cells) >= MANY_COLUMNS and all(map(_PLAIN_NUMBER, cells))
    return is_long and all(earlier < later for earlier, later in pairwise(map(float, cells)))


def _is_a_ruler_unlike_the_rest(heading: Heading) -> bool:
    """A name, then `0.5,1.5,2.5` or `12,11,10` and so on, in steps as even as no row below has."""
    rows, start = heading.body.rows, len(heading.row) - heading.data
    is_named = start > 0 and len(rows) >= FEWEST_STEPS and heading.signs.keys() == {RowRole.NAMES}
    return is_named and _is_a_ruler(heading.row[start:]) and not any(_is_a_ruler(row[start:]) for row in rows)


def _is_a_ruler(cells: Row) -> bool:
    if len(cells) < MANY_COLUMNS or not all(map(_PLAIN_NUMBER, cells)):
        return False
    steps = {later - earlier for earlier, later in pairwise(map(Decimal, cells))}
    return len(steps) == 1 and 0 not in steps


def _holds_data(heading: Heading) -> bool:
    """A fraction over figures outweighs any number of words that are unlike their columns."""
    cells = () if heading.labels else enumerate(heading.row)
    has_a_measure = any(
        "." in cell and _PLAIN_NUMBER(cell) and heading.body.fits(at, cell) for at, cell in cells
    )
    return "\\N" in heading.row or has_a_measure or heading.data > heading.signs[RowRole.NAMES] // 2


def _heads_a_grid_of_marks(heading: Heading) -> bool:
    """Every row below has a name, and this one has a word of its own in each other column."""
    row, body = heading.row, heading.body
    has_corner = not row[0] and len(body.values(0)) == len(body.rows) > 2
    return has_corner and len(set(row)) == len(row) > FEWEST_STEPS and not heading.signs[RowRole.RECORD]


def _is_numbered(heading: Heading) -> bool:
    """`Q1,Q2,Q3`, and R's `V1,V2`."""
    found = [match for match in map(_NUMBERED, heading.row) if match]
    runs = sum(a[1] == b[1] and int(b[2]) == int(a[2]) + 1 for a, b in pairwise(found))
    return runs > 0 and 2 * (runs + 1) > len(heading.row) and not heading.signs[RowRole.RECORD]


def _reads_as_names(heading: Heading) -> bool:
    signs, usual = heading.signs, sum(map(is_usual_name, heading.row))
    if signs[RowRole.RECORD]:
        return signs[RowRole.NAMES] > (2 if usual else _NAMES_FOR_A_VALUE) * signs[RowRole.RECORD]
    has_only_values = not heading.labels and heading.data >= max(usual, 1)  # Over its figures and dates.
    if has_only_values or (not usual and heading.mimics_its_columns):
        return False
    return 2 * signs[RowRole.NAMES] > signs.total() or 3 * (signs[RowRole.NAMES] + usual) > signs.total() + 1


def _is_the_first_of_a_codebook(heading: Heading) -> bool:
    """`home_id,Number of the household`: a field and what it means, like the rows below."""
    row = heading.row
    if len(row) < 2 or heading.labels or heading.data or " " not in row[1] or _comes_again_below(heading):
        return False
    if _WORD_FOR_FIELDS(row[0]) or any(map(names_a_definition, row)):
        return False
    pairs = [other for other in heading.body.rows if count_filled(other[:2]) == 2]
    entries = sum(
        bool(PROGRAMMERS_NAME(field) or is_usual_name(field) or _share_a_word(field, meaning))
        and meaning.count(" ") > field.count(" ")
        for field, meaning, *_ in pairs
    )
    return MOSTLY_NOT * entries > len(pairs) > 2


def _share_a_word(one: str, other: str) -> bool:
    return not set(one.casefold().split()).isdisjoint(other.casefold().split())


def _numbers_columns_of_words(heading: Heading) -> bool:
    """`0,1,2` or `1,2,3`, as programs head columns that have no names, over a row with no figure."""
    below = heading.further[0] if heading.further else ()
    is_over_words = len(below) == len(heading.row) and all(kind_of(cell) is CellKind.TEXT for cell in below)
    return is_over_words and len(below) > 1 and number_the_columns(heading.row)


def _counts_over_words(heading: Heading) -> bool:
    if not count_from_zero(heading.row) or len(heading.body.rows) < FEWEST_STEPS:
        return False
    columns = map(heading.column, range(len(heading.row)))
    return any(set(map(kind_of, values)) in ({CellKind.TEXT}, {CellKind.DATE}) for values in columns)


def _counts_over_other_figures(heading: Heading) -> bool:
    """A curve may start at 0,1 too, but a longer count, or one over fractions alone, is seldom a record."""
    rows = heading.body.rows
    if not count_from_zero(heading.row) or len(rows) < FEWEST_FOR_CATEGORIES:
        return False
    places = list(range(len(heading.row)))
    is_long = len(places) >= FEWEST_STEPS and not rises_evenly(rows[0], places)
    return is_long or not any(cell.isdecimal() for row in rows for cell in row)


def _is_the_first_prompt(heading: Heading) -> bool:
    """`Patient:,Ann Meier` at the top of a form."""
    prompts = sum(cell.endswith(":") for cell in heading.column(0))
    return heading.row[0].endswith(":") and 2 * prompts > len(heading.column(0)) and len(heading.labels) < 2


def _is_private_and_no_plain_record(heading: Heading) -> bool:
    is_plain = not heading.labels and (heading.data or _comes_again_below(heading))
    return heading.is_private and not is_plain and not heading.periods


def _is_spelt_as_names(heading: Heading) -> bool:
    """`a,b,c`, or any row of words with nothing below it."""
    letters = "".join(heading.row).lower()
    if list(heading.row) == ["x"]:  # As R heads a vector.
        return all(len(value) > 1 for value in heading.column(0))
    if len(letters) == len(heading.row) > 1 and letters in "abcdefghijklmnopqrstuvwxyz":
        return True
    return not heading.body.rows and not any(map(PROPER_NAME, heading.row)) and count_filled(heading.row) > 1


def _names_days_or_months(heading: Heading) -> bool:
    return len(set(filter(is_day_or_month, heading.row))) >= FEWEST_STEPS


def _names_languages(heading: Heading) -> bool:
    """`English,Spanish` over a glossary. In a list of languages, the rows below name some too."""
    is_listed = any(is_language(cell) for row in heading.further for cell in row)
    return len(set(filter(is_language, heading.row))) > 1 and not is_listed


def _leaves_the_index_unnamed(heading: Heading) -> bool:
    """As pandas and R do. A record would have its number."""
    body = heading.body
    has_index = 0 in body.typed and len(body.values(0)) == len(body.rows) > 1
    return has_index and not heading.row[0] and not heading.signs[RowRole.RECORD] and any(heading.row)


def _names_beside_an_index(heading: Heading) -> bool:
    """`,town,201516,201617`: its other cells may be anything."""
    return _leaves_the_index_unnamed(heading) and any(map(is_usual_name, heading.row))


def _is_one_more_code(heading: Heading) -> bool:
    """`sh600075` over `sz000510`, in a list of nothing else."""
    codes = [*heading.row, *heading.column(0)]
    return (
        len(heading.row) == 1
        and len(codes[0]) > len("Q100")
        and all(is_code(code) and len(code) == len(codes[0]) for code in codes)
    )


def _comes_again_below(heading: Heading) -> bool:
    again = sum(cell in heading.column(place) for place, cell in enumerate(heading.row))
    return 3 * again >= count_filled(heading.row) and again > 2 * heading.signs[RowRole.NAMES]


FIRST_ROW_RULES: tuple[LayoutRule[Heading, RowRole], ...] = (
    LayoutRule(
        "a pivot table's corner", lambda heading: is_pivot_corner(first_filled(heading.row)), RowRole.NAMES
    ),
    LayoutRule("a prompt, like those below", _is_the_first_prompt, RowRole.RECORD),
    LayoutRule("a person's name or address", _is_private_and_no_plain_record, RowRole.OPEN),
    LayoutRule("years or a scale over figures", _has_periods_over_figures, RowRole.NAMES),
    LayoutRule("words over figures or dates", _has_words_over_values, RowRole.NAMES),
    LayoutRule("numbers of models", lambda heading: numbers_the_models(heading.row), RowRole.NAMES),
    LayoutRule("letters over figures", _has_letters_over_figures, RowRole.NAMES),
    LayoutRule("a usual name in its first cell", _starts_with_a_usual_name, RowRole.NAMES),
    LayoutRule("an even scale beside a name", _is_a_ruler_unlike_the_rest, RowRole.NAMES),
    LayoutRule("like the rows below but for one word", _has_a_word_among_values, RowRole.OPEN),
    LayoutRule("usual names beside an empty corner", _names_beside_an_index, RowRole.NAMES),
    LayoutRule("figures beside an empty corner", _is_the_top_of_a_matrix, RowRole.OPEN),
    LayoutRule("figures beside words unlike those below", _has_names_beside_its_figures, RowRole.OPEN),
    LayoutRule("rising numbers, unlike those below", _rises_unlike_the_rest, RowRole.OPEN),
    LayoutRule("a count from 0 over words or dates", _counts_over_words, RowRole.NAMES),
    LayoutRule("a count from 0 over other figures", _counts_over_other_figures, RowRole.OPEN),
    LayoutRule("numbers of columns over words", _numbers_columns_of_words, RowRole.OPEN),
    LayoutRule("a field and its meaning, like those below", _is_the_first_of_a_codebook, RowRole.OPEN),
    LayoutRule("figures or dates, like the rows below", _holds_data, RowRole.RECORD),
    LayoutRule("usual names, or words unlike those below", _reads_as_names, RowRole.NAMES),
    LayoutRule("names of days or months", _names_days_or_months, RowRole.NAMES),
    LayoutRule("names of languages", _names_languages, RowRole.NAMES),
    LayoutRule("an empty cell over the rows' numbers", _leaves_the_index_unnamed, RowRole.NAMES),
    LayoutRule("words beside an empty corner", _heads_a_grid_of_marks, RowRole.NAMES),
    LayoutRule("numbered names", _is_numbered, RowRole.NAMES),
    LayoutRule("written as names are", _is_spelt_as_names, RowRole.NAMES),
    LayoutRule("a code like those below", _is_one_more_code, RowRole.RECORD),
    LayoutRule("values that come again below", _comes_again_below, RowRole.RECORD),
)
_UNSETTLED: LayoutRule[Heading, RowRole] = LayoutRule("text like that of the rows below", bool, RowRole.OPEN)


def role_of(heading: Heading) -> LayoutRule[Heading, RowRole]:
    return first_rule(FIRST_ROW_RULES, heading) or _UNSETTLED
