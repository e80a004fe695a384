"""What holds for S3, Azure and Google alike."""

import io
import json
import random
import socket
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog.sql import SqlCatalog

from catalog_gui.__main__ import main
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.remote import source as bucket_source
from catalog_gui.workspace.connections import connected_source
from tests.relay import is_read
from tests.sources.remote.scans import ORDERS, connect, contents, files, reasons


@pytest.fixture(scope="module")
def sample_lake(tmp_path_factory):
    """With an Iceberg table, an archive and a repository added."""
    folder = tmp_path_factory.mktemp("sample")
    lake = folder / "lake"
    assert main(["sample", str(lake)]) == 0
    tables = SqlCatalog("test", uri=f"sqlite:///{folder}/tables.db", warehouse=lake.as_uri())
    tables.create_namespace("ice")
    rows = pa.table({"berg": [1, 2, 3]})
    table = tables.create_table("ice.bergs", rows.schema)
    table.append(rows)
    table.overwrite(rows.slice(1))
    with zipfile.ZipFile(lake / "claims.zip", "w") as archive:
        archive.writestr("claims.csv", "claim,paid\n1,true\n")
    (lake / ".git").mkdir()
    (lake / ".git/config").write_text("x")
    return lake


def test_the_sample_lake_gives_the_catalog_that_it_gives_on_disk(store, sample_lake, scan, run, tmp_path):
    store.upload(sample_lake, "deep/lake/")
    store.put("deep/lakeside.csv", ORDERS)
    saved = tmp_path / "remote.catalog"

    local, remote = scan(source=sample_lake), scan("--catalog", saved, source=f"{store.root}/deep/lake/")

    for dataset in local["datasets"] + remote["datasets"]:
        del dataset["modified"]
    for part in ("datasets", "unassigned", "questions"):
        assert remote[part] == local[part]
    tables = {each["format"]: each for each in remote["datasets"] if each["format"] in ("delta", "iceberg")}
    assert (len(tables), tables["iceberg"]["row_count"]) == (2, 2)
    for table in tables.values():
        assert json.loads(run("profile", saved, table["id"], "--json")[1])["rows"] == table["row_count"]


def test_any_legal_key_is_read_as_itself(store, scan):
    keys = [
        "a//b.csv",
        "c/./d.csv",
        "e/../f.csv",
        "/g.csv",
        "h?i#j.csv",
        "k+l %20 é&=.csv",
        "m\tn.csv",
        "o/.csv",
    ]
    if store.scheme == "gs":
        keys.remove("e/../f.csv")  # The emulator can't store it.
    else:
        keys += ["a/b.csv", "c/d.csv", "f.csv"]
    for number, key in enumerate(keys):
        store.put(f"odd/{key}", f"id,only_in_{'x' * number}\n1,2\n".encode())

    catalog = scan("--strategy", "similarity", source=f"{store.root}/odd")

    assert sorted(files(catalog) + list(reasons(catalog))) == sorted(keys)
    assert set(reasons(catalog)) <= {"o/.csv"}
    assert contents(f"{store.root}/odd") == {
        key: f"id,only_in_{'x' * number}\n1,2\n".encode() for number, key in enumerate(keys)
    }


def test_a_listing_of_several_pages_is_whole(store, monkeypatch):
    monkeypatch.setattr(bucket_source, "KEYS_IN_A_PAGE", 4)
    keys = [f"flat/{n}.csv" for n in range(9)] + ["deep/er/1.csv", "deep/2.csv", "top.csv"]
    for key in [*keys, "flat/.git/a", "flat/.git/b/c"]:
        store.put(key, b"x")

    listed = [each for each in connected_source(store.root).list() if each]

    assert sorted(getattr(each, "entry", each).path for each in listed) == sorted([*keys, "flat/.git"])


def test_a_small_object_costs_one_request_and_a_large_one_a_few_ranges(store, scan, run, tmp_path):
    parquet = io.BytesIO()
    pq.write_table(pa.table({"id": random.Random(1).sample(range(10**12), 400_000)}), parquet)
    store.put("ids.parquet", parquet.getvalue())
    store.put("long.csv", b"stop,town\n" + b"3,Quito\n" * 400_000)
    store.put("orders.csv", ORDERS)
    store.put("_SUCCESS")

    catalog = scan("--catalog", tmp_path / "a.catalog", source=store.root)

    assert [dataset["row_count"] for dataset in catalog["datasets"]] == [400_000, None, 2]
    assert len([each for each in store.sent if not is_read(each) and each.method != "POST"]) == 1
    assert (len(store.reads_of("orders.csv")), len(store.reads_of("_SUCCESS"))) == (1, 0)
    ranges = [
        (each.headers["Range"] or each.headers["x-ms-range"])[6:].split("-") for each in store.reads_of("")
    ]
    assert len(ranges) <= 7
    assert sum(int(last) - int(first) for first, last in ranges) < 500_000

    store.sent.clear()
    assert run("extract", tmp_path / "a.catalog", "orders", tmp_path / "rows.csv")[0] == 0
    assert len([each for each in store.sent if each.method != "POST"]) == 1


