"""Google's JSON API on loopback. The relay adds what the emulator lacks: sign-in, pages and two headers."""

import functools
import json
import logging
import threading
from datetime import datetime
from email.utils import format_datetime
from http.server import HTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
import trustme
from gcp_storage_emulator.server import RequestHandler
from gcp_storage_emulator.storage import Storage
from google.auth.credentials import AnonymousCredentials
from google.cloud.storage import Client

from tests.relay import Bucket, forward


@functools.cache
def emulator():
    """Its port and its contents."""
    logging.getLogger("gcp_storage_emulator").setLevel(logging.CRITICAL)
    storage = Storage(use_memory_fs=True)
    server = HTTPServer(("127.0.0.1", 0), functools.partial(RequestHandler, storage))
    server.socket.listen(256)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port, storage


@functools.cache
def private_key():
    return trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.bytes().decode()


class GoogleBucket(Bucket):
    scheme = "gs"

    def __init__(self, key_file):
        super().__init__()
        self.root = f"gs://{self.name}"
        self.token = "dummy-google-token"
        self.secrets = (self.token, private_key().splitlines()[1])
        self.key_file = key_file
        self._is_public = False
        self._port, self._storage = emulator()
        self.emulator_url = f"http://127.0.0.1:{self._port}"
        client = Client("alder", AnonymousCredentials(), client_options={"api_endpoint": self.emulator_url})
        client._bucket_metadata_cache = None
        self._bucket = client.create_bucket(self.name)

    def put(self, key, content=b""):
        self._bucket.blob(key).upload_from_string(content, "application/octet-stream")

    def environment(self):
        key = {
            "type": "service_account",
            "project_id": "alder",
            "client_email": "steward@alder.invalid",
            "private_key": private_key(),
            "token_uri": f"{self.endpoint}/token",
        }
        self.key_file.write_text(json.dumps(key))
        return {"STORAGE_EMULATOR_HOST": self.endpoint, "GOOGLE_APPLICATION_CREDENTIALS": str(self.key_file)}

    def make_public(self):
        self._is_public = True

    def error(self, status, code):
        return status, {}, json.dumps({"error": {"code": status, "message": code}}).encode()

    def answer(self, sent):
        if sent.target == "/token":
            return 200, {}, json.dumps({"access_token": self.token, "expires_in": 3600}).encode()
        if not self._is_public and sent.headers["Authorization"] != f"Bearer {self.token}":
            return self.error(401, "Invalid Credentials")
        status, headers, body = forward(sent, self._port)
        address = urlsplit(sent.target)
        if status == 206:
            stored = self._storage.get_file_obj(self.name, unquote(address.path.partition("/o/")[2]))
            changed = format_datetime(datetime.fromisoformat(stored["updated"]), usegmt=True)
            headers |= {"x-goog-generation": stored["generation"], "last-modified": changed}
            return (status, headers, body) if body else self.error(416, "Not satisfiable")
        if status == 200 and "maxResults" in address.query:
            return 200, {}, one_page(json.loads(body), dict(parse_qsl(address.query)))
        return status, headers, body


def one_page(listing, query):
    start = int(query.get("pageToken", 0))
    end = start + int(query["maxResults"])
    more = {"nextPageToken": str(end)} if end < len(listing["items"]) else {}
    return json.dumps(listing | {"items": listing["items"][start:end]} | more).encode()


@pytest.fixture
def google_bucket(monkeypatch, tmp_path):
    yield from GoogleBucket(tmp_path / "google-key.json").serving(monkeypatch)
