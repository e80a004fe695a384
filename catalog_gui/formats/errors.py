"""The ways in which reading ends without a table."""

from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import EMPTY, FailureCode, FailureKind


class AllIgnored(Unreadable):
    """The steward's word on a file, so no other reader is tried."""

    def __init__(self) -> None:
        super().__init__("a classifier says that it holds no table", FailureKind.NOT_DATA)


class EmptyFile(Unreadable):
    """No bytes, only white space, or an empty list of records."""

    def __init__(self) -> None:
        super().__init__(EMPTY.reason, EMPTY.kind, EMPTY.code)


class FoundArchive(Unreadable):
    """A zip or a tar, whose members are to be read."""

    def __init__(self) -> None:
        super().__init__("it is an archive", FailureKind.UNSUPPORTED)


def not_data(what: str) -> Unreadable:
    return Unreadable(f"it is {what}", FailureKind.NOT_DATA)


def no_table() -> Unreadable:
    return Unreadable("it is text with no table in it", FailureKind.NOT_DATA, FailureCode.NO_TABLE)


def unknown_layout() -> Unreadable:
    reason = "its lines look like data, but their columns were not found; a classifier can say how to read it"
    return Unreadable(reason, FailureKind.UNSUPPORTED)


def housekeeping(what: str) -> Unreadable:
    return Unreadable(f"it is {what}", FailureKind.HOUSEKEEPING)


def unsupported(what: str) -> Unreadable:
    return Unreadable(f"it is {what}, which can't be read yet", FailureKind.UNSUPPORTED)


def manifest() -> Unreadable:
    return housekeeping("a manifest that lists data files")
