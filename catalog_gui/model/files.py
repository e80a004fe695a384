"""What listing and reading find out about files, and the formats that they are in."""

from collections.abc import Container, Iterator
from enum import StrEnum

from catalog_gui.model.dialect import Dialect
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.schema import Schema
from catalog_gui.model.value import Value

MEMBER_SEPARATOR = "!/"


def folders_from(folder: str) -> Iterator[str]:
    """The folder, then each above it up to the root."""
    yield folder
    while folder:
        folder = folder.rpartition("/")[0]
        yield folder


def nearest_of(folder: str, folders: Container[str]) -> str | None:
    """The one of these that is the folder, or lies nearest above it."""
    return next((each for each in folders_from(folder) if each in folders), None)


def lies_in(path: str, places: Container[str]) -> bool:
    """Whether the path, or a folder or an archive above it, is one of these."""
    return any(each and (each in places or each.removesuffix("!") in places) for each in folders_from(path))


class FileEntry(Value, frozen=True):
    path: str  # Below the root, with "/"; `outer.zip!/inner.csv` for a member; `\xNN` for stray bytes.
    size: int = 0
    stamp: int = 0  # The time of the last change, in nanoseconds since 1970.
    # The exact names that lead to the file: its own in the source, then a member's for each archive.
    # Empty for a plain file whose path says it all.
    steps: tuple[bytes, ...] = ()

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def in_archive(self) -> bool:
        return len(self.steps) > 1


class ForeignKey(Value, frozen=True):
    fields: tuple[str, ...]
    table: str  # The `sheet` of another table in the same file.
    table_fields: tuple[str, ...]


class Table(Value, frozen=True, cache_hash=True):
    format: str  # The name of a `Format`.
    schema: Schema
    row_count: int | None = None  # Exact, or None.
    row_estimate: int | None = None  # Only where the count is not known.
    dialect: Dialect | None = None
    sheet: str | None = None  # Unique in its file.
    sampled: bool = False  # The schema comes from part of the file.
    lone_object: bool = False  # A JSON file with one object and no list of records.
    assumed: bool = False  # The file was not opened: this is a neighbour's table.
    damaged_rows: int = 0  # Lines of JSON Lines, among those that were read, that hold no record.
    doubts: tuple[Doubt, ...] = ()
    encoding: str | None = None  # Of the text in a binary format that has no fixed one.
    primary_key: tuple[str, ...] = ()  # As a database declares it.
    foreign_keys: tuple[ForeignKey, ...] = ()
    withheld: str | None = None  # Why no one can tell whether its rows count. Grouping sets it, from a log.
    reasons: tuple[str, ...] = ()  # Those of the rules that found its header and footer, if it is not plain.
    ragged_rows: int = 0  # Among those that were read: rows with too many cells, or too few.
    mended_rows: int = 0  # Rows in which an unquoted delimiter was taken as a part of a value.
    cut_short: bool = False  # The file ends in the middle of a row.
    has_stray_lines: bool = (
        False  # Among the rows of delimited text that were read: empty, or within a value.
    )
    repeats_keys: bool = False  # An object of its JSON has a key several times, with different values.
    partly_searched: bool = False  # Its document is so large that other tables in it may have been missed.
    full_of_figures: bool = False  # Its lone object is.
    rival: "Rival | None" = None  # Only from a reader: a scan takes it off, as it holds a row's values.

    @property
    def may_be_settings(self) -> bool:
        return self.lone_object and not self.full_of_figures


class Rival(Value, frozen=True):
    """How a table reads if its first row, which may be a record, is its header."""

    table: Table
    next_rows: tuple[int, ...]  # Checksums of the first rows below that one.
    is_like_a_record: bool  # As the first of a sorted list may be, in each of its versions.


class FailureKind(StrEnum):
    HOUSEKEEPING = "housekeeping"
    FILTERED = "filtered"
    NOT_DATA = "not-data"
    UNSUPPORTED = "unsupported"
    UNREADABLE = "unreadable"


# Files of these kinds are left out on purpose, so nothing is wrong with them.
SET_ASIDE_KINDS = (FailureKind.HOUSEKEEPING, FailureKind.FILTERED)


class FailureCode(StrEnum):
    """The causes that the program acts on. A reason's words are for people alone."""

    EMPTY = "empty"
    ENCRYPTED = "encrypted"
    NO_TABLE = "no-table"  # Text, such as prose, in which no table was found.
    PAST_LIMIT = "past-limit"
    PASSING = "passing"  # The disk, the network or memory failed, and may not the next time.
    FAULT = "fault"  # Ours.


class Failure(Value, frozen=True):
    kind: FailureKind
    reason: str
    code: FailureCode | None = None

    @property
    def may_pass(self) -> bool:
        """Whether the file is not to blame, so that the next scan tries it again."""
        return self.code in (FailureCode.PASSING, FailureCode.FAULT)


# No bytes, or only white space, compressed or not. Such a file still belongs to its series.
EMPTY = Failure(FailureKind.NOT_DATA, "the file is empty", FailureCode.EMPTY)


class Reading(Value, frozen=True):
    """One listed file: its tables, or its members if it is an archive, or why it has neither."""

    entry: FileEntry
    tables: tuple[Table, ...] = ()
    failure: Failure | None = None
    members: tuple["Reading", ...] = ()  # Flat: a nested archive is replaced by its own members.
    retry: bool = False  # Not opened, or failed for a passing cause: a rescan looks again.
    digest: str | None = None  # Of its unpacked bytes. Only a small file or a likely copy has one.

    @property
    def is_filtered(self) -> bool:
        return self.failure is not None and self.failure.kind is FailureKind.FILTERED


class Format(Value, frozen=True, kw_only=True):
    """All that the program knows of a format. `formats/known.py` lists them."""

    name: str  # In catalogs and JSON, so it never changes.
    title: str
    icon: str  # One of the Material Design Icons.
    color: int  # Its place in the theme's series of colours.
    media_type: str | None = None  # Only one that IANA has registered.

    suffixes: tuple[str, ...] = ()  # A file with one of these that is not in the format is damaged.
    shared_suffixes: tuple[str, ...] = ()  # Other kinds of file have these too.
    # An expression for its first bytes, with no capturing group. Where it has none, the suffix decides.
    magic: bytes = b""
    companions: tuple[str, ...] = ()  # How the names end of the files beside it that its reader opens.

    # Readers, as `module:function` below `catalog_gui.formats`, imported when the first such file is met.
    # Text formats have none here, since their content decides: see `formats/text_formats.py`.
    read: str = ""  # (file, origin) -> tables
    rows: str = ""  # (file, table, origin) -> batches

    table_word: str = "table"  # What `Table.sheet` names.
    several_tables: bool = False  # A file's tables are known by their names, even if it has only one.
    typed_by_values: bool = False  # It declares no types, so a file with no rows says nothing of them.
    sparse: bool = False  # A record may leave a field out, so a missing field is no change of schema.
    read_whole: bool = False  # A scan's time grows with the file's size.
    in_lakehouses: bool = False  # Delta, Iceberg and Hudi tables keep their rows in such files.

    # Code that reads the stream `source` into the frame `part`. {query} and {encoding} are filled in.
    pandas: str | None = None
    pandas_module: str | None = None  # What that code imports.
    pandas_needs_a_file: bool = False  # It reads the path `file`, and no stream.
    hive: str | None = None  # What follows STORED AS.
    spark_package: str | None = None  # What a Spark session needs in order to read it.
