"""Says what applying patterns would do to the datasets."""

from collections.abc import Hashable, Sequence

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.wording import counted


def describe_change(before: Sequence[Dataset], after: Sequence[Dataset]) -> str:
    """For instance "9 datasets become 3"."""
    old, new = ({_contents(dataset): dataset.name for dataset in datasets} for datasets in (before, after))
    gone, come = len(old.keys() - new.keys()), len(new.keys() - old.keys())
    renamed = sum(old[contents] != new[contents] for contents in old.keys() & new.keys())
    clauses = []
    if gone and come:
        clauses.append(f"{counted(gone, 'dataset becomes', 'datasets become')} {come:,}")
    elif gone or come:
        clauses.append(
            f"{counted(gone or come, 'dataset is', 'datasets are')} {'removed' if gone else 'added'}"
        )
    if renamed:
        clauses.append(f"{counted(renamed, 'dataset gets', 'datasets get')} a new name")
    return "; ".join(clauses) or "the datasets stay as they are"


def _contents(dataset: Dataset) -> Hashable:
    return dataset.sheet, sum(hash(member.entry.path) for member in dataset.members)
