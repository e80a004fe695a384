"""The two things that are done to the interpreter for speed. Neither changes a result."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

_FREED_AT_ONCE = 100  # A repaint waits for a slice at each of its hundreds of calls.


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many values and no cycles. Walking them again and again would outgrow the work."""
    if was_enabled := gc.isenabled():  # Else another thread has paused it, and will resume it.
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # Makes all of it old at no cost. Else the next collection would walk it, in one long stop.
            gc.freeze()
            gc.unfreeze()
            gc.enable()


def free_gently(lists: Iterable[list[Any]]) -> None:
    """Empties the lists in slices: freeing a million files in one go would hold up the window's thread."""
    for files in lists:
        while files:
            del files[-_FREED_AT_ONCE:]
