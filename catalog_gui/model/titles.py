"""The names that a steward gives to fields. In the catalog, a field goes on by the name that was found."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.schema import Field, FieldPath
from catalog_gui.model.wording import quoted


def renaming(dataset: Dataset, path: FieldPath, title: str) -> NoteEdit:
    """An empty title, or the field's own name, takes the steward's name away."""
    if len(path) > 1:
        raise WrongCall(
            f"{quoted('.'.join(path))} is nested in another field, and keeps its name; describe it instead."
        )
    if path[0].casefold() in map(str.casefold, dataset.partition_keys):
        raise WrongCall(f"{quoted(path[0])} is a partition key, and keeps the name that the paths give it.")
    title = " ".join(title.split())
    others = (each for each in dataset.fields if each.name != path[0])
    taken = {*(name for each in others for name in (each.name, each.shown_name))}
    taken |= set(dataset.partition_keys)
    if title != path[0] and title.casefold() in map(str.casefold, taken):
        raise WrongCall(f"{dataset.name} already has a column {quoted(title)}; choose another name.")
    return NoteEdit(dataset.id, path, "name", title if title and title != path[0] else None)


def without_clashes(fields: tuple[Field, ...]) -> tuple[Field, ...]:
    """A later file, or a colleague, may bring the name that a field was given. It then has its own again."""
    if not any(field.title for field in fields):
        return fields
    uses = Counter(name for field in fields for name in {field.name.casefold(), field.shown_name.casefold()})
    return tuple(
        replace(field, title=None) if field.title and uses[field.title.casefold()] > 1 else field
        for field in fields
    )


def titles_of(dataset: Dataset) -> dict[str, str]:
    """By the name that was found."""
    return {field.name: field.title for field in dataset.fields if field.title}


def titled_path(dataset: Dataset, path: FieldPath) -> FieldPath:
    return titled(path, titles_of(dataset))


def found_path(dataset: Dataset, path: FieldPath) -> FieldPath:
    """The reverse of `titled_path`."""
    return titled(path, {title: name for name, title in titles_of(dataset).items()})


def under_titles(catalog: Catalog) -> Catalog:
    """For exports: each renamed field has its title for a name, and keeps the other as `found_name`."""
    renamed = {note.subject for note in catalog.notes if note.key == "name"}
    if not renamed:
        return catalog
    titles = {each.id: titles_of(each) for each in catalog.datasets if each.id in renamed}
    return replace(
        catalog,
        datasets=tuple(dataset_under_titles(d) if d.id in titles else d for d in catalog.datasets),
        notes=tuple(
            replace(note, field=titled(note.field, titles[note.subject])) if note.subject in titles else note
            for note in catalog.notes
        ),
    )


def dataset_under_titles(dataset: Dataset) -> Dataset:
    if not (titles := titles_of(dataset)):
        return dataset
    return replace(
        dataset,
        fields=tuple(
            replace(f, name=f.title, title=None, found_name=f.name) if f.title else f for f in dataset.fields
        ),
        suspects=tuple(replace(each, field=titled(each.field, titles)) for each in dataset.suspects),
        findings=tuple(
            replace(each, field=titles.get(each.field or "", each.field)) for each in dataset.findings
        ),
    )


def names_now(dataset: Dataset, found_names: Sequence[str]) -> tuple[str, ...]:
    """The names of some fields that a study or a database named, in a dataset that may be under titles."""
    now = {field.found_name: field.name for field in dataset.fields if field.found_name}
    return tuple(now.get(name, name) for name in found_names)


def titled(path: FieldPath, titles: Mapping[str, str]) -> FieldPath:
    return (titles[path[0]], *path[1:]) if path and path[0] in titles else path
