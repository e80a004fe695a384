"""What must leave a catalog and its history: misread names, and those of the files in an excluded folder.

A misread header is a record, and so is a JSON key that is data. Either would otherwise stay for good.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from catalog_gui.detection.schemas.compare import align, loose_name, loose_path
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import FailureKind, FileEntry, Table, folders_from, lies_in
from catalog_gui.model.history import Change, ChangeKind
from catalog_gui.model.notes import DISMISSED_PREFIX, LoggedEdit
from catalog_gui.model.question import Question
from catalog_gui.model.schema import Field, FieldPath, Schema, walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.store.history.changes import Outline, OutlinedField
from catalog_gui.store.identity.fields import ColumnLikeness, heading_of, likeness, misread_fields
from catalog_gui.store.lineage import NEVER_ASKED, FieldRename
from catalog_gui.store.notes.sheet import Ancestry
from catalog_gui.store.state import FormerDataset, State

_NO_TABLE = (FailureKind.NOT_DATA, FailureKind.UNSUPPORTED)
_PLACE_CHANGES = (ChangeKind.DATASET_RENAMED, ChangeKind.DATASET_REMOVED, ChangeKind.DATASET_MERGED)
_Wrong = tuple[FieldPath, list[FieldPath]]  # A name, and the fields that now have its values.
_HINT = re.compile(", perhaps renamed to “.*”")


class _Misreading:
    """The wrong names that were recorded under one id."""

    def __init__(self) -> None:
        self.heirs: dict[FieldPath, list[FieldPath]] = {}  # By the loose path of a wrong name.
        self.right: set[FieldPath] = set()  # The loose paths of today's fields.
        # Where most names were wrong, so were those of the file's earlier versions, which are gone.
        self.spoilt: set[FieldPath] = set()

    def is_wrong(self, path: FieldPath) -> bool:
        loose = loose_path(path)
        return loose not in self.right and (
            loose in self.heirs or any(loose[:depth] in self.spoilt for depth in range(len(loose)))
        )

    def is_named_in(self, dotted: str) -> bool:
        return (self.is_wrong((dotted,)) and self.is_wrong(tuple(dotted.split(".")))) or any(
            loose_name(dotted) == "".join(path) for path in self.heirs if path not in self.right
        )

    def heir_of(self, path: FieldPath) -> FieldPath | None:
        heirs = self.heirs.get(loose_path(path))
        return heirs[0] if heirs else None


class Forgetting:
    def __init__(self, old: State, new: State, excluded: Collection[str]) -> None:
        """The two states are of the same files, read then and now. `excluded` are the folders newly so."""
        self._root, self._excluded = new.key, set(excluded)
        self._misread: dict[str, _Misreading] = {}
        self._renames: list[FieldRename] = []
        self._hidden_names: dict[tuple[str, str], str] = {}  # What stands for an id's name.
        self._hidden_ids = {
            former.id: folder for former in new.former if (folder := self._folder_of_all(former))
        }
        self._find_misreadings(old, new)

    def __bool__(self) -> bool:
        return bool(self._misread or self._excluded)

    def _find_misreadings(self, old: State, new: State) -> None:
        before, after = Ancestry(old), Ancestry(new)
        paths_seen: dict[str, set[FieldPath]] = {}
        seers = grouped(
            ((id, each) for each in new.datasets for id in after.sources(each.id)), lambda p: p[0]
        )
        predecessors = grouped(
            ((file.entry.path, former.id) for former in old.former for file in former.files), lambda p: p[0]
        )
        for dataset, schema, wrong, path in _read_anew(old, new):
            if not wrong:
                continue
            siblings = grouped(
                (loose_path(each) for each, _ in walk_fields(schema.fields)), lambda each: each[:-1]
            )
            lost = grouped((loose_path(each) for each, _ in wrong), lambda each: each[:-1])
            earlier = (id for _, id in predecessors.get(path, ()))
            for subject in dict.fromkeys((*before.sources(dataset.id), *earlier)):
                if subject not in paths_seen:
                    shown = (each.fields for _, each in seers.get(subject, ()))
                    paths_seen[subject] = {loose_path(p) for each in shown for p, _ in walk_fields(each)}
                misreading = self._misread.setdefault(subject, _Misreading())
                misreading.right = paths_seen[subject]
                misreading.spoilt |= {p for p, names in lost.items() if 2 * len(names) > len(siblings[p])}
                for name, heirs in wrong:
                    misreading.heirs.setdefault(loose_path(name), heirs)
                    self._renames += _sharing(subject, name, heirs, misreading, new.epoch)

    def state(self, state: State) -> State:
        renames = (self._rename(rename) for rename in (*state.renames, *self._renames))
        return replace(
            state,
            questions=tuple(each for each in state.questions if not self._names_hidden_files(each)),
            former=tuple(map(self._former, state.former)),
            renames=tuple(dict.fromkeys(filter(None, renames))),
        )

    def _names_hidden_files(self, question: Question) -> bool:
        """One that has been answered may have stayed, with its files."""
        paths = (*question.files, *(path for files in question.if_yes for path in files))
        return bool(self._excluded) and any(lies_in(path, self._excluded) for path in paths)

    def _rename(self, rename: FieldRename) -> FieldRename | None:
        misreading = self._misread.get(rename.subject)
        if misreading is None:
            return rename
        old, new = (
            misreading.heir_of(path) if misreading.is_wrong(path) else path
            for path in (rename.old, rename.new)
        )
        return replace(rename, old=old, new=new) if old and new and old != new else None

    def _former(self, former: FormerDataset) -> FormerDataset:
        if former.id in self._misread:
            former = replace(former, heading=())
        if not self._excluded:
            return former
        files = tuple(
            replace(file, entry=FileEntry("", file.entry.size, file.entry.stamp))
            if lies_in(file.entry.path, self._excluded)
            else file
            for file in former.files
        )
        folder = self._hidden_ids.get(former.id)
        return replace(former, files=files, name=_label(folder) if folder else former.name)

    def _folder_of_all(self, former: FormerDataset) -> str | None:
        folders = [self._excluded_above(file.entry.path) for file in former.files] if self._excluded else []
        return folders[0] if folders and all(folders) else None

    def _excluded_above(self, path: str) -> str | None:
        return next((folder for folder in folders_from(path) if folder in self._excluded), None)

    def edits(self, edits: Sequence[LoggedEdit]) -> tuple[list[LoggedEdit], list[str]]:
        """Those that move to a field's new name, and the ids of the dismissals that name an old one."""
        moved, erased = [], []
        for edit in edits if self._misread else ():
            if (misreading := self._misread.get(edit.subject)) is None:
                continue
            if edit.key.startswith(DISMISSED_PREFIX):
                if any(map(misreading.is_named_in, filter(None, re.split("[:,]", edit.key)[2:]))):
                    erased.append(edit.id)
            elif (
                edit.field and loose_path(edit.field) in misreading.heirs and misreading.is_wrong(edit.field)
            ):
                unknown = (f"misread column {list(misreading.heirs).index(loose_path(edit.field)) + 1}",)
                moved.append(replace(edit, field=misreading.heir_of(edit.field) or unknown))
        return moved, erased

    def concerns(self, id: str, path: str | None = None) -> bool:
        """Whether what a check noted of a dataset or its file may hold a name that must go."""
        return id in self._misread or id in self._hidden_ids or lies_in(path or "", self._excluded)

    def outline(self, outline: Outline) -> Outline:
        if outline.root != self._root:
            return outline
        if misreading := self._misread.get(outline.id):
            fields: dict[FieldPath, OutlinedField] = {}
            for field in outline.fields:
                if not misreading.is_wrong(field.path):
                    fields[field.path] = field
                elif heir := misreading.heir_of(field.path):
                    fields.setdefault(heir, replace(field, path=heir))
            missing = tuple(name for name in outline.missing if not misreading.is_wrong((name,)))
            outline = replace(outline, fields=tuple(fields.values()), missing=missing)
        if folder := self._excluded_above(outline.folder) or self._hidden_ids.get(outline.id):
            self._hidden_names[outline.id, outline.name] = _label(folder)
            outline = replace(outline, name=_label(folder), folder=folder)
        return outline

    def change(self, change: Change) -> Change | None:
        """After `outline` has seen the outlines of the change's scans."""
        if change.root != self._root:
            return change
        misreading = self._misread.get(change.id)
        if misreading and change.field:
            if misreading.is_named_in(change.field):
                return None
            change = replace(change, message=_HINT.sub("", change.message))
        label = self._hidden_names.get((change.id, change.dataset))
        names = (name for _, name in self._hidden_names if change.kind in _PLACE_CHANGES)
        paths = (*change.moved, *(path for _, path in change.files))
        names_a_path = any(label or lies_in(path, self._excluded) for path in paths)
        if names_a_path or (
            change.kind in _PLACE_CHANGES
            and (
                label
                or any(each in change.message for each in (*names, *(f"{each}/" for each in self._excluded)))
            )
        ):
            message = "The details concern a folder that is now excluded."
            change = replace(change, message=message, files=(), moved=())
        return replace(change, dataset=label) if label else change


