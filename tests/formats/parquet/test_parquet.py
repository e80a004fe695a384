import io
import json
import uuid
from datetime import datetime
from decimal import Decimal
from random import Random

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from catalog_gui.formats.parquet.reader import parquet_rows, read_parquet
from catalog_gui.formats.parquet.short_footer import without_row_group
from catalog_gui.model.errors import Unreadable
from tests.formats.binary_files import CountedFile, parquet_bytes, records_of, table_of


def fields_of(table, **options):
    return table_of("parquet", parquet_bytes(table, **options)).schema.fields


def test_fields_keep_their_physical_type_length_and_nullability():
    schema = pa.schema(
        [
            pa.field("id", pa.int16(), nullable=False),
            ("digest", pa.binary(16)),
            ("price", pa.decimal128(20, 2)),
            ("kind", pa.dictionary(pa.int8(), pa.string())),
            ("wait", pa.duration("s")),
            ("at", pa.time64("us")),
            ("nothing", pa.null()),
            ("sizes", pa.map_(pa.string(), pa.float32())),
        ]
    )
    fields = fields_of(schema.empty_table())
    assert [(f.type, f.native_type, f.length, f.nullable) for f in fields] == [
        ("integer", "int32", None, False),
        ("binary", "fixed_len_byte_array", 16, True),
        ("decimal", "fixed_len_byte_array", 9, True),
        ("string", "binary", None, True),
        ("duration", "int64", None, True),
        ("time", "int64", None, True),
        ("null", "int32", None, True),
        ("map", "group", None, True),
    ]
    assert (fields[2].precision, fields[2].scale) == (20, 2)
    assert [(f.name, f.native_type) for f in fields[-1].children] == [("key", "binary"), ("value", "float")]


def test_a_schema_does_not_depend_on_the_files_read_before():
    seconds = pa.table({"t": pa.array([1], pa.timestamp("us"))})
    assert fields_of(seconds)[0].native_type == "int64"
    assert fields_of(seconds, use_deprecated_int96_timestamps=True)[0].native_type == "int96"
    assert fields_of(pa.table({"t": pa.array([1], pa.duration("s"))}))[0].type == "duration"
    assert fields_of(pa.table({"t": [1]}))[0].type == "integer"
    for comment in ("one", "two"):
        schema = pa.schema([pa.field("t", pa.int64(), metadata={"description": comment})])
        assert fields_of(schema.empty_table())[0].description == comment


@pytest.mark.parametrize(
    ("key", "inner", "outer"),
    [
        (
            "org.apache.spark.sql.parquet.row.metadata",
            {
                "type": "struct",
                "fields": [{"name": "town", "type": "string", "metadata": {"comment": "Where"}}],
            },
            {"type": "struct"},
        ),
        (
            "parquet.avro.schema",
            {"type": "record", "name": "A", "fields": [{"name": "town", "type": "string", "doc": "Where"}]},
            {"type": "record", "name": "Row"},
        ),
        (
            "iceberg.schema",
            {"type": "struct", "fields": [{"id": 2, "name": "town", "type": "string", "doc": "Where"}]},
            {"type": "struct"},
        ),
    ],
)
def test_comments_in_a_writers_own_schema_are_descriptions(key, inner, outer):
    embedded = outer | {"fields": [{"id": 1, "name": "address", "type": inner}]}
    table = pa.table({"address": [{"town": "Oslo"}]})
    (address,) = fields_of(table.replace_schema_metadata({key: json.dumps(embedded)}))
    assert (address.description, address.children[0].description) == (None, "Where")
    assert fields_of(table.replace_schema_metadata({key: "{not json"}))[0].name == "address"


def test_the_index_that_pandas_saved_is_marked():
    value, index = table_of(
        "parquet", pd.DataFrame({"v": [1.5, 2]}, index=["a", "b"]).to_parquet()
    ).schema.fields
    assert value.properties == ()
    assert (index.name, index.properties) == ("__index_level_0__", (("pandas_index", "true"),))


def test_padded_and_repeated_names_are_mended_in_the_rows_too():
    data = parquet_bytes(pa.table([[1], [2], [3]], names=[" id ", "id", ""]))
    assert [field.physical_name for field in table_of("parquet", data).schema.fields] == [" id ", "id", ""]
    assert records_of("parquet", data) == [{"id": 1, "id_2": 2, "column_3": 3}]


def test_int96_keeps_the_year_9999():
    table = pa.table({"until": [datetime(9999, 12, 31)]})
    data = parquet_bytes(table, use_deprecated_int96_timestamps=True, store_schema=False)
    assert records_of("parquet", data) == [{"until": datetime(9999, 12, 31)}]


