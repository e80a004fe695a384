"""A folder, or one file, on a local or mounted disk."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from catalog_gui.model.errors import UserError
from catalog_gui.model.files import Failure, FailureKind, FileEntry, Reading
from catalog_gui.model.inventory import OutsideLink
from catalog_gui.sources.source import (
    VERSION_CONTROL,
    VERSION_CONTROL_FOLDERS,
    Listed,
    MayFollow,
    Scheme,
    UnlistedFolder,
    cause_of,
    nowhere,
)

_READ_AT_ONCE = 128 * 1024
# Without O_NONBLOCK, opening a file that became a pipe after the listing would wait for ever.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_WINDOWS_ONLINE_ONLY = 0x1000 | 0x40000 | 0x400000  # OFFLINE, RECALL_ON_OPEN, RECALL_ON_DATA_ACCESS
_MACOS_DATALESS = 0x40000000

_ONLINE_ONLY = Failure(FailureKind.UNREADABLE, "the file is online only, and opening it would download it")
_SPECIAL = Failure(FailureKind.NOT_DATA, "a named pipe, a socket or a device, not a file")
_BROKEN_LINK = Failure(FailureKind.UNREADABLE, "a broken link: what it points to is missing")
_LINK_LOOP = Failure(FailureKind.UNREADABLE, "a link loop: it leads back to itself")
_REPEATING_LINK = Failure(FailureKind.HOUSEKEEPING, "a link to a folder that is scanned under another name")


class LocalSource:
    bucket_path = None
    seconds_of_waiting = 0
    concurrent_reads = 1

    def __init__(self, root: str) -> None:
        self.root = os.path.abspath(root)
        self.base = os.path.dirname(self.root) if os.path.isfile(self.root) else self.root
        self.name = _entry(os.path.basename(self.base) or self.base).path
        self._prefix = os.path.join(_without_length_limit(self.base), "")

    def list(self, may_follow: MayFollow = nowhere) -> Iterator[Listed]:
        try:
            if self.root != self.base:
                yield _describe(os.path.basename(self.root), os.stat(self.root))
            else:
                yield from self._walk(may_follow)
        except FileNotFoundError:
            raise UserError(f"{self.root} does not exist; check the path, or connect its drive.") from None
        except OSError as error:
            raise UserError(f"{self.root} can't be listed: {cause_of(error)}.") from None

    def stat(self, entry: FileEntry) -> FileEntry:
        try:
            status = os.stat(self._place(_path_on_disk(entry)))
        except FileNotFoundError as error:
            raise self._away() or error from None
        return _entry(_path_on_disk(entry), status.st_size, status.st_mtime_ns)

    def open(self, entry: FileEntry) -> BinaryIO:
        try:
            descriptor = os.open(self._place(_path_on_disk(entry)), _OPEN_FLAGS)
        except FileNotFoundError as error:
            raise self._away() or error from None
        try:
            if entry.size < _READ_AT_ONCE and not entry.in_archive:
                content = os.read(descriptor, entry.size + 1)
                if len(content) == entry.size:
                    return io.BytesIO(content)
                os.lseek(descriptor, 0, os.SEEK_SET)
            return open(os.dup(descriptor), "rb", buffering=64 * 1024)
        finally:
            os.close(descriptor)

    def _away(self) -> OSError | None:
        """A drive that is not mounted leaves nothing, or an empty folder."""
        with suppress(FileNotFoundError), os.scandir(self._prefix) as children:
            if any(children):
                return None
        return OSError(
            errno.ENODEV, f"nothing is at {self.root}; connect its drive, or scan it where it is now"
        )

    def _place(self, path: str) -> str:
        return self._prefix + path.replace("/", os.sep)

    def _walk(self, may_follow: MayFollow) -> Iterator[Listed]:
        """Real folders first, then links, so that no file is listed under two names."""
        links: list[str] = []
        root = os.path.realpath(self._prefix)
        walked = {root}
        yield from self._walk_below("", links, set())
        for link in links:
            target = os.path.realpath(self._place(link))
            outside = _entry(_with_length_limit(target)).path
            is_allowed = _is_within(target, root) or may_follow(outside)
            if not os.path.isdir(target):
                yield (
                    self._linked_file(link) if is_allowed else OutsideLink(_entry(link).path, outside, False)
                )
            elif _is_within(os.path.realpath(os.path.dirname(self._place(link))), target):
                yield Reading(_entry(link), failure=_LINK_LOOP, retry=True)
            elif any(_is_within(target, folder) for folder in walked):
                yield Reading(_entry(link), failure=_REPEATING_LINK, retry=True)
            elif is_allowed:
                yield from self._walk_below(link, links, walked)
                walked.add(target)
            else:
                yield OutsideLink(_entry(link).path, outside, True)

    def _linked_file(self, link: str) -> FileEntry | Reading:
        try:
            return _describe(link, os.stat(self._place(link)))
        except OSError:  # It was there a moment ago.
            return Reading(_entry(link), failure=_BROKEN_LINK, retry=True)

    def _walk_below(self, top: str, links: "_Paths", skipped: set[str]) -> Iterator[Listed]:
        folders = [top]
        while folders:
            folder = folders.pop()
            if skipped and os.path.realpath(self._place(folder)) in skipped:
                yield Reading(_entry(folder), failure=_REPEATING_LINK, retry=True)
                continue
            subfolders: _Paths = []
            linked: _Paths = []
            try:
                yield from self._list_folder(folder, subfolders, linked)
            except OSError as error:
                if not folder:
                    raise
                yield UnlistedFolder(_entry(folder).path, cause_of(error))
            folders += sorted(subfolders, reverse=True)
            links += sorted(linked)

    def _list_folder(self, folder: str, subfolders: "_Paths", linked: "_Paths") -> Iterator[Listed]:
        above = f"{folder}/" if folder else ""
        yield None
        with os.scandir(self._place(folder)) as children:
            for child in children:
                path = above + child.name
                try:
                    if not child.is_dir():
                        status = child.stat()  # Raises for a broken link.
                        if child.is_symlink():
                            linked.append(path)
                        else:
                            yield _describe(path, status)
                    elif child.name in VERSION_CONTROL_FOLDERS:
                        yield Reading(_entry(path), failure=VERSION_CONTROL, retry=True)
                    else:
                        (linked if is_link(child) else subfolders).append(path)
                except OSError as error:
                    yield Reading(_entry(path), failure=_failure_to_stat(child, error), retry=True)


_Paths = list[str]  # Inside LocalSource, `list` is the method.

DISK = Scheme(
    name=None,
    example="a folder, a file",
    source=lambda path, _connection: LocalSource(path),
    hive_prefix="file:///",
    spark_prefix="",
    datahub_platform="file",
    odcs_server="local",
)


def _entry(path: str, size: int = 0, stamp: int = 0) -> FileEntry:
    if not path.isascii():
        try:
            path.encode()
        except UnicodeEncodeError:
            exact = os.fsencode(path)
            return FileEntry(exact.decode(errors="backslashreplace"), size, stamp, (exact,))
    return FileEntry(path, size, stamp)


def _path_on_disk(entry: FileEntry) -> str:
    return os.fsdecode(entry.steps[0]) if entry.steps else entry.path


def _describe(path: str, status: os.stat_result) -> FileEntry | Reading:
    entry = _entry(path, status.st_size, status.st_mtime_ns)
    if not stat.S_ISREG(status.st_mode):
        return Reading(entry, failure=_SPECIAL, retry=True)
    if is_online_only(status):
        return Reading(entry, failure=_ONLINE_ONLY, retry=True)
    return entry


def is_online_only(status: os.stat_result) -> bool:
    """Whether this is a cloud drive's placeholder, on Windows or macOS."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_ONLINE_ONLY
        or getattr(status, "st_flags", 0) & _MACOS_DATALESS
    )


def _failure_to_stat(child: os.DirEntry[str], error: OSError) -> Failure:
    if error.errno == errno.ELOOP:
        return _LINK_LOOP
    if isinstance(error, FileNotFoundError) and child.is_symlink():
        return _BROKEN_LINK
    return Failure(FailureKind.UNREADABLE, f"the file can't be opened: {cause_of(error)}")


def is_link(folder: os.DirEntry[str] | Path) -> bool:
    if sys.platform == "win32":  # A junction is a link too.
        tag = folder.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_MOUNT_POINT, stat.IO_REPARSE_TAG_SYMLINK)
    return folder.is_symlink()


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _with_length_limit(path: str) -> str:
    return path.replace("\\\\?\\UNC", "\\", 1).removeprefix("\\\\?\\") if sys.platform == "win32" else path


def _without_length_limit(path: str) -> str:
    """Windows refuses paths of over 260 characters unless they carry this prefix."""
    if sys.platform != "win32" or path.startswith("\\\\?\\"):
        return path
    return "\\\\?\\UNC" + path[1:] if path.startswith("\\\\") else "\\\\?\\" + path
