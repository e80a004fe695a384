"""A copy is masked as its original is."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, repeat

from msgspec.structs import replace

from catalog_gui.content.sensitive.tags import secret_suspicion
from catalog_gui.detection.schemas.compare import loose_name
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.notes import is_mask
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.study.copies.results import Heading
from catalog_gui.study.marks import digest

Kin = Mapping[str, Sequence[str]]  # By a dataset's id, its own and those whose masks it takes.
_DigestsOf = Callable[[str], Mapping[str, str]]  # Given a root's key: those of its files, by path.
_Masks = dict[FieldPath, dict[str, None]]  # The tags, by the loose names of a field and of those above it.


def with_masks_of(kin: Kin, datasets: Mapping[str, Dataset]) -> dict[str, Dataset]:
    return {
        **datasets,
        **{
            id: replace(datasets[id], fields=_masked(datasets[id].fields, masks, ()))
            for id, masks in _shared_masks(datasets, kin)
        },
    }


def heading_of(bare: Dataset, named: Dataset) -> Heading:
    return Heading(named.id, digest([loose_name(field.name) for field in named.fields[: len(bare.fields)]]))


def with_masks_by_place(
    headings: Sequence[tuple[str, Heading]], datasets: Mapping[str, Dataset]
) -> dict[str, Dataset]:
    """Between each dataset with no header and the one that has it, both ways."""
    masked = dict(datasets)
    for id, heading in headings:
        if (bare := masked.get(id)) and (named := masked.get(heading.dataset)):
            theirs = [_masks_in(field) for field in named.fields]
            if heading_of(bare, named) == heading:
                masked[named.id] = _masked_by_place(named, [_masks_in(field) for field in bare.fields])
            else:  # Its columns have moved, so any of ours may be a masked one.
                theirs = [{tag: None for tags in theirs for tag in tags}] * len(bare.fields)
            masked[id] = _masked_by_place(bare, theirs)
    return masked


def _masks_in(column: Field) -> dict[str, None]:
    """Also that of a secret's name, which a column with no name can't have by itself."""
    tags: dict[str, None] = {}
    for _, field in walk_fields((column,)):
        tags |= dict.fromkeys(filter(is_mask, field.tags))
        if secret := secret_suspicion(field, by_values=False):
            tags[secret.kind.tag] = None
    return tags


def _masked_by_place(dataset: Dataset, masks: Sequence[dict[str, None]]) -> Dataset:
    fields = (
        replace(field, tags=(*field.tags, *tags)) if tags and not _masks_in(field) else field
        for field, tags in zip(dataset.fields, chain(masks, repeat({})), strict=False)
    )
    return replace(dataset, fields=tuple(fields))


class Twins:
    """Needs no study. A twin has a file with the size, columns and, where known, digest of a tagged one's.

    It serves one grouping, so that the files are gone through only when another dataset is tagged.
    """

    def __init__(self) -> None:
        self._of: dict[str, set[str]] = {}  # By the tagged dataset's id.

    def with_masks(self, catalog: Catalog, digests_of: _DigestsOf) -> Catalog:
        tagged = {note.subject for note in catalog.notes if note.field and note.key == "tags"}
        datasets = {each.id: each for each in catalog.datasets} if tagged else {}
        tagged &= datasets.keys()
        if new := tagged - self._of.keys():
            self._of |= _twins(new, datasets, digests_of)
        kin: dict[str, list[str]] = {}
        for id in sorted(tagged):
            for twin in self._of[id]:
                kin.setdefault(twin, [twin]).append(id)
        return replace(catalog, datasets=tuple(with_masks_of(kin, datasets).values())) if kin else catalog


def _twins(tagged: set[str], datasets: Mapping[str, Dataset], digests_of: _DigestsOf) -> dict[str, set[str]]:
    @cache
    def files(id: str) -> dict[object, list[Member]]:
        """By their looks."""
        return grouped(datasets[id].members, _look)

    @cache
    def digests(id: str, look: object) -> set[str | None]:
        known = digests_of(datasets[id].root)
        return {known.get(member.entry.path) for member in files(id)[look]}

    def may_be_same(ours: set[str | None], theirs: set[str | None]) -> bool:
        return None in ours or None in theirs or not ours.isdisjoint(theirs)

    sizes = {member.entry.size for id in tagged for member in datasets[id].members}
    holders: dict[object, list[str]] = {}
    for id in tagged:
        for look in filter(None, files(id)):
            holders.setdefault(look, []).append(id)
    twins: dict[str, set[str]] = {id: set() for id in tagged}
    for id, dataset in datasets.items():
        for look in {_look(member) for member in dataset.members if member.entry.size in sizes}:
            for other in holders.get(look, ()):
                if other != id and may_be_same(digests(id, look), digests(other, look)):
                    twins[other].add(id)
    return twins


def _look(member: Member) -> object:
    table = member.table
    return table and table.row_count != 0 and (member.entry.size, table.schema, table.row_count)


def _shared_masks(datasets: Mapping[str, Dataset], kin: Kin) -> Iterator[tuple[str, _Masks]]:
    """Among equals a mask goes every way, since a note can change which of them is the original."""
    pooled: dict[str, _Masks] = {}
    for id in {other for others in kin.values() for other in others} & datasets.keys():
        own = [(path, field) for path, field in walk_fields(datasets[id].fields) if field.tags]
        for other in kin.get(id, (id,)) if own else ():
            for path, field in own:
                if tags := dict.fromkeys(filter(is_mask, field.tags)):
                    pooled.setdefault(other, {}).setdefault(tuple(map(loose_name, path)), {}).update(tags)
    for id in datasets.keys() & {*kin, *pooled} if pooled else ():
        masks: _Masks = {}
        for other in kin.get(id, (id,)):
            for path, tags in pooled.get(other, {}).items():
                masks.setdefault(path, {}).update(tags)
        if masks:
            yield id, masks


def _masked(fields: tuple[Field, ...], masks: _Masks, above: FieldPath) -> tuple[Field, ...]:
    def masked(field: Field) -> Field:
        path = (*above, loose_name(field.name))
        if field.children:
            field = replace(field, children=_masked(field.children, masks, path))
            tags = masks.get(path, {})
        else:  # Another format may hold as text what the original has nested.
            tags = {tag: None for at, some in masks.items() if at[: len(path)] == path for tag in some}
        return (
            replace(field, tags=(*field.tags, *tags)) if tags and not any(map(is_mask, field.tags)) else field
        )

    return tuple(map(masked, fields))
