"""The part of a text file that a scan looks at: all of a small one, and both ends of a large one."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from catalog_gui.formats.limits import (
    MAX_OUTLINE_BYTES,
    MAX_SAMPLE_BYTES,
    MAX_SAMPLE_PARTS,
    MB,
    SAMPLE_BYTES,
    SAMPLE_STEP_BYTES,
    past_limit,
)
from catalog_gui.formats.text.encoding import ASCII, MARK, Encoding, decoder_for, encoding_of, text_chunks
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.compression import compression_of, decompressed, small_gzip

_END_PADDING = "\0\x1a"  # Left by preallocation, and by DOS.
_WIDEST_CHARACTER = 4
# Code pages with wide characters use the bytes from "@" up within them, so only a lower one is a safe cut.
_WITHIN_CHARACTERS = bytes(range(ord("@"), 256))


class Rewindable(io.RawIOBase):
    """Lets a stream that can't seek go back over what has been read of it."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._memory = io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        data = self._memory.read(size)
        more = self._stream.read(size - len(data) if size >= 0 else -1)
        self._memory.write(more)
        return data + more

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        return self._memory.seek(position, whence)


class BoundedText:
    """A file's text from its start, as far as a scan will read."""

    def __init__(self, chunks: Iterator[str], sample: "Sample") -> None:
        self._chunks, self._sample = chunks, sample
        self.was_cut = False

    def __iter__(self) -> Iterator[str]:
        characters = 0
        for chunk in self._chunks:
            self.was_cut = characters > MAX_OUTLINE_BYTES
            if self.was_cut:
                self._sample.is_partly_searched = True
                return
            characters += len(chunk)
            yield chunk


class Sample:
    """Reads the head at once. The end is read, and the text made, on `decode`."""

    def __init__(self, file: BinaryIO, entry: FileEntry) -> None:
        self._file = self._stream = file
        self._entry = entry
        self._is_moved = False  # The file is not where the unpacking of its head left off.
        self.head = file.read(SAMPLE_BYTES)
        self.compression = compression_of(self.head)
        self._size = len(self.head)
        self._tail_bytes: bytes | None = None
        is_small_gzip = self.compression == "gzip" and self._size < SAMPLE_BYTES
        if is_small_gzip and (whole := small_gzip(self.head, SAMPLE_BYTES)):
            self.head = whole
        elif self.compression:
            file.seek(0)
            self._stream = decompressed(file, self.compression)
            self.head = self._stream.read(SAMPLE_BYTES)
        self.complete = len(self.head) < SAMPLE_BYTES
        self._stated_encoding: str | None = None
        self.encoding = ASCII
        self.doubts: tuple[Doubt, ...] = ()
        self.is_partly_searched = False  # A document was too large to look for all its tables.
        self.text = ""
        self.tail = ""  # It starts anywhere, even within a value. Empty when complete, or out of reach.

    def decode(self, encoding: str | None = None) -> None:
        if self._tail_bytes is None:
            self._tail_bytes = b""
            if not self.complete:
                self._read_end()
        self._stated_encoding = encoding
        head, tail = self.head, self._tail_bytes
        seen = head.rstrip(_WITHIN_CHARACTERS) + tail.lstrip(_WITHIN_CHARACTERS) if tail else head
        found = Encoding(encoding) if encoding else encoding_of(seen, whole=self.complete)
        self.encoding, self.doubts = found.name, found.doubts
        decoder = decoder_for(self.encoding)
        try:
            self.text = decoder.decode(head, self.complete).lstrip(MARK)
        except UnicodeError as error:  # UTF-16 with no mark, on a classifier's word.
            raise Unreadable(f"its text is not in {self.encoding}") from error
        if self.complete:
            self.text = self.text.rstrip(_END_PADDING)
        # The same decoder, since it knows the byte order.
        self.tail = decoder.decode(tail, True).rstrip(_END_PADDING) if tail else ""

    @property
    def can_grow(self) -> bool:
        return not self.complete and len(self.head) < MAX_SAMPLE_BYTES

    @property
    def is_huge(self) -> bool:
        """As it is stored. A smaller file is cheap to read through."""
        return max(self._size, self._entry.size) > MAX_SAMPLE_BYTES

    @property
    def is_nearly_whole(self) -> bool:
        """One step of growth would take in the rest."""
        return not (self.complete or self.compression) and len(self.head) < self._size < SAMPLE_STEP_BYTES

    def count(self, marks: bytes) -> int:
        return len(self.head) - len(self.head.translate(None, marks))

    def grow(self, marks: bytes) -> None:
        """Doubles. Raises Unreadable at the limit of bytes, or of parts, each of which has one of `marks`."""
        if not self.can_grow:
            raise too_little_in_sample()
        self._extend(min(max(SAMPLE_STEP_BYTES, 2 * len(self.head)), MAX_SAMPLE_BYTES))
        if self._tail_bytes and len(self.head) + len(self._tail_bytes) >= self._size:
            self._extend(self._size + 1)
            self._tail_bytes = b""
        if self.count(marks) > MAX_SAMPLE_PARTS:
            raise past_limit("sample size", f"{MAX_SAMPLE_PARTS:,} values, which hold too few whole records")
        self.decode(self._stated_encoding)

    def take_whole(self) -> bool:
        """Becomes complete, unless the text is past the limit of bytes."""
        if self.is_huge:
            return False
        self._extend(MAX_SAMPLE_BYTES + 1)
        if self.complete:
            self._tail_bytes = b""
            self.decode(self._stated_encoding)
        return self.complete

    def read_through(self) -> BoundedText:
        """For a document whose tables its ends don't show."""
        return BoundedText(self.whole_text(), self)

    def whole_text(self) -> Iterator[str]:
        """With no bound, for a list that the steward says is there."""
        self._is_moved = True
        self._file.seek(0)
        return text_chunks(self._file, self.compression, self.encoding)

    def estimate(self, rows: int, *, in_tail: bool = True) -> int | None:
        """The rows of the whole file, given those found in the text and, if `in_tail`, in the tail."""
        if self.compression == "bz2":  # It is read a large block at a time, so the position tells nothing.
            return None
        if self.compression:
            seen = self._file.tell()
            return max(rows, round(rows * self._entry.size / seen)) if self._entry.size > seen else None
        return max(rows, round(rows * self._size / (len(self.head) + in_tail * len(self._tail_bytes or b""))))

    def _read_end(self) -> None:
        seekable = self._file.seekable()
        if not self.compression:
            self._size = self._file.seek(0, io.SEEK_END) if seekable else self._entry.size
        if self.compression or self._size <= 2 * SAMPLE_BYTES:
            self._extend(2 * SAMPLE_BYTES + _WIDEST_CHARACTER)
        elif seekable:
            start = self._size - SAMPLE_BYTES
            start += -start % _WIDEST_CHARACTER
            self._file.seek(start)
            self._tail_bytes = self._file.read(self._size - start)

    def _extend(self, size: int) -> None:
        if not self.compression:
            self._file.seek(len(self.head))
        elif self._is_moved:
            self._file.seek(0)
            self._stream, self.head, self._is_moved = decompressed(self._file, self.compression), b"", False
        self.head += self._stream.read(size - len(self.head))
        self.complete = len(self.head) < size


def too_little_in_sample() -> Unreadable:
    return past_limit("sample size", f"{MAX_SAMPLE_BYTES // MB} MB, which holds too few whole records")
