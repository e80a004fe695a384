import json
from types import SimpleNamespace

import pytest

from catalog_gui.model.notes import NoteEdit
from catalog_gui.workspace.contents.studying import Study
from catalog_gui.workspace.sample import write_sample
from catalog_gui.workspace.workspace import Workspace
from tests.exports import lakes


def scanned(folder, write_lake, *, studied=False):
    """A lake and its catalog, in which each dataset and its first field have hostile notes."""
    root, file = folder / "lake", folder / "lake.catalog"
    write_lake(root)
    workspace = Workspace.open(str(root), catalog_file=file, overrides={"jobs": 1})
    catalog = lakes.drain(workspace.scan())
    if studied:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CATALOG_GUI_HOME", str(folder / "home"))
            lakes.drain(Study(workspace).run())
    workspace.edit_notes(
        [
            NoteEdit(dataset.id, path, key, value)
            for dataset in catalog.datasets
            for path in ((), (dataset.fields[0].name,))
            for key, value in (("description", lakes.NOTE), ("owner", lakes.OWNER), ("tags", lakes.TAGS))
        ]
    )
    catalog = workspace.catalog
    by_name = {dataset.name: dataset for dataset in catalog.datasets}
    assert len(by_name) == len(catalog.datasets)
    return SimpleNamespace(root=root, file=file, catalog=catalog, datasets=by_name)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return scanned(
        tmp_path_factory.mktemp("sample"), lambda root: lakes.drain(write_sample(root)), studied=True
    )


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    return scanned(tmp_path_factory.mktemp("hostile"), lakes.write_hostile_lake)


@pytest.fixture(scope="session")
def untidy(tmp_path_factory):
    return scanned(tmp_path_factory.mktemp("untidy"), lakes.write_untidy_lake)


@pytest.fixture(params=["sample", "hostile"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def export(run, tmp_path):
    """Runs `export`, and gives the file with the reasons for what was left out, by dataset."""

    def export(source, name, *options):
        path = tmp_path / name
        status, _, errors = run("export", source, path, *options)
        assert status == 0, errors
        lines = [
            line.removeprefix("Left out ") for line in errors.splitlines() if line.startswith("Left out ")
        ]
        return SimpleNamespace(
            path=path,
            errors=errors,
            left_out=dict(line.split(": ", 1) for line in lines),
            text=lambda: path.read_bytes().decode(),
            json=lambda: json.loads(path.read_bytes()),
        )

    return export


@pytest.fixture
def duck():
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        yield connection
