"""The `folders` strategy: a folder is a dataset when it holds only files, or only partitions."""

import re
from collections.abc import Iterable

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin, joined
from catalog_gui.detection.triage import Sorted
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings
from catalog_gui.paths.tokens import stem

_PARTITION = re.compile(r".*=.*|[0-9]{8}|[0-9]{4}|[0-9]{2}|[1-9]", re.DOTALL)


def subfolders(folders: Iterable[str]) -> dict[str, list[str]]:
    """Every folder, with those above it, and the folders directly in each. Each comes before its parent."""
    children: dict[str, list[str]] = {"": []}
    for folder in sorted(folders):
        child = None
        while folder not in children:
            children[folder] = [child] if child else []
            child, folder = folder, folder.rpartition("/")[0]
        if child:
            children[folder].append(child)
    return {folder: children[folder] for folder in sorted(children, key=len, reverse=True)}


def own_name(folder: str) -> str:
    """Empty for the root."""
    name = folder.rpartition("/")[2]
    return stem(name) if name.endswith("!") else name


def file_drafts(basis: Basis, files: list[File]) -> list[Draft]:
    return [
        Draft(basis, Identity(Origin.FILE, path), tables, stem(path.rpartition("/")[2]))
        for path, tables in grouped(files, lambda file: file.path).items()
    ]


def group_by_folders(found: Sorted, settings: Settings) -> list[Draft]:
    files_in = grouped(found.data, lambda file: file.folder.path)
    children = subfolders(files_in.keys() | found.other_folders)
    datasets: set[str] = set()
    for folder, below in children.items():
        if not below:
            is_dataset = folder in files_in
        else:
            only_partitions = all(_PARTITION.fullmatch(own_name(child)) for child in below)
            is_dataset = only_partitions and not datasets.isdisjoint(below)
        if is_dataset:
            datasets.add(folder)

    drafts, waiting = [], [""]
    while waiting:
        folder = waiting.pop()
        if folder in datasets:
            inside = [folder]
            for each in inside:
                inside += children[each]
            files = joined(files_in.get(each, ()) for each in inside)
            identity = Identity(Origin.FOLDER, folder)
            drafts.append(Draft(Basis.FOLDER, identity, files, own_name(folder), newest_schema_only=True))
        else:
            drafts += file_drafts(Basis.FOLDER, files_in.get(folder, []))
            waiting += children[folder]
    return drafts
