"""Counts of hashed values in bounded memory, and the share of one column's values that another holds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from catalog_gui.model.keys import JoinMatch
from catalog_gui.study.hashing import MISSING, Hashes, cell_hashes, mixed
from catalog_gui.study.keys.sketches import KeptValues

_COMMONEST = 32  # They hold most rows of a skewed column, and a sample of its values would miss them.
_FEWEST_TO_JUDGE = 16  # Values of a child, where the parent's are kept only in part.
_SLACK = 1.5  # So that not every chunk brings a merge.
_ALL = 2**64 - 1
_HALF = np.uint64(32)
_ODD = np.uint64(0x9E3779B97F4A7C15)
# What databases write for "none" where they allow no null.
_NONE = (cell_hashes(pa.array([0, -1])) >> _HALF).astype(np.uint32)


def combined(columns: Iterable[Hashes]) -> Hashes:
    """One hash for each row, which depends on the order of the columns."""
    first, *others = columns
    hashes = first.copy()
    for column in others:
        hashes *= _ODD
        hashes += column
    return mixed(hashes) if others else hashes


def key_hashes(columns: list[Hashes]) -> Hashes:
    """As in SQL, a key with a missing part is missing."""
    hashes = combined(columns)
    for column in columns if len(columns) > 1 else ():
        hashes[column == MISSING] = MISSING
    return hashes


class Tally:
    """Past its capacity it keeps the lowest hashes, so that any two tallies sample the same values."""

    def __init__(self, capacity: int, first: Hashes) -> None:
        self.capacity = capacity
        self.rows = 0
        self._ceiling = _ALL
        self._is_all_different = False  # Known only once it is no longer whole.
        self._parts: list[tuple[Hashes, NDArray[np.int32]]] = []
        self.add(first)

    def add(self, hashes: Hashes) -> None:
        self.rows += int(np.count_nonzero(hashes))
        if self._is_all_different:  # It has no commonest values to look for.
            hashes = hashes[hashes <= self._ceiling]
        values, counts = np.unique(hashes, return_counts=True)
        if len(values) and values[0] == MISSING:
            values, counts = values[1:], counts[1:]
        if not self.is_whole:
            keep = (values <= self._ceiling) | (counts > 1)
            values, counts = values[keep], counts[keep]
        self._parts.append((values, counts.astype(np.int32)))
        if len(self._parts) > 1 and sum(len(part) for part, _ in self._parts) > _SLACK * self.capacity:
            self.trim()

    def trim(self, capacity: int | None = None) -> None:
        self.capacity = min(self.capacity, capacity or self.capacity)
        values, counts = self._merged()
        if len(values) > self.capacity + _COMMONEST:
            self._ceiling = min(self._ceiling, int(values[self.capacity - 1]))
        if self._ceiling < _ALL:
            keep = values <= self._ceiling
            repeated = np.flatnonzero(counts > 1)
            self._is_all_different = not len(repeated)
            keep[repeated[np.argsort(-counts[repeated], kind="stable")[:_COMMONEST]]] = True
            self._parts = [(values[keep], counts[keep])]

    @property
    def is_whole(self) -> bool:
        return self._ceiling == _ALL

    @property
    def distinct(self) -> int:
        """Exact while it is whole, and wherever no value was seen twice."""
        values, counts = self._merged()
        if self.is_whole:
            return len(values)
        sampled = counts[values <= self._ceiling]
        if counts.max() == 1:
            return self.rows
        rows = self.rows - int(counts[len(sampled) :].sum())
        return min(self.rows - 1, int(rows * len(sampled) / sampled.sum()) + len(counts) - len(sampled))

    def kept(self) -> KeptValues:
        self.trim()
        values, counts = self._merged()
        return KeptValues(
            (values >> _HALF).astype("<u4").tobytes(),
            counts.astype("<u4").tobytes() if self.distinct < self.rows else b"",
            self.rows,
            None if self.is_whole else self._ceiling >> 32,
        )

    def _merged(self) -> tuple[Hashes, NDArray[np.int32]]:
        if len(self._parts) > 1:
            values = np.concatenate([values for values, _ in self._parts])
            counts = np.concatenate([counts for _, counts in self._parts])
            order = np.argsort(values, kind="stable")
            values = values[order]
            starts = np.flatnonzero(np.append(True, values[1:] != values[:-1])[: len(values)])
            self._parts = [(values[starts], np.add.reduceat(counts[order], starts, dtype=np.int32))]
        return self._parts[0]


class Overlap(NamedTuple):
    match: JoinMatch
    matched: int  # Of the child's distinct values that were compared, those that the parent holds.
    contained: float  # Their share.


def hashes_of(values: KeptValues) -> NDArray[np.uint32]:
    return np.frombuffer(values.hashes, "<u4")


def counts_of(values: KeptValues) -> NDArray[np.uint32]:
    return np.frombuffer(values.counts, "<u4") if values.counts else np.ones_like(hashes_of(values))


def is_among(hashes: NDArray[np.uint32], ordered: NDArray[np.uint32]) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(hashes), np.bool_)
    found: NDArray[np.bool_] = ordered.take(ordered.searchsorted(hashes), mode="clip") == hashes
    return found


def overlap(child: KeptValues, parent: KeptValues) -> Overlap | None:
    """None where too little of the parent is kept to tell."""
    hashes, counts = hashes_of(child), counts_of(child)
    found = is_among(hashes, hashes_of(parent))
    refers = found | ((hashes != _NONE[0]) & (hashes != _NONE[1]))
    rows = child.rows - int(counts[~refers].sum())
    if child.ceiling is None and parent.ceiling is None:
        matched, compared = int(found.sum()), int(refers.sum())
        return Overlap(
            JoinMatch(rows, int(counts[refers & ~found].sum())), matched, matched / (compared or 1)
        )
    sampled = refers & (hashes <= min(each.ceiling for each in (child, parent) if each.ceiling is not None))
    if sampled.sum() < _FEWEST_TO_JUDGE:
        return None
    # The commonest values stand for themselves, and the others in the sample for all the rest.
    is_common = counts > np.sort(counts)[-_COMMONEST - 1 :][0]
    common = refers & is_common & (sampled | (parent.ceiling is None))
    others = counts[sampled & ~common]
    share = others[~found[sampled & ~common]].sum() / max(1, others.sum())
    orphans = int(counts[common & ~found].sum()) + round(share * (rows - int(counts[common].sum())))
    return Overlap(JoinMatch(rows, orphans, exact=False), int(found.sum()), float(found[sampled].mean()))
