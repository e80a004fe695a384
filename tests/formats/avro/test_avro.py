import io
import json
from random import Random

import fastavro
import pytest

from catalog_gui.formats.avro.container import read_avro
from catalog_gui.model.errors import Unreadable
from tests.formats.binary_files import CountedFile, avro_bytes, batches_of, records_of, table_of


def header_only(schema):
    """Without fastavro's checks of the schema."""
    file = io.BytesIO()
    fastavro.schemaless_writer(
        file, {"type": "map", "values": "bytes"}, {"avro.schema": json.dumps(schema).encode()}
    )
    return b"Obj\x01" + file.getvalue() + bytes(16)


def test_fields_keep_their_default_description_aliases_and_extra_properties():
    fields = [
        {"name": "id", "type": "long", "doc": "Order number", "aliases": ["oid"], "pii": False},
        {"name": "note", "type": ["string", "null"], "default": "none"},
        {"name": "digest", "type": {"type": "fixed", "name": "Md5", "size": 16}},
        {"name": "again", "type": ["null", "Md5"]},
        {"name": "either", "type": ["null", "int", "string"]},
    ]
    id, note, digest, again, either = table_of("avro", avro_bytes(fields, [])).schema.fields
    assert (id.description, id.aliases, id.properties, id.nullable) == (
        "Order number",
        ("oid",),
        (("pii", "false"),),
        False,
    )
    assert (note.type, note.native_type, note.nullable, note.default) == ("string", "union", True, '"none"')
    assert (digest.native_type, digest.length, again.type, again.length) == ("fixed", 16, "binary", 16)
    assert (either.type, [child.name for child in either.children]) == ("union", ["int", "string"])


def test_unions_and_records_inside_themselves_are_read_as_text():
    fields = [{"name": "v", "type": ["int", "string"]}, {"name": "next", "type": ["null", "Row"]}]
    data = avro_bytes(fields, [{"v": 1, "next": {"v": "b", "next": None}}, {"v": "c", "next": None}])
    assert [field.type for field in table_of("avro", data).schema.fields] == ["union", "struct"]
    assert records_of("avro", data) == [
        {"v": "1", "next": '{"v": "b", "next": null}'},
        {"v": "c", "next": None},
    ]


def test_a_file_of_bare_values_has_one_column():
    assert records_of("avro", avro_bytes({"type": "string"}, ["a", ""])) == [{"value": "a"}, {"value": ""}]


def test_times_past_pythons_range_and_precision_are_kept():
    types = {"far": "timestamp-millis", "fine": "local-timestamp-nanos"}
    fields = [{"name": name, "type": {"type": "long", "logicalType": kind}} for name, kind in types.items()]
    (batch,) = batches_of("avro", avro_bytes(fields, [{"far": 2**60, "fine": 1}]))
    assert [(str(column.type), column[0].value) for column in batch.columns] == [
        ("timestamp[ms, tz=UTC]", 2**60),
        ("timestamp[ns]", 1),
    ]


def test_metadata_that_is_not_text_is_no_obstacle():
    data = avro_bytes([{"name": "id", "type": "int"}], [{"id": 1}], metadata={"mark": "ABCD"})
    assert records_of("avro", data.replace(b"ABCD", b"\xff\xfe\x80\x81")) == [{"id": 1}]


def test_a_header_longer_than_the_first_read_is_followed():
    fields = [{"name": f"column_{n}", "type": "int"} for n in range(20_000)]
    assert (
        len(table_of("avro", header_only({"type": "record", "name": "R", "fields": fields})).schema.fields)
        == 20_000
    )


def test_a_short_schema_that_multiplies_is_refused():
    schema = {"type": "record", "name": "r0", "fields": [{"name": "a", "type": "int"}]}
    for level in range(1, 40):
        members = [{"name": "a", "type": schema}, {"name": "b", "type": schema["name"]}]
        schema = {"type": "record", "name": f"r{level}", "fields": members}
    with pytest.raises(Unreadable, match="column limit"):
        table_of("avro", header_only(schema))


@pytest.mark.parametrize(
    ("rows", "block_bytes", "is_exact"),
    [(3000, 16_000, True), (9000, 1_000_000, True), (9000, 16_000, False)],
)
def test_rows_are_counted_where_few_reads_will_do_and_else_estimated(rows, block_bytes, is_exact):
    records = [{"blob": Random(0).randbytes(1000)}] * rows
    data = avro_bytes([{"name": "blob", "type": "bytes"}], records, sync_interval=block_bytes)
    file = CountedFile(data)
    (table,) = read_avro(file)
    assert table.row_count == (rows if is_exact else None)
    assert is_exact or table.row_estimate == pytest.approx(rows, rel=0.02)
    assert file.reads < 15
    with pytest.raises(Unreadable, match="cut short"):
        table_of("avro", data[:-100])


def test_text_that_is_not_utf8_loses_no_byte():
    data = avro_bytes([{"name": "town", "type": "string"}], [{"town": "K?ln"}])
    assert records_of("avro", data.replace(b"K?ln", "Köln".encode("latin-1"))) == [{"town": "K\\xf6ln"}]
