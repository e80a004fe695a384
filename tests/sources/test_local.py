import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from catalog_gui.model.files import FileEntry
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.worker import read_chunk
from catalog_gui.sources.local import LocalSource, is_online_only

ORDERS = "id,city\n1,Oslo\n2,Lima\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or modes")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def reasons(catalog):
    return {file["path"]: file["reason"] for file in catalog["unassigned"]}


def files(catalog):
    return sorted(path for dataset in catalog["datasets"] for path in dataset["files"])


def test_a_missing_root_gets_one_sentence(run, lake):
    status, output, errors = run("scan", lake / "absent", "--json")

    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert "absent does not exist" in errors


def test_one_file_can_be_the_root(scan, write):
    write("sales/other.csv", ORDERS)

    assert files(scan(source=write("sales/orders.csv", ORDERS))) == ["orders.csv"]


@posix_only
def test_links_and_pipes_neither_stop_nor_hang_the_scan(scan, write, lake, tmp_path):
    write("sales/orders.csv", ORDERS)
    write(".git/objects/ab/cdef", "x")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/people.csv").write_text("name,age\nAda,36\n")
    (tmp_path / "elsewhere/back").symlink_to(lake)
    (lake / "mounted").symlink_to(tmp_path / "elsewhere")
    (lake / "mounted again").symlink_to(tmp_path / "elsewhere")
    (lake / "alias").symlink_to("sales")
    (lake / "sales/up").symlink_to("..")
    (lake / "self.csv").symlink_to("self.csv")
    (lake / "broken.csv").symlink_to("gone.csv")
    os.mkfifo(lake / "pipe.csv")

    catalog = scan("--follow-links")

    assert files(catalog) == ["mounted/people.csv", "sales/orders.csv"]
    expected = {
        ".git": "version-control",
        "alias": "another name",
        "broken.csv": "broken link",
        "mounted again": "another name",
        "mounted/back": "another name",
        "pipe.csv": "named pipe",
        "sales/up": "link loop",
        "self.csv": "link loop",
    }
    assert list(reasons(catalog)) == list(expected)
    assert all(words in reasons(catalog)[path] for path, words in expected.items())


@linux_only
def test_a_name_that_is_not_utf8_is_read_saved_and_read_again(scan, run, lake, tmp_path):
    os.mkdir(os.fsencode(lake) + b"/d\xe9p")
    with open(os.fsencode(lake) + b"/d\xe9p/caf\xe9.csv", "w") as file:
        file.write(ORDERS)

    catalog = scan("--catalog", tmp_path / "x.catalog")

    assert files(catalog) == ["d\\xe9p/caf\\xe9.csv"]
    assert run("extract", tmp_path / "x.catalog", catalog["datasets"][0]["id"], tmp_path / "x.csv")[0] == 0
    assert "Lima" in (tmp_path / "x.csv").read_text()


@linux_only
def test_locked_files_and_folders_are_named(write, lake):
    import json

    write("open/orders.csv", ORDERS)
    write("open/locked.csv", ORDERS).chmod(0)
    write("closed/pay.csv", ORDERS).parent.chmod(0)
    # Root reads whatever the modes say, unless it gives that power up.
    limited = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = [*limited, sys.executable, "-m", "catalog_gui", "scan", "--json"]

    whole = subprocess.run([*command, lake], capture_output=True, text=True, check=True)
    closed = subprocess.run([*command, lake / "closed"], capture_output=True, text=True)
    (lake / "closed").chmod(0o700)

    assert files(json.loads(whole.stdout)) == ["open/orders.csv"]
    assert reasons(json.loads(whole.stdout)) == {
        "closed": "the folder can't be listed: permission denied",
        "open/locked.csv": "the file can't be opened: permission denied",
    }
    assert (closed.returncode, closed.stderr) == (1, f"{lake}/closed can't be listed: permission denied.\n")


@posix_only
def test_files_that_vanish_grow_or_become_pipes_after_the_listing(write, lake):
    gone, grown, piped = (write(f"{name}.csv", ORDERS) for name in ("gone", "grown", "piped"))
    source = LocalSource(str(lake))
    entries = sorted((each for each in source.list() if isinstance(each, FileEntry)), key=lambda e: e.path)
    gone.unlink()
    grown.write_text(ORDERS + "3,Quito\n")
    piped.unlink()
    os.mkfifo(piped)

    (vanished, longer, pipe), *_ = read_chunk(source, Settings(), entries, 1)

    assert "no longer there" in vanished.failure.reason
    assert longer.tables[0].row_count == 3
    assert pipe.failure


@pytest.mark.parametrize(
    ("status", "online_only"),
    [
        ({"st_file_attributes": 0x400020}, True),
        ({"st_file_attributes": 0x80020}, False),
        ({"st_flags": 0x40000020}, True),
        ({"st_flags": 0x20}, False),
    ],
)
def test_placeholders_are_known_by_their_attributes(status, online_only):
    assert is_online_only(SimpleNamespace(**status)) is online_only


def test_an_online_only_file_is_listed_but_not_opened(scan, write, monkeypatch):
    write("orders.csv", ORDERS)
    monkeypatch.setattr("catalog_gui.sources.local.is_online_only", lambda status: True)

    assert "online only" in reasons(scan())["orders.csv"]


def test_filters_ignore_case_and_exclude_beats_include(scan, write):
    for path in ("Sales/A.CSV", "Sales/Old/b.csv", "Sales/c.json", "hr/d.csv"):
        write(path, ORDERS)

    catalog = scan("--include", "sales/**/*.csv", "--exclude", "OLD/")

    assert files(catalog) == ["Sales/A.CSV"]
    assert {file["kind"] for file in catalog["unassigned"]} == {"filtered"}


def test_a_plain_path_excludes_that_file_or_folder_alone(scan, write):
    for path in ("a/b.csv", "a/bb.csv", "c/a/b.csv", "d/e/f.csv", "dd/g.csv"):
        write(path, ORDERS)

    assert files(scan("--exclude", "/A/b.csv", "--exclude", "/d")) == ["a/bb.csv", "c/a/b.csv", "dd/g.csv"]
