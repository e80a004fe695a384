"""The program on systems that differ from the developer's."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime

import pyarrow as pa
import pytest
from pyarrow import orc

from catalog_gui.cli.app import COMMANDS
from catalog_gui.exports.targets import TARGETS
from catalog_gui.workspace.error_log import error_log_file
from tests.no_console import run_without_streams

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this")
# Workers import this script too, so the filter holds in them.
EACH_CALL = """
import json, sys, warnings
from pathlib import Path
from catalog_gui.__main__ import main

warnings.filterwarnings("error", category=EncodingWarning, module="catalog_gui")
if __name__ == "__main__":
    statuses = [main(call) for call in json.loads(Path("calls.json").read_bytes())]
    Path("statuses.json").write_bytes(json.dumps(statuses).encode())
"""


@pytest.fixture
def every_command(write, tmp_path):
    """Gives a function that has `launch` start one process, which runs each command."""
    write("東京/städte.csv", "id,町\n" + "".join(f"{n},Genève {n}\n" for n in range(30)))
    write("orders.csv", "order_id,town_id\n" + "".join(f"{n},{n % 30}\n" for n in range(60)))
    write("../more/staff.csv", "id,name\n1,Ada\n")
    write("../settings.toml", 'database = "données"\n')
    catalog = "lake.catalog"
    calls = [
        (0, "scan", "lake", "--catalog", catalog, "--jobs", "2", "--settings", "settings.toml"),
        (0, "scan", "lake", "--catalog", "other.catalog", "--json"),
        (0, "annotate", catalog, "orders", "--owner", "Zoë 山田"),
        (0, "check", catalog),
        (0, "study", catalog, "--cleanup", "cleanup.csv", "--register", "register.csv"),
        *((0, command, catalog) for command in ("roots", "diff", "history", "questions", "joins")),
        (0, "search", catalog, "町"),
        (0, "key", catalog, "orders", "confirm", "order_id"),
        (0, "join", catalog, "orders", "städte", "confirm", "--on", "town_id=id"),
        (0, "profile", catalog, "städte"),
        (0, "extract", catalog, "städte", "towns.csv"),
        (0, "query", catalog, 'SELECT * FROM "städte"'),
        *((0, "export", catalog, each.file_name.format("out"), "--format", each.name) for each in TARGETS),
        (0, "import-notes", catalog, "out.xlsx"),
        (0, "merge", catalog, "other.catalog"),
        (0, "add-root", catalog, "more"),
        (0, "remove-root", catalog, "more"),
        (0, "match", ".*"),
        (0, "sample", "sample"),
        (2, "suggest"),  # It is given no paths.
        (1, "answer", catalog, "none", "yes"),
    ]
    assert {call[1] for call in calls} == set(COMMANDS)

    def run(launch):
        (tmp_path / "calls.json").write_bytes(json.dumps([call[1:] for call in calls]).encode())
        (tmp_path / "each_call.py").write_bytes(EACH_CALL.encode())
        assert launch([sys.executable, "-X", "warn_default_encoding", "each_call.py"], cwd=tmp_path) == 0
        assert not error_log_file().exists(), error_log_file().read_text("utf-8")
        statuses = json.loads((tmp_path / "statuses.json").read_bytes())
        assert [(status, *call[1:]) for status, call in zip(statuses, calls, strict=True)] == calls
        assert "Genève 7" in (tmp_path / "towns.csv").read_text("utf-8")
        assert "Zoë 山田" in (tmp_path / "out.odcs.yaml").read_text("utf-8")

    return run


def test_every_command_works_without_a_console(every_command):
    every_command(run_without_streams)


def test_every_command_works_where_the_locale_is_not_utf_8(every_command):
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    every_command(
        lambda command, cwd: subprocess.call(command, cwd=cwd, env=ascii_only, stdin=subprocess.DEVNULL)
    )


def test_a_scheduled_check_without_a_console_still_tells_its_result(run, write, lake, tmp_path):
    write("staff.csv", "id,name\n1,Ada\n")
    run("scan", lake, "--catalog", tmp_path / "lake.catalog")
    write("staff.csv", "id,name\n")

    assert run_without_streams([sys.executable, "-m", "catalog_gui", "check", tmp_path / "lake.catalog"]) == 3


def printed_by(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments], encoding="utf-8").split()


@linux_only
@pytest.mark.parametrize(("version", "is_taken"), [("6.0.99", True), ("6.0.10", False)])
def test_condas_cpp_runtime_is_taken_where_it_is_newer_than_the_systems(tmp_path, version, is_taken):
    code = """
import sys
sys.base_prefix = sys.argv[1]
import catalog_gui, pyarrow
print(*{line.split()[-1] for line in open("/proc/self/maps", encoding="utf-8") if "libstdc++" in line})
"""
    (systems,) = printed_by(code, tmp_path)
    for folder in ("conda-meta", "lib"):
        (tmp_path / folder).mkdir()
    condas = shutil.copy(systems, tmp_path / "lib" / f"libstdc++.so.{version}")

    assert printed_by(code, tmp_path) == [str(condas) if is_taken else systems]


def test_orc_gets_time_zones_on_a_system_that_has_none(lake, monkeypatch):
    orc.write_table(pa.table({"at": [datetime(2025, 1, 2, 3)]}), lake / "times.orc")
    monkeypatch.delenv("TZDIR", raising=False)
    code = """
import os, sys
os.path.isdir = lambda path, real=os.path.isdir: path != "/usr/share/zoneinfo" and real(path)
import catalog_gui, pyarrow.orc
print(pyarrow.orc.read_table(sys.argv[1])[0][0].as_py().hour, os.path.isfile(os.environ["TZDIR"] + "/GMT"))
"""
    assert printed_by(code, lake / "times.orc") == ["3", "True"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such limit")
def test_a_low_limit_on_open_files_is_raised():
    code = "import os, catalog_gui; print(len([os.dup(1) for _ in range(600)]))"
    command = ["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", sys.executable, "-c", code]
    assert subprocess.check_output(command) == b"600\n"


def test_an_output_that_another_program_holds_open_is_left_whole(run, write, lake, tmp_path, monkeypatch):
    write("staff.csv", "id,name\n1,Ada\n")
    (out := tmp_path / "out.xlsx").write_bytes(b"open in Excel")

    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", refuse)
    status, _, errors = run("export", lake, out)

    assert (status, "close it" in errors, out.read_bytes()) == (1, True, b"open in Excel")
    assert sorted(os.listdir(tmp_path)) == ["lake", "out.xlsx"]
