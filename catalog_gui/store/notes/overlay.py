"""Lays the steward's notes over what a scan found."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import is_

from msgspec.structs import replace

from catalog_gui.detection.questions.kind import open_questions
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset, Status, Unassigned
from catalog_gui.model.files import FailureKind, folders_from, lies_in
from catalog_gui.model.finding import Finding
from catalog_gui.model.notes import (
    FILE_PREFIX,
    FOLDER_PREFIX,
    PROPERTY_PREFIX,
    LoggedEdit,
    NoteConflict,
    Orphan,
    file_subject,
    folder_subject,
    place_of,
    rooted,
)
from catalog_gui.model.question import Question, id_among_roots
from catalog_gui.model.schema import Field, FieldPath, FieldType
from catalog_gui.model.sequences import grouped
from catalog_gui.model.titles import without_clashes
from catalog_gui.store.lineage import FieldRename
from catalog_gui.store.notes.edits import CATALOG_SUBJECT, dismissal_key, note_text
from catalog_gui.store.notes.findings import RootAway, conflict_finding, orphan_finding
from catalog_gui.store.notes.log import NoteLog
from catalog_gui.store.notes.questions import SameColumn, SameDataset
from catalog_gui.store.notes.sheet import Ancestry, NoteSheet, NoteSlot, is_review, notes_from
from catalog_gui.store.state import State

_Values = dict[str, str | tuple[str, ...]]  # By key.


class NoteBook:
    """For one state of the catalog. As the log grows, only the subjects that got an edit are done again."""

    def __init__(self, state: State, roots: Sequence[State]) -> None:
        """`state` is the `roots` united, perhaps with what studies learned."""
        self.state = state
        self._roots = {root.key: root for root in roots}
        self._present = [root for root in roots if not root.is_removed]
        self._ancestry = Ancestry(state)
        self._former = {former.id: former for former in state.former}
        self._sheets: dict[str, tuple[list[Sequence[LoggedEdit]], NoteSheet]] = {}
        self._annotated: dict[str, tuple[object, Dataset]] = {}

    def sheet(self, subject: str, log: NoteLog) -> NoteSheet:
        written: list[Sequence[LoggedEdit]] = [
            log.by_subject.get(source, ()) for source in self._ancestry.sources(subject)
        ]
        known = self._sheets.get(subject)
        if known is None or not all(map(is_, known[0], written)):
            known = self._sheets[subject] = written, NoteSheet(subject, self._ancestry, log)
        return known[1]

    def free(self) -> None:
        """One by one: freeing the notes of many datasets in one go would hold up the window's thread."""
        for remembered in (self._sheets, self._annotated):
            while remembered:
                remembered.popitem()

    def epoch_of(self, subject: str) -> int:
        """The last in which the subject had files."""
        former = self._former.get(subject)
        return former.epoch if former else self._root_of(subject).epoch

    def _root_of(self, subject: str) -> State:
        known = self._ancestry.datasets.get(subject) or self._former.get(subject)
        key, _ = (known.root, "") if known else place_of(subject) or (self._present[0].key, "")
        return self._roots.get(key, self._present[0])

    def name_of(self, subject: str) -> str:
        known = self._ancestry.datasets.get(subject) or self._former.get(subject)
        name = known.name if known else (place_of(subject) or ("", subject))[1]
        root = self._root_of(subject)
        return f"{root.name}/{name}".removesuffix("/") if len(self._present) > 1 or root.is_removed else name

    def catalog(self, log: NoteLog) -> Catalog:
        state = self.state
        subjects = sorted({*log.by_subject, *self._ancestry.parts}) if log.edits else ()
        sheets = {subject: self.sheet(subject, log) for subject in subjects}
        orphans = list(self._orphans(sheets))
        conflicts = [
            NoteConflict(self.name_of(subject), shown, others)
            for subject, sheet in sheets.items()
            for shown, others in sheet.conflicts
            if self._why_lost(subject) is None
        ]
        told = self._findings(orphans, conflicts)
        owners = {
            subject: owner
            for subject, sheet in sheets.items()
            if subject.startswith(FOLDER_PREFIX) and (owner := sheet.value(((), "owner")))
        }
        datasets = state.datasets
        if sheets:
            datasets = tuple(
                self._with_notes(
                    each, sheets.get(each.id), _owner_above(each.root, each.folder, owners), told
                )
                for each in datasets
            )
        asked = [question for sheet in sheets.values() if sheet.doubts for question in self._asked(sheet)]
        findings = (*chain.from_iterable(map(_own_findings, self._present)), *told.get(CATALOG_SUBJECT, ()))
        return Catalog(
            roots=tuple(
                Root(
                    key=root.key,
                    name=root.name,
                    address=root.place.root,
                    base=root.place.base,
                    settings=root.settings,
                    away=root.away,
                )
                for root in self._present
            ),
            name=self._present[0].place.name,
            shared_names=_shared_names(self._present),
            datasets=datasets,
            unassigned=self._unassigned(sheets, owners),
            findings=_undismissed(findings, sheets.get(CATALOG_SUBJECT)),
            questions=self._questions(asked, datasets),
            notes=tuple([note for sheet in sheets.values() for note in sheet.notes]),
            orphans=tuple(orphans),
            conflicts=tuple(conflicts),
        )

    def _questions(self, asked: list[Question], datasets: Sequence[Dataset]) -> tuple[Question, ...]:
        questions: list[Question] = []
        for root in self._present:
            own = (*root.questions, *(each for each in asked if each.root == root.key))
            unanswered = open_questions(
                own, [each for each in datasets if each.root == root.key], root.settings
            )
            questions += (
                replace(each, id=id_among_roots(root.key, each.id), root=root.key) for each in unanswered
            )
        return tuple(sorted(questions, key=lambda question: -question.consequence))

    def _with_notes(
        self, dataset: Dataset, sheet: NoteSheet | None, owner: str | None, told: Mapping[str, list[Finding]]
    ) -> Dataset:
        findings = told.get(dataset.id, [])
        if sheet is None and not findings:
            return replace(dataset, owner=owner) if owner else dataset
        known = self._annotated.get(dataset.id)
        if known is None or known[0] != (sheet, owner, findings):
            known = (sheet, owner, findings), _annotated(dataset, sheet, owner, findings)
            self._annotated[dataset.id] = known
        return known[1]

    @cached_property
    def _left_out(self) -> tuple[Unassigned, ...]:
        return tuple(chain.from_iterable(_of_root(root.key, root.unassigned) for root in self._present))

    @cached_property
    def _unread(self) -> dict[str, int]:
        """The places in `_left_out` of the data that we can't read, by subject."""
        files = enumerate(self._left_out)
        return {file_subject(file.root, file.path): place for place, file in files if file.takes_notes}

    @cached_property
    def _folders(self) -> set[str]:
        """The subjects of those that hold data."""
        holders = {(dataset.root, dataset.folder) for dataset in self.state.datasets}
        holders |= {(file.root, file.path.rpartition("/")[0]) for file in self._left_out if file.takes_notes}
        return {folder_subject(root, above) for root, folder in holders for above in folders_from(folder)}

    @cached_property
    def _filtered(self) -> dict[str, set[str]]:
        """By root."""
        return {
            key: {file.path for file in root.unassigned if file.kind is FailureKind.FILTERED}
            for key, root in self._roots.items()
        }

    def _unassigned(
        self, sheets: Mapping[str, NoteSheet], owners: Mapping[str, str]
    ) -> tuple[Unassigned, ...]:
        if not owners and not any(subject.startswith(FILE_PREFIX) for subject in sheets):
            return self._left_out
        files = list(self._left_out)
        for subject, place in self._unread.items():
            sheet, file = sheets.get(subject), files[place]
            owner = sheet and sheet.value(((), "owner"))
            owner = owner or _owner_above(file.root, file.path.rpartition("/")[0], owners)
            if sheet or owner:
                description = sheet.value(((), "description")) if sheet else None
                files[place] = replace(file, owner=owner, description=description)
        return tuple(files)

    def _why_lost(self, subject: str) -> str | None:
        """None for a subject that is there."""
        if subject in self._ancestry.datasets or subject == CATALOG_SUBJECT:
            return None
        if self._root_of(subject).is_removed:
            return "its root was removed"
        if subject.startswith(FOLDER_PREFIX):
            return None if subject in self._folders else "the folder holds no dataset"
        if subject.startswith(FILE_PREFIX):
            return None if subject in self._unread else "the file is gone or left out"
        host = self._host_of(subject)
        return "the dataset is gone" if host == CATALOG_SUBJECT else f"merged into {self.name_of(host)}"

    def _host_of(self, subject: str) -> str:
        """The subject among whose findings this one's notes are told."""
        former = self._former.get(subject)
        host = (former.merged_into if former else subject) or CATALOG_SUBJECT
        return host if host in self._ancestry.datasets else CATALOG_SUBJECT

    def _orphans(self, sheets: Mapping[str, NoteSheet]) -> Iterator[Orphan]:
        settled = set().union(*(sheets[each].settled for each in self._ancestry.parts if each in sheets))
        for subject, sheet in sheets.items():
            reason = self._why_lost(subject)
            slots: Iterable[NoteSlot] = sheet.heads if reason else sheet.without_field
            lost = [
                (slot, edit)
                for slot in slots
                for edit in sheet.heads[slot]
                if edit.value and edit.id not in settled and not is_review(edit)
            ]
            for note in notes_from(subject, lost) if lost else ():
                yield Orphan(note, self.name_of(subject), reason or "the field is gone")

    def _findings(self, orphans: list[Orphan], conflicts: list[NoteConflict]) -> dict[str, list[Finding]]:
        """By the dataset that shows them."""
        told: dict[str, list[Finding]] = {}
        for subject, lost in grouped(orphans, lambda orphan: orphan.note.subject).items():
            if not self._is_excluded(subject):
                told.setdefault(self._host_of(subject), []).append(orphan_finding(lost))
        for conflict in conflicts:
            told.setdefault(self._host_of(conflict.shown.subject), []).append(conflict_finding(conflict))
        return told

    def _is_excluded(self, subject: str) -> bool:
        """By the steward's own settings, which is no finding."""
        former, root = self._former.get(subject), self._root_of(subject)
        paths = (
            [file.entry.path for file in former.files]
            if former
            else [(place_of(subject) or ("", subject))[1]]
        )
        return subject not in self._ancestry.datasets and (
            root.is_removed or any(not path or lies_in(path, self._filtered[root.key]) for path in paths)
        )

    def _asked(self, sheet: NoteSheet) -> Iterator[Question]:
        dataset = sheet.dataset
        assert dataset
        files = dataset.files
        for id, doubt in sheet.doubts.items():
            details = (
                SameColumn(dataset.name, ".".join(doubt.old), ".".join(doubt.new))
                if isinstance(doubt, FieldRename)
                else SameDataset(
                    dataset.name,
                    files[0] if len(files) == 1 else dataset.folder or "the root",
                    self.name_of(doubt.subject),
                )
            )
            yield replace(
                details.ask((), datasets=[dataset], files=files[-1:], consequence=len(files)),
                id=id,
                root=dataset.root,
            )


