"""The user's own data folder: the catalogs that the window keeps by itself, and the recent ones."""

import json  # Unlike msgspec, it keeps paths that are not UTF-8.
import os
import re
from contextlib import suppress
from pathlib import Path

import msgspec

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.errors import UserError
from catalog_gui.model.value import Value
from catalog_gui.store.signature import CATALOG_SUFFIX

_MOST_RECENT = 12


class RecentCatalog(Value, frozen=True):
    file: str  # Pass this to `Workspace.open`.
    root: str
    name: str
    datasets: int = 0
    scanned: str | None = None
    other_roots: tuple[str, ...] = ()


def data_folder() -> Path:
    if chosen := os.environ.get("CATALOG_GUI_HOME"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("catalog-gui", appauthor=False)


def backup_folder() -> Path:
    """Where a catalog is copied to before its format is upgraded."""
    return data_folder() / "backups"


def cache_folder() -> Path:
    return data_folder() / "cache"


def journal_folder() -> Path:
    return data_folder() / "journals"


def recent_catalogs() -> list[RecentCatalog]:
    """Those that still exist, newest first."""
    return [known for known in _known_catalogs() if os.path.isfile(known.file)][:_MOST_RECENT]


def remember_catalog(file: Path, catalog: Catalog) -> None:
    """Puts it first among the recent ones. The list is a convenience, so failing to write it is no error."""
    from catalog_gui.sources.output import replacing

    if catalog.scanned is None:
        return
    first, *more = (root.address for root in catalog.roots)
    recent = RecentCatalog(str(file), first, catalog.title, len(catalog.datasets), catalog.scanned, (*more,))
    others = [known for known in _known_catalogs() if known.file != recent.file]
    with suppress(OSError, UserError):
        data_folder().mkdir(parents=True, exist_ok=True)
        with replacing(data_folder() / "recent.json") as temporary:
            temporary.write_bytes(json.dumps(msgspec.to_builtins([recent, *others]), indent=1).encode())


def remembered_file(root: str, name: str, but: Path | None = None) -> Path:
    """The catalog last used for this root, or a new name in the data folder."""
    import hashlib

    known = [each for each in _known_catalogs() if each.file != str(but)]
    for catalog in sorted(known, key=lambda each: each.root != root):  # Its own, before one that it joined.
        if root in (catalog.root, *catalog.other_roots) and os.path.isfile(catalog.file):
            return Path(catalog.file)
    folder = data_folder() / "catalogs"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Can't keep catalogs in {folder}: {error.strerror}.") from error
    # A catalog that was pointed at another root keeps its file's name.
    moved = {catalog.file for catalog in known if catalog.root != root} | {str(but)}
    label = re.sub(r"[^\w-]+", "_", name)[:40]
    digest = os.fsencode(root)
    while True:
        digest = hashlib.sha256(digest).digest()
        file = (folder / f"{label}-{digest[:5].hex()}{CATALOG_SUFFIX}").absolute()
        if str(file) not in moved:
            return file


def _known_catalogs() -> list[RecentCatalog]:
    try:
        return msgspec.convert(json.loads((data_folder() / "recent.json").read_bytes()), list[RecentCatalog])
    except (OSError, ValueError, msgspec.ValidationError):
        return []
