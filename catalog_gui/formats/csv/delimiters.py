"""How delimited text separates and quotes its cells, and splitting it so."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from catalog_gui.formats.csv.fixed_width import LINE_END, split_at
from catalog_gui.formats.layout.cells import COMMENT_MARKS
from catalog_gui.formats.limits import MAX_VALUE_BYTES, value_too_large
from catalog_gui.formats.values.infer import is_value
from catalog_gui.model.dialect import DelimitedDialect
from catalog_gui.model.settings import Classifier

Rows = list[list[str]]

USUAL_DELIMITERS = "\x01\t;|,"  # The less likely one is in ordinary text, the earlier.
_RARE_DELIMITERS = ("\x1f", "::", "¦", "~", "^", "#")
_LONG_PIPES = ("~|~", "|~|", "||")
_STAND_IN = "\x1f"  # For a delimiter of several characters, which `csv` does not take.
# Put after a block of lines: it comes out as a row of its own unless the block ends within quotes.
END_MARK = "\x1e\x1e"
_PROBE_CHARACTERS = 16_000
_FIRST_RECORDS = 500  # Characters.
_FEWEST_SPACED_ROWS = 8
_SIGNS_OF_CODE = re.compile(r"[={}<>#]|:\s").search
_FIRST_LINE = re.compile(r"[^\r\n]*").match
_QUOTED_AND_SPACED = re.compile(r'"[^",;\t|]*"( "[^"]*")+').fullmatch  # As R writes a header.
_WRAPPED_LINE = re.compile(r'(?m)^"((?:[^"\r\n]|"")*+)"(?=\r?$)').sub
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE).match
FIELDS_DIRECTIVE = re.compile(r"(?:#.*\n){0,8}#Fields: .*\n(?:#.*\n)*(.*)").match  # Of a W3C log.

csv.field_size_limit(MAX_VALUE_BYTES)


class Syntax(NamedTuple):
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None
    padded: bool = False
    starts: tuple[int, ...] = ()  # Of the columns of fixed-width text.
    wrapped: bool = False  # Each line is quoted whole, as a spreadsheet saves what it took for one column.

    @classmethod
    def of(cls, dialect: DelimitedDialect) -> "Syntax":
        return cls(*(getattr(dialect, name) for name in cls._fields))


def split(text: str, syntax: Syntax, *, strict: bool = False, cut: bool = False) -> Rows:
    """Strict splitting raises csv.Error on a stray quote. Text that is `cut` may end within quotes."""
    delimiter, quote, escape, padded, starts, wrapped = syntax
    if wrapped:
        text = unwrapped(text)
    if starts:
        return split_at(text, starts)
    text = text.replace("\n\ufeff", "\n")  # Where files were joined.
    if delimiter == " ":
        text = text.replace("\t", " ")
    if escape and escape in text:
        # `csv` drops every escape character, but \N and C:\temp escape nothing.
        special = re.escape(f"{escape}{quote or ''}{delimiter[0]}\r\n")
        mark = re.escape(escape)
        text = re.sub(f"{mark}([{special}])?", lambda found: found[0] if found[1] else 2 * found[0], text)
    if len(delimiter) > 1:
        rows = split(text.replace(delimiter, _STAND_IN), Syntax(_STAND_IN, quote), strict=strict, cut=cut)
        return [[cell.replace(_STAND_IN, delimiter) for cell in row] for row in rows]
    if delimiter != " " and not escape and "\r" not in text and not (quote and quote in text):
        return [line.split(delimiter) if line else [] for line in text.removesuffix("\n").split("\n") if text]
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quotechar=quote,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        escapechar=escape,
        skipinitialspace=delimiter == " " or (padded and quote is not None and quote in text),
        strict=strict,
    )
    rows = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        if "field limit" in str(error):
            raise value_too_large() from error
        if not (cut and "unexpected end" in str(error)):
            raise
        rows.append([])  # In place of the row that was cut.
    return rows


def split_in_blocks(chunks: Iterable[str], syntax: Syntax) -> Iterator[Rows]:
    pending, open_row = "", ""
    for chunk in chunks:
        is_due = is_time_to_split(pending, chunk, open_row)
        pending += chunk
        if is_due:
            text, rest = whole_lines(pending)
            rows, open_row = without_open_row(text, split(text + END_MARK, syntax))
            pending = open_row + rest
            yield rows
    yield split(pending, syntax)


def is_time_to_split(pending: str, more: str, open_row: str) -> bool:
    """A row that was left within quotes waits until its text has doubled, since they may never close."""
    if len(pending) > MAX_VALUE_BYTES:
        raise value_too_large()
    return len(pending) + len(more) >= min(2 * len(open_row), MAX_VALUE_BYTES)


def whole_lines(text: str) -> tuple[str, str]:
    """And the rest. They don't end at a last carriage return, whose line feed may be yet to come."""
    end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
    return text[:end], text[end:]


