"""What a steward might delete or archive. We only list it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.notes import rooted
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, size_text

LONG_UNCHANGED_YEARS = 2
_YEAR = int(timedelta(days=365.25).total_seconds()) * 10**9


class Candidate(Value, frozen=True, kw_only=True):
    dataset: Dataset
    place: str
    reason: str
    is_copy: bool
    original: Dataset | None = None
    members: tuple[Member, ...]  # Those that it is about.
    size: int = 0  # Of the files that hold nothing else, or that no earlier candidate counts.
    caution: str = ""
    is_counted_elsewhere: bool = False  # Its file's size is with another of the file's tables.


def _place(catalog: Catalog, dataset: Dataset, members: Sequence[Member]) -> str:
    """Several files go by their dataset's name, as others may lie in their folder."""
    if len(members) > 1 or dataset.log:
        return catalog.name_and_place(dataset)
    path = catalog.shown_path(dataset.root, members[0].entry.path)
    return f"{path} › {dataset.sheet}" if dataset.sheet else path


def _file(dataset: Dataset, member: Member) -> str:
    return rooted(dataset.root, member.entry.path)


def cleanup_list(catalog: Catalog, now: int) -> list[Candidate]:
    """The copies, and then the long-unchanged datasets, each largest first. `now` is in nanoseconds."""
    candidates = sorted(_candidates(catalog, now), key=lambda each: not each.is_copy)
    # A workbook is no copy while one of its tables is merely old.
    beside_copies = _files_with_other_tables(catalog, [each for each in candidates if each.is_copy])
    beside_all = _files_with_other_tables(catalog, candidates)
    copies = Counter(each.original.id for each in candidates if each.original)
    shapefiles = _tables_of_shapefiles(catalog)
    counted_files: set[str] = set()
    for place, candidate in enumerate(candidates):
        in_use = beside_copies if candidate.is_copy else beside_all
        sizes = {_file(candidate.dataset, member): member.entry.size for member in candidate.members}
        own = sizes.keys() - in_use - counted_files
        counted_files |= own
        count = 0 if candidate.is_copy else copies[candidate.dataset.id]
        cautions = (
            f"The original of {counted(count, 'copy', 'copies')}" if count else "",
            "Its file also holds other data" if not in_use.isdisjoint(sizes) else "",
            "A shapefile needs it" if not shapefiles.isdisjoint(map(str.lower, sizes)) else "",
        )
        candidates[place] = replace(
            candidate,
            size=sum(sizes[path] for path in own),
            caution=". ".join(filter(None, cautions)),
            is_counted_elsewhere=len(own) < len(sizes.keys() - in_use),
        )
    return sorted(candidates, key=lambda each: (not each.is_copy, -each.size))


def _tables_of_shapefiles(catalog: Catalog) -> set[str]:
    """In lower case. Their rows may be held elsewhere too, but the shapes mean nothing without them."""
    shapes = (each for each in catalog.unassigned if each.path[-4:].lower() == ".shp")
    return {rooted(each.root, f"{each.path[:-4]}.dbf").lower() for each in shapes}


def _files_with_other_tables(catalog: Catalog, candidates: Sequence[Candidate]) -> set[str]:
    sheets = (candidate for candidate in candidates if candidate.dataset.sheet)
    listed = {(_file(each.dataset, member), member.table) for each in sheets for member in each.members}
    return {
        _file(dataset, member)
        for dataset in catalog.datasets
        if dataset.sheet
        for member in dataset.members
        if (_file(dataset, member), member.table) not in listed
    }


def cleanup_summary(candidates: Sequence[Candidate]) -> str:
    parts = []
    for is_copy, one, many in ((True, "copy", "copies"), (False, "stale dataset", None)):
        if sizes := [each.size for each in candidates if each.is_copy is is_copy]:
            verb = "takes" if len(sizes) == 1 else "take"
            parts.append(f"{counted(len(sizes), one, many)} {verb} {size_text(sum(sizes))}")
    return f"{', and '.join(parts)}." if parts else ""


def _candidates(catalog: Catalog, now: int) -> Iterator[Candidate]:
    def candidate(dataset: Dataset, members: tuple[Member, ...], **rest: Any) -> Candidate:
        return Candidate(dataset=dataset, members=members, place=_place(catalog, dataset, members), **rest)

    by_id = {dataset.id: dataset for dataset in catalog.datasets}
    for dataset in catalog.datasets:
        members = dataset.members
        if dataset.copy_of:
            original = by_id[dataset.copy_of.dataset]
            reason = f"{dataset.copy_of.relation} {_place(catalog, original, original.members)}"
            yield candidate(dataset=dataset, reason=reason, is_copy=True, original=original, members=members)
            continue
        if spare := tuple(member for member in members if member.copy_of):
            first = catalog.shown_path(dataset.root, spare[0].copy_of or "")
            others = f"{len(spare):,} of its files are copies or earlier versions"
            reason = f"A copy or an earlier version of {first}" if len(spare) == 1 else others
            yield candidate(dataset=dataset, reason=reason, is_copy=True, members=spare)
            members = tuple(member for member in members if not member.copy_of)
        if dataset.stamp > 0 and (years := (now - dataset.stamp) // _YEAR) >= LONG_UNCHANGED_YEARS:
            yield candidate(
                dataset=dataset, reason=f"Unchanged for {years} years", is_copy=False, members=members
            )