def test_two_versions_of_an_object_are_never_mixed(store, scan, tmp_path):
    def parquet_of(name):
        pq.write_table(pa.table({name: random.Random(1).sample(range(10**12), 50_000)}), file := io.BytesIO())
        return file.getvalue()

    def replace_once(sent):
        if is_read(sent) and len(store.reads_of("ids.parquet")) == 2:
            store.put("ids.parquet", parquet_of("new"))

    store.put("ids.parquet", parquet_of("old"))
    store.before_each = replace_once

    first = scan("--catalog", tmp_path / "a.catalog", source=store.root)
    (dataset,) = scan(source=tmp_path / "a.catalog")["datasets"]

    assert "changed while it was read" in reasons(first)["ids.parquet"]
    assert [field["name"] for field in dataset["fields"]] == ["new"]


def test_what_cannot_be_read_is_named_and_the_rest_is_scanned(store, scan):
    for key in ("open/orders.csv", "open/locked.csv", "open/choking.csv", "secret/pay.csv"):
        store.put(key, ORDERS)
    store.refuse("prefix=secret/", 403)
    store.refuse("locked.csv", 403)
    store.refuse("choking.csv", None)

    catalog = scan(source=store.root)

    assert files(catalog) == ["open/orders.csv"]
    choking, locked, secret = reasons(catalog).values()
    assert "does not answer" in choking
    assert "access is denied" in locked
    assert "can't be listed: access is denied" in secret


def test_throttled_requests_are_made_again(store, monkeypatch):
    monkeypatch.setenv("CATALOG_GUI_NETWORK_WAIT", "20")
    store.put("orders.csv", ORDERS)
    store.refuse("delimiter", 503, times=2)
    store.refuse("orders.csv", 429, times=2)

    assert contents(store.root) == {"orders.csv": ORDERS}


def test_one_object_can_be_the_root_even_where_nothing_may_be_listed(store, run, scan, tmp_path):
    store.put("sales/orders.csv", ORDERS)
    store.put("sales/other.csv", ORDERS)
    root, catalog = f"{store.root}/sales/orders.csv", tmp_path / "a.catalog"

    assert files(scan("--catalog", catalog, source=root)) == ["orders.csv"]
    assert json.loads(run("profile", catalog, "orders", "--json")[1])["rows"] == 2
    store.refuse("delimiter", 403)
    assert contents(root) == {"orders.csv": ORDERS}


def test_an_object_that_is_empty_or_gone_is_told_from_the_others(store):
    store.put("empty.csv")
    source = connected_source(store.root)

    assert source.stat(FileEntry("empty.csv", 9, 9)).size == 0
    assert source.open(FileEntry("empty.csv")).read() == b""
    with pytest.raises(FileNotFoundError):
        source.stat(FileEntry("gone.csv"))


def test_a_rescan_reads_only_what_is_new_and_no_secret_is_saved(store, run, scan, tmp_path, monkeypatch):
    monkeypatch.setenv("CATALOG_GUI_HOME", str(out := tmp_path / "out"))
    store.put("orders/orders_2025-01-01.csv", ORDERS)
    out.mkdir()
    scan("--catalog", catalog := out / "a.catalog", source=store.root)
    store.put("orders/orders_2025-01-02.csv", ORDERS.replace(b"Oslo", b"Rome"))
    store.sent.clear()

    assert len(files(scan(source=catalog))) == 2
    assert not store.reads_of("2025-01-01")
    assert run("extract", catalog, "orders", out / "rows.parquet")[0] == 0
    assert pq.read_table(out / "rows.parquet")["city"].to_pylist() == ["Oslo", "Lima", "Rome", "Lima"]
    written = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert not any(secret.encode() in written for secret in store.secrets)


