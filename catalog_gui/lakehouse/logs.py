"""Finds the logs in a listing that say which files are current, and reads each."""

import pkgutil
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from catalog_gui.formats.known import DELTA, ICEBERG
from catalog_gui.lakehouse import cost_reports, hudi, spark_streams
from catalog_gui.lakehouse.table_files import ICEBERG_VERSION, TableFiles, UnusableLog, joined
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.sources.source import Source

__all__ = ["LOG_KINDS", "TableFiles", "find_tables", "read_log"]

# Given the path of a file of a log: the folder that the log speaks for, and the log's own place.
_Place = Callable[[str], tuple[str, str] | None]


class LogKind(NamedTuple):
    name: str
    title: str
    mark: str  # Every path in such a log holds it, so most paths need no closer look.
    place: _Place
    read: str  # `module:function` below this package: (source, table) -> log
    # Whether the log speaks for a file of this name. If None, it does for Parquet, ORC and Avro files.
    speaks_for: Callable[[TableLog, str], bool] | None = None


def _in_folder(name: str) -> _Place:
    def place(path: str) -> tuple[str, str] | None:
        folder, found, _ = f"/{path}".partition(f"/{name}/")
        return (folder[1:], joined(folder[1:], name)) if found else None

    return place


def _in_iceberg_metadata(path: str) -> tuple[str, str] | None:
    folder, found, name = f"/{path}".rpartition("/metadata/")
    return (folder[1:], joined(folder[1:], "metadata")) if found and "/" not in name else None


# Of two logs for one folder the first counts: the other is derived from it, or from an earlier life.
LOG_KINDS = {
    kind.name: kind
    for kind in (
        LogKind(DELTA.name, "Delta table", "_delta_log/", _in_folder("_delta_log"), "delta.log:read_delta"),
        LogKind(hudi.NAME, "Hudi table", ".hoodie/", _in_folder(".hoodie"), "hudi:read_hudi"),
        LogKind(
            ICEBERG.name, "Iceberg table", "metadata/", _in_iceberg_metadata, "iceberg.manifests:read_iceberg"
        ),
        LogKind(
            "spark-stream",
            "Spark stream",
            "_spark_metadata/",
            _in_folder("_spark_metadata"),
            "spark_streams:read_stream_log",
            spark_streams.speaks_for,
        ),
        LogKind(
            "cost-report",
            "cost report",
            cost_reports.MANIFEST_END,
            cost_reports.place,
            "cost_reports:read_manifest",
            cost_reports.speaks_for,
        ),
    )
}
_ANY_MARK = re.compile("|".join(re.escape(kind.mark) for kind in LOG_KINDS.values())).search


def find_tables(entries: Sequence[FileEntry]) -> list[TableFiles]:
    """By folder."""
    marked = [
        entry
        for entry in entries
        if _ANY_MARK(entry.path) and not entry.name.startswith("._")  # A Mac's shadow of a log is no log.
    ]
    tables: dict[str, TableFiles] = {}
    for kind in LOG_KINDS.values() if marked else ():
        logs: defaultdict[tuple[str, str], list[FileEntry]] = defaultdict(list)
        for entry in marked:
            if kind.mark in entry.path and (place := kind.place(entry.path)):
                logs[place].append(entry)
        if kind.name == ICEBERG.name:  # Many a folder is called `metadata`.
            logs = defaultdict(list, {place: files for place, files in logs.items() if _has_version(files)})
        if kind.name == hudi.NAME and logs:
            hudi.add_data_files(logs, entries)
        for (folder, log_folder), files in logs.items():
            files.sort(key=lambda entry: entry.path)
            tables.setdefault(folder, TableFiles(folder, kind.name, log_folder, tuple(files)))
    return [tables[folder] for folder in sorted(tables)]


def _has_version(files: list[FileEntry]) -> bool:
    return any(ICEBERG_VERSION.fullmatch(file.name) for file in files)


def read_log(source: Source, table: TableFiles) -> TableLog | None:
    """None if the log turns out to speak for no file of its folder."""
    try:
        if table.entries[0].in_archive:
            raise UnusableLog("it lies in an archive, where no log is followed")
        log: TableLog | None = pkgutil.resolve_name(f"{__package__}.{LOG_KINDS[table.format].read}")(
            source, table
        )
    except UnusableLog as error:
        return table.unusable(str(error))
    except Unreadable as error:
        return table.unusable(error.failure.reason)
    return log
