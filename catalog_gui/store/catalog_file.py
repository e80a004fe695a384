"""The catalog file. docs/catalog-format.md describes it."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import asdict, replace

from catalog_gui.detection.memory import collector_paused
from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.dataset import Unassigned
from catalog_gui.model.finding import Finding
from catalog_gui.model.history import Change, Outcome, Scan, Schedule
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.notes import SETTINGS_SUBJECT
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value
from catalog_gui.store import blobs, records
from catalog_gui.store.blobs import LARGE_ITEMS_PER_PAGE, SMALL_ITEMS_PER_PAGE, ListCodec, Schemas
from catalog_gui.store.checks import FeedRecord, store_checks, stored_failures, stored_feeds
from catalog_gui.store.database import Database
from catalog_gui.store.history.changes import Outline
from catalog_gui.store.ledger import CatalogLedger
from catalog_gui.store.lineage import FieldRename, TrailPart
from catalog_gui.store.notes.log import LogChange, NoteLog, apply_change, new_id, read_log
from catalog_gui.store.notes.records import FieldRenameRecord, FormerDatasetRecord, TrailPartRecord
from catalog_gui.store.records import converted
from catalog_gui.store.shelves import (
    DamagedCatalog,
    drop_loose_pages,
    drop_unused_history,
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
from catalog_gui.store.state import FormerDataset, Intake, Place, ReadingCache, Saved, SavedRoot, State
from catalog_gui.store.stored_settings import StoredSettings, known_settings, stored_settings

if TYPE_CHECKING:
    from catalog_gui.store.forgetting import Forgetting

# The state's plain lists, by attribute. Each is on the shelf of that name.
_LISTS: dict[str, ListCodec[Any]] = {
    "unassigned": ListCodec(Unassigned, records.UnassignedRecord, "path", SMALL_ITEMS_PER_PAGE),
    "findings": ListCodec(Finding, records.FindingRecord, "topic", LARGE_ITEMS_PER_PAGE),
    "questions": ListCodec(Question, records.QuestionRecord, "id", LARGE_ITEMS_PER_PAGE),
    "former": ListCodec(FormerDataset, FormerDatasetRecord, "id", LARGE_ITEMS_PER_PAGE),
    "parts": ListCodec(TrailPart, TrailPartRecord, "dataset", LARGE_ITEMS_PER_PAGE),
    "renames": ListCodec(FieldRename, FieldRenameRecord, "subject", SMALL_ITEMS_PER_PAGE),
}
_IN_ROW = ("key", "given_name", "away", "is_removed")  # What a root's row has of its state, beside the place.
_CHANGES = ListCodec(Change, records.ChangeRecord, "id", SMALL_ITEMS_PER_PAGE)
_BREAKS_LAST, _MOST_BREAKING_SCANS = timedelta(days=30), 50
Amendment = Callable[[NoteLog], LogChange]  # Given the log as it is once no other writer can change it.


class FinishedScan(Value, frozen=True):
    scan: Scan  # If it has a number, it replaces that row, as a further root has been scanned.
    outlines: Sequence[Outline]
    changes: Sequence[Change]
    forgetting: "Forgetting | None" = None  # What is to leave the history of the scans before it.
    root: str = ""  # The key of the one that was just read.


class _CacheLabel(records.Record):
    version: str
    settings: StoredSettings


class _IntakeRecord(records.Record):
    source: str
    edits: list[str]
    before: dict[str, StoredSettings]
    after: dict[str, StoredSettings]

    @classmethod
    def of(cls, intake: Intake) -> "_IntakeRecord":
        edits = [edit.id for edit in intake.edits]
        return cls(intake.source, edits, _stored_by_root(intake.before), _stored_by_root(intake.after))


class CatalogFile:
    """With no path it lives in memory. Every method is one transaction."""

    def __init__(self, path: Path | None, backups: Path) -> None:
        """A file of an older format is copied to the folder `backups` before it is first written to."""
        self._database = Database(path, backups)
        self._log: NoteLog | None = None

    def create(self, state: State, ledger: CatalogLedger) -> None:
        with self._database.creating() as connection:
            if connection.execute("SELECT 1 FROM facts").fetchone() is None:
                set_fact(connection, "generation", 0)
                _set_root(connection, 1, state)
                set_fact(connection, "schedule", converted(ledger.schedule, records.ScheduleRecord))
                set_fact(connection, "log revision", "")
                set_fact(connection, "last merge", [])
                apply_change(connection, LogChange(added=tuple(ledger.log.edits)))

    def copy_to(self, path: Path) -> None:
        self._database.copy_to(path)

    @collector_paused()
    def read(self, known: Saved | None = None) -> tuple[Saved, CatalogLedger]:
        """All that it holds now. The state is decoded only if it is not the one already known."""
        with self._database.reading() as connection:
            if known is None and connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise DamagedCatalog
            generation = fact(connection, "generation", int)
            if known is None or known.generation != generation:
                known = Saved(generation, _roots(connection))
            return known, _ledger(connection, self._read_log(connection))

    def unfinished_readings(self, root: int) -> ReadingCache | None:
        """What the scans since the last complete one had read when they stopped."""
        with self._database.reading() as connection:
            return _cache(connection, f"{root}/unfinished", Schemas())

    def commit(
        self,
        before: Saved,
        after: Saved,
        finished: FinishedScan | None = None,
        amend: Amendment | None = None,
        intake: Sequence[Intake] | None = None,
    ) -> LogChange | None:
        """Saves `after`, or returns None as someone else has saved a state since `before` was read.

        `intake` is the merge that can now be undone, alone in a list; or an empty list, for none.
        """
        shelves: dict[str, list[bytes]] = {}
        schemas = Schemas()
        changed = [root for key, root in after.roots.items() if root is not before.roots.get(key)]
        for root in changed:
            number, old = after.number_of(root.state.key), before.roots.get(root.state.key)
            if old is None or root.state is not old.state:
                shelves |= {
                    f"{number}/{name}": pages for name, pages in _state_pages(root.state, schemas).items()
                }
            if old is None or root.cache is not old.cache:
                shelves[f"{number}/readings"] = _cache_pages(root.cache, schemas) if root.cache else []
            if root.state.is_removed:
                shelves[f"{number}/unfinished"] = []
        history: list[list[bytes]] = []
        if finished:
            shelves[f"{after.number_of(finished.root)}/unfinished"] = []
            history = [
                blobs.outline_pages(finished.outlines),
                _CHANGES.pages(finished.changes),
                _settings_pages(after.present),
            ]
        with self._database.writing() as connection:
            if fact(connection, "generation", int) != before.generation:
                return None
            if after.generation != before.generation:
                set_fact(connection, "generation", after.generation)
            for root in changed:
                _set_root(connection, after.number_of(root.state.key), root.state)
            for name, content in shelves.items():
                set_shelf(connection, name, content)
            if finished:
                if finished.forgetting:
                    _forget(connection, finished.forgetting)
                _add_scan(connection, finished.scan, *(keep_for_good(connection, part) for part in history))
            if intake is not None:
                set_fact(connection, "last merge", list(map(_IntakeRecord.of, intake)))
            change = self._amend(connection, amend) if amend else LogChange()
            drop_loose_pages(connection)
        if finished and finished.forgetting:
            self._database.compact()
        return change

    def record_unfinished(self, scan: Scan, root: int, readings: ReadingCache | None) -> None:
        content = _cache_pages(readings, Schemas()) if readings else None
        with self._database.writing() as connection:
            _add_scan(connection, scan, None, None, None)
            if content:
                set_shelf(connection, f"{root}/unfinished", content)
                drop_loose_pages(connection)

    def amend_log(self, amend: Amendment) -> LogChange:
        with self._database.writing() as connection:
            return self._amend(connection, amend)

    def _amend(self, connection: Connection, amend: Amendment) -> LogChange:
        change = amend(self._read_log(connection))
        # Only the journal needs to know what a change of settings was.
        marks = (
            replace(edit, value=None) if edit.subject == SETTINGS_SUBJECT else edit for edit in change.added
        )
        apply_change(connection, replace(change, added=tuple(marks)))
        if change.moved or change.erased:
            set_fact(connection, "log revision", new_id())
        return change

    def _read_log(self, connection: Connection) -> NoteLog:
        self._log = read_log(connection, fact(connection, "log revision", str), self._log)
        return self._log

    def last_intake(self) -> Intake | None:
        with self._database.reading() as connection:
            record, held = (
                fact(connection, "last merge", list[_IntakeRecord]),
                self._read_log(connection).by_id,
            )
        for last in record:
            edits = tuple(held[id] for id in last.edits if id in held)
            return Intake(last.source, edits, _known_by_root(last.before), _known_by_root(last.after))
        return None

    def origin_and_edits(self) -> tuple[str | None, set[str]]:
        """When it was first scanned, which tells its copies from other catalogs, and the ids of its edits."""
        with self._database.reading() as connection:
            first = connection.execute("SELECT summary FROM scans ORDER BY number").fetchone()
            ids = {id for (id,) in connection.execute("SELECT id FROM edits")}
            return from_json(first[0], records.ScanRecord).started if first else None, ids

    def settings_of(self, number: int) -> dict[str, Settings]:
        """Of each root that the catalog had at that scan, by its key."""
        with self._database.reading() as connection:
            first, *rest = (page.decode() for page in _scan_part(connection, number, "settings"))
            others = from_json(rest[0], dict[str, StoredSettings]) if rest else {}
            return _known_by_root({"": from_json(first, StoredSettings), **others})

    def set_schedule(self, schedule: Schedule) -> None:
        with self._database.writing() as connection:
            set_fact(connection, "schedule", converted(schedule, records.ScheduleRecord))

    def feeds(self) -> dict[str, FeedRecord]:
        with self._database.reading() as connection:
            return stored_feeds(connection)

    def set_checks(self, failures: Sequence[FailedCheck], feeds: Sequence[FeedRecord]) -> None:
        with self._database.writing() as connection:
            store_checks(connection, failures, feeds)

    def outlines(self, number: int) -> list[Outline]:
        with self._database.reading() as connection:
            return blobs.outlines_of(_scan_part(connection, number, "outlines"))

    def changes(self, numbers: Sequence[int]) -> list[tuple[Change, ...]]:
        """What each of these scans found changed."""
        with self._database.reading() as connection:
            return [_CHANGES.items(_scan_part(connection, number, "changes")) for number in numbers]


def _stored_by_root(settings: Mapping[str, Settings]) -> dict[str, StoredSettings]:
    return {key: stored_settings(each, {}) for key, each in settings.items()}


def _known_by_root(stored: Mapping[str, StoredSettings]) -> dict[str, Settings]:
    return {key: known_settings(each) for key, each in stored.items()}


def _settings_pages(states: Sequence[State]) -> list[bytes]:
    others = {state.key: state.settings for state in states}
    pages = [others.pop("", Settings()), *([others] if others else [])]
    return [to_json(page).encode() for page in pages]


def _set_root(connection: Connection, number: int, state: State) -> None:
    row = connection.execute("SELECT settings FROM roots WHERE number = ?", (number,)).fetchone()
    settings = stored_settings(state.settings, from_json(row[0], StoredSettings) if row else {})
    place = records.RootRecord(**asdict(state.place), **{name: getattr(state, name) for name in _IN_ROW})
    values = number, to_json(place), to_json(settings), state.epoch
    connection.execute("REPLACE INTO roots VALUES (?, ?, ?, ?)", values)


def _state_pages(state: State, schemas: Schemas) -> dict[str, list[bytes]]:
    return {
        "datasets": blobs.dataset_pages(state.datasets, schemas),
        "members": blobs.member_pages(state.datasets, schemas),
        **{name: codec.pages(getattr(state, name)) for name, codec in _LISTS.items()},
    }


def _roots(connection: Connection) -> dict[str, SavedRoot]:
    rows = connection.execute("SELECT number, place, settings, epoch FROM roots ORDER BY number").fetchall()
    schemas = Schemas()
    roots = {root.state.key: root for root in (_root(connection, schemas, *row) for row in rows)}
    if all(root.state.is_removed for root in roots.values()) or rows[-1][0] != len(roots):
        raise DamagedCatalog
    return roots


def _root(
    connection: Connection, schemas: Schemas, number: int, place: str, settings: str, epoch: int
) -> SavedRoot:
    def pages(name: str) -> list[bytes]:
        return shelf(connection, f"{number}/{name}")

    record = from_json(place, records.RootRecord)
    others: dict[str, Any] = {name: getattr(record, name) for name in _IN_ROW}
    others |= {name: codec.items(pages(name)) for name, codec in _LISTS.items()}
    state = State(
        place=converted(record, Place),
        settings=known_settings(from_json(settings, StoredSettings)),
        epoch=converted(epoch, int),
        datasets=blobs.datasets_of(pages("datasets"), pages("members"), schemas),
        **others,
    )
    return SavedRoot(state, _cache(connection, f"{number}/readings", schemas))


def _cache_pages(cache: ReadingCache, schemas: Schemas) -> list[bytes]:
    return [
        to_json(_CacheLabel(cache.version, stored_settings(cache.settings, {}))).encode(),
        packed(converted(cache.inventory, records.InventoryRecord)),
        *blobs.reading_pages(cache.inventory.readings, schemas),
    ]


def _cache(connection: Connection, name: str, schemas: Schemas) -> ReadingCache | None:
    content = shelf(connection, name)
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


def _ledger(connection: Connection, log: NoteLog) -> CatalogLedger:
    rows = connection.execute("SELECT number, summary FROM scans ORDER BY number").fetchall()
    scans = tuple(
        replace(converted(from_json(summary, records.ScanRecord), Scan), number=number)
        for number, summary in rows
    )
    last = max((scan.number for scan in scans if scan.outcome is Outcome.COMPLETE), default=None)
    return CatalogLedger(
        log=log,
        scans=scans,
        changes=_CHANGES.items(_scan_part(connection, last, "changes")) if last else (),
        breaks=tuple(_recent_breaks(connection, scans)),
        schedule=converted(fact(connection, "schedule", records.ScheduleRecord), Schedule),
        failures=stored_failures(connection),
    )


def _recent_breaks(connection: Connection, scans: Sequence[Scan]) -> Iterator[tuple[str, Change]]:
    """Opening a folder scans it again, which must not hide what the night's scan found."""
    for scan in reversed([scan for scan in scans if scan.breaking][-_MOST_BREAKING_SCANS:]):
        if datetime.fromisoformat(scans[-1].started) - datetime.fromisoformat(scan.started) <= _BREAKS_LAST:
            changes = _CHANGES.items(_scan_part(connection, scan.number, "changes"))
            yield from ((scan.started, change) for change in changes if change.breaking)


