"""Reads bytes as a scan and a preview would."""

import io

import pytest

from catalog_gui.formats.registry import read_rows, read_tables
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry
from catalog_gui.model.settings import Classifier


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def tables_of(content, name, *classifiers):
    data = as_bytes(content)
    return read_tables(io.BytesIO(data), FileEntry(name, len(data)), classifiers)


def table_of(content, name="file.csv", **stated):
    (table,) = tables_of(content, name, *([Classifier("mine", **stated)] if stated else []))
    return table


def fields_of(table):
    return " ".join(f"{field.name}:{field.type}" for field in table.schema.fields)


def rows_of(content, table):
    batches = read_rows(io.BytesIO(as_bytes(content)), table)
    return [row for batch in batches for row in zip(*(one.to_pylist() for one in batch.columns), strict=True)]


def read(content, name="file.csv", **stated):
    """The fields and the rows. The count that a scan gives must be that of the rows."""
    table = table_of(content, name, **stated)
    rows = rows_of(content, table)
    assert table.row_count in (None, len(rows))
    return fields_of(table), rows


def refusal_of(content, name):
    with pytest.raises(Unreadable) as caught:
        tables_of(content, name)
    return caught.value.failure
