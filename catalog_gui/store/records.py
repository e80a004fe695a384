"""What a catalog stores of each of the model's values. These classes, and not the model's, are the format.

A value and its record are matched by attribute name. To store a new attribute, add it here with a default.
When the model renames one, rename it here too and keep its stored name: `field(name="old")`.
Kinds are plain text, so that those of a later release are carried along.
"""

from typing import Any, ClassVar, TypeVar

import msgspec
from msgspec import Raw

T = TypeVar("T")
_Pairs = tuple[tuple[str, str], ...]
_Partition = tuple[tuple[str, str | None], ...]


def converted(value: object, kind: type[T]) -> T:
    """A value as its record, or a record as its value."""
    return msgspec.convert(value, kind, from_attributes=True)


class Record(msgspec.Struct, gc=False, omit_defaults=True):
    pass


class VariantRecord(Record):
    @property
    def type(self) -> object:
        return self.__struct_config__.tag


# Schemas


class FieldRecord(Record):
    name: str
    physical_name: str
    type: str
    native_type: str
    nullable: bool = True
    length: int | None = None
    precision: int | None = None
    scale: int | None = None
    default: str | None = None
    description: str | None = None
    aliases: tuple[str, ...] = ()
    properties: _Pairs = ()
    tags: tuple[str, ...] = ()
    children: tuple["FieldRecord", ...] = ()
    zoned: bool = False


class SchemaRecord(Record):
    fields: tuple[FieldRecord, ...]
    has_names: bool = True


# Dialects


class DelimitedRecord(VariantRecord, tag="delimited"):
    encoding: str = "ascii"
    compression: str | None = None
    delimiter: str = ","
    quote: str | None = '"'
    escape: str | None = None
    skip_rows: int = 0
    header_rows: int = 1
    footer_rows: int = 0
    null_words: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    padded: bool = False
    first_column: int = 0
    start_row: int = 0
    end_row: int | None = None
    stated_footer: int | None = None
    captions: tuple[int, ...] = ()
    cells: int = 0
    starts: tuple[int, ...] = ()
    wrapped: bool = False
    start_column: int = 0
    end_column: int | None = None


class JsonRecord(VariantRecord, tag="json"):
    encoding: str = "utf-8"
    compression: str | None = None
    layout: str = "lines"
    records: str | None = None
    positional: bool = False
    header_rows: int = 0
    spellings: tuple[str, ...] = ()


class XmlRecord(VariantRecord, tag="xml"):
    record_path: tuple[str, ...] = ()
    compression: str | None = None
    spellings: tuple[str, ...] = ()
    encoding: str = "utf-8"
    anywhere: bool = False
    null_words: tuple[str, ...] = ()


class MarkupRecord(VariantRecord, tag="markup"):
    language: str = "html"
    encoding: str = "utf-8"
    compression: str | None = None
    number: int = 0
    skip_rows: int = 0
    header_rows: int = 1
    footer_rows: int = 0
    first_column: int = 0
    spellings: tuple[str, ...] = ()
    start_row: int = 0
    end_row: int | None = None
    stated_footer: int | None = None
    captions: tuple[int, ...] = ()
    start_column: int = 0
    end_column: int | None = None


class SheetRecord(VariantRecord, tag="sheet"):
    first_row: int = 0
    first_column: int = 0
    header_rows: int = 1
    footer_rows: int = 0
    spellings: tuple[str, ...] = ()
    last_row: int = 0
    columns: tuple[int, ...] = ()
    worksheet: str | None = None
    hidden: bool = False
    start_row: int = 0
    end_row: int | None = None
    captions: tuple[int, ...] = ()
    checksum: int | None = None
    unmerged: bool = False


# Files


class EntryRecord(Record):
    path: str
    size: int = 0
    stamp: int = 0
    steps: tuple[bytes, ...] = ()


class ChoiceRecord(Record):
    does: str
    stated: str


class DoubtRecord(Record):
    topic: str
    asks: str
    yes: ChoiceRecord
    no: ChoiceRecord
    field: str | None = None
    rows: tuple[int, ...] = ()


class ForeignKeyRecord(Record):
    fields: tuple[str, ...]
    table: str
    table_fields: tuple[str, ...]


class LayoutRecord(Record):
    """What many files' tables share. A page holds each once."""

    format: str
    schema: Raw  # A `SchemaRecord`.
    dialect: DelimitedRecord | JsonRecord | XmlRecord | MarkupRecord | SheetRecord | None = None
    sheet: str | None = None
    sampled: bool = False
    lone_object: bool = False
    assumed: bool = False
    damaged_rows: int = 0
    doubts: tuple[DoubtRecord, ...] = ()
    encoding: str | None = None
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKeyRecord, ...] = ()
    withheld: str | None = None
    reasons: tuple[str, ...] = ()
    ragged_rows: int = 0
    mended_rows: int = 0
    cut_short: bool = False
    repeats_keys: bool = False
    partly_searched: bool = False
    has_stray_lines: bool = False
    full_of_figures: bool = False