def _add_scan(connection: Connection, scan: Scan, *shelves: str | None) -> None:
    summary = to_json(converted(scan, records.ScanRecord))
    connection.execute("REPLACE INTO scans VALUES (?, ?, ?, ?, ?)", (scan.number or None, summary, *shelves))
    if scan.number:
        drop_unused_history(connection)


def _scan_part(connection: Connection, number: int, column: str) -> list[bytes]:
    (name,) = connection.execute(f"SELECT {column} FROM scans WHERE number = ?", (number,)).fetchone()
    return shelf(connection, name)


def _forget(connection: Connection, forgetting: "Forgetting") -> None:
    """Rewrites every scan's outlines and changes, and drops the pages that held the old ones."""

    @cache
    def outline_page(page: bytes) -> bytes:
        return packed(list(map(forgetting.outline, unpacked(page, list[Outline]))))

    query = "SELECT number, summary FROM scans WHERE outlines IS NOT NULL"
    scans = connection.execute(query).fetchall()
    for number, _ in scans:
        tallies, *pages = _scan_part(connection, number, "outlines")
        name = keep_for_good(connection, [tallies, *map(outline_page, pages)])
        connection.execute("UPDATE scans SET outlines = ? WHERE number = ?", (name, number))
    for number, summary in scans:
        before = _CHANGES.items(_scan_part(connection, number, "changes"))
        changes = tuple(filter(None, map(forgetting.change, before)))
        if changes != before:
            counts = {"changes": len(changes), "breaking": sum(change.breaking for change in changes)}
            row = keep_for_good(connection, _CHANGES.pages(changes)), to_json(json.loads(summary) | counts)
            connection.execute("UPDATE scans SET changes = ?, summary = ? WHERE number = ?", (*row, number))
    if feeds := stored_feeds(connection):  # The next check judges these datasets anew.
        failures = stored_failures(connection)
        ids = {*filter(forgetting.concerns, feeds)}
        ids.update(each.dataset for each in failures if forgetting.concerns(each.dataset, each.file))
        kept = [feed for feed in feeds.values() if feed.dataset not in ids]
        store_checks(connection, [each for each in failures if each.dataset not in ids], kept)
    drop_unused_history(connection)
