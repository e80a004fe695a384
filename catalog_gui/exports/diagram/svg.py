"""A diagram as SVG. Names are text elements, so they can be searched and edited, and are never markup."""

from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from catalog_gui.exports.diagram import placing
from catalog_gui.exports.diagram.content import HEAD_ROW, Box, Diagram
from catalog_gui.exports.diagram.placing import (
    HEAD,
    PADDING,
    ROW,
    Placed,
    Point,
    box_size,
    fitted,
    text_width,
)
from catalog_gui.exports.text import visible

_MARGIN, _HEADING, _LEGEND = 28, 56, 36
_HEADING_SIZE = 20
_FONTS = "'Segoe UI', 'Helvetica Neue', Arial, sans-serif"
_TOE, _SPREAD, _LOOP = 10, 5, 26  # The length and half the width of a crow's foot, and a loop's reach.
_RADIUS = 6


class Inks(NamedTuple):
    paper: str
    box: str
    head: str
    border: str
    text: str
    muted: str
    accent: str
    warning: str


LIGHT = Inks("#ffffff", "#ffffff", "#e4edfb", "#b9c5d6", "#1c2430", "#5f6b7a", "#1f66d1", "#a85f00")
DARK = Inks("#1a1d23", "#23272e", "#2a4266", "#4a5568", "#e4e8ee", "#98a3b3", "#6ea8ff", "#f0b04a")


class Picture(NamedTuple):
    svg: bytes
    areas: dict[str, tuple[float, float, int, int]]  # Each dataset's box: left, top, width and height.


def picture(layout: Placed, inks: Inks, *, titled: bool = True) -> Picture:
    diagram, (inner_width, inner_height) = layout.diagram, layout.size
    legend, legend_width = _legend(diagram, inks)
    title = fitted(diagram.title, placing.SMALL_SIZE)
    heading_width = max(text_width(title, _HEADING_SIZE), text_width(diagram.caption, placing.ROW_SIZE))
    width = max(inner_width, legend_width, heading_width * titled) + 2 * _MARGIN
    left, top = (width - inner_width) / 2, _MARGIN + _HEADING * titled
    height = top + inner_height + _LEGEND + _MARGIN / 2
    heading = (
        _text(title, _MARGIN, _MARGIN + 14, _HEADING_SIZE, inks.text, 'font-weight="bold"'),
        _text(diagram.caption, _MARGIN, _MARGIN + 34, placing.ROW_SIZE, inks.muted),
    )
    parts = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="{_FONTS}">',
        f"<title>{_escaped(diagram.title)}</title>",
        f'<rect width="{width:.0f}" height="{height:.0f}" fill="{inks.paper}"/>',
        *(heading if titled else ()),
        f'<g transform="translate({left:.1f} {top})">',
        *(_connector(layout, number, inks) for number in range(len(diagram.connectors))),
        *(
            part
            for box, at in zip(diagram.boxes, layout.corners, strict=True)
            for part in _box(box, at, inks)
        ),
        f'</g><g transform="translate({_MARGIN} {height - _MARGIN * 0.75:.0f})">{legend}</g></svg>',
    )
    areas = {
        box.dataset: (left + x, top + y, *box_size(box))
        for box, (x, y) in zip(diagram.boxes, layout.corners, strict=True)
    }
    return Picture("\n".join(parts).encode(), areas)


def _escaped(text: str) -> str:
    return escape(visible(text), quote=False)


