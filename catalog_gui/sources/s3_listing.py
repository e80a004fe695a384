"""Lists a bucket with many requests at once: folder by folder near the top, whole subtrees below."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING

from catalog_gui.model.files import Failure, FailureKind, FileEntry, Reading
from catalog_gui.sources.source import VERSION_CONTROL, VERSION_CONTROL_FOLDERS, Listed, UnlistedFolder

if TYPE_CHECKING:
    from pyarrow.fs import FileInfo

ListFolder = Callable[[str, bool], list["FileInfo"]]

_AT_ONCE = 16
_MOST_SUBFOLDERS_ASKED_SINGLY = 500  # Past this, a thousand keys a request is the faster way.
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.05
_EMPTY_NAME = Failure(FailureKind.UNREADABLE, "its key holds //, which the S3 library can't open")


def list_tree(list_folder: ListFolder, root: str) -> Generator[Listed, None, bool]:
    """Yields what lies under the root, and returns whether anything does."""
    answers: queue.SimpleQueue[tuple[str, bool, list[FileInfo] | Exception]] = queue.SimpleQueue()

    def ask(folder: str, recursive: bool) -> None:
        try:
            answers.put((folder, recursive, list_folder(folder, recursive)))
        except Exception as error:
            answers.put((folder, recursive, error))

    waiting, running, found_any = deque([(root, False)]), 0, False
    while waiting or running:
        while waiting and running < _AT_ONCE:
            # A request can't be cancelled, so its thread must not keep the program from ending.
            threading.Thread(target=ask, args=waiting.popleft(), daemon=True).start()
            running += 1
        try:
            folder, recursive, answer = answers.get(timeout=_SECONDS_BETWEEN_SIGNS_OF_LIFE)
        except queue.Empty:
            yield None
            continue
        running -= 1
        if isinstance(answer, Exception):
            if folder == root or not isinstance(answer, OSError):
                raise answer
            yield UnlistedFolder(folder[len(root) + 1 :], str(answer.strerror))
            continue
        found_any = found_any or bool(answer)
        subfolders = [] if recursive else [info.path for info in answer if not info.is_file]
        # pyarrow gives the nameless folder in `a//b` as `a` itself, and can list it only from above.
        has_nameless = any(subfolder.rstrip("/") == folder for subfolder in subfolders)
        if has_nameless or len(subfolders) > _MOST_SUBFOLDERS_ASKED_SINGLY:
            waiting.append((folder, True))
            continue
        yield from _files_of(answer, root)
        is_busy = running + len(waiting) + len(subfolders) >= _AT_ONCE
        waiting += [(subfolder, is_busy) for subfolder in subfolders]
    return found_any


def _files_of(infos: list["FileInfo"], root: str) -> Iterator[FileEntry | Reading]:
    for info in infos:
        path = info.path[len(root) + 1 :]
        *folders, name = path.split("/")
        if not VERSION_CONTROL_FOLDERS.isdisjoint(folders):
            continue
        if not info.is_file:
            if name in VERSION_CONTROL_FOLDERS:
                yield Reading(FileEntry(path), failure=VERSION_CONTROL, retry=True)
            continue
        entry = FileEntry(path, info.size, info.mtime_ns or 0)
        yield Reading(entry, failure=_EMPTY_NAME, retry=True) if "//" in info.path else entry
