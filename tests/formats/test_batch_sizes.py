"""A small file can stand for gigabytes of rows, so every reader bounds its batches in bytes."""

import io

import fastavro
import pyarrow as pa
import pyarrow.feather
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

from catalog_gui.formats.registry import read_rows, read_tables
from catalog_gui.model.files import FileEntry

LONG = "terms and conditions " * 2500
ROWS = 3000  # 157 MB of it.
MOST_BYTES = 70 * 10**6


def repeated(short_rows=0):
    return pa.DictionaryArray.from_arrays(pa.array([0] * short_rows + [1] * ROWS, pa.int32()), ["none", LONG])


def parquet(column, **options):
    return lambda file: pq.write_table(pa.table({"terms": column()}), file, store_schema=False, **options)


def avro(file):
    schema = {"type": "record", "name": "row", "fields": [{"name": "terms", "type": "string"}]}
    fastavro.writer(file, schema, [{"terms": "none"}] * 300 + [{"terms": LONG}] * ROWS, codec="deflate")


def lines(header, line):
    def write(file):
        with pa.CompressedOutputStream(sink := pa.BufferOutputStream(), "zstd") as packed:
            packed.write((header + line * ROWS).encode())
        file.write(sink.getvalue())

    return write


WRITERS = {
    "dictionary.parquet": parquet(repeated),
    "late.parquet": parquet(lambda: repeated(9000)),
    "in lists.parquet": parquet(lambda: pa.ListArray.from_arrays([0] * 999 + [*range(ROWS + 1)], repeated())),
    "prefixed.parquet": parquet(
        lambda: pa.repeat(LONG, ROWS), use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    ),
    "dictionary.orc": lambda file: pyarrow.orc.write_table(
        pa.table({"terms": pa.repeat(LONG, ROWS)}), file, dictionary_key_size_threshold=1.0
    ),
    "dictionary.feather": lambda file: pyarrow.feather.write_feather(pa.table({"terms": repeated()}), file),
    "late.avro": avro,
    "long.csv.zst": lines("id,terms\n", f"1,{LONG}\n"),
    "long.jsonl.zst": lines("", f'{{"id": 1, "terms": "{LONG}"}}\n'),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_long_text_in_every_row_makes_short_batches(name, tmp_path):
    with open(tmp_path / name, "wb") as out:
        WRITERS[name](out)
    content = (tmp_path / name).read_bytes()
    (table,) = read_tables(io.BytesIO(content), FileEntry(name, len(content)))

    sizes = [batch.nbytes for batch in read_rows(io.BytesIO(content), table)]

    assert sum(sizes) >= ROWS * len(LONG)
    assert max(sizes) < MOST_BYTES