class TableRecord(Record, frozen=True):  # type: ignore[misc]
    """What differs in nearly every file's table."""

    layout: int  # An index into the page's layouts.
    row_count: int | None = msgspec.field(default=None, name="rows")
    row_estimate: int | None = msgspec.field(default=None, name="estimate")


class FailureRecord(Record):
    kind: str
    reason: str
    code: str | None = None


class ReadingRecord(Record):
    entry: EntryRecord
    tables: tuple[TableRecord, ...] = ()
    failure: FailureRecord | None = None
    members: tuple["ReadingRecord", ...] = ()
    retry: bool = False
    digest: str | None = None


class MemberRecord(Record):
    entry: EntryRecord
    table: TableRecord | None = None
    partition: _Partition = ()
    period: str | None = None
    copy_of: str | None = None


class UnassignedRecord(Record):
    path: str
    kind: str
    reason: str
    size: int = 0
    is_empty: bool = False


# Delta and Iceberg tables


class DeletionVectorRecord(VariantRecord, tag="vector"):
    path: str = ""
    offset: int = 0
    size: int = 0
    inline: str = ""


class PositionDeletesRecord(VariantRecord, tag="positions"):
    path: str
    size: int
    target: str


class EqualityDeletesRecord(Record):
    path: str
    size: int
    field_ids: tuple[int, ...]
    sequence: int
    partition: _Partition = ()


class LiveFileRecord(Record):
    path: str
    row_count: int | None = None
    partition: _Partition = ()
    deletes: tuple[DeletionVectorRecord | PositionDeletesRecord, ...] = ()
    sequence: int = 0


class TableLogRecord(Record):
    folder: str
    format: str
    log_folder: str
    schema: SchemaRecord | None = None
    problem: str | None = None
    version: str = ""
    description: str | None = None
    partition_keys: tuple[str, ...] = ()
    files: tuple[LiveFileRecord, ...] = ()
    row_count: int | None = None
    equality_deletes: tuple[EqualityDeletesRecord, ...] = ()
    metadata_file: str | None = None


class OutsideLinkRecord(Record):
    path: str
    target: str
    is_folder: bool


class InventoryRecord(Record):
    """Its readings are on pages of their own."""

    root_name: str = ""
    bucket_path: str | None = None
    logs: tuple[TableLogRecord, ...] = ()
    unlisted: tuple[str, ...] = ()
    links: tuple[OutsideLinkRecord, ...] = ()


# Datasets


class PeriodRecord(Record):
    first: str
    last: str
    cadence: str | None = None
    missing: tuple[str, ...] = ()


class FindingRecord(Record):
    kind: str
    message: str
    field: str | None = None
    files: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    topic: str = ""
    details: str = "{}"


class QuestionRecord(Record, kw_only=True):
    id: str
    kind: str
    message: str
    yes_does: str
    no_does: str
    datasets: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    consequence: int = 0
    if_yes: tuple[tuple[str, ...], ...] = ()
    details: str = "{}"


class DatasetRecord(Record, kw_only=True):
    """Without the steward's notes. Its members are on pages of their own."""

    members: ClassVar[tuple[Any, ...]] = ()

    id: str
    key: str
    name: str
    folder: str
    format: str
    fields: Raw  # A list of `FieldRecord`.
    why: str
    root: str = ""
    sheet: str | None = None
    partition_keys: tuple[str, ...] = ()
    row_count: int | None = None
    row_estimate: int | None = None
    size: int = 0
    stamp: int = 0
    period: PeriodRecord | None = None
    findings: tuple[FindingRecord, ...] = ()
    sampled: bool = False
    unopened_files: int = 0
    snapshots: bool = False
    log: TableLogRecord | None = None
    found_fields: tuple[FieldRecord, ...] | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    properties: _Pairs = ()


class PlaceRecord(Record):
    root: str
    base: str
    name: str
    drives: tuple[str, ...] = ()


class RootRecord(PlaceRecord):
    key: str = ""
    given_name: str | None = None
    away: str | None = None
    is_removed: bool = False


# The history


class ChangeRecord(Record):
    id: str
    dataset: str
    kind: str
    message: str
    field: str | None = None
    breaking: bool = False
    by_settings: bool = False
    files_gone: int = 0
    root: str = ""
    files: tuple[tuple[str, str], ...] = ()
    moved: tuple[str, ...] = ()


class ScanRecord(Record, kw_only=True):
    started: str
    seconds: float
    outcome: str
    problem: str | None = None
    date: str | None = None
    root: str | None = None
    datasets: int = 0
    files: int = 0
    unreadable: int = 0
    size: int = 0
    changes: int = 0
    breaking: int = 0


class ScheduleRecord(Record, kw_only=True):
    frequency: str = "on-demand"
    weekday: int = 0
    hour: int = 6
    minute: int = 0
    incremental: bool = False
    lagging: bool = False
    checks: bool = False
    since: str | None = None
