"""The file sink of a Spark stream. A batch that was tried twice leaves parts that its log doesn't list."""

import re
from itertools import takewhile
from urllib.parse import unquote

import msgspec

from catalog_gui.lakehouse.table_files import TableFiles, UnusableLog, joined, reading_log_file
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

_BATCH = re.compile(r"(\d+)(\.compact)?")
_KNOWN_VERSION = b"v1"


class _SinkEntry(msgspec.Struct):
    path: str
    action: str = "add"


def speaks_for(log: TableLog, name: str) -> bool:
    return name.startswith("part-")


def read_stream_log(source: Source, table: TableFiles) -> TableLog | None:
    batches = {int(found[1]): entry for entry in table.entries if (found := _BATCH.fullmatch(entry.name))}
    if not batches:
        return None
    # A compact batch repeats all before it, which Spark then deletes.
    first = max((number for number, entry in batches.items() if entry.name.endswith(".compact")), default=0)
    current: set[str] = set()
    for number in range(first, max(batches) + 1):
        if number not in batches:
            raise UnusableLog(f"its log lacks batch {number}")
        with reading_log_file(batches[number].name), open_entry(source, batches[number]) as file:
            version, _, lines = file.read().partition(b"\n")
            if version.strip() != _KNOWN_VERSION:
                raise UnusableLog(f"its file {batches[number].name} is damaged or of a newer version")
            for action in msgspec.json.Decoder(_SinkEntry).decode_lines(lines):
                change = current.discard if action.action == "delete" else current.add
                change(_in_sink(table.folder, action.path))
    return table.listing(current)


def _in_sink(sink: str, address: str) -> str:
    """The log doesn't say where the sink was, but only `key=value` folders lie between it and a part."""
    *folders, name = unquote(address).split("/")
    own_name = sink.rpartition("/")[2]
    partitions = list(takewhile(lambda folder: "=" in folder and folder != own_name, reversed(folders)))
    return joined(sink, "/".join([*reversed(partitions), name]))
