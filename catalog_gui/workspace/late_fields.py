"""A field that only a study found lapses with that study. A note on it, and above all a mask, must not."""

from collections.abc import Iterator, Sequence

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.notes import FOUND, NoteEdit, NoteStep, is_mask
from catalog_gui.model.schema import walk_fields
from catalog_gui.model.sequences import grouped


def anchors(
    steps: Sequence[NoteStep], scanned: Sequence[Dataset], shown: Sequence[Dataset]
) -> Iterator[NoteEdit]:
    """The edits that go with these: they keep a late column, or put a late key's mask on its column."""
    on_fields = (each for each in steps if isinstance(each, NoteEdit) and each.field and each.value)
    edits = grouped(on_fields, lambda edit: edit.subject)
    for found, dataset in zip(scanned, shown, strict=True):
        if dataset.id not in edits or not dataset.studied:
            continue
        late = dict(walk_fields(dataset.fields)).keys() - dict(walk_fields(found.fields)).keys()
        columns = {field.name: field for field in dataset.fields}
        for edit in (each for each in edits[dataset.id] if each.field in late):
            top, column = edit.field[:1], columns[edit.field[0]]
            if top in late:
                yield NoteEdit(dataset.id, top, FOUND, column.type.value)
            is_on_a_key = edit.key == "tags" and edit.field != top
            if is_on_a_key and (masks := tuple(filter(is_mask, edit.value or ()))):
                yield NoteEdit(dataset.id, top, "tags", (*column.tags, *masks))
