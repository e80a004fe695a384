"""The vendors' strategies, patterns, and tables with a log."""

import pytest
from msgspec.structs import replace

from catalog_gui.detection.corrections.edits import merged, renamed
from catalog_gui.detection.group import group
from catalog_gui.model.errors import UserError
from catalog_gui.model.lakehouse import LiveFile, TableLog
from catalog_gui.model.settings import Pattern, Settings
from tests.detection.lakes import (
    CLICKS,
    ORDERS,
    PROSE,
    alike,
    catalog,
    files_by_name,
    grouping,
    inventory,
    lone_object,
    schema,
)


def test_folders_takes_leaves_and_partitions_and_each_file_beside_a_named_folder():
    files = alike(
        ORDERS, "c/x.csv", "c/leaf/a.csv", "c/leaf/b.json", "p/own.csv", "p/2024/1/a.csv", "p/k=v/a.csv"
    )
    files |= {
        "p/_temporary/a.csv": ORDERS,
        "d/y.csv": ORDERS,
        "d/photos/a.png": PROSE,
        "p/set.json": lone_object("a"),
    }

    assert files_by_name(grouping(files, strategy="folders")) == {
        "x": ["c/x.csv"],
        "leaf": ["c/leaf/a.csv", "c/leaf/b.json"],
        "y": ["d/y.csv"],
        "p": ["p/2024/1/a.csv", "p/k=v/a.csv", "p/own.csv"],
    }


def test_folders_takes_the_schema_of_the_file_changed_last():
    lake = inventory({"f/a.json": CLICKS, "f/b.csv": ORDERS})
    newer, older = lake.readings
    lake = replace(lake, readings=(newer, replace(older, entry=replace(older.entry, stamp=1))))

    (dataset,) = group(lake, Settings(strategy="folders")).datasets

    assert (dataset.format, dataset.fields) == ("json", schema(CLICKS).fields)


def test_parts_joins_names_of_one_length_across_partitions():
    trips = ["t/k=1/part.01.trips.orc", "t/partition/part.02.trips.orc"]
    files = alike(ORDERS, *trips, "u/aa.csv", "u/bb.csv", "u/whole.csv") | {"t/_delta_log/0.json": PROSE}

    assert files_by_name(grouping(files, strategy="parts")) == {
        "trips": trips,
        "u": ["u/aa.csv", "u/bb.csv"],
        "whole": ["u/whole.csv"],
    }


def test_parts_names_a_whole_file_in_each_partition_after_the_file():
    files = alike(ORDERS, "t/k=1/sales.csv", "t/k=2/sales.csv", "u/k=1/data.csv", "u/k=2/data.csv")

    assert list(files_by_name(grouping(files, strategy="parts"))) == ["sales", "u"]


@pytest.mark.parametrize("template", ["e/f{}.csv", "e/day={}/f.csv"])
@pytest.mark.parametrize(("like", "threshold", "datasets"), [(7, 0.7, 1), (6, 0.7, 10), (6, 0.6, 1)])
def test_similarity_merges_what_is_mostly_alike(template, like, threshold, datasets):
    files = {template.format(n): ORDERS if n < like else f"odd{n}" for n in range(10)}

    found = grouping(files, strategy="similarity", similarity_threshold=threshold).datasets

    assert len(found) == datasets
    if datasets == 1:
        assert found[0].fields == schema(ORDERS).fields
        assert [finding.files for finding in found[0].findings] == [tuple(files)[like:]]


def test_similarity_keeps_folders_with_other_keys_apart():
    files = alike(ORDERS, "e/day=1/f.csv", "e/region=eu/f.csv", "g/a/f.csv", "g/b/f.csv")

    assert list(files_by_name(grouping(files, strategy="similarity"))) == ["day=1", "region=eu", "a", "b"]