def _of_root(key: str, files: Sequence[Unassigned]) -> Sequence[Unassigned]:
    return [replace(file, root=key) for file in files] if key else files


def _own_findings(root: State) -> Iterator[Finding]:
    if root.away:
        yield replace(RootAway(root.name, root.away).finding(topic=root.key), root=root.key)
    for finding in root.findings:
        yield replace(finding, root=root.key, topic=rooted(root.key, finding.topic))


def _shared_names(roots: Sequence[State]) -> frozenset[str]:
    if len(roots) == 1:
        return frozenset()
    holders = Counter(name for root in roots for name in {each.name.casefold() for each in root.datasets})
    return frozenset(name for name, count in holders.items() if count > 1)


def _owner_above(root: str, folder: str, owners: Mapping[str, str]) -> str | None:
    """`owners` are by their folders' subjects."""
    if not owners:
        return None
    return next(filter(None, (owners.get(folder_subject(root, each)) for each in folders_from(folder))), None)


def _annotated(
    dataset: Dataset, sheet: NoteSheet | None, owner: str | None, findings: list[Finding]
) -> Dataset:
    dataset = (sheet and sheet.dataset) or dataset
    values: dict[FieldPath, _Values] = {}
    for note in sheet.notes if sheet else ():
        values.setdefault(note.field, {})[note.key] = note.value
    own = values.pop((), {})
    has_titles = any("name" in each for each in values.values())
    fields = _annotated_fields(dataset.fields, (), values) if values else dataset.fields
    return replace(
        dataset,
        fields=without_clashes(fields) if has_titles else fields,
        findings=_undismissed((*dataset.findings, *findings), sheet),
        description=note_text(own.get("description", "")) or dataset.description,
        owner=note_text(own.get("owner", "")) or owner,
        tags=_united(dataset.tags, own.get("tags", ())),
        status=Status(note_text(own["status"])) if "status" in own else Status.NEW,
        properties=tuple((dict(dataset.properties) | _properties(own)).items()),
    )


