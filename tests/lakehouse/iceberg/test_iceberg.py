import gzip
import json
import os
import shutil
import struct
import sys
import zlib
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import fastavro
import pyarrow as pa
import pytest
from pyarrow import parquet
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.transforms import BucketTransform, DayTransform, MonthTransform
from pyiceberg.types import DoubleType, LongType, StringType
from pyroaring import BitMap64

from catalog_gui.model.errors import Unreadable
from tests.formats.binary_files import avro_bytes, damaged, orc_bytes
from tests.lakehouse.tables import in_order, log_of, outline, rows_of

pytestmark = pytest.mark.filterwarnings("ignore:Delete operation did not match")


def payments(start, count=4):
    ids = list(range(start, start + count))
    return pa.table(
        {
            "id": pa.array(ids, pa.int32()),
            "country": [["NO", "a/b c", None][n % 3] for n in ids],
            "at": [datetime(2024, 1 + n % 2, 2, tzinfo=UTC) for n in ids],
            "payer": [{"name": f"p{n}", "cards": [{"kind": "visa"}]} for n in ids],
        }
    )


@pytest.fixture
def create(lake):
    if sys.platform == "win32":
        pytest.skip("pyiceberg, which writes these tables, can't open a file URI with a drive letter")
    catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=lake.as_uri())
    catalog.create_namespace("finance")
    yield lambda **properties: catalog.create_table(
        "finance.payments", payments(0).schema, properties=properties
    )
    catalog.close()


def scanned(table):
    return in_order(table.scan().to_arrow().to_pylist())


def local(uri):
    return Path(pa.fs.FileSystem.from_uri(uri)[1])


def add_deletes(table, sequence, **delete_file):
    """pyiceberg writes no delete files, so this puts one in a manifest of the current snapshot."""
    listing = local(table.current_snapshot().manifest_list)
    with listing.open("rb") as file:
        reader = fastavro.reader(file)
        manifests = list(reader)
    path = listing.with_name(f"deletes-{len(manifests)}.avro")
    with local(manifests[0]["manifest_path"]).open("rb") as file:
        entries = fastavro.reader(file)
        schema, entry = entries.writer_schema, next(entries)
    members = next(field for field in schema["fields"] if field["name"] == "data_file")["type"]["fields"]
    for name in delete_file.keys() - {member["name"] for member in members}:
        members.append({"name": name, "type": ["string", "long"]})
    entry["data_file"] |= delete_file | {"file_size_in_bytes": local(delete_file["file_path"]).stat().st_size}
    with path.open("wb") as file:
        fastavro.writer(file, schema, [entry | {"sequence_number": sequence}])
    with listing.open("wb") as file:
        added = manifests[0] | {"manifest_path": path.as_uri(), "content": 1}
        fastavro.writer(file, reader.writer_schema, [*manifests, added])


def data_file_of(table):
    (task,) = table.scan().plan_files()
    return task.file.file_path


@pytest.mark.parametrize("seed", range(4))
def test_a_random_history_gives_what_pyiceberg_gives(lake, create, seed):
    rng, table = Random(seed), create(**{"format-version": str(1 + seed % 2)})
    table.append(payments(0))
    for step, change in enumerate(rng.sample(["append", "overwrite", "delete", "partition", "column"], 5), 1):
        if change == "delete":
            table.delete(f"id < {rng.randrange(10 * step)}")
        elif change == "partition":
            table.update_spec().add_identity("country").commit()
        elif change == "column":
            table.update_schema().add_column("fee", DoubleType()).commit()
        (table.overwrite if change == "overwrite" else table.append)(payments(10 * step))
    log, expected = log_of(lake), scanned(table)
    assert (log.folder, log.partition_keys) == ("finance/payments", ("country",))
    assert len(log.files) == len(list(table.scan().plan_files()))
    assert (log.row_count, rows_of(lake)) == (len(expected), expected)


