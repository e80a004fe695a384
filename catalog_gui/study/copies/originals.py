"""Which of some datasets with the same rows is the original."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence, Set

from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.notes import rooted
from catalog_gui.model.period import BEFORE_ALL, Period
from catalog_gui.paths import vocabulary

_ASIDE_WORDS = (
    vocabulary.COPY_WORDS - {"orig", "original"}
    | vocabulary.RESTING_FOLDERS - {"processed"}
    | {"copy", "copies", "kopie", "copie", "copia", "cópia"}
)
_WORD = re.compile(r"[^\W\d_]+")
_NUMBERED_COPY = re.compile(r" ?\(\d{1,2}\)(\.|/|$)")
# `Users/kim`, but not the table `users`.
_PERSONAL_FOLDER = re.compile(r"(^|/)((users|homes?|benutzer)/|(personal|private|desktop|downloads)(/|$))")


def signs_of_a_copy(dataset: Dataset) -> int:
    """How many things in its path, or its status, say that it was put aside."""
    path = rooted(dataset.root, dataset.members[0].entry.path).casefold()
    return (
        len(_ASIDE_WORDS.intersection(_WORD.findall(path)))
        + bool(_NUMBERED_COPY.search(path))
        + bool(_PERSONAL_FOLDER.search(dataset.folder.casefold()))
        + (dataset.status in (Status.DEPRECATED, Status.IGNORED))
    )


def lacks_header(dataset: Dataset) -> bool:
    return not any(each.table.schema.has_names for each in dataset.members if each.table)


def copies_among(identical: Sequence[Dataset], noted: Set[str]) -> Iterator[tuple[Dataset, Dataset]]:
    """Each with its original. Originals share no period, so only the first and the two nearest are tried."""
    ranked = likeliest_original_first(identical, noted)
    originals: list[tuple[Period, int]] = []  # Each one's start and rank, in the order of time.
    for rank, dataset in enumerate(ranked):
        start = min((each.period for each in dataset.current_members if each.period), default=BEFORE_ALL)
        at = bisect(originals, (start, rank))
        tried = sorted({0, *(near for _, near in originals[max(at - 1, 0) : at + 1])} - {rank})
        if original := next((ranked[each] for each in tried if may_be_copy_of(dataset, ranked[each])), None):
            yield dataset, original
        else:
            originals.insert(at, (start, rank))


def likeliest_original_first(datasets: Sequence[Dataset], noted: Set[str]) -> list[Dataset]:
    """The one that was not put aside; else the one with a header, with notes, older, or nearer the root."""

    def rank(dataset: Dataset) -> tuple[object, ...]:
        entry = dataset.members[0].entry
        place = entry.in_archive, entry.path.count("/"), len(entry.path), entry.path, dataset.root, dataset.id
        return signs_of_a_copy(dataset), lacks_header(dataset), dataset.id not in noted, dataset.stamp, *place

    return sorted(datasets, key=rank)


def may_be_copy_of(copy: Dataset, original: Dataset) -> bool:
    """Given that the original has all of its rows."""
    if copy.snapshots and len(copy.members) > len(copy.current_members):
        return False  # Only its newest snapshot was compared.
    # A quiet day's stock is still that day's. But the year in `backup/2022` is the backup's.
    return signs_of_a_copy(copy) > signs_of_a_copy(original) or not _of_different_periods(copy, original)


def _of_different_periods(one: Dataset, other: Dataset) -> bool:
    ours, theirs = ([each.period for each in its.current_members if each.period] for its in (one, other))
    if not ours or not theirs:
        return False
    grain = min(ours[0].grain, theirs[0].grain)
    return max(ours).at(grain) < min(theirs).at(grain) or max(theirs).at(grain) < min(ours).at(grain)
