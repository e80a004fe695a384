"""What a catalog keeps of its checks: the failures, and how far each feed has been judged."""

from collections.abc import Sequence
from sqlite3 import Connection

from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.sequences import grouped
from catalog_gui.store.records import Record, converted
from catalog_gui.store.shelves import drop_loose_pages, packed, set_shelf, shelf, unpacked

_FAILURES, _FEEDS = "checks/failures", "checks/feeds"


class _FigureRecord(Record):
    delivery: str
    value: float


class _ComparisonRecord(Record):
    measure: str
    figures: tuple[_FigureRecord, ...]
    unit: str = ""


class _FailureRecord(Record, kw_only=True):
    id: str
    dataset: str
    name: str
    kind: str
    message: str
    delivery: str
    file: str | None = None
    field: str | None = None
    other_fields: tuple[str, ...] = ()
    period: str | None = None
    comparison: _ComparisonRecord | None = None
    is_its_end: bool = False
    run: str | None = None


class FeedExtent(Record):
    """How many files a feed had at one scan, and from which period to which."""

    scan: int
    files: int
    span: tuple[str, ...] = ()


class PastVersion(Record):
    """What is left of a dataset's files once they have been replaced in place."""

    mark: str
    stamp: int
    rows: int | None = None
    columns: tuple[tuple[tuple[str, ...], str], ...] = ()  # Each with its type.
    format: str = ""
    cut_short: bool = False
    failed: tuple[str, ...] = ()  # The kinds of its failures.


class FeedRecord(Record, kw_only=True):
    dataset: str  # Its id.
    name: str
    root: str = ""
    since: str  # When it was first seen.
    extent: FeedExtent  # When it last lacked nothing.
    latest: FeedExtent  # When it was last judged.
    digest: str = ""  # Of all that went into that.
    own: str = ""  # Of the steward's checks alone.
    seen: tuple[tuple[str, str, int], ...] = ()  # The label, mark and stamp of each delivery.
    versions: tuple[PastVersion, ...] = ()  # Oldest first.


def stored_failures(connection: Connection) -> tuple[FailedCheck, ...]:
    records = (each for page in shelf(connection, _FAILURES) for each in unpacked(page, list[_FailureRecord]))
    return tuple(converted(each, FailedCheck) for each in records)


def stored_feeds(connection: Connection) -> dict[str, FeedRecord]:
    return {
        each.dataset: each for page in shelf(connection, _FEEDS) for each in unpacked(page, list[FeedRecord])
    }


def store_checks(
    connection: Connection, failures: Sequence[FailedCheck], feeds: Sequence[FeedRecord]
) -> None:
    set_shelf(connection, _FAILURES, [packed([converted(each, _FailureRecord) for each in failures])])
    pages = grouped(sorted(feeds, key=lambda feed: feed.dataset), lambda feed: feed.dataset[0]).values()
    set_shelf(connection, _FEEDS, list(map(packed, pages)))
    drop_loose_pages(connection)
