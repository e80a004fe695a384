"""The formats that are text. Their content says which reader a file goes to."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from catalog_gui.formats.csv.tables import read_delimited
from catalog_gui.formats.errors import EmptyFile, not_data
from catalog_gui.formats.json.parsing import skip_gap
from catalog_gui.formats.json.tables import read_json
from catalog_gui.formats.known import CSV, EXCEL, JSON, JSON_LINES_SUFFIXES, XML
from catalog_gui.formats.text.head_and_tail import Sample
from catalog_gui.model.dialect import DelimitedDialect, JsonDialect, MarkupDialect, XmlDialect
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureCode, FailureKind, Table
from catalog_gui.model.settings import Classifier

if TYPE_CHECKING:
    import pyarrow

_CONTROL_BYTES = bytes({*range(32)} - {*b"\b\t\n\v\f\r\x01\x02\x03\x1a\x1b\x1c\x1d\x1e\x1f"})
_SURELY_JSON = re.compile(r'(\[\s*)*\{\s*"[^"\n]*"\s*:').match
_SURELY_XML = re.compile(r"<[?!]|<[\w:.-]+(\s+[\w:.-]+\s*=|>\s*<)").match
_HTML = re.compile(r"<(!doctype html|html|head|body|meta|style|script|table|div|h[1-6]|p|br)[\s/>]", re.I)
_HTML_CELL = re.compile(r"<t[dh][\s>]", re.I).search
_FIRST_TAG = re.compile(r"<(?!\?|!--)").search
_DECLARED_ENCODING = re.compile(
    r"""<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*["']?([\w.-]+)""", re.I
).search
_OPENING = 2048


def is_binary(sample: Sample) -> bool:
    if sample.encoding.startswith(("utf-16-", "utf-32-")):  # Binary files start with zeros too.
        characters = "".join(sample.text[:_OPENING].split())
        if sum(not one.isprintable() for one in characters) + characters.count("\\x") > len(characters) // 10:
            return True
    opening = sample.text[:_OPENING].encode(errors="replace") if sample.text else sample.head[:_OPENING]
    controls = len(opening) - len(opening.translate(None, _CONTROL_BYTES))
    return controls > 1 + len(opening) // 100


def read_text(sample: Sample, suffix: str, stated: Classifier) -> tuple[Table, ...]:
    """The content decides. The suffix only says how hard to try, and what to call a failure."""
    tables = _tables_of(sample, suffix, stated)
    if sample.is_partly_searched:
        tables = tuple(replace(one, partly_searched=True) for one in tables)
    return (
        tuple(replace(one, doubts=sample.doubts + one.doubts) for one in tables) if sample.doubts else tables
    )


def _tables_of(sample: Sample, suffix: str, stated: Classifier) -> tuple[Table, ...]:
    if sample.complete and (not sample.text or sample.text.isspace()):
        raise EmptyFile
    start = skip_gap(sample.text)
    opening = sample.text[start : start + _OPENING]
    if stated.format == CSV.name and stated.files:
        opening = ""
    if opening.startswith(("{", "[")):
        try:
            return read_json(sample, stated, lines=suffix in JSON_LINES_SUFFIXES)
        except Unreadable as error:
            if suffix in JSON.suffixes or _SURELY_JSON(opening) or not _may_be_other_text(error):
                raise
    elif opening.startswith("<") and (suffix in XML.suffixes or _SURELY_XML(opening) or _HTML.match(opening)):
        try:
            return _read_markup(sample, opening, suffix, stated)
        except Unreadable as error:
            if suffix in XML.suffixes or opening.startswith("<?xml") or not _may_be_other_text(error):
                raise
    return read_delimited(sample, stated, expected=suffix in CSV.suffixes)


def _may_be_other_text(error: Unreadable) -> bool:
    return error.failure.kind is FailureKind.UNREADABLE and error.failure.code is not FailureCode.PAST_LIMIT


def _read_markup(sample: Sample, opening: str, suffix: str, stated: Classifier) -> tuple[Table, ...]:
    from catalog_gui.formats.markup_tables import read_markup
    from catalog_gui.formats.xml.tables import read_xml

    # Bytes that are valid Unicode are that, whatever an editor left in the declaration.
    declared = _DECLARED_ENCODING(opening)
    if declared and not stated.encoding and not sample.encoding.startswith("utf"):
        with suppress(LookupError, ValueError):
            if "<a>".encode(declared[1]) == b"<a>":
                name = codecs.lookup(declared[1]).name
                if name not in ("utf-8", "ascii"):
                    sample.decode("cp1252" if name == "iso8859-1" else name)
    if (
        "urn:schemas-microsoft-com:office:spreadsheet" in opening
        and "Workbook" in opening
        and "<html" not in opening
    ):
        return read_markup(sample, "spreadsheetml", stated)
    first_tag = _FIRST_TAG(opening)
    page = _HTML.match(opening, first_tag.start()) if first_tag else None
    if page and ("html" in page[1].lower() or _HTML_CELL(sample.text) or suffix not in ("xml", "")):
        is_bare_table = page[1].lower() == "table" and suffix in XML.suffixes
        is_named_so = suffix.startswith("xls") or suffix in CSV.suffixes or stated.format == EXCEL.name
        if not (is_bare_table or is_named_so):
            raise not_data("a web page")
        return read_markup(sample, "html", stated)
    return read_xml(sample, stated)


def text_rows(file: BinaryIO, table: Table) -> Iterator["pyarrow.RecordBatch"] | None:
    """None if the table was not read from text."""
    from catalog_gui.formats.csv.rows import delimited_rows, markup_table_rows

    match table.dialect:
        case DelimitedDialect():
            return delimited_rows(file, table, table.dialect)
        case MarkupDialect():
            return markup_table_rows(file, table, table.dialect)
        case JsonDialect() | XmlDialect():
            from catalog_gui.formats.record_rows import record_rows

            return record_rows(file, table, table.dialect)
    return None
