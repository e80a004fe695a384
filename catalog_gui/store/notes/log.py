"""The log of edits to the notes, in memory and as a table. The catalog keeps one, and the journal."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from catalog_gui.model.notes import LoggedEdit
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.store.notes.edits import CHOICES

if TYPE_CHECKING:
    from sqlite3 import Connection

EDITS_TABLE = (
    "edits (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, subject TEXT NOT NULL, field TEXT NOT NULL,"
    " key TEXT NOT NULL, value TEXT, author TEXT NOT NULL, time TEXT NOT NULL, replaces TEXT NOT NULL,"
    " undoes TEXT, epoch INTEGER NOT NULL)"
)
_COLUMNS = "id, subject, field, key, value, author, time, replaces, undoes, epoch"
_Row = tuple[str, str, str, str, str | None, str, str, str, str | None, int]


def new_id() -> str:
    return os.urandom(8).hex()


class LogChange(Value, frozen=True):
    added: tuple[LoggedEdit, ...] = ()
    moved: tuple[LoggedEdit, ...] = ()  # Lines that are there, each with a new subject or field.
    erased: tuple[str, ...] = ()


class NoteLog:
    """A snapshot. Growing it shares the lists of the subjects that got nothing."""

    def __init__(self, edits: Sequence[LoggedEdit] = (), revision: str = "") -> None:
        self.revision = revision  # Changes when a line is rewritten or erased.
        self.origin = object()  # The same in all that have grown from one reading of the whole.
        self.edits = list(edits)
        self.by_id = {edit.id: edit for edit in edits}
        self.by_subject = grouped(edits, lambda edit: edit.subject)

    def __contains__(self, subject: object) -> bool:
        return subject in self.by_subject

    def including(self, edits: Sequence[LoggedEdit]) -> "NoteLog":
        new = [edit for edit in edits if edit.id not in self.by_id]
        return self._extended(new) if new else self

    def _extended(self, edits: Sequence[LoggedEdit]) -> "NoteLog":
        longer = NoteLog(edits, self.revision)
        grown = {each: self.by_subject.get(each, []) + new for each, new in longer.by_subject.items()}
        longer.origin = self.origin
        longer.edits = self.edits + longer.edits
        longer.by_id = self.by_id | longer.by_id
        longer.by_subject = self.by_subject | grown
        return longer


def read_log(connection: "Connection", revision: str, known: NoteLog | None = None) -> NoteLog:
    """Reads only what was added to the known log, unless the file has been rewritten or replaced."""
    if known and known.revision == revision:
        last = known.edits[-1].id if known.edits else None
        row = connection.execute("SELECT number FROM edits WHERE id = ?", (last,)).fetchone()
        added = stored_edits(connection, "number > ?", row[0] if row else 0)
        if connection.execute("SELECT count(*) FROM edits").fetchone()[0] == len(known.edits) + len(added):
            return known.including(added)
    return NoteLog(stored_edits(connection), revision)


def stored_edits(connection: "Connection", where: str = "1", *values: object) -> list[LoggedEdit]:
    rows = connection.execute(f"SELECT {_COLUMNS} FROM edits WHERE {where} ORDER BY number", values)
    texts = cache(msgspec.json.Decoder(tuple[str, ...]).decode)
    edits = [
        LoggedEdit(id, subject, texts(field), key, value, author, time, texts(replaces), undoes, epoch)
        for id, subject, field, key, value, author, time, replaces, undoes, epoch in msgspec.convert(
            rows.fetchall(), list[_Row]
        )
    ]
    if any(edit.key in CHOICES and edit.value and edit.value not in CHOICES[edit.key] for edit in edits):
        raise msgspec.ValidationError("no such status or type")
    return edits


def apply_change(connection: "Connection", change: LogChange) -> None:
    """A line that is there already is not added again."""
    rows = (
        (
            *(edit.id, edit.subject, _json(edit.field), edit.key, edit.value),
            *(edit.author, edit.time, _json(edit.replaces), edit.undoes, edit.epoch),
        )
        for edit in change.added
    )
    connection.executemany(f"INSERT OR IGNORE INTO edits ({_COLUMNS}) VALUES ({', '.join('?' * 10)})", rows)
    places = ((edit.subject, _json(edit.field), edit.epoch, edit.id) for edit in change.moved)
    connection.executemany("UPDATE edits SET subject = ?, field = ?, epoch = ? WHERE id = ?", places)
    connection.executemany("DELETE FROM edits WHERE id = ?", ((id,) for id in change.erased))


def standing(edits: Sequence[LoggedEdit]) -> Sequence[LoggedEdit]:
    """Without the edits that were taken back, and those that took them back."""
    if not any(edit.undoes for edit in edits):
        return edits
    undone = set()
    for edit in reversed(edits):
        if edit.undoes and edit.id not in undone:
            undone.add(edit.undoes)
    # What a colleague wrote over an edit that was later taken back still replaces what that had replaced.
    behind = {edit.id: edit.replaces for edit in edits if edit.id in undone}

    def replaced(ids: Iterable[str]) -> Iterator[str]:
        waiting, seen = list(ids), set()
        while waiting:
            if (id := waiting.pop()) not in seen:
                seen.add(id)
                waiting += behind.get(id, ())
                yield id

    return [
        edit
        if behind.keys().isdisjoint(edit.replaces)
        else msgspec.structs.replace(edit, replaces=tuple(replaced(edit.replaces)))
        for edit in edits
        if not edit.undoes and edit.id not in undone
    ]


def _json(texts: tuple[str, ...]) -> str:
    return msgspec.json.encode(texts).decode()
