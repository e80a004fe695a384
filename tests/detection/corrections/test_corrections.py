import pytest

from catalog_gui.detection.corrections.edits import excluded, marked_as_snapshots, merged, renamed, split
from catalog_gui.model.errors import UserError
from catalog_gui.model.settings import Pattern, Rule, Settings
from catalog_gui.sources.filters import glob_matcher
from tests.detection.lakes import (
    CUSTOMERS,
    ORDERS,
    PRODUCTS,
    alike,
    catalog,
    days,
    files_by_name,
    lone_object,
)
from tests.detection.test_layouts import LAYOUTS, files_of

FEEDS = alike(ORDERS, *(f"in/{feed}_{day}.csv" for feed in ("web", "shop", "phone") for day in days(3)))
REPORTS = {
    f"ops/Report {month} 2024.xlsx": {"North": ORDERS, "South": ORDERS, "Stock": PRODUCTS}
    for month in ("Jan", "Feb")
}


def named(found, name):
    (dataset,) = (dataset for dataset in found.datasets if dataset.name == name)
    return dataset


def contents(found):
    return {
        (dataset.name, dataset.members, dataset.fields, dataset.partition_keys) for dataset in found.datasets
    }


@pytest.mark.parametrize("strategy", ["auto", "folders", "parts", "similarity"])
@pytest.mark.parametrize("title", LAYOUTS)
def test_a_rename_changes_nothing_but_the_name(title, strategy):
    files, settings = files_of(LAYOUTS[title]), Settings(strategy=strategy)
    before = catalog(files, settings)
    for dataset in before.datasets[:1] + before.datasets[-1:]:
        after = catalog(files, renamed(settings, dataset, "Mine", catalog=before))

        gone = {(dataset.name, dataset.members, dataset.fields, dataset.partition_keys)}
        assert contents(after) == contents(before) - gone | {("Mine", *next(iter(gone))[1:])}
        assert after.unassigned == before.unassigned


@pytest.mark.parametrize("title", LAYOUTS)
def test_an_exclusion_covers_the_dataset_and_no_other(title):
    found = catalog(files_of(LAYOUTS[title]))
    dataset, *others = found.datasets

    is_excluded = glob_matcher(excluded(Settings(), [dataset], catalog=found).exclude)

    assert all(map(is_excluded, dataset.files))
    assert not any(is_excluded(path) for other in others for path in other.files)


def test_a_merge_covers_later_files_of_those_datasets_only():
    before = catalog(FEEDS)
    settings = merged(Settings(), [named(before, "web"), named(before, "shop")], "sales", catalog=before)
    later = ["in/SHOP_2025-01-01.csv.gz", "in/web_2025-01-01 FINAL (2).csv"]

    found = files_by_name(catalog(FEEDS | alike(ORDERS, *later, "in/phone_2025-01-01.csv"), settings))

    assert found["sales"] == sorted(named(before, "web").files + named(before, "shop").files + later)
    assert len(found["phone"]) == 4


def test_sheets_merge_without_the_rest_of_their_workbooks():
    before = catalog(REPORTS)
    regions = [named(before, "ops (Report, North)"), named(before, "ops (Report, South)")]
    settings = merged(Settings(), regions, "Regions", catalog=before)

    after = catalog(REPORTS | {"ops/Report March 2024.xlsx": REPORTS["ops/Report Jan 2024.xlsx"]}, settings)

    assert {dataset.name: len(dataset.members) for dataset in after.datasets} == {
        "Regions": 6,
        "ops (Report, Stock)": 3,
    }
    assert named(after, "Regions").size == 300


@pytest.mark.parametrize(
    ("chosen", "joins", "stays"),
    [
        ("region=eu", "t/region=eu/2025/01/a.csv", "t/region=asia/2023/01/a.csv"),
        ("/2023/", "t/region=eu/2023/12/a.csv", "t/region=eu/2025/01/a.csv"),
        ("us/2024/02", "t/region=us/2024/02/a (1).csv", "t/region=us/2025/02/a.csv"),
    ],
)
def test_a_split_covers_later_files_that_are_like_the_chosen(chosen, joins, stays):
    paths = [
        f"t/region={at}/{year}/0{month}/a.csv"
        for at in ("eu", "us")
        for year in (2023, 2024)
        for month in (1, 2)
    ]
    before = catalog(alike(ORDERS, *paths))
    picked = [path for path in paths if chosen in path]
    settings = split(Settings(), before.datasets[0], picked, "part", catalog=before)

    found = files_by_name(catalog(alike(ORDERS, *paths, joins, stays), settings))

    assert found == {"part": sorted([*picked, joins]), "t": sorted({*paths, stays} - set(picked))}


def test_what_a_split_leaves_of_siblings_stays_together():
    files = alike(ORDERS, "r/north.csv", "r/south.csv", "r/west.csv")
    before = catalog(files)

    after = catalog(files, split(Settings(), before.datasets[0], ["r/west.csv"], "west", catalog=before))

    assert files_by_name(after) == {"r": ["r/north.csv", "r/south.csv"], "west": ["r/west.csv"]}


