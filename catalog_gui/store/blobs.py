"""Long lists as pages of compressed JSON, and the tables that hold them."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.files import Failure, FileEntry, Reading, Table
from catalog_gui.model.lakehouse import Partition
from catalog_gui.model.value import Value
from catalog_gui.store.database import Damaged
from catalog_gui.store.history.changes import Outline

T = TypeVar("T")
_FILES_PER_PAGE = 1024
_DATASETS_PER_PAGE = 64


class _StoredTable(Value, frozen=True):
    layout: int  # An index into the page's layouts.
    rows: int | None = None
    estimate: int | None = None


class _StoredReading(Value, frozen=True):
    entry: FileEntry
    tables: tuple[_StoredTable, ...] = ()
    failure: Failure | None = None
    members: tuple["_StoredReading", ...] = ()
    retry: bool = False


class _StoredMember(Value, frozen=True):
    entry: FileEntry
    table: _StoredTable | None = None
    partition: Partition = ()
    period: str | None = None


class _ReadingPage(Value, frozen=True):
    layouts: list[Table]
    files: list[_StoredReading]


class _MemberPage(Value, frozen=True):
    layouts: list[Table]
    files: list[_StoredMember]


class _StoredDataset(Value, frozen=True):
    dataset: Dataset
    members: int  # How many of the list of members are its own.


class _Tally(Value, frozen=True):
    files: int
    digest: str


def page_hash(page: bytes) -> str:
    return hashlib.sha256(page).hexdigest()[:24]


def packed(value: object) -> bytes:
    return zlib.compress(msgspec.json.encode(value), 3)


def unpacked(page: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(zlib.decompress(page), type=kind)


def list_pages(items: Iterable[T], name: Callable[[T], str], usual: int = _DATASETS_PER_PAGE) -> list[bytes]:
    return [packed(run) for run in _runs(items, name, usual)]


def listed(pages: Iterable[bytes], kind: type[list[T]]) -> tuple[T, ...]:
    return tuple(item for page in pages for item in unpacked(page, kind))


def reading_pages(readings: Iterable[Reading]) -> list[bytes]:
    def stored(reading: Reading, layouts: dict[Table, int]) -> _StoredReading:
        tables = tuple([_stored_table(table, layouts) for table in reading.tables])
        members = tuple([stored(member, layouts) for member in reading.members])
        return _StoredReading(reading.entry, tables, reading.failure, members, reading.retry)

    pages = []
    for run in _runs(readings, lambda reading: reading.entry.path, _FILES_PER_PAGE):
        layouts: dict[Table, int] = {}
        files = [stored(reading, layouts) for reading in run]
        pages.append(packed(_ReadingPage(list(layouts), files)))
    return pages


def readings_of(pages: Iterable[bytes]) -> tuple[Reading, ...]:
    def restored(file: _StoredReading, layouts: list[Table]) -> Reading:
        tables = tuple([_table(table, layouts) for table in file.tables])
        members = tuple([restored(member, layouts) for member in file.members]) if file.members else ()
        return Reading(file.entry, tables, file.failure, members, file.retry)

    shared = _SharedSchemas()
    readings: list[Reading] = []
    for content in pages:
        page = unpacked(content, _ReadingPage)
        layouts = shared.layouts(page.layouts)
        readings += [restored(file, layouts) for file in page.files]
    return tuple(readings)


def dataset_pages(datasets: Sequence[Dataset]) -> list[bytes]:
    stored = (_StoredDataset(replace(dataset, members=()), len(dataset.members)) for dataset in datasets)
    return list_pages(stored, lambda item: item.dataset.id)


def member_pages(datasets: Sequence[Dataset]) -> list[bytes]:
    members = (member for dataset in datasets for member in dataset.members)
    pages = []
    for run in _runs(members, lambda member: member.entry.path, _FILES_PER_PAGE):
        layouts: dict[Table, int] = {}
        files = [
            _StoredMember(
                member.entry,
                _stored_table(member.table, layouts) if member.table else None,
                member.partition,
                member.period,
            )
            for member in run
        ]
        pages.append(packed(_MemberPage(list(layouts), files)))
    return pages


def datasets_of(pages: Iterable[bytes], pages_of_members: Iterable[bytes]) -> tuple[Dataset, ...]:
    shared = _SharedSchemas()
    members: list[Member] = []
    for content in pages_of_members:
        page = unpacked(content, _MemberPage)
        layouts = shared.layouts(page.layouts)
        members += [
            Member(
                file.entry, _table(file.table, layouts) if file.table else None, file.partition, file.period
            )
            for file in page.files
        ]
    datasets = []
    start = 0
    for stored in listed(pages, list[_StoredDataset]):
        datasets.append(replace(stored.dataset, members=tuple(members[start : start + stored.members])))
        start += stored.members
    return tuple(datasets)


def outline_pages(outlines: Sequence[Outline]) -> list[bytes]:
    """A feed's files change with every scan and its fields seldom do, so they are on different pages."""
    tallies = [_Tally(outline.files, outline.digest) for outline in outlines]
    steady = (replace(outline, files=0, digest="") for outline in outlines)
    return [packed(tallies), *list_pages(steady, lambda outline: outline.id)]


