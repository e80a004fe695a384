"""The top of a file as a grid of text, with the rows in doubt, and with what must stay masked."""

import re
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import BinaryIO

from msgspec.structs import replace

from catalog_gui.content.sensitive.secrets import SECRET_TEXT, is_named_as_secret, places_of_secrets
from catalog_gui.content.workers.inside import blaming
from catalog_gui.formats.origin import FileOrigin
from catalog_gui.model.dialect import DelimitedDialect, GridDialect, SheetDialect, header_start
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.errors import Unreadable, UserError
from catalog_gui.model.files import FileEntry, Table
from catalog_gui.model.finding import FindingKind
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.value import Value
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

_ROWS_BELOW_THE_HEADER = 40
_MOST_ROWS_ABOVE = 200
_ROWS_AROUND_A_DOUBT = 4
_MOST_COLUMNS = 100
_LONGEST_CELL = 200
_LONGEST_NAME = 40
_ROWS_ABOVE_WORDS = 2
_MOST_WORDS, _ROWS_SEARCHED_FOR_WORDS = 40, 20_000

_MOST_UNEVEN_ROWS = 40

RowsInDoubt = Doubt | FindingKind  # A reader's doubt, or the finding of ragged or of mended rows.
_Rows = dict[int, Sequence[str]]


class WrittenRow(Value, frozen=True):
    number: int  # From 0.
    cells: tuple[str, ...]
    masked: frozenset[int] = frozenset()  # Places among the cells.
    uneven: range = range(0)  # The cells that are too many, missing, or read as one.


class FileTop(Value, frozen=True):
    rows: tuple[WrittenRow, ...] = ()
    header: range = range(0)  # An empty one starts at the first row of data.
    places: tuple[int, ...] = ()  # Of each field among the cells.
    is_a_choice: bool = False  # After its first rows come only the uneven, or those with words among numbers.


def read_top(
    source: Source, entry: FileEntry, table: Table, masked: Collection[str], doubt: RowsInDoubt | None
) -> Generator[Progress, None, FileTop]:
    """A format with no grid of its own gives its names, and then its first rows."""
    yield Progress("Reading")
    dialect, fields = table.dialect, table.schema.fields
    header, places = range(1), tuple(range(len(fields)))
    doubted, worded = (doubt.rows, doubt.fields_with_words) if isinstance(doubt, Doubt) else ((), ())
    chosen: _Rows = {}
    uneven: dict[int, range] = {}
    try:
        with blaming(entry.path), open_entry(source, entry) as file:
            if isinstance(dialect, GridDialect):
                header = range(header_start(dialect), header_start(dialect) + dialect.header_rows)
                own = dialect.columns if isinstance(dialect, SheetDialect) else ()
                places = own or tuple(dialect.first_column + place for place in places)
                rows = _grid_rows(file, dialect, table.sheet, doubted, places)
                if asked := [at for at, field in zip(places, fields, strict=True) if field.name in worded]:
                    chosen = _rows_with_words(file, dialect, table.sheet, asked, places)
                elif isinstance(doubt, FindingKind) and isinstance(dialect, DelimitedDialect):
                    file.seek(0)
                    width = dialect.cells or dialect.first_column + len(fields)
                    for number, cells, span in islice(
                        _uneven(file, dialect, width, doubt), _MOST_UNEVEN_ROWS
                    ):
                        chosen[number], uneven[number] = cells, span
            else:
                rows = _record_rows(file, table, FileOrigin(entry, source))
    except Unreadable as error:
        raise UserError(f"{entry.name} can't be read: {error}.") from error
    rows = dict(sorted((rows | chosen).items()))
    secret = _secrets_by_values([cells for at, cells in rows.items() if at >= header.stop], fields, places)
    tagged = {
        at: field for at, field in zip(places, fields, strict=True) if field.name in masked or at in secret
    }
    shown = _guarded(rows, tagged, places)
    if chosen:  # They may lie far down, and the answer turns on them.
        shown = (row for row in shown if row.number < header.stop + _ROWS_ABOVE_WORDS or row.number in chosen)
    marked = (replace(row, uneven=uneven.get(row.number, range(0))) for row in shown)
    return FileTop(tuple(marked), header, places, bool(chosen))


def _grid_rows(
    file: BinaryIO, dialect: GridDialect, sheet: str | None, doubted: Sequence[int], places: Sequence[int]
) -> _Rows:
    """Without other tables of the same file, whose masks are not known here."""
    from catalog_gui.formats.written_rows import written_rows

    start = header_start(dialect)
    wanted = set(range(start - _MOST_ROWS_ABOVE, start + dialect.header_rows + _ROWS_BELOW_THE_HEADER))
    wanted.update(*(range(row - _ROWS_AROUND_A_DOUBT, row + _ROWS_AROUND_A_DOUBT) for row in doubted))
    end = min(max(wanted) + 1, dialect.end_row or max(wanted) + 1)
    numbered = takewhile(lambda row: row[0] < end, written_rows(file, dialect, sheet))
    rows = {number: cells for number, cells in numbered if number in wanted and number >= dialect.start_row}
    rows = {number: _own_cells(cells, dialect, places) for number, cells in rows.items()}
    last = max(rows, default=-1)
    return {number: rows.get(number, ()) for number in sorted(wanted) if dialect.start_row <= number <= last}


def _own_cells(cells: Sequence[str], dialect: GridDialect, places: Sequence[int]) -> Sequence[str]:
    if dialect.worksheet if isinstance(dialect, SheetDialect) else dialect.end_column is not None:
        return [cell if place in places else "" for place, cell in enumerate(cells)]
    return cells


