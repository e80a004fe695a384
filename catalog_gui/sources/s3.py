"""A bucket, or a part of one, on AWS or a compatible endpoint."""

import errno
import io
import random
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from msgspec.structs import replace

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.s3_keys import Keys
from catalog_gui.sources.source import Listed

if TYPE_CHECKING:
    import pyarrow
    import pyarrow.fs
    from _typeshed import WriteableBuffer

Answer = TypeVar("Answer")

_FIRST_RANGE = 64 * 1024
_LARGEST_READ_AHEAD = 8 * 2**20
_TRIES_WHEN_THROTTLED = 5


class S3Source:
    concurrent_reads = 64

    def __init__(self, address: str, connection: Connection | None = None) -> None:
        bucket, _, path = address.partition("/")
        if not bucket or set(bucket) & set("@:?"):
            raise WrongCall("An S3 root is s3://bucket/path, with no keys or options in it.")
        self._connection = replace(connection or Connection(), bucket=bucket, path="")
        self._root = f"{bucket}/{path.strip('/')}".rstrip("/")
        self.root = f"s3://{self._root}"
        self._base = self._root  # The listing corrects it when the root is one object.

    @property
    def bucket_path(self) -> str:
        return self._base

    @property
    def base(self) -> str:
        return f"s3://{self._base}"

    @property
    def name(self) -> str:
        return self._base.rpartition("/")[2]

    def list(self) -> Iterator[Listed]:
        from catalog_gui.sources.s3_listing import list_tree

        try:
            if not (yield from list_tree(self._list_folder, self._root)):
                yield self._lone_object()
        except OSError as error:
            raise UserError(f"{self.root} can't be listed: {error.strerror}.") from None

    def check(self, keys: Keys | None = None) -> None:
        """Raises UserError unless the root can be listed, with these keys if any are given."""
        try:
            self._list_folder(self._root, False, keys) or self._lone_object(keys)
        except OSError as error:
            raise UserError(f"{self.root} can't be listed: {error.strerror}.") from None

    def stat(self, entry: FileEntry) -> FileEntry:
        info = self._request(lambda s3: s3.get_file_info(self._key(entry)))
        if not info.is_file:
            raise FileNotFoundError
        return FileEntry(self._key(entry)[len(self._base) + 1 :], info.size, info.mtime_ns or 0)

    def open(self, entry: FileEntry) -> BinaryIO:
        key = self._key(entry)
        file = self._request(lambda s3: s3.open_input_file(key))
        return io.BufferedReader(_Ranges(file), _FIRST_RANGE)

    def _key(self, entry: FileEntry) -> str:
        path = entry.steps[0].decode() if entry.steps else entry.path
        if self._base == self._root and self._root.endswith(f"/{path}"):
            self._lone_object()
        return f"{self._base}/{path}"

    def _lone_object(self, keys: Keys | None = None) -> FileEntry | None:
        if "/" not in self._root:
            return None
        info = self._request(lambda s3: s3.get_file_info(self._root), keys)
        if info.type.name == "NotFound":
            raise UserError(f"{self.root} holds no objects; check the path and its letter case.")
        if not info.is_file:
            return None
        self._base = self._root.rpartition("/")[0]
        return FileEntry(info.base_name, info.size, info.mtime_ns or 0)

    def _list_folder(self, folder: str, recursive: bool, keys: Keys | None = None) -> "_Infos":
        import pyarrow.fs

        selector = pyarrow.fs.FileSelector(folder, allow_not_found="/" in folder, recursive=recursive)
        infos: _Infos = self._request(lambda s3: s3.get_file_info(selector), keys)
        return infos

    def _request(
        self, ask: Callable[["pyarrow.fs.S3FileSystem"], Answer], keys: Keys | None = None
    ) -> Answer:
        from catalog_gui.sources.s3_client import file_system

        return _patiently(lambda: ask(file_system(self._connection, keys)))


_Infos = list["pyarrow.fs.FileInfo"]  # Inside S3Source, `list` is the method.


def _patiently(request: Callable[[], Answer]) -> Answer:
    """Backs off while the server throttles. Any failure becomes an OSError in our own words."""
    from catalog_gui.sources.s3_client import is_passing, s3_cause

    tries = 0
    while True:
        try:
            return request()
        except (OSError, ValueError) as error:
            tries += 1
            if tries == _TRIES_WHEN_THROTTLED or not is_passing(error):
                raise OSError(errno.EIO, s3_cause(error)) from None
        time.sleep(random.uniform(0.1, 0.2) * 2**tries)


class _Ranges(io.RawIOBase):
    """An object read by ranges. The first is kept, and they grow while the reading runs straight on."""

    def __init__(self, file: "pyarrow.NativeFile") -> None:
        self._file = file
        self._size: int = file.size()
        self._position = 0
        self._head = self._block = b""
        self._block_start = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "Invalid argument")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        if self._position >= self._size:
            return 0
        if self._position < len(self._head):
            self._block, self._block_start = self._head, 0
        elif not 0 <= self._position - self._block_start < len(self._block):
            self._fetch(len(view))
        start = self._position - self._block_start
        content = self._block[start : start + len(view)]
        view[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _fetch(self, wanted: int) -> None:
        runs_on = self._position == self._block_start + len(self._block)
        length = max(wanted, _FIRST_RANGE, min(2 * len(self._block), _LARGEST_READ_AHEAD) if runs_on else 0)
        # Readers of a footer ask for its last bytes first, and then for those before them.
        start = max(0, min(self._position, self._size - length))
        self._block = _patiently(lambda: self._file.read_at(min(length, self._size - start), start))
        self._block_start = start
        if start == 0:
            self._head = self._block
