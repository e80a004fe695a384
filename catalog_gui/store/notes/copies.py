"""The only notes that a scan or a regrouping adds: copies, for split datasets and for renamed folders."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from catalog_gui.model.notes import FOLDER_PREFIX, Note
from catalog_gui.model.schema import walk_fields
from catalog_gui.store.identity import Split
from catalog_gui.store.notes.overlay import NoteBook
from catalog_gui.store.state import State


def copied_notes(
    before: State, after: State, splits: Sequence[Split], notes: Sequence[Note]
) -> Iterator[Note]:
    book = NoteBook(before, notes)
    for split in splits:
        if sheet := book.sheet(split.origin):
            paths = {(), *(path for path, _ in walk_fields(split.dataset.fields))}
            for note in sheet.values():
                if note.field in paths:
                    yield replace(note, subject=split.dataset.id, copied=True)
    for note in notes:
        if note.subject.startswith(FOLDER_PREFIX) and (folder := _renamed(note.subject, before, after)):
            yield replace(note, subject=FOLDER_PREFIX + folder, copied=True)


def _renamed(subject: str, before: State, after: State) -> str | None:
    """The folder's new path, if all its datasets went there and no others are there."""
    old = subject.removeprefix(FOLDER_PREFIX) + "/"
    tails = {
        each.id: f"{each.folder}/"[len(old) :]
        for each in before.datasets
        if f"{each.folder}/".startswith(old)
    }
    places = set()
    for dataset in after.datasets:
        if dataset.id in tails:
            if any(member.entry.path.startswith(old) for member in dataset.members):
                return None
            places.add(f"{dataset.folder}/".removesuffix(tails[dataset.id]))
    if len(places) != 1:
        return None
    new = places.pop()
    taken = any(f"{dataset.folder}/".startswith(new) for dataset in before.datasets)
    return None if taken or not new.endswith("/") else new[:-1]
