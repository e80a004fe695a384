"""From each format to the next. A migration knows its own two formats' SQL and JSON, and not the model."""

import json
import zlib
from collections.abc import Callable
from sqlite3 import Connection

from catalog_gui.store.shelves import Damaged, drop_loose_pages, packed, set_shelf, shelf, unpacked
from catalog_gui.store.signature import FORMAT_VERSION


def migrate(connection: Connection, version: int) -> None:
    """Within the caller's transaction, so that a kill leaves the old format whole."""
    try:
        for older in range(version, FORMAT_VERSION):
            MIGRATIONS[older](connection)
    except (LookupError, TypeError, ValueError) as error:
        raise Damaged from error
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _to_format_2(connection: Connection) -> None:
    facts = {name: json.loads(value) for name, value in connection.execute("SELECT name, value FROM facts")}
    connection.execute("CREATE TABLE roots (number INTEGER PRIMARY KEY, place TEXT, settings TEXT)")
    connection.execute(
        "INSERT INTO roots VALUES (1, ?, ?)", (json.dumps(facts["place"]), json.dumps(facts["settings"]))
    )
    connection.execute("DELETE FROM facts WHERE name IN ('place', 'settings')")
    connection.execute("UPDATE shelves SET name = '1/' || name WHERE name NOT LIKE 'history:%'")
    for name in ("1/readings", "1/unfinished"):
        pages = shelf(connection, name)
        set_shelf(connection, name, [*pages[:2], *map(_with_failure_codes, pages[2:])])
    drop_loose_pages(connection)


def _with_failure_codes(page: bytes) -> bytes:
    """Format 1 knew an empty file by the words of its reason."""
    if b"the file is empty" not in zlib.decompress(page):
        return page
    content = unpacked(page, dict)
    for file in content["files"]:
        for reading in (file, *file.get("members", ())):
            if reading.get("failure", {}).get("reason") == "the file is empty":
                reading["failure"]["code"] = "empty"
    return packed(content)


# By the format that each starts from.
MIGRATIONS: dict[int, Callable[[Connection], None]] = {1: _to_format_2}
