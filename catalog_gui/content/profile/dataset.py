"""Statistics of each column of a dataset."""

from collections.abc import Generator, Mapping
from contextlib import closing

from catalog_gui.content.profile.column import ColumnTally
from catalog_gui.content.profile.counting import SpillFile
from catalog_gui.content.profile.figures import ColumnProfile, Profile
from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.columns import RowColumn
from catalog_gui.content.rows.stream import Chunk, DatasetRows
from catalog_gui.content.sensitive.columns import ValueSamples, suspicions
from catalog_gui.content.sensitive.tags import Suspicion, secret_suspicion
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldPath
from catalog_gui.model.types import NESTED

COUNTS_HELD = 128 * 2**20  # Bytes of values and counts in memory; the rest waits on disk.


class Tallies:
    def __init__(self, suspected: Mapping[FieldPath, Suspicion] | None = None) -> None:
        """`suspected` is for a caller that looks for personal data itself, and fills it in time."""
        self.suspected = suspected
        self.spill_file = SpillFile()
        self.restart()

    def restart(self) -> None:
        self.spill_file.close()
        self.rows = 0
        self.by_column: dict[RowColumn, ColumnTally] = {}
        self.samples = ValueSamples()

    def add(self, chunk: Chunk) -> None:
        self.rows += chunk.rows
        for column, array in zip(chunk.columns, chunk.arrays, strict=True):
            self.of(column).add(array)
            if self.suspected is None:
                self.samples.add(column.field, array)
        counts = sorted(
            (tally.counts for tally in self.by_column.values()), key=lambda count: count.bytes_held
        )
        held = sum(count.bytes_held for count in counts)
        # Sorting needs a few times the size of what it sorts, so no one column may hold all.
        while counts and (held > COUNTS_HELD or counts[-1].bytes_held > COUNTS_HELD / 4):
            held -= counts[-1].bytes_held
            counts.pop().spill()

    def of(self, column: RowColumn) -> ColumnTally:
        if column not in self.by_column:
            self.by_column[column] = ColumnTally(
                column.type, self.spill_file, nested=column.field.type in NESTED
            )
        return self.by_column[column]

    def profile(
        self, rows: DatasetRows, all_files: int, *, sampled: bool
    ) -> Generator[Progress, None, Profile]:
        columns = yield from _columns(rows, self)
        account = rows.account()
        return Profile(
            rows=self.rows,
            files=rows.request.file_count - len({unread.path for unread in account.unread}),
            all_files=all_files,
            sampled=sampled or rows.cut_short,
            account=account,
            masked_in_catalog=rows.request.masked,
            columns=tuple(columns),
        )


def profile_rows(request: RowRequest, all_files: int, *, sampled: bool) -> Generator[Progress, None, Profile]:
    rows, tallies = DatasetRows(request), Tallies()
    with closing(tallies.spill_file):
        try:
            yield from rows.feed(tallies, "Profiling")
            if not tallies.rows:
                if unread := rows.account().unread:
                    raise UserError(unread[0].sentence)
                rows.settle_unread_columns()
            return (yield from tallies.profile(rows, all_files, sampled=sampled))
        except OSError as error:
            raise UserError(
                f"Counting distinct values needs room in the temporary folder ({error.strerror}); "
                "free some, or profile a sample."
            ) from error


def _columns(rows: DatasetRows, tallies: Tallies) -> Generator[Progress, None, list[ColumnProfile]]:
    suspected: dict[FieldPath, Suspicion] = {}
    for path, suspicion in (tallies.suspected or suspicions(tallies.samples.by_field)).items():
        suspected.setdefault(path[:1], suspicion)
    columns, profiles = rows.columns.in_order(), []
    for done, column in enumerate(columns):
        step = Progress("Counting", done, len(columns), "columns")
        yield step
        figures = yield from tallies.of(column).figures(step)
        del tallies.by_column[column]  # Makes room for merging the next.
        field = column.field
        scanned = field.type if column.origin == "field" else None
        profiles.append(
            ColumnProfile(
                field.name,
                column.found_type,
                scanned,
                column.outgrew_scan,
                figures,
                secret_suspicion(field, by_values=column.holds_secrets) or suspected.get((field.name,)),
                column.masked,
            )
        )
    return profiles
