"""The way in to every format: a file's tables, and a table's rows."""

import importlib
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, cast

from msgspec.structs import replace

from catalog_gui.formats import identify
from catalog_gui.formats.classifiers import DECLARED_PROPERTY, NO_CLASSIFIER, completed, fitted, speaks_of
from catalog_gui.formats.errors import EmptyFile, FoundArchive, not_data, unsupported
from catalog_gui.formats.identify import TEXT_SUFFIXES, is_binary, read_text
from catalog_gui.formats.limits import MAX_UNPACKED_BYTES, MB, past_limit
from catalog_gui.formats.text.head_and_tail import Rewindable, Sample
from catalog_gui.formats.values import spellings
from catalog_gui.model.dialect import DelimitedDialect, JsonDialect, MarkupDialect, XmlDialect
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureKind, FileEntry, Table
from catalog_gui.model.settings import Classifier
from catalog_gui.sources.compression import compression_of, decompressed

if TYPE_CHECKING:
    import pyarrow

__all__ = [
    "EmptyFile",
    "FoundArchive",
    "opening_text",
    "read_classified",
    "read_rows",
    "read_tables",
    "settle_dates",
]


class _StoredFormat(NamedTuple):
    """Its module has `read_MODULE` and `MODULE_rows`, and is imported when first needed."""

    name: str
    module: str
    start: bytes
    suffixes: tuple[str, ...]


# Text may start with "ORC" or "PAR1" too, but no control byte follows it.
_STORED_FORMATS = (
    _StoredFormat(
        "parquet", "parquet.reader", rb"PAR[1E][^\n]{0,15}?[\0-\x08\x0e-\x19]", ("parquet", "parq", "pq")
    ),
    _StoredFormat("orc", "orc", rb"ORC(?:\n|[^\n]{0,15}?)[\0\x02-\x08\x0e-\x19]", ("orc",)),
    _StoredFormat("avro", "avro.container", rb"Obj\x01[^ -~]", ("avro",)),
    _StoredFormat(
        "excel",
        "excel.workbook",
        rb"PK\x03\x04|PK\x05\x06|\xd0\xcf\x11\xe0|\x09[\0\x02\x04\x08][\x04\x06\x08\x10]\0\0",
        ("xlsx", "xlsm", "xls", "xlsb", "ods"),
    ),
)
_STORED_START = re.compile(b"|".join(b"(%s)" % stored.start for stored in _STORED_FORMATS)).match
_STORED_BY_SUFFIX = {suffix: stored for stored in _STORED_FORMATS for suffix in stored.suffixes}
_MAGIC_BYTES = 32


def read_tables(
    file: BinaryIO, entry: FileEntry, classifiers: Sequence[Classifier] = ()
) -> tuple[Table, ...]:
    """At least one table, or raises Unreadable. The file may be compressed, and need not seek."""
    file = _rewindable(file)
    for classifier in classifiers:
        if speaks_of(classifier, entry):
            with suppress(Unreadable):
                return read_classified(file, entry, classifier)
    return _read(file, entry, NO_CLASSIFIER)


def read_classified(file: BinaryIO, entry: FileEntry, classifier: Classifier) -> tuple[Table, ...]:
    """Raises Unreadable with the reason why the classifier doesn't fit the file."""
    classifier = completed(classifier)
    return fitted(_read(_rewindable(file), entry, classifier), classifier)


def read_rows(file: BinaryIO, table: Table) -> Iterator["pyarrow.RecordBatch"]:
    """Streams the rows. A batch in which a value doesn't fit its field's type has that column wider."""
    from catalog_gui.formats.csv import rows as text_rows

    match table.dialect:
        case DelimitedDialect():
            return text_rows.delimited_rows(file, table, table.dialect)
        case MarkupDialect():
            return text_rows.markup_table_rows(file, table, table.dialect)
        case JsonDialect() | XmlDialect():
            from catalog_gui.formats.record_rows import record_rows

            return record_rows(file, table, table.dialect)
    module = next(stored.module for stored in _STORED_FORMATS if stored.name == table.format)
    file = _rewindable(file)
    file.seek(0)
    stream = _function(module, "{}_rows")
    batches: Iterator[pyarrow.RecordBatch] = stream(
        _unpacked(file, compression_of(file.read(_MAGIC_BYTES))), table
    )
    declared = [field for field in table.schema.fields if DECLARED_PROPERTY in field.properties]
    return (text_rows.retyped(batch, declared) for batch in batches) if declared else batches


def opening_text(file: BinaryIO, entry: FileEntry, encoding: str | None = None) -> str:
    """The start of a file as it is written, or nothing if it is not text."""
    sample = Sample(_rewindable(file), entry)
    sample.decode(encoding)
    return "" if _STORED_START(sample.head) or is_binary(sample) else sample.text


