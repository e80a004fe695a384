"""Where a table's files are, which is seldom where its log says that they were written."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from catalog_gui.formats.faults import is_a_slip
from catalog_gui.model.errors import Unreadable, UserError
from catalog_gui.model.files import FileEntry
from catalog_gui.model.lakehouse import LiveFile, TableLog
from catalog_gui.model.value import Value
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source, cause_of

ICEBERG_VERSION = re.compile(r"v?(\d+)(?:-[0-9a-fA-F-]+)?(?:\.gz)?\.metadata\.json(?:\.gz)?")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:(?=/)")
_AZURE_SERVICE = re.compile(r"^([^/@]+@[^/.]+)\.(?:blob|dfs)\.[^/]+")  # Both serve the same files.
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[/\\]|/")


class TableFiles(Value, frozen=True):
    folder: str  # Below the scan's root; "" when the root is the table.
    format: str  # The name of a `LogKind`.
    log_folder: str
    entries: tuple[FileEntry, ...]  # The files that it takes to read the log, by path.

    def unusable(self, problem: str) -> TableLog:
        return TableLog(self.folder, self.format, self.log_folder, problem=problem)

    def listing(self, current: Iterable[str]) -> TableLog:
        """A log that has no schema, and only names the current files."""
        files = tuple(map(LiveFile, sorted(current)))
        return TableLog(self.folder, self.format, self.log_folder, files=files)


class UnusableLog(Exception):
    """The message is a clause about the table, such as "its log lacks version 3"."""


@contextmanager
def reading_log_file(name: str) -> Iterator[None]:
    """Whatever goes wrong inside makes the log unusable, and is blamed on the named file."""
    try:
        yield
    except (UnusableLog, UserError):
        raise
    except Unreadable as error:
        raise UnusableLog(f"its file {name} can't be read ({error})") from error
    except Exception as error:  # JSON, Avro and each of their codecs fail in ways of their own.
        if is_a_slip(error):
            raise
        if isinstance(error, OSError) and error.errno:
            raise UnusableLog(f"its file {name} can't be read ({cause_of(error)})") from error
        raise UnusableLog(f"its file {name} is damaged") from error


def is_absolute(recorded: str) -> bool:
    return bool(_ABSOLUTE.match(recorded))


def below(location: str, recorded: str) -> str | None:
    """The rest of a recorded path that starts with the location, whatever their schemes (s3, s3a, file)."""
    folder, path = map(_bare, (location, recorded))
    return path[len(folder) + 1 :] if folder and path.startswith(f"{folder}/") else None


def _bare(address: str) -> str:
    path = _SCHEME.sub("", address, 1).replace("\\", "/").strip("/")
    return _AZURE_SERVICE.sub(r"\1", path, 1)


def joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def is_outside_root(path: str) -> bool:
    return is_absolute(path) or path.startswith("../")


@contextmanager
def open_named(source: Source, path: str, size: int) -> Iterator[BinaryIO]:
    """Opens a file that a log names. A log can name any file at all, so none outside the root is opened."""
    if is_outside_root(path):
        raise UnusableLog(f"its log names {path}, which is outside the scanned folder")
    with open_entry(source, FileEntry(path, size)) as file:
        yield file
