"""A bucket, or a part of one, on AWS or a compatible endpoint."""

import errno
import io
import queue
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, BinaryIO, TypeVar

import pyarrow.fs
from msgspec.structs import replace
from pyarrow.fs import FileInfo

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.files import Failure, FailureKind, FileEntry, Reading
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.sources.remote.s3.client import file_system, is_passing, s3_cause
from catalog_gui.sources.source import (
    VERSION_CONTROL,
    VERSION_CONTROL_FOLDERS,
    Listed,
    MayFollow,
    UnlistedFolder,
    nowhere,
)

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

ListFolder = Callable[[str, bool], list[FileInfo]]

_AT_ONCE = 16
_MOST_SUBFOLDERS_ASKED_SINGLY = 500  # Past this, a thousand keys a request is the faster way.
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.05
_EMPTY_NAME = Failure(FailureKind.UNREADABLE, "its key holds //, which the S3 library can't open")


def list_tree(list_folder: ListFolder, root: str) -> Generator[Listed, None, bool]:
    """Yields what lies under the root, and returns whether anything does."""
    answers: queue.SimpleQueue[tuple[str, bool, list[FileInfo] | Exception]] = queue.SimpleQueue()

    def ask(folder: str, recursive: bool) -> None:
        try:
            answers.put((folder, recursive, list_folder(folder, recursive)))
        except Exception as error:
            answers.put((folder, recursive, error))

    waiting, running, found_any = deque([(root, False)]), 0, False
    while waiting or running:
        while waiting and running < _AT_ONCE:
            # A request can't be cancelled, so its thread must not keep the program from ending.
            threading.Thread(target=ask, args=waiting.popleft(), daemon=True).start()
            running += 1
        try:
            folder, recursive, answer = answers.get(timeout=_SECONDS_BETWEEN_SIGNS_OF_LIFE)
        except queue.Empty:
            yield None
            continue
        running -= 1
        if isinstance(answer, Exception):
            if folder == root or not isinstance(answer, OSError):
                raise answer
            yield UnlistedFolder(folder[len(root) + 1 :], str(answer.strerror))
            continue
        found_any = found_any or bool(answer)
        subfolders = [] if recursive else [info.path for info in answer if not info.is_file]
        # pyarrow gives the nameless folder in `a//b` as `a` itself, and can list it only from above.
        has_nameless = any(subfolder.rstrip("/") == folder for subfolder in subfolders)
        if has_nameless or len(subfolders) > _MOST_SUBFOLDERS_ASKED_SINGLY:
            waiting.append((folder, True))
            continue
        yield from _files_of(answer, root)
        is_busy = running + len(waiting) + len(subfolders) >= _AT_ONCE
        waiting += [(subfolder, is_busy) for subfolder in subfolders]
    return found_any


def _files_of(infos: list[FileInfo], root: str) -> Iterator[FileEntry | Reading]:
    for info in infos:
        path = info.path[len(root) + 1 :]
        *folders, name = path.split("/")
        if not VERSION_CONTROL_FOLDERS.isdisjoint(folders):
            continue
        if not info.is_file:
            if name in VERSION_CONTROL_FOLDERS:
                yield Reading(FileEntry(path), failure=VERSION_CONTROL, retry=True)
            continue
        entry = FileEntry(path, info.size, info.mtime_ns or 0)
        yield Reading(entry, failure=_EMPTY_NAME, retry=True) if "//" in info.path else entry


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

    def list(self, may_follow: MayFollow = nowhere) -> Iterator[Listed]:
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
        selector = pyarrow.fs.FileSelector(folder, allow_not_found="/" in folder, recursive=recursive)
        infos: _Infos = self._request(lambda s3: s3.get_file_info(selector), keys)
        return infos

    def _request(self, ask: Callable[[pyarrow.fs.S3FileSystem], Answer], keys: Keys | None = None) -> Answer:
        return _patiently(lambda: ask(file_system(self._connection, keys)))


_Infos = list[FileInfo]  # Inside S3Source, `list` is the method.


def _patiently(request: Callable[[], Answer]) -> Answer:
    """Backs off while the server throttles. Any failure becomes an OSError in our own words."""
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

    def __init__(self, file: pyarrow.NativeFile) -> None:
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
