"""A dataset's files, sorted into batches that one call of another tool's reader can take."""

import codecs
from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gui.detection.schemas.compare import align
from catalog_gui.exports.request import Inexpressible
from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.conventions import FellowTables
from catalog_gui.formats.values.nested import FOLDED_KEY, NAME_KEY
from catalog_gui.formats.values.spellings import Spelling, spelling_of
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import DelimitedDialect, Dialect, JsonDialect, SheetDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType, Schema

SUFFIXES_OF_COMPRESSION = {"gzip": ".gz", "bz2": ".bz2", "xz": ".xz", "zstd": ".zst"}
TRUE_WORDS = (*(true for true, _ in spellings.WORD_PAIRS + spellings.SHORT_PAIRS), "1")
FALSE_WORDS = (*dict.fromkeys(false for _, false in spellings.WORD_PAIRS + spellings.SHORT_PAIRS), "0")


MOMENT_PARTS = ("year", "month", "day", "hour", "minute", "second", "fraction", "half", "offset")
PLAIN_FRACTION = "|-?(?:[1-9][0-9]*|0)[.](?:[0-9]{1,2}|[0-9]{4,})"  # Three digits may be thousands.


class BatchColumn(NamedTuple):
    stored: Field  # As this batch's files have it.
    field: Field | None  # The dataset's field that it feeds.
    spelling: Spelling
    type: FieldType  # What to turn its text into.

    @property
    def number_marks(self) -> tuple[str, str]:
        """Its thousands separators, and its decimal mark."""
        return spellings.NUMBER_MARKS[self.spelling.number_form]

    @property
    def date_format(self) -> str:
        """For strptime, without the time of day. Empty for ISO 8601."""
        return self.spelling.date_form.replace(spellings.FIRST, "%d", 1).replace(spellings.FIRST, "%m")

    @property
    def needs_expression(self) -> bool:
        """Other tools' parsers know only English months, guess centuries, and need a time's exact format."""
        written = self.date_format
        return bool(written) and (
            self.stored.type is not FieldType.DATE
            or bool(self.spelling.iso_too)
            or "%b" in written
            or "%y" in written
        )

    @property
    def moment_expression(self) -> str:
        """With a group for each of `MOMENT_PARTS`, which is empty where the column lacks that part."""
        type = FieldType.TIME if self.type is FieldType.TIME else self.stored.type
        form = self.date_format + spellings.ZONED * self.spelling.is_zoned
        expression = spellings.expression_of(type if type in spellings.MOMENTS else self.type, form)
        lacking = (f"(?P<{part}>)" for part in MOMENT_PARTS if f"<{part}>" not in expression)
        return f"^{expression}{''.join(lacking)}$"

    @property
    def number_expression(self) -> str:
        """What a value beyond the sample must match, without its marks, to be the number that it seems."""
        if self.spelling.form == spellings.ZERO_PADDED:
            return ".*"
        is_whole = self.stored.type is FieldType.INTEGER
        is_widened = is_whole and self.type is FieldType.FLOAT  # By a study, or by other files.
        return spellings.number_expression("", whole=is_whole) + PLAIN_FRACTION * is_widened


class Batch(NamedTuple):
    table: Table  # The first member's.
    dialect: Dialect | None
    columns: list[BatchColumn]
    members: list[Member]
    null_words: set[str]  # Of all its files.

    @property
    def compression(self) -> str | None:
        compression: str | None = getattr(self.dialect, "compression", None)
        return compression

    @property
    def places(self) -> Sequence[int]:
        """Of its columns in a line of text or on a sheet, from 0."""
        first = getattr(self.dialect, "first_column", 0)
        return getattr(self.dialect, "columns", None) or range(first, first + len(self.columns))

    @property
    def sampled(self) -> bool:
        return any(member.table and member.table.sampled for member in self.members)

    @property
    def encoding(self) -> str:
        return codecs.lookup(getattr(self.dialect, "encoding", "utf-8")).name


