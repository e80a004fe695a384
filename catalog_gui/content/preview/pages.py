"""Rows for the screen, read a page at a time."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from catalog_gui.content.figures import Unread
from catalog_gui.content.preview.grid import NESTED, Grid, Heading, Page
from catalog_gui.content.rows.as_text import as_text
from catalog_gui.content.rows.stream import Chunk, DatasetRows
from catalog_gui.content.rows.widening import field_type
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType

MOST_BYTES = 256 * 2**20  # Held for one preview.
MOST_ROWS = 200_000
_PAGE_ROWS = 500
_PAGE_CELLS = 500_000
_FEWEST_PAGE_ROWS = 50
_PATIENCE = 0.2  # Seconds until a page is shown though it is not full.


@dataclass(frozen=True, slots=True)
class Loaded:
    grid: Grid
    complete: bool  # There are no more rows.
    full: bool  # There is no room for more.
    unread: tuple[Unread, ...]
    ambiguous: tuple[str, ...]


class Pager:
    """Keeps a file open between pages. One thread at a time may use it."""

    def __init__(self, rows: DatasetRows) -> None:
        self._rows = rows
        page_rows = min(_PAGE_ROWS, _PAGE_CELLS // max(1, len(rows.dataset.fields)))
        self._chunks = rows.chunks(max(_FEWEST_PAGE_ROWS, page_rows), _PATIENCE)
        self._pages: list[Page] = []
        self._count = self._bytes = 0

    def more(self) -> Generator[Progress, None, Loaded]:
        """The rows so far, with one more page."""
        for chunk in self._chunks:
            if chunk is not None:
                self._pages.append(page_of(chunk, range(self._count, self._count + chunk.rows)))
                self._count += chunk.rows
                self._bytes += chunk.size
                return self._loaded(complete=chunk.last)
            yield self._rows.progress("Reading")
        return self._loaded(complete=True)

    def close(self) -> None:
        self._chunks.close()

    def _loaded(self, *, complete: bool) -> Loaded:
        full = not complete and (self._count >= MOST_ROWS or self._bytes >= MOST_BYTES)
        if full:
            self.close()
        return Loaded(
            Grid(headings_of(self._rows), self._pages),
            complete,
            full,
            tuple(self._rows.unread),
            self._rows.columns.ambiguous(),
        )


def headings_of(rows: DatasetRows) -> tuple[Heading, ...]:
    return tuple(
        Heading(column.field.name, column.found_type, column.origin not in ("field", "unscanned"))
        for column in rows.columns.in_order()
    )


def page_of(chunk: Chunk, numbers: Sequence[int]) -> Page:
    """Values that are slow to spell are spelt here, and not while the window paints."""
    slow = NESTED | {FieldType.BINARY}
    arrays = [as_text(array) if field_type(array.type) in slow else array for array in chunk.arrays]
    return Page(numbers, replace(chunk, arrays=arrays).batch())
