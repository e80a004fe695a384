"""Transactions on the SQLite file, with each failure turned into a sentence."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec

from catalog_gui.model.errors import UserError
from catalog_gui.store.signature import APPLICATION_ID, FORMAT_VERSION, file_access, require_known_version

_SECONDS_TO_WAIT_FOR_A_WRITER = 60
_TABLES = (
    "facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "pages (hash TEXT PRIMARY KEY, lasting INTEGER NOT NULL, content BLOB NOT NULL)",
    "shelves (name TEXT PRIMARY KEY, pages TEXT NOT NULL)",
    "scans (number INTEGER PRIMARY KEY, summary TEXT NOT NULL, outlines TEXT, changes TEXT, settings TEXT)",
    "notes (subject TEXT, field TEXT, key TEXT, value TEXT NOT NULL, author TEXT NOT NULL,"
    " time TEXT NOT NULL, copied INTEGER NOT NULL, PRIMARY KEY (subject, field, key))",
)


class Damaged(Exception):
    """The file holds something that no release wrote."""


class Database:
    """A file is open only during a transaction, so that it can be copied at any other time."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._memory = (
            None if path else sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        )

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

    def copy_to(self, path: Path) -> None:
        with self._transaction("BEGIN", "copy") as connection, closing(sqlite3.connect(path)) as copy:
            connection.backup(copy)

    @contextmanager
    def _transaction(self, begin: str, verb: str) -> Iterator[sqlite3.Connection]:
        try:
            with file_access, ExitStack() as stack:
                connection = self._memory or stack.enter_context(closing(self._connect(verb == "create")))
                with connection:
                    connection.execute(begin)
                    require_known_version(self.path, connection.execute("PRAGMA user_version").fetchone()[0])
                    yield connection
        except (sqlite3.Error, Damaged, msgspec.MsgspecError, zlib.error, UnicodeDecodeError) as error:
            raise UserError(self._explained(error, verb)) from error

    def _connect(self, create: bool) -> sqlite3.Connection:
        assert self.path
        if not create and not self.path.exists():
            raise UserError(
                f"The catalog {self.path} is gone; put it back, or save this one under a new name."
            )
        connection = sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT_FOR_A_WRITER, isolation_level=None)
        # Otherwise a large write locks readers out from its start.
        connection.execute("PRAGMA cache_spill = OFF")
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
