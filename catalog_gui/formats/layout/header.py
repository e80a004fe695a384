"""A table's header: everything between its titles and its first row of data, however many rows."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    COMMENT_MARKS,
    Body,
    CellKind,
    Row,
    count_filled,
    filled_places,
    first_filled,
    is_datum,
    kind_of,
    numbers_the_models,
    trimmed,
)
from catalog_gui.formats.layout.first_row import Heading, RowRole, role_of
from catalog_gui.formats.layout.lower_rows import HeaderPart, LowerRow, holds_json, lower_rows
from catalog_gui.formats.layout.merges import Merge
from catalog_gui.formats.layout.names import is_complete, joined_names, stacked_texts
from catalog_gui.formats.layout.opening import Top
from catalog_gui.formats.layout.vocabulary import (
    LINKING_WORDS,
    is_a_time_name,
    is_byline,
    is_missing_word,
    is_unnamed,
    is_usual_name,
)
from catalog_gui.model.settings import Placement

TOP_ROWS = 400  # How far down a header is looked for.
_PLAIN_ROWS = 6
_LONGEST_GROUP_WORDS = 15

_W3C_NAMES = "#Fields:"
_COMMENTED_NAMES = re.compile(r"(?i)(?:#+|%|//) ?(?P<directive>(?:fields|columns):? )?\s*(?P<names>.*)").match


class Header(NamedTuple):
    skip_rows: int  # Rows above it, empty ones included.
    header_rows: int  # 0 when the table has none.
    names: tuple[str, ...] = ()  # As written; joined where several rows name a column.
    descriptions: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()  # Of the rules that fired. Empty for a plain first row of names.
    is_open: bool = False  # The first row of data may instead be the header, or a part of it.

    @property
    def end(self) -> int:
        return self.skip_rows + self.header_rows


def find_header(rows: Sequence[Row], stated: Placement, merged: Sequence[Merge] | None = None) -> Header:
    """`rows` may differ in length, and start below any stated to be skipped. Only a sheet has `merged`."""
    if not stated.says_where and _starts_plainly(rows):
        return Header(0, 1, tuple(rows[0]))
    top, may_rise = Top(rows, merged), stated.skip_rows is None
    start = top.opening() if may_rise else next(iter(top.filled_from(0)), len(rows))
    if start >= len(rows) or not any(top.grid[start]) or stated.header is False or stated.header_rows == 0:
        return Header(start, 0)
    if stated.header_rows:
        return _header(top, start, min(start + stated.header_rows, len(rows)), lower_rows(top, start), [])
    if stated.header:
        return _header_around(top, start, [], may_rise=may_rise)
    if may_rise and any(row[0].startswith(_W3C_NAMES) for row in top.grid[: start + 1] if row):
        start = next((at for at in top.filled_from(start) if not top.grid[at][0].startswith("#")), start)
        if named := _header_in_comment(top, start - 1, len(top.grid[start])):
            return named
    if top.merges.opens_a_header(start):
        return _header_around(top, start, ["merged names"], may_rise=may_rise)
    rule = role_of(top.heading(start))
    if rule.verdict is RowRole.NAMES:
        return _header_around(top, start, [rule.reason], may_rise=may_rise)
    if may_rise and (above := _header_above_record(top, start)):
        return above
    may_be_names = rule.verdict is RowRole.OPEN and not top.heading(start).is_private
    if may_be_names and any(row.part is not HeaderPart.OPEN for row in lower_rows(top, start)):
        return _header_around(top, start, [], may_rise=may_rise)
    while may_rise and start and _is_a_sparse_record(top, start - 1):
        start -= 1
    reasons = dict.fromkeys([*(why for at, why in top.skipped.items() if at < start), rule.reason])
    return Header(start, 0, reasons=tuple(reasons), is_open=rule.verdict is RowRole.OPEN)


def _starts_plainly(rows: Sequence[Row]) -> bool:
    """The usual file, told cheaply: a full row of names, then full rows with figures or dates."""
    if len(rows) < 2 or not (needed := _figures_needed(tuple(rows[0]))):
        return False
    width, second, middle = len(rows[0]), rows[1], rows[len(rows) // 2]
    records = [middle, *rows[1:_PLAIN_ROWS]]
    if (
        not all(len(row) == width and row[0] for row in records)
        or second[0][0].isdigit() != middle[0][0].isdigit()
    ):
        return False
    for place, cell in enumerate(second):
        if cell[-1:].isdigit() and kind_of(cell) in (CellKind.NUMBER, CellKind.DATE):
            # Two columns may be details, as long as their values differ in kind.
            needed -= width > 2 or all(row[place][-1:].isdigit() for row in records)
            if not needed:
                return True
    return False


@lru_cache(maxsize=256)
def _figures_needed(cells: tuple[str, ...]) -> int:
    """How many columns of figures prove these cells to be names, or 0 if they are no plain row of words."""
    names = trimmed(cells)
    words = names[1:] if len(names) > 2 and not names[0] else names  # pandas leaves its index unnamed.
    if len(set(names)) < max(len(names), 2) or names[0].startswith(COMMENT_MARKS) or names[0].endswith(":"):
        return 0
    if any(kind_of(word) is not CellKind.TEXT or is_missing_word(word) for word in words):
        return 0
    usual = sum(map(is_usual_name, words))
    return 1 if usual > any(" " in word for word in words) else 2


def _header_around(top: Top, start: int, reasons: list[str], *, may_rise: bool) -> Header:
    lower = lower_rows(top, start)
    reasons += [row.reason for row in lower]
    sure = [row for row in lower if row.part is not HeaderPart.OPEN]
    end = 1 + (sure[-1].at if sure else start)
    while may_rise and (above := top.group_row_above(start, end)) is not None:
        start = above
        reasons.append("names of groups")
    return _header(top, start, end, sure, reasons)._replace(is_open=len(sure) < len(lower))


def _header_above_record(top: Top, start: int) -> Header | None:
    """Names that looked like a title, as they are few or stand in a comment."""
    above = next((at for at in reversed(range(start)) if any(top.grid[at])), None)
    if above is None:
        return None
    row, body = top.grid[above], Body([top.grid[start], *top.heading(start).body.rows])
    if row[0].startswith(COMMENT_MARKS):
        return _header_in_comment(top, above, width=len(top.grid[start]))
    labels = Heading(row, body).labels
    if start - above > 2 or first_filled(row).endswith(":") or not set(filled_places(row)) <= set(body.used):
        return None
    is_beside_a_corner = start - above == 1 and not row[0] and filled_places(row) == body.used[1:]
    are_names = all(map(is_usual_name, filter(None, row))) or list(row) == ["", "0"]  # As pandas writes.
    if is_beside_a_corner and 0 in body.used and are_names:
        return _header_around(top, above, ["usual names beside an empty corner"], may_rise=True)
    # People add columns of workings to an export, and give them no names.
    are_usual = 2 * sum(map(is_usual_name, row)) > count_filled(row) > 2
    if not labels or labels[-1] == body.used[0] or (2 * len(labels) < len(body.typed) and not are_usual):
        return None
    return _header_around(top, above, ["words over figures or dates"], may_rise=True)


def _is_a_sparse_record(top: Top, index: int) -> bool:
    """`Ann,,` over `Bob,41,York` is no title: it has the rows' cells, and its words are like theirs."""
    row, body = top.grid[index], top.heading(index).body
    if not any(row) or len(row) != body.width or body.strangers(row) or row[0].startswith(COMMENT_MARKS):
        return False
    if count_filled(row) == 1 and (row[0].endswith(":") or top.merges.across(index)):
        return False
    return all(
        len(cell.split()) <= max((len(value.split()) for value in body.values(place)), default=0)
        for place, cell in enumerate(row)
    )


