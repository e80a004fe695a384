"""A file's rows as they are written, before a header is found or a value is converted."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

from catalog_gui.formats.csv.delimiters import Syntax, split
from catalog_gui.formats.excel.cells import sheets_of
from catalog_gui.formats.limits import MB
from catalog_gui.formats.markup_tables import markup_rows
from catalog_gui.formats.text.encoding import text_chunks
from catalog_gui.formats.values.cells import cell_text
from catalog_gui.model.dialect import DelimitedDialect, GridDialect, MarkupDialect, SheetDialect

MOST_COLUMNS = 200
_MOST_TEXT = 2 * MB


def written_rows(
    file: BinaryIO, dialect: GridDialect, sheet: str | None
) -> Iterator[tuple[int, Sequence[str]]]:
    """Numbered as `skip_rows` counts; empty ones may be missing. Of delimited text, only the start."""
    match dialect:
        case DelimitedDialect():
            text = ""
            for chunk in text_chunks(file, dialect.compression, dialect.encoding):
                if is_cut := len(text := text + chunk) > _MOST_TEXT:
                    break
            yield from enumerate(split(text, Syntax.of(dialect), cut=bool(text) and is_cut))
        case MarkupDialect():
            found = markup_rows(text_chunks(file, dialect.compression, dialect.encoding), dialect.language)
            yield from enumerate(row.cells for row in found if row.number == dialect.number)
        case SheetDialect():
            name = dialect.worksheet or sheet or ""
            for each in sheets_of(file, (name,)):
                if each.name == name:
                    columns = range(min(max(each.columns, default=0) + 1, MOST_COLUMNS))
                    yield from ((at, list(map(cell_text, cells))) for at, cells in each.filled_rows(columns))
