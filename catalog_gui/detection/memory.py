"""The two things that grouping does to the interpreter for speed. Neither changes a result."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from catalog_gui.detection.drafts import File

_FREED_AT_ONCE = 2000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Grouping makes no cycles, and walking its lists again and again would grow faster than the files."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def free_gently(lists: Iterable[list[File]]) -> None:
    """Empties the lists in slices: freeing a million files in one go would hold up the window's thread."""
    for files in lists:
        while files:
            del files[-_FREED_AT_ONCE:]
