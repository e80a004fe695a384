"""Writes all of a dataset's rows, or a query's, as one Parquet or CSV file."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from msgspec.structs import replace

from catalog_gui.content.account import Account
from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.engine.storage import reading
from catalog_gui.content.engine.table import HeldTable
from catalog_gui.content.formulas import defused, defused_column
from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.stream import Chunk, DatasetRows
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType
from catalog_gui.model.types import NUMBERS

_PLAIN_IN_CSV = (FieldType.STRING, FieldType.INTEGER, FieldType.BOOLEAN, FieldType.DATE)
_ROWS_JUDGED = 20_000


def write_rows(
    request: RowRequest, path: Path, *, as_csv: bool, verbatim: bool
) -> Generator[Progress, None, tuple[int, Account]]:
    """Into a file that is there already, since whoever made it also removes it after a failure."""
    rows = DatasetRows(request, stop_at_unreadable=True)
    with (
        open(path, "r+b") as file,
        closing(_Output(file, as_csv=as_csv, verbatim=verbatim, unmask=request.unmask)) as output,
    ):
        yield from rows.feed(output, "Extracting")
        columns = rows.columns.in_order()
        if not output.rows:
            rows.settle_unread_columns()
            output.add(Chunk(columns, [pa.nulls(0, column.type) for column in columns], 0))
    masked = [] if request.unmask else [column for column in columns if column.masked]
    return output.rows, replace(
        rows.account(),
        masked=tuple(column.field.shown_name for column in masked),
        widened=tuple(
            (column.field.shown_name, column.found_type)
            for column in columns
            if column.outgrew_scan and (request.unmask or not column.masked)
        ),
        defused=output.defused,
    )


def write_table(
    held: HeldTable, path: Path, *, as_csv: bool, verbatim: bool
) -> Generator[Progress, None, int]:
    """A query's result. Returns how many texts were defused."""
    names = [column.name for column in held.table.columns]
    with (
        reading(held) as reader,
        open(path, "r+b") as file,
        closing(_Output(file, as_csv=as_csv, verbatim=verbatim, unmask=True)) as output,
    ):
        for arrays in reader.each_chunk(range(len(names))):
            output.write(names, arrays, len(arrays[0]))
            yield Progress("Saving", output.rows, held.table.rows, "rows")
        if not output.rows:
            output.write(names, [pa.nulls(0, kind) for kind in reader.kinds], 0)
    return output.defused


class _Output:
    def __init__(self, file: BinaryIO, *, as_csv: bool, verbatim: bool, unmask: bool) -> None:
        self._file = file
        self._as_csv, self._verbatim, self._unmask = as_csv, verbatim, unmask
        self._parquet: pyarrow.parquet.ParquetWriter | None = None
        self.rows = self.defused = 0

    def restart(self) -> None:
        self.close()
        self._file.seek(0)
        self._file.truncate()
        self.rows = self.defused = 0

    def add(self, chunk: Chunk) -> None:
        masks = {column.masked for column in chunk.columns if not column.is_from_path}
        if masks == {True} and not self._unmask:
            raise UserError(
                "Every column is masked, so there is nothing to extract; include the masked columns "
                "(--unmask) to get them."
            )
        arrays = {
            column.field.shown_name: array
            for column, array in zip(chunk.columns, chunk.arrays, strict=True)
            if self._unmask or not column.masked
        }
        self.write(list(arrays), list(arrays.values()), chunk.rows)

    def write(self, names: list[str], arrays: list[pa.Array], rows: int) -> None:
        (self._add_to_csv if self._as_csv else self._add_to_parquet)(names, arrays)
        self.rows += rows

    def close(self) -> None:
        writer, self._parquet = self._parquet, None
        if writer is not None:
            writer.close()

    def _add_to_csv(self, names: list[str], arrays: list[pa.Array]) -> None:
        header = names if self._verbatim or self.rows else list(map(defused, names))
        self.defused += sum(map(str.__ne__, header, names))
        batch = pa.RecordBatch.from_arrays(list(map(self._for_csv, arrays)), header)
        pyarrow.csv.write_csv(batch, self._file, pyarrow.csv.WriteOptions(include_header=not self.rows))

    def _for_csv(self, array: pa.Array) -> pa.Array:
        """Arrow quotes all text, so numbers stay numbers unless it would write them with exponents."""
        kind = field_type(array.type)
        if kind in (FieldType.STRING, FieldType.BINARY) and not self._verbatim:
            text, count = defused_column(as_text(array))
            self.defused += count
            return text
        if kind in _PLAIN_IN_CSV:
            return array
        exponent = "E" if kind is FieldType.DECIMAL else "e"
        if kind in NUMBERS and not pc.match_substring(array.cast(pa.string()), exponent).true_count:
            return array
        return as_text(array)

    def _add_to_parquet(self, names: list[str], arrays: list[pa.Array]) -> None:
        # Spark has no column of nulls.
        arrays = [array.cast(pa.string()) if pa.types.is_null(array.type) else array for array in arrays]
        batch = pa.RecordBatch.from_arrays(arrays, names)
        if self._parquet is None:
            self._parquet = pyarrow.parquet.ParquetWriter(
                self._file, batch.schema, use_dictionary=_repeating(batch)
            )
        self._parquet.write_batch(batch)


def _repeating(batch: pa.RecordBatch) -> list[str] | bool:
    """The columns worth a dictionary. Trying one on values that hardly repeat doubles the time to write."""
    if len(batch) < _ROWS_JUDGED or any(map(pa.types.is_nested, batch.schema.types)):
        return True
    first = batch[:_ROWS_JUDGED]
    return [name for name in first.column_names if 2 * len(first[name].unique()) < _ROWS_JUDGED]