def test_the_first_enabled_pattern_takes_a_file_and_matched_only_leaves_the_rest():
    patterns = (
        Pattern("off", ".*", enabled=False),
        Pattern("one", r"{bucketName:b}/{logicalEntity:[a-z]+}_\d\.csv"),
        Pattern("two", "b/.*"),
    )
    files = alike(ORDERS, "b/x_1.csv", "b/x_2.csv", "b/y_1.csv", "b/other.csv", "c/z.csv")

    found = grouping(files, patterns=patterns, matched_only=True, prefix="raw_")

    assert files_by_name(found) == {
        "raw_b_x": ["b/x_1.csv", "b/x_2.csv"],
        "raw_b_y": ["b/y_1.csv"],
        "raw_two": ["b/other.csv"],
    }
    assert [(entry.path, entry.kind) for entry in found.unassigned] == [("c/z.csv", "filtered")]


def test_a_member_pattern_makes_one_dataset_of_the_members_and_leaves_other_files():
    members = ["a.zip!/item_1.csv", "old/b.tar!/x/item_2.csv"]

    found = grouping(alike(ORDERS, *members, "item_3.csv"), member_pattern="item.*")

    assert files_by_name(found) == {"item": members, "item_3": ["item_3.csv"]}


TABLE = alike("col-1", "t/ab/new.parquet", "t/ab/old.parquet", "t/metadata/m0.avro") | {"t/notes.csv": ORDERS}
LIVE = LiveFile("t/ab/new.parquet", 2, (("day", "2024-03-01"),))
LOG = TableLog("t", "iceberg", "t/metadata", schema(ORDERS), partition_keys=("day",), files=(LIVE,))


def test_a_table_is_what_its_log_says_under_any_pattern():
    found = catalog(TABLE, Settings(patterns=(Pattern("all", ".*"),)), logs=(LOG,))

    assert files_by_name(found) == {"all": ["t/notes.csv"], "t": ["t/ab/new.parquet"]}
    table = found.datasets[1]
    assert (table.format, table.fields, table.row_count, str(table.period.last)) == (
        "iceberg",
        LOG.schema.fields,
        2,
        "2024-03-01",
    )
    assert [entry.reason for entry in found.unassigned] == [
        "not in the current version of the Iceberg table",
        "in the log of the Iceberg table",
    ]


def test_a_live_file_that_is_gone_is_a_finding():
    log = replace(LOG, files=(LIVE, LiveFile("t/gone.parquet", 5)))

    table = catalog(TABLE, logs=(log,)).datasets[1]

    assert (table.row_count, [finding.files for finding in table.findings]) == (2, [("t/gone.parquet",)])


def test_with_an_unusable_log_the_files_are_grouped_with_a_finding():
    files = alike(ORDERS, "t/part-0.parquet", "t/part-1.parquet")

    (dataset,) = catalog(
        files, logs=(TableLog("t", "delta", "t/_delta_log", problem="it is empty"),)
    ).datasets

    assert (dataset.format, [finding.kind for finding in dataset.findings]) == ("parquet", ["unusable-log"])


def test_a_table_can_be_renamed_but_not_merged():
    before = catalog(TABLE, logs=(LOG,))

    after = catalog(TABLE, renamed(Settings(), before.datasets[1], "Trips", catalog=before), logs=(LOG,))

    assert (files_by_name(after), after.findings) == (
        {"Trips": ["t/ab/new.parquet"], "notes": ["t/notes.csv"]},
        (),
    )
    with pytest.raises(UserError, match="Iceberg log says which files count"):
        merged(Settings(), before.datasets, "both", catalog=before)


def test_a_rule_from_a_settings_file_regroups_a_real_folder(write, scan, tmp_path):
    for name in ("web_20240301", "web_20240302", "shop_20240301", "shop_20240302"):
        write(f"in/{name}.csv", "id,total\n1,2.5\n")
    write("in/shop_20240303.csv")
    settings = tmp_path / "settings.toml"
    settings.write_text("[[dataset]]\nname = 'sales'\nmatch = ['in/(web|shop)_\\d+\\.csv']\n")

    def sizes(*options):
        return {dataset["name"]: len(dataset["files"]) for dataset in scan(*options)["datasets"]}

    assert sizes() == {"shop": 3, "web": 2}
    assert sizes("--settings", settings) == {"sales": 5}
