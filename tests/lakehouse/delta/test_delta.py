import json
import shutil
import struct
import uuid
import zlib
from datetime import UTC, date, datetime
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from pyarrow import parquet
from pyroaring import BitMap64

from catalog_gui.model.errors import Unreadable
from tests.formats.binary_files import damaged
from tests.lakehouse.tables import in_order, log_of, outline, rows_of

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def orders(start, count=4):
    ids = list(range(start, start + count))
    return pa.table({"id": ids, "region": [["eu", "a/b c%", None][n % 3] for n in ids]})


def queried(folder):
    result = QueryBuilder().register("t", DeltaTable(folder)).execute("SELECT * FROM t").read_all()
    return in_order(pa.table(result).to_pylist())


def log_file(folder, version, suffix="json"):
    return folder / "_delta_log" / f"{version:020}.{suffix}"


def actions_of(folder, version, kind):
    actions = map(json.loads, log_file(folder, version).read_text().splitlines())
    return [action[kind] for action in actions if kind in action]


def commit(folder, version, *actions, suffix="json"):
    log_file(folder, version, suffix).write_text("".join(f"{json.dumps(action)}\n" for action in actions))


def needing(*features):
    listed = list(features)
    return {
        "protocol": {
            "minReaderVersion": 3,
            "minWriterVersion": 7,
            "readerFeatures": listed,
            "writerFeatures": listed,
        }
    }


