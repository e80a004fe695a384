"""Finds Delta and Iceberg tables in a listing, and tells the current version of each."""

from collections import defaultdict
from collections.abc import Sequence

from catalog_gui.lakehouse.table_files import ICEBERG_VERSION, TableFiles, UnusableLog
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.sources.source import Source

__all__ = ["TableFiles", "find_tables", "read_log"]


def find_tables(entries: Sequence[FileEntry]) -> list[TableFiles]:
    """By folder. A table that keeps both kinds of log is a Delta table: its Iceberg metadata is derived."""
    delta: defaultdict[str, list[FileEntry]] = defaultdict(list)
    iceberg: defaultdict[str, list[FileEntry]] = defaultdict(list)
    for entry in entries:
        path = entry.path
        if "_delta_log/" in path:
            folder, found, _ = f"/{path}".partition("/_delta_log/")
            if found and not entry.name.startswith("._"):  # A Mac's shadow of a log is no log.
                delta[folder[1:]].append(entry)
        elif "metadata/" in path:
            folder, found, name = f"/{path}".rpartition("/metadata/")
            if found and "/" not in name:
                iceberg[folder[1:]].append(entry)
    tables = [_table(folder, "delta", "_delta_log", files) for folder, files in delta.items()]
    tables += (
        _table(folder, "iceberg", "metadata", files)
        for folder, files in iceberg.items()
        if folder not in delta and any(ICEBERG_VERSION.fullmatch(file.name) for file in files)
    )
    return sorted(tables, key=lambda table: table.folder)


def read_log(source: Source, table: TableFiles) -> TableLog:
    try:
        if table.format == "delta":
            from catalog_gui.lakehouse.delta.log import read_delta

            return read_delta(source, table)
        from catalog_gui.lakehouse.iceberg.manifests import read_iceberg

        return read_iceberg(source, table)
    except UnusableLog as error:
        problem = str(error)
    except Unreadable as error:
        problem = error.failure.reason
    return TableLog(table.folder, table.format, table.log_folder, problem=problem)


def _table(folder: str, table_format: str, log_name: str, entries: list[FileEntry]) -> TableFiles:
    log_folder = f"{folder}/{log_name}" if folder else log_name
    return TableFiles(folder, table_format, log_folder, tuple(sorted(entries, key=lambda entry: entry.path)))
