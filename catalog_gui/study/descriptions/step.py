"""Gives fields the descriptions that documents have for them, and datasets their README."""

from collections.abc import Generator, Mapping
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from catalog_gui.content.profile.figures import figure_text
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import FileEntry
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Field, FieldPath
from catalog_gui.model.value import Value
from catalog_gui.study.descriptions.blocks import loose
from catalog_gui.study.descriptions.matching import Description, Glossaries
from catalog_gui.study.descriptions.samples import KnownCells
from catalog_gui.study.parts import Observed, Step
from catalog_gui.study.profiles import PROFILES


class Described(Value, frozen=True):
    readme: str | None = None
    fields: tuple[Description, ...] = ()


def _documents_today(observed: Observed) -> list[FileEntry]:
    """A local one that was edited is noticed even before the next scan."""
    from catalog_gui.study.descriptions.documents import documentation_of

    entries = []
    for root in filter(observed.may_read, observed.catalog.roots):
        scanned = observed.lake.at(root.key)
        for document in documentation_of(scanned.inventory, observed.catalog.within(root.key).datasets):
            entries.append(document.entry)
            if not root.location.is_remote:
                with suppress(OSError):
                    entries[-1] = scanned.source.stat(document.entry)
    return entries


def _describe(observed: Observed) -> Generator[Progress, None, dict[str, Described]]:
    """A document speaks only of the datasets of its own root, and of their copies."""
    results: dict[str, Described] = {}
    for root in observed.catalog.roots:
        if observed.may_read(root):
            results |= yield from _describe_root(observed, root.key)
        else:
            earlier, datasets = observed.earlier(DESCRIPTIONS), observed.catalog.within(root.key).datasets
            results |= {each.id: earlier[each.id] for each in datasets if each.id in earlier}
    for copy in observed.catalog.datasets:
        if copy.copy_of and (original := results.get(copy.copy_of.dataset)):
            own = results.get(copy.id, Described())
            results[copy.id] = replace(own, fields=own.fields or original.fields)
    return results


def _known_cells(observed: Observed, dataset: Dataset) -> KnownCells:
    profile = observed.result(PROFILES, dataset)
    values = {
        (column.name, loose(figure_text(value)))
        for column in (profile.columns if profile else ())
        for value in (column.figures.min, column.figures.max, *dict(column.figures.commonest))
        if value is not None
    }
    return KnownCells(values, {each.field[0] for each in dataset.suspects} | masked_names(dataset.fields))


def _describe_root(observed: Observed, key: str) -> Generator[Progress, None, dict[str, Described]]:
    from catalog_gui.content.jobs import WORKERS
    from catalog_gui.study.descriptions.documents import documentation_of, folders_around, read_blocks

    root, datasets = observed.lake.at(key), observed.catalog.within(key).datasets
    files = documentation_of(root.inventory, datasets)
    if not files:
        return {}
    read = yield from WORKERS.run(partial(read_blocks, root.source, files))
    out_of_reach = {file.entry.path for file, blocks in zip(files, read, strict=True) if blocks is None}
    glossaries = Glossaries(
        {file: blocks for file, blocks in zip(files, read, strict=True) if blocks}, datasets
    )
    # `README.md` before `README.fr.md`.
    by_length = sorted(files, key=lambda file: -len(file.entry.path))
    readmes = {file.folder: file.entry.path for file in by_length if file.is_readme}
    earlier, results = observed.earlier(DESCRIPTIONS), {}
    for done, dataset in enumerate(datasets):
        yield Progress("Describing", done, len(datasets), "datasets")
        kept = [each for each in earlier.get(dataset.id, Described()).fields if each.source in out_of_reach]
        readme = next(filter(None, map(readmes.get, folders_around(dataset))), None)
        found = glossaries.describe(dataset, partial(_known_cells, observed, dataset))
        if (fields := (*found, *kept)) or readme:
            results[dataset.id] = Described(readme, fields)
    return results


def _with_descriptions(dataset: Dataset, described: Described, is_current: bool) -> Dataset:
    """A new delivery does not change what a column means, so they stand until the next study."""
    by_path = {each.field: each for each in described.fields}
    fields = _described(dataset.fields, by_path, ()) if by_path else dataset.fields
    return replace(dataset, readme=described.readme, fields=fields)


def _described(
    fields: tuple[Field, ...], by_path: Mapping[FieldPath, Description], above: FieldPath
) -> tuple[Field, ...]:
    """What the file itself says of a field stays."""
    result = []
    for field in fields:
        path = (*above, field.name)
        if field.children:
            field = replace(field, children=_described(field.children, by_path, path))
        if not field.description and (found := by_path.get(path)):
            field = replace(field, description=found.text, description_source=found.source)
        result.append(field)
    return tuple(result)


DESCRIPTIONS: Step[Described] = Step(
    name="descriptions",
    result=Described,
    run=_describe,
    inputs=_documents_today,
    under_notes=_with_descriptions,
)
