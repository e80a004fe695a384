import socket

import pytest
from distributed import LocalCluster

from catalog_gui.model.settings import Settings
from catalog_gui.scanning import cluster as cluster_module
from catalog_gui.scanning.scan import read_root
from catalog_gui.sources.local import LocalSource
from tests.scanning.faulty_source import FaultySource, finish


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
