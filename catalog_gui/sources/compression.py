"""Compressed streams, known by their first bytes."""

import io
import re
import zlib
from typing import TYPE_CHECKING, BinaryIO, cast

from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureCode

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

SUFFIXES = frozenset({"gz", "gzip", "bz2", "xz", "zst", "zstd", "lz4"})

_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_MOST_IDLE_READS = 2**20
_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)|(?P<lz4>\x04\x22\x4d\x18)"
)


def compression_of(head: bytes) -> str | None:
    """gzip, bz2, xz, zstd or lz4."""
    found = _MAGIC.match(head)
    return found.lastgroup if found else None


def decompressed(file: BinaryIO, compression: str | None) -> BinaryIO:
    """What the file holds from its position on, as a stream that reads forward only.

    Closing it leaves the file open. Reading raises Unreadable where the compressed data is damaged.
    """
    return io.BufferedReader(_Decompressing(file, compression))


def small_gzip(content: bytes, most: int) -> bytes | None:
    """All that a sound file of one member holds, if less than `most`. A stream takes longer to set up."""
    unpacker = zlib.decompressobj(_GZIP_WINDOW)
    try:
        unpacked = unpacker.decompress(content, most - 1)
    except zlib.error:
        return None
    return unpacked if unpacker.eof and not unpacker.unused_data else None


class _Borrowed(io.RawIOBase):
    """Keeps a decompressor from closing the file, and tells the file's own errors from the decompressor's."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.error: OSError | None = None
        self.reads = 0  # Since the decompressor last gave something.

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        self.reads += 1
        if self.reads > _MOST_IDLE_READS:  # gzip passes over zeros one at a time.
            reason = "it is past the limit of 1 MB of padding in compressed data"
            raise Unreadable(reason, code=FailureCode.PAST_LIMIT)
        try:
            return self._file.read(size)
        except OSError as error:
            self.error = error
            raise


class _Decompressing(io.RawIOBase):
    def __init__(self, file: BinaryIO, compression: str | None) -> None:
        self._compression = compression
        self._file = _Borrowed(file)
        self._damage: tuple[type[Exception], ...] = (OSError, zlib.error)
        self._stream = self._open(cast(BinaryIO, self._file))

    def _open(self, file: BinaryIO) -> BinaryIO | io.BufferedIOBase:
        match self._compression:
            case None:
                return file
            case "gzip":
                import gzip

                return gzip.GzipFile(fileobj=file, mode="rb")
            case "bz2":
                import bz2

                return bz2.BZ2File(file)
            case "xz":
                import lzma

                self._damage += (lzma.LZMAError,)
                return lzma.LZMAFile(file)
        import pyarrow

        return cast(BinaryIO, pyarrow.CompressedInputStream(file, self._compression))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        self._file.reads = 0
        try:
            data = self._stream.read(len(view))
        except EOFError as error:
            raise Unreadable(f"its {self._compression} data is cut short") from error
        except self._damage as error:
            if self._file.error:
                raise self._file.error from None
            raise Unreadable(f"its {self._compression} data is damaged or cut short") from error
        view[: len(data)] = data
        return len(data)
