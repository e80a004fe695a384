"""The table in a sample of delimited text."""

import re
from functools import lru_cache

from catalog_gui.formats.csv.delimiters import (
    SEPARATOR_LINE,
    Rows,
    Syntax,
    best_quoting,
    choose_syntax,
    split,
)
from catalog_gui.formats.errors import EmptyFile, no_table
from catalog_gui.formats.layout.grid import TOP_ROWS, Header, find_header
from catalog_gui.formats.layout.is_table import refusal_of_text
from catalog_gui.formats.layout.typed_table import text_table
from catalog_gui.formats.limits import check_columns
from catalog_gui.formats.text.head_and_tail import Sample, too_little_in_sample
from catalog_gui.formats.values.cell_kinds import COMMENT_MARKS
from catalog_gui.model.dialect import DelimitedDialect
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.settings import Classifier

_ENOUGH_ROWS = 5
_LINE_END = re.compile(r"\r\n?|\n")
_shared_dialect = lru_cache(maxsize=1024)(DelimitedDialect)


def read_delimited(sample: Sample, stated: Classifier, *, expected: bool) -> Table:
    """Text that is not `expected` to be a table, by its suffix or a classifier, has to look like one."""
    syntax, rows = _head_rows(sample, stated)
    header = _header(sample, syntax, rows, stated)
    check_columns(len(header.names))
    body = rows[header.skip_rows + header.header_rows :]
    tail: Rows = []
    if sample.tail and body:
        syntax, tail = _tail_rows(sample, syntax, len(body[len(body) // 2]), stated)
    table = text_table(
        header, body + tail, stated, ended=sample.complete or bool(tail), delimiter=syntax.delimiter
    )
    if not table.schema.fields and not sample.complete:
        raise no_table()
    if not table.schema.fields:
        raise Unreadable("it has no rows below those to skip") if stated.skip_rows else EmptyFile()
    if stated.delimiter and len(table.schema.fields) == 1 and len(stated.columns) != 1:
        raise Unreadable("the classifier's delimiter is not in it")
    above = [] if stated.skip_rows else rows[: header.skip_rows]
    if refusal := refusal_of_text(table, above, syntax, expected or _vouches(stated)):
        raise refusal
    dialect = _shared_dialect(
        sample.encoding,
        sample.compression,
        *syntax[:3],
        header.skip_rows,
        header.header_rows,
        table.footer_rows,
        table.null_words,
        table.spellings,
        syntax.padded,
        table.first_column,
    )
    if sample.complete:
        return Table("csv", table.schema, len(table.rows), None, dialect, doubts=table.doubts)
    return Table(
        "csv",
        table.schema,
        None,
        sample.estimate(len(table.rows)),
        dialect,
        sampled=True,
        doubts=table.doubts,
    )


def _vouches(stated: Classifier) -> bool:
    """A classifier for all files, or one that only gives types, doesn't say that a file is a table."""
    says_how = stated.format or stated.header is not None or stated.skip_rows is not None
    return bool(stated.columns or stated.delimiter not in (None, ",", " ") or (stated.files and says_how))


def _head_rows(sample: Sample, stated: Classifier) -> tuple[Syntax, Rows]:
    while True:
        syntax, rows = choose_syntax(sample.text, stated, cut=not sample.complete)
        if sample.complete:
            return syntax, rows
        check_columns(max(map(len, rows), default=0))
        del rows[-1:]
        skipped = stated.skip_rows or 0
        found = sum(1 for row in rows[skipped:] if row and not row[0].startswith(COMMENT_MARKS))
        if found >= _ENOUGH_ROWS or len(rows) > TOP_ROWS + skipped:
            return syntax, rows
        if sample.can_grow:
            sample.grow(b"\n" + syntax.delimiter[0].encode()[:1])
        elif len(rows) > 1:
            return syntax, rows
        else:
            raise too_little_in_sample()


def _header(sample: Sample, syntax: Syntax, rows: Rows, stated: Classifier) -> Header:
    if SEPARATOR_LINE(sample.text):
        rows[0] = []
    header = find_header(rows, skip_rows=stated.skip_rows, header=stated.header)
    body = rows[header.skip_rows + 1 :]
    if header.header_rows == 1 and body and len(body[0]) == len(header.names) + 1:
        # R writes the rows' own names first, and no name above them.
        from_r = sample.text.startswith('"') or syntax.delimiter in " \t"
        regular = all(len(row) == len(body[0]) and row[-1] for row in body if row)
        if from_r and regular and len({row[0] for row in body if row}) == sum(map(bool, body)):
            return header._replace(names=("", *header.names))
    return header


def _tail_rows(sample: Sample, syntax: Syntax, width: int, stated: Classifier) -> tuple[Syntax, Rows]:
    """The rows at the end of the file, or none if they can't be told from the inside of a long value."""
    tail = sample.tail
    starts = [line_end.end() for line_end in _LINE_END.finditer(tail)]
    attempts = starts[:1]
    if syntax.quote and syntax.quote in tail:
        # The file ends outside quotes, so an even number of them follows the start of a row.
        plain = tail.replace(f"\\{syntax.quote}", "  ") if syntax.escape else tail
        left, position = plain.count(syntax.quote), 0
        for start in starts:
            left -= plain.count(syntax.quote, position, start)
            position = start
            if left % 2 == 0:
                attempts.insert(0, start)
                break
    for start in attempts:
        found, rows = best_quoting(tail[start:], syntax, cut=False)
        if found.quote != syntax.quote or stated.escape is not None:
            found, rows = syntax, split(tail[start:], syntax)
        if rows and 2 * sum(len(row) == width for row in rows) > sum(map(bool, rows)):
            return found, rows
    return syntax, []
