"""The names and descriptions of columns, from a header of several rows."""

from collections import Counter
from collections.abc import Sequence

from catalog_gui.formats.layout.cells import Row, count_filled, number_the_columns
from catalog_gui.formats.layout.vocabulary import LINKING_WORDS, is_made_up_name

_SPANS_FOR_A_WRAP = 2  # Where one name in so many stands over a single column, the row wraps names.
_FILLERS = (".", "-", "..")  # Some tools write these into the cells that a merged one covers.


def is_complete(names: Row, others: Sequence[Row]) -> bool:
    """Whether a row gives a name of its own to every column that any of the rows names."""
    named = {place for place, cell in enumerate(names) if cell.strip()}
    covered = all(place in named for row in others for place, cell in enumerate(row) if cell.strip())
    return covered and len({names[place].strip() for place in named}) == len(named)


def joined_names(rows: Sequence[Row]) -> tuple[str, ...]:
    """A group's name reaches right, over the names below it, until its own or a higher row has another."""
    if len(rows) == 1:
        return tuple(rows[0])
    columns = _columns(rows)
    for level in range(len(rows) - 1):
        for span in _spans(columns, level):
            for place in span:
                columns[place][level] = columns[span[0]][level]
    return tuple(map(_joined, columns))


def _spans(columns: list[list[str]], level: int) -> list[list[int]]:
    """The columns under each group's name. Words that are only the top of a wrapped name have none."""
    spans: list[list[int]] = [[]]
    for place, cells in enumerate(columns):
        if not any(cells):
            continue
        has_below = any(cells[level + 1 :])
        if cells[level] or not has_below or (spans[-1] and cells[:level] != columns[spans[-1][0]][:level]):
            spans.append([place] if cells[level] and has_below else [])
        elif spans[-1]:
            spans[-1].append(place)
    spans = list(filter(None, spans))
    if sum(len(span) == 1 for span in spans) * _SPANS_FOR_A_WRAP < len(spans):
        return spans
    below = Counter(_joined(cells[level + 1 :]) for cells in columns)
    return [span for span in spans if any(below[_joined(columns[n][level + 1 :])] > 1 for n in span)]


def stacked_texts(rows: Sequence[Row]) -> tuple[str, ...]:
    return tuple(map(_joined, _columns(rows)))


def are_groups(upper: Sequence[Row], names: Row) -> bool:
    """Whether the rows above add nothing that a name needs: they are few, and the names are all there."""
    are_few = all(count_filled(row) < count_filled(names) for row in upper)
    return are_few and is_complete(names, upper) and not any(map(breaks_off, upper[-1]))


def are_made_up(row: Row) -> bool:
    """A tool that missed the header wrote `Column1` or `0` over it."""
    return all(map(is_made_up_name, row)) or (row[0] == "0" and number_the_columns(row))


def breaks_off(cell: str) -> bool:
    """`Number of`, or `(millions`: the name goes on in the row below."""
    return cell.count("(") > cell.count(")") or cell.rpartition(" ")[2].lower() in LINKING_WORDS


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    places = range(max(map(len, rows), default=0))
    columns = [[row[place].strip() if place < len(row) else "" for row in rows] for place in places]
    return [["" if cell in _FILLERS else cell for cell in cells] for cells in columns]


def _joined(parts: Sequence[str]) -> str:
    """A cell that is merged down may come once for each row."""
    return " ".join(dict.fromkeys(filter(None, parts)))
