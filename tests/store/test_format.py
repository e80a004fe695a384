import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import pytest
from msgspec.structs import replace

from catalog_gui.cli.output import follow
from catalog_gui.model.history import Frequency
from catalog_gui.store.shelves import set_shelf, shelf
from catalog_gui.store.signature import FORMAT_VERSION
from catalog_gui.workspace.user_data import backup_folder
from tests.store.make_fixture import FOLDER, write_lake

# Each format that a release wrote.
RELEASED = sorted(FOLDER.glob("format-*.catalog"))
older_formats = pytest.mark.parametrize("released", RELEASED[:-1], indirect=True, ids=lambda file: file.stem)


@pytest.fixture(autouse=True, params=RELEASED, ids=lambda file: file.stem)
def released(request, catalog):
    shutil.copy(request.param, catalog)
    return catalog.read_bytes()


def test_a_catalog_of_every_release_opens_with_all_that_it_held(reopen, changes):
    workspace = reopen()
    found = workspace.catalog
    assert {dataset.name: dataset.format for dataset in found.datasets} == {
        "cars": "csv",
        "desks": "excel",
        "ledger": "delta",
        "levels": "csv",
        "orders": "csv",
        "pages": "xml",
        "people": "csv",
        "visits": "json",
    }
    orders = workspace.dataset_named("orders")
    assert (orders.description, orders.tags, orders.status) == (
        "One row for each order",
        ("gold", "sales"),
        "confirmed",
    )
    assert (orders.properties, orders.fields[0].type) == ((("retention", "7 years"),), "string")
    assert (orders.members[1].partition, orders.members[1].table.dialect.delimiter) == (
        (("day", "2025-01-02"),),
        ";",
    )
    assert workspace.dataset_named("visits").fields[1].children[0].description == "The visitor"
    assert workspace.dataset_named("desks").owner == "Cy"
    assert {(each.name, each.note.value, each.note.author) for each in found.orphans} == {
        ("people", "In years", "ada"),
        ("legacy", "Bo", "ada"),
    }
    assert {change for change in changes() if change[3]} == {
        ("legacy", "dataset-removed", None, True),
        ("people", "field-removed", "age", True),
    }
    assert len(workspace.history_of(workspace.dataset_named("people")).versions) == 2
    assert (workspace.schedule.frequency, found.addresses) == (Frequency.WEEKLY, "/data/lake")


def test_it_can_be_scanned_again_and_its_datasets_keep_their_ids(reopen, record, lake, changes):
    before = {dataset.name: dataset.id for dataset in reopen().catalog.datasets}
    write_lake(lake)
    after = record()
    assert {name: dataset["id"] for name, dataset in after.items()} == before
    assert after["orders"]["description"] == "One row for each order"
    assert changes() == set()


def version_of(catalog):
    return int.from_bytes(catalog.read_bytes()[60:64])


@older_formats
def test_looking_changes_nothing_and_the_first_write_keeps_a_copy(released, catalog, ask, annotate, reopen):
    assert ask("search", "visitor")["hits"]
    assert (catalog.read_bytes(), backup_folder().exists()) == (released, False)
    before = reopen().catalog

    annotate("cars", "--owner", "Di")
    annotate("cars", "--owner", "")

    assert [copy.read_bytes() for copy in backup_folder().iterdir()] == [released]
    assert (version_of(catalog), reopen().catalog) == (FORMAT_VERSION, before)


@older_formats
def test_nothing_is_upgraded_where_no_copy_can_be_kept(released, catalog, run):
    backup_folder().write_text("in the way")
    status, _, errors = run("annotate", catalog, "cars", "--owner", "Di")
    assert (status, "Can't keep a copy" in errors, catalog.read_bytes()) == (1, True, released)


@older_formats
def test_a_killed_migration_leaves_the_old_catalog(released, catalog, reopen):
    before = reopen().catalog
    code = """
import os, sys
from catalog_gui.__main__ import main
from catalog_gui.store import database

def migrate(connection, version, real=database.migrate):
    real(connection, version)
    if connection.execute("PRAGMA database_list").fetchone()[2].endswith(".catalog"):
        connection.execute("CREATE TABLE filler AS SELECT zeroblob(500000)")  # Forces the changes to disk.
        os._exit(9)

def connect(*arguments, real=database.Database._connect):
    connection = real(*arguments)
    connection.executescript("PRAGMA cache_spill = ON; PRAGMA cache_size = 1")
    return connection

database.migrate, database.Database._connect = migrate, connect
main(sys.argv[1:])
"""
    killed = subprocess.run([sys.executable, "-c", code, "annotate", catalog, "cars", "--owner", "Di"])
    assert (killed.returncode, catalog.read_bytes() == released) == (9, False)
    assert reopen().catalog == before
    assert catalog.read_bytes() == released


def test_a_read_only_catalog_opens(released, catalog, reopen, run, monkeypatch):
    # Permissions would not hold back a test that runs as root.
    connect = sqlite3.connect

    def read_only(path, **options):
        return connect(f"{path.as_uri()}?mode=ro" if path == catalog else path, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    os.chmod(catalog, 0o444)
    assert reopen().dataset_named("orders").tags == ("gold", "sales")
    status, _, errors = run("annotate", catalog, "cars", "--owner", "Di")
    assert (status, "read-only" in errors, catalog.read_bytes()) == (1, True, released)


def test_a_later_releases_kinds_and_settings_are_carried_along(catalog, annotate, reopen, ask, lake):
    annotate("cars", "--owner", "Di")
    later = {
        "strategy": "telepathy",
        "tides": {"high": 3},
        "classifier": [{"name": "runes", "format": "runic"}],
        "dataset": [{"name": "people", "match": ["hr/staff.csv"], "colour": "red"}],
    }
    with closing(sqlite3.connect(catalog)) as connection, connection:
        connection.execute("UPDATE roots SET settings = ?", (json.dumps(later),))
        finding = {"kind": "haunted", "message": "A ghost was seen."}
        set_shelf(connection, "1/findings", [zlib.compress(json.dumps([finding]).encode())])
        change = {"id": "a", "dataset": "cars", "kind": "melted", "message": "It melted."}
        set_shelf(connection, "history:x", [zlib.compress(json.dumps([change]).encode())], lasting=True)
        connection.execute("UPDATE scans SET changes = 'history:x' WHERE number = 2")

    workspace = reopen()
    workspace.move_root(str(lake))

    assert ("haunted", "A ghost was seen.") in [
        (each.kind, each.message) for each in reopen().catalog.findings
    ]
    assert [each["kind"] for each in ask("diff")["changes"]] == ["melted"]
    with closing(sqlite3.connect(catalog)) as connection:
        assert b"haunted" in zlib.decompress(shelf(connection, "1/findings")[0])

    write_lake(lake)
    (rule,) = workspace.settings.rules
    changed = replace(workspace.settings, prefix="x_", rules=(replace(rule, match=("hr/staff.*",)),))
    follow(workspace.apply_settings(changed))
    with closing(sqlite3.connect(catalog)) as connection:
        (settings,) = connection.execute("SELECT settings FROM roots").fetchone()
    later["dataset"][0]["match"] = ["hr/staff.*"]
    assert json.loads(settings) == later | {"prefix": "x_"}
