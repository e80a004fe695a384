"""What the dictionary's writer and its reader agree on.

A row is known by the names that it shows, which are unique, so it may be sorted or moved in any way.
A hidden sheet says what the names stand for, and what the notes were when the workbook was written.
"""

from collections.abc import Iterator

from catalog_gui.exports.text import UniqueNames, field_properties, one_line, visible
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import Field, FieldPath, walk_fields

BASELINE_SHEET = "As exported"
BASELINE_HEADERS = ("Dataset", "Field", "Id", "Path", "Description", "Owner", "Tags", "Status")
NOTE_KEYS = ("description", "owner", "tags", "status")
_LONGEST_LABEL = 250


def labeller() -> UniqueNames:
    return UniqueNames("{} ({})", fold=str)


def label_of(name: str) -> str:
    return one_line(name[:_LONGEST_LABEL]) or "(no name)"


def labelled_fields(dataset: Dataset) -> Iterator[tuple[str, FieldPath, Field]]:
    labels = labeller()
    for path, field in walk_fields(dataset.fields):
        yield labels.take(label_of(".".join(path))), path, field


def note_texts(subject: Dataset | Field) -> tuple[str, ...]:
    """Its notes as cells show them, in the order of NOTE_KEYS. A field has no status."""
    if isinstance(subject, Dataset):
        texts = (subject.description, subject.owner, ", ".join(subject.tags), subject.status.value)
        return tuple(visible(text or "").strip() for text in texts)
    notes = (subject.description, field_properties(subject).get("owner"), ", ".join(subject.tags))
    return tuple(visible(text).strip() if text else "" for text in notes)
