"""A second look at a table once it is laid out, for what would make a person distrust it at a glance.

These rules know no cause. They judge the result, so they also catch layouts that no other rule has met.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    COMMENT_MARKS,
    FIGURES,
    PERIODS,
    Body,
    CellKind,
    Row,
    count_filled,
    count_from_one,
    filled_places,
    first_filled,
    is_blank,
    is_comment,
    is_datum,
    kind_of,
    trimmed,
)
from catalog_gui.formats.layout.doubts import Asking
from catalog_gui.formats.layout.first_row import Heading
from catalog_gui.formats.layout.footer import is_summary
from catalog_gui.formats.layout.names import is_complete
from catalog_gui.formats.layout.regions import Region
from catalog_gui.formats.layout.vocabulary import is_byline, is_usual_name, may_stand_for_a_value
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.schema import FieldType, Schema
from catalog_gui.model.settings import Placement

_SAMPLE_ROWS = 30
_FEWEST_RECORDS = 4  # Fewer show no habit that a row could break.
_NEARLY_ALL = 0.9
_LAST_ROWS = 80
_TALL_HEADER = 5
_FEWEST_CELLS = 3  # Of a row that is more than a title, or a prompt with its answer.
_FEWEST_LOST_ROWS = 3
_MANY_FIGURES = 12
_SHORT_LIST = 30
_LONGER = 1.5  # Than any value of its column.
_ROWS_SHOWN = 12
_SENTENCE_WORDS = 8


class LaidOut(NamedTuple):
    name: str | None  # Of a table among several.
    top: Sequence[Row]  # The grid in which the region's header lies,
    top_numbers: Sequence[int]  # and its rows' numbers in the file.
    region: Region
    rows: Sequence[Row]  # From the first row of data, or the last rows of a large table.
    numbers: Sequence[int]  # Theirs, if they are known.
    end: int  # Where the footer starts among them.
    captions: Sequence[int] = ()  # The places of those that are left out.
    is_whole: bool = True
    is_on_a_sheet: bool = False
    figures_beside: int = 0  # In the columns that were left out.
    has_neighbours: bool = False  # Other tables share its sheet or its text.
    is_first: bool = True
    close_call: str = ""  # Why it was nearly taken for no table.


def _is_a_word(cell: str, place: int) -> bool:
    """And no mark for a missing figure."""
    return (len(cell) > 2 or not cell.isascii()) and not may_stand_for_a_value(cell, place)


def _is_a_sentence(cell: str) -> bool:
    return len(cell.split(maxsplit=_SENTENCE_WORDS)) >= _SENTENCE_WORDS


def _has_several_figures(row: Row) -> bool:
    return sum(kind_of(cell) in FIGURES for cell in row) > 1 and not row[0].startswith(COMMENT_MARKS)


def _has_usual_names(row: Row) -> bool:
    usual = {cell for cell in row if is_usual_name(cell) and not cell.endswith(":")}
    return len(usual) > 1 and 2 * len(usual) > count_filled(row) and not any(map(is_datum, row))


def _like_a_table(rows: Sequence[Row]) -> list[int]:
    """The places of the rows that have several figures, or that follow a row of usual names."""
    wide = [at for at, row in enumerate(rows) if count_filled(row) > 1]
    header = next((at for at in wide if _has_usual_names(rows[at])), len(rows))
    found = [at for at in wide if _has_several_figures(rows[at]) and not is_summary(rows[at])]
    named = [at for at in wide if at > header and not first_filled(rows[at]).endswith(":")]
    if len(named) > _FEWEST_RECORDS:
        return [header, *named]
    return found if len(found) >= _FEWEST_LOST_ROWS else []


class _Look:
    def __init__(self, table: LaidOut) -> None:
        self.table, self.header, self.ask = table, table.region.header, Asking(table.name)
        self.first = table.top_numbers[self.header.skip_rows]
        self._left_out = {*table.captions}
        self.header_rows = [row for row in self._top(self.header.skip_rows, self.header.end) if any(row)]
        upper = range(table.end - table.end // 3)
        sample = map(self.row, upper[:: len(upper) // _SAMPLE_ROWS + 1])
        self.lines = [row for row in sample if any(row)]
        self.body = Body([row for row in self.lines if count_filled(row) > 1] or self.lines)

    def _top(self, start: int, end: int) -> list[Row]:
        return [trimmed(row) for row in self.table.top[start:end]]

    def row(self, at: int) -> Row:
        """Trimmed, or empty if it is no row of data."""
        row = () if at in self._left_out else trimmed(self.table.rows[at])
        return () if row in self.header_rows or is_comment(row, len(self.header.names) or len(row)) else row

    @cached_property
    def above(self) -> list[tuple[int, Row]]:
        start = max(self.table.region.start, self.header.skip_rows - _LAST_ROWS)
        rows = enumerate(self._top(start, self.header.skip_rows), start)
        return [(self.table.top_numbers[at], row) for at, row in rows if any(row)]

    @cached_property
    def below_header(self) -> Body:
        end = min(self.table.region.end, self.header.end + _SAMPLE_ROWS)
        return Body(row for row in self._top(self.header.end, end) if any(row))

    @property
    def has_a_usual_name(self) -> bool:
        names = map(str.strip, self.header.names)
        return any(is_usual_name(name) or kind_of(name) in PERIODS for name in names)

    def words_among_values(self, row: Row) -> list[int]:
        return [place for place in self.body.strangers(row) if _is_a_word(row[place], place)]

    def is_like_a_header(self, row: Row) -> bool:
        heading = Heading(row, self.body)
        naming = [row[place] for place in {*self.words_among_values(row), *heading.periods}]
        return len(set(naming)) > max(heading.data, 1) and 2 * len(naming) >= len(self.body.typed)

    def nearly_all(self, holds: Callable[[Row], object]) -> bool:
        return sum(map(bool, map(holds, self.lines))) >= _NEARLY_ALL * len(self.lines)

    def has_values(self, row: Row) -> bool:
        return bool(self.body.count_fitting(row)) or CellKind.MISSING in map(kind_of, row)

    def is_unlike_the_records(self, row: Row, *, is_apart: bool) -> bool:
        body = self.body
        key, words = body.used[0], self.words_among_values(row)
        if words and (len(words) > body.count_fitting(row) or 2 * count_filled(row) <= body.usual):
            return True
        if key in words and len(body.values(key)) > _FEWEST_RECORDS and not any(map(str.isdigit, row[key])):
            return True
        if 2 * count_filled(row) > body.usual:
            return False
        if not any(row[: key + 1]):
            return self.nearly_all(lambda other: any(other[: key + 1]))
        text = first_filled(row)
        is_long = len(text) > _LONGER * max(map(len, body.values(key)))
        if not (is_apart or is_long or (" " in text and not text[0].isalnum())):
            return False  # A record that has only its name so far.
        if count_filled(row) == 1 and (body.typed or body.usual > 2):
            is_rare = _FEWEST_RECORDS * len(body.rows) > (_FEWEST_RECORDS - 1) * len(self.lines)
            return not is_datum(text) and (is_apart or is_rare or _is_a_sentence(text))
        return bool(body.typed) and not self.has_values(row) and self.nearly_all(self.has_values)

    def filled_from(self, start: int) -> int:
        return sum(not is_blank(row) for row in self.table.rows[start:])

    def ask_where_it_ends(self, topic: str, asks: str, at: int) -> Doubt:
        """`at` is the first row that may be no data."""
        table = self.table
        return self.ask(
            topic,
            asks,
            self.ask.choice("That row and all below it are left out.", footer_rows=self.filled_from(at)),
            self.ask.choice("They are data.", footer_rows=self.filled_from(table.end)),
            table.numbers[at : table.end][:_ROWS_SHOWN],
        )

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


def _figures_for_names(look: _Look) -> Doubt | None:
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
        and not cell.endswith("%")  # Percentiles name columns.
    ]
    counts = [cell.strip("()-") for cell in row if kind_of(cell) is CellKind.NUMBER]
    if (
        _FEWEST_CELLS * len(figures) < count_filled(row)
        or len(figures) < min(len(body.typed), 2)
        or count_from_one(counts)
    ):
        return None
    last = look.table.top_numbers[look.header.end - 1]
    return look.ask(
        "header-rows",
        f"Is row {last + 1} of {{files}} a part of the header? It has figures like the rows below.",
        look.ask.choice("The data starts below it.", **look.as_it_is),
        look.ask.choice("It is data.", skip_rows=look.first, header_rows=last - look.first),
        [last],
    )


def _names_in_the_first_rows(look: _Look) -> Doubt | None:
    """The first rows of data read better as more of the header than as records."""
    table, header = look.table, look.header
    later, last = Body(look.below_header.rows[_FEWEST_CELLS:]), None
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
    return look.ask(
        "header-rows",
        f"Is row {last + 1} of {{files}} a part of the header?",
        look.ask.choice("The data starts below it.", skip_rows=look.first, header_rows=last + 1 - look.first),
        look.ask.choice("It is data.", **look.as_it_is),
        [last],
    )


def _goes_on_naming(look: _Look, row: Row, later: Body) -> bool:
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


def _names_left_out_above(look: _Look) -> Doubt | None:
    """Columns have no name, or all the same, and a row that was left out has words over them."""
    names = [name.strip() for name in look.header.names]
    lacking = {place for place in look.below_header.used[1:] if place >= len(names) or not names[place]}
    lacking.update(place for place, name in enumerate(names) if name and names.count(name) > 1)
    for number, row in look.above[-1:] if names else ():
        is_aside = is_comment(row, len(row) + 1) or is_byline(first_filled(row))
        if lacking.intersection(filled_places(row)[bool(row[0]) :]) and not is_aside:
            count = look.first + look.as_it_is["header_rows"] - number
            return look.ask(
                "header-rows",
                f"Is row {number + 1} of {{files}} a part of the header? Some names are missing or repeated.",
                look.ask.choice("The header starts there.", skip_rows=number, header_rows=count),
                look.ask.choice("It is left out.", **look.as_it_is),
                [number],
            )
    return None


def _a_title_in_the_names(look: _Look) -> Doubt | None:
    """The header starts with a sentence, or with a row that an empty one parts from a full set of names."""
    header, rows = look.header, look.header_rows
    if len(rows) < 2 or first_filled(rows[0]) not in " ".join(header.names):
        return None
    is_sentence = _is_a_sentence(rows[0][0]) and count_filled(rows[0]) < _FEWEST_CELLS
    below = header.skip_rows + 1
    is_full = count_filled(rows[-1]) > 1 and is_complete(rows[-1][1:], [row[1:] for row in rows])
    is_apart = is_blank(look.table.top[below]) and is_full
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


def _a_table_left_out_above(look: _Look) -> Doubt | None:
    if not _like_a_table([row for _, row in look.above]):
        return None
    opening = next(number for number, row in look.above if count_filled(row) > 1)
    return look.ask_where_it_starts("Rows above it look like a table too.", opening)


def _names_above_a_weak_header(look: _Look) -> Doubt | None:
    """The row that was left out just above could name the columns, and little speaks for the header."""
    near = look.above[-1 if look.header_rows else -_FEWEST_CELLS :]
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


def _a_tall_header(look: _Look) -> Doubt | None:
    """Titles or records may have slipped into the names."""
    names = " ".join(look.header.names)
    if sum(first_filled(row) in names for row in look.header_rows) < _TALL_HEADER:
        return None
    at = max(range(look.header.skip_rows, look.header.end), key=lambda at: count_filled(look.table.top[at]))
    reason = f"Its header would take {len(look.header_rows)} rows."
    return look.ask_where_it_starts(reason, look.table.top_numbers[at])


def _a_header_among_the_rows(look: _Look) -> Doubt | None:
    """Another table may start there."""
    table, typed = look.table, sorted(look.body.typed, key=lambda place: -len(look.body.values(place)))
    if not table.numbers or not table.is_whole:
        return None
    places, follows_a_break = typed[:2] if len(typed) > 1 else (), False
    for at in range(_FEWEST_CELLS, table.end - 2):
        row = table.rows[at]
        is_worded = any(place < len(row) and row[place] and not row[place][-1].isdigit() for place in places)
        if (is_worded and look.is_like_a_header(look.row(at))) or (
            follows_a_break
            and _has_usual_names(look.row(at))
            and not any(map(_has_usual_names, look.lines[:2]))
        ):
            asks = f"Does the table in {{files}} end above row {table.numbers[at] + 1}?"
            return look.ask_where_it_ends("end", f"{asks} That row looks like a header.", at)
        follows_a_break = count_filled(row) < 2 <= look.body.usual and (not any(row) or follows_a_break)
    return None


def _last_rows_of_another_kind(look: _Look) -> Doubt | None:
    """Notes, a legend, signatures or workings that no rule knew."""
    table, start, balance, best = look.table, None, 0, 0
    last = range(max(table.end - _LAST_ROWS, table.end // 2), table.end)
    gap = next((at for at in last if is_blank(table.rows[at])), table.end)
    for at in reversed(last):
        if any(row := look.row(at)):
            is_unlike = look.is_unlike_the_records(row, is_apart=at > gap)
            balance += 1 if is_unlike else -(2 * count_filled(row) > look.body.usual)
            if balance > best:
                start, best = at, balance
            elif balance < -_FEWEST_CELLS:
                break
    if start is None:
        return None
    where = f"above row {table.numbers[start] + 1}" if table.numbers else "above its last rows"
    asks = f"Does the table in {{files}} end {where}? What follows is unlike the other rows."
    return look.ask_where_it_ends("end", asks, start)


def _a_table_left_out_below(look: _Look) -> Doubt | None:
    table = look.table
    lost = [table.end + at for at in _like_a_table([trimmed(row) for row in table.rows[table.end :]])]
    if not lost:
        return None
    return look.ask(
        "stray-rows",
        "Do the rows below the table in {files} belong to it? They look like data.",
        look.ask.choice("They are data.", footer_rows=look.filled_from(lost[-1] + 1)),
        look.ask.choice("They are left out.", footer_rows=look.filled_from(table.end)),
        [table.numbers[at] for at in lost[:_ROWS_SHOWN] if table.numbers],
    )


def _a_jumble(look: _Look) -> Doubt | None:
    """A form or a page of workings: columns lack names, and hardly two rows fill the same ones."""
    body, names = look.body, look.header.names
    unnamed = sum(not "".join(names[place : place + 1]).strip() for place in body.used[1:])
    shapes = [filled_places(row) for row in look.lines]
    are_readings = not names and body.typed.issuperset(body.used)  # Series of any length, one to a row.
    is_ragged = not are_readings and 2 * max(map(shapes.count, shapes)) < len(shapes)
    if not is_ragged or len(body.used) < _FEWEST_CELLS or _FEWEST_RECORDS * unnamed < len(body.used):
        return None
    return look.ask_if_it_is_a_table("Its rows fill different columns, and some of those have no name.")


def _sentences_without_names(look: _Look) -> Doubt | None:
    """Notes on the data, rather than data."""
    body = look.body
    if body.typed or len(body.used) > _FEWEST_CELLS or (look.header.names and len(body.used) > 1):
        return None
    sentences = sum(any(map(_is_a_sentence, row)) for row in look.lines)
    if _FEWEST_RECORDS * sentences < len(look.lines):
        return None
    return look.ask_if_it_is_a_table("It looks like a page of notes.")


def _details(look: _Look) -> Doubt | None:
    """An instrument's settings: a short list of pairs above other tables, under no usual name."""
    table, used = look.table, look.body.used
    is_pairs = len(used) == 2 and used[0] not in look.body.typed and table.end <= _SHORT_LIST
    if not (is_pairs and table.has_neighbours and table.is_first) or look.has_a_usual_name:
        return None
    return look.ask_if_it_is_a_table("It looks like a list of details.")


