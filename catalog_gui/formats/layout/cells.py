"""What kind of thing a cell, a row or a column of text holds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from statistics import median_high

from catalog_gui.formats.values.infer import is_value
from catalog_gui.formats.values.spellings import NULL_WORDS

Row = Sequence[str]

COMMENT_MARKS = ("#", "//", "%", "```")
PROBE_COLUMNS = 200  # Further columns tell nothing new of the layout.
_LONGEST_DATUM = 300
_SHORTEST_TITLE = 8
_GOLDEN_SHARE = 0.618034  # Its multiples fall into no period.
_TYPED_SHARE = 0.75  # Of a column's values. The rest may be remarks, or marks that we don't know.


class CellKind(IntEnum):  # It hashes several times faster than a plain Enum.
    EMPTY = auto()
    MISSING = auto()
    TEXT = auto()
    NUMBER = auto()
    YEAR = auto()
    DATE = auto()  # Or a time.
    SPAN = auto()  # A quarter, a month, a school year or a band of ages: as often a name as a value.
    TOKEN = auto()  # An address, a long id or a truth value.


FIGURES = frozenset({CellKind.NUMBER, CellKind.YEAR})
PERIODS = frozenset({CellKind.YEAR, CellKind.DATE, CellKind.SPAN})
DATA = frozenset({CellKind.NUMBER, CellKind.YEAR, CellKind.DATE, CellKind.TOKEN})
TYPED = DATA | PERIODS
LABELS = frozenset({CellKind.TEXT, CellKind.SPAN})

ANSWERS = frozenset({"no", "yes"})  # They also head row numbers, and votes.
_NO_VALUE = re.compile(r"[-–—.:*…?/_ ]+|\(\w{1,2}\)|\[[a-z]\]").fullmatch
_BRACKETED_NUMBER = re.compile(r"\([0-9]{1,2}\)").fullmatch
_YEAR_DIGITS = "(?:1[89]|2[01])[0-9]{2}"
_YEAR = re.compile(rf"{_YEAR_DIGITS}(\.0|\*+)?").fullmatch
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
_SPAN = re.compile(
    rf"(?i){_YEAR_DIGITS}(?: ?[-‑–/] ?[0-9]{{2,4}}|[- ]?[QMWHST][0-9]{{1,2}}|[- ]{_MONTH}"
    rf"| ?\(?[a-z*¹²³]\)?| ?\([0-9]{{1,2}}\)|年)"
    rf"|(?:[QH][1-4]|[1-4]Q|FY|{_MONTH})[- /']?(?:{_YEAR_DIGITS}|[0-9]{{2}})"
    rf"|[0-9]{{1,3}}(?: ?[-–~～] ?[0-9]{{1,3}}|[- ]?\++)"
).fullmatch
_FIGURE = re.compile(r"[-+−(<>]? ?[$€£¥]? ?-?[0-9.,]*[0-9](?:[eE][-+]?[0-9]+)? ?[%€$£*)]{0,3}").fullmatch
_GROUPED_FIGURE = re.compile(r"[-+−]?[0-9]{1,3}([ .'’\u00a0\u202f][0-9]{3})+([.,][0-9]+)?").fullmatch
_FIGURE_WITH_MORE = re.compile(r"[-−]?[0-9][0-9.,]*%? ?([(\[][-−0-9.,%–;/ ]+[)\]]|± ?[0-9.,]+%?)").fullmatch
_MOMENT = re.compile(r".*(?:[0-9]:[0-9]{2}|[0-9][-/. ]\w+[-/. ]+[0-9]|[A-Za-z]{3}.*[0-9]|年)").match
_TOKEN = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|\w+://\S+|(?=.*[0-9])[0-9a-fA-F-]{16,}|[-+(0-9][-+()0-9 .:/]{6,}|0x[0-9a-fA-F]+"
).fullmatch


def kind_of(cell: str) -> CellKind:
    """Of a trimmed cell."""
    if not cell:
        return CellKind.EMPTY
    return _kind_of(cell) if len(cell) < _LONGEST_DATUM else CellKind.TEXT


@lru_cache(maxsize=8192)
def _kind_of(cell: str) -> CellKind:
    if _FIGURE(cell) and cell.count(".") < 2:
        return CellKind.YEAR if _YEAR(cell) else CellKind.NUMBER
    if _GROUPED_FIGURE(cell):
        return CellKind.NUMBER
    if cell in NULL_WORDS or _NO_VALUE(cell):
        return CellKind.MISSING
    if _SPAN(cell):
        return CellKind.SPAN
    if _FIGURE_WITH_MORE(cell):
        return CellKind.NUMBER
    if is_value(cell):
        if cell.isalpha():
            return CellKind.TEXT if cell.lower() in ANSWERS else CellKind.TOKEN
        return CellKind.DATE if _MOMENT(cell) else CellKind.NUMBER
    return CellKind.TOKEN if _TOKEN(cell) else CellKind.TEXT


def trimmed(row: Row) -> Row:
    """A title that some tool copied into all the cells that it was merged over is one cell again.

    A unit in brackets is repeated on purpose.
    """
    cells = [cell.strip() for cell in row[:PROBE_COLUMNS]]
    if len(cells) > 2 and len(title := cells[len(cells) // 2]) > _SHORTEST_TITLE and " " in title:  # noqa: SIM102
        if (
            2 < cells.count(title) == count_filled(cells)
            and kind_of(title) is CellKind.TEXT
            and title[0] != "("
        ):
            first = cells.index(title)
            return [title if place == first else "" for place in range(len(cells))]
    return cells


def spread(places: range, most: int) -> list[int]:
    """Some from all over, one in each stretch. An even step might meet only the headings of equal groups."""
    step = len(places) // most + 1
    starts = enumerate(range(0, len(places), step))
    uneven = (start + int(number * _GOLDEN_SHARE % 1 * step) for number, start in starts)
    return [places[at] for at in uneven if at < len(places)]


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def count_filled(row: Sequence[object]) -> int:
    return len(row) - row.count("")


def filled_places(row: Row) -> tuple[int, ...]:
    return tuple(place for place, cell in enumerate(row) if cell)


def cell_at(row: Row, place: int) -> str:
    """A row may be shorter than its table."""
    return row[place] if place < len(row) else ""


def first_filled(row: Row) -> str:
    return next(filter(None, row), "")


def is_datum(cell: str) -> bool:
    """A figure, a date, an address or the like: nothing that would name a column."""
    return kind_of(cell) in DATA


def is_label(cell: str) -> bool:
    return kind_of(cell) in LABELS


def count_from_one(cells: Sequence[str]) -> bool:
    return all(cell == str(number) for number, cell in enumerate(cells, 1))


def count_from_zero(cells: Sequence[str]) -> bool:
    """As pandas heads columns that have no names."""
    return cell_at(cells, 0) == "0" and count_from_one(cells[1:])


def number_the_columns(cells: Sequence[str]) -> bool:
    """From 1, or from 0 as some offices do."""
    return count_from_one(cells[len(cells) > 1 and cells[0] == "0" :])


def numbers_the_models(row: Row) -> bool:
    """`,(1),(2),(3)`, as Stata and R head a table of regressions."""
    cells = list(filter(None, row))
    return cells[:2] == ["(1)", "(2)"] and not row[0] and all(map(_BRACKETED_NUMBER, cells))


def column_numbers(row: Row) -> list[str]:
    """Its cells without their brackets, and without the letters that offices give to columns of labels."""
    return [cell.strip("()-") for cell in row if cell and not (len(cell) == 1 and cell.isalpha())]


def is_comment(row: Row, width: int) -> bool:
    """`# checked, twice` is one, but `#rain,2` is a record that starts with a hashtag."""
    if len(row) == 1 < width and not row[0].strip(",;"):
        return bool(row[0])  # An empty line, which a program padded with its own delimiter.
    if not row or len(row) == width or not row[0].startswith(COMMENT_MARKS):
        return False
    if len(row) > width:
        return row[0].endswith(":")  # A directive, parted by spaces as the values are.
    is_tag = row[0][1:2].isalnum() and " " not in row[0] and not row[0].endswith(":")
    return not is_tag or len(row) == 1


class Body:
    """Some trimmed rows of data, by which the rows above and below them are judged."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = list(rows)
        self.width = max(map(len, self.rows), default=0)
        self._values = [
            [row[place] for row in self.rows if place < len(row) and kind_of(row[place]) not in _ABSENT]
            for place in range(self.width)
        ]
        self._kinds = list(map(_column_kind, self._values))
        self.typed = frozenset(place for place, kind in enumerate(self._kinds) if kind in TYPED)

    def values(self, place: int) -> list[str]:
        return self._values[place] if place < self.width else []

    def kind(self, place: int) -> CellKind:
        return self._kinds[place] if place < self.width else CellKind.EMPTY

    @cached_property
    def usual(self) -> int:
        """How many cells a row fills."""
        return median_high(map(count_filled, self.rows)) if self.rows else 0

    @cached_property
    def used(self) -> tuple[int, ...]:
        return tuple(place for place, values in enumerate(self._values) if values)

    def fits(self, place: int, cell: str) -> bool:
        """Whether a cell is a figure among figures, a date among dates, and so on."""
        kinds = {kind_of(cell), self.kind(place)}
        if len(kinds) > 1 and CellKind.TOKEN in kinds:  # Long digits, or a date with a slip in it.
            return kinds <= DATA and not cell[0].isalpha()
        return kinds <= FIGURES or kinds <= PERIODS or kinds == {CellKind.TOKEN}

    def count_fitting(self, row: Row) -> int:
        return sum(self.fits(place, cell) for place, cell in enumerate(row) if cell)

    def strangers(self, row: Row) -> list[int]:
        """The places where a row has words among figures or dates, or dates among figures."""
        return [
            place
            for place, cell in enumerate(row)
            if place in self.typed
            and (kind := kind_of(cell)) not in _ABSENT
            and (kind is CellKind.TEXT or (kind not in FIGURES and not self.fits(place, cell)))
        ]


_ABSENT = (CellKind.EMPTY, CellKind.MISSING)


def _column_kind(values: list[str]) -> CellKind:
    if not values:
        return CellKind.EMPTY
    kinds = Counter(map(kind_of, values))
    least = _TYPED_SHARE * len(values)
    if len(values) - kinds.pop(CellKind.TEXT, 0) < least:
        return CellKind.TEXT
    commonest = kinds.most_common(1)[0][0]
    are_figures = commonest is CellKind.YEAR and sum(kinds[kind] for kind in PERIODS) < least
    return CellKind.NUMBER if are_figures else commonest
