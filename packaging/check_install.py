"""Uses an installed program from outside the checkout, as a steward would. It needs the test extra."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from PySide6.QtGui import QGuiApplication

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from catalog_gui import __version__
from catalog_gui.exports.targets import TARGETS
from catalog_gui.formats.known import FORMATS
from catalog_gui.gui.explorer.places import PLACES
from tests.formats.samples import ROWS, write_sample
from tests.no_console import run_without_streams

SECONDS_FOR_THE_WINDOW = 120
OBJECT = b"id,city\n1,Oslo\n"
CATALOG = "lake.catalog"


class Program:
    """It runs in a folder of its own, with nothing that tells Python where to look or how to decode."""

    def __init__(self, path: str, folder: Path) -> None:
        self.path, self.folder = path, folder
        theirs = ("PYTHON", "AWS_", "AZURE_", "GOOGLE_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
        self.environment["CATALOG_GUI_HOME"] = str(folder / "home")

    def run(self, *arguments: str, status: int = 0, **variables: str) -> subprocess.CompletedProcess[bytes]:
        environment = self.environment | variables
        done = subprocess.run([self.path, *arguments], capture_output=True, cwd=self.folder, env=environment)
        self.require_no_fault()
        assert done.returncode == status, (arguments, done.returncode, done.stderr)
        return done

    def json(self, *arguments: str) -> dict:
        return json.loads(self.run(*arguments, "--json").stdout)

    def require_no_fault(self) -> None:
        log = self.folder / "home" / "errors.log"
        assert not log.exists(), log.read_text(encoding="utf-8")


def check_sample_lake(program: Program) -> int:
    """Gives the number of its datasets."""
    assert program.run("--version").stdout.split()[-1].decode() == __version__
    program.run("sample", "lake")
    catalog = program.json("scan", "lake", "--jobs", "2", "--catalog", CATALOG)
    unreadable = [file for file in catalog["unassigned"] if file["kind"] == "unreadable"]
    assert len(unreadable) == 1, unreadable
    studied = program.json("study", CATALOG)
    assert studied["relationships"], "the study found no join"
    assert any(field["sensitive"] for each in studied["datasets"] for field in each["fields"])
    table = next(each for each in catalog["datasets"] if each["format"] == "parquet")
    counted = program.json("query", CATALOG, f'SELECT count(*) FROM "{table["name"]}"')
    assert counted["rows"] == [[table["row_count"]]], counted
    assert program.json("profile", CATALOG, table["id"])["rows"] == table["row_count"]
    program.run("extract", CATALOG, table["id"], "rows.parquet")
    for target in TARGETS:
        program.run("export", CATALOG, target.file_name.format("out"), "--format", target.name)
    program.run("import-notes", CATALOG, "out.xlsx")
    return len(catalog["datasets"])


def check_formats(program: Program) -> None:
    """Reads the rows of each, and of text in an old encoding under a name that is not ASCII."""
    for name in FORMATS:
        write_sample(program.folder / "formats" / f"in_{name}", name)
    (program.folder / "formats" / "города.csv").write_bytes("id,city\n3,Новосибирск\n".encode("cp1251"))
    datasets = program.json("scan", "formats", "--catalog", "formats.catalog")["datasets"]
    assert sorted(each["format"] for each in datasets) == sorted([*FORMATS, "csv"]), datasets
    query = " UNION ALL ".join(f'SELECT city FROM "{each["id"]}"' for each in datasets)
    cities = [city for (city,) in program.json("query", "formats.catalog", query)["rows"]]
    assert sorted(cities) == sorted([row["city"] for row in ROWS] * len(FORMATS) + ["Новосибирск"]), cities


def check_names(program: Program) -> None:
    """Grouping these takes the lists of countries and of English words, which a bundle may lack."""
    (folder := program.folder / "names").mkdir()
    for number, country in enumerate(("France", "Norway", "Peru", "Turkey", "Japan")):
        (folder / f"sales_{country}.csv").write_bytes(b"year,shop,amount\n2024,7,%d\n" % number)
    (dataset,) = program.json("scan", "names")["datasets"]
    assert dataset["partition_keys"] == ["country"], dataset


def check_schedule(program: Program) -> None:
    """A scheduler gives no locale, and runs the window's own program, which has no console."""
    quiet = shutil.which("Catalog Explorer", path=os.path.dirname(program.path)) or program.path
    bare = {
        name: value for name, value in program.environment.items() if not name.startswith(("LANG", "LC_"))
    }

    def scheduled(*arguments: str) -> int:
        status = run_without_streams([quiet, *arguments], cwd=program.folder, env=bare)
        program.require_no_fault()
        return status

    assert scheduled("scan", "formats.catalog", "--full") == 0
    assert len(program.json("history", "formats.catalog")["scans"]) == 2
    assert program.json("diff", "formats.catalog")["changes"] == []
    assert scheduled("check", CATALOG) == 0
    program.run("sample", "lake", "--bad-day")
    assert scheduled("check", CATALOG) == 3


