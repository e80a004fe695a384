import json
import multiprocessing
import os
import runpy
import socket
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

GUARD_FOLDER = Path(__file__).with_name("loopback_only")
runpy.run_path(str(GUARD_FOLDER / "sitecustomize.py"))
CLOUD_VARIABLES = ("AWS_", "AZURE_", "GOOGLE_", "GCE_", "CLOUDSDK_", "STORAGE_EMULATOR", "IDENTITY_", "MSI_")


@pytest.fixture(autouse=True, scope="session")
def no_real_cloud(tmp_path_factory):
    """No library finds the developer's credentials, a real endpoint or a metadata service.

    Gives the file in which any process of the tests notes a connection that would leave this computer.
    """
    folder = tmp_path_factory.mktemp("no-cloud")
    with socket.socket() as deaf, pytest.MonkeyPatch.context() as patch:
        deaf.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{deaf.getsockname()[1]}"
        for name in list(os.environ):
            if name.startswith(CLOUD_VARIABLES) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        for name, value in {
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": f"http://{nowhere}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_REGION": "us-east-1",
            "AWS_CONFIG_FILE": folder / "absent",
            "AWS_SHARED_CREDENTIALS_FILE": folder / "absent",
            "AZURE_TOKEN_CREDENTIALS": "EnvironmentCredential",
            "AZURE_AUTHORITY_HOST": f"https://{nowhere}",
            "AZURE_STORAGE_SERVICE_ENDPOINT": f"http://{nowhere}/dummy",
            "NO_GCE_CHECK": "true",
            "GCE_METADATA_HOST": nowhere,
            "GCE_METADATA_IP": nowhere,
            "CLOUDSDK_CONFIG": folder,
            "STORAGE_EMULATOR_HOST": f"http://{nowhere}",
            # The guard can't see native clients. These are the names that pyarrow's and deltalake's read.
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": f"http://{nowhere}",
            "AWS_METADATA_ENDPOINT": f"http://{nowhere}",
            "AZURE_STORAGE_ENDPOINT": f"http://{nowhere}/dummy",
            "AZURE_MSI_ENDPOINT": f"http://{nowhere}",
            "CLOUD_STORAGE_EMULATOR_ENDPOINT": f"http://{nowhere}",
            "GCE_METADATA_ROOT": nowhere,
            "GOOGLE_BASE_URL": f"http://{nowhere}",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "REFUSED_CONNECTIONS": folder / "refused",
        }.items():
            patch.setenv(name, str(value))
        patch.setenv("PYTHONPATH", str(GUARD_FOLDER), prepend=os.pathsep)
        yield folder / "refused"


@pytest.fixture(autouse=True)
def only_loopback(no_real_cloud):
    """A library may swallow the guard's error, so the test fails here."""
    yield
    if no_real_cloud.exists():
        hosts = no_real_cloud.read_text()
        no_real_cloud.unlink()
        pytest.fail(f"The test tried to reach {hosts}")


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


@pytest.fixture(scope="session")
def outside_program():
    """Passes on the path of a program that a test needs. Where it is absent the test skips, but not in CI."""

    def require(name, path):
        if not path:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return require
