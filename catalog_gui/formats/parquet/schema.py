"""A Parquet footer's fields, with the comments that writers keep beside them."""

from contextlib import suppress

import msgspec
import pyarrow as pa
from msgspec.structs import replace
from pyarrow.parquet import FileMetaData, ParquetReader, ParquetSchema

from catalog_gui.formats.arrow.schema import fields_of
from catalog_gui.formats.avro.schema import avro_fields
from catalog_gui.formats.lakehouse_schemas import iceberg_fields, spark_fields
from catalog_gui.formats.limits import check_columns
from catalog_gui.formats.stored_schema import SCHEMAS_REMEMBERED, described_by, shared_schema
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import Field, FieldType, Schema

_EMBEDDED_SCHEMAS = {
    b"org.apache.spark.sql.parquet.row.metadata": spark_fields,
    b"parquet.avro.schema": avro_fields,
    b"avro.schema": avro_fields,
    b"iceberg.schema": iceberg_fields,
}
_TYPES_ARROW_LACKS = {
    "UUID": FieldType.STRING,
    "Enum": FieldType.STRING,
    "JSON": FieldType.STRING,
    "Interval": FieldType.DURATION,
}
_HIDDEN_INDEX = "The row index that pandas saved; not a column of the data."


class _PandasMetadata(msgspec.Struct):
    index_columns: list[object] = []  # Names, or a description of a range that is not stored.


_decode_pandas = msgspec.json.Decoder(_PandasMetadata).decode
_known: dict[tuple[object, ...], Schema] = {}


def parquet_schema(reader: ParquetReader) -> Schema:
    """Built once for all the files that agree in everything that it is made from."""
    footer = reader.metadata
    metadata = footer.metadata or {}
    embedded = tuple((key, metadata[key]) for key in _EMBEDDED_SCHEMAS if key in metadata)
    index = _pandas_index(metadata[b"pandas"]) if b"pandas" in metadata else ()
    # Not `footer.schema`, whose cycle keeps the footer in memory. The first line is the object's address.
    stored = str(ParquetSchema(footer)).partition("\n")[2]
    arrow = metadata.get(b"ARROW:schema")
    if arrow and b"pandas" in metadata:  # It repeats pandas' metadata, which holds this file's row count.
        arrow = reader.schema_arrow.remove_metadata().serialize().to_pybytes()
    key = (stored, arrow, embedded, index)
    schema = _known.get(key)
    if schema is None:
        check_columns(footer.num_columns)
        fields = _stored_fields(reader.schema_arrow, footer)
        for name, text in embedded:
            with suppress(ValueError, Unreadable):  # Comments are not worth a refusal.
                fields = described_by(fields, _EMBEDDED_SCHEMAS[name](text))
        schema = shared_schema(tuple(_as_index(f) if f.physical_name in index else f for f in fields))
        if len(_known) >= SCHEMAS_REMEMBERED:
            _known.clear()
        _known[key] = schema
    return schema


def _stored_fields(arrow_schema: pa.Schema, footer: FileMetaData) -> tuple[Field, ...]:
    columns = iter(footer.schema)  # The leaves, in the order in which the walk meets them.

    def refine(field: Field, _: pa.DataType) -> Field:
        column = None if field.children else next(columns, None)
        if column is None:
            if field.type is FieldType.LIST and _is_pair(field.children[0]):
                return replace(
                    field, type=FieldType.MAP, native_type="group", children=field.children[0].children
                )
            return replace(field, native_type="group")
        physical = column.physical_type
        return replace(
            field,
            type=_TYPES_ARROW_LACKS.get(str(column.logical_type), field.type),
            native_type="binary" if physical == "BYTE_ARRAY" else physical.lower(),
            length=column.length if physical == "FIXED_LEN_BYTE_ARRAY" else None,
        )

    return fields_of(list(arrow_schema), refine)


def _is_pair(element: Field) -> bool:
    return element.name in ("key_value", "map") and [child.name for child in element.children] == [
        "key",
        "value",
    ]


def _pandas_index(metadata: bytes) -> tuple[str, ...]:
    try:
        return tuple(name for name in _decode_pandas(metadata).index_columns if isinstance(name, str))
    except ValueError:
        return ()


def _as_index(field: Field) -> Field:
    hidden = field.physical_name.startswith("__index_level_")
    description = field.description or (_HIDDEN_INDEX if hidden else None)
    return replace(field, description=description, properties=(("pandas_index", "true"),))
