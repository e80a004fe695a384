"""Whether two lists of columns are the same data's, and which column became which."""

from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from catalog_gui.detection.schemas.compare import loose_name
from catalog_gui.formats.lakehouse_schemas import DELTA_ID, ICEBERG_ID
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import Field, FieldPath, FieldType, Schema, walk_fields
from catalog_gui.model.types import NUMBERS
from catalog_gui.store.history.recorded_schema import found_fields
from catalog_gui.store.state import ColumnKinds, FormerDataset

FieldPair = tuple[FieldPath, FieldPath]
_MOST_HEIRS = 3  # Of a column that seems renamed. Each gets the mask and a question.


class ColumnLikeness(Enum):
    LIKE = auto()
    DOUBTFUL = auto()
    UNLIKE = auto()


@lru_cache(maxsize=16384)
def heading_of(schema: Schema) -> ColumnKinds:
    return tuple(
        (loose_name(field.name) if schema.has_names else "", _kind_of(field)) for field in schema.fields
    )


def dataset_heading(dataset: Dataset | FormerDataset) -> ColumnKinds:
    """The names that we made up for files without a header are no evidence."""
    if isinstance(dataset, FormerDataset):
        return dataset.heading
    named = {member.table.schema.has_names for member in dataset.members if member.table}
    return heading_of(Schema(found_fields(dataset), has_names=named != {False}))


def _kind_of(field: Field) -> str:
    return "number" if field.type in NUMBERS else field.type.value


@lru_cache(maxsize=16384)
def likeness(one: ColumnKinds, other: ColumnKinds) -> ColumnLikeness:
    """A single `id` in common says little, and neither do the same types under other names."""
    if not one or not other:
        return ColumnLikeness.LIKE
    same_types = len(one) == len(other) and all(
        kind == its or FieldType.NULL in (kind, its) for (_, kind), (_, its) in zip(one, other, strict=True)
    )
    names, its_names = {name for name, _ in one}, {name for name, _ in other}
    if "" in names and "" in its_names:
        return ColumnLikeness.LIKE if same_types else ColumnLikeness.DOUBTFUL
    shared, fewest = len(names & its_names), min(len(names), len(its_names))
    if shared == fewest or (2 * shared >= fewest and (shared > 1 or same_types)):
        return ColumnLikeness.LIKE
    header_came_or_went = "" in names | its_names and len(one) == len(other)
    return ColumnLikeness.DOUBTFUL if shared or same_types or header_came_or_went else ColumnLikeness.UNLIKE


class ChangesById(NamedTuple):
    renamed: list[FieldPair]  # A dropped field gets a name that no later one will have.
    vacated: list[FieldPair]  # Each dropped field, and the name at which its mask stays.


def changes_by_id(
    old: tuple[Field, ...], new: tuple[Field, ...], earlier_names: Container[FieldPath], *, goes_on: bool
) -> ChangesById | None:
    """None unless both are of a table that numbers its fields. `earlier_names` came from renames.

    Unless the table surely `goes_on`, it may have been made again, and its fields numbered anew.
    """

    def by_id(fields: tuple[Field, ...]) -> dict[str, FieldPath]:
        return {
            id: path
            for path, field in walk_fields(fields)
            for name, id in field.properties
            if name in (DELTA_ID, ICEBERG_ID)
        }

    def dropped(id: str, path: FieldPath) -> FieldPath:
        return (*path[:-1], f"{path[-1]} (dropped field {id})")

    before, after = by_id(old), by_id(new)
    if not before or not after:
        return None
    moved = {path: after[id] for id, path in before.items() if after.get(id, path) != path}
    if moved and not goes_on:
        return None

    def below_moved(path: FieldPath) -> FieldPath:
        depth = next((depth for depth in reversed(range(len(path))) if path[:depth] in moved), 0)
        return (*moved.get(path[:depth], ()), *path[depth:])

    gone = {id: path for id, path in before.items() if id not in after}
    came = ((dropped(id, path), path) for id, path in after.items() if id not in before)
    restored = [pair for pair in came if pair[0] in earlier_names]
    return ChangesById(
        [*moved.items(), *((path, dropped(id, below_moved(path))) for id, path in gone.items()), *restored],
        [(path, below_moved(path)) for path in gone.values()],
    )


def seemingly_renamed(
    old: Sequence[Field], new: Sequence[Field], above: FieldPath = ()
) -> Iterator[FieldPair]:
    """A column went, and another came in its place, or was the only one of its type to come."""
    went, came = [], []
    for gone, arrived in _differences(old, new):
        if len(gone) == len(arrived):
            yield from (((*above, a.name), (*above, b.name)) for a, b in zip(gone, arrived, strict=True))
        else:
            went += gone
            came += arrived
    for field in went:
        heirs = [each for each in came if _kind_of(each) == _kind_of(field) or len(came) == len(went) == 1]
        yield from (((*above, field.name), (*above, heir.name)) for heir in heirs[:_MOST_HEIRS])
    for field, same in _namesakes(old, new):
        yield from seemingly_renamed(field.children, same.children, (*above, same.name))


def misread_fields(
    old: Sequence[Field], new: Sequence[Field], above: FieldPath = (), new_above: FieldPath = ()
) -> Iterator[tuple[FieldPath, list[FieldPath]]]:
    """For two readings of the same bytes: each name that is no more, and the fields that have its values."""
    differences = list(_differences(old, new))
    came = [field for _, arrived in differences for field in arrived]
    pairs = list(_namesakes(old, new))
    for gone, arrived in differences:
        if len(gone) == len(arrived):
            for field, heir in zip(gone, arrived, strict=True):
                yield (*above, field.name), [(*new_above, heir.name)]
                pairs.append((field, heir))
            continue
        heirs = [(*new_above, heir.name) for heir in arrived or came] or ([new_above] if new_above else [])
        yield from ((path, heirs) for path, _ in walk_fields(tuple(gone), above))
    for field, heir in pairs:
        path, new_path = (*above, field.name), (*new_above, heir.name)
        if heir.type is FieldType.MAP and field.type is not FieldType.MAP:
            values = [(*new_path, heir.children[-1].name)] if heir.children else [new_path]
            yield from ((key, values) for key, _ in walk_fields(field.children, path))
        elif field.children:
            yield from misread_fields(field.children, heir.children, path, new_path)


def _namesakes(old: Sequence[Field], new: Sequence[Field]) -> Iterator[tuple[Field, Field]]:
    by_name = {loose_name(field.name): field for field in new}
    return ((field, same) for field in old if (same := by_name.get(loose_name(field.name))))


def _differences(old: Sequence[Field], new: Sequence[Field]) -> Iterator[tuple[list[Field], list[Field]]]:
    """For each gap between the columns that stayed, those that went from it and those that came."""
    before, after = [loose_name(field.name) for field in old], [loose_name(field.name) for field in new]
    stayed = set(before) & set(after)
    if stayed.issuperset(before):
        return
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes():
        if kind != "equal":
            yield (
                [old[place] for place in range(start, end) if before[place] not in stayed],
                [new[place] for place in range(new_start, new_end) if after[place] not in stayed],
            )
