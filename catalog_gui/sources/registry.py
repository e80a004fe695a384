"""From a root to its source, and from an entry to its bytes, through any archives on the way."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import Unreadable, WrongCall
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.local import LocalSource
from catalog_gui.sources.source import Source, cause_of


def source_for(root: str, connection: Connection | None = None) -> Source:
    scheme = re.match(r"([a-z][a-z0-9+]+)://", root, re.IGNORECASE)
    if not root:
        raise WrongCall("The root is empty; name a folder, a file or s3://bucket/path.")
    if not scheme:
        return LocalSource(root)
    if scheme[1].lower() != "s3":
        raise WrongCall(f"{scheme[0]} can't be scanned; name a folder, a file or s3://bucket/path.")
    from catalog_gui.sources.remote.s3 import S3Source

    return S3Source(root[scheme.end() :], connection)


@contextmanager
def open_entry(source: Source, entry: FileEntry) -> Iterator[BinaryIO]:
    """The file's bytes. Only a large member of a compressed archive can't seek."""
    with closing(open_entries(source, [entry])) as opened:
        yield next(opened)[1]


def open_entries(source: Source, entries: Iterable[FileEntry]) -> Generator[tuple[FileEntry, BinaryIO]]:
    """Each entry with its bytes, passing through each archive once, so its members come in its order."""
    by_file: dict[bytes, list[FileEntry]] = {}
    for entry in entries:
        by_file.setdefault(entry.steps[0] if entry.steps else entry.path.encode(), []).append(entry)
    for wanted in by_file.values():
        try:
            file = source.open(wanted[0])
        except OSError as error:
            raise Unreadable(f"the file can't be opened: {cause_of(error)}") from error
        with file:
            yield from _open_within(file, wanted, 1)


def _open_within(file: BinaryIO, wanted: list[FileEntry], depth: int) -> Iterator[tuple[FileEntry, BinaryIO]]:
    if len(wanted[0].steps) <= depth:
        yield wanted[0], file
        return
    from catalog_gui.sources.archives import members_of

    by_step: dict[bytes, list[FileEntry]] = {}
    for entry in wanted:
        by_step.setdefault(entry.steps[depth], []).append(entry)
    for member in members_of(file, FileEntry("")):
        if inside := by_step.pop(member.entry.steps[-1], None):
            yield from _open_within(member.open(), inside, depth + 1)
        if not by_step:
            return
    raise Unreadable("it is no longer in its archive")
