"""How a reader of rows tells what it did to them, for a profile, an extract or a preview to pass on.

A reader calls `report` from wherever it decides, however deep. Where nobody records, as in a scan, that does
nothing.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum


class Treatment(StrEnum):
    # Rows that were left out.
    TITLE = "title"  # Filled rows above the header.
    TOTAL = "total"
    FOOTNOTE = "footnote"  # Comments, source lines and other text among or below the rows.
    REPEATED_HEADER = "repeated-header"
    # Cells.
    MISSING = "missing"  # A mark such as `N/A` or `(D)` was read as no value. An empty cell is not reported.
    UNDECODABLE = "undecodable"  # Characters that stand in for bytes which the encoding doesn't have.
    GUESSED_ENCODING = "guessed-encoding"  # A toss-up beyond an ASCII sample. The mark is the one taken.
    REPEATED_KEY = "repeated-key"  # An object has a key several times, whose values became a list.
    # Rows that were kept.
    MENDED = "mended"  # An unquoted delimiter was taken as a part of a value.
    RAGGED = "ragged"  # More or fewer cells than the header has.
    DAMAGED = "damaged"  # A line that holds no record, kept as text.


class Ledger:
    def __init__(self) -> None:
        self.counts: Counter[tuple[Treatment, str | None, str | None]] = Counter()  # By column and mark.
        self.misplaced: dict[int, int | None] = {}  # Of the batch to come: see `report_misplaced`.


_ledger: ContextVar[Ledger | None] = ContextVar("ledger", default=None)
_column: ContextVar[str | None] = ContextVar("column", default=None)


def report(
    treatment: Treatment, count: int = 1, *, column: str | None = None, mark: str | None = None
) -> None:
    """`column` is the field's name in the file's table, and `mark` the text that was read as missing."""
    if count and (ledger := _ledger.get()):
        ledger.counts[treatment, column or _column.get(), mark] += count


def report_misplaced(row: int, surplus: int | None) -> None:
    """A row of the next batch that the reader yields may have values under the wrong names.

    `surplus` is how many cells it has too many, negative for too few, or None for a damaged line. Masks rely
    on this. It counts the row as ragged or damaged too.
    """
    if ledger := _ledger.get():
        ledger.misplaced[row] = surplus
        ledger.counts[Treatment.DAMAGED if surplus is None else Treatment.RAGGED, None, None] += 1


@contextmanager
def in_column(name: str) -> Iterator[None]:
    """Names the column for the reports of code that sees only its values. Don't yield inside it."""
    token = _column.set(name)
    try:
        yield
    finally:
        _column.reset(token)


@contextmanager
def recording(ledger: Ledger) -> Iterator[Ledger]:
    """Around each step of a reader, since several readers may take turns."""
    token = _ledger.set(ledger)
    try:
        yield ledger
    finally:
        _ledger.reset(token)
