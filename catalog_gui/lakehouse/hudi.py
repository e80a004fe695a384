"""Hudi tables. A change rewrites a whole file of a file group, and the timeline says which writes count."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from catalog_gui.lakehouse.table_files import TableFiles, UnusableLog, joined, reading_log_file
from catalog_gui.model.files import FileEntry, nearest_of
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

NAME = "hudi"
_NEWEST_TABLE_VERSION = 9
_PROPERTY = re.compile(r"^(hoodie\.[\w.]+)=(.*?)\r?$", re.MULTILINE)
_INSTANT = re.compile(
    r"(?:timeline/)?(?P<time>\d+)(?:_\d+)?(?:\.(?P<action>[a-z]*commit|compaction|clustering))?"
    r"(?P<unfinished>\.requested|\.inflight)?"
)
_BASE_FILE = re.compile(r"(?P<group>[^_.][^_]*)_[\d-]+_(?P<time>\d+)\.[a-z]+")
_ROW_LOG = re.compile(r"\.[^_]+_\d+\.log\.\d+(?:_[\d-]+)?")


def add_data_files(logs: Mapping[tuple[str, str], list[FileEntry]], entries: Sequence[FileEntry]) -> None:
    """The timeline names writes and not files, so it is read together with the table's listing."""
    by_folder = {folder: files for (folder, _), files in logs.items()}
    for entry in entries:
        folder, _, name = entry.path.rpartition("/")
        if (_BASE_FILE.fullmatch(name) or _ROW_LOG.fullmatch(name)) and ".hoodie/" not in entry.path:
            by_folder.get(nearest_of(folder, by_folder) or "", []).append(entry)


def read_hudi(source: Source, table: TableFiles) -> TableLog:
    inside = f"{table.log_folder}/"
    log = {entry.path.removeprefix(inside): entry for entry in table.entries if entry.path.startswith(inside)}
    data = [entry for entry in table.entries if not entry.path.startswith(inside)]
    _require_plain_table(source, log.get("hoodie.properties"))
    instants = [(found, entry) for name, entry in log.items() if (found := _INSTANT.fullmatch(name))]
    finished = {found["time"] for found, _ in instants if found["action"] and not found["unfinished"]}
    unfinished = {found["time"] for found, _ in instants} - finished
    archived_before = min(finished, default="")  # Only finished writes are moved off the timeline.
    if data and not instants:
        raise UnusableLog("its timeline is missing")
    replaced = {
        group
        for found, entry in instants
        if found["action"] == "replacecommit" and not found["unfinished"]
        for group in _replaced_groups(source, table, entry)
    }
    newest: dict[tuple[str, str], tuple[str, str]] = {}
    for entry in data:
        folder, _, name = entry.path.rpartition("/")
        file = _BASE_FILE.fullmatch(name)
        if file is None:
            if (folder, name[1:].partition("_")[0]) not in replaced:
                raise UnusableLog("it keeps changes to rows in merge-on-read logs, which can't be read")
        elif file["time"] in finished or (file["time"] < archived_before and file["time"] not in unfinished):
            group, version = (folder, file["group"]), (file["time"], entry.path)
            newest[group] = max(version, newest.get(group, version))
    return table.listing(path for group, (_, path) in newest.items() if group not in replaced)


def _require_plain_table(source: Source, entry: FileEntry | None) -> None:
    if entry is None:
        raise UnusableLog("its file hoodie.properties is missing")
    with reading_log_file(entry.name), open_entry(source, entry) as file:
        properties = dict(_PROPERTY.findall(file.read().decode("latin-1")))
        version = int(properties.get("hoodie.table.version", 0))
    if "hoodie.table.name" not in properties:
        raise UnusableLog("its file hoodie.properties is damaged")
    if version > _NEWEST_TABLE_VERSION:
        raise UnusableLog(f"it is in version {version} of the Hudi format")
    if properties.get("hoodie.bootstrap.base.path"):
        raise UnusableLog("it was made over files that lie elsewhere")


def _replaced_groups(source: Source, table: TableFiles, entry: FileEntry) -> Iterator[tuple[str, str]]:
    """Those that an overwrite or a clustering did away with, each with its folder."""
    import fastavro

    with reading_log_file(entry.name), open_entry(source, entry) as file:
        content = file.read()
        is_avro = content.startswith(b"Obj")  # From version 8 on.
        commit: Any = next(fastavro.reader(io.BytesIO(content))) if is_avro else json.loads(content)
        for partition, groups in (commit.get("partitionToReplaceFileIds") or {}).items():
            folder = joined(table.folder, partition) if partition else table.folder
            yield from ((folder, group) for group in groups)
