"""Holds what was last read from the catalog file, and makes the file only once something needs it."""

import getpass
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from catalog_gui.model.errors import UserError
from catalog_gui.model.history import Scan
from catalog_gui.model.notes import SETTINGS_SUBJECT, LoggedEdit
from catalog_gui.model.settings import Settings
from catalog_gui.store.ledger import CatalogLedger
from catalog_gui.store.notes.log import LogChange, new_id
from catalog_gui.store.signature import holds_catalog
from catalog_gui.store.state import Intake, Saved, State, now, united
from catalog_gui.workspace.user_data import backup_folder, journal_folder

if TYPE_CHECKING:
    from catalog_gui.store.catalog_file import Amendment, CatalogFile, FinishedScan
    from catalog_gui.store.notes.journal import Journal


def author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return "unknown"


def settings_mark(root: str, before: Settings, after: Settings) -> LoggedEdit:
    """A line in the log, by which the journal can tell whether a copy of the catalog has the change."""
    value = msgspec.json.encode([before, after]).decode()
    return LoggedEdit(new_id(), SETTINGS_SUBJECT, (root,) if root else (), "settings", value, author(), now())


class Keeper:
    def __init__(self, path: Path | None, new: State | None) -> None:
        """`new` starts the catalog if there is none at the path. With no path, it stays in memory."""
        self.path = path
        self.lock = threading.RLock()
        self.ledger = CatalogLedger()
        self._file: CatalogFile | None = None
        if path is None:
            assert new
            self.saved = Saved.new(new)
            return
        exists = holds_catalog(path)
        if not exists and new is None:
            cause = "is empty" if path.exists() else "does not exist"
            raise UserError(f"The catalog {path} {cause}; make one with: scan ROOT --catalog {path.name}")
        self._file = _catalog_file(path)
        if new and not exists:
            self._file.create(new, self.ledger)
            _journal(path).start_anew()
        self.saved, self.ledger = self._file.read()

    @property
    def has_file(self) -> bool:
        return self._file is not None

    @property
    def file(self) -> "CatalogFile":
        with self.lock:
            if self._file is None:
                self._file = _catalog_file(None)
                self._write_into(self._file)
            return self._file

    def refresh(self) -> Saved:
        with self.lock:
            if self._file:
                self.saved, self.ledger = self._file.read(self.saved)
            return self.saved

    def hold_first_scan(self, before: Saved, after: Saved, scan: Scan) -> bool:
        """A scan that nobody asked to keep costs no database. False if there is one already."""
        with self.lock:
            if self._file or before.roots[""].cache or self.saved is not before:
                return False
            self.saved, self.ledger = after, CatalogLedger(scans=(replace(scan, number=1),))
            return True

    @property
    def journal(self) -> "Journal | None":
        return _journal(self.path) if self.path else None

    def commit(
        self,
        before: Saved,
        after: Saved,
        finished: "FinishedScan | None" = None,
        amend: "Amendment | None" = None,
        intake: Sequence[Intake] | None = None,
    ) -> bool:
        """False if another writer came first; its state is then the current one."""
        change = self.file.commit(before, after, finished, amend, intake)
        with self.lock:
            if change is not None:
                self.note_in_journal(change, after.states)
                if after.generation > self.saved.generation:
                    self.saved = after
            self.refresh()
        return change is not None

    def change(self, changed: Callable[[Saved], Saved]) -> None:
        """Builds on whatever another writer has saved meanwhile."""
        while not self.commit(saved := self.refresh(), changed(saved)):
            pass

    def amend_log(self, amend: "Amendment", shown: Sequence[State]) -> None:
        self.note_in_journal(self.file.amend_log(amend), shown)

    def mark_change_of_settings(self, root: str, before: Settings, after: Settings) -> None:
        if self.path and before != after:
            mark = settings_mark(root, before, after)
            self.amend_log(lambda _: LogChange(added=(mark,)), ())
            self.refresh()

    def note_in_journal(self, change: LogChange, states: Sequence[State]) -> bool:
        """Says whether the journal has it now."""
        if change == LogChange() or self.journal is None:
            return False
        from catalog_gui.store.identity.catalogs import as_remembered

        ids = {edit.subject for edit in change.added}
        present = (
            as_remembered(each, state.epoch) for state in states for each in state.datasets if each.id in ids
        )
        former = (each for state in states for each in state.former if each.id in ids)
        return self.journal.record(change, [*present, *former])

    def vouch_for(self, ids: set[str], shown: State) -> None:
        """Records datasets that are shown but not yet saved, so that notes written on them follow them."""
        from catalog_gui.store.identity.catalogs import with_vouched

        while shown is not (state := (saved := self.saved).roots[shown.key].state):
            known = {each.id for each in state.datasets} | {each.id for each in state.former}
            unsaved = [each for each in shown.datasets if each.id in ids and each.id not in known]
            if not unsaved:
                return
            self.commit(saved, saved.with_states(with_vouched(state, unsaved, shown.epoch)))

    def save_as(self, path: Path) -> None:
        with self.lock:
            if self.save_copy(path):
                self.path, self._file = path, _catalog_file(path)
                self.refresh()

    def save_copy(self, path: Path) -> bool:
        """False if that is the catalog's own file."""
        from catalog_gui.sources.output import replacing

        with self.lock:
            if self.path and path.exists() and self.path.exists() and path.samefile(self.path):
                return False
            holds_catalog(path)  # Replaces nothing but a catalog.
            with replacing(path) as temporary:
                if self.path and not self.path.exists():
                    self._write_into(_catalog_file(temporary))
                else:
                    self.file.copy_to(temporary)
            _journal(path).start_anew(self.journal)
            return True

    def _write_into(self, file: "CatalogFile") -> None:
        """Writes what is held here: the last scan, the notes and the schedule."""
        from catalog_gui.store.catalog_file import FinishedScan
        from catalog_gui.store.history.changes import outlines

        states = self.saved.states
        blank = State(place=states[0].place, settings=states[0].settings)
        file.create(blank, self.ledger)
        scans = self.ledger.complete_scans
        last = (
            FinishedScan(replace(scans[-1], number=0), outlines(united(states)), self.ledger.changes)
            if scans
            else None
        )
        file.commit(Saved.new(blank), self.saved, last)


def _catalog_file(path: Path | None) -> "CatalogFile":
    from catalog_gui.store.catalog_file import CatalogFile

    return CatalogFile(path, backup_folder())


def _journal(path: Path) -> "Journal":
    from catalog_gui.store.notes.journal import Journal

    return Journal(journal_folder(), path)
