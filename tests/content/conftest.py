import pytest

from catalog_gui.content.jobs import WORKERS


@pytest.fixture
def in_this_process(monkeypatch):
    """For a test that shrinks a limit, or steps into a read, which it can't do in a worker."""
    monkeypatch.setattr(WORKERS, "run", lambda job, start=None: job())
