"""A loaded table: rows in their final types, in a file with no name. Nothing here imports Arrow."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from catalog_gui.content.account import Account
from catalog_gui.content.workers.outside import LentFile
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.value import Value

PROVENANCE = ("file", "sheet")


class TableColumn(Value, frozen=True):
    field: Field
    type: FieldType  # What the rows hold.
    origin: str = "field"
    outgrew_scan: bool = False
    masked: bool = False
    holds_secrets: bool = False

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def is_from_path(self) -> bool:
        return self.origin in ("partition", *PROVENANCE)


@dataclass(frozen=True, slots=True, kw_only=True)
class LoadedTable:
    """Says where the rows lie in their file. The window's process holds the file, so Cancel loses nothing."""

    columns: tuple[TableColumn, ...]
    schema: bytes  # Arrow's.
    chunks: tuple[tuple[int, Sequence[int]], ...]  # The rows of each, and the bounds of its columns.
    account: Account
    masked_in_catalog: frozenset[str] = frozenset()
    blanked: bool = False  # Its masked columns hold only nulls.
    cut_short: bool = False

    @property
    def rows(self) -> int:
        return sum(rows for rows, _ in self.chunks)

    @property
    def size(self) -> int:
        return self.chunks[-1][1][-1] if self.chunks else 0

    @property
    def masked(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.masked)


@dataclass(frozen=True, slots=True)
class HeldTable:
    """The system frees the file once nothing refers to this, however the program ends."""

    file: LentFile
    table: LoadedTable


def lies_under(folder: Path, roots: Iterable[str]) -> bool:
    real = Path(os.path.realpath(folder))
    return any(real.is_relative_to(os.path.realpath(root)) for root in roots)


def scratch_folder(roots: Sequence[str]) -> Path:
    """Where files with no name take their room."""
    temporary, home = Path(tempfile.gettempdir()), Path(os.path.expanduser("~"))
    is_better = lies_under(temporary, roots) and not lies_under(home, roots) and os.access(home, os.W_OK)
    return home if is_better else temporary
