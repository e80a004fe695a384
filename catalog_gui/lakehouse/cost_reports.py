"""AWS cost reports. Each delivery repeats the month to date, and the month's manifest names the current one.

The first kind keeps `NAME-Manifest.json` in the month's folder, above a folder for each delivery. Data
Exports keep it in `metadata/BILLING_PERIOD=…`, and the deliveries in `data/BILLING_PERIOD=…`.
"""

import re

import msgspec

from catalog_gui.lakehouse.table_files import TableFiles, UnusableLog, joined, reading_log_file
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

MANIFEST_END = "-Manifest.json"
_MONTH = r"\d{8}-\d{8}|(?i:BILLING_PERIOD)=\d{4}-\d\d"
_DELIVERY = r"[0-9a-f-]{36}|\d{8}T\d{6}Z|\d{4}-\d\d-\d\dT[^/]+"
# The month's folder may be the root, whose name no path holds.
_MANIFEST = re.compile(
    rf"(?P<month>(?:.*/)?(?:{_MONTH})/)?(?:(?:{_DELIVERY})/)?(?P<name>[^/]+{MANIFEST_END})"
)
_METADATA_FOLDER = re.compile(r"(?<![^/])metadata(?=/[^/]+=[^/]+$)")
_BELOW_MONTH = re.compile(rf"(?:.*/)?(?:{_MONTH})/(.+)")


class _ReportManifest(msgspec.Struct, rename="camel"):
    report_keys: list[str] = []
    data_files: list[str] = []


def place(path: str) -> tuple[str, str] | None:
    """The folder of a month's deliveries, and where its manifest should be."""
    found = _MANIFEST.fullmatch(path)
    if found is None:
        return None
    month = (found["month"] or "").removesuffix("/")
    return _METADATA_FOLDER.sub("data", month), joined(month, found["name"])


def speaks_for(log: TableLog, name: str) -> bool:
    report = log.log_folder.rpartition("/")[2].removesuffix(MANIFEST_END)
    return name.startswith(f"{report}-") and not name.endswith((".json", ".sql"))


def read_manifest(source: Source, table: TableFiles) -> TableLog | None:
    if not table.folder and len(table.entries) == 1:  # With no month in its path, it may be anyone's.
        return None
    entry = next((entry for entry in table.entries if entry.path == table.log_folder), None)
    if entry is None:
        if len(table.entries) == 1:  # The only delivery is the current one.
            return None
        raise UnusableLog("the month has several deliveries, and the manifest that picks one is missing")
    with reading_log_file(entry.name), open_entry(source, entry) as file:
        manifest = msgspec.json.decode(file.read(), type=_ReportManifest)
    # A report in Parquet is kept outside the month's folder, and overwritten in place.
    below_month = map(_BELOW_MONTH.fullmatch, manifest.report_keys + manifest.data_files)
    current = [joined(table.folder, found[1]) for found in below_month if found]
    return table.listing(current) if current else None
