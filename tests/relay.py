"""What stands before a store's server: it records, refuses, drops, speaks TLS, or proxies."""

import http.client
import select
import socket
import ssl
import threading
import time
import uuid
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote, urlsplit


class Sent(NamedTuple):
    method: str
    target: str
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def address(self):
        return unquote(self.target)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = Sent(
            self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))
        )
        status, headers, body = self.server.answer(sent)
        if status is None:
            self.close_connection = True
            return
        self.send_response_only(status)
        for name, value in ({"content-length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = int(headers.get("content-length", 0)) > len(body)

    do_POST = do_PUT = do_HEAD = do_GET

    def do_CONNECT(self):
        self.server.tunnels.append(self.path)
        self.close_connection = True
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


class Server(ThreadingHTTPServer):
    """`answer` gives a status, headers and a body. With no status, the connection is closed."""

    request_queue_size = 256
    block_on_close = False

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.socket.bind(self.server_address)
        self.server_activate()
        self.port = self.socket.getsockname()[1]
        self.answer, self.tunnels, self.tls = answer, [], None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def url(self):
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"

    def use_tls(self, authority):
        self.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self.tls)

    def finish_request(self, request, address):
        with (
            suppress(OSError),
            self.tls.wrap_socket(request, server_side=True) if self.tls else request as ours,
        ):
            super().finish_request(ours, address)

    def close(self):
        self.shutdown()
        self.server_close()


def forward(sent, port):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(sent.method, sent.target, sent.body or None, dict(sent.headers))
        got = connection.getresponse()
        headers = {name.lower(): value for name, value in got.getheaders()}
        for name in ("connection", "transfer-encoding"):
            headers.pop(name, None)
        return got.status, headers, got.read()


def as_proxy(sent):
    """Every name is this computer's."""
    address = urlsplit(sent.target)
    return forward(sent._replace(target=sent.target.partition(address.netloc)[2]), address.port)


class Bucket:
    """A new bucket on a real server. Each store adds `put`, `environment`, `error` and `answer`."""

    def __init__(self):
        self.name = f"lake-{uuid.uuid4().hex[:8]}"
        self.sent = []
        self.before_each = lambda sent: None
        self.relay = Server(self._relay)
        self._refusals = []
        self._drop = None

    @property
    def endpoint(self):
        return self.relay.url

    def serving(self, monkeypatch):
        """For a fixture: the environment leads here until the test ends."""
        self.point_at(monkeypatch)
        yield self
        self.relay.close()

    def point_at(self, monkeypatch):
        for name, value in self.environment().items():
            monkeypatch.setenv(name, value)

    def reads_of(self, words):
        return [each for each in self.sent if words in each.address and is_read(each)]

    def upload(self, folder, prefix=""):
        for file in folder.rglob("*"):
            if file.is_file():
                self.put(prefix + file.relative_to(folder).as_posix(), file.read_bytes())

    def refuse(self, words, status, code="", times=10**9):
        """Answers with an error to requests whose address holds these words. With no status, hangs up."""
        self._refusals.append([words, status, code, times])

    def drop(self, seconds, when):
        """The network goes down in the middle of the answer to the first request for which `when` holds."""
        self._drop = {"seconds": seconds, "when": when}

    def mend(self):
        self._refusals, self._drop = [], None

    def _relay(self, sent):
        drop = self._drop or {}
        if time.monotonic() < drop.get("until", 0):
            return None, {}, b""
        self.sent.append(sent)
        self.before_each(sent)
        for refusal in self._refusals:
            if refusal[0] in sent.address and refusal[3] > 0:
                refusal[3] -= 1
                return self.error(*refusal[1:3])
        status, headers, body = self.answer(sent)
        if drop and "until" not in drop and drop["when"](sent):
            drop["until"] = time.monotonic() + drop["seconds"]
            return status, headers | {"content-length": len(body)}, body[: len(body) // 2]
        return status, headers, body


def is_read(sent):
    return "Range" in sent.headers or "x-ms-range" in sent.headers
