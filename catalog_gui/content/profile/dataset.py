"""Statistics of each column of a loaded table."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pyarrow as pa

from catalog_gui.content.engine.storage import TableReader, reading
from catalog_gui.content.engine.table import HeldTable
from catalog_gui.content.profile.column import column_figures
from catalog_gui.content.profile.counting import ValueCounter
from catalog_gui.content.profile.figures import ColumnProfile, FilesRead, Profile
from catalog_gui.content.sensitive.columns import ValueSamples, suspicions
from catalog_gui.content.sensitive.tags import Suspicion, secret_suspicion
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldPath
from catalog_gui.model.types import NESTED


def profile_held(held: HeldTable, files_read: FilesRead) -> Generator[Progress, None, Profile]:
    with reading(held) as reader:
        return (yield from profile_of(reader, held.file.folder, files_read))


def profile_of(
    reader: TableReader,
    folder: Path,
    files_read: FilesRead,
    suspected: Mapping[FieldPath, Suspicion] | None = None,
) -> Generator[Progress, None, Profile]:
    """`suspected` is for a caller that has looked for personal data itself."""
    table = reader.table
    columns = {place: each for place, each in enumerate(table.columns) if not each.is_from_path}
    if suspected is None:
        samples = ValueSamples()
        for arrays in reader.each_chunk(list(columns)):
            yield Progress("Counting", 0, len(columns), "columns")
            for column, values in zip(columns.values(), arrays, strict=True):
                samples.add(column.field, values)
        suspected = suspicions(samples.by_field)
    by_name = {path[0]: suspicion for path, suspicion in reversed(list(suspected.items()))}

    def pieces(place: int) -> Iterator[pa.Array]:
        return (values for (values,) in reader.each_chunk([place]))

    profiles = []
    with ExitStack() as cleanup:
        counter = ValueCounter(folder, cleanup)
        for place, column in columns.items():
            field, step = column.field, Progress("Counting", place, len(columns), "columns")
            nested = field.type in NESTED or column.type in NESTED
            figures = yield from column_figures(
                partial(pieces, place), reader.kinds[place], counter, step, nested=nested
            )
            scanned = field.type if column.origin == "field" else None
            suspicion = secret_suspicion(field, by_values=column.holds_secrets) or by_name.get(field.name)
            profiles.append(
                ColumnProfile(
                    field.name, column.type, scanned, column.outgrew_scan, figures, suspicion, column.masked
                )
            )
    return Profile(
        rows=table.rows,
        files=files_read.files - len({unread.path for unread in table.account.unread}),
        all_files=files_read.all_files,
        sampled=files_read.sampled or table.cut_short,
        account=table.account,
        masked_in_catalog=table.masked_in_catalog,
        columns=tuple(profiles),
    )
