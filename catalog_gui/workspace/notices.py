"""What syncing and sharing can do to a catalog's file, noticed and put into words."""

import os
from contextlib import suppress
from pathlib import Path

from catalog_gui.model.errors import UserError
from catalog_gui.model.settings import Settings
from catalog_gui.model.value import Value
from catalog_gui.model.wording import quoted
from catalog_gui.store.signature import CATALOG_SUFFIX, holds_catalog, takes_locks, without_locks
from catalog_gui.store.state import Intake
from catalog_gui.workspace.keeper import Keeper
from catalog_gui.workspace.settings import rival_names
from catalog_gui.workspace.user_data import backup_folder


class Notice(Value, frozen=True):
    text: str
    restored: Intake | None = None  # Edits that came back from the journal, and can be declined.
    copy: Path | None = None  # A catalog that is worth merging.
    is_a_finding: bool = False  # The catalog shows it for as long as it holds, so it need not interrupt.


def overruled_names(before: Settings, mine: Settings, saved: Settings) -> list[Notice]:
    """Where two people named the same files at once. Both rules stay, and the later one holds."""
    return [
        Notice(
            f"A colleague has just named these files {quoted(theirs)}. "
            f"Your name, {quoted(name)}, holds unless you remove its rule in Settings."
        )
        for theirs, name in rival_names(saved.rules, set(mine.rules) - set(before.rules))
    ]


class FileWatch:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._compared: object = None  # The origin of the log that was last compared with the journal.
        self._seen: set[tuple[str, int]] = set()

    def share(self) -> list[Notice]:
        path = self._keeper.path
        return [Notice(without_locks(path))] if path and not takes_locks(path) else []

    def restored(self) -> list[Notice]:
        """Brings back the user's edits that the file lacks. A log that has only grown lacks none."""
        keeper = self._keeper
        if keeper.journal is None or keeper.ledger.log.origin is self._compared:
            return []
        self._compared = keeper.ledger.log.origin
        edits, subjects = keeper.journal.lacking(keeper.ledger.log.by_id)
        if not edits:
            return []
        from catalog_gui.workspace.merging import contents, restore

        cause = "The catalog lacked some of your edits, as after a sync or a failed save"
        try:
            intake = restore(keeper, edits, subjects)
        except UserError as error:
            return [Notice(f"{cause}, and they could not be put back. {error}")]
        if intake is None or not contents(intake):
            return []
        return [Notice(f"{cause}, so your journal has brought back {contents(intake)}.", restored=intake)]

    def copies(self) -> list[Notice]:
        """The conflicted copies beside the catalog, each once. Each service names them its own way."""
        path, found = self._keeper.path, []
        if path is None or not self._keeper.ledger.scans:
            return []
        with suppress(OSError), os.scandir(path.parent) as entries:
            for entry in entries:
                if (
                    entry.name.startswith(path.stem)
                    and CATALOG_SUFFIX in entry.name
                    and entry.name != path.name
                ):
                    mark = entry.path, entry.stat().st_mtime_ns
                    if mark not in self._seen and self._holds_more(Path(entry.path)):
                        found.append(Path(entry.path))
                    self._seen.add(mark)
        text = "{} is a copy of this catalog, with edits that this one lacks."
        return [Notice(text.format(copy.name), copy=copy) for copy in sorted(found)]

    def _holds_more(self, path: Path) -> bool:
        from catalog_gui.store.catalog_file import CatalogFile

        ledger = self._keeper.ledger
        with suppress(UserError):
            if holds_catalog(path):
                started, ids = CatalogFile(path, backup_folder()).origin_and_edits()
                return started == ledger.scans[0].started and not ids <= ledger.log.by_id.keys()
        return False
