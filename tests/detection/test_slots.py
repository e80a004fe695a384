"""What tells a dataset's files apart is still there, as partition keys."""

import csv

import pytest

from catalog_gui.__main__ import main
from catalog_gui.detection.corrections.edits import merged
from catalog_gui.model.settings import Settings
from tests.detection.lakes import ORDERS, alike, catalog, days, grouping

TOWNS = ("Leeds", "Lyon", "Oslo", "Porto", "Turin")


@pytest.mark.parametrize(
    ("layout", "values", "first"),
    [
        ("sales_{}_2024-01.csv", TOWNS, {"source": "Leeds"}),
        ("branches/{}/2024/sales.csv", TOWNS, {"branch": "Leeds", "year": "2024"}),
        ("2024/{}/sales.csv", TOWNS, {"year": "2024", "source": "Leeds"}),
        ("customers/{}.csv", TOWNS, {"customer_in_path": "Leeds"}),
        ("gdp_{}.csv", ("DEU", "FRA", "USA"), {"country": "DEU"}),
        ("close_{}.csv", ("AAPL", "IBM", "MSFT"), {"code": "AAPL"}),
        ("votes_{}.csv", ("AK", "CA", "NY", "TX", "WV"), {"state": "AK"}),
        ("quakes/{}.csv", ("Adana", "Bursa", "Konya", "İzmir"), {"province": "Adana"}),
        ("news/{}/posts.csv", ("amh", "hau", "ibo", "yor"), {"language": "amh"}),
        ("news/{}/posts.csv", ("de", "es", "fr", "it"), {"source": "de"}),
        ("by_glacier/{}.csv", TOWNS, {"glacier": "Leeds"}),
        ("2024/counties/votes_{}_ward.csv", TOWNS, {"year": "2024", "county": "Leeds"}),
        ("team_lineups_{}.csv", TOWNS, {"team": "Leeds"}),
        ("votersCI{}.csv", ("01002", "01004", "19021"), {"number": "01002"}),
        ("stations/{}.csv", (11019, 23343), {"station": "11019"}),
        ("run_no={}.csv", (0, 1, 2), {"run_no": "0"}),
        ("orders_{}.csv", ("01002", "01003", "01004"), {}),
        ("store_{}_2024-01-05.csv", (12, 7), {"store": "12"}),
        ("shots_dose_{}_totals.csv", (1, 2), {"dose": "1"}),
        ("trail/{}/log_1.csv", ("eu-west-1", "us-east-2"), {"region": "eu-west-1"}),
        ("site_{0}/site_{0}_log.csv", (3, 4), {"site": "3"}),
        ("rain_{}.csv", (11019, 23343), {"number": "11019"}),
        ("song.{}.json", (1000, 2000), {}),
        ("orders_{}.csv", (1, 2, 3), {}),
        ("part-0000{}.csv", (1, 2, 3), {}),
        ("topic+0+000000{}.csv", (1000, 2500), {}),
        ("orders_v{}.csv", (1, 2), {}),
        ("batch_{}/orders.csv", (4, 9), {}),
    ],
)
def test_what_names_something_is_a_key_and_a_counter_is_not(layout, values, first):
    (dataset,) = grouping(alike(ORDERS, *map(layout.format, values))).datasets

    assert (dataset.partition_keys, dict(dataset.members[0].partition)) == (tuple(first), first)


def test_a_respelled_key_is_one_key():
    paths = (f"rides/{'date' if day.day < 3 else 'dt'}={day}/part-0.csv" for day in days(4))

    (dataset,) = grouping(alike(ORDERS, *paths)).datasets

    assert dataset.partition_keys == ("dt",)
    assert [member.partition for member in dataset.members] == [(("dt", str(day)),) for day in days(4)]


def test_the_stewards_own_merge_hides_nothing_either():
    files = alike(ORDERS, "in/quotes.csv", "in/returns.csv")
    before = catalog(files)

    (dataset,) = grouping(files, merged(Settings(), before.datasets, "all", catalog=before)).datasets

    assert [member.partition for member in dataset.members] == [
        (("source", "quotes"),),
        (("source", "returns"),),
    ]


def test_the_rows_have_the_slot(lake, tmp_path):
    (lake / "sales").mkdir()
    for number, way in enumerate(("east", "north", "west")):
        (lake / "sales" / f"{way}.csv").write_text(f"id,item,price,count\n{number},pen,2.5,3\n")

    assert main(["extract", str(lake), "sales", str(tmp_path / "out.csv")]) == 0

    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [(row["id"], row["region"]) for row in csv.DictReader(file)] == [
            ("0", "east"),
            ("1", "north"),
            ("2", "west"),
        ]
