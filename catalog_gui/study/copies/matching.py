"""Compares the datasets' row hashes, in time that grows with the rows and not with the pairs of datasets."""

from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.progress import Progress
from catalog_gui.model.sequences import grouped
from catalog_gui.study.copies.masks import heading_of
from catalog_gui.study.copies.originals import lacks_header, may_be_copy_of, signs_of_a_copy
from catalog_gui.study.copies.results import NO_CEILING, Likeness, RowHashes

_Sorted = NDArray[np.uint64]
_Load = Callable[[Dataset], RowHashes | None]

# A list of ids, or a few rows, lies within a longer one by chance.
_FEWEST_ROWS_OF_A_PART = 5
_FEWEST_COLUMNS_OF_A_PART = 2
_FEWEST_ROWS_COMPARED = 1000  # Where a long dataset kept only some of its hashes.
_MOST_WHOLES_TRIED = 20
_PROBES = 4


class _Summary(NamedTuple):
    dataset: Dataset
    rows: int
    total: int
    distinct: int  # Among the hashes that were kept.
    probes: _Sorted  # The lowest, which a long dataset is the likeliest to have kept.
    total_by_place: int


def likenesses(datasets: Sequence[Dataset], load: _Load) -> Generator[Progress, None, dict[str, Likeness]]:
    summaries = []
    for done, dataset in enumerate(datasets):
        yield _progress(done, len(datasets))
        if (found := load(dataset)) and found.total:
            distinct = _distinct(_hashes(found))
            probes = distinct[:_PROBES].copy()
            summaries.append(
                _Summary(dataset, found.rows, found.total, len(distinct), probes, found.total_by_place)
            )
    groups = list(grouped(summaries, lambda each: (each.rows, each.total)).values())
    wholes = yield from _wholes([group[0] for group in groups], load)
    for group in groups:
        group.sort(key=lambda each: signs_of_a_copy(each.dataset))
    headed = _with_headers(summaries)
    equals = grouped(summaries, lambda each: (each.rows, headed.get(each.dataset.id, each).total))
    firsts = {}
    for equal in (each for each in equals.values() if len(each) > 1):
        ids = [each.dataset.id for each in equal]
        firsts.update(dict.fromkeys(ids, min(ids)))
    results = {}
    for place, group in enumerate(groups):
        likeliest = (each.dataset for at in wholes.get(place, ()) for each in groups[at][:_MOST_WHOLES_TRIED])
        larger = sorted(likeliest, key=signs_of_a_copy)[:_MOST_WHOLES_TRIED]
        for each in group:
            part_of = next((whole.id for whole in larger if _is_older_part(each.dataset, whole)), None)
            id = each.dataset.id
            if id in firsts or larger:
                headings = (heading_of(each.dataset, headed[id].dataset),) if id in headed else ()
                results[id] = Likeness(firsts.get(id), part_of, tuple(whole.id for whole in larger), headings)
    return results


def _with_headers(summaries: Sequence[_Summary]) -> dict[str, _Summary]:
    """By the id of a dataset with no header, one that has a header over the same rows."""
    found = {}
    for alike in grouped(filter(_may_be_a_part, summaries), lambda each: each.total_by_place).values():
        bare = {each.dataset.id for each in alike if len(alike) > 1 and lacks_header(each.dataset)}
        if bare and (named := [each for each in alike if each.dataset.id not in bare]):
            found.update(dict.fromkeys(bare, min(named, key=lambda each: signs_of_a_copy(each.dataset))))
    return found


def _is_older_part(part: Dataset, whole: Dataset) -> bool:
    """Live data that was pruned is no part of its own backup."""
    return signs_of_a_copy(part) >= signs_of_a_copy(whole) and may_be_copy_of(part, whole)


def _wholes(summaries: list[_Summary], load: _Load) -> Generator[Progress, None, dict[int, list[int]]]:
    """For each summary, by its place, the largest others that have all of its rows and more."""
    parts = grouped(
        (place for place, each in enumerate(summaries) if _may_be_a_part(each)),
        lambda place: int(summaries[place].probes[0]),
    )
    probes = np.array(sorted(parts), np.uint64)
    wholes: dict[int, list[int]] = {}
    tries = [0] * len(summaries)
    for done, place in enumerate(sorted(range(len(summaries)), key=lambda at: -summaries[at].rows)):
        yield (step := _progress(done, len(summaries)))
        if not (whole := load(summaries[place].dataset)):
            continue
        hashes = _hashes(whole)
        for probe in _shared(probes, hashes).tolist():
            for at in parts[probe]:
                part = summaries[at]
                if part.rows >= whole.rows or tries[at] >= _MOST_WHOLES_TRIED:
                    continue
                if _among(part.probes[part.probes <= whole.ceiling], hashes).all():
                    yield step
                    tries[at] += 1
                    if (found := load(part.dataset)) and _holds(whole, summaries[place].distinct, found):
                        wholes.setdefault(at, []).append(place)
    return wholes


def _may_be_a_part(summary: _Summary) -> bool:
    return (
        summary.distinct >= _FEWEST_ROWS_OF_A_PART
        and len(summary.dataset.fields) >= _FEWEST_COLUMNS_OF_A_PART
    )


def _holds(whole: RowHashes, distinct: int, part: RowHashes) -> bool:
    """Each row as often as the part has it, and some other row too."""
    ours, theirs = _hashes(part), _hashes(whole)
    if whole.ceiling != NO_CEILING and len(ours := ours[ours <= whole.ceiling]) < _FEWEST_ROWS_COMPARED:
        return False
    repeats = np.arange(len(ours)) - ours.searchsorted(ours)
    places = theirs.searchsorted(ours) + repeats
    return bool(
        places[-1] < len(theirs) and (theirs[places] == ours).all() and (repeats == 0).sum() < distinct
    )


def _hashes(found: RowHashes) -> _Sorted:
    return np.frombuffer(found.hashes, np.uint64)


def _distinct(hashes: _Sorted) -> _Sorted:
    """But for the 0 of an empty row."""
    kept: _Sorted = hashes[np.diff(hashes, prepend=np.uint64(0)) != 0]
    return kept


def _among(wanted: _Sorted, hashes: _Sorted) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = hashes.searchsorted(wanted, "right") > hashes.searchsorted(wanted)
    return found


def _shared(one: _Sorted, other: _Sorted) -> _Sorted:
    short, long = sorted((one, other), key=len)
    return _distinct(short[_among(short, long)])


def _progress(done: int, total: int) -> Progress:
    return Progress("Looking for copies in", done, total, "datasets")
