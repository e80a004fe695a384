"""From each format to the next. A migration knows its own two formats' SQL and JSON, and not the model."""

from collections.abc import Callable
from sqlite3 import Connection

from catalog_gui.store.migrations import format_1
from catalog_gui.store.shelves import DamagedCatalog
from catalog_gui.store.signature import FORMAT_VERSION


def migrate(connection: Connection, version: int) -> None:
    """Within the caller's transaction, so that a kill leaves the old format whole."""
    try:
        for older in range(version, FORMAT_VERSION):
            MIGRATIONS[older](connection)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise DamagedCatalog from error
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


# By the format that each starts from.
MIGRATIONS: dict[int, Callable[[Connection], None]] = {1: format_1.to_format_2}