def batches_of(dataset: Dataset) -> list[Batch]:
    """Of the files whose rows count. Files with no rows are passed over, unless there are no others."""
    if dataset.withheld:
        raise Inexpressible(dataset.withheld)
    series = FellowTables(member.table for member in dataset.members)
    tables = [(member, series.settled(member.table)) for member in dataset.current_members if member.table]
    tables = [(member, table) for member, table in tables if table.row_count != 0] or tables[:1]
    if not tables:
        raise Inexpressible("all its files are empty")
    layouts = {(table.schema, table.dialect) for _, table in tables}
    if any(field.physical_name in (FOLDED_KEY, NAME_KEY) for each, _ in layouts for field in each.fields):
        raise Inexpressible(
            "some of its keys are data, which other tools would take for the names of columns"
        )
    plain = _plain_dialects({dialect for _, dialect in layouts})
    as_written = _fields_kept_as_written(dataset, layouts)
    batches: dict[tuple[Schema, Dialect | None, str | None, str | None], Batch] = {}
    for member, table in tables:
        dialect = plain[table.dialect]
        key = (table.schema, dialect, table.sheet, table.encoding)
        if key not in batches:
            batches[key] = Batch(
                table, dialect, _columns(dataset, table.schema, dialect, as_written), [], set()
            )
        batch = batches[key]
        batch.members.append(member)
        batch.null_words.update(getattr(table.dialect, "null_words", ()))
        if table.sampled:
            batch.null_words.update(spellings.UNMISTAKABLE_NULLS - {""})
    return list(batches.values())


def require_one_format(dataset: Dataset, batches: list[Batch]) -> None:
    if any(batch.table.format != dataset.format for batch in batches):
        raise Inexpressible("its files are of more than one format")


def _plain_dialects(dialects: set[Dialect | None]) -> dict[Dialect | None, Dialect | None]:
    """Without what differs only by chance. An ASCII file takes its neighbours' encoding."""
    encodings = {each.encoding for each in dialects if isinstance(each, DelimitedDialect | JsonDialect)}
    encodings = {name for name in encodings if name != "ascii" and "a".encode(name) == b"a"}
    beyond_ascii = encodings.pop() if len(encodings) == 1 else "utf-8"

    def plain(dialect: Dialect | None) -> Dialect | None:
        if isinstance(dialect, DelimitedDialect):
            dialect = replace(dialect, null_words=())
        if isinstance(dialect, DelimitedDialect | JsonDialect) and dialect.encoding == "ascii":
            dialect = replace(dialect, encoding=beyond_ascii)
        if isinstance(dialect, SheetDialect) and not dialect.footer_rows:
            dialect = replace(dialect, last_row=0)
        return dialect

    return {dialect: plain(dialect) for dialect in dialects}


def _fields_kept_as_written(dataset: Dataset, ways: set[tuple[Schema, Dialect | None]]) -> set[Field | None]:
    """Those whose reading is open in some file, or whose long decimals a float would round."""
    return {
        column.field
        for schema, dialect in ways
        for column in (_columns(dataset, schema, dialect, set()) if _may_be_open(schema, dialect) else ())
        if spellings.UNSETTLED in str(column.spelling)
        or (column.stored.type is FieldType.DECIMAL and column.type is FieldType.FLOAT)
    }


def _may_be_open(schema: Schema, dialect: Dialect | None) -> bool:
    has_decimals = any(field.type is FieldType.DECIMAL for field in schema.fields)
    return dialect is not None and (has_decimals or any(dialect.spellings))


def _columns(
    dataset: Dataset, schema: Schema, dialect: Dialect | None, as_written: set[Field | None]
) -> list[BatchColumn]:
    written = chain(getattr(dialect, "spellings", ()), repeat(""))
    fields = (None if place is None else dataset.fields[place] for place in align(dataset.fields, schema))
    return [
        BatchColumn(
            stored,
            field,
            spelling_of(text),
            field.type if field and field not in as_written else FieldType.STRING,
        )
        for stored, field, text in zip(schema.fields, fields, written, strict=False)
    ]
