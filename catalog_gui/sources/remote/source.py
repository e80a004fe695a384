"""A bucket, or a part of one, in any object store."""

import io
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import BinaryIO

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.sources.remote.link import Answer, BucketLink, Refused, StoreLibrary, patience, shared_link
from catalog_gui.sources.remote.listing import PageWanted, list_tree
from catalog_gui.sources.remote.ranges import SHORTEST_RANGE, file_of
from catalog_gui.sources.remote.store import (
    CHANGED,
    COLD,
    NO_BUCKET,
    REQUESTS_AT_ONCE,
    SECONDS_OF_SILENCE,
    ListingPage,
    ObjectRange,
    Store,
)
from catalog_gui.sources.source import Listed, MayFollow, nowhere

KEYS_IN_A_PAGE = 1000
_LARGEST_FETCHED_WHOLE = 2 * SHORTEST_RANGE  # Its start and its end would be all of it anyway.
_SECONDS_A_LOOK_HOLDS = 1

_last_look = threading.local()  # What `stat` fetched, for the `open` that follows it.


class BucketSource:
    concurrent_reads = REQUESTS_AT_ONCE

    def __init__(self, library: StoreLibrary, connection: Connection) -> None:
        """The connection's path is the root."""
        self._library = library
        self._connection = connection
        self.root = connection.root
        self._folder = connection.path  # It is corrected when the root turns out to be one object.
        self._is_settled = not connection.path
        self._was_listed = False

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_link"}

    @property
    def bucket_path(self) -> str:
        return f"{self._connection.bucket.partition('@')[0]}/{self._folder}".rstrip("/")

    @property
    def base(self) -> str:
        return self.root.removesuffix(self._connection.path[len(self._folder) :]).rstrip("/")

    @property
    def name(self) -> str:
        return self.bucket_path.rpartition("/")[2]

    @property
    def seconds_of_waiting(self) -> float:
        return patience() + 2 * SECONDS_OF_SILENCE

    def list(self, may_follow: MayFollow = nowhere) -> Iterator[Listed]:
        self._link.forget_credentials()  # The user may have signed in as someone else.
        self._was_listed = False
        try:
            if not (yield from list_tree(self._page, self._connection.prefix)):
                yield self._lone_object()
        except OSError as error:
            yield self._lone_object(unlisted=error)

    def check(self, keys: Keys | None) -> None:
        """Raises UserError at once unless the root can be scanned, with these keys if any are given."""
        self._link = BucketLink(self._library, self._connection, keys, 0)
        self._settle()

    def stat(self, entry: FileEntry) -> FileEntry:
        first = self._first_range(self._key(entry), entry)
        today = FileEntry(_own_path(entry), first.size, first.stamp or entry.stamp)
        _last_look.at = (self, today, first, time.monotonic())
        return today

    def open(self, entry: FileEntry) -> BinaryIO:
        key = self._key(entry)
        source, seen, first, moment = vars(_last_look).pop("at", (None, None, None, 0))
        if (source, seen) != (self, entry) or time.monotonic() - moment > _SECONDS_A_LOOK_HOLDS:
            if entry.stamp and not entry.size and not entry.in_archive:  # It was listed as empty.
                return io.BytesIO()
            first = self._first_range(key, entry)
        return file_of(first, partial(self._range, key))

    @cached_property
    def _link(self) -> BucketLink:
        return shared_link(self._library, self._connection)

    def _ask(self, request: Callable[[Store], Answer]) -> Answer:
        return self._link.ask(request, was_listed=self._was_listed)

    def _page(self, wanted: PageWanted, most: int | None = None) -> ListingPage:
        prefix, deep, token = wanted
        page = self._ask(
            lambda store: store.list_page(prefix, deep=deep, token=token, most=most or KEYS_IN_A_PAGE)
        )
        self._was_listed = True
        self._is_settled = self._is_settled or bool(page.objects or page.folders)
        return page

    def _range(self, key: str, start: int, length: int) -> ObjectRange:
        return self._ask(lambda store: store.read_range(key, start, length))

    def _first_range(self, key: str, entry: FileEntry) -> ObjectRange:
        length = max(SHORTEST_RANGE, entry.size if entry.size <= _LARGEST_FETCHED_WHOLE else 0)
        try:
            return self._range(key, 0, length)
        except Refused as error:
            if error.refusal is not CHANGED:
                raise
            return ObjectRange(b"", 0, 0, None)  # Only an empty object lacks a first byte.

    def _key(self, entry: FileEntry) -> str:
        path = _own_path(entry)
        if not self._is_settled and self.root.endswith(f"/{path}"):
            self._settle()
        return f"{self._folder}/{path}" if self._folder else path

    def _settle(self) -> None:
        """Finds out whether the root is a folder or one object."""
        try:
            if not any(self._page(PageWanted(self._connection.prefix), most=1)):
                self._lone_object()
        except OSError as error:
            self._lone_object(unlisted=error)

    def _lone_object(self, unlisted: OSError | None = None) -> FileEntry | None:
        """The root as one object, which may be readable where nothing can be listed."""
        folder, _, name = self._connection.path.rpartition("/")
        first = None
        try:
            first = self._range(self._connection.path, 0, 1) if name else None
        except Refused as error:
            if error.refusal is COLD:
                raise UserError(f"{self.root} can't be read: {error.strerror}.") from None
        except FileNotFoundError:
            pass
        if first and first.size:
            self._folder, self._is_settled = folder, True
            return FileEntry(name, first.size, first.stamp)
        if unlisted:
            cause = NO_BUCKET.cause if isinstance(unlisted, FileNotFoundError) else unlisted.strerror
            raise UserError(f"{self.root} can't be listed: {cause}.") from None
        if name:
            raise UserError(f"{self.root} holds no objects; check the path and its letter case.")
        return None


def _own_path(entry: FileEntry) -> str:
    return entry.steps[0].decode() if entry.steps else entry.path
