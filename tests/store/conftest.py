import json
from concurrent.futures import Future

import pytest

from catalog_gui.cli.output import follow
from catalog_gui.workspace.workspace import Workspace


@pytest.fixture
def catalog(tmp_path):
    return tmp_path / "lake.catalog"


@pytest.fixture
def record(scan, catalog):
    """Scans the lake into the catalog, and returns the datasets by name."""

    def record(*options, **source):
        found = scan("--catalog", catalog, *options, **source)
        return {dataset["name"]: dataset for dataset in found["datasets"]}

    return record


@pytest.fixture
def ask(run, catalog):
    """Runs a command on the catalog that must succeed, and returns its JSON."""

    def ask(command, *arguments):
        status, output, errors = run(command, catalog, "--json", *arguments)
        assert status == 0, errors
        return json.loads(output)

    return ask


@pytest.fixture
def changes(ask):
    def changes(*options):
        found = ask("diff", *options)["changes"]
        return {(change["dataset"], change["kind"], change["field"], change["breaking"]) for change in found}

    return changes


@pytest.fixture
def annotate(run, catalog):
    def annotate(*arguments):
        status, _, errors = run("annotate", catalog, *arguments)
        assert status == 0, errors

    return annotate


@pytest.fixture
def reopen(catalog):
    return lambda: Workspace.open(str(catalog))


@pytest.fixture
def workspace(shop, lake, catalog):
    workspace = Workspace.open(str(lake), catalog_file=catalog)
    follow(workspace.scan())
    return workspace


@pytest.fixture
def shop(write):
    """Two daily series, of three files and of two, and a lone file."""
    for day in (1, 2, 3):
        write(f"sales/orders/orders_2025-01-0{day}.csv", f"id,city,total\n{day},Oslo,{day}.5\n")
    for day in (1, 2):
        write(f"sales/returns/returns_2025-01-0{day}.csv", f"id,reason\n{day},late\n")
    write("hr/staff.csv", "staff_id,name,age\n1,Ada,36\n")


@pytest.fixture
def without_workers(monkeypatch):
    """Reads files in the test's own process, for tests of many scans."""

    class Pool:
        workers = 1

        def submit(self, task, seconds):
            future = Future()
            future.set_result(task())
            return future

        def stop(self):
            pass

    monkeypatch.setattr("catalog_gui.scanning.pool.ProcessPool", lambda *_: Pool())
