import io
import json

import pytest


@pytest.fixture
def piped(run, monkeypatch):
    """Runs a command with paths, or with bytes, on its standard input."""

    def piped(paths, *arguments):
        content = paths if isinstance(paths, bytes) else "".join(f"{path}\n" for path in paths).encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        return run(*arguments)

    return piped


@pytest.fixture
def match(piped):
    """The JSON of `match`."""

    def match(expression, paths):
        status, output, errors = piped(paths, "match", "--name", "pattern", "--json", "--", expression)
        assert status == 0, errors
        return json.loads(output)

    return match
