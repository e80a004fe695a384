"""What changed between two scans."""

import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from catalog_gui.detection.schemas.compare import align
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.history import Change, ChangeKind
from catalog_gui.model.period import BEFORE_ALL, Period
from catalog_gui.model.schema import FieldPath, FieldType, walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, names_of
from catalog_gui.store.history.recorded_schema import found_fields
from catalog_gui.store.state import State

# Why the same files may give other datasets than they did.
_NEW_SETTINGS, _UPGRADE, _KEYS_ARE_DATA = "a change of settings", "an upgrade", "keys turned out to be data"
ENDINGS = (ChangeKind.DATASET_REMOVED, ChangeKind.DATASET_MERGED, ChangeKind.DATASET_EXCLUDED)
MOST_FILES_KEPT = 100  # For each thing that can happen to a file, in one change.


class OutlinedField(Value, frozen=True):
    path: FieldPath
    type: FieldType


class Outline(Value, frozen=True, kw_only=True):
    """As much of a dataset as the history keeps of each scan."""

    id: str
    name: str
    folder: str
    root: str = ""
    format: str = ""
    files: int = 0
    digest: str = ""  # Of its files' paths, sizes and stamps.
    rows: int | None = None
    span: tuple[str, ...] = ()  # Its first and its last period.
    fields: tuple[OutlinedField, ...]
    missing: tuple[str, ...] = ()  # The columns that its newest file lacks.


def arrival_order(member: Member) -> tuple[Period, int, str]:
    return member.period or BEFORE_ALL, member.entry.stamp, member.entry.path


def outlines(state: State) -> list[Outline]:
    return [_outline(dataset) for dataset in state.datasets]


def changes_of_scan(
    last: Sequence[Outline],
    before: State,
    after: State,
    now: Sequence[Outline],
    *,
    upgraded: bool,
    has_new_maps: bool,
) -> list[Change]:
    """`last` is what the last scan found, and `before` is those same files under today's settings."""
    between = now if before is after else outlines(before)
    earlier = {dataset.id: dataset for dataset in before.datasets}
    later = {dataset.id: dataset for dataset in after.datasets}
    merged = {gone.id: later[gone.merged_into].name for gone in after.former if gone.merged_into in later}
    reasons = {file.path: file.reason for file in after.unassigned}

    in_data = [_as_merge(change, merged) for change in compare(between, now)]
    moved = {change.id for change in in_data if change.moved}

    def explained(change: Change) -> Iterator[Change]:
        if change.kind is ChangeKind.FILES_CHANGED:
            files = _file_changes(earlier[change.id], later[change.id])
            if change.id in moved:  # That is a change of its own.
                del files["moved"]
            told = (
                f"{counted(len(paths), 'file')} {verb}: {names_of(paths)}."
                for verb, paths in files.items()
                if paths
            )
            if message := " ".join(told):
                yield replace(change, message=message, files=_kept(files), files_gone=len(files["removed"]))
        elif change.kind is ChangeKind.DATASET_ADDED:
            yield _naming(change, "added", later[change.id].files)
        elif change.kind is ChangeKind.DATASET_REMOVED:
            paths = earlier[change.id].files
            change = _naming(change, "removed", paths)
            if path := next((path for path in paths if path in reasons), None):
                change = replace(change, message=f"No longer a dataset. {path}: {reasons[path].rstrip('.')}.")
            yield change
        else:
            yield change

    in_data = [each for change in in_data for each in explained(change)]
    told = {(change.id, change.kind, change.field) for change in in_data}
    cause = _UPGRADE if upgraded else _KEYS_ARE_DATA if has_new_maps else _NEW_SETTINGS
    in_settings = (_by_settings(_as_merge(change, merged), cause) for change in compare(last, between))
    return ordered(
        [*in_data, *(each for each in in_settings if (each.id, each.kind, each.field) not in told)]
    )


def left_with_its_root(outline: Outline) -> Change:
    kind, message = ChangeKind.DATASET_EXCLUDED, "Its root was removed from the catalog."
    return Change(outline.id, outline.name, kind, message, by_settings=True, root=outline.root)


