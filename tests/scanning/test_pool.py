import multiprocessing
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil

from catalog_gui.model.settings import Settings
from catalog_gui.scanning import dispatch
from catalog_gui.scanning.scan import read_root
from catalog_gui.sources.local import LocalSource
from catalog_gui.workspace.error_log import error_log_file, keep_error_log
from tests.scanning.faulty_source import BuggySource, FaultySource, finish

ORDERS = "id,city\n1,Oslo\n2,Lima\n"


def failures(inventory):
    return {each.entry.path: each.failure.reason for each in inventory.readings if each.failure}


def test_only_the_file_that_kills_its_worker_is_unassigned(write, lake):
    for name in ("a", "b", "crash", "d", "e"):
        write(f"{name}.csv", ORDERS)

    inventory = finish(read_root(FaultySource(str(lake)), Settings()))

    assert len(inventory.readings) == 5
    assert failures(inventory) == {"crash.csv": "it crashed the process that read it"}


def test_workers_that_are_killed_as_they_start_cost_no_file(write, lake):
    write("slow orders.csv", ORDERS)
    write("slow returns.csv", ORDERS)
    scan = read_root(FaultySource(str(lake)), Settings())
    while not (workers := multiprocessing.active_children()):
        next(scan)
    workers[0].kill()

    assert [len(reading.tables) for reading in finish(scan).readings] == [1, 1]


def test_a_file_that_hangs_is_named_and_a_slow_share_is_not(write, lake, monkeypatch):
    monkeypatch.setattr(dispatch, "SECONDS_FOR_A_CHUNK", 1)
    monkeypatch.setattr(dispatch, "SECONDS_FOR_ONE_FILE", 5)
    for name in ("hang", "slow1", "slow2", "slow3", "slow4"):
        write(f"{name}.csv", ORDERS)

    inventory = finish(read_root(FaultySource(str(lake)), Settings(jobs=2)))

    assert failures(inventory) == {"hang.csv": "reading it took longer than the time limit of 5 s"}


def test_cancelling_stops_the_workers_and_hands_over_what_was_read(write, lake):
    write("hang.csv", ORDERS)
    write("_SUCCESS")
    partial = []
    scan = read_root(FaultySource(str(lake)), Settings(), on_partial=partial.append)
    while not multiprocessing.active_children():
        next(scan)

    scan.close()

    assert not multiprocessing.active_children()
    assert [each.entry.path for each in partial[-1].readings] == ["_SUCCESS"]


def test_all_other_files_show_before_a_large_workbook_is_read(write, lake):
    write("a hang.xlsx", bytes(2**21))
    for number in range(17):
        write(f"orders {number}{' slow' * (number == 16)}.csv", ORDERS)
    partial, deadline = [], time.monotonic() + 60

    with closing(read_root(FaultySource(str(lake)), Settings(jobs=1), on_partial=partial.append)) as scan:
        while not partial or len(partial[-1].readings) < 17:
            assert time.monotonic() < deadline
            next(scan)

    assert all(reading.tables for reading in partial[-1].readings)


def test_workers_end_when_their_parent_is_killed(write, lake):
    write("hang.csv", ORDERS)
    program = (
        "from tests.scanning.test_pool import *; "
        f"finish(read_root(FaultySource({str(lake)!r}), Settings(jobs=2)))"
    )
    parent = subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[2])
    while len(workers := psutil.Process(parent.pid).children()) < 2:
        time.sleep(0.05)

    parent.kill()
    parent.wait()

    _, alive = psutil.wait_procs(workers, timeout=10)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []


def test_the_result_does_not_depend_on_the_number_of_workers(run, scan, lake):
    assert run("sample", lake)[0] == 0

    one = scan("--jobs", 1)

    assert len(one["datasets"]) > 7
    assert scan("--jobs", 3) == one


def test_no_file_is_lost_when_workers_make_way_for_fresh_ones(write, lake, monkeypatch):
    monkeypatch.setattr(dispatch, "_CHUNKS_IN_A_WORKERS_LIFE", 1)
    for number in range(60):
        write(f"orders {number}.csv", ORDERS)

    inventory = finish(read_root(FaultySource(str(lake)), Settings(jobs=1)))

    assert [bool(reading.tables) for reading in inventory.readings] == [True] * 60


def test_our_own_fault_is_logged_without_a_cell_and_tried_again(write, lake):
    write("bug.csv", "name,born\nRosalind,1920\n")
    write("orders.csv", "id,city\n1,Oslo\n")
    keep_error_log()

    first = finish(read_root(BuggySource(str(lake)), Settings()))
    second = finish(read_root(LocalSource(str(lake)), Settings(), first))

    assert "a fault in Catalog Explorer (KeyError)" in first.readings[0].failure.reason
    log = error_log_file().read_text()
    assert ("faulty_source.py" in log, "KeyError" in log, "Rosalind" in log) == (True, True, False)
    assert [len(each.tables) for each in (*first.readings, *second.readings)] == [0, 1, 1, 1]
