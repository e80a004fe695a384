import json

import pytest

from tests.checks.feeds import Till


@pytest.fixture
def till(write):
    """Twenty good days, up to yesterday."""
    till = Till(write)
    till.deliver(*range(20, 0, -1))
    return till


@pytest.fixture
def catalog(tmp_path):
    return tmp_path / "lake.catalog"


@pytest.fixture
def record(scan, catalog):
    """Scans the lake into the catalog."""
    return lambda *options: scan("--catalog", catalog, "--jobs", "1", *options)


@pytest.fixture
def check(run, catalog):
    """The failures of a check, whose exit status must agree with them."""

    def check(*options):
        status, output, errors = run("check", catalog, "--json", "--jobs", "1", *options)
        assert status in (0, 3), errors
        failures = json.loads(output)["failures"]
        assert status == (3 if failures else 0)
        return failures

    return check