def test_columns_are_followed_by_id_through_renames_and_a_name_used_again(lake, create):
    table = create(comment="All payments")
    table.append(payments(0))
    with table.update_schema() as update:
        update.rename_column("at", "paid_at").rename_column("payer.cards.element.kind", "brand")
        update.delete_column("country").update_column("id", LongType(), doc="Receipt number")
    table.update_schema().add_column("country", StringType()).commit()
    log = log_of(lake)
    assert outline(log) == [
        ("id", "integer"),
        ("paid_at", "timestamp"),
        ("payer", "struct"),
        ("country", "string"),
    ]
    assert (log.description, log.schema.fields[0].description) == ("All payments", "Receipt number")
    assert [field.native_type for field in log.schema.fields[:2]] == ["long", "timestamptz"]
    assert rows_of(lake) == scanned(table)
    assert (rows_of(lake)[0]["country"], rows_of(lake)[0]["payer"]["cards"]) == (None, [{"brand": "visa"}])


def test_an_added_file_without_ids_is_read_through_the_name_mapping(lake, create):
    table = create()
    parquet.write_table(payments(0), lake / "loose.parquet")
    table.add_files([(lake / "loose.parquet").as_uri()])
    table.update_schema().rename_column("country", "nation").commit()
    assert [file.path for file in log_of(lake).files] == ["loose.parquet"]
    assert rows_of(lake) == scanned(table)
    assert rows_of(lake)[0]["nation"] == "NO"


@pytest.mark.parametrize("file_format", ["avro", "orc"])
def test_data_files_in_the_other_formats_are_read_by_id_too(lake, create, file_format):
    table = create()
    table.append(payments(0, 1))
    table.update_schema().rename_column("country", "nation").commit()
    if file_format == "avro":
        data = avro_bytes([{"name": "country", "type": "string", "field-id": 2}], [{"country": "SE"}])
    else:
        schema = pa.schema([pa.field("country", pa.string(), metadata={"iceberg.id": "2"})])
        data = orc_bytes(pa.table([["SE"]], schema=schema))
    local(data_file_of(table)).write_bytes(data)
    assert rows_of(lake) == [{"id": None, "nation": "SE", "at": None, "payer": None}]


def test_partition_keys_and_values_are_spelled_as_in_the_folders(lake, create):
    table = create()
    table.update_spec().add_field("at", MonthTransform(), "month").add_field(
        "id", BucketTransform(1), "b"
    ).commit()
    table.append(payments(0, 1))
    table.update_spec().remove_field("month").add_field("at", DayTransform(), "day").commit()
    table.append(payments(1, 1))
    log = log_of(lake)
    assert log.partition_keys == ("b", "day")
    assert {file.partition for file in log.files} == {
        (("month", "2024-01"), ("b", "0")),
        (("b", "0"), ("day", "2024-02-02")),
    }


def test_a_copied_table_is_read_where_it_lies_and_with_compressed_metadata(lake, create, tmp_path):
    table = create()
    table.append(payments(0))
    expected, newest = scanned(table), local(table.metadata_location)
    newest.with_name("v12.gz.metadata.json").write_bytes(gzip.compress(newest.read_bytes()))
    newest.unlink()
    shutil.move(lake / "finance" / "payments", tmp_path / "copy")
    assert (log_of(tmp_path / "copy").version, rows_of(tmp_path / "copy")) == ("12", expected)


def test_a_table_never_written_to_has_a_schema_and_no_rows(lake, create):
    create()
    log = log_of(lake)
    assert (len(log.schema.fields), log.files, log.row_count) == (4, (), 0)


def test_position_deletes_are_left_out_and_counted_once(lake, create):
    table = create()
    table.append(payments(0, 6))
    target = data_file_of(table)
    for name, positions in {"one": [0, 2], "two": [2, 5]}.items():
        path = f"{table.location()}/data/{name}.parquet"
        parquet.write_table(pa.table({"file_path": [target] * 2, "pos": positions}), local(path))
        add_deletes(table, 2, content=1, file_path=path, record_count=2)
    assert (log_of(lake).row_count, [row["id"] for row in rows_of(lake)]) == (3, [1, 3, 4])
    assert rows_of(lake) == scanned(table)


