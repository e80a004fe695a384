"""A glob for loading code that names just these files."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.files import MEMBER_SEPARATOR, FailureKind

_SPECIAL = re.compile(r"[*?\[\]{}\\]")
_FEWEST_FILES = 3


def has_glob_marks(path: str) -> bool:
    return bool(_SPECIAL.search(path))


def exact_glob(catalog: Catalog, root: Root, paths: Sequence[str]) -> str | None:
    """A glob below the root that matches these paths and no other scanned file, if there is a simple one."""
    names = [path.split("/") for path in paths]
    if (
        len(paths) < _FEWEST_FILES
        or len(set(map(len, names))) > 1
        or has_glob_marks(root.base.replace("\\", "/") + "".join(paths))
    ):
        return None
    glob = "/".join(_glob_of(set(level)) for level in zip(*names, strict=True))
    # Without regard to case, as on Windows. A folder that matches would be taken for a file.
    matches = re.compile("[^/]*".join(map(re.escape, glob.split("*"))) + r"(/|\Z)", re.IGNORECASE).match
    wanted = set(paths)
    nearby = _paths_near(catalog, root, glob.partition("*")[0].rpartition("/")[0], names[0])
    return None if any(matches(path) and path not in wanted for path in nearby) else glob


def _glob_of(names: set[str]) -> str:
    if len(names) == 1:
        return names.pop()
    start = commonprefix(list(names))
    end = commonprefix([name[len(start) :][::-1] for name in names])[::-1]
    # The whole of a date or a number gives way to the star, so that later files match too.
    return re.sub(r"[0-9][-0-9_.]*$", "", start) + "*" + re.sub(r"^[-0-9_]*[0-9]", "", end)


def _paths_near(catalog: Catalog, root: Root, folder: str, example: list[str]) -> Iterator[str]:
    """The root's scanned files, without those of the datasets that can have none in this folder."""
    start = folder.lower()
    for dataset in catalog.datasets:
        own = dataset.folder.lower()
        if dataset.root == root.key and (dataset.log or own.startswith(start) or start.startswith(own)):
            yield from (member.entry.path.partition(MEMBER_SEPARATOR)[0] for member in dataset.members)
    for file in (each for each in catalog.unassigned if each.root == root.key):
        path = file.path.partition(MEMBER_SEPARATOR)[0]
        yield path
        if file.kind is FailureKind.FILTERED:  # It may be a folder or a link, with files like the example.
            yield "/".join([path, *example[path.count("/") + 1 :]])
