"""Writing a file so that a failure leaves the earlier one whole, and a kill leaves nothing for good."""

import os
import re
import shutil
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from catalog_gui.model.errors import UserError
from catalog_gui.sources.source import cause_of

_TEMPORARY_NAME = re.compile(r"\.catalog-gui-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]+\.tmp")
_SECONDS_UNTIL_ABANDONED = 24 * 3600  # For the files of other machines, whose processes we can't see.


@contextmanager
def replacing(path: Path, *, nameless: bool = False) -> Iterator[Path]:
    """Yields the path of a temporary file beside `path`, which takes its place if all went well.

    A `nameless` one is in no folder until it is complete, where the system can do that, so it vanishes
    however the program ends. It can only be opened, by any of our processes.
    """
    target = Path(os.path.realpath(path))
    if not os.path.isdir(target.parent):
        raise UserError(f"{path} can't be written: the folder {path.parent} does not exist.")
    if os.path.exists(target) and not os.path.isfile(target):
        raise UserError(f"{path} can't be written: it is a folder or a device; name a file.")
    remove_abandoned(target.parent)
    named = target.with_name(
        f".catalog-gui-{_machine()}-{os.getpid()}-{os.urandom(6).hex()}.tmp{target.suffix}"
    )
    try:
        descriptor, temporary = (nameless and _nameless_file(target.parent)) or _named_file(named)
        try:
            if target.exists():
                shutil.copymode(target, temporary)  # A private file stays private.
            yield temporary
            os.fsync(descriptor)
            if temporary != named:
                _link(descriptor, named)
        finally:
            os.close(descriptor)
        try:
            os.replace(named, target)
        except PermissionError as error:  # Windows replaces no file that is open, as in Excel.
            raise UserError(
                f"{path} can't be replaced: {cause_of(error)}; if another program has it open, close it."
            ) from error
    except OSError as error:
        raise UserError(f"{path} can't be written: {cause_of(error)}.") from error
    finally:
        with suppress(OSError):
            named.unlink()


def remove_abandoned(folder: Path) -> bool:
    """Removes the temporary files of writers that were killed. Says whether any others are there."""
    any_in_use = False
    with suppress(OSError):
        for name in filter(None, map(_TEMPORARY_NAME.match, os.listdir(folder))):
            file = folder / name.string
            with suppress(OSError):
                if name["machine"] == _machine():
                    is_abandoned = not _may_be_running(int(name["process"]))
                else:
                    is_abandoned = time.time() - file.stat().st_mtime > _SECONDS_UNTIL_ABANDONED
                if is_abandoned:
                    file.unlink()
            any_in_use |= os.path.lexists(file)
    return any_in_use


def _named_file(path: Path) -> tuple[int, Path]:
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666), path


def _nameless_file(folder: Path) -> tuple[int, Path] | None:
    descriptors = Path(f"/proc/{os.getpid()}/fd")
    if sys.platform == "linux" and descriptors.is_dir():
        with suppress(OSError):  # Shares and FAT have no such files.
            descriptor = os.open(folder, os.O_RDWR | os.O_TMPFILE, 0o666)
            return descriptor, descriptors / str(descriptor)
    return None


def _link(descriptor: int, path: Path) -> None:
    # Only when given a folder's descriptor does Python ask the system to follow the link in /proc.
    os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor, follow_symlinks=True)


def _machine() -> str:
    import socket

    return f"{zlib.crc32(socket.gethostname().encode(errors='replace')):08x}"


def _may_be_running(process: int) -> bool:
    if sys.platform == "win32":  # It refuses to remove a file that its writer still holds open.
        return process == os.getpid()
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True
