import io
import json
import os
import random
import socket
import zipfile

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.s3_server import ACCESS_KEY, SECRET_KEY

ORDERS = b"id,city,amount\n1,Oslo,2.5\n2,Lima,3.5\n"


def reasons(catalog):
    return {file["path"]: file["reason"] for file in catalog["unassigned"]}


def files(catalog):
    return sorted(path for dataset in catalog["datasets"] for path in dataset["files"])


def test_a_bucket_gives_the_catalog_that_its_files_give_on_disk(bucket, lake, write, scan):
    for day in range(1, 4):
        write(f"sales/orders/orders_2025-01-0{day}.csv", ORDERS)
    pq.write_table(pa.table({"sku": ["a"], "price": [1.5]}), write("stock/year=2025/part-0.parquet"))
    write("stock/year=2025/_SUCCESS")
    write("odd keys/a+b %20 é#?.json", '[{"a": 1}, {"a": 2}]')
    write(".git/config", "x")
    deltalake.write_deltalake(lake / "trips", pa.table({"trip": [1, 2], "km": [0.5, 9.0]}))
    with zipfile.ZipFile(write("old/claims.zip"), "w") as archive:
        archive.writestr("claims.csv", "claim,paid\n1,true\n")
    bucket.upload(lake, "deep/lake/")
    bucket.put("deep/lake/empty folder/")
    bucket.put("deep/lakeside.csv", ORDERS)

    local, remote = scan(), scan(source=f"{bucket.root}/deep/lake/")

    for dataset in local["datasets"] + remote["datasets"]:
        del dataset["modified"]
    assert len(local["datasets"]) == 5
    assert (remote["datasets"], remote["unassigned"]) == (local["datasets"], local["unassigned"])


def test_a_listing_of_several_pages_and_many_folders_is_whole(bucket, scan):
    from moto.core import DEFAULT_ACCOUNT_ID
    from moto.s3.models import s3_backends

    keys = [f"flat/{n:04}.done" for n in range(1100)] + [f"wide/{n}/x/_SUCCESS" for n in range(520)]
    keys += [f"some/{n}/x/_SUCCESS" for n in range(20)]
    for key in keys:
        s3_backends[DEFAULT_ACCOUNT_ID]["aws"].put_object(bucket.name, key, b"")

    assert sorted(reasons(scan(source=bucket.root))) == sorted(keys)
    assert len(bucket.requests) < 40


def test_large_objects_are_read_by_a_few_ranges(bucket, scan):
    numbers = pa.table({"id": random.Random(1).sample(range(10**12), 400_000)})
    parquet = io.BytesIO()
    pq.write_table(numbers, parquet)
    bucket.put("ids.parquet", parquet.getvalue())
    bucket.put("orders.csv", ORDERS + b"3,Quito,4.5\n" * 400_000)
    bucket.requests.clear()

    catalog = scan(source=bucket.root)

    assert [dataset["row_count"] for dataset in catalog["datasets"]] == [400_000, None]
    ranges = [request[2].removeprefix("bytes=").split("-") for request in bucket.requests if request[2]]
    assert [method for method, _, _ in bucket.requests].count("GET") - 1 == len(ranges) <= 6
    assert sum(int(last) - int(first) for first, last in ranges) < 500_000


def test_what_cannot_be_read_is_named_and_the_rest_is_scanned(bucket, scan):
    bucket.put("open/orders.csv", ORDERS)
    bucket.put("cold/old.csv", ORDERS * 100, StorageClass="GLACIER")
    bucket.put("odd//twice.csv", ORDERS)
    bucket.put("secret/pay.csv", ORDERS)
    bucket.put("open/locked.csv", ORDERS)
    bucket.refuse("prefix=secret/", 403, "AccessDenied")
    bucket.refuse("locked.csv", 403, "AccessDenied")

    catalog = scan(source=bucket.root)

    assert files(catalog) == ["open/orders.csv"]
    assert list(reasons(catalog)) == ["cold/old.csv", "odd//twice.csv", "open/locked.csv", "secret"]
    cold, odd, locked, secret = reasons(catalog).values()
    assert "cold storage" in cold
    assert "//" in odd
    assert "access is denied" in locked
    assert "can't be listed: access is denied" in secret


def test_throttled_requests_are_made_again(bucket, scan):
    bucket.put("orders.csv", ORDERS)
    bucket.refuse("list-type", 503, "SlowDown", times=3)
    bucket.refuse("orders.csv", 503, "SlowDown", times=3)

    assert files(scan(source=bucket.root)) == ["orders.csv"]


