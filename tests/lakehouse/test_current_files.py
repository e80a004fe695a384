"""Where a writer says which files are current, it is believed. Where no one can tell, there are no rows."""

import io
import json
import shutil
from uuid import UUID

import deltalake
import fastavro
import pyarrow as pa
import pytest

from catalog_gui.exports.code.loading import loading_code
from catalog_gui.model.errors import UserError
from catalog_gui.workspace.workspace import Workspace
from tests.formats.binary_files import parquet_bytes
from tests.scanning.faulty_source import finish


def uuid(number):
    return str(UUID(int=0x9E3779B97F4A7C15F39CC0605CEDC835 * number % 2**128, version=4))


def rows(count):
    return parquet_bytes(pa.table({"id": list(range(count))}))


def outline(catalog):
    return [(dataset["files"], dataset["row_count"]) for dataset in catalog["datasets"]]


def reasons(catalog):
    return {each["path"]: each["reason"] for each in catalog["unassigned"]}


@pytest.fixture
def stream(write):
    """Four parts of 1, 2, 4 and 8 rows, and a function that commits some of them as a batch."""
    parts = [f"taps/city=New York/part-0000{n}-{uuid(n + 1)}.c000.snappy.parquet" for n in range(4)]
    for number, path in enumerate(parts):
        write(path, rows(2**number))

    def commit(batch, *numbers):
        addresses = (f"s3a://elsewhere/{parts[number]}".replace(" ", "%20") for number in numbers)
        lines = [json.dumps({"path": address, "size": 1, "action": "add"}) for address in addresses]
        return write(f"taps/_spark_metadata/{batch}", "\n".join(["v1", *lines]))

    return parts, commit


def test_a_part_that_a_stream_never_committed_does_not_count(scan, stream, write):
    parts, commit = stream
    commit("8", 2)
    commit("9.compact", 0, 1)
    commit("10", 3)
    write("taps/stations.csv", "id,name\n1,North\n")

    catalog = scan()

    assert sorted(outline(catalog)) == [([parts[0], parts[1], parts[3]], 11), (["taps/stations.csv"], 1)]
    assert reasons(catalog)[parts[2]] == "not in the current version of the Spark stream"


def test_a_rescan_sees_a_streams_next_batch(scan, stream, tmp_path):
    _, commit = stream
    commit("0", 0)
    assert scan("--catalog", tmp_path / "c.catalog")["datasets"][0]["row_count"] == 1
    commit("1", 1)
    assert scan(source=tmp_path / "c.catalog")["datasets"][0]["row_count"] == 3


def test_a_stream_whose_log_has_a_gap_has_no_row_count(scan, stream):
    parts, commit = stream
    commit("0", 0)
    commit("2", 3)

    (taps,) = scan()["datasets"]

    assert (taps["files"], taps["row_count"], taps["row_estimate"]) == (parts, None, None)
    assert any("lacks batch 1" in finding["message"] for finding in taps["findings"])


def test_a_committed_part_that_is_gone_is_named(scan, stream, lake):
    parts, commit = stream
    commit("0", 0, 1, 2, 3)
    (lake / parts[3]).unlink()

    (taps,) = scan()["datasets"]

    assert [parts[3]] in [finding["files"] for finding in taps["findings"]]


@pytest.mark.parametrize(
    ("month", "manifest", "key", "prefix"),
    [
        ("spend/20250101-20250201", "spend/20250101-20250201", "reportKeys", "billing/"),
        (
            "spend/data/BILLING_PERIOD=2025-01",
            "spend/metadata/BILLING_PERIOD=2025-01",
            "dataFiles",
            "s3://b/",
        ),
    ],
)
def test_only_the_delivery_that_a_cost_reports_manifest_names_counts(
    scan, write, month, manifest, key, prefix
):
    deliveries = [f"{month}/{uuid(n)}/spend-1.csv" for n in (1, 2, 3)]
    for count, path in enumerate(deliveries, 1):
        write(path, "item,cost\n" + "disk,1.5\n" * count)
        write(f"{manifest}/{uuid(count)}/spend-Manifest.json", json.dumps({key: [prefix + path]}))
    current = write(f"{manifest}/spend-Manifest.json", json.dumps({key: [prefix + deliveries[1]]}))

    assert outline(scan()) == [([deliveries[1]], 2)]
    current.unlink()
    assert outline(scan()) == [(sorted(deliveries), None)]


def test_another_programs_manifest_keeps_no_file_out(scan, write):
    write("cargo-Manifest.json", "[1, 2")
    write("cargo-1.csv", "item,weight\ntea,4\n")

    assert outline(scan()) == [(["cargo-1.csv"], 1)]


