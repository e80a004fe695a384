"""The findings that no grouping makes. Those about notes quote them, so that they stay in sight."""

from collections.abc import Sequence
from typing import ClassVar

from catalog_gui.model.finding import Fact, Finding, FindingKind
from catalog_gui.model.notes import Note, NoteConflict, Orphan
from catalog_gui.store.notes.edits import key_name, note_text

_MOST_QUOTED = 8


class RootAway(Fact, frozen=True):
    kind: ClassVar[FindingKind] = FindingKind.ROOT_AWAY

    name: str
    cause: str

    def message(self, files: Sequence[str]) -> str:
        return f"The root {self.name} is away, so its datasets are as last seen. {self.cause}"


class OrphanedNotes(Fact, frozen=True):
    kind: ClassVar[FindingKind] = FindingKind.ORPHANED_NOTES

    name: str
    reason: str
    count: int
    quotes: tuple[str, ...]

    def message(self, files: Sequence[str]) -> str:
        more = [f"and {self.count - len(self.quotes):,} more"] if self.count > len(self.quotes) else []
        return f"Notes on {self.name} are kept ({self.reason}): {'; '.join((*self.quotes, *more))}."


class ConflictingNotes(Fact, frozen=True):
    kind: ClassVar[FindingKind] = FindingKind.CONFLICTING_NOTES

    note: str
    name: str
    texts: tuple[tuple[str, str], ...]  # Each after its author, the one in force first.

    def message(self, files: Sequence[str]) -> str:
        (author, text), *others = self.texts
        rest = ", and ".join(f"{who} wrote “{other}”" for who, other in others)
        return f"The {self.note} of {self.name} is “{text}”, by {author}, but {rest}."


def orphan_finding(lost: Sequence[Orphan]) -> Finding:
    """Of one subject's notes. With the count, dismissing it does not hide those that are orphaned later."""
    quotes = tuple(_quote(orphan.note) for orphan in lost[:_MOST_QUOTED])
    fact = OrphanedNotes(lost[0].name, lost[0].reason, len(lost), quotes)
    return fact.finding(topic=f"{lost[0].note.subject}:{len(lost)}")


def conflict_finding(conflict: NoteConflict) -> Finding:
    shown = conflict.shown
    texts = tuple((note.author, note_text(note.value)) for note in (shown, *conflict.others))
    name = ".".join((conflict.name or "the root", *shown.field))
    return ConflictingNotes(key_name(shown.key), name, texts).finding(
        field=".".join(shown.field) or None, topic=conflict.others[-1].edits[0].id
    )


def _quote(note: Note) -> str:
    field = f" of {'.'.join(note.field)}" if note.field else ""
    return f"{key_name(note.key)}{field} “{note_text(note.value)}”"