def _rows_with_words(
    file: BinaryIO, dialect: GridDialect, sheet: str | None, asked: Collection[int], places: Sequence[int]
) -> _Rows:
    """The first row with each value that doesn't fit its column, in the columns asked about."""
    from catalog_gui.formats.values.hints import NO_HINT
    from catalog_gui.formats.values.majority import majority_of
    from catalog_gui.formats.written_rows import written_rows

    start = header_start(dialect) + dialect.header_rows
    end = min(start + _ROWS_SEARCHED_FOR_WORDS, dialect.end_row or start + _ROWS_SEARCHED_FOR_WORDS)

    def searched(end: int) -> Iterator[tuple[int, Sequence[str]]]:
        file.seek(0)
        numbered = takewhile(lambda row: row[0] < end, written_rows(file, dialect, sheet))
        return (row for row in numbered if row[0] >= start)

    columns: dict[int, dict[int, str]] = {place: {} for place in asked}
    for number, cells in searched(end):
        for place in filter(len(cells).__gt__, asked):
            columns[place][number] = cells[place].strip()
    firsts: dict[str, int] = {}
    for column in columns.values():
        if most := majority_of(list(column.values()), NO_HINT):
            firsts |= {text: number for number, text in reversed(column.items()) if text in most.odd}
    wanted = sorted(set(firsts.values()))[:_MOST_WORDS]
    rows = searched(wanted[-1] + 1) if wanted else ()  # Again, since so many wide rows are too much to hold.
    return {number: _own_cells(cells, dialect, places) for number, cells in rows if number in wanted}


def _uneven(
    file: BinaryIO, dialect: DelimitedDialect, width: int, kind: FindingKind
) -> Iterator[tuple[int, Sequence[str], range]]:
    """The rows that were mended, or those left ragged, each with its number and the cells at fault."""
    from catalog_gui.formats.layout.ragged import Mender
    from catalog_gui.formats.layout.sections import cells_of_side
    from catalog_gui.formats.layout.text_tables import surplus_of
    from catalog_gui.formats.written_rows import written_rows

    start = dialect.skip_rows + dialect.header_rows
    written: Iterable[tuple[int, Sequence[str]]]
    written = islice(written_rows(file, dialect, None), start, dialect.end_row)
    if (end := dialect.end_column) is not None:
        written = ((at, cells_of_side(cells, 0, end)) for at, cells in written)
    rows = [(at, list(cells)) for at, cells in written if at not in dialect.captions and any(cells)]
    del rows[max(0, len(rows) - dialect.footer_rows) :]
    mender = Mender([cells for _, cells in rows], width, dialect.delimiter)
    for number, cells in rows:
        mended = mender.mended(cells) if dialect.delimiter else None
        if mended and kind is FindingKind.MENDED_ROWS:
            yield number, cells, range(mended[0], mended[0] + len(cells) - width + 1)
        elif not mended and kind is FindingKind.RAGGED_ROWS and surplus_of(cells, width):
            yield number, cells, range(min(width, len(cells)), max(width, len(cells)))


def _record_rows(file: BinaryIO, table: Table, origin: FileOrigin) -> _Rows:
    from catalog_gui.content.arrays.as_text import as_text
    from catalog_gui.formats.registry import read_rows

    names = [field.name for field in table.schema.fields]
    rows: list[Sequence[str]] = [names]
    for batch in islice(filter(len, read_rows(file, table, origin)), 1):
        first = batch.slice(0, _ROWS_BELOW_THE_HEADER)
        held = {
            name: as_text(column).to_pylist()
            for name, column in zip(first.schema.names, first.columns, strict=True)
        }
        rows += ([(name in held and held[name][at]) or "" for name in names] for at in range(len(first)))
    return dict(enumerate(rows))


def _secrets_by_values(
    rows: Sequence[Sequence[str]], fields: Sequence[Field], places: Sequence[int]
) -> set[int]:
    import pyarrow as pa

    shown = {at: field.name for at, field in zip(places, fields, strict=True) if at < _MOST_COLUMNS}
    columns = [
        pa.array([row[at] or None if at < len(row) else None for row in rows], pa.string()) for at in shown
    ]
    return {list(shown)[each] for each in places_of_secrets(list(shown.values()), columns)}


def _guarded(rows: _Rows, tagged: dict[int, Field], places: Sequence[int]) -> Iterable[WrittenRow]:
    """The header may be what was misread, so any cell that names a secret masks the column below it."""
    hidden, width = set(tagged), max(places, default=0) + 1
    for number, row in rows.items():
        cells = row[:_MOST_COLUMNS]
        masked = {
            place for place, cell in enumerate(cells) if place in hidden or re.search(SECRET_TEXT, cell)
        }
        masked -= {
            place for place in masked if place in tagged and cells[place] == tagged[place].physical_name
        }
        is_shifted = len(row) > 1 and (len(row) < width or any(row[width:]))
        if hidden and is_shifted:  # Its values may lie under the wrong names.
            masked = set(range(len(cells)))
        hidden.update(place for place, cell in enumerate(cells) if _names_a_secret(cell))
        shown = tuple(cell[:_LONGEST_CELL] for cell in cells)
        yield WrittenRow(number, shown, frozenset(place for place in masked if cells[place]))


def _names_a_secret(cell: str) -> bool:
    return len(cell) <= _LONGEST_NAME and is_named_as_secret(Field(cell, cell, FieldType.STRING, "string"))
