import shutil

import pytest

from catalog_gui.model.history import Frequency
from catalog_gui.store.signature import FORMAT_VERSION
from tests.store.make_fixture import FOLDER, write_lake

pytestmark = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


@pytest.fixture(autouse=True)
def released(version, catalog):
    shutil.copy(FOLDER / f"format-{version}.catalog", catalog)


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
    assert (workspace.schedule.frequency, found.root) == (Frequency.WEEKLY, "/data/lake")


def test_it_can_be_scanned_again_and_its_datasets_keep_their_ids(reopen, record, lake, changes):
    before = {dataset.name: dataset.id for dataset in reopen().catalog.datasets}
    write_lake(lake)
    after = record()
    assert {name: dataset["id"] for name, dataset in after.items()} == before
    assert after["orders"]["description"] == "One row for each order"
    assert not any(breaking for *_, breaking in changes())
