"""Lays the steward's notes over what a scan found."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from catalog_gui.detection.questions.kind import open_questions
from catalog_gui.detection.schemas.compare import loose_name
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.files import FailureKind, lies_in
from catalog_gui.model.finding import Finding, FindingKind
from catalog_gui.model.notes import DISMISSED_PREFIX, FOLDER_PREFIX, PROPERTY_PREFIX, Note, Orphan
from catalog_gui.model.schema import Field, FieldPath, FieldType, walk_fields
from catalog_gui.store.notes.edits import CATALOG_SUBJECT, dismissal_key, folders_from, note_text
from catalog_gui.store.state import FormerDataset, State

Sheet = dict[tuple[FieldPath, str], Note]  # One subject's notes, by field and key.
_MOST_QUOTED = 8


class NoteBook:
    """All the notes, arranged for one state of the catalog."""

    def __init__(self, state: State, notes: Sequence[Note]) -> None:
        self._state = state
        self._written: dict[str, list[Note]] = {}
        for note in sorted(notes, key=lambda note: note.time):
            self._written.setdefault(note.subject, []).append(note)
        self._sheets: dict[str, Sheet] = {}
        self._parts: dict[str, list[FormerDataset]] = {}
        for former in state.former:
            if former.merged_into and former.id in self._written:
                self._parts.setdefault(former.merged_into, []).append(former)
        self._folder_owners = {
            note.subject.removeprefix(FOLDER_PREFIX): note_text(note.value)
            for note in notes
            if note.subject.startswith(FOLDER_PREFIX) and note.key == "owner"
        }

    def sheet(self, subject: str) -> Sheet:
        """The notes in force: a subject's own, and its merged parts' where it has none.

        An empty note of its own says that the steward removed one that would otherwise show.
        """
        if subject not in self._written and subject not in self._parts:
            return {}
        if subject not in self._sheets:
            own = self._respelled(self._written.get(subject, ()), subject)
            sheet = self._sheets[subject] = {(note.field, note.key): note for note in own}
            for part, note in self._inherited(subject):
                held = sheet.setdefault((note.field, note.key), replace(note, subject=subject))
                if note.key == "tags" and held.time <= part.since:
                    sheet[note.field, note.key] = replace(held, value=_united(held.value, note.value))
        return self._sheets[subject]

    def borrowed_places(self, subject: str) -> set[tuple[FieldPath, str]]:
        """Where a note shows that was written on another dataset, or under another spelling of the field."""
        own = self._written.get(subject, ())
        moved = [
            note for note, written in zip(self._respelled(own, subject), own, strict=True) if note != written
        ]
        return {(note.field, note.key) for note in (*moved, *(note for _, note in self._inherited(subject)))}

    def _inherited(self, subject: str) -> Iterator[tuple[FormerDataset, Note]]:
        """The notes of the datasets that were merged into this one."""
        for part in self._parts.get(subject, ()):
            notes = self._respelled(self._written[part.id], subject)
            for note in {(note.field, note.key): note for note in notes}.values():
                if self._outlives_its_dataset(note):
                    yield part, note

    def _outlives_its_dataset(self, note: Note) -> bool:
        """A review does not, nor does a mere copy of a note that still shows elsewhere."""
        if not note.value or note.key == "status" or note.key.startswith(DISMISSED_PREFIX):
            return False
        return not (note.copied and (note.key, note.value, note.time) in self._on_present_datasets)

    @cached_property
    def _on_present_datasets(self) -> set[tuple[str, object, str]]:
        notes = (note for subject in self._datasets for note in self._written.get(subject, ()))
        return {(note.key, note.value, note.time) for note in notes}

    @cached_property
    def _datasets(self) -> dict[str, Dataset]:
        return {dataset.id: dataset for dataset in self._state.datasets}

    def _respelled(self, notes: Sequence[Note], subject: str) -> Sequence[Note]:
        """Moves each note to its field, where the files now write `Customer ID` for `customer_id`."""
        if not any(note.field for note in notes) or subject not in self._datasets:
            return notes
        paths = {path for path, _ in walk_fields(self._datasets[subject].fields)}
        if all(note.field in paths for note in notes if note.field):
            return notes
        alike: dict[FieldPath, FieldPath | None] = {}
        for path in paths:
            loose = tuple(map(loose_name, path))
            alike[loose] = None if loose in alike else path
        return [
            note
            if note.field in paths
            else replace(note, field=alike.get(tuple(map(loose_name, note.field))) or note.field)
            for note in notes
        ]

    def catalog(self) -> Catalog:
        state = self._state
        orphans: list[Orphan] = []
        datasets = state.datasets
        findings = state.findings
        if self._written:
            datasets = tuple(self._annotated(dataset, orphans) for dataset in datasets)
            homeless = list(self._homeless())
            orphans += homeless
            excluded = self._excluded() if homeless else set()
            lost = (orphan for orphan in homeless if orphan.note.subject not in excluded)
            findings = _undismissed((*findings, *_orphan_findings(lost)), self.sheet(CATALOG_SUBJECT))
        in_force = (
            note
            for subject in sorted({*self._written, *self._parts})
            for note in self.sheet(subject).values()
        )
        return Catalog(
            root=state.place.root,
            base=state.place.base,
            name=state.place.name,
            settings=state.settings,
            datasets=datasets,
            unassigned=state.unassigned,
            findings=findings,
            questions=open_questions(state.questions, datasets, state.settings),
            notes=tuple(note for note in in_force if note.value),
            orphans=tuple(orphans),
        )

    def _annotated(self, dataset: Dataset, orphans: list[Orphan]) -> Dataset:
        sheet = self.sheet(dataset.id)
        if not sheet:
            owner = self._owner_above(dataset.folder)
            return replace(dataset, owner=owner) if owner else dataset
        values: dict[FieldPath, dict[str, str | tuple[str, ...]]] = {}
        for note in sheet.values():
            if note.value:
                values.setdefault(note.field, {})[note.key] = note.value
        own = values.pop((), {})
        fields = _annotated_fields(dataset.fields, (), values) if values else dataset.fields
        lost = [
            Orphan(note, dataset.name, "the field is gone")
            for note in sheet.values()
            if note.value and note.field in values
        ]
        for part, note in self._inherited(dataset.id):
            if note.key != "tags" and sheet[note.field, note.key].value != note.value:
                lost.append(Orphan(note, part.name, f"merged into {dataset.name}"))
        orphans += lost
        return replace(
            dataset,
            fields=fields,
            findings=_undismissed((*dataset.findings, *_orphan_findings(lost)), sheet),
            description=note_text(own.get("description", "")) or dataset.description,
            owner=note_text(own.get("owner", "")) or self._owner_above(dataset.folder),
            tags=_united(dataset.tags, own.get("tags", ())),
            status=Status(note_text(own.get("status", Status.NEW))),
            properties=tuple((dict(dataset.properties) | _properties(own)).items()),
        )

    def _owner_above(self, folder: str) -> str | None:
        return next(filter(None, map(self._folder_owners.get, folders_from(folder))), None)

    def _excluded(self) -> set[str]:
        """The ids of the datasets that the steward's own settings leave out, which is no finding."""
        filtered = {file.path for file in self._state.unassigned if file.kind is FailureKind.FILTERED}
        return {
            gone.id for gone in self._state.former if any(lies_in(file.path, filtered) for file in gone.files)
        }

    def _homeless(self) -> Iterator[Orphan]:
        """The notes on datasets and folders that are gone."""
        datasets = self._state.datasets
        present = {dataset.id for dataset in datasets}
        present |= {former.id for former in self._state.former if former.merged_into in present}
        folders = {FOLDER_PREFIX + above for dataset in datasets for above in folders_from(dataset.folder)}
        present |= folders
        followed = {
            (note.value, note.time) for each in folders for note in self._written.get(each, ()) if note.copied
        }
        names = {former.id: former.name for former in self._state.former}
        for subject, notes in self._written.items():
            if subject in present or subject == CATALOG_SUBJECT:
                continue
            name, reason = names.get(subject, subject), "the dataset is gone"
            if subject.startswith(FOLDER_PREFIX):
                name, reason = subject.removeprefix(FOLDER_PREFIX), "the folder holds no dataset"
                notes = [note for note in notes if (note.value, note.time) not in followed]
            yield from (Orphan(note, name, reason) for note in notes if self._outlives_its_dataset(note))


