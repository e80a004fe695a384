"""The columns of a dataset's combined rows, and which column of a file goes into which."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import pyarrow as pa
from msgspec.structs import replace

from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.request import RowRequest
from catalog_gui.content.sensitive.secrets import is_named_as_secret, places_of_secrets
from catalog_gui.content.sensitive.tags import is_declared_public
from catalog_gui.detection.schemas.compare import align
from catalog_gui.formats.known import FORMATS
from catalog_gui.formats.record_rows import spelt_out_type
from catalog_gui.formats.values.spellings import UNSETTLED
from catalog_gui.model.dataset import Member
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.types import NESTED, wider_type

Origin = Literal["field", "unscanned", "partition", "file", "sheet"]
_TEXT = pa.string()
_ORDER: tuple[Origin, ...] = ("field", "unscanned", "partition", "file", "sheet")
# Readers give these as text where Arrow or Parquet has no type for them: JSON, unions, spans of months.
_SOMETIMES_SPELT_OUT = NESTED | {FieldType.DURATION}
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


@dataclass(eq=False, slots=True)
class RowColumn:
    field: Field
    origin: Origin
    type: pa.DataType  # Grows wider as rows are read.
    ambiguous: bool = False  # It stays text, as nothing settles how to read it.
    masked: bool = False
    holds_secrets: bool = False
    late_type: FieldType = FieldType.NULL  # What its texts stand for, where the scan saw no value.

    @property
    def is_from_path(self) -> bool:
        return self.origin not in ("field", "unscanned")

    @property
    def found_type(self) -> FieldType:
        found = field_type(self.type)
        if found is FieldType.STRING and self.late_type in NESTED:
            return self.late_type
        is_spelt_out = found is FieldType.STRING and (
            self.ambiguous or self.field.type in _SOMETIMES_SPELT_OUT
        )
        return self.field.type if is_spelt_out or found is FieldType.NULL else found

    def learn_late_type(self, batches: Iterable[pa.RecordBatch], place: int) -> None:
        for batch in batches:
            if batch.column(place).null_count < len(batch):
                self.late_type = wider_type(self.late_type, spelt_out_type(batch.field(place)))

    @property
    def outgrew_scan(self) -> bool:
        """Its values need a wider type than the catalog has for it."""
        return self.origin == "field" and wider_type(self.field.type, self.found_type) is not self.field.type


class RowColumns:
    """The dataset's fields, then those that its scan missed, then what the paths tell."""

    def __init__(self, request: RowRequest) -> None:
        self._fields = request.fields
        self._all = [
            RowColumn(
                field,
                "field",
                pa.string() if field.type is FieldType.STRING else pa.null(),
                masked=field.name in request.masked,
            )
            for field in request.fields
        ]
        self.any_masked = bool(request.masked)
        self._by_name = {column.field.name.casefold(): column for column in self._all}
        self._titles = {field.title.casefold() for field in request.fields if field.title}
        self._unscanned: dict[str, RowColumn] = {}
        self._aligned: dict[Schema, dict[str, RowColumn]] = {}
        self._partitions: dict[str, tuple[RowColumn, pa.DataType]] = {}
        from_paths = request.from_paths
        self._add_partitions(request.partition_values, from_paths)
        self.file = self._add("source_file", "file", pa.string()) if from_paths else None
        several_sheets = from_paths and request.file_count < request.member_count
        self.sheet = self._add("source_sheet", "sheet", pa.string()) if several_sheets else None

    def in_order(self) -> tuple[RowColumn, ...]:
        return tuple(sorted(self._all, key=lambda column: _ORDER.index(column.origin)))

    def of_batch(self, schema: Schema, names: Sequence[str]) -> list[RowColumn]:
        """The column for each of a batch's. One that the scan never saw is added, so nothing is dropped."""
        aligned = self._of_schema(schema)
        columns = [aligned.get(name) for name in names]
        if None not in columns:
            return [column for column in columns if column]
        taken = set(columns)
        return [column or self._for_stray(name, taken) for name, column in zip(names, columns, strict=True)]

    def masks_of(self, table: Table, names: Sequence[str]) -> list[bool]:
        """For each column of a batch. Cells beyond a header may have been pushed out of a masked column."""
        columns = self.of_batch(table.schema, names)
        if not FORMATS[table.format].sparse or getattr(table.dialect, "positional", False):
            for column in columns[len(table.schema.fields) :]:
                column.masked = True
        return [column.masked for column in columns]

    def mask_secrets(self, columns: Sequence[RowColumn], arrays: Sequence[pa.Array]) -> bool:
        """Says whether it masked one that was not."""
        names = [column.field.name for column in columns if not column.is_from_path]  # They come first.
        found = [columns[place] for place in places_of_secrets(names, arrays[: len(names)])]
        found = [column for column in found if not is_declared_public(column.field)]
        any_new = not all(column.masked for column in found)
        for column in found:
            column.holds_secrets = column.masked = self.any_masked = True
        return any_new

    def name_of(self, schema: Schema, name: str) -> str:
        """The dataset's name for a file's column."""
        column = self._of_schema(schema).get(name)
        return column.field.name if column else name

    def to_read(self, table: Table) -> Table:
        """The table that makes its reader give text, as it is written, for the columns that are text here."""
        if table.dialect is None:
            return table
        aligned, fields = self._of_schema(table.schema), list(table.schema.fields)
        spellings = iter(table.dialect.spellings)
        for place, field in enumerate(fields):
            column = aligned.get(field.name) or self._unscanned.get(field.name)
            is_ambiguous = UNSETTLED in next(spellings, "")
            if column and is_ambiguous and field.type is not FieldType.STRING:
                column.ambiguous = True
            if column and column.type == _TEXT and field.type is not FieldType.STRING and not field.children:
                fields[place] = replace(field, type=FieldType.STRING)
        return replace(table, schema=replace(table.schema, fields=tuple(fields)))

    def ambiguous(self) -> tuple[str, ...]:
        return tuple(column.field.name for column in self._all if column.ambiguous)

    def of_path(self, member: Member) -> list[tuple[RowColumn, pa.DataType, str | None]]:
        """What holds for all of a member's rows: the column, the type of the value, and the value as text."""
        values = [
            (*self._partitions[key], value) for key, value in member.partition if key in self._partitions
        ]
        if self.file:
            values.append((self.file, pa.string(), member.entry.path))
        if self.sheet and member.table:
            values.append((self.sheet, pa.string(), member.table.sheet))
        return values

    def _of_schema(self, schema: Schema) -> dict[str, RowColumn]:
        if schema not in self._aligned:
            places = zip(schema.fields, align(self._fields, schema), strict=True)
            self._aligned[schema] = {field.name: self._all[n] for field, n in places if n is not None}
        return self._aligned[schema]

    def _for_stray(self, name: str, taken: set[RowColumn | None]) -> RowColumn:
        column = self._unscanned.get(name) or self._by_name.get(name.casefold())
        if column is None or column in taken or column.origin in ("file", "sheet"):
            column = self._unscanned[name] = self._add(name, "unscanned", pa.null())
            if is_named_as_secret(column.field):
                column.masked = self.any_masked = True
        taken.add(column)
        return column

    def _add_partitions(self, values: dict[str, set[str]], as_columns: bool) -> None:
        for key, texts in values.items():
            kind = _partition_type(texts)
            # Where a field has the key's name, the path fills it in for the files that lack it.
            if column := self._by_name.get(key.casefold()) or (
                as_columns and self._add(key, "partition", kind)
            ):
                self._partitions[key] = column, kind

    def _add(self, wanted_name: str, origin: Origin, kind: pa.DataType) -> RowColumn:
        name, number = wanted_name, 1
        while name.casefold() in self._by_name or name.casefold() in self._titles:
            number += 1
            name = f"{wanted_name}_{number}"
        column = self._by_name[name.casefold()] = RowColumn(
            Field(name, wanted_name, FieldType.NULL, ""), origin, kind
        )
        self._all.append(column)
        return column


def _partition_type(texts: set[str]) -> pa.DataType:
    """Only a type that spells every value as the path does: `month=01` stays text."""
    if texts and all(map(_PLAIN_INTEGER.fullmatch, texts)):
        return pa.int64()
    return pa.date32() if texts and all(map(_is_iso_date, texts)) else pa.string()


def _is_iso_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
