"""Where a dataset's files are, as other tools address them."""

import os
import re

from catalog_gui.exports.request import Inexpressible
from catalog_gui.model.catalog import Root
from catalog_gui.model.files import FileEntry
from catalog_gui.model.wording import encodable
from catalog_gui.sources.registry import scheme_of
from catalog_gui.sources.source import Scheme

_NO_PATH = re.compile(r"/\.{0,2}/")  # A bucket allows `a//b` and `a/./b`.


def scheme(root: Root) -> Scheme:
    return scheme_of(root.location)


def address(root: Root, path: str, prefix: str | None = None) -> str:
    """Of a path below the root, with "/" on every system. `prefix` stands in for the scheme's own."""
    base = root.location
    place = base.path.replace(os.sep, "/")
    if prefix is None:
        prefix = f"{base.scheme}://" if base.is_remote else ""
    place = f"{place.rstrip('/')}/{path}" if path else place
    return prefix + place.lstrip("/") if prefix else place


def require_utf_8(root: Root) -> None:
    if encodable(root.base) != root.base:
        raise Inexpressible("the path of its root is not valid UTF-8")


def duckdb_address(root: Root, path: str) -> str:
    require_utf_8(root)
    return scheme(root).in_duckdb(address(root, path, ""))


def url(root: Root, path: str) -> str:
    return (root.location / path).url


def exact_names(entry: FileEntry) -> list[str]:
    """The file's path below the root, then its name in each archive that it lies in."""
    try:
        names = [step.decode() for step in entry.steps] or [entry.path]
    except UnicodeDecodeError:
        raise Inexpressible(f"the name {entry.path} is not valid UTF-8") from None
    if _NO_PATH.search(f"/{names[0]}/"):
        raise Inexpressible(f"other tools would take the key {names[0]} for another")
    return names


def plain_path(entry: FileEntry) -> str:
    if entry.in_archive:
        raise Inexpressible("its files lie inside archives")
    return exact_names(entry)[0]
