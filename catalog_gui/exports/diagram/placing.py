"""Where the boxes and lines go. Graphviz is given sizes and numbers only, never a name."""

from collections import Counter
from collections.abc import Generator
from functools import partial
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from catalog_gui.content.jobs import WORKERS
from catalog_gui.exports.diagram.content import Box, Diagram
from catalog_gui.model.progress import Progress

Point = tuple[float, float]

TITLE_SIZE, ROW_SIZE, SMALL_SIZE = 15, 13, 11
HEAD, ROW, FOOT, PADDING, KEY_MARK = 28, 20, 20, 10, 16
_WIDEST_TEXT = 260
_SLIDE = 16 / 9
_STAGGERS = (1, 2, 3, 4)  # Over how many ranks the many neighbours of one dataset may spread.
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
    if not diagram.boxes:
        return Placed(diagram, (0, 0), (), ())
    return (yield from WORKERS.run(partial(_best_for_a_slide, diagram), _STEP))


def _best_for_a_slide(diagram: Diagram) -> Generator[Progress, None, Placed]:
    best = _by_graphviz(diagram, _STAGGERS[0])
    for stagger in _STAGGERS[1:]:
        if best.size[0] >= _SLIDE * best.size[1]:
            break
        yield _STEP
        other = _by_graphviz(diagram, stagger)
        if _slide_width(other) * _WORTH_LONGER_LINES < _slide_width(best):
            best = other
    return best


def _slide_width(layout: Placed) -> float:
    return max(layout.size[0], _SLIDE * layout.size[1])


def _foot(box: Box) -> int:
    return FOOT if box.footer else PADDING // 2


def _by_graphviz(diagram: Diagram, stagger: int) -> Placed:
    from pygraphviz import AGraph

    graph = AGraph(string=_dot(diagram, stagger))
    graph.layout(prog="dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(","))
        return x - left, top - y

    corners = []
    for number, box in enumerate(diagram.boxes):
        (x, y), (width, height) = point(graph.get_node(number).attr["pos"]), box_size(box)
        corners.append((x - width / 2, y - height / 2))
    curves = {int(edge.attr["id"]): tuple(map(point, edge.attr["pos"].split())) for edge in graph.edges()}
    ordered = (curves.get(number, ()) for number in range(len(diagram.connectors)))
    return Placed(diagram, (right - left, top - bottom), tuple(corners), tuple(ordered))


def _dot(diagram: Diagram, stagger: int) -> str:
    lines = [
        "digraph { rankdir=LR; nodesep=0.22; ranksep=0.75; pack=24; node [shape=plain]; edge [dir=none];"
    ]
    for number, box in enumerate(diagram.boxes):
        width, _ = box_size(box)
        heights = {"head": HEAD, **{f"r{place}": ROW for place in range(len(box.rows))}, "foot": _foot(box)}
        cells = "".join(
            f'<tr><td port="{port}" width="{width}" height="{height}" fixedsize="true"></td></tr>'
            for port, height in heights.items()
        )
        lines.append(f'{number} [label=<<table border="0" cellspacing="0" cellpadding="0">{cells}</table>>];')
    between = {n: each for n, each in enumerate(diagram.connectors) if each.child[0] != each.parent[0]}
    degrees = Counter(end[0] for each in between.values() for end in (each.child, each.parent))
    turns: Counter[int] = Counter()
    for number, ((child, row), (parent, parent_row), *_) in between.items():
        hub = max(child, parent, key=lambda box: degrees[box])
        turns[hub] += 1
        length = 1 + turns[hub] % stagger if degrees[hub] >= _MANY_NEIGHBOURS else 1
        lines.append(f"{child}:r{row}:e -> {parent}:r{parent_row}:w [id={number}, minlen={length}];")
    return "\n".join([*lines, "}"])
