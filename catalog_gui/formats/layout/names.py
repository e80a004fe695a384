"""The names and descriptions of columns, from a header of several rows."""

from collections.abc import Sequence

from catalog_gui.formats.layout.cells import Row, count_filled


def is_complete(names: Row, others: Sequence[Row]) -> bool:
    """Whether a row gives a name of its own to every column that any of the rows names."""
    named = {place for place, cell in enumerate(names) if cell.strip()}
    covered = all(place in named for row in others for place, cell in enumerate(row) if cell.strip())
    return covered and len({names[place].strip() for place in named}) == len(named)


def joined_names(rows: Sequence[Row]) -> tuple[str, ...]:
    """A group's name reaches to the right, over the names below it, until its own or a higher row has another."""
    if len(rows) == 1:
        return tuple(rows[0])
    groups = [""] * len(rows)
    names = []
    for cells in _columns(rows):
        filled = [level for level, cell in enumerate(cells) if cell]
        if not filled:
            names.append("")
            continue
        top, bottom = filled[0], filled[-1]
        groups[top:] = [*cells[top:bottom], *[""] * (len(rows) - bottom)]
        names.append(_joined([*groups, cells[bottom]]))
    return tuple(names)


def stacked_texts(rows: Sequence[Row]) -> tuple[str, ...]:
    return tuple(map(_joined, _columns(rows)))


def are_groups(upper: Sequence[Row], names: Row) -> bool:
    """Whether the rows above add nothing that a name needs: they are few, and the names are all there."""
    return is_complete(names, upper) and all(count_filled(row) < count_filled(names) for row in upper)


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    places = range(max(map(len, rows), default=0))
    return [[row[place].strip() if place < len(row) else "" for row in rows] for place in places]


def _joined(parts: Sequence[str]) -> str:
    """A cell that is merged down may come once for each row."""
    return " ".join(dict.fromkeys(filter(None, parts)))
