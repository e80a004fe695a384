import json

import pytest
from deltalake import DeltaTable
from stdnum import iban, luhn

from catalog_gui.model.period import parse_period
from catalog_gui.workspace.sample import expected_datasets, write_sample
from tests.exports.lakes import drain


def test_a_scan_of_the_sample_finds_the_datasets_that_it_promises(sample):
    assert {name: dataset.files for name, dataset in sample.datasets.items()} == expected_datasets()
    formats = {dataset.format for dataset in sample.catalog.datasets}
    assert formats == {"csv", "json", "xml", "parquet", "orc", "avro", "excel", "delta"}


def test_the_sample_has_one_drift_one_missing_day_and_one_corrupt_file(sample):
    findings = [(name, finding.kind) for name, each in sample.datasets.items() for finding in each.findings]
    assert findings == [
        ("orders", "schema-drift"),
        ("returns", "missing-periods"),
        ("sensor_readings", "unreadable-members"),
    ]
    assert not sample.catalog.findings
    assert sample.datasets["returns"].period.missing == (parse_period("2025-06-17"),)
    assert [file.kind for file in sample.catalog.unassigned].count("unreadable") == 1


def test_deltalake_reads_the_samples_table_without_the_replaced_file(sample):
    table = DeltaTable(sample.root / "crm/customers")
    assert table.version() == 1
    assert sorted(table.to_pandas(engine="datafusion")["customer_id"]) == list(range(5000, 5600))


def test_the_made_up_accounts_and_cards_have_valid_checksums(sample):
    import fastavro
    import pandas as pd

    accounts = pd.read_excel(sample.root / "hr/staff.xlsx", engine="calamine")["IBAN"]
    with (sample.root / sample.datasets["payments"].files[0]).open("rb") as file:
        cards = [row["card_number"].replace(" ", "") for row in fastavro.reader(file) if row["card_number"]]
    assert [iban.is_valid(account) for account in accounts] == [True] * 60
    assert {luhn.is_valid(card) for card in cards} == {True}


def test_a_larger_sample_is_grouped_as_promised_and_repeats_the_same_rows(run, scan, lake, sample):
    assert run("sample", lake, "--scale", "6")[0] == 0

    found = {dataset["name"]: dataset["files"] for dataset in scan("--jobs", "1")["datasets"]}
    assert found == expected_datasets(6)
    assert sum(map(len, found.values())) > 6 * 240
    for path in (found[name][0] for name in ("orders", "returns", "payments", "clickstream")):
        assert (lake / path).read_bytes() == (sample.root / path).read_bytes()


@pytest.mark.parametrize("target", ["", "README.md"])
def test_the_sample_is_never_written_among_or_over_other_files(run, lake, write, target):
    mine = write("README.md", "mine")

    status, _, errors = run("sample", lake / target)

    assert (status, str(lake) in errors) == (1, True)
    assert list(lake.iterdir()) == [mine]
    assert mine.read_text() == "mine"


def test_a_cancelled_sample_leaves_nothing_so_that_it_can_be_tried_again(lake):
    work = write_sample(lake)
    next(progress for progress in work if progress.done)
    work.close()

    assert not list(lake.iterdir())
    drain(write_sample(lake))
    assert (lake / "README.md").exists()


def test_a_study_of_the_sample_finds_all_that_the_guide_shows(run, sample):
    catalog = json.loads(run("study", sample.root, "--json")[1])

    datasets = {each["name"]: each for each in catalog["datasets"]}
    names = {each["id"]: name for name, each in datasets.items()}
    copies = {
        name: (names[of["dataset"]], of["kind"]) for name, d in datasets.items() if (of := d["copy_of"])
    }
    joins = {
        (names[j["from"]["dataset"]], names[j["to"]["dataset"]]): j["match"] for j in catalog["relationships"]
    }
    assert copies == {"mailing list": ("hirers", "identical"), "reservations": ("bookings", "subset")}
    assert (joins["bookings", "hirers"], joins["booking_lines", "gear"]) == (0.99, 1)
    assert [field["name"] for field in datasets["gate_log"]["fields"]] == ["event", "seconds_open", "fault"]
    assert datasets["hirers"]["fields"][-1]["sensitive"] == "pii:health"
    assert {field["description_source"] for field in datasets["bookings"]["fields"]} == {"hire/README.md"}
