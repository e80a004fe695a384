"""A real S3 server on loopback, which checks the access key as AWS would."""

import functools
import logging
import re
import threading

import boto3
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from tests.relay import Bucket, forward

ACCESS_KEY, SECRET_KEY = "DUMMYACCESSKEY", "dummy-secret-key"


@functools.cache
def moto():
    """Its port, and a client that goes past the relay."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, DomainDispatcherApplication(create_backend_app), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port, boto3.Session(ACCESS_KEY, SECRET_KEY, region_name="us-east-1").client(
        "s3", endpoint_url=f"http://127.0.0.1:{server.server_port}"
    )


class S3Bucket(Bucket):
    scheme = "s3"
    secrets = (ACCESS_KEY, SECRET_KEY)

    def __init__(self):
        super().__init__()
        self.root = f"s3://{self.name}"
        self.access_keys = {ACCESS_KEY}
        self._port, self.client = moto()
        self.client.create_bucket(Bucket=self.name)

    def put(self, key, content=b"", **options):
        self.client.put_object(Bucket=self.name, Key=key, Body=content, **options)

    def environment(self):
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        }

    def make_public(self):
        self.access_keys.add(None)

    def error(self, status, code):
        return status, {}, f"<Error><Code>{code}</Code><Message>No, {ACCESS_KEY}.</Message></Error>".encode()

    def answer(self, sent):
        signed = re.search("Credential=([^/]+)/", sent.headers["Authorization"] or "")
        if (signed and signed[1]) not in self.access_keys:
            return self.error(403, "InvalidAccessKeyId" if signed else "AccessDenied")
        if not signed:  # moto would go by each object's own permissions.
            sent.headers["Authorization"] = (
                "AWS4-HMAC-SHA256 Credential=PUBLIC/20250101/us-east-1/s3/aws4_request"
            )
        return forward(sent, self._port)


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws-config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws-credentials"))
    yield from S3Bucket().serving(monkeypatch)