class OneObject(BaseHTTPRequestHandler):
    """Lists nothing, in a way that all three libraries take, and sends the same rows for any key."""

    def do_GET(self) -> None:
        is_read = "Range" in self.headers or "x-ms-range" in self.headers
        is_json = "/storage/v1/" in self.path
        body = (
            OBJECT if is_read else b"{}" if is_json else b"<EnumerationResults><Blobs/></EnumerationResults>"
        )
        self.send_response_only(206 if is_read else 200)
        self.send_header("Content-Type", "application/json" if is_json else "application/xml")
        self.send_header("Content-Length", str(len(body)))
        if is_read:
            self.send_header("Content-Range", f"bytes 0-{len(OBJECT) - 1}/{len(OBJECT)}")
        self.end_headers()
        self.wfile.write(body)


def check_stores(program: Program, *, has_extras: bool) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), OneObject)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = f"http://127.0.0.1:{server.server_port}"
    variables = {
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
        "CLOUDSDK_CONFIG": str(program.folder),
        "NO_GCE_CHECK": "true",
    }
    for scheme in ("s3", "az", "gs"):
        scan = ("scan", f"{scheme}://lake/orders.csv", "--json")
        if has_extras or scheme == "s3":
            done = program.run(*scan, **variables)
            assert (json.loads(done.stdout)["datasets"][0]["row_count"], done.stderr) == (1, b""), done
        else:
            assert b"-m pip install" in program.run(*scan, status=1, **variables).stderr


def check_window(program: Program, datasets: int, screenshot: str | None) -> None:
    """It scans the sample lake by itself, and then studies it in its workers."""
    recent = program.folder / "home" / "recent.json"
    recent.unlink(missing_ok=True)
    environment = program.environment | {"QT_QPA_PLATFORM": "xcb" if screenshot else "offscreen"}
    window = psutil.Popen([program.path, "lake"], cwd=program.folder, env=environment)

    def shown() -> dict:
        return json.loads(recent.read_bytes())[0]

    def wait_until(it: str, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + SECONDS_FOR_THE_WINDOW
        while not holds():
            time.sleep(2)
            program.require_no_fault()
            assert window.poll() is None, "the window closed"
            assert time.monotonic() < deadline, f"the window never {it}"

    try:
        wait_until("finds the datasets", lambda: recent.exists() and shown()["datasets"] == datasets)
        wait_until("finds a join", lambda: program.json("joins", shown()["file"])["joins"])
        if screenshot:
            press("search --onlyvisible --name Explorer windowfocus")  # No window manager does it.
            press(*(f"key {place.keys.lower()}" for place in PLACES))
            press("key ctrl+f", "type orders", "key Return", *(f"key ctrl+{tab}" for tab in (2, 3, 4)))
            wait_until("lays out the joins", lambda: has_loaded(window, "dot_layout"))
        time.sleep(3)  # For it to draw what it found.
        assert window.poll() is None, "the window closed"
    finally:
        if screenshot:
            QGuiApplication(["", "-platform", "xcb"]).primaryScreen().grabWindow(0).save(screenshot)
        with suppress(psutil.NoSuchProcess):
            window.kill()
        window.wait()
    program.require_no_fault()


def press(*steps: str) -> None:
    for step in steps:
        subprocess.run(["xdotool", *step.split()], check=True)
        time.sleep(1.5)


def has_loaded(window: psutil.Process, library: str) -> bool:
    with suppress(psutil.Error):  # A worker may end meanwhile.
        return any(library in each.path for worker in window.children() for each in worker.memory_maps())
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--no-extras", action="store_true", help="it has no libraries for Azure and Google")
    parser.add_argument(
        "--screenshot", metavar="PNG", help="use the window by its keys, on an X display and with xdotool"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        program = Program(os.path.abspath(given.program), Path(scratch))
        datasets = check_sample_lake(program)
        check_window(program, datasets, given.screenshot)
        check_formats(program)
        check_names(program)
        check_schedule(program)
        check_stores(program, has_extras=not given.no_extras)
    print(f"{program.path} finds {datasets} datasets, reads {len(FORMATS)} formats, and writes every export.")


if __name__ == "__main__":
    main()
