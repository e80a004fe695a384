import json
import multiprocessing
import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the developer's own catalogs, settings or logs."""
    monkeypatch.setenv("CATALOG_GUI_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True, scope="module")
def no_workers_left():
    """Those that read rows wait for the next job, and the tests of a scan would take them for its own."""
    yield
    for worker in multiprocessing.active_children():
        if worker.name == "rows":
            worker.kill()
            worker.join()


@pytest.fixture
def lake(tmp_path):
    folder = tmp_path / "lake"
    folder.mkdir()
    return folder


@pytest.fixture
def write(lake):
    """Writes text or bytes to a path in the lake, making its folders."""

    def write(path, content=""):
        file = lake / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write


@pytest.fixture
def run(capsys):
    """Runs the command line, and returns its exit status, standard output and standard error."""
    from catalog_gui.__main__ import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def scan(run, lake):
    """The JSON of a scan of the lake."""

    def scan(*options, source=lake):
        status, output, errors = run("scan", source, "--json", *options)
        assert status == 0, errors
        return json.loads(output)

    return scan


@pytest.fixture
def outside_program():
    """Passes on the path of a program that a test needs. Where it is absent the test skips, but not in CI."""

    def require(name, path):
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return require
