"""What a steward does with a dataset's rows: look, profile, find personal data, extract."""

from collections.abc import Generator, Sequence
from pathlib import Path

from msgspec.structs import replace

from catalog_gui.content import extract as extracting
from catalog_gui.content.figures import Profile
from catalog_gui.content.profile import dataset as profiling
from catalog_gui.content.rows.stream import DatasetRows, spread
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import UserError
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.progress import Progress
from catalog_gui.paths.date_filter import holds_date
from catalog_gui.workspace.outputs import sparing_the_root
from catalog_gui.workspace.workspace import Workspace

_FILES_OF_A_SAMPLE = 50


def preview_rows(workspace: Workspace, dataset: Dataset, member: Member | None = None) -> DatasetRows:
    """Of a whole dataset, with the columns that the paths of several files give; or of one member."""
    members = _oldest_first(dataset.current_members) if member is None else (member,)
    return DatasetRows(workspace, dataset, members, from_paths=len(members) > 1)


def profile(
    workspace: Workspace, dataset: Dataset, sample: int | None = None
) -> Generator[Progress, None, Profile]:
    """Over all rows, or over at most `sample` of them, from files across the dataset."""
    members: Sequence[Member] = dataset.current_members
    rows_per_member = None
    if sample is not None and not _is_within(members, sample):
        members = spread(members, min(sample, _FILES_OF_A_SAMPLE))
        rows_per_member = sample // max(1, len(members))
    rows = DatasetRows(workspace, dataset, members, rows_per_member=rows_per_member)
    return (yield from profiling.profile(rows))


def type_corrections(workspace: Workspace, dataset: Dataset, result: Profile) -> list[NoteEdit]:
    """For the columns whose rows don't fit the type that a sample gave. The steward's own word stands."""
    if (
        not result.exact
        or dataset.found_fields is not None
        or not (dataset.sampled or dataset.unopened_files)
    ):
        return []
    decided = {
        note.field for note in workspace.catalog.notes if note.subject == dataset.id and note.key == "type"
    }
    return [
        NoteEdit(dataset.id, (column.name,), "type", column.type.value)
        for column in result.columns
        if column.outgrew_scan and (column.name,) not in decided
    ]


def extract(
    workspace: Workspace, dataset: Dataset, path: Path, date: str | None = None
) -> Generator[Progress, None, extracting.Extracted]:
    """All current rows, or those of the files whose paths hold a date (`2025-01-02`) or an hour."""
    extracting.require_known_suffix(path)
    members = dataset.current_members
    left_out = workspace.unreadable_files(dataset)
    if date is not None:
        members = tuple(member for member in dataset.members if holds_date(member.entry.path, date))
        left_out = tuple(file for file in left_out if holds_date(file, date))
        if not members:
            cause = f"{left_out[0]} can't be read" if left_out else "none of its paths holds that date"
            raise UserError(f"{dataset.name} has no rows for {date}: {cause}.")
    rows = DatasetRows(workspace, dataset, _oldest_first(members), from_paths=True, stop_at_unreadable=True)
    with sparing_the_root(workspace.catalog, workspace.catalog_file, path):
        return replace((yield from extracting.extract(rows, path)), left_out=left_out)


def _oldest_first(members: Sequence[Member]) -> Sequence[Member]:
    """By path, April comes before March. An archive's members stay together, to be read in one pass."""
    if any(member.entry.in_archive for member in members):
        return members
    return sorted(members, key=lambda member: member.period or "")


def _is_within(members: Sequence[Member], rows: int) -> bool:
    counts = [member.table.row_count if member.table else 0 for member in members]
    return (
        None not in counts and sum(filter(None, counts)) <= rows and len(members) <= 20 * _FILES_OF_A_SAMPLE
    )