def test_renaming_again_keeps_one_rule_and_a_later_split():
    files = alike(ORDERS, *(f"a/orders_{day}.csv" for day in days(4)))
    settings = Settings(prefix="raw_")
    for step in ("first", "split", "second"):
        now = catalog(files, settings)
        largest = max(now.datasets, key=lambda dataset: len(dataset.members))
        if step == "split":
            settings = split(settings, largest, largest.files[:1], step, catalog=now)
        else:
            settings = renamed(settings, largest, f"raw_{step}", catalog=now)

    assert [rule.name for rule in settings.rules] == ["second", "split"]
    assert files_by_name(catalog(files, settings)) == {
        "raw_split": list(files)[:1],
        "raw_second": list(files)[1:],
    }


def test_a_renamed_entity_keeps_its_patterns_partitions():
    files = alike(ORDERS, "m/zrh_1.csv", "m/yny_1.csv")
    settings = Settings(patterns=(Pattern("meters", r"m/{partitionKey:[a-z]+}_\d+\.csv"),))
    before = catalog(files, settings)

    (after,) = catalog(files, renamed(settings, before.datasets[0], "Mine", catalog=before)).datasets

    assert (after.name, after.partition_keys) == ("Mine", ("partition_0",))


def test_snapshots_count_only_the_newest_period_until_unmarked():
    files = alike(CUSTOMERS, *(f"crm/dt={day}/part-{n}.csv" for day in days(3) for n in (0, 1)))
    before = catalog(files)
    settings = marked_as_snapshots(Settings(), before.datasets[0], True, catalog=before)
    marked = catalog(files, settings)
    unmarked = catalog(files, marked_as_snapshots(settings, marked.datasets[0], False, catalog=marked))

    assert [(each.datasets[0].name, each.datasets[0].row_count) for each in (marked, unmarked)] == [
        ("crm", 6),
        ("crm", 18),
    ]


def test_an_exclusion_covers_later_files():
    found = catalog(FEEDS)

    is_excluded = glob_matcher(excluded(Settings(), [named(found, "web")], catalog=found).exclude)

    assert is_excluded("in/web_2031-12-31.csv")
    assert not is_excluded("in/web_returns_2031-12-31.csv")


def test_a_correction_in_one_numbered_folder_leaves_the_next_one_alone():
    files, later = alike(ORDERS, "site_1/2024/a.csv"), "site_2/2024/a.csv"
    found = catalog(files)
    settings = renamed(Settings(), found.datasets[0], "Mine", catalog=found)

    after = catalog(files | alike(ORDERS, later, "site_1/2025/a.csv"), settings)

    assert named(after, "Mine").files == ["site_1/2024/a.csv", "site_1/2025/a.csv"]
    assert not glob_matcher(excluded(Settings(), found.datasets, catalog=found).exclude)(later)


def test_corrections_that_cannot_hold_are_refused_with_the_cause():
    found = catalog(FEEDS | REPORTS)
    web = named(found, "web")

    with pytest.raises(UserError, match="Another dataset is called “shop”"):
        renamed(Settings(), web, "shop", catalog=found)
    with pytest.raises(UserError, match="needs a name"):
        renamed(Settings(), web, " ", catalog=found)
    with pytest.raises(UserError, match="no files"):
        split(Settings(), web, web.files, "all", catalog=found)
    with pytest.raises(UserError, match="also holds other datasets"):
        excluded(Settings(), [named(found, "ops (Report, Stock)")], catalog=found)


def test_the_newest_rule_outranks_older_rules_patterns_and_housekeeping():
    files = FEEDS | {"in/key.json": lone_object("id")}
    rules = (
        Rule("old", ("in/web_.*", "none|in/key.json")),
        Rule("new", ("IN/x", r"(?i)IN/WEB_.*01\.csv")),
        Rule("idle", ("out/.*",)),
    )

    found = catalog(files, Settings(rules=rules, patterns=(Pattern("all", ".*csv"),)))

    assert {name: len(paths) for name, paths in files_by_name(found).items()} == {
        "new": 1,
        "old": 3,
        "all": 6,
    }
    assert [(finding.kind, finding.message) for finding in found.findings] == [
        ("unused-rule", "The rule “idle” takes no file.")
    ]


@pytest.mark.parametrize(
    "path",
    ["hr/{}/Week {}.csv", "pos/{0}/2024/POS_{0}_2024010{1}.csv", "in/{}_2024-03-0{}.csv", "{}/{}.xlsx"],
)
@pytest.mark.parametrize("left_out", [0, 1])
def test_a_merge_covers_a_later_sibling_only_if_it_took_all_of_them(path, left_out):
    files = alike(
        ORDERS, *(path.format(who, n) for who in ("bills", "loans", "sales", "wages") for n in (1, 2))
    )
    before = catalog(files)
    settings = merged(Settings(), before.datasets[left_out:], "all", catalog=before)
    later, stranger = path.format("zones", 3), f"{path.format('bills', 1).rpartition('/')[0]}/notes.csv"

    found = files_by_name(catalog(files | alike(ORDERS, later, stranger), settings))

    chosen = [each for dataset in before.datasets[left_out:] for each in dataset.files]
    assert found["all"] == chosen + [later] * (not left_out)


def test_a_merge_of_datasets_in_unrelated_folders_covers_no_other_folder():
    files = alike(ORDERS, "a/one/x.csv", "b/two/x.csv", "c/three/x.csv")
    before = catalog(files)
    settings = merged(Settings(), before.datasets, "all", catalog=before)

    assert files_by_name(catalog(files | {"d/four/x.csv": ORDERS}, settings))["all"] == list(files)
