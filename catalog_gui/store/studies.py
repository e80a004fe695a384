"""What studies have learned, as a catalog keeps it: beside the scans, which never see it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Raw

from catalog_gui.model.sequences import grouped
from catalog_gui.store.records import Record

if TYPE_CHECKING:
    from sqlite3 import Connection

    from catalog_gui.store.database import Database

_SHELVES = "1/study/"


class StudyResult(Record):
    dataset: str  # Its id.
    mark: str  # Of its files, when this was learned.
    recipe: str  # Of all else that went into it.
    value: Raw  # JSON, in a form that is the observer's or the step's own.


Section = Mapping[str, StudyResult]  # By dataset.
Sections = Mapping[str, Section]  # By the name of an observer or a step.


class StudyShelves:
    """With no path they live in memory. `sections` is replaced when it changes, and never altered."""

    def __init__(self, path: Path | None, backups: Path) -> None:
        self._database = _database(path, backups) if path else None
        self._pages: dict[str, str] = {}  # Each section's list of pages, when it was decoded.
        self.sections: Sections = {}
        self.refresh()

    def refresh(self) -> None:
        if self._database:
            with self._database.reading() as connection:
                self._take_in(connection)

    def save(self, news: Sections, pruned: Callable[[Sections], Sections]) -> None:
        """Adds to what is there, and keeps what is left of that once it is `pruned`."""
        if self._database is None:
            self.sections = {**self.sections, **self._changed(news, pruned)}
            return
        from catalog_gui.store.shelves import drop_loose_pages, packed, set_shelf

        with self._database.writing() as connection:
            self._take_in(connection)
            changed = self._changed(news, pruned)
            for name, section in changed.items():
                results = (section[id] for id in sorted(section))
                pages = grouped(results, lambda result: result.dataset[0]).values()
                set_shelf(connection, _SHELVES + name, list(map(packed, pages)))
            if changed:
                drop_loose_pages(connection)
            listed = _listed(connection)
        if changed:
            self._pages, self.sections = listed, {**self.sections, **changed}

    def _changed(self, news: Sections, pruned: Callable[[Sections], Sections]) -> Sections:
        old = self.sections
        new = pruned({name: {**old.get(name, {}), **news.get(name, {})} for name in {*old, *news}})
        return {name: section for name, section in new.items() if section != old.get(name, {})}

    def _take_in(self, connection: "Connection") -> None:
        if (listed := _listed(connection)) != self._pages:
            self.sections = {
                name: self.sections[name] if self._pages.get(name) == pages else _section(connection, name)
                for name, pages in listed.items()
            }
            self._pages = listed


def _database(path: Path, backups: Path) -> "Database":
    from catalog_gui.store.database import Database  # A scan with no catalog loads no SQLite.

    return Database(path, backups)


def _listed(connection: "Connection") -> dict[str, str]:
    rows = connection.execute("SELECT name, pages FROM shelves WHERE name LIKE ?", (_SHELVES + "%",))
    return {name.removeprefix(_SHELVES): pages for name, pages in rows}


def _section(connection: "Connection", name: str) -> Section:
    from catalog_gui.store.shelves import shelf, unpacked

    pages = shelf(connection, _SHELVES + name)
    return {result.dataset: result for page in pages for result in unpacked(page, list[StudyResult])}
