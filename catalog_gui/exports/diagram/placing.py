"""Where the boxes and lines go. Graphviz is given sizes and numbers only, never a name."""

from collections import Counter
from collections.abc import Generator, Sequence
from functools import partial
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from catalog_gui.exports.diagram.content import HEAD_ROW, Box, Diagram
from catalog_gui.model.progress import Progress
from catalog_gui.model.sequences import grouped

Point = tuple[float, float]

TITLE_SIZE, ROW_SIZE, SMALL_SIZE = 15, 13, 11
HEAD, ROW, FOOT, PADDING, KEY_MARK = 28, 20, 20, 10, 16
_WIDEST_TEXT = 300
_BETWEEN_ISLANDS = 56
_SLIDE = 16 / 9
_STAGGERS = (1, 2, 3, 4)  # Over how many ranks the many neighbours of one dataset may spread.
_FEWEST_WORTH_WIDENING = 16
_MANY_NEIGHBOURS = 4
_WORTH_LONGER_LINES = 1.1  # How much larger a staggered layout must come out on a slide.
_STEP = Progress("Drawing")


class Placed(NamedTuple):
    diagram: Diagram
    size: Point
    corners: tuple[Point, ...]  # The upper left of each box.
    curves: tuple[tuple[Point, ...], ...]  # Cubic Béziers, from child to parent. Empty within one box.


def text_width(text: str, size: float) -> float:
    """No less than in the usual sans-serif fonts, since we can't know which one will show the picture."""

    def ems(letter: str) -> float:
        if letter in "ijlIft.,:;'!| ":
            return 0.36
        if letter in "mwMW@%" or east_asian_width(letter) in "WF":
            return 1.0
        return 0.0 if combining(letter) else 0.74 if letter.isupper() else 0.62

    return size * sum(map(ems, text))


def fitted(text: str, size: float) -> str:
    """On one line, and cut in the middle if it is too long for a box."""
    text = " ".join(text.split())
    keep = min(len(text), _WIDEST_TEXT)
    shown = text
    while text_width(shown, size) > _WIDEST_TEXT:
        keep -= 1
        shown = f"{text[: keep - keep // 2]}…{text[-(keep // 2) :]}"
    return shown


def box_size(box: Box) -> tuple[int, int]:
    bold = 1.12
    widths = (
        text_width(fitted(box.title, TITLE_SIZE), TITLE_SIZE) * bold,
        text_width(box.footer, SMALL_SIZE),
        *(
            KEY_MARK
            + text_width(fitted(row.field, ROW_SIZE), ROW_SIZE)
            + text_width(f"  {row.warning}", SMALL_SIZE)
            for row in box.rows
        ),
    )
    return round(max(widths)) + 2 * PADDING, HEAD + ROW * len(box.rows) + _foot(box)


def placed(diagram: Diagram) -> Generator[Progress, None, Placed]:
    """In a worker, since Graphviz keeps Python's lock while it works, which would stall the window."""
    from catalog_gui.content.jobs import WORKERS  # Here, so that the window starts without it.

    if not diagram.boxes:
        return Placed(diagram, (0, 0), (), ())
    return (yield from WORKERS.run(partial(_best_for_a_slide, diagram), _STEP))


def _foot(box: Box) -> int:
    return FOOT if box.footer else PADDING // 2 * bool(box.rows)


class _Island(NamedTuple):
    """Boxes that are joined to each other and to no others. They and their curves are known by number."""

    size: Point
    corners: dict[int, Point]
    curves: dict[int, tuple[Point, ...]]


def _best_for_a_slide(diagram: Diagram) -> Generator[Progress, None, Placed]:
    islands = []
    for boxes in _joined_groups(diagram):
        best = _by_graphviz(diagram, boxes, chosen := _STAGGERS[0])
        for stagger in _STAGGERS[1:]:
            yield _STEP
            if best.size[0] >= _SLIDE * best.size[1]:
                break
            other = _by_graphviz(diagram, boxes, stagger)
            if _slide_width(other.size) * _WORTH_LONGER_LINES < _slide_width(best.size):
                best, chosen = other, stagger
        # Steep lines run together, and the slide has room to spread them.
        if len(boxes) > _FEWEST_WORTH_WIDENING and best.size[0] < _SLIDE * best.size[1]:
            best = _by_graphviz(diagram, boxes, chosen, widened=True)
        islands.append(best)
    islands.sort(key=lambda island: -island.size[1])
    widest = max(island.size[0] for island in islands)
    shelvings = (_shelved(diagram, islands, widest * (1 + step / 8)) for step in range(8 * len(islands)))
    return min(shelvings, key=lambda layout: _slide_width(layout.size))