def z85(data):
    padded = data + bytes(-len(data) % 4)
    return "".join(
        Z85[word // 85**place % 85]
        for (word,) in struct.iter_unpack(">I", padded)
        for place in range(4, -1, -1)
    )


@pytest.fixture
def checkpointed(lake):
    """Three commits, of which a checkpoint covers two."""
    for start in (0, 10):
        write_deltalake(lake, orders(start), mode="append", partition_by=["region"])
    DeltaTable(lake).create_checkpoint()
    write_deltalake(lake, orders(20), mode="append", partition_by=["region"])
    return lake


@pytest.mark.parametrize("seed", range(6))
def test_a_random_history_gives_what_deltalake_gives(lake, seed):
    rng, folder = Random(seed), lake / "silver" / "orders"
    keys = ["region"] if seed % 2 else []
    write_deltalake(folder, orders(0), partition_by=keys)
    for step in range(1, 8):
        table, more = DeltaTable(folder), orders(10 * step)
        match rng.choice(["append", "append", "overwrite", "delete", "checkpoint", "column", "compact"]):
            case "delete":
                table.delete(f"id % 4 = {rng.randrange(4)}")
            case "checkpoint":
                table.create_checkpoint()
                for version in range(table.version()):
                    log_file(folder, version).unlink(missing_ok=True)
            case "column":
                more = more.append_column(f"extra{step}", pa.array([[{"x": 1.5}]] * 4))
                write_deltalake(folder, more, mode="append", schema_mode="merge")
            case "compact":
                table.optimize.compact()
            case mode:
                write_deltalake(folder, more, mode=mode, schema_mode="merge")
    log, table, expected = log_of(lake), DeltaTable(folder), queried(folder)
    assert (log.folder, log.version, list(log.partition_keys)) == (
        "silver/orders",
        str(table.version()),
        keys,
    )
    assert [field.name for field in log.schema.fields] == [field.name for field in table.schema().fields]
    assert len(log.files) == len(table.file_uris())
    assert (log.row_count, rows_of(lake)) == (len(expected), expected)


def test_fields_have_deltas_types_comments_and_nullability(lake):
    schema = pa.schema(
        [
            pa.field("id", pa.int32(), nullable=False, metadata={"comment": "Order number"}),
            ("price", pa.decimal128(9, 2)),
            ("local", pa.timestamp("us")),
            ("sizes", pa.map_(pa.string(), pa.list_(pa.int8()))),
        ]
    )
    DeltaTable.create(lake, schema, description="All orders")
    log = log_of(lake)
    id, price, local, sizes = log.schema.fields
    assert (id.native_type, id.nullable, id.description) == ("integer", False, "Order number")
    assert (price.type, price.precision, price.scale) == ("decimal", 9, 2)
    assert (local.type, local.native_type) == ("timestamp", "timestamp_ntz")
    assert sizes.children[1].children[0].native_type == "byte"
    assert (log.description, log.files, log.row_count) == ("All orders", (), 0)


def test_partition_values_come_in_their_columns_types(lake):
    row = {"id": 1, "n": -3, "day": date(2024, 1, 2), "paid": True, "price": Decimal("1.50")}
    row["at"] = datetime(2024, 1, 2, 3, 4, 5, 6, UTC)
    write_deltalake(lake, pa.Table.from_pylist([row]), partition_by=list(row)[1:])
    assert rows_of(lake) == [row]


def test_a_copied_table_is_read_where_it_lies(checkpointed, tmp_path):
    expected = queried(checkpointed)
    shutil.move(checkpointed, tmp_path / "elsewhere")
    assert rows_of(tmp_path / "elsewhere") == expected


def test_renamed_dropped_and_added_columns_follow_the_mapping(lake):
    table = pa.table(
        {"id": [1, 2], "old": ["a", "b"], "address": [{"town": "Oslo"}, None], "region": ["eu", "us"]}
    )
    write_deltalake(lake, table, partition_by=["region"], configuration={"delta.columnMapping.mode": "name"})
    (metadata,) = actions_of(lake, 0, "metaData")
    schema = json.loads(metadata["schemaString"])
    _, old, address, region = schema["fields"]
    address["type"]["fields"][0]["name"], region["name"] = "city", "market"
    old["metadata"] = {"delta.columnMapping.id": 99, "delta.columnMapping.physicalName": "col-new"}
    commit(
        lake, 1, {"metaData": metadata | {"schemaString": json.dumps(schema), "partitionColumns": ["market"]}}
    )
    assert log_of(lake).partition_keys == ("market",)
    assert rows_of(lake) == queried(lake)
    assert rows_of(lake)[0] == {"id": 1, "old": None, "address": {"city": "Oslo"}, "market": "eu"}


def test_a_checkpoint_in_parts_counts_only_when_it_is_whole(checkpointed):
    expected, whole = queried(checkpointed), log_file(checkpointed, 1, "checkpoint.parquet")
    actions = parquet.read_table(whole)
    whole.unlink()
    parquet.write_table(actions[:3], log_file(checkpointed, 1, "checkpoint.0000000001.0000000002.parquet"))
    assert rows_of(checkpointed) == expected
    log_file(checkpointed, 0).unlink()
    assert "lacks version 0" in log_of(checkpointed).problem
    parquet.write_table(actions[3:], log_file(checkpointed, 1, "checkpoint.0000000002.0000000002.parquet"))
    assert rows_of(checkpointed) == expected


def test_a_v2_checkpoints_sidecars_are_followed(checkpointed):
    expected, whole = queried(checkpointed), log_file(checkpointed, 1, "checkpoint.parquet")
    sidecar = checkpointed / "_delta_log" / "_sidecars" / "files.parquet"
    sidecar.parent.mkdir()
    parquet.write_table(
        parquet.read_table(whole, columns=["add"]).filter(pc.field("add").is_valid()), sidecar
    )
    metadata = {"metaData": actions_of(checkpointed, 0, "metaData")[0]}
    pointer, suffix = {"sidecar": {"path": sidecar.name}}, f"checkpoint.{uuid.UUID(int=1)}.json"
    commit(checkpointed, 1, needing("v2Checkpoint"), metadata, pointer, suffix=suffix)
    for file in (whole, log_file(checkpointed, 0), log_file(checkpointed, 1)):
        file.unlink()
    assert rows_of(checkpointed) == expected
    sidecar.unlink()
    assert log_of(checkpointed).problem == "its file _sidecars/files.parquet is missing"


def test_a_damaged_checkpoint_is_passed_over_while_the_commits_remain(checkpointed):
    expected = queried(checkpointed)
    log_file(checkpointed, 1, "checkpoint.parquet").write_bytes(b"PAR1")
    assert rows_of(checkpointed) == expected


@pytest.mark.parametrize("storage", ["u", "i", "p"])
def test_rows_under_a_deletion_vector_are_neither_counted_nor_read(lake, storage):
    write_deltalake(lake, pa.table({"id": range(20_000)}))
    (add,) = actions_of(lake, 0, "add")
    deleted, name = [0, 7, *range(8000, 9000), 19_999], uuid.UUID(int=12345)
    bitmap = struct.pack("<I", 1681511377) + BitMap64(deleted).serialize()
    file = lake / "ab" / f"deletion_vector_{name}.bin"
    file.parent.mkdir()
    file.write_bytes(
        b"\x01" + struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    )
    where = {"u": f"ab{z85(name.bytes)}", "i": z85(bitmap), "p": file.as_uri()}[storage]
    vector = {
        "storageType": storage,
        "pathOrInlineDv": where,
        "sizeInBytes": len(bitmap),
        "cardinality": len(deleted),
    }
    vector |= {} if storage == "i" else {"offset": 1}
    removal = {"remove": {"path": add["path"], "dataChange": True}}
    commit(lake, 1, needing("deletionVectors"), {"add": add | {"deletionVector": vector}}, removal)
    assert log_of(lake).row_count == 20_000 - len(deleted)
    assert rows_of(lake) == queried(lake)
    DeltaTable(lake).create_checkpoint()
    assert len(rows_of(lake)) == 20_000 - len(deleted)
    if storage != "i":
        file.unlink()
        with pytest.raises(Unreadable, match="deleted rows can't be left out"):
            rows_of(lake)


def test_a_file_outside_the_root_is_never_opened_for_a_log(lake):
    write_deltalake(lake, orders(0))
    vector = {"storageType": "p", "pathOrInlineDv": "../vector.bin", "sizeInBytes": 9, "cardinality": 1}
    commit(lake, 1, {"add": actions_of(lake, 0, "add")[0] | {"deletionVector": vector}})
    with pytest.raises(Unreadable, match="outside the scanned folder"):
        rows_of(lake)


def test_a_commit_laid_out_by_hand_is_read(lake):
    write_deltalake(lake, orders(0))
    log_file(lake, 1).write_text(json.dumps({"remove": actions_of(lake, 0, "add")[0]}, indent=2) + "\r\n\r\n")
    assert (log_of(lake).version, log_of(lake).row_count) == ("1", 0)


def test_without_statistics_the_log_gives_no_row_count(lake):
    write_deltalake(lake, orders(0))
    commit(lake, 1, {"add": actions_of(lake, 0, "add")[0] | {"stats": None}})
    assert (log_of(lake).row_count, outline(log_of(lake))) == (
        None,
        [("id", "integer"), ("region", "string")],
    )


@pytest.mark.parametrize(
    ("version", "text", "problem"),
    [
        (2, '{"commitInfo": {}}', "lacks version 1"),
        (1, '{"add": {"path": "x', "00000000000000000001.json is damaged"),
        (1, "", "00000000000000000001.json is empty"),
        (1, json.dumps(needing("timeMachines")), "feature timeMachines"),
        (1, '{"protocol": {"minReaderVersion": 9}}', "version 9 of the Delta reader protocol"),
        (1, '{"metaData": {"schemaString": "[]"}}', "schema in its log is not valid"),
    ],
)
def test_an_unusable_log_says_why(lake, version, text, problem):
    write_deltalake(lake, orders(0))
    log_file(lake, version).write_text(text)
    log = log_of(lake)
    assert (log.schema, log.files) == (None, ())
    assert problem in log.problem


def test_damage_to_any_log_file_raises_nothing(checkpointed):
    rng, problems = Random(0), 0
    log_file(checkpointed, 0).unlink()
    for file in (log_file(checkpointed, 1, "checkpoint.parquet"), log_file(checkpointed, 2)):
        whole = file.read_bytes()
        for _ in range(60):
            file.write_bytes(damaged(rng, whole))
            problems += log_of(checkpointed).problem is not None
        file.write_bytes(whole)
    assert problems > 20
