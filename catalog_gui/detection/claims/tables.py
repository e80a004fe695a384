"""Delta and Iceberg tables: the log says which files are in."""

from collections.abc import Iterable

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin
from catalog_gui.detection.strategies.folders import own_name
from catalog_gui.formats.known import BY_SUFFIX, DELTA, FORMATS, PARQUET
from catalog_gui.model.dataset import Finding, FindingKind, Member, Unassigned
from catalog_gui.model.files import FailureKind, Reading, Table
from catalog_gui.model.lakehouse import LiveFile, TableLog
from catalog_gui.model.wording import counted, some_of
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
    logs = sorted(logs, key=lambda log: (log.folder, log.format))
    usable: dict[str, TableLog] = {}
    for log in logs:
        if log.schema is not None:
            usable.setdefault(log.folder, log)  # A table with both logs is one table.
    # Housekeeping knows a Delta log by its name, usable or not.
    log_folders = {log.log_folder: log for log in logs if log.schema or log.format != DELTA.name}
    live = {file.path: (log.folder, file) for log in usable.values() for file in log.files}
    drafts = {
        folder: Draft(
            Basis.TABLE,
            Identity(Origin.TABLE, folder, format=log.format),
            [],
            own_name(folder) or root_name,
            log=log,
        )
        for folder, log in usable.items()
    }
    unassigned, left, listed = [], [], set()
    damaged: dict[str, list[File]] = {}
    last_folder, table, in_log = None, None, None
    for reading in readings:
        entry, failure = reading.entry, reading.failure
        above = entry.path.rpartition("/")[0]
        if above != last_folder:
            last_folder, table, in_log = above, _nearest(above, usable), _nearest(above, log_folders)
        if entry.path in live:
            listed.add(entry.path)
            folder, live_file = live[entry.path]
            file = _member(reading, usable[folder], live_file)
            if failure and failure.kind in (FailureKind.FILTERED, FailureKind.UNREADABLE):
                unassigned.append(file.unassigned(failure.kind, failure.reason))
                if failure.kind is FailureKind.UNREADABLE:
                    damaged.setdefault(folder, []).append(file)
            else:
                drafts[folder].files.append(file)
        elif failure and failure.kind is FailureKind.FILTERED:
            left.append(reading)
        elif in_log:
            reason = f"in the log of the {FORMATS[in_log.format].title} table"
            unassigned.append(Unassigned(entry.path, FailureKind.HOUSEKEEPING, reason, entry.size))
        elif table and _is_table_file(reading):
            reason = f"not in the current version of the {FORMATS[table.format].title} table"
            unassigned.append(Unassigned(entry.path, FailureKind.HOUSEKEEPING, reason, entry.size))
        else:
            left.append(reading)

    result = []
    for folder, draft in drafts.items():
        draft.damaged = tuple(damaged.get(folder, ()))
        paths = [file.path for file in usable[folder].files]
        if absent := [path for path in paths if path not in listed]:
            message = (
                f"The log lists {counted(len(absent), 'file')} that the folder lacks: {some_of(absent)}."
            )
            draft.findings = (Finding(FindingKind.MISSING_PARTS, message, files=tuple(absent)),)
        # A table whose files are all filtered out was excluded as a whole.
        if draft.files or draft.damaged or len(absent) == len(paths):
            result.append(draft)
    return result, unassigned, left


def _nearest(folder: str, logs: dict[str, TableLog]) -> TableLog | None:
    while folder and folder not in logs:
        folder = folder.rpartition("/")[0]
    return logs.get(folder)


def _is_table_file(reading: Reading) -> bool:
    if reading.tables:
        return FORMATS[reading.tables[0].format].in_lakehouses
    return reading.entry.path.endswith(_DATA_SUFFIXES)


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


def report_unusable_logs(logs: Iterable[TableLog], drafts: list[Draft]) -> list[Finding]:
    """Adds a finding to the datasets that took the files instead. Returns those that fit no dataset."""
    unusable = {log.folder: log for log in logs if log.schema is None}
    unreported = dict(unusable)
    for draft in drafts if unusable else ():
        if draft.basis is not Basis.TABLE and (log := _nearest(draft.files[0].folder.path, unusable)):
            draft.findings += (_unusable(log),)
            unreported.pop(log.folder, None)
    return [_unusable(log) for _, log in sorted(unreported.items())]


def _unusable(log: TableLog) -> Finding:
    message = (
        f"The {FORMATS[log.format].title} log in {log.log_folder} can't be used ({log.problem}), "
        "so replaced files may be counted."
    )
    return Finding(FindingKind.UNUSABLE_LOG, message, topic=log.log_folder)
