"""A table as it was laid out, and what the checks of `review` see of it."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from catalog_gui.formats.layout.captions import words_among_values
from catalog_gui.formats.layout.cells import (
    COMMENT_MARKS,
    FIGURES,
    PERIODS,
    Body,
    CellKind,
    Row,
    cell_at,
    count_filled,
    count_from_one,
    filled_places,
    first_filled,
    is_blank,
    is_comment,
    is_datum,
    kind_of,
    number_the_columns,
    spread,
    trimmed,
)
from catalog_gui.formats.layout.doubts import Asking
from catalog_gui.formats.layout.first_row import Heading
from catalog_gui.formats.layout.regions import Region
from catalog_gui.formats.layout.sums import figure_of
from catalog_gui.formats.layout.totals import is_summary, label_of
from catalog_gui.formats.layout.vocabulary import (
    is_pivot_blank,
    is_statistic_label,
    is_usual_name,
    opens_note,
)
from catalog_gui.model.doubt import Doubt

_SAMPLE_ROWS = 30
FEWEST_RECORDS = 4  # Fewer show no habit that a row could break.
_NEARLY_ALL = 0.9
LAST_ROWS = 80
FEWEST_CELLS = 3  # Of a row that is more than a title, or a prompt with its answer.
_LONGER = 1.5  # Than any value of its column.
ROWS_SHOWN = 12
SHORT_LIST = 30
_PHRASE_WORDS, _SENTENCE_WORDS = 4, 8
_WORD = re.compile(r"^[^\W\d]{3}| [^\W\d]{3}|^[^\x00-\x7f]{2}").search  # `12a` and `K7` are codes.
_OPENS_WITH_A_FIGURE = re.compile(r"[0-9][0-9,.]+ \(?\w+ \w").match


class LaidOut(NamedTuple):
    name: str | None  # Of a table among several.
    top: Sequence[Row]  # The grid in which the region's header lies,
    top_numbers: Sequence[int]  # and its rows' numbers in the file.
    region: Region
    rows: Sequence[Row]  # From the first row of data, or the last rows of a large table.
    stored: Sequence[Sequence[object]]  # Their cells, which on a sheet are quicker to reach than their text.
    numbers: Sequence[int]  # Theirs, if they are known.
    end: int  # Where the footer starts among them.
    captions: Collection[int] = ()  # The places of those that are left out.
    is_whole: bool = True
    sums: Sequence[int] = ()  # The places of rows that stay, though their figures say that they are sums.
    is_on_a_sheet: bool = False
    values_beside: int = 0  # In the columns that were left out.
    has_cells_between: bool = False  # In a column that was left out between two of its own.
    has_workings: bool = False  # In columns at its end that have no name.
    has_neighbours: bool = False  # Other tables share its sheet or its text.
    is_first: bool = True
    close_call: str = ""  # Why it was nearly taken for no table.


def is_a_sentence(cell: str) -> bool:
    return len(cell.split(maxsplit=_SENTENCE_WORDS)) >= _SENTENCE_WORDS


def _is_worded(key: str) -> bool:
    """`2022 (until May)` and `100 and up` end a series of years or bands."""
    return bool(_WORD(key)) and not _OPENS_WITH_A_FIGURE(key)


def _is_a_stray_figure(row: Row) -> bool:
    return count_filled(row) == 1 and not row[0] and is_datum(first_filled(row))


def _has_several_figures(row: Row) -> bool:
    is_aside = row[0].startswith(COMMENT_MARKS) or number_the_columns(row)
    return sum(kind_of(cell) in FIGURES for cell in row) > 1 and not is_aside


def has_usual_names(row: Row) -> bool:
    usual = {cell for cell in row if is_usual_name(cell) and not cell.endswith(":")}
    return len(usual) > 1 and 2 * len(usual) > count_filled(row) and not any(map(is_datum, row))


def like_a_table(rows: Sequence[Row], fewest: int) -> list[int]:
    """The places of the rows that have several figures, or that follow a row of usual names."""
    wide = [at for at, row in enumerate(rows) if count_filled(row) > 1]
    header = next((at for at in wide if has_usual_names(rows[at])), len(rows))
    found = [at for at in wide if _has_several_figures(rows[at]) and not is_summary(rows[at])]
    named = [at for at in wide if at > header and not first_filled(rows[at]).endswith(":")]
    if len(named) > FEWEST_RECORDS:
        return [header, *named]
    return found if len(found) >= fewest else []


class Look:
    def __init__(self, table: LaidOut) -> None:
        self.table, self.header, self.ask = table, table.region.header, Asking(table.name)
        self.first = table.top_numbers[self.header.skip_rows]
        self.left_out = {*table.captions}
        self.header_rows = [row for row in self._top(self.header.skip_rows, self.header.end) if any(row)]
        upper = range(table.end - table.end // 3)
        sample = map(self.row, spread(upper, _SAMPLE_ROWS))
        self.lines = [row for row in sample if any(row)]
        self.body = Body([row for row in self.lines if count_filled(row) > 1] or self.lines)

    def _top(self, start: int, end: int) -> list[Row]:
        return [trimmed(row) for row in self.table.top[start:end]]

    def row(self, at: int) -> Row:
        """Trimmed, or empty if it is no row of data."""
        row = () if at in self.left_out else trimmed(self.table.rows[at])
        return () if row in self.header_rows or is_comment(row, len(self.header.names) or len(row)) else row

    @cached_property
    def names(self) -> list[str]:
        return [name.strip() for name in self.header.names]

    @cached_property
    def above(self) -> list[tuple[int, Row]]:
        start = max(self.table.region.start, self.header.skip_rows - LAST_ROWS)
        rows = enumerate(self._top(start, self.header.skip_rows), start)
        return [(self.table.top_numbers[at], row) for at, row in rows if any(row)]

    @cached_property
    def gaps(self) -> list[int]:
        """The places of the empty rows among the data."""
        return [at for at, row in enumerate(self.table.stored[: self.table.end]) if not count_filled(row)]

    @cached_property
    def after_empty_columns(self) -> list[int]:
        """The places of the columns that follow one with no name and no value, in a table with a header."""
        names, used = self.names, self.body.used
        gaps = ((left + 1, right) for left, right in pairwise(used if names else ()) if right - left > 1)
        return [right for start, right in gaps if not any(names[start:right])]

    @cached_property
    def last_records(self) -> list[Row]:
        return [row for _, row in islice(self.records(reversed(range(self.table.end))), FEWEST_CELLS)]

    @cached_property
    def below_header(self) -> Body:
        end = min(self.table.region.end, self.header.end + _SAMPLE_ROWS)
        return Body(row for row in self._top(self.header.end, end) if any(row))

    @property
    def has_a_usual_name(self) -> bool:
        return any(is_usual_name(name) or kind_of(name) in PERIODS for name in self.names)

    def records(self, places: Iterable[int]) -> Iterator[tuple[int, Row]]:
        return ((at, row) for at in places if any(row := self.row(at)))

    def unnamed(self) -> list[int]:
        """The places of the columns that have values but no name. The first may hold the rows' own."""
        return [place for place in self.body.used[1:] if not cell_at(self.names, place)]

    def words_among_values(self, row: Row) -> list[int]:
        return words_among_values(row, self.body)

    def broken_habit(self, places: range) -> tuple[int, str] | None:
        """The furthest of the first rows in `places` that differ from all the others in one way, and how."""
        body, (_, row) = self.body, next(self.records(places), (0, ()))
        key = body.used[0]
        words = {place for place in body.strangers(row) if place == key and _is_worded(row[key])}
        if len(among_values := self.words_among_values(row)) >= FEWEST_CELLS:
            words.update(among_values)  # Fewer are a matter for their columns.
        is_a_phrase = len(first_filled(row).split(maxsplit=_PHRASE_WORDS)) >= _PHRASE_WORDS
        full = {place for place in body.used if len(body.values(place)) == len(body.rows)}
        lacking = full.difference(body.typed, filled_places(row))
        differences: dict[str, Callable[[Row], object]] = {
            "lacks the first value": lambda each: not any(each[: key + 1]),
            "has words under figures or dates": lambda each: words.intersection(body.strangers(each)),
            "is named like a statistic": lambda each: is_statistic_label(label_of(each)),
            "counts the columns": lambda each: (
                count_filled(each) > FEWEST_RECORDS and count_from_one(list(filter(None, each)))
            ),
            "is a sentence alone": lambda each: count_filled(each) == 1 and is_a_sentence(first_filled(each)),
            "is a phrase alone": lambda each: count_filled(each) == 1 and is_a_phrase,
            "has a name, but no figures": lambda each: (
                len(full & body.typed) > 1
                and count_filled(each) == 1
                and kind_of(first_filled(each)) is CellKind.TEXT
            ),
            "has figures, but lacks the labels": lambda each: (
                len(lacking) >= FEWEST_CELLS
                and lacking.isdisjoint(filled_places(each))
                and self.has_values(each)
            ),
        }
        if is_pivot_blank(first_filled(row)):
            return None
        if label_of(row) and 2 * body.count_fitting(row) > len(body.typed):
            del differences["lacks the first value"]  # England, below its regions, has no code.
        if self.continues_its_series(row) and not self.gaps:
            differences.pop("lacks the first value", None)
        for difference, shows in differences.items():
            if any(row) and shows(row) and (run := self._only_run(places, shows)):
                return run[-1], f"Unlike all other rows, it {difference}."
        return None

    def _only_run(self, places: range, shows: Callable[[Row], object]) -> list[int]:
        """The first few rows, if they show something and none of the many others does."""
        records = ((at, row) for at, row in self.records(places) if shows(row) or not _is_a_stray_figure(row))
        run = [at for at, _ in islice(takewhile(lambda each: shows(each[1]), records), ROWS_SHOWN + 1)]
        is_few = len(run) <= ROWS_SHOWN and 2 * len(run) < len(places)
        return run if is_few and not any(shows(row) for _, row in records) else []

    def is_like_a_header(self, row: Row) -> bool:
        heading = Heading(row, self.body)
        naming = [row[place] for place in {*self.words_among_values(row), *heading.periods}]
        return len(set(naming)) > max(heading.data, 1) and 2 * len(naming) >= len(self.body.typed)

    def is_as_full_as_a_record(self, row: Row) -> bool:
        """Of a row that was left out, and bears no mark of a comment or a note."""
        inside = {row[place] for place in self.body.used if place < len(row)} - {""}
        is_marked = first_filled(row).startswith(COMMENT_MARKS) or opens_note(first_filled(row))
        return (
            len(inside) >= max(self.body.usual, FEWEST_CELLS)
            and not is_marked
            and row not in self.header_rows
        )

    def fills_less_than(self, share: float) -> bool:
        """Of the cells in its columns."""
        return sum(map(count_filled, self.lines)) < share * len(self.body.used) * len(self.lines)

    def nearly_all(self, holds: Callable[[Row], object]) -> bool:
        return sum(map(bool, map(holds, self.lines))) >= _NEARLY_ALL * len(self.lines)

    def has_values(self, row: Row) -> bool:
        return bool(self.body.count_fitting(row)) or CellKind.MISSING in map(kind_of, row)

    def continues_its_series(self, row: Row) -> bool:
        """Each column is a series of readings, of any length. The first has no order, so it is no key."""
        body = self.body
        if not all(body.kind(place) is CellKind.NUMBER for place in body.used):
            return False
        firsts = [figure_of(value, ".") or 0 for value in body.values(body.used[0])]
        are_readings = any(first % 1 for first in firsts) and sorted(firsts) not in (firsts, firsts[::-1])
        return are_readings and body.count_fitting(row) == count_filled(row)

    def is_unlike_the_records(self, row: Row, *, is_apart: bool) -> bool:
        body = self.body
        key, words = body.used[0], self.words_among_values(row)
        if is_pivot_blank(first_filled(row)):
            return False
        if words and (len(words) > body.count_fitting(row) or 2 * count_filled(row) <= body.usual):
            return True
        if key in words and len(body.values(key)) > FEWEST_RECORDS and not any(map(str.isdigit, row[key])):
            return True
        if is_apart and not label_of(row) and key not in body.typed and self.nearly_all(label_of):
            return True
        if 2 * count_filled(row) > body.usual or (not is_apart and self.continues_its_series(row)):
            return False
        if not any(row[: key + 1]):
            return self.nearly_all(lambda other: any(other[: key + 1]))
        text = first_filled(row)
        is_long = len(text) > _LONGER * max(map(len, body.values(key)))
        if not (is_apart or is_long or (" " in text and not text[0].isalnum())):
            return False  # A record that has only its name so far.
        if count_filled(row) == 1 and (body.typed or body.usual > 2):
            is_rare = FEWEST_RECORDS * len(body.rows) > (FEWEST_RECORDS - 1) * len(self.lines)
            return not is_datum(text) and (is_apart or is_rare or is_a_sentence(text))
        return bool(body.typed) and not self.has_values(row) and self.nearly_all(self.has_values)

    def filled_from(self, start: int) -> int:
        return sum(not is_blank(row) for row in self.table.rows[start:])

    def ask_where_it_starts(self, asks: str, other: int) -> Doubt:
        return self.ask(
            "start",
            f"Does the table in {{files}} start at row {self.first + 1}? {asks}",
            self.ask.choice("It is read as it is now.", **self.as_it_is),
            self.ask.choice(f"The header is row {other + 1}.", skip_rows=other, header_rows=1),
            [other],
        )

    def ask_if_it_is_a_table(self, why: str) -> Doubt:
        return self.ask(
            "table",
            f"Is {{files}} a table? {why}",
            self.ask.choice("It is read as it is now.", ignore=False),
            self.ask.choice("It is left out of the catalog.", ignore=True),
            [self.first],
        )

    @property
    def as_it_is(self) -> dict[str, int]:
        header = self.header
        count = self.table.top_numbers[header.end - 1] + 1 - self.first if header.header_rows else 0
        return {"skip_rows": self.first, "header_rows": count}


Check = Callable[[Look], Doubt | None]
