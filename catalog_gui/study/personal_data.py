"""Looks through a whole catalog for columns with personal data."""

from collections.abc import Generator
from contextlib import closing
from functools import partial

from catalog_gui.content.account import Unread
from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.request import Lake, RowRequest, request_for, spread
from catalog_gui.content.sensitive.tags import Proposal, Suspicion, is_tagged, secret_suspicion
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldPath, FieldType, walk_fields
from catalog_gui.model.value import Value

_FILES_SPREAD = 4
_ROWS_OF_A_FILE = 500


class Sweep(Value, frozen=True, kw_only=True):
    proposals: tuple[Proposal, ...]
    datasets: int
    already_tagged: int
    unread: tuple[Unread, ...]


def sweep(lake: Lake, catalog: Catalog) -> Generator[Progress, None, Sweep]:
    proposals: list[Proposal] = []
    unread: list[Unread] = []
    already_tagged = 0
    for done, dataset in enumerate(catalog.datasets):
        if dataset.withheld:
            unread.append(Unread(dataset.name, dataset.withheld))
            continue
        request = request_for(lake, dataset, _telling_members(dataset), rows_per_member=_ROWS_OF_A_FILE)
        step = Progress("Checking", done, len(catalog.datasets), "datasets")
        found, failed = yield from WORKERS.run(partial(_suspicions_in, request, step), step)
        unread += failed
        fields = dict(walk_fields(dataset.fields))
        for path, (suspicion, type) in found.items():
            if path in fields and is_tagged(fields[path]):
                already_tagged += 1
            else:
                found_as = None if path in fields else type
                proposals.append(Proposal(dataset.id, dataset.name, path, suspicion, found_as))
    return Sweep(
        proposals=tuple(proposals),
        datasets=len(catalog.datasets),
        already_tagged=already_tagged,
        unread=tuple(unread),
    )


def _suspicions_in(
    request: RowRequest, step: Progress
) -> Generator[Progress, None, tuple[dict[FieldPath, tuple[Suspicion, FieldType]], tuple[Unread, ...]]]:
    """Each with the type of its column."""
    from catalog_gui.content.rows.stream import DatasetRows
    from catalog_gui.content.sensitive.columns import ValueSamples, suspicions

    rows, samples = DatasetRows(request), ValueSamples()
    with closing(rows.chunks()) as chunks:
        for chunk in chunks:
            yield step
            for column, array in zip(chunk.columns, chunk.arrays, strict=True) if chunk else ():
                samples.add(column.field, array)
    found = suspicions(samples.by_field)
    for column in rows.columns.in_order():
        if secret := secret_suspicion(column.field, by_values=column.holds_secrets):
            found[column.field.name,] = secret
    types = {column.field.name: column.found_type for column in rows.columns.in_order()}
    return {path: (suspicion, types[path[0]]) for path, suspicion in found.items()}, rows.account().unread


def _telling_members(dataset: Dataset) -> list[Member]:
    """A few from across the series, and one for each column that only some files have.

    Old snapshots count too: what they hold is still on the disk.
    """
    chosen = list(spread(dataset.members, _FILES_SPREAD))
    names = {field.name for member in chosen if member.table for field in member.table.schema.fields}
    by_schema = {
        member.table.schema: member
        for member in dataset.members
        if member.table and member.table.row_count != 0
    }
    for schema, member in by_schema.items():
        if new := {field.name for field in schema.fields} - names:
            names |= new
            chosen.append(member)
    return chosen
