"""The versions that a dataset's schema went through: those that its files hold, and those they once held."""

from collections.abc import Sequence

from catalog_gui.detection.schemas.compare import FieldIndex
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.schema import FieldPath, FieldType, Schema, walk_fields
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, iso_time, some_of
from catalog_gui.store.history.changes import Outline, arrival_order
from catalog_gui.store.history.recorded_schema import found_fields

Types = dict[FieldPath, FieldType]
_MOST_NAMED = 4


class SchemaVersion(Value, frozen=True):
    when: str  # The periods or dates of its files, or the scan that last saw it.
    types: Types
    sentence: str  # How it differs from the version before it.
    files: int = 0  # 0 when no file holds it any more.
    example: str = ""  # Its first file.


def schema_versions(dataset: Dataset, earlier: Sequence[tuple[str, Outline]] = ()) -> list[SchemaVersion]:
    """Oldest first. `earlier` is what past scans recorded, each with its label."""
    held = _held_by_files(dataset)
    explained = {path for types, _ in held for path in types.items()}
    versions: list[SchemaVersion] = []
    for when, outline in earlier:
        types = {field.path: field.type for field in outline.fields}
        # The record of a series is the union of its files, which says nothing new while they are there.
        is_news = not explained.issuperset(types.items()) or not any(
            types.keys() >= own.keys() for own, _ in held
        )
        if is_news and not (versions and versions[-1].types == types):
            versions.append(SchemaVersion(when, types, _sentence(versions, types)))
    for types, members in held:
        files = len({member.entry.path for member in members})
        example = members[0].entry.path if members else ""
        versions.append(SchemaVersion(_span(members), types, _sentence(versions, types), files, example))
    return versions


def _held_by_files(dataset: Dataset) -> list[tuple[Types, list[Member]]]:
    fields = found_fields(dataset)
    merged = {path: field.type for path, field in walk_fields(fields)}
    members = sorted(dataset.members, key=arrival_order)
    by_schema: dict[Schema, list[Member]] = {}
    # A table's log speaks for its files, whose own columns may have other names.
    for member in () if dataset.log else members:
        if member.table and member.table.row_count != 0 and not member.table.assumed:
            by_schema.setdefault(member.table.schema, []).append(member)
    index = FieldIndex(fields)
    versions: dict[frozenset[tuple[FieldPath, FieldType]], tuple[Types, list[Member]]] = {}
    seen: Types = {}
    for schema, holders in by_schema.items():
        types: Types = {}
        for column, place in zip(schema.fields, index.places(schema), strict=True):
            name = column.name if place is None else fields[place].name
            for path, field in [((name,), column), *walk_fields(column.children, (name,))]:
                # A column that happens to be empty in one file has not changed its type.
                empty = field.type is FieldType.NULL
                types[path] = seen.get(path, merged.get(path, field.type)) if empty else field.type
        seen |= types
        versions.setdefault(frozenset(types.items()), (types, []))[1].extend(holders)
    return list(versions.values()) or [(merged, members)]


def _span(members: Sequence[Member]) -> str:
    periods = [str(member.period) for member in members if member.period]
    moments = periods or [iso_time(member.entry.stamp)[:10] for member in members]
    return " to ".join(dict.fromkeys((min(moments), max(moments)))) if moments else "now"


def _sentence(versions: Sequence[SchemaVersion], types: Types) -> str:
    if not versions:
        return f"Starts with {counted(sum(len(path) == 1 for path in types), 'field')}."
    before = versions[-1].types
    added = [path for path in types if path not in before and (len(path) == 1 or path[:-1] in before)]
    dropped = [path for path in before if path not in types and (len(path) == 1 or path[:-1] in types)]
    retyped = [path for path in types if before.get(path, types[path]) is not types[path]]
    clauses = [
        f"{verb} {some_of(phrases, _MOST_NAMED)}"
        for verb, phrases in (
            ("adds", [_quoted(path) for path in added]),
            ("drops", [_quoted(path) for path in dropped]),
            ("changes", [f"{_quoted(path)} from {before[path]} to {types[path]}" for path in retyped]),
        )
        if phrases
    ]
    text = "; ".join(clauses) or "has the same fields"
    return f"{text[0].upper()}{text[1:]}."


def _quoted(path: FieldPath) -> str:
    return f"“{'.'.join(path)}”"