def _read_anew(old: State, new: State) -> Iterator[tuple[Dataset, Schema, list[_Wrong], str]]:
    """For each new reading: the old dataset, the old schema, its wrong names, and a path."""
    tables = grouped(
        ((member.entry.path, member.table, each) for each in new.datasets for member in each.members),
        lambda found: found[0],
    )
    tableless = {file.path for file in new.unassigned if file.kind in _NO_TABLE}
    old_tables = {member.table_key for dataset in old.datasets for member in dataset.members}
    seen = set()
    for dataset in old.datasets:
        for member in () if dataset.log else dataset.members:
            path, table = member.entry.path, member.table
            found = [(each, owner) for _, each, owner in tables.get(path, ()) if each]
            # A sheet that is no longer a table has not become one of the others.
            now = [
                pair
                for pair in found
                if table and (pair[0].sheet == table.sheet or (path, pair[0].sheet) not in old_tables)
            ]
            if table and now:
                heir, owner = max(now, key=lambda pair: _kinship(table, pair[0])) if len(now) > 1 else now[0]
                if heir.schema != table.schema and (dataset.id, table.schema, heir.schema) not in seen:
                    seen.add((dataset.id, table.schema, heir.schema))
                    yield dataset, table.schema, _wrong_names(table, heir, owner), path
            elif table and (found or path in tableless):
                yield dataset, table.schema, list(misread_fields(table.schema.fields, ())), path


