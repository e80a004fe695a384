"""Writes a catalog for other people and tools, and never over what it describes."""

import os
from collections.abc import Iterator
from pathlib import Path

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import MEMBER_SEPARATOR


def refuse_to_overwrite(catalog: Catalog, catalog_file: Path | None, path: Path) -> None:
    """Raises UserError if `path` is the catalog or a scanned file, however it is spelt or linked."""
    if not os.path.exists(path):
        return
    if catalog_file is not None and _same_file(path, catalog_file):
        raise UserError(f"{path.name} is the catalog itself; choose another name.")
    if any(_same_file(path, Path(catalog.base, scanned)) for scanned in _scanned_paths(catalog)):
        raise UserError(f"{path.name} is one of the scanned files; choose another name or folder.")


def _scanned_paths(catalog: Catalog) -> Iterator[str]:
    for dataset in catalog.datasets:
        for member in dataset.members:
            yield os.fsdecode(member.entry.steps[0]) if member.entry.steps else member.entry.path
    for file in catalog.unassigned:
        yield file.path.partition(MEMBER_SEPARATOR)[0]


def _same_file(one: Path, other: Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False