def _text(text: str, x: float, y: float, size: float, ink: str, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{ink}" {more}>{_escaped(text)}</text>'


def _stroke(path: str, ink: str, *, dashed: bool = False) -> str:
    dashes = ' stroke-dasharray="7 3"' if dashed else ""
    return f'<path d="{path}" fill="none" stroke="{ink}" stroke-width="1.4"{dashes}/>'


def _key_mark(x: float, y: float, ink: str) -> str:
    ring = f'<circle cx="{x + 2.5:.1f}" cy="{y:.1f}" r="2.5" fill="none" stroke="{ink}" stroke-width="1.4"/>'
    return ring + _stroke(f"M{x + 5:.1f} {y:.1f}h6.5v3m-3 0v-3", ink)


def _box(box: Box, corner: Point, inks: Inks) -> Iterator[str]:
    width, height = box_size(box)
    head, title = (inks.accent, inks.paper) if box.is_focus else (inks.head, inks.text)
    outline = f'<rect width="{width}" height="{height}" rx="{_RADIUS}"'
    yield f'<g transform="translate({corner[0]:.1f} {corner[1]:.1f})">{outline} fill="{inks.box}"/>'
    yield f'<rect width="{width}" height="{HEAD}" rx="{_RADIUS}" fill="{head}"/>'
    if box.rows:
        yield f'<rect y="{_RADIUS}" width="{width}" height="{HEAD - _RADIUS}" fill="{head}"/>'
    yield f'{outline} fill="none" stroke="{inks.accent if box.is_focus else inks.border}"/>'
    name = fitted(box.title, placing.TITLE_SIZE)
    yield _text(name, PADDING, HEAD - 9, placing.TITLE_SIZE, title, 'font-weight="bold"')
    for place, row in enumerate(box.rows):
        middle = HEAD + ROW * (place + 0.5)
        if row.is_key:
            yield _key_mark(PADDING, middle, inks.accent)
        name = fitted(row.field, placing.ROW_SIZE)
        yield _text(name, PADDING + placing.KEY_MARK, middle + 4.5, placing.ROW_SIZE, inks.text)
        if row.warning:
            at = width - PADDING, middle + 4
            yield _text(row.warning, *at, placing.SMALL_SIZE, inks.warning, 'text-anchor="end"')
    yield (
        _text(box.footer, PADDING, height - 7, placing.SMALL_SIZE, inks.muted) if box.footer else ""
    ) + "</g>"


def _connector(layout: Placed, number: int, inks: Inks) -> str:
    connector, curve = layout.diagram.connectors[number], layout.curves[number]

    def edge_of(end: tuple[int, int], is_right: bool) -> Point:
        (x, y), (width, _) = layout.corners[end[0]], box_size(layout.diagram.boxes[end[0]])
        return x + width * is_right, y + (HEAD / 2 if end[1] == HEAD_ROW else HEAD + ROW * (end[1] + 0.5))

    start, end = edge_of(connector.child, True), edge_of(connector.parent, not curve)
    if not curve:
        end = end if end != start else (end[0], end[1] - HEAD / 2 + _RADIUS / 2)
        curve = (start, (start[0] + _LOOP, start[1]), (end[0] + _LOOP, end[1]), end)
    # It leaves from the tip of the crow's foot.
    tip = start[0] + _TOE, start[1]
    controls = [(max(curve[1][0], tip[0] + _TOE), tip[1]), *curve[2:-1], end]
    path = f"M{tip[0]:.1f} {tip[1]:.1f}C" + " ".join(f"{x:.1f} {y:.1f}" for x, y in controls)
    ink = inks.warning if connector.has_orphans else inks.muted
    return _stroke(path, ink, dashed=not connector.is_settled) + _foot(start, ink, connector.is_to_one)


def _foot(at: Point, ink: str, is_to_one: bool = False) -> str:
    toes = "" if is_to_one else f"l{-_TOE} {-_SPREAD}m0 {2 * _SPREAD}l{_TOE} {-_SPREAD}"
    return _stroke(f"M{at[0]:.1f} {at[1]:.1f}h{_TOE}{toes}", ink)


def _legend(diagram: Diagram, inks: Inks) -> tuple[str, float]:
    """Of the marks that occur, and its width."""
    line, connectors = "M0 0h24", diagram.connectors
    entries = {
        "primary key": _key_mark(10, 0, inks.accent)
        * any(row.is_key for box in diagram.boxes for row in box.rows),
        "many rows to one": _foot((0, 0), inks.muted) + _stroke(line, inks.muted),
        "confirmed": _stroke(line, inks.muted) * any(each.is_settled for each in connectors),
        "likely": _stroke(line, inks.muted, dashed=True) * any(not each.is_settled for each in connectors),
        "some rows have no match": _stroke(line, inks.warning) * any(each.has_orphans for each in connectors),
    }
    parts, x = [], 0.0
    for label, mark in entries.items():
        if mark:
            text = _text(label, 30, 4, placing.SMALL_SIZE, inks.muted)
            parts.append(f'<g transform="translate({x:.0f} 0)">{mark}{text}</g>')
            x += 44 + text_width(label, placing.SMALL_SIZE)
    return "".join(parts), x
