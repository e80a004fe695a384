"""The table in a sample of delimited text."""

from collections import Counter
from functools import lru_cache
from itertools import chain, islice, takewhile

from msgspec.structs import replace

from catalog_gui.formats.csv.delimiters import (
    FIELDS_DIRECTIVE,
    SEPARATOR_LINE,
    Rows,
    Syntax,
    best_quoting,
    choose_syntax,
    has_words_and_figures,
    split,
    split_in_blocks,
    unwrapped,
)
from catalog_gui.formats.csv.fixed_width import LINE_END, column_starts, is_all_names
from catalog_gui.formats.csv.is_table import is_a_guide, refusal_of_text
from catalog_gui.formats.csv.titles import keep_titles_whole
from catalog_gui.formats.errors import AllIgnored, EmptyFile, no_table
from catalog_gui.formats.layout.captions import CAPTIONS, captions_in_blocks
from catalog_gui.formats.layout.cells import COMMENT_MARKS, CellKind, count_filled, kind_of
from catalog_gui.formats.layout.header import TOP_ROWS
from catalog_gui.formats.layout.rivals import with_rival
from catalog_gui.formats.layout.row_checks import ODD_ROWS_TOPIC
from catalog_gui.formats.layout.text_tables import (
    TextGrid,
    TextTable,
    may_have_sides,
    may_hold_other_tables,
    text_tables,
)
from catalog_gui.formats.limits import MAX_OUTLINE_BYTES, MB, check_columns, past_limit
from catalog_gui.formats.text.head_and_tail import Sample, too_little_in_sample
from catalog_gui.model.dialect import DelimitedDialect
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.settings import Classifier

_REGULAR_SHARE = 0.9
_ENOUGH_ROWS = 5
_LIKE_START = 4  # Characters.
_FEWEST_WRAPPED_COLUMNS = 3  # Two may be a figure with a decimal comma, unless one is quoted.
_MANY_ROWS = 1_000_000
_shared_dialect = lru_cache(maxsize=1024)(DelimitedDialect)


def read_delimited(sample: Sample, stated: Classifier, *, expected: bool) -> tuple[Table, ...]:
    """Text that is not `expected` to be a table, by its suffix or a classifier, has to look like one."""
    tables, last, may_hold_others = _read(sample, stated, expected)
    if not (may_hold_others or last.may_have_captions):
        return tables
    if sample.take_whole():
        return _read(sample, stated, expected)[0]
    return (*tables[:-1], _without_captions(tables[-1], last, sample)) if last.may_have_captions else tables


def _without_captions(table: Table, found: TextTable, sample: Sample) -> Table:
    """Those of a file that is too large to hold are looked for block by block."""
    dialect = table.dialect
    assert isinstance(dialect, DelimitedDialect)
    top, text = found.region.header.end, sample.read_through()
    rows = islice(chain.from_iterable(split_in_blocks(text, Syntax.of(dialect))), top, None)
    captions = tuple(
        top + at for at in captions_in_blocks(rows, len(table.schema.fields), found.region.stated)
    )
    if not captions:
        return table
    if text.was_cut:
        raise past_limit("report size", f"{MAX_OUTLINE_BYTES // MB} MB with subtotals or captions")
    return replace(
        table,
        dialect=replace(dialect, captions=captions),
        reasons=(*table.reasons, CAPTIONS),
        doubts=tuple(doubt for doubt in table.doubts if doubt.topic != ODD_ROWS_TOPIC),
    )


