"""The steward's own words. No scan writes them."""

from catalog_gui.model.schema import FieldPath
from catalog_gui.model.value import Value

PROPERTY_PREFIX = "property:"
DISMISSED_PREFIX = "dismissed:"
FOLDER_PREFIX = "folder:"


class NoteEdit(Value, frozen=True):
    """Sets one note, or removes it when the value is None."""

    subject: str  # A dataset's id, or `folder:` and a folder's path.
    field: FieldPath  # Empty for the dataset itself.
    key: str  # description, owner, tags, status, type, `property:NAME` or `dismissed:FINDING`
    value: str | tuple[str, ...] | None  # A tuple for tags.


class Note(Value, frozen=True):
    subject: str
    field: FieldPath
    key: str
    value: str | tuple[str, ...]
    author: str
    time: str  # ISO 8601, in UTC.
    copied: bool = False  # It came with a split or a renamed folder, and has not been edited since.


class Orphan(Value, frozen=True):
    """A note that has nothing to lie on at present. It is kept, and comes back with its subject."""

    note: Note
    name: str  # Of its dataset or folder, as last seen.
    reason: str  # A clause: "the dataset is gone", "the field is gone", "merged into orders".