def _a_scrap(look: _Look) -> Doubt | None:
    """A few rows of words: only one, or some with lone cells among them."""
    body, table = look.body, look.table
    if body.typed or table.end > _SHORT_LIST:
        return None
    is_broken, is_narrow = len(body.rows) < len(look.lines), len(body.used) < _FEWEST_CELLS
    is_weak = is_narrow and not look.has_a_usual_name and (is_broken or len(look.lines) == 1)
    if not (is_weak or (is_broken and table.has_neighbours)):
        return None
    return look.ask_if_it_is_a_table("It has a few rows of words, and no figures.")


def _columns_without_names(look: _Look) -> Doubt | None:
    """A third of the columns are well filled but have no name."""
    names, used = look.header.names, look.body.used
    unnamed = [place for place in used[1:] if not "".join(names[place : place + 1]).strip()]
    full = [place for place in unnamed if 2 * len(look.body.values(place)) > len(look.body.rows)]
    if not names or len(full) < 2 or _FEWEST_CELLS * len(full) < len(used):
        return None
    return look.ask_if_it_is_a_table("Several of its columns have no name.")


def _figures_left_out_beside(look: _Look) -> Doubt | None:
    if look.table.figures_beside < _MANY_FIGURES:
        return None
    return look.ask(
        "beside",
        "Do the figures beside the table in {files} belong to it?",
        look.ask.choice("Their columns are added.", all_columns=True),
        look.ask.choice("They are left out.", all_columns=False),
        [],
    )


