"""A scan of a bucket against a bare fetch of each object's first 64 KB, with 20 ms added to each request.

.venv/bin/python -m benchmarks.s3 [LAKE]

The server is a read-only S3 endpoint of a few lines, on loopback. A full one in Python answers so few
requests a second that it would be all that is measured.
"""

import asyncio
import bisect
import json
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from benchmarks.measuring import cost_of, report

OBJECTS = 5000
DELAY = 0.02
THREADS = 64


def listing_page(keys: list[str], objects: dict[str, bytes], query: dict[str, str]) -> bytes:
    prefix, rows = query.get("prefix", ""), []
    at = int(query.get("continuation-token") or bisect.bisect_left(keys, prefix))
    while (more := at < len(keys) and keys[at].startswith(prefix)) and len(rows) < 1000:
        name, slash, _ = keys[at][len(prefix) :].partition("/")
        if slash and "delimiter" in query:
            rows.append(f"<CommonPrefixes><Prefix>{escape(prefix + name)}/</Prefix></CommonPrefixes>")
            at = bisect.bisect_left(keys, f"{prefix}{name}0")  # "0" follows "/".
        else:
            rows.append(
                f"<Contents><Key>{escape(keys[at])}</Key><Size>{len(objects[keys[at]])}</Size>"
                "<LastModified>2025-01-01T00:00:00.000Z</LastModified></Contents>"
            )
            at += 1
    rest = f"<IsTruncated>true</IsTruncated><NextContinuationToken>{at}</NextContinuationToken>" * more
    return f"<ListBucketResult>{rest}{''.join(rows)}</ListBucketResult>".encode()


def serve(listener: socket.socket, lake: Path, keys: list[str]) -> None:
    objects = {key: (lake / key).read_bytes() for key in keys}

    def answer(request: str) -> bytes:
        method, target, _ = request.split(" ", 2)
        address, status, headers = urlsplit(target), "200 OK", ""
        if key := unquote(address.path).removeprefix("/lake").removeprefix("/"):
            body = objects[key]
            if wanted := request.lower().partition("range: bytes=")[2].partition("\r")[0]:
                first, last = map(int, wanted.split("-"))
                status, size, body = "206 Partial Content", len(body), body[first : last + 1]
                headers = f"Content-Range: bytes {first}-{first + len(body) - 1}/{size}\r\n"
        else:
            body = listing_page(keys, objects, dict(parse_qsl(address.query)))
        head = f"HTTP/1.1 {status}\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode()
        return head if method == "HEAD" else head + body

    class Connection(asyncio.Protocol):
        def connection_made(self, transport) -> None:
            self.transport, self.received = transport, b""

        def data_received(self, data: bytes) -> None:
            *requests, self.received = (self.received + data).split(b"\r\n\r\n")
            for request in requests:
                loop.call_later(DELAY, self.transport.write, answer(request.decode()))

    loop = asyncio.new_event_loop()
    loop.run_until_complete(loop.create_server(Connection, sock=listener, backlog=1024))
    loop.run_forever()


def fetch_with_pyarrow() -> None:
    import pyarrow.fs

    s3 = pyarrow.fs.S3FileSystem(endpoint_override=os.environ["AWS_ENDPOINT_URL"], region="us-east-1")

    def fetch(info) -> None:
        with s3.open_input_file(info.path) as file:
            file.read(65536)

    infos = s3.get_file_info(pyarrow.fs.FileSelector("lake", recursive=True))
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(fetch, [info for info in infos if info.is_file and info.size]))


def fetch_with_boto3() -> None:
    import boto3
    import botocore.config

    s3 = boto3.client("s3", config=botocore.config.Config(max_pool_connections=THREADS))

    def fetch(key: str) -> None:
        s3.get_object(Bucket="lake", Key=key, Range="bytes=0-65535")["Body"].read()

    pages = s3.get_paginator("list_objects_v2").paginate(Bucket="lake")
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(fetch, [each["Key"] for page in pages for each in page["Contents"] if each["Size"]]))


def measure(lake: Path, scratch: Path) -> None:
    from benchmarks.scan import scan_of

    keys = sorted(file.relative_to(lake).as_posix() for file in lake.rglob("*") if file.is_file())[:OBJECTS]
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    multiprocessing.Process(target=serve, args=(listener, lake, keys), daemon=True).start()
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{listener.getsockname()[1]}",
        AWS_ACCESS_KEY_ID="dummy",
        AWS_SECRET_ACCESS_KEY="dummy",
        AWS_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        CATALOG_GUI_HOME=str(scratch),
    )
    ours = cost_of(scan_of("s3://lake"), str(scratch / "catalog.json"))
    catalog = json.loads((scratch / "catalog.json").read_bytes())
    unread = sum(file["kind"] == "unreadable" for file in catalog["unassigned"])
    found = f"{len(catalog['datasets'])} datasets, {unread} unreadable"
    report(f"Scan of {len(keys):,} objects ({found})", f"{ours.wall:.2f} s wall, {ours.cpu:.2f} s CPU")
    for client in ("pyarrow", "boto3"):
        bare = cost_of((sys.executable, "-c", f"import benchmarks.s3 as s3; s3.fetch_with_{client}()")).wall
        report(f"Against a bare fetch with {client} ({bare:.2f} s)", f"{ours.wall / bare:.2f} times", "1.5")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        lake = Path(sys.argv[1]) if sys.argv[1:] else Path(scratch, "lake")
        if not sys.argv[1:]:
            subprocess.run([sys.executable, "-m", "catalog_gui", "sample", lake, "--scale", "21"], check=True)
        measure(lake, Path(scratch))


if __name__ == "__main__":
    main()
