"""From rows of text to named, typed columns: what delimited text and tables in markup have in common."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog_gui.formats.layout.grid import Header, count_footer_rows
from catalog_gui.formats.limits import check_columns
from catalog_gui.formats.values.cell_kinds import Row, is_blank, is_comment
from catalog_gui.formats.values.columns import type_columns
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import Schema
from catalog_gui.model.settings import Classifier


class TextTable(NamedTuple):
    schema: Schema
    rows: Sequence[Row]  # Those of data.
    first_column: int
    footer_rows: int
    spellings: tuple[str, ...]
    null_words: tuple[str, ...]
    doubts: tuple[Doubt, ...]


def data_rows(rows: Sequence[Row], names: Sequence[str], width: int) -> Sequence[Row]:
    """Without empty rows, comments, and the header again where files were joined."""
    first_name = names[0] if names else ""
    header = list(names)
    return [
        row
        for row in rows
        if (len(row) == width > 0 and row[0] != first_name and row[0].strip())
        or not (is_blank(row) or is_comment(row, width) or list(row) == header)
    ]


def text_table(
    header: Header, rows: Sequence[Row], stated: Classifier, *, ended: bool, delimiter: str | None = None
) -> TextTable:
    """`rows` are those below the header; they have `ended` if the last of them is the last of the file."""
    footer_rows = count_footer_rows(rows) if ended else 0
    rows, footer = rows[: len(rows) - footer_rows], rows[len(rows) - footer_rows :]
    if all(map(is_blank, footer)):  # Other tools skip these by themselves.
        footer_rows = 0
    names = header.names
    rows = data_rows(rows, names, len(names) or max(map(len, rows), default=0))
    columns = _columns(rows, len(names))
    names += ("",) * (len(columns) - len(names))
    if names and names[0].startswith("# "):
        names = (_without_comment_mark(names[0]), *names[1:])
    first, end = _extent(names, columns, header)
    names, columns = names[first:end], columns[first:end]
    if stated.columns:
        if len(stated.columns) != len(columns):
            raise Unreadable(f"it has {len(columns)} columns, and the classifier names {len(stated.columns)}")
        names = stated.columns
    has_names = bool(header.header_rows or stated.columns)
    typed = type_columns(names, columns, stated, has_names=has_names, delimiter=delimiter)
    return TextTable(typed.schema, rows, first, footer_rows, typed.spellings, typed.null_words, typed.doubts)


def _without_comment_mark(name: str) -> str:
    """`# x` heads what NumPy saves, but `# of units` is a name."""
    word = name.partition(" ")[2].strip()
    return word if word.isidentifier() and word.islower() else name


def _columns(rows: Sequence[Row], least: int) -> list[Sequence[str]]:
    widths = set(map(len, rows))
    width = max(least, *widths, 0)
    check_columns(width)
    if widths == {width}:
        return list(zip(*rows, strict=False))
    columns: list[list[str]] = [[] for _ in range(width)]  # Unpadded, since one row may be very long.
    for row in rows:
        for column, cell in zip(columns, row, strict=False):
            column.append(cell)
    return list(columns)


def _extent(names: Sequence[str], columns: Sequence[Sequence[str]], header: Header) -> tuple[int, int]:
    """Leaves out the columns at either side that have neither a name nor a value."""

    def is_empty(position: int) -> bool:
        return not names[position].strip() and is_blank(columns[position])

    first, end = 0, len(columns)
    if header.header_rows:  # Without names, position is all that matches one file's columns with another's.
        while end and is_empty(end - 1):
            end -= 1
        while first < end and is_empty(first):
            first += 1
    elif end > 1 and is_empty(end - 1):
        end -= 1
    return first, end
