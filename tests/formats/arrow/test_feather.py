import pyarrow as pa
import pytest
from pyarrow import feather

from catalog_gui.model.errors import Unreadable
from tests.formats.samples import columns_of, read_file

TABLE = pa.table({"id": [1, 2, 3], "town": pa.array(["Oslo", None, "Oslo"]).dictionary_encode()})


def write_stream(table, path):
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=2)


WRITERS = {
    "zstd": lambda table, path: feather.write_feather(table, path, compression="zstd", chunksize=2),
    "first version": lambda table, path: feather.write_feather(table, path, version=1),
    "stream": write_stream,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_each_kind_of_arrow_file_is_read_whatever_its_name(lake, kind):
    WRITERS[kind](TABLE, str(lake / "data"))

    ((table, batches),) = read_file(lake / "data")

    assert (table.format, table.row_count, columns_of(batches)) == ("feather", 3, TABLE.to_pydict())
    assert [field.native_type for field in table.schema.fields] == ["int64", "string"]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_that_is_cut_short_says_so(lake, kind):
    WRITERS[kind](TABLE, str(path := lake / "t.arrow"))
    path.write_bytes(path.read_bytes()[:-20])

    with pytest.raises(Unreadable, match="cut short"):
        read_file(path)


def test_a_long_value_that_is_stored_once_keeps_batches_small(lake):
    essays = pa.DictionaryArray.from_arrays([0] * 400, ["x" * 100_000])
    feather.write_feather(pa.table({"essay": essays}), lake / "t.feather")

    ((_, batches),) = read_file(lake / "t.feather")

    assert (sum(map(len, batches)), max(batch.nbytes for batch in batches) < 17e6) == (400, True)
