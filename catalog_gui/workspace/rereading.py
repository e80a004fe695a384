"""Tells what new readers or settings have changed from what the data has, and sees to what follows."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog_gui.model.files import FailureCode, FailureKind, Reading, Table, folders_from, lies_in
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.notes import file_subject, place_of
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.scanning.filters import EXCLUDED_FOLDER
from catalog_gui.store.forgetting import Forgetting
from catalog_gui.store.notes.log import LogChange, NoteLog
from catalog_gui.store.state import SavedRoot, State

if TYPE_CHECKING:
    from catalog_gui.store.identity.folders import Moves

# Where one of these differs between two readings, the names came from other cells.
_LAYOUT = ("delimiter", "skip_rows", "header_rows", "first_row", "layout", "records", "record_path")


def as_read_today(older: Inventory, newer: Inventory, concerned: Callable[[Reading], bool]) -> Inventory:
    """The older scan's files as today's settings and readers see them, so far as the newer shows.

    `concerned` tells the files that may be read differently.
    """
    today = {reading.entry.path: reading for reading in newer.readings}
    filtered = {reading.entry.path for reading in newer.readings if reading.is_filtered}
    unchanged = {file.entry: file for file in newer.files()}
    # How a file that has since changed or gone would be read shows in those that were read as it was.
    lessons = {
        table.schema: same.tables[0]
        for file in older.files()
        if len(file.tables) == 1 and (same := unchanged.get(file.entry)) and len(same.tables) == 1
        for table in file.tables
    }

    def updated(old: Reading, new: Reading | None) -> Reading | None:
        if new is None and lies_in(old.entry.path, filtered):
            return None
        if new and (new.is_filtered or (new.entry == old.entry and not (new.retry and new.failure))):
            return new
        if old.members:
            inside = {member.entry.path: member for member in new.members} if new else {}
            members = (updated(member, inside.get(member.entry.path)) for member in old.members)
            return replace(old, members=tuple(filter(None, members)))
        if not old.tables or not concerned(old):
            return old
        if len(old.tables) == 1 and (like := lessons.get(old.tables[0].schema)):
            return replace(old, tables=(replace(old.tables[0], schema=like.schema, dialect=like.dialect),))
        return _judged_by(old, new) if new else old

    readings = (updated(reading, today.get(reading.entry.path)) for reading in older.readings)
    logs = tuple(log for log in _logs_today(older, newer) if not lies_in(log.log_folder, filtered))
    return replace(older, readings=tuple(filter(None, readings)), logs=logs)


def _logs_today(older: Inventory, newer: Inventory) -> tuple[TableLog, ...]:
    """A table's log counts as it is read today if that is its only change, or if it was never read before."""
    changed = {each.entry for each in older.readings} ^ {each.entry for each in newer.readings}
    touched = {folder for entry in changed for folder in folders_from(entry.path)}
    held = (
        {folder for each in older.readings for folder in folders_from(each.entry.path)} if newer.logs else ()
    )
    logs = {log.folder: log for log in older.logs if log.folder in touched}
    for log in newer.logs:
        old = logs.get(log.folder)
        if old.version == log.version if old else log.folder in held:
            logs[log.folder] = log
    return tuple(logs.values())


def _judged_by(old: Reading, new: Reading) -> Reading:
    """The file has changed, and so has the way it is read. The data gets no blame that may be ours."""
    if new.failure:
        is_ours = new.failure.kind is not FailureKind.UNREADABLE and new.failure.code is not FailureCode.EMPTY
        return replace(new, entry=old.entry) if is_ours else old
    tables = {table.sheet: table for table in new.tables}
    if tables.keys().isdisjoint(table.sheet for table in old.tables):
        return replace(new, entry=old.entry) if None in (*tables, old.tables[0].sheet) else old
    return replace(
        old, tables=tuple(_table_judged_by(each, tables.get(each.sheet, each)) for each in old.tables)
    )


def _table_judged_by(old: Table, new: Table) -> Table:
    if old.schema.has_names != new.schema.has_names or any(
        getattr(old.dialect, name, None) != getattr(new.dialect, name, None) for name in _LAYOUT
    ):
        return new
    if old.dialect is None:  # The file states its own types.
        return old
    return replace(old, schema=Schema(_retyped(old.schema.fields, new.schema.fields), old.schema.has_names))


def _retyped(old: tuple[Field, ...], new: tuple[Field, ...]) -> tuple[Field, ...]:
    today = {field.name: field for field in new}

    def retyped(field: Field, same: Field) -> Field:
        if field.type is same.type is FieldType.STRUCT:
            return replace(field, children=_retyped(field.children, same.children))
        return same

    return tuple(retyped(field, today.get(field.name, field)) for field in old)


def forgetting_after(saved: SavedRoot, reread: State, inventory: Inventory) -> Forgetting:
    """`reread` is the saved state's files as they are read today."""
    assert saved.cache
    folders = _excluded_folders(inventory) - _excluded_folders(saved.cache.inventory)
    return Forgetting(saved.state, reread, folders)


def _excluded_folders(inventory: Inventory) -> set[str]:
    return {file.entry.path for file in inventory.files() if file.failure == EXCLUDED_FOLDER}


def notes_moved(
    old: State, new: State, moves: "Moves | None", forgetting: Forgetting | None, log: NoteLog
) -> LogChange:
    """To a column's right name, to a moved folder or file, and from a file to the dataset it has become."""
    moved, erased = forgetting.edits(log.edits) if forgetting else ([], [])
    places = list(filter(place_of, log.by_subject))
    known = {dataset.id for dataset in old.datasets} if places else set()
    newcomers = (dataset for dataset in (new.datasets if places else ()) if dataset.id not in known)
    readable = {file_subject(new.key, path): dataset.id for dataset in newcomers for path in dataset.files}
    for subject in places:
        target = moves.subject(subject, new.key, new.key) if moves else subject
        if (target := readable.get(target, target)) != subject:
            moved += (replace(edit, subject=target, epoch=new.epoch) for edit in log.by_subject[subject])
    return LogChange(moved=tuple(moved), erased=tuple(erased))