def test_a_deletion_vector_is_left_out(lake, create):
    table = create()
    table.append(payments(0))
    bitmap, path = (
        bytes.fromhex("D1D33964") + BitMap64([1, 2]).serialize(),
        f"{table.location()}/data/v.puffin",
    )
    blob = struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    local(path).write_bytes(b"PFA1" + blob)
    place = {
        "referenced_data_file": data_file_of(table),
        "content_offset": 4,
        "content_size_in_bytes": len(blob),
    }
    add_deletes(table, 2, content=1, file_path=path, record_count=2, **place)
    assert (log_of(lake).row_count, [row["id"] for row in rows_of(lake)]) == (2, [0, 3])
    local(path).write_bytes(b"PFA1" + blob[:-1] + b"?")
    with pytest.raises(Unreadable, match="deleted rows can't be left out"):
        rows_of(lake)


def test_equality_deletes_remove_rows_from_older_files_only(lake, create):
    table = create()
    table.append(payments(0))
    table.append(payments(3, 1))
    path = f"{table.location()}/data/keys.parquet"
    schema = pa.schema([pa.field("old_name", pa.int32(), metadata={"PARQUET:field_id": "1"})])
    parquet.write_table(pa.table([[1, 3]], schema=schema), local(path))
    add_deletes(table, 2, content=2, file_path=path, record_count=2, equality_ids=[1])
    assert (log_of(lake).row_count, [row["id"] for row in rows_of(lake)]) == (None, [0, 2, 3])


@pytest.mark.parametrize("keeps_old_metadata", [True, False])
def test_a_table_made_anew_is_not_shown_as_the_dropped_one(lake, create, keeps_old_metadata):
    dropped = create()
    for start in (0, 4, 8):
        dropped.append(payments(start))
    if not keeps_old_metadata:
        for earlier in dropped.metadata.metadata_log:
            local(earlier.metadata_file).unlink()
    dropped.catalog.drop_table(dropped.name())
    table = dropped.catalog.create_table(dropped.name(), payments(0).schema, location=dropped.location())
    table.append(payments(20))
    os.utime(local(dropped.metadata_location))  # As a copy of the folder may leave it.

    assert [row["id"] for row in rows_of(lake)] == [20, 21, 22, 23]
    assert lake / log_of(lake).metadata_file == local(table.metadata_location)


def test_the_version_hint_is_believed(lake, create):
    table = create()
    table.append(payments(0))
    hinted = local(table.metadata_location)
    table.append(payments(4))
    hint = hinted.with_name("version-hint.text")

    for text, rows in {"1\n": 4, hinted.name: 4, hinted.name.split(".")[0]: 4, "": 8, "2": 8}.items():
        hint.write_text(text)
        assert log_of(lake).row_count == rows
    hint.write_text("3")
    assert "lacks version 3" in log_of(lake).problem


def test_unusable_metadata_says_why(lake, create):
    table = create()
    table.append(payments(0))
    newest, listing = local(table.metadata_location), local(table.current_snapshot().manifest_list)
    listing.unlink()
    assert log_of(lake).problem == f"its file {listing.name} is missing"
    newest.write_text(json.dumps(json.loads(newest.read_text()) | {"format-version": 9}))
    assert log_of(lake).problem == "it is in version 9 of the Iceberg format"
    newest.write_text("{")
    assert log_of(lake).problem == f"its file {newest.name} is damaged"


def test_damage_to_any_metadata_file_raises_nothing(lake, create):
    table = create()
    table.append(payments(0))
    rng, problems = Random(0), 0
    for file in sorted((lake / "finance/payments/metadata").iterdir())[1:]:
        whole = file.read_bytes()
        for _ in range(40):
            file.write_bytes(damaged(rng, whole))
            problems += log_of(lake).problem is not None
        file.write_bytes(whole)
    assert problems > 20
