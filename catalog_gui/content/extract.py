"""All of a dataset's rows as one Parquet or CSV file."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from catalog_gui.content.figures import ambiguity_remark
from catalog_gui.content.rows import Chunk, DatasetRows
from catalog_gui.content.texts import as_text
from catalog_gui.content.widening import field_type
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.sources.output import replacing

SUFFIXES = (".parquet", ".csv")
_NAMES_LISTED = 20
_PLAIN_IN_CSV = (FieldType.STRING, FieldType.INTEGER, FieldType.BOOLEAN, FieldType.DATE)


class Extracted(Value, frozen=True, kw_only=True):
    rows: int
    files: int
    widened: tuple[
        tuple[str, FieldType], ...
    ]  # The columns whose values needed more than the catalog's type.
    ambiguous: tuple[str, ...]
    left_out: tuple[str, ...] = ()  # Files of the series that the scan could not read.

    def summary(self, path: Path) -> str:
        return f"Wrote {counted(self.rows, 'row')} of {counted(self.files, 'file')} to {path.name}."

    def remarks(self) -> list[str]:
        remarks = [ambiguity_remark(self.ambiguous)] if self.ambiguous else []
        if self.widened:
            columns = _some([f"{name} ({kind})" for name, kind in self.widened])
            remarks.append(f"To keep every value, these columns are wider than the scan found: {columns}.")
        if self.left_out:
            remarks.append(
                f"These files of the series can't be read, so their rows are missing: {_some(self.left_out)}."
            )
        return remarks


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def require_known_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise WrongCall(f"{path.name} must end in .parquet or .csv, which says what to write.")


def extract(rows: DatasetRows, path: Path) -> Generator[Progress, None, Extracted]:
    """Nothing is at `path` until all rows are."""
    with (
        replacing(path) as temporary,
        open(temporary, "wb") as file,
        closing(_Output(file, as_csv=path.suffix.lower() == ".csv")) as output,
    ):
        yield from rows.feed(output, "Extracting")
        columns = rows.columns.in_order()
        if not output.rows:
            rows.settle_unread_columns()
            output.add(Chunk(columns, [pa.nulls(0, column.type) for column in columns], 0))
    files = len({member.entry.path for member in rows.members})
    widened = tuple((column.field.name, column.found_type) for column in columns if column.outgrew_scan)
    return Extracted(rows=output.rows, files=files, widened=widened, ambiguous=rows.columns.ambiguous())


class _Output:
    def __init__(self, file: BinaryIO, *, as_csv: bool) -> None:
        self._file = file
        self._as_csv = as_csv
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None
        self.rows = 0

    def restart(self) -> None:
        self.close()
        self._file.seek(0)
        self._file.truncate()
        self.rows = 0

    def add(self, chunk: Chunk) -> None:
        batch = replace(chunk, arrays=[self._storable(array) for array in chunk.arrays]).batch()
        self._writer = self._writer or self._new_writer(batch.schema)
        self._writer.write_batch(batch)
        self.rows += chunk.rows

    def close(self) -> None:
        writer, self._writer = self._writer, None
        if writer is not None:
            writer.close()

    def _storable(self, array: pa.Array) -> pa.Array:
        kind = field_type(array.type)
        if self._as_csv and kind not in _PLAIN_IN_CSV:
            return as_text(array)
        return array.cast(pa.string()) if kind is FieldType.NULL else array  # Spark has no column of nulls.

    def _new_writer(self, schema: pa.Schema) -> pa.ipc.RecordBatchStreamWriter:
        if self._as_csv:
            from pyarrow.csv import CSVWriter

            return CSVWriter(self._file, schema)
        from pyarrow.parquet import ParquetWriter

        return ParquetWriter(self._file, schema)
