"""What a steward does with a dataset's rows: look, profile, find personal data, extract."""

from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from catalog_gui.content import jobs
from catalog_gui.content.account import Account
from catalog_gui.content.engine.table import HeldTable
from catalog_gui.content.loaded_tables import load
from catalog_gui.content.preview.grid import Found, GridQuery
from catalog_gui.content.profile.figures import FilesRead, Profile
from catalog_gui.content.request import RowRequest, expected_rows, request_for, spread_with_rows
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.notes import FOUND, NoteEdit
from catalog_gui.model.period import BEFORE_ALL
from catalog_gui.model.progress import Progress
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.paths.date_filter import holds_date
from catalog_gui.workspace.kept_profiles import kept_profile
from catalog_gui.workspace.outputs import writing_output
from catalog_gui.workspace.workspace import Workspace

SMALL_SIZE, _FEW_FILES, _FEW_CELLS, _FEW_COLUMNS = 20 * 10**6, 500, 5 * 10**6, 1000
_FILES_OF_A_SAMPLE = 50
_MOST_FILES_OF_A_SMALL_DATASET = 1000  # Past this, opening them all is slow however few rows they hold.
_QUESTIONS_ON_ROWS = ("reading", "version")  # Other kinds are about what belongs together.


class Extracted(Value, frozen=True):
    rows: int
    files: int
    account: Account

    def summary(self, path: Path) -> str:
        return f"Wrote {counted(self.rows, 'row')} of {counted(self.files, 'file')} to {path.name}."


def preview_request(
    workspace: Workspace, dataset: Dataset, member: Member | None = None, *, unmask: bool = False
) -> RowRequest:
    """Of a whole dataset, with the columns that the paths of several files give; or of one member."""
    members = _oldest_first(dataset.current_members) if member is None else (member,)
    account = _known_of(workspace, dataset, members)
    if member is not None:
        account = Account(questions=account.questions)
    return request_for(workspace, dataset, members, account, from_paths=len(members) > 1, unmask=unmask)


def whole_table(
    workspace: Workspace, dataset: Dataset, *, unmask: bool = False, with_masked: bool = False
) -> Generator[Progress, None, HeldTable]:
    """All current rows, with the columns that their paths give. It is read only if it isn't loaded yet."""
    request = _table_request(workspace, dataset, unmask)
    return workspace.tables.whole(workspace.catalog, dataset, request, with_masked=with_masked)


def first_rows(
    workspace: Workspace, dataset: Dataset, count: int, *, unmask: bool = False
) -> Generator[Progress, None, HeldTable]:
    """The start of `whole_table`."""
    return load(workspace.catalog, _table_request(workspace, dataset, unmask), most_rows=count)


def _table_request(workspace: Workspace, dataset: Dataset, unmask: bool) -> RowRequest:
    members = _oldest_first(dataset.current_members)
    account = _known_of(workspace, dataset, members)
    return request_for(workspace, dataset, members, account, from_paths=True, unmask=unmask)


def is_cheap_to_load(
    workspace: Workspace, dataset: Dataset, member: Member | None = None, *, unmask: bool = False
) -> bool:
    """Whether all rows come within about a second, so that nobody need be asked."""
    members = (member,) if member else dataset.current_members
    if member is None and workspace.tables.has(dataset, unmask=unmask):
        return True
    if len(members) > _FEW_FILES:
        return False
    cells = (expected_rows(members) or 0) * len(dataset.fields)
    return sum(each.entry.size for each in members) <= SMALL_SIZE and cells <= _FEW_CELLS


def cheap_profiles(workspace: Workspace, dataset: Dataset) -> tuple[bool, bool]:
    """Whether an exact one is cheap, and whether a sample is."""
    if len(dataset.fields) > _FEW_COLUMNS:
        return False, False
    return is_cheap_to_load(workspace, dataset), _is_cheap_to_sample(workspace, dataset)


def _is_cheap_to_sample(workspace: Workspace, dataset: Dataset) -> bool:
    """Whether the start of a few files can be had without a network, an archive or a whole workbook."""
    is_streamed = not FORMATS[dataset.format].read_whole
    is_local = not workspace.catalog.root_of(dataset).location.is_remote
    return is_streamed and is_local and not any(each.entry.in_archive for each in dataset.current_members)


def arrange(held: HeldTable, query: GridQuery) -> Generator[Progress, None, Found]:
    return jobs.WORKERS.run(partial(jobs.arrange, held, query))


