"""Transactions on the SQLite file, with each failure turned into a sentence."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec

from catalog_gui.model.errors import UserError
from catalog_gui.sources.output import replacing
from catalog_gui.sources.source import cause_of
from catalog_gui.store.migrations import migrate
from catalog_gui.store.notes.log import EDITS_TABLE
from catalog_gui.store.shelves import DamagedCatalog
from catalog_gui.store.signature import (
    APPLICATION_ID,
    CATALOG_SUFFIX,
    FORMAT_VERSION,
    file_access,
    require_known_version,
    takes_locks,
    without_locks,
)

_SECONDS_TO_WAIT_FOR_A_WRITER = 60
_LONGEST_STEM = 50  # So that a backup's name fits any file system.
_TABLES = (
    "facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "roots (number INTEGER PRIMARY KEY, place TEXT, settings TEXT, epoch INTEGER)",
    "pages (hash TEXT PRIMARY KEY, lasting INTEGER NOT NULL, content BLOB NOT NULL)",
    "shelves (name TEXT PRIMARY KEY, pages TEXT NOT NULL)",
    "scans (number INTEGER PRIMARY KEY, summary TEXT NOT NULL, outlines TEXT, changes TEXT, settings TEXT)",
    EDITS_TABLE,
)


class Database:
    """A file is open only during a transaction, so that it can be copied at any other time.

    A file of an older format is read through a migrated copy in memory, until something is saved in it.
    """

    def __init__(self, path: Path | None, backups: Path) -> None:
        self.path = path
        self._backups = backups
        self._memory = None if path else _in_memory()
        self._migrated: tuple[bytes, sqlite3.Connection] | None = None  # With the old file's bytes.

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN", "read") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN IMMEDIATE", "save") as connection:
            yield connection

    @contextmanager
    def creating(self) -> Iterator[sqlite3.Connection]:
        """Makes the tables, unless another process just did."""
        with self._transaction("BEGIN IMMEDIATE", "create") as connection:
            connection.execute(f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for table in _TABLES:
                connection.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            yield connection

    def compact(self) -> None:
        """Drops the free pages, in which a release that did not blank them may have left anything."""
        if self.path:
            with suppress(sqlite3.Error), file_access, closing(self._connect("save")) as connection:
                connection.execute("VACUUM")

    def copy_to(self, path: Path) -> None:
        with self._transaction("BEGIN", "copy") as connection, closing(sqlite3.connect(path)) as copy:
            connection.backup(copy)

    @contextmanager
    def _transaction(self, begin: str, verb: str) -> Iterator[sqlite3.Connection]:
        try:
            with file_access, ExitStack() as stack:
                connection = self._memory or stack.enter_context(closing(self._connect(verb)))
                with connection:
                    connection.execute(begin)
                    (version,) = connection.execute("PRAGMA user_version").fetchone()
                    require_known_version(self.path, version)
                    if version == FORMAT_VERSION or (version == 0 and verb == "create"):
                        yield connection
                    elif begin == "BEGIN":
                        yield self._migrated_copy(connection.serialize(), version)
                    else:
                        self._keep_copy(connection.serialize(), version)
                        migrate(connection, version)
                        yield connection
        except (sqlite3.Error, DamagedCatalog, msgspec.MsgspecError, zlib.error, UnicodeDecodeError) as error:
            raise UserError(self._explained(error, verb)) from error

    def _migrated_copy(self, content: bytes, version: int) -> sqlite3.Connection:
        if self._migrated is None or self._migrated[0] != content:
            copy = _in_memory()
            copy.deserialize(content)
            migrate(copy, version)
            self._migrated = content, copy
        return self._migrated[1]

    def _keep_copy(self, content: bytes, version: int) -> None:
        assert self.path
        digest = hashlib.sha256(content).hexdigest()[:8]
        try:
            self._backups.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                f"Can't keep a copy of {self.path} in {self._backups} before upgrading it: {cause_of(error)}."
            ) from error
        name = f"{self.path.stem[:_LONGEST_STEM]}-format-{version}-{digest}{CATALOG_SUFFIX}"
        with replacing(self._backups / name) as temporary:
            temporary.write_bytes(content)
        self._migrated = None

    def _connect(self, verb: str) -> sqlite3.Connection:
        assert self.path
        if verb != "create" and not self.path.exists():
            raise UserError(
                f"The catalog {self.path} is gone; put it back, or save this one under a new name."
            )
        if verb == "create":
            with suppress(OSError):  # SQLite tells the cause.
                self.path.touch()
        if not takes_locks(self.path):
            if verb in ("save", "create"):
                raise UserError(without_locks(self.path))
            return sqlite3.connect(f"{self.path.as_uri()}?mode=ro&nolock=1", uri=True, isolation_level=None)
        connection = sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT_FOR_A_WRITER, isolation_level=None)
        # Otherwise a large write locks readers out from its start.
        connection.execute("PRAGMA cache_spill = OFF")
        # Otherwise what was deleted stays readable in the file's free pages.
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def _explained(self, error: Exception, verb: str) -> str:
        causes = {
            sqlite3.SQLITE_BUSY: "another program has kept it locked for a minute",
            sqlite3.SQLITE_FULL: "the disk is full",
            sqlite3.SQLITE_IOERR: "the disk is full or failing",
            sqlite3.SQLITE_READONLY: "it or its folder is read-only",
            sqlite3.SQLITE_CANTOPEN: "its folder is missing or read-only",
            sqlite3.SQLITE_PERM: "permission is denied",
        }
        if cause := causes.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            return f"Can't {verb} the catalog {self.path or 'copy'}: {cause}."
        return f"The catalog {self.path} is damaged, and was left as it is; restore it from a copy."


def _in_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
