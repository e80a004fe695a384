"""The steward's own words. No scan writes them."""

import re

from catalog_gui.model.schema import FieldPath
from catalog_gui.model.value import Value

PROPERTY_PREFIX = "property:"
DISMISSED_PREFIX = "dismissed:"
ACCEPTED_PREFIX = "accepted:"  # Before what stands for a delivery that failed a check.
QUERY_PREFIX = "query:"  # Before a saved query's name. Its subject is the catalog itself.
TAG_PREFIX = "tag:"
KEY_PREFIX, JOIN_PREFIX = "key:", "join:"  # See `store/notes/keys.py`.
REVIEW_PREFIXES = (DISMISSED_PREFIX, ACCEPTED_PREFIX)
# Each has a view of its own.
VERDICT_PREFIXES = (*REVIEW_PREFIXES, KEY_PREFIX, JOIN_PREFIX, QUERY_PREFIX)
FOUND = "found"  # The key that gives a dataset a column which only its rows show. The value is its type.
FOLDER_PREFIX = "folder:"
FILE_PREFIX = "file:"
SETTINGS_SUBJECT = "settings:"  # A line of the log that only marks a change of settings.

# Whether a tag masks its column: by an accepted proposal, or by a word that stewards use themselves.
is_mask = re.compile(r"(pii|phi|pci|sensitive|personal|confidential|secret)(?![a-z])", re.IGNORECASE).match


def rooted(root: str, path: str) -> str:
    """A path that is unique among all roots, given its root's key. No path below a root starts with "/"."""
    return f"/{root}/{path}" if root else path


def unrooted(path: str) -> tuple[str, str]:
    """The reverse of `rooted`."""
    root, _, below = path[1:].partition("/")
    return (root, below) if path.startswith("/") else ("", path)


def folder_subject(root: str, folder: str) -> str:
    return FOLDER_PREFIX + rooted(root, folder)


def file_subject(root: str, path: str) -> str:
    return FILE_PREFIX + rooted(root, path)


def place_of(subject: str) -> tuple[str, str] | None:
    """The root's key and the path, if the subject is a folder or a file."""
    return unrooted(subject.partition(":")[2]) if subject.startswith((FOLDER_PREFIX, FILE_PREFIX)) else None


class NoteEdit(Value, frozen=True):
    """Sets one note, or removes it when the value is None."""

    subject: str  # A dataset's id, a `folder_subject`, or the `file_subject` of a file that we can't read.
    field: FieldPath  # Empty for the dataset itself.
    key: str  # description, owner, tags, status, type, name, `property:NAME` or `dismissed:FINDING`
    value: str | tuple[str, ...] | None  # A tuple for tags.
    # What stood there when the typing began. A colleague's note that came since is not overwritten.
    over: str | tuple[str, ...] | None = None


class LoggedEdit(Value, frozen=True):
    """One line of the log of notes. Its id is the same in every catalog that it reaches."""

    id: str
    subject: str
    field: FieldPath
    key: str  # As in `NoteEdit`, but each tag has its own: `tag:NAME`.
    value: str | None
    author: str
    time: str  # ISO 8601, in UTC.
    replaces: tuple[str, ...] = ()  # The ids of the edits that its author saw and overwrote.
    undoes: str | None = None  # The id of an edit that it takes back. It then sets nothing itself.
    epoch: int = 0  # Of the grouping that it was written on, which tells the files that it is about.


class Reversal(Value, frozen=True):
    """Takes an edit back."""

    edit: LoggedEdit
    erase: bool = False  # A colleague's edit leaves the log, so that no merge takes it back in their catalog.


NoteStep = NoteEdit | LoggedEdit | Reversal


class Note(Value, frozen=True):
    """What is in force in one place."""

    subject: str
    field: FieldPath
    key: str
    value: str | tuple[str, ...]
    author: str
    time: str  # ISO 8601, in UTC.
    # Those that made it, each with all that it replaces, at first hand or not.
    edits: tuple[LoggedEdit, ...] = ()


class NoteConflict(Value, frozen=True):
    """Texts for one place whose authors did not see each other's. Saving any text there settles it."""

    name: str  # Of the dataset, folder or file.
    shown: Note
    others: tuple[Note, ...]


class Orphan(Value, frozen=True):
    """A note that has nothing to lie on at present. It is kept, and comes back with its subject."""

    note: Note
    name: str  # Of its dataset or folder, as last seen.
    reason: str  # A clause: "the dataset is gone", "the field is gone", "merged into orders".