def profile(
    workspace: Workspace, dataset: Dataset, sample: int | None = None, *, unmask: bool = False
) -> Generator[Progress, None, Profile]:
    """Over all rows, or over at most `sample` of them, from files across the dataset."""
    current = dataset.current_members
    members: Sequence[Member] = current
    rows_per_member = None
    if sample is not None and not _is_within(members, sample):
        members = spread_with_rows(members, min(sample, _FILES_OF_A_SAMPLE))
        rows_per_member = sample // max(1, len(members))
    if rows_per_member is None:
        held = yield from whole_table(workspace, dataset, unmask=unmask, with_masked=True)
    else:
        account = _known_of(workspace, dataset, current)
        request = request_for(
            workspace, dataset, members, account, rows_per_member=rows_per_member, unmask=unmask
        )
        held = yield from load(workspace.catalog, request, with_masked=True)
    files, all_files = (len({member.entry.path for member in each}) for each in (members, current))
    files_read = FilesRead(files, all_files, len(members) < len(current))
    return (yield from jobs.WORKERS.run(partial(jobs.profile, held, files_read), Progress("Counting")))


def studied_profile(workspace: Workspace, dataset: Dataset) -> Profile | None:
    """The one that a study kept, if the files are still as they were."""
    kept = kept_profile(workspace.cache, workspace.study_overlay, dataset)
    if kept is None:
        return None
    known = _known_of(workspace, dataset, dataset.current_members)
    account = replace(kept.account, unscanned=known.unscanned, copies=known.copies, questions=known.questions)
    return replace(kept, account=account)


def type_corrections(workspace: Workspace, dataset: Dataset, result: Profile) -> list[NoteEdit]:
    """For the columns whose rows don't fit the type that a sample gave. The steward's own word stands."""
    if not result.exact or dataset.found_fields is not None or not dataset.is_typed_by_sample:
        return []
    decided = {
        note.field for note in workspace.catalog.notes if note.subject == dataset.id and note.key == "type"
    }
    return [
        NoteEdit(dataset.id, (column.name,), "type", column.type.value)
        for column in result.columns
        if column.outgrew_scan and (column.name,) not in decided
    ]


def late_column(
    workspace: Workspace, dataset: Dataset, name: str
) -> Generator[Progress, None, NoteEdit | None]:
    """The note that gives a dataset a column which the scan's sample missed, if the rows have that one."""
    if dataset.withheld or not dataset.is_typed_by_sample:
        return None
    request = request_for(workspace, dataset, dataset.members)
    found = yield from jobs.WORKERS.run(partial(jobs.find_column, request, name))
    return NoteEdit(dataset.id, (found.name,), FOUND, found.type.value) if found else None


def require_extract_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".parquet", ".csv"):
        raise WrongCall(f"{path.name} must end in .parquet or .csv, which says what to write.")


def extract(
    workspace: Workspace,
    dataset: Dataset,
    path: Path,
    date: str | None = None,
    *,
    unmask: bool = False,
    verbatim: bool = False,
) -> Generator[Progress, None, Extracted]:
    """All current rows, or those of the files whose paths hold a date (`2025-01-02`) or an hour.

    Nothing is at `path` until all rows are.
    """
    require_extract_suffix(path)
    members = dataset.current_members
    if date is not None:
        dated = [member for member in dataset.members if holds_date(member.entry.path, date)]
        paths = {member.entry.path for member in dated}
        members = tuple(member for member in dated if member.copy_of not in paths)
    account = _known_of(workspace, dataset, members, date)
    if date is not None and not members:
        cause = (
            f"{account.unscanned[0]} can't be read"
            if account.unscanned
            else "none of its paths holds that date"
        )
        raise UserError(f"{dataset.name} has no rows for {date}: {cause}.")
    request = request_for(workspace, dataset, _oldest_first(members), account, from_paths=True, unmask=unmask)
    with writing_output(workspace.catalog, workspace.catalog_file, path) as temporary:
        job = partial(
            jobs.extract, request, temporary, as_csv=path.suffix.lower() == ".csv", verbatim=verbatim
        )
        rows, account = yield from jobs.WORKERS.run(job)
    return Extracted(rows, request.file_count, account)


def _known_of(
    workspace: Workspace, dataset: Dataset, members: Sequence[Member], date: str | None = None
) -> Account:
    """What the catalog has to say of these members' rows."""
    paths = {member.entry.path for member in members}
    copies = (each.entry.path for each in dataset.members if each.copy_of in paths)
    questions = workspace.catalog.questions_on(dataset)
    return Account(
        unscanned=tuple(
            file for file in workspace.unreadable_files(dataset) if date is None or holds_date(file, date)
        ),
        copies=tuple(dict.fromkeys(copies)),
        questions=tuple(
            replace(each, files=(), if_yes=()) for each in questions if each.kind in _QUESTIONS_ON_ROWS
        ),
    )


def _oldest_first(members: Sequence[Member]) -> Sequence[Member]:
    """By path, April comes before March. An archive's members stay together, to be read in one pass."""
    if any(member.entry.in_archive for member in members):
        return members
    return sorted(members, key=lambda member: member.period or BEFORE_ALL)


def _is_within(members: Sequence[Member], rows: int) -> bool:
    counts = [member.table.row_count if member.table else 0 for member in members]
    return (
        None not in counts
        and sum(filter(None, counts)) <= rows
        and len(members) <= _MOST_FILES_OF_A_SMALL_DATASET
    )
