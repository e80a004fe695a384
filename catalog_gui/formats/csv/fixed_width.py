"""Text whose columns are told only by where they stand on the line."""

import io
import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from catalog_gui.formats.layout.cells import COMMENT_MARKS, FIGURES, Body, is_datum, kind_of
from catalog_gui.model.doubt import Choice, Doubt

_PROBE_LINES = 400
_FEWEST_LINES = 3
_LONGEST_LINE = 2000
_EDGE_SHARE = 8  # One line in so many, at either end, may be a title or a note.
_WIDE_GAP = re.compile(r"\S  +\S").search
_APART_SHARE = 0.75  # Of the lines. The others have a value that fills its column.
_CHANGE = re.compile(r"[0-9][^\W\d]|[^\W\d][0-9]|[a-z][A-Z]").fullmatch
_RULER = re.compile(r" *[-=]+( +[-=]+)+").fullmatch
_DRAWN_LINE = re.compile(r" *[-=_]{5,} *").fullmatch
_RULER_LINES = 20  # How far down it is looked for.
_TITLE_WORDS = 5
_INK = re.compile("[^ ]")
LINE_END = re.compile(r"\r\n?|\n")


def column_starts(text: str) -> tuple[tuple[int, ...], tuple[Doubt, ...]]:
    """Where each column begins on a line, or nothing if the text has no such columns, and what is unsure."""
    lines = [line.rstrip() for line in LINE_END.split(text, maxsplit=_PROBE_LINES)[:-1]]
    lines = [line for line in lines if line and not line.startswith(COMMENT_MARKS)]
    aligned = [line for line in lines if _WIDE_GAP(line)]
    if len(aligned) < _FEWEST_LINES or 2 * len(aligned) < len(lines) or "\t" in text:
        return (), ()
    if max(map(len, aligned)) > _LONGEST_LINE:
        return (), ()
    edge = len(aligned) // _EDGE_SHARE
    inner = aligned[max(edge, 1) : len(aligned) - edge]
    if ruled := _ruled_starts(lines, inner):
        return ruled, ()
    runs = [found.span() for found in re.finditer("1+", _ink(inner))]
    everywhere = _ink(aligned)
    above = reversed(lines[: lines.index(inner[0])])
    # A short title has no say in where the columns are.
    wide = (line for line in above if _WIDE_GAP(line) or 2 * len(line) > len(inner[0]))
    header = next(filter(is_all_names, wide), "")
    starts = [0]
    for (left, end), (start, right) in pairwise(runs):
        if start - end > 1 or _are_apart(inner, slice(left, end), slice(start, right), header):
            # A name may be wider than its values, so the cut goes where the header has a space too.
            starts.append(max(everywhere.rfind("0", end, start), -1) + 1 or start)
    unsure: list[int] = []
    for start, end in pairwise([*starts, _LONGEST_LINE]):
        cuts, open_cuts = _cuts_within(_Span.of(inner, header, start, end))
        starts += (start + cut for cut in cuts)
        unsure += (start + cut for cut in open_cuts)
    starts.sort()
    body = Body([line[a:b].strip() for a, b in pairwise([*starts, None])] for line in inner)
    if len(starts) < 2 or not body.typed:
        return (), ()
    return tuple(starts), (_ask_if_they_touch(starts, unsure, max(map(len, aligned))),) if unsure else ()


def _ruled_starts(lines: Sequence[str], inner: Sequence[str]) -> tuple[int, ...]:
    """A run of dashes under each name says where its column is, if no value crosses the gaps."""
    ruler = next(filter(_RULER, lines[:_RULER_LINES]), "")
    starts = [run.start() for run in re.finditer(r"\S+", ruler)][1:]
    is_kept = starts and not any(line[start - 1 : start].strip() for line in inner for start in starts)
    return (0, *starts) if is_kept else ()


def is_all_names(line: str) -> bool:
    return any(map(str.isalpha, line)) and not any(map(is_datum, line.split()))


