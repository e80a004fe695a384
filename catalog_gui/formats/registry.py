"""The way in to every format: a file's tables, and a table's rows."""

import pkgutil
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, BinaryIO

from catalog_gui.formats import identify
from catalog_gui.formats.classifiers import DECLARED_PROPERTY, completed, fitted, speaks_of
from catalog_gui.formats.errors import AllIgnored, EmptyFile, FoundArchive, unsupported
from catalog_gui.formats.known import BY_SUFFIX, CSV, FORMATS
from catalog_gui.formats.origin import ALONE, FileOrigin, rewindable, unpacked
from catalog_gui.formats.text.head_and_tail import Sample
from catalog_gui.formats.text_formats import is_binary, read_text, text_rows
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureCode, FailureKind, FileEntry, Format, Table
from catalog_gui.model.settings import Classifier
from catalog_gui.sources.compression import compression_of
from catalog_gui.sources.source import Source

if TYPE_CHECKING:
    import pyarrow

__all__ = [
    "EmptyFile",
    "FoundArchive",
    "opening_text",
    "read_classified",
    "read_rows",
    "read_tables",
]


_SIGNED = [each for each in FORMATS.values() if each.magic]
_MAGIC = re.compile(b"|".join(b"(%s)" % each.magic for each in _SIGNED), re.DOTALL).match
_MAGIC_BYTES = 32
_TAR_MAGIC_OFFSET = 257


def read_tables(
    file: BinaryIO, entry: FileEntry, classifiers: Sequence[Classifier] = (), source: Source | None = None
) -> tuple[Table, ...]:
    """At least one table, or raises Unreadable. The file may be compressed, and need not seek."""
    file = rewindable(file)
    for classifier in classifiers:
        if speaks_of(classifier, entry):
            try:
                return read_classified(file, entry, classifier, source)
            except AllIgnored:
                raise
            except Unreadable:
                continue
    return _read(file, FileOrigin(entry, source))


def read_classified(
    file: BinaryIO, entry: FileEntry, classifier: Classifier, source: Source | None = None
) -> tuple[Table, ...]:
    """Raises Unreadable with the reason why the classifier doesn't fit the file."""
    classifier = completed(classifier)
    return fitted(_read(rewindable(file), FileOrigin(entry, source, classifier)), classifier)


def read_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> Iterator["pyarrow.RecordBatch"]:
    """Streams the rows. A batch in which a value doesn't fit its field's type has that column wider."""
    from catalog_gui.formats.csv.rows import retyped

    batches = text_rows(file, table)
    if batches is not None:
        return batches
    file = rewindable(file)
    file.seek(0)
    file = unpacked(file, compression_of(file.read(_MAGIC_BYTES)))
    stored: Iterator[pyarrow.RecordBatch] = _reader(FORMATS[table.format].rows)(file, table, origin)
    declared = [field for field in table.schema.fields if DECLARED_PROPERTY in field.properties]
    return (retyped(batch, declared) for batch in stored) if declared else stored


def opening_text(file: BinaryIO, entry: FileEntry, encoding: str | None = None) -> str:
    """The start of a file as it is written, or nothing if it is not text."""
    sample = Sample(rewindable(file), entry)
    sample.decode(encoding)
    return "" if _MAGIC(sample.head) or is_binary(sample) else sample.text


@cache
def _reader(name: str) -> Any:
    return pkgutil.resolve_name(f"{__package__}.{name}")


def _format_by_magic(head: bytes) -> Format | None:
    found = _MAGIC(head)
    return _SIGNED[found.lastindex - 1] if found and found.lastindex else None


def _read(file: BinaryIO, origin: FileOrigin) -> tuple[Table, ...]:
    entry, stated = origin.entry, origin.stated
    suffix = identify.suffix_of(entry.name)
    named = BY_SUFFIX.get(suffix)
    file.seek(0)
    if named and named.read and file.seekable():  # Spares reading a sample of a file that is what it says.
        if found := _format_by_magic(file.read(_MAGIC_BYTES)):
            return _read_stored(file, found, origin)
        file.seek(0)
    sample = Sample(file, entry)
    if not sample.head:
        raise EmptyFile
    if sample.head.startswith(b"PK\3\4") and suffix == "zip" and not file.seekable():
        raise FoundArchive
    if found := _format_by_magic(sample.head):
        return _read_stored(unpacked(file, sample.compression), found, origin)
    if named and named.read and not named.magic and b"\0" in sample.head[:_MAGIC_BYTES]:
        return _read_stored(unpacked(file, sample.compression), named, origin)
    if sample.head.startswith(b"ustar", _TAR_MAGIC_OFFSET) and b"\0" in sample.head[:_TAR_MAGIC_OFFSET]:
        raise FoundArchive
    if sample.compression and compression_of(sample.head):
        raise unsupported("compressed twice")
    if refusal := identify.refusal_by_start(sample.head):
        raise refusal
    if not (stated.files and stated.format) and (refusal := identify.refusal_by_name(entry.name)):
        raise refusal
    sample.decode(stated.encoding)
    if is_binary(sample):
        return _read_unknown_binary(file, sample, origin)
    try:
        return read_text(sample, suffix, stated)
    except Unreadable as error:
        if named and named is not CSV and error.failure.code is FailureCode.NO_TABLE:
            raise Unreadable(f"it is named .{suffix}, but holds other text") from error
        raise


def _read_unknown_binary(file: BinaryIO, sample: Sample, origin: FileOrigin) -> tuple[Table, ...]:
    suffix = identify.suffix_of(origin.entry.name)
    named = BY_SUFFIX.get(suffix)
    if named and named.read:
        return _read_stored(unpacked(file, sample.compression), named, origin)
    if suffix in ("tar", "tgz"):  # Old ones have no magic.
        raise FoundArchive
    refusal = identify.refusal_of_binary(suffix)
    last_suffix = origin.entry.name.rpartition(".")[2].lower()
    if refusal.failure.kind is FailureKind.NOT_DATA and (named or last_suffix == "zip"):
        if any(end in sample.head for end in (b"\0\n", b"\n\0")):
            raise Unreadable(
                "it is damaged, or is UTF-16 or UTF-32 with no byte-order mark; "
                "a classifier can state its encoding"
            )
        raise Unreadable(f"it is named .{last_suffix}, but its content is damaged or of another kind")
    raise refusal


def _read_stored(file: BinaryIO, found: Format, origin: FileOrigin) -> tuple[Table, ...]:
    if origin.stated.format not in (None, found.name):
        raise Unreadable(f"its format is {found.name}, not {origin.stated.format}")
    file.seek(0)
    return tuple(_reader(found.read)(file, origin))
