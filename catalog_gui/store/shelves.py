"""The catalog's tables of facts and of long lists, which are kept as pages of compressed JSON."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from sqlite3 import Connection
from typing import TypeVar

import msgspec

T = TypeVar("T")


class DamagedCatalog(Exception):
    """The file holds something that no release wrote."""


def page_hash(page: bytes) -> str:
    return hashlib.sha256(page).hexdigest()[:24]


def packed(value: object) -> bytes:
    return zlib.compress(msgspec.json.encode(value), 3)


def unpacked(page: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(zlib.decompress(page), type=kind)


def to_json(value: object) -> str:
    # Unlike msgspec, the standard encoder keeps a root whose name is not UTF-8.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def from_json(text: str, kind: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(text), kind)
    except (ValueError, TypeError) as error:
        raise DamagedCatalog from error


def fact(connection: Connection, name: str, kind: type[T]) -> T:
    row = connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    if row is None:
        raise DamagedCatalog
    return from_json(row[0], kind)


def set_fact(connection: Connection, name: str, value: object) -> None:
    connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, to_json(value)))


def shelf(connection: Connection, name: str) -> list[bytes]:
    """Its pages, each checked against its hash. One that was never written has none."""
    row = connection.execute("SELECT pages FROM shelves WHERE name = ?", (name,)).fetchone()
    if row is None:
        return []
    pages = []
    for wanted in from_json(row[0], list[str]):
        found = connection.execute("SELECT content FROM pages WHERE hash = ?", (wanted,)).fetchone()
        if found is None or not isinstance(found[0], bytes) or page_hash(found[0]) != wanted:
            raise DamagedCatalog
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


def drop_unused_history(connection: Connection) -> None:
    used = {
        name for row in connection.execute("SELECT outlines, changes, settings FROM scans") for name in row
    }
    shelves = connection.execute("SELECT name, pages FROM shelves WHERE name LIKE 'history:%'").fetchall()
    connection.executemany(
        "DELETE FROM shelves WHERE name = ?", [row[:1] for row in shelves if row[0] not in used]
    )
    wanted = {page for name, pages in shelves if name in used for page in from_json(pages, list[str])}
    held = connection.execute("SELECT hash FROM pages WHERE lasting").fetchall()
    connection.executemany(
        "UPDATE pages SET lasting = 0 WHERE hash = ?", [r for r in held if r[0] not in wanted]
    )
