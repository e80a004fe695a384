"""Layouts of text and sheets that a scan reads and most other tools' readers can't."""

from collections.abc import Iterable

from catalog_gui.exports.batches import Batch
from catalog_gui.exports.request import Inexpressible
from catalog_gui.model.dialect import DelimitedDialect


def require_plain_cells(batch: Batch, tool: str) -> None:
    if isinstance(batch.dialect, DelimitedDialect) and batch.dialect.wrapped:
        raise Inexpressible(f"each of its lines is quoted as a whole, which {tool} would take for one value")
    if any(member.table and member.table.repeats_keys for member in batch.members):
        raise Inexpressible(f"some of its objects repeat a key, of which {tool} would keep one value")
    if any(member.table and member.table.mended_rows for member in batch.members):
        raise Inexpressible(
            f"some of its values hold an unquoted separator, at which {tool} would split them"
        )


def require_plain_rows(
    batches: Iterable[Batch], tool: str, *, can_skip: bool = False, can_stop: bool = False
) -> None:
    """A tool that `can_skip` lines passes a total above the rows, and one that `can_stop` other tables."""
    for batch in batches:
        dialect = batch.dialect
        require_plain_cells(batch, tool)
        skipped = dialect.first_record if can_skip and isinstance(dialect, DelimitedDialect) else 0
        if any(row >= skipped for row in getattr(dialect, "captions", ())):
            raise Inexpressible(
                f"captions or subtotals stand among its rows, which {tool} would take for data"
            )
        if isinstance(dialect, DelimitedDialect) and dialect.starts:
            raise Inexpressible(f"it is fixed-width text, which {tool} can't split")
        if isinstance(dialect, DelimitedDialect) and dialect.end_row is not None and not can_stop:
            raise Inexpressible(f"another table lies below it in its file, which {tool} would take for rows")
        if isinstance(dialect, DelimitedDialect) and dialect.end_column is not None and not can_stop:
            raise Inexpressible(f"other cells lie beside it in its file, which {tool} would mix with its own")
