"""Replays the logs of the Delta and Iceberg tables in a listing."""

from collections.abc import Generator, Mapping
from concurrent.futures import wait
from functools import partial

from catalog_gui.lakehouse.logs import TableFiles, find_tables, read_log
from catalog_gui.model.files import Reading
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.progress import Progress
from catalog_gui.scanning.dispatch import Dispatcher
from catalog_gui.scanning.filters import EXCLUDED
from catalog_gui.sources.source import Source

_SECONDS_FOR_A_LOG = 900


def read_logs(
    source: Source, readings: Mapping[str, Reading], previous: Inventory, dispatcher: Dispatcher
) -> Generator[Progress, None, tuple[TableLog, ...]]:
    tables = find_tables([each.entry for each in readings.values() if each.failure is not EXCLUDED])
    logs = _unchanged_logs(tables, previous)
    futures = {
        table: dispatcher.pool.submit(partial(read_log, source, table), _SECONDS_FOR_A_LOG)
        for table in tables
        if table not in logs
    }
    for table, future in futures.items():
        while not wait([future], timeout=0.1).done:
            yield Progress("Reading table logs", len(logs), len(tables), "datasets")
        if future.exception():
            problem = "reading it crashed or passed the time limit"
            logs[table] = TableLog(table.folder, table.format, table.log_folder, problem=problem)
        else:
            logs[table] = future.result()
    wanted = (log for log in logs.values() if not _wholly_filtered(log, readings))
    return tuple(sorted(wanted, key=lambda log: log.folder))


def _unchanged_logs(tables: list[TableFiles], previous: Inventory) -> dict[TableFiles, TableLog]:
    # A log's own files are always marked for retry, so its data files tell whether it is out of date.
    settled = {old.entry.path for old in previous.readings if not old.retry} if previous.logs else set()
    usable = {log.log_folder: log for log in previous.logs if any(file.path in settled for file in log.files)}
    if not (usable and tables):
        return {}
    before = {
        each.log_folder: set(each.entries) for each in find_tables([old.entry for old in previous.readings])
    }
    return {
        table: usable[table.log_folder]
        for table in tables
        if table.log_folder in usable and before.get(table.log_folder) == set(table.entries)
    }


def _wholly_filtered(log: TableLog, readings: Mapping[str, Reading]) -> bool:
    return bool(log.files) and all(
        file.path in readings and readings[file.path].is_filtered for file in log.files
    )
