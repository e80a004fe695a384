"""What a changed schema does to the recorded one: the `on_change` setting."""

from msgspec.structs import replace

from catalog_gui.detection.findings.facts import KeptSchema
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import Field, FieldType, walk_fields
from catalog_gui.store.state import State

_MOST_NAMED = 6


def found_fields(dataset: Dataset) -> tuple[Field, ...]:
    return dataset.fields if dataset.found_fields is None else dataset.found_fields


def with_recorded_schemas(old: State, new: State, *, regrouped: bool) -> State:
    """`regrouped` says that the files are the same, so that any difference is the steward's wish."""
    policy = new.settings.on_change
    if policy == "update":
        return new
    before = {dataset.id: dataset for dataset in old.datasets}
    datasets = []
    for dataset in new.datasets:
        earlier = before.get(dataset.id)
        if earlier and earlier.fields and not (regrouped and found_fields(earlier) != dataset.fields):
            recorded = (
                earlier.fields if policy == "keep" else _with_new_columns(earlier.fields, dataset.fields)
            )
            dataset = _recording(dataset, recorded, policy)
        datasets.append(dataset)
    return replace(new, datasets=tuple(datasets))


def _with_new_columns(recorded: tuple[Field, ...], found: tuple[Field, ...]) -> tuple[Field, ...]:
    arrivals = {field.name: field for field in found}
    fields = []
    for field in recorded:
        same = arrivals.pop(field.name, None)
        if same and field.type is FieldType.NULL:  # It had no values, so no type is on record.
            field = same
        elif same and same.type is field.type and same.children:
            field = replace(field, children=_with_new_columns(field.children, same.children))
        fields.append(field)
    return (*fields, *arrivals.values())


def _recording(dataset: Dataset, recorded: tuple[Field, ...], policy: str) -> Dataset:
    if recorded == dataset.fields:
        return dataset
    on_record = {path: field.type for path, field in walk_fields(recorded)}
    found = {path: field.type for path, field in walk_fields(dataset.fields)}
    differing = [".".join(path) for path in on_record | found if on_record.get(path) != found.get(path)]
    findings = dataset.findings
    if differing:
        names = ", ".join(differing[:_MOST_NAMED]) + (" and more" if len(differing) > _MOST_NAMED else "")
        findings += (KeptSchema(names, policy).finding(topic=names),)
    return replace(dataset, fields=recorded, found_fields=dataset.fields, findings=findings)
