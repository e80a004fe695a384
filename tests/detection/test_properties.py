"""Promises that hold for any lake, tried on seeded random ones."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest
from msgspec.structs import replace

from catalog_gui.detection.corrections.edits import renamed, split
from catalog_gui.detection.group import group
from catalog_gui.detection.schemas.clusters import cluster
from catalog_gui.detection.schemas.compare import similar
from catalog_gui.model.files import EMPTY
from catalog_gui.model.settings import Pattern, Rule, Settings
from tests.detection import lakes
from tests.detection.lakes import (
    CLICKS,
    CODES,
    CORRUPT,
    ORDERS,
    PROSE,
    catalog,
    days,
    inventory,
    lone_object,
    schema,
)

FOLDERS = (
    "sales",
    "Sales",
    "2024",
    "03",
    "31",
    "dt=2024-03-01",
    "k=v",
    "=",
    "archive",
    "v2",
    "a.zip!",
    "_temporary",
    "dev",
    "data",
    "Q1",
    "May",
    "ü (x)",
    "01-02-2021",
    "a",
    "b",
    "c",
    "d",
    "e",
    ".hoodie",
)
WORDS = (
    "orders",
    "north",
    "part",
    "00001",
    "2024",
    "2024-02-30",
    "20240301",
    "13-01-2024",
    "Jan",
    "out",
    "FINAL",
    "(1)",
    "latest",
    "train",
    "manifest",
    "x7Kq2mZpB9wLr4Tc",
    "a1b2c3d4",
    "of",
    "3",
    "Q4",
    "W53",
    "[é]+",
    "٣",
    "k=v",
    "\\xff",
    "1709283600",
)
CONTENTS = (
    ORDERS,
    ORDERS,
    ORDERS,
    f"{ORDERS} note",
    CLICKS,
    CODES,
    4,
    "",
    EMPTY,
    CORRUPT,
    PROSE,
    lone_object("a b"),
    {"Jan": ORDERS, "Feb": ORDERS, "Notes": CODES},
)
SETTINGS = (
    Settings(),
    Settings(),
    Settings(),
    Settings(strategy="folders"),
    Settings(strategy="parts"),
    Settings(strategy="similarity"),
    Settings(patterns=(Pattern("p", "{logicalEntity:[a-e]}/{partitionKey:[^/]*}.*"),), member_pattern=".*"),
    Settings(
        rules=(Rule("r", (".*orders.*",)), Rule("s", (".*",), "Jan", snapshots=True)), matched_only=True
    ),
)


def random_lake(seed):
    chance = Random(seed)
    folders = [
        "".join(f"{name}/" for name in chance.choices(FOLDERS, k=chance.randint(0, 3))) for _ in range(8)
    ]
    words = chance.sample(WORDS, 7)
    files = {}
    for _ in range(80):
        name = chance.choice("_- ").join(chance.choices(words, k=chance.randint(1, 3)))
        content = chance.choice(CONTENTS)
        suffix = (
            ".xlsx"
            if isinstance(content, dict)
            else chance.choice((".csv", ".csv", ".csv.gz", ".json", ".xlsx"))
        )
        files[chance.choice(folders) + name + suffix] = content
    return files


@pytest.mark.parametrize("seed", range(80))
def test_every_table_is_accounted_for_exactly_once_in_any_order(seed):
    lake, settings = inventory(random_lake(seed)), SETTINGS[seed % len(SETTINGS)]

    found = group(lake, settings)

    placed = Counter(
        (member.entry.path, member.table) for dataset in found.datasets for member in dataset.members
    )
    unassigned = Counter(entry.path for entry in found.unassigned if entry.reason)
    assert set(placed.values()) | set(unassigned.values()) == {1}
    for reading in lake.readings:
        counts = [placed[reading.entry.path, table] for table in reading.tables or (None,)]
        in_a_dataset = any(counts) if settings.matched_only else all(counts)
        assert (in_a_dataset, any(counts)) == (not unassigned[reading.entry.path],) * 2
    assert len({dataset.id for dataset in found.datasets}) == len(found.datasets)
    assert all(dataset.name and dataset.why for dataset in found.datasets)
    shuffled = tuple(Random(seed).sample(lake.readings, len(lake.readings)))
    assert group(replace(lake, readings=shuffled), settings) == found


@pytest.mark.parametrize("seed", range(120, 150))
def test_auto_gives_each_dataset_a_name_of_its_own(seed):
    names = [dataset.name for dataset in catalog(random_lake(seed)).datasets]

    assert len(set(names)) == len(names)


@pytest.mark.parametrize("seed", range(120, 180))
def test_the_next_file_of_a_series_changes_no_id_and_no_other_dataset(seed):
    chance = Random(seed)
    template = chance.choice(
        ("orders_{day}", "dt={day}/part-0", "{day:%Y/%m/%d}/north", "page{number}", "{day:%d %b %Y}")
    )
    content = chance.choice((ORDERS, CLICKS, 4, {"Orders": ORDERS, "Clicks": CLICKS}))
    files = random_lake(seed)
    folder = chance.choice(
        [path[: path.rfind("/") + 1] for path in files if "_temp" not in path and ".hoodie" not in path]
        or [""]
    )
    suffix = ".xlsx" if isinstance(content, dict) else ".csv"
    *present, following = (
        folder + template.format(day=day, number=number) + suffix
        for number, day in enumerate(days(chance.randint(3, 6), "2031-01-29"), 7)
    )
    files |= lakes.alike(content, *present)

    before, after = catalog(files), catalog(files | {following: content})

    grown = {
        each.id: sorted(each.files + [following] * (present[-1] in each.files)) for each in before.datasets
    }
    assert {dataset.id: dataset.files for dataset in after.datasets} == grown


@pytest.mark.parametrize("seed", range(40))
def test_a_rename_or_a_split_moves_exactly_what_was_chosen(seed):
    files, chance = random_lake(seed), Random(seed)
    before = catalog(files)
    dataset = max(before.datasets, key=lambda each: len(each.files))
    filled = sorted({member.entry.path for member in dataset.members if member.table})
    if seed % 2 and len(filled) > 1:
        chosen = chance.sample(filled, chance.randint(1, len(filled) - 1))
        settings = split(Settings(), dataset, chosen, "Mine", catalog=before)
    else:
        chosen, settings = dataset.files, renamed(Settings(), dataset, "Mine", catalog=before)

    after = {each.name: each.files for each in catalog(files, settings).datasets}

    expected = {each.name: each.files for each in before.datasets}
    expected |= {"Mine": sorted(chosen), dataset.name: [path for path in dataset.files if path not in chosen]}
    assert after == {name: paths for name, paths in expected.items() if paths}


@pytest.mark.parametrize("seed", range(20))
def test_schemas_cluster_as_if_every_pair_were_compared(seed):
    chance = Random(seed)
    threshold = chance.choice((0.5, 0.7, 0.9))
    schemas = list(
        {schema(" ".join(chance.sample("abcdefghijkl", chance.randint(1, 9)))): None for _ in range(60)}
    )
    groups = {each: frozenset([each]) for each in schemas}
    for one, other in combinations(schemas, 2):
        if similar(one, other, threshold):
            groups |= dict.fromkeys(groups[one] | groups[other], groups[one] | groups[other])

    numbers = cluster(schemas, threshold)

    assert all((numbers[a] == numbers[b]) == (b in groups[a]) for a, b in combinations(schemas, 2))
