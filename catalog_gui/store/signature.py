"""Tells a catalog from any other file by its first bytes, so that SQLite never touches a stranger."""

import errno
import os
import sys
import threading
from pathlib import Path

from catalog_gui.model.errors import UserError
from catalog_gui.model.location import Location

CATALOG_SUFFIX = ".catalog"
APPLICATION_ID = b"CatX"
FORMAT_VERSION = 2
_SQLITE_MAGIC = b"SQLite format 3\0"

# Closing any handle on a file drops all of the process's POSIX locks on it, SQLite's included.
# So no thread reads a header while another is in a transaction.
file_access = threading.RLock()


def is_catalog(source: str) -> bool:
    """Whether a SOURCE names a catalog rather than a root."""
    if Location.of(source).is_remote or os.path.isdir(source):
        return False
    if source.lower().endswith(CATALOG_SUFFIX):
        return True
    try:
        return os.path.isfile(source) and _is_ours(_header(Path(source)))
    except OSError:
        return False


def holds_catalog(path: Path) -> bool:
    """False where there is no file yet, or an empty one. Any other file is refused."""
    try:
        if path.exists() and not path.is_file():
            raise UserError(f"{path} is not a file, so it can't be a catalog.")
        header = _header(path)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise UserError(f"Can't open the catalog {path}: {error.strerror}.") from error
    if not header:
        return False
    if not _is_ours(header):
        raise UserError(f"{path} is not a catalog, or its start is damaged; it was left as it is.")
    require_known_version(path, int.from_bytes(header[60:64]))
    return True


def require_known_version(path: Path | None, version: int) -> None:
    if version > FORMAT_VERSION:
        raise UserError(f"{path} comes from a newer Catalog Explorer; upgrade to open it.")


def takes_locks(path: Path) -> bool:
    """On a share that does not, SQLite takes every refusal for another writer, and waits."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        with file_access, path.open("rb") as file:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, 1)  # SQLite locks other bytes.
    except OSError as error:
        return error.errno not in (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)
    return True


def without_locks(path: Path) -> str:
    return (
        f"Nothing can be saved in {path}, as its share gives no file locks; "
        "work in a copy on your own disk, and merge your colleagues' copies."
    )


def _header(path: Path) -> bytes:
    with file_access, path.open("rb") as file:
        return file.read(100)


def _is_ours(header: bytes) -> bool:
    return header.startswith(_SQLITE_MAGIC) and header[68:72] == APPLICATION_ID
