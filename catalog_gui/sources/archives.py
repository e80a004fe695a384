"""Zip and tar files, read in place. Nothing is unpacked to disk, so a member's name is only a name."""

import calendar
import io
import lzma
import re
import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, TYPE_CHECKING, BinaryIO, cast

from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import MEMBER_SEPARATOR, FailureCode, FileEntry
from catalog_gui.model.wording import size_text
from catalog_gui.sources.compression import compression_of, decompressed

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MEMBER_IN_MEMORY = 32 * 2**20  # A larger member is read as a stream.
NESTED_ZIP_IN_MEMORY = 256 * 2**20

# What the standard library raises on bytes that are not what the archive promised.
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ValueError,
    struct.error,
)

_DAMAGED_MEMBER = "its bytes in the archive are damaged"
_ZIP_MAGIC = b"PK"
_NEEDS_ITS_END = (b"PAR1", b"ORC", b"PK\x03\x04")
_LAST_STAMP = 2**63 - 1


@dataclass(frozen=True, slots=True)
class ArchiveMember:
    entry: FileEntry
    open: Callable[[], BinaryIO]  # Valid until the next member is asked for.


def members_of(file: BinaryIO, archive: FileEntry) -> Iterator[ArchiveMember]:
    """The archive's files in its own order, in one pass. Two of one name differ in their steps."""
    head = _head_of(file)
    outer_steps = archive.steps or (archive.path.encode(),)
    occurrences: Counter[str] = Counter()
    listing = _zip_members(file, archive) if head.startswith(_ZIP_MAGIC) else _tar_members(file, head)
    try:
        for name, size, seconds, open_member in listing:
            exact = name.encode(errors="surrogateescape")
            shown = re.sub(r"^(\.?/)+", "", exact.replace(b"\\", b"/").decode(errors="backslashreplace"))
            step = exact + b"\0" * occurrences[name]
            occurrences[name] += 1
            stamp = int(seconds * 10**9) if 0 <= seconds * 10**9 < _LAST_STAMP else archive.stamp
            entry = FileEntry(f"{archive.path}{MEMBER_SEPARATOR}{shown}", size, stamp, (*outer_steps, step))
            yield ArchiveMember(entry, open_member)
    except (*_DAMAGE, NotImplementedError) as error:
        raise Unreadable("the archive is damaged or cut short") from error


_Listing = Iterator[tuple[str, int, float, Callable[[], BinaryIO]]]


def _zip_members(file: BinaryIO, archive: FileEntry) -> _Listing:
    if not file.seekable():
        if archive.size > NESTED_ZIP_IN_MEMORY:
            limit = size_text(NESTED_ZIP_IN_MEMORY)
            reason = f"it is past the size limit of {limit} for a zip inside a compressed archive"
            raise Unreadable(reason, code=FailureCode.PAST_LIMIT)
        file = io.BytesIO(file.read())
    with zipfile.ZipFile(file) as opened:
        for info in opened.infolist():
            if not info.filename.endswith(("/", "\\")):
                yield info.filename, info.file_size, _zip_time(info), partial(_open_zipped, opened, info)


def _zip_time(info: zipfile.ZipInfo) -> float:
    return calendar.timegm(info.date_time) if 1 <= info.date_time[1] <= 12 else -1


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> BinaryIO:
    if info.flag_bits & 1:
        raise Unreadable("it is encrypted with a password", code=FailureCode.ENCRYPTED)
    try:
        stream = cast(zipfile.ZipExtFile, archive.open(info))
        if info.file_size <= MEMBER_IN_MEMORY:
            return io.BytesIO(stream.read(info.file_size))
        # A seek inflates all that it passes, so only formats with a footer may seek.
        if stream.peek(4).startswith(_NEEDS_ITS_END):
            return cast(BinaryIO, stream)
    except NotImplementedError:
        raise Unreadable("the zip packs it by a method that can't be read, such as Deflate64") from None
    except _DAMAGE as error:
        raise Unreadable(_DAMAGED_MEMBER) from error
    return io.BufferedReader(_Forward(stream))


def _tar_members(file: BinaryIO, head: bytes) -> _Listing:
    compression = compression_of(head)
    can_seek = file.seekable() and not compression
    stream = decompressed(file, compression) if compression else file
    with tarfile.open(fileobj=stream, mode="r:" if can_seek else "r|", encoding="utf-8") as opened:
        for info in opened:
            if info.isfile():
                yield info.name, info.size, info.mtime, partial(_open_tarred, opened, info, can_seek)


def _open_tarred(archive: tarfile.TarFile, info: tarfile.TarInfo, can_seek: bool) -> BinaryIO:
    stream = cast(BinaryIO, archive.extractfile(info))
    if can_seek:
        return stream
    if info.size > MEMBER_IN_MEMORY:
        return io.BufferedReader(_Forward(stream))
    try:
        return io.BytesIO(stream.read())
    except _DAMAGE as error:
        raise Unreadable(_DAMAGED_MEMBER) from error


def _head_of(file: BinaryIO) -> bytes:
    if not file.seekable():
        return cast("io.BufferedReader", file).peek(16)
    file.seek(0)
    head = file.read(16)
    file.seek(0)
    return head


class _Forward(io.RawIOBase):
    """A member's bytes, with no seeking."""

    def __init__(self, stream: IO[bytes] | zipfile.ZipExtFile) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        try:
            content = self._stream.read(len(view))
        except _DAMAGE as error:
            raise Unreadable(_DAMAGED_MEMBER) from error
        view[: len(content)] = content
        return len(content)
