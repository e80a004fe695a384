"""Looks through a whole catalog for columns with personal data."""

from collections.abc import Generator
from contextlib import closing

from catalog_gui.content.figures import Unread
from catalog_gui.content.rows.members import Lake
from catalog_gui.content.rows.stream import DatasetRows, spread
from catalog_gui.content.sensitive.columns import ValueSamples, suspicions
from catalog_gui.content.sensitive.tags import Proposal, is_tagged
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import walk_fields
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
        members = _telling_members(dataset)
        rows = DatasetRows(lake, dataset, members, rows_per_member=_ROWS_OF_A_FILE)
        samples = ValueSamples()
        with closing(rows.chunks()) as chunks:
            for chunk in chunks:
                yield Progress("Checking", done, len(catalog.datasets), "datasets")
                for column, array in zip(chunk.columns, chunk.arrays, strict=True) if chunk else ():
                    samples.add(column.field, array)
        unread += rows.unread
        fields = dict(walk_fields(dataset.fields))
        for path, suspicion in suspicions(samples.by_field).items():
            if path in fields and is_tagged(fields[path]):
                already_tagged += 1
            elif path in fields:
                proposals.append(Proposal(dataset.id, dataset.name, path, suspicion))
    return Sweep(
        proposals=tuple(proposals),
        datasets=len(catalog.datasets),
        already_tagged=already_tagged,
        unread=tuple(unread),
    )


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