def _read(sample: Sample, stated: Classifier, expected: bool) -> tuple[tuple[Table, ...], TextTable, bool]:
    """The tables, the last as it was laid out, and whether others may start beyond the sample."""
    syntax, rows = _head_rows(sample, stated)
    if SEPARATOR_LINE(sample.text):
        rows[0] = []
    doubts: tuple[Doubt, ...] = ()
    if not (stated.delimiter or stated.widths or (_is_regular(rows) and not _has_spare_names(rows, syntax))):
        other, doubts = _rarer_syntax(sample, rows, stated)
        if not (other or expected) and has_words_and_figures(sample.text):
            other = Syntax(" ")
        if other:
            syntax, rows = other, split(sample.text, other)[: None if sample.complete else -1]
    keep_titles_whole(rows, sample.text, syntax)
    tail: Rows = []
    if sample.tail and rows:
        syntax, tail = _tail_rows(sample, syntax, len(rows[-1 - len(rows) // 4]), stated)
    is_from_r = sample.text.startswith('"') or syntax.delimiter in " \t"
    scale = (sample.estimate(_MANY_ROWS) or _MANY_ROWS) / _MANY_ROWS if tail else 1
    grid = TextGrid(
        rows, sample.complete, tail, scale, None if syntax.starts else syntax.delimiter, is_from_r
    )
    if not (found := text_tables(grid, stated, _name)):
        raise AllIgnored
    main = max(found, key=lambda table: len(table.rows))
    fields = main.columns.schema.fields
    if not fields and not sample.complete:
        raise no_table()
    if not fields:
        raise Unreadable("it has no rows below those to skip") if stated.skip_rows else EmptyFile()
    if stated.delimiter and len(fields) == 1 and len(stated.columns) != 1:
        raise Unreadable("the classifier's delimiter is not in it")
    region = main.region
    above = [] if stated.skip_rows else rows[region.start : region.header.skip_rows]
    is_vouched = expected or _vouches(stated) or bool(FIELDS_DIRECTIVE(sample.text))
    if refusal := refusal_of_text(sample.text, main, above, syntax, is_vouched):
        raise refusal
    if not is_vouched and is_a_guide(found, rows):
        raise no_table()
    has_stray_lines = (
        [] in rows[region.header.end :]
        or [] in tail
        or _has_line_breaks(sample.text, rows)
        or _has_line_breaks(sample.tail, tail)
    )

    def tables_of(found: list[TextTable]) -> list[Table]:
        return [
            _table(table, sample, syntax, has_tail=bool(tail), has_stray_lines=has_stray_lines)
            for table in found
            if table.columns.schema.fields
        ]

    first, *others = tables_of(found)
    first = with_rival(first, found[0].rows, stated, lambda other: tables_of(text_tables(grid, other, _name)))
    if doubts:
        first = replace(first, doubts=doubts + first.doubts)
    may_hold_others = not sample.complete and (
        found[-1].name is not None
        or may_have_sides(grid, stated)
        or (may_hold_other_tables(grid, stated) if tail else bool(sample.tail))
    )
    return (first, *others), found[-1], may_hold_others


def _rarer_syntax(sample: Sample, rows: Rows, stated: Classifier) -> tuple[Syntax | None, tuple[Doubt, ...]]:
    """For text that no delimiter parts evenly."""
    if sample.text.startswith('"') and stated.quote is None and rows and len(rows[0]) == 1:
        inner, parted = choose_syntax(unwrapped(sample.text), stated, cut=not sample.complete)
        fewest = _FEWEST_WRAPPED_COLUMNS - (f'{inner.delimiter}"' in rows[0][0])
        if len(parted) > 1 and len(parted[0]) >= fewest and _is_regular(parted[: len(rows)]):
            return None if inner.padded or inner.delimiter == " " else inner._replace(wrapped=True), ()
    starts, doubts = column_starts(sample.text)
    return Syntax(" ", None, starts=starts) if starts else None, doubts


def _name(number: int, count: int) -> str | None:
    return f"table {number}" if count > 1 else None


def _has_line_breaks(text: str, rows: Rows) -> bool:
    return (
        '"' in text
        and text.count("\n") + (text[-1] != "\n") > len(rows)
        and "\n" in "".join(map("".join, rows))
    )


def _table(
    table: TextTable, sample: Sample, syntax: Syntax, *, has_tail: bool, has_stray_lines: bool
) -> Table:
    region, columns = table.region, table.columns
    is_counted = sample.complete or not table.is_last
    is_cut = _ends_in_mid_row(table, sample, syntax)
    dialect = _shared_dialect(
        sample.encoding,
        sample.compression,
        *syntax[:3],
        region.header.skip_rows,
        region.header.header_rows,
        table.footer_rows,
        columns.null_words,
        columns.spellings,
        syntax.padded,
        table.first_column,
        region.start,
        None if table.is_last else region.end,
        region.stated.footer_rows,
        table.captions,
        table.cells,
        syntax.starts,
        syntax.wrapped,
        table.start_column,
        table.end_column,
    )
    return Table(
        "csv",
        columns.schema,
        len(table.rows) if is_counted else None,
        None if is_counted else sample.estimate(len(table.rows), in_tail=has_tail),
        dialect,
        table.name,
        sampled=not is_counted,
        doubts=table.doubts,
        reasons=table.reasons,
        ragged_rows=max(table.ragged_rows - (is_cut and _stops_short(table)), 0),
        mended_rows=table.mended_rows,
        cut_short=is_cut,
        has_stray_lines=has_stray_lines,
    )


def _ends_in_mid_row(table: TextTable, sample: Sample, syntax: Syntax) -> bool:
    """Its last line has no end, and stops short, within quotes, or within a date."""
    end = sample.text if sample.complete else sample.tail
    if end[-1:] in "\r\n" or not table.is_last or table.footer_rows > 1 or len(table.rows) < 2:
        return False
    before, line = ["", *end.rsplit("\n", 2)][-2:]
    if table.footer_rows:  # The stump of a row passes for a note, but starts as the row above does.
        is_shorter = line.count(syntax.delimiter) < before.count(syntax.delimiter)
        return is_shorter and line[:1].isalnum() and before.startswith(line[:_LIKE_START])
    is_in_quotes = line.count('"') % 2 == 1 and f'{syntax.delimiter}"' in line and not line.endswith('"')
    *above, last = ("".join(row[-1:]).strip() for row in table.rows[-_ENOUGH_ROWS:])
    are_dates = all(kind_of(cell) is CellKind.DATE for cell in above)
    is_in_a_date = are_dates and last[:1].isdigit() and kind_of(last) is not CellKind.DATE
    return _stops_short(table) or is_in_quotes or is_in_a_date


def _stops_short(table: TextTable) -> bool:
    return bool(table.ragged_rows) and len(table.rows[-1]) < min(map(len, table.rows[:-1]))


def _is_regular(rows: Rows) -> bool:
    """Whether the delimiter parts nearly every row alike."""
    width = len(rows[len(rows) // 2]) if rows else 0
    if width > 1 and len(rows[0]) == width == len(rows[-1]):
        return True
    widths = Counter(len(row) for row in rows if row and not row[0].startswith(COMMENT_MARKS))
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return width > 1 and count >= min(_REGULAR_SHARE * widths.total(), widths.total() - 1)


def _has_spare_names(rows: Rows, syntax: Syntax) -> bool:
    """Spaces part the header into more words than the values: names have spaces, or columns touch."""
    if syntax.delimiter != " ":
        return False
    top = (row for row in rows[:TOP_ROWS] if row and not row[0].startswith(COMMENT_MARKS))
    names = list(takewhile(lambda row: is_all_names(" ".join(row)), top))
    return bool(names) and count_filled(names[-1]) > count_filled(rows[len(rows) // 2])


def _vouches(stated: Classifier) -> bool:
    """A classifier for all files, or one that only gives types, doesn't say that a file is a table."""
    says_how = stated.format or stated.placement().says_where
    return bool(
        stated.columns
        or stated.widths
        or stated.delimiter not in (None, ",", " ")
        or (stated.files and says_how)
    )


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


def _tail_rows(sample: Sample, syntax: Syntax, width: int, stated: Classifier) -> tuple[Syntax, Rows]:
    """The rows at the end of the file, or none if they can't be told from the inside of a long value."""
    tail = sample.tail
    starts = [line_end.end() for line_end in LINE_END.finditer(tail)]
    if syntax.starts or syntax.wrapped:
        return syntax, split(tail[starts[0] :], syntax) if starts else []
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
