"""What a preview shows. The window imports this at start-up, so Arrow comes only with the first page."""

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from catalog_gui.content.account import Account
from catalog_gui.model.schema import FieldType
from catalog_gui.model.value import Value

if TYPE_CHECKING:
    import pyarrow as pa


class GridColumn(Value, frozen=True):
    name: str
    type: FieldType
    from_path: bool
    masked: bool = False  # By what the catalog doesn't know: its values, or a place beyond the header.
    title: str | None = None

    @property
    def shown_name(self) -> str:
        return self.title or self.name


class Condition(Value, frozen=True):
    column: str | None  # None for any.
    operator: str
    value: str | None


class Junction(Value, frozen=True):
    word: str  # and, or
    parts: tuple["Condition | Junction", ...]


Filter = Condition | Junction


class GridQuery(Value, frozen=True):
    filter: Filter | None = None
    sort: str | None = None
    descending: bool = False
    hidden: frozenset[str] = frozenset()  # Masked columns, which a filter must not give away.

    @property
    def is_plain(self) -> bool:
        return not self.filter and not self.sorts

    @property
    def sorts(self) -> bool:
        """The order of a masked column would tell who earns most."""
        return self.sort is not None and self.sort not in self.hidden

    def after_click_on(self, column: str) -> "GridQuery":
        """Up, down, and then not at all."""
        again = self.sort == column
        return replace(self, sort=None if again and self.descending else column, descending=again)


@dataclass(frozen=True, slots=True)
class Page:
    numbers: Sequence[int]  # Of its rows in the whole, from 0.
    batch: "pa.RecordBatch"  # One object, where 20,000 arrays would slow the garbage collector.
    _texts: "dict[str, pa.Array]" = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle would send all of the batch that this one is a slice of."""
        return _page_from, (self.numbers, self.batch.schema.serialize(), self.batch.serialize())

    def values(self, name: str) -> "pa.Array":
        """All null for a column that appeared only on a later page."""
        import pyarrow

        place = self.batch.schema.get_field_index(name)
        return pyarrow.nulls(len(self.numbers)) if place < 0 else self.batch.column(place)

    def text(self, name: str, row: int, longest: int | None) -> str | None:
        if name not in self._texts:
            from catalog_gui.content.arrays.as_text import as_text

            self._texts[name] = as_text(self.values(name))
        cell = self._texts[name][row]
        if not cell.is_valid:
            return None
        encoded = memoryview(cell.as_buffer())  # A cell can hold megabytes, of which few are wanted.
        return str(encoded[: None if longest is None else 4 * longest + 4], errors="replace")[:longest]


def _page_from(numbers: Sequence[int], schema: "pa.Buffer", batch: "pa.Buffer") -> Page:
    import pyarrow

    return Page(numbers, pyarrow.ipc.read_record_batch(batch, pyarrow.ipc.read_schema(schema)))


class Served(NamedTuple):
    """A page, with what is known of the rows so far."""

    headings: tuple[GridColumn, ...]
    page: Page | None
    account: Account
    full: bool = False  # A preview has no room for more.


class Grid:
    """Some pages, one below the other. It never changes."""

    def __init__(self, headings: tuple[GridColumn, ...] = (), pages: Sequence[Page] = ()) -> None:
        self.headings = headings
        self.pages = tuple(pages)
        self.highest_number = max((max(page.numbers) for page in pages), default=0)
        self._starts = list(itertools.accumulate((len(page.numbers) for page in pages), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def is_start_of(self, other: "Grid") -> bool:
        """Whether the other is this one with more pages."""
        return bool(self.pages) and bool(other.pages) and self.pages[0] is other.pages[0]

    def number(self, row: int) -> int:
        page, place = self._find(row)
        return page.numbers[place]

    def text(self, row: int, column: int, longest: int | None = None) -> str | None:
        page, place = self._find(row)
        return page.text(self.headings[column].name, place, longest)

    def _find(self, row: int) -> tuple[Page, int]:
        number = bisect.bisect_right(self._starts, row) - 1
        return self.pages[number], row - self._starts[number]


class Found(NamedTuple):
    """What a query gives."""

    grid: Grid
    matches: int  # The grid may hold only the first of them.
    looked_at: int
    account: Account
