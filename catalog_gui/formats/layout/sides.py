"""Tables side by side. An empty column is a spacer, unless what follows has a header and rows of its own."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import groupby, pairwise, takewhile

from catalog_gui.formats.layout.cells import DATA, FIGURES, LABELS, CellKind, count_filled, kind_of
from catalog_gui.formats.layout.sums import figure_of
from catalog_gui.formats.layout.vocabulary import is_grand_total_label, is_usual_name, opens_caption
from catalog_gui.formats.values.cells import cell_text

MOST_CELLS_SEARCHED = 400_000
_MOST_STRIPS = 20
_FEWEST_COLUMNS = 5  # Two tables of two columns, and the empty one between them.
_ROWS_OF_PROOF = 2
_MOST_HEADER_ROWS = 8
_PROBE_ROWS = 100
_TIMES_LONGER = 5  # Than a summary beside it. A series that was given up is seldom so short.
_ROWS_FOR_A_TOTAL = 20  # A longer table may have more sums and statistics below some columns.
_VALUES = DATA - {CellKind.TOKEN}
_LABELS = LABELS | {CellKind.DATE}

Cells = Sequence[object]  # Text, or as a sheet stores them. An empty one is "".
NumberedCells = tuple[int, Cells]


def _text(cell: object) -> str:
    return cell_text(cell).strip()


def _is_value(cell: object) -> bool:
    return not isinstance(cell, str) or kind_of(cell.strip()) in _VALUES


class _Strip:
    """A run of columns, whose header may have any number of rows."""

    def __init__(self, filled: list[NumberedCells]) -> None:
        self.filled = filled
        rows = [row for row in filled if count_filled(row[1]) > 1]
        top = len(list(takewhile(lambda row: _has_no_values(row[1]), rows[:_PROBE_ROWS])))
        self.has_values = top < len(rows[:_PROBE_ROWS])
        if not self.has_values:
            top = 1 if _is_a_lookup([cells for _, cells in rows]) else len(rows)
        self.header, self.records = rows[:top], rows[top:]
        self.last_row = filled[-1][0]

    @cached_property
    def names(self) -> list[str]:
        return list(map(_text, self.header[-1][1])) if self.header else []

    @property
    def is_a_table(self) -> bool:
        """Names over a block of values. Remarks and workings are scattered."""
        if not 0 < len(self.header) <= _MOST_HEADER_ROWS or len(self.records) <= _ROWS_OF_PROOF:
            return False
        is_solid = self.records[_ROWS_OF_PROOF][0] - self.header[-1][0] <= 2 * (_ROWS_OF_PROOF + 1)
        named = sum(map(any, zip(*(cells for _, cells in self.header), strict=True)))
        return is_solid and named + 1 >= len(self.names)

    @cached_property
    def is_a_list(self) -> bool:
        """One row of names right over values, so that its names and its first column can be trusted."""
        is_titled = len(self.header) == 2 and count_filled(self.header[0][1]) == 2 < count_filled(self.names)
        if len(self.header) != 1 + is_titled or len(self.records) < _ROWS_OF_PROOF:
            return False
        proof = (cells for _, cells in self.records[:_ROWS_OF_PROOF])
        return any(
            name and all(map(_is_value, cells)) for name, *cells in zip(self.names, *proof, strict=True)
        )

    @property
    def title(self) -> tuple[int, str] | None:
        """With its row. It starts in the first column, which the name of a group leaves to the keys."""
        number, cells = self.filled[0]
        text = _text(cells[0])
        is_title = text and not _is_value(cells[0]) and 2 * count_filled(cells) <= len(cells)
        return (number, text) if is_title else None

    @cached_property
    def keys(self) -> list[str]:
        return [_text(cells[0]) for _, cells in self.records]

    @cached_property
    def figures(self) -> list[float]:
        """Those in its first column."""
        figures = (figure_of(key, ".") for key in self.keys if kind_of(key) in FIGURES)
        return [figure for figure in figures if figure is not None]

    @cached_property
    def has_keys(self) -> bool:
        """Its first column names or counts its rows."""
        keys = self.keys
        is_count = all(later - earlier == 1 for earlier, later in pairwise(self.figures))
        is_solid = self.records[-1][0] - self.header[-1][0] <= len(self.filled)
        return is_solid and is_count and "" not in keys[:-1] and 2 * len(set(keys)) > len(keys)

    @cached_property
    def labels(self) -> set[str]:
        """The words or dates that name its rows: in the first column, or after a column of ranks."""
        for column in zip(*(cells[:2] for _, cells in self.records), strict=True):
            labels = [text for text in map(_text, column) if kind_of(text) in _LABELS]
            if 2 * len(labels) > len(column):
                return set(labels)
        return set()

    def has_words_under(self, name: str) -> bool:
        first = zip(self.names, self.records[0][1], strict=True)
        return any(own == name != "" and cell != "" and not _is_value(cell) for own, cell in first)

    def may_rely_on(self, table: "_Strip") -> bool:
        """As a group of columns does, on the labels, years or depths to its left."""
        is_in_order = table.figures in (sorted(table.figures), sorted(table.figures, reverse=True))
        return bool(table.labels or is_in_order) and not (self.labels or table.names == self.names)


def _has_no_values(cells: Cells) -> bool:
    """Words, and at most a run of years."""
    values = [_text(cell) for cell in cells if _is_value(cell)]
    years = [int(text[:4]) for text in values if kind_of(text) is CellKind.YEAR]
    is_a_run = len(years) == len(values) > _ROWS_OF_PROOF and all(b - a == 1 for a, b in pairwise(years))
    return not values or is_a_run


def _is_a_lookup(rows: Sequence[Cells]) -> bool:
    """All is words, under usual names, and each row has a key. Remarks would repeat, or leave gaps."""
    keys = {cells[0] for cells in rows} - {""}
    return len(keys) == len(rows) > 0 and all(is_usual_name(_text(cell)) for cell in rows[0])


def _names_the_rows_again(table: _Strip, strip: _Strip) -> bool:
    words = {label for label in strip.labels if not _is_value(label)}  # Two dates of a record may agree.
    return table.is_a_table and 2 * len(words & table.labels) > len(words) > _ROWS_OF_PROOF


def _has_a_title_of_its_own(table: _Strip, strip: _Strip) -> bool:
    if not (table.title and strip.title and table.title[0] == strip.title[0]):
        return False
    return bool(opens_caption(strip.title[1])) or (table.is_a_table and not strip.may_rely_on(table))


def _goes_on_below(table: _Strip, strip: _Strip) -> bool:
    below = sum(number > table.last_row for number, _ in strip.records)
    return bool(table.records) and below > max(_ROWS_OF_PROOF, len(strip.records) // _ROWS_FOR_A_TOTAL)


def _ends_far_above(table: _Strip, strip: _Strip) -> bool:
    below = sum(number > strip.last_row for number, _ in table.records)
    if not table.is_a_table or 2 * below <= len(table.records):
        return False
    return below > _TIMES_LONGER * len(strip.records) or not strip.may_rely_on(table)


def _is_a_list_of_its_own(table: _Strip, strip: _Strip) -> bool:
    """It has its own keys, and repeats the names on its left, ends with its own total, or is out of step."""
    if not (table.is_a_list and strip.is_a_list):
        return False
    return (strip.has_keys or table.has_words_under(strip.names[0])) and (
        (strip.has_keys and table.names[0] == strip.names[0])
        or table.names == strip.names
        or bool(is_grand_total_label(strip.keys[-1]))
        or table.header[-1][0] != strip.header[-1][0]
        or abs(table.records[-1][0] - strip.records[-1][0]) > 1  # One may have a total.
    )


def _is_another_table(table: _Strip, strip: _Strip) -> bool:
    """Where all is words, as on a page of notes, lengths and titles prove little."""
    if _is_a_list_of_its_own(table, strip):
        return True
    signs = (_names_the_rows_again, _has_a_title_of_its_own, _goes_on_below, _ends_far_above)
    has_values = table.has_values or strip.has_values
    return has_values and strip.is_a_table and any(shows(table, strip) for shows in signs)


def side_starts(
    rows: Callable[[], Iterable[NumberedCells]], columns: Sequence[int], height: int, stated: bool | None
) -> list[int]:
    """The places where further tables start. Each row has a cell for each of the `columns`' numbers."""
    is_searched = len(columns) >= _FEWEST_COLUMNS and len(columns) * height <= MOST_CELLS_SEARCHED
    strips = _strips(rows(), columns) if (is_searched if stated is None else stated) else []
    if stated:
        return [places.start for places in strips[1:]]
    starts, table = [], None
    for places in strips if 1 < len(strips) <= _MOST_STRIPS else ():
        cut = ((number, cells[places]) for number, cells in rows())
        if not (filled := [row for row in cut if any(map(_text, row[1]))]):
            continue
        strip = _Strip(filled)
        if table and _is_another_table(table, strip):
            starts.append(places.start)
            table = strip
        table = table or strip
        table.last_row = max(table.last_row, strip.last_row)
    return starts


def _strips(rows: Iterable[NumberedCells], columns: Sequence[int]) -> list[slice]:
    """The runs of places between the columns that are empty but for titles and notes."""
    used: set[int] = set()
    for _, cells in rows:
        if count_filled(cells) > 1:
            used.update(place for place, cell in enumerate(cells) if cell != "")
        if len(used) == len(columns):
            return []
    runs = groupby(enumerate(sorted(used)), lambda pair: columns[pair[1]] - pair[0])
    return [slice(run[0][1], run[-1][1] + 1) for run in (list(run) for _, run in runs)]