def _united(*tag_lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag for tags in tag_lists for tag in tags))


def _properties(values: Mapping[str, str | tuple[str, ...]]) -> dict[str, str]:
    return {
        key.removeprefix(PROPERTY_PREFIX): note_text(value)
        for key, value in values.items()
        if key.startswith(PROPERTY_PREFIX)
    }


def _annotated_fields(
    fields: tuple[Field, ...], above: FieldPath, unused: dict[FieldPath, _Values]
) -> tuple[Field, ...]:
    """Takes the notes that it uses out of `unused`."""
    result = list(fields)
    for place, field in enumerate(fields):
        if not unused:
            break
        path = (*above, field.name)
        if field.children:
            result[place] = replace(field, children=_annotated_fields(field.children, path, unused))
        if path in unused:
            result[place] = _annotated_field(result[place], unused.pop(path))
    return tuple(result)


def _annotated_field(field: Field, values: _Values) -> Field:
    properties = {}
    for key, value in values.items():
        if key == "description":
            field = replace(field, description=value, description_source=None)
        elif key == "tags":
            field = replace(field, tags=_united(field.tags, value))
        elif key == "name":
            field = replace(field, title=note_text(value))
        elif key == "type":
            field = replace(field, type=FieldType(note_text(value)))
        elif key == "owner" or key.startswith(PROPERTY_PREFIX):
            properties[key.removeprefix(PROPERTY_PREFIX)] = json.dumps(value, ensure_ascii=False)
    if properties:
        field = replace(field, properties=tuple((dict(field.properties) | properties).items()))
    return field


def _undismissed(findings: tuple[Finding, ...], sheet: NoteSheet | None) -> tuple[Finding, ...]:
    if sheet is None:
        return findings
    return tuple(finding for finding in findings if not sheet.value(((), dismissal_key(finding))))