@pytest.mark.parametrize("fault", ["key", "secret", "bucket", "endpoint", "path", "profile"])
def test_a_wrong_connection_gets_one_sentence_with_the_cause(bucket, run, monkeypatch, fault):
    bucket.put("orders.csv", ORDERS)
    root = {"bucket": "s3://no-such-bucket", "path": f"{bucket.root}/nothing"}.get(fault, bucket.root)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        if fault == "key":
            monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")
        elif fault == "secret":
            bucket.refuse("", 403, "SignatureDoesNotMatch")
        elif fault == "endpoint":
            monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        elif fault == "profile":
            monkeypatch.setenv("AWS_PROFILE", "absent")
        status, output, errors = run("scan", root)

    causes = {
        "key": "access key is not known",
        "secret": "secret key is wrong",
        "bucket": "no such bucket",
        "endpoint": "does not answer",
        "path": "holds no objects",
        "profile": "no AWS profile named absent",
    }
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert causes[fault] in errors


def test_keys_and_endpoint_can_come_from_a_profile(bucket, scan, monkeypatch, tmp_path):
    from catalog_gui.model.connection import Connection
    from catalog_gui.workspace.connections import save_connection

    bucket.put("orders.csv", ORDERS)
    (tmp_path / "aws-config").write_text(f"[profile work]\nendpoint_url = {bucket.endpoint}\n")
    (tmp_path / "aws-credentials").write_text(
        f"[work]\naws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {SECRET_KEY}\n"
    )
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")
    save_connection(Connection("Work", bucket.name, profile="work"), None)

    assert files(scan(source=bucket.root)) == ["orders.csv"]
    assert "AWS_PROFILE" not in os.environ


def test_rescan_profile_and_extract_work_and_no_key_is_saved(bucket, run, scan, tmp_path):
    bucket.put("orders/orders_2025-01-01.csv", ORDERS)
    catalog, rows = tmp_path / "s3.catalog", tmp_path / "rows.parquet"
    scan("--catalog", catalog, source=bucket.root)
    bucket.put("orders/orders_2025-01-02.csv", ORDERS)
    bucket.requests.clear()

    assert len(files(scan(source=catalog))) == 2
    assert not any("2025-01-01" in address for _, address, _ in bucket.requests)
    assert json.loads(run("profile", catalog, "orders", "--json")[1])["rows"] == 4
    assert run("extract", catalog, "orders", rows)[0] == 0
    assert pq.read_table(rows)["city"].to_pylist() == ["Oslo", "Lima"] * 2
    assert not any(key.encode() in catalog.read_bytes() for key in (ACCESS_KEY, SECRET_KEY))


def test_one_object_can_be_the_root(bucket, run, scan, tmp_path):
    bucket.put("sales/orders.csv", ORDERS)
    bucket.put("sales/other.csv", ORDERS)
    catalog = tmp_path / "s3.catalog"

    assert files(scan("--catalog", catalog, source=f"{bucket.root}/sales/orders.csv")) == ["orders.csv"]
    assert json.loads(run("profile", catalog, "orders", "--json")[1])["rows"] == 2


def test_a_pattern_names_the_bucket(bucket, scan):
    bucket.put("feeds/1_north.csv", ORDERS)
    pattern = f"p={{bucketName:{bucket.name}}}/feeds/\\d_{{logicalEntity:.*}}.csv"

    for root in (bucket.root, f"{bucket.root}/feeds"):
        (dataset,) = scan("--pattern", pattern, source=root)["datasets"]
        assert dataset["name"] == f"{bucket.name}_north"


def test_without_a_keyring_typed_keys_last_as_long_as_the_program(bucket, run, scan, monkeypatch):
    import keyring.backends.fail

    from catalog_gui.model.connection import Connection
    from catalog_gui.sources.remote.credentials import Keys, held_keys
    from catalog_gui.sources.remote.s3.client import forget_file_systems
    from catalog_gui.workspace.connections import save_connection

    bucket.put("orders.csv", ORDERS)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")
    monkeypatch.setattr(keyring.core, "_keyring_backend", keyring.backends.fail.Keyring())
    save_connection(Connection("Work", bucket.name, keys_in_keyring=True), Keys(ACCESS_KEY, SECRET_KEY))

    assert files(scan(source=bucket.root)) == ["orders.csv"]

    held_keys.clear()
    forget_file_systems()
    assert "enter them again" in run("scan", bucket.root)[2]
