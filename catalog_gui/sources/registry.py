"""From a root to its source, and from an entry to its bytes, through any archives on the way."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import Unreadable, WrongCall
from catalog_gui.model.files import FileEntry
from catalog_gui.model.location import Location
from catalog_gui.sources.local import DISK
from catalog_gui.sources.remote.schemes import AZURE, GOOGLE, S3
from catalog_gui.sources.source import Scheme, Source, cause_of

SCHEMES = (DISK, S3, AZURE, GOOGLE)
_WHAT_TO_NAME = "name " + ", ".join(scheme.example for scheme in SCHEMES[:-1]) + f" or {SCHEMES[-1].example}"


def scheme_of(location: Location) -> Scheme:
    for scheme in SCHEMES:
        if location.scheme in (scheme.name, *scheme.aliases):
            return scheme
    raise WrongCall(f"{location.scheme}:// can't be scanned; {_WHAT_TO_NAME}.")


def source_for(root: str, connection: Connection | None = None) -> Source:
    if not root:
        raise WrongCall(f"The root is empty; {_WHAT_TO_NAME}.")
    location = Location.of(root)
    return scheme_of(location).source(location.path, connection)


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
