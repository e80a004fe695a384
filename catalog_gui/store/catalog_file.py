"""The catalog file. docs/catalog-format.md describes it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import msgspec
from msgspec.structs import replace

from catalog_gui.model.dataset import Unassigned
from catalog_gui.model.finding import Finding
from catalog_gui.model.history import Change, Outcome, Scan, Schedule
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import Note, NoteEdit
from catalog_gui.model.question import Question
from catalog_gui.model.value import Value
from catalog_gui.store import blobs, records
from catalog_gui.store.blobs import LARGE_ITEMS_PER_PAGE, SMALL_ITEMS_PER_PAGE, ListCodec, Schemas
from catalog_gui.store.database import Database
from catalog_gui.store.history.changes import Outline
from catalog_gui.store.identity import Split
from catalog_gui.store.notes.copies import copied_notes
from catalog_gui.store.notes.edits import CHOICES, checked
from catalog_gui.store.notes.overlay import NoteBook
from catalog_gui.store.records import converted
from catalog_gui.store.shelves import (
    Damaged,
    drop_loose_pages,
    fact,
    from_json,
    keep_for_good,
    packed,
    set_fact,
    set_shelf,
    shelf,
    to_json,
    unpacked,
)
from catalog_gui.store.state import EarlierKey, FormerDataset, Journal, Place, ReadingCache, Saved, State, now
from catalog_gui.store.stored_settings import StoredSettings, known_settings, stored_settings

_ROOT = 1  # The file has room for several roots, each with a state and readings of its own.
# The state's plain lists, by attribute. Each is on the shelf of that name, with spaces.
_LISTS: dict[str, ListCodec[Any]] = {
    "unassigned": ListCodec(Unassigned, records.UnassignedRecord, "path", SMALL_ITEMS_PER_PAGE),
    "findings": ListCodec(Finding, records.FindingRecord, "topic", LARGE_ITEMS_PER_PAGE),
    "questions": ListCodec(Question, records.QuestionRecord, "id", LARGE_ITEMS_PER_PAGE),
    "former": ListCodec(FormerDataset, records.FormerDatasetRecord, "id", LARGE_ITEMS_PER_PAGE),
    "earlier_keys": ListCodec(EarlierKey, records.EarlierKeyRecord, "key", SMALL_ITEMS_PER_PAGE),
}
_CHANGES = ListCodec(Change, records.ChangeRecord, "id", SMALL_ITEMS_PER_PAGE)
_NoteRow = tuple[str, str, str, str, str, str, int]


class FinishedScan(Value, frozen=True):
    scan: Scan
    outlines: Sequence[Outline]
    changes: Sequence[Change]


class _CacheLabel(records.Record):
    version: str
    settings: StoredSettings


class CatalogFile:
    """With no path it lives in memory. Every method is one transaction."""

    def __init__(self, path: Path | None, backups: Path) -> None:
        """A file of an older format is copied to the folder `backups` before it is first written to."""
        self._database = Database(path, backups)

    def create(self, state: State, journal: Journal) -> None:
        with self._database.creating() as connection:
            if connection.execute("SELECT 1 FROM facts").fetchone() is None:
                set_fact(connection, "generation", 0)
                _set_root(connection, state)
                set_fact(connection, "schedule", converted(journal.schedule, records.ScheduleRecord))
                _add_notes(connection, journal.notes)

    def copy_to(self, path: Path) -> None:
        self._database.copy_to(path)

    def read(self, known: Saved | None = None) -> tuple[Saved, Journal]:
        """All that it holds now. The state is decoded only if it is not the one already known."""
        with self._database.reading() as connection:
            if known is None and connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise Damaged
            generation = fact(connection, "generation", int)
            if known is None or known.generation != generation:
                schemas = Schemas()
                known = Saved(
                    generation, _state(connection, schemas), _cache(connection, "readings", schemas)
                )
            return known, _journal(connection)

    def unfinished_readings(self) -> ReadingCache | None:
        """What the scans since the last complete one had read when they stopped."""
        with self._database.reading() as connection:
            return _cache(connection, "unfinished", Schemas())

    def commit(
        self, before: Saved, after: Saved, splits: Sequence[Split] = (), finished: FinishedScan | None = None
    ) -> bool:
        """Saves `after`, unless someone else has saved a state since `before` was read."""
        shelves: dict[str, list[bytes]] = {}
        schemas = Schemas()
        if after.state is not before.state:
            shelves |= _state_pages(after.state, schemas)
        if after.cache and after.cache is not before.cache:
            shelves["readings"] = _cache_pages(after.cache, schemas)
        history: list[list[bytes]] = []
        if finished:
            shelves["unfinished"] = []
            history = [
                blobs.outline_pages(finished.outlines),
                _CHANGES.pages(finished.changes),
                [to_json(after.state.settings).encode()],
            ]
        with self._database.writing() as connection:
            if fact(connection, "generation", int) != before.generation:
                return False
            if after.generation != before.generation:
                set_fact(connection, "generation", after.generation)
                _set_root(connection, after.state)
            for name, content in shelves.items():
                set_shelf(connection, _of_root(name), content)
            if finished:
                _add_scan(connection, finished.scan, *(keep_for_good(connection, part) for part in history))
            if after.state is not before.state:
                _add_notes(connection, copied_notes(before.state, after.state, splits, _notes(connection)))
            drop_loose_pages(connection)
        return True

    def record_unfinished(self, scan: Scan, readings: ReadingCache | None) -> None:
        content = _cache_pages(readings, Schemas()) if readings else None
        with self._database.writing() as connection:
            _add_scan(connection, scan, None, None, None)
            if content:
                set_shelf(connection, _of_root("unfinished"), content)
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
            set_fact(connection, "schedule", converted(schedule, records.ScheduleRecord))

    def outlines(self, number: int) -> list[Outline]:
        with self._database.reading() as connection:
            return blobs.outlines_of(_scan_part(connection, number, "outlines"))

    def changes(self, numbers: Sequence[int]) -> list[tuple[Change, ...]]:
        """What each of these scans found changed."""
        with self._database.reading() as connection:
            return [_CHANGES.items(_scan_part(connection, number, "changes")) for number in numbers]


def _of_root(name: str) -> str:
    return f"{_ROOT}/{name.replace('_', ' ')}"


def _root(connection: Connection) -> tuple[str, str] | None:
    query = connection.execute("SELECT place, settings FROM roots WHERE number = ?", (_ROOT,))
    return query.fetchone()  # type: ignore[no-any-return]


def _set_root(connection: Connection, state: State) -> None:
    row = _root(connection)
    settings = stored_settings(state.settings, from_json(row[1], StoredSettings) if row else {})
    place = converted(state.place, records.PlaceRecord)
    connection.execute("REPLACE INTO roots VALUES (?, ?, ?)", (_ROOT, to_json(place), to_json(settings)))


def _state_pages(state: State, schemas: Schemas) -> dict[str, list[bytes]]:
    return {
        "datasets": blobs.dataset_pages(state.datasets, schemas),
        "members": blobs.member_pages(state.datasets, schemas),
        **{name: codec.pages(getattr(state, name)) for name, codec in _LISTS.items()},
    }


def _state(connection: Connection, schemas: Schemas) -> State:
    def pages(name: str) -> list[bytes]:
        return shelf(connection, _of_root(name))

    if (root := _root(connection)) is None:
        raise Damaged
    return State(
        place=converted(from_json(root[0], records.PlaceRecord), Place),
        settings=known_settings(from_json(root[1], StoredSettings)),
        datasets=blobs.datasets_of(pages("datasets"), pages("members"), schemas),
        **{name: codec.items(pages(name)) for name, codec in _LISTS.items()},
    )


def _cache_pages(cache: ReadingCache, schemas: Schemas) -> list[bytes]:
    return [
        to_json(_CacheLabel(cache.version, stored_settings(cache.settings, {}))).encode(),
        packed(converted(cache.inventory, records.InventoryRecord)),
        *blobs.reading_pages(cache.inventory.readings, schemas),
    ]


def _cache(connection: Connection, name: str, schemas: Schemas) -> ReadingCache | None:
    content = shelf(connection, _of_root(name))
    if not content:
        return None

    def load() -> Inventory:
        try:
            inventory = converted(unpacked(content[1], records.InventoryRecord), Inventory)
            return replace(inventory, readings=blobs.readings_of(content[2:], schemas))
        except msgspec.ValidationError:
            return Inventory()  # A later release's readings: the next scan makes them anew.

    label = from_json(content[0].decode(), _CacheLabel)
    return ReadingCache(load, known_settings(label.settings), label.version)


def _journal(connection: Connection) -> Journal:
    rows = connection.execute("SELECT number, summary FROM scans ORDER BY number").fetchall()
    scans = tuple(
        replace(converted(from_json(summary, records.ScanRecord), Scan), number=number)
        for number, summary in rows
    )
    last = max((scan.number for scan in scans if scan.outcome is Outcome.COMPLETE), default=None)
    return Journal(
        notes=_notes(connection),
        scans=scans,
        changes=_CHANGES.items(_scan_part(connection, last, "changes")) if last else (),
        schedule=converted(fact(connection, "schedule", records.ScheduleRecord), Schedule),
    )


def _add_scan(connection: Connection, scan: Scan, *shelves: str | None) -> None:
    summary = to_json(converted(scan, records.ScanRecord))
    connection.execute("INSERT INTO scans VALUES (NULL, ?, ?, ?, ?)", (summary, *shelves))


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