def _united(*tag_lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for tags in tag_lists for tag in tags))


def _properties(values: Mapping[str, str | tuple[str, ...]]) -> dict[str, str]:
    return {
        key.removeprefix(PROPERTY_PREFIX): note_text(value)
        for key, value in values.items()
        if key.startswith(PROPERTY_PREFIX)
    }


def _annotated_fields(
    fields: tuple[Field, ...], above: FieldPath, unused: dict[FieldPath, dict[str, str | tuple[str, ...]]]
) -> tuple[Field, ...]:
    """Takes the notes that it uses out of `unused`."""
    result = []
    for field in fields:
        path = (*above, field.name)
        if field.children and unused:
            field = replace(field, children=_annotated_fields(field.children, path, unused))
        if values := unused.pop(path, None):
            properties = _properties(values)
            if "owner" in values:
                properties["owner"] = note_text(values["owner"])
            as_json = {name: json.dumps(text, ensure_ascii=False) for name, text in properties.items()}
            field = replace(
                field,
                type=FieldType(note_text(values.get("type", field.type))),
                description=note_text(values.get("description", "")) or field.description,
                tags=_united(field.tags, values.get("tags", ())),
                properties=tuple((dict(field.properties) | as_json).items()),
            )
        result.append(field)
    return tuple(result)


def _undismissed(findings: Iterable[Finding], sheet: Sheet) -> tuple[Finding, ...]:
    return tuple(finding for finding in findings if ((), dismissal_key(finding)) not in sheet)


def _orphan_findings(orphans: Iterable[Orphan]) -> Iterator[Finding]:
    """One finding for each subject, which quotes its notes so that they stay in sight."""
    groups: dict[tuple[str, str, str], list[Note]] = {}
    for orphan in orphans:
        groups.setdefault((orphan.note.subject, orphan.name, orphan.reason), []).append(orphan.note)
    for (subject, name, reason), notes in groups.items():
        quotes = [_quote(note) for note in notes[:_MOST_QUOTED]]
        if len(notes) > _MOST_QUOTED:
            quotes.append(f"and {len(notes) - _MOST_QUOTED:,} more")
        message = f"Notes on {name} are kept ({reason}): {'; '.join(quotes)}."
        # With the count, dismissing these does not hide the notes that are orphaned later.
        yield Finding(FindingKind.ORPHANED_NOTES, message, topic=f"{subject}:{len(notes)}")


def _quote(note: Note) -> str:
    field = f" of {'.'.join(note.field)}" if note.field else ""
    return f"{note.key.removeprefix(PROPERTY_PREFIX)}{field} “{note_text(note.value)}”"
