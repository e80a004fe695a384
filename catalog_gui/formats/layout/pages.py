"""Tells a sheet that holds a table from a cover, a list of contents, a page of notes or a form."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

from catalog_gui.formats.layout.cells import (
    FIGURES,
    Body,
    CellKind,
    Row,
    count_filled,
    filled_places,
    first_filled,
    kind_of,
    trimmed,
)
from catalog_gui.formats.layout.header import Header
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.vocabulary import (
    is_usual_name,
    names_a_cover,
    names_a_page_of_prose,
    names_contents,
    opens_caption,
)

_PROBE_ROWS = 50
_SHORT_LIST = 12
_PHRASE_WORDS = 3
_SENTENCE_WORDS = 8
_MOSTLY = 0.7
_MANY_FIGURES = 8  # Rows with one.
_ROW_OF_FIGURES = 4
_SOME = 0.2
_NEARLY_ALL = 0.8
_WIDE_ROW = 8  # Cells.
_MOST_COLUMNS_OF_CONTENTS = 4
_TABLE_NUMBER = re.compile(r"[A-Z]?[0-9]{1,2}\.[0-9]{1,2}[a-z]?").fullmatch


class _Page:
    def __init__(self, name: str, rows: Sequence[Row], header: Header) -> None:
        self.header = header
        self.top = list(map(trimmed, rows[: header.end + _PROBE_ROWS]))
        self.lines = [row for row in self.top[header.skip_rows :] if any(row)]
        self.body = Body(row for row in self.top[header.end :] if any(row))
        self.is_whole = len(rows) == len(self.top)
        lone = [first_filled(row) for row in self.top[:_SHORT_LIST] if count_filled(row) == 1]
        self.name, self.titles = name, [text for text in lone if len(text.split()) <= _PHRASE_WORDS]

    @cached_property
    def figures(self) -> int:
        """How many columns hold figures or dates in most rows."""
        body = self.body
        return sum(2 * len(body.values(place)) > len(body.rows) for place in body.typed)

    @property
    def is_one_column(self) -> bool:
        return all(count_filled(row) < 2 for row in self.lines)

    def share_with(self, words: int) -> float:
        """Of the lines, those with a cell of so many words."""
        return sum(any(len(cell.split()) >= words for cell in row) for row in self.lines) / len(self.lines)


def _is_a_lone_row(page: _Page) -> bool:
    """A row of names alone is a table with no rows yet, and a row of figures is one with no header."""
    if len(page.lines) > 1 or sum(kind_of(cell) in FIGURES for cell in page.lines[0]) >= _ROW_OF_FIGURES:
        return False
    names = [name.strip() for name in page.header.names]
    is_a_pair = count_filled(names) == 2 and not all(map(is_usual_name, names))
    return not names or is_a_pair or page.is_one_column or page.share_with(_SENTENCE_WORDS) > 0


def _is_a_jotting(page: _Page) -> bool:
    """A label with a link, say, and a lone cell or two below them."""
    if len(page.lines) > _PHRASE_WORDS or any(page.body.kind(place) in FIGURES for place in page.body.used):
        return False
    first = page.lines[0]
    return page.body.usual == 1 and count_filled(first) == 2 and not any(map(is_usual_name, first[1:]))


def _is_scattered(page: _Page) -> bool:
    return page.is_one_column and len({filled_places(row) for row in page.lines}) > 1


def _is_lines_of_text(page: _Page) -> bool:
    if not page.is_one_column:
        return False
    first = first_filled(page.lines[0])
    gaps = sum(not any(row) for row in page.top[page.header.skip_rows :])
    has_name = len(first.split()) < _PHRASE_WORDS
    has_phrases = 2 * page.share_with(_PHRASE_WORDS + 1) >= 1
    is_named_so = names_a_page_of_prose(page.name) and (page.is_whole or has_phrases)
    if is_named_so or _SHORT_LIST * gaps > 2 * len(page.lines):
        return True
    if len(page.lines) > _SHORT_LIST:
        return has_phrases and not has_name
    return not has_name or (has_phrases and not is_usual_name(first))


def _is_contents(page: _Page) -> bool:
    body = page.body
    if count_filled(page.header.names) > 2 * _MOST_COLUMNS_OF_CONTENTS:
        return False  # A checklist of annexes, with columns to fill in.
    is_numbered = 2 * sum(bool(_TABLE_NUMBER(first_filled(row))) for row in body.rows) > len(body.rows)
    is_dated = is_numbered and all(body.kind(place) is CellKind.DATE for place in body.typed - {body.used[0]})
    if page.figures > 1 and not is_dated:  # It may say when each table came out.
        return False
    if 2 * sum(any(map(opens_caption, row[:_MOST_COLUMNS_OF_CONTENTS])) for row in page.lines) > len(
        page.lines
    ):
        return not page.figures or page.body.usual <= _MOST_COLUMNS_OF_CONTENTS
    # Above a table's own caption, `Contents` is a link back to them.
    titles = map(first_filled, page.top[: page.header.skip_rows])
    is_captioned = any(opens_caption(text) or text.startswith(f"{page.name}:") for text in titles)
    is_named_so = names_contents(page.name) or (any(map(names_contents, page.titles)) and not is_captioned)
    is_worded = not page.figures or 2 * page.share_with(_PHRASE_WORDS) > 1
    return bool(is_named_so) and is_worded and page.body.usual <= _MOST_COLUMNS_OF_CONTENTS


def _ends_with_contents(page: _Page) -> bool:
    """A cover, whose last lines list the sheets under a heading that says so."""
    firsts = [first_filled(row) for row in page.top if any(row)]
    above = list(dropwhile(opens_caption, reversed(firsts)))
    return not page.figures and 0 < len(above) < len(firsts) and bool(names_contents(above[0]))


def _is_named_as_a_cover(page: _Page) -> bool:
    """A survey of plants has a sheet called Cover too, but with names over its columns, and no prose."""
    named = count_filled([name.strip() for name in page.header.names])
    is_unnamed = 2 * named <= len(page.body.used)
    is_prose = page.is_whole and not page.figures and page.share_with(_SENTENCE_WORDS) > _SOME
    return bool(names_a_cover(page.name)) and is_unnamed and is_prose


def _lists_the_tables_of_an_export(page: _Page) -> bool:
    """Apple's Numbers opens a workbook with such a sheet."""
    names = ["Numbers Sheet Name", "Numbers Table Name"]
    return any(list(filter(None, row))[:2] == names for row in page.top[:_SHORT_LIST])