def changes_over(first: Sequence[Outline], last: Sequence[Outline], steps: Sequence[Change]) -> list[Change]:
    """The net changes across several scans. `steps` are each scan's own, which tell their causes."""
    endings = {step.id: step for step in steps if step.kind in ENDINGS}
    touched = {(step.id, step.field) for step in steps if not step.by_settings}
    broken = {(step.id, step.field) for step in steps if step.breaking}
    alike = grouped(steps, lambda step: (step.id, step.kind))
    changes = []
    for change in compare(first, last):
        subject, own = (change.id, change.field), alike.get((change.id, change.kind), ())
        if change.kind is ChangeKind.FILES_CHANGED and not own and _only_moved(change.id, alike):
            continue
        change = replace(change, files=tuple(dict.fromkeys(file for step in own for file in step.files)))
        if change.kind is ChangeKind.DATASET_REMOVED:
            changes.append(endings.get(change.id, change))
        elif (change.id, None) in broken:  # It was gone for a while, and came back different.
            changes.append(change)
        elif subject in touched:
            changes.append(replace(change, breaking=change.breaking and subject in broken))
        else:
            changes.append(_by_settings(change, f"{_NEW_SETTINGS} or {_UPGRADE}"))
    return ordered(changes)


def _only_moved(id: str, steps: Container[tuple[str, ChangeKind]]) -> bool:
    return (id, ChangeKind.DATASET_RENAMED) in steps and not any((id, kind) in steps for kind in ENDINGS)


def compare(before: Sequence[Outline], after: Sequence[Outline]) -> Iterator[Change]:
    earlier = {outline.id: outline for outline in before}
    for new in after:
        old = earlier.pop(new.id, None)
        if old is None:
            message = f"New, with {counted(new.files, 'file')}."
            yield Change(new.id, new.name, ChangeKind.DATASET_ADDED, message, root=new.root)
        elif old != new:
            for change in (*_dataset_changes(old, new), *_field_changes(old, new)):
                yield replace(change, root=new.root)
    for old in earlier.values():
        message = f"No longer a dataset; it had {counted(old.files, 'file')}."
        yield Change(old.id, old.name, ChangeKind.DATASET_REMOVED, message, breaking=True, root=old.root)


def files_digest(dataset: Dataset) -> str:
    files = {member.entry.path: (member.entry.size, member.entry.stamp) for member in dataset.members}
    return hashlib.sha256(msgspec.json.encode(files)).hexdigest()[:12]


def _outline(dataset: Dataset) -> Outline:
    fields = found_fields(dataset)
    return Outline(
        id=dataset.id,
        name=dataset.name,
        folder=dataset.folder,
        root=dataset.root,
        format=dataset.format,
        files=len(dataset.files),
        digest=files_digest(dataset),
        rows=dataset.row_count,
        span=(str(dataset.period.first), str(dataset.period.last)) if dataset.period else (),
        fields=tuple(OutlinedField(path, field.type) for path, field in walk_fields(fields)),
        missing=_missing_from_newest(dataset),
    )


def _missing_from_newest(dataset: Dataset) -> tuple[str, ...]:
    # A record of a sparse format leaves out what it has no value for, so one file says little.
    if len(dataset.members) < 2 or dataset.log or FORMATS[dataset.format].sparse:
        return ()
    newest = max(
        (member for member in dataset.members if member.table and not member.table.assumed),
        key=arrival_order,
        default=None,
    )
    fields = found_fields(dataset)
    if newest is None or newest.table is None or newest.table.schema.fields == fields:
        return ()
    held = set(align(fields, newest.table.schema))
    return tuple(field.name for index, field in enumerate(fields) if index not in held)


def _dataset_changes(old: Outline, new: Outline) -> Iterator[Change]:
    # A folder that only gets wider or narrower is a series that grew or shrank.
    shorter, longer = sorted((f"/{old.folder}/", f"/{new.folder}/"), key=len)
    moved = shorter != "//" and not longer.startswith(shorter)
    move = f"from {old.folder} to {new.folder}"
    ends = _differing(old.folder, new.folder) if moved else ()
    if old.name != new.name:
        message = f"Was named {old.name}" + (f", and moved {move}." if moved else ".")
        yield Change(new.id, new.name, ChangeKind.DATASET_RENAMED, message, moved=ends)
    elif moved:
        yield Change(new.id, new.name, ChangeKind.DATASET_RENAMED, f"Moved {move}.", moved=ends)
    if old.format and old.format != new.format:
        message = f"Changed from {old.format} to {new.format}."
        yield Change(new.id, new.name, ChangeKind.FORMAT_CHANGED, message, breaking=True)
    if old.digest != new.digest:
        message = f"Has {counted(new.files, 'file')}; it had {old.files:,}."
        if old.files == new.files:
            message = "Files were replaced, changed or moved."
        yield Change(new.id, new.name, ChangeKind.FILES_CHANGED, message)