def without_open_row(text: str, rows: Rows) -> tuple[Rows, str]:
    """`rows` are those of the text and END_MARK. A last one that ends within quotes is text again."""
    last = rows.pop()
    if last == [END_MARK]:
        return rows, ""
    line_ends = [0, *(found.end() for found in LINE_END.finditer(text))]
    return rows, text[line_ends[-1 - len(LINE_END.findall("\0".join(last)))] :]


def unwrapped(text: str) -> str:
    return _WRAPPED_LINE(lambda line: line[1].replace('""', '"'), text)


def choose_syntax(text: str, stated: Classifier, *, cut: bool) -> tuple[Syntax, Rows]:
    """With the rows that it gives. If the text is cut, so is the last of them."""
    if stated.widths:
        syntax = Syntax(" ", None, starts=(0, *accumulate(stated.widths[:-1])))
        return syntax, split(text, syntax)
    first_line = found[0] if (found := _FIRST_LINE(text)) else ""
    delimiter = stated.delimiter or (line[1] if (line := SEPARATOR_LINE(text)) else None)
    if delimiter is None and (log := FIELDS_DIRECTIVE(text)):
        delimiter = next((mark for mark in "\t " if mark in log[1]), None)
    if delimiter is None and _QUOTED_AND_SPACED(first_line):
        delimiter = " "
    if delimiter is None and "|" in first_line:
        delimiter = next(
            (one for one in _LONG_PIPES if one in first_line and "|" not in text.replace(one, "")[:-2]), None
        )
    if delimiter is None:
        present = [mark for mark in USUAL_DELIMITERS if mark in first_line]
        if len(present) == 1:
            syntax, rows = _quoted(text, first_line, present[0], stated, cut)
            widths = set(map(len, rows[:-1] if cut else rows)) - {0}
            if len(widths) == 1 and widths != {1}:
                return syntax, rows
        delimiter = _steadiest_delimiter(text)
    return _quoted(text, first_line, delimiter, stated, cut)


def has_words_and_figures(text: str) -> bool:
    """Single spaces part many lines alike, and a column is all values. Logs and lists repeat a word."""
    rows = [line.split() for line in LINE_END.split(text[:_PROBE_CHARACTERS])[:-1] if line]
    is_even = len(rows) >= _FEWEST_SPACED_ROWS and len(set(map(len, rows))) == 1
    if not is_even or _SIGNS_OF_CODE(text, 0, _FIRST_RECORDS):
        return False
    columns = [set(column) for column in zip(*rows[1:], strict=True)]
    words = [column for column in columns if not all(map(is_value, column))]
    return 0 < len(words) < len(columns) and len(words[0]) > 1


def best_quoting(text: str, syntax: Syntax, *, cut: bool) -> tuple[Syntax, Rows]:
    """Keeps the syntax unless the text belies it: by escapes with a backslash, or quotes that never close."""
    rivals = [syntax]
    if not syntax.escape and "\\" in text:
        escaped = (syntax.quote or syntax.delimiter, syntax.delimiter, "\n")
        if any(f"\\{mark}" in text for mark in escaped):
            rivals.append(syntax._replace(escape="\\"))
    if len(rivals) == 1 and (rows := _strictly(text, syntax, cut)) is not None:
        return syntax, rows
    if syntax.quote:
        rivals.append(syntax._replace(quote=None))
    trials = []
    for rival in rivals:
        strict_rows = _strictly(text, rival, cut)
        rows = split(text, rival) if strict_rows is None else strict_rows
        widths = Counter(map(len, filter(None, rows[:-1] if cut else rows)))
        regular = max(widths.values(), default=0)
        if strict_rows is not None and regular == widths.total() and rival.quote:
            return rival, rows
        trials.append(
            (2 * regular - widths.total(), strict_rows is not None and bool(rival.quote), rival, rows)
        )
    if any(trial[1] for trial in trials):
        trials = [trial for trial in trials if trial[2].quote]
    return max(trials, key=lambda trial: trial[:2])[2:]


def _strictly(text: str, syntax: Syntax, cut: bool) -> Rows | None:
    try:
        return split(text, syntax, strict=True, cut=cut)
    except csv.Error:
        return None


def _quoted(text: str, first_line: str, delimiter: str, stated: Classifier, cut: bool) -> tuple[Syntax, Rows]:
    padded = f"{delimiter} " in first_line and first_line.count(f"{delimiter} ") >= first_line.count(
        delimiter
    )
    if padded and '"' in first_line:  # The spaces may all be within one quoted name.
        padded = delimiter in re.sub('"[^"]*"', "", first_line)
    elif not padded and first_line.endswith('"'):  # A header may be written tighter than the records.
        records = text[len(first_line) : len(first_line) + _FIRST_RECORDS]
        padded = f'"{delimiter} "' in records and f'"{delimiter}"' not in records
    quote = _quote_of(text, delimiter) if stated.quote is None else stated.quote or None
    syntax = Syntax(delimiter, quote, stated.escape if stated.escape != quote else None, padded)
    if stated.quote is None and stated.escape is None:
        return best_quoting(text, syntax, cut=cut)
    syntax = syntax._replace(escape=syntax.escape or None)
    return syntax, split(text, syntax)


