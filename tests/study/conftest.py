import json

import pytest


@pytest.fixture
def catalog(tmp_path):
    return tmp_path / "lake.catalog"


@pytest.fixture
def study(run, scan, catalog):
    """Scans the lake into the catalog, studies it, and gives the catalog's JSON."""

    def study(*options):
        scan("--catalog", catalog)
        status, output, errors = run("study", catalog, "--json", *options)
        assert status == 0, errors
        assert "fault" not in errors
        return json.loads(output)

    return study
