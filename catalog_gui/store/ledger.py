from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.history import Change, Outcome, Scan, Schedule
from catalog_gui.model.value import Value
from catalog_gui.store.notes.log import NoteLog


class CatalogLedger(Value, frozen=True):
    """What can be added to a catalog without regard to its state."""

    log: NoteLog = NoteLog()
    scans: tuple[Scan, ...] = ()
    changes: tuple[Change, ...] = ()  # Those that the last complete scan found.
    breaks: tuple[tuple[str, Change], ...] = ()  # As in `Catalog`.
    schedule: Schedule = Schedule()
    failures: tuple[FailedCheck, ...] = ()  # Those that the last check found, accepted ones too.

    @property
    def complete_scans(self) -> list[Scan]:
        return [scan for scan in self.scans if scan.outcome is Outcome.COMPLETE]