def _wrong_names(old: Table, new: Table, owner: Dataset) -> list[_Wrong]:
    fields = _as_in(owner, new.schema)
    wrong = list(misread_fields(old.schema.fields, fields))
    if getattr(old.dialect, "delimiter", None) == getattr(new.dialect, "delimiter", None):
        return wrong
    # The lines are cut elsewhere, so a column's values may now be in any other.
    anywhere = [(field.name,) for field in fields]
    return [(name, list(dict.fromkeys((*heirs, *anywhere)))) for name, heirs in wrong]


def _kinship(old: Table, new: Table) -> tuple[bool, bool]:
    return old.sheet == new.sheet, likeness(
        heading_of(old.schema), heading_of(new.schema)
    ) is ColumnLikeness.LIKE


def _as_in(dataset: Dataset, schema: Schema) -> tuple[Field, ...]:
    """A file without a header has the names of its dataset."""
    if schema.has_names:
        return schema.fields
    places = zip(schema.fields, align(dataset.fields, schema), strict=True)
    return tuple(field if place is None else dataset.fields[place] for field, place in places)


def _sharing(
    subject: str, name: FieldPath, heirs: list[FieldPath], misreading: _Misreading, epoch: int
) -> Iterator[FieldRename]:
    """The notes go to the first heir, and the masks to all. A name that other files have keeps them too."""
    if heirs and not misreading.is_wrong(name):
        yield FieldRename(subject, name, heirs[0], epoch, shared=True)
    for other in heirs[1:]:
        yield FieldRename(subject, name, other, epoch, shared=True, question=NEVER_ASKED)


def _label(folder: str) -> str:
    return folder.rpartition("/")[2]
