"""A CSV file with a row for each field, nested ones included."""

import csv
import io
from collections.abc import Iterator

from catalog_gui.content.formulas import defused
from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.text import field_properties, properties_text, visible
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import Field

_DATASET_COLUMNS = ("dataset_id", "dataset", "path", "format")
_FIELD_COLUMNS = ("field", "physical_name", "position", "type", "native_type", "nullable", "length")
_NOTE_COLUMNS = ("description", "owner", "tags", "properties")
_DATASET_NOTE_COLUMNS = ("dataset_description", "dataset_owner", "dataset_tags", "dataset_status", "caveats")


def render(request: Request) -> Rendering:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow((*_DATASET_COLUMNS, *_FIELD_COLUMNS, *_NOTE_COLUMNS, *_DATASET_NOTE_COLUMNS))

    def write(dataset: Dataset) -> None:
        before = _cells(dataset.id, dataset.name, request.catalog.path_of(dataset), dataset.format)
        after = _cells(
            dataset.description, dataset.owner, ", ".join(dataset.tags), dataset.status, caveats(dataset)
        )
        writer.writerows((*before, *row, *after) for row in _field_rows(dataset.fields, ""))

    yield from each_dataset(request.catalog, write)
    return Rendered(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to read UTF-8.


def _field_rows(fields: tuple[Field, ...], above: str) -> Iterator[list[object]]:
    for position, field in enumerate(fields, 1):
        properties = field_properties(field)
        owner = properties.pop("owner", None)
        yield [
            *_cells(above + field.name, field.physical_name),
            position,
            field.type,
            *_cells(field.native_type),
            "true" if field.nullable else "false",
            field.length,
            *_cells(field.description, owner, ", ".join(field.tags), properties_text(properties)),
        ]
        yield from _field_rows(field.children, f"{above}{field.name}.")


def _cells(*texts: str | None) -> list[str]:
    return [defused(visible(text or "")) for text in texts]
