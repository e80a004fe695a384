"""Which datasets each file has been in, and what each field was called. Notes reach their data this way."""

from collections.abc import Iterator, Mapping, Sequence

from catalog_gui.model.dataset import Dataset, TableKey
from catalog_gui.model.schema import FieldPath
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value

NEVER_ASKED = "-"  # In the place of a question's id, where only masks are ever to pass.


class Stay(Value, frozen=True):
    """A file's time in one dataset, in epochs. The notes written on the dataset then are about the file."""

    subject: str
    since: int = 0  # 0 for a native, which came before any of the notes.
    until: int | None = None  # The first epoch without it.
    question: str | None = None  # It may have been another file. Until that is answered, only masks pass.

    def covers(self, epoch: int) -> bool:
        return self.since <= epoch and (self.until is None or epoch < self.until)


Trail = tuple[Stay, ...]  # Oldest first. That of a dataset's file ends with its stay there.


class TrailPart(Value, frozen=True):
    """Those of a dataset's files that came the same way. A dataset of natives with no past has no parts."""

    dataset: str
    trail: Trail
    tables: tuple[TableKey, ...] = ()  # Empty for the largest part, which has all the others.


class FieldRename(Value, frozen=True):
    subject: str
    old: FieldPath
    new: FieldPath
    epoch: int  # The first with the new name.
    shared: bool = False  # Some files may still have the old name, which then keeps its notes too.
    question: str | None = None  # As in `Stay`.


def trails_of(dataset: Dataset, parts: Sequence[TrailPart]) -> list[Trail]:
    """One for each member, from the dataset's own parts."""
    usual = next((part.trail for part in parts if not part.tables), (Stay(dataset.id),))
    listed = {key: part.trail for part in parts for key in part.tables}
    if not listed:
        return [usual] * len(dataset.members)
    return [listed.get(member.table_key, usual) for member in dataset.members]


def parts_of(dataset: Dataset, trails: Sequence[Trail]) -> Iterator[TrailPart]:
    """The reverse of `trails_of`."""
    ways = grouped(range(len(trails)), trails.__getitem__)
    if list(ways) in ([], [(Stay(dataset.id),)]):
        return
    usual, *others = sorted(ways, key=lambda trail: -len(ways[trail]))
    yield TrailPart(dataset.id, usual)
    for trail in others:
        yield TrailPart(dataset.id, trail, tuple(dataset.members[place].table_key for place in ways[trail]))


def with_earlier_stays(
    datasets: Sequence[Dataset], parts: Sequence[TrailPart], stays: Mapping[TableKey, Trail]
) -> tuple[TrailPart, ...]:
    by_dataset = grouped(parts, lambda part: part.dataset)
    for dataset in datasets if stays else ():
        added = [stays.get(member.table_key, ()) for member in dataset.members]
        if any(added):
            both = zip(added, trails_of(dataset, by_dataset.get(dataset.id, ())), strict=True)
            trails = [(*(stay for stay in new if stay not in trail), *trail) for new, trail in both]
            by_dataset[dataset.id] = list(parts_of(dataset, trails))
    return tuple(part for own in by_dataset.values() for part in own)