def _header_in_comment(top: Top, last: int, width: int) -> Header | None:
    """W3C's `#Fields: date time` in any comment, or NumPy's `# x y` in the last that has words."""
    worded = next((at for at in range(last, -1, -1) if any(map(str.isalnum, "".join(top.grid[at])))), last)
    for index in reversed(range(last + 1)):
        found = _COMMENTED_NAMES(" ".join(top.written[index]).strip())
        if found and len(names := found["names"].split()) == width > 1:  # noqa: SIM102
            if found["directive"] or (index == worded and _are_no_sentence(names)):
                return Header(index, last + 1 - index, tuple(names), reasons=("names in a comment",))
    return None


def _are_no_sentence(words: list[str]) -> bool:
    if not LINKING_WORDS.isdisjoint(words) or any(map(is_datum, words)) or words[0].endswith(":"):
        return False
    return any(len(word) == 1 or is_usual_name(word) or "_" in word or "(" in word for word in words)


def _header(top: Top, start: int, end: int, lower: list[LowerRow], reasons: list[str]) -> Header:
    parts = {at: HeaderPart.NAMES for at in range(start, end) if any(top.grid[at])}
    if reasons and _are_details_above_names([top.grid[at] for at in parts]):
        return _header(top, end - 1, end, [], [*reasons, "details of each series above their names"])
    parts |= {row.at: row.part for row in lower if start < row.at < end and row.part is not HeaderPart.OPEN}
    if reasons and (_names_nothing(top.grid[start]) or _is_no_group([top.grid[at] for at in parts])):
        wide = (at for at in parts if at > start and count_filled(top.grid[at]) > 1)
        if parts.get(below := next(wide, end)) is HeaderPart.NAMES:
            return _header(top, below, end, lower, [*reasons, "a title"])
    last_name = max(at for at, part in parts.items() if part is HeaderPart.NAMES)
    naming, describing = (
        [
            top.written[at] if len(parts) == 1 else _without_copies(top, at)
            for at in parts
            if parts[at] is wanted
        ]
        for wanted in (HeaderPart.NAMES, HeaderPart.DESCRIPTIONS)
    )
    is_broken = any(
        holds_json(top.grid[at])
        or parts[at] is HeaderPart.DETAILS
        or (at < last_name and parts[at] is not HeaderPart.NAMES)
        for at in parts
    )
    spans = [_spans_in_use(top, at, end) for at in parts if parts[at] is HeaderPart.NAMES]
    if len(naming) > 1 and _is_explained(naming, is_broken):
        naming, describing, spans = naming[:1], naming[1:] + describing, spans[:1]
    elif describing and not is_complete(joined_names(naming, spans), describing):
        naming, describing, spans = naming + describing, [], spans + [[] for _ in describing]
    names, descriptions, last = joined_names(naming, spans), stacked_texts(describing), top.grid[end - 1]
    are_full = len(parts) > 2 and all(all(top.grid[at]) for at in parts if at < end - 1)
    if are_full and filled_places(last) == (0,) and is_a_time_name(last[0]):
        # pandas ends a header so. The first cells above it say what the other columns' names are.
        names, descriptions = (last[0], *names[1:]), ("", *descriptions[1:])
    skipped = (reason for at, reason in top.skipped.items() if at < start)
    why = () if end == 1 else tuple(dict.fromkeys([*skipped, *reasons]))
    return Header(start, end - start, names, descriptions, why)


