import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ORDERS = "id,city\n1,Oslo\n2,Lima\n"


def modules_after(*arguments):
    program = "import sys; from catalog_gui.__main__ import main; assert main() == 0; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, check=True)
    return set(done.stdout.decode().splitlines()[-1].split())


def test_scan_prints_a_table_and_names_what_it_could_not_read(run, write, lake):
    for day in (1, 2):
        write(f"sales/[red]orders_2025-01-0{day}.csv", ORDERS)
    write("cut.parquet", b"PAR1\0\0\0\0\0\0\0\0\0\0\0\0")

    status, output, errors = run("scan", lake)

    header, row, *rest = output.splitlines()
    assert (status, errors) == (0, "")
    assert header.split() == ["Dataset", "Format", "Files", "Fields", "Rows", "Size", "Period", "Path"]
    assert row.split()[:2] == ["[red]orders", "(sales)"]
    assert row.split()[2:] == ["csv", "2", "2", "4", "44", "bytes", "2025-01-01", "to", "2025-01-02", "sales"]
    assert any(line.startswith("  cut.parquet: ") for line in rest)
    assert rest[-1] == "1 dataset in 2 files. In no dataset: 1 unreadable."


@pytest.mark.skipif(os.name != "posix", reason="needs a terminal, and such a name")
def test_a_terminal_gets_a_progress_bar_and_no_name_can_steer_it(write, lake):
    write("\x1b[2Jorders.csv", ORDERS)
    screen, terminal = os.openpty()

    done = subprocess.run(
        [sys.executable, "-m", "catalog_gui", "scan", lake],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    )

    assert "━" in os.read(screen, 10**6).decode(errors="replace")
    assert b"\\x1b[2Jorders" in done.stdout
    os.close(screen)
    os.close(terminal)


@pytest.mark.skipif(os.name != "posix", reason="needs such a name")
def test_no_name_steers_the_terminal_from_an_error(run, write, lake):
    write("\x1b]0;x\x07orders.csv", ORDERS)

    status, _, errors = run("profile", lake, "xorders")

    assert (status, "\\x1b]0;x" in errors, errors.strip().isprintable()) == (1, True, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scan"], "SOURCE"),
        (["scna", "."], "did you mean scan"),
        (["scan", ".", "--strategy", "best"], "--strategy"),
        (["scan", ".", "--pattern", "a.*"], "NAME=EXPRESSION"),
        (["scan", ".", "--jobs", "0"], "jobs"),
        (["scan", ".", "--date", "2025-13-01"], "2025-13-01"),
        (["scan", ".", "--exclude", "caf\udce9"], "not UTF-8"),
        (["scan", "ftp://bucket"], "ftp://"),
    ],
)
def test_a_wrong_call_gets_one_sentence_and_status_2(run, arguments, cause):
    status, output, errors = run(*arguments)

    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_root_that_is_there_but_out_of_reach_is_not_called_missing(run, tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")

    status, _, errors = run("scan", tmp_path / "loop")

    assert (status, "can't be reached" in errors) == (1, True)


def test_our_own_fault_gets_a_sentence_and_a_log(run, lake, monkeypatch):
    monkeypatch.setattr("catalog_gui.exports.catalog_json.catalog_json", lambda catalog: 1 / 0)

    status, _, errors = run("scan", lake, "--json")

    assert (status, errors.count("\n")) == (1, 1)
    assert "ZeroDivisionError" in Path(errors.split("send the file ")[1].strip()).read_text()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_json_sent_to_a_full_disk_gets_a_sentence_and_status_1(lake):
    with open("/dev/full", "wb") as full:
        command = [sys.executable, "-m", "catalog_gui", "scan", lake, "--json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)

    assert (done.returncode, done.stderr) == (1, "The output can't be written: No space left on device.\n")


def test_commands_import_only_what_they_need(write, lake):
    write("orders.csv", ORDERS)
    heavy = {"PySide6", "pandas", "pyarrow", "rich", "sqlite3"}

    for arguments in (["--help"], ["scan", str(lake), "--json"]):
        modules = modules_after(*arguments)
        assert "click" in modules
        assert not heavy & modules


def test_an_option_that_a_saved_scan_cannot_honour_is_refused(run, scan, write, tmp_path):
    write("secret/pay.csv", ORDERS)
    scan("--catalog", tmp_path / "x.catalog")

    status, _, errors = run("export", tmp_path / "x.catalog", tmp_path / "x.json", "--exclude", "secret/")

    assert (status, (tmp_path / "x.json").exists()) == (2, False)
    assert "catalog-gui scan" in errors


def test_json_written_in_pieces_is_one_evenly_indented_document(write, lake, run, monkeypatch):
    for name in ("orders", "städte", "staff"):
        write(f"{name}.csv", f'id,"{name}\nname"\n1,x\n')
    monkeypatch.setattr("catalog_gui.cli.output._BYTES_WRITTEN_AT_ONCE", 100)

    _, printed, _ = run("scan", lake, "--json")

    assert len(json.loads(printed)["datasets"]) == 3
    assert printed == json.dumps(json.loads(printed), indent=2, ensure_ascii=False) + "\n"
