"""Tells tables from other text that happens to split into cells: prose, logs, code and manifests."""

import re
from collections import Counter
from collections.abc import Sequence

from catalog_gui.formats.csv.delimiters import Syntax
from catalog_gui.formats.errors import manifest, no_table, not_data
from catalog_gui.formats.layout.typed_table import TextTable
from catalog_gui.formats.values.cell_kinds import COMMENT_MARKS, Row, is_datum
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import FieldType

STORAGE_URL = re.compile(r"(s3[an]?|gs|hdfs|dbfs|abfss?|wasbs?|file):/\S").match
_LOG_LINE = re.compile(
    r"\b(INFO|DEBUG|WARN|WARNING|ERROR|TRACE|FATAL|CRITICAL|NOTICE)\b|\[(?i:info|debug|warn|error|notice)\]"
    r'|"(GET|POST|HEAD|PUT) /'
).search
_CODE = re.compile(r"[={}<>]|^\s*[-*+] |\w\(|[(\[]$|:$|^[^(]*\)|\([^)]*$").search
_NAME = re.compile(r"[^\W\d][\w.-]*").fullmatch
_PROBE_ROWS = 30
_SENTENCE_WORDS = 7


def refusal_of_text(
    table: TextTable, above: Sequence[Row], syntax: Syntax, expected: bool
) -> Unreadable | None:
    """Why the text is no table, if it is none. One that is `expected` gets the benefit of the doubt."""
    fields = table.schema.fields
    if len(fields) == 1:
        return _refusal_of_list(table, expected)
    if expected or (syntax.delimiter == "\x01" and _is_mostly_full(table)):
        return None
    lines = [syntax.delimiter.join(row) for row in table.rows[:_PROBE_ROWS]]
    plain_names = table.schema.has_names and all(_NAME(field.name) for field in fields if field.physical_name)
    if not plain_names and 2 * sum(map(bool, map(_LOG_LINE, lines))) > len(lines):
        return not_data("a log")
    if (
        _is_regular(table, above) or (plain_names and not above and _is_only_ragged(table))
    ) and _reads_as_data(table, syntax, plain_names):
        return None
    return no_table()


def _refusal_of_list(table: TextTable, expected: bool) -> Unreadable | None:
    (field,) = table.schema.fields
    cells = [row[0] for row in table.rows[:_PROBE_ROWS]]
    if not table.schema.has_names and all(map(STORAGE_URL, cells)):
        return manifest()
    if expected:
        is_sentence = len(field.name.split()) >= _SENTENCE_WORDS and not field.name.endswith("?")
        is_table = (field.type is not FieldType.STRING and bool(cells)) or not is_sentence
    else:
        is_table = field.type not in (FieldType.STRING, FieldType.NULL) and len(cells) >= 3
    return None if is_table else no_table()


def _is_mostly_full(table: TextTable) -> bool:
    """Hive breaks a row at each line break in a value. Binary data has no usual width at all."""
    widths = Counter(map(len, table.rows))
    return 4 * widths[max(widths, default=0)] >= len(table.rows)


def _is_regular(table: TextTable, above: Sequence[Row]) -> bool:
    loose = [row for row in above if any(row) and not row[0].startswith(COMMENT_MARKS)]
    loose_lines = len(loose)
    if sum(len(" ".join(row).split()) >= _SENTENCE_WORDS for row in loose) > _PROBE_ROWS:
        return False  # A document that has a table in it.
    widths = Counter(map(len, table.rows))
    width, count = widths.most_common(1)[0] if widths else (len(table.schema.fields), 0)
    return (
        width > 1
        and count >= 0.9 * len(table.rows)
        and len(table.schema.fields) <= width
        and sum(sum(map(bool, row)) > 1 for row in table.rows) >= 0.7 * len(table.rows)  # Not mere indents.
        and loose_lines + (table.footer_rows if len(table.rows) < 3 else 0) <= max(2 * len(table.rows), 1)
        and loose_lines <= 30 + len(table.rows) // 10
    )


def _is_only_ragged(table: TextTable) -> bool:
    """Rows leave out their last empty cells, but every column has a name and one holds figures."""
    fields = table.schema.fields
    return (
        len(table.rows) > 2
        and all(field.physical_name for field in fields)
        and any(field.native_type != "string" for field in fields)
    )


def _reads_as_data(table: TextTable, syntax: Syntax, plain_names: bool) -> bool:
    fields, rows = table.schema.fields, table.rows
    typed = sum(field.type not in (FieldType.STRING, FieldType.NULL) for field in fields)
    if not rows:
        return plain_names and len(fields) > 2 and not syntax.padded and syntax.delimiter != " "
    if sum(field.type is not FieldType.NULL for field in fields) < 2:
        return False
    if syntax.delimiter == " ":
        return len(rows) > 2 and (plain_names or typed == len(fields) or all(map(is_datum, rows[0])))
    if table.schema.has_names and 2 * sum(not field.physical_name for field in fields) > len(fields):
        return False
    if typed:
        return len(rows) > 1 or plain_names or (len(fields) > 2 and not syntax.padded)
    cells = [cell for row in rows[:_PROBE_ROWS] for cell in row[1:]]
    if syntax.delimiter in ",;" and 2 * sum(cell.startswith(" ") for cell in cells) > len(cells):
        return plain_names and len(rows) > 2
    names = [field.physical_name for field in fields]
    if not table.schema.has_names:
        return len(rows) > 2 and not any(_CODE(cell[:200]) for cell in rows[0])
    is_name = [
        bool(name.strip()) and len(name) < 80 and len(name.split()) <= 5 and not _CODE(name) for name in names
    ]
    return all(is_name) and (plain_names or len(rows) > 2) and syntax.delimiter not in ("::", "~", "^")
