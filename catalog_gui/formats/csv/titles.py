"""Lines above a table that its delimiter parts only by chance: comments, and titles set off to the right."""

import re
from itertools import takewhile

from catalog_gui.formats.csv.delimiters import Rows, Syntax
from catalog_gui.formats.csv.fixed_width import is_all_names
from catalog_gui.formats.layout.header import TOP_ROWS

# Two lines or more with one deep indent, and the line below them.
_SET_OFF = re.compile(r"\s*?^( {12,})\S.*\n(?:\1\S.*\n)++\s*?^(?P<next> {,4}\S.*)", re.MULTILINE).match
_MARKED_NAME = re.compile(r"#\w+").fullmatch
_PROBE_CHARACTERS = 4000


def keep_titles_whole(rows: Rows, text: str, syntax: Syntax) -> None:
    """Makes each one cell, so that they pass neither for a table nor for its header."""
    if not rows or not text.startswith(("#", " ", "\n", "\r")):
        return
    width = len(rows[-1 - len(rows) // 8])
    for at in _comments(rows, width, syntax) or _titles_set_off(rows, text, width, syntax):
        rows[at] = [syntax.delimiter.join(rows[at]).strip()] if rows[at] else []
    _unmark_header(rows, width)


def _unmark_header(rows: Rows, width: int) -> None:
    """`#YY MM WSPD` over `#yr mo m/s`: both lines are the header, and no comments."""
    marked = list(takewhile(lambda row: len(row) == width > 2 and _MARKED_NAME(row[0]), rows[:3]))
    if len(marked) == 2 and all(is_all_names(" ".join(row)) for row in marked):
        for row in marked:
            row[0] = row[0][1:]


def _comments(rows: Rows, width: int, syntax: Syntax) -> list[int]:
    """Sentences, with spaces after their commas. One as wide as the table may hold its names."""
    block = list(takewhile(lambda row: row and row[0].startswith("#"), rows[:TOP_ROWS]))
    if syntax.delimiter == " " or len(block) == len(rows):
        return []
    last = len(block) - 1
    return [
        at
        for at, row in enumerate(block)
        if row[0].startswith("# ")
        and (len(row) != width or (at < last and any(cell.startswith(" ") for cell in row[1:])))
        and (at < last or len(row[0].split()) > 2)
    ]


def _titles_set_off(rows: Rows, text: str, width: int, syntax: Syntax) -> range:
    """Unlike the upper rows of a header, they don't have the table's cells, or they hold prompts."""
    found = _SET_OFF(text[:_PROBE_CHARACTERS])
    if not found or not is_all_names(found["next"].replace(syntax.delimiter, " ")):
        return range(0)
    above = text[: found.start("next")]
    count = above.count("\n")
    if '"' in above or (syntax.delimiter == " " and ":" not in above):
        return range(0)
    return range(count if any(any(row) and len(row) != width for row in rows[:count]) else 0)