def test_uuids_intervals_and_json_are_named_and_read_as_text(tmp_path):
    key, path = uuid.UUID(int=7), tmp_path / "t.parquet"
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        columns = f"'{key}'::uuid AS k, interval '1 month 2 days 3 seconds' AS i, '[1]'::json AS j, 1.5 AS d"
        database.sql(f"SELECT {columns}").write_parquet(str(path))
    types = [field.type for field in table_of("parquet", path.read_bytes()).schema.fields]
    assert types == ["string", "duration", "string", "decimal"]
    expected = {"k": str(key), "i": "P1M2DT3.000S", "j": "[1]", "d": Decimal("1.5")}
    assert records_of("parquet", path.read_bytes()) == [expected]


def test_a_large_file_gives_its_schema_and_first_rows_from_a_little_of_it():
    rng = Random(0)
    data = parquet_bytes(
        pa.table({"blob": [rng.randbytes(200) for _ in range(100_000)]}), use_dictionary=False
    )
    file = CountedFile(data)
    (table,) = read_parquet(file)
    assert (table.row_count, file.reads) == (100_000, 2)
    assert len(next(parquet_rows(file, table))) > 0
    assert file.bytes_read < len(data) / 4


def test_twenty_thousand_columns_are_read():
    ones = pa.array([1])
    data = parquet_bytes(pa.table({f"c{n}": ones for n in range(20_000)}))
    assert len(table_of("parquet", data).schema.fields) == 20_000


def test_a_row_too_large_to_hold_is_refused_before_it_is_unpacked():
    data = parquet_bytes(pa.table({"text": ["a" * 70_000_000]}), compression="zstd", write_statistics=False)
    assert table_of("parquet", data).row_count == 1
    with pytest.raises(Unreadable, match="single value limit"):
        records_of("parquet", data)


def test_nesting_past_the_limit_is_refused_by_name():
    nested = pa.int8()
    for _ in range(110):
        nested = pa.struct({"inner": nested})
    with pytest.raises(Unreadable, match="nesting limit"):
        fields_of(pa.schema({"deep": nested}).empty_table(), store_schema=False)


def test_an_encrypted_footer_is_named():
    with pytest.raises(Unreadable, match="encrypted"):
        read_parquet(io.BytesIO(b"PARE" + bytes(40) + b"PARE"))


def test_rows_of_a_file_whose_columns_changed_since_the_scan_are_refused():
    before = table_of("parquet", parquet_bytes(pa.table({"a": [1], "b": [2]})))
    with pytest.raises(Unreadable, match="scan again"):
        list(parquet_rows(io.BytesIO(parquet_bytes(pa.table({"b": [2], "a": [1]}))), before))


def test_a_map_whose_keys_are_marked_optional_is_a_map():
    # pyarrow writes no such map, so a list of pairs, which has the same layout, is relabelled.
    pairs = pa.list_(
        pa.field("element", pa.struct({"key": pa.string(), "value": pa.int32()}), nullable=False)
    )
    data = parquet_bytes(
        pa.table({"m": pa.array([[{"key": "a", "value": 1}], None], pairs)}), store_schema=False
    )
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    footer = data[start:-8]
    for old, new in {
        b"\x19\x6c5\x00\x18\x06schema": b"\x19\x5c5\x00\x18\x06schema",
        b"\x15\x02\x15\x06L<\0\0": b"\x15\x02\x15\x02L,\0\0",
        b"\x04list\x15\x02\x005\x00\x18\x07element\x15\x04": b"\x03map\x15\x04\x15\x04",
    }.items():
        assert old in footer
        footer = footer.replace(old, new)
    data = data[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1"
    with pytest.raises(pa.ArrowInvalid, match="Map keys"):
        parquet.read_schema(io.BytesIO(data))
    (field,) = table_of("parquet", data).schema.fields
    assert (field.type, [child.type for child in field.children]) == ("map", ["string", "integer"])
    assert records_of("parquet", data) == [{"m": {"a": 1}}, {"m": None}]


def test_a_footer_gives_the_same_table_with_one_row_group_as_with_several():
    rng, shortened = Random(4), 0
    for _ in range(60):
        rows = rng.choice([2, 11, 63, 64, 300, 9_000])
        names = rng.sample(["id", "\0\x16\x04\x19\x1c\x19", "\x16\x16", "town", "é"], rng.randint(1, 4))
        makers = [
            lambda n: n,
            lambda n: None,
            lambda n, same=rows: same,
            lambda n: "\0\x16\x02\x16\x04\0",
            lambda n: [n],
        ]
        table = pa.table({name: list(map(rng.choice(makers), range(rows))) for name in names})
        options = {"write_statistics": rng.random() < 0.7, "write_page_index": rng.random() < 0.5}
        options["store_schema"] = rng.random() < 0.5
        one, several = (parquet_bytes(table, row_group_size=size, **options) for size in (rows, rows - 1))
        shortened += without_row_group(one) is not None

        assert read_parquet(io.BytesIO(one)) == read_parquet(io.BytesIO(several))
    assert shortened > 30
