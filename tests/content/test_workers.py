"""The jobs here stand in for a library that crashes or hangs, which no file does in all its versions."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from catalog_gui.cli.output import follow
from catalog_gui.content import jobs
from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.pager import Pager
from catalog_gui.model.progress import Progress
from catalog_gui.sources.local import LocalSource
from catalog_gui.workspace.contents import rows
from catalog_gui.workspace.roots import OpenRoot
from catalog_gui.workspace.workspace import Workspace


def crash():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))  # Windows has only the second.


def hang():
    ctypes.PyDLL(None).sleep(600)  # It keeps the interpreter's lock.


def slip():
    raise KeyError("a cell's value")


class Treacherous(LocalSource):
    """In a worker, opening the second part calls `mishap`."""

    def __init__(self, root, mishap):
        super().__init__(root)
        self.mishap = mishap

    def open(self, entry):
        if "part-1" in entry.path:
            Path(self.root).with_name("worker").write_text(str(os.getpid()))
            self.mishap()
        return super().open(entry)


@pytest.fixture
def feed(write, lake, run, tmp_path, monkeypatch):
    """Makes a catalog whose second file has a mishap."""
    for part in range(3):
        write(f"feed/part-{part}.csv", "id,city\n" + "".join(f"{part * 600 + n},Bern\n" for n in range(600)))
    assert run("scan", lake, "--catalog", tmp_path / "lake.catalog")[0] == 0

    def feed(mishap):
        monkeypatch.setattr(OpenRoot, "source", Treacherous(str(lake), mishap))
        return tmp_path / "lake.catalog"

    return feed


def worker_in(folder):
    with suppress(FileNotFoundError, ValueError):
        return int((folder / "worker").read_text())


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("mishap", "cause"), [(crash, "crashes its reader"), (hang, "makes no headway")])
def test_a_file_that_ends_its_reader_is_named_and_the_others_are_profiled(
    feed, run, monkeypatch, mishap, cause
):
    monkeypatch.setattr("catalog_gui.content.workers.outside.SECONDS_OF_A_HANG", 2)

    status, output, errors = run("profile", feed(mishap), "feed")

    assert (status, output.splitlines()[-1]) == (0, "Incomplete: 1,200 rows from 2 of 3 files.")
    assert errors.startswith("feed/part-1.csv can't be read")
    assert cause in errors


def test_a_file_that_crashes_its_reader_stops_an_extract(feed, run, tmp_path):
    status, _, errors = run("extract", feed(crash), "feed", tmp_path / "out.csv")

    assert (status, (tmp_path / "out.csv").exists()) == (1, False)
    assert "feed/part-1.csv can't be read: it crashes its reader" in errors


def test_a_document_that_crashes_its_reader_stops_no_study(feed, write, lake, run, tmp_path):
    write("README.md", "- id: Given at the gate\n- city: Where it was sold\n")
    write("part-1.md", "- id: Never read\n")
    run("scan", tmp_path / "lake.catalog")

    status, output, _ = run("study", feed(crash), "--json")

    assert (status, "Given at the gate" in output) == (0, True)


def test_a_preview_goes_on_past_a_crash_and_repeats_no_row(feed):
    workspace = Workspace.open(str(feed(crash)))
    with closing(Pager(rows.preview_request(workspace, workspace.dataset_named("feed")))) as pager:
        loaded = follow(pager.up_to(1))
        while not loaded.complete:
            loaded = follow(pager.up_to(len(loaded.grid.pages) + 1))

    ids = [int(loaded.grid.text(row, 0)) for row in range(len(loaded.grid))]
    assert ids == [*range(600), *range(1200, 1800)]
    assert [file.path for file in loaded.account.unread] == ["feed/part-1.csv"]


def test_a_readers_own_fault_is_logged_without_its_words(feed, run):
    _, _, errors = run("profile", feed(slip), "feed")

    log = Path(os.environ["CATALOG_GUI_HOME"], "errors.log").read_text()
    assert "feed/part-1.csv can't be read: a fault in Catalog Explorer (KeyError)" in errors
    assert "in slip" in log
    assert "KeyError: " not in log


def test_cancelling_ends_a_reader_that_hangs_and_leaves_no_file(feed, tmp_path):
    workspace = Workspace.open(str(feed(hang)))
    (out := tmp_path / "exports").mkdir()

    with closing(rows.extract(workspace, workspace.dataset_named("feed"), out / "out.csv")) as work:
        while not worker_in(tmp_path):
            next(work)

    assert has_ended(worker_in(tmp_path))
    assert not list(out.iterdir())


def own_process():
    yield Progress("Working")
    return os.getpid()


def test_a_worker_serves_again_after_a_preview_is_closed(feed):
    workspace = Workspace.open(str(feed(int)))
    first = follow(WORKERS.run(own_process))

    with closing(
        WORKERS.stream(partial(jobs.pages, rows.preview_request(workspace, workspace.dataset_named("feed"))))
    ) as pages:
        next(step for step in pages if not isinstance(step, Progress))

    assert follow(WORKERS.run(own_process)) == first != os.getpid()


EXTRACT_THAT_HANGS = """
import os, sys
from catalog_gui.__main__ import main
from catalog_gui.workspace.roots import OpenRoot
from tests.content.test_workers import Treacherous, hang
OpenRoot.source = Treacherous(sys.argv[1], hang)
if sys.argv[2] == "a share":
    os.O_TMPFILE = 0
main(sys.argv[3:])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it takes Linux's nameless files away")
@pytest.mark.parametrize(("disk", "kill"), [("local", 9), ("a share", 15), ("a share", 9)])
def test_a_killed_extract_leaves_no_worker_and_no_rows(feed, lake, run, tmp_path, disk, kill):
    catalog, out = feed(int), tmp_path / "exports"
    out.mkdir()
    command = [
        sys.executable,
        "-c",
        EXTRACT_THAT_HANGS,
        lake,
        disk,
        "extract",
        catalog,
        "feed",
        out / "out.csv",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=Path(__file__).parents[2]) as extract:
        while not (worker := worker_in(tmp_path)):
            assert extract.poll() is None
            time.sleep(0.02)
        assert len(list(out.iterdir())) == (disk == "a share")
        extract.send_signal(kill)
    deadline = time.monotonic() + 20
    while not has_ended(worker):
        assert time.monotonic() < deadline
        time.sleep(0.02)

    if (disk, kill) == ("a share", 9):
        assert run("export", catalog, tmp_path / "elsewhere.json")[0] == 0
    assert not list(out.iterdir())