def _is_a_form(page: _Page) -> bool:
    prompts = sum(first_filled(row).endswith(":") for row in page.lines)
    return page.body.usual <= 2 and 2 * prompts > len(page.lines)


def _is_notes(page: _Page) -> bool:
    """A codebook, with its usual names over two columns, is a table."""
    if page.body.usual > 2 or (page.figures and page.body.kind(page.body.used[-1]) in FIGURES):
        return False
    names = [name for name in page.header.names if name.strip()]
    if len(names) > 2 and not names_a_page_of_prose(page.name):
        return False
    if len(names) > 1 and all(map(is_usual_name, names)) and not names_a_page_of_prose(names[0]):
        return False
    if names_a_page_of_prose(page.name):
        return True
    if page.figures:
        return False
    if sum(count_filled(row) > 2 for row in page.lines) > max(_PHRASE_WORDS, _SOME * len(page.lines)):
        return False  # A grid, with headings or wrapped lines among its rows.
    lone = sum(count_filled(row) == 1 for row in page.lines)
    is_unnamed = len(names) < 2 and page.is_whole
    return (is_unnamed or lone >= _MOSTLY * len(page.lines)) and page.share_with(_SENTENCE_WORDS) > _SOME


PAGE_RULES: tuple[LayoutRule[_Page, bool], ...] = (
    LayoutRule("a lone row", _is_a_lone_row, False),
    LayoutRule("a jotting", _is_a_jotting, False),
    LayoutRule("scattered cells", _is_scattered, False),
    LayoutRule("a list of contents", _is_contents, False),
    LayoutRule("a cover", _ends_with_contents, False),
    LayoutRule("a list of contents", _lists_the_tables_of_an_export, False),
    LayoutRule("a cover", _is_named_as_a_cover, False),
    LayoutRule("lines of text", _is_lines_of_text, False),
    LayoutRule("a list of words", lambda page: page.is_one_column or len(page.lines) < 2, True),
    LayoutRule("a form", _is_a_form, False),
    LayoutRule("notes", _is_notes, False),
)


def _has_rows_like_data(page: _Page) -> bool:
    """Many labelled figures, a wide row, a codebook, or a long list with no gap in it."""
    if page.is_one_column:
        is_solid = all(map(any, page.top[page.header.skip_rows :]))
        is_prose = names_a_page_of_prose(page.name) and 2 * page.share_with(_PHRASE_WORDS + 1) >= 1
        return is_solid and not page.is_whole and not is_prose
    if not page.is_whole and all(count_filled(row) > 1 for row in page.lines):
        return True
    terms = {first_filled(row) for row in page.lines if count_filled(row) > 1}
    fields = sum(term.isidentifier() for term in terms)
    is_a_codebook = fields >= max(_MANY_FIGURES, _NEARLY_ALL * len(page.lines))
    if is_a_codebook or max(map(count_filled, page.lines)) >= _WIDE_ROW:
        return True
    labelled = (list(filter(None, row))[1:] for row in page.lines)
    return sum(CellKind.NUMBER in map(kind_of, cells) for cells in labelled) >= _MANY_FIGURES


class PageVerdict(NamedTuple):
    is_table: bool
    close_call: str = ""  # What else it may be, as a sentence.


def judge_page(sheet_name: str, rows: Sequence[Row], header: Header) -> PageVerdict:
    page = _Page(sheet_name.replace("_", " "), rows, header)
    if not page.lines:
        return PageVerdict(False)
    rule = first_rule(PAGE_RULES, page)
    if rule is None or rule.verdict:
        return PageVerdict(True)
    if (rule.holds is not _is_contents or page.is_one_column) and _has_rows_like_data(page):
        return PageVerdict(True, f"It looks like {rule.reason}, but has rows like data.")
    return PageVerdict(False)
