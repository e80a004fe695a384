"""An unmounted drive or a mistyped root must not be recorded as the loss of its datasets."""

import os
from collections.abc import Iterable

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Settings
from catalog_gui.sources.filters import glob_matcher
from catalog_gui.store.notes import folders_from
from catalog_gui.store.signature import CATALOG_SUFFIX
from catalog_gui.store.state import State


def drives_of(base: str, datasets: Iterable[Dataset]) -> tuple[str, ...]:
    """The folders, at or above these datasets, that lie on another device than their parents."""
    return tuple(sorted(folder for folder in _folders_of(datasets) if _is_drive(os.path.join(base, folder))))


def require_same_lake(known: State, root: str, settings: Settings, inventory: Inventory) -> None:
    if not known.datasets:
        return
    if all(CATALOG_SUFFIX in reading.entry.name for reading in inventory.readings) and not any(
        os.path.isdir(os.path.join(root, folder)) for folder in _folders_of(known.datasets)
    ):  # Deleting files leaves their folders; unmounting leaves nothing.
        raise UserError(
            f"{root} is empty, though the catalog has datasets, so it is left as it was; "
            "mount the drive, or point the catalog at the folder's new place."
        )
    if root != known.place.root:
        names = {member.entry.name for dataset in known.datasets for member in dataset.members}
        folders = tuple(f"{dataset.folder}/" for dataset in known.datasets)
        if not any(
            file.entry.name in names or file.entry.path.startswith(folders) for file in inventory.files()
        ):
            raise UserError(
                f"The catalog is that of {known.place.root}, and {root} holds none of its files; "
                "give this root a catalog of its own."
            )
    for drive in known.place.drives:
        if _is_unmounted(os.path.join(root, drive)) and not glob_matcher(settings.exclude)(f"{drive}/"):
            raise UserError(
                f"The drive at {os.path.join(root, drive)} is not mounted, so the catalog is left as it was; "
                "mount it or, if it is gone for good, exclude or delete that folder."
            )


def _folders_of(datasets: Iterable[Dataset]) -> set[str]:
    return {folder for dataset in datasets for folder in folders_from(dataset.folder) if folder}


def _is_drive(path: str) -> bool:
    try:
        return os.stat(path).st_dev != os.stat(os.path.dirname(path)).st_dev
    except (OSError, ValueError):  # A folder in an archive may have any name.
        return False


def _is_unmounted(path: str) -> bool:
    """An empty mount point, or a link that leads nowhere."""
    try:
        return not _is_drive(path) and not os.listdir(path)
    except OSError:
        return os.path.islink(path) and not os.path.exists(path)
