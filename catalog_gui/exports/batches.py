"""A dataset's files, sorted into batches that one call of another tool's reader can take."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gui.detection.schemas.compare import align
from catalog_gui.exports.request import Inexpressible
from catalog_gui.formats.values import spellings
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import DelimitedDialect, Dialect, JsonDialect, SheetDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType, Schema

SUFFIXES_OF_COMPRESSION = {"gzip": ".gz", "bz2": ".bz2", "xz": ".xz", "zstd": ".zst"}
NUMBERS = (FieldType.INTEGER, FieldType.FLOAT, FieldType.DECIMAL)
MOMENTS = (FieldType.DATE, FieldType.TIMESTAMP)
TRUE_WORDS = (*(true for true, _ in spellings.WORD_PAIRS + spellings.SHORT_PAIRS), "1")
FALSE_WORDS = (*dict.fromkeys(false for _, false in spellings.WORD_PAIRS + spellings.SHORT_PAIRS), "0")


class Column(NamedTuple):
    stored: Field  # As this batch's files have it.
    field: Field | None  # The dataset's field that it feeds.
    spelling: str

    @property
    def type(self) -> FieldType:
        """What to turn its text into. A date whose order of day and month is open stays text."""
        if self.field is None or spellings.UNSETTLED in self.spelling:
            return FieldType.STRING
        return self.field.type

    @property
    def number_marks(self) -> tuple[str, str]:
        """Its thousands separators, and its decimal mark."""
        return spellings.NUMBER_MARKS.get(self.spelling, ("", "."))

    @property
    def date_format(self) -> str:
        """For strptime, without the time of day. Empty for ISO 8601."""
        return self.spelling.removesuffix(spellings.ZONED) if "%" in self.spelling else ""

    @property
    def is_zoned(self) -> bool:
        return self.spelling.endswith(spellings.ZONED)


class Batch(NamedTuple):
    table: Table  # The first member's.
    dialect: Dialect | None
    columns: list[Column]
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
    tables = [(member, member.table) for member in dataset.current_members if member.table]
    tables = [(member, table) for member, table in tables if table.row_count != 0] or tables[:1]
    if not tables:
        raise Inexpressible("all its files are empty")
    plain = _plain_dialects({table.dialect for _, table in tables})
    batches: dict[tuple[Schema, Dialect | None, str | None], Batch] = {}
    for member, table in tables:
        dialect = plain[table.dialect]
        key = (table.schema, dialect, table.sheet)
        if key not in batches:
            batches[key] = Batch(table, dialect, _columns(dataset, table.schema, dialect), [], set())
        batches[key].members.append(member)
        batches[key].null_words.update(getattr(table.dialect, "null_words", ()))
    return list(batches.values())


def require_one_format(dataset: Dataset, batches: list[Batch]) -> None:
    if any(batch.table.format != dataset.format for batch in batches):
        raise Inexpressible("its files are of more than one format")


def _plain_dialects(dialects: set[Dialect | None]) -> dict[Dialect | None, Dialect | None]:
    """Without what differs only by chance. What one file leaves open, its neighbours settle."""
    encodings = {each.encoding for each in dialects if isinstance(each, DelimitedDialect | JsonDialect)}
    encodings = {name for name in encodings if name != "ascii" and "a".encode(name) == b"a"}
    beyond_ascii = encodings.pop() if len(encodings) == 1 else "utf-8"
    day_first = spellings.day_comes_first([s for each in dialects for s in getattr(each, "spellings", ())])

    def plain(dialect: Dialect | None) -> Dialect | None:
        if isinstance(dialect, DelimitedDialect):
            dialect = replace(dialect, null_words=())
        if isinstance(dialect, DelimitedDialect | JsonDialect) and dialect.encoding == "ascii":
            dialect = replace(dialect, encoding=beyond_ascii)
        if isinstance(dialect, SheetDialect) and not dialect.footer_rows:
            dialect = replace(dialect, last_row=0)
        written = getattr(dialect, "spellings", ())
        if dialect and written and day_first is not None:
            dialect = replace(dialect, spellings=tuple(spellings.settled(s, day_first) for s in written))
        return dialect

    return {dialect: plain(dialect) for dialect in dialects}


def _columns(dataset: Dataset, schema: Schema, dialect: Dialect | None) -> list[Column]:
    written = getattr(dialect, "spellings", ())
    return [
        Column(
            stored, None if place is None else dataset.fields[place], written[n] if n < len(written) else ""
        )
        for n, (stored, place) in enumerate(zip(schema.fields, align(dataset.fields, schema), strict=True))
    ]
