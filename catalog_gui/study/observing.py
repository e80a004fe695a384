"""One dataset's share of the pass, in a worker: its rows are read once, and each observer sees them."""

from collections.abc import Generator, Sequence
from typing import Any

import msgspec

from catalog_gui.content.cache import Cache
from catalog_gui.content.rows.stream import Chunk
from catalog_gui.model.progress import Progress
from catalog_gui.study.parts import Observer, Watcher
from catalog_gui.study.watch import Watch


class _Audience:
    def __init__(self, watch: Watch, observers: Sequence[tuple[Observer[Any], object, str]]) -> None:
        self._watch, self._observers = watch, observers
        self.watchers: list[Watcher[Any]] = []

    def restart(self) -> None:
        self._watch.cleanup.close()
        self._watch.row_count = 0
        self.watchers = [observer.watcher(self._watch, options) for observer, options, _ in self._observers]

    def add(self, chunk: Chunk) -> None:
        self._watch.turn_to(chunk)
        for watcher in self.watchers:
            watcher.add(chunk)


def observe(
    watch: Watch, observers: Sequence[tuple[Observer[Any], object, str]], cache: Cache
) -> Generator[Progress, None, tuple[dict[str, bytes], bool]]:
    """Each observer comes with its options, and the name of its entry in the cache.

    Returns the results for the catalog, and whether another try might give others.
    """
    audience, for_catalog = _Audience(watch, observers), {}
    with watch.cleanup:
        yield from watch.rows.feed(audience, "Studying")
        watch.turn_to(Chunk((), [], 0))
        if not watch.row_count:
            watch.rows.settle_unread_columns()
        for observer, _, entry in observers:
            result = audience.watchers.pop(0).result()
            if isinstance(result, Generator):
                result = yield from result
            if observer.in_catalog:
                for_catalog[observer.name] = msgspec.json.encode(result)
            elif not watch.rows.may_differ_next_time:
                cache.write(entry, result)
    return for_catalog, watch.rows.may_differ_next_time
