"""A hash of each row, whatever the order of the rows and of the columns."""

import hashlib
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.rows.stream import Chunk
from catalog_gui.detection.schemas.compare import loose_name
from catalog_gui.study.copies.results import NO_CEILING, RowHashes
from catalog_gui.study.hashing import Hashes, cell_hashes, mixed
from catalog_gui.study.watch import Watch

MOST_HASHES = 4_000_000  # 32 MB.
# What a program leaves in an empty cell when it saves a table in another format.
_SPELLED_NULLS = cell_hashes(pa.array(["null", "NULL"]))


class RowHasher:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._kept: list[Hashes] = [np.empty(0, np.uint64)]
        self._total, self._ceiling = 0, NO_CEILING
        self._total_by_place = 0

    def add(self, chunk: Chunk) -> None:
        # A missing value adds nothing, so an older part may lack a column that was added later.
        hashes, by_place = np.zeros((2, chunk.rows), np.uint64)
        for place, column in enumerate(chunk.columns):
            cells = self._watch.hashes(place)
            if pa.types.is_string(chunk.arrays[place].type):
                cells = _in_any_format(chunk.arrays[place], cells)
            hashes += mixed(cells * _factor(column.field.name))
            by_place += cells * _factor(str(place))
        self._total_by_place = (self._total_by_place + int(mixed(by_place).sum())) % 2**64
        hashes = mixed(hashes)  # Or cells could change rows and leave the total as it is.
        self._total = (self._total + int(hashes.sum())) % 2**64
        self._kept.append(hashes[hashes <= self._ceiling])
        while sum(map(len, self._kept)) > MOST_HASHES and self._ceiling:
            self._ceiling //= 2
            self._kept = [some[some <= self._ceiling] for some in self._kept]
        if not self._ceiling:  # Only empty rows are left.
            self._kept = [np.empty(0, np.uint64)]

    def result(self) -> RowHashes:
        hashes, self._kept = np.concatenate(self._kept), []
        hashes.sort()
        return RowHashes(
            self._watch.row_count, self._total, hashes.tobytes(), self._ceiling, self._total_by_place
        )


def _in_any_format(texts: pa.Array, hashes: Hashes) -> Hashes:
    """Without the spaces around a text, which XML does not keep, and with spelled nulls as missing."""
    trimmed = pc.ascii_trim_whitespace(texts)
    if not trimmed.equals(texts):
        hashes = cell_hashes(trimmed)
    for null in _SPELLED_NULLS:
        hashes = hashes * (hashes != null)
    return hashes


@cache
def _factor(column: str) -> np.uint64:
    """Odd, so that no two values of the column come to the same."""
    name = loose_name(column).encode(errors="backslashreplace")
    return np.uint64(int.from_bytes(hashlib.blake2b(name, digest_size=8).digest()) | 1)
