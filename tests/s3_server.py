"""A real S3 server on loopback, behind a layer that records requests and can refuse them as AWS would."""

import logging
import threading
import uuid
from urllib.parse import unquote

import boto3
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

ACCESS_KEY, SECRET_KEY = "DUMMYACCESSKEY", "dummy-secret-key"


class Bucket:
    def __init__(self, server):
        self.name = f"lake-{uuid.uuid4().hex[:8]}"
        self.root = f"s3://{self.name}"
        self.endpoint = f"http://127.0.0.1:{server.server_port}"
        self.requests = []
        self.refusals = []
        self.client = boto3.client(
            "s3",
            endpoint_url=self.endpoint,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            region_name="us-east-1",
        )

    def put(self, key, content=b"", **options):
        self.client.put_object(Bucket=self.name, Key=key, Body=content, **options)

    def upload(self, folder, prefix=""):
        for file in folder.rglob("*"):
            if file.is_file():
                self.put(prefix + file.relative_to(folder).as_posix(), file.read_bytes())

    def refuse(self, words, status, code, times=10**9):
        """Answers with an error to requests whose address holds these words."""
        self.refusals.append([words, status, code, times])

    def answer(self, s3, environ, start_response):
        address = unquote(f"{environ['PATH_INFO']}?{environ['QUERY_STRING']}")
        self.requests.append((environ["REQUEST_METHOD"], address, environ.get("HTTP_RANGE")))
        if f"Credential={ACCESS_KEY}/" not in environ.get("HTTP_AUTHORIZATION", ""):
            return error_page(start_response, 403, "InvalidAccessKeyId")
        for refusal in self.refusals:
            if refusal[0] in address and refusal[3] > 0:
                refusal[3] -= 1
                return error_page(start_response, *refusal[1:3])
        return s3(environ, start_response)


def error_page(start_response, status, code):
    start_response(f"{status} Error", [("Content-Type", "application/xml")])
    return [f"<Error><Code>{code}</Code><Message>No.</Message></Error>".encode()]


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    s3 = DomainDispatcherApplication(create_backend_app)
    server = make_server("127.0.0.1", 0, lambda *request: bucket.answer(s3, *request), threaded=True)
    bucket = Bucket(server)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("AWS_ENDPOINT_URL", bucket.endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY)
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws-config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws-credentials"))
    bucket.client.create_bucket(Bucket=bucket.name)
    yield bucket
    server.shutdown()
    thread.join()
    server.server_close()
