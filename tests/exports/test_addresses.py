"""Exports and loading code give the address that their tool takes, for each kind of root."""

import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import jsonschema
import open_data_contract_standard
import pytest
from msgspec.structs import replace

from catalog_gui.exports.code.loading import loading_code
from catalog_gui.exports.targets import target_for
from catalog_gui.model.catalog import Root
from catalog_gui.model.errors import UserError
from catalog_gui.workspace.exporting import export_catalog
from catalog_gui.workspace.workspace import Workspace
from tests.azure_server import ACCOUNT_KEY, azurite, container
from tests.exports.lakes import drain
from tests.google_server import google_bucket
from tests.s3_server import bucket

__all__ = ["azurite", "bucket", "container", "google_bucket"]

S3, AZURE, GOOGLE = "s3://drive/alder", "abfss://drive@firm.dfs.core.windows.net/alder", "gs://drive/alder"
OTHERWISE = {
    (S3, "spark"): "s3a://drive/alder",
    (AZURE, "duckdb"): "az://firm.blob.core.windows.net/drive/alder",
}
every_root = pytest.mark.parametrize("root", [S3, AZURE, GOOGLE])


def moved(sample, root):
    return replace(sample.catalog, roots=(Root(address=root, base=root),))


def exported(catalog, name, file):
    drain(export_catalog(catalog, None, file, target_for(file, name)))
    return file.read_text(encoding="utf-8")


@every_root
@pytest.mark.parametrize("name", ["datapackage", "odcs", "dcat", "duckdb", "hive", "datahub"])
def test_an_export_has_the_buckets_address(sample, tmp_path, root, name):
    text = exported(moved(sample, root), name, tmp_path / "out")

    assert f"{OTHERWISE.get((root, name), root)}/sales/returns" in text
    assert "file:/" not in text
    assert str(sample.root) not in text


@pytest.mark.parametrize(
    ("root", "server", "platform"), [(S3, "s3", "s3"), (AZURE, "azure", "abs"), (GOOGLE, "custom", "gcs")]
)
def test_a_store_has_the_name_that_each_standard_gives_it(sample, tmp_path, root, server, platform):
    contract = json.loads(exported(moved(sample, root), "odcs", tmp_path / "odcs.json"))
    schema = next(Path(open_data_contract_standard.__file__).parent.glob("*.json"))

    jsonschema.validate(contract, json.loads(schema.read_bytes()))
    assert {each["type"] for each in contract["servers"]} == {server}
    assert f"(urn:li:dataPlatform:{platform}," in exported(
        moved(sample, root), "datahub", tmp_path / "hub.json"
    )


@every_root
def test_a_buckets_datasets_have_the_urns_of_datahubs_own_sources(sample, tmp_path, root):
    proposals = json.loads(exported(moved(sample, root), "datahub", tmp_path / "hub.json"))

    properties = (each for each in proposals if each["aspectName"] == "datasetProperties")
    names = {each["aspect"]["json"]["name"]: each["entityUrn"].split(",")[1] for each in properties}
    assert names["orders"] == "drive/alder/sales/orders"
    assert names["Lieferanten"] == f"drive/alder/{sample.datasets['Lieferanten'].files[0]}"
    assert len(set(names.values())) == len(sample.datasets)


@every_root
def test_loading_code_has_the_buckets_address(sample, root):
    code = partial(loading_code, moved(sample, root))
    files, table = (
        next(each for each in sample.catalog.datasets if each.format == kind) for kind in ("parquet", "delta")
    )

    for tool in ("duckdb", "spark"):
        assert f"{OTHERWISE.get((root, tool), root)}/{files.folder}" in code(files, tool)
    assert f'DeltaTable("{root}/{table.folder}")' in code(table, "pandas")
    assert f'.load("{OTHERWISE.get((root, "spark"), root)}/{table.folder}")' in code(table, "spark")


def way_to(store, monkeypatch):
    """pyarrow's clients are native, so the tests' guard doesn't hold them: each must be told its endpoint."""
    host = f"127.0.0.1:{store.relay.port}"
    if store.scheme == "s3":
        return "S3FileSystem", {"region": "us-east-1"}
    if store.scheme == "gs":
        store.make_public()
        monkeypatch.setenv("CLOUD_STORAGE_EMULATOR_ENDPOINT", f"http://{host}")  # It beats the option.
        return "GcsFileSystem", {"scheme": "http", "endpoint_override": host, "anonymous": True}
    blob = {"blob_storage_authority": host, "blob_storage_scheme": "http"}
    return "AzureFileSystem", {
        "account_key": ACCOUNT_KEY,
        "dfs_storage_authority": host,
        "dfs_storage_scheme": "http",
        **blob,
    }


@pytest.mark.parametrize("fixture", ["bucket", "container", "google_bucket"])
def test_the_pandas_code_loads_from_the_real_server(request, fixture, monkeypatch):
    store = request.getfixturevalue(fixture)
    for year in (2024, 2025):
        store.put(f"our lake/orders/year={year}/part-0.csv", f"id,city\n{year},Oslo\n".encode())
    store.put("our lake/odd//twice.csv", b"claim,paid\n1,true\n")
    catalog = drain(Workspace.open(f"{store.root}/our lake").scan())
    odd, orders = sorted(catalog.datasets, key=lambda each: each.files)
    file_system, options = way_to(store, monkeypatch)
    code, changes = re.subn(
        rf"({file_system}\(.*)\)", rf"\1, **{options})", loading_code(catalog, orders, "pandas")
    )
    assert changes == 1
    assert store.scheme != "s3" or 'endpoint_override=os.environ.get("AWS_ENDPOINT_URL")' in code

    # In a process of its own, since pyarrow may hold the interpreter while it waits for our server.
    script = code.replace("(, ", "(") + "print(df.to_numpy().tolist())"
    rows = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)

    assert rows.strip() == str([[2024, "Oslo", 2024], [2025, "Oslo", 2025]])
    with pytest.raises(UserError, match="would take the key odd//twice"):
        loading_code(catalog, odd, "pandas")


def test_a_bucket_keeps_its_urns_beside_its_namesake_in_another_cloud(sample, tmp_path):
    orders = sample.datasets["orders"]
    roots = (Root(address=S3, base=S3), Root(key="mirror", name="mirror", address=GOOGLE, base=GOOGLE))
    datasets = (orders, replace(orders, id="mirrored", root="mirror"))

    text = exported(replace(sample.catalog, roots=roots, datasets=datasets), "datahub", tmp_path / "hub.json")

    assert {each["entityUrn"].split(",")[1] for each in json.loads(text)} == {"drive/alder/sales/orders"}
