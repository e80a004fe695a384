"""Reads the logs in a listing that say which files are current."""

from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import wait
from functools import partial

from catalog_gui.formats.faults import failing_clearly
from catalog_gui.lakehouse.logs import TableFiles, find_tables, read_log
from catalog_gui.model.errors import Unreadable, UserError, log_fault
from catalog_gui.model.files import Reading, lies_in
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.progress import Progress
from catalog_gui.scanning.dispatch import Dispatcher
from catalog_gui.scanning.filters import EXCLUDED
from catalog_gui.sources.source import Source

_SECONDS_FOR_A_LOG = 900
_SECONDS_BETWEEN_UPDATES = 0.1


def read_logs(
    source: Source, readings: Mapping[str, Reading], previous: Inventory, dispatcher: Dispatcher
) -> Generator[Progress, None, tuple[TableLog, ...]]:
    tables = _tables_among(readings.values())
    logs: dict[TableFiles, TableLog | None] = {**_unchanged_logs(tables, previous)}
    futures = {
        table: dispatcher.pool.submit(partial(_read_in_worker, source, table), _SECONDS_FOR_A_LOG)
        for table in tables
        if table not in logs
    }
    for table, future in futures.items():
        while not wait([future], timeout=_SECONDS_BETWEEN_UPDATES).done:
            yield Progress("Reading table logs", len(logs), len(tables), "datasets")
        if isinstance(crashed := future.exception(), UserError):
            raise crashed
        outcome = Unreadable("reading it crashed or passed the time limit") if crashed else future.result()
        if isinstance(outcome, Unreadable):
            log_fault(outcome)
            outcome = table.unusable(outcome.failure.reason)
        logs[table] = outcome
    filtered = {path for path, reading in readings.items() if reading.is_filtered} if logs else set()
    wanted = (log for log in logs.values() if log and not _wholly_filtered(log, filtered))
    return tuple(sorted(wanted, key=lambda log: log.folder))


def _read_in_worker(source: Source, table: TableFiles) -> TableLog | Unreadable | None:
    try:
        with failing_clearly():
            return read_log(source, table)
    except Unreadable as error:
        return error


def _tables_among(readings: Iterable[Reading]) -> list[TableFiles]:
    return find_tables(
        [each.entry for file in readings for each in file.members or (file,) if each.failure != EXCLUDED]
    )


def _unchanged_logs(tables: list[TableFiles], previous: Inventory) -> dict[TableFiles, TableLog]:
    # A log's own files are always marked for retry, so its data files tell whether it is out of date.
    settled = {old.entry.path for old in previous.readings if not old.retry} if previous.logs else set()
    usable = {log.log_folder: log for log in previous.logs if any(file.path in settled for file in log.files)}
    if not (usable and tables):
        return {}
    before = set(_tables_among(previous.readings))
    return {
        table: usable[table.log_folder] for table in tables if table.log_folder in usable and table in before
    }


def _wholly_filtered(log: TableLog, filtered: set[str]) -> bool:
    """A table is then excluded as a whole. A mere list of files must still keep the others out."""
    return bool(log.schema and log.files) and all(lies_in(file.path, filtered) for file in log.files)
