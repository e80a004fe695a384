"""Opens a database from streams, so SQLite sees no path: it takes no lock, and can write no file."""

import io
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO
from uuid import uuid4

import apsw

from catalog_gui.formats.limits import MAX_VALUE_BYTES, MB, value_too_large
from catalog_gui.formats.origin import FileOrigin
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureCode

_NAME = "database"
_MAX_BYTES_READ_WHOLE = 16 * MB  # One read, where each page would be a request on S3.
_JOURNAL_MAGIC = b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"
_SECTOR_BYTES = 4096


class AllowanceSpent(Exception):
    """A query has read as many bytes as it may."""


class StreamFile:
    """The methods, and their names, are those that SQLite asks of a file."""

    def __init__(self, stream: BinaryIO) -> None:
        self.size = stream.seek(0, os.SEEK_END)
        stream.seek(0)
        self.is_in_memory = self.size <= _MAX_BYTES_READ_WHOLE
        self._stream = io.BytesIO(stream.read()) if self.is_in_memory else stream
        self.allowance = float("inf")  # In bytes.

    def xRead(self, amount: int, offset: int) -> bytes:
        self.allowance -= amount
        if self.allowance < 0:
            raise AllowanceSpent
        self._stream.seek(offset)
        return self._stream.read(amount)

    def xFileSize(self) -> int:
        return self.size

    def xSectorSize(self) -> int:
        return _SECTOR_BYTES

    def _refuse(self, *_: object) -> None:
        raise apsw.ReadOnlyError

    def _do_nothing(self, *_: object) -> bool:
        return False

    xWrite = xTruncate = _refuse
    xClose = xLock = xUnlock = xSync = xFileControl = xCheckReservedLock = xDeviceCharacteristics = (
        _do_nothing
    )


class _Streams(apsw.VFS):
    def __init__(self, files: dict[str, StreamFile]) -> None:
        self.name = uuid4().hex  # Several threads may each have a database open.
        self._files = files
        super().__init__(self.name, "")

    def xFullPathname(self, name: str) -> str:
        return name

    def xAccess(self, pathname: str, flags: int) -> bool:
        return pathname in self._files and self._files[pathname].size > 0

    def xDelete(self, filename: str, syncdir: bool) -> None:
        pass

    def xOpen(self, name: "str | apsw.URIFilename | None", flags: list[int]) -> Any:
        flags[1] = apsw.SQLITE_OPEN_READONLY
        return self._files[name.filename() if isinstance(name, apsw.URIFilename) else str(name)]


@contextmanager
def opened(file: BinaryIO, origin: FileOrigin) -> Iterator[tuple[apsw.Connection, StreamFile]]:
    """With the commits that are still in its write-ahead log. SQLite's errors come out as Unreadable."""
    with origin.companion("-journal") as journal:
        if journal and journal.read(len(_JOURNAL_MAGIC)) == _JOURNAL_MAGIC:
            raise Unreadable("a write to the database is unfinished", code=FailureCode.PASSING)
    with origin.companion("-wal") as log:
        main = StreamFile(file)
        streams = _Streams({_NAME: main, f"{_NAME}-wal": StreamFile(log or io.BytesIO())})
        try:
            with closing(apsw.Connection(_NAME, apsw.SQLITE_OPEN_READONLY, streams.name)) as database:
                database.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
                database.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0)
                database.limit(apsw.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
                # The first keeps the log's index in memory, and not in a file shared with the writer.
                database.execute("PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY").fetchall()
                yield database, main
        except apsw.TooBigError as error:
            raise value_too_large() from error
        except (apsw.Error, UnicodeDecodeError) as error:
            raise Unreadable("the SQLite database is damaged; the file may be cut short") from error
        finally:
            streams.unregister()


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
