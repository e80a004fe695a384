"""What a diagram shows: a box for each dataset with its key columns, and a line for each join."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.keys import Join
from catalog_gui.model.wording import counted
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.wording import rate_text

MOST_BOXES = 80
_MOST_LINES = 200
_MOST_BOXES_WITH_COLUMNS = 24  # On a slide, the columns of more could not be read.
HEAD_ROW = -1  # In place of a row's number, in a box that has only its name.


class BoxRow(NamedTuple):
    field: str
    is_key: bool
    warning: str  # The match rate of a join that has orphans.


class Box(NamedTuple):
    dataset: str
    title: str
    rows: tuple[BoxRow, ...]
    footer: str
    is_focus: bool


class Connector(NamedTuple):
    """Its ends are the numbers of a box and of a row in that."""

    child: tuple[int, int]
    parent: tuple[int, int]
    is_settled: bool
    is_to_one: bool  # The child has at most one row for each of the parent's.
    has_orphans: bool


class Diagram(NamedTuple):
    title: str
    caption: str
    boxes: tuple[Box, ...]
    connectors: tuple[Connector, ...]


def diagram_of(book: KeyBook, joins: Sequence[Join], title: str, focus: str | None = None) -> Diagram:
    """Of the joins, those that are likely or better. Too many datasets give way to the most joined."""
    believed = [join for join in joins if join.standing.is_believed]
    ends = Counter(id for join in believed for id in (join.link.child, join.link.parent))
    chosen = {id for id, _ in ends.most_common(MOST_BOXES)}
    drawn = [join for join in believed if {join.link.child, join.link.parent} <= chosen][:_MOST_LINES]
    ids = list(dict.fromkeys(id for join in drawn for id in (join.link.child, join.link.parent)))
    boxes = [_box(book, book.datasets[id], drawn, id == focus) for id in ids]
    if len(boxes) > _MOST_BOXES_WITH_COLUMNS:
        boxes = [box._replace(rows=(), footer="") for box in boxes]
    numbers = {id: number for number, id in enumerate(ids)}
    places = {(box.dataset, row.field): place for box in boxes for place, row in enumerate(box.rows)}
    connectors = (
        Connector(
            (numbers[link.child], places.get((link.child, link.fields[0]), HEAD_ROW)),
            (numbers[link.parent], places.get((link.parent, link.parent_fields[0]), HEAD_ROW)),
            join.standing.is_settled,
            set(link.fields) == set(book.believed_key(link.child)),
            bool(join.match and join.match.orphans),
        )
        for join in drawn
        for link in (join.link,)
    )
    caption = f"{counted(len(ids), 'dataset')}, {counted(len(drawn), 'join')}"
    if len(drawn) < len(believed):
        caption = f"The {len(ids)} most joined of {len(ends):,} datasets"
        caption += f", with {len(drawn)} of {len(believed):,} joins"
    return Diagram(title, caption, tuple(boxes), tuple(dict.fromkeys(connectors)))


def _box(book: KeyBook, dataset: Dataset, joins: Sequence[Join], is_focus: bool) -> Box:
    key = book.believed_key(dataset.id)
    own = [join for join in joins if join.link.child == dataset.id]
    shown = {*key, *(field for join in own for field in join.link.fields)}
    shown |= {field for join in joins if join.link.parent == dataset.id for field in join.link.parent_fields}
    warnings = {
        join.link.fields[0]: rate_text(join.match) for join in own if join.match and join.match.orphans
    }
    names = [*key, *(field.name for field in dataset.fields if field.name in shown and field.name not in key)]
    others = len(dataset.fields) - len(names)
    facts = (
        counted(others, "more column") if others else "",
        "" if dataset.row_count is None else counted(dataset.row_count, "row"),
    )
    rows = tuple(BoxRow(name, name in key, warnings.get(name, "")) for name in names)
    return Box(dataset.id, dataset.name, rows, " · ".join(filter(None, facts)), is_focus)