def outlines_of(pages: Sequence[bytes]) -> list[Outline]:
    both = zip(unpacked(pages[0], list[_Tally]), listed(pages[1:], list[Outline]), strict=True)
    return [replace(outline, files=tally.files, digest=tally.digest) for tally, outline in both]


def _runs(items: Iterable[T], name: Callable[[T], str], usual: int) -> Iterator[list[T]]:
    """An item's name decides whether a page ends with it, so an item that comes or goes changes one page."""
    run: list[T] = []
    for item in items:
        run.append(item)
        if zlib.crc32(name(item).encode()) % usual == 0 or len(run) >= 8 * usual:
            yield run
            run = []
    if run:
        yield run


def _stored_table(table: Table, layouts: dict[Table, int]) -> _StoredTable:
    layout = replace(table, row_count=None, row_estimate=None)
    return _StoredTable(layouts.setdefault(layout, len(layouts)), table.row_count, table.row_estimate)


def _table(stored: _StoredTable, layouts: list[Table]) -> Table:
    return replace(layouts[stored.layout], row_count=stored.rows, row_estimate=stored.estimate)


class _SharedSchemas(dict[object, object]):
    """Makes equal schemas of different pages one object."""

    def layouts(self, tables: list[Table]) -> list[Table]:
        return [replace(table, schema=self.setdefault(table.schema, table.schema)) for table in tables]


def to_json(value: object) -> str:
    # Unlike msgspec, the standard encoder keeps a root whose name is not UTF-8.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def from_json(text: str, kind: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(text), kind)
    except (ValueError, TypeError) as error:
        raise Damaged from error


def fact(connection: Connection, name: str, kind: type[T]) -> T:
    row = connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    if row is None:
        raise Damaged
    return from_json(row[0], kind)


def set_fact(connection: Connection, name: str, value: object) -> None:
    connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, to_json(value)))


def shelf(connection: Connection, name: str) -> list[bytes]:
    """Its pages, each checked against its hash."""
    row = connection.execute("SELECT pages FROM shelves WHERE name = ?", (name,)).fetchone()
    if row is None:
        raise Damaged
    pages = []
    for wanted in from_json(row[0], list[str]):
        found = connection.execute("SELECT content FROM pages WHERE hash = ?", (wanted,)).fetchone()
        if found is None or not isinstance(found[0], bytes) or page_hash(found[0]) != wanted:
            raise Damaged
        pages.append(found[0])
    return pages


def set_shelf(connection: Connection, name: str, pages: Sequence[bytes], *, lasting: bool = False) -> None:
    hashes = [page_hash(page) for page in pages]
    connection.executemany(
        "INSERT INTO pages VALUES (?, ?, ?) "
        "ON CONFLICT (hash) DO UPDATE SET lasting = 1 WHERE excluded.lasting > lasting",
        [(wanted, lasting, page) for wanted, page in zip(hashes, pages, strict=True)],
    )
    connection.execute(
        "INSERT INTO shelves VALUES (?, ?) "
        "ON CONFLICT (name) DO UPDATE SET pages = excluded.pages WHERE pages != excluded.pages",
        (name, to_json(hashes)),
    )


def keep_for_good(connection: Connection, pages: Sequence[bytes]) -> str:
    """Puts a part of the history on a shelf that is named by its content, and returns that name."""
    name = "history:" + page_hash("".join(map(page_hash, pages)).encode())
    set_shelf(connection, name, pages, lasting=True)
    return name


def drop_loose_pages(connection: Connection) -> None:
    shelves = connection.execute("SELECT pages FROM shelves WHERE name NOT LIKE 'history:%'").fetchall()
    wanted = {page for (pages,) in shelves for page in from_json(pages, list[str])}
    held = connection.execute("SELECT hash FROM pages WHERE NOT lasting").fetchall()
    connection.executemany("DELETE FROM pages WHERE hash = ?", [row for row in held if row[0] not in wanted])