def _spans_in_use(top: Top, index: int, end: int) -> list[list[int]]:
    """The columns under each merged cell of a row, but for empty ones, which only make it wider."""
    if not (spans := top.merges.across(index)):
        return []
    below = Counter(place for row in top.grid[end:] for place in filled_places(row))
    used = {place for row in top.grid[index:end] for place in filled_places(row)}
    used.update(place for place, count in below.items() if count > 1)  # One cell may be a note.
    return [[place for place in span if place in used] for span in spans]


def _names_nothing(row: Row) -> bool:
    """A byline, a title that is merged over all the columns, or one that pandas took for the header."""
    is_merged = len(row) > 2 and len(set(row)) == 1
    return is_merged or bool(is_byline(first_filled(row))) or all(map(is_unnamed, row[1:] or [""]))


def _is_no_group(rows: Sequence[Row]) -> bool:
    """The first row has bare numbers over a full set of names, or is a term with a long text beside it."""
    cells = list(filter(None, rows[0]))
    if all(kind_of(cell) is CellKind.NUMBER for cell in cells):
        return len(cells) < count_filled(rows[-1]) and is_complete(rows[-1], rows)
    is_narrow = len(cells) == 2 and max(map(count_filled, rows)) > 2 * len(cells)
    return is_narrow and len(cells[0].split()) <= 2 and len(cells[1].split()) > _LONGEST_GROUP_WORDS


def _are_details_above_names(rows: Sequence[Row]) -> bool:
    """`Key,RWTC` over `Date,Spot price in dollars`: only the last row says what the first column holds."""
    *upper, last = rows
    if len(upper) < 2 or not is_usual_name(last[0]) or not is_complete(last, upper):
        return False
    are_prompts = all(row[0] for row in upper) and not is_usual_name(upper[-1][0])
    return are_prompts and all(cell.count(" ") > 1 for cell in last[1:] if cell)


def _without_copies(top: Top, index: int) -> Row:
    """The grid has only the first columns of a very wide row."""
    return [*top.grid[index], *top.written[index][len(top.grid[index]) :]]


def _is_explained(rows: Sequence[Row], is_broken: bool) -> bool:
    """Whether the first row has the names, and those below say what they mean, as a survey's questions do.

    A header `is_broken` where units, details or ids stand between its rows of words, or below them.
    """
    if numbers_the_models(rows[0]) or not is_complete(rows[0], [["", *row[1:]] for row in rows[1:]]):
        return False
    texts = [cell for row in rows[1:] for cell in row if cell]
    are_phrases = 2 * sum(" " in text for text in texts) >= len(texts)
    return is_broken or (are_phrases and not any(" " in name for name in rows[0]))
