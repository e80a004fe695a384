"""The rows of the explorer's tree. Pure, so that a worker thread can build them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto

from msgspec.structs import replace

from catalog_gui.gui.phrases import KIND_TITLES, file_count, holds_words, natural_key
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset, Member, Status, Unassigned
from catalog_gui.model.files import MEMBER_SEPARATOR, FailureKind
from catalog_gui.model.notes import rooted
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value

# A folder with more rows is cut into ranges, so that any row can be reached without laying out the rest.
MOST_ROWS = 1000
_ROWS_IN_A_RANGE = 500
_MANY_LONE_FOLDERS = 4


class BranchKind(Enum):
    ROOT = auto()
    FOLDER = auto()
    RANGE = auto()
    WORKBOOK = auto()
    DATASET = auto()
    FILE = auto()
    LEFT_OUT = auto()


class Branch(Value, frozen=True):
    kind: BranchKind
    key: str  # A dataset's id, or a path. With `kind`, it tells a row from its siblings.
    text: str
    children: tuple["Branch", ...] = ()
    count: int = 0  # Files in and below it.
    dataset: Dataset | None = None
    member: Member | None = None
    left_out: tuple[Unassigned, ...] = ()
    failure: FailureKind | None = None
    root: str = ""  # Its key.
    stands_for: Root | None = None

    def identity(self) -> tuple[BranchKind, str]:
        return self.kind, rooted(self.root, self.key)


def under_roots(
    catalog: Catalog, branches_of: Callable[[Catalog], tuple[Branch, ...]], *, keep_empty: bool
) -> tuple[Branch, ...]:
    """A lone root has no row."""
    if len(catalog.roots) == 1:
        return branches_of(catalog)
    rows = []
    for root in catalog.roots:
        if (inside := branches_of(catalog.within(root.key))) or keep_empty:
            text = f"{root.name} (away)" if root.away else root.name
            count = sum(branch.count for branch in inside)
            rows.append(Branch(BranchKind.ROOT, "", text, inside, count, root=root.key, stands_for=root))
    return tuple(rows)


def dataset_branches(datasets: Sequence[Dataset], unassigned: Sequence[Unassigned]) -> tuple[Branch, ...]:
    placed: list[tuple[str, Branch]] = []
    for (folder, book), own in grouped(datasets, lambda each: (each.folder, _book_of(each))).items():
        if book and len(own) > 1:
            sheets = _ordered([_row_of(each, each.sheet or "") for each in own])
            key, count = f"{folder}/{book}", sum(map(file_count, own))
            placed.append((folder, Branch(BranchKind.WORKBOOK, key, book, sheets, count, root=own[0].root)))
        else:
            placed += [(folder, _row_of(each, _name_in_its_folder(each))) for each in own]
    return (*_nested(placed), *_left_out(unassigned))


def _row_of(dataset: Dataset, text: str) -> Branch:
    return Branch(BranchKind.DATASET, dataset.id, text, (), file_count(dataset), dataset, root=dataset.root)


def _book_of(dataset: Dataset) -> str:
    """The start of a name that ends with its sheet, which a narrow tree would cut off. Else empty."""
    ending = f" ({dataset.sheet})"
    return dataset.name.removesuffix(ending) if dataset.sheet and dataset.name.endswith(ending) else ""


def _name_in_its_folder(dataset: Dataset) -> str:
    """Without the folder in brackets that tells it from a namesake, since the tree shows that."""
    name, _, bracket = dataset.name.rpartition(" (")
    return name if name and f"/{bracket.removesuffix(')')}/" in f"/{dataset.folder}/" else dataset.name


def file_branches(
    datasets: Sequence[Dataset], unassigned: Sequence[Unassigned], words: str
) -> tuple[Branch, ...]:
    """The folders as they are, with those files whose path holds all the words."""
    wanted = words.casefold().split()

    def placed() -> Iterator[tuple[str, Branch]]:
        for dataset in datasets:
            for path, member in {member.entry.path: member for member in reversed(dataset.members)}.items():
                if not wanted or holds_words(path, wanted):
                    folder, _, name = path.rpartition("/")
                    yield (
                        folder,
                        Branch(
                            BranchKind.FILE,
                            f"{dataset.id}:{path}",
                            name,
                            (),
                            1,
                            dataset,
                            member,
                            root=dataset.root,
                        ),
                    )
        for file in unassigned:
            if not wanted or holds_words(file.path, wanted):
                folder, _, name = file.path.rpartition("/")
                yield (
                    folder,
                    Branch(
                        BranchKind.FILE,
                        file.path,
                        name,
                        (),
                        1,
                        left_out=(file,),
                        failure=file.kind,
                        root=file.root,
                    ),
                )

    return _nested(placed())


def leaves_of(branches: Sequence[Branch]) -> list[Branch]:
    leaves: list[Branch] = []
    for branch in branches:
        if branch.children:
            leaves += leaves_of(branch.children)
        else:
            leaves.append(branch)
    return leaves


def datasets_in(branches: Sequence[Branch]) -> list[Dataset]:
    return list({leaf.dataset.id: leaf.dataset for leaf in leaves_of(branches) if leaf.dataset}.values())


def next_to_review(branches: Sequence[Branch], shown: Dataset | None) -> Dataset | None:
    datasets = datasets_in(branches)
    place = next((n for n, dataset in enumerate(datasets) if shown and dataset.id == shown.id), None)
    others = datasets if place is None else datasets[place + 1 :] + datasets[:place]
    return next((dataset for dataset in others if dataset.status is Status.NEW), None)


def rows_to(branches: Sequence[Branch], dataset: Dataset) -> list[int]:
    """The path of rows to a dataset, or to its first file. Empty if it is not there."""
    folder = f"{dataset.folder}/"
    folders = []
    for row, branch in enumerate(branches):
        if branch.dataset is None:
            folders.append((row, branch))
        elif branch.dataset.id == dataset.id:
            return [row]
    for row, branch in folders:
        inside = f"{branch.key}/"
        on_the_way = (
            branch.kind in (BranchKind.RANGE, BranchKind.WORKBOOK, BranchKind.ROOT)
            or folder.startswith(inside)
            or inside.startswith(folder.lstrip("/"))
        )
        if (
            branch.children
            and on_the_way
            and branch.root == dataset.root
            and (rows := rows_to(branch.children, dataset))
        ):
            return [row, *rows]
    return []


def _nested(placed: Iterable[tuple[str, Branch]]) -> tuple[Branch, ...]:
    leaves: dict[str, list[Branch]] = {"": []}
    for folder, leaf in placed:
        leaves.setdefault(folder, []).append(leaf)
    for folder in list(leaves):
        while (folder := folder.rpartition("/")[0]) not in leaves:
            leaves[folder] = []
    for folder in sorted(leaves, key=len, reverse=True)[:-1]:  # Each before the folder above it.
        leaves[folder.rpartition("/")[0]].append(_folder(folder, leaves[folder]))
    return _ordered(leaves[""])


def _folder(path: str, inside: list[Branch]) -> Branch:
    name = path.rpartition("/")[2]
    if f"{name}/".endswith(MEMBER_SEPARATOR):
        name = name[:-1]
    only = inside[0]
    if len(inside) == 1 and only.kind is BranchKind.FOLDER:
        return replace(only, text=f"{name}/{only.text}")
    if len(inside) == 1 and only.dataset and only.kind is BranchKind.DATASET:
        # Its name may have gained a prefix, or a word in brackets that tells it from a namesake.
        names = (only.text.casefold(), only.text.casefold().rpartition(" (")[0])
        if only.dataset.folder == path and any(text.endswith(name.casefold()) for text in names):
            return only
    return Branch(
        BranchKind.FOLDER,
        path,
        name,
        _ordered(_with_lone_folders_joined(inside)),
        sum(branch.count for branch in inside),
        root=only.root,
    )


def _with_lone_folders_joined(branches: list[Branch]) -> list[Branch]:
    """Among many folders of one dataset each, a click to open each would be all that they add."""

    def is_lone(branch: Branch) -> bool:
        return len(branch.children) == 1 and branch.children[0].kind is BranchKind.DATASET

    if sum(map(is_lone, branches)) < _MANY_LONE_FOLDERS:
        return branches
    return [
        replace(b.children[0], text=f"{b.text}/{b.children[0].text}") if is_lone(b) else b for b in branches
    ]


def _ordered(branches: list[Branch]) -> tuple[Branch, ...]:
    branches.sort(key=lambda branch: (branch.kind is not BranchKind.FOLDER, natural_key(branch.text)))
    while len(branches) > MOST_ROWS:
        starts = range(0, len(branches), _ROWS_IN_A_RANGE)
        branches = [_range(start, branches[start : start + _ROWS_IN_A_RANGE]) for start in starts]
    return tuple(branches)


def _range(start: int, inside: list[Branch]) -> Branch:
    text = f"{inside[0].text} … {inside[-1].text}"
    return Branch(
        BranchKind.RANGE,
        str(start),
        text,
        tuple(inside),
        sum(branch.count for branch in inside),
        root=inside[0].root,
    )


def _left_out(unassigned: Sequence[Unassigned]) -> Iterator[Branch]:
    kinds = tuple(
        Branch(
            BranchKind.LEFT_OUT, kind, title, (), len(files), left_out=files, failure=kind, root=files[0].root
        )
        for kind, title in KIND_TITLES.items()
        if (files := tuple(file for file in unassigned if file.kind is kind))
    )
    if kinds:
        files = tuple(file for kind in kinds for file in kind.left_out)
        yield Branch(
            BranchKind.LEFT_OUT, "", "Not in a dataset", kinds, len(files), left_out=files, root=files[0].root
        )
