"""What the dictionary's writer and its reader agree on.

A row is known by the names that it shows, which are unique, so it may be sorted or moved in any way.
A hidden sheet says what the names stand for, and what the notes were when the workbook was written.
Another has the edits that made those notes, so that a colleague's catalog can take them in as they are.
"""

import json
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from catalog_gui.exports.text import UniqueNames, field_properties, one_line, visible
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import folders_from
from catalog_gui.model.notes import REVIEW_PREFIXES, file_subject, folder_subject
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.store.notes.records import EditRecord
from catalog_gui.store.records import converted

BASELINE_SHEET = "As exported"
BASELINE_HEADERS = ("Dataset", "Field", "Id", "Path", "Description", "Owner", "Tags", "Status")
EDITS_SHEET = "Edits as exported"
NOTE_KEYS = ("description", "owner", "tags", "status")
_LONGEST_LABEL = 250
_MOST_REPLACED = 500
_CHARACTERS_IN_A_PIECE = 16_000


def labeller() -> UniqueNames:
    return UniqueNames("{} ({})", fold=str)


def label_of(name: str) -> str:
    return one_line(name[:_LONGEST_LABEL]) or "(no name)"


def root_cell(root: Root) -> str:
    """What the baseline has for a dataset's path."""
    return json.dumps([root.key, root.name])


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


def edit_rows(catalog: Catalog) -> Iterator[list[str]]:
    """For each note that the workbook shows, its edit as JSON, cut into cells."""
    subjects = {dataset.id for dataset in catalog.datasets}
    subjects |= {
        folder_subject(each.root, above) for each in catalog.datasets for above in folders_from(each.folder)
    }
    subjects |= {file_subject(file.root, file.path) for file in catalog.unassigned if file.takes_notes}
    lost = {(orphan.note.subject, orphan.note.field) for orphan in catalog.orphans}
    for note in catalog.notes:
        if note.subject not in subjects or note.key.startswith(REVIEW_PREFIXES):
            continue
        for edit in () if note.field and (note.subject, note.field) in lost else note.edits:
            shown = replace(
                edit, subject=note.subject, field=note.field, replaces=edit.replaces[-_MOST_REPLACED:]
            )
            # Plain ASCII with no spaces and no `_x`, which spreadsheet programs leave alone.
            text = json.dumps(msgspec.to_builtins(converted(shown, EditRecord)), separators=(",", ":"))
            text = text.replace("_x", r"\u005fx").replace(" ", r"\u0020")
            yield [
                text[at : at + _CHARACTERS_IN_A_PIECE] for at in range(0, len(text), _CHARACTERS_IN_A_PIECE)
            ]
