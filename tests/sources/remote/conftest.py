import pytest
import trustme

from catalog_gui.sources.remote.credentials import held_keys
from tests.azure_server import azurite, container
from tests.google_server import google_bucket
from tests.relay import Server, as_proxy
from tests.s3_server import bucket

__all__ = ["azurite", "bucket", "container", "google_bucket"]


@pytest.fixture(autouse=True)
def brief_patience(monkeypatch):
    monkeypatch.setenv("CATALOG_GUI_NETWORK_WAIT", "0.5")
    yield
    held_keys.clear()


@pytest.fixture(params=["bucket", "container", "google_bucket"])
def store(request):
    """A bucket in each of the three stores."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def authority(tmp_path):
    """A company's own certificate authority, with its certificate in `file`."""
    authority = trustme.CA()
    authority.file = str(tmp_path / "authority.pem")
    authority.cert_pem.write_to_path(authority.file)
    return authority


@pytest.fixture
def server():
    """Starts a server that answers as the given function does."""
    started = []
    yield lambda answer: started.append(Server(answer)) or started[-1]
    for each in started:
        each.close()


@pytest.fixture
def proxy(server, monkeypatch):
    proxy = server(as_proxy)
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    return proxy