def settle_dates(tables: Sequence[Table]) -> list[Table]:
    """The tables of one dataset, where those that prove the order of day and month settle it for the rest."""
    dialects = {table.dialect for table in tables if table.dialect}
    day_first = spellings.day_comes_first(
        [spelling for dialect in dialects for spelling in dialect.spellings]
    )
    if day_first is None:
        return list(tables)
    settled = {
        dialect: replace(
            dialect, spellings=tuple(spellings.settled(one, day_first) for one in dialect.spellings)
        )
        for dialect in dialects
        if any(spellings.UNSETTLED in one for one in dialect.spellings)
    }
    return [
        replace(table, dialect=settled[table.dialect])
        if table.dialect and table.dialect in settled
        else table
        for table in tables
    ]


@cache
def _function(module: str, name: str) -> Any:
    return getattr(
        importlib.import_module(f"{__package__}.{module}"),
        name.format(module.replace("excel.", "").partition(".")[0]),
    )


def _rewindable(file: BinaryIO) -> BinaryIO:
    return file if file.seekable() or isinstance(file, Rewindable) else cast(BinaryIO, Rewindable(file))


def _read(file: BinaryIO, entry: FileEntry, stated: Classifier) -> tuple[Table, ...]:
    suffix = identify.suffix_of(entry.name)
    file.seek(0)
    if (
        suffix in _STORED_BY_SUFFIX and file.seekable()
    ):  # Spares reading a sample of a file that is what it says.
        if (start := _STORED_START(file.read(_MAGIC_BYTES))) and start.lastindex:
            return _read_stored(file, _STORED_FORMATS[start.lastindex - 1], suffix, stated)
        file.seek(0)
    sample = Sample(file, entry)
    if not sample.head:
        raise EmptyFile
    if sample.head.startswith(b"PK\3\4") and suffix == "zip" and not file.seekable():
        raise FoundArchive
    if (start := _STORED_START(sample.head)) and start.lastindex:
        return _read_stored(
            _unpacked(file, sample.compression), _STORED_FORMATS[start.lastindex - 1], suffix, stated
        )
    if sample.head.startswith(b"ustar", 257) and b"\0" in sample.head[:257]:
        raise FoundArchive
    if sample.compression and compression_of(sample.head):
        raise unsupported("compressed twice")
    if refusal := identify.refusal_by_start(sample.head):
        raise refusal
    if not (stated.files and stated.format) and (refusal := identify.refusal_by_name(entry.name)):
        raise refusal
    sample.decode(stated.encoding)
    if is_binary(sample):
        return _read_unknown_binary(file, sample, entry, stated)
    try:
        return read_text(sample, suffix, stated)
    except Unreadable as error:
        promised = suffix in _STORED_BY_SUFFIX or suffix in TEXT_SUFFIXES - {"csv", "tsv", "psv", "tab"}
        if promised and str(error) == "it is text with no table in it":
            raise Unreadable(f"it is named .{suffix}, but holds other text") from error
        raise


def _read_unknown_binary(
    file: BinaryIO, sample: Sample, entry: FileEntry, stated: Classifier
) -> tuple[Table, ...]:
    suffix = identify.suffix_of(entry.name)
    if suffix in _STORED_BY_SUFFIX:
        return _read_stored(_unpacked(file, sample.compression), _STORED_BY_SUFFIX[suffix], suffix, stated)
    if suffix in ("tar", "tgz"):  # Old ones have no magic.
        raise FoundArchive
    refusal = identify.refusal_of_binary(suffix)
    named = entry.name.rpartition(".")[2].lower()
    if refusal.failure.kind is FailureKind.NOT_DATA and (suffix in TEXT_SUFFIXES or named == "zip"):
        raise Unreadable(f"it is named .{named}, but its content is damaged or of another kind")
    raise refusal


def _read_stored(file: BinaryIO, stored: _StoredFormat, suffix: str, stated: Classifier) -> tuple[Table, ...]:
    if stated.format not in (None, stored.name):
        raise Unreadable(f"its format is {stored.name}, not {stated.format}")
    file.seek(0)
    if stored.name != "excel":
        return tuple(_function(stored.module, "read_{}")(file))
    from catalog_gui.formats.excel.workbook import NoWorkbook, read_workbook

    try:
        return read_workbook(file, stated if stated.name else None)
    except NoWorkbook as error:
        file.seek(0)
        is_zip = file.read(2) == b"PK"
        refusal = identify.refusal_of_zip(file, suffix) if is_zip else identify.refusal_by_suffix(suffix)
        if refusal is None and suffix in stored.suffixes:
            refusal = Unreadable(f"it is named .{suffix}, but holds no workbook")
        raise refusal or not_data("an office document") from error


def _unpacked(file: BinaryIO, compression: str | None) -> BinaryIO:
    """The stored formats are read from their end, so one that can only stream is held in memory."""
    file.seek(0)
    if not compression and file.seekable():
        return file
    data = decompressed(file, compression).read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise past_limit("decompressed size", f"{MAX_UNPACKED_BYTES // MB} MB")
    return io.BytesIO(data)
