"""Turns what the steward wants into lines of the log."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from catalog_gui.model.notes import TAG_PREFIX, LoggedEdit, NoteEdit, NoteStep, Reversal
from catalog_gui.store.notes.edits import checked
from catalog_gui.store.notes.log import LogChange, NoteLog, new_id
from catalog_gui.store.notes.overlay import NoteBook
from catalog_gui.store.notes.sheet import NoteSheet, NoteSlot
from catalog_gui.store.state import now


def written(
    steps: Sequence[NoteStep], book: NoteBook, log: NoteLog, shown: NoteLog, author: str, *, add_tags: bool
) -> tuple[LogChange, tuple[Reversal, ...]]:
    """The change, and the steps that undo it. With `add_tags`, tags join those that are there.

    Only what is in the `shown` log is overwritten. The file's `log` may have a colleague's newer edits.
    """
    time = now()
    taken = [
        replace(step, epoch=book.epoch_of(step.subject))
        for step in steps
        if isinstance(step, LoggedEdit) and step.id not in log.by_id
    ]
    log, shown = log.including(taken), shown.including(taken)
    reversals = [step for step in steps if isinstance(step, Reversal) and step.edit.id in log.by_id]
    own = [
        replace(edit, id=new_id(), author=author, time=time, value=None, replaces=(), undoes=edit.id)
        for edit in (log.by_id[step.edit.id] for step in reversals if not step.erase)
    ]
    edits = (checked(step) for step in steps if isinstance(step, NoteEdit))
    for edit in {(edit.subject, edit.field, edit.key): edit for edit in edits}.values():
        sheet, epoch = book.sheet(edit.subject, shown), book.epoch_of(edit.subject)
        for slot, value in _differences(edit, sheet, add_tags):
            came_since = isinstance(edit.over, str) and sheet.value(slot) not in (None, edit.over)
            seen = () if came_since else sheet.overwritten_by(slot)
            own.append(LoggedEdit(new_id(), edit.subject, *slot, value, author, time, seen, epoch=epoch))
    change = LogChange(added=(*taken, *own), erased=tuple(step.edit.id for step in reversals if step.erase))
    return change, (*(Reversal(edit, erase=True) for edit in taken), *map(Reversal, own))


def _differences(edit: NoteEdit, sheet: NoteSheet, add_tags: bool) -> Iterator[tuple[NoteSlot, str | None]]:
    if edit.key == "tags":
        held, wanted = sheet.tags(edit.field), edit.value or ()
        yield from (((edit.field, TAG_PREFIX + tag), tag) for tag in wanted if tag not in held)
        if not add_tags:
            seen = held if edit.over is None else (tag for tag in held if tag in edit.over)
            yield from (((edit.field, TAG_PREFIX + tag), None) for tag in seen if tag not in wanted)
        return
    slot = edit.field, edit.key
    assert not isinstance(edit.value, tuple)
    if sheet.value(slot) != edit.value or sheet.rivals(slot):
        yield slot, edit.value