def test_a_pattern_names_the_bucket(store, scan):
    store.put("feeds/1_north.csv", ORDERS)
    pattern = f"p={{bucketName:{store.name}}}/feeds/\\d_{{logicalEntity:.*}}.csv"

    (dataset,) = scan("--pattern", pattern, source=f"{store.root}/feeds")["datasets"]

    assert dataset["name"] == f"{store.name}_north"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("bucket", "there is no such"), ("path", "holds no objects"), ("network", "does not answer")],
)
def test_a_wrong_root_gets_one_sentence(store, run, fault, cause):
    store.put("orders.csv", ORDERS)
    root = store.root.replace(store.name, "absent") if fault == "bucket" else f"{store.root}/nothing"
    if fault == "network":
        store.refuse("", None)

    status, output, errors = run("scan", root)

    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert cause in errors


def test_a_public_bucket_needs_no_credentials_and_a_private_one_says_that_it_does(store, monkeypatch):
    store.put("orders.csv", ORDERS)
    for name in ("AWS_ACCESS_KEY_ID", "AZURE_STORAGE_KEY", "GOOGLE_APPLICATION_CREDENTIALS"):
        monkeypatch.delenv(name, raising=False)

    with pytest.raises(UserError, match="not public, and there are no credentials"):
        contents(store.root)
    store.make_public()
    assert contents(store.root) == {"orders.csv": ORDERS}


def test_a_connection_can_leave_the_credentials_at_home(store):
    store.put("orders.csv", ORDERS)
    store.make_public()
    connect(store, anonymous=True)

    assert contents(store.root) == {"orders.csv": ORDERS}
    assert not any(
        store.secrets[0] in str(each.headers) or "SharedKey" in str(each.headers) for each in store.sent
    )


@pytest.mark.parametrize("named_in", ["connection", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_authority_is_trusted_once_named_and_a_proxy_is_used(
    store, authority, proxy, monkeypatch, named_in
):
    store.relay.use_tls(authority)
    store.point_at(monkeypatch)
    monkeypatch.delenv("REQUESTS_CA_BUNDLE", raising=False)

    with pytest.raises(UserError, match="certificate is not trusted"):
        contents(store.root)
    if named_in == "connection":
        connect(store, ca_file=authority.file)
    else:
        monkeypatch.setenv(named_in, authority.file)
    proxy.tunnels.clear()
    store.put("orders.csv", ORDERS)

    assert contents(store.root) == {"orders.csv": ORDERS}
    assert set(proxy.tunnels) == {f"127.0.0.1:{store.relay.port}"}


def test_a_proxy_that_is_down_is_named(store, proxy):
    proxy.answer = lambda sent: (407, {}, b"")
    with pytest.raises(UserError, match=r"proxy wants a name|sign-in to Google"):
        contents(store.root)
    proxy.close()
    with pytest.raises(UserError, match="proxy does not pass"):
        contents(store.root)


@pytest.mark.parametrize(
    "root",
    [
        "az://lake/sales?sv=2024-01-01&sig=SECRET",
        "abfss://lake@alder.dfs.core.windows.net?sig=SECRET",
        "abfss://lake:SECRET@alder.dfs.core.windows.net/sales",
        "https://127.0.0.1/lake?sig=SECRET",
        "s3://KEY:SECRET@lake/sales",
        "s3://lake/a.csv?X-Amz-Signature=SECRET",
        "gs://lake/a.csv?X-Goog-Signature=SECRET",
    ],
)
def test_a_secret_in_a_root_is_refused_and_not_repeated(run, root):
    status, output, errors = run("scan", root)

    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert "secret" not in errors.lower()


@pytest.mark.parametrize(
    ("root", "module", "library", "packages"),
    [
        (
            "abfss://lake@alder.dfs.core.windows.net",
            "azure",
            "azure.identity",
            "azure-storage-blob azure-identity",
        ),
        ("gs://lake", "google", "google.cloud.storage", "google-cloud-storage"),
    ],
)
def test_a_missing_library_gets_its_install_command(run, monkeypatch, root, module, library, packages):
    monkeypatch.delitem(sys.modules, f"catalog_gui.sources.remote.{module}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)

    status, _, errors = run("scan", root)

    assert status == 1
    assert errors.endswith(f'run: "{sys.executable}" -m pip install {packages}\n')


def test_the_tests_themselves_reach_only_loopback(no_real_cloud):
    ask = "import socket; print(socket.socket.connect.__name__)"
    in_child = subprocess.check_output([sys.executable, "-c", ask], text=True).strip()
    with pytest.raises(PermissionError):
        socket.getaddrinfo.__globals__["require_loopback"]("elsewhere")  # The check alone: nothing is sent.

    assert socket.socket.connect.__name__ == in_child == "connect_to_loopback"
    assert no_real_cloud.read_text() == "elsewhere "
    no_real_cloud.unlink()
