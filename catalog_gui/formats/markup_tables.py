"""Tables in HTML and in Excel 2003's XML, which reporting tools save under the name of a workbook."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from lxml import etree

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.errors import not_data
from catalog_gui.formats.layout.pages import judge_page
from catalog_gui.formats.layout.text_tables import TextGrid, TextTable, text_tables
from catalog_gui.formats.limits import (
    MAX_COLUMNS,
    MAX_MARKUP_TABLES,
    MAX_SAMPLE_PARTS,
    MB,
    check_columns,
    past_limit,
)
from catalog_gui.formats.text.head_and_tail import Sample
from catalog_gui.formats.xml.parsing import Element, Parser, forget
from catalog_gui.model.dialect import MarkupDialect
from catalog_gui.model.files import Table
from catalog_gui.model.settings import Classifier

_SHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"
_OPENS_A_TABLE = {
    "html": re.compile(r"<(?i:table)[\s>]").findall,
    "spreadsheetml": re.compile(r"<(?:\w+:)?Worksheet[\s>]").findall,
}
_ROWS_KEPT = 500  # Of each table of a file that is read through.


class MarkupRow(NamedTuple):
    number: int  # Of its table, from 0.
    sheet: str
    cells: list[str]


class _MarkupGrid(NamedTuple):
    number: int
    sheet: str
    rows: list[list[str]]  # All, or the first.
    total: int | None  # None if its end was not seen.


def read_markup(sample: Sample, language: str, stated: Classifier) -> tuple[Table, ...]:
    # Only reading on shows the later sheets.
    while sample.can_grow and 3 * sample.count(b"<") < MAX_SAMPLE_PARTS:
        sample.grow(b"<")
    grids = _grids(sample, language)
    tables = []
    for found, sheet in zip(grids, field_names(found.sheet for found in grids), strict=True):
        if stated.sheets and sheet not in stated.sheets:
            continue
        grid = TextGrid(found.rows, is_whole=found.total == len(found.rows))
        for table in text_tables(grid, stated, partial(_name, sheet)):
            width, header = len(table.columns.schema.fields), table.region.header
            if language == "html":  # Among several tables, the small ones lay the page out.
                is_wanted = len(grids) == 1 or (width > 1 and bool(table.rows))
            else:
                is_wanted = (
                    len(grids) == 1
                    or bool(stated.sheets or table.region.start)
                    or judge_page(sheet, found.rows, header).is_table
                )
            if width and is_wanted:
                tables.append(_table(table, sample, language, found))
    if not tables:
        raise not_data("a web page with no table" if language == "html" else "a workbook with no table")
    return tuple(tables)


def _grids(sample: Sample, language: str) -> list[_MarkupGrid]:
    """A large file is parsed to its end only if a table starts beyond the sample."""
    opens = _OPENS_A_TABLE[language]
    is_through = not sample.complete and len(opens(sample.text)) < sum(
        map(len, map(opens, sample.read_through()))
    )
    pieces = (sample.text[start : start + MB] for start in range(0, len(sample.text), MB))
    found = markup_rows(sample.read_through() if is_through else pieces, language, whole=sample.complete)
    grids, cells = [], 0
    for (number, sheet), rows in groupby(found, lambda row: row[:2]):
        if number >= MAX_MARKUP_TABLES:
            raise past_limit("table", f"{MAX_MARKUP_TABLES:,} in one file of markup")
        kept = []
        for row in islice(rows, _ROWS_KEPT if is_through else None):
            kept.append(row.cells)
            if (cells := cells + len(row.cells) + 1) > MAX_SAMPLE_PARTS:  # A few bytes can span thousands.
                raise past_limit("sample size", f"{MAX_SAMPLE_PARTS:,} cells")
        grids.append(_MarkupGrid(number, sheet, kept, len(kept) + sum(1 for _ in rows)))
    if grids and not (sample.complete or is_through):
        grids[-1] = grids[-1]._replace(total=None)
    return grids


def _name(sheet: str, number: int, _count: int) -> str:
    return sheet if number == 1 else f"{sheet} [table {number}]"


def _table(table: TextTable, sample: Sample, language: str, found: _MarkupGrid) -> Table:
    region, seen = table.region, len(table.rows)
    dialect = MarkupDialect(
        language,
        sample.encoding,
        sample.compression,
        found.number,
        region.header.skip_rows,
        region.header.header_rows,
        table.footer_rows,
        table.first_column,
        table.columns.spellings,
        region.start,
        None if table.is_last else region.end,
        region.stated.footer_rows,
        table.captions,
        table.start_column,
        table.end_column,
    )
    is_counted = found.total == len(found.rows) or not table.is_last
    estimate = sample.estimate(seen) if found.total is None else seen + found.total - len(found.rows)
    return Table(
        "excel",
        table.columns.schema,
        seen if is_counted else None,
        None if is_counted else estimate,
        dialect,
        table.name,
        sampled=not is_counted,
        doubts=table.doubts,
        reasons=table.reasons,
    )


def markup_rows(chunks: Iterable[str], language: str, *, whole: bool = True) -> Iterator[MarkupRow]:
    return _html_rows(chunks, whole) if language == "html" else _sheet_rows(chunks, whole)


def _sheet_rows(chunks: Iterable[str], whole: bool) -> Iterator[MarkupRow]:
    parser = Parser(("start", "end"), (f"{_SHEET}Worksheet", f"{_SHEET}Row"))
    number, sheet = -1, ""
    for event, element in parser.events_of(chunks, whole=whole):
        if element.tag == f"{_SHEET}Worksheet":
            number += event == "start"
            sheet = element.get(f"{_SHEET}Name", "")
        elif event == "end":
            yield MarkupRow(number, sheet, _sheet_cells(element))
            forget(element)


def _sheet_cells(row: Element) -> list[str]:
    cells: list[str] = []
    for cell in row.iterchildren(f"{_SHEET}Cell"):
        cells += [""] * (_count(cell.get(f"{_SHEET}Index")) - 1 - len(cells))
        data = next(cell.iterchildren(f"{_SHEET}Data"), None)
        text = "" if data is None else _text_of(data)
        kind = None if data is None else data.get(f"{_SHEET}Type")
        if kind == "Boolean":
            text = "true" if text == "1" else "false"
        elif kind == "DateTime":
            text = text.removesuffix(".000").removesuffix("T00:00:00").removeprefix("1899-12-31T")
        cells += [text] + [""] * _count(cell.get(f"{_SHEET}MergeAcross"))
        check_columns(len(cells))
    return cells


def _html_rows(chunks: Iterable[str], whole: bool) -> Iterator[MarkupRow]:
    number = -1
    innermost = None  # Tables that hold other tables only lay the page out.
    spanned: dict[int, tuple[int, str]] = {}
    for event, element in _html_events(chunks, whole):
        if element.tag == "table":
            number += event == "start"
            innermost, spanned = element if event == "start" else None, {}
        elif event == "end" and innermost is not None:
            yield MarkupRow(number, f"Table {number + 1}", _html_cells(element, spanned))
            forget(element)


def _html_events(chunks: Iterable[str], whole: bool) -> Iterator[tuple[str, Element]]:
    parser = etree.HTMLPullParser(
        ("start", "end"), tag=("table", "tr"), remove_comments=True, encoding="utf-8"
    )
    for chunk in chunks:
        parser.feed(chunk.encode(errors="replace"))
        yield from parser.read_events()
    if whole:
        parser.close()
        yield from parser.read_events()


def _html_cells(row: Element, spanned: dict[int, tuple[int, str]]) -> list[str]:
    """`spanned` holds, by column, how many more rows a cell from above covers, and its text."""
    cells: list[str] = []

    def continue_spans() -> None:
        while len(cells) in spanned:
            rows, text = spanned.pop(len(cells))
            if rows > 1:
                spanned[len(cells)] = rows - 1, text
            cells.append(text)

    for cell in row.iterchildren("td", "th"):
        continue_spans()
        for line_break in cell.iter("br"):
            line_break.text = " "
        text = " ".join(_text_of(cell).split())
        if (rows := _count(cell.get("rowspan"))) > 1:
            spanned[len(cells)] = rows - 1, text if cell.tag == "td" else ""
        cells += [text] + [""] * (_count(cell.get("colspan")) - 1)
        check_columns(len(cells))
    continue_spans()
    return cells


def _text_of(element: Element) -> str:
    return "".join(map(str, element.itertext())) if len(element) else element.text or ""


def _count(attribute: str | None) -> int:
    return min(int(attribute[:9]), MAX_COLUMNS + 1) if attribute and attribute.isdecimal() else 0
