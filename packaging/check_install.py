"""Checks an installed program from outside the checkout: it scans the sample lake and opens the window.

python packaging/check_install.py PROGRAM [--no-extras]

It also reads from a stand-in for each object store, on loopback.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SECONDS_FOR_THE_WINDOW = 90
ROWS = b"id,city\n1,Oslo\n"


class OneObject(BaseHTTPRequestHandler):
    """Lists nothing, in a way that all three libraries take, and sends the same rows for any key."""

    def do_GET(self) -> None:
        is_read = "Range" in self.headers or "x-ms-range" in self.headers
        is_json = "/storage/v1/" in self.path
        body = ROWS if is_read else b"{}" if is_json else b"<EnumerationResults><Blobs/></EnumerationResults>"
        self.send_response_only(206 if is_read else 200)
        self.send_header("Content-Type", "application/json" if is_json else "application/xml")
        self.send_header("Content-Length", str(len(body)))
        if is_read:
            self.send_header("Content-Range", f"bytes 0-{len(ROWS) - 1}/{len(ROWS)}")
        self.end_headers()
        self.wfile.write(body)


def check_stores(program: str, scratch: str, *, has_extras: bool) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), OneObject)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = f"http://127.0.0.1:{server.server_port}"
    theirs = ("AWS_", "AZURE_", "GOOGLE_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(theirs)} | {
        "CATALOG_GUI_HOME": scratch,
        "no_proxy": "*",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AZURE_STORAGE_SERVICE_ENDPOINT": f"{endpoint}/dummy",
        "AZURE_STORAGE_ACCOUNT": "dummy",
        "AZURE_STORAGE_KEY": "ZHVtbXk=",
        "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
        "STORAGE_EMULATOR_HOST": endpoint,
        "CLOUDSDK_CONFIG": scratch,
        "NO_GCE_CHECK": "true",
    }
    for scheme in ("s3", "az", "gs"):
        command = [program, "scan", f"{scheme}://lake/orders.csv", "--json"]
        done = subprocess.run(command, capture_output=True, text=True, cwd=scratch, env=environment)
        if has_extras or scheme == "s3":
            assert (done.returncode, done.stderr) == (0, ""), done.stderr
            assert json.loads(done.stdout)["datasets"][0]["row_count"] == 1, done.stdout
        else:
            assert "-m pip install" in done.stderr, done.stderr


def main() -> None:
    program = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch, "home")
        options = {"cwd": scratch, "env": {"QT_QPA_PLATFORM": "offscreen", **os.environ}}
        options["env"]["CATALOG_GUI_HOME"] = str(home)

        def run(*arguments: str) -> bytes:
            return subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE, **options).stdout

        run("sample", "lake")
        catalog = json.loads(run("scan", "lake", "--json", "--jobs", "2", "--catalog", "lake.catalog"))
        formats = {dataset["format"] for dataset in catalog["datasets"]}
        assert formats >= {"csv", "json", "xml", "parquet", "orc", "avro", "excel", "delta"}, formats
        unreadable = [file for file in catalog["unassigned"] if file["kind"] == "unreadable"]
        assert len(unreadable) == 1, unreadable
        for output in ("catalog.html", "catalog.xlsx"):
            run("export", "lake.catalog", output)
        for dataset in {each["format"]: each["id"] for each in catalog["datasets"]}.values():
            assert json.loads(run("profile", "lake.catalog", dataset, "--json"))["rows"] > 0
        table = next(each["name"] for each in catalog["datasets"] if each["format"] == "parquet")
        counted = json.loads(run("query", "lake.catalog", f'SELECT count(*) FROM "{table}"', "--json"))
        assert counted["rows"][0][0] > 0, counted
        studied = json.loads(run("study", "lake.catalog", "--json"))
        assert studied["relationships"], "the study found no join"
        check_stores(program, scratch, has_extras="--no-extras" not in sys.argv)

        window = subprocess.Popen([program, "lake"], stderr=subprocess.PIPE, **options)
        deadline = time.monotonic() + SECONDS_FOR_THE_WINDOW
        while not (home / "recent.json").exists() and window.poll() is None and time.monotonic() < deadline:
            time.sleep(0.2)
        time.sleep(2)  # For it to draw what it found, icons included.
        is_open = window.poll() is None
        window.kill()
        assert is_open, window.communicate()[1].decode(errors="replace")
        assert not (home / "errors.log").exists(), (home / "errors.log").read_text(encoding="utf-8")
        (recent,) = json.loads((home / "recent.json").read_bytes())
        assert recent["datasets"] == len(catalog["datasets"]), recent
    print(f"{program} finds {len(catalog['datasets'])} datasets, on the command line and in the window.")


if __name__ == "__main__":
    main()
