"""Findings on the columns of one dataset's files."""

from collections import Counter
from collections.abc import Iterator

from catalog_gui.detection.drafts import Basis, Draft, File, oldest_first, paths_of
from catalog_gui.detection.findings import facts
from catalog_gui.detection.schemas.clusters import cluster
from catalog_gui.detection.schemas.compare import FieldIndex
from catalog_gui.detection.strategies.auto.series import PART_NUMBER
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.finding import Finding
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.sequences import grouped
from catalog_gui.model.types import wider_type
from catalog_gui.paths.tokens import with_ids_elided

# Past this many fields, one finding speaks for them all.
_MOST_SINGLE_FINDINGS = 4


def schema_findings(
    draft: Draft, fields: tuple[Field, ...], untyped: frozenset[Schema], threshold: float
) -> Iterator[Finding]:
    files = sorted(draft.files, key=oldest_first)
    positions = grouped(range(len(files)), lambda at: files[at].table.schema)
    odd = set(_odd_schemas(draft, positions, threshold))
    if odd_files := [
        files[at] for schema in odd for at in positions[schema] if files[at].table.row_count != 0
    ]:
        yield facts.UnlikeSchemas(add_columns=not draft.silent).finding(paths_of(odd_files))
    usual = {schema: at for schema, at in positions.items() if schema not in odd and schema.fields}
    if len(usual) < 2 or draft.newest_schema_only:
        return

    index = FieldIndex(fields)
    holders: list[list[Schema]] = [[] for _ in fields]
    types: list[dict[FieldType, list[Schema]]] = [{} for _ in fields]
    for schema in usual:
        for field, place in zip(schema.fields, index.places(schema), strict=True):
            if place is not None:
                holders[place].append(schema)
                if schema not in untyped and field.type is not FieldType.NULL:
                    types[place].setdefault(field.type, []).append(schema)
    yield from _drift(fields, holders, usual, files)
    conflicts = [
        (field, kinds)
        for field, kinds in zip(fields, types, strict=True)
        if field.type not in (FieldType.MAP, FieldType.LIST) and _in_conflict(kinds)
    ]
    yield from _type_conflicts(conflicts, usual, files)


def _odd_schemas(draft: Draft, positions: dict[Schema, list[int]], threshold: float) -> list[Schema]:
    if draft.silent:
        return [schema for schema in positions if schema in draft.silent]
    if draft.basis in (Basis.SERIES, Basis.FAMILY, Basis.SIMILARITY):
        return []
    group_of = cluster(list(positions), threshold)
    sizes: Counter[int] = Counter()
    for schema, at in positions.items():
        sizes[group_of[schema]] += len(at)
    commonest = sizes.most_common(1)[0][0]
    return [schema for schema in positions if group_of[schema] != commonest]


def _drift(
    fields: tuple[Field, ...], holders: list[list[Schema]], usual: dict[Schema, list[int]], files: list[File]
) -> Iterator[Finding]:
    order = {at: rank for rank, at in enumerate(sorted(at for each in usual.values() for at in each))}
    in_order = [files[at] for at in order]
    changes: list[tuple[str, str, File | None, list[Schema]]] = []
    for field, schemas in zip(fields, holders, strict=True):
        if not 0 < len(schemas) < len(usual):
            continue
        count = sum(len(usual[schema]) for schema in schemas)
        first = order[min(usual[schema][0] for schema in schemas)]
        last = order[max(usual[schema][-1] for schema in schemas)]
        in_sequence = last - first + 1 == count and _is_a_sequence(in_order)
        if in_sequence and last == len(order) - 1:
            changes.append((field.name, f"appears {_since(in_order, first)}", in_order[first], schemas))
        elif in_sequence and first == 0:
            changes.append((field.name, f"is gone {_since(in_order, last + 1)}", in_order[last + 1], schemas))
        elif not FORMATS[files[0].table.format].sparse:
            what = f"is in only {count:,} of {len(order):,} files"
            if not field.physical_name and all(schema.has_names for schema in schemas):
                what += ", with no name in the header"  # So the file to see is one that has it.
                changes.append((field.name, what, in_order[first], schemas))
            else:
                changes.append((field.name, what, None, schemas))

    if len(changes) > _MOST_SINGLE_FINDINGS:
        drift = facts.SchemaDrift(tuple(facts.ColumnChange(name, what) for name, what, _, _ in changes))
        turning_points = [file for _, _, file, _ in changes if file] or [
            files[at[0]] for at in usual.values()
        ]
        yield drift.finding(paths_of(turning_points))
        return
    for name, what, file, schemas in changes:
        holding = set(schemas)
        lacking = (files[at] for schema, each in usual.items() if schema not in holding for at in each)
        drift = facts.SchemaDrift((facts.ColumnChange(name, what),))
        yield drift.finding(paths_of([file] if file else list(lacking)), field=name)


def _is_a_sequence(files: list[File]) -> bool:
    """Whether the order means anything: dated files, or names that differ only in their numbers."""
    first, last = files[0], files[-1]
    return last.member.period != first.member.period or (
        first.name.words == last.name.words
        and first.folder.path == last.folder.path
        and (not first.name.has_id or PART_NUMBER.search(first.member.entry.name) is not None)
    )


def _since(files: list[File], at: int) -> str:
    period = files[at].member.period
    if period and period != files[at - 1].member.period:
        return f"from {period} on"
    if period and files[0].member.period != files[-1].member.period:
        return f"from partway through {period}"
    return f"from {with_ids_elided(files[at].member.entry.name)} on"


def _in_conflict(kinds: dict[FieldType, list[Schema]]) -> bool:
    """Whole numbers beside fractions are no conflict. Numbers beside text are."""
    first = next(iter(kinds), None)
    return any(kind is not first and wider_type(first, kind) is FieldType.STRING for kind in kinds if first)


def _type_conflicts(
    conflicts: list[tuple[Field, dict[FieldType, list[Schema]]]],
    usual: dict[Schema, list[int]],
    files: list[File],
) -> Iterator[Finding]:
    findings = []
    for field, kinds in conflicts:
        counts = {kind: sum(len(usual[schema]) for schema in schemas) for kind, schemas in kinds.items()}
        commonest = max(counts, key=counts.__getitem__)
        rare = [schema for kind in kinds if _in_conflict({commonest: [], kind: []}) for schema in kinds[kind]]
        paths = paths_of([files[at] for schema in rare for at in usual[schema]])
        findings.append(
            facts.TypeConflict(field.name, tuple(counts.items())).finding(paths, field=field.name)
        )
    if len(findings) <= _MOST_SINGLE_FINDINGS:
        yield from findings
    else:
        paths = tuple(sorted({path for finding in findings for path in finding.files}))
        yield facts.TypeConflicts(tuple(field.name for field, _ in conflicts)).finding(paths)
