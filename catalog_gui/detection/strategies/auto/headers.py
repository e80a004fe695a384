"""In a file of only text, any first row looks like a header. Its fellow parts can show that it is none."""

from msgspec.structs import replace

from catalog_gui.detection.drafts import File, schemas_of
from catalog_gui.formats.column_names import field_names
from catalog_gui.model.dialect import DelimitedDialect
from catalog_gui.model.schema import FieldType, Schema

_FEWEST_FIRST_ROWS = 3


def without_false_headers(parts: list[File]) -> list[File]:
    """Parts of one width that mostly begin differently have no header, if one has none or all is text."""
    schemas = schemas_of(parts)
    if (
        len(schemas) < _FEWEST_FIRST_ROWS
        or 2 * len(schemas) <= len(parts)
        or 2 * len({file.folder.path for file in parts if not file.folder.partition}) > len(parts)
        or len({len(schema.fields) for schema in schemas}) > 1
    ):
        return parts
    if plain := next((schema for schema in schemas if not schema.has_names), None):
        return [_read_from_the_top(file, plain) for file in parts]
    if any(field.type not in (FieldType.STRING, FieldType.NULL) for each in schemas for field in each.fields):
        return parts
    names = field_names("" for _ in schemas[0].fields)
    fields = (
        replace(field, name=name, physical_name="", type=FieldType.STRING)
        for field, name in zip(schemas[0].fields, names, strict=True)
    )
    positional = Schema(tuple(fields), has_names=False)
    return [_read_from_the_top(file, positional) for file in parts]


def _read_from_the_top(file: File, schema: Schema) -> File:
    table = file.table
    if not isinstance(table.dialect, DelimitedDialect) or not table.schema.has_names:
        return file
    rows = None if table.row_count is None else table.row_count + table.dialect.header_rows
    table = replace(table, schema=schema, row_count=rows, dialect=replace(table.dialect, header_rows=0))
    return replace(file, member=replace(file.member, table=table))
