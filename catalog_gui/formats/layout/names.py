"""The names and descriptions of columns, from a header of several rows."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import chain, takewhile

from catalog_gui.formats.layout.cells import Row, count_filled, number_the_columns
from catalog_gui.formats.layout.vocabulary import LINKING_WORDS, is_made_up_name

_SPANS_FOR_A_WRAP = 2  # Where one name in so many stands over a single column, the row wraps names.
_FILLERS = (".", "-", "..")  # Some tools write these into the cells that a merged one covers.


def is_complete(names: Row, others: Sequence[Row]) -> bool:
    """Whether a row gives a name of its own to every column that any of the rows names."""
    named = {place for place, cell in enumerate(names) if cell.strip()}
    covered = all(place in named for row in others for place, cell in enumerate(row) if cell.strip())
    return covered and len({names[place].strip() for place in named}) == len(named)


def joined_names(rows: Sequence[Row], merged: Sequence[Sequence[Sequence[int]]] = ()) -> tuple[str, ...]:
    """A group's name reaches right, over the names below it, until its own or a higher row has another.

    `merged` has, for each row, the columns under each of its merged cells. Those reach further only over
    names that repeat, as where a column was added later.
    """
    if len(rows) == 1:
        return tuple(rows[0])
    columns = _columns(rows)
    known = merged or [()] * len(rows)
    tops = [level for level, spans in enumerate(known) if not spans and _has_tops_of_names(rows[level:])]
    for level, spans in enumerate(known):
        _spread(columns, level, spans)
        are_plain = not spans and level > max(tops, default=-1) and not _wraps_names(columns, level)
        _spread(columns, level, _groups(columns, level, {*chain(*spans)}, are_plain=are_plain))
    return tuple(map(_joined, columns))


def _has_tops_of_names(rows: Sequence[Row]) -> bool:
    """Of the first row. Tall names that end level leave gaps beside their tops, and have no groups above."""
    return 2 * count_filled(rows[0]) <= max(map(count_filled, rows)) and _wraps_names(_columns(rows), 0)


def _spread(columns: list[list[str]], level: int, spans: Sequence[Sequence[int]]) -> None:
    for first, *others in spans:
        for place in others:
            columns[place][level] = columns[place][level] or columns[first][level]


def _spans(columns: list[list[str]], level: int) -> list[list[int]]:
    """The columns under each of a row's words, were they the names of groups."""
    spans: list[list[int]] = [[]]
    for place, cells in enumerate(columns):
        if not any(cells):
            continue
        # After an empty column, the first column's name opens another table, and is in no group.
        is_key_again = place > 1 and cells == columns[0] and not any(columns[place - 1])
        has_below = any(cells[level + 1 :]) and not is_key_again
        if cells[level] or not has_below or (spans[-1] and cells[:level] != columns[spans[-1][0]][:level]):
            spans.append([place] if cells[level] and has_below else [])
        elif spans[-1]:
            spans[-1].append(place)
    return list(filter(None, spans))


def _wraps_names(columns: list[list[str]], level: int) -> bool:
    """Many of its words stand over a single column. The last may just have none after it."""
    spans = _spans(columns, level)
    spans = spans[:-1] if spans[1:] and len(spans[-1]) > 1 else spans
    return sum(len(span) == 1 for span in spans) * _SPANS_FOR_A_WRAP >= len(spans) > 0


def _groups(
    columns: list[list[str]], level: int, merged: Container[int], *, are_plain: bool
) -> list[list[int]]:
    """Unless it is plain that the row has groups, they are known by names that repeat below them."""
    below = [_joined(cells[level + 1 :]) for cells in columns]
    repeated = {name for name, count in Counter(below).items() if count > 1}
    return [
        [span[0], *takewhile(lambda place: below[place] in repeated, span[1:])] if span[0] in merged else span
        for span in _spans(columns, level)
        if are_plain or any(below[place] in repeated for place in span)
    ]


def stacked_texts(rows: Sequence[Row]) -> tuple[str, ...]:
    return tuple(map(_joined, _columns(rows)))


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
