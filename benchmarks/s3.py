"""A scan of a bucket against a bare fetch of each object's first 64 KB, with 20 ms added to each request.

.venv/bin/python -m benchmarks.s3 [LAKE] [--drops]

With --drops, the network fails in the middle of a scan instead: for ten seconds, and then for good.
The server is a read-only S3 endpoint of a few lines, on loopback. A full one in Python answers so few
requests a second that it would be all that is measured.
"""

import argparse
import asyncio
import bisect
import json
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from benchmarks.measuring import PROGRAM, cost_of, report

OBJECTS = 5000
DELAY = 0.02
THREADS = 64


class Outage:
    """The server hangs up for so many seconds, once half of the objects have been read."""

    def __init__(self) -> None:
        self.seconds, self.reads, self.until = (multiprocessing.RawValue(kind) for kind in "did")

    def is_on(self) -> bool:
        if self.seconds.value and not self.until.value and self.reads.value >= OBJECTS // 2:
            self.until.value = time.monotonic() + self.seconds.value
        return time.monotonic() < self.until.value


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


def serve(listener: socket.socket, lake: Path, keys: list[str], outage: Outage) -> None:
    objects = {key: (lake / key).read_bytes() for key in keys}

    def answer(request: str) -> bytes:
        _, target, _ = request.split(" ", 2)
        address, status, headers = urlsplit(target), "200 OK", ""
        if key := unquote(address.path).removeprefix("/lake").removeprefix("/"):
            body = objects[key]
            outage.reads.value += 1
            if wanted := request.lower().partition("range: bytes=")[2].partition("\r")[0]:
                first, last = map(int, wanted.split("-"))
                status, size, body = "206 Partial Content", len(body), body[first : last + 1]
                headers = f"Content-Range: bytes {first}-{first + len(body) - 1}/{size}\r\n"
        else:
            body = listing_page(keys, objects, dict(parse_qsl(address.query)))
        head = f"HTTP/1.1 {status}\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode()
        return head + body

    class Connection(asyncio.Protocol):
        def connection_made(self, transport) -> None:
            self.transport, self.received = transport, b""

        def data_received(self, data: bytes) -> None:
            if outage.is_on():
                self.transport.abort()
                return
            *requests, self.received = (self.received + data).split(b"\r\n\r\n")
            for request in requests:
                loop.call_later(DELAY, self.transport.write, answer(request.decode()))

    loop = asyncio.new_event_loop()
    loop.run_until_complete(loop.create_server(Connection, sock=listener, backlog=1024))
    loop.run_forever()


def bare_fetch() -> None:
    import botocore.config
    import botocore.session

    config = botocore.config.Config(max_pool_connections=THREADS)
    s3 = botocore.session.Session().create_client("s3", config=config)

    def fetch(key: str) -> None:
        s3.get_object(Bucket="lake", Key=key, Range="bytes=0-65535")["Body"].read()

    pages = s3.get_paginator("list_objects_v2").paginate(Bucket="lake")
    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(fetch, [each["Key"] for page in pages for each in page["Contents"] if each["Size"]]))


def start_server(lake: Path, scratch: Path) -> Outage:
    outage = Outage()
    keys = sorted(file.relative_to(lake).as_posix() for file in lake.rglob("*") if file.is_file())[:OBJECTS]
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    multiprocessing.Process(target=serve, args=(listener, lake, keys, outage), daemon=True).start()
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{listener.getsockname()[1]}",
        AWS_ACCESS_KEY_ID="dummy",
        AWS_SECRET_ACCESS_KEY="dummy",
        AWS_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        CATALOG_GUI_HOME=str(scratch),
    )
    return outage


def measure_speed(scratch: Path) -> None:
    from benchmarks.scan import scan_of

    ours = cost_of(scan_of("s3://lake"), str(scratch / "catalog.json"))
    catalog = json.loads((scratch / "catalog.json").read_bytes())
    unread = sum(file["kind"] == "unreadable" for file in catalog["unassigned"])
    found = f"{len(catalog['datasets'])} datasets, {unread} unreadable"
    report(f"Scan of up to {OBJECTS:,} objects ({found})", f"{ours.wall:.2f} s wall, {ours.cpu:.2f} s CPU")
    bare = cost_of((sys.executable, "-c", "import benchmarks.s3 as s3; s3.bare_fetch()"))
    report("Bare fetch with the same client", f"{bare.wall:.2f} s wall, {bare.cpu:.2f} s CPU")
    report("The scan against it", f"{ours.wall / bare.wall:.2f} times", "1.2")


def measure_drops(outage: Outage, scratch: Path) -> None:
    from benchmarks.scan import scan_of

    def scan(seconds_down: float, *options: object) -> tuple[int, list[dict], int]:
        outage.seconds.value, outage.reads.value, outage.until.value = seconds_down, 0, 0
        done = subprocess.run(list(map(str, [*scan_of("s3://lake"), *options])), stdout=subprocess.PIPE)
        return done.returncode, json.loads(done.stdout or "{}").get("datasets"), outage.reads.value

    _, whole, all_reads = scan(0)
    status, datasets, _ = scan(10)
    report("Through a drop of 10 s", f"exit {status}, same catalog: {datasets == whole}", "exit 0, True")
    started = time.monotonic()
    status, _, reads = scan(3600, "--catalog", scratch / "lake.catalog")
    report(f"A lasting drop after {reads:,} reads", f"exit {status} after {time.monotonic() - started:.0f} s")
    _, datasets, reads = scan(0, "--catalog", scratch / "lake.catalog")
    files = [[dataset["files"] for dataset in each] for each in (datasets, whole)]
    report("The next scan", f"{reads:,} of {all_reads:,} reads, whole: {files[0] == files[1]}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("lake", nargs="?", type=Path)
    parser.add_argument("--drops", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        lake = arguments.lake or Path(scratch, "lake")
        if not arguments.lake:
            subprocess.run([*PROGRAM, "sample", lake, "--scale", "21"], check=True)
        outage = start_server(lake, Path(scratch))
        if arguments.drops:
            measure_drops(outage, Path(scratch))
        else:
            measure_speed(Path(scratch))


if __name__ == "__main__":
    main()