def _quote_of(text: str, delimiter: str) -> str | None:
    if delimiter == "\x01":  # Hive quotes nothing.
        return None
    if "'" not in text:
        return '"'
    mark, probe = re.escape(delimiter), text[:_PROBE_CHARACTERS]
    probe = re.sub(
        f"(?m)(?:^|(?<={mark}))''(?=\r?$|{mark})", "", probe
    )  # As often a ditto mark, or no value.
    opened = len(re.findall(f"(?m)(?:^|{mark} ?)'", probe))
    closed = len(re.findall(f"(?m)'(?:\r?$|{mark})", probe))
    doubles = len(re.findall(f'(?m)(?:^|{mark} ?)"', probe))
    return "'" if min(opened, closed) > max(4 * doubles, 0.8 * max(opened, closed)) else '"'


def _steadiest_delimiter(text: str) -> str:
    lines = LINE_END.split(text[: 40 * _PROBE_CHARACTERS], maxsplit=2000)
    if len(lines) > 2000 or len(text) > 40 * _PROBE_CHARACTERS:
        lines = lines[:-1] or lines
    lines = [line for line in lines if line.strip()]
    lines = ([line for line in lines if not line.startswith(COMMENT_MARKS)] or lines)[:200]
    probe = "\n".join(lines)
    scores = {mark: _score(probe, mark) for mark in USUAL_DELIMITERS if mark in probe}
    best = max(scores, key=scores.__getitem__, default=",")
    loose_tabs = (
        best == "\t" and "  " in probe and '"' not in probe and len({line.count(best) for line in lines}) > 2
    )
    if loose_tabs and _is_aligned_with_spaces(lines):
        return " "
    if scores.get(best, 0) > 0 and not (best == "," and _is_one_column(lines)):
        return best
    for mark in _RARE_DELIMITERS:
        counts = {line.count(mark) for line in lines}
        if len(counts) == 1 and counts != {0} and len(lines) > 1:
            return mark
    if _is_aligned_with_spaces(lines):
        return " "
    # One column: any delimiter will do that splits no value.
    unquoted = re.sub('"[^"]*"', "", text)
    return next((mark for mark in ",;\t|" if mark not in unquoted), _STAND_IN)


def _score(probe: str, delimiter: str) -> float:
    rows = split(probe, Syntax(delimiter, padded=f'{delimiter} "' in probe))
    widths = Counter(map(len, rows))
    wide = [(count, width) for width, count in widths.items() if width > 1]
    if not wide:
        return 0
    count, width = max(wide)
    # Under a first line that it doesn't split, a delimiter must split most rows alike.
    if len(rows[0]) == 1 and (2 * count < len(rows) and (count < 3 or width < 3 or 5 * count < len(rows))):
        return 0
    cells = [cell.strip() for row in rows[:40] if len(row) == width for cell in row[:50]]
    stronger = USUAL_DELIMITERS[: USUAL_DELIMITERS.index(delimiter)] + '"'
    clean = sum(not any(mark in cell for mark in stronger) for cell in cells) / len(cells) if cells else 1
    typed = sum(map(is_value, cells)) / len(cells) if cells else 0
    heads = 1.25 if len(rows[0]) == width else 1
    return count / len(rows) * (width - 1) / width * (0.5 + clean + typed / 2) * heads


def _is_one_column(lines: list[str]) -> bool:
    """Decimal commas, or phrases with commas in them, under a single name."""
    name, *values = map(str.strip, lines)
    if not values or "," in name:
        return False
    parts = (part for value in values for part in value.split(",")[1:])
    is_phrase = (part.startswith(" ") and not is_value(part.strip()) for part in parts)
    return all(map(is_value, values)) or (" " not in name and all(is_phrase))


def _is_aligned_with_spaces(lines: list[str]) -> bool:
    lines = [line.strip() for line in lines[:50]]
    rows = split("\n".join(lines), Syntax(" "))
    title_lines = len(rows) // 8
    body = rows[1 + title_lines :]
    widths = set(map(len, body))
    if len(widths) != 1 or (width := widths.pop()) < 2:
        return False
    if not any(max(width - 1, 2) <= len(row) <= width for row in rows[: 1 + title_lines]):
        return False
    if all(map(is_value, lines[1:])):  # A date and its time, say.
        return False
    cells = [cell for row in body for cell in row[:50]]
    return 2 * sum(map(is_value, cells)) > len(cells) - (len(rows) > 3 and "  " in lines[1])
