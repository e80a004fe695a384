"""Where a dataset's files are, as other tools address them."""

import os
from pathlib import Path
from urllib.parse import quote

from catalog_gui.exports.request import Inexpressible
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.files import FileEntry


def is_remote(catalog: Catalog) -> bool:
    return catalog.base.startswith("s3://")


def address(catalog: Catalog, path: str) -> str:
    """The absolute path or s3:// address of a path below the root, with "/" on every system."""
    base = catalog.base.replace(os.sep, "/")
    return f"{base.rstrip('/')}/{path}" if path else base


def url(catalog: Catalog, path: str) -> str:
    if is_remote(catalog):
        return "s3://" + quote(address(catalog, path).removeprefix("s3://"), safe="/=")
    return Path(catalog.base, path).absolute().as_uri()


def exact_names(entry: FileEntry) -> list[str]:
    """The file's path below the root, then its name in each archive that it lies in."""
    try:
        return [step.decode() for step in entry.steps] or [entry.path]
    except UnicodeDecodeError:
        raise Inexpressible(f"the name {entry.path} is not valid UTF-8") from None


def plain_path(entry: FileEntry) -> str:
    if entry.in_archive:
        raise Inexpressible("its files lie inside archives")
    return exact_names(entry)[0]
