import socket

import pytest
from distributed import LocalCluster

from catalog_gui.model.settings import Settings
from catalog_gui.scanning import cluster as cluster_module
from catalog_gui.scanning.scan import read_root
from catalog_gui.sources.local import LocalSource
from catalog_gui.workspace.error_log import error_log_file, keep_error_log
from tests.scanning.faulty_source import BuggySource, FaultySource, finish


@pytest.fixture(scope="module")
def scheduler():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def test_a_cluster_gives_the_local_catalog(scheduler, run, scan, lake):
    assert run("sample", lake)[0] == 0

    assert scan("--scheduler", scheduler) == scan()


def test_a_worker_that_is_killed_in_mid_scan_costs_nothing(scheduler, write, lake, tmp_path):
    for number in range(200):
        write(f"{number:03}{'_once' * (number == 120)}.csv", f"id,n{number}\n1,2\n")

    remote = finish(read_root(FaultySource(str(lake)), Settings(scheduler=scheduler)))

    assert (tmp_path / "killed").exists()
    assert remote == finish(read_root(LocalSource(str(lake)), Settings()))


def test_an_absent_scheduler_gets_one_sentence(run, write, lake, monkeypatch):
    monkeypatch.setattr(cluster_module, "_SECONDS_TO_CONNECT", 1)
    write("orders.csv", "id,city\n1,Oslo\n")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"

        assert run("scan", lake, "--scheduler", address) == (
            1,
            "",
            f"No Dask scheduler answers at {address}; check the address.\n",
        )


def test_our_own_fault_is_logged_without_a_cell_and_tried_again(scheduler, write, lake):
    write("bug.csv", "name,born\nRosalind,1920\n")
    write("orders.csv", "id,city\n1,Oslo\n")
    keep_error_log()

    first = finish(read_root(BuggySource(str(lake)), Settings(scheduler=scheduler)))
    second = finish(read_root(LocalSource(str(lake)), Settings(), first))

    assert "a fault in Catalog Explorer (KeyError)" in first.readings[0].failure.reason
    log = error_log_file().read_text()
    assert ("faulty_source.py" in log, "KeyError" in log, "Rosalind" in log) == (True, True, False)
    assert [len(each.tables) for each in (*first.readings, *second.readings)] == [0, 1, 1, 1]