def _slide_width(size: Point) -> float:
    return max(size[0], _SLIDE * size[1])


def _joined_groups(diagram: Diagram) -> list[list[int]]:
    groups = list(range(len(diagram.boxes)))
    for connector in diagram.connectors:
        old, new = groups[connector.child[0]], groups[connector.parent[0]]
        groups = [new if group == old else group for group in groups]
    return list(grouped(range(len(groups)), groups.__getitem__).values())


def _shelved(diagram: Diagram, islands: Sequence[_Island], width: float) -> Placed:
    """In rows, the tallest first. Graphviz's own packing aims at a square, and leaves much of it empty."""
    corners: dict[int, Point] = {}
    curves: dict[int, tuple[Point, ...]] = {}
    left = top = right = bottom = 0.0
    for island in islands:
        if left and left + island.size[0] > width:
            left, top = 0, bottom + _BETWEEN_ISLANDS
        corners |= {number: (left + x, top + y) for number, (x, y) in island.corners.items()}
        curves |= {n: tuple((left + x, top + y) for x, y in curve) for n, curve in island.curves.items()}
        right, bottom = max(right, left + island.size[0]), max(bottom, top + island.size[1])
        left += island.size[0] + _BETWEEN_ISLANDS
    return Placed(
        diagram,
        (right, bottom),
        tuple(corners[number] for number in range(len(diagram.boxes))),
        tuple(curves.get(number, ()) for number in range(len(diagram.connectors))),
    )


def _by_graphviz(diagram: Diagram, boxes: Sequence[int], stagger: int, *, widened: bool = False) -> _Island:
    from pygraphviz import AGraph

    graph = AGraph(string=_dot(diagram, boxes, stagger))
    if widened:
        graph.graph_attr["ratio"] = 1 / _SLIDE
    graph.layout(prog="dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(","))
        return x - left, top - y

    corners = {}
    for number in boxes:
        (x, y), (width, height) = point(graph.get_node(number).attr["pos"]), box_size(diagram.boxes[number])
        corners[number] = x - width / 2, y - height / 2
    curves = {int(edge.attr["id"]): tuple(map(point, edge.attr["pos"].split())) for edge in graph.edges()}
    return _Island((right - left, top - bottom), corners, curves)


def _dot(diagram: Diagram, boxes: Sequence[int], stagger: int) -> str:
    between = {
        number: each
        for number, each in enumerate(diagram.connectors)
        if each.child[0] in boxes and each.child[0] != each.parent[0]
    }
    lines = ["digraph { rankdir=LR; nodesep=0.22; ranksep=1; node [shape=plain]; edge [dir=none];"]
    for number in boxes:
        box = diagram.boxes[number]
        width, _ = box_size(box)
        heights = {HEAD_ROW: HEAD, **dict.fromkeys(range(len(box.rows)), ROW), len(box.rows): _foot(box)}
        cells = "".join(
            f'<tr><td port="r{port}" width="{width}" height="{height}" fixedsize="true"></td></tr>'
            for port, height in heights.items()
            if height
        )
        lines.append(f'{number} [label=<<table border="0" cellspacing="0" cellpadding="0">{cells}</table>>];')
    degrees = Counter(end[0] for each in between.values() for end in (each.child, each.parent))
    turns: Counter[int] = Counter()
    for number, ((child, row), (parent, parent_row), *_) in between.items():
        hub = max(child, parent, key=lambda box: degrees[box])
        turns[hub] += 1
        length = 1 + turns[hub] % stagger if degrees[hub] >= _MANY_NEIGHBOURS else 1
        lines.append(f'{child}:"r{row}":e -> {parent}:"r{parent_row}":w [id={number}, minlen={length}];')
    return "\n".join([*lines, "}"])
