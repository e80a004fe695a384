"""An object as a file that can seek."""

import errno
import io
from collections.abc import Callable
from types import TracebackType
from typing import TYPE_CHECKING, BinaryIO

from catalog_gui.model.errors import UserError
from catalog_gui.sources.remote.link import Refused
from catalog_gui.sources.remote.store import CHANGED, ObjectRange

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

SHORTEST_RANGE = 64 * 1024
_LARGEST_READ_AHEAD = 8 * 2**20

ReadRange = Callable[[int, int], ObjectRange]


def file_of(first: ObjectRange, read_range: ReadRange) -> BinaryIO:
    if len(first.content) >= first.size:
        return io.BytesIO(first.content)
    return _ObjectFile(_Ranges(first, read_range), SHORTEST_RANGE)


class _Ranges(io.RawIOBase):
    """The first range is kept, and they grow while the reading runs straight on."""

    def __init__(self, first: ObjectRange, read_range: ReadRange) -> None:
        self._first = first
        self._read_range = read_range
        self._position = 0
        self._block, self._block_start = first.content, 0
        self.failure: OSError | UserError | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._first.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "Invalid argument")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        if self._position >= self._first.size:
            return 0
        if self._position < len(self._first.content):
            self._block, self._block_start = self._first.content, 0
        elif not 0 <= self._position - self._block_start < len(self._block):
            self._fetch(len(view))
        start = self._position - self._block_start
        content = self._block[start : start + len(view)]
        view[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _fetch(self, wanted: int) -> None:
        if self.failure:
            raise self.failure
        size = self._first.size
        runs_on = self._position == self._block_start + len(self._block)
        length = max(wanted, SHORTEST_RANGE, min(2 * len(self._block), _LARGEST_READ_AHEAD) if runs_on else 0)
        # Readers of a footer ask for its last bytes first, and then for those before them.
        start = max(0, min(self._position, size - length))
        try:
            got = self._read_range(start, min(length, size - start))
            if (got.version, got.size) != (self._first.version, size):
                raise Refused(CHANGED)
        except (OSError, UserError) as error:
            self.failure = error
            raise
        self._block, self._block_start = got.content, start


class _ObjectFile(io.BufferedReader):
    raw: _Ranges

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """A format's library may hide a stream's failure, or call it damage. It must not blame the file."""
        self.close()
        failure = self.raw.failure
        if isinstance(failure, UserError) or (failure and kind is not GeneratorExit):
            raise failure
