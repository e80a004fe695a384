"""A CSV file with a row for each field, nested ones included."""

from collections.abc import Iterator

from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.csv_file import CsvFile
from catalog_gui.exports.request import Rendering, Request, each_dataset
from catalog_gui.exports.text import field_properties, properties_text
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import Field

_DATASET_COLUMNS = ("dataset_id", "dataset", "path", "format")
_FIELD_COLUMNS = ("field", "physical_name", "position", "type", "native_type", "nullable", "length")
_NOTE_COLUMNS = ("description", "owner", "tags", "properties")
_DATASET_NOTE_COLUMNS = ("dataset_description", "dataset_owner", "dataset_tags", "dataset_status", "caveats")


def render(request: Request) -> Rendering:
    file = CsvFile((*_DATASET_COLUMNS, *_FIELD_COLUMNS, *_NOTE_COLUMNS, *_DATASET_NOTE_COLUMNS))

    def write(dataset: Dataset) -> None:
        before = (dataset.id, dataset.name, request.catalog.path_of(dataset), dataset.format)
        notes = (dataset.description, dataset.owner, ", ".join(dataset.tags), dataset.status)
        after = (*notes, caveats(dataset))
        for row in _field_rows(dataset.fields, ""):
            file.add(*before, *row, *after)

    yield from each_dataset(request.catalog, write)
    return file.rendered()


def _field_rows(fields: tuple[Field, ...], above: str) -> Iterator[tuple[str | int | None, ...]]:
    for position, field in enumerate(fields, 1):
        properties = field_properties(field)
        owner = properties.pop("owner", None)
        yield (
            *(above + field.name, field.physical_name, position),
            *(field.type, field.native_type, "true" if field.nullable else "false", field.length),
            *(field.description, owner, ", ".join(field.tags), properties_text(properties)),
        )
        yield from _field_rows(field.children, f"{above}{field.name}.")
