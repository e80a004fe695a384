"""Text whose columns are told only by where they stand on the line."""

import io
import re
from collections.abc import Sequence
from itertools import pairwise

from catalog_gui.formats.layout.cells import COMMENT_MARKS, Body, is_datum

_PROBE_LINES = 400
_FEWEST_LINES = 3
_LONGEST_LINE = 2000
_EDGE_SHARE = 8  # One line in so many, at either end, may be a title or a note.
_WIDE_GAP = re.compile(r"\S  +\S").search
_INK = re.compile("[^ ]")
LINE_END = re.compile(r"\r\n?|\n")


def column_starts(text: str) -> tuple[int, ...]:
    """Where each column begins on a line, or nothing if the text has no such columns."""
    lines = [line.rstrip() for line in LINE_END.split(text, maxsplit=_PROBE_LINES)[:-1]]
    lines = [line for line in lines if line and not line.startswith(COMMENT_MARKS)]
    aligned = [line for line in lines if _WIDE_GAP(line)]
    if len(aligned) < _FEWEST_LINES or 2 * len(aligned) < len(lines) or "\t" in text:
        return ()
    if max(map(len, aligned)) > _LONGEST_LINE:
        return ()
    edge = len(aligned) // _EDGE_SHARE
    inner = aligned[max(edge, 1) : len(aligned) - edge]
    runs = [found.span() for found in re.finditer("1+", _ink(inner))]
    everywhere = _ink(aligned)
    starts = [0]
    for (left, end), (start, right) in pairwise(runs):
        if start - end > 1 or _are_apart(inner, slice(left, end), slice(start, right)):
            # A name may be wider than its values, so the cut goes where the header has a space too.
            starts.append(max(everywhere.rfind("0", end, start), -1) + 1 or start)
    body = Body([line[a:b].strip() for a, b in pairwise([*starts, None])] for line in inner)
    return tuple(starts) if len(starts) > 1 and body.typed else ()


def split_at(text: str, starts: Sequence[int]) -> list[list[str]]:
    """One row for each line. A title, which runs across the columns, stays in one piece."""
    import pandas  # type: ignore[import-untyped,unused-ignore]  # Here, as its import is slow.

    lines = LINE_END.split(text)
    if not lines[-1]:
        lines.pop()
    crossing = re.compile("|".join(rf".{{{start - 1}}}\S\S" for start in starts[1:])).match
    is_whole = [
        not line.strip() or line.startswith(COMMENT_MARKS) or (not _WIDE_GAP(line) and crossing(line))
        for line in lines
    ]
    parted = "".join(f"{line}\n" for line, whole in zip(lines, is_whole, strict=True) if not whole)
    options = {"header": None, "dtype": object, "na_filter": False, "skip_blank_lines": False}
    frame = (
        pandas.read_fwf(io.StringIO(parted), colspecs=list(pairwise([*starts, None])), **options)
        if parted
        else None
    )
    rows = iter(() if frame is None else frame.to_numpy().tolist())
    return [
        [line.strip()] * bool(line.strip()) if whole else next(rows)
        for line, whole in zip(lines, is_whole, strict=True)
    ]


def _ink(lines: Sequence[str]) -> str:
    """A 1 for each position at which any line has a character."""
    width = max(map(len, lines))
    mask = 0
    for line in lines:
        mask |= int(_INK.sub("1", line.ljust(width)).replace(" ", "0"), 2)
    return f"{mask:0{width}b}"


def _are_apart(lines: Sequence[str], left: slice, right: slice) -> bool:
    """One space parts two columns, unless it may be the space within phrases that are equally long."""
    pairs = [(line[left].strip(), line[right].strip()) for line in lines if line[right].strip()]
    if 2 * sum(is_datum(one) or is_datum(other) for one, other in pairs) > len(pairs):
        return True
    return any(line[left].endswith(" ") and line[right].strip() for line in lines)
