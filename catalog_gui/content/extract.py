"""All of a dataset's rows as one Parquet or CSV file."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from catalog_gui.content.figures import ambiguity_remark
from catalog_gui.content.preview.grid import NUMBERS
from catalog_gui.content.rows.as_text import as_text
from catalog_gui.content.rows.stream import Chunk, DatasetRows
from catalog_gui.content.rows.widening import field_type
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
        self._parquet: pyarrow.parquet.ParquetWriter | None = None
        self.rows = 0

    def restart(self) -> None:
        self.close()
        self._file.seek(0)
        self._file.truncate()
        self.rows = 0

    def add(self, chunk: Chunk) -> None:
        batch = replace(
            chunk, arrays=list(map(_for_csv if self._as_csv else _for_parquet, chunk.arrays))
        ).batch()
        if self._as_csv:
            pyarrow.csv.write_csv(batch, self._file, pyarrow.csv.WriteOptions(include_header=not self.rows))
        else:
            self._parquet = self._parquet or pyarrow.parquet.ParquetWriter(self._file, batch.schema)
            self._parquet.write_batch(batch)
        self.rows += chunk.rows

    def close(self) -> None:
        writer, self._parquet = self._parquet, None
        if writer is not None:
            writer.close()


def _for_csv(array: pa.Array) -> pa.Array:
    """Arrow quotes all text, so numbers stay numbers unless it would write them with exponents."""
    kind = field_type(array.type)
    if kind in _PLAIN_IN_CSV:
        return array
    text = as_text(array)
    return array if kind in NUMBERS and text.equals(array.cast(pa.string())) else text


def _for_parquet(array: pa.Array) -> pa.Array:
    return array.cast(pa.string()) if pa.types.is_null(array.type) else array  # Spark has no column of nulls.
