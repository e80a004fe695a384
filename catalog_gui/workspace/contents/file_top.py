"""Looking at the top of a file, and saying where the header of its series is."""

from collections.abc import Generator
from functools import partial

from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.preview.top import FileTop, RowsInDoubt, read_top
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.detection.questions.reading import laid_out_like, read_as
from catalog_gui.detection.schemas.compare import FieldIndex
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.doubt import Choice
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Placement, Settings
from catalog_gui.sources.source import Source


def file_top(
    source: Source, dataset: Dataset, member: Member, doubt: RowsInDoubt | None
) -> Generator[Progress, None, FileTop]:
    table = member.table
    assert table is not None
    # This file may spell a tagged column otherwise, or have no names at all.
    tagged = masked_names(dataset.fields)
    places = FieldIndex(dataset.fields).places(table.schema)
    masked = {
        field.name
        for field, place in zip(table.schema.fields, places, strict=True)
        if tagged and (place is None or dataset.fields[place].name in tagged)
    }
    return WORKERS.run(partial(read_top, source, member.entry, table, masked, doubt))


def with_header(catalog: Catalog, dataset: Dataset, member: Member, header: range) -> Settings:
    """For all files that are laid out like this one. An empty range says where the data starts."""
    members = laid_out_like(member, dataset)
    sheets = {each.table.sheet for each in members if each.table and each.table.sheet}
    placement = Placement(header.start, bool(header), len(header))
    if sheets:
        choice = Choice.of("", tables=dict.fromkeys(sorted(sheets), placement))
    else:
        choice = Choice.of("", skip_rows=header.start, header=bool(header), header_rows=len(header))
    return read_as(catalog.settings, choice, members, dataset, catalog)
