"""Checks an installed program from outside the checkout: it scans the sample lake and opens the window.

python packaging/check_install.py PROGRAM
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECONDS_FOR_THE_WINDOW = 90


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