def _differing(old: str, new: str) -> tuple[str, str]:
    """Without the subfolders that moved along."""
    before, after = old.split("/"), new.split("/")
    while before[1:] and after[1:] and before[-1] == after[-1]:
        del before[-1], after[-1]
    return "/".join(before), "/".join(after)


def _field_changes(old: Outline, new: Outline) -> Iterator[Change]:
    def change(kind: ChangeKind, path: FieldPath, what: str, breaking: bool = False) -> Change:
        name = ".".join(path)
        return Change(new.id, new.name, kind, f"“{name}” {what}.", name, breaking)

    before: Mapping[FieldPath, FieldType] = {field.path: field.type for field in old.fields}
    after: Mapping[FieldPath, FieldType] = {field.path: field.type for field in new.fields}

    def stands_alone(path: FieldPath) -> bool:
        """The members of a struct that came, went or changed its type are not told one by one."""
        return before.get(path[:-1]) == after.get(path[:-1]) and (len(path) == 1 or path[:-1] in after)

    for path, kind in after.items():
        if path not in before:
            if stands_alone(path):
                yield change(ChangeKind.FIELD_ADDED, path, f"is new, of type {kind}")
        elif before[path] is not kind:
            known = FieldType.NULL not in (before[path], kind)
            yield change(ChangeKind.TYPE_CHANGED, path, f"changed from {before[path]} to {kind}", known)
    in_its_place = dict(zip(before, after, strict=False))
    for path, kind in before.items():
        if path not in after and stands_alone(path):
            other = in_its_place.get(path)
            renamed = other and other not in before and other[:-1] == path[:-1] and after[other] is kind
            hint = f", perhaps renamed to “{other[-1]}”" if other and renamed else ""
            yield change(ChangeKind.FIELD_REMOVED, path, f"is gone{hint}", True)
    already = set(old.missing)
    for name in new.missing:
        if (name,) in before and name not in already:
            yield change(ChangeKind.FIELD_MISSING, (name,), "is not in the newest file", True)


def _file_changes(old: Dataset, new: Dataset) -> dict[str, list[str]]:
    before = {member.entry.path: member.entry for member in old.members}
    after = {member.entry.path: member.entry for member in new.members}
    left = (entry for path, entry in before.items() if path not in after)
    went = grouped(left, lambda entry: (entry.name, entry.size, entry.stamp))
    files: dict[str, list[str]] = {"added": [], "changed": [], "moved": []}
    for path, entry in after.items():
        if path in before:
            if before[path] != entry:
                files["changed"].append(path)
        elif twins := went.get((entry.name, entry.size, entry.stamp)):
            twins.pop()
            files["moved"].append(path)
        else:
            files["added"].append(path)
    return {**files, "removed": [entry.path for entries in went.values() for entry in entries]}


def _kept(files: Mapping[str, Sequence[str]]) -> tuple[tuple[str, str], ...]:
    return tuple((verb, path) for verb, paths in files.items() for path in paths[:MOST_FILES_KEPT])


def _naming(change: Change, verb: str, paths: Sequence[str]) -> Change:
    message = f"{change.message.removesuffix('.')}: {names_of(paths)}."
    return replace(change, message=message, files=_kept({verb: paths}))


def _as_merge(change: Change, merged: Mapping[str, str]) -> Change:
    if change.kind is not ChangeKind.DATASET_REMOVED or change.id not in merged:
        return change
    message = f"Its files are now part of {merged[change.id]}."
    return replace(change, kind=ChangeKind.DATASET_MERGED, message=message, breaking=False)


def _by_settings(change: Change, cause: str) -> Change:
    if change.kind is ChangeKind.DATASET_REMOVED:
        fate = "It is no longer read as a dataset." if cause == _UPGRADE else "Its files are now left out."
        change = replace(change, kind=ChangeKind.DATASET_EXCLUDED, message=fate)
    message = f"{change.message.removesuffix('.')} (after {cause})."
    return replace(change, message=message, breaking=False, by_settings=True)


def ordered(changes: list[Change]) -> list[Change]:
    """What the steward's own corrections did comes last, since it is no news to them."""
    return sorted(
        changes, key=lambda each: (not each.breaking, each.by_settings, each.dataset.casefold(), each.id)
    )
