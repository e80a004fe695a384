"""The user's own record of what they saved in one catalog, for when a sync puts another copy in its place."""

import hashlib
import os
import sqlite3
from collections.abc import Container, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from catalog_gui.model.notes import LoggedEdit
from catalog_gui.store.notes.log import EDITS_TABLE, LogChange, apply_change, stored_edits
from catalog_gui.store.notes.records import FormerDatasetRecord
from catalog_gui.store.records import converted
from catalog_gui.store.shelves import DamagedCatalog, from_json, to_json
from catalog_gui.store.state import FormerDataset

_SECONDS_TO_WAIT = 5
_FAILURES = (OSError, sqlite3.Error, DamagedCatalog, msgspec.MsgspecError)


class Journal:
    """It is a second copy, so the catalog's work goes on where it can't be read or written."""

    def __init__(self, folder: Path, catalog: Path) -> None:
        digest = hashlib.sha256(os.fsencode(os.path.realpath(catalog))).hexdigest()[:20]
        self._path = folder / f"{digest}.journal"

    def record(self, change: LogChange, subjects: Iterable[FormerDataset] = ()) -> bool:
        """`subjects` are the datasets that the edits are about, for a copy that does not know them."""
        if change.added or self._path.exists():
            with suppress(*_FAILURES):
                with self._transaction() as connection:
                    apply_change(connection, change)
                    rows = ((each.id, to_json(converted(each, FormerDatasetRecord))) for each in subjects)
                    connection.executemany("REPLACE INTO subjects VALUES (?, ?)", rows)
                return True
        return False

    def lacking(self, held: Container[str]) -> tuple[list[LoggedEdit], list[FormerDataset]]:
        """The edits whose ids are not held and, if there are any, all the journal's datasets."""
        if self._path.exists():
            with suppress(*_FAILURES), self._transaction() as connection:
                if not all(id in held for (id,) in connection.execute("SELECT id FROM edits")):
                    rows = connection.execute("SELECT dataset FROM subjects").fetchall()
                    return (
                        [edit for edit in stored_edits(connection) if edit.id not in held],
                        [converted(from_json(text, FormerDatasetRecord), FormerDataset) for (text,) in rows],
                    )
        return [], []

    def start_anew(self, like: "Journal | None" = None) -> None:
        edits, subjects = like.lacking(()) if like else ([], [])
        with suppress(OSError):
            self._path.unlink()
        self.record(LogChange(added=tuple(edits)), subjects)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=_SECONDS_TO_WAIT)) as connection, connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(f"CREATE TABLE IF NOT EXISTS {EDITS_TABLE}")
            connection.execute("CREATE TABLE IF NOT EXISTS subjects (id TEXT PRIMARY KEY, dataset TEXT)")
            yield connection
