"""Hive reads all that lies under a table's folders, so a dataset must have them to itself."""

import re
from collections import Counter
from collections.abc import Iterator

from catalog_gui.exports.globs import has_glob_marks
from catalog_gui.exports.locations import address, is_remote, plain_path
from catalog_gui.exports.request import Inexpressible
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.files import MEMBER_SEPARATOR, FailureKind

_HIDDEN = ("_", ".")  # Hive passes over names that start with these.


class Folders:
    def __init__(self, whole: Catalog) -> None:
        self._catalog = whole
        self._paths = {member.entry.path for dataset in whole.datasets for member in dataset.members}
        self._paths |= {
            file.path for file in whole.unassigned if file.size or file.kind is not FailureKind.HOUSEKEEPING
        }
        self._files_under = Counter(folder for path in self._paths for folder in _folders_that_show(path))

    def own_folders(self, dataset: Dataset) -> dict[str, list[Member]]:
        """The folders that hold the dataset's files, provided that they hold nothing else."""
        if self._catalog.root != self._catalog.base:
            raise Inexpressible("a Hive table is a folder, and only one file was scanned")
        folders: dict[str, list[Member]] = {}
        for member in dataset.current_members:
            folder, _, name = plain_path(member.entry).rpartition("/")
            if name.startswith(_HIDDEN):
                raise Inexpressible(f"Hive passes over files with names such as {name}")
            folders.setdefault(folder, []).append(member)
        for folder, members in folders.items():
            if self._files_under[folder] > len(members):
                where = f"the folder {folder}" if folder else "the top folder"
                raise Inexpressible(f"{where} holds other files too, and Hive would read them all")
        return folders

    def location(self, folder: str) -> str:
        place = address(self._catalog, folder).rstrip("/") + "/"
        if has_glob_marks(place) or re.search("[:\x00-\x1f]", folder):
            raise Inexpressible("Hadoop can't take its folder's name literally")
        return place if is_remote(self._catalog) else f"file:///{place.lstrip('/')}"


def _folders_that_show(path: str) -> Iterator[str]:
    """Those above a file, up to a hidden one, from which a reader would come upon it."""
    path = path.partition(MEMBER_SEPARATOR)[0]
    while path:
        path, _, name = path.rpartition("/")
        if name.startswith(_HIDDEN):
            return
        yield path
