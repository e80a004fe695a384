import gzip
import json
import os
import sys

import pytest
from azure.storage.blob import ContentSettings

from catalog_gui.model.errors import UserError
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.remote.credentials import Keys
from catalog_gui.workspace.connections import connected_source
from tests.azure_server import ACCOUNT, ACCOUNT_KEY
from tests.sources.remote.scans import ORDERS, connect, contents

ALL = {"orders.csv": ORDERS}


@pytest.fixture(autouse=True)
def orders(container, monkeypatch):
    container.put("orders.csv", ORDERS)
    monkeypatch.delenv("AZURE_STORAGE_KEY")


def secret_of(container, kind):
    return {
        "key": ACCOUNT_KEY,
        "token": f"?{container.sas_token()}",
        "string": f"AccountName={ACCOUNT};AccountKey={ACCOUNT_KEY};BlobEndpoint={container.endpoint};",
        "token string": f"BlobEndpoint={container.endpoint};SharedAccessSignature={container.sas_token()}",
    }[kind]


@pytest.mark.parametrize("kind", ["key", "token", "string", "token string"])
def test_a_secret_can_come_from_the_environment_or_the_keyring(container, monkeypatch, kind):
    with monkeypatch.context() as patch:
        variable = {"key": "ACCOUNT_KEY", "token": "SAS_TOKEN"}.get(kind, "CONNECTION_STRING")
        patch.setenv(f"AZURE_STORAGE_{variable}", secret_of(container, kind))
        if "string" in kind:
            patch.delenv("AZURE_STORAGE_ACCOUNT")
            patch.delenv("AZURE_STORAGE_SERVICE_ENDPOINT")
        assert contents(f"az://{container.name}") == ALL
    connect(container, Keys("", secret_of(container, kind)))
    assert contents(container.root) == ALL


def test_every_spelling_of_a_root_is_one_root_that_names_its_account(container, monkeypatch):
    hosts = ("az://{}", "abfs://{}@alder", "wasbs://{}@alder.blob.core.windows.net")

    assert {connected_source(f"{each.format(container.name)}/a/").root for each in hosts} == {
        f"{container.root}/a"
    }
    monkeypatch.delenv("AZURE_STORAGE_ACCOUNT")
    with pytest.raises(UserError, match="names no storage account"):
        connected_source(f"az://{container.name}")
    connect(container, Keys("", ACCOUNT_KEY))
    assert contents(f"az://{container.name}") == ALL


def test_another_cloud_keeps_its_name(container, monkeypatch):
    string = f"{secret_of(container, 'string')}EndpointSuffix=core.chinacloudapi.cn"
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", string)

    assert connected_source(f"az://{container.name}").root.endswith("@alder.dfs.core.chinacloudapi.cn")
    assert contents(f"az://{container.name}") == ALL


def test_the_token_of_one_account_is_not_sent_to_another(container, monkeypatch):
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT", "other")
    monkeypatch.setenv("AZURE_STORAGE_SAS_TOKEN", container.sas_token())
    connect(container, endpoint=container.endpoint)

    with pytest.raises(UserError, match="no credentials"):
        contents(container.root)
    assert not any("sig=" in each.target for each in container.sent)


@pytest.mark.parametrize("path", ["", "/orders.csv"])
def test_a_wrong_key_is_named_as_the_cause(container, run, monkeypatch, path):
    monkeypatch.setenv("AZURE_STORAGE_KEY", "b3RoZXI=")

    status, _, errors = run("scan", container.root + path)

    assert (status, "account key or SAS token is wrong" in errors) == (1, True)


@pytest.mark.parametrize("fault", ["expired", "network"])
def test_no_error_repeats_a_sas_token(container, run, monkeypatch, caplog, fault):
    token = container.sas_token("2001-01-01T00:00:00Z")
    monkeypatch.setenv("AZURE_STORAGE_SAS_TOKEN", token)
    if fault == "network":
        container.refuse("", None)

    status, _, errors = run("scan", container.root)

    assert (status, errors.count("\n")) == (1, 1)
    assert "sig=" not in errors + caplog.text


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Azure's command line is a script")
@pytest.mark.parametrize("subscription", ["", "Finance"])
def test_the_sign_in_of_azures_command_line_is_used_and_renewed(
    container, authority, tmp_path, monkeypatch, subscription
):
    def log_in(token):
        answer = json.dumps({"accessToken": token, "expires_on": 4 * 10**9})
        (tmp_path / "az").write_text(
            f"#!{sys.executable}\nimport sys\nassert {subscription!r} in str(sys.argv)\nprint({answer!r})"
        )
        (tmp_path / "az").chmod(0o700)
        container.tokens = {token}

    container.relay.use_tls(authority)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "AzureCliCredential")
    if subscription:
        monkeypatch.setenv("AZURE_STORAGE_KEY", "b3RoZXI=")
    connect(container, endpoint=container.endpoint, ca_file=authority.file, profile=subscription)
    source = connected_source(container.root)

    for token in ("first", "second"):
        log_in(token)
        assert source.open(FileEntry("orders.csv")).read() == ORDERS


def test_a_service_principal_signs_in_through_a_private_authority(container, authority, server, monkeypatch):
    def issue(sent):
        if sent.method == "GET":
            places = {"authorization_endpoint": "authorize", "token_endpoint": "token", "issuer": ""}
            answer = {name: f"{issuer.url}/adfs/{path}" for name, path in places.items()}
        elif b"client_secret=right" in sent.body:
            answer = {"access_token": "issued", "token_type": "Bearer", "expires_in": 3600}
        else:
            answer = {"error": "invalid_client"}
        return 200, {"content-type": "application/json"}, json.dumps(answer).encode()

    issuer = server(issue)
    for each in (issuer, container.relay):
        each.use_tls(authority)
    container.tokens = {"issued"}
    monkeypatch.setenv("AZURE_AUTHORITY_HOST", issuer.url)
    monkeypatch.setenv("AZURE_TENANT_ID", "adfs")  # The library would ask Microsoft about any other.
    monkeypatch.setenv("AZURE_CLIENT_ID", "steward")
    connect(container, endpoint=container.endpoint, ca_file=authority.file)

    monkeypatch.setenv("AZURE_CLIENT_SECRET", "wrong")
    with pytest.raises(UserError, match="sign-in to Azure fails"):
        contents(container.root)
    monkeypatch.setenv("AZURE_CLIENT_SECRET", "right")
    assert contents(container.root) == ALL


def test_no_sign_in_goes_to_a_host_that_only_a_root_names(container, monkeypatch):
    monkeypatch.delenv("AZURE_STORAGE_SERVICE_ENDPOINT")

    with pytest.raises(UserError, match="localhost is not one of Azure's clouds"):
        contents(f"abfss://{container.name}@alder.dfs.localhost")


def test_folders_of_a_data_lake_are_no_files_and_bytes_come_as_stored(container, monkeypatch):
    monkeypatch.setenv("AZURE_STORAGE_KEY", ACCOUNT_KEY)
    container.put("sales", metadata={"hdi_isfolder": "true"})
    container.put(
        "sales/a.csv",
        packed := gzip.compress(ORDERS),
        content_settings=ContentSettings(content_encoding="gzip"),
    )

    assert contents(container.root) == ALL | {"sales/a.csv": packed}


def test_an_archived_blob_is_named(container, monkeypatch):
    monkeypatch.setenv("AZURE_STORAGE_KEY", ACCOUNT_KEY)
    container.client.get_blob_client("orders.csv").set_standard_blob_tier("Archive")

    with pytest.raises(OSError, match="cold storage"):
        contents(container.root)
