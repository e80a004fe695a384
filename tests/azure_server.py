"""Azurite on loopback. It checks account keys and SAS tokens itself."""

import base64
import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from azure.storage.blob import ContainerClient, generate_container_sas

from tests.relay import Bucket, forward

ACCOUNT, ACCOUNT_KEY = "alder", base64.b64encode(b"a dummy key for Azurite").decode()
OPTIONS = "--blobHost 127.0.0.1 --blobPort 0 --inMemoryPersistence --disableTelemetry --skipApiVersionCheck"


@pytest.fixture(scope="session")
def azurite(tmp_path_factory, outside_program):
    """Its port."""
    places = f"{Path(__file__).parents[1] / '.azurite/node_modules/.bin'}{os.pathsep}{os.environ['PATH']}"
    program = outside_program("Azurite", shutil.which("azurite-blob", path=places))
    with subprocess.Popen(
        [program, *OPTIONS.split(), "--silent"],
        cwd=tmp_path_factory.mktemp("azurite"),
        env=os.environ | {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{ACCOUNT_KEY}"},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        started = next(line for line in server.stdout if "listens on" in line)
        threading.Thread(target=server.stdout.read, daemon=True).start()
        yield int(re.search(r":(\d+)", started)[1])
        server.kill()


class AzureContainer(Bucket):
    scheme = "abfss"
    secrets = (ACCOUNT_KEY,)

    def __init__(self, port):
        super().__init__()
        self.root = f"abfss://{self.name}@{ACCOUNT}.dfs.core.windows.net"
        self.tokens = set()
        self._port = port
        key = {"account_name": ACCOUNT, "account_key": ACCOUNT_KEY}
        self.client = ContainerClient(f"http://127.0.0.1:{port}/{ACCOUNT}", self.name, key)
        self.client.create_container()

    @property
    def endpoint(self):
        return f"{self.relay.url}/{ACCOUNT}"

    def put(self, key, content=b"", **options):
        def as_it_is(sent):
            above, name = sent.http_request.url.split(f"/{self.name}/")
            sent.http_request.url = f"{above}/{self.name}/{name.replace('/', '%2F')}"

        self.client.upload_blob(key, content, overwrite=True, raw_request_hook=as_it_is, **options)

    def environment(self):
        return {
            "AZURE_STORAGE_SERVICE_ENDPOINT": self.endpoint,
            "AZURE_STORAGE_ACCOUNT": ACCOUNT,
            "AZURE_STORAGE_KEY": ACCOUNT_KEY,
        }

    def make_public(self):
        self.client.set_container_access_policy({}, public_access="container")

    def sas_token(self, expiry="2999-01-01T00:00:00Z"):
        return generate_container_sas(ACCOUNT, self.name, ACCOUNT_KEY, permission="rl", expiry=expiry)

    def error(self, status, code):
        return status, {"x-ms-error-code": code}, b""

    def answer(self, sent):
        kind, _, token = (sent.headers["Authorization"] or "").partition(" ")
        if kind == "Bearer":  # Azurite takes these only from Microsoft's own issuers.
            if token not in self.tokens:
                return self.error(401, "InvalidAuthenticationInfo")
            del sent.headers["Authorization"]
            sent = sent._replace(target=sent.target + "?&"["?" in sent.target] + self.sas_token())
        return forward(sent, self._port)


@pytest.fixture
def container(azurite, monkeypatch):
    yield from AzureContainer(azurite).serving(monkeypatch)