_Check = Callable[[_Look], Doubt | None]
TOP_CHECKS: tuple[_Check, ...] = (
    _figures_for_names,
    _names_in_the_first_rows,
    _names_above_a_weak_header,
    _names_left_out_above,
    _a_title_in_the_names,
    _a_tall_header,
    _a_table_left_out_above,
)
BOTTOM_CHECKS: tuple[_Check, ...] = (
    _a_header_among_the_rows,
    _last_rows_of_another_kind,
    _a_table_left_out_below,
)
SHEET_CHECKS: tuple[_Check, ...] = (
    _a_jumble,
    _sentences_without_names,
    _details,
    _a_scrap,
    _columns_without_names,
    _figures_left_out_beside,
)


def review(table: LaidOut) -> tuple[Doubt, ...]:
    """One question at most, and none about what the steward has stated."""
    stated = table.region.stated
    if not table.end or not (look := _Look(table)).body.used:
        return ()
    if table.close_call and stated == Placement():
        return (look.ask_if_it_is_a_table(table.close_call),)
    may_be_left_out = stated == Placement() and (table.is_on_a_sheet or table.has_neighbours)
    checks = (
        *(() if stated.says_where else TOP_CHECKS),
        *(BOTTOM_CHECKS if stated.footer_rows is None and len(look.lines) >= _FEWEST_RECORDS else ()),
        *(SHEET_CHECKS if may_be_left_out else ()),
    )
    return tuple(islice(filter(None, (check(look) for check in checks)), 1))


def looks_plain(rows: Sequence[Row], schema: Schema) -> bool:
    """Told cheaply, as in most files: a column has figures or dates from the first row to the last."""
    if len(rows) < _FEWEST_RECORDS:
        return True
    first, last = rows[0], rows[-1]
    if not (first[0] and last[0]):
        return False
    for field, top, bottom in zip(schema.fields, first, last, strict=False):
        if field.type is not FieldType.STRING and top and bottom:
            return True
    is_all_words = not any(map(is_datum, rows[len(rows) // 2]))
    return is_all_words and min(map(count_filled, rows)) >= min(len(first), 2)
