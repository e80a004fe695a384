"""Lists the tree under a prefix, several folders at once."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from catalog_gui.model.files import FileEntry, Reading
from catalog_gui.sources.remote.store import ListingPage
from catalog_gui.sources.source import VERSION_CONTROL, VERSION_CONTROL_FOLDERS, Listed, UnlistedFolder

_AT_ONCE = 16
_MOST_SUBFOLDERS_ASKED_SINGLY = 500  # Past this, a thousand keys a request is the faster way.
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.05


class PageWanted(NamedTuple):
    prefix: str
    deep: bool = False
    token: str | None = None


def list_tree(page_of: Callable[[PageWanted], ListingPage], root: str) -> Generator[Listed, None, bool]:
    """Yields what lies under the prefix, and returns whether anything does."""
    answers: queue.SimpleQueue[tuple[PageWanted, ListingPage | Exception]] = queue.SimpleQueue()

    def ask(wanted: PageWanted) -> None:
        try:
            answers.put((wanted, page_of(wanted)))
        except Exception as error:
            answers.put((wanted, error))

    waiting, running, found_any = deque([PageWanted(root)]), 0, False
    repositories: set[str] = set()
    while waiting or running:
        while waiting and running < _AT_ONCE:
            # A request can't be cancelled, so its thread must not keep the program from ending.
            threading.Thread(target=ask, args=[waiting.popleft()], daemon=True).start()
            running += 1
        try:
            wanted, page = answers.get(timeout=_SECONDS_BETWEEN_SIGNS_OF_LIFE)
        except queue.Empty:
            yield None
            continue
        running -= 1
        if isinstance(page, Exception):
            if wanted.prefix == root or not isinstance(page, OSError):
                raise page
            yield UnlistedFolder(wanted.prefix[len(root) : -1], str(page.strerror))
            continue
        found_any = found_any or bool(page.objects or page.folders)
        if not wanted.deep and (page.next_token or len(page.folders) > _MOST_SUBFOLDERS_ASKED_SINGLY):
            waiting.append(PageWanted(wanted.prefix, deep=True))
            continue
        if page.next_token:
            waiting.appendleft(wanted._replace(token=page.next_token))
        yield from _files_of(page, root, repositories)
        subfolders = [folder for folder in page.folders if not _repository_of(folder[len(root) :])]
        is_busy = running + len(waiting) + len(subfolders) >= _AT_ONCE
        waiting += [PageWanted(folder, deep=is_busy) for folder in subfolders]
    return found_any


def _files_of(page: ListingPage, root: str, repositories: set[str]) -> Iterator[FileEntry | Reading]:
    for key, size, stamp in (*page.objects, *((folder, 0, 0) for folder in page.folders)):
        path = key[len(root) :]
        if repository := _repository_of(path):
            if repository not in repositories:
                repositories.add(repository)
                yield Reading(FileEntry(repository), failure=VERSION_CONTROL, retry=True)
        elif path and (size or not path.endswith("/")):  # The rest mark folders.
            yield FileEntry(path, size, stamp)


def _repository_of(path: str) -> str | None:
    """The version-control folder that it lies in."""
    folders = path.split("/")[:-1]
    if VERSION_CONTROL_FOLDERS.isdisjoint(folders):
        return None
    depth = next(at for at, name in enumerate(folders, 1) if name in VERSION_CONTROL_FOLDERS)
    return "/".join(folders[:depth])
