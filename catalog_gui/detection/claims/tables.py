"""Where a writer's log says which files are current, it is believed.

A log with a schema makes one dataset. One that only lists files keeps the others out, and leaves its own
to be grouped as usual. Under an unusable log, files keep their schemas and their rows are withheld.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin
from catalog_gui.detection.findings.facts import LoggedFilesMissing, LogIsUnusable
from catalog_gui.detection.strategies.folders import own_name
from catalog_gui.formats.known import BY_SUFFIX, DELTA, FORMATS, ICEBERG, PARQUET
from catalog_gui.lakehouse.logs import LOG_KINDS
from catalog_gui.model.dataset import Member, Unassigned
from catalog_gui.model.files import MEMBER_SEPARATOR, FailureKind, Reading, Table, lies_in, nearest_of
from catalog_gui.model.finding import Finding
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.lakehouse import LiveFile, TableLog
from catalog_gui.paths.partitions import folder_at, partition_period
from catalog_gui.paths.tokens import file_name

_DELETION_SUFFIXES = (".bin", ".puffin")
_DATA_SUFFIXES = (
    *(f".{name}" for name, each in BY_SUFFIX.items() if each.in_lakehouses),
    *_DELETION_SUFFIXES,
)


def claim_tables(
    readings: list[Reading], logs: Iterable[TableLog], root_name: str
) -> tuple[list[Draft], list[Unassigned], list[Reading]]:
    """The tables, their files that are not live, and the readings that are left for others."""
    by_folder = {log.folder: log for log in logs}
    tables = {folder: log for folder, log in by_folder.items() if log.schema}
    # Housekeeping knows the other logs by their names.
    log_folders = {
        log.log_folder: log for log in by_folder.values() if log.schema or log.format == ICEBERG.name
    }
    live = {file.path: (log.folder, file) for log in tables.values() for file in log.files}
    current = {file.path for log in by_folder.values() if not log.schema for file in log.files}
    drafts = {
        folder: Draft(
            Basis.TABLE,
            Identity(Origin.TABLE, folder, format=log.format),
            [],
            own_name(folder) or root_name,
            log=log,
        )
        for folder, log in tables.items()
    }
    unassigned, left, listed = [], [], set()
    damaged: dict[str, list[File]] = {}
    last_folder, log, in_log = None, None, None
    for reading in readings:
        entry, failure = reading.entry, reading.failure
        above = entry.path.rpartition("/")[0]
        if above != last_folder:
            last_folder, log, in_log = above, _nearest(above, by_folder), _nearest(above, log_folders)
        if entry.path in live:
            listed.add(entry.path)
            folder, live_file = live[entry.path]
            file = _member(reading, tables[folder], live_file)
            if failure and failure.kind in (FailureKind.FILTERED, FailureKind.UNREADABLE):
                unassigned.append(file.unassigned(failure.kind, failure.reason))
                if failure.kind is FailureKind.UNREADABLE:
                    damaged.setdefault(folder, []).append(file)
            else:
                drafts[folder].files.append(file)
        elif failure and failure.kind is FailureKind.FILTERED:
            left.append(reading)
        elif in_log:
            reason = f"in the log of the {_title(in_log)}"
            unassigned.append(Unassigned(entry.path, FailureKind.HOUSEKEEPING, reason, entry.size))
        elif not (log and _speaks_for(log, reading)) or _outermost(entry.path) in current:
            left.append(reading)
        elif log.problem:
            left.append(_withheld(reading, log))
        else:
            reason = f"not in the current version of the {_title(log)}"
            unassigned.append(Unassigned(entry.path, FailureKind.HOUSEKEEPING, reason, entry.size))

    result = []
    filtered = {reading.entry.path for reading in left if reading.is_filtered}
    for folder, draft in drafts.items():
        draft.damaged = tuple(damaged.get(folder, ()))
        paths = [file.path for file in tables[folder].files]
        if absent := [path for path in paths if path not in listed and not lies_in(path, filtered)]:
            draft.findings = (LoggedFilesMissing().finding(absent),)
        # A table whose files are all filtered out was excluded as a whole.
        if draft.files or draft.damaged or len(absent) == len(paths):
            result.append(draft)
    return result, unassigned, left


def _nearest(folder: str, logs: dict[str, TableLog]) -> TableLog | None:
    return logs.get(nearest_of(folder, logs) or "")


def _title(log: TableLog) -> str:
    return LOG_KINDS[log.format].title


def _outermost(path: str) -> str:
    """A cost report may be delivered in zips."""
    return path.partition(MEMBER_SEPARATOR)[0]


def _speaks_for(log: TableLog, reading: Reading) -> bool:
    if by_name := LOG_KINDS[log.format].speaks_for:
        return by_name(log, reading.entry.name)
    if reading.tables:
        return FORMATS[reading.tables[0].format].in_lakehouses
    return reading.entry.path.endswith(_DATA_SUFFIXES)


def _withheld(reading: Reading, log: TableLog) -> Reading:
    why = f"there is no telling which rows of the {_title(log)} are current, as {log.problem}"
    tables = (replace(table, row_count=None, row_estimate=None, withheld=why) for table in reading.tables)
    return replace(reading, tables=tuple(tables))


def _member(reading: Reading, log: TableLog, live: LiveFile) -> File:
    assert log.schema is not None
    stored = reading.tables[0] if reading.tables else Table(PARQUET.name, log.schema)
    rows, estimate = live.row_count, None
    if rows is None and log.format == DELTA.name:
        rows = stored.row_count
    if rows is None:
        estimate = stored.row_count or stored.row_estimate
    above, _, name = reading.entry.path.rpartition("/")
    table = Table(stored.format, stored.schema, rows, estimate)
    member = Member(reading.entry, table, live.partition, partition_period(live.partition))
    return File(member, folder_at(above), file_name(name))


def report_on_logs(inventory: Inventory, drafts: list[Draft]) -> list[Finding]:
    """Of the logs that made no dataset. Adds each finding where its files went, and returns the others."""
    logs = {log.folder: log for log in inventory.logs if not log.schema}
    if not logs:
        return []
    listed = {reading.entry.path for reading in inventory.readings}
    filtered = {reading.entry.path for reading in inventory.readings if reading.is_filtered}
    findings: dict[str, Finding] = {}
    for folder, log in logs.items():
        if log.problem:
            findings[folder] = _unusable(log)
        elif absent := [
            file.path for file in log.files if file.path not in listed and not lies_in(file.path, filtered)
        ]:
            findings[folder] = LoggedFilesMissing().finding(absent)
    unreported = dict(findings)
    for draft in drafts if findings else ():
        if draft.basis is not Basis.TABLE:
            near = (_nearest(folder, logs) for folder in {file.folder.path for file in draft.files})
            is_withheld = any(file.table.withheld for file in draft.files)
            for folder in sorted({log.folder for log in near if log and (is_withheld or not log.problem)}):
                if folder in findings:
                    draft.findings += (findings[folder],)
                    unreported.pop(folder, None)
    return [unreported[folder] for folder in sorted(unreported)]


def _unusable(log: TableLog) -> Finding:
    return LogIsUnusable(_title(log), log.log_folder, log.problem).finding(topic=log.log_folder)
