"""`files_per_folder`: read the two ends of each series in a folder, and assume the rest."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from catalog_gui.model.files import FileEntry, Reading
from catalog_gui.model.period import BEFORE_ALL, Period
from catalog_gui.paths.partitions import period_of
from catalog_gui.paths.shapes import shape_of
from catalog_gui.paths.tokens import file_name
from catalog_gui.scanning.filters import named_as_archive


@dataclass(frozen=True, slots=True)
class SeriesSample:
    oldest: list[FileEntry]
    between: list[FileEntry]
    newest: list[FileEntry]

    def assumed(self, readings: Mapping[str, Reading]) -> list[Reading] | None:
        """Readings for the files between the ends, or None if neither end gave a table."""
        nearest_first = (readings[entry.path] for entry in (*reversed(self.oldest), *self.newest))
        model = next((reading for reading in nearest_first if reading.tables), None)
        if model is None:
            return None
        unknown = tuple(
            replace(each, row_count=None, row_estimate=None, assumed=True) for each in model.tables
        )
        rows = [table.row_count or table.row_estimate for table in model.tables]
        return [
            Reading(
                entry,
                tuple(
                    replace(table, row_estimate=round(count * entry.size / model.entry.size))
                    if count
                    else table
                    for table, count in zip(unknown, rows, strict=True)
                ),
                retry=True,
            )
            for entry in self.between
        ]


def sample_series(entries: Iterable[FileEntry], limit: int) -> list[SeriesSample]:
    series: dict[Hashable, list[FileEntry]] = {}
    for entry in entries:
        folder, _, name = entry.path.rpartition("/")
        # An archive's members can't be assumed, and a shape says nothing of the format.
        key = entry.path if named_as_archive(name) else (folder, shape_of(entry.path), _suffixes(name))
        series.setdefault(key, []).append(entry)
    return [_ends_of(sorted(files, key=_age), limit) for files in series.values()]


def _ends_of(files: list[FileEntry], limit: int) -> SeriesSample:
    first_skipped = limit // 2
    first_newest = max(first_skipped, len(files) - (limit - first_skipped))
    return SeriesSample(files[:first_skipped], files[first_skipped:first_newest], files[first_newest:])


def _suffixes(name: str) -> tuple[str, ...]:
    return tuple(suffix.lower() for suffix in name.split(".")[1:] if suffix.isalpha())


def _age(entry: FileEntry) -> tuple[Period, str]:
    """By the name's date, then its numbers: a copied lake's times of change say nothing."""
    period = period_of(entry.name, file_name(entry.name))
    return period or BEFORE_ALL, re.sub(r"\d+", lambda number: number[0].zfill(20), entry.name)
