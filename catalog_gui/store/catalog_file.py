"""The catalog file. docs/catalog-format.md describes it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from sqlite3 import Connection

import msgspec
from msgspec.structs import replace

from catalog_gui.model.dataset import Finding, Unassigned
from catalog_gui.model.history import Change, Outcome, Scan, Schedule
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import Note, NoteEdit
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value
from catalog_gui.store import blobs
from catalog_gui.store.blobs import (
    drop_loose_pages,
    fact,
    from_json,
    keep_for_good,
    set_fact,
    set_shelf,
    shelf,
    to_json,
)
from catalog_gui.store.database import Damaged, Database
from catalog_gui.store.history.changes import Outline
from catalog_gui.store.identity import Split
from catalog_gui.store.notes.copies import copied_notes
from catalog_gui.store.notes.edits import CHOICES, checked
from catalog_gui.store.notes.overlay import NoteBook
from catalog_gui.store.state import EarlierKey, FormerDataset, Journal, Place, ReadingCache, Saved, State, now

_SMALL_ITEMS_PER_PAGE = 1024
_NoteRow = tuple[str, str, str, str, str, str, int]


class FinishedScan(Value, frozen=True):
    scan: Scan
    outlines: Sequence[Outline]
    changes: Sequence[Change]


class _CacheLabel(Value, frozen=True):
    version: str
    settings: Settings


class CatalogFile:
    """With no path it lives in memory. Every method is one transaction."""

    def __init__(self, path: Path | None) -> None:
        self._database = Database(path)

    def create(self, state: State, journal: Journal) -> None:
        with self._database.creating() as connection:
            if connection.execute("SELECT 1 FROM facts").fetchone() is None:
                set_fact(connection, "generation", 0)
                set_fact(connection, "place", state.place)
                set_fact(connection, "settings", state.settings)
                set_fact(connection, "schedule", journal.schedule)
                _add_notes(connection, journal.notes)
                for name in (*_state_pages(state), "readings", "unfinished"):
                    set_shelf(connection, name, ())

    def copy_to(self, path: Path) -> None:
        self._database.copy_to(path)

    def read(self, known: Saved | None = None) -> tuple[Saved, Journal]:
        """All that it holds now. The state is decoded only if it is not the one already known."""
        with self._database.reading() as connection:
            if known is None and connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise Damaged
            generation = fact(connection, "generation", int)
            if known is None or known.generation != generation:
                known = Saved(generation, _state(connection), _cache(connection, "readings"))
            return known, _journal(connection)

    def unfinished_readings(self) -> ReadingCache | None:
        """What the scans since the last complete one had read when they stopped."""
        with self._database.reading() as connection:
            return _cache(connection, "unfinished")

    def commit(
        self, before: Saved, after: Saved, splits: Sequence[Split] = (), finished: FinishedScan | None = None
    ) -> bool:
        """Saves `after`, unless someone else has saved a state since `before` was read."""
        shelves: dict[str, list[bytes]] = {}
        if after.state is not before.state:
            shelves |= _state_pages(after.state)
        if after.cache and after.cache is not before.cache:
            shelves["readings"] = _cache_pages(after.cache)
        history: list[list[bytes]] = []
        if finished:
            shelves["unfinished"] = []
            history = [
                blobs.outline_pages(finished.outlines),
                blobs.list_pages(finished.changes, lambda change: change.id, _SMALL_ITEMS_PER_PAGE),
                [to_json(after.state.settings).encode()],
            ]
        with self._database.writing() as connection:
            if fact(connection, "generation", int) != before.generation:
                return False
            if after.generation != before.generation:
                set_fact(connection, "generation", after.generation)
                set_fact(connection, "place", after.state.place)
                set_fact(connection, "settings", after.state.settings)
            for name, content in shelves.items():
                set_shelf(connection, name, content)
            if finished:
                _add_scan(connection, finished.scan, *(keep_for_good(connection, part) for part in history))
            if after.state is not before.state:
                _add_notes(connection, copied_notes(before.state, after.state, splits, _notes(connection)))
            drop_loose_pages(connection)
        return True

    def record_unfinished(self, scan: Scan, readings: ReadingCache | None) -> None:
        content = _cache_pages(readings) if readings else None
        with self._database.writing() as connection:
            _add_scan(connection, scan, None, None, None)
            if content:
                set_shelf(connection, "unfinished", content)
                drop_loose_pages(connection)

    def edit_notes(
        self, state: State, edits: Sequence[NoteEdit], author: str, *, add_tags: bool = False
    ) -> tuple[NoteEdit, ...]:
        """Returns the edits that undo these. With `add_tags`, tags join those that are there."""
        time = now()
        undo = []
        with self._database.writing() as connection:
            book = NoteBook(state, _notes(connection))
            latest = {(edit.subject, edit.field, edit.key): edit for edit in map(checked, edits)}
            borrowed = {
                subject: book.borrowed_places(subject) for subject in {edit.subject for edit in edits}
            }
            for edit in latest.values():
                held = book.sheet(edit.subject).get((edit.field, edit.key))
                previous = (held.value or None) if held else None
                if add_tags and edit.key == "tags":
                    edit = checked(replace(edit, value=(*(previous or ()), *(edit.value or ()))))
                if previous == edit.value:
                    continue
                undo.append(replace(edit, value=previous))
                row = (edit.subject, to_json(edit.field), edit.key)
                if edit.value is None and (edit.field, edit.key) not in borrowed[edit.subject]:
                    connection.execute("DELETE FROM notes WHERE (subject, field, key) = (?, ?, ?)", row)
                else:
                    note = Note(edit.subject, edit.field, edit.key, edit.value or "", author, time)
                    connection.execute(
                        "INSERT OR REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)", _row(note)
                    )
        return tuple(undo)

    def set_schedule(self, schedule: Schedule) -> None:
        with self._database.writing() as connection:
            set_fact(connection, "schedule", schedule)

    def outlines(self, number: int) -> list[Outline]:
        with self._database.reading() as connection:
            return blobs.outlines_of(_scan_part(connection, number, "outlines"))

    def changes(self, numbers: Sequence[int]) -> list[tuple[Change, ...]]:
        """What each of these scans found changed."""
        with self._database.reading() as connection:
            return [
                blobs.listed(_scan_part(connection, number, "changes"), list[Change]) for number in numbers
            ]


def _state_pages(state: State) -> dict[str, list[bytes]]:
    return {
        "datasets": blobs.dataset_pages(state.datasets),
        "members": blobs.member_pages(state.datasets),
        "unassigned": blobs.list_pages(state.unassigned, lambda file: file.path, _SMALL_ITEMS_PER_PAGE),
        "findings": blobs.list_pages(state.findings, lambda finding: finding.topic),
        "questions": blobs.list_pages(state.questions, lambda question: question.id),
        "former": blobs.list_pages(state.former, lambda former: former.id),
        "earlier keys": blobs.list_pages(
            state.earlier_keys, lambda earlier: earlier.key, _SMALL_ITEMS_PER_PAGE
        ),
    }


def _state(connection: Connection) -> State:
    return State(
        place=fact(connection, "place", Place),
        settings=fact(connection, "settings", Settings),
        datasets=blobs.datasets_of(shelf(connection, "datasets"), shelf(connection, "members")),
        unassigned=blobs.listed(shelf(connection, "unassigned"), list[Unassigned]),
        findings=blobs.listed(shelf(connection, "findings"), list[Finding]),
        questions=blobs.listed(shelf(connection, "questions"), list[Question]),
        former=blobs.listed(shelf(connection, "former"), list[FormerDataset]),
        earlier_keys=blobs.listed(shelf(connection, "earlier keys"), list[EarlierKey]),
    )


def _cache_pages(cache: ReadingCache) -> list[bytes]:
    return [
        to_json(_CacheLabel(cache.version, cache.settings)).encode(),
        blobs.packed(replace(cache.inventory, readings=())),
        *blobs.reading_pages(cache.inventory.readings),
    ]


def _cache(connection: Connection, name: str) -> ReadingCache | None:
    content = shelf(connection, name)
    if not content:
        return None

    def load() -> Inventory:
        try:
            return replace(blobs.unpacked(content[1], Inventory), readings=blobs.readings_of(content[2:]))
        except msgspec.ValidationError:
            return Inventory()  # Another release's readings: the next scan makes them anew.

    label = from_json(content[0].decode(), _CacheLabel)
    return ReadingCache(load, label.settings, label.version)


def _journal(connection: Connection) -> Journal:
    rows = connection.execute("SELECT number, summary FROM scans ORDER BY number").fetchall()
    scans = tuple(replace(from_json(summary, Scan), number=number) for number, summary in rows)
    last = max((scan.number for scan in scans if scan.outcome is Outcome.COMPLETE), default=None)
    return Journal(
        notes=_notes(connection),
        scans=scans,
        changes=blobs.listed(_scan_part(connection, last, "changes"), list[Change]) if last else (),
        schedule=fact(connection, "schedule", Schedule),
    )


def _add_scan(connection: Connection, scan: Scan, *shelves: str | None) -> None:
    connection.execute("INSERT INTO scans VALUES (NULL, ?, ?, ?, ?)", (to_json(scan), *shelves))


def _scan_part(connection: Connection, number: int, column: str) -> list[bytes]:
    (name,) = connection.execute(f"SELECT {column} FROM scans WHERE number = ?", (number,)).fetchone()
    return shelf(connection, name)


def _row(note: Note) -> tuple[str | bool, ...]:
    value = msgspec.json.encode(note.value).decode()
    return note.subject, to_json(note.field), note.key, value, note.author, note.time, note.copied


def _notes(connection: Connection) -> tuple[Note, ...]:
    path, value = msgspec.json.Decoder(tuple[str, ...]), msgspec.json.Decoder(str | tuple[str, ...])
    rows = connection.execute("SELECT subject, field, key, value, author, time, copied FROM notes").fetchall()
    notes = tuple(
        Note(subject, path.decode(field), key, value.decode(text), author, time, bool(copied))
        for subject, field, key, text, author, time, copied in msgspec.convert(rows, list[_NoteRow])
    )
    if any(note.value and note.key in CHOICES and note.value not in CHOICES[note.key] for note in notes):
        raise Damaged
    return notes


def _add_notes(connection: Connection, notes: Iterable[Note]) -> None:
    """No note that exists is touched."""
    connection.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)", map(_row, notes))
