"""Answers a question in SQL, with every dataset as a table."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from catalog_gui.content import jobs
from catalog_gui.content.account import Account, Remark
from catalog_gui.content.engine.statement import Statement, statement_of
from catalog_gui.content.engine.table import HeldTable, lies_under
from catalog_gui.content.loaded_tables import new_file, root_addresses
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.content.workers.outside import OutOfMemory
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import counted
from catalog_gui.study.personal_data.register import sensitive_tags
from catalog_gui.workspace.contents.rows import (
    first_rows,
    is_cheap_to_load,
    require_extract_suffix,
    whole_table,
)
from catalog_gui.workspace.outputs import writing_output
from catalog_gui.workspace.workspace import Workspace

_SMALLEST_WORTH_SPILLING = 30 * 10**6  # Bytes of tables. With less, only a runaway query needs the disk.
_FEWEST_FIRST_ROWS = 1000  # Enough to show the types, and the secrets.


@dataclass(frozen=True, slots=True)
class QueryResult:
    held: HeldTable
    accounts: dict[str, Account]  # By the tables' names.
    has_masks: bool  # Whether they hold or were lifted.
    masks: dict[str, frozenset[str]]  # The catalog's at the time, by dataset.

    @property
    def exact(self) -> bool:
        return all(account.exact for account in self.accounts.values())

    def may_leak(self, catalog: Catalog) -> bool:
        """Whether a column of its tables was masked since."""
        used = (each for each in catalog.datasets if each.id in self.masks)
        return any(masked_names(each.fields) - self.masks[each.id] for each in used)

    def remarks(self) -> list[Remark]:
        remarks = (
            Remark(
                f"{name}: " * (len(self.accounts) > 1) + each.brief, f"{name}: {each.sentence}", each.warns
            )
            for name, account in self.accounts.items()
            for each in account.remarks()
        )
        return sorted(remarks, key=lambda remark: not remark.warns)


def run_query(
    workspace: Workspace, sql: str, *, unmask: bool = False
) -> Generator[Progress, None, QueryResult]:
    statement = yield from jobs.WORKERS.run(partial(statement_of, sql))
    datasets: dict[str, Dataset] = {}
    for name in statement.tables:
        try:
            dataset = workspace.dataset_named(name)
        except UserError:
            if name.lower() in statement.defined:
                continue
            raise
        twin = next((other for other in datasets if other.lower() == name.lower()), name)
        if datasets.setdefault(twin, dataset) is not dataset:
            raise UserError(f"SQL can't tell {twin} from {name}; name one of them by its id.")
    tables = {}
    for name, dataset in datasets.items():
        tables[name] = yield from _table_for(statement, workspace, dataset, unmask=unmask)
    has_masks = any(held.table.masked for held in tables.values())
    is_sensitive = (unmask and has_masks) or any(
        path[0] not in tables[name].table.masked for name in tables for path in sensitive_tags(datasets[name])
    )
    is_large = sum(held.table.size for held in tables.values()) >= _SMALLEST_WORTH_SPILLING
    out = new_file(workspace.catalog)
    jobs.WORKERS.make_room()
    with _spill_folder(workspace, wanted=is_large and not is_sensitive) as spill:
        try:
            table = yield from jobs.WORKERS.run(partial(jobs.query, statement, tables, out, spill))
        except OutOfMemory:
            cause = ", as sensitive values may not wait on disk" if is_large and is_sensitive else ""
            raise UserError(
                f"The query needs more memory than it may take{cause}; filter sooner, or take fewer columns."
            ) from None
    accounts = {
        name: replace(
            held.table.account,
            masked=tuple(each.field.shown_name for each in held.table.columns if each.masked and not unmask),
        )
        for name, held in tables.items()
    }
    masks = {dataset.id: masked_names(dataset.fields) for dataset in datasets.values()}
    return QueryResult(HeldTable(out, table), accounts, has_masks, masks)


def _table_for(
    statement: Statement, workspace: Workspace, dataset: Dataset, *, unmask: bool
) -> Generator[Progress, None, HeldTable]:
    if statement.first_rows is not None and not is_cheap_to_load(workspace, dataset, unmask=unmask):
        count = max(statement.first_rows, _FEWEST_FIRST_ROWS)
        held = yield from first_rows(workspace, dataset, count, unmask=unmask)
        if statement.columns <= {each.field.shown_name.lower() for each in held.table.columns}:
            return held
    return (yield from whole_table(workspace, dataset, unmask=unmask))


def save_result(
    workspace: Workspace, result: QueryResult, path: Path, *, verbatim: bool = False
) -> Generator[Progress, None, Sequence[str]]:
    """Returns what to tell of it. Nothing is at `path` until all rows are."""
    require_extract_suffix(path)
    with writing_output(workspace.catalog, workspace.catalog_file, path) as temporary:
        as_csv = path.suffix.lower() == ".csv"
        defused = yield from jobs.WORKERS.run(
            partial(jobs.save, result.held, temporary, as_csv=as_csv, verbatim=verbatim)
        )
    summary = f"Wrote {counted(result.held.table.rows, 'row')} to {path.name}."
    return [summary, *(remark.sentence for remark in Account(defused=defused).remarks())]


@contextmanager
def _spill_folder(workspace: Workspace, *, wanted: bool) -> Iterator[Path | None]:
    """The engine's files have names, so they go where the cache's rules hold, and never under a root."""
    if not wanted or lies_under(workspace.cache.home, root_addresses(workspace.catalog)):
        yield None
        return
    workspace.cache.drop_abandoned()
    with workspace.cache.for_a_while() as cache:
        with suppress(OSError):
            cache.make_folder()
        yield cache.folder if cache.folder.is_dir() else None
