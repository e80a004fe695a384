"""What Parquet, ORC and Avro all promise."""

import subprocess
import sys
from random import Random

import pytest

from catalog_gui.model.errors import Unreadable
from tests.formats.binary_files import READERS, batches_of, damaged, random_file, records_of, table_of

each_format = pytest.mark.parametrize("file_format", READERS)


def outline(field):
    return field.type, [outline(child) for child in field.children]


@each_format
def test_random_tables_come_back_with_their_schema_and_rows(file_format):
    for seed in range(40):
        data, outlines, records = random_file(Random(seed), file_format)
        table = table_of(file_format, data)
        assert [outline(field) for field in table.schema.fields] == outlines, seed
        assert table.row_count == len(records), seed
        assert records_of(file_format, data) == records, seed


@each_format
def test_a_file_cut_short_says_so(file_format):
    for seed in range(10):
        data = random_file(Random(seed), file_format)[0]
        with pytest.raises(Unreadable, match="cut short"):
            table_of(file_format, data[:-5])


@each_format
def test_a_damaged_file_is_read_or_refused_but_raises_nothing_else(file_format):
    refused = 0
    for seed in range(15):
        rng = Random(seed)
        data = random_file(rng, file_format)[0]
        for _ in range(15):
            try:
                batches_of(file_format, damaged(rng, data))
            except Unreadable:
                refused += 1
    assert refused > 60


@each_format
def test_equal_schemas_are_one_object(file_format):
    data = random_file(Random(1), file_format)[0]
    assert table_of(file_format, data).schema is table_of(file_format, data).schema


def test_reading_schemas_does_not_import_pandas(tmp_path):
    modules = {"parquet": "parquet.reader", "orc": "orc", "avro": "avro.container"}
    program = "import sys\n"
    for name in READERS:
        path = tmp_path / name
        path.write_bytes(random_file(Random(2), name)[0])
        program += (
            f"from catalog_gui.formats.{modules[name]} import read_{name}\n"
            f"read_{name}(open({str(path)!r}, 'rb'))\n"
        )
    program += "print('pyarrow' in sys.modules, 'pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["True", "False"]
