"""Tells tables from other text that happens to split into cells: prose, logs, code and manifests."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import groupby

from catalog_gui.formats.csv.delimiters import Syntax, has_words_and_figures
from catalog_gui.formats.errors import manifest, no_table, not_data, unknown_layout
from catalog_gui.formats.layout.cells import COMMENT_MARKS, Row, cell_at, count_filled, is_datum
from catalog_gui.formats.layout.rules import LayoutRule, first_rule
from catalog_gui.formats.layout.text_tables import TextTable
from catalog_gui.formats.layout.vocabulary import is_code, is_usual_name
from catalog_gui.formats.values.infer import is_value
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import FieldType

STORAGE_URL = re.compile(r"(s3[an]?|gs|hdfs|dbfs|abfss?|wasbs?|file):/\S").match
_LOG_LINE = re.compile(
    r"\b(INFO|DEBUG|WARN|WARNING|ERROR|TRACE|FATAL|CRITICAL|NOTICE)\b|\[(?i:info|debug|warn|error|notice)\]"
    r'|"(GET|POST|HEAD|PUT) /'
).search
_CODE = re.compile(r"[={}<>]|^\s*[-*+] |\w\(|[(\[]$|:$|^[^(]*\)|\([^)]*$").search
_NO_NAME = re.compile(r"[={}<>]|^[-*+#] |[(\[:]$|^[^(]*\)|\([^)]*$").search
_ASSIGNS = re.compile(r"[^?]*?([={}]|\w\()").match  # But for the query of a web address.
_GAPS = re.compile(r"(?<=\S)(?:  +|\t+)(?=\S)").findall
_SETTING = re.compile(r"[={}]|:\s|\s:|^\s*(?:[-*+#]|//|\w+[.)]\s)|;\s*$").search
_NAME = re.compile(r"[^\W\d][\w.-]*").fullmatch
_PARTS = re.compile(r"[^\s,;|=]+").findall
_RUN_OF_DIGITS = re.compile("[0-9]{5}").search
_OPENS_A_QUOTE = re.compile('(?m)^"').findall
_TIGHT_DELIMITERS = re.compile(r"(?<=[\w\"'])[,;|\t](?=[-\w\"'])").findall
_LABEL_AND_FIGURE = re.compile(r"[^=:]{1,60}[:\s]\s*-?[0-9][0-9.,]*%?").fullmatch
_PRINTED_RECORD = re.compile(r"\{'[^']+': ").match
_SPACED_DELIMITER = re.compile(r"[,;|] | - ").split
_FEWEST_IN_A_RUN, _MOST_TEXT_FOR_A_RUN = 8, 10  # Lines, and how many times as many the text may have.
_PROBE_ROWS = 30
_PROBE_CHARACTERS = 200
_PROBE_TEXT = 16_000
_FEWEST_EVEN_LINES, _EVEN_SHARE = 5, 0.8
_FEWEST_ROWS = 3
_FEW_LINES = 10  # More lines of prose than this, in a file named as a table, are its values.
_SENTENCE_WORDS = 7
_NAME_WORDS = 5
_NAME_CHARACTERS = 80
_REGULAR_SHARE = 0.9
_FILLED_SHARE = 0.7  # Of the rows have several values, where the delimiters are no mere indents.
_ROWS_FOR_A_LOOSE_LINE = 10
_FULL_HIVE_SHARE = 0.25
_MOST_FIGURES_IN_CODE = 8  # Columns of them. With more, its brackets are those of names or phone numbers.
_TABLE_DELIMITERS = (",", ";", "|", "\t")
_RARE_DELIMITERS = ("::", "~", "^", "#")

_Refusal = Callable[[], Unreadable] | None


class _Text:
    def __init__(
        self, written: str, table: TextTable, above: Sequence[Row], syntax: Syntax, expected: bool
    ) -> None:
        self.written = written
        self.table, self.above, self.syntax, self.expected = table, above, syntax, expected
        self.rows, self.probe = table.rows, table.rows[:_PROBE_ROWS]
        self.fields, self.has_names = table.columns.schema.fields, table.columns.schema.has_names

    @cached_property
    def typed(self) -> int:
        return sum(field.type not in (FieldType.STRING, FieldType.NULL) for field in self.fields)

    @cached_property
    def has_plain_names(self) -> bool:
        return self.has_names and all(_NAME(field.name) for field in self.fields if field.physical_name)

    @property
    def has_enough_rows(self) -> bool:
        return len(self.rows) >= _FEWEST_ROWS

    @property
    def closes_its_first_line(self) -> bool:
        return self.written.partition("\n")[0].rstrip().endswith(self.syntax.delimiter)

    @property
    def is_mostly_unnamed(self) -> bool:
        return 2 * sum(not field.physical_name for field in self.fields) > len(self.fields)


def _lists_files(text: _Text) -> bool:
    return not text.has_names and all(STORAGE_URL(row[0]) for row in text.probe)


def _is_named_as_a_table_and_no_message(text: _Text) -> bool:
    first = text.fields[0].name if text.has_names or len(text.rows) > _FEW_LINES else text.rows[0][0]
    return text.expected and (len(first.split()) < _SENTENCE_WORDS or first.endswith("?"))


def _has_quoted_values(text: _Text) -> bool:
    """Only a program that writes tables puts quotes around each."""
    quoted = len(_OPENS_A_QUOTE(text.written, 0, _PROBE_TEXT))
    return len(text.rows) >= _FEW_LINES and quoted >= _FILLED_SHARE * len(text.probe) and text.has_plain_names


ONE_COLUMN_RULES: tuple[LayoutRule[_Text, _Refusal], ...] = (
    LayoutRule("addresses of files", _lists_files, manifest),
    LayoutRule("figures or dates", lambda text: text.typed and (text.expected or text.has_enough_rows), None),
    LayoutRule(
        "codes", lambda text: text.has_enough_rows and all(is_code(row[0]) for row in text.probe), None
    ),
    LayoutRule("quoted values under a name", _has_quoted_values, None),
    LayoutRule("named as a table", _is_named_as_a_table_and_no_message, None),
)


def _is_from_hive(text: _Text) -> bool:
    """Hive breaks a row at each line break in a value. Binary data has no usual width at all."""
    if text.syntax.delimiter != "\x01":
        return False
    widths = Counter(map(len, text.rows))
    return widths[max(widths, default=0)] >= _FULL_HIVE_SHARE * len(text.rows)


def _is_log(text: _Text) -> bool:
    lines = map(text.syntax.delimiter.join, text.probe)
    return not text.has_plain_names and 2 * sum(map(bool, map(_LOG_LINE, lines))) > len(text.probe)


def _is_a_sentence(row: Row) -> bool:
    return len(" ".join(row).split()) >= _SENTENCE_WORDS


def _is_mostly_other_text(text: _Text) -> bool:
    """A document that has a table in it."""
    loose = [row for row in text.above if any(row) and not row[0].startswith(COMMENT_MARKS)]
    around = len(loose) + (0 if text.has_enough_rows else text.table.footer_rows)
    return (
        sum(map(_is_a_sentence, loose)) > _PROBE_ROWS
        or around > max(2 * len(text.rows), 1)
        or len(loose) > _PROBE_ROWS + len(text.rows) // _ROWS_FOR_A_LOOSE_LINE
    )


def _is_irregular(text: _Text) -> bool:
    """Rows may leave out their last empty cells, if the columns have names and one holds figures."""
    rows = text.rows
    widths = Counter(map(len, rows))
    width, count = widths.most_common(1)[0] if widths else (len(text.fields), 0)
    is_filled = sum(count_filled(row) > 1 for row in rows) >= _FILLED_SHARE * len(rows)
    stays_within = len(text.fields) <= width or text.typed > _MOST_FIGURES_IN_CODE
    if is_filled and stays_within and count >= _REGULAR_SHARE * len(rows):
        return False
    is_named = text.has_names and not text.is_mostly_unnamed and _has_short_names(text)
    only_stops_short = bool(text.fields[-1].physical_name) and (text.has_plain_names or is_filled)
    return not (is_named and only_stops_short and text.has_enough_rows and text.typed and not text.above)


def _has_short_names(text: _Text) -> bool:
    names = (field.physical_name for field in text.fields)
    return not any(
        len(name) >= _NAME_CHARACTERS or len(name.split()) > _NAME_WORDS or _CODE(name) for name in names
    )


def _has_overstruck_names(text: _Text) -> bool:
    return text.typed > 0 and any("\b" in field.physical_name for field in text.fields)


def _is_a_header_alone(text: _Text) -> bool:
    syntax = text.syntax
    is_tight = not syntax.padded and syntax.delimiter != " "
    return not text.rows and text.has_plain_names and len(text.fields) > 2 and is_tight


def _has_names_over_its_rows(text: _Text) -> bool:
    """Short names head rows that a tab parts, or that all have as many cells. They may hold anything."""
    names = [field.physical_name.strip() for field in text.fields]
    if not (text.has_enough_rows and text.has_names and all(names[:2])) or text.is_mostly_unnamed:
        return False
    if any(map(_NO_NAME, names)) or max(len(name.split()) for name in names) > _NAME_WORDS:
        return False
    if text.syntax.delimiter == "\t" and _fill_two_cells(text.rows):
        return True
    # A delimiter that closes the header may be missing from some rows.
    widths = {len(names), len(names) + 1} if text.closes_its_first_line else {len(names)}
    is_even = text.syntax.delimiter in _TABLE_DELIMITERS and set(map(len, text.rows)) <= widths
    return is_even and not text.above and (not text.syntax.padded or any(map(is_usual_name, names)))


def _is_evenly_delimited(text: _Text) -> bool:
    """Many lines have as many cells each, with no space after a delimiter as prose has, and no code."""
    rows = text.rows
    if len(rows) < _FEW_LINES or text.syntax.delimiter not in _TABLE_DELIMITERS or text.above:
        return False
    is_even = text.syntax.delimiter == "\t" or len(set(map(len, rows))) == 1  # Tabs stray unseen.
    if not is_even or not _fill_two_cells(rows):
        return False
    return not any(cell_at(row, 1).startswith(" ") or any(map(_ASSIGNS, row[:2])) for row in text.probe)


def _fill_two_cells(rows: Sequence[Row]) -> bool:
    """Their first two, so that the delimiters are no indents."""
    return sum(count_filled(row[:2]) == 2 for row in rows) >= _REGULAR_SHARE * len(rows)


def _is_aligned_data(text: _Text) -> bool:
    if text.syntax.delimiter != " " or not text.has_enough_rows:
        return False
    if text.syntax.starts:
        has_code = 2 * sum(bool(_CODE(" ".join(row)[:_PROBE_CHARACTERS])) for row in text.probe) > len(
            text.probe
        )
        return text.typed > (_MOST_FIGURES_IN_CODE if has_code else 0 if text.has_names else 1)
    is_mostly_figures = text.typed >= max(len(text.fields) - 1, 2)
    is_even = text.typed > 0 and has_words_and_figures(text.written)
    return text.has_plain_names or is_mostly_figures or is_even or all(map(is_datum, text.rows[0]))


def _has_figures(text: _Text) -> bool:
    is_tight = (len(text.fields) > 2 or text.syntax.delimiter == "\t") and not text.syntax.padded
    return text.typed > 0 and (len(text.rows) > 1 or text.has_plain_names or is_tight)


def _has_figures_between_tabs(text: _Text) -> bool:
    """Though other values, such as `< 10`, make each of its columns text."""
    with_figures = sum(any(map(is_datum, row)) for row in text.probe)
    return text.syntax.delimiter == "\t" and with_figures >= max(_FEW_LINES, len(text.probe) / 2)


def _is_prose(text: _Text) -> bool:
    """Spaces follow its commas."""
    cells = [cell for row in text.probe for cell in row[1:]]
    is_spaced = text.syntax.delimiter in ",;" and 2 * sum(cell.startswith(" ") for cell in cells) > len(cells)
    return is_spaced and not (text.has_plain_names and text.has_enough_rows)


def _has_words_in_columns(text: _Text) -> bool:
    if not text.has_names:
        return text.has_enough_rows and not any(_CODE(cell[:_PROBE_CHARACTERS]) for cell in text.rows[0])
    is_named = all(field.physical_name.strip() for field in text.fields) and _has_short_names(text)
    is_usual = text.syntax.delimiter not in _RARE_DELIMITERS
    return is_named and is_usual and (text.has_plain_names or text.has_enough_rows)


TABLE_RULES: tuple[LayoutRule[_Text, _Refusal], ...] = (
    LayoutRule("Hive's delimiter", _is_from_hive, None),
    LayoutRule("lines of a log", _is_log, partial(not_data, "a log")),
    LayoutRule("more text than table", _is_mostly_other_text, no_table),
    LayoutRule("names that a printer overstrikes", _has_overstruck_names, unknown_layout),
    LayoutRule("names over rows that they fit", _has_names_over_its_rows, None),
    LayoutRule("many rows of one width", _is_evenly_delimited, None),
    LayoutRule("rows of many widths", _is_irregular, no_table),
    LayoutRule("a header alone", _is_a_header_alone, None),
    LayoutRule(
        "one filled column", lambda text: sum(f.type is not FieldType.NULL for f in text.fields) < 2, no_table
    ),
    LayoutRule("figures aligned with spaces", _is_aligned_data, None),
    LayoutRule("words between spaces", lambda text: text.syntax.delimiter == " ", no_table),
    LayoutRule("a header with few names", lambda text: text.has_names and text.is_mostly_unnamed, no_table),
    LayoutRule("columns of figures or dates", _has_figures, None),
    LayoutRule("figures between tabs", _has_figures_between_tabs, None),
    LayoutRule("a line with a figure", lambda text: text.typed, no_table),
    LayoutRule("sentences", _is_prose, no_table),
    LayoutRule("columns of words", _has_words_in_columns, None),
)


def _has_lines_like_data(table: TextTable, syntax: Syntax) -> bool:
    """Most are figures more than words, or are records of one length, as old systems write them."""
    rows = table.rows[:: len(table.rows) // _PROBE_ROWS + 1]
    lines = [syntax.delimiter.join(row) for row in rows]
    parts = [_PARTS(line[:_PROBE_CHARACTERS]) for line in lines]
    if len(lines) < _FEW_LINES:
        return any(len(each) >= _FEW_LINES and all(map(is_datum, each[:-1])) for each in parts)
    figures = sum(2 * sum(map(is_datum, each)) >= max(len(each), _FEWEST_ROWS) for each in parts)
    is_even = len(set(map(len, lines))) == 1 and all(map(_RUN_OF_DIGITS, lines))
    return is_even or figures >= _FILLED_SHARE * len(lines)


def _has_even_lines(lines: Sequence[str]) -> bool:
    """Wide gaps or tabs part nearly all alike, and they are no settings or items of a list."""
    gaps = Counter(0 if _SETTING(line) else len(_GAPS(line)) for line in lines)
    del gaps[0]
    return len(lines) >= _FEWEST_EVEN_LINES and max(gaps.values(), default=0) >= _EVEN_SHARE * len(lines)


def _has_delimited_lines(lines: Sequence[str]) -> bool:
    """Most have one delimiter with no space after it, however often, and are no code."""
    marks = Counter(mark for line in lines if not _SETTING(line) for mark in set(_TIGHT_DELIMITERS(line)))
    return len(lines) >= _FEW_LINES and max(marks.values(), default=0) >= _FILLED_SHARE * len(lines)


def _have_one_form(lines: Sequence[str]) -> bool:
    """Nearly all are a label and a figure, a record as Python prints it, or as many short cells."""

    def form_of(line: str) -> str:
        if _LABEL_AND_FIGURE(line) or _PRINTED_RECORD(line):
            return "record"
        cells = _SPACED_DELIMITER(line)
        are_short = all(0 < len(cell.split()) <= _NAME_WORDS for cell in cells)
        return f"{len(cells)} cells" if len(cells) > 1 and are_short and not _CODE(line) else ""

    forms = Counter(form_of(line.strip()[:_PROBE_CHARACTERS]) for line in lines)
    del forms[""]
    if len({line.rstrip("0123456789., ") for line in lines}) < len(lines) / 2:  # Messages repeat their words.
        return False
    return len(lines) >= _FEW_LINES and max(forms.values(), default=0) >= _REGULAR_SHARE * len(lines)


def _has_a_run_of_figures(lines: Sequence[str]) -> bool:
    """Line after line is figures as much as words, as in a program's report or below a long preamble."""

    def is_figures(line: str) -> bool:
        parts = _PARTS(line[:_PROBE_CHARACTERS])
        figures = sum(part[-1].isdigit() and is_value(part) for part in parts)
        return figures == len(parts) > 0 or (figures > 1 and 2 * figures >= len(parts))

    runs = (len(list(run)) for are_figures, run in groupby(lines, is_figures) if are_figures)
    return any(length >= max(_FEWEST_IN_A_RUN, len(lines) // _MOST_TEXT_FOR_A_RUN) for length in runs)


def _may_be_data(text: str, table: TextTable, syntax: Syntax) -> bool:
    lines = [line for line in text[:_PROBE_TEXT].splitlines() if line.strip()]
    first, last = lines[:_PROBE_ROWS], lines[-_PROBE_ROWS:]  # A long preamble may fill the first.
    return (
        _has_lines_like_data(table, syntax)
        or _has_even_lines(first)
        or _has_delimited_lines(first)
        or _has_delimited_lines(last)
        or _have_one_form(first)
        or _has_a_run_of_figures(lines)
    )


def is_a_guide(tables: Sequence[TextTable], rows: Sequence[Row]) -> bool:
    """Paragraphs with lists of words between them, as in a guide to the files of a release."""
    if len(tables) < 2 or any(
        field.type is not FieldType.STRING for table in tables for field in table.columns.schema.fields
    ):
        return False
    between = (row for table in tables for row in rows[table.region.start : table.region.header.skip_rows])
    sentences = sum(map(_is_a_sentence, between))
    listed = sum(len(table.rows) for table in tables)
    return sentences > max(_FEW_LINES, 2 * len(tables), listed // _ROWS_FOR_A_LOOSE_LINE)


def refusal_of_text(
    text: str, table: TextTable, above: Sequence[Row], syntax: Syntax, expected: bool
) -> Unreadable | None:
    """Why the text is no table, if it is none. One that is `expected` gets the benefit of the doubt."""
    is_wide = len(table.columns.schema.fields) > 1
    if is_wide and expected:
        return None
    rule = first_rule(
        TABLE_RULES if is_wide else ONE_COLUMN_RULES, _Text(text, table, above, syntax, expected)
    )
    refuse = rule.verdict if rule else no_table
    if refuse is no_table and _may_be_data(text, table, syntax):
        return unknown_layout()
    return refuse() if refuse else None