class _Span(NamedTuple):
    """What no space parts on all lines: one column, or several that touch."""

    cells: list[str]  # With their spaces, and all of one length.
    names: list[tuple[int, int]]  # Where each word of the header starts and ends.

    @classmethod
    def of(cls, lines: Sequence[str], header: str, start: int, end: int) -> "_Span":
        cells = [cell for line in lines if (cell := line[start:end].rstrip())]
        width = max(map(len, cells), default=0)
        names = [word.span() for word in re.finditer(r"\S+", header[start:end])]
        return cls([cell.ljust(width) for cell in cells], names)

    def joints(self, cut: int) -> list[str]:
        """The two characters at a cut."""
        return [cell[cut - 1 : cut + 1] for cell in self.cells]

    def is_an_edge(self, cut: int) -> bool:
        """Every value ends or starts there."""
        return any(" " not in side for side in zip(*self.joints(cut), strict=True))

    def parts_figures(self, cut: int) -> bool:
        """As Fortran writes them: each ends there, and only a wide one leaves no space before it."""
        joints = self.joints(cut)
        if not all(joint[0].isdigit() for joint in joints) or len({joint[1] == " " for joint in joints}) < 2:
            return False
        sides = (
            side for cell in self.cells for side in (cell[:cut].split()[-1], "".join(cell[cut:].split()[:1]))
        )
        return all(kind_of(side) in FIGURES for side in sides)

    def parts_names(self, cut: int) -> bool:
        """Under a gap in the header, where most values are apart, or all change from letters to digits."""
        joints = self.joints(cut)
        is_apart = sum(" " in joint for joint in joints) >= _APART_SHARE * len(joints)
        return self.is_an_edge(cut) and (is_apart or all(" " in joint or _CHANGE(joint) for joint in joints))


def _cuts_within(span: _Span) -> tuple[list[int], list[int]]:
    """The places where columns touch, and those where they may."""
    if len(span.cells) < _FEWEST_LINES:
        return [], []
    width, values = len(span.cells[0]), [cell.strip() for cell in span.cells]
    cuts, unsure = list(filter(span.parts_figures, range(1, width))), []
    left = len(span.cells[0]) - len(span.cells[0].lstrip())
    is_solid = all(len(value) == width - left and " " not in value for value in values)
    for (_, end), (start, _) in pairwise(span.names):
        if start >= width or end <= left * is_solid or any(end <= cut <= start for cut in cuts):
            continue
        if found := next(filter(span.parts_names, (start, end)), None):
            cuts.append(found)
        elif is_solid and start - end > 1 and span.names[0][0] == left and span.names[-1][1] != width:
            cuts.append(start)  # Two spaces part two names, and these stand at the left of their columns.
        elif is_solid and (start - end > 1 or all(map(str.isdigit, values))):
            unsure.append(start if span.names[0][0] == left else end)
    return cuts, unsure


def _ask_if_they_touch(starts: list[int], unsure: list[int], length: int) -> Doubt:
    def choice(does: str, cuts: list[int]) -> Choice:
        return Choice.of(does, widths=tuple(end - start for start, end in pairwise([*sorted(cuts), length])))

    return Doubt(
        "touching",
        f"Does a column of {{files}} start at character {unsure[0] + 1}? The header has a space there.",
        choice("The values are parted where the names are.", starts + unsure),
        choice("They are one column.", starts),
    )


def split_at(text: str, starts: Sequence[int]) -> list[list[str]]:
    """One row for each line. A title, which runs across the columns, stays in one piece."""
    import pandas  # type: ignore[import-untyped,unused-ignore]  # Here, as its import is slow.

    lines = LINE_END.split(text)
    if not lines[-1]:
        lines.pop()
    usual = median_high(map(len, lines)) if lines else 0

    def is_a_title(line: str) -> bool:
        if _DRAWN_LINE(line):
            return True
        if len(line) == usual > starts[-1] or _WIDE_GAP(line):
            return False
        if 2 * len(line) < usual and len(line.split()) >= _TITLE_WORDS and is_all_names(line):
            return True  # Its spaces may fall on the cuts by chance.
        joints = [joint for start in starts[1:] if len(joint := line[start - 1 : start + 1].strip()) == 2]
        is_short = len(line.rstrip()) <= starts[-1]
        if joints and is_all_names(line):
            joints = [joint.strip("()") for joint in joints]
        return any(is_short or (joint.isalpha() and not _CHANGE(joint)) for joint in joints)

    is_whole = [not line.strip() or line.startswith(COMMENT_MARKS) or is_a_title(line) for line in lines]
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


def _are_apart(lines: Sequence[str], left: slice, right: slice, header: str) -> bool:
    """One space parts two columns, unless it may be the space within phrases that are equally long."""
    pairs = [(line[left].strip(), line[right].strip()) for line in lines if line[right].strip()]
    if 2 * sum(is_datum(one) or is_datum(other) for one, other in pairs) > len(pairs):
        return True
    if len(over := header[left.stop - 1 : right.start + 1].strip()) > 2 and " " not in over:
        return False  # One name stands over both, as over `New York` and `San Jose`.
    return any(line[left].endswith(" ") and line[right].strip() for line in lines)
