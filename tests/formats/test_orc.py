from datetime import datetime
from random import Random

import pyarrow as pa
import pytest

from catalog_gui.formats.orc import read_orc
from catalog_gui.model.errors import Unreadable
from tests.formats.binary_files import CountedFile, orc_bytes, records_of, table_of


def test_fields_have_orcs_names_for_their_types_and_its_comments():
    schema = pa.schema(
        [
            pa.field("small", pa.int8(), metadata={"comment": "A count"}),
            ("large", pa.int64()),
            ("price", pa.decimal128(9, 2)),
            ("local", pa.timestamp("ns")),
            ("instant", pa.timestamp("ns", "UTC")),
            ("tags", pa.list_(pa.string())),
        ]
    )
    fields = table_of("orc", orc_bytes(schema.empty_table())).schema.fields
    assert [field.native_type for field in fields] == [
        "tinyint",
        "bigint",
        "decimal(9,2)",
        "timestamp",
        "timestamp with local time zone",
        "array",
    ]
    assert fields[0].description == "A count"


def test_a_union_is_one_field_whose_values_are_text():
    union = pa.UnionArray.from_sparse(pa.array([0, 1], pa.int8()), [pa.array([7, 0]), pa.array(["", "x"])])
    data = orc_bytes(pa.table({"either": union}))
    (field,) = table_of("orc", data).schema.fields
    assert (field.type, [child.type for child in field.children]) == ("union", ["integer", "string"])
    assert records_of("orc", data) == [{"either": "7"}, {"either": "x"}]


def test_a_large_file_is_read_only_at_its_ends():
    rng = Random(0)
    file = CountedFile(orc_bytes(pa.table({"blob": [rng.randbytes(200) for _ in range(20_000)]})))
    assert read_orc(file)[0].row_count == 20_000
    assert file.bytes_read < 400_000


def test_text_that_is_not_utf8_keeps_its_other_characters():
    data = orc_bytes(pa.table({"town": ["K?ln"]})).replace(b"K?ln", "Köln".encode("latin-1"))
    assert records_of("orc", data) == [{"town": "K\\xf6ln"}]


def test_a_timestamp_that_arrow_cannot_hold_is_refused_and_not_wrapped_around():
    data = orc_bytes(pa.table({"until": pa.array([datetime(9999, 12, 31)], pa.timestamp("ms"))}))
    with pytest.raises(Unreadable, match="timestamps outside the years"):
        records_of("orc", data)
