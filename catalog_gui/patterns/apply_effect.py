"""Says what applying patterns would do to the datasets, their names and their notes."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.sequences import spread
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, quoted, some_of

_MOST_FATES_TOLD = 200


class Effect(Value, frozen=True):
    counts: str  # For instance "9 datasets become 3".
    fates: tuple[str, ...]  # What becomes of names and notes, first where there are notes.


def effect_of(before: Sequence[Dataset], after: Sequence[Dataset], annotated: Container[str]) -> Effect:
    """`after` has the ids that the catalog would hand on. `annotated` holds the ids with notes."""
    old, new = ({_contents(dataset): dataset for dataset in datasets} for datasets in (before, after))
    gone = [dataset for contents, dataset in old.items() if contents not in new]
    come = [dataset for contents, dataset in new.items() if contents not in old]
    pairs = [(old[contents], dataset) for contents, dataset in new.items() if contents in old]
    renamed = [(one, other) for one, other in pairs if one.name != other.name]
    keyed = sum(one.partition_keys != other.partition_keys for one, other in pairs)
    clauses = []
    if gone and come:
        clauses.append(f"{counted(len(gone), 'dataset becomes', 'datasets become')} {len(come):,}")
    elif gone or come:
        changed = counted(len(gone or come), "dataset is", "datasets are")
        clauses.append(f"{changed} {'removed' if gone else 'added'}")
    if renamed:
        clauses.append(f"{counted(len(renamed), 'dataset gets', 'datasets get')} a new name")
    if keyed:
        clauses.append(f"{counted(keyed, 'dataset gets', 'datasets get')} other partitions")
    fates = _fates(
        [*gone, *(one for one, _ in renamed)], [*come, *(other for _, other in renamed)], annotated
    )
    told = [sentence for _, sentence in sorted(fates, key=lambda fate: not fate[0])[:_MOST_FATES_TOLD]]
    return Effect("; ".join(clauses) or "the datasets stay as they are", tuple(told))


def _fates(
    gone: Sequence[Dataset], come: Sequence[Dataset], annotated: Container[str]
) -> Iterator[tuple[bool, str]]:
    """Each says whether notes are at stake."""
    earlier, continued = {dataset.id: dataset for dataset in gone}, {dataset.id for dataset in come}
    noted = [dataset for dataset in gone if dataset.id in annotated]
    guests: dict[str | None, list[str]] = {}
    leaving = [dataset for dataset in noted if dataset.id not in continued]
    for dataset, host in zip(leaving, _holders(leaving, come), strict=True):
        guests.setdefault(host.id if host else None, []).append(quoted(dataset.name))
    for dataset, source in zip(come, _holders(come, noted), strict=True):
        name, joining = quoted(dataset.name), some_of(guests.get(dataset.id, ()))
        if (was := earlier.get(dataset.id)) is None:
            if source or joining:
                yield True, f"{name} is new, and starts with the notes of {_name(source) or joining}."
            continue
        kept = "its notes" if was.id in annotated else "its history"
        sentence = (
            f"{name} keeps its name and {kept}."
            if was.name == dataset.name
            else f"{quoted(was.name)} is renamed {name}, and keeps {kept}."
        )
        filled = f" The notes of {joining} join it." if joining else ""
        yield was.id in annotated or bool(joining), sentence + filled
    if None in guests:
        yield True, f"The notes of {some_of(guests[None])} are kept, but no dataset shows them."


def _name(dataset: Dataset | None) -> str:
    return quoted(dataset.name) if dataset else ""


def _holders(datasets: Sequence[Dataset], others: Sequence[Dataset]) -> Iterator[Dataset | None]:
    """For each dataset, the other that has the most of a few of its tables."""
    samples = [[member.table_key for member in spread(dataset.members)] for dataset in datasets]
    wanted = {table for sample in samples for table in sample}
    places = enumerate(others if wanted else ())
    holder = {key: at for at, other in places for each in other.members if (key := each.table_key) in wanted}
    for sample in samples:
        votes = Counter(holder[table] for table in sample if table in holder)
        yield others[votes.most_common(1)[0][0]] if votes else None


def _contents(dataset: Dataset) -> Hashable:
    return dataset.sheet, sum(hash(member.entry.path) for member in dataset.members)