@pytest.fixture
def hudi(write):
    write("trips/.hoodie/hoodie.properties", "hoodie.table.name=trips\nhoodie.table.version=6\n")

    def base_file(group, time, count):
        path = f"trips/asia/{uuid(group)}-0_0-1-2_2024030110101{time}.parquet"
        write(path, rows(count))
        return path

    return base_file


@pytest.mark.parametrize("version", [6, 8])
def test_a_hudi_tables_timeline_says_which_files_count(scan, write, hudi, version):
    def finished(time, action, content="{}"):
        name = f"2024030110101{time}" if version == 6 else f"timeline/2024030110101{time}_20240302101010000"
        write(f"trips/.hoodie/{name}.{action}", content)

    archived, _, rewritten = hudi(1, 1000, 1), hudi(2, 1000, 2), hudi(2, 2000, 4)
    finished(2000, "commit")
    hudi(3, 2000, 8)
    overwritten = {"partitionToReplaceFileIds": {"asia": [f"{uuid(3)}-0"]}}
    groups = {"type": "map", "values": {"type": "array", "items": "string"}}
    schema = {
        "type": "record",
        "name": "c",
        "fields": [{"name": "partitionToReplaceFileIds", "type": groups}],
    }
    fastavro.writer(avro := io.BytesIO(), schema, [overwritten])
    finished(3000, "replacecommit", json.dumps(overwritten) if version == 6 else avro.getvalue())
    hudi(2, 4000, 16)
    write("trips/.hoodie/20240301101014000.inflight", "{}")

    assert outline(scan()) == [(sorted([archived, rewritten]), 5)]


def test_a_hudi_table_with_changes_in_row_logs_has_no_row_count(scan, write, hudi):
    base = hudi(1, 1000, 3)
    write("trips/.hoodie/20240301101011000.deltacommit", "{}")
    assert outline(scan()) == [([base], 3)]
    write(f"trips/asia/.{uuid(1)}-0_20240301101011000.log.1_0-1-2", "#HUDI#")
    assert outline(scan()) == [([base], None)]


@pytest.mark.parametrize(
    "tables",
    [("trips_1", "trips_2"), ("2023/trips", "2024/trips"), ("trips", "archive/trips"), ("Oslo", "Rome")],
)
def test_hudi_tables_side_by_side_are_never_one_dataset(scan, write, tables):
    paths = [f"{table}/asia/{uuid(at)}-0_0-1-2_20240301101011000.parquet" for at, table in enumerate(tables)]
    for count, (table, path) in enumerate(zip(tables, paths, strict=True), 1):
        write(f"{table}/.hoodie/hoodie.properties", "hoodie.table.name=trips\nhoodie.table.version=6\n")
        write(f"{table}/.hoodie/20240301101011000.commit", "{}")
        write(path, rows(count))

    assert sorted(outline(scan())) == sorted([([paths[0]], 1), ([paths[1]], 2)])


@pytest.fixture
def delta(lake):
    deltalake.write_deltalake(lake / "t", pa.table({"id": [1, 2, 3]}))
    deltalake.DeltaTable(lake / "t").delete("id = 2")
    return lake / "t"


def test_under_an_unusable_log_nothing_gives_or_loads_rows(run, scan, lake, delta, tmp_path):
    commit = delta / "_delta_log/00000000000000000001.json"
    commit.write_text(commit.read_text()[:-40])
    catalog = tmp_path / "c.catalog"

    (table,) = scan("--catalog", catalog)["datasets"]

    assert ([field["name"] for field in table["fields"]], table["row_count"]) == (["id"], None)
    for command in (("extract", catalog, "t", tmp_path / "out.csv"), ("profile", catalog, "t")):
        status, _, errors = run(*command)
        assert (status, f"{commit.name} is damaged" in errors) == (1, True)
    for target in ("duckdb", "hive", "datapackage"):
        assert "no telling which rows" in run("export", catalog, tmp_path / "out", "--format", target)[2]
    found = finish(Workspace.open(str(lake)).scan())
    for tool in ("pandas", "duckdb", "spark"):
        with pytest.raises(UserError, match="no telling which rows"):
            loading_code(found, found.datasets[0], tool)


def test_excluding_a_log_reads_every_file_as_it_is(scan, delta):
    assert scan("--exclude", "_delta_log")["datasets"][0]["row_count"] == 5


def test_a_table_in_an_archive_brings_no_deleted_row_back(scan, lake, delta):
    shutil.make_archive(lake / "t", "zip", delta)
    shutil.rmtree(delta)

    (table,) = scan()["datasets"]

    assert table["row_count"] is None
